//! Timestamps and durations as counts of a unit.

use arrow_schema::TimeUnit;
use triwire::Error;
use triwire::internal::rules::json::well_known::{format_duration, format_timestamp};

use crate::Result;

const BILLION: i64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Time {
    /// A Timestamp, whose nanoseconds are never negative.
    Point,
    /// A Duration, whose two parts have the same sign.
    Span,
}

fn per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => BILLION,
    }
}

impl Time {
    /// The seconds and the nanoseconds of `count` units.
    #[inline]
    pub fn split(self, count: i64, unit: TimeUnit) -> (i64, i32) {
        let per_second = per_second(unit);
        let (seconds, rest) = match self {
            Self::Point => (count.div_euclid(per_second), count.rem_euclid(per_second)),
            Self::Span => (count / per_second, count % per_second),
        };
        (seconds, (rest * (BILLION / per_second)) as i32)
    }

    /// The count of units that [splits](Time::split) into the very same parts.
    #[inline]
    pub fn count(self, (seconds, nanos): (i64, i32), unit: TimeUnit) -> Result<i64> {
        let per_second = per_second(unit);
        let count = i128::from(seconds) * i128::from(per_second)
            + i128::from(i64::from(nanos) / (BILLION / per_second));
        // Nearly every value lies in this range, which is valid for both types.
        let is_valid = (0..1 << 37).contains(&seconds) || self.text(seconds, nanos).is_some();
        let count = i64::try_from(count)
            .ok()
            .filter(|&count| is_valid && self.split(count, unit) == (seconds, nanos));
        count.ok_or_else(|| self.misfit(seconds, nanos, unit))
    }

    fn text(self, seconds: i64, nanos: i32) -> Option<String> {
        match self {
            Self::Point => format_timestamp(seconds, nanos),
            Self::Span => format_duration(seconds, nanos),
        }
    }

    #[cold]
    fn misfit(self, seconds: i64, nanos: i32, unit: TimeUnit) -> Error {
        Error::invalid(match (self.text(seconds, nanos), unit) {
            (None, _) => format!("{seconds} s and {nanos} ns are no valid time"),
            (Some(text), TimeUnit::Nanosecond) => {
                format!("{text} is out of range for a column of nanoseconds")
            }
            (Some(text), _) => format!("a column of microseconds would round {text}: set `nanoseconds`"),
        })
    }
}
