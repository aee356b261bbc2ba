//! Makes a Hash of a record.

use triwire::Error;
use triwire::internal::Result;
use triwire_dynamic::host::{Block, Plan, View};
use triwire_schema::mapping::{Count, Scalar};

use crate::errors::check_stack;
use crate::memory::Allowance;
use crate::object::{HashBuilder, Object, collect_array};
use crate::tables::{Absent, Op, Step, Table, Tables};

pub struct Writer<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables,
    pub record: View<'a>,
    /// Whether any message of the record has data that the schema lacks.
    pub has_unknown: bool,
    pub allowance: Allowance<'a>,
    pub string_keys: bool,
    pub defaults: bool,
}

impl Writer<'_> {
    /// `depth` is the number of messages around it.
    pub fn message(&self, ty: u32, block: Block, depth: u32) -> Result<Object> {
        let table = &self.tables.messages[ty as usize];
        // A Time has no place for unknown data, so with that a Timestamp stays a Hash.
        if table.is_timestamp && !(self.has_unknown && self.unknown_size(table, block) > 0) {
            return self.time(table, block);
        }
        check_stack(depth + 1)?;
        let (mut hash, key) = (HashBuilder::new(), usize::from(self.string_keys));
        if self.defaults {
            return self.with_defaults(table, block, depth, &mut hash);
        }
        for (_, step) in self.record.present(&table.frame, block).steps(&table.steps) {
            let word = self.record.words[(block + step.cell.word) as usize];
            if !step.omit.omits(word) {
                hash.insert(step.keys[key], self.field(table, step, word, depth)?);
            }
        }
        self.finish(table, block, &mut hash)
    }

    #[inline(always)]
    fn finish(&self, table: &Table, block: Block, hash: &mut HashBuilder) -> Result<Object> {
        if self.has_unknown {
            self.add_unknown(table, block, hash)?;
        }
        self.allowance.hash(hash.pairs())?;
        Ok(hash.finish())
    }

    #[cold]
    fn unknown_size(&self, table: &Table, block: Block) -> usize {
        self.record.unknown(self.plan, table.frame.ty as usize, block).map(<[u8]>::len).sum()
    }

    #[cold]
    #[inline(never)]
    fn add_unknown(&self, table: &Table, block: Block, hash: &mut HashBuilder) -> Result<()> {
        let size = self.unknown_size(table, block);
        if size > 0 {
            self.allowance.string(size)?;
            let data = Object::joined(self.record.unknown(self.plan, table.frame.ty as usize, block));
            hash.insert(self.tables.unknown_keys[usize::from(self.string_keys)], data);
        }
        Ok(())
    }

    #[inline(never)]
    fn with_defaults(
        &self,
        table: &Table,
        block: Block,
        depth: u32,
        hash: &mut HashBuilder,
    ) -> Result<Object> {
        for step in &table.steps {
            let value = match (self.record.field(block, step.cell), &step.absent) {
                (Some(word), _) | (None, &Absent::Word(word)) => self.field(table, step, word, depth)?,
                (None, Absent::Text(text)) if matches!(step.op, Op::String) => self.utf8(text)?,
                (None, Absent::Text(bytes)) => self.binary(bytes)?,
                (None, Absent::Nil) => Object::NIL,
                (None, Absent::Nothing) => continue,
            };
            hash.insert(step.keys[usize::from(self.string_keys)], value);
        }
        self.finish(table, block, hash)
    }

    #[inline(always)]
    fn field(&self, table: &Table, step: &Step, word: u64, depth: u32) -> Result<Object> {
        let value = match step.count {
            Count::One => self.value(step.op, word, depth),
            Count::Map => self.map(step.op, word, depth),
            _ => self.list(step.op, word, depth),
        };
        value.map_err(|error| error.in_field(&self.plan.field(&table.frame, step.cell.index).name))
    }

    #[inline(always)]
    fn value(&self, op: Op, word: u64, depth: u32) -> Result<Object> {
        match op {
            Op::Integer { scalar, .. } => self.allowance.number(integer(scalar, word)),
            Op::String => self.utf8(self.record.text(word).bytes()),
            Op::Double => self.allowance.number(Object::float(f64::from_bits(word))),
            Op::Message(ty) => self.message(ty, word as Block, depth + 1),
            Op::Enum { index, scalar } => match self.tables.enums[index as usize].symbols.get(&word) {
                Some(&symbol) => Ok(symbol),
                None => self.allowance.number(integer(scalar, word)),
            },
            Op::Bool if word == 0 => Ok(Object::FALSE),
            Op::Bool => Ok(Object::TRUE),
            Op::Float => self.allowance.number(Object::float(f32::from_bits(word as u32).into())),
            Op::Bytes => self.binary(self.record.text(word).bytes()),
        }
    }

    #[inline(always)]
    fn utf8(&self, text: &[u8]) -> Result<Object> {
        self.allowance.string(text.len()).map(|()| Object::utf8(text))
    }

    #[inline(always)]
    fn binary(&self, bytes: &[u8]) -> Result<Object> {
        self.allowance.string(bytes.len()).map(|()| Object::binary(bytes))
    }

    #[inline(never)]
    fn list(&self, op: Op, word: u64, depth: u32) -> Result<Object> {
        let words = self.record.list(word);
        self.allowance.array(words.len())?;
        collect_array(words.len(), |index| {
            self.value(op, words[index], depth).map_err(|error| error.in_element(index))
        })
    }

    #[inline(never)]
    fn map(&self, op: Op, word: u64, depth: u32) -> Result<Object> {
        let Op::Message(ty) = op else { unreachable!("a map holds entries") };
        let (steps, entries) = (&self.tables.messages[ty as usize].steps, self.record.list(word));
        self.allowance.hash(entries.len())?;
        let mut hash = HashBuilder::new();
        for &entry in entries {
            let part = |step: &Step| {
                self.value(step.op, self.record.field(entry as Block, step.cell).unwrap_or(0), depth)
            };
            let key = part(&steps[0])?;
            let value = part(&steps[1])
                .map_err(|error| error.in_element(self.record.show_key(self.plan, ty as usize, entry)))?;
            hash.insert(key, value);
        }
        Ok(hash.finish())
    }

    #[inline(never)]
    fn time(&self, table: &Table, block: Block) -> Result<Object> {
        let [seconds, nanos] =
            [0, 1].map(|part| self.record.field(block, table.steps[part].cell).unwrap_or(0) as i64);
        self.allowance.time()?;
        match u32::try_from(nanos) {
            Ok(nanos @ ..1_000_000_000) => Object::time(seconds, nanos)
                .ok_or_else(|| Error::invalid(format_args!("{seconds} s are out of range for a Time"))),
            _ => Err(Error::invalid(format_args!("{nanos} ns are out of range for a Timestamp"))),
        }
    }
}

#[inline(always)]
fn integer(scalar: Scalar, word: u64) -> Object {
    if scalar == Scalar::U64 { Object::unsigned(word) } else { Object::integer(word as i64) }
}
