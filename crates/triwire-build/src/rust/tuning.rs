//! Which types get which form of the Protobuf codecs. None of this changes a result.

use triwire_schema::mapping::{Count, Field, Form, Kind, Mapping, Message};

/// What has been decided for each type of the mapping.
pub struct Tuning {
    /// Whether the type is used only as one of many members of a union or a oneof.
    pub is_rare: Vec<bool>,
    pub weights: Vec<Weight>,
}

impl Tuning {
    pub fn new(mapping: &Mapping) -> Self {
        Self { is_rare: rare_types(mapping), weights: weights(mapping) }
    }
}

/// Whether every field of a type is a number of a fixed width.
pub fn is_fixed(message: &Message) -> bool {
    message.fields.iter().all(|field| field.kind.fixed_width().is_some())
}

/// Whether a type has only single numbers, which together take under 128 bytes.
pub fn is_flat(message: &Message) -> bool {
    let most = |field: &Field| {
        let tag = (field.number_in_tag()?.checked_ilog2()? + 4).div_ceil(7);
        let is_number = field.count == Count::One && matches!(field.kind, Kind::Number(_));
        is_number.then(|| tag + field.kind.fixed_width().unwrap_or(10))
    };
    message.form != Form::MessageSet
        && message.fields.iter().map(most).sum::<Option<u32>>().is_some_and(|bytes| bytes < 128)
}

/// How much code a type's codecs take, together with those of the types within it.
#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    Light,
    /// The type is light itself, but lies within a heavy one.
    WithinHeavy,
    /// The code is too large to have a second copy.
    Heavy,
}

fn weights(mapping: &Mapping) -> Vec<Weight> {
    let heavy: Vec<_> = (0..mapping.messages.len()).filter(|&ty| is_heavy(mapping, ty)).collect();
    let within = mapping.reachable(heavy.iter().copied(), Field::message).into_iter();
    let mut weights: Vec<_> =
        within.map(|is_within| if is_within { Weight::WithinHeavy } else { Weight::Light }).collect();
    heavy.into_iter().for_each(|ty| weights[ty] = Weight::Heavy);
    weights
}

/// Whether a type and those within it have so many fields that a second copy of their code would pass 100 kB.
fn is_heavy(mapping: &Mapping, ty: usize) -> bool {
    const MOST_FIELDS: usize = 160;
    let (mut within, mut fields, mut next) = (vec![ty], 0, 0);
    while let Some(message) = within.get(next).map(|&ty| &mapping.messages[ty]) {
        (fields, next) = (fields + message.fields.len(), next + 1);
        if fields > MOST_FIELDS {
            return true;
        }
        for child in message.fields.iter().filter_map(Field::message) {
            if !within.contains(&child) {
                within.push(child);
            }
        }
    }
    false
}

fn rare_types(mapping: &Mapping) -> Vec<bool> {
    const MANY: usize = 16;
    let mut is_rare = vec![None; mapping.messages.len()];
    for message in &mapping.messages {
        let mut members = vec![0; message.oneofs.len()];
        message.fields.iter().filter_map(|field| field.oneof).for_each(|oneof| members[oneof] += 1);
        for field in &message.fields {
            if let Some(child) = field.message() {
                *is_rare[child].get_or_insert(true) &= field.oneof.is_some_and(|oneof| members[oneof] > MANY);
            }
        }
    }
    is_rare.into_iter().map(|is_rare| is_rare == Some(true)).collect()
}
