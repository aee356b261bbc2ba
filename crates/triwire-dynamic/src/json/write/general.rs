//! Writes any field as JSON from the mapping itself: maps, bytes, flatc's unions, sparse enums.

use triwire::call;
use triwire::internal::Result;
use triwire::internal::flexbuffers;
use triwire::internal::rules::json::unions::write_tag_key;
use triwire::internal::rules::json::{enums, hex, maps};
use triwire::internal::simd::{Baseline, Isa};
use triwire_schema::mapping::{
    Absence, Content, Count, Field, Kind, Number, OVERFLOW_NAME, Style, UNION_NONE, WRAPPED_BYTES_NAME,
};

use super::steps::JsonWriteOp;
use super::{Writer, leaf};
use crate::Format;
use crate::job::Job;
use crate::json::declared::DeclaredEnum;
use crate::json::{SpecialForm, holds_null, key_scalar, special_form};
use crate::protobuf::write::overflow;
use crate::record::{Block, ROOT, Record, Span, View};

impl<I: Isa> Writer<'_, I> {
    /// Writes a field with its key.
    #[inline(never)]
    pub(super) fn general_member(&mut self, record: &View<'_>, field: &Field, word: u64) -> Result<()> {
        self.check_size()?;
        let (plan, style) = (self.plan, self.rules.style);
        if let Some((union, _)) = plan.union(field) {
            let name = |word: u64| {
                record.member(plan, union, word as Block).map(|(_, member, _)| member.json_name(style))
            };
            if !field.is_repeated() && name(word).is_none() {
                return Ok(());
            }
            if style == Style::Flatc {
                write_tag_key(&mut self.out, field.json_name(style));
                self.each(record, field, word, |writer, word| {
                    writer.out.text(name(word).unwrap_or(UNION_NONE));
                    Ok(())
                })?;
            }
        }
        self.out.key(field.json_name(style));
        self.general_value(record, field, word)
    }

    /// Writes the whole value of a field, repeated or not.
    pub(super) fn general_value(&mut self, record: &View<'_>, field: &Field, word: u64) -> Result<()> {
        match field.message() {
            Some(entry_type) if field.count == Count::Map && self.rules.style != Style::Flatc => {
                self.map(record, field, entry_type, word)
            }
            _ => self
                .each(record, field, word, |writer, element| writer.general_element(record, field, element)),
        }
    }

    /// Calls `write` for the field's value, or makes an array of what it writes for each element.
    fn each(
        &mut self,
        record: &View<'_>,
        field: &Field,
        word: u64,
        write: impl Fn(&mut Self, u64) -> Result<()>,
    ) -> Result<()> {
        if !field.is_repeated() {
            return write(self, word);
        }
        let start = self.out.open();
        for (position, &element) in record.list(word).iter().enumerate() {
            self.out.element().open();
            write(self, element).map_err(|error| error.in_element(position))?;
        }
        self.out.close(start, b"[]");
        Ok(())
    }

    fn map(&mut self, record: &View<'_>, field: &Field, entry_type: usize, word: u64) -> Result<()> {
        let (plan, start) = (self.plan, self.out.open());
        let (fields, cells) = (&plan.message(entry_type).fields, &plan.layout(entry_type).cells);
        for (position, &entry) in record.list(word).iter().enumerate() {
            // An entry counts as a level, as it does in Protobuf.
            self.descend()?;
            let part = |index: usize| record.field(entry as Block, cells[index]).unwrap_or_default();
            match key_scalar(plan, entry_type) {
                Some(scalar) => maps::write_key(Baseline, &mut self.out, scalar, part(0)),
                None => self.out.element().string(Baseline, record.text(part(0))),
            }
            self.out.out.put_byte(b':');
            self.general_element(record, &fields[1], part(1))
                .map_err(|error| record.in_element(error, plan, field, position, entry))?;
            self.levels += 1;
        }
        self.out.close(start, b"{}");
        Ok(())
    }

    /// Writes the value of a singular field, or one element of a repeated one.
    #[inline(never)]
    pub(super) fn general_element(&mut self, record: &View<'_>, field: &Field, word: u64) -> Result<()> {
        self.check_size()?;
        let (plan, style) = (self.plan, self.rules.style);
        match (JsonWriteOp::of(plan, field, self.rules), &field.kind) {
            (_, Kind::Bytes(_)) if self.rules.json.is_hex(field) => {
                hex::write(&mut self.out, record.text(word).bytes())
            }
            (JsonWriteOp::General, Kind::Bytes(_)) if style != Style::Flatc => {
                self.out.value().base64(record.text(word).bytes())
            }
            (JsonWriteOp::General, &Kind::Bytes(content)) if field.is_repeated() => {
                let start = self.out.open();
                self.out.key(WRAPPED_BYTES_NAME);
                self.flatc_bytes(record, content, word)?;
                self.out.close(start, b"{}");
            }
            (JsonWriteOp::General, &Kind::Bytes(content)) => self.flatc_bytes(record, content, word)?,
            (JsonWriteOp::General, &Kind::Message { index, .. }) if style == Style::Flatc => {
                match record.member(plan, index, word as Block) {
                    Some((_, member, word)) => self.general_element(record, member, word)?,
                    None => self.out.value().null(),
                }
            }
            (JsonWriteOp::General, &Kind::Message { index, .. }) => {
                self.general_message(record, index, word as Block)?
            }
            (JsonWriteOp::General, _) => {
                debug_assert!(holds_null(plan, field, style));
                self.out.value().null();
            }
            (JsonWriteOp::Message, &Kind::Message { index, .. }) => {
                call!(self.object(record, index as u32, word as Block))?
            }
            (JsonWriteOp::Enum, &Kind::Number(Number { enumeration: Some(index), scalar, .. })) => {
                enums::write(
                    &mut self.out,
                    &DeclaredEnum::new(plan, index, style),
                    scalar,
                    word,
                    style.into(),
                )
            }
            (op, _) => {
                let context = self.context();
                let written = leaf(Baseline, self.out.value(), context, record, (op, 0), word);
                debug_assert!(written.is_ok());
            }
        }
        Ok(())
    }

    pub(super) fn general_message(&mut self, record: &View<'_>, ty: usize, block: Block) -> Result<()> {
        match special_form(self.plan, ty, self.rules.style) {
            Some(SpecialForm::WellKnown(form)) => self.well_known(record, form, ty, block),
            Some(SpecialForm::Bare(form)) => self.bare(record, form, ty, block),
            None => call!(self.object(record, ty as u32, block)),
        }
    }

    pub(super) fn flatc_bytes(&mut self, record: &View<'_>, content: Content, word: u64) -> Result<()> {
        let bytes = record.text(word).bytes();
        match content {
            // Neither a FlatBuffer nor a FlexBuffer can be empty, and flatc prints such bytes as they are.
            Content::Nested(ty) if !bytes.is_empty() => {
                self.inside(record, word, ty, Format::FlatBuffers, |writer, inner| {
                    call!(writer.object(inner, ty as u32, ROOT))
                })
            }
            Content::FlexBuffer if !bytes.is_empty() => {
                self.out.out.put_first(*b" ", self.rules.json.marks_flexbuffers.into());
                let mut left = self.budget_left()?;
                let (before, limits) = (left, &self.rules.limits);
                let written = flexbuffers::to_json(
                    bytes,
                    &mut self.out,
                    self.rules.style.into(),
                    self.levels,
                    &mut left,
                    limits,
                );
                self.spent += before - left;
                written.map_err(|error| error.within(Span::of(word).start.into(), (1, 1)))
            }
            _ => {
                self.out.byte_array(bytes, content == Content::Signed);
                Ok(())
            }
        }
    }

    /// Decodes the message of type `ty` in the bytes `word`, and has `write` write it.
    pub(super) fn inside(
        &mut self,
        record: &View<'_>,
        word: u64,
        ty: usize,
        format: Format,
        write: impl FnOnce(&mut Self, &View<'_>) -> Result<()>,
    ) -> Result<()> {
        let rules = self.rules.nested(self.levels, self.budget_left()?);
        let (job, mut inner) = (Job { plan: self.plan, ty, rules: &rules }, Record::default());
        let read = inner.decode(job, format, record.text(word).bytes()).and_then(|()| inner.check_text(job));
        self.spent += inner.size();
        read.and_then(|()| write(self, &inner.view()))
            .map_err(|error| error.within(Span::of(word).start.into(), (1, 1)))
    }

    /// Bytes may be shared, and each message inside them is decoded and written anew.
    fn budget_left(&self) -> Result<u64> {
        self.budget
            .checked_sub(self.spent + self.out.out.len() as u64)
            .ok_or_else(|| self.rules.limits.too_much_work())
    }

    pub(super) fn has_member(&self, record: &View<'_>, field: &Field, word: u64) -> bool {
        field.message().is_some_and(|union| record.member(self.plan, union, word as Block).is_some())
    }

    /// Writes what the `flatc` style shows for an absent field that has no default.
    #[inline(never)]
    pub(super) fn absent(&mut self, field: &Field, absence: Option<Absence>) {
        match absence {
            Some(Absence::Null) => {
                self.out.key(field.json_name(Style::Flatc));
                self.out.value().null();
            }
            Some(Absence::NoMember) => {
                write_tag_key(&mut self.out, field.json_name(Style::Flatc));
                self.out.text(UNION_NONE);
            }
            _ => {}
        }
    }

    #[inline(never)]
    pub(super) fn overflow(&mut self, record: &View<'_>, ty: usize, block: Block) -> Result<()> {
        let rules = self.rules.nested(self.levels, self.rules.budget);
        let bytes = overflow(self.isa, &Job { plan: self.plan, ty, rules: &rules }, record, block)?;
        if !bytes.is_empty() {
            self.out.key(OVERFLOW_NAME);
            self.out.byte_array(&bytes, false);
        }
        Ok(())
    }
}
