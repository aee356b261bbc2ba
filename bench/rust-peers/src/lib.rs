//! The other libraries' contenders in the `rust` suite, one module each, and the records that all are given.
//!
//! What is generic over a peer's types is public, and serves the `real` suite too.
//! Nothing here depends on triwire, so a change to triwire does not compile it again.

include!(concat!(env!("OUT_DIR"), "/macros.rs"));

pub mod buffa;
pub mod checksum;
mod entries;
pub mod flatbuffers;
mod generated;
pub mod json;
pub mod planus;
pub mod prost;
pub mod protobuf_v4;
pub mod quick_protobuf;
mod samples;
mod slice;

pub use entries::Entries;
pub use samples::Samples;

/// Enters every peer for the schema of that name. Where a library has several plausible forms, all are entered.
pub fn enter(schema: &str, entries: &mut Entries) {
    prost::enter(schema, entries);
    buffa::enter(schema, entries);
    quick_protobuf::enter(schema, entries);
    protobuf_v4::enter(schema, entries);
    flatbuffers::enter(schema, entries);
    planus::enter(schema, entries);
    json::enter(schema, entries);
}
