//! Tests of the `.fbs` compiler.

mod binary;
mod binary_flatc;
mod diagnostics;
mod flatc;
mod includes;
mod limits;
mod model;
mod paths;

use std::fs;
use std::path::{Path, PathBuf};

use triwire_schema::model::{Field, Message, Model};
use triwire_schema::{Compiler, Error};

/// A schema that uses all of the language.
const TOUR: &str = include_str!("tour.fbs");

fn try_compile(text: impl AsRef<[u8]>) -> Result<Model, Error> {
    Compiler::default().compile_text("test.fbs", text.as_ref())
}

fn compile(text: &str) -> Model {
    try_compile(text).unwrap()
}

fn refusal(text: &str) -> String {
    try_compile(text).err().unwrap_or_else(|| panic!("accepted: {text}")).to_string()
}

fn message<'a>(model: &'a Model, full_name: &str) -> &'a Message {
    model.messages.iter().find(|message| message.scope.full_name == full_name).expect(full_name)
}

fn field<'a>(message: &'a Message, name: &str) -> &'a Field {
    message.fields.iter().find(|field| field.item.name == name).expect(name)
}

/// Seeded numbers below a bound.
fn dice() -> impl FnMut(usize) -> usize {
    let mut state = 1u64;
    move |bound| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    }
}

fn test_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fbs").join(name)
}

/// Valid schemas, one a line, that are at the edge of the language.
fn odd_schemas() -> impl Iterator<Item = &'static str> {
    include_str!("odd.txt").lines().chain(model::LOOKUPS.map(|(text, _)| text)).chain([TOUR])
}

/// The files in `invalid/`, each of which has one schema in each paragraph.
const TOPICS: [&str; 6] = ["syntax", "names", "fields", "defaults", "attributes", "beyond_flatc"];

fn invalid_schemas(topic: &str) -> Vec<String> {
    let text = fs::read_to_string(test_file(&format!("invalid/{topic}.fbs"))).unwrap();
    text.replace('\r', "").trim_end().split("\n\n").map(String::from).collect()
}
