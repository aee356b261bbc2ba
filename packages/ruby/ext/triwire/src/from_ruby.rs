//! Builds a record from a Hash.

use triwire::internal::rules::spelling::closest;
use triwire::internal::{Excerpt, Result};
use triwire::{Error, ErrorKind};
use triwire_dynamic::host::{Block, Builder, Plan, float_word, integer_word};
use triwire_schema::mapping::{Count, Scalar};

use crate::errors::{check_stack, mismatch, show};
use crate::object::{Object, RubyHash, RubyString};
use crate::tables::{Op, Step, Table, Tables, UNKNOWN};
use crate::workspace::Stack;

/// A Hash usually has its keys in the schema's order, but may skip some. So many are tried before a lookup.
const GUESSES: usize = 4;

/// So many elements of an Array are fetched into the cache before they are needed.
const AHEAD: usize = 4;

pub struct Reader<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables,
    pub record: Builder<'a>,
    /// The levels of messages that are left.
    pub levels: u32,
    /// Those that there were at the start.
    pub all_levels: u32,
    pub stack: Stack,
    pub ignore_unknown: bool,
}

impl<'a> Reader<'a> {
    pub fn message(&mut self, ty: u32, object: Object) -> Result<u64> {
        let table = &self.tables.messages[ty as usize];
        self.descend()?;
        let block = self.record.arena.block(&table.frame)?;
        match object.as_hash() {
            Some(hash) => self.fields(table, block, hash)?,
            None => self.time(table, block, object)?,
        }
        if table.is_time {
            self.record.check_time(ty as usize, block)?;
        }
        self.levels += 1;
        self.record.arena.close(&table.frame, block, 0);
        Ok(block.into())
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.record.limits().too_deep())?;
        check_stack(self.levels)
    }

    #[inline(always)]
    fn fields(&mut self, table: &'a Table, block: Block, hash: RubyHash) -> Result<()> {
        let mut next = 0;
        hash.each(|key, value| {
            let index = match table.steps.get(next) {
                Some(step) if step.keys[0] == key || step.keys[1] == key => next,
                _ => match find(table, next, key) {
                    Some(index) => index,
                    None => return self.other_key(table, block, key, value),
                },
            };
            next = index + 1;
            self.field(table, block, &table.steps[index], value)
                .map_err(|error| error.in_field(&self.plan.field(&table.frame, index as u32).name))
        })
    }

    /// For a key that is no field's.
    #[inline(never)]
    fn other_key(&mut self, table: &Table, block: Block, key: Object, value: Object) -> Result<()> {
        if self.ignore_unknown {
            return Ok(());
        }
        let name = key.as_name().and_then(RubyString::to_utf8);
        if !name.is_some_and(|name| name.with_bytes(|name| name == UNKNOWN.as_bytes())) {
            return Err(self.unknown_key(table, key, name));
        }
        self.unknown_data(table, block, value).map_err(|error| error.in_field(UNKNOWN))
    }

    fn unknown_data(&mut self, table: &Table, block: Block, value: Object) -> Result<()> {
        if value == Object::NIL {
            return Ok(());
        }
        let string = value.as_string().ok_or_else(|| mismatch("a String", value))?;
        let (record, ty, depth) =
            (&mut self.record, table.frame.ty as usize, self.all_levels - self.levels - 1);
        string.with_bytes(|bytes| self.stack.run(|| record.unknown(ty, block, depth, bytes)))
    }

    #[cold]
    fn unknown_key(&self, table: &Table, key: Object, name: Option<RubyString>) -> Error {
        let (message, shown) = (self.plan.message(table.frame.ty as usize), show(key));
        let given = name.map(|name| name.with_bytes(|name| Excerpt(name).to_string())).unwrap_or_default();
        let hint = closest(&given, message.fields.iter().map(|field| field.name.as_str()));
        let hint = hint.map_or(String::new(), |hint| format!("; did you mean `{hint}`?"));
        Error::unknown(format_args!("unknown key {shown}: `{}` has no such field{hint}", message.full_name))
    }

    #[inline(always)]
    fn field(&mut self, table: &Table, block: Block, step: &Step, value: Object) -> Result<()> {
        let word = match step.count {
            _ if value == Object::NIL => return Ok(()),
            Count::One => self.value(step.op, value),
            Count::Map => self.map(step.op, value),
            _ => self.list(step.op, value),
        };
        match word {
            Ok(word) => self.record.arena.insert(self.plan, &table.frame, block, &step.cell, word),
            Err(error) => self.unless_ignored(error),
        }
    }

    /// With `ignore_unknown`, the one error of its kind is an enum value, which takes its field or element along.
    #[cold]
    fn unless_ignored(&self, error: Error) -> Result<()> {
        if self.ignore_unknown && error.kind() == ErrorKind::UnknownField { Ok(()) } else { Err(error) }
    }

    #[inline(always)]
    fn value(&mut self, op: Op, value: Object) -> Result<u64> {
        match op {
            Op::Integer { scalar, least, most } => match value.as_fixnum() {
                Some(small) if (least..=most).contains(&small) => Ok(small as u64),
                _ => integer(scalar, value, "an Integer"),
            },
            Op::String => match value.as_string().filter(|string| string.is_known_utf8()) {
                Some(string) => string.with_bytes(|text| self.record.text(text)),
                None => self.any_string(value),
            },
            Op::Double => {
                value.as_float().map_or_else(|| exact(value, f64::MANTISSA_DIGITS), Ok).map(f64::to_bits)
            }
            Op::Message(ty) => self.message(ty, value),
            Op::Enum { index, scalar } => match self.tables.enums[index as usize].by_symbol.get(&value) {
                Some(&word) => Ok(word),
                None => self.any_enum(index as usize, scalar, value),
            },
            Op::Bool if value == Object::TRUE || value == Object::FALSE => Ok((value == Object::TRUE).into()),
            Op::Bool => Err(mismatch("true or false", value)),
            Op::Float => float_word(value.as_float().map_or_else(|| exact(value, f32::MANTISSA_DIGITS), Ok)?),
            Op::Bytes => {
                let string = value.as_string().ok_or_else(|| mismatch("a String", value))?;
                string.with_bytes(|bytes| self.record.text(bytes))
            }
        }
    }

    #[inline(never)]
    fn any_string(&mut self, value: Object) -> Result<u64> {
        let string = value.as_name().ok_or_else(|| mismatch("a String", value))?;
        let string =
            string.to_utf8().ok_or_else(|| Error::invalid("the text is not valid, or has no UTF-8 form"))?;
        string.with_bytes(|text| self.record.text(text))
    }

    /// A name, a number, or an Array of flags.
    #[inline(never)]
    fn any_enum(&self, index: usize, scalar: Scalar, value: Object) -> Result<u64> {
        let (declared, table) = (&self.plan.mapping.enums[index], &self.tables.enums[index]);
        let one = |value: Object| {
            let word = match value.as_name() {
                Some(name) => {
                    name.to_utf8().and_then(|name| name.with_bytes(|name| table.by_name.get(name).copied()))
                }
                None => Some(integer(scalar, value, "a Symbol or an Integer")?)
                    .filter(|word| !declared.closed || table.symbols.contains_key(word)),
            };
            word.ok_or_else(|| {
                let (shown, name) = (show(value), &declared.full_name);
                Error::unknown(format_args!("unknown enum value {shown}: `{name}` has no such value"))
            })
        };
        match value.as_array().filter(|_| declared.bit_flags) {
            Some(flags) => (0..).map_while(|at| flags.get(at)).try_fold(0, |all, flag| Ok(all | one(flag)?)),
            None => one(value),
        }
    }

    #[inline(never)]
    fn list(&mut self, op: Op, value: Object) -> Result<u64> {
        let array = value.as_array().ok_or_else(|| mismatch("an Array", value))?;
        let len = array.len();
        let mut list = self.record.list(len)?;
        (0..AHEAD).map_while(|index| array.get(index)).for_each(Object::prefetch);
        for (index, element) in (0..len).map_while(|index| Some((index, array.get(index)?))) {
            array.get(index + AHEAD).into_iter().for_each(Object::prefetch);
            match self.value(op, element) {
                Ok(word) => self.record.push(&mut list, word),
                Err(error) => self.unless_ignored(error).map_err(|error| error.in_element(index))?,
            }
        }
        Ok(list.word())
    }

    #[inline(never)]
    fn map(&mut self, op: Op, value: Object) -> Result<u64> {
        let hash = value.as_hash().ok_or_else(|| mismatch("a Hash", value))?;
        let Op::Message(entry) = op else { unreachable!("a map holds entries") };
        let (table, list) = (&self.tables.messages[entry as usize], self.record.arena.start_list());
        hash.each(|key, value| {
            self.descend()?;
            let entry = self.entry(table, [key, value]);
            self.levels += 1;
            let added = entry.map(|block| self.record.arena.push(block.into()));
            added.or_else(|error| self.unless_ignored(error)).map_err(|error| error.in_element(show(key)))
        })?;
        Ok(self.record.arena.end_list(list)?.word())
    }

    fn entry(&mut self, table: &Table, parts: [Object; 2]) -> Result<Block> {
        let block = self.record.arena.block(&table.frame)?;
        for (step, part) in table.steps.iter().zip(parts) {
            let word = self.value(step.op, part)?;
            self.record.arena.insert(self.plan, &table.frame, block, &step.cell, word)?;
        }
        Ok(block)
    }

    #[inline(never)]
    fn time(&mut self, table: &Table, block: Block, object: Object) -> Result<()> {
        let Some((seconds, nanos)) = table.is_timestamp.then(|| object.as_time()).flatten() else {
            return Err(mismatch(
                if table.is_timestamp { "a Time within 64 bits, or a Hash" } else { "a Hash" },
                object,
            ));
        };
        let mut parts = table.steps.iter().zip([seconds, nanos]);
        parts.try_for_each(|(step, part)| {
            self.record.arena.insert(self.plan, &table.frame, block, &step.cell, part as u64)
        })
    }
}

