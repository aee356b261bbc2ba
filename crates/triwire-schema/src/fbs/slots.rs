//! Gives each field of a table its slot in the vtable.

use super::attributes;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Field, Type};

/// A vtable has its size in 16 bits, a header of 4 bytes, and 2 bytes a slot.
const MAX_SLOTS: u32 = (u16::MAX as u32 - 4) / 2;

/// Fields take the slots in the order of their `id`s, or else of their declarations.
pub(super) fn assign(fields: &mut [Field]) -> Result<()> {
    let numbered = fields.iter().find_map(|field| attributes::find(&field.item, "id")).map(|id| id.span);
    let mut next = 0;
    for field in &mut *fields {
        field.id = match (explicit_id(field)?, numbered) {
            (Some(id), _) => id,
            (None, None) => next + slot_count(field) - 1,
            (None, Some(other)) => {
                let error = Diagnostic::new(field.item.span, "either every field has an `id` or none has");
                return Err(error.related(other, "another field has one"));
            }
        };
        next += slot_count(field);
        if next > MAX_SLOTS {
            let message = format!("this field is over the limit of {MAX_SLOTS} slots that a table can have");
            return Err(Diagnostic::new(field.item.span, message));
        }
    }
    check_consecutive(fields)
}

/// A union takes one slot for its tag and the next for its value.
fn slot_count(field: &Field) -> u32 {
    if matches!(field.ty, Type::Union(_)) { 2 } else { 1 }
}

fn explicit_id(field: &Field) -> Result<Option<u32>> {
    let Some(attribute) = attributes::find(&field.item, "id") else { return Ok(None) };
    match attributes::integer(attribute).and_then(|id| u16::try_from(id).ok()) {
        Some(0) if slot_count(field) == 2 => {
            Err(Diagnostic::new(attribute.span, "a union cannot have the id 0").help(UNION_HELP))
        }
        Some(id) => Ok(Some(id.into())),
        None => {
            Err(Diagnostic::new(attribute.span, format!("an id is an integer from 0 to {}", MAX_SLOTS - 1)))
        }
    }
}

const UNION_HELP: &str = "a union also takes the id before its own, for its tag";

fn check_consecutive(fields: &[Field]) -> Result<()> {
    let place = |field: &Field| attributes::find(&field.item, "id").map_or(field.item.span, |id| id.span);
    let mut sorted: Vec<_> = fields.iter().collect();
    sorted.sort_by_key(|field| field.id);
    let mut previous: Option<&Field> = None;
    for field in sorted {
        let (first, free) = (field.id + 1 - slot_count(field), previous.map_or(0, |it| it.id + 1));
        if first > free {
            let error = Diagnostic::new(place(field), format!("no field has the id {free}"));
            return Err(error.help("ids run from 0 without gaps; keep a removed field as `deprecated`"));
        }
        if let Some(other) = previous.filter(|_| first < free) {
            let error = Diagnostic::new(place(field), format!("the id {} is used twice", other.id));
            let error = error.related(place(other), "also used here");
            return Err(if slot_count(field) == 2 { error.help(UNION_HELP) } else { error });
        }
        previous = Some(field);
    }
    Ok(())
}
