//! The clocks that time a pass.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

#[derive(Clone, Copy)]
pub enum Clock {
    /// That of the published figures.
    Wall,
    /// The thread's, which stands still while other processes run.
    Cpu,
}

impl Clock {
    /// The time since some fixed moment.
    #[inline]
    pub fn now(self) -> Duration {
        let id = match self {
            Self::Wall => ClockId::Monotonic,
            Self::Cpu => ClockId::ThreadCPUTime,
        };
        clock_gettime(id).try_into().expect("neither clock is negative")
    }

    /// The number of parts that a pass is timed in.
    pub fn laps(self) -> usize {
        match self {
            // An interruption then spoils one part and not the pass.
            Self::Wall => 32,
            // Reading it is a system call, which would weigh on a short lap.
            Self::Cpu => 1,
        }
    }

    /// Which of a lap's times counts, from the least: the lower decile, or the least itself.
    pub fn rank(self, rounds: usize) -> usize {
        match self {
            Self::Wall => rounds / 10,
            Self::Cpu => 0,
        }
    }
}
