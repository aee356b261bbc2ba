//! Reads Protobuf: the inner loops, for the usual fields in their usual form.
//!
//! They build no error. A field that they cannot take, or that is wrong, goes to `read_general`.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::mem::padded::Padded;
use triwire::internal::mem::window::{PADDING, chunk};
use triwire::internal::protobuf::{GROUP, Reader as Input, leading_length, wire};
use triwire::internal::rules::protobuf::uneven_run;
use triwire::internal::simd::{Isa, Portable};
use triwire::{Error, call};

use super::coding::Coding;
use super::read_steps::{ProtobufReadStep, ProtobufReadSteps, ReadOp, Skipped};
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::record::{Arena, Block, Cells, Record, Span, span};

pub struct Reader<'a, I> {
    pub(super) isa: I,
    /// The input, followed by padding.
    pub(super) buffer: &'a [u8],
    pub(super) tables: &'a [ProtobufReadSteps],
    pub(super) plan: &'a CompiledPlan,
    pub(super) rules: &'a Rules,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// Where the latest message or list ended.
    run_end: usize,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32, framed: bool) -> Result<()> {
    let mut reader = Reader::new(isa, job.plan, job.rules, &record.bytes, job.rules.levels);
    let body = if framed { unframe(job, &record.bytes, len)? } else { 0..len };
    reader.message(&mut record.arena, job.ty as u32, span(body), None).map(drop)
}

#[inline]
fn unframe(job: &Job<'_>, buffer: &[u8], len: u32) -> Result<Range<u32>> {
    let body = Input::new(buffer, 0..len).whole_record()?;
    job.rules.limits.check_size(body.len())?;
    Ok(body)
}

impl<'a, I: Isa> Reader<'a, I> {
    #[inline(always)]
    pub fn new(isa: I, plan: &'a CompiledPlan, rules: &'a Rules, buffer: &'a [u8], levels: u32) -> Self {
        let tables = plan.protobuf_read();
        Self { isa, buffer, tables, plan, rules, levels, run_end: 0 }
    }

    /// Reads the message in the span `body`. If it is a further part of the message `earlier`, it is merged into that.
    #[inline(always)]
    pub(super) fn message(
        &mut self,
        arena: &mut Arena,
        ty: u32,
        body: u64,
        earlier: Option<Block>,
    ) -> Result<u64> {
        let (table, Span { start, len }) = (&self.tables[ty as usize], Span::of(body));
        let (block, present) = match earlier {
            Some(block) => (block, arena.get(block)),
            None => (arena.block(&table.shape).map_err(|error| error.at(start))?, 0),
        };
        self.descend(start)?;
        let bytes =
            Padded::new(self.buffer).before((start + len) as usize).expect("the body is part of the buffer");
        self.fields(arena, table, (bytes, start as usize), block, present)?;
        self.levels += 1;
        Ok(block.into())
    }

