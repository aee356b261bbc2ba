//! Reads the rarer JSON values from the mapping itself: maps, bytes, and enums in any spelling.

use triwire::internal::Result;
use triwire::internal::rules::json::{enums, flatc, hex, maps};
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, call};
use triwire_schema::mapping::{Field, Kind, Scalar, Style};

use super::Reader;
use super::steps::{JsonReadOp, JsonReadStep, JsonReadTable};
use crate::Format;
use crate::job::Job;
use crate::json::declared::DeclaredEnum;
use crate::json::{SpecialForm, key_scalar, special_form};
use crate::record::{Arena, Block, Record};

/// Adds the field's path to the error for `text` that is not UTF-8, which is found before any field is read. To find
/// the path, it reads the text again with a control character in place of the bad byte, which stops the reader there.
#[cold]
#[inline(never)]
pub(super) fn bad_text(job: &Job<'_>, text: &[u8], error: Error) -> Error {
    let good = &text[..error.offset().unwrap_or_default() as usize];
    match Record::default().decode(*job, Format::Json, &[good, &[1]].concat()) {
        Err(stop) if stop.offset() == error.offset() && !stop.path().is_empty() => {
            error.in_field(&stop.path())
        }
        _ => error,
    }
}

impl<I: Isa> Reader<'_, I> {
    /// Reads the whole value of a field that is no union of the `flatc` style.
    pub(super) fn general_value(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        step: &JsonReadStep,
    ) -> Result<u64> {
        match step.op {
            JsonReadOp::List if step.element == JsonReadOp::Message => call!(self.objects(arena, step.child)),
            JsonReadOp::List => call!(self.list(arena, table, step)),
            op => call!(self.value(arena, op, table, step)),
        }
    }

    #[inline(never)]
    pub(super) fn general_element(&mut self, arena: &mut Arena, field: &Field) -> Result<u64> {
        self.input.peek();
        match field.kind {
            Kind::Message { index, .. } if self.rules.style == Style::Flatc => self.structure(arena, index),
            Kind::Message { index, .. } => self.general_message(arena, index),
            Kind::Bytes(_) if self.rules.json.is_hex(field) => {
                let start = arena.made.len();
                hex::read(&mut self.input, &mut arena.made)?;
                Ok(arena.made_since(start))
            }
            Kind::Bytes(content) if self.rules.style == Style::Flatc => {
                self.flatc_bytes(arena, field, content)
            }
            Kind::Number(number) => {
                if let Some(hash) = number.hash
                    && let Some(word) = flatc::read_hashed(&mut self.input, hash, number.scalar)?
                {
                    return Ok(word);
                }
                let read = self.input.integer(Baseline, number.scalar.min(), number.scalar.max());
                read.or_else(|error| self.enum_as_integer(field, error))
            }
            _ => {
                let start = arena.made.len();
                self.input.base64(&mut arena.made)?;
                Ok(arena.made_since(start))
            }
        }
    }

    pub(super) fn general_message(&mut self, arena: &mut Arena, ty: usize) -> Result<u64> {
        match special_form(self.plan, ty, self.rules.style) {
            Some(SpecialForm::WellKnown(form)) => self.well_known(arena, form, ty),
            Some(SpecialForm::Bare(form)) => self.bare(arena, form, ty),
            None => call!(self.object(arena, ty as u32)),
        }
    }

    #[inline(never)]
    pub(super) fn map(&mut self, arena: &mut Arena, entry_type: usize) -> Result<u64> {
        let (list, mut separator) = (arena.start_list(), b'{');
        while self.input.next_member(separator)? {
            separator = b',';
            self.map_member(arena, entry_type)?;
        }
        Ok(arena.end_list(list)?.word())
    }

    /// Reads a key and its value, and adds them to the list of entries that is being made.
    #[inline(always)]
    pub(super) fn map_member(&mut self, arena: &mut Arena, entry_type: usize) -> Result<()> {
        let (plan, table) = (self.plan, &self.tables.messages[entry_type]);
        let at = self.input.position();
        let text = self.input.key(Baseline, &mut arena.made)?;
        let scalar = key_scalar(plan, entry_type);
        let key = match scalar {
            Some(scalar) => {
                let key = text.window(self.input.buffer(), &arena.made).bytes();
                maps::parse_key(key, scalar).map_err(|error| error.at(at))?
            }
            None => arena.text(text.clone()),
        };
        let entry = self.enter(arena, table)?;
        let value = self.general_value(arena, table, &table.steps[1]);
        self.levels += 1;
        match value {
            Ok(value) => {
                arena.insert(plan, &table.shape, entry, &table.steps[0].cell, key)?;
                arena.insert(plan, &table.shape, entry, &table.steps[1].cell, value)?;
                arena.push(entry.into());
            }
            Err(error) => self.ignore_if_unknown(match scalar {
                Some(scalar) => maps::in_number_key(error, scalar, key),
                None => maps::in_string_key(error, text.window(self.input.buffer(), &arena.made).bytes()),
            })?,
        }
        Ok(())
    }

    /// Reads an enum value in any spelling. An unknown one is an error here, even if it is to be ignored.
    #[inline(never)]
    pub(super) fn general_enum(&mut self, field: &Field, step: &JsonReadStep) -> Result<u64> {
        let ty = DeclaredEnum::new(self.plan, step.child as usize, self.rules.style);
        let scalar = if let Kind::Number(number) = field.kind { number.scalar } else { Scalar::I32 };
        let read = enums::read(&mut self.input, &ty, scalar, false).map(Option::unwrap_or_default);
        read.inspect_err(|_| self.unknown_at = self.input.position())
    }

    /// Reads the next value as the field at `index` of the message in `block`.
    pub(super) fn read_as_field(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        index: usize,
    ) -> Result<()> {
        let step = &table.steps[index];
        let word = self.general_value(arena, table, step)?;
        if step.op == JsonReadOp::UnionObject && self.is_none(arena, step.child as usize, word) {
            return Ok(());
        }
        self.set(arena, table, block, index, word)
    }

    pub(super) fn set(
        &self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        index: usize,
        word: u64,
    ) -> Result<()> {
        arena.insert(self.plan, &table.shape, block, &table.steps[index].cell, word)
    }

    pub(super) fn skip_value(&mut self) -> Result<()> {
        self.walk.skip(self.isa)
    }

    /// Reads the next value as a message of type `ty`, and returns its bytes in `format`.
    pub(super) fn inside(&mut self, arena: &mut Arena, ty: usize, format: Format) -> Result<u64> {
        let start = self.input.position();
        self.skip_value()?;
        let text = &self.input.buffer()[start as usize..self.input.position() as usize];
        // The copy is charged before it is made, as each level around it holds one too.
        let rules = self.rules.nested(self.levels, arena.budget_left());
        arena.charge(text.len() as u64)?;
        let (job, mut inner, made) =
            (Job { plan: self.plan, ty, rules: &rules }, Record::default(), arena.made.len());
        let converted =
            inner.decode(job, Format::Json, text).and_then(|()| inner.encode(job, format, &mut arena.made));
        converted.map_err(|error| error.within(start.into(), (1, 1)))?;
        let added = (arena.made.len() - made).saturating_sub(text.len()) as u64;
        let given = arena.budget_left().min(rules.limits.budget(text.len() as u32));
        arena.charge(given.saturating_sub(inner.arena.budget_left()) + added)?;
        Ok(arena.made_since(made))
    }
}
