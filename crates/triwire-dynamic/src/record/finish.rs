//! What is left to do when the input ends: required fields, defaults that are filled in, and the
//! order of maps. Protobuf may complete a message in a later part, so none of it is known sooner.

use triwire::internal::Result;
use triwire::internal::rules::flatbuffers::wrong_length;
use triwire::internal::rules::json::maps::key_given_twice;
use triwire::{Error, Limits};
use triwire_schema::mapping::{Count, Field, Form, Kind, Presence};

use super::arena::Unfinished;
use super::{Block, ROOT, Record, Span};
use crate::plan::{Plan, is_filled_in};

/// What a format may leave out or repeat.
#[derive(Clone, Copy)]
pub struct Leniency {
    /// It cannot tell an empty vector from none, so a required one that is absent is empty.
    pub absent_vectors: bool,
    /// It leaves out the members of a struct that are zero.
    pub absent_members: bool,
    /// The last of a map's equal keys counts.
    pub equal_keys: bool,
}

impl Leniency {
    /// What Protobuf allows, in binary and as text.
    pub const PROTOBUF: Self = Self { absent_vectors: true, absent_members: true, equal_keys: true };
}

/// What is wrong with a field. It is small, since every message of the input may have one.
#[derive(Clone, Copy)]
enum Fault {
    Missing,
    WrongLength(u32),
    KeyTwice(Block),
    /// The default of a map's value lacks this required field.
    Incomplete(u32),
}

impl Record {
    #[inline(always)]
    pub fn finish(&mut self, plan: &Plan, root: usize, limits: &Limits, leniency: Leniency) -> Result<()> {
        self.settle(limits)?;
        if self.arena.unfinished.is_empty() { Ok(()) } else { self.finish_blocks(plan, root, leniency) }
    }

    #[inline(never)]
    fn finish_blocks(&mut self, plan: &Plan, root: usize, leniency: Leniency) -> Result<()> {
        let mut unfinished = std::mem::take(&mut self.arena.unfinished);
        unfinished.sort_unstable_by_key(|item| (item.block, item.at));
        unfinished.dedup_by_key(|item| item.block);
        let mut faults = Vec::new();
        // Children lie after their parents, and a map's entries need their keys before it is sorted.
        for &Unfinished { block, ty, at } in unfinished.iter().rev() {
            for &index in &plan.layout(ty as usize).watched {
                let finished = self.finish_field(plan, ty as usize, block, index, leniency);
                if let Some(fault) = finished.map_err(|error| error.at(at))? {
                    faults.push((block, at, index as u32, fault));
                    break;
                }
            }
        }
        self.arena.unfinished = unfinished;
        if faults.is_empty() {
            return Ok(());
        }
        // A fault counts only if its block is still part of the message, and the walk finds its path.
        self.view().visit(plan, root, ROOT, &|ty, block| match faults
            .binary_search_by(|fault| block.cmp(&fault.0))
        {
            Ok(found) => {
                let (_, at, index, fault) = faults[found];
                Err(self.explain(plan, &plan.message(ty).fields[index as usize], fault).at(at))
            }
            Err(_) => Ok(()),
        })
    }

