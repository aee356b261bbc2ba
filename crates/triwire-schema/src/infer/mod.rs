//! Works out a schema from JSON, or from a JSON Schema.
//!
//! `sample` and `json_schema` fill a graph of `shapes`. `maps` and `twins` simplify it, `types` chooses a
//! type for each shape, which gives a `draft`, `names` names its parts, and `print` writes the schema.

mod draft;
mod json;
mod json_schema;
mod maps;
mod names;
mod print;
mod sample;
mod shapes;
mod twins;
mod types;

use triwire::{Error, Limits, Result};

use self::json::Json;
use self::shapes::{ShapeId, Shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Proto,
    Fbs,
}

/// What is known so far of the JSON that a schema must hold.
pub struct Inference {
    shapes: Shapes,
    root: ShapeId,
    limits: Limits,
    is_sample: bool,
    first_is_json_schema: Option<bool>,
}

impl Inference {
    /// For a sample, to which [`Inference::add`] adds values.
    pub fn new(limits: Limits) -> Self {
        let mut shapes = Shapes::default();
        Self { root: shapes.new_shape(), shapes, limits, is_sample: true, first_is_json_schema: None }
    }

    pub fn add(&mut self, text: &[u8]) -> Result<()> {
        let value = Json::parse(text, &self.limits)?;
        sample::absorb(&mut self.shapes, self.root, &value);
        self.shapes.check_size()?;
        self.first_is_json_schema.get_or_insert_with(|| json_schema::is_one(&value));
        Ok(())
    }

    /// Whether the first value that was added is by all appearances a JSON Schema, and not data.
    pub fn starts_with_json_schema(&self) -> bool {
        self.first_is_json_schema == Some(true)
    }

    pub fn of_json_schema(text: &[u8], limits: Limits) -> Result<Self> {
        let mut shapes = Shapes::default();
        let root = json_schema::describe(&mut shapes, &Json::parse(text, &limits)?)?;
        Ok(Self { shapes, root, limits, is_sample: false, first_is_json_schema: None })
    }

    /// If the sample is arrays of objects, takes those objects for the sample.
    pub fn unwrap_records(&mut self) {
        let root = &self.shapes[self.root];
        let elements = root.array.filter(|&id| root.kinds() == 1 && self.shapes[id].is_only_object());
        self.root = elements.unwrap_or(self.root);
    }

    /// The text of a schema whose root type is `Root`.
    pub fn schema(mut self, language: Language) -> Result<String> {
        if language == Language::Fbs && self.shapes.has_nul_key {
            return Err(Error::invalid(
                "a key has a NUL character, which neither a table nor a FlexBuffer can hold; a .proto can",
            ));
        }
        if self.is_sample {
            maps::find(&mut self.shapes, self.root);
        }
        twins::merge(&mut self.shapes, self.root, self.is_sample);
        // `google.protobuf.Value` rounds large integers. It serves only where a sample has shown no value.
        let anything = (!self.is_sample && language == Language::Proto).then(|| self.shapes.anything());
        let root = anything.filter(|_| self.shapes[self.root].kinds() == 0).unwrap_or(self.root);
        let messages = types::choose(&self.shapes, root, anything, language);
        Ok(print::schema(&messages, language))
    }
}
