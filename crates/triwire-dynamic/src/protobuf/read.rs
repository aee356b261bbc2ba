//! Reads Protobuf: the inner loop, for the usual fields in their usual form.
//!
//! Whatever it has no step for goes to `read_any`, which can read every field by itself.

use std::ops::Range;

use triwire::protobuf::{Reader as Input, tag, wire};
use triwire::simd::Isa;
use triwire::window::Window;
use triwire::{Error, Result, call};
use triwire_schema::mapping::{Count, Field, Kind, Scalar};

use super::coding::{Coding, wire_type};
use crate::codec::{Job, Rules};
use crate::plan::{Cell, Frame, Plan};
use crate::record::{Arena, Block, Record, Span, span};

/// Fields with higher numbers are rare, and would make the tables large.
const MOST_STEPS: u32 = 512;

pub struct Table {
    pub(super) frame: Frame,
    /// By field number.
    steps: Vec<Step>,
    /// The numbers that the type has, in order, each with its field's position.
    pub(super) numbers: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Step {
    tag: u32,
    word: u32,
    /// A message's type. For [`Op::Small`], the least value.
    child: u32,
    /// For [`Op::Small`], how many values from the least are valid.
    values: u32,
    /// The presence bits that setting the field leaves alone.
    keep: u64,
    index: u8,
    op: Op,
    coding: Coding,
}

#[derive(Clone, Copy)]
enum Op {
    Other,
    Varint64,
    Int32,
    Uint32,
    Sint32,
    Sint64,
    /// A bool, an enum or a narrow integer, as long as its value is an ordinary one.
    Small,
    Fixed32,
    Fixed64,
    Bytes,
    String,
    LaxString,
    Message,
    Packed,
    Strings,
    LaxStrings,
    Messages,
}

impl Step {
    const OTHER: Self =
        Self { tag: 0, word: 0, child: 0, values: 0, keep: 0, index: 0, op: Op::Other, coding: Coding::Bool };

    fn new(plan: &Plan, field: &Field, cell: Cell) -> Option<Self> {
        let number = field.number.filter(|&number| number < MOST_STEPS && cell.quick_bit != 0)?;
        let tag = tag(number, wire_type(field));
        let mut step =
            Self { tag, word: cell.word, keep: !cell.rivals, index: cell.index as u8, ..Self::OTHER };
        step.child = field.message().unwrap_or_default() as u32;
        step.op = match (&field.kind, field.count) {
            (Kind::Number(number), count) => {
                step.coding = Coding::of(number);
                match (step.coding, count) {
                    (_, Count::One) if number.enumeration.is_some() && number.scalar.size() < 8 => {
                        step.small(plan, field, number.scalar)
                    }
                    (Coding::Bool | Coding::Narrow(_), Count::One) => step.small(plan, field, number.scalar),
                    (Coding::Varint64, Count::One) => Op::Varint64,
                    (Coding::Int32, Count::One) => Op::Int32,
                    (Coding::Uint32, Count::One) => Op::Uint32,
                    (Coding::Sint32, Count::One) => Op::Sint32,
                    (Coding::Sint64, Count::One) => Op::Sint64,
                    (Coding::Fixed32, Count::One) => Op::Fixed32,
                    (Coding::Fixed64, Count::One) => Op::Fixed64,
                    _ if field.packed && plan.closed_enum(field).is_none() => Op::Packed,
                    _ => return None,
                }
            }
            (Kind::Bytes(_), Count::One) => Op::Bytes,
            (Kind::String { lax }, Count::One) => {
                if *lax {
                    Op::LaxString
                } else {
                    Op::String
                }
            }
            (Kind::String { lax }, _) => {
                if *lax {
                    Op::LaxStrings
                } else {
                    Op::Strings
                }
            }
            (Kind::Message { group: false, .. }, Count::One) => Op::Message,
            (&Kind::Message { group: false, index }, _) if !plan.has_closed_values(index) => Op::Messages,
            _ => return None,
        };
        Some(step)
    }

