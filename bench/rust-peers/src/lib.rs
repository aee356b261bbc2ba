//! The other libraries' contenders in the `rust` suite, one module each, and the records that all are given.
//!
//! Nothing here depends on triwire, so a change to triwire does not compile it again.

include!(concat!(env!("OUT_DIR"), "/macros.rs"));

mod buffa;
pub mod checksum;
mod flatbuffers;
mod generated;
mod json;
mod planus;
mod prost;
mod protobuf_v4;
mod quick_protobuf;
mod samples;
mod slice;

use bench_harness::Contender;

pub use samples::Samples;

/// The contenders for each operation on one workload.
///
/// Every contender is given the record in its operation's format; an encoder prepares its own value from that.
/// The outcome of a read is its checksum, and that of any other operation is the record in the same format.
#[derive(Default)]
#[expect(missing_docs, reason = "each field is named after its operation")]
pub struct Entries {
    pub protobuf_encode: Vec<Contender>,
    pub protobuf_decode: Vec<Contender>,
    pub protobuf_decode_reuse: Vec<Contender>,
    pub protobuf_view_read: Vec<Contender>,
    pub flatbuffers_encode: Vec<Contender>,
    pub flatbuffers_verify_read: Vec<Contender>,
    pub flatbuffers_trusted_read: Vec<Contender>,
    pub json_encode: Vec<Contender>,
    pub json_decode: Vec<Contender>,
}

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