    fn finish_field(
        &mut self,
        plan: &Plan,
        ty: usize,
        block: Block,
        index: usize,
        leniency: Leniency,
    ) -> Result<Option<Fault>> {
        let (message, layout) = (plan.message(ty), plan.layout(ty));
        let (field, cell) = (&message.fields[index], layout.cells[index]);
        let is_member = matches!(message.form, Form::Struct { .. });
        let word = match (self.arena.field(block, cell), field.count) {
            (Some(word), Count::Map) => match self.sort_map(plan, field, Span::of(word)) {
                (_, Some(entry)) if !leniency.equal_keys => return Ok(Some(Fault::KeyTwice(entry))),
                (entries, _) => entries.word(),
            },
            (Some(word), Count::Exactly(len)) => {
                return Ok(Some(Span::of(word).len)
                    .filter(|&found| found != u32::from(len))
                    .map(Fault::WrongLength));
            }
            (Some(word), count) => {
                let union = plan.union(field).filter(|_| count == Count::One);
                let none =
                    union.filter(|&(union, _)| self.view().member(plan, union, word as Block).is_none());
                let Some((union, _)) = none else { return Ok(None) };
                // A member from a newer schema satisfies a required union.
                self.arena.lacks_member = true;
                return Ok(self
                    .arena
                    .field(word as Block, plan.layout(union).unknown)
                    .is_none()
                    .then_some(Fault::Missing));
            }
            (None, Count::Map) => return Ok(None),
            (None, _) if is_member && !leniency.absent_members => return Ok(Some(Fault::Missing)),
            (None, Count::Many) if leniency.absent_vectors => 0,
            (None, _) if field.presence == Presence::Required => return Ok(Some(Fault::Missing)),
            (None, _) => {
                let fields = field.message().map_or(&[][..], |child| &plan.message(child).fields);
                if let Some(required) = fields.iter().position(|field| field.presence == Presence::Required) {
                    return Ok(Some(Fault::Incomplete(required as u32)));
                }
                self.default_value(plan, field)?
            }
        };
        self.arena.replace(layout, block, cell, None, word);
        Ok(None)
    }

    fn explain(&self, plan: &Plan, field: &Field, fault: Fault) -> Error {
        let child = field.message().unwrap_or_default();
        let error = match (fault, field.count) {
            (Fault::WrongLength(found), Count::Exactly(len)) => wrong_length(len.into(), found as usize),
            (Fault::KeyTwice(entry), _) => {
                key_given_twice().in_element(self.view().show_key(plan, child, entry.into()))
            }
            (Fault::Incomplete(index), _) => Error::missing(&plan.message(child).fields[index as usize].name),
            _ => return Error::missing(&field.name),
        };
        error.in_field(&field.name)
    }

    /// Sorts the entries, and keeps the last of equal keys. Also returns one that was not kept.
    fn sort_map(&mut self, plan: &Plan, map: &Field, list: Span) -> (Span, Option<Block>) {
        let (view, entry_type) = (self.view(), map.message().unwrap_or_default());
        let compare = |a: &u64, b: &u64| view.compare_keys(plan, entry_type, *a, *b);
        let entries = view.list(list.word());
        if entries.is_sorted_by(|a, b| compare(a, b).is_lt()) {
            return (list, None);
        }
        let (mut entries, mut dropped) = (view.by_key(plan, entry_type, entries), None);
        entries.dedup_by(|later, kept| {
            let equal = later.0 == kept.0 && compare(&later.1, &kept.1).is_eq();
            if equal {
                dropped = Some(std::mem::replace(kept, *later).1 as Block);
            }
            equal
        });
        let list = Span { len: entries.len() as u32, ..list };
        self.arena.list_mut(list).iter_mut().zip(entries).for_each(|(place, (_, entry))| *place = entry);
        (list, dropped)
    }

    /// A new message in which only the fields that are always filled in are set.
    pub fn default_block(&mut self, plan: &Plan, ty: usize) -> Result<Block> {
        let (message, layout) = (plan.message(ty), plan.layout(ty));
        let block = self.arena.block(&layout.shape)?;
        for &index in layout.watched.iter().filter(|&&index| is_filled_in(message, index)) {
            let word = self.default_value(plan, &message.fields[index])?;
            self.arena.replace(layout, block, layout.cells[index], None, word);
        }
        Ok(block)
    }

    pub fn default_value(&mut self, plan: &Plan, field: &Field) -> Result<u64> {
        let Count::Exactly(len) = field.count else {
            return if field.is_repeated() { Ok(0) } else { self.default_element(plan, &field.kind) };
        };
        let list = self.arena.allocate(len.into())?;
        for at in list.range() {
            let element = self.default_element(plan, &field.kind)?;
            self.arena.set(at as u32, element);
        }
        Ok(list.word())
    }

    fn default_element(&mut self, plan: &Plan, kind: &Kind) -> Result<u64> {
        match *kind {
            Kind::Number(number) => Ok(number.default),
            Kind::String { .. } | Kind::Bytes(_) => Ok(0),
            Kind::Message { index, .. } => self.default_block(plan, index).map(u64::from),
        }
    }
}
