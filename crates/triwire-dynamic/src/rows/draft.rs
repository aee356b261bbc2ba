//! A message that is being built.

use triwire::internal::Result;
use triwire_schema::mapping::{Count, Kind};

use crate::host::RecordBuilder;
use crate::job::{Job, Rules};
use crate::record::{Block, ROOT, Record, Span, View};
use crate::{Error, Format};

/// Makes the values of a message. Required fields, the lengths of arrays and the keys of maps are checked at the end.
pub struct Draft<'a> {
    pub(super) record: RecordBuilder<'a>,
    pub(super) inner_rules: &'a Rules,
    pub(super) inner_record: &'a mut Record,
}

/// A list that is being filled.
pub struct List(Span);

impl List {
    /// The list as a value.
    #[inline(always)]
    pub fn word(&self) -> u64 {
        self.0.word()
    }
}

impl Draft<'_> {
    /// Makes a message of the type `ty`, whose fields `fill` sets.
    #[inline(always)]
    pub fn message(&mut self, ty: usize, fill: impl FnOnce(&mut Self, u64) -> Result<()>) -> Result<u64> {
        let shape = &self.record.job.plan.layout(ty).shape;
        let block = self.record.arena.block(shape)?;
        fill(self, block.into())?;
        self.record.arena.close(shape, block, 0);
        Ok(block.into())
    }

    /// Sets a field, and fails for a second member of its oneof.
    #[inline(always)]
    pub fn set(&mut self, ty: usize, message: u64, index: usize, value: u64) -> Result<()> {
        let plan = self.record.job.plan;
        let layout = plan.layout(ty);
        self.record.arena.insert(plan, &layout.shape, message as Block, &layout.cells[index], value)
    }

    /// Makes a string, which must be UTF-8, or bytes.
    #[inline(always)]
    pub fn bytes(&mut self, content: &[u8]) -> Result<u64> {
        self.record.text(content)
    }

    /// Starts a list that has room for `len` elements.
    #[inline(always)]
    pub fn list(&mut self, len: usize) -> Result<List> {
        self.record.list(len).map(List)
    }

    /// Adds an element to a list that has room for it.
    #[inline(always)]
    pub fn push(&mut self, list: &mut List, element: u64) {
        self.record.push(&mut list.0, element);
    }

    /// Makes a Timestamp or a Duration, if its definition allows the value.
    pub fn time(&mut self, ty: usize, seconds: i64, nanos: i32) -> Result<u64> {
        self.message(ty, |draft, time| {
            let mut parts = [seconds, nanos.into()].into_iter().enumerate().filter(|&(_, part)| part != 0);
            parts.try_for_each(|(index, part)| draft.set(ty, time, index, part as u64))?;
            draft.record.check_time(ty, time as Block)
        })
    }

    /// Whether a string, bytes or a list is empty.
    #[inline(always)]
    pub fn is_empty(value: u64) -> bool {
        Span::of(value).len == 0
    }

    /// Makes the message that `input` holds, as [`Row::encode`](super::Row::encode) writes it.
    pub fn decode(&mut self, ty: usize, format: Format, input: &[u8]) -> Result<u64> {
        let (job, mut inner) =
            (Job { ty, rules: self.inner_rules, ..self.record.job }, std::mem::take(self.inner_record));
        let read = inner.decode(job, format, input).and_then(|()| inner.check_text(job));
        let copied = read.map_err(Error::unplaced).and_then(|()| self.copy(inner.view(), ty, ROOT));
        *self.inner_record = inner;
        copied
    }

    fn copy(&mut self, source: View<'_>, ty: usize, block: Block) -> Result<u64> {
        let plan = self.record.job.plan;
        self.message(ty, |draft, message| {
            for (index, field, word) in source.fields(plan, ty, block) {
                let value = if field.count == Count::One {
                    draft.copy_element(source, &field.kind, word)?
                } else {
                    let mut list = draft.list(source.list(word).len())?;
                    for &element in source.list(word) {
                        let element = draft.copy_element(source, &field.kind, element)?;
                        draft.push(&mut list, element);
                    }
                    list.word()
                };
                draft.set(ty, message, index, value)?;
            }
            Ok(())
        })
    }

    fn copy_element(&mut self, source: View<'_>, kind: &Kind, word: u64) -> Result<u64> {
        match *kind {
            Kind::Number(_) => Ok(word),
            Kind::String { .. } | Kind::Bytes(_) => self.bytes(source.text(word).bytes()),
            Kind::Message { index, .. } => self.copy(source, index, word as Block),
        }
    }
}
