//! Builds a record from the host's values.

use triwire::internal::rules::spelling::closest;
use triwire::internal::{Excerpt, Result};
use triwire::{Error, ErrorKind};
use triwire_schema::mapping::{Count, Scalar};

use super::binding::{Binding, HostField, HostKind, HostType, UNKNOWN_KEY};
use super::builder::RecordBuilder;
use super::traits::{Name, Source, check_stack};
use crate::numbers::{float_word, integer_word};
use crate::plan::Plan;
use crate::record::Block;

/// Keys usually come in the schema's order, with some left out. So this many fields are tried before a lookup.
const GUESSES: usize = 4;

pub struct HostReader<'a, S: Source> {
    pub plan: &'a Plan,
    pub binding: &'a Binding<S::Name>,
    pub record: RecordBuilder<'a>,
    /// The levels of messages that are left.
    pub levels: u32,
    /// The levels that were left at the root.
    pub all_levels: u32,
    pub ignore_unknown: bool,
}

impl<'a, S: Source> HostReader<'a, S> {
    pub fn message(&mut self, source: &mut S, index: u32, value: &S::Value) -> Result<u64> {
        let ty = &self.binding.types[index as usize];
        self.descend(source)?;
        let block = self.record.arena.block(&ty.shape)?;
        if source.is_map(value) {
            self.fields(source, ty, block, value)?;
        } else {
            self.timestamp(source, ty, block, value)?;
        }
        if ty.is_time {
            self.record.check_time(index as usize, block)?;
        }
        self.levels += 1;
        self.record.arena.close(&ty.shape, block, 0);
        Ok(block.into())
    }

