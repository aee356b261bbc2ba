//! Keeps data that the schema lacks in the message that owns it, as Protobuf, whatever format it came in.

use triwire::internal::Result;
use triwire::internal::protobuf::{Tag, Value, Writer, wire};
use triwire::internal::simd::Baseline;
use triwire::{Error, Limits};
use triwire_schema::mapping::Field;

use super::write;
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::plan::Layout;
use crate::record::{Arena, Block, Span, View};
use crate::unknown::undeclared_error;

/// The message that is being read.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub plan: &'a CompiledPlan,
    pub rules: &'a Rules,
    pub ty: usize,
    pub block: Block,
}

impl<'a> Owner<'a> {
    pub fn layout(&self) -> &'a Layout {
        self.plan.layout(self.ty)
    }

    /// Adds an unknown field, whose Protobuf encoding `encoded` gives.
    pub fn add_unknown(
        &self,
        arena: &mut Arena,
        encoded: impl FnOnce(&mut Arena) -> u64,
        error: impl FnOnce() -> Error,
    ) -> Result<()> {
        if !self.rules.keep_unknown {
            return self.rules.drop_unknown(error);
        }
        let field = encoded(arena);
        arena.add_unknown(self.layout(), self.block, field)
    }

    /// Whether `field` can hold `word`. A number that its closed enum lacks is an unknown field.
    pub fn accepts(&self, arena: &mut Arena, field: &Field, word: u64) -> Result<bool> {
        if !self.plan.is_undeclared(field, word) {
            return Ok(true);
        }
        let error = || undeclared_error(self.plan, field, word);
        let encoded = encode(field, wire::VARINT, |value| value.varint(Baseline, word))?;
        self.add_unknown(arena, |arena| arena.make(&encoded), error).map(|()| false)
    }

    /// Whether the map `field` can hold `entry`, whose text is in `bytes`. An entry with a value that
    /// its closed enum lacks is an unknown field as a whole.
    pub fn accepts_entry(&self, arena: &mut Arena, field: &Field, entry: u64, bytes: &[u8]) -> Result<bool> {
        let (plan, ty) = (self.plan, field.message().unwrap_or_default());
        let (value, word) =
            (&plan.message(ty).fields[1], arena.field(entry as Block, plan.layout(ty).cells[1]));
        let Some(word) = word.filter(|&word| plan.is_undeclared(value, word)) else { return Ok(true) };
        // The entry points at no other words, so it can be written as the root of the words that start with it.
        let (view, mut body) = (View { bytes, words: &arena.words()[entry as usize..] }, Vec::new());
        write::root(Baseline, &Job { plan, ty, rules: self.rules }, &view, &mut body, false)?;
        let encoded = encode(field, wire::LENGTH, |value| value.bytes(Baseline, body[..].into()))?;
        self.add_unknown(arena, |arena| arena.make(&encoded), || undeclared_error(plan, value, word))?;
        Ok(false)
    }

    /// The elements of a new list that `field` accepts.
    pub fn accepted(&self, arena: &mut Arena, field: &Field, list: Span) -> Result<Span> {
        if self.plan.closed_enum(field).is_none() {
            return Ok(list);
        }
        arena.retain(list, |arena, word| self.accepts(arena, field, word))
    }
}

/// Encodes the tag of `field`, followed by what `value` writes.
fn encode(field: &Field, wire_type: u32, value: impl FnOnce(Value<'_, '_>)) -> Result<Vec<u8>> {
    let mut encoded = Vec::new();
    let mut writer = Writer::new(&mut encoded);
    value(writer.field(Tag::new(field.number.unwrap_or_default(), wire_type)));
    writer.finish(None, &Limits::new())?;
    drop(writer);
    Ok(encoded)
}
