//! The words of a record, as a reader builds them.

use foldhash::HashMap;
use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::json::Text;
use triwire::internal::mem::growth;
use triwire::internal::rules::flatbuffers::second_member;
use triwire::internal::rules::json::keys::given_twice;

use super::{Block, Cells, Span, span};
use crate::plan::{BlockShape, Cell, Layout, Plan};

/// Words beyond the last that may be handed out, so that every block has its [`Cells`].
const SLACK: usize = size_of::<Cells>() / 8;

/// A list of up to so many elements is copied with no branch on its length.
const FEW: usize = 16;

/// A list of more than this many numbers is charged for the size of their type, and not for eight bytes each.
const MANY: u32 = 1024;

/// Words are handed out in order and never freed. Reuse costs nothing: only presence words are
/// cleared, and no other word is looked at unless its bit is set.
#[derive(Clone, Default)]
pub struct Arena {
    words: Vec<u64>,
    top: usize,
    /// How far `top` may go without growth or a look at the budget.
    room: usize,
    /// The budget, in bytes.
    budget: u64,
    /// How much of that discount long lists of numbers may still get. Without this bound, a FlatBuffer that shares one
    /// list many times would get it at every visit.
    credit: u64,
    limits: Limits,
    /// The elements of the lists that are being read, innermost last.
    pending: Vec<u64>,
    pending_len: u32,
    /// The capacity of each list that has more than its length, by its start.
    capacities: HashMap<u32, u32>,
    /// Text that the input does not hold as it is. It will lie at `made_at` in the record's bytes.
    pub made: Vec<u8>,
    pub(super) made_at: u32,
    pub(super) unfinished: Vec<Unfinished>,
    /// Whether a lax string is not UTF-8.
    pub has_bad_text: bool,
    /// Whether any block has been given data that the schema lacks.
    pub has_unknown: bool,
    /// Whether a required union holds only a member that the schema lacks.
    pub lacks_member: bool,
}

/// A block that may lack a field, or that holds an unsorted map.
#[derive(Clone, Copy)]
pub struct Unfinished {
    pub block: Block,
    pub ty: u32,
    /// Where it is in the input.
    pub at: u32,
}

impl Arena {
    /// Empties it, for a record of `bytes` bytes.
    #[inline(always)]
    pub fn reset(&mut self, bytes: usize, budget: u64, limits: &Limits) {
        (self.top, self.made_at, self.has_bad_text, self.limits) = (0, bytes as u32, false, *limits);
        (self.credit, self.has_unknown, self.lacks_member) = (8 * bytes as u64, false, false);
        self.set_budget(budget);
        self.pending_len = 0;
        self.made.clear();
        self.unfinished.clear();
        // Clearing a map is a call, even if it is empty.
        if !self.capacities.is_empty() {
            self.capacities.clear();
        }
    }

