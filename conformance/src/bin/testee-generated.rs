//! Answers the conformance runner with generated code. With `TESTEE_SERDE` set, its JSON goes through serde_json.

use std::env;
use std::error::Error;

use serde::Serialize;
use serde::de::DeserializeOwned;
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

fn answer<M: Protobuf + Json + Serialize + DeserializeOwned>(request: &Request) -> Answer {
    let skipped = || Answer::Skipped("generated code has no text format".into());
    let ignore_unknown = request.test_category == TestCategory::JSON_IGNORE_UNKNOWN_PARSING_TEST;
    let (options, has_serde) =
        (Options::new().ignore_unknown(ignore_unknown), env::var_os("TESTEE_SERDE").is_some());
    let read = match &request.payload {
        Some(Payload::ProtobufPayload(bytes)) => text(M::from_protobuf(bytes)),
        Some(Payload::JsonPayload(json)) if !has_serde => text(M::from_json_with(json, &options)),
        Some(Payload::JsonPayload(json)) if !ignore_unknown => text(serde_json::from_str(json)),
        Some(Payload::JsonPayload(json)) => {
            text(triwire::serde::deserialize_with(&mut serde_json::Deserializer::from_str(json), &options))
        }
        _ => return skipped(),
    };
    let written = match (read, request.requested_output_format) {
        (Err(error), _) => return Answer::ParseError(error),
        (Ok(message), WireFormat::PROTOBUF) => text(message.to_protobuf()).map(Answer::ProtobufPayload),
        (Ok(message), WireFormat::JSON) if has_serde => {
            text(serde_json::to_string(&message)).map(Answer::JsonPayload)
        }
        (Ok(message), WireFormat::JSON) => text(message.to_json()).map(Answer::JsonPayload),
        _ => return skipped(),
    };
    written.unwrap_or_else(Answer::SerializeError)
}

fn text<T>(result: Result<T, impl Error>) -> Result<T, String> {
    result.map_err(|error| error.to_string())
}