    fn small(&mut self, plan: &Plan, field: &Field, scalar: Scalar) -> Op {
        let most = scalar.range().map_or(1, |range| *range.end()).min(i32::MAX.into()) as u32;
        (self.child, self.values) = (0, most + 1);
        if plan.closed_enum(field).is_some() {
            self.child = plan.is_undeclared(field, 0).into();
            self.values =
                (self.child..).take_while(|&value| !plan.is_undeclared(field, value.into())).count() as u32;
        }
        Op::Small
    }
}

impl Table {
    fn new(plan: &Plan, ty: usize) -> Self {
        let mut steps = Vec::new();
        for step in plan.fields(ty).filter_map(|(field, cell)| Step::new(plan, field, cell)) {
            steps.resize((step.tag >> 3) as usize, Step::OTHER);
            steps.push(step);
        }
        let numbers = plan.fields(ty).filter_map(|(field, cell)| Some((field.number?, cell.index))).collect();
        Self { frame: plan.layout(ty).frame, steps, numbers }
    }
}

pub struct Reader<'a, I> {
    pub(super) isa: I,
    pub(super) buffer: &'a [u8],
    pub(super) tables: &'a [Table],
    pub(super) plan: &'a Plan,
    pub(super) rules: &'a Rules,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32, framed: bool) -> Result<()> {
    let mut reader = Reader::new(isa, job.plan, job.rules, &record.bytes, job.rules.levels);
    let mut input = Input::new(&record.bytes, 0..len);
    let body = if framed { input.delimited()? } else { input.rest() };
    if framed {
        job.rules.limits.check_size(body.len())?;
        if !input.at_end() {
            return Err(Error::malformed(body.end, "more bytes follow the record"));
        }
    }
    reader.message(&mut record.arena, job.ty as u32, body, None).map(drop)
}

impl<'a, I: Isa> Reader<'a, I> {
    #[inline(always)]
    pub fn new(isa: I, plan: &'a Plan, rules: &'a Rules, buffer: &'a [u8], levels: u32) -> Self {
        let tables = plan.protobuf_read.get_or_init(|| plan.tables(|ty| Table::new(plan, ty)));
        Self { isa, buffer, tables, plan, rules, levels }
    }

    /// Reads the message in `body`, into `earlier` if it is another part of that one.
    #[inline(always)]
    pub(super) fn message(
        &mut self,
        arena: &mut Arena,
        ty: u32,
        body: Range<u32>,
        earlier: Option<u64>,
    ) -> Result<u64> {
        let table = &self.tables[ty as usize];
        let block = match earlier {
            Some(block) => block as Block,
            None => arena.block(&table.frame).map_err(|error| error.at(body.start))?,
        };
        self.descend(body.start)?;
        call!(self.fields(&mut *arena, table, span(body), block))?;
        self.levels += 1;
        Ok(block.into())
    }

