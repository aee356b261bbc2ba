//! Reads Protobuf: the inner loops, for the usual fields in their usual form.
//!
//! They build no error. A field that they cannot take, or that is wrong, goes to `read_any`.

use std::ops::Range;

use triwire::protobuf::{Reader as Input, leading_length, leading_varint, wire};
use triwire::simd::Isa;
use triwire::window::{PADDING, Window, chunk};
use triwire::{Error, ErrorKind, Result, call};

use super::coding::Coding;
pub use super::read_steps::Table;
use super::read_steps::{Op, Step};
use crate::codec::{Job, Rules};
use crate::plan::Plan;
use crate::record::{Arena, Block, Cells, Record, Span};

pub struct Reader<'a, I> {
    pub(super) isa: I,
    /// It is padded.
    pub(super) buffer: &'a [u8],
    pub(super) tables: &'a [Table],
    pub(super) plan: &'a Plan,
    pub(super) rules: &'a Rules,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// Where the latest run of messages ended.
    run_end: u32,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32, framed: bool) -> Result<()> {
    let mut reader = Reader::new(isa, job.plan, job.rules, &record.bytes, job.rules.levels);
    let body = if framed { unframe(job, &record.bytes, len)? } else { 0..len };
    let (arena, table) = (&mut record.arena, &reader.tables[job.ty]);
    reader.descend(0)?;
    let block = arena.block(&table.frame)?;
    reader.fields(arena, table, body, block, 0)
}

#[inline]
fn unframe(job: &Job<'_>, buffer: &[u8], len: u32) -> Result<Range<u32>> {
    let body = Input::new(buffer, 0..len).delimited()?;
    job.rules.limits.check_size(body.len())?;
    if body.end == len { Ok(body) } else { Err(Error::malformed(body.end, "more bytes follow the record")) }
}

impl<'a, I: Isa> Reader<'a, I> {
    #[inline(always)]
    pub fn new(isa: I, plan: &'a Plan, rules: &'a Rules, buffer: &'a [u8], levels: u32) -> Self {
        let tables = plan.protobuf_read.get_or_init(|| plan.tables(|ty| Table::new(plan, ty)));
        Self { isa, buffer, tables, plan, rules, levels, run_end: 0 }
    }

    /// Reads the message in the span `body`, into `earlier` if it is another part of that one.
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
            None => (arena.block(&table.frame).map_err(|error| error.at(start))?, 0),
        };
        self.descend(start)?;
        self.fields(arena, table, start..start + len, block, present)?;
        self.levels += 1;
        Ok(block.into())
    }

    #[inline(always)]
    pub(super) fn descend(&mut self, at: u32) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep().at(at))?;
        Ok(())
    }

    /// `present` is the block's first presence word, which stays in a register meanwhile.
    #[inline(always)]
    fn fields(
        &mut self,
        arena: &mut Arena,
        table: &Table,
        body: Range<u32>,
        block: Block,
        mut present: u64,
    ) -> Result<()> {
        let (mut at, bytes) = (body.start, &self.buffer[..body.end as usize + PADDING]);
        loop {
            let cells = arena.cells(block);
            let stop = leaves(self.isa, table, bytes, &mut at, cells, &mut present);
            cells[0] = present;
            if at >= body.end {
                arena.close_with(&table.frame, block, present, body.start);
                return Ok(());
            }
            // A field that was seen before must be merged.
            if let Some((step, value)) = stop.filter(|(step, _)| present & step.bit == 0) {
                let read = match step.op {
                    Op::Message => call!(self.message(&mut *arena, step.child, value.word(), None)),
                    Op::Packed => call!(self.packed(&mut *arena, step.coding, value.word())),
                    Op::Strings => call!(self.strings(&mut *arena, step, value.word(), body.end)),
                    _ => call!(self.messages(&mut *arena, step, value.word(), body.end)),
                };
                let word = read.map_err(|error| self.in_field(error, table, step, at))?;
                at = if matches!(step.op, Op::Message | Op::Packed) {
                    value.start + value.len
                } else {
                    self.run_end
                };
                arena.cells(block)[usize::from(step.word)] = word;
                present = present & step.keep | step.bit;
            } else {
                at = self.any_field(arena, table, at..body.end, block)?;
                present = arena.get(block);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn in_field(&self, error: Error, table: &Table, step: &Step, at: u32) -> Error {
        error.at(at).in_field(&self.plan.field(&table.frame, step.bit.trailing_zeros()).name)
    }

    /// Reads the message in the span `first`, and those that follow it with the same tag.
    #[inline(always)]
    fn messages(&mut self, arena: &mut Arena, step: &Step, first: u64, end: u32) -> Result<u64> {
        let (table, list) = (&self.tables[step.child as usize], arena.start_list());
        let (bytes, mut next) = (&self.buffer[..end as usize + PADDING], Span::of(first));
        self.descend(next.start).map_err(|error| error.in_element(0))?;
        loop {
            let body = next.start..next.start + next.len;
            let position = arena.count(list);
            let block =
                arena.block(&table.frame).map_err(|error| error.at(body.start).in_element(position))?;
            self.fields(arena, table, body.clone(), block, 0).map_err(|error| error.in_element(position))?;
            arena.push(block.into());
            match repeated(step, bytes, body.end) {
                Some(value) => next = value,
                None => {
                    (self.levels, self.run_end) = (self.levels + 1, body.end);
                    return Ok(arena.end_list(list)?.word());
                }
            }
        }
    }

    /// As [`Reader::messages`], for strings. The first is valid UTF-8.
    #[inline(always)]
    fn strings(&mut self, arena: &mut Arena, step: &Step, first: u64, end: u32) -> Result<u64> {
        let (bytes, list, mut text) =
            (&self.buffer[..end as usize + PADDING], arena.start_list(), Span::of(first));
        loop {
            arena.push(text.word());
            match repeated(step, bytes, text.start + text.len) {
                Some(next) if is_string(self.isa, bytes, next) => text = next,
                _ => break,
            }
        }
        self.run_end = text.start + text.len;
        Ok(arena.end_list(list)?.word())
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
                // A short run takes a word for each byte for a moment, which spares it the count.
                let most = if len <= 1024 {
                    len
                } else {
                    1 + bytes.iter().filter(|&&byte| byte < 0x80).count() as u32
                };
                let list = arena.allocate(most)?;
                let count = Input::new(self.buffer, start..start + len)
                    .packed_varints(self.isa, arena.list_mut(list))?;
                arena.shorten(list, count as u32)
            }
            (wire::FIXED32, (values, [])) => {
                let list = arena.allocate(len / 4)?;
                for (word, value) in arena.list_mut(list).iter_mut().zip(values) {
                    *word = u32::from_le_bytes(*value).into();
                }
                list
            }
            _ => {
                let size = if wire_type == wire::FIXED32 { 4 } else { 8 };
                let cause = format_args!("{len} packed bytes are no whole number of {size}-byte values");
                return Err(Error::new(ErrorKind::Malformed, cause));
            }
        };
        if !matches!(coding, Coding::Varint64 | Coding::Fixed32) {
            for word in arena.list_mut(list) {
                *word = coding.decode(*word)?;
            }
        }
        Ok(list.word())
    }
}

