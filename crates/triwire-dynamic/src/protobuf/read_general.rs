//! Reads any Protobuf field in any form, from the mapping itself: groups, either packing, closed
//! enums, MessageSet items, unknown fields, and the fields of very wide messages.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::mem::window::Window;
use triwire::internal::protobuf::message_set::{self, Item};
use triwire::internal::protobuf::{Reader as Input, wire};
use triwire::internal::rules::protobuf::check_overflow_number;
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, call};
use triwire_schema::mapping::{Field, Form, Kind};

use super::coding::Coding;
use super::owner::Owner;
use super::read::Reader;
use super::read_steps::ProtobufReadSteps;
use crate::plan::Cell;
use crate::record::{Arena, Block, Span, span};
use crate::unknown::undeclared_error;

/// A field that is being read, and where its tag is.
#[derive(Clone, Copy)]
struct FoundField<'a> {
    owner: Owner<'a>,
    field: &'a Field,
    cell: Cell,
    at: u32,
}

impl<'a, I: Isa> Reader<'a, I> {
    /// Reads the field that `rest` starts with, and returns the position after it.
    #[inline(never)]
    pub(super) fn general_field(
        &mut self,
        arena: &mut Arena,
        table: &ProtobufReadSteps,
        rest: Range<u32>,
        block: Block,
    ) -> Result<u32> {
        let (at, ty) = (rest.start, table.shape.ty as usize);
        let mut input = Input::new(self.buffer, rest);
        let tag = input.tag()?;
        let (found, owner) =
            (self.find(table, tag >> 3), Owner { plan: self.plan, rules: self.rules, ty, block });
        let fits = |field: &Field| {
            let is_packable = field.is_repeated() && matches!(field.kind, Kind::Number(_));
            tag & 7 == field.kind.wire_type() || tag & 7 == wire::LENGTH && is_packable
        };
        if let Some((field, cell)) = found.filter(|(field, _)| fits(field)) {
            let found = FoundField { owner, field, cell, at };
            let read = if field.is_repeated() { Self::elements } else { Self::single };
            let read = read(self, arena, &mut input, tag, found);
            read.map_err(|error| error.at(at).in_field(&field.name))?;
            return Ok(input.position());
        }
        let content = input;
        input.skip(tag, at, self.levels, &self.rules.limits)?;
        let is_item = tag == message_set::START && self.plan.message(ty).form == Form::MessageSet;
        if is_item && self.item(arena, table, content, block)? {
            return Ok(input.position());
        }
        if found.is_none() && self.plan.is_selection(ty) {
            self.displace_rivals(arena, owner, tag, content)?;
        } else {
            let name = &self.plan.message(ty).full_name;
            let error = || match found {
                Some((field, _)) => Error::unknown(format_args!(
                    "field {} has wire type {}, which does not suit it",
                    tag >> 3,
                    tag & 7
                ))
                .in_field(&field.name),
                None => Error::unknown(format_args!(
                    "unknown field number {}: `{name}` has no such field",
                    tag >> 3
                )),
            };
            owner.add_unknown(arena, |_| span(at..input.position()), || error().at(at))?;
        }
        Ok(input.position())
    }

    /// A member of a oneof replaces the earlier ones, even if a selection leaves it out. `value` is what follows `tag`.
    fn displace_rivals(
        &self,
        arena: &mut Arena,
        owner: Owner<'_>,
        tag: u32,
        mut value: Input<'_>,
    ) -> Result<()> {
        let left_out = self.plan.left_out(owner.ty);
        let found =
            left_out.binary_search_by_key(&Some(tag >> 3), |field| field.number).map(|at| &left_out[at]);
        if let Ok(field @ &Field { oneof: Some(oneof), .. }) = found
            && tag & 7 == field.wire_type()
            && !(self.plan.closed_enum(field).is_some()
                && self.plan.is_undeclared(field, Coding::Int32.decode(value.small_varint(Baseline)?)?))
        {
            arena.clear_oneof(owner.layout(), owner.block, oneof);
        }
        Ok(())
    }

    /// Reads the fields that a FlatBuffer keeps as Protobuf, into the block of their table.
    pub fn overflow(
        &mut self,
        arena: &mut Arena,
        ty: usize,
        mut rest: Range<u32>,
        block: Block,
    ) -> Result<()> {
        let table = &self.tables[ty];
        while !rest.is_empty() {
            let number = Input::new(self.buffer, rest.clone()).tag()? >> 3;
            check_overflow_number(number, rest.start)?;
            if let Some((field, cell)) = self.find(table, number) {
                arena
                    .check_oneof(self.plan, ty, block, cell)
                    .map_err(|error| error.at(rest.start).in_field(&field.name))?;
            }
            rest.start = self.general_field(arena, table, rest.clone(), block)?;
        }
        Ok(())
    }

    fn find(&self, table: &ProtobufReadSteps, number: u32) -> Option<(&'a Field, Cell)> {
        self.plan.numbered(table.shape.ty as usize, number)
    }

