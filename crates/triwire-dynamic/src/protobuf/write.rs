//! Writes Protobuf, in the order of field numbers, with unknown fields last.

use triwire::protobuf::{Tag, Writer as Output, wire, zigzag};
use triwire::simd::Isa;
use triwire::{Error, Result, call};
use triwire_schema::mapping::{Field, Form, Kind, Place};

use super::coding::{Coding, wire_type};
use super::item;
use crate::codec::{Job, Rules};
use crate::plan::{Frame, Omit, Plan};
use crate::record::{Block, ROOT, View};

pub struct Table {
    frame: Frame,
    /// By the field's position, and last for the unknown fields.
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    tag: Tag,
    omit: Omit,
    word: u32,
    child: u32,
    op: Op,
}

#[derive(Clone, Copy)]
enum Op {
    Varint,
    /// A bool or an enum.
    Small,
    ZigZag,
    Fixed32,
    Fixed64,
    Bytes,
    Message,
    Packed(Coding),
    Strings,
    Messages,
    Unknown,
    Other,
}

impl Table {
    fn new(plan: &Plan, ty: usize) -> Self {
        let (message, layout) = (plan.message(ty), plan.layout(ty));
        let steps = plan.fields(ty).map(|(field, cell)| Step {
            tag: Tag::new(field.number.unwrap_or_default(), wire_type(field)),
            // The official encoders write both parts of a map's entry, whatever they hold.
            omit: if message.form == Form::MapEntry { Omit::NEVER } else { Omit::unless_set(field) },
            word: cell.word,
            child: field.message().unwrap_or_default() as u32,
            op: if message.form == Form::MessageSet || field.number.is_none() {
                Op::Other
            } else {
                Op::of(field)
            },
        });
        let unknown = Step {
            tag: Tag::new(0, 0),
            omit: Omit::NEVER,
            word: layout.unknown.word,
            child: 0,
            op: Op::Unknown,
        };
        Self { frame: layout.frame, steps: steps.chain([unknown]).collect() }
    }
}

impl Op {
    fn of(field: &Field) -> Self {
        match (&field.kind, field.is_repeated()) {
            (Kind::Number(number), true) if field.packed => Self::Packed(Coding::of(number)),
            (Kind::Number(number), false) => match Coding::of(number) {
                Coding::Fixed32 | Coding::Sfixed32 => Self::Fixed32,
                Coding::Fixed64 => Self::Fixed64,
                Coding::Sint32 | Coding::Sint64 => Self::ZigZag,
                coding if coding == Coding::Bool || number.enumeration.is_some() => Self::Small,
                _ => Self::Varint,
            },
            (Kind::String { .. } | Kind::Bytes(_), false) => Self::Bytes,
            (Kind::String { .. } | Kind::Bytes(_), true) => Self::Strings,
            (Kind::Message { group: false, .. }, false) => Self::Message,
            (Kind::Message { group: false, .. }, true) => Self::Messages,
            _ => Self::Other,
        }
    }
}

struct Writer<'a, I> {
    isa: I,
    out: Output<'a>,
    tables: &'a [Table],
    plan: &'a Plan,
    rules: &'a Rules,
    levels: u32,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &View<'_>, out: &mut Vec<u8>, framed: bool) -> Result<()> {
    let writer = &mut Writer::new(isa, job, out);
    let frame = framed.then(|| writer.out.open());
    call!(writer.fields(record, job.ty as u32, ROOT))?;
    writer.out.finish(frame, &job.rules.limits)
}

/// The fields of `block` that a FlatBuffer keeps as Protobuf.
pub fn overflow<I: Isa>(isa: I, job: &Job<'_>, record: &View<'_>, block: Block) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut owned = Writer::new(isa, job, &mut bytes);
    let writer = &mut owned;
    for (field, word) in overflow_fields(job.plan, job.ty, record, block) {
        call!(writer.any_field(record, field, word, false)).map_err(|error| error.in_field(&field.name))?;
    }
    writer.out.finish(None, &job.rules.limits)?;
    drop(owned);
    Ok(bytes)
}

