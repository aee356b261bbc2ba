//! A block as the place for the members of an object.

use triwire::internal::Result;
use triwire::internal::json::Reader as Input;
use triwire::internal::json::walk::{Fields, Key, Meaning, Owner};
use triwire::internal::rules::json::keys;
use triwire::internal::rules::json::unions::{Part, UnionKeys};
use triwire::internal::simd::Isa;
use triwire::{Error, call};
use triwire_schema::mapping::Style;

use super::steps::{JsonReadOp, JsonReadStep, JsonReadTable};
use super::{Reader, leaf};
use crate::json::declared::union_field;
use crate::record::{Arena, Block, ROOT};

pub struct Object<'r> {
    pub arena: &'r mut Arena,
    pub table: &'r JsonReadTable,
    pub block: Block,
}

impl<'a, J: Isa> Fields<Reader<'a, J>> for Object<'_> {
    type Notes = UnionKeys;

    #[inline(always)]
    fn owner(&self, _: &Reader<'a, J>) -> Owner {
        self.table.owner
    }

    fn bits(&self) -> usize {
        self.table.steps.len()
    }

    fn find(&self, _: &Reader<'a, J>, key: &[u8]) -> Option<Meaning> {
        let &index = self.table.keys.get(key)?;
        // A union that has two keys needs the notes, which the inner loop does not have.
        let is_tagged = self.table.steps[index as usize].op == JsonReadOp::TaggedUnion;
        Some(if is_tagged { Meaning::rare(index) } else { Meaning::new(index) })
    }

    #[inline(always)]
    fn quick<I: Isa>(&mut self, isa: I) -> impl FnMut(&Reader<'a, J>, &Meaning, &mut Input<'_>) -> bool {
        let (steps, cells) = (&self.table.steps[..], self.arena.cells(self.block));
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |r, meaning, input| {
            let (step, present) = (&steps[meaning.index as usize], cells[0]);
            if present & step.cell.rivals == 0
                && let Some(word) = leaf(isa, input, r.tables, step.quick, step)
            {
                cells[0] = present | step.cell.quick_bit;
                cells[usize::from(step.cell.word as u8)] = word;
                return true;
            }
            step.is_nullable && input.quick_null()
        }
    }

    #[inline(always)]
    fn field<I: Isa>(&mut self, _: I, r: &mut Reader<'a, J>, meaning: &Meaning) -> Result<bool> {
        let (arena, table, block) = (&mut *self.arena, self.table, self.block);
        let (step, at) = (&table.steps[meaning.index as usize], r.input.position());
        let read = match (step.op, step.element, r.input.quick_peek()) {
            (JsonReadOp::Message, _, b'{') => r.object(arena, step.child),
            (JsonReadOp::List, JsonReadOp::Message, b'[') => call!(r.objects(&mut *arena, step.child)),
            (JsonReadOp::List, _, b'[') => call!(r.list(&mut *arena, table, step)),
            _ => return r.general_field(arena, table, step, block),
        };
        r.set_field(arena, (table, step, block), read, at)
    }

    fn general_field(
        &mut self,
        r: &mut Reader<'a, J>,
        index: u32,
        _: &mut [u64],
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        match &self.table.steps[index as usize] {
            step if step.op == JsonReadOp::TaggedUnion => r.union_part(self, step, Part::Value, unions),
            step => r.general_field(self.arena, self.table, step, self.block),
        }
    }

    fn special(
        &mut self,
        r: &mut Reader<'a, J>,
        key: Key<'_>,
        seen: &mut [u64],
        unions: &mut UnionKeys,
    ) -> Result<bool> {
        Ok(r.rules.style == Style::Flatc && r.flatc_member(self, key, seen, unions)?)
    }

    fn check_unknown(&self, r: &Reader<'a, J>, key: Key<'_>, _: u32) -> Result<()> {
        let (message, style) = (r.plan.message(self.table.shape.ty as usize), r.rules.style);
        if self.block == ROOT && keys::is_allowed_at_root(key.0, style.into(), r.rules.is_nested) {
            return Ok(());
        }
        Err(keys::unknown(key, &message.full_name, message.fields.iter().map(|field| field.json_name(style))))
    }

    #[inline(always)]
    fn ignores_unknown(&self) -> bool {
        self.table.is_selection
    }

    fn field_name<'r>(&self, r: &'r Reader<'a, J>, index: u32) -> &'r str {
        &r.plan.field(&self.table.shape, index).name
    }

    #[inline(always)]
    fn is_done(&self, _: &Reader<'a, J>, _: u64) -> bool {
        true
    }

    fn end(&mut self, r: &mut Reader<'a, J>, _: u32, _: &[u64], unions: UnionKeys) -> Result<()> {
        unions.check_lone_keys(r, |index| union_field(r.plan, r.plan.field(&self.table.shape, index)))
    }
}

impl<I: Isa> Reader<'_, I> {
    /// Reads the value of a field in any form, and says whether that has set it.
    #[inline(always)]
    pub(super) fn general_field(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        step: &JsonReadStep,
        block: Block,
    ) -> Result<bool> {
        call!(self.general_field_inline(arena, table, step, block))
    }

    #[inline(always)]
    fn general_field_inline(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        step: &JsonReadStep,
        block: Block,
    ) -> Result<bool> {
        self.input.peek();
        if !step.holds_null && self.input.eat_null() {
            return Ok(false);
        }
        let at = self.input.position();
        let read = match step.op {
            JsonReadOp::UnionObject => match self.object(arena, step.child) {
                Ok(union) if self.is_none(arena, step.child as usize, union) => return Ok(false),
                read => read,
            },
            JsonReadOp::List => self.general_value(arena, table, step),
            op => self.value(arena, op, table, step),
        };
        self.set_field(arena, (table, step, block), read, at)
    }

    /// Whether the `union` of type `ty` has no member. Outside a vector, such a union is not set.
    pub(super) fn is_none(&self, arena: &Arena, ty: usize, union: u64) -> bool {
        (0..self.tables.messages[ty].shape.presence_words).all(|at| arena.get(union as Block + at) == 0)
    }

    /// Sets a field to what was `read` at `at`, and says whether it has: an unknown value may be ignored.
    #[inline(always)]
    fn set_field(
        &self,
        arena: &mut Arena,
        (table, step, block): (&JsonReadTable, &JsonReadStep, Block),
        read: Result<u64>,
        at: u32,
    ) -> Result<bool> {
        match read.and_then(|word| arena.insert(self.plan, &table.shape, block, &step.cell, word)) {
            Ok(()) => Ok(true),
            Err(error) => self.field_error(error.at(at), table, step).map(|()| false),
        }
    }

    #[cold]
    #[inline(never)]
    fn field_error(&self, error: Error, table: &JsonReadTable, step: &JsonReadStep) -> Result<()> {
        self.ignore_if_unknown(error.in_field(&self.plan.field(&table.shape, step.cell.index).name))
    }
}