    #[inline(always)]
    fn descend(&mut self, source: &S) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.record.limits().too_deep())?;
        check_stack(source, self.levels)
    }

    #[inline(always)]
    fn fields(&mut self, source: &mut S, ty: &HostType<S::Name>, block: Block, map: &S::Value) -> Result<()> {
        let mut next = 0;
        source.each_pair(map, |source, key, value| {
            let index = match ty.fields.get(next) {
                Some(field) if is_known_as(source, key, field) => next,
                _ => match find(source, ty, next, key) {
                    Some(index) => index,
                    None => return self.other_key(source, ty, block, key, value),
                },
            };
            next = index + 1;
            self.field(source, ty, block, &ty.fields[index], value)
                .map_err(|error| error.in_field(&self.plan.field(&ty.shape, index as u32).name))
        })
    }

    /// Takes a key that names no field.
    #[inline(never)]
    fn other_key(
        &mut self,
        source: &mut S,
        ty: &HostType<S::Name>,
        block: Block,
        key: &S::Value,
        value: &S::Value,
    ) -> Result<()> {
        let ty = ty.shape.ty as usize;
        if self.ignore_unknown {
            Ok(())
        } else if source.to_utf8(key) == Some(UNKNOWN_KEY.as_bytes()) {
            self.unknown_data(source, ty, block, value).map_err(|error| error.in_field(UNKNOWN_KEY))
        } else {
            Err(self.unknown_key(source, ty, key))
        }
    }

    fn unknown_data(&mut self, source: &mut S, ty: usize, block: Block, value: &S::Value) -> Result<()> {
        let (record, depth) = (&mut self.record, self.all_levels - self.levels - 1);
        match source.as_bytes(value) {
            Some(bytes) => source.run_codec(|| record.unknown(ty, block, depth, bytes)),
            None if source.is_null(value) => Ok(()),
            None => Err(mismatch(source, S::VOCABULARY.bytes, value)),
        }
    }

    #[cold]
    fn unknown_key(&self, source: &mut S, ty: usize, key: &S::Value) -> Error {
        let message = self.plan.message(ty);
        let names = message.fields.iter().map(|field| field.name.as_str());
        let hint = source.to_utf8(key).and_then(|given| closest(&Excerpt(given).to_string(), names));
        let shown = source.describe(key);
        let hint = hint.map_or(String::new(), |hint| format!("; did you mean `{hint}`?"));
        Error::unknown(format_args!("unknown key {shown}: `{}` has no such field{hint}", message.full_name))
    }

    #[inline(always)]
    fn field(
        &mut self,
        source: &mut S,
        ty: &HostType<S::Name>,
        block: Block,
        field: &HostField<S::Name>,
        value: &S::Value,
    ) -> Result<()> {
        let word = match field.count {
            _ if source.is_null(value) => return Ok(()),
            Count::One => self.value(source, field.kind, value),
            Count::Map => self.map(source, field.kind, value),
            _ => self.list(source, field.kind, value),
        };
        match word {
            Ok(word) => self.record.arena.insert(self.plan, &ty.shape, block, &field.cell, word),
            Err(error) => self.unless_ignored(error),
        }
    }

    /// With `ignore_unknown`, an unknown enum value is dropped together with its field, element or entry. Nothing
    /// else gives an error of that kind then.
    #[cold]
    fn unless_ignored(&self, error: Error) -> Result<()> {
        if self.ignore_unknown && error.kind() == ErrorKind::UnknownField { Ok(()) } else { Err(error) }
    }

    #[inline(always)]
    fn value(&mut self, source: &mut S, kind: HostKind, value: &S::Value) -> Result<u64> {
        match kind {
            HostKind::Integer { scalar, least, most } => match source.as_small_integer(value) {
                Some(small) if (least..=most).contains(&small) => Ok(small as u64),
                _ => general_integer(source, scalar, value, S::VOCABULARY.integer),
            },
            HostKind::String => match source.as_utf8(value) {
                Some(text) => self.record.text(text),
                None => self.general_string(source, value),
            },
            HostKind::Double => float(source, value, f64::MANTISSA_DIGITS).map(f64::to_bits),
            HostKind::Float => float_word(float(source, value, f32::MANTISSA_DIGITS)?),
            HostKind::Message(ty) => self.message(source, ty, value),
            HostKind::Enum { index, scalar } => {
                match self.binding.enums[index as usize].by_identity.get(&source.identity(value)) {
                    Some(&word) => Ok(word),
                    None => self.general_enum(source, index as usize, scalar, value),
                }
            }
            HostKind::Bool => match source.as_bool(value) {
                Some(truth) => Ok(truth.into()),
                None => Err(mismatch(source, S::VOCABULARY.bool, value)),
            },
            HostKind::Bytes => match source.as_bytes(value) {
                Some(bytes) => self.record.text(bytes),
                None => Err(mismatch(source, S::VOCABULARY.bytes, value)),
            },
        }
    }

    #[inline(never)]
    fn general_string(&mut self, source: &mut S, value: &S::Value) -> Result<u64> {
        if !source.is_text(value) {
            return Err(mismatch(source, S::VOCABULARY.string, value));
        }
        let text = source.to_utf8(value);
        self.record.text(text.ok_or_else(|| Error::invalid("the text is not valid, or has no UTF-8 form"))?)
    }

    /// Takes a name or a number, and for bit flags also a list of those.
    #[inline(never)]
    fn general_enum(&self, source: &mut S, index: usize, scalar: Scalar, value: &S::Value) -> Result<u64> {
        let (declared, bound) = (&self.plan.mapping.enums[index], &self.binding.enums[index]);
        let one = |source: &mut S, value: &S::Value| {
            let word = if source.is_text(value) {
                source.to_utf8(value).and_then(|name| bound.by_text.get(name).copied())
            } else {
                Some(general_integer(source, scalar, value, S::VOCABULARY.enumeration)?)
                    .filter(|word| !declared.closed || bound.names.contains_key(word))
            };
            word.ok_or_else(|| {
                let (shown, name) = (source.describe(value), &declared.full_name);
                Error::unknown(format_args!("unknown enum value {shown}: `{name}` has no such value"))
            })
        };
        let Some(len) = source.list_len(value).filter(|_| declared.bit_flags) else {
            return one(source, value);
        };
        let mut all = 0;
        source.each_element(value, len, |source, _, flag| one(source, flag).map(|flag| all |= flag))?;
        Ok(all)
    }

    #[inline(never)]
    fn list(&mut self, source: &mut S, kind: HostKind, value: &S::Value) -> Result<u64> {
        let len = source.list_len(value).ok_or_else(|| mismatch(source, S::VOCABULARY.list, value))?;
        let mut list = self.record.list(len)?;
        source.each_element(
            value,
            len,
            #[inline(always)]
            |source, index, element| {
                match self.value(source, kind, element) {
                    Ok(word) => self.record.push(&mut list, word),
                    Err(error) => self.unless_ignored(error).map_err(|error| error.in_element(index))?,
                }
                Ok(())
            },
        )?;
        Ok(list.word())
    }

    #[inline(never)]
    fn map(&mut self, source: &mut S, kind: HostKind, map: &S::Value) -> Result<u64> {
        if !source.is_map(map) {
            return Err(mismatch(source, S::VOCABULARY.map, map));
        }
        let HostKind::Message(entry) = kind else { unreachable!("a map holds entries") };
        let (ty, list) = (&self.binding.types[entry as usize], self.record.arena.start_list());
        source.each_pair(map, |source, key, value| {
            self.descend(source)?;
            let entry = self.entry(source, ty, [key, value]);
            self.levels += 1;
            let added = entry.map(|block| self.record.arena.push(block.into()));
            added
                .or_else(|error| self.unless_ignored(error))
                .map_err(|error| error.in_element(source.describe(key)))
        })?;
        Ok(self.record.arena.end_list(list)?.word())
    }

    fn entry(&mut self, source: &mut S, ty: &HostType<S::Name>, parts: [&S::Value; 2]) -> Result<Block> {
        let block = self.record.arena.block(&ty.shape)?;
        for (field, part) in ty.fields.iter().zip(parts) {
            let word = self.value(source, field.kind, part)?;
            self.record.arena.insert(self.plan, &ty.shape, block, &field.cell, word)?;
        }
        Ok(block)
    }

    /// Takes a message that is no map, which only a Timestamp may be.
    #[inline(never)]
    fn timestamp(
        &mut self,
        source: &mut S,
        ty: &HostType<S::Name>,
        block: Block,
        value: &S::Value,
    ) -> Result<()> {
        if !ty.is_timestamp {
            return Err(mismatch(source, S::VOCABULARY.map, value));
        }
        let (seconds, nanos) =
            source.to_time(value).ok_or_else(|| mismatch(source, S::VOCABULARY.timestamp, value))?;
        ty.fields.iter().zip([seconds, nanos]).try_for_each(|(field, part)| {
            self.record.arena.insert(self.plan, &ty.shape, block, &field.cell, part as u64)
        })
    }
}

