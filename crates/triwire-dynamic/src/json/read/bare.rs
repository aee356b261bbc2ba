//! Reads the messages that the `plain` style shows as the bare value of one field.

use triwire::internal::Result;
use triwire::internal::rules::json::choice;
use triwire::internal::simd::Isa;
use triwire_schema::mapping::{Bare, Content};

use super::Reader;
use crate::record::Arena;

impl<I: Isa> Reader<'_, I> {
    pub(super) fn bare(&mut self, arena: &mut Arena, form: Bare, ty: usize) -> Result<u64> {
        self.input.peek();
        let (table, fields) = (&self.tables.messages[ty], &self.plan.message(ty).fields);
        let (at, block) = (self.input.position(), self.enter(arena, table)?);
        let read = match form {
            Bare::Collection => self.read_as_field(arena, table, block, 0),
            Bare::Open => self.open(arena, table, block),
            _ if self.input.eat_null() => Ok(()),
            Bare::Choice => {
                let find = |number| fields.iter().position(|field| field.number == Some(number));
                choice::member(self.input, find)
                    .and_then(|index| self.read_as_field(arena, table, block, index))
            }
            Bare::FlexBuffer if self.rules.json.is_hex(&fields[0]) => {
                self.read_as_field(arena, table, block, 0)
            }
            Bare::FlexBuffer => self
                .flatc_bytes(arena, &fields[0], Content::FlexBuffer)
                .and_then(|word| self.set(arena, table, block, 0, word)),
        };
        read.map_err(|error| error.at(at))?;
        Ok(self.leave(arena, table, block, at))
    }
}
