//! Interleaved rounds, and the figure that is taken from them.

use std::time::Duration;

use anyhow::Result;

use crate::Contender;
use crate::clock::Clock;
use crate::options::Options;

/// Gives each contender's nanoseconds per record. A round is one pass over all inputs by each contender.
pub fn race<I: ?Sized>(
    contenders: &mut [Contender<I>],
    inputs: &[&I],
    options: &Options,
) -> Result<Vec<f64>> {
    let mut passes = vec![Vec::new(); contenders.len()];
    let clock = options.clock();
    let start = clock.now();
    let mut round = 0;
    while round < options.rounds as usize || clock.now() - start < options.seconds {
        for turn in 0..contenders.len() {
            let index = (round + turn) % contenders.len();
            passes[index].push(contenders[index].work.pass(inputs, 0..inputs.len(), clock)?);
        }
        round += 1;
    }
    Ok(passes
        .iter()
        .map(|passes| undisturbed_pass(passes, clock).as_nanos() as f64 / inputs.len() as f64)
        .collect())
}

/// The sum, over the laps, of one of each lap's least times. Noise only ever adds time.
fn undisturbed_pass(passes: &[Vec<Duration>], clock: Clock) -> Duration {
    let undisturbed = |lap| {
        let mut times: Vec<Duration> = passes.iter().map(|pass| pass[lap]).collect();
        *times.select_nth_unstable(clock.rank(passes.len())).1
    };
    (0..passes[0].len()).map(undisturbed).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lap_counts_at_its_lower_decile_or_by_the_cpu_clock_at_its_least() {
        let passes: Vec<_> = (0..20).map(|i| [10 + i, 500 - i].map(Duration::from_nanos).to_vec()).collect();
        assert_eq!(undisturbed_pass(&passes, Clock::Wall), Duration::from_nanos(12 + 483));
        assert_eq!(undisturbed_pass(&passes, Clock::Cpu), Duration::from_nanos(10 + 481));
    }
}
