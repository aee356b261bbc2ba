//! Holds exported schemas to the ones that they came from, with the engine and with the official tools.

mod equivalence;
mod evolution;
mod invented;
mod official;
mod pair;
#[allow(dead_code, reason = "shared with the engine's tests")]
#[path = "../engine/random.rs"]
mod random;
#[allow(dead_code, reason = "shared with the engine's tests")]
#[path = "../engine/support.rs"]
mod support;
