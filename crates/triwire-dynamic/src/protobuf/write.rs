//! Writes Protobuf, in the order of field numbers, with unknown fields last.

use triwire::internal::Result;
use triwire::internal::protobuf::{Tag, Writer as Output, message_set, wire, zigzag};
use triwire::internal::rules::protobuf::{self as rules, FieldId};
use triwire::internal::simd::Isa;
use triwire::{Error, call};
use triwire_schema::mapping::{Field, Form, Kind, Place};

use super::coding::Coding;
use super::write_steps::{ProtobufWriteStep, ProtobufWriteSteps, WriteOp};
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::plan::{Omit, Plan};
use crate::record::{Block, ROOT, View};

/// The room that is first left for a record's length. It does not count towards the limit on size.
const LENGTH_PREFIX: usize = 1;

struct Writer<'a, I> {
    isa: I,
    out: Output<'a>,
    tables: &'a [ProtobufWriteSteps],
    plan: &'a CompiledPlan,
    rules: &'a Rules,
    /// The levels of messages that may still be entered.
    levels: u32,
    /// The element at which the latest list failed.
    failed_at: usize,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &View<'_>, out: &mut Vec<u8>, framed: bool) -> Result<()> {
    message(isa, job, (record, ROOT), out, framed)
}

/// As [`root`], for any message of the record.
#[inline(always)]
pub fn message<I: Isa>(
    isa: I,
    job: &Job<'_>,
    (record, block): (&View<'_>, Block),
    out: &mut Vec<u8>,
    framed: bool,
) -> Result<()> {
    let writer = &mut Writer::new(isa, job, out);
    let prefix = framed.then(|| writer.out.value().open());
    writer.descend()?;
    writer.fields(record, &writer.tables[job.ty], block)?;
    writer.out.finish(prefix, &job.rules.limits)
}

/// The fields of `block` that a FlatBuffer keeps as Protobuf.
pub fn overflow<I: Isa>(isa: I, job: &Job<'_>, record: &View<'_>, block: Block) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut owned = Writer::new(isa, job, &mut bytes);
    let writer = &mut owned;
    for (field, word) in overflow_fields(job.plan, job.ty, record, block) {
        call!(writer.general_field(record, field, word, false))
            .map_err(|error| error.in_field(&field.name))?;
    }
    writer.out.finish(None, &job.rules.limits)?;
    drop(owned);
    Ok(bytes)
}

