//! The data sets of the `real` suite: their records, and the other libraries' contenders on them.
//!
//! Nothing here depends on triwire, so a change to triwire does not compile it again.

include!(concat!(env!("OUT_DIR"), "/macros.rs"));

#[macro_use]
mod flatbuffers;
#[macro_use]
mod json;
#[macro_use]
mod protobuf;

mod corpus;
mod generated;
pub mod sets;
mod sparse;
mod structs;
mod traces;
mod twitter;

use std::path::Path;

use anyhow::Result;
use bench_harness::Records;

pub use crate::flatbuffers::same_flatbuffers_checksum;

/// Where buffa's generated code looks for its string.
mod buffa {
    pub use bench_rust_peers::buffa::Compact;
}

/// What the records are read from, or made to.
pub struct Source<'a> {
    /// The corpus folder.
    pub corpus: &'a Path,
    /// Whether a seeded set has only enough records for a check.
    pub is_brief: bool,
}

impl Source<'_> {
    /// The number of a seeded set's records, or of their elements.
    fn count(&self, timed: usize) -> usize {
        if self.is_brief { timed / 32 } else { timed }
    }
}

/// Each record's checksum, in decimal.
fn checksums(records: &Records, checksum: impl Fn(&[u8]) -> Result<u64>) -> Result<Records> {
    let mut sums = Records::default();
    for record in records.slices() {
        sums.push(checksum(record)?.to_string().as_bytes());
    }
    Ok(sums)
}
