//! Holds the verdicts of `check --against` to what the engine really reads.

mod edits;
mod invented;
mod property;
mod scale;

use triwire_dynamic::{Error, Format, JsonStyle, Message, MessageType, Options, Schema};
use triwire_schema::Compiler;
use triwire_schema::evolution::{self, Change, Report, Version};
use triwire_schema::mapping::Style;

const FORMATS: [(evolution::Format, Format); 3] = [
    (evolution::Format::Protobuf, Format::Protobuf),
    (evolution::Format::FlatBuffers, Format::FlatBuffers),
    (evolution::Format::Json, Format::Json),
];

/// One version of a schema.
struct Subject {
    file: &'static str,
    text: String,
    version: Version,
    schema: Schema,
}

impl Subject {
    fn new(text: String) -> Result<Self, triwire_schema::Error> {
        let file = if text.contains("root_type") { "schema.fbs" } else { "schema.proto" };
        let model = Compiler::default().compile_text(file, text.as_bytes())?;
        Ok(Self { file, text, version: Version::new(&model), schema: Schema::new(&model) })
    }

    fn root(&self) -> MessageType {
        self.schema.message("M").or_else(|_| self.schema.root()).unwrap()
    }

    fn change_to<'a>(&'a self, new: &'a Self, style: Style) -> Change<'a> {
        Change { old: &self.version, new: &new.version, style, ignore_unknown: false }
    }

    fn check(&self, new: &Self, style: Style) -> Report {
        self.change_to(new, style).check(None).unwrap()
    }

    fn read(&self, (format, style): (Format, Style), bytes: &[u8]) -> Result<Message, Error> {
        let style = match style {
            Style::Proto => JsonStyle::Proto,
            Style::Flatc => JsonStyle::Flatc,
            Style::Plain => JsonStyle::Plain,
        };
        let mut message = Message::with_options(&self.root(), Options::new().json_style(style));
        message.decode(format, bytes).map(|()| message)
    }

    /// The record that is given in the `plain` style, as it would be stored.
    fn store(&self, plain: &str, (format, style): (Format, Style)) -> Result<Vec<u8>, Error> {
        // By way of Protobuf, which leaves out the defaults.
        let protobuf =
            encoded(&self.read((Format::Json, Style::Plain), plain.as_bytes())?, Format::Protobuf)?;
        encoded(&self.read((Format::Protobuf, style), &protobuf)?, format)
    }
}

fn encoded(message: &Message, format: Format) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    message.encode(format, &mut bytes).map(|()| bytes)
}
