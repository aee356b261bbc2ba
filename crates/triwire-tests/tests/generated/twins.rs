//! A generated type and the engine's type for the same message, behind one interface.

use std::path::Path;

use triwire::prelude::*;
use triwire::{Arena, Error, ErrorKind, JsonStyle, Options};
use triwire_dynamic::{Message, Schema};
use triwire_schema::Compiler;
use triwire_schema::mapping::{Count, Field, Kind, Mapping};
use triwire_tests::{
    fbs, fbs_corners, fbs_marked, fbs_wide, proto, proto_corners, proto_forms, proto_marked,
};

use crate::random::Generator;
use crate::support::*;

pub type Outcome = Result<Vec<u8>, Error>;
pub type Copied = (usize, Box<dyn Owned>);

/// An owned message of any generated type.
pub trait Owned: std::fmt::Debug {
    fn renew(&mut self, wire: Wire, input: &[u8], options: &Options) -> Result<(), Error>;
    fn reuse(&mut self, wire: Wire, input: &[u8], options: &Options) -> Result<(), Error>;
    fn append(&self, wire: Wire, out: &mut Vec<u8>, options: &Options) -> Result<(), Error>;
    fn merge(&mut self, protobuf: &[u8]) -> Result<(), Error>;
    fn measure(&self) -> usize;

    /// Also checks that output is only ever appended, and not at all on an error, and that Protobuf has the length that
    /// was foretold.
    fn write(&self, wire: Wire, options: &Options) -> Outcome {
        // Its odd length shows that alignment counts from the start of the message.
        const EARLIER: &[u8] = b"earlier";
        let mut out = EARLIER.to_vec();
        let written = self.append(wire, &mut out, options);
        let added = out.split_off(EARLIER.len());
        assert!(out == EARLIER && (written.is_ok() || added.is_empty()), "the output was disturbed");
        if wire == Protobuf && written.is_ok() && format!("{options:?}") == format!("{:?}", Options::new()) {
            assert_eq!(self.measure(), added.len(), "{self:?}");
        }
        written.map(|()| added)
    }
}

impl<M: triwire::Protobuf + triwire::FlatBuffers + triwire::Json + std::fmt::Debug> Owned for M {
    fn renew(&mut self, wire: Wire, input: &[u8], options: &Options) -> Result<(), Error> {
        *self = match wire.style() {
            Some(style) => M::from_json_with(input, &options.json_style(style)),
            None if wire == Protobuf => M::from_protobuf_with(input, options),
            None => M::from_flatbuffers_with(input, options),
        }?;
        Ok(())
    }

    fn reuse(&mut self, wire: Wire, input: &[u8], options: &Options) -> Result<(), Error> {
        match wire.style() {
            Some(style) => self.read_json_with(input, &options.json_style(style)),
            None if wire == Protobuf => self.read_protobuf_with(input, options),
            None => self.read_flatbuffers_with(input, options),
        }
    }

    fn append(&self, wire: Wire, out: &mut Vec<u8>, options: &Options) -> Result<(), Error> {
        match wire.style() {
            Some(style) => self.write_json_with(out, &options.json_style(style)),
            None if wire == Protobuf => self.write_protobuf_with(out, options),
            None => self.write_flatbuffers_with(out, options),
        }
    }

    fn merge(&mut self, protobuf: &[u8]) -> Result<(), Error> {
        self.merge_protobuf(protobuf)
    }

    fn measure(&self) -> usize {
        self.encoded_len()
    }
}

pub struct Twins {
    pub file: &'static str,
    pub generator: Generator,
    pub default: fn() -> Box<dyn Owned>,
    /// Parses a view and writes it again.
    pub through_view: fn(&[u8], &Options) -> Outcome,
    /// Parses a view and writes it as a FlatBuffer.
    pub view_to_flatbuffers: fn(&[u8]) -> Outcome,
    /// Parses a view, and gives its `encoded_len` and its owned copy.
    pub own_view: fn(&[u8]) -> Copied,
}

