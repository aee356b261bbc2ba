//! What a release stored reads whole: with today's generated code, and with today's engine.

use std::fs;
use std::path::{Path, PathBuf};

use triwire::{Arena, FlatBuffers, Json, JsonStyle, Options, Protobuf, Table, prelude::*};
use triwire_dynamic::{Format, Message, Schema};
use triwire_releases::v0_1;

const FORMS: [(&str, Format, JsonStyle); 8] = [
    ("message.protobuf", Format::Protobuf, JsonStyle::Flatc),
    ("message.flatbuffers", Format::FlatBuffers, JsonStyle::Flatc),
    ("message.protobuf-stream", Format::ProtobufStream, JsonStyle::Flatc),
    ("message.flatbuffers-stream", Format::FlatBuffersStream, JsonStyle::Flatc),
    ("message.text", Format::Text, JsonStyle::Flatc),
    ("proto.json", Format::Json, JsonStyle::Proto),
    ("plain.json", Format::Json, JsonStyle::Plain),
    ("flatc.json", Format::Json, JsonStyle::Flatc),
];

/// One message in every form.
struct Frozen(PathBuf);

impl Frozen {
    fn new(folder: &str) -> Self {
        Self(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("frozen"))
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.join(file)).unwrap()
    }

    /// `written` must be the `plain` text of the message, which was read from `source`.
    #[track_caller]
    fn check(&self, written: &[u8], source: &str) {
        let expected = self.read("plain.json");
        let text = |bytes| str::from_utf8(bytes).unwrap().trim_end();
        assert_eq!(text(written), text(&expected), "from {source} in {}", self.0.display());
    }

    fn check_generated<M: Protobuf + FlatBuffers + Json>(&self) {
        for (file, format, style) in FORMS {
            let bytes = self.read(file);
            let message = match format {
                Format::Protobuf => M::from_protobuf(&bytes),
                Format::FlatBuffers => M::from_flatbuffers(&bytes),
                Format::ProtobufStream => M::from_protobuf_with(&bytes, &Options::new().framed(true)),
                Format::FlatBuffersStream => M::from_flatbuffers_with(&bytes, &Options::new().framed(true)),
                Format::Json => M::from_json_with(&bytes, &Options::new().json_style(style)),
                // Only the engine reads text.
                _ => continue,
            };
            let message = M::from_flatbuffers(&message.unwrap().to_flatbuffers().unwrap()).unwrap();
            self.check(plain(&message).as_bytes(), file);
            assert_eq!(message.to_protobuf().unwrap(), self.read("message.protobuf"), "from {file}");
        }
    }

    fn check_engine(&self, schema: &str) {
        let ty = Schema::load(self.0.join(schema)).unwrap().message("M").unwrap();
        let message = |style| Message::with_options(&ty, triwire_dynamic::Options::new().json_style(style));
        for (file, format, style) in FORMS {
            let (mut first, mut second) = (message(style), message(JsonStyle::Plain));
            let (mut protobuf, mut text) = (Vec::new(), Vec::new());
            first.decode(format, &self.read(file)).unwrap();
            first.encode(Format::Protobuf, &mut protobuf).unwrap();
            assert_eq!(protobuf, self.read("message.protobuf"), "from {file}, with {schema}");
            second.decode(Format::Protobuf, &protobuf).unwrap();
            second.encode(Format::Json, &mut text).unwrap();
            self.check(&text, file);
        }
    }
}

fn plain(message: &impl Json) -> String {
    message.to_json_with(&Options::new().json_style(JsonStyle::Plain)).unwrap()
}

macro_rules! release {
    ($test:ident, $($module:ident)::+, $folder:literal, $schemas:expr) => {
        #[test]
        fn $test() {
            use $($module)::+::{M, MTable, MView};
            let frozen = Frozen::new($folder);
            frozen.check_generated::<M>();
            $schemas.into_iter().for_each(|schema| frozen.check_engine(schema));

            let (protobuf, arena) = (frozen.read("message.protobuf"), Arena::new());
            assert_eq!(MView::parse(&protobuf, &arena).unwrap().to_protobuf().unwrap(), protobuf);
            let buffer = frozen.read("message.flatbuffers");
            frozen.check(plain(&MTable::verify(&buffer).unwrap().to_message().unwrap()).as_bytes(), "its table");
        }
    };
}

release!(v0_1_proto, v0_1::proto, "0.1/proto", ["../schema.proto", "schema.binpb"]);
release!(v0_1_fbs, v0_1::fbs, "0.1/fbs", ["../schema.fbs", "schema.bfbs"]);
