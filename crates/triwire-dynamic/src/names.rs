//! What the names in a text stand for.

use foldhash::HashMap;
use triwire_schema::mapping::{Enum, Mapping, Message};

pub struct Names {
    /// For each message.
    pub fields: Vec<HashMap<String, Meaning>>,
    /// For each enum, the word of each value.
    pub values: Vec<HashMap<String, u64>>,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Its position in the message.
    Field(usize),
    Reserved,
}

impl Names {
    pub fn new(mapping: &Mapping) -> Self {
        let values = |declared: &Enum| declared.values.iter().map(|it| (it.name().into(), it.word)).collect();
        Self {
            fields: mapping.messages.iter().map(meanings).collect(),
            values: mapping.enums.iter().map(values).collect(),
        }
    }
}

/// Of two meanings of a name, the later counts.
fn meanings(message: &Message) -> HashMap<String, Meaning> {
    let fields = || message.fields.iter().zip((0..).map(Meaning::Field));
    let reserved = message.reserved_names.iter().map(|name| (name.clone(), Meaning::Reserved));
    let printed = fields().map(|(field, meaning)| (field.text_name().to_owned(), meaning));
    reserved.chain(printed).chain(fields().map(|(field, meaning)| (field.name.clone(), meaning))).collect()
}