macro_rules! twins {
    ($file:literal, $name:literal, $($module:ident)::+, $seed:expr) => {{
        use $($module)::+::{M, MView};
        Twins {
            file: $file,
            generator: generator($file, $name, $seed),
            default: || Box::new(M::default()),
            through_view: |input, options| {
                let (arena, mut out) = (Arena::new(), Vec::new());
                MView::parse_with(input, &arena, options)?.write_protobuf_with(&mut out, options).map(|()| out)
            },
            view_to_flatbuffers: |input| MView::parse(input, &Arena::new())?.to_flatbuffers(),
            own_view: |input| {
                let arena = Arena::new();
                let view = MView::parse(input, &arena).unwrap();
                (view.encoded_len(), Box::new(view.to_message()))
            },
        }
    }};
}

fn generator(file: &str, name: &str, seed: u64) -> Generator {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let subject = Subject::new(Schema::load(&path).unwrap().message(name).unwrap());
    Generator::new(subject, Mapping::new(&Compiler::default().compile(&[path]).unwrap()), seed)
}

impl Twins {
    pub fn all(seed: u64) -> [Self; 4] {
        [
            twins!("schemas/everything.proto", "M", proto, seed),
            twins!("schemas/everything.fbs", "M", fbs, seed),
            twins!("schemas/corners.proto", "old.M", proto_corners::old, seed),
            twins!("schemas/corners.fbs", "app.M", fbs_corners::app, seed),
        ]
    }

    pub fn wide(seed: u64) -> Self {
        twins!("schemas/wide.fbs", "M", fbs_wide, seed)
    }

    pub fn forms(seed: u64) -> Self {
        twins!("schemas/forms.proto", "M", proto_forms, seed)
    }

    pub fn marked(seed: u64) -> [Self; 2] {
        [
            twins!("schemas/marked.proto", "M", proto_marked, seed),
            twins!("schemas/marked.fbs", "M", fbs_marked, seed),
        ]
    }

    pub fn read(&self, wire: Wire, input: &[u8], options: &Options) -> Result<Box<dyn Owned>, Error> {
        let mut message = (self.default)();
        message.renew(wire, input, options).map(|()| message)
    }

    pub fn expected(&self, from: Wire, input: &[u8], to: Wire) -> Outcome {
        expected(&self.generator.subject, from, input, to)
    }
}

/// Whether generated code must refuse Protobuf that the engine takes, since its type for the field cannot hold it.
/// `read` reads Protobuf with generated code and writes it again, and `canonical` is what the engine writes.
pub fn is_refused_by_type(
    mapping: &Mapping,
    (input, error): (&[u8], &Error),
    canonical: &[u8],
    read: impl Fn(&[u8]) -> Outcome,
) -> bool {
    let path = error.path();
    let path = path.trim_end_matches(|c: char| c.is_ascii_digit() || "[]".contains(c));
    let is_named = |field: &&Field| {
        let name = field.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == ']');
        path.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with('.'))
    };
    let rest = &input[error.offset().unwrap_or(0) as usize..];
    let mut fields = mapping.messages.iter().flat_map(|message| &message.fields).filter(is_named);
    error.kind() == ErrorKind::InvalidValue
        && fields.any(|field| match (&field.kind, field.count) {
            // A proto2 string may hold any bytes, and a `Str` only UTF-8.
            (Kind::String { lax: true, .. }, _) => {
                error.to_string().contains("not valid UTF-8")
                    && rest.first().is_some_and(|byte| !byte.is_ascii())
            }
            // An array cannot hold some of its elements, so it is read only once they lie together.
            (_, Count::Exactly(_)) => {
                input != canonical && read(canonical).is_ok_and(|again| again == canonical)
            }
            _ => false,
        })
}

/// What the engine writes for the message in `input`.
pub fn expected(subject: &Subject, from: Wire, input: &[u8], to: Wire) -> Outcome {
    let options = subject.options_for(if from.style().is_some() { from } else { to });
    // Generated code leaves the bytes of an `Any` as they are. Only a `.proto` has those, and no nested FlatBuffers.
    let options = if subject.ty.json_style() == JsonStyle::Flatc { options } else { options.keeping_bytes() };
    let (mut message, mut out) = (Message::with_options(&subject.ty, options), Vec::new());
    message.decode(from.format(), input)?;
    message.encode(to.format(), &mut out).map(|()| out)
}
