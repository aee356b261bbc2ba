//! One library's way to do one operation.

use anyhow::Result;

use crate::Same;
use crate::work::{Prepared, Steps, Work};

/// One library's way to do one operation on an input of type `I`.
///
/// Several contenders may name the same library, which is then given the best of their times.
pub struct Contender<I: ?Sized = [u8]> {
    pub(crate) library: &'static str,
    pub(crate) work: Box<dyn Work<I>>,
    pub(crate) same: Option<Same>,
}

impl<I: ?Sized> Contender<I> {
    /// `step` is the timed work on one record, and leaves its result in `state`.
    /// `outcome` is not timed: it gives that result as bytes, to be checked.
    pub fn new<S: 'static>(
        library: &'static str,
        state: S,
        step: impl FnMut(&mut S, &I) -> Result<()> + 'static,
        outcome: impl Fn(&S) -> Result<Vec<u8>> + 'static,
    ) -> Self {
        Self { library, work: Box::new(Steps { state, step, outcome }), same: None }
    }

    /// Like [`new`](Self::new), but `step` starts from the library's own value, which `prepare` makes of
    /// each input before any timing. The values are then cloned in order, so that every library's lie alike in memory.
    pub fn prepared<T: Clone + 'static, S: 'static>(
        library: &'static str,
        prepare: impl Fn(&I) -> Result<T> + 'static,
        state: S,
        step: impl FnMut(&mut S, &T) -> Result<()> + 'static,
        outcome: impl Fn(&S) -> Result<Vec<u8>> + 'static,
    ) -> Self {
        let work = Prepared { prepare, values: Vec::new(), steps: Steps { state, step, outcome } };
        Self { library, work: Box::new(work), same: None }
    }

    /// A contender that makes a new value for each record. Dropping that value is timed too.
    pub fn fresh<T: 'static>(
        library: &'static str,
        mut make: impl FnMut(&I) -> Result<T> + 'static,
        outcome: impl Fn(&T) -> Result<Vec<u8>> + 'static,
    ) -> Self {
        let step = move |last: &mut Option<T>, input: &I| {
            *last = None; // First, so that the new value can take the old one's memory.
            *last = Some(make(input)?);
            Ok(())
        };
        Self::new(library, None, step, move |last| outcome(last.as_ref().expect("a step came first")))
    }

    /// A contender that appends to a buffer, which is cleared and reused for each record.
    pub fn appending(
        library: &'static str,
        mut write: impl FnMut(&I, &mut Vec<u8>) -> Result<()> + 'static,
    ) -> Self {
        let step = move |out: &mut Vec<u8>, input: &I| {
            out.clear();
            write(input, out)
        };
        Self::new(library, Vec::new(), step, |out| Ok(out.clone()))
    }

    /// A [`prepared`](Self::prepared) contender that appends to a buffer, which is cleared and reused.
    pub fn encoding<T: Clone + 'static>(
        library: &'static str,
        prepare: impl Fn(&I) -> Result<T> + 'static,
        mut write: impl FnMut(&T, &mut Vec<u8>) -> Result<()> + 'static,
    ) -> Self {
        let step = move |out: &mut Vec<u8>, value: &T| {
            out.clear();
            write(value, out)
        };
        Self::prepared(library, prepare, Vec::new(), step, |out| Ok(out.clone()))
    }

    /// A contender that gives a checksum of each record. Its outcome is that number in decimal.
    pub fn reading(library: &'static str, mut read: impl FnMut(&I) -> Result<u64> + 'static) -> Self {
        let step = move |sum: &mut u64, input: &I| {
            *sum = read(input)?;
            Ok(())
        };
        Self::new(library, 0, step, |sum| Ok(sum.to_string().into_bytes()))
    }

    /// Checks this contender with `same` in place of the contest's comparison.
    pub fn compared_by(self, same: Same) -> Self {
        Self { same: Some(same), ..self }
    }
}