/// The fields of the overflow slot that have a value to write.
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
        let tables = plan.protobuf_write();
        Self { isa, out: Output::new(out), tables, plan, rules, levels: rules.levels, failed_at: 0 }
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep())?;
        Ok(())
    }

    /// Checks the size so far. With shared text, the output can be far larger than the record.
    #[inline(always)]
    fn check_size(&self) -> Result<()> {
        self.rules.limits.check_size(self.out.written().saturating_sub(LENGTH_PREFIX)).map(drop)
    }

    #[inline(always)]
    fn fields(&mut self, record: &View<'_>, table: &ProtobufWriteSteps, block: Block) -> Result<()> {
        let isa = self.isa;
        self.check_size()?;
        for (index, step) in record.present(&table.shape, block).steps(&table.steps) {
            let cell = &record.words[block as usize + step.word as usize];
            let word = *cell;
            if step.omit.omits(word) {
                continue;
            }
            let out = &mut self.out;
            match step.op {
                WriteOp::Varint => out.field(step.tag).varint(isa, word),
                WriteOp::Small => out.field(step.tag).small_varint(isa, word),
                WriteOp::ZigZag => out.field(step.tag).varint(isa, zigzag(word as i64)),
                WriteOp::Fixed32 => out.field(step.tag).fixed32(word as u32),
                WriteOp::Fixed64 => out.field(step.tag).fixed64(word),
                WriteOp::Bytes => out.field(step.tag).bytes(isa, record.text(word)),
                WriteOp::Strings => {
                    for &text in record.list(word) {
                        self.check_size()?;
                        self.out.field(step.tag).bytes(isa, record.text(text));
                    }
                }
                WriteOp::Packed(coding) => call!(self.packed(step.tag, coding, record.list(word))),
                WriteOp::Message | WriteOp::Messages => {
                    let blocks = if matches!(step.op, WriteOp::Message) {
                        std::slice::from_ref(cell)
                    } else {
                        record.list(word)
                    };
                    call!(self.messages(record, step, blocks))
                        .map_err(|error| self.in_field(error, record, table, index, blocks))?;
                }
                WriteOp::Unknown if !self.rules.keep_unknown => {}
                WriteOp::Unknown => {
                    record.list(word).iter().for_each(|&field| out.raw(record.text(field).bytes()))
                }
                WriteOp::Other => {
                    let (field, message) = (
                        self.plan.field(&table.shape, index as u32),
                        self.plan.message(table.shape.ty as usize),
                    );
                    call!(self.general_field(record, field, word, message.form == Form::MessageSet))
                        .map_err(|error| error.in_field(&field.name))?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn messages(&mut self, record: &View<'_>, step: &ProtobufWriteStep, blocks: &[u64]) -> Result<()> {
        let table = &self.tables[step.child as usize];
        self.descend().inspect_err(|_| self.failed_at = 0)?;
        for (position, &block) in blocks.iter().enumerate() {
            let mark = self.out.field(step.tag).open();
            self.fields(record, table, block as Block).inspect_err(|_| self.failed_at = position)?;
            self.out.close(mark);
        }
        self.levels += 1;
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn in_field(
        &self,
        error: Error,
        record: &View<'_>,
        table: &ProtobufWriteSteps,
        index: usize,
        blocks: &[u64],
    ) -> Error {
        record.in_field(error, self.plan, self.plan.field(&table.shape, index as u32), blocks, self.failed_at)
    }

    /// The content of a message that has no step.
    #[inline(always)]
    fn content(&mut self, record: &View<'_>, ty: usize, block: u64) -> Result<()> {
        self.descend()?;
        self.fields(record, &self.tables[ty], block as Block)?;
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn packed(&mut self, tag: Tag, coding: Coding, words: &[u64]) {
        let value = self.out.field(tag);
        match coding.wire_type() {
            wire::FIXED64 => value.packed_fixed(self.isa, words, |word| word.to_le_bytes()),
            wire::FIXED32 => value.packed_fixed(self.isa, words, |&word| (word as u32).to_le_bytes()),
            _ => {
                let mark = value.open();
                self.out.varints(
                    self.isa,
                    words,
                    #[inline(always)]
                    |word| coding.encode(word),
                );
                self.out.close(mark);
            }
        }
    }

    /// Writes any field from the mapping itself. With `as_item`, it is one of a MessageSet.
    #[inline(always)]
    fn general_field(&mut self, record: &View<'_>, field: &Field, word: u64, as_item: bool) -> Result<()> {
        let number =
            field.number.filter(|&number| as_item || number < 1 << 29).ok_or_else(|| no_number(field))?;
        match &field.kind {
            Kind::Number(kind) if field.packed => {
                call!(self.packed(Tag::new(number, wire::LENGTH), Coding::of(kind), record.list(word)));
            }
            _ if field.is_repeated() => {
                for (position, &element) in record.list(word).iter().enumerate() {
                    let written = self.element(record, field, number, element);
                    written.map_err(|error| record.in_element(error, self.plan, field, position, element))?;
                }
            }
            &Kind::Message { index, .. } if as_item => {
                message_set::start_item(&mut self.out, number);
                let mark = self.out.field(Tag::new(message_set::MESSAGE_FIELD, wire::LENGTH)).open();
                call!(self.content(record, index, word))?;
                self.out.close(mark);
                message_set::end_item(&mut self.out);
            }
            _ => self.element(record, field, number, word)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn element(&mut self, record: &View<'_>, field: &Field, number: u32, word: u64) -> Result<()> {
        let wire_type = field.wire_type();
        let value = self.out.field(Tag::new(number, wire_type));
        match field.kind {
            Kind::Number(_) if wire_type == wire::FIXED32 => value.fixed32(word as u32),
            Kind::Number(_) if wire_type == wire::FIXED64 => value.fixed64(word),
            Kind::Number(kind) => value.varint(self.isa, Coding::of(&kind).encode(word)),
            Kind::String { .. } | Kind::Bytes(_) => value.bytes(self.isa, record.text(word)),
            Kind::Message { index, group: false } => {
                let mark = value.open();
                call!(self.content(record, index, word))?;
                self.out.close(mark);
            }
            Kind::Message { index, group: true } => {
                value.nothing();
                call!(self.content(record, index, word))?;
                self.out.field(Tag::new(number, wire::END_GROUP)).nothing();
            }
        }
        Ok(())
    }
}

#[cold]
fn no_number(field: &Field) -> Error {
    rules::no_number(match field.place {
        Place::Tag(tag) => FieldId::UnionTag(tag),
        Place::Slot(slot) => FieldId::Slot(slot),
        _ => FieldId::Number(field.number.unwrap_or_default()),
    })
}
