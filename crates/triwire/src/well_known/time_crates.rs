//! `Timestamp` and `Duration` as the times of chrono, time and jiff.

use super::time::{BILLION, by_value, out_of_range};
use super::{Duration, Timestamp};
use crate::{Error, Result};

impl Timestamp {
    fn is_normal(&self) -> bool {
        (0..BILLION).contains(&self.nanos)
    }
}

impl Duration {
    fn is_normal(&self) -> bool {
        self.nanos.unsigned_abs() < BILLION as u32
            && self.seconds.signum() * i64::from(self.nanos.signum()) >= 0
    }

    /// Both parts must have the same sign.
    fn of(seconds: i64, nanos: i32) -> Self {
        Self { seconds, nanos, ..Self::default() }
    }
}

/// Converts to another crate's type by a function of the seconds and the nanoseconds, which returns an `Option`.
macro_rules! convert {
    ($from:ty => $to:ty, $make:expr) => {
        /// It is an error if its nanoseconds are out of range or have the wrong sign, or if the other type has no such
        /// value.
        impl TryFrom<&$from> for $to {
            type Error = Error;

            fn try_from(value: &$from) -> Result<Self> {
                let make: fn(i64, i32) -> Option<Self> = $make;
                let made = value.is_normal().then(|| make(value.seconds, value.nanos)).flatten();
                made.ok_or_else(|| out_of_range(value.seconds, value.nanos, stringify!($to)))
            }
        }

        by_value!($from => $to);
    };
}

#[cfg(feature = "chrono")]
const _: () = {
    /// A leap second counts as the second after it.
    impl<Zone: chrono::TimeZone> From<chrono::DateTime<Zone>> for Timestamp {
        fn from(time: chrono::DateTime<Zone>) -> Self {
            let whole = i128::from(time.timestamp()) * i128::from(BILLION);
            Self::from_nanos(whole + i128::from(time.timestamp_subsec_nanos()))
        }
    }

    impl From<chrono::TimeDelta> for Duration {
        fn from(delta: chrono::TimeDelta) -> Self {
            Self::of(delta.num_seconds(), delta.subsec_nanos())
        }
    }

    convert!(Timestamp => chrono::DateTime<chrono::Utc>, |seconds, nanos| Self::from_timestamp(seconds, nanos as u32));
    convert!(Duration => chrono::TimeDelta, |seconds, nanos| {
        Self::try_seconds(seconds)?.checked_add(&Self::nanoseconds(nanos.into()))
    });
};

#[cfg(feature = "time")]
const _: () = {
    impl From<::time::OffsetDateTime> for Timestamp {
        fn from(time: ::time::OffsetDateTime) -> Self {
            Self::from_nanos(time.unix_timestamp_nanos())
        }
    }

    impl From<::time::Duration> for Duration {
        fn from(duration: ::time::Duration) -> Self {
            Self::of(duration.whole_seconds(), duration.subsec_nanoseconds())
        }
    }

    convert!(Timestamp => ::time::OffsetDateTime, |seconds, nanos| {
        Self::from_unix_timestamp(seconds).ok()?.replace_nanosecond(nanos as u32).ok()
    });
    convert!(Duration => ::time::Duration, |seconds, nanos| Some(Self::new(seconds, nanos)));
};

#[cfg(feature = "jiff")]
const _: () = {
    impl From<jiff::Timestamp> for Timestamp {
        fn from(time: jiff::Timestamp) -> Self {
            Self::from_nanos(time.as_nanosecond())
        }
    }

    impl From<jiff::SignedDuration> for Duration {
        fn from(duration: jiff::SignedDuration) -> Self {
            Self::of(duration.as_secs(), duration.subsec_nanos())
        }
    }

    convert!(Timestamp => jiff::Timestamp, |seconds, nanos| Self::new(seconds, nanos).ok());
    convert!(Duration => jiff::SignedDuration, |seconds, nanos| Some(Self::new(seconds, nanos)));
};
