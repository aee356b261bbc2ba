//! The text format against `protoc --encode` and `protoc --decode`.

use std::fs::{self, File};
use std::process::Command;

use crate::random::{Generator, Random, rounds};
use crate::support::*;
use crate::text::{ONLY_WE_REFUSE, PRINTED, READ, REFUSED, SCHEMA};

/// What protoc makes of a message of type `M`, unless it fails.
fn protoc(schema: &str, action: &str, input: &[u8]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("schema.proto"), schema).unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let mut command = Command::new(std::env::var_os("PROTOC").expect("PROTOC is not set"));
    command.current_dir(&folder).args([&format!("--{action}=M"), "schema.proto"]);
    let done = command.stdin(File::open(folder.path().join("input")).unwrap()).output().unwrap();
    done.status.success().then_some(done.stdout)
}

/// protoc escapes all that is not ASCII, so our text is compared with that done.
#[track_caller]
fn prints_alike(schema: &str, subject: &Subject, protobuf: &[u8]) {
    let escape = |&byte: &u8| if byte.is_ascii() { char::from(byte).into() } else { format!("\\{byte:o}") };
    let ours: String = subject.convert(Protobuf, protobuf, Text).unwrap().iter().map(escape).collect();
    let theirs = Text.show(&protoc(schema, "decode", protobuf).unwrap());
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours, theirs);
}

/// protoc keeps a map as the text has it, so its bytes are compared once they are in order.
#[track_caller]
fn reads_alike(schema: &str, subject: &Subject, text: &[u8]) {
    let theirs = protoc(schema, "encode", text).unwrap_or_else(|| panic!("refused: {}", Text.show(text)));
    let (ours, theirs) =
        (subject.convert(Text, text, Protobuf), subject.convert(Protobuf, &theirs, Protobuf));
    assert_eq!(Protobuf.show(&ours.unwrap()), Protobuf.show(&theirs.unwrap()), "{}", Text.show(text));
}

#[test]
#[ignore = "needs protoc"]
fn protoc_agrees_on_the_cases() {
    let subject = proto(SCHEMA);
    READ.iter().for_each(|(text, _)| reads_alike(SCHEMA, &subject, text.as_bytes()));
    PRINTED.iter().for_each(|(protobuf, _)| prints_alike(SCHEMA, &subject, &hex(protobuf)));
    for (cases, passes) in [(REFUSED, false), (ONLY_WE_REFUSE, true)] {
        for (text, _) in cases {
            assert_eq!(protoc(SCHEMA, "encode", text.as_bytes()).is_some(), passes, "{text}");
        }
    }
}

#[test]
#[ignore = "needs protoc"]
fn protoc_agrees_on_random_messages() {
    let (schema, [mut generator, _]) =
        (include_str!("../../../triwire-tests/schemas/everything.proto"), Generator::both(11));
    for _ in rounds(40) {
        let (protobuf, subject) = (generator.root(), &generator.subject);
        prints_alike(schema, subject, &protobuf);
        reads_alike(schema, subject, &subject.convert(Protobuf, &protobuf, Text).unwrap());
    }
}

#[test]
#[ignore = "needs protoc"]
fn protoc_agrees_on_floats() {
    let (mut random, mut doubles, mut floats) = (Random(12), Vec::new(), Vec::new());
    for _ in rounds(10_000) {
        let bits: [u8; 8] = std::array::from_fn(|_| random.below(256) as u8);
        let digits = random.pick(&[10, 1000, 10_000_000, 1 << 31]);
        let value = random.below(digits) as f64 * random.pick(&[1e-9, 1e-3, 0.125, 1.0, 1e8]);
        doubles.extend([bits, value.to_le_bytes()].concat());
        floats.extend([&bits[..4], &(value as f32).to_le_bytes()].concat());
    }
    let (subject, protobuf) = (proto(SCHEMA), [delimited(4, &doubles), delimited(5, &floats)].concat());
    prints_alike(SCHEMA, &subject, &protobuf);
    reads_alike(SCHEMA, &subject, &subject.convert(Protobuf, &protobuf, Text).unwrap());
}

#[test]
#[ignore = "needs protoc"]
fn protoc_agrees_on_which_unknown_bytes_are_messages() {
    let (mut random, mut protobuf) = (Random(13), Vec::new());
    for depth in 0..14 {
        let groups = [hex("0b").repeat(depth), hex("0a02 0801"), hex("0c").repeat(depth)].concat();
        let messages = (0..depth).fold(hex("0b 0801 0c"), |inner, _| delimited(1, &inner));
        protobuf.extend(
            [delimited(30, &groups), delimited(31, &messages), tag(32, 3), groups, tag(32, 4)].concat(),
        );
    }
    let whole = hex("08 01 15 01020304 19 01*8 22 04 0a02 6869 2b 08 01 2c");
    rounds(500).for_each(|_| protobuf.extend(delimited(33, &random.damage(&whole))));
    prints_alike(SCHEMA, &proto(SCHEMA), &protobuf);
}
