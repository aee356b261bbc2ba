//! Holds generated code to the run-time engine, which is itself held to protoc and flatc.

mod differential;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/random.rs"]
mod random;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/support.rs"]
mod support;
mod twins;