    #[inline(always)]
    pub(super) fn descend(&mut self, at: u32) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep().at(at))?;
        Ok(())
    }

    /// Reads from `start` to the end of `bytes`. `present` is the block's first presence word, which
    /// stays in a register meanwhile.
    #[inline(always)]
    fn fields(
        &mut self,
        arena: &mut Arena,
        table: &ProtobufReadSteps,
        (bytes, start): (Padded<'a>, usize),
        block: Block,
        mut present: u64,
    ) -> Result<()> {
        let mut at = start;
        loop {
            let cells = arena.cells(block);
            let stop = leaves(self.isa, table, bytes, &mut at, cells, &mut present);
            cells[0] = present;
            let Some(step) = stop else { break };
            // A field that was seen before must be merged, which is left to the general path.
            let read = match (step.op, content(step, bytes, at).filter(|_| present & step.bit == 0)) {
                (ReadOp::Messages, Some(first)) => {
                    call!(self.messages(&mut *arena, step, first.word(), bytes))
                }
                (ReadOp::Message, Some(body)) => {
                    call!(self.message(&mut *arena, step.child, body.word(), None))
                        .inspect(|_| self.run_end = body.range().end)
                }
                (ReadOp::Packed, Some(run)) => {
                    self.run_end = run.range().end;
                    call!(self.packed(&mut *arena, step.coding, run.word()))
                }
                (ReadOp::Strings, Some(first)) if is_utf8(self.isa, bytes, first) => {
                    call!(self.strings(&mut *arena, step, first.word(), bytes))
                }
                _ => {
                    at = match table.skipped.as_ref().and_then(|skipped| skip(skipped, bytes, at)) {
                        Some(end) => end,
                        None => {
                            self.general_field(arena, table, at as u32..bytes.end() as u32, block)? as usize
                        }
                    };
                    present = arena.get(block);
                    continue;
                }
            };
            let word = read.map_err(|error| self.in_field(error, table, step, at as u32))?;
            let cells = arena.cells(block);
            (at, present) = (self.run_end, present & step.keep | step.bit);
            (cells[0], cells[usize::from(step.word)]) = (present, word);
            if at >= bytes.end() {
                break;
            }
        }
        arena.close_with(&table.shape, block, present, start as u32);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn in_field(&self, error: Error, table: &ProtobufReadSteps, step: &ProtobufReadStep, at: u32) -> Error {
        error.at(at).in_field(&self.plan.field(&table.shape, step.bit.trailing_zeros()).name)
    }

    /// Reads the message in the span `first`, and those that follow it in `bytes` with the same tag.
    #[inline(always)]
    fn messages(
        &mut self,
        arena: &mut Arena,
        step: &ProtobufReadStep,
        first: u64,
        bytes: Padded<'a>,
    ) -> Result<u64> {
        let (table, list, mut body) =
            (&self.tables[step.child as usize], arena.start_list(), Span::of(first));
        self.descend(body.start).map_err(|error| error.in_element(0))?;
        while let Some(inner) = bytes.before(body.range().end) {
            let position = arena.count(list);
            let block = arena
                .allocate(table.shape.words)
                .map_err(|error| error.at(body.start).in_element(position))?
                .start;
            self.fields(arena, table, (inner, body.start as usize), block, 0)
                .map_err(|error| error.in_element(position))?;
            arena.push(block.into());
            let Some(next) = content(step, bytes, inner.end()) else { break };
            body = next;
        }
        (self.levels, self.run_end) = (self.levels + 1, body.range().end);
        Ok(arena.end_list(list)?.word())
    }

    /// As [`Reader::messages`], for strings. The first is valid UTF-8.
    #[inline(always)]
    fn strings(
        &mut self,
        arena: &mut Arena,
        step: &ProtobufReadStep,
        first: u64,
        bytes: Padded<'a>,
    ) -> Result<u64> {
        let (mut list, mut end) = (arena.allocate(1)?, Span::of(first).range().end);
        arena.set(list.start, first);
        // Strings allocate nothing, so their list can grow where it lies.
        let (mut spare, mut more) = (arena.spare(), 0);
        while let Some(text) = content(step, bytes, end)
            && is_utf8(self.isa, bytes, text)
        {
            if more == spare.len() {
                list.len += arena.allocate(more as u32)?.len;
                (spare, more) = (arena.more_spare()?, 0);
            }
            (spare[more], more, end) = (text.word(), more + 1, text.range().end);
        }
        self.run_end = end;
        list.len += arena.allocate(more as u32)?.len;
        Ok(list.word())
    }

    /// Reads the packed values in the span `run` into a new list.
    #[inline(always)]
    pub(super) fn packed(&mut self, arena: &mut Arena, coding: Coding, run: u64) -> Result<u64> {
        let (Span { start, len }, wire_type) = (Span::of(run), coding.wire_type());
        if wire_type == wire::FIXED64 && len.is_multiple_of(8) {
            return Ok(arena.copy_words(&self.buffer[start as usize..], len / 8)?.word());
        }
        let bytes = &self.buffer[Span::of(run).range()];
        let list = match (wire_type, bytes.as_chunks()) {
            (wire::VARINT, _) => {
                // A short run reserves a word for each of its bytes and gives back the rest, so its values need not be
                // counted first.
                let most = if len <= 1024 {
                    len
                } else {
                    1 + bytes.iter().filter(|&&byte| byte < 0x80).count() as u32
                };
                let list = arena.allocate_numbers(most, coding.size())?;
                // The arena's slack has room for a last group.
                let room = arena.list_mut(Span { len: most + GROUP as u32, ..list });
                let count = Input::new(self.buffer, start..start + len).packed_varints(self.isa, room)?;
                arena.shorten(list, count as u32)
            }
            (wire::FIXED32, (values, [])) => {
                let list = arena.allocate_numbers(len / 4, 4)?;
                for (word, value) in arena.list_mut(list).iter_mut().zip(values) {
                    *word = u32::from_le_bytes(*value).into();
                }
                list
            }
            _ => return Err(uneven_run(bytes.len(), coding.size() as usize)),
        };
        coding.decode_all(arena.list_mut(list))?;
        Ok(list.word())
    }
}

/// Reads the fields that need no memory but their own word. If the message goes on after them, returns the step for the
/// number of the next field.
#[inline(always)]
fn leaves<'t, I: Isa>(
    isa: I,
    table: &'t ProtobufReadSteps,
    bytes: Padded<'_>,
    at: &mut usize,
    cells: &mut Cells,
    present: &mut u64,
) -> Option<&'t ProtobufReadStep> {
    loop {
        let ahead = bytes.ahead(*at)?;
        let mut step = table.short(ahead[0]);
        let mut read = leaf(isa, table.ops[usize::from(ahead[0])], step, bytes, after::<1>(ahead), *at + 1);
        if read.is_none() && ahead[0] >= 0x80 {
            step = table.long([ahead[0], ahead[1]]);
            read = leaf(isa, step.op, step, bytes, after::<2>(ahead), *at + 2);
        }
        let Some((word, end)) = read else { return Some(step) };
        (cells[usize::from(step.word)], *at) = (word, end);
        *present = *present & step.keep | step.bit;
    }
}