    #[inline(always)]
    pub(super) fn descend(&mut self, at: u32) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep().at(at))?;
        Ok(())
    }

    #[inline(always)]
    fn fields(&mut self, arena: &mut Arena, table: &Table, body: u64, block: Block) -> Result<()> {
        let (isa, Span { start, len }) = (self.isa, Span::of(body));
        let mut input = Input::new(self.buffer, start..start + len);
        let mut present = arena.get(block);
        'fields: while !input.at_end() {
            let field_start = input.position();
            let tag = input.tag()?;
            'usual: {
                let Some(step) = table.steps.get(tag as usize >> 3).filter(|step| step.tag == tag) else {
                    break 'usual;
                };
                let earlier =
                    |arena: &Arena| (present >> step.index & 1 == 1).then(|| arena.get(block + step.word));
                let word = match step.op {
                    Op::Other => break 'usual,
                    Op::Varint64 => input.varint(isa),
                    Op::Int32 => input.varint(isa).and_then(|raw| Coding::Int32.decode(raw)),
                    Op::Uint32 => input.varint(isa).and_then(|raw| Coding::Uint32.decode(raw)),
                    Op::Sint32 => input.varint(isa).and_then(|raw| Coding::Sint32.decode(raw)),
                    Op::Sint64 => input.varint(isa).and_then(|raw| Coding::Sint64.decode(raw)),
                    Op::Small => match input.small_varint(isa) {
                        Ok(raw) if raw.wrapping_sub(step.child.into()) < step.values.into() => Ok(raw),
                        _ => break 'usual,
                    },
                    Op::Fixed32 => input.fixed32().map(u64::from),
                    Op::Fixed64 => input.fixed64(),
                    Op::Bytes => input.delimited().map(span),
                    Op::String => self.string(arena, &mut input, false),
                    Op::LaxString => self.string(arena, &mut input, true),
                    Op::Message => match input.delimited() {
                        Ok(body) => self.message(arena, step.child, body, earlier(arena)),
                        Err(error) => Err(error),
                    },
                    Op::Packed => {
                        let earlier = earlier(arena);
                        let list = input
                            .delimited()
                            .and_then(|run| call!(self.packed(&mut *arena, step.coding, run)));
                        list.and_then(|list| joined(arena, earlier, list))
                    }
                    Op::Strings => self.run(
                        arena,
                        &mut input,
                        tag,
                        earlier(arena),
                        #[inline(always)]
                        |reader, arena, input| reader.string(arena, input, false),
                    ),
                    Op::LaxStrings => self.run(
                        arena,
                        &mut input,
                        tag,
                        earlier(arena),
                        #[inline(always)]
                        |reader, arena, input| reader.string(arena, input, true),
                    ),
                    Op::Messages => self.run(
                        arena,
                        &mut input,
                        tag,
                        earlier(arena),
                        #[inline(always)]
                        |reader, arena, input| reader.message(arena, step.child, input.delimited()?, None),
                    ),
                };
                arena.set(
                    block + step.word,
                    word.map_err(|error| self.in_field(error, table, step.index, field_start))?,
                );
                present = present & step.keep | 1 << step.index;
                continue 'fields;
            }
            arena.set(block, present);
            let end = input.rest().end;
            input = Input::new(self.buffer, self.any_field(arena, table, field_start..end, block)?..end);
            present = arena.get(block);
        }
        arena.set(block, present);
        arena.close(&table.frame, block, start);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn in_field(&self, error: Error, table: &Table, index: u8, at: u32) -> Error {
        error.at(at).in_field(&self.plan.field(&table.frame, index.into()).name)
    }

    #[inline(always)]
    pub(super) fn string(&self, arena: &mut Arena, input: &mut Input<'_>, lax: bool) -> Result<u64> {
        if !lax {
            return input.string(self.isa).map(span);
        }
        let range = input.delimited()?;
        if !Window::new(self.buffer, range.clone()).is_utf8(self.isa) {
            arena.has_bad_text = true;
        }
        Ok(span(range))
    }

    /// Reads elements for as long as `tag` repeats, and returns the list of `earlier` and these.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        earlier: Option<u64>,
        element: impl Fn(&mut Self, &mut Arena, &mut Input<'a>) -> Result<u64>,
    ) -> Result<u64> {
        let list = arena.start_list();
        let before = earlier.map_or(0, |list| Span::of(list).len as usize);
        loop {
            let position = before + arena.count(list);
            let word = element(self, arena, input).map_err(|error| error.in_element(position))?;
            arena.push(word);
            if !input.eat_tag(tag) {
                let list = arena.end_list(list)?;
                return joined(arena, earlier, list.word());
            }
        }
    }

    /// Reads a packed run into a new list.
    #[inline(always)]
    pub(super) fn packed(&mut self, arena: &mut Arena, coding: Coding, run: Range<u32>) -> Result<u64> {
        let bytes = Window::new(self.buffer, run.clone()).bytes();
        let list = match coding.wire_type() {
            wire::FIXED64 => fixed(arena, bytes, u64::from_le_bytes)?,
            wire::FIXED32 => fixed(arena, bytes, |bytes| u32::from_le_bytes(bytes).into())?,
            _ => {
                // A short run takes a word for each byte for a moment, which spares it the count.
                let most = if bytes.len() <= 1024 {
                    bytes.len()
                } else {
                    1 + bytes.iter().filter(|&&byte| byte < 0x80).count()
                };
                let (list, mut input) = (arena.allocate(most as u32)?, Input::new(self.buffer, run));
                let mut len = 0;
                for word in arena.list_mut(list) {
                    if input.at_end() {
                        break;
                    }
                    *word = input.varint(self.isa)?;
                    len += 1;
                }
                arena.shorten(list, len)
            }
        };
        if !matches!(coding, Coding::Varint64 | Coding::Fixed64 | Coding::Fixed32) {
            for word in arena.list_mut(list) {
                *word = coding.decode(*word)?;
            }
        }
        Ok(list.word())
    }
}

#[inline(always)]
fn joined(arena: &mut Arena, earlier: Option<u64>, list: u64) -> Result<u64> {
    match earlier {
        None => Ok(list),
        Some(earlier) => arena.join(Span::of(earlier), Span::of(list)).map(Span::word),
    }
}

#[inline(always)]
fn fixed<const N: usize>(arena: &mut Arena, bytes: &[u8], word: impl Fn([u8; N]) -> u64) -> Result<Span> {
    let (values, []) = bytes.as_chunks::<N>() else {
        let cause = format_args!("{} packed bytes are no whole number of {N}-byte values", bytes.len());
        return Err(Error::new(triwire::ErrorKind::Malformed, cause));
    };
    let list = arena.allocate(values.len() as u32)?;
    for (slot, value) in arena.list_mut(list).iter_mut().zip(values) {
        *slot = word(*value);
    }
    Ok(list)
}
