//! Answers the conformance runner with generated code.

use std::error::Error;

use triwire::{Json, Options, Protobuf};
use triwire_conformance::{Answer, Payload, Request, TestCategory, WireFormat, serve};

use self::protobuf_test_messages::{edition_unstable, editions, proto2, proto3};

triwire::include_schema!("suite.proto");

fn main() -> Result<(), Box<dyn Error>> {
    serve(|request| match request.message_type.trim_start_matches("protobuf_test_messages.") {
        "proto2.TestAllTypesProto2" => answer::<proto2::TestAllTypesProto2>(request),
        "proto3.TestAllTypesProto3" => answer::<proto3::TestAllTypesProto3>(request),
        "editions.proto2.TestAllTypesProto2" => answer::<editions::proto2::TestAllTypesProto2>(request),
        "editions.proto3.TestAllTypesProto3" => answer::<editions::proto3::TestAllTypesProto3>(request),
        "editions.TestAllTypesEdition2023" => answer::<editions::TestAllTypesEdition2023>(request),
        "edition_unstable.TestAllTypesEditionUnstable" => {
            answer::<edition_unstable::TestAllTypesEditionUnstable>(request)
        }
        other => Answer::RuntimeError(format!("no type is generated for {other}")),
    })
}

fn answer<M: Protobuf + Json>(request: &Request) -> Answer {
    let skipped = || Answer::Skipped("generated code has no text format".into());
    let ignore_unknown = request.test_category == TestCategory::JSON_IGNORE_UNKNOWN_PARSING_TEST;
    let read = match &request.payload {
        Some(Payload::ProtobufPayload(bytes)) => M::from_protobuf(bytes),
        Some(Payload::JsonPayload(json)) => {
            M::from_json_with(json, &Options::new().ignore_unknown(ignore_unknown))
        }
        _ => return skipped(),
    };
    let written = match (read, request.requested_output_format) {
        (Err(error), _) => return Answer::ParseError(error.to_string()),
        (Ok(message), WireFormat::PROTOBUF) => message.to_protobuf().map(Answer::ProtobufPayload),
        (Ok(message), WireFormat::JSON) => message.to_json().map(Answer::JsonPayload),
        _ => return skipped(),
    };
    written.unwrap_or_else(|error| Answer::SerializeError(error.to_string()))
}
