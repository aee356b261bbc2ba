//! What each fuzz target checks, as plain functions.
//!
//! Each takes any bytes, panics if triwire is at fault, and says whether triwire accepted them.

mod anatomy;
mod case;
mod engine;
mod flexbuffers;
mod generated;
mod infer;
#[allow(dead_code, reason = "the tests of inference use the rest")]
#[path = "../../crates/triwire-dynamic/tests/infer/inputs.rs"]
mod inputs;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../crates/triwire-dynamic/tests/engine/random.rs"]
pub mod random;
#[path = "../../crates/triwire-tests/tests/generated/respell.rs"]
mod respell;
mod schemas;
mod seeds;
mod simd;
mod streams;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../crates/triwire-dynamic/tests/engine/support.rs"]
mod support;
mod tables;
#[allow(dead_code, reason = "the tests of generated code use the rest")]
#[path = "../../crates/triwire-tests/tests/generated/twins.rs"]
mod twins;
#[allow(dead_code, unused_imports, reason = "the command line uses the rest")]
#[path = "../../crates/triwire-cli/src/inspect/anatomy/mod.rs"]
mod walkers;

pub use anatomy::anatomy;
pub use engine::{flatbuffers, json, protobuf, text};
pub use flexbuffers::flexbuffers;
pub use generated::generated;
pub use infer::infer;
pub use schemas::{bfbs, descriptor, fbs, proto};
pub use simd::simd;
pub use streams::streams;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident)+) => {
        &[$(Target { name: stringify!($name), check: $name, seeds: seeds::$name }),+]
    };
}

pub const TARGETS: &[Target] = targets!(proto fbs descriptor bfbs protobuf flatbuffers flexbuffers json text streams generated simd infer anatomy);
