//! The first inputs of each target, all made from the schemas and the values of the crates' tests.

use std::fs;

use triwire_dynamic::Converter;
use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;

use crate::case::{TYPES, Type, crates};
use crate::inputs::{ORDER, random_sample};
use crate::random::{Generator, Random};
use crate::schemas::{compile, with_options};
use crate::streams::stream_of;
use crate::support::*;

type Seeds = Vec<Vec<u8>>;

/// Longer seeds slow a fuzzer down more than they teach it.
const LONGEST: usize = 4096;

/// The parts of the files that `paths` name. Each is a file, or a folder of them.
fn parts(paths: &[&str], separator: &str) -> Seeds {
    let mut files = Vec::new();
    for path in paths.iter().map(|path| crates().join(path)) {
        match fs::read_dir(&path) {
            Ok(folder) => files.extend(folder.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    let texts = files.iter().map(|file| fs::read_to_string(file).expect("a test's file").replace('\r', ""));
    texts.flat_map(|text| text.split_terminator(separator).map(Vec::from).collect::<Seeds>()).collect()
}

fn whole(paths: &[&str]) -> Seeds {
    parts(paths, "\0")
}

pub fn proto() -> Seeds {
    let files = whole(&[
        "triwire-tests/schemas/everything.proto",
        "triwire-dynamic/tests/engine/schemas/text.proto",
        "triwire-dynamic/tests/export/schemas/hostile_global.proto",
        "triwire-schema/tests/export/library.proto",
        "triwire-tests/schemas/modern.proto",
    ]);
    [parts(&["triwire-schema/tests/proto/valid", "triwire-schema/tests/proto/invalid"], "\n"), files].concat()
}

pub fn fbs() -> Seeds {
    let files = whole(&[
        "triwire-tests/schemas/everything.fbs",
        "triwire-dynamic/tests/export/schemas/hostile.fbs",
        "triwire-schema/tests/export/game.fbs",
        "triwire-schema/tests/fbs/tour.fbs",
        "triwire-tests/schemas/shapes.fbs",
    ]);
    [
        parts(&["triwire-schema/tests/fbs/odd.txt"], "\n"),
        parts(&["triwire-schema/tests/fbs/invalid"], "\n\n"),
        files,
    ]
    .concat()
}

fn compiled(name: &str, texts: Seeds) -> impl Iterator<Item = Model> {
    texts.into_iter().filter_map(move |text| compile(name, &with_options(&text)).ok())
}

pub fn descriptor() -> Seeds {
    // A set may leave out the built-in files, which would be most of its bytes.
    let sets = compiled("s.proto", proto())
        .map(|model| last_field(&triwire_schema::descriptor::write(&model).unwrap()));
    sets.filter(|set| set.len() <= LONGEST).collect()
}

/// Of a message whose fields all have a tag of one byte and a length.
fn last_field(mut message: &[u8]) -> Vec<u8> {
    loop {
        let digits = &message[1..=1 + message[1..].iter().position(|&byte| byte < 0x80).unwrap()];
        let len = 1 + digits.len() + digits.iter().rfold(0, |len, byte| len << 7 | usize::from(byte & 0x7f));
        if len == message.len() {
            return message.into();
        }
        message = &message[len..];
    }
}

pub fn bfbs() -> Seeds {
    let written = compiled("s.fbs", fbs()).map(|model| triwire_schema::bfbs::write(&model).unwrap());
    written.chain([fs::read(crates().join("triwire-schema/tests/fbs/tour.bfbs")).unwrap()]).collect()
}

/// Random messages of the type as Protobuf, of which the later ones are not canonical.
pub fn messages(ty: &Type) -> Seeds {
    let mut generator = Generator::new(ty.subject.clone(), Mapping::new(&ty.model()), 1);
    let messages = (0..24).map(|round| {
        generator.is_wild = round >= 16;
        generator.root()
    });
    messages.filter(|message| message.len() <= LONGEST).collect()
}

/// Messages of the type in one format: random ones, and those that chance is unlikely to make.
fn spelled(ty: &Type, wire: Wire) -> Seeds {
    let (subject, mut seeds) = (&ty.subject, Seeds::new());
    for line in parts(&[&format!("triwire-tests/tests/generated/rare/{}.txt", ty.file_name())], "\n") {
        match line[0] {
            b'{' | b'[' if wire.style().is_some() => seeds.push(line),
            b'{' | b'[' => {
                seeds.extend(Wire::JSON.iter().find_map(|&from| subject.convert(from, &line, wire).ok()))
            }
            _ if wire == Protobuf => seeds.push(hex(str::from_utf8(&line).unwrap())),
            _ => {}
        }
    }
    seeds.extend(messages(ty).iter().filter_map(|message| subject.convert(Protobuf, message, wire).ok()));
    seeds.retain(|seed| seed.len() <= LONGEST);
    seeds
}

/// The inputs for each type and each of `sources`, after the bytes that [`Case`](crate::case::Case) reads.
fn cases(sources: &[Wire], inputs: fn(&Type, Wire) -> Seeds) -> Seeds {
    let mut seeds = Seeds::new();
    for (index, ty) in TYPES.iter().enumerate() {
        for (from, &wire) in sources.iter().enumerate() {
            for (round, input) in inputs(ty, wire).into_iter().enumerate() {
                let flags = (round << 4) | usize::from(round % 4 == 3);
                seeds.push([&[index, from, round, flags].map(|choice| choice as u8), &input[..]].concat());
            }
        }
    }
    seeds
}

pub fn protobuf() -> Seeds {
    cases(&[Protobuf], spelled)
}

pub fn flatbuffers() -> Seeds {
    cases(&[FlatBuffers], spelled)
}

pub fn json() -> Seeds {
    cases(&Wire::JSON, spelled)
}

pub fn text() -> Seeds {
    cases(&[Text], spelled)
}

pub fn generated() -> Seeds {
    cases(&Wire::ALL, spelled)
}

pub use generated as simd;

pub fn flexbuffers() -> Seeds {
    let texts = spelled(&TYPES[1], Flatc);
    let built: Seeds = texts.iter().filter_map(|text| crate::flexbuffers::build(text).ok()).collect();
    [texts, built].concat()
}

pub fn anatomy() -> Seeds {
    [generated(), streams(), flexbuffers().iter().map(|seed| [&[0; 4], &seed[..]].concat()).collect()]
        .concat()
}

pub fn streams() -> Seeds {
    cases(&Wire::ALL, |ty, wire| {
        let options = ty.subject.options_for(wire);
        let mut converter = Converter::new(&ty.subject.ty, Protobuf.format(), stream_of(wire), options);
        let mut stream = |messages: &[Vec<u8>]| {
            let mut bytes = Vec::new();
            messages
                .iter()
                .try_for_each(|message| converter.convert(message, &mut bytes))
                .ok()
                .map(|()| bytes)
        };
        let mut messages = spelled(ty, Protobuf);
        messages.retain(|message| message.len() < 200);
        let mut seeds: Seeds = messages.chunks(3).filter_map(&mut stream).collect();
        if wire.style().is_some() {
            let lines = spelled(ty, wire);
            let arrays =
                lines.chunks(3).take(4).map(|records| [b"[", &records.join(&b',')[..], b"]"].concat());
            seeds.extend(arrays.map(|array| spaced(&array, &["", "\r\n "])));
        }
        seeds
    })
}

pub fn infer() -> Seeds {
    let mut random = Random(1);
    let samples =
        (0..100).map(|_| random_sample(&mut random).join("\n")).filter(|text| text.len() <= LONGEST);
    samples.chain([ORDER.replace('\n', "")]).map(Vec::from).collect()
}
