//! Reads the special JSON forms of the well-known types.

use triwire::internal::Result;
use triwire::internal::rules::json::any::AnyObject;
use triwire::internal::rules::json::well_known as rules;
use triwire::internal::simd::Isa;
use triwire_schema::mapping::WellKnown;

use super::Reader;
use super::steps::JsonReadTable;
use crate::Format;
use crate::json::{any_type, special_form};
use crate::record::{Arena, Block};

impl<I: Isa> Reader<'_, I> {
    pub(super) fn well_known(&mut self, arena: &mut Arena, form: WellKnown, ty: usize) -> Result<u64> {
        self.input.peek();
        let (at, table) = (self.input.position(), &self.tables.messages[ty]);
        let block = self.enter(arena, table)?;
        self.well_known_fields(arena, form, table, block).map_err(|error| error.at(at))?;
        Ok(self.leave(arena, table, block, at))
    }

    fn well_known_fields(
        &mut self,
        arena: &mut Arena,
        form: WellKnown,
        table: &JsonReadTable,
        block: Block,
    ) -> Result<()> {
        let time = |(seconds, nanos): (i64, i32)| [seconds as u64, nanos as u64];
        let [first, second] = match form {
            WellKnown::Timestamp => time(rules::read_timestamp(&mut self.input)?),
            WellKnown::Duration => time(rules::read_duration(&mut self.input)?),
            WellKnown::Any => match AnyObject::scan(self)? {
                Some(object) => self.url_and_content(arena, &object)?,
                None => return Ok(()),
            },
            WellKnown::FieldMask => {
                let paths = self.field_mask(arena)?;
                return self.set(arena, table, block, 0, paths);
            }
            WellKnown::Transparent => return self.read_as_field(arena, table, block, 0),
            WellKnown::Value => {
                let member = rules::value_member(&mut self.input)?;
                return self.read_as_field(arena, table, block, member);
            }
        };
        self.set(arena, table, block, 0, first)?;
        self.set(arena, table, block, 1, second)
    }

    fn field_mask(&mut self, arena: &mut Arena) -> Result<u64> {
        let list = arena.start_list();
        rules::read_field_mask(&mut self.input, |path| {
            let word = arena.make(path.as_bytes());
            arena.push(word);
        })?;
        Ok(arena.end_list(list)?.word())
    }

    /// The words for the two fields of an `Any`.
    fn url_and_content(&mut self, arena: &mut Arena, object: &AnyObject) -> Result<[u64; 2]> {
        let ty = any_type(self.plan, &object.url)?;
        let at = object
            .content_at(special_form(self.plan, ty, self.rules.style).is_some(), self.ignore_unknown)?;
        self.input.seek(at);
        let content = self.inside(arena, ty, Format::Protobuf)?;
        self.input.seek(object.end);
        Ok([arena.make(&object.url), content])
    }
}
