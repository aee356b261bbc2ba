//! What every reader and writer is given: a type, and the rules for it.

use triwire::Limits;
use triwire::internal::simd::Cpu;
use triwire_schema::mapping::Style;

use crate::Format;
use crate::compiled::CompiledPlan;
use crate::json::options::JsonOptions;

/// What a codec goes by, beside the schema.
#[derive(Clone, Copy)]
pub struct Rules {
    pub cpu: Cpu,
    pub style: Style,
    pub json: JsonOptions,
    /// Unknown data that Protobuf can hold stays in the record and is written, and the rest leaves a mark.
    pub keep_unknown: bool,
    /// Unknown data that is not kept is an error.
    pub reject_unknown: bool,
    /// Unknown data is also dropped from the messages inside bytes.
    pub scrubs: bool,
    /// The target may take a lax string that is not UTF-8. If not, the reader of text refuses it, as only
    /// that knows its line.
    pub keep_bad_text: bool,
    /// A FlatBuffer stores every number without presence.
    pub store_defaults: bool,
    pub limits: Limits,
    /// The levels of messages that are left. A message inside bytes goes on from its parent's.
    pub levels: u32,
    /// The most bytes for the input and its record, whatever the limits allow for the size. It too is handed down.
    pub budget: u64,
    /// The message lies inside another's bytes. As a FlatBuffer it has no identifier, and as the
    /// JSON of an `Any` it has `@type` among its keys.
    pub is_nested: bool,
}

/// The rules of a message that may be read from any format, and written to any.
#[derive(Clone, Copy)]
pub struct RulesByFormat {
    /// For writing, and for reading the binary formats, whose unknown data is kept or leaves a mark.
    pub binary: Rules,
    /// For reading JSON and text, in which an unknown name is an error.
    pub named: Rules,
}

/// A type to read or write, with the rules for it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub plan: &'a CompiledPlan,
    pub ty: usize,
    pub rules: &'a Rules,
}

impl Rules {
    /// For a message inside bytes, which has the given levels and budget left.
    pub fn nested(&self, levels: u32, budget: u64) -> Self {
        Self {
            levels,
            budget,
            keep_unknown: false,
            scrubs: false,
            store_defaults: false,
            is_nested: true,
            ..*self
        }
    }
}

impl RulesByFormat {
    #[inline(always)]
    pub fn new(named: Rules) -> Self {
        // JSON can hold Protobuf too, as the bytes of the overflow slot.
        let named = Rules { keep_unknown: named.reject_unknown, ..named };
        Self { binary: Rules { reject_unknown: false, ..named }, named }
    }

    #[inline(always)]
    pub fn for_reading(&self, format: Format) -> &Rules {
        if format.has_names() { &self.named } else { &self.binary }
    }
}
