//! Converts between messages that are written as text: JSON and text as they are, the binary formats in hex.

use triwire_dynamic::{Converter, Error, ErrorKind, Format, JsonStyle, Limits, MessageType, Options, Schema};

pub use self::Wire::*;

/// A format, and for JSON its style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Protobuf,
    FlatBuffers,
    Proto,
    Flatc,
    Plain,
    /// Only the engine has it, so it is not among [`Wire::ALL`].
    Text,
}

impl Wire {
    pub const ALL: [Self; 5] = [Protobuf, FlatBuffers, Proto, Flatc, Plain];
    pub const JSON: [Self; 3] = [Proto, Flatc, Plain];

    pub fn format(self) -> Format {
        match self {
            Protobuf => Format::Protobuf,
            FlatBuffers => Format::FlatBuffers,
            Text => Format::Text,
            _ => Format::Json,
        }
    }

    pub fn style(self) -> Option<JsonStyle> {
        match self {
            Proto => Some(JsonStyle::Proto),
            Flatc => Some(JsonStyle::Flatc),
            Plain => Some(JsonStyle::Plain),
            _ => None,
        }
    }

    /// What one converter can write from it: both of its ends have the same JSON style.
    pub fn targets(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |&to| self.converts_to(to))
    }

    fn converts_to(self, to: Self) -> bool {
        to == self || self.style().and(to.style()).is_none()
    }

    fn is_binary(self) -> bool {
        matches!(self, Protobuf | FlatBuffers)
    }

    pub fn bytes(self, text: &str) -> Vec<u8> {
        if self.is_binary() { hex(text) } else { text.into() }
    }

    pub fn show(self, bytes: &[u8]) -> String {
        match self.is_binary() {
            false => String::from_utf8_lossy(bytes).into(),
            true => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        }
    }
}

/// Spaces are ignored, and `00*30` is thirty zeros.
pub fn hex(text: &str) -> Vec<u8> {
    let word = |word: &str| {
        let (digits, count) = word.split_once('*').unwrap_or((word, "1"));
        let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
        (0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>().repeat(count.parse().unwrap())
    };
    text.split_whitespace().flat_map(word).collect()
}

pub fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

pub fn tag(number: u32, wire_type: u32) -> Vec<u8> {
    varint(u64::from(number) << 3 | u64::from(wire_type))
}

/// A length-delimited Protobuf field.
pub fn delimited(number: u32, body: &[u8]) -> Vec<u8> {
    [&tag(number, 2), &varint(body.len() as u64), body].concat()
}

/// A FlatBuffer whose first field is a vector that holds one table `users` times. That table's first field is
/// a vector or a string of `len` elements, which are `content`.
pub fn sharing(users: u32, len: usize, content: &[u8]) -> Vec<u8> {
    let table = 24 + 4 * users;
    let offsets = (0..users).map(|user| table - (24 + 4 * user));
    let words =
        [12, 0x0008_0006, 4, 8, 4, users].into_iter().chain(offsets).chain([table - 4, 4, len as u32]);
    [&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), content, &[0; 4]].concat()
}

/// Compact JSON with one of `gaps` after each mark of punctuation, and before each closing one.
pub fn spaced(json: &[u8], gaps: &[&str]) -> Vec<u8> {
    let (mut text, mut gaps) = (Vec::new(), gaps.iter().cycle().map(|gap| gap.as_bytes()));
    let (mut in_string, mut escaped) = (false, false);
    for &byte in json {
        let is_mark = !in_string && b"{}[],:".contains(&byte);
        text.extend(gaps.next().filter(|_| is_mark && b"}]".contains(&byte)).unwrap_or_default());
        text.push(byte);
        text.extend(gaps.next().filter(|_| is_mark).unwrap_or_default());
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
    }
    text
}

/// Replaces each `<gaps 2 5>` in a `.fbs` with deprecated fields for the slots 2, 3 and 4.
pub fn fill_gaps(fbs: &str) -> String {
    let Some((before, rest)) = fbs.split_once("<gaps ") else { return fbs.into() };
    let (range, after) = rest.split_once('>').unwrap();
    let (start, end) = range.split_once(' ').unwrap();
    let slots = start.parse::<u32>().unwrap()..end.parse().unwrap();
    let gaps: String = slots.map(|slot| format!("gap{slot}:int (deprecated); ")).collect();
    format!("{before}{gaps}{}", fill_gaps(after))
}