    fn single(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        found: FoundField<'_>,
    ) -> Result<()> {
        let FoundField { owner, field, cell, .. } = found;
        let word = self.value(arena, input, tag, field, arena.field(owner.block, cell))?;
        // The map decides what becomes of an entry whose value is unknown.
        if self.plan.message(owner.ty).form == Form::MapEntry || owner.accepts(arena, field, word)? {
            arena.replace(owner.layout(), owner.block, cell, field.oneof, word);
        }
        Ok(())
    }

    fn elements(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        found: FoundField<'_>,
    ) -> Result<()> {
        let FoundField { owner, field, cell, at } = found;
        let list = match field.kind {
            Kind::Number(number) if tag & 7 == wire::LENGTH => {
                call!(self.packed(&mut *arena, Coding::of(&number), span(input.delimited()?)))?
            }
            Kind::Number(_) => self.run(arena, input, tag, field, None)?,
            Kind::Message { index, .. } if self.plan.has_closed_values(index) => {
                let entry = self.value(arena, input, tag, field, None)?;
                let (value, value_cell) =
                    (&self.plan.message(index).fields[1], self.plan.layout(index).cells[1]);
                // An entry whose value the enum lacks is unknown as a whole.
                return match arena
                    .field(entry as Block, value_cell)
                    .filter(|&word| self.plan.is_undeclared(value, word))
                {
                    Some(word) => owner.add_unknown(
                        arena,
                        |_| span(at..input.position()),
                        || undeclared_error(self.plan, value, word),
                    ),
                    None => arena.append(owner.layout(), owner.block, cell, entry),
                };
            }
            _ => {
                let list = self.run(arena, input, tag, field, arena.field(owner.block, cell))?;
                arena.replace(owner.layout(), owner.block, cell, None, list);
                return Ok(());
            }
        };
        let list = owner.accepted(arena, field, Span::of(list))?;
        arena.extend(owner.layout(), owner.block, cell, list)
    }

    fn value(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        field: &Field,
        earlier: Option<u64>,
    ) -> Result<u64> {
        match field.kind {
            Kind::Number(number) => Coding::of(&number).decode(match tag & 7 {
                wire::FIXED32 => input.fixed32()?.into(),
                wire::FIXED64 => input.fixed64()?,
                _ => input.small_varint(Baseline)?,
            }),
            Kind::String { lax } => call!(self.string(&mut *arena, input, lax)),
            Kind::Bytes(_) => input.delimited().map(span),
            Kind::Message { index, group: false } => {
                call!(self.message(
                    arena,
                    index as u32,
                    span(input.delimited()?),
                    earlier.map(|block| block as Block)
                ))
            }
            Kind::Message { index, group: true } => {
                self.group(arena, input, tag, &self.tables[index], earlier)
            }
        }
    }

    #[inline(always)]
    fn string(&self, arena: &mut Arena, input: &mut Input<'_>, lax: bool) -> Result<u64> {
        if !lax {
            return input.string(self.isa).map(span);
        }
        let range = input.delimited()?;
        arena.has_bad_text |= !Window::new(self.buffer, range.clone()).is_utf8(self.isa);
        Ok(span(range))
    }

    /// Reads elements for as long as `tag` repeats, and returns the list of `earlier` and these.
    fn run(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        field: &Field,
        earlier: Option<u64>,
    ) -> Result<u64> {
        let (list, earlier) = (arena.start_list(), Span::of(earlier.unwrap_or(0)));
        loop {
            let position = earlier.len as usize + arena.count(list);
            let word =
                self.value(arena, input, tag, field, None).map_err(|error| error.in_element(position))?;
            arena.push(word);
            if !input.eat_tag(tag) {
                let list = arena.end_list(list)?;
                return arena.join(earlier, list).map(Span::word);
            }
        }
    }

    fn group(
        &mut self,
        arena: &mut Arena,
        input: &mut Input<'a>,
        tag: u32,
        table: &ProtobufReadSteps,
        earlier: Option<u64>,
    ) -> Result<u64> {
        let start = input.position();
        let block = earlier.map_or_else(|| arena.block(&table.shape), |block| Ok(block as Block))?;
        self.descend(start)?;
        loop {
            let rest = input.rest();
            if rest.is_empty() {
                return Err(Input::unclosed_group(tag, rest.start));
            }
            if input.tag()? == tag + 1 {
                break;
            }
            *input =
                Input::new(self.buffer, self.general_field(arena, table, rest.clone(), block)?..rest.end);
        }
        self.levels += 1;
        arena.close(&table.shape, block, start);
        Ok(block.into())
    }

    /// Reads a well-formed MessageSet item, if it holds only one number that the set knows and one message.
    fn item(
        &mut self,
        arena: &mut Arena,
        table: &ProtobufReadSteps,
        input: Input<'a>,
        block: Block,
    ) -> Result<bool> {
        let Some(Item { number, body, .. }) = Item::read(input) else { return Ok(false) };
        let found = number.try_into().ok().and_then(|number| self.find(table, number));
        let Some((field, cell)) = found else { return Ok(false) };
        let Some(child) = field.message() else { return Ok(false) };
        let earlier = arena.field(block, cell).map(|block| block as Block);
        let word = call!(self.message(&mut *arena, child as u32, span(body), earlier));
        let word = word.map_err(|error| error.in_field(&field.name))?;
        arena.replace(self.plan.layout(table.shape.ty as usize), block, cell, None, word);
        Ok(true)
    }
}
