//! Finds a field that is given twice when one of its values, `null` or an ignored one, sets nothing.

use smallvec::SmallVec;
use triwire::simd::Isa;
use triwire::{Error, Result};
use triwire_schema::mapping::Style;

use super::Reader;
use super::steps::{Step, Table};
use crate::record::{Arena, Block};

/// The fields that were given but left unset, each as its block and position, in the order of the blocks.
#[derive(Default)]
pub struct Unset(SmallVec<[(Block, u32); 16]>);

impl Unset {
    /// Forgets the objects inside `block`, which have ended.
    #[inline]
    fn return_to(&mut self, block: Block) {
        while self.0.last().is_some_and(|last| last.0 > block) {
            self.0.pop();
        }
    }
}

impl<I: Isa> Reader<'_, I> {
    #[inline(never)]
    pub(super) fn leave_unset(
        &mut self,
        arena: &Arena,
        table: &Table,
        step: &Step,
        block: Block,
    ) -> Result<()> {
        // flatc passes over a `null` as if its key were not there.
        if self.rules.style == Style::Flatc {
            return Ok(());
        }
        if arena.field(block, step.cell).is_some() {
            return Err(self.given_twice(table, step));
        }
        self.unset.return_to(block);
        self.unset.0.push((block, step.cell.index));
        Ok(())
    }

    /// Whether the object has left any field unset so far. It is an error if that is the step's own.
    #[inline]
    pub(super) fn follows_unset(&mut self, table: &Table, step: &Step, block: Block) -> Result<bool> {
        self.unset.return_to(block);
        let mut own = self.unset.0.iter().rev().take_while(|field| field.0 == block).peekable();
        let follows = own.peek().is_some();
        if own.any(|field| field.1 == step.cell.index) {
            Err(self.given_twice(table, step))
        } else {
            Ok(follows)
        }
    }

    #[cold]
    fn given_twice(&self, table: &Table, step: &Step) -> Error {
        let name = &self.plan.field(&table.frame, step.cell.index).name;
        Error::invalid("the field is given twice").at(self.input.position()).in_field(name)
    }
}
