//! Makes a Hash of a record.

use triwire::{Error, Result};
use triwire_dynamic::host::{Block, Plan, View};
use triwire_schema::mapping::{Count, Scalar};

use crate::errors::check_stack;
use crate::object::{HashBuilder, Object, collect_array};
use crate::tables::{Absent, Op, Step, Table, Tables};

pub struct Writer<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables,
    pub record: View<'a>,
    pub string_keys: bool,
    pub defaults: bool,
}

impl Writer<'_> {
    /// `depth` is the number of messages around it.
    pub fn message(&self, ty: u32, block: Block, depth: u32) -> Result<Object> {
        let table = &self.tables.messages[ty as usize];
        if table.is_timestamp {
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
        Ok(hash.finish())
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
                (None, Absent::Text(text)) if matches!(step.op, Op::String) => Object::utf8(text),
                (None, Absent::Text(bytes)) => Object::binary(bytes),
                (None, Absent::Nil) => Object::NIL,
                (None, Absent::Nothing) => continue,
            };
            hash.insert(step.keys[usize::from(self.string_keys)], value);
        }
        Ok(hash.finish())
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
        Ok(match op {
            Op::Integer { scalar, .. } => integer(scalar, word),
            Op::String => Object::utf8(self.record.text(word).bytes()),
            Op::Double => Object::float(f64::from_bits(word)),
            Op::Message(ty) => return self.message(ty, word as Block, depth + 1),
            Op::Enum { index, scalar } => self.tables.enums[index as usize]
                .symbols
                .get(&word)
                .copied()
                .unwrap_or_else(|| integer(scalar, word)),
            Op::Bool if word == 0 => Object::FALSE,
            Op::Bool => Object::TRUE,
            Op::Float => Object::float(f32::from_bits(word as u32).into()),
            Op::Bytes => Object::binary(self.record.text(word).bytes()),
        })
    }

    #[inline(never)]
    fn list(&self, op: Op, word: u64, depth: u32) -> Result<Object> {
        let words = self.record.list(word);
        collect_array(words.len(), |index| {
            self.value(op, words[index], depth).map_err(|error| error.in_element(index))
        })
    }

    #[inline(never)]
    fn map(&self, op: Op, word: u64, depth: u32) -> Result<Object> {
        let Op::Message(ty) = op else { unreachable!("a map holds entries") };
        let (steps, mut hash) = (&self.tables.messages[ty as usize].steps, HashBuilder::new());
        for &entry in self.record.list(word) {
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
        match u32::try_from(nanos) {
            Ok(nanos @ ..1_000_000_000) => Ok(Object::time(seconds, nanos)),
            _ => Err(Error::invalid(format_args!("{nanos} ns are out of range for a Timestamp"))),
        }
    }
}

#[inline(always)]
fn integer(scalar: Scalar, word: u64) -> Object {
    if scalar == Scalar::U64 { Object::unsigned(word) } else { Object::integer(word as i64) }
}