/// The position of the field for `key`, which is likely soon after `next`.
#[inline(never)]
fn find(table: &Table, next: usize, key: Object) -> Option<usize> {
    let mut guesses = table.steps.iter().enumerate().skip(next).take(GUESSES);
    let guess = match key.as_string() {
        Some(name) => name.with_bytes(|name| guesses.find(|(_, step)| *step.name == *name)),
        None => guesses.find(|(_, step)| step.keys[0] == key),
    };
    match guess {
        Some((index, _)) => Some(index),
        None => key.as_name()?.to_utf8()?.with_bytes(|name| table.by_name.get(name).copied()),
    }
}

#[inline(never)]
fn integer(scalar: Scalar, value: Object, expected: &str) -> Result<u64> {
    match (value.as_integer(), scalar.range()) {
        (Some(integer), Some(range)) => integer_word(integer, range, || show(value)),
        _ => Err(mismatch(expected, value)),
    }
}

/// An Integer for a float that has so many binary `digits`.
#[inline(never)]
fn exact(value: Object, digits: u32) -> Result<f64> {
    let integer = value.as_integer().filter(|integer| integer.abs() != i128::MAX);
    let integer = integer.ok_or_else(|| mismatch("a Float, or an Integer within 128 bits", value))?;
    let magnitude = integer.unsigned_abs();
    if magnitude.leading_zeros() + magnitude.trailing_zeros() + digits < u128::BITS {
        return Err(Error::invalid(format_args!(
            "the field cannot hold {integer} exactly: give it as a Float, with `to_f`, to have it rounded"
        )));
    }
    Ok(integer as f64)
}
