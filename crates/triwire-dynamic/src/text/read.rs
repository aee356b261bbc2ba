//! Reads the text format.
//!
//! Every string is copied into the arena, so that the message in an `Any` can be read into a record
//! of its own in the same pass.

use triwire::Error;
use triwire::internal::rules::json::any::unknown_type;
use triwire::internal::rules::json::enums;
use triwire::internal::rules::spelling::suggest;
use triwire::internal::{Excerpt, Result};
use triwire_schema::mapping::{Field, Form, Kind, Number, Scalar, WellKnown};

use super::literal::is_identifier;
use super::scanner::Scanner;
use crate::Format;
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::json::declared::DeclaredEnum;
use crate::names::{Meaning, Names};
use crate::plan::Omit;
use crate::record::{Arena, Block, Leniency, ROOT, Record, Span};
use crate::unknown::undeclared_error;

struct Reader<'a> {
    input: Scanner<'a>,
    names: &'a Names,
    plan: &'a CompiledPlan,
    rules: &'a Rules,
    /// The levels of messages that may still be entered.
    levels: u32,
    /// Whether a lax string may hold any bytes here.
    keep_bad_text: bool,
    /// The name of the latest field.
    name: String,
    /// Where the fields of the root start that are left for a later piece.
    end: u32,
}

/// Reads the first `len` bytes of the record.
pub fn root(job: &Job<'_>, record: &mut Record, len: u32) -> Result<()> {
    Reader::new(job, &record.bytes[..len as usize], len).fields(&mut record.arena, job.ty, 0, None)?;
    record.finish(job.plan, job.ty, &job.rules.limits, Leniency::PROTOBUF)
}

