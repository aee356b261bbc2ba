//! One library's way to do one operation.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// A pass is timed in this many parts, so that an interruption spoils one part and not the pass.
const LAPS: usize = 32;

/// One library's way to do one operation on an input of type `I`.
///
/// Several contenders may name the same library, which is then given the best of their times.
pub struct Contender<I: ?Sized = [u8]> {
    pub(crate) library: &'static str,
    pub(crate) work: Box<dyn Work<I>>,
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
        Self { library, work: Box::new(Steps { state, step, outcome }) }
    }

    /// A contender that makes a new value for each record. Dropping that value is timed too.
    pub fn fresh<T: 'static>(
        library: &'static str,
        make: impl Fn(&I) -> Result<T> + 'static,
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
}

/// Hides a contender's types behind one dynamic call for each pass.
pub(crate) trait Work<I: ?Sized> {
    /// Does the timed work on one input and gives its result.
    fn outcome(&mut self, input: &I) -> Result<Vec<u8>>;

    /// Does the work on every input and gives the time of each lap.
    fn pass(&mut self, inputs: &[&I]) -> Result<Vec<Duration>>;
}

struct Steps<S, F, G> {
    state: S,
    step: F,
    outcome: G,
}

impl<I: ?Sized, S, F, G> Work<I> for Steps<S, F, G>
where
    F: FnMut(&mut S, &I) -> Result<()>,
    G: Fn(&S) -> Result<Vec<u8>>,
{
    fn outcome(&mut self, input: &I) -> Result<Vec<u8>> {
        // Through `pass`, so that the code that is checked is the very code that is timed.
        self.pass(&[input])?;
        (self.outcome)(&self.state)
    }

    #[inline(never)]
    fn pass(&mut self, inputs: &[&I]) -> Result<Vec<Duration>> {
        let mut laps = Vec::with_capacity(LAPS);
        for lap in inputs.chunks(inputs.len().div_ceil(LAPS)) {
            let start = Instant::now();
            for input in lap {
                (self.step)(&mut self.state, input)?;
                black_box(&mut self.state);
            }
            laps.push(start.elapsed());
        }
        Ok(laps)
    }
}
