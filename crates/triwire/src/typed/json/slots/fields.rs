//! An [`Object`] as the place for the members of a JSON object. Its gaps hold the offset and the op of each field.

use super::Object;
use super::ops::{Held, LeafOp, quick};
use crate::internal::json;
use crate::internal::json::walk::{self, Fields, Key, Meaning, Owner};
use crate::internal::rules::json::unions::UnionKeys;
use crate::internal::simd::Isa;
use crate::typed::json::members;
use crate::typed::json::read::Reader;
use crate::typed::json::read_fields::{finish, general_field};
use crate::typed::json::read_kinds::read_str;
use crate::{Error, Result};

/// This is only ever handed to the walk, and no other code uses its owner for gaps. So every `Meaning` that it receives
/// was made from its own table, which the `unsafe` blocks below rely on.
struct Filled<'v>(Object<'v>);

impl Object<'_> {
    /// Reads the JSON object at the reader's position.
    #[inline(always)]
    pub fn read_object<I: Isa>(mut self, isa: I, r: &mut Reader<'_>) -> Result<()> {
        self.enter(r)?;
        walk::object(isa, r, Filled(self))?;
        r.levels += 1;
        Ok(())
    }

    /// As `read_object`, with the loop inlined, for an element of an array.
    #[inline(always)]
    pub(super) fn read_element<I: Isa>(mut self, isa: I, r: &mut Reader<'_>) -> Result<()> {
        self.enter(r)?;
        walk::object_inline(isa, r, Filled(self))?;
        r.levels += 1;
        Ok(())
    }

    /// Goes one level down. In a reused message, it first drops the earlier content that no slot covers.
    #[inline(always)]
    pub fn enter(&mut self, r: &mut Reader<'_>) -> Result<()> {
        if r.reuses {
            self.begin_again();
        }
        r.descend()
    }
}

impl<'a> Fields<Reader<'a>> for Filled<'_> {
    type Notes = UnionKeys;

    #[inline(always)]
    fn owner(&self, r: &Reader<'a>) -> Owner {
        Owner::described_by(self.0.table, r.way)
    }

    fn bits(&self) -> usize {
        self.0.slots()
    }

    fn find(&self, r: &Reader<'a>, key: &[u8]) -> Option<Meaning> {
        let field = members::find(self.0.ty(), key, r.style)?;
        let slot = &self.0.table.slots[field.index as usize];
        let Some(shape) = slot.shape.filter(|_| members::union_of(field, r.style).is_none()) else {
            return Some(Meaning::rare(field.index));
        };
        let LeafOp(op) = match slot.op {
            LeafOp::LIST if r.reuses => LeafOp::NONE,
            _ if field.hash.is_some() && r.is_flatc() => LeafOp::NONE,
            op => op,
        };
        let is_nullable = !(field.required || r.reuses || r.is_flatc() || shape.holds_null);
        Some(Meaning {
            names: shape.names,
            offset: slot.offset,
            op,
            is_nullable,
            ..Meaning::new(field.index)
        })
    }

    #[inline(always)]
    fn quick<I: Isa>(&mut self, isa: I) -> impl FnMut(&Reader<'a>, &Meaning, &mut json::Reader<'_>) -> bool {
        let mut message = self.0.message.again();
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |_, meaning, input| {
            // SAFETY: the offset and the op are those of one field.
            let read = unsafe {
                quick(
                    isa,
                    (LeafOp(meaning.op), message.again().part(meaning.offset as usize)),
                    input,
                    &meaning.names,
                )
            };
            read.is_some() || meaning.is_nullable && input.quick_null()
        }
    }

    #[inline(always)]
    fn field<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>, meaning: &Meaning) -> Result<bool> {
        let (op, first) = (LeafOp(meaning.op), r.input.quick_peek());
        let field = &self.0.ty().fields[meaning.index as usize];
        let in_field = |error: Error| error.in_field(field.name);
        if op.has(LeafOp::STR) && first == b'"' {
            // SAFETY: as above.
            let string = unsafe { Held::new(op, self.0.message.again().part(meaning.offset as usize)) };
            read_str(isa, r, string.open()).map_err(in_field)?;
        } else if matches!(first, b'{' | b'[')
            && let Some((value_ref, boxed)) = self.0.field_ref(meaning.index).open()
            && value_ref.has_parts()
        {
            r.charge(boxed.into()).map_err(in_field)?;
            value_ref.read_parts(isa, r, field).map_err(in_field)?;
        } else if !general_field(r, &mut self.0.again(), field).map_err(in_field)? {
            return Ok(false);
        }
        Ok(true)
    }

    fn general_field(
        &mut self,
        r: &mut Reader<'a>,
        index: u32,
        seen: &mut [u64],
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        let field = &self.0.ty().fields[index as usize];
        members::read_member(r, &mut self.0, field, (seen, unions))
    }

    fn special(
        &mut self,
        r: &mut Reader<'a>,
        key: Key<'_>,
        seen: &mut [u64],
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        Ok(r.is_flatc() && members::read_flatc_member(r, &mut self.0, key, (seen, unions))?)
    }

    fn other_form(&mut self, r: &mut Reader<'a>, seen: &mut [u64], _: &mut UnionKeys) -> Result<bool> {
        members::read_struct_array(r, &mut self.0, seen)
    }

    fn check_unknown(&self, r: &Reader<'a>, key: Key<'_>, start: u32) -> Result<()> {
        members::check_unknown(r, self.0.ty(), key, start)
    }

    fn field_name<'r>(&self, _: &'r Reader<'a>, index: u32) -> &'r str {
        self.0.ty().fields[index as usize].name
    }

    #[inline(always)]
    fn is_done(&self, r: &Reader<'a>, seen: u64) -> bool {
        !r.reuses && self.0.is_whole(seen)
    }

    fn end(&mut self, r: &mut Reader<'a>, start: u32, seen: &[u64], unions: UnionKeys) -> Result<()> {
        members::check_unions(r, self.0.ty(), &unions)?;
        finish(r, &mut self.0, seen, start)
    }
}
