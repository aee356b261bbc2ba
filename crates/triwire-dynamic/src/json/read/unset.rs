//! Finds a field that is given twice when one of its values, `null` or an ignored one, sets nothing.

use smallvec::SmallVec;
use triwire::simd::Isa;
use triwire::{Error, Result};
use triwire_schema::mapping::Style;

use super::steps::{Step, Table};
use super::{Progress, Reader};
use crate::record::{Arena, Block};

/// The fields without a quick bit that were given but left unset, each as its block and position, in the order of the blocks.
#[derive(Default)]
pub struct Unset(SmallVec<[(Block, u32); 16]>);

impl Unset {
    fn has(&mut self, block: Block, index: u32) -> bool {
        self.return_to(block);
        self.0.iter().rev().take_while(|field| field.0 == block).any(|field| field.1 == index)
    }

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
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let block = progress.block;
        // flatc passes over a `null` as if its key were not there.
        if self.rules.style == Style::Flatc {
            return Ok(());
        }
        if arena.field(block, step.cell).is_some() {
            return Err(self.given_twice(table, step));
        }
        progress.unset |= step.cell.quick_bit;
        if step.cell.quick_bit == 0 {
            self.unset.return_to(block);
            self.unset.0.push((block, step.cell.index));
        }
        Ok(())
    }

    /// Fails if the field was given before, and left unset.
    #[inline(always)]
    pub(super) fn check_unset(&mut self, table: &Table, step: &Step, progress: &Progress<'_>) -> Result<()> {
        let is_unset = match step.cell.quick_bit {
            0 => self.unset.has(progress.block, step.cell.index),
            bit => progress.unset & bit != 0,
        };
        if is_unset { Err(self.given_twice(table, step)) } else { Ok(()) }
    }

    #[cold]
    fn given_twice(&self, table: &Table, step: &Step) -> Error {
        let name = &self.plan.field(&table.frame, step.cell.index).name;
        Error::invalid("the field is given twice").at(self.input.position()).in_field(name)
    }
}
