//! The timed loop, behind one dynamic call for each pass.

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::clock::Clock;

/// Hides a contender's types. Every method is given the same inputs.
pub trait Work<I: ?Sized> {
    /// Does what is not timed. It comes before any pass.
    fn prepare(&mut self, _inputs: &[&I]) -> Result<()> {
        Ok(())
    }

    /// Does the work on a range of the records and gives the time of each lap.
    fn pass(&mut self, inputs: &[&I], records: Range<usize>, clock: Clock) -> Result<Vec<Duration>>;

    /// The result for the last record.
    fn last(&self) -> Result<Vec<u8>>;

    /// Does the timed work on one record and gives its result.
    fn outcome(&mut self, inputs: &[&I], record: usize) -> Result<Vec<u8>> {
        // Through `pass`, so that the code that is checked is the very code that is timed.
        self.pass(inputs, record..record + 1, Clock::Wall)?;
        self.last()
    }
}

/// Work on the inputs as they are.
pub struct Steps<S, F, G> {
    pub state: S,
    pub step: F,
    pub outcome: G,
}

impl<I: ?Sized, S, F, G> Work<I> for Steps<S, F, G>
where
    F: FnMut(&mut S, &I) -> Result<()>,
    G: Fn(&S) -> Result<Vec<u8>>,
{
    #[inline(never)]
    fn pass(&mut self, inputs: &[&I], records: Range<usize>, clock: Clock) -> Result<Vec<Duration>> {
        laps(clock, &inputs[records], &mut self.state, |state, input| (self.step)(state, input))
    }

    fn last(&self) -> Result<Vec<u8>> {
        (self.outcome)(&self.state)
    }
}

/// Work on values that were made of the inputs beforehand.
pub struct Prepared<P, T, S, F, G> {
    pub prepare: P,
    pub values: Vec<T>,
    pub steps: Steps<S, F, G>,
}

impl<I: ?Sized, P, T: Clone, S, F, G> Work<I> for Prepared<P, T, S, F, G>
where
    P: Fn(&I) -> Result<T>,
    F: FnMut(&mut S, &T) -> Result<()>,
    G: Fn(&S) -> Result<Vec<u8>>,
{
    fn prepare(&mut self, inputs: &[&I]) -> Result<()> {
        let mut values = Vec::with_capacity(inputs.len());
        for input in inputs {
            values.push(
                (self.prepare)(input).with_context(|| format!("preparing record {}", values.len() + 1))?,
            );
        }
        // A clone has no spare capacity and is allocated in field order, however the library built the value.
        self.values = values.clone();
        Ok(())
    }

    #[inline(never)]
    fn pass(&mut self, _inputs: &[&I], records: Range<usize>, clock: Clock) -> Result<Vec<Duration>> {
        laps(clock, &self.values[records], &mut self.steps.state, &mut self.steps.step)
    }

    fn last(&self) -> Result<Vec<u8>> {
        (self.steps.outcome)(&self.steps.state)
    }
}

#[inline(always)]
fn laps<T, S>(
    clock: Clock,
    items: &[T],
    state: &mut S,
    mut step: impl FnMut(&mut S, &T) -> Result<()>,
) -> Result<Vec<Duration>> {
    let mut laps = Vec::with_capacity(clock.laps());
    for lap in items.chunks(items.len().div_ceil(clock.laps())) {
        let start = clock.now();
        for item in lap {
            step(state, item)?;
            black_box(&mut *state);
        }
        laps.push(clock.now() - start);
    }
    Ok(laps)
}