/// Reads fields that take no more than their own word, up to the first that it cannot. If that is a
/// message or a list, it returns its step and its content.
///
/// `bytes` ends [`PADDING`] after the message, so one test shows both that the message goes on and
/// that a whole field can be looked at.
#[inline(always)]
fn leaves<'t, I: Isa>(
    isa: I,
    table: &'t Table,
    bytes: &[u8],
    at: &mut u32,
    cells: &mut Cells,
    present: &mut u64,
) -> Option<(&'t Step, Span)> {
    loop {
        let ahead: &[u8; PADDING + 1] = chunk(bytes, *at)?;
        let (op, step, value, start) = match *ahead {
            [tag @ 0..0x80, ..] => {
                (table.ops[usize::from(tag)], table.short(tag), chunk::<8>(ahead, 1)?, *at + 1)
            }
            [low, high, ..] => table
                .long([low, high])
                .map(|step| (step.op, step, &ahead[2..10].as_chunks().0[0], *at + 2))?,
        };
        let (word, len) = match op {
            Op::Varint64 => leading_varint(isa, value)?,
            Op::Int32 => varint(isa, value, Coding::Int32)?,
            Op::Uint32 => varint(isa, value, Coding::Uint32)?,
            Op::Sint32 => varint(isa, value, Coding::Sint32)?,
            Op::Sint64 => varint(isa, value, Coding::Sint64)?,
            Op::Small => (value[0].wrapping_sub(step.least) < step.values).then_some((value[0].into(), 1))?,
            Op::Fixed32 => (u64::from_le_bytes(*value) & 0xffff_ffff, 4),
            Op::Fixed64 => (u64::from_le_bytes(*value), 8),
            Op::String => {
                let text = delimited(value, start).filter(
                    #[inline(always)]
                    |&text| is_string(isa, bytes, text),
                )?;
                (text.word(), text.start + text.len - start)
            }
            Op::Bytes => delimited(value, start)
                .map(|content| (content.word(), content.start + content.len - start))?,
            Op::Strings => {
                return Some((
                    step,
                    delimited(value, start).filter(
                        #[inline(always)]
                        |&text| is_string(isa, bytes, text),
                    )?,
                ));
            }
            Op::Message | Op::Messages | Op::Packed => {
                return Some((
                    step,
                    delimited(value, start).filter(|&content| fits(bytes, content.start + content.len))?,
                ));
            }
            Op::Other => return None,
        };
        *at = Some(start + len).filter(|&end| fits(bytes, end))?;
        cells[usize::from(step.word)] = word;
        *present = *present & step.keep | step.bit;
    }
}

#[inline(always)]
fn varint<I: Isa>(isa: I, value: &[u8; 8], coding: Coding) -> Option<(u64, u32)> {
    let (raw, len) = leading_varint(isa, value)?;
    Some((coding.decode(raw).ok()?, len))
}

/// The content of the length-delimited `value` at `start`. It may reach past the message.
#[inline(always)]
fn delimited(value: &[u8; 8], start: u32) -> Option<Span> {
    let (len, prefix) = leading_length(&[value[0], value[1]])?;
    Some(Span { start: start + prefix, len })
}

/// Whether something that ends at `end` lies within the message that `bytes` holds and pads.
#[inline(always)]
fn fits(bytes: &[u8], end: u32) -> bool {
    end as usize + PADDING <= bytes.len()
}

#[inline(always)]
fn is_string<I: Isa>(isa: I, bytes: &[u8], text: Span) -> bool {
    matches!(Window::padded(bytes, text.start, text.len), Some(text) if text.is_utf8(isa))
}

/// The content of the field at `at`, if that is another of the step's.
#[inline(always)]
fn repeated(step: &Step, bytes: &[u8], at: u32) -> Option<Span> {
    let ahead: &[u8; PADDING + 1] = chunk(bytes, at)?;
    let content = match step.tag {
        [tag @ 0..0x80, _] if ahead[0] == tag => delimited(chunk(ahead, 1)?, at + 1)?,
        [0x80..=0xff, _] if ahead[..2] == step.tag => delimited(chunk(ahead, 2)?, at + 2)?,
        _ => return None,
    };
    fits(bytes, content.start + content.len).then_some(content)
}
