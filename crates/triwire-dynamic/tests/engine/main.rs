//! Tests the engine through its public interface, against the mapping and the formats' own rules.

mod cases;
mod diff;
mod errors;
mod expansion;
mod flatc_json;
mod from_fbs;
mod from_proto;
mod golden;
mod host;
mod in_place;
mod json_options;
mod json_python;
mod layout;
mod limits;
mod message;
mod properties;
mod proto_json;
mod protobuf;
mod random;
mod schema;
mod scrub;
mod select;
mod support;
mod text;
mod text_protoc;
mod toy_host;
