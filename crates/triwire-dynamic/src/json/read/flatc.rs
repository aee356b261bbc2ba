//! Reads what only the `flatc` style has: unions under two keys, bytes as arrays, structs by position.

use triwire::internal::json::Reader as Input;
use triwire::internal::json::walk::Key;
use triwire::internal::mem::bits;
use triwire::internal::rules::json::unions::{Part, UnionKeys, read_tag, unequal_lengths};
use triwire::internal::rules::json::{enums, flatc, maps};
use triwire::internal::simd::Isa;
use triwire::internal::{Result, flexbuffers};
use triwire::{Error, call};
use triwire_schema::mapping::{Content, Field, Kind, OVERFLOW_NAME, Place, UNION_TAG_SUFFIX};

use super::Reader;
use super::fields::Object;
use super::steps::{JsonReadOp, JsonReadStep};
use crate::job::Job;
use crate::json::declared::{DeclaredEnum, DeclaredUnion, union_field};
use crate::json::key_scalar;
use crate::record::{Arena, Block, Record, Span};
use crate::{Format, protobuf};

/// Protobuf fields that were given as bytes. They are read once the record holds those bytes.
pub struct Overflow {
    ty: usize,
    block: Block,
    bytes: Span,
    levels: u32,
    at: u32,
}

#[cold]
pub fn read_overflows<I: Isa>(
    isa: I,
    job: &Job<'_>,
    record: &mut Record,
    overflows: Vec<Overflow>,
) -> Result<()> {
    record.settle(&job.rules.limits)?;
    overflows.into_iter().try_for_each(|Overflow { ty, block, bytes, levels, at }| {
        let mut reader = protobuf::read::Reader::new(isa, job.plan, job.rules, &record.bytes, levels);
        let read = reader.overflow(&mut record.arena, ty, bytes.start..bytes.start + bytes.len, block);
        record.arena.close(&job.plan.layout(ty).shape, block, at);
        read.map_err(|error| error.unplaced().at(at))
    })
}

