//! The unknown data of a message as one string of bytes, which a program holds and may change.
//!
//! The bytes are encoded Protobuf fields. A zero before them says that the input held data that could not be kept.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::Count;

use super::builder::RecordBuilder;
use crate::job::{Job, Rules};
use crate::plan::{Omit, Plan};
use crate::record::{Block, ROOT, Record, View};
use crate::unknown::LOST;
use crate::{Format, protobuf};

fn is_lost(bytes: &[u8]) -> bool {
    bytes.first() == LOST.first()
}

impl<'a> View<'a> {
    /// The parts of a message's unknown data, to be joined. There are none if it has none.
    pub fn unknown(self, plan: &Plan, ty: usize, block: Block) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let own = self.unknown_entries(plan, ty, block);
        // A map's entry becomes a bare key and value, which cannot hold unknown data, so the message is marked for it.
        let mut maps = self.fields(plan, ty, block).filter(|(_, field, _)| field.count == Count::Map);
        let is_any_lost = own.clone().any(is_lost)
            || maps.any(|(_, map, entries)| {
                let unknown = plan.layout(map.message().unwrap_or_default()).unknown;
                self.list(entries).iter().any(|&entry| self.field(entry as Block, unknown).is_some())
            });
        is_any_lost.then_some(&LOST[..1]).into_iter().chain(own.filter(|entry| !is_lost(entry)))
    }

    fn unknown_entries(
        self,
        plan: &Plan,
        ty: usize,
        block: Block,
    ) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        let entries = self.list(self.field(block, plan.layout(ty).unknown).unwrap_or(0));
        entries.iter().map(move |&entry| self.text(entry).bytes())
    }
}

impl RecordBuilder<'_> {
    /// Gives unknown data to a message that has `depth` others around it. It recurses as a codec does.
    pub fn unknown(&mut self, ty: usize, block: Block, depth: u32, bytes: &[u8]) -> Result<()> {
        let (plan, is_json) = (self.job.plan, matches!(self.format, Format::Json | Format::JsonLines));
        if !self.job.rules.keep_unknown || is_json {
            return Ok(());
        }
        if is_lost(bytes) {
            let mark = self.text(LOST)?;
            return self.arena.add_unknown(plan.layout(ty), block, mark);
        }
        let read = self.read_unknown(ty, depth, bytes)?;
        read.view().unknown_entries(plan, ty, ROOT).try_for_each(|field| {
            let field = self.text(field)?;
            self.arena.add_unknown(plan.layout(ty), block, field)
        })
    }

    /// Reads the bytes as a reader of the message will, to check that they are whole fields which the schema lacks.
    fn read_unknown(&self, ty: usize, depth: u32, bytes: &[u8]) -> Result<Record> {
        let (Job { plan, rules, .. }, mut record) = (self.job, Record::default());
        let rules = &Rules { levels: rules.levels.saturating_sub(depth).max(1), ..*rules };
        let len = rules.limits.check_size(bytes.len())?;
        record.copy_input(bytes);
        record.arena.reset(record.bytes.len(), self.arena.budget_left(), &rules.limits);
        protobuf::read::root(Baseline, &Job { plan, ty, rules }, &mut record, len, false)?;
        record.settle(&rules.limits)?;
        // A repeated closed enum whose numbers are all unknown leaves an empty list, which is not a known field.
        let known = (record.view().fields(plan, ty, ROOT))
            .find(|&(_, field, word)| !(field.is_repeated() && Omit::unless_set(field).omits(word)));
        match known {
            Some((_, field, _)) => Err(Error::invalid(format_args!(
                "the unknown data holds `{}`, which this schema has: decode the message with it",
                field.name
            ))),
            None => Ok(record),
        }
    }
}
