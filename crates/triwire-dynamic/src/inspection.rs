//! What the command line needs of the engine to walk damaged input by its schema, and to guess its format.

use crate::MessageType;
pub use crate::compiled::CompiledPlan;
pub use crate::envelope::Confluent;
pub use crate::flatbuffers::steps::{FlatBuffersReadStep, SlotKind, Widening, member, union_values};
pub use crate::protobuf::coding::Coding;
pub use crate::stream::outline::{fields, is_whole, starts_known};
pub use crate::stream::scrutiny::prefixes::{Frame, describe, frames, repeats_singular};

/// The plan of the type's schema, and the index of the type in it.
pub fn plan_of(ty: &MessageType) -> (&CompiledPlan, usize) {
    (&ty.plan, ty.index)
}

/// The limits that `options` have, and their JSON style if they name one.
pub fn settings_of(options: &crate::Options) -> (&crate::Limits, Option<crate::JsonStyle>) {
    (&options.limits, options.json_style)
}
