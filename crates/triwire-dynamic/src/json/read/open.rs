//! Reads open messages in the `plain` style.

use triwire::internal::Result;
use triwire::internal::flexbuffers;
use triwire::internal::rules::json::open::{OTHERS, Others, is_wide_number, leaves_unset};
use triwire::internal::simd::{Baseline, Isa};
use triwire_schema::mapping::Style;

use super::Reader;
use super::steps::JsonReadTable;
use crate::record::{Arena, Block};

impl<I: Isa> Reader<'_, I> {
    pub(super) fn open(&mut self, arena: &mut Arena, table: &JsonReadTable, block: Block) -> Result<()> {
        let fields = &self.plan.message(table.shape.ty as usize).fields;
        let index = fields.iter().position(|field| field.name == OTHERS).expect("that field makes it open");
        let (is_map, child) = (fields[index].is_repeated(), table.steps[index].child as usize);
        let (entries, mut text, mut separator) = (arena.start_list(), Others::default(), b'{');
        while self.input.next_member(std::mem::replace(&mut separator, b','))? {
            let (input, levels, count) = (self.input, self.levels, arena.start_list());
            if self.own_member(arena, table, block)? {
                continue;
            }
            // A list that was given up leaves its elements behind.
            arena.end_list(count)?;
            (self.input, self.levels) = (input, levels);
            if is_map {
                self.map_member(arena, child).map_err(|error| error.in_field(OTHERS))?;
            } else {
                self.input.key(Baseline, &mut Vec::new())?;
                self.skip_value()?;
                text.push(&self.input, input.position());
            }
        }
        let word = match text.finish() {
            Some(text) => {
                self.flexbuffer(arena, child, &text).map_err(|error| error.unplaced().in_field(OTHERS))?
            }
            None if arena.count(entries) == 0 => return Ok(()),
            None => arena.end_list(entries)?.word(),
        };
        self.set(arena, table, block, index, word)
    }

    /// Reads the next member, and returns true, if a field can hold it.
    fn own_member(&mut self, arena: &mut Arena, table: &JsonReadTable, block: Block) -> Result<bool> {
        let (fields, mut unescaped) = (&self.plan.message(table.shape.ty as usize).fields, Vec::new());
        let key = self.input.key(Baseline, &mut unescaped)?.window(self.input.buffer(), &unescaped).bytes();
        let Some(&index) = table.keys.get(key) else { return Ok(false) };
        let field = &fields[index as usize];
        let is_its_key = field.json_name(Style::Plain).as_bytes() == key && field.name != OTHERS;
        if !is_its_key || leaves_unset(self.input, field.is_repeated()) {
            return Ok(false);
        }
        self.input.peek();
        let at = self.input.position();
        match self.read_as_field(arena, table, block, index as usize) {
            Err(error) if is_wide_number(self.input, &error) => Ok(false),
            read => read
                .or_else(|error| self.ignore_if_unknown(error.at(at).in_field(&field.name)))
                .map(|()| true),
        }
    }

    /// A bare table of type `ty`, which holds `text` as a FlexBuffer.
    fn flexbuffer(&mut self, arena: &mut Arena, ty: usize, text: &[u8]) -> Result<u64> {
        let (table, start) = (&self.tables.messages[ty], arena.made.len());
        let block = self.enter(arena, table)?;
        let mut input = self.input.over(text);
        flexbuffers::from_json(&mut input, &mut arena.made, self.levels, &self.rules.limits)?;
        self.set(arena, table, block, 0, arena.made_since(start))?;
        self.levels += 1;
        Ok(block.into())
    }
}
