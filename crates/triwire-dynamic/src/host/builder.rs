//! Adds to a record the text and the lists that a host's values hold.

use triwire::internal::Result;
use triwire::internal::mem::growth;
use triwire::internal::rules::json::well_known::{format_duration, format_timestamp};
use triwire::{Error, Limits};
use triwire_schema::mapping::WellKnown;

use crate::Format;
use crate::job::Job;
use crate::record::{Arena, Block, Record, Span};

/// Text is charged to the budget in steps of so many bytes. The first step is free, so a small message pays nothing.
const TEXT_STEP: usize = 64 << 10;

/// A record that is being built. Its first block must be the root.
pub struct RecordBuilder<'a> {
    pub arena: &'a mut Arena,
    bytes: &'a mut Vec<u8>,
    /// How long `bytes` may get without a look at the limits.
    text_room: usize,
    pub job: Job<'a>,
    /// The format that the record will be written in.
    pub format: Format,
}

impl<'a> RecordBuilder<'a> {
    #[inline(always)]
    pub fn new(record: &'a mut Record, job: Job<'a>, format: Format, budget: u64) -> Self {
        let (Record { bytes, arena }, limits) = (record, &job.rules.limits);
        bytes.clear();
        arena.reset(0, budget, limits);
        Self { arena, bytes, text_room: TEXT_STEP.min(limits.size()), job, format }
    }

    pub fn limits(&self) -> &Limits {
        &self.job.rules.limits
    }

    /// Copies a string or bytes into the record, and returns the word for the copy.
    #[inline(always)]
    pub fn text(&mut self, text: &[u8]) -> Result<u64> {
        let start = self.bytes.len();
        if start + text.len() > self.text_room {
            self.make_text_room(start + text.len())?;
        }
        self.bytes.extend_from_slice(text);
        Ok(Span { start: start as u32, len: text.len() as u32 }.word())
    }

    #[cold]
    #[inline(never)]
    fn make_text_room(&mut self, needed: usize) -> Result<()> {
        self.limits().check_size(needed)?;
        let room = (needed + TEXT_STEP).min(self.limits().size());
        self.arena.charge((room - self.text_room) as u64)?;
        self.text_room = room;
        growth::reserve(self.bytes, room - self.bytes.len());
        Ok(())
    }

    /// Starts an empty list with room for `len` elements.
    #[inline(always)]
    pub fn list(&mut self, len: usize) -> Result<Span> {
        let len = len.try_into().map_err(|_| self.limits().too_large())?;
        Ok(Span { len: 0, ..self.arena.allocate(len)? })
    }

    /// Adds an element to a list that has room for it.
    #[inline(always)]
    pub fn push(&mut self, list: &mut Span, element: u64) {
        self.arena.set(list.start + list.len, element);
        list.len += 1;
    }

    /// Fails if a Timestamp or a Duration has a value that its definition forbids.
    pub fn check_time(&self, ty: usize, block: Block) -> Result<()> {
        let (plan, cells) = (self.job.plan, &self.job.plan.layout(ty).cells);
        let [seconds, nanos] = [0, 1].map(|part| self.arena.field(block, cells[part]).unwrap_or(0) as i64);
        // Nearly every value lies in this range, which is valid for both types.
        if (0..1 << 37).contains(&seconds) && (0..1_000_000_000).contains(&nanos) {
            return Ok(());
        }
        let (text, rule) = match plan.message(ty).well_known {
            Some(WellKnown::Timestamp) => (
                format_timestamp(seconds, nanos as i32),
                "a Timestamp, which lies in the years 1 to 9999 and has 0 to 999999999 ns",
            ),
            _ => (
                format_duration(seconds, nanos as i32),
                "a Duration, which is at most 10000 years and has under a second of ns, with the same sign",
            ),
        };
        text.map(drop).ok_or_else(|| {
            Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for {rule}"))
        })
    }
}
