//! Works out a schema from JSON, or from a JSON Schema.
//!
//! `sample` or `json_schema` fills a graph of `shapes`. `maps` and `twins` simplify that of a sample, `types`
//! chooses a type for each shape, which gives a `draft`, `names` names its parts, and `print` writes the schema.

mod draft;
mod json_schema;
mod maps;
mod names;
mod print;
mod sample;
mod shapes;
mod twins;
mod types;

use triwire::internal::Result;
use triwire::{Error, Limits};

pub use self::json_schema::JsonSchema;
use self::sample::Sampler;
use self::shapes::{ObjectId, ShapeId, Shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Proto,
    Fbs,
}

/// What becomes of a number that no double holds, in a sample and under the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Refused,
    Allowed,
}

/// What is known so far of a sample.
pub struct Inference {
    sampler: Sampler,
    /// Reads each value of [`Inference::add`] first, so that a bad one leaves no trace in `sampler`.
    trial: Option<Sampler>,
    limits: Limits,
    rounding: Rounding,
}

impl Inference {
    pub fn new(limits: Limits, rounding: Rounding) -> Self {
        Self { sampler: Sampler::new(limits, rounding == Rounding::Refused), trial: None, limits, rounding }
    }

    /// Adds one value. After an error, all is as it was.
    pub fn add(&mut self, text: &[u8]) -> Result<()> {
        let mut trial = self.trial.take().unwrap_or_else(|| Self::new(self.limits, self.rounding).sampler);
        trial.value(text)?;
        self.trial = Some(trial);
        self.sampler.value(text)
    }

    /// Adds a piece of a sequence of values, which may be cut anywhere, and returns how much of it was used. The
    /// next piece must start with the rest. An error is final.
    pub fn add_piece(&mut self, text: &[u8], is_last: bool) -> Result<usize> {
        self.sampler.piece(text, is_last)
    }

    /// How many values were added.
    pub fn count(&self) -> u64 {
        self.sampler.values
    }

    /// Whether the sample is one object with the keys of a JSON Schema, so that [`JsonSchema::is_json_schema`] may hold.
    pub fn may_be_json_schema(&self) -> bool {
        let Sampler { shapes, root, values, .. } = &self.sampler;
        let has_keys =
            |object: ObjectId| json_schema::has_telling_keys(|key| shapes[object].field(key).is_some());
        *values == 1 && shapes[*root].object.is_some_and(has_keys)
    }

    /// If the sample is arrays of objects, takes those objects for the sample.
    pub fn unwrap_records(&mut self) {
        let Sampler { shapes, root, .. } = &mut self.sampler;
        let elements =
            shapes[*root].array.filter(|&id| shapes[*root].kinds() == 1 && shapes[id].is_only_object());
        *root = elements.unwrap_or(*root);
    }

    /// The text of a schema whose root type is `Root`.
    pub fn schema(self, language: Language) -> Result<String> {
        let Sampler { mut shapes, root, .. } = self.sampler;
        if language == Language::Fbs && shapes.has_nul_key {
            return Err(Error::invalid(
                "a key has a NUL character, which neither a table nor a FlexBuffer can hold; a .proto can",
            ));
        }
        maps::find(&mut shapes, root);
        twins::merge(&mut shapes, root);
        Ok(written(shapes, root, language, self.rounding))
    }
}

fn written(mut shapes: Shapes, root: ShapeId, language: Language, rounding: Rounding) -> String {
    let anything = shapes.anything();
    let root = if shapes[root].kinds() == 0 { anything } else { root };
    print::schema(&types::choose(&shapes, root, anything, language), language, rounding)
}