/// Those of them that are written.
pub fn overflow_fields<'a>(
    plan: &'a Plan,
    ty: usize,
    record: &View<'a>,
    block: Block,
) -> impl Iterator<Item = (&'a Field, u64)> + use<'a> {
    let fields = record.fields(plan, ty, block).map(|(_, field, word)| (field, word));
    fields.filter(|&(field, word)| field.place == Place::Overflow && !Omit::unless_set(field).omits(word))
}

impl<'a, I: Isa> Writer<'a, I> {
    #[inline(always)]
    fn new(isa: I, &Job { plan, rules, .. }: &Job<'a>, out: &'a mut Vec<u8>) -> Self {
        let tables = plan.protobuf_write.get_or_init(|| plan.tables(|ty| Table::new(plan, ty)));
        Self { isa, out: Output::new(out), tables, plan, rules, levels: rules.levels }
    }

    #[inline(always)]
    fn fields(&mut self, record: &View<'_>, ty: u32, block: Block) -> Result<()> {
        let (isa, table) = (self.isa, &self.tables[ty as usize]);
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep())?;
        let words = record.block(&table.frame, block);
        for index in record.present(&table.frame, block) {
            let step = &table.steps[index];
            let word = words[step.word as usize];
            if step.omit.omits(word) {
                continue;
            }
            let plan = self.plan;
            let field = || plan.field(&table.frame, index as u32);
            match step.op {
                Op::Varint => self.tagged(step).varint(isa, word),
                Op::Small => self.tagged(step).small_varint(isa, word),
                Op::ZigZag => self.tagged(step).varint(isa, zigzag(word as i64)),
                Op::Fixed32 => self.tagged(step).fixed32(word as u32),
                Op::Fixed64 => self.tagged(step).fixed64(word),
                Op::Bytes => self.tagged(step).bytes(isa, record.text(word)),
                Op::Packed(coding) => {
                    self.out.tag(step.tag);
                    self.packed(coding, record.list(word));
                }
                Op::Strings => {
                    for &text in record.list(word) {
                        self.tagged(step).bytes(isa, record.text(text));
                    }
                }
                Op::Message => {
                    self.out.tag(step.tag);
                    self.message(record, step.child, word).map_err(|error| error.in_field(&field().name))?;
                }
                Op::Messages => {
                    for (position, &element) in record.list(word).iter().enumerate() {
                        self.out.tag(step.tag);
                        self.message(record, step.child, element).map_err(|error| {
                            record.in_element(error, plan, field(), position, element).in_field(&field().name)
                        })?;
                    }
                }
                Op::Unknown => {
                    record.list(word).iter().for_each(|&field| self.out.raw(record.text(field).bytes()))
                }
                Op::Other => {
                    let as_item = plan.message(ty as usize).form == Form::MessageSet;
                    call!(self.any_field(record, field(), word, as_item))
                        .map_err(|error| error.in_field(&field().name))?;
                }
            }
        }
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn tagged(&mut self, step: &Step) -> &mut Output<'a> {
        self.out.tag(step.tag);
        &mut self.out
    }

    #[inline(always)]
    fn message(&mut self, record: &View<'_>, ty: u32, block: u64) -> Result<()> {
        let mark = self.out.open();
        call!(self.fields(record, ty, block as Block))?;
        self.out.close(mark);
        Ok(())
    }

    #[inline(always)]
    fn packed(&mut self, coding: Coding, words: &[u64]) {
        match coding.wire_type() {
            wire::FIXED64 => self.out.packed_fixed(self.isa, words, |word| word.to_le_bytes()),
            wire::FIXED32 => self.out.packed_fixed(self.isa, words, |&word| (word as u32).to_le_bytes()),
            _ => {
                let mark = self.out.open();
                for &word in words {
                    self.out.varint(self.isa, coding.encode(word));
                }
                self.out.close(mark);
            }
        }
    }

    /// Writes any field from the mapping itself. With `as_item`, it is one of a MessageSet.
    #[inline(always)]
    fn any_field(&mut self, record: &View<'_>, field: &Field, word: u64, as_item: bool) -> Result<()> {
        let number =
            field.number.filter(|&number| as_item || number < 1 << 29).ok_or_else(|| no_number(field))?;
        match &field.kind {
            Kind::Number(kind) if field.packed => {
                self.out.tag(Tag::new(number, wire::LENGTH));
                self.packed(Coding::of(kind), record.list(word));
            }
            _ if field.is_repeated() => {
                for (position, &element) in record.list(word).iter().enumerate() {
                    let written = self.element(record, field, number, element);
                    written.map_err(|error| record.in_element(error, self.plan, field, position, element))?;
                }
            }
            &Kind::Message { index, .. } if as_item => {
                self.out.raw(&[item::START as u8, item::NUMBER as u8]);
                self.out.varint(self.isa, number.into());
                self.out.raw(&[item::MESSAGE as u8]);
                self.message(record, index as u32, word)?;
                self.out.raw(&[item::END as u8]);
            }
            _ => self.element(record, field, number, word)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn element(&mut self, record: &View<'_>, field: &Field, number: u32, word: u64) -> Result<()> {
        let wire_type = wire_type(field);
        self.out.tag(Tag::new(number, wire_type));
        match field.kind {
            Kind::Number(_) if wire_type == wire::FIXED32 => self.out.fixed32(word as u32),
            Kind::Number(_) if wire_type == wire::FIXED64 => self.out.fixed64(word),
            Kind::Number(kind) => self.out.varint(self.isa, Coding::of(&kind).encode(word)),
            Kind::String { .. } | Kind::Bytes(_) => self.out.bytes(self.isa, record.text(word)),
            Kind::Message { index, group: false } => self.message(record, index as u32, word)?,
            Kind::Message { index, group: true } => {
                call!(self.fields(record, index as u32, word as Block))?;
                self.out.tag(Tag::new(number, wire::END_GROUP));
            }
        }
        Ok(())
    }
}

#[cold]
fn no_number(field: &Field) -> Error {
    let (what, id) = match field.place {
        Place::Tag(tag) => ("union tag", tag as i64),
        Place::Slot(slot) => ("slot", slot.into()),
        _ => ("field", field.number.unwrap_or_default().into()),
    };
    Error::invalid(format_args!("{what} {id} has no legal Protobuf field number"))
}
