//! Makes the host's values of a record.

use triwire::internal::Result;
use triwire::{Error, Limits};
use triwire_schema::mapping::{Count, Scalar};

use super::binding::{Absent, Binding, HostField, HostKind, HostType};
use super::traits::{EntryPart, Footprint, Sink, check_stack};
use crate::plan::Plan;
use crate::record::{Block, View};

pub struct HostWriter<'a, S: Sink> {
    pub plan: &'a Plan,
    pub binding: &'a Binding<S::Name>,
    pub record: View<'a>,
    /// Whether any message of the record has data that the schema lacks.
    pub has_unknown: bool,
    /// The unknown data of one message is joined here.
    pub unknown: &'a mut Vec<u8>,
    /// The bytes that the host's values may still take. They can be many times the size of their record.
    pub allowance: u64,
    pub limits: &'a Limits,
    /// Whether absent fields are given too.
    pub defaults: bool,
}

impl<S: Sink> HostWriter<'_, S> {
    /// `depth` is the number of messages around this one.
    pub fn message<'s>(
        &mut self,
        sink: &'s mut S,
        index: u32,
        block: Block,
        depth: u32,
    ) -> Result<S::Made<'s>> {
        let ty = &self.binding.types[index as usize];
        // A point in time has no place for unknown data, so a Timestamp that has any stays a message.
        if ty.is_timestamp && !(self.has_unknown && self.join_unknown(ty, block)) {
            return self.timestamp(sink, ty, block);
        }
        check_stack(sink, depth + 1)?;
        sink.new_message(
            #[inline(always)]
            |sink, fields| {
                let mut count = match self.defaults {
                    false => self.set_fields(sink, fields, ty, block, depth)?,
                    true => self.all_fields(sink, fields, ty, block, depth)?,
                };
                if self.has_unknown && self.join_unknown(ty, block) {
                    self.add_unknown(sink, fields)?;
                    count += 1;
                }
                self.charge(S::size_of(Footprint::Map(count)))
            },
        )
    }

    /// Adds the fields that are set, and returns their number.
    #[inline(always)]
    fn set_fields(
        &mut self,
        sink: &mut S,
        fields: &mut S::Fields,
        ty: &HostType<S::Name>,
        block: Block,
        depth: u32,
    ) -> Result<usize> {
        let mut count = 0;
        for (_, field) in self.record.present(&ty.shape, block).steps(&ty.fields) {
            let word = self.record.words[(block + field.cell.word) as usize];
            if !field.omit.omits(word) {
                S::add_field(fields, &field.name, self.field(sink, ty, field, word, depth)?)?;
                count += 1;
            }
        }
        Ok(count)
    }

    /// Adds the fields that are set and the defaults of the others, and returns their number.
    #[inline(never)]
    fn all_fields(
        &mut self,
        sink: &mut S,
        fields: &mut S::Fields,
        ty: &HostType<S::Name>,
        block: Block,
        depth: u32,
    ) -> Result<usize> {
        let mut count = 0;
        for field in &ty.fields {
            let value = match (self.record.field(block, field.cell), &field.absent) {
                (Some(word), _) | (None, &Absent::Word(word)) => self.field(sink, ty, field, word, depth)?,
                (None, Absent::Text(text)) if matches!(field.kind, HostKind::String) => {
                    self.string(sink, text)?
                }
                (None, Absent::Text(bytes)) => self.bytes(sink, bytes)?,
                (None, Absent::Null) => sink.new_null(),
                (None, Absent::Nothing) => continue,
            };
            S::add_field(fields, &field.name, value)?;
            count += 1;
        }
        Ok(count)
    }

    /// Gathers the unknown data of a message in `self.unknown`, and returns whether it has any.
    #[cold]
    fn join_unknown(&mut self, ty: &HostType<S::Name>, block: Block) -> bool {
        self.unknown.clear();
        for part in self.record.unknown(self.plan, ty.shape.ty as usize, block) {
            self.unknown.extend_from_slice(part);
        }
        !self.unknown.is_empty()
    }

    #[cold]
    #[inline(never)]
    fn add_unknown(&mut self, sink: &mut S, fields: &mut S::Fields) -> Result<()> {
        self.charge(S::size_of(Footprint::Text(self.unknown.len())))?;
        S::add_field(fields, &self.binding.unknown_key, sink.new_bytes(self.unknown)?)
    }

    #[inline(always)]
    fn field<'s>(
        &mut self,
        sink: &'s mut S,
        ty: &HostType<S::Name>,
        field: &HostField<S::Name>,
        word: u64,
        depth: u32,
    ) -> Result<S::Made<'s>> {
        let value = match field.count {
            Count::One => self.value(sink, field.kind, word, depth),
            Count::Map => self.map(sink, field.kind, word, depth),
            _ => self.list(sink, field.kind, word, depth),
        };
        value.map_err(|error| error.in_field(&self.plan.field(&ty.shape, field.cell.index).name))
    }

    #[inline(always)]
    fn value<'s>(&mut self, sink: &'s mut S, kind: HostKind, word: u64, depth: u32) -> Result<S::Made<'s>> {
        match kind {
            HostKind::Integer { scalar, .. } => self.integer(sink, scalar, word),
            HostKind::String => self.string(sink, self.record.text(word).bytes()),
            HostKind::Double => self.charged(sink.new_float(f64::from_bits(word))?),
            HostKind::Float => self.charged(sink.new_float(f32::from_bits(word as u32).into())?),
            HostKind::Message(ty) => self.message(sink, ty, word as Block, depth + 1),
            HostKind::Enum { index, scalar } => match self.binding.enums[index as usize].names.get(&word) {
                Some(name) => Ok(sink.new_enum(name)),
                None => self.integer(sink, scalar, word),
            },
            HostKind::Bool => Ok(sink.new_bool(word != 0)),
            HostKind::Bytes => self.bytes(sink, self.record.text(word).bytes()),
        }
    }

    #[inline(always)]
    fn integer<'s>(&mut self, sink: &'s mut S, scalar: Scalar, word: u64) -> Result<S::Made<'s>> {
        self.charged(if scalar == Scalar::U64 {
            sink.new_unsigned(word)
        } else {
            sink.new_integer(word as i64)
        }?)
    }

    #[inline(always)]
    fn string<'s>(&mut self, sink: &'s mut S, text: &[u8]) -> Result<S::Made<'s>> {
        self.charge(S::size_of(Footprint::Text(text.len())))?;
        sink.new_string(text)
    }

    #[inline(always)]
    fn bytes<'s>(&mut self, sink: &'s mut S, bytes: &[u8]) -> Result<S::Made<'s>> {
        self.charge(S::size_of(Footprint::Text(bytes.len())))?;
        sink.new_bytes(bytes)
    }

    #[inline(never)]
    fn list<'s>(&mut self, sink: &'s mut S, kind: HostKind, word: u64, depth: u32) -> Result<S::Made<'s>> {
        let words = self.record.list(word);
        self.charge(S::size_of(Footprint::List(words.len())))?;
        sink.new_list(
            words.len(),
            #[inline(always)]
            |sink, index| {
                self.value(sink, kind, words[index], depth).map_err(|error| error.in_element(index))
            },
        )
    }

    #[inline(never)]
    fn map<'s>(&mut self, sink: &'s mut S, kind: HostKind, word: u64, depth: u32) -> Result<S::Made<'s>> {
        let HostKind::Message(ty) = kind else { unreachable!("a map holds entries") };
        let (fields, entries) = (&self.binding.types[ty as usize].fields, self.record.list(word));
        self.charge(S::size_of(Footprint::Map(entries.len())))?;
        sink.new_map(
            entries.len(),
            #[inline(always)]
            |sink, index, part| {
                let (field, entry) = (&fields[part as usize], entries[index]);
                let word = self.record.field(entry as Block, field.cell).unwrap_or(0);
                self.value(sink, field.kind, word, depth).map_err(|error| match part {
                    EntryPart::Key => error,
                    EntryPart::Value => error.in_element(self.record.show_key(self.plan, ty as usize, entry)),
                })
            },
        )
    }

    #[inline(never)]
    fn timestamp<'s>(
        &mut self,
        sink: &'s mut S,
        ty: &HostType<S::Name>,
        block: Block,
    ) -> Result<S::Made<'s>> {
        let [seconds, nanos] =
            [0, 1].map(|part| self.record.field(block, ty.fields[part].cell).unwrap_or(0) as i64);
        self.charge(S::size_of(Footprint::Time))?;
        match u32::try_from(nanos) {
            Ok(nanos @ ..1_000_000_000) => sink.new_time(seconds, nanos),
            _ => Err(Error::invalid(format_args!("{nanos} ns are out of range for a Timestamp"))),
        }
    }

    #[inline(always)]
    fn charged<'s>(&mut self, number: S::Made<'s>) -> Result<S::Made<'s>> {
        match S::size_of_number(&number) {
            0 => Ok(number),
            bytes => self.charge(bytes).map(|()| number),
        }
    }

    #[inline(always)]
    fn charge(&mut self, bytes: u64) -> Result<()> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(|| self.limits.too_much_work())?;
        Ok(())
    }
}
