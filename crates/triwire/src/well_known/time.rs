//! `Timestamp` and `Duration` as text, and as the times of the standard library.

use core::str::FromStr;
use core::{fmt, time};

use super::{Duration, Timestamp};
use crate::internal::rules::json::well_known as rules;
use crate::{Error, Excerpt, Result};

pub(super) const BILLION: i32 = 1_000_000_000;

#[cold]
pub(super) fn out_of_range(seconds: i64, nanos: i32, target: &str) -> Error {
    Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for {target}"))
}

/// Adds a conversion from a value to the one from a reference.
macro_rules! by_value {
    ($from:ty => $to:ty) => {
        /// As for a reference.
        impl TryFrom<$from> for $to {
            type Error = crate::Error;

            fn try_from(value: $from) -> crate::Result<Self> {
                Self::try_from(&value)
            }
        }
    };
}

#[allow(unused_imports, reason = "only the features use it")]
pub(super) use by_value;

macro_rules! as_text {
    ($ty:ty, $format:path, $parse:path, $expected:expr) => {
        /// Shows it as JSON does, without the quotes. One that is out of range shows its two numbers.
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match $format(self.seconds, self.nanos) {
                    Some(text) => f.pad(&text),
                    None => write!(f, "{} s and {} ns", self.seconds, self.nanos),
                }
            }
        }

        /// Takes what JSON has between the quotes.
        impl FromStr for $ty {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let (text, expected) = (text.as_bytes(), $expected);
                let wrong =
                    || Error::invalid(format_args!("expected {expected}, found \"{}\"", Excerpt(text)));
                $parse(text)
                    .map(|(seconds, nanos)| Self { seconds, nanos, ..Self::default() })
                    .ok_or_else(wrong)
            }
        }
    };
}

as_text!(Timestamp, rules::format_timestamp, rules::parse_timestamp, rules::EXPECTED_TIMESTAMP);
as_text!(Duration, rules::format_duration, rules::parse_duration, rules::EXPECTED_DURATION);

/// It is an error if the seconds do not fit in an `i64`.
impl TryFrom<time::Duration> for Duration {
    type Error = Error;

    fn try_from(duration: time::Duration) -> Result<Self> {
        let seconds =
            duration.as_secs().try_into().map_err(|_| Error::invalid("the duration is too long"))?;
        Ok(Self { seconds, nanos: duration.subsec_nanos() as i32, ..Self::default() })
    }
}

/// It is an error if it is negative, or if its nanoseconds make a second or more.
impl TryFrom<&Duration> for time::Duration {
    type Error = Error;

    fn try_from(&Duration { seconds, nanos, .. }: &Duration) -> Result<Self> {
        match (seconds, nanos) {
            (0.., 0..BILLION) => Ok(Self::new(seconds as u64, nanos as u32)),
            _ => Err(out_of_range(seconds, nanos, "Rust's Duration")),
        }
    }
}

by_value!(Duration => time::Duration);

impl Timestamp {
    /// The time that lies so many nanoseconds after the start of 1970.
    #[allow(dead_code, reason = "only the features use it")]
    pub(super) fn from_nanos(nanos: i128) -> Self {
        let (seconds, nanos) = (nanos.div_euclid(BILLION.into()), nanos.rem_euclid(BILLION.into()));
        let seconds = seconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self { seconds, nanos: nanos as i32, ..Self::default() }
    }

    /// The time of the system's clock.
    #[cfg(feature = "std")]
    pub fn now() -> Self {
        std::time::SystemTime::now().into()
    }
}

#[cfg(feature = "std")]
impl From<std::time::SystemTime> for Timestamp {
    fn from(time: std::time::SystemTime) -> Self {
        Self::from_nanos(match time.duration_since(std::time::UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        })
    }
}

/// It is an error if its nanoseconds are negative or make a second, or if the platform has no such time.
#[cfg(feature = "std")]
impl TryFrom<&Timestamp> for std::time::SystemTime {
    type Error = Error;

    fn try_from(&Timestamp { seconds, nanos, .. }: &Timestamp) -> Result<Self> {
        let (epoch, distance) = (std::time::UNIX_EPOCH, time::Duration::from_secs(seconds.unsigned_abs()));
        let whole = if seconds < 0 { epoch.checked_sub(distance) } else { epoch.checked_add(distance) };
        let time = whole
            .filter(|_| (0..BILLION).contains(&nanos))
            .and_then(|time| time.checked_add(time::Duration::from_nanos(nanos as u64)));
        time.ok_or_else(|| out_of_range(seconds, nanos, "a SystemTime"))
    }
}

#[cfg(feature = "std")]
by_value!(Timestamp => std::time::SystemTime);
