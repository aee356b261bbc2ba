//! Writes JSON: the inner loop, for the values that need no look at the mapping.

mod any;
mod well_known;

use triwire::json::{Fragment, Writer as Output};
use triwire::simd::Isa;
use triwire::{JsonStyle, Result, call};
use triwire_schema::mapping::{Count, Enum, Field, Form, Kind, Number, Place, Presence, Scalar, Style};

use super::{holds_null, key_fragment, quoted, well_known};
use crate::codec::{Job, Rules};
use crate::plan::{Frame, Omit, Plan};
use crate::record::{Block, ROOT, View};

pub struct Tables {
    messages: Vec<Table>,
    /// For each enum, the quoted names of its numbers from 0, as far as they are dense and short.
    enums: Vec<Vec<Fragment>>,
}

struct Table {
    frame: Frame,
    /// By the field's position.
    steps: Vec<Step>,
    /// Whether the style shows the slot of the fields that FlatBuffers keeps as Protobuf.
    has_overflow: bool,
}

struct Step {
    key: Fragment,
    omit: Omit,
    word: u32,
    /// The position of a message's type, or of an enum.
    child: u32,
    op: Op,
    /// What a list holds.
    element: Op,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Op {
    Signed,
    Unsigned,
    QuotedSigned,
    QuotedUnsigned,
    Bool,
    F32,
    F64,
    String,
    Enum,
    Message,
    List,
    /// Left to `any`, key and all.
    Other,
}

impl Tables {
    fn new(plan: &Plan, style: Style) -> Self {
        let names = |(index, _): (usize, &Enum)| {
            (0..).map_while(|number| Fragment::new(&quoted("", plan.enum_name(index, number)?, ""))).collect()
        };
        Self {
            messages: plan.tables(|ty| Table::new(plan, ty, style)),
            enums: plan.mapping.enums.iter().enumerate().map(names).collect(),
        }
    }
}

impl Table {
    fn new(plan: &Plan, ty: usize, style: Style) -> Self {
        let message = plan.message(ty);
        let is_overflow = |field: &Field| style == Style::Flatc && field.place == Place::Overflow;
        let steps = plan.fields(ty).map(|(field, cell)| {
            let is_demanded =
                field.presence == Presence::Required || matches!(message.form, Form::Struct { .. });
            let (element, key) = (Op::of(plan, field, style), key_fragment(field.json_name(style)));
            let op = match field.count {
                _ if key.is_none() || element == Op::Other => Op::Other,
                Count::Map if style != Style::Flatc => Op::Other,
                Count::One => element,
                _ => Op::List,
            };
            Step {
                key: key.filter(|_| op != Op::Other).unwrap_or(Fragment::NONE),
                omit: match style {
                    _ if is_overflow(field) => Omit::ALWAYS,
                    Style::Flatc if field.shows_stored_default => Omit::NEVER,
                    Style::Flatc => Omit::unless_stored(message, cell.index as usize),
                    Style::Plain if is_demanded => Omit::NEVER,
                    _ => Omit::unless_set(field),
                },
                word: cell.word,
                child: match field.kind {
                    Kind::Number(Number { enumeration: Some(index), .. }) | Kind::Message { index, .. } => {
                        index as u32
                    }
                    _ => 0,
                },
                op,
                element,
            }
        });
        Self {
            frame: plan.layout(ty).frame,
            steps: steps.collect(),
            has_overflow: message.fields.iter().any(is_overflow),
        }
    }
}

impl Op {
    /// For the field's value, or for one of its elements.
    fn of(plan: &Plan, field: &Field, style: Style) -> Self {
        let is_named = |index: usize| style != Style::Proto || plan.mapping.enums[index].named_in_proto;
        match field.kind {
            _ if holds_null(plan, field, style) => Self::Other,
            Kind::Number(number) if number.enumeration.is_some_and(is_named) => Self::Enum,
            Kind::Number(number) => Self::of_scalar(number.scalar, style),
            Kind::String { .. } => Self::String,
            Kind::Message { index, .. } if well_known(plan, index, style).is_some() => Self::Other,
            Kind::Message { .. } if style == Style::Flatc && plan.union(field).is_some() => Self::Other,
            Kind::Message { .. } => Self::Message,
            Kind::Bytes(_) => Self::Other,
        }
    }

    fn of_scalar(scalar: Scalar, style: Style) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::F64,
            Scalar::I64 if style == Style::Proto => Self::QuotedSigned,
            Scalar::U64 if style == Style::Proto => Self::QuotedUnsigned,
            _ if scalar.is_signed() => Self::Signed,
            _ => Self::Unsigned,
        }
    }
}

