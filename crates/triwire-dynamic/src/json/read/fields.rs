//! A block as the place for the members of an object.

use triwire::internal::Result;
use triwire::internal::json::Reader as Input;
use triwire::internal::json::walk::{Fields, Key, Meaning, Owner, given_twice, unknown_key};
use triwire::internal::rules::json::well_known::ANY_TYPE;
use triwire::internal::simd::Isa;
use triwire::{Error, call};
use triwire_schema::mapping::Style;

use super::steps::{JsonReadOp, JsonReadStep, JsonReadTable};
use super::{Reader, leaf};
use crate::record::{Arena, Block, ROOT};

pub struct Object<'r> {
    pub arena: &'r mut Arena,
    pub table: &'r JsonReadTable,
    pub block: Block,
}

impl<'a, J: Isa> Fields<Reader<'a, J>> for Object<'_> {
    type Notes = ();

    #[inline(always)]
    fn owner(&self, _: &Reader<'a, J>) -> Owner {
        self.table.owner
    }

    fn bits(&self) -> usize {
        self.table.steps.len()
    }

    fn find(&self, _: &Reader<'a, J>, key: &[u8]) -> Option<Meaning> {
        self.table.keys.get(key).map(|&index| Meaning::new(index))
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
        (): &mut (),
    ) -> Result<bool> {
        r.general_field(self.arena, self.table, &self.table.steps[index as usize], self.block)
    }

    fn special(
        &mut self,
        r: &mut Reader<'a, J>,
        (key, _): Key<'_>,
        _: &mut [u64],
        (): &mut (),
    ) -> Result<bool> {
        Ok(r.rules.style == Style::Flatc && r.flatc_member(self.arena, self.table, self.block, key)?)
    }

    fn check_unknown(&self, r: &Reader<'a, J>, key: Key<'_>, _: u32) -> Result<()> {
        let (message, style) = (r.plan.message(self.table.frame.ty as usize), r.rules.style);
        let is_expected = match style {
            Style::Flatc => key.0 == b"$schema",
            _ => r.rules.is_nested && key.0 == ANY_TYPE.as_bytes(),
        };
        if is_expected && self.block == ROOT {
            return Ok(());
        }
        Err(unknown_key(key, &message.full_name, message.fields.iter().map(|field| field.json_name(style))))
    }

    fn given_twice(&self, r: &mut Reader<'a, J>, index: u32, _: u32) -> Error {
        r.input.peek();
        given_twice(&r.plan.field(&self.table.frame, index).name, r.input.position())
    }

    #[inline(always)]
    fn is_done(&self, _: &Reader<'a, J>, _: u64) -> bool {
        !self.table.has_unions
    }

    fn end(&mut self, r: &mut Reader<'a, J>, _: u32, _: &[u64], (): ()) -> Result<()> {
        r.end_unions(self.table, self.block)
    }
}

impl<I: Isa> Reader<'_, I> {
    /// Reads the value of a field in any form, and says whether that has set it. A union of the `flatc` style keeps
    /// count of its keys itself.
    #[inline(always)]
    fn general_field(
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
            JsonReadOp::Union => return self.union_part(arena, table, step, block, false).map(|()| false),
            JsonReadOp::List => self.general_value(arena, table, step),
            op => self.value(arena, op, table, step),
        };
        self.set_field(arena, (table, step, block), read, at)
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
        match read.and_then(|word| arena.insert(self.plan, &table.frame, block, &step.cell, word)) {
            Ok(()) => Ok(true),
            Err(error) => self.forgive_field(error.at(at), table, step).map(|()| false),
        }
    }

    #[cold]
    #[inline(never)]
    fn forgive_field(&self, error: Error, table: &JsonReadTable, step: &JsonReadStep) -> Result<()> {
        self.forgive(error.in_field(&self.plan.field(&table.frame, step.cell.index).name))
    }
}
