//! Answers the conformance runner with the run-time engine.

use std::error::Error;

use triwire_conformance::{Answer, Payload, Request, TestCategory, WireFormat, serve};
use triwire_dynamic::{Format, Message, Options, Schema, SchemaOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let schema = Schema::load_with(
        concat!(env!("CARGO_MANIFEST_DIR"), "/suite.proto"),
        &SchemaOptions::new().include(env!("SUITE_INCLUDE")),
    )?;
    serve(|request| answer(&schema, request).unwrap_or_else(|error| Answer::RuntimeError(error.to_string())))
}

fn answer(schema: &Schema, request: &Request) -> Result<Answer, Box<dyn Error>> {
    let (from, input) = match &request.payload {
        Some(Payload::ProtobufPayload(bytes)) => (Format::Protobuf, &bytes[..]),
        Some(Payload::JsonPayload(json)) => (Format::Json, json.as_bytes()),
        Some(Payload::TextPayload(text)) => (Format::Text, text.as_bytes()),
        _ => return Err("the payload is in no format of triwire's".into()),
    };
    let to = match request.requested_output_format {
        WireFormat::PROTOBUF => Format::Protobuf,
        WireFormat::JSON => Format::Json,
        WireFormat::TEXT_FORMAT => Format::Text,
        _ => return Err("the output is to be in no format of triwire's".into()),
    };
    let ignore_unknown = match (from, to) {
        (Format::Protobuf, Format::Text) => !request.print_unknown_fields,
        _ => request.test_category == TestCategory::JSON_IGNORE_UNKNOWN_PARSING_TEST,
    };
    let (ty, options) =
        (schema.message(&request.message_type)?, Options::new().ignore_unknown(ignore_unknown));
    let (mut message, mut output) = (Message::with_options(&ty, options), Vec::new());
    if let Err(error) = message.decode(from, input) {
        return Ok(Answer::ParseError(error.to_string()));
    }
    Ok(match (message.encode(to, &mut output), to) {
        (Err(error), _) => Answer::SerializeError(error.to_string()),
        (_, Format::Json) => Answer::JsonPayload(output.try_into()?),
        (_, Format::Text) => Answer::TextPayload(output.try_into()?),
        _ => Answer::ProtobufPayload(output),
    })
}
