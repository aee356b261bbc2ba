//! Drops unknown data from the messages that lie inside bytes: in an `Any` of a known type, and in a nested FlatBuffer.

use triwire::ErrorKind::{DepthLimit, ExpansionLimit, SizeLimit};
use triwire::internal::Result;
use triwire_schema::mapping::{Content, Kind, WellKnown};

use crate::Format;
use crate::job::{Job, Rules};
use crate::record::{Block, PADDING, ROOT, Record, View};

impl Record {
    /// As [`Record::scrub_within`], as a part of reading it.
    #[cold]
    pub fn scrub(&mut self, job: &Job<'_>) -> Result<bool> {
        let budget = self.arena.budget_left();
        let (has_dropped, left) = self.scrub_within(job, budget)?;
        self.arena.charge(budget - left).map(|()| has_dropped)
    }

    /// Returns whether any unknown data was dropped, and what is left of `budget`. Bytes that hold no unknown data stay
    /// as they are, since they may be signed. So do bytes that are no message of their type. After an error, nothing
    /// has changed.
    pub fn scrub_within(&mut self, job: &Job<'_>, budget: u64) -> Result<(bool, u64)> {
        let mut search =
            Search { job, record: self.view(), inner: Record::default(), budget, replacements: Vec::new() };
        search.message(job.ty, ROOT, job.rules.levels)?;
        let Search { budget: left, replacements, .. } = search;
        // Positions have 32 bits.
        let added = replacements.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
        if added > 0 && self.bytes.len().saturating_add(added) > u32::MAX as usize - PADDING.len() {
            return Err(job.rules.limits.too_large());
        }
        for (at, bytes) in &replacements {
            let word = self.arena.make(bytes);
            self.arena.set(*at, word);
        }
        self.settle(&job.rules.limits).map(|()| (!replacements.is_empty(), left))
    }
}

struct Search<'a> {
    job: &'a Job<'a>,
    record: View<'a>,
    inner: Record,
    /// Bytes may be shared, and are read again for each use, so the work needs a bound.
    budget: u64,
    /// The position of a field's word, and its new bytes.
    replacements: Vec<(u32, Vec<u8>)>,
}

impl Search<'_> {
    fn message(&mut self, ty: usize, block: Block, levels: u32) -> Result<()> {
        let (plan, record) = (self.job.plan, self.record);
        let (message, cells) = (plan.message(ty), &plan.layout(ty).cells);
        let levels = levels.saturating_sub(message.is_table().into());
        for (index, field, word) in record.fields(plan, ty, block) {
            let inner = match field.kind {
                Kind::Message { index: child, .. } => {
                    record
                        .each(plan, field, word, |element| self.message(child, element as Block, levels))?;
                    None
                }
                Kind::Bytes(Content::Nested(root)) => Some((root, Format::FlatBuffers)),
                Kind::Bytes(_) if message.well_known == Some(WellKnown::Any) => {
                    let url = record.text(record.field(block, cells[0]).unwrap_or(0));
                    plan.type_of_url(url.bytes()).map(|root| (root, Format::Protobuf))
                }
                _ => None,
            };
            if let Some((root, format)) = inner {
                let scrubbed = self.scrubbed(root, format, record.text(word).bytes(), levels);
                let scrubbed = scrubbed.map_err(|error| error.unplaced().in_field(&field.name))?;
                self.replacements.extend(scrubbed.map(|bytes| (block + cells[index].word, bytes)));
            }
        }
        Ok(())
    }

    /// The message in `bytes` without its unknown data, if it has any.
    fn scrubbed(&mut self, ty: usize, format: Format, bytes: &[u8], levels: u32) -> Result<Option<Vec<u8>>> {
        let (Job { plan, rules, .. }, inner) = (*self.job, &mut self.inner);
        if bytes.is_empty() {
            return Ok(None);
        }
        if levels == 0 {
            return Err(rules.limits.too_deep());
        }
        let dropping = Rules { reject_unknown: false, ..rules.nested(levels, self.budget) };
        let job = Job { plan, ty, rules: &dropping };
        let is_message = match inner.decode(
            Job { rules: &Rules { keep_unknown: true, ..dropping }, ..job },
            format,
            bytes,
        ) {
            Err(error) if matches!(error.kind(), DepthLimit | SizeLimit | ExpansionLimit) => {
                return Err(error);
            }
            read => read.is_ok(),
        };
        let has_unknown = is_message && inner.arena.has_unknown;
        if has_unknown {
            inner.decode(job, format, bytes)?;
        }
        let (left, mut out) = (inner.arena.budget_left(), None);
        if is_message && inner.scrub(&job)? || has_unknown {
            // A FlatBuffer keeps its identifier, which the program that opens it may demand.
            let is_identified = plan.message(ty).identifier.is_some_and(|it| bytes.get(4..8) == Some(&it));
            let rules = &Rules { is_nested: !is_identified, ..dropping };
            inner.encode(Job { rules, ..job }, format, out.insert(Vec::new()))?;
        }
        let spent =
            inner.size() + (left - inner.arena.budget_left()) + out.as_ref().map_or(0, Vec::len) as u64;
        self.budget = self.budget.checked_sub(spent).ok_or_else(|| rules.limits.too_much_work())?;
        Ok(out)
    }
}
