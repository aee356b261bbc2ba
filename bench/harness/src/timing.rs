//! Interleaved rounds, and the figure that is taken from them.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Contender;
use crate::options::Options;

/// Gives each contender's nanoseconds per record. A round is one pass over all inputs by each contender.
pub fn race<I: ?Sized>(
    contenders: &mut [Contender<I>],
    inputs: &[&I],
    options: &Options,
) -> Result<Vec<f64>> {
    let mut passes = vec![Vec::new(); contenders.len()];
    let start = Instant::now();
    let mut round = 0;
    while round < options.rounds as usize || start.elapsed() < options.seconds {
        for turn in 0..contenders.len() {
            let index = (round + turn) % contenders.len();
            passes[index].push(contenders[index].work.pass(inputs, 0..inputs.len())?);
        }
        round += 1;
    }
    Ok(passes.iter().map(|passes| undisturbed_pass(passes).as_nanos() as f64 / inputs.len() as f64).collect())
}

/// The sum, over the laps, of the lower decile of each lap's times. Noise only ever adds time.
fn undisturbed_pass(passes: &[Vec<Duration>]) -> Duration {
    let lower_decile = |lap| {
        let mut times: Vec<Duration> = passes.iter().map(|pass| pass[lap]).collect();
        *times.select_nth_unstable(passes.len() / 10).1
    };
    (0..passes[0].len()).map(lower_decile).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lap_counts_at_its_lower_decile() {
        let passes: Vec<_> = (0..20).map(|i| [10 + i, 500 - i].map(Duration::from_nanos).to_vec()).collect();
        assert_eq!(undisturbed_pass(&passes), Duration::from_nanos(12 + 483));
    }
}