impl<I: Isa> Reader<'_, I> {
    /// Reads the value of a union's tag or of the overflow slot, if `key` is one of those.
    pub(super) fn flatc_member(
        &mut self,
        object: &mut Object<'_>,
        (key, at): Key<'_>,
        seen: &mut [u64],
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        let (table, block, ty) = (object.table, object.block, object.table.shape.ty as usize);
        let tagged = key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| table.keys.get(name));
        if let Some(step) = tagged.map(|&index| &table.steps[index as usize])
            && step.op == JsonReadOp::TaggedUnion
        {
            if !self.input.eat_null() && self.union_part(object, step, Part::Tag, unions)? {
                bits::insert(seen, step.cell.index);
            }
            return Ok(true);
        }
        if key != OVERFLOW_NAME.as_bytes()
            || self.plan.message(ty).fields.last().is_none_or(|last| last.place != Place::Overflow)
        {
            return Ok(false);
        }
        let bytes = self
            .byte_array(object.arena, Content::Unsigned)
            .map_err(|error| error.in_field(OVERFLOW_NAME))?;
        self.overflows.push(Overflow { ty, block, bytes: Span::of(bytes), levels: self.levels, at });
        Ok(true)
    }

    /// Takes a union's tag or value, reads the union once both have come, and says whether that has set the field.
    #[inline(never)]
    pub(super) fn union_part(
        &mut self,
        &mut Object { ref mut arena, table, block }: &mut Object<'_>,
        step: &JsonReadStep,
        part: Part,
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        let field = union_field(self.plan, self.plan.field(&table.shape, step.cell.index));
        let read = unions.read(self, step.cell.index, part, |r, tags| {
            let word = match field.is_repeated {
                true => r.unions(arena, &field.ty, tags)?,
                false => r.union(arena, &field.ty, tags)?,
            };
            if !field.is_repeated && r.is_none(arena, field.ty.index, word) {
                return Ok(false);
            }
            arena.insert(r.plan, &table.shape, block, &step.cell, word).map(|()| true)
        });
        read.map_err(|error| error.in_field(field.name))
    }

    fn unions(&mut self, arena: &mut Arena, ty: &DeclaredUnion<'_>, tags: &mut Input<'_>) -> Result<u64> {
        let (list, mut separator) = (arena.start_list(), b'[');
        loop {
            match (tags.next_element(separator)?, self.input.next_element(separator)?) {
                (false, false) => return Ok(arena.end_list(list)?.word()),
                (true, true) => separator = b',',
                _ => return Err(unequal_lengths(&self.input)),
            }
            let position = arena.count(list);
            let word = self.union(arena, ty, tags).map_err(|error| error.in_element(position))?;
            arena.push(word);
        }
    }

    /// Here a union is not an object, so it takes no level.
    fn union(&mut self, arena: &mut Arena, ty: &DeclaredUnion<'_>, tags: &mut Input<'_>) -> Result<u64> {
        let table = &self.tables.messages[ty.index];
        let tag = read_tag(tags, ty, self.ignore_unknown || table.is_selection)?;
        let block = arena.block(&table.shape).map_err(|error| error.at(self.input.position()))?;
        if let Some(member) = tag.member(self)? {
            self.read_as_field(arena, table, block, member as usize)?;
        }
        Ok(block.into())
    }

    /// Reads a map, which is an array of its entries.
    #[inline(never)]
    pub(super) fn entries(&mut self, arena: &mut Arena, ty: usize) -> Result<u64> {
        let (value, list) = (&self.tables.messages[ty].steps[1], arena.start_list());
        let (mut separator, mut position) = (b'[', 0);
        while self.input.next_element(std::mem::replace(&mut separator, b','))? {
            let start = self.input;
            let entry = call!(self.object(&mut *arena, ty as u32))
                .map_err(|error| maps::in_flatc_entry(error, start, key_scalar(self.plan, ty), position))?;
            // An unknown enum value that is ignored drops its whole entry, or the key would get the default.
            if self.unknown_at <= start.position() || arena.field(entry as Block, value.cell).is_some() {
                arena.push(entry);
            }
            position += 1;
        }
        Ok(arena.end_list(list)?.word())
    }

    /// Reads a struct, which is an object or an array of its members in their order.
    pub(super) fn structure(&mut self, arena: &mut Arena, ty: usize) -> Result<u64> {
        if self.input.peek() != b'[' {
            return call!(self.object(arena, ty as u32));
        }
        let (table, start) = (&self.tables.messages[ty], self.input.position());
        let block = self.enter(arena, table)?;
        let (fields, all) = (&self.plan.message(ty).fields, &self.plan.message(self.plan.whole(ty)).fields);
        let mut kept = fields.iter().enumerate().peekable();
        flatc::read_struct_array(self, all.iter(), |r, member| {
            let Some((index, Field { name, .. })) = kept.next_if(|(_, field)| field.place == member.place)
            else {
                return r.skip_value();
            };
            r.read_as_field(arena, table, block, index)
                .or_else(|error| r.ignore_if_unknown(error.in_field(name)))
        })?;
        Ok(self.leave(arena, table, block, start))
    }

    pub(super) fn flatc_bytes(&mut self, arena: &mut Arena, field: &Field, content: Content) -> Result<u64> {
        match content {
            _ if field.is_repeated() => self.wrapped_bytes(arena),
            Content::Nested(ty) if self.input.peek() != b'[' => self.inside(arena, ty, Format::FlatBuffers),
            Content::FlexBuffer => {
                let start = arena.made.len();
                flexbuffers::from_json(
                    &mut self.walk.input,
                    &mut arena.made,
                    self.walk.levels,
                    &self.rules.limits,
                )?;
                Ok(arena.made_since(start))
            }
            _ => self.byte_array(arena, content),
        }
    }

    fn wrapped_bytes(&mut self, arena: &mut Arena) -> Result<u64> {
        let mut word = 0;
        flatc::read_wrapped_bytes(self, &mut |r| {
            r.byte_array(arena, Content::Unsigned).map(|bytes| word = bytes)
        })?;
        Ok(word)
    }

    fn byte_array(&mut self, arena: &mut Arena, content: Content) -> Result<u64> {
        let (isa, start) = (self.isa, arena.made.len());
        isa.run(
            #[inline(always)]
            || self.input.byte_array(isa, &mut arena.made, content == Content::Signed),
        )?;
        Ok(arena.made_since(start))
    }

    /// Reads an integer that is given as `"Color.Red"`. If it is not, the result is `error`.
    #[cold]
    pub(super) fn enum_as_integer(&mut self, field: &Field, error: Error) -> Result<u64> {
        let (Kind::Number(number), plan, style) = (&field.kind, self.plan, self.rules.style) else {
            return Err(error);
        };
        let known = (0..plan.mapping.enums.len()).map(|index| DeclaredEnum::new(plan, index, style));
        enums::read_as_integer(&mut self.input, number.scalar, known).ok_or(error)
    }
}
