//! Picks the records to measure.
//!
//! The input is cut into runs of consecutive records, so that a compressor still finds a record's
//! neighbours. Each run draws a lot, and the lowest lots stay: every record has the same chance.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::{Duration, Instant};

use triwire_dynamic::{Place, Records, Rejected, StreamError};

/// The bytes of input that are measured.
const BUDGET: usize = 24 << 20;
/// A record counts as at least this many bytes, since it takes time however small it is.
const LIGHTEST_RECORD: usize = BUDGET / 20_000;
const RUN_WEIGHT: usize = BUDGET / 256;
/// Input that is being sampled anyway is read for no longer than this.
const READING_TIME: Duration = Duration::from_secs(2);

pub struct Sample {
    /// In random order, so that any number of the first are a fair sample too.
    pub runs: Vec<Run>,
    pub coverage: Coverage,
    /// The bad records that were taken out of the runs.
    pub skipped: u64,
}

/// How much of the input the sample was drawn from.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub records_read: u64,
    pub reached_end: bool,
}

#[derive(Default)]
pub struct Run {
    /// How many records come before it in the input.
    pub position: u64,
    pub records: Vec<(Vec<u8>, Place)>,
    weight: usize,
}

impl Sample {
    pub fn draw(
        mut records: Records<impl Read>,
        mut on_cut: impl FnMut(Rejected) -> Result<(), StreamError>,
    ) -> Result<Self, StreamError> {
        let (mut lottery, started) = (Lottery::new(), Instant::now());
        let mut coverage = Coverage { records_read: 0, reached_end: false };
        while !coverage.reached_end && (lottery.lowest_loser.is_none() || started.elapsed() < READING_TIME) {
            let lot = lottery.draw();
            let mut run = Run { position: coverage.records_read, ..Run::default() };
            while run.weight < RUN_WEIGHT {
                let Some((bytes, place)) = records.next_or_skip(&mut on_cut)? else {
                    coverage.reached_end = true;
                    break;
                };
                coverage.records_read += 1;
                run.weight += bytes.len().max(LIGHTEST_RECORD);
                if lot.is_some() {
                    run.records.push((bytes.into(), place));
                }
            }
            if let Some(lot) = lot.filter(|_| run.weight > 0) {
                lottery.enter(lot, run);
            }
        }
        Ok(Self { runs: lottery.runs.into_values().collect(), coverage, skipped: 0 })
    }
}

struct Lottery {
    random: fastrand::Rng,
    runs: BTreeMap<u128, Run>,
    weight: usize,
    lowest_loser: Option<u128>,
}

impl Lottery {
    /// The seed is fixed, so the same input gives the same sample.
    fn new() -> Self {
        Self { random: fastrand::Rng::with_seed(1), runs: BTreeMap::new(), weight: 0, lowest_loser: None }
    }

    /// Draws the lot for a new run. It gives `None` if a lower lot has already been dropped, since this one would be
    /// too.
    fn draw(&mut self) -> Option<u128> {
        Some(self.random.u128(..)).filter(|&lot| self.lowest_loser.is_none_or(|loser| lot < loser))
    }

    fn enter(&mut self, lot: u128, run: Run) {
        self.weight += run.weight;
        self.runs.insert(lot, run);
        while self.weight > BUDGET
            && self.runs.len() > 1
            && let Some((lot, loser)) = self.runs.pop_last()
        {
            self.weight -= loser.weight;
            self.lowest_loser = Some(lot);
        }
    }
}
