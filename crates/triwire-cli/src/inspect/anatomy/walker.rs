//! What the walkers of all formats share: the path, and the rule that a byte is in one piece only.

use std::ops::Range;

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Verifier;

use super::describe::{counted, shortened};
use super::piece::{Part, PathPart, Piece, Sink};

pub struct Walker<'a> {
    pub bytes: &'a [u8],
    pub limits: &'a Limits,
    /// Its budget bounds the work on parts that overlap.
    pub verifier: Verifier<'a>,
    pub sink: &'a mut dyn Sink,
    /// For each byte, whether a piece has it. So what is shared is walked once, and a cycle ends.
    pub claimed: Vec<bool>,
    /// What is left for [`Walker::charge_guesses`].
    guesses: u64,
    /// Where `bytes` start in the input.
    base: u32,
}

impl<'a> Walker<'a> {
    pub fn new(bytes: &'a [u8], base: u32, limits: &'a Limits, sink: &'a mut dyn Sink) -> Self {
        let verifier = Verifier::new(bytes, bytes.len() as u32, limits);
        let guesses = limits.capped(bytes.len() as u64).budget(bytes.len() as u32);
        Self { bytes, limits, verifier, sink, claimed: vec![false; bytes.len()], guesses, base }
    }

    /// A guess takes far more work than a test, and thousands of slots can name the same byte. Those of an
    /// honest buffer do not overlap, so a small one does not get the budget of a larger one here.
    pub fn charge_guesses(&mut self, at: u32, count: usize) -> Result<()> {
        let Some(left) = self.guesses.checked_sub(32 * count as u64) else {
            // A walk goes on after an error, for as long as it has a budget.
            self.verifier.budget = 0;
            return Err(self.limits.capped(self.bytes.len() as u64).too_much_work().at(at));
        };
        self.guesses = left;
        Ok(())
    }

    pub fn all(&self) -> Range<u32> {
        0..self.bytes.len() as u32
    }

    pub fn slice(&self, range: &Range<u32>) -> &'a [u8] {
        &self.bytes[range.start as usize..range.end as usize]
    }

    /// The position that people see, which counts from the start of a stream.
    pub fn in_input(&self, at: u32) -> u64 {
        u64::from(self.base) + u64::from(at)
    }

    pub fn is_claimed(&self, at: u32) -> bool {
        self.claimed.get(at as usize) == Some(&true)
    }

    /// Takes the bytes, unless any is taken already or lies outside.
    pub fn claim(&mut self, range: &Range<u32>) -> bool {
        let claimed = self.claimed.get_mut(range.start as usize..range.end as usize);
        let free = claimed.filter(|claimed| !claimed.is_empty() && !claimed.contains(&true));
        free.map(|free| free.fill(true)).is_some()
    }

    pub fn put(&mut self, piece: Piece<'_>) {
        if self.claim(&piece.range) {
            let range = self.base + piece.range.start..self.base + piece.range.end;
            self.sink.piece(&Piece { range, ..piece });
        }
    }

    /// Walks one step down the path, which an error is told of.
    pub fn inside(&mut self, step: PathPart<'_>, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.sink.enter(step);
        let outcome = walk(self);
        self.sink.leave();
        outcome.map_err(|error| match step {
            PathPart::Field(field) => error.in_field(&field.name),
            PathPart::Number(number) => error.in_field(&number.to_string()),
            PathPart::Name(name) | PathPart::Inner(name) => error.in_field(&shortened(name)),
            PathPart::Key(key) => error.in_key(&key),
            PathPart::Index(index) => error.in_element(index),
            PathPart::Record(number) => error.in_record(number),
        })
    }

    /// As [`Walker::inside`], for what may be an element of a list.
    pub fn inside_element(
        &mut self,
        index: Option<u32>,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        match index {
            Some(index) => self.inside(PathPart::Index(index), walk),
            None => walk(self),
        }
    }

    /// Makes a piece of each run in `range` that is in none yet.
    pub fn sweep(&mut self, range: Range<u32>, part: impl Fn(&[u8]) -> Part) {
        let mut start = range.start;
        while start < range.end {
            let rest = &self.claimed[start as usize..range.end as usize];
            let (is_claimed, len) =
                (rest[0], rest.iter().position(|&next| next != rest[0]).unwrap_or(rest.len()));
            let run = start..start + len as u32;
            start = run.end;
            if !is_claimed {
                self.put(Piece::new(run.clone(), part(self.slice(&run)), &|| counted(len, "byte")));
            }
        }
    }
}
