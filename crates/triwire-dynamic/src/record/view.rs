//! Reads a finished record.

use std::cmp::Ordering;

use triwire::Error;
use triwire::internal::mem::window::Window;
use triwire::internal::{Excerpt, Result};
use triwire_schema::mapping::{Count, Field, Kind, Scalar};

use super::{Block, Cells, Span};
use crate::plan::{BlockShape, Cell, Plan};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub bytes: &'a [u8],
    pub words: &'a [u64],
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn cells(&self, block: Block) -> &'a Cells {
        let cells = self.words.get(block as usize..block as usize + size_of::<Cells>() / 8);
        cells.and_then(<[u64]>::first_chunk).expect("slack follows every block")
    }

    #[inline(always)]
    pub fn list(&self, word: u64) -> &'a [u64] {
        &self.words[Span::of(word).range()]
    }

    #[inline(always)]
    pub fn text(&self, word: u64) -> Window<'a> {
        let Span { start, len } = Span::of(word);
        Window::padded(self.bytes, start, len).expect("padding follows every text")
    }

    /// The value of a field, if it is set.
    #[inline(always)]
    pub fn field(&self, block: Block, cell: Cell) -> Option<u64> {
        let is_set = self.words[(block + cell.index / 64) as usize] >> (cell.index % 64) & 1 == 1;
        is_set.then(|| self.words[(block + cell.word) as usize])
    }

    /// The positions of the fields that are set, and last that of the unknown ones if there are any.
    #[inline(always)]
    pub fn present(&self, shape: &BlockShape, block: Block) -> Present<'a> {
        let words = self.list(Span { start: block, len: shape.presence_words }.word());
        Present { bits: words.first().copied().unwrap_or(0), first: 0, words }
    }

    /// The fields that are set, with their values.
    #[inline(always)]
    pub fn fields<'p>(
        self,
        plan: &'p Plan,
        ty: usize,
        block: Block,
    ) -> impl Iterator<Item = (usize, &'p Field, u64)> + use<'a, 'p> {
        let layout = plan.layout(ty);
        self.present(&layout.shape, block).filter_map(move |index| {
            Some((
                index,
                plan.message(ty).fields.get(index)?,
                self.words[(block + layout.cells[index].word) as usize],
            ))
        })
    }

    /// The member of a union that is set.
    pub fn member(self, plan: &Plan, union: usize, block: Block) -> Option<(usize, &Field, u64)> {
        self.fields(plan, union, block).next()
    }

    /// Orders two messages of type `ty` by their key.
    pub fn compare_keys(&self, plan: &Plan, ty: usize, a: u64, b: u64) -> Ordering {
        plan.message(ty).key.map_or(Ordering::Equal, |key| self.compare_fields(plan, ty, key, a, b))
    }

    /// The entries of a map with their ranks, sorted. Those of equal keys stay in their order.
    pub fn by_key(&self, plan: &Plan, entry_type: usize, entries: &[u64]) -> Vec<((u64, u64), u64)> {
        // Most comparisons end at the ranks, and do not go to look for the keys.
        let mut ranked: Vec<_> =
            entries.iter().map(|&entry| (self.rank(plan, entry_type, entry), entry)).collect();
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| self.compare_keys(plan, entry_type, a.1, b.1)));
        ranked
    }

    /// The start of the key of a map's entry. Entries whose ranks differ are in the order of their ranks.
    fn rank(&self, plan: &Plan, entry_type: usize, entry: u64) -> (u64, u64) {
        let word = self.field(entry as Block, plan.layout(entry_type).cells[0]).unwrap_or(0);
        let rank = match plan.message(entry_type).fields[0].kind {
            Kind::Number(number) => number.scalar.integer(word).abs_diff(i128::MIN),
            _ => {
                let (mut head, key) = ([0; 16], self.text(word).bytes());
                head.iter_mut().zip(key).for_each(|(place, &byte)| *place = byte);
                u128::from_be_bytes(head)
            }
        };
        ((rank >> 64) as u64, rank as u64)
    }

    fn compare_fields(&self, plan: &Plan, ty: usize, index: usize, a: u64, b: u64) -> Ordering {
        let (field, cell) = (&plan.message(ty).fields[index], plan.layout(ty).cells[index]);
        match (self.field(a as Block, cell), self.field(b as Block, cell)) {
            (Some(a), Some(b)) if field.is_repeated() => first_difference(
                self.list(a).iter().zip(self.list(b)).map(|(&a, &b)| self.compare(plan, &field.kind, a, b)),
            ),
            (Some(a), Some(b)) => self.compare(plan, &field.kind, a, b),
            (a, b) => a.is_some().cmp(&b.is_some()),
        }
    }

    pub fn compare(&self, plan: &Plan, kind: &Kind, a: u64, b: u64) -> Ordering {
        match *kind {
            // Adding zero makes -0.0 equal to 0.0.
            Kind::Number(number) => match number.scalar {
                Scalar::F32 => (f32::from_bits(a as u32) + 0.0).total_cmp(&(f32::from_bits(b as u32) + 0.0)),
                Scalar::F64 => (f64::from_bits(a) + 0.0).total_cmp(&(f64::from_bits(b) + 0.0)),
                scalar => scalar.integer(a).cmp(&scalar.integer(b)),
            },
            Kind::String { .. } | Kind::Bytes(_) => self.text(a).bytes().cmp(self.text(b).bytes()),
            Kind::Message { index: ty, .. } => first_difference(
                (0..plan.message(ty).fields.len()).map(|index| self.compare_fields(plan, ty, index, a, b)),
            ),
        }
    }

    /// The key of a map's entry, as a path shows it.
    pub fn show_key(&self, plan: &Plan, entry_type: usize, entry: u64) -> String {
        let word = self.field(entry as Block, plan.layout(entry_type).cells[0]).unwrap_or(0);
        match plan.message(entry_type).fields[0].kind {
            Kind::Number(number) if number.scalar == Scalar::Bool => (word != 0).to_string(),
            Kind::Number(number) => number.scalar.integer(word).to_string(),
            _ => format!("\"{}\"", Excerpt(self.text(word).bytes())),
        }
    }

    /// Adds to `error` the step from a repeated field to its element at `position`.
    #[cold]
    pub fn in_element(
        &self,
        error: Error,
        plan: &Plan,
        field: &Field,
        position: usize,
        element: u64,
    ) -> Error {
        match field.message().filter(|_| field.count == Count::Map) {
            Some(entry_type) => error.in_element(self.show_key(plan, entry_type, element)),
            None => error.in_element(position),
        }
    }

    /// Adds to `error` the steps to `field`, and if it is repeated to the one of `elements` at `position`.
    #[cold]
    pub fn in_field(
        &self,
        error: Error,
        plan: &Plan,
        field: &Field,
        elements: &[u64],
        position: usize,
    ) -> Error {
        match elements.get(position).filter(|_| field.is_repeated()) {
            Some(&element) => self.in_element(error, plan, field, position, element).in_field(&field.name),
            None => error.in_field(&field.name),
        }
    }

    /// Runs `check` on each message, parents first, and adds the path to its error.
    pub fn visit(
        &self,
        plan: &Plan,
        ty: usize,
        block: Block,
        check: &impl Fn(usize, Block) -> Result<()>,
    ) -> Result<()> {
        check(ty, block)?;
        for (_, field, word) in self.fields(plan, ty, block) {
            if let Some(child) = field.message() {
                self.each(plan, field, word, |element| self.visit(plan, child, element as Block, check))?;
            }
        }
        Ok(())
    }

    /// Runs `check` on the value of a field or on each of its elements, and adds the path to its error.
    #[inline]
    pub fn each(
        &self,
        plan: &Plan,
        field: &Field,
        word: u64,
        mut check: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let result = match field.count {
            Count::One => check(word),
            _ => self.list(word).iter().enumerate().try_for_each(|(position, &element)| {
                check(element).map_err(|error| self.in_element(error, plan, field, position, element))
            }),
        };
        result.map_err(|error| error.in_field(&field.name))
    }
}

fn first_difference(mut orders: impl Iterator<Item = Ordering>) -> Ordering {
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// See [`View::present`].
pub struct Present<'a> {
    bits: u64,
    /// The position of the field that the lowest of `bits` stands for.
    first: usize,
    words: &'a [u64],
}

impl Present<'_> {
    /// Each position with its step, as far as there are steps.
    #[inline(always)]
    pub fn steps<T>(self, steps: &[T]) -> impl Iterator<Item = (usize, &T)> {
        self.map_while(|index| Some((index, steps.get(index)?)))
    }
}

impl Iterator for Present<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.first += 64;
            self.bits = *self.words.get(self.first / 64)?;
        }
        let index = self.first + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(index)
    }
}
