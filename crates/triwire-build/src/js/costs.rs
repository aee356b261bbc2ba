//! About how many bytes V8 takes for a new object, which readers charge to the budget in the runtime's `budget.ts`.

use triwire_schema::mapping::{Count, Field, Kind, Mapping, Message, Scalar};

use super::objects::is_filled;

const OBJECT: u64 = 24;
const PROPERTY: u64 = 8;
/// With more properties than this, an object is a hash table, in which each takes [`HASHED_PROPERTY`].
const MOST_PROPERTIES: usize = 1020;
const HASHED_PROPERTY: u64 = 56;
/// The cost of a number that is not a small integer, which V8 keeps in a box on the heap.
pub const BOX: u64 = 16;
const LIST: u64 = 32;
const MAP: u64 = 56;
const BYTES: u64 = 184;
/// The ways to save memory take time, so a type uses one only if it saves at least this many bytes.
const WORTH_SAVING: u64 = 256;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// The cost of a new object and of the values that it starts with, apart from `empties`.
    pub object: u64,
    /// The cost of its empty lists, maps and bytes, if it is high enough for objects to share them, or else
    /// 0.
    pub empties: u64,
    /// Whether its constructor is wrapped in `tw.unboxed`, since boxes for all of its numbers would cost
    /// much.
    pub is_unboxed: bool,
}

/// Works out the cost of each type of the mapping.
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

/// The cost of the object alone, with room for one member of each oneof.
fn shallow(message: &Message) -> u64 {
    let count = message.fields.iter().filter(|field| field.oneof.is_none()).count();
    let each = if count > MOST_PROPERTIES { HASHED_PROPERTY } else { PROPERTY };
    OBJECT + each * count as u64 + (OBJECT + BOX) * message.oneofs.len() as u64
}

/// The cost of reading a struct. The arrays and the structs within it are charged when they are read.
pub fn of_struct(message: &Message) -> u64 {
    shallow(message) + BOX * message.fields.iter().filter(|field| may_be_boxed(field)).count() as u64
}

pub fn may_be_boxed(field: &Field) -> bool {
    let is_wide =
        |scalar| matches!(scalar, Scalar::U32 | Scalar::I64 | Scalar::U64 | Scalar::F32 | Scalar::F64);
    field.count == Count::One && matches!(field.kind, Kind::Number(number) if is_wide(number.scalar))
}