/// The position after the fields from `start` on that are `skipped`, if there are any.
#[inline(never)]
fn skip(skipped: &Skipped, bytes: Padded<'_>, start: usize) -> Option<usize> {
    let (mut before, mut at) = (start, start);
    while let Some(ahead) = bytes.ahead(at) {
        let end = match ahead[0] {
            tag @ ..0x80 => end_of_value(skipped.short(tag), after::<1>(ahead), at + 1),
            _ => end_of_value(skipped.long([ahead[0], ahead[1]]), after::<2>(ahead), at + 2),
        };
        let Some(end) = end else { break };
        (before, at) = (at, end);
    }
    // Only the last field can reach past the message.
    Some(if at > bytes.end() { before } else { at }).filter(|&at| at > start)
}

/// Tests of bits make a chain of branches, which is predicted better than one jump.
#[inline(always)]
fn end_of_value(form: u8, value: &[u8; 8], start: usize) -> Option<usize> {
    if form & Skipped::VARINT != 0 {
        Some(start + Portable.leading_varint(value)?.1 as usize)
    } else if form & Skipped::LENGTH != 0 {
        if value[0] < 0x80 {
            Some(start + 1 + usize::from(value[0]))
        } else {
            Some(delimited(value, start)?.range().end)
        }
    } else if form & Skipped::FIXED64 != 0 {
        Some(start + 8)
    } else {
        (form != 0).then_some(start + 4)
    }
}

/// The word for the `value` at `start`, and the position after it.
#[inline(always)]
fn leaf<I: Isa>(
    isa: I,
    op: ReadOp,
    step: &ProtobufReadStep,
    bytes: Padded<'_>,
    value: &[u8; 8],
    start: usize,
) -> Option<(u64, usize)> {
    let sized = |word: u64, len: usize| (start + len <= bytes.end()).then_some((word, start + len));
    match op {
        ReadOp::Varint64 => varint(isa, value, Coding::Varint64, sized),
        ReadOp::Int32 => varint(isa, value, Coding::Int32, sized),
        ReadOp::Uint32 => varint(isa, value, Coding::Uint32, sized),
        ReadOp::Sint32 => varint(isa, value, Coding::Sint32, sized),
        ReadOp::Sint64 => varint(isa, value, Coding::Sint64, sized),
        ReadOp::Small if value[0].wrapping_sub(step.least) < step.values => sized(value[0].into(), 1),
        ReadOp::Fixed32 => sized(u64::from_le_bytes(*value) & 0xffff_ffff, 4),
        ReadOp::Fixed64 => sized(u64::from_le_bytes(*value), 8),
        ReadOp::String => {
            let text = delimited(value, start)?;
            is_utf8(isa, bytes, text).then_some((text.word(), text.range().end))
        }
        ReadOp::Bytes => {
            delimited(value, start).and_then(|content| sized(content.word(), content.range().end - start))
        }
        _ => None,
    }
}

#[inline(always)]
fn after<const TAG: usize>(ahead: &[u8; PADDING]) -> &[u8; 8] {
    chunk(ahead, TAG as u32).expect("a tag is short")
}

#[inline(always)]
fn varint<I: Isa, T>(
    isa: I,
    value: &[u8; 8],
    coding: Coding,
    sized: impl FnOnce(u64, usize) -> Option<T>,
) -> Option<T> {
    // The next field waits for the length, which comes sooner from plain registers than from a vector.
    let (len, raw) = (Portable.leading_varint(value)?.1, isa.leading_varint(value)?.0);
    sized(coding.decode(raw).ok()?, len as usize)
}

/// The content of the length-delimited `value` at `start`. It may reach past the message.
#[inline(always)]
fn delimited(value: &[u8; 8], start: usize) -> Option<Span> {
    let (len, prefix) = leading_length(&[value[0], value[1]])?;
    Some(Span { start: start as u32 + prefix, len })
}

/// Whether `text` lies within `bytes`, and is valid.
#[inline(always)]
fn is_utf8<I: Isa>(isa: I, bytes: Padded<'_>, text: Span) -> bool {
    matches!(bytes.window(text.start, text.len), Some(text) if text.is_utf8(isa))
}

/// The content of the field at `at`, if that has the step's tag and lies within `bytes`.
#[inline(always)]
fn content(step: &ProtobufReadStep, bytes: Padded<'_>, at: usize) -> Option<Span> {
    let content = match (bytes.ahead(at)?, step.tag) {
        (ahead, [first, _]) if ahead[0] != first => None,
        (ahead, [_, 0]) => delimited(after::<1>(ahead), at + 1),
        (ahead, [_, second]) if ahead[1] == second => delimited(after::<2>(ahead), at + 2),
        _ => None,
    };
    content.filter(|content| content.range().end <= bytes.end())
}
