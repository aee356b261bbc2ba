//! The values of a message that has been read.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::simd::Baseline;

use crate::job::Job;
use crate::record::{Block, ROOT, View};
use crate::{Format, json, protobuf};

/// A message that has been read and checked.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) job: Job<'a>,
    pub(super) record: View<'a>,
}

impl<'a> Row<'a> {
    /// The message itself.
    pub const ROOT: u64 = ROOT as u64;

    /// The position and the value of each field that is set in a message of the type `ty`.
    #[inline(always)]
    pub fn fields(&self, ty: usize, message: u64) -> impl Iterator<Item = (usize, u64)> + use<'a> {
        self.record.fields(self.job.plan, ty, message as Block).map(|(index, _, word)| (index, word))
    }

    /// The value of one field, if it is set.
    #[inline(always)]
    pub fn field(&self, ty: usize, message: u64, index: usize) -> Option<u64> {
        self.record.field(message as Block, self.job.plan.layout(ty).cells[index])
    }

    /// The elements of a list, or the entries of a map, which are messages of a key and a value. The word 0 is an empty
    /// list.
    #[inline(always)]
    pub fn list(&self, list: u64) -> &'a [u64] {
        self.record.list(list)
    }

    /// The content of a string or of bytes. The word 0 is empty.
    #[inline(always)]
    pub fn bytes(&self, text: u64) -> &'a [u8] {
        self.record.text(text).bytes()
    }

    /// Appends a message within this one as JSON, or for any other format as Protobuf.
    pub fn encode(&self, ty: usize, message: u64, format: Format, out: &mut Vec<u8>) -> Result<()> {
        let (job, message) = (&Job { ty, ..self.job }, message as Block);
        match format {
            Format::Json => json::write::message(Baseline, job, (&self.record, message), out, false),
            _ => protobuf::write::message(Baseline, job, (&self.record, message), out, false),
        }
    }

    /// Adds the key of a map's entry, whose type is `ty`, to the path of `error`.
    #[cold]
    pub fn in_entry(&self, error: Error, ty: usize, entry: u64) -> Error {
        error.in_element(self.record.show_key(self.job.plan, ty, entry))
    }
}