#[inline(always)]
fn is_known_as<S: Source>(source: &S, key: &S::Value, field: &HostField<S::Name>) -> bool {
    field.name.identities().any(|identity| identity == source.identity(key))
}

/// The position of the field that `key` names, which is likely to be soon after `next`.
#[inline(never)]
fn find<S: Source>(source: &mut S, ty: &HostType<S::Name>, next: usize, key: &S::Value) -> Option<usize> {
    let mut guesses = ty.fields[next..].iter().take(GUESSES);
    let guess = match source.as_utf8(key) {
        Some(text) => guesses.position(|field| *field.text == *text),
        None => guesses.position(|field| is_known_as(source, key, field)),
    };
    guess.map(|skipped| next + skipped).or_else(|| ty.by_key.get(source.to_utf8(key)?).copied())
}

#[inline(never)]
fn general_integer<S: Source>(
    source: &mut S,
    scalar: Scalar,
    value: &S::Value,
    expected: &str,
) -> Result<u64> {
    match (source.as_integer(value), scalar.range()) {
        (Some(integer), Some(range)) => integer_word(integer, range, || source.describe(value)),
        _ => Err(mismatch(source, expected, value)),
    }
}

/// Takes a float, or an integer that a float of so many binary `digits` holds exactly.
#[inline(always)]
fn float<S: Source>(source: &mut S, value: &S::Value, digits: u32) -> Result<f64> {
    source.as_float(value).map_or_else(|| exact_integer(source, value, digits), Ok)
}

#[inline(never)]
fn exact_integer<S: Source>(source: &mut S, value: &S::Value, digits: u32) -> Result<f64> {
    let integer = source.as_integer(value).filter(|integer| integer.unsigned_abs() < i128::MAX as u128);
    let integer = integer.ok_or_else(|| mismatch(source, S::VOCABULARY.float, value))?;
    let magnitude = integer.unsigned_abs();
    if magnitude.leading_zeros() + magnitude.trailing_zeros() + digits < u128::BITS {
        return Err(Error::invalid(format_args!(
            "the field cannot hold {integer} exactly: give it {}, to have it rounded",
            S::VOCABULARY.as_float
        )));
    }
    Ok(integer as f64)
}

#[cold]
fn mismatch<S: Source>(source: &mut S, expected: &str, found: &S::Value) -> Error {
    Error::invalid(format_args!("expected {expected}, found {}", source.describe(found)))
}