/// Adds to the root its fields up to `end`. A field that reaches past that is an error.
pub fn piece(job: &Job<'_>, arena: &mut Arena, text: &[u8], end: usize) -> Result<()> {
    let mut reader = Reader::new(job, text, end as u32);
    reader.descend(0)?;
    while reader.input.position() != reader.end {
        let at = reader.input.position();
        reader.field(arena, job.ty, ROOT).map_err(|error| error.at(at))?;
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn new(&Job { plan, rules, .. }: &Job<'a>, text: &'a [u8], end: u32) -> Self {
        Self {
            input: Scanner::new(text),
            names: plan.names(),
            plan,
            rules,
            levels: rules.levels,
            keep_bad_text: rules.keep_bad_text,
            name: String::new(),
            end,
        }
    }
}

/// A value that is `None` was unknown, and is dropped.
impl Reader<'_> {
    fn message(&mut self, arena: &mut Arena, ty: usize) -> Result<Option<u64>> {
        let (at, closing) = (self.input.position(), self.input.open()?);
        self.fields(arena, ty, at, Some(closing))
    }

    fn fields(&mut self, arena: &mut Arena, ty: usize, at: u32, closing: Option<u8>) -> Result<Option<u64>> {
        self.descend(at)?;
        let shape = &self.plan.layout(ty).shape;
        let (block, mut has_all_values) = (arena.block(shape).map_err(|error| error.at(at))?, true);
        while !self.input.close(closing)? {
            let at = self.input.position();
            has_all_values &= self.field(arena, ty, block).map_err(|error| error.at(at))?;
        }
        self.levels += 1;
        arena.close(shape, block, at);
        Ok((has_all_values || self.plan.message(ty).form != Form::MapEntry).then_some(block.into()))
    }

    fn descend(&mut self, at: u32) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep().at(at))?;
        Ok(())
    }

    /// Returns false if the value of a known field is dropped.
    fn field(&mut self, arena: &mut Arena, ty: usize, block: Block) -> Result<bool> {
        let (message, at) = (self.plan.message(ty), self.input.position());
        self.input.field_name(&mut self.name)?;
        match self.names.fields[ty].get(&self.name) {
            Some(&Meaning::Field(index)) => {
                let read = self.values(arena, ty, block, index, at);
                return read.map_err(|error| error.in_field(&message.fields[index].name));
            }
            Some(Meaning::Reserved) => self.skip_values()?,
            None if message.well_known == Some(WellKnown::Any) && self.name.contains('/') => {
                self.any(arena, ty, block)?
            }
            None if message.selection.is_some() => self.skip_values()?,
            None => {
                self.rules.drop_unknown(|| self.unknown_name(ty))?;
                self.skip_values()?;
            }
        }
        self.input.end_field();
        Ok(true)
    }

    #[cold]
    fn unknown_name(&self, ty: usize) -> Error {
        let (message, name) = (self.plan.message(ty), Excerpt(self.name.as_bytes()));
        if !is_identifier(&self.name) && !self.name.starts_with('[') {
            return Error::unknown(format_args!(
                "unknown field number {name}: the text format reads only names"
            ));
        }
        let hint = suggest(name.0, message.fields.iter().map(Field::text_name));
        Error::unknown(format_args!(
            "unknown name \"{name}\": `{}` has no such field{hint}",
            message.full_name
        ))
    }

    /// Reads what follows the name of the field at `index`, which is at `at`, to the end of the field.
    fn values(
        &mut self,
        arena: &mut Arena,
        ty: usize,
        block: Block,
        index: usize,
        mut at: u32,
    ) -> Result<bool> {
        let (field, layout) = (&self.plan.message(ty).fields[index], self.plan.layout(ty));
        let is_message = field.message().is_some();
        if !self.input.eat(b':') && !is_message {
            return Err(self.input.unexpected("`:`"));
        }
        if !field.is_repeated() {
            let word = self.value(arena, field)?;
            self.input.end_field();
            return word.map_or(Ok(false), |word| self.set(arena, ty, block, index, word).map(|()| true));
        }
        let (cell, label, list) = (layout.cells[index], self.input.since(at), arena.start_list());
        let earlier = Span::of(arena.field(block, cell).unwrap_or(0)).len as usize;
        let is_list = self.input.eat(b'[');
        let mut goes_on = !is_list || self.input.next_element(true)?;
        while goes_on {
            let position = earlier + arena.count(list);
            if let Some(word) = self.value(arena, field).map_err(|error| error.at(at).in_element(position))? {
                arena.push(word);
            }
            goes_on = if is_list {
                self.input.next_element(false)?
            } else {
                // The field mostly comes again at once, spelled the same.
                self.input.end_field();
                at = self.input.position();
                at != self.end && self.input.eat_before_value(label, is_message)
            };
        }
        if is_list {
            self.input.end_field();
        }
        let elements = arena.end_list(list)?;
        if elements.len > 0 {
            arena.extend(layout, block, cell, elements)?;
        }
        Ok(true)
    }

    fn set(&self, arena: &mut Arena, ty: usize, block: Block, index: usize, word: u64) -> Result<()> {
        let (field, layout) = (&self.plan.message(ty).fields[index], self.plan.layout(ty));
        let cell = layout.cells[index];
        // As in protoc, a default that Protobuf would not write leaves the field free to be given again.
        if arena.field(block, cell).is_some_and(|earlier| Omit::unless_set(field).omits(earlier)) {
            arena.unset(block, cell);
        }
        arena.insert(self.plan, &layout.shape, block, &cell, word)
    }

    #[inline(always)]
    fn value(&mut self, arena: &mut Arena, field: &Field) -> Result<Option<u64>> {
        if let Kind::Number(number) = field.kind
            && let Some(range) = number.scalar.range()
            && let Some(word) = self
                .input
                .natural(|word| range.contains(&word.into()) && !self.plan.is_undeclared(field, word))
        {
            return Ok(Some(word));
        }
        self.general_value(arena, field)
    }

    fn general_value(&mut self, arena: &mut Arena, field: &Field) -> Result<Option<u64>> {
        let (at, start) = (self.input.position(), arena.made.len());
        match field.kind {
            Kind::Message { index, .. } => return self.message(arena, index),
            Kind::Number(number) => return self.number(field, number).map_err(|error| error.at(at)),
            Kind::String { .. } | Kind::Bytes(_) => self.input.string(&mut arena.made)?,
        }
        if let Kind::String { lax } = field.kind
            && str::from_utf8(&arena.made[start..]).is_err()
        {
            if !(lax && self.keep_bad_text) {
                return Err(Error::not_utf8(at, &[]));
            }
            arena.has_bad_text = true;
        }
        Ok(Some(arena.made_since(start)))
    }

    #[inline(never)]
    fn number(&mut self, field: &Field, number: Number) -> Result<Option<u64>> {
        let (start, literal) = (self.input, self.input.literal());
        let Some(range) = number.scalar.range() else {
            let (word, expected) = match number.scalar {
                Scalar::Bool => (literal.bool().map(u64::from), "true or false"),
                Scalar::F32 => {
                    (literal.float().map(|value| (value as f32).to_bits().into()), "a decimal number")
                }
                _ => (literal.float().map(f64::to_bits), "a decimal number"),
            };
            return word.map(Some).ok_or_else(|| start.wrong_type(expected));
        };
        if let (Some(enumeration), Some(name)) = (number.enumeration, literal.identifier()) {
            return self.enum_value(enumeration, name);
        }
        let expected = if number.enumeration.is_some() { enums::EXPECTED } else { "an integer" };
        let value = literal.integer().ok_or_else(|| start.wrong_type(expected))?;
        if !range.contains(&value) || literal.negative && !number.scalar.is_signed() {
            return Err(Error::out_of_range(literal, range));
        }
        let word = value as u64;
        if self.plan.is_undeclared(field, word) {
            return self.rules.drop_unknown(|| undeclared_error(self.plan, field, word)).map(|()| None);
        }
        Ok(Some(word))
    }

    fn enum_value(&self, enumeration: usize, name: &str) -> Result<Option<u64>> {
        let word = self.names.values[enumeration].get(name).copied();
        if word.is_none() {
            let ty = DeclaredEnum::new(self.plan, enumeration, self.rules.style);
            self.rules.drop_unknown(|| enums::unknown_name(&ty, name.as_bytes()))?;
        }
        Ok(word)
    }

    /// Reads the message after a type's URL, and sets both fields of the `Any`.
    #[inline(never)]
    fn any(&mut self, arena: &mut Arena, any: usize, block: Block) -> Result<()> {
        let url = self.name.trim_matches(['[', ']']);
        let ty = self.plan.type_of_url(url.as_bytes()).ok_or_else(|| unknown_type(url.as_bytes()))?;
        let url = arena.make(url.as_bytes());
        self.input.eat(b':');

        let (rules, mut inner) = (self.rules.nested(self.levels, arena.budget_left()), Record::default());
        inner.take_input(Vec::new());
        inner.arena.reset(inner.bytes.len(), rules.budget, &rules.limits);
        // The content stays Protobuf in every format.
        let outer = std::mem::replace(&mut self.keep_bad_text, true);
        self.message(&mut inner.arena, ty)?;
        self.keep_bad_text = outer;

        let (job, start) = (Job { plan: self.plan, ty, rules: &rules }, arena.made.len());
        inner.finish(self.plan, ty, &rules.limits, Leniency::PROTOBUF)?;
        inner.encode(job, Format::Protobuf, &mut arena.made)?;
        // Each nested `Any` copies the bytes within it once more, so the copy is charged too.
        arena.charge(rules.budget - inner.arena.budget_left() + (arena.made.len() - start) as u64)?;
        [url, arena.made_since(start)].into_iter().enumerate().try_for_each(|(index, word)| {
            let set = self.set(arena, any, block, index, word);
            set.map_err(|error| error.in_field(&self.plan.message(any).fields[index].name))
        })
    }

    /// Passes over what follows the name of a field whose type is not known.
    fn skip_values(&mut self) -> Result<()> {
        let (has_colon, is_list, mut is_first) = (self.input.eat(b':'), self.input.eat(b'['), true);
        while if is_list { self.input.next_element(is_first)? } else { is_first } {
            let start = self.input;
            if start.at_message() {
                self.skip_message()?;
            } else if !has_colon {
                return Err(start.unexpected("`:` or a message"));
            } else if start.at_string() {
                self.input.string(&mut Vec::new())?;
            } else if !self.input.literal().is_valid() {
                return Err(start.unexpected("a value"));
            }
            is_first = false;
        }
        Ok(())
    }

    fn skip_message(&mut self) -> Result<()> {
        self.descend(self.input.position())?;
        let closing = self.input.open()?;
        while !self.input.close(Some(closing))? {
            self.input.field_name(&mut self.name)?;
            self.skip_values()?;
            self.input.end_field();
        }
        self.levels += 1;
        Ok(())
    }
}
