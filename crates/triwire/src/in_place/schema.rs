//! Shows a generated type to the rules on oneofs and on the overflow slot, which the engine applies too.

use crate::internal::flatbuffers::{FieldSchema, TableSchema};
use crate::typed::describe::{Field, Type};
use crate::typed::number::Enum;

/// The number and the enum of each member of a oneof that is a closed enum.
pub type ClosedMembers = &'static [(u32, Option<&'static Enum>)];

pub(super) struct GeneratedTable(pub &'static Type, pub ClosedMembers);

impl GeneratedTable {
    fn describe(&self, field: &Field) -> FieldSchema<'static> {
        FieldSchema {
            name: field.name,
            number: field.number,
            slot: (!field.overflows).then_some(field.slot),
            // The bits of the oneofs come after those of the fields.
            oneof: (field.oneof as usize).checked_sub(self.0.fields.len()),
            is_required: field.required,
        }
    }
}

impl TableSchema for GeneratedTable {
    fn fields(&self) -> impl Iterator<Item = FieldSchema<'_>> {
        self.0.fields.iter().map(|field| self.describe(field))
    }

    fn by_number(&self, number: u32) -> Option<FieldSchema<'_>> {
        self.0.by_number(number.into()).map(|field| self.describe(field))
    }

    fn is_undeclared(&self, field: &FieldSchema<'_>, number: i32) -> bool {
        let closed = self.1.iter().find(|member| member.0 == field.number).and_then(|member| member.1);
        closed.is_some_and(|closed| !closed.accepts(number as u64))
    }
}