/// The type `M` of a schema, with the options for it.
#[derive(Clone)]
pub struct Subject {
    pub ty: MessageType,
    pub options: Options,
}

pub fn proto(text: &str) -> Subject {
    Subject::new(Schema::from_proto(text).unwrap().message("M").unwrap())
}

pub fn proto2(text: &str) -> Subject {
    proto(&format!(r#"syntax = "proto2"; {text}"#))
}

pub fn proto3(text: &str) -> Subject {
    proto(&format!(r#"syntax = "proto3"; {text}"#))
}

pub fn fbs(text: &str) -> Subject {
    Subject::new(Schema::from_fbs(&fill_gaps(text)).unwrap().message("M").unwrap())
}

impl Subject {
    pub fn new(ty: MessageType) -> Self {
        Self { ty, options: Options::new() }
    }

    pub fn ignoring_unknown(&self) -> Self {
        Self { options: self.options.ignore_unknown(true), ..self.clone() }
    }

    pub fn limited(&self, limits: Limits) -> Self {
        Self { options: self.options.limits(limits), ..self.clone() }
    }

    pub fn options_for(&self, wire: Wire) -> Options {
        wire.style().map_or(self.options, |style| self.options.json_style(style))
    }

    pub fn converter(&self, from: Wire, to: Wire) -> Converter {
        assert!(from.converts_to(to), "no converter from {from:?} to {to:?}");
        let options = self.options_for(if from.style().is_some() { from } else { to });
        Converter::new(&self.ty, from.format(), to.format(), options)
    }

    /// Also checks that output is only ever appended, and not at all on an error.
    #[track_caller]
    pub fn convert(&self, from: Wire, input: &[u8], to: Wire) -> Result<Vec<u8>, Error> {
        // Its odd length shows that alignment counts from the start of the message.
        const EARLIER: &[u8] = b"earlier";
        let mut out = EARLIER.to_vec();
        let converted = self.converter(from, to).convert(input, &mut out);
        let added = out.split_off(EARLIER.len());
        assert!(out == EARLIER && (converted.is_ok() || added.is_empty()), "the output was disturbed");
        converted.map(|()| added)
    }

    #[track_caller]
    pub fn text(&self, from: Wire, input: &str, to: Wire) -> String {
        match self.convert(from, &from.bytes(input), to) {
            Ok(output) => to.show(&output),
            Err(error) => panic!("{from:?} to {to:?} failed on {input}: {error:?}"),
        }
    }

    #[track_caller]
    pub fn check(&self, from: Wire, input: &str, to: Wire, expected: &str) {
        assert_eq!(self.text(from, input, to), to.show(&to.bytes(expected)), "{from:?} to {to:?} of {input}");
    }

    /// Checks the conversion in both directions.
    #[track_caller]
    pub fn same(&self, one: Wire, text: &str, other: Wire, other_text: &str) {
        self.check(one, text, other, other_text);
        self.check(other, other_text, one, text);
    }

    /// The FlatBuffer for JSON in the `flatc` style, in hex.
    #[track_caller]
    pub fn build(&self, json: &str) -> String {
        self.text(Flatc, json, FlatBuffers)
    }

    #[track_caller]
    pub fn error(&self, from: Wire, input: &str, to: Wire) -> Error {
        match self.convert(from, &from.bytes(input), to) {
            Ok(output) => panic!("{from:?} {input} was accepted as {}", to.show(&output)),
            Err(error) => error,
        }
    }

    /// Checks the error's kind and path, and that its text holds `cause`.
    #[track_caller]
    pub fn fails(&self, from: Wire, input: &str, to: Wire, (kind, path, cause): Expected<'_>) -> Error {
        let error = self.error(from, input, to);
        let is_expected = error.kind() == kind && error.path() == path && error.to_string().contains(cause);
        assert!(
            is_expected,
            "{from:?} {input}: expected {kind:?} at `{path}` with \"{cause}\", not {error:?}"
        );
        error
    }
}

pub type Expected<'a> = (ErrorKind, &'a str, &'a str);
