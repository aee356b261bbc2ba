//! The slots that no field has. A `.fbs` must fill them, so one high number costs a thousand declarations.

use std::ops::Range;

use super::super::names::VARIANTS;
use super::super::original::Original;
use crate::Error;
use crate::mapping::{Definition, Field, OVERFLOW_SLOT, Place};

/// The most unused slots that a schema may have. So many take about 130 MB as text, and 450 MB as a binary schema.
const MOST: usize = 4_000_000;

/// An unused slot, which is declared as the field `NAME:ubyte (deprecated)`.
#[derive(Clone, Copy)]
pub struct Gap {
    pub slot: u16,
    /// How many variants of its name are taken.
    clashes: u32,
}

impl Gap {
    pub(super) fn all(slots: Range<u16>, is_free: impl Fn(&str) -> bool) -> impl Iterator<Item = Self> {
        slots.filter_map(move |slot| {
            (0..).map(|clashes| Self { slot, clashes }).find(|gap| is_free(&gap.name()))
        })
    }

    pub fn name(self) -> String {
        VARIANTS.nth(&format!("unused_{}", self.slot + 1), self.clashes as usize)
    }
}

pub(super) fn slot(field: &Field) -> u16 {
    if let Place::Slot(slot) = field.place { slot } else { OVERFLOW_SLOT }
}

pub(super) fn check_count(schema: &Original, definitions: &[Definition]) -> Result<(), Error> {
    let count = |definition: &Definition| match *definition {
        Definition::Message(index) => {
            let fields = &schema.mapping.messages[index].fields;
            fields.last().map_or(0, |last| (usize::from(slot(last)) + 1).saturating_sub(fields.len()))
        }
        _ => 0,
    };
    match definitions.iter().map(count).sum::<usize>() {
        ..=MOST => Ok(()),
        count => Err(Error::new(format!(
            "a FlatBuffers schema declares each unused field number, and the {count} of {} are over the limit of {MOST}: export fewer files at a time",
            schema.input_names()
        ))),
    }
}