    /// Leaves it with no root. It must be reset before it gets one.
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        (self.top, self.has_bad_text, self.has_unknown, self.lacks_member) = (0, false, false, false);
    }

    #[inline(always)]
    pub fn set_budget(&mut self, budget: u64) {
        self.budget = budget;
        self.room = (self.words.len().saturating_sub(SLACK) as u64).min(budget / 8) as usize;
    }

    /// Gives each of its buffers room for so many `bytes`.
    pub fn reserve(&mut self, bytes: usize) {
        self.words.reserve(bytes / 8);
        self.pending.reserve(bytes / 8);
        self.made.reserve(bytes);
        self.unfinished.reserve(bytes / size_of::<Unfinished>());
    }

    /// About how many bytes it has allocated.
    #[inline]
    pub fn capacity(&self) -> usize {
        let entries = self.unfinished.capacity() + self.capacities.capacity();
        8 * (self.words.capacity() + self.pending.capacity()) + 12 * entries + self.made.capacity()
    }

    /// The bytes of the budget that are not used.
    pub fn budget_left(&self) -> u64 {
        self.budget.saturating_sub(8 * self.top as u64)
    }

    pub fn grant(&mut self, bytes: u64) {
        self.set_budget(self.budget.saturating_add(bytes));
    }

    /// Takes work that was done outside the arena from its budget.
    pub fn charge(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.budget_left() {
            return Err(self.limits.too_much_work());
        }
        self.set_budget(self.budget - bytes);
        Ok(())
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn top(&self) -> u32 {
        self.top as u32
    }

    #[inline(always)]
    pub fn get(&self, at: u32) -> u64 {
        self.words[at as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, at: u32, word: u64) {
        self.words[at as usize] = word;
    }

    #[inline(always)]
    pub fn cells(&mut self, block: Block) -> &mut Cells {
        let cells = self
            .words
            .get_mut(block as usize..block as usize + SLACK)
            .and_then(|cells| cells.first_chunk_mut());
        cells.expect("slack follows every block")
    }

    /// A list of the first `len` words in `bytes`, which are a record's and so are padded.
    #[inline(always)]
    pub fn copy_words(&mut self, bytes: &[u8], len: u32) -> Result<Span> {
        let (list, values) = (self.allocate(len)?, bytes.as_chunks().0);
        match values.first_chunk::<FEW>() {
            Some(few) if len as usize <= FEW => {
                let (cells, few) = (self.cells(list.start), *few);
                // Neither `array::map` nor `zip` is sure to be inlined here.
                for at in 0..FEW {
                    cells[at] = u64::from_le_bytes(few[at]);
                }
            }
            _ => self
                .list_mut(list)
                .iter_mut()
                .zip(values)
                .for_each(|(word, value)| *word = u64::from_le_bytes(*value)),
        }
        Ok(list)
    }

    #[inline(always)]
    pub fn list_mut(&mut self, list: Span) -> &mut [u64] {
        &mut self.words[list.range()]
    }

    /// Words whose content is unspecified.
    #[inline(always)]
    pub fn allocate(&mut self, len: u32) -> Result<Span> {
        let start = self.top;
        if start + len as usize > self.room {
            self.grow(len)?;
        }
        self.top = start + len as usize;
        Ok(Span { start: start as u32, len })
    }

    /// The words that can be allocated next without growth. They keep what is written to them.
    #[inline(always)]
    pub fn spare(&mut self) -> &mut [u64] {
        self.words.get_mut(self.top..self.room).unwrap_or_default()
    }

    /// As [`Arena::spare`], with at least one.
    pub fn more_spare(&mut self) -> Result<&mut [u64]> {
        self.grow(1).map(|()| self.spare())
    }

    /// As [`Arena::allocate`], for numbers that other runtimes hold in `size` bytes each. A long list of bools that
    /// they can read must not be refused here only because each takes a whole word.
    #[inline(always)]
    pub fn allocate_numbers(&mut self, len: u32, size: u32) -> Result<Span> {
        if len > MANY {
            let credit = self.credit.min(u64::from(len) * u64::from(8 - size));
            self.credit -= credit;
            self.grant(credit);
        }
        self.allocate(len)
    }

    /// Cuts the latest allocation down to `len`.
    #[inline(always)]
    pub fn shorten(&mut self, latest: Span, len: u32) -> Span {
        self.top = (latest.start + len) as usize;
        Span { len, ..latest }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: u32) -> Result<()> {
        let (needed, most) = (self.top as u64 + u64::from(len), (self.budget / 8).min(i32::MAX as u64));
        if needed > most {
            return Err(self.limits.too_much_work());
        }
        // Of the capacity, only what is about to be used is touched.
        let ahead = (needed / 2).clamp(48, 1 << 14);
        let len = ((needed + ahead).min(most) as usize + SLACK).max(self.words.len());
        let more = len - self.words.len();
        growth::reserve(&mut self.words, more);
        self.words.resize(len, 0);
        self.set_budget(self.budget);
        Ok(())
    }

    /// A message with no field set.
    #[inline(always)]
    pub fn block(&mut self, shape: &BlockShape) -> Result<Block> {
        let block = self.allocate(shape.words)?.start;
        self.cells(block)[0] = 0;
        if shape.presence_words > 1 {
            self.list_mut(Span { start: block, len: shape.presence_words }).fill(0);
        }
        Ok(block)
    }

    /// Notes that a reader is done with `block`, which is at `at` in the input.
    #[inline(always)]
    pub fn close(&mut self, shape: &BlockShape, block: Block, at: u32) {
        self.close_with(shape, block, self.get(block), at);
    }

    /// As [`Arena::close`], for a reader that has the block's first presence word at hand.
    #[inline(always)]
    pub fn close_with(&mut self, shape: &BlockShape, block: Block, present: u64, at: u32) {
        if shape.needs_finishing(present) {
            self.defer(Unfinished { block, ty: shape.ty, at });
        }
    }

    #[inline(never)]
    fn defer(&mut self, unfinished: Unfinished) {
        self.unfinished.push(unfinished);
    }

    /// The value of a field, if it is set.
    #[inline]
    pub fn field(&self, block: Block, cell: Cell) -> Option<u64> {
        super::View { bytes: &[], words: &self.words }.field(block, cell)
    }

    /// Sets a field, in place of whichever member of its oneof was set.
    pub fn replace(&mut self, layout: &Layout, block: Block, cell: Cell, oneof: Option<usize>, word: u64) {
        if let Some(oneof) = oneof {
            self.clear_oneof(layout, block, oneof);
        }
        self.words[(block + cell.index / 64) as usize] |= 1 << (cell.index % 64);
        self.set(block + cell.word, word);
    }

    #[inline]
    pub fn clear_oneof(&mut self, layout: &Layout, block: Block, oneof: usize) {
        for &(at, members) in &layout.oneofs[oneof] {
            self.words[(block + at) as usize] &= !members;
        }
    }

    pub fn unset(&mut self, block: Block, cell: Cell) {
        self.words[(block + cell.index / 64) as usize] &= !(1 << (cell.index % 64));
    }

    /// Sets a field, in a format that may give neither it twice nor two members of its oneof.
    #[inline(always)]
    pub fn insert(
        &mut self,
        plan: &Plan,
        shape: &BlockShape,
        block: Block,
        cell: &Cell,
        word: u64,
    ) -> Result<()> {
        let present = self.get(block);
        if cell.quick_bit == 0 || present & cell.rivals != 0 {
            return self.insert_slowly(plan, shape.ty as usize, block, *cell, word);
        }
        self.set(block, present | cell.quick_bit);
        self.set(block + cell.word, word);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn insert_slowly(&mut self, plan: &Plan, ty: usize, block: Block, cell: Cell, word: u64) -> Result<()> {
        if self.field(block, cell).is_some() {
            return Err(given_twice());
        }
        self.check_oneof(plan, ty, block, cell)?;
        self.replace(plan.layout(ty), block, cell, None, word);
        Ok(())
    }

    /// Fails if another member of the field's oneof is set.
    pub fn check_oneof(&self, plan: &Plan, ty: usize, block: Block, cell: Cell) -> Result<()> {
        let message = plan.message(ty);
        let Some(oneof) = message.fields[cell.index as usize].oneof else { return Ok(()) };
        for &(at, members) in &plan.layout(ty).oneofs[oneof] {
            let set = self.get(block + at) & members;
            let index = 64 * at + set.trailing_zeros();
            if set != 0 && index != cell.index {
                let (rival, oneof) = (&message.fields[index as usize].name, &message.oneofs[oneof].name);
                return Err(second_member(Some((rival, oneof))));
            }
        }
        Ok(())
    }

    /// Begins a list whose length is not known, and whose elements may allocate.
    #[inline(always)]
    pub fn start_list(&self) -> u32 {
        self.pending_len
    }

    #[inline(always)]
    pub fn push(&mut self, element: u64) {
        let at = self.pending_len as usize;
        match self.pending.get_mut(at..at + FEW) {
            Some(place) => (place[0], self.pending_len) = (element, at as u32 + 1),
            None => self.grow_pending(element),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_pending(&mut self, element: u64) {
        let at = self.pending_len as usize;
        if 8 * at as u64 > self.budget_left() {
            // The pending lists exceed the budget. Setting it to 0 reports that later: every list ends with an
            // allocation, which then fails.
            return self.set_budget(0);
        }
        let len = at + (at / 2).clamp(2 * FEW, 1 << 14);
        let more = len - self.pending.len();
        growth::reserve(&mut self.pending, more);
        self.pending.resize(len, 0);
        (self.pending[at], self.pending_len) = (element, at as u32 + 1);
    }

    /// How many elements the list has so far.
    #[inline(always)]
    pub fn count(&self, start: u32) -> usize {
        (self.pending_len - start) as usize
    }

    #[inline(always)]
    pub fn end_list(&mut self, start: u32) -> Result<Span> {
        let (list, from) = (self.allocate(self.pending_len - start)?, start as usize);
        let few = self.pending.get(from..from + FEW).and_then(|few| few.first_chunk::<FEW>());
        let place = self.words.get_mut(list.start as usize..list.start as usize + FEW);
        match (few, place.and_then(|place| place.first_chunk_mut())) {
            (Some(few), Some(place)) if list.len as usize <= FEW => *place = *few,
            _ => self.words[list.range()].copy_from_slice(&self.pending[from..self.pending_len as usize]),
        }
        self.pending_len = start;
        Ok(list)
    }

    /// The elements of `list` that `keep` accepts, moved to its start.
    pub fn retain(
        &mut self,
        list: Span,
        mut keep: impl FnMut(&mut Self, u64) -> Result<bool>,
    ) -> Result<Span> {
        let mut kept = Span { len: 0, ..list };
        for at in list.range() {
            let element = self.words[at];
            if keep(self, element)? {
                self.set(kept.start + kept.len, element);
                kept.len += 1;
            }
        }
        Ok(kept)
    }

    /// Both lists as one. A list that moves gets spare capacity, so that many joins take linear time.
    #[inline(never)]
    pub fn join(&mut self, first: Span, second: Span) -> Result<Span> {
        let mut joined = Span { start: first.start, len: first.len + second.len };
        if first.len == 0 {
            return Ok(second);
        }
        let capacity = self.capacities.get(&first.start).copied();
        if capacity.is_none() && first.start + first.len == second.start {
            return Ok(joined);
        }
        if capacity.is_none_or(|capacity| capacity < joined.len) {
            // Only a list of some length is worth an entry in the map.
            let capacity = if joined.len < 8 { joined.len } else { joined.len.saturating_mul(2) };
            joined.start = self.allocate(capacity)?.start;
            self.words.copy_within(first.range(), joined.start as usize);
            if capacity > joined.len {
                self.capacities.insert(joined.start, capacity);
            }
        }
        self.words.copy_within(second.range(), (joined.start + first.len) as usize);
        Ok(joined)
    }

    /// Adds `elements` to the list in a field.
    pub fn extend(&mut self, layout: &Layout, block: Block, cell: Cell, elements: Span) -> Result<()> {
        let joined = self.join(Span::of(self.field(block, cell).unwrap_or(0)), elements)?;
        self.replace(layout, block, cell, None, joined.word());
        Ok(())
    }

    /// Adds one element to the list in a field.
    pub fn append(&mut self, layout: &Layout, block: Block, cell: Cell, element: u64) -> Result<()> {
        let list = self.allocate(1)?;
        self.set(list.start, element);
        self.extend(layout, block, cell, list)
    }

    /// Adds the text `field`, which is encoded Protobuf, to the unknown data of a message.
    pub fn add_unknown(&mut self, layout: &Layout, block: Block, field: u64) -> Result<()> {
        self.has_unknown = true;
        self.append(layout, block, layout.unknown, field)
    }

    /// The word for a JSON string that was read with `made` to unescape into.
    #[inline(always)]
    pub fn text(&self, text: Text) -> u64 {
        match text {
            Text::Verbatim(range) => span(range),
            Text::Unescaped(range) => self.made_since(range.start as usize),
        }
    }

    /// The word for what was appended to `made` since it had `start` bytes.
    #[inline(always)]
    pub fn made_since(&self, start: usize) -> u64 {
        // This wraps only in a record that `settle` will refuse as too large.
        let text =
            Span { start: self.made_at.wrapping_add(start as u32), len: (self.made.len() - start) as u32 };
        // Empty text adds nothing to the bytes, so no padding would follow it there.
        if text.len == 0 { 0 } else { text.word() }
    }

    /// The word for a copy of `bytes`.
    pub fn make(&mut self, bytes: &[u8]) -> u64 {
        self.made.extend_from_slice(bytes);
        self.made_since(self.made.len() - bytes.len())
    }
}
