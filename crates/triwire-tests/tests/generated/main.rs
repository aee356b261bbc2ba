//! Holds generated code to the run-time engine, which is itself held to protoc and flatc.

mod async_streams;
mod buffers;
mod conversions;
mod differential;
#[path = "../../../triwire/tests/runtime/fence.rs"]
mod fence;
mod flatbuffers_rules;
mod flatbuffers_writing;
mod interface;
mod interleaved;
mod json_lists;
mod json_options;
mod learning;
mod limits;
mod marked;
mod masks;
mod owned;
mod packed;
mod page_edges;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/random.rs"]
mod random;
mod reading;
mod reflect;
mod reshape;
mod respell;
mod spelling;
mod stack;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/support.rs"]
mod support;
mod tables;
mod through_serde;
mod twins;
mod unknown;
mod wide;
