//! Reads the special JSON forms of the well-known types.

use triwire::internal::Result;
use triwire::internal::rules::json::well_known::{
    AnyKeys, parse_duration, parse_field_mask, parse_timestamp,
};
use triwire::internal::simd::{Baseline, Isa};
use triwire_schema::mapping::WellKnown;

use super::Reader;
use super::steps::JsonReadTable;
use crate::Format;
use crate::json::{any_type, special_form};
use crate::record::{Arena, Block};

impl<I: Isa> Reader<'_, I> {
    pub(super) fn well_known(&mut self, arena: &mut Arena, form: WellKnown, ty: usize) -> Result<u64> {
        let (first, table) = (self.input.peek(), &self.tables.messages[ty]);
        let at = self.input.position();
        let block = self.enter(arena, table)?;
        let read = match form {
            WellKnown::Timestamp => self.time(
                arena,
                table,
                block,
                parse_timestamp,
                "an RFC 3339 time such as \"2024-05-01T12:00:00Z\"",
            ),
            WellKnown::Duration => {
                self.time(arena, table, block, parse_duration, "a duration such as \"1.5s\"")
            }
            WellKnown::FieldMask => {
                self.field_mask(arena).and_then(|paths| self.set(arena, table, block, 0, paths))
            }
            WellKnown::Any => self.any(arena, table, block),
            WellKnown::Transparent => self.only(arena, table, block, 0),
            WellKnown::Value => match first {
                b'n' => self.only(arena, table, block, 0),
                b'-' | b'0'..=b'9' => self.only(arena, table, block, 1),
                b'"' => self.only(arena, table, block, 2),
                b't' | b'f' => self.only(arena, table, block, 3),
                b'{' => self.only(arena, table, block, 4),
                b'[' => self.only(arena, table, block, 5),
                _ => Err(self.input.unexpected("a value")),
            },
        };
        read.map_err(|error| error.at(at))?;
        Ok(self.leave(arena, table, block, at))
    }

    /// Reads the value as the message's field at `index`.
    pub(super) fn only(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        index: usize,
    ) -> Result<()> {
        let word = self.general_value(arena, table, &table.steps[index])?;
        self.set(arena, table, block, index, word)
    }

    pub(super) fn set(
        &self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        index: usize,
        word: u64,
    ) -> Result<()> {
        arena.insert(self.plan, &table.frame, block, &table.steps[index].cell, word)
    }

    fn text(&mut self) -> Result<Vec<u8>> {
        let mut unescaped = Vec::new();
        let text = self.input.string(Baseline, &mut unescaped)?;
        Ok(text.window(self.input.buffer(), &unescaped).bytes().to_vec())
    }

    fn time(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        parse: fn(&[u8]) -> Option<(i64, i32)>,
        form: &str,
    ) -> Result<()> {
        let start = self.input;
        let (seconds, nanos) = parse(&self.text()?).ok_or_else(|| start.wrong_type(form))?;
        self.set(arena, table, block, 0, seconds as u64)?;
        self.set(arena, table, block, 1, nanos as u64)
    }

    fn field_mask(&mut self, arena: &mut Arena) -> Result<u64> {
        let (start, text, list) = (self.input, self.text()?, arena.start_list());
        for path in parse_field_mask(&String::from_utf8_lossy(&text)) {
            let path = path.ok_or_else(|| start.wrong_type("paths in lowerCamel, with commas between"))?;
            let word = arena.make(path.as_bytes());
            arena.push(word);
        }
        Ok(arena.end_list(list)?.word())
    }

    /// Its type may come last, so it takes one pass to find that and another to read the rest.
    fn any(&mut self, arena: &mut Arena, table: &JsonReadTable, block: Block) -> Result<()> {
        let (start, brackets) = (self.input.position(), self.brackets());
        let keys = AnyKeys::find(&mut self.walk.input, brackets, &self.rules.limits)?;
        let Some(url) = &keys.url else { return Ok(()) };
        let (ty, end) = (any_type(self.plan, url)?, self.input.position());
        let is_special = special_form(self.plan, ty, self.rules.style).is_some();
        self.walk.input.seek(if is_special { keys.value_at(!self.rules.reject_unknown)? } else { start });
        let (content, url) = (self.inside(arena, ty, Format::Protobuf)?, arena.make(url));
        self.input.seek(end);
        self.set(arena, table, block, 0, url)?;
        self.set(arena, table, block, 1, content)
    }
}
