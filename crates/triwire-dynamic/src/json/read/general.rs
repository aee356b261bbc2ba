//! Reads the rarer JSON values from the mapping itself: maps, bytes, and enums in any spelling.

use triwire::internal::json::{decode_base64, parse_integer};
use triwire::internal::rules::spelling::suggest;
use triwire::internal::simd::{Baseline, Isa};
use triwire::internal::{Excerpt, Result};
use triwire::{Error, call};
use triwire_schema::mapping::{Count, Field, Kind, Number, Style};

use super::Reader;
use super::steps::{JsonReadOp, JsonReadStep, JsonReadTable};
use crate::Format;
use crate::codec::Job;
use crate::json::{SpecialForm, holds_null, number_key, special_form};
use crate::record::{Arena, Record};
use crate::unknown::undeclared_error;

/// Adds the path to the error for `text` that is not UTF-8, which is found before any field is read.
/// A control character in place of the bad byte stops a reader at the same place, and in its field.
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
    pub(super) fn general_element(
        &mut self,
        arena: &mut Arena,
        field: &Field,
        step: &JsonReadStep,
    ) -> Result<u64> {
        self.input.peek();
        let at = self.input.position();
        match field.kind {
            Kind::Message { index, .. } if field.count == Count::Map => self.entry(arena, index),
            Kind::Message { index, .. } if self.rules.style == Style::Flatc => self.structure(arena, index),
            Kind::Message { index, .. } => self.general_message(arena, index),
            Kind::Bytes(content) if self.rules.style == Style::Flatc => {
                self.flatc_bytes(arena, field, content)
            }
            Kind::Number(Number { hash: Some(hash), scalar, .. })
                if matches!(self.input.peek(), b'"' | b'\'') =>
            {
                let unused = 64 - 8 * scalar.size();
                let word = hash.of(&self.input.scalar_text("a string")?, scalar.size());
                Ok(if scalar.is_signed() { ((word << unused) as i64 >> unused) as u64 } else { word })
            }
            Kind::Number(_) => self.input.integer(Baseline, step.min, step.max),
            _ => {
                let (mut unescaped, start) = (Vec::new(), arena.made.len());
                let text = self.input.string(Baseline, &mut unescaped)?;
                decode_base64(text.window(self.input.buffer(), &unescaped).bytes(), &mut arena.made)
                    .map_err(|error| error.at(at))?;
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
        let key = match plan.message(entry_type).fields[0].kind {
            Kind::Number(number) => {
                let key = text.window(self.input.buffer(), &arena.made).bytes();
                number_key(key, number.scalar).map_err(|error| error.at(at))?
            }
            _ => arena.text(text.clone()),
        };
        let entry = self.enter(arena, table)?;
        let value = self.general_value(arena, table, &table.steps[1]);
        self.levels += 1;
        match value {
            Ok(value) => {
                arena.insert(plan, &table.frame, entry, &table.steps[0].cell, key)?;
                arena.insert(plan, &table.frame, entry, &table.steps[1].cell, value)?;
                arena.push(entry.into());
            }
            Err(error) => {
                let key = Excerpt(text.window(self.input.buffer(), &arena.made).bytes());
                self.forgive(error.in_element(format_args!("\"{key}\"")))?;
            }
        }
        Ok(())
    }

    /// A name, a number, or the names of flags.
    #[inline(never)]
    pub(super) fn general_enum(&mut self, field: &Field, step: &JsonReadStep) -> Result<u64> {
        let (plan, first) = (self.plan, self.input.peek());
        let (declared, start) = (&plan.mapping.enums[step.child as usize], self.input);
        let is_flatc = self.rules.style == Style::Flatc;
        if holds_null(plan, field, self.rules.style) && self.input.eat_null() {
            return Ok(0);
        }
        if first == b'"' || is_flatc && (first == b'\'' || first == b'_' || first.is_ascii_alphabetic()) {
            let text = self.input.scalar_text("")?;
            let names = &self.tables.enums[step.child as usize].words;
            // flatc lets the enum's own name come first.
            let word =
                |name: &[u8]| names.get(name.rsplit(|&byte| is_flatc && byte == b'.').next()?).copied();
            let flags = || text.split(|&byte| byte == b' ').try_fold(0, |all, name| Some(all | word(name)?));
            if let Some(word) = if declared.bit_flags { flags() } else { word(&text) } {
                return Ok(word);
            }
            if parse_integer(&text, is_flatc).is_none() {
                let hint = suggest(&text, declared.values.iter().map(|value| value.name()));
                let cause = format_args!(
                    "unknown enum value \"{}\": `{}` has no such name{hint}",
                    Excerpt(&text),
                    declared.full_name
                );
                return Err(Error::unknown(cause).at(start.position()));
            }
            self.input = start;
        } else if !matches!(first, b'-' | b'+' | b'0'..=b'9') {
            return Err(start.wrong_type("the name or the number of an enum value"));
        }
        let word = self.input.integer(Baseline, step.min, step.max)?;
        if plan.is_undeclared(field, word) {
            Err(undeclared_error(plan, field, word).at(start.position()))
        } else {
            Ok(word)
        }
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
