//! FlatBuffers, to and from a record.

pub mod read;
mod read_any;
pub mod steps;
pub mod verify;
pub mod write;

use triwire_schema::mapping::{Count, Field, Form, Kind};

use crate::plan::Plan;

/// The size and the alignment of a field's value, or of one of its elements, where it is stored
/// inline. For all that lies elsewhere, they are those of an offset.
fn inline_size(plan: &Plan, kind: &Kind) -> (u32, u32) {
    match *kind {
        Kind::Number(number) => (number.scalar.size() as u32, number.scalar.size() as u32),
        Kind::Message { index, .. } => match plan.message(index).form {
            Form::Struct { size, align } => (size, align),
            _ => (4, 4),
        },
        _ => (4, 4),
    }
}

fn is_vector(field: &Field) -> bool {
    matches!(field.count, Count::Many | Count::Map)
}
