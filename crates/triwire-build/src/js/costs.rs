//! About how many bytes V8 takes for a new object, which readers charge to the budget in the runtime's `budget.ts`.

use triwire_schema::mapping::{Count, Field, Kind, Mapping, Message, Scalar};

use super::objects::is_filled;

const OBJECT: u64 = 24;
const PROPERTY: u64 = 8;
/// With more properties than this, an object is a hash table, in which each takes [`HASHED_PROPERTY`].
const MOST_PROPERTIES: usize = 1020;
const HASHED_PROPERTY: u64 = 56;
/// A number that is no small integer.
pub const BOX: u64 = 16;
const LIST: u64 = 32;
const MAP: u64 = 56;
const BYTES: u64 = 184;
/// A type is not worth a saving of less.
const WORTH_SAVING: u64 = 256;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// The object, with all that it is filled with apart from `empties`.
    pub object: u64,
    /// Its empty lists, maps and bytes, if they take so much that objects may share them. Otherwise 0.
    pub empties: u64,
    /// It has so many numbers which may need a box that V8 is kept from boxing them all once one does.
    pub is_unboxed: bool,
}

/// For each type.
pub fn costs(mapping: &Mapping) -> Vec<Cost> {
    let mut known = vec![Cost::default(); mapping.messages.len()];
    (0..known.len()).map(|ty| cost(mapping, ty, &mut known)).collect()
}

fn cost(mapping: &Mapping, ty: usize, known: &mut [Cost]) -> Cost {
    if known[ty].object != 0 {
        return known[ty];
    }
    let message = &mapping.messages[ty];
    let (mut object, mut empties, mut boxes) = (shallow(message), 0, 0);
    for field in message.fields.iter().filter(|field| is_filled(message, field)) {
        let mut inner = || field.message().map_or(0, |inner| cost(mapping, inner, known).object);
        match (field.count, &field.kind) {
            (Count::Exactly(len), _) => object += LIST + BOX + u64::from(len) * (PROPERTY + inner()),
            (Count::Many, _) => empties += LIST,
            (Count::Map, _) => empties += MAP,
            (Count::One, Kind::Bytes(_)) => empties += BYTES,
            (Count::One, _) if may_be_boxed(field) => boxes += BOX,
            (Count::One, _) => object += inner(),
        }
    }
    let is_unboxed = boxes >= WORTH_SAVING && !message.is_struct();
    let shared = if empties >= WORTH_SAVING { empties } else { 0 };
    object += empties - shared + if is_unboxed { 0 } else { boxes };
    known[ty] = Cost { object, empties: shared, is_unboxed };
    known[ty]
}

/// The object alone, with a place for one member of each oneof.
fn shallow(message: &Message) -> u64 {
    let count = message.fields.iter().filter(|field| field.oneof.is_none()).count();
    let each = if count > MOST_PROPERTIES { HASHED_PROPERTY } else { PROPERTY };
    OBJECT + each * count as u64 + (OBJECT + BOX) * message.oneofs.len() as u64
}

/// A struct that is read whole, without the arrays and the structs in it, which are charged when they are read.
pub fn of_struct(message: &Message) -> u64 {
    shallow(message) + BOX * message.fields.iter().filter(|field| may_be_boxed(field)).count() as u64
}

pub fn may_be_boxed(field: &Field) -> bool {
    let is_wide =
        |scalar| matches!(scalar, Scalar::U32 | Scalar::I64 | Scalar::U64 | Scalar::F32 | Scalar::F64);
    field.count == Count::One && matches!(field.kind, Kind::Number(number) if is_wide(number.scalar))
}