struct Writer<'a, I> {
    isa: I,
    out: Output<'a>,
    tables: &'a Tables,
    plan: &'a Plan,
    rules: &'a Rules,
    /// The levels of messages that may still be entered.
    levels: u32,
    /// The work that the messages inside bytes have caused, and its bound.
    spent: u64,
    budget: u64,
}

#[inline(always)]
pub fn root<I: Isa>(
    isa: I,
    &Job { plan, ty, rules }: &Job<'_>,
    record: &View<'_>,
    out: &mut Vec<u8>,
    as_line: bool,
) -> Result<()> {
    let tables = plan.json_write[rules.style as usize].get_or_init(|| Tables::new(plan, rules.style));
    let budget = rules.limits.budget(record.bytes.len() as u32);
    let writer = &mut Writer {
        isa,
        out: Output::new(out),
        tables,
        plan,
        rules,
        levels: rules.levels,
        spent: 0,
        budget,
    };
    match well_known(plan, ty, rules.style) {
        Some(_) => writer.any_message(record, ty, ROOT)?,
        None => writer.message(record, ty as u32, ROOT)?,
    }
    writer.out.finish(&rules.limits)?;
    writer.out.out.put_first(*b"\n", as_line.into());
    writer.out.out.commit();
    Ok(())
}

impl<I: Isa> Writer<'_, I> {
    #[inline(always)]
    fn message(&mut self, record: &View<'_>, ty: u32, block: Block) -> Result<()> {
        let start = self.out.open();
        call!(self.members(record, ty, block))?;
        self.out.close(start, b"{}");
        Ok(())
    }

    #[inline(always)]
    fn members(&mut self, record: &View<'_>, ty: u32, block: Block) -> Result<()> {
        let (plan, table) = (self.plan, &self.tables.messages[ty as usize]);
        self.descend()?;
        let words = record.block(&table.frame, block);
        for index in record.present(&table.frame, block) {
            // Unknown fields have no step.
            let Some(step) = table.steps.get(index) else { break };
            let word = words[step.word as usize];
            if step.omit.omits(word) {
                continue;
            }
            self.out.fragment(&step.key);
            let field = || plan.field(&table.frame, index as u32);
            let written = match step.op {
                Op::List => self.list(record, step, word, field),
                Op::Other => self.any_member(record, field(), word),
                op => self.value(record, op, step.child, word, field),
            };
            written.map_err(|error| error.in_field(&field().name))?;
        }
        if table.has_overflow {
            self.overflow(record, ty as usize, block)?;
        }
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep())?;
        Ok(())
    }

    #[inline(always)]
    fn list<'f>(
        &mut self,
        record: &View<'_>,
        step: &Step,
        word: u64,
        field: impl Fn() -> &'f Field + Copy,
    ) -> Result<()> {
        let start = self.out.open();
        for (position, &element) in record.list(word).iter().enumerate() {
            self.out.comma();
            self.value(record, step.element, step.child, element, field)
                .map_err(|error| error.in_element(position))?;
        }
        self.out.close(start, b"[]");
        Ok(())
    }

    #[inline(always)]
    fn value<'f>(
        &mut self,
        record: &View<'_>,
        op: Op,
        child: u32,
        word: u64,
        field: impl Fn() -> &'f Field,
    ) -> Result<()> {
        let (isa, out) = (self.isa, &mut self.out);
        let style = if self.rules.style == Style::Flatc { JsonStyle::Flatc } else { JsonStyle::Proto };
        match op {
            Op::Signed => out.signed(isa, word as i64),
            Op::Unsigned => out.unsigned(isa, word),
            Op::QuotedSigned | Op::QuotedUnsigned => {
                let negative = op == Op::QuotedSigned && (word as i64) < 0;
                out.out.put_first(*b"\"-", 1 + usize::from(negative));
                out.unsigned(isa, if negative { word.wrapping_neg() } else { word });
                out.out.put_byte(b'"');
            }
            Op::Bool => out.bool(word != 0),
            Op::F32 => out.float(isa, f32::from_bits(word as u32), style),
            Op::F64 => out.float(isa, f64::from_bits(word), style),
            Op::String => out.string(isa, record.text(word)),
            Op::Enum => match usize::try_from(word)
                .ok()
                .and_then(|number| self.tables.enums[child as usize].get(number))
            {
                Some(name) => out.fragment(name),
                None => self.any_enum(field(), child as usize, word),
            },
            Op::Message => return self.message(record, child, word as Block),
            Op::List | Op::Other => return self.any_element(record, field(), word),
        }
        Ok(())
    }
}
