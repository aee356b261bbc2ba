//! Conversions between the well-known types and Rust's own.

use alloc::format;
use core::time;

#[cfg(feature = "std")]
use super::Timestamp;
use super::{Any, Duration};
use crate::{Error, Protobuf};

const BILLION: i32 = 1_000_000_000;

impl Any {
    /// Holds `message`, under the usual URL of its type.
    pub fn pack<M: Protobuf>(message: &M) -> Result<Self, Error> {
        let type_url = format!("type.googleapis.com/{}", M::TYPE.name).into();
        Ok(Self { type_url, value: message.to_protobuf()?, ..Self::default() })
    }

    /// Whether it holds an `M`.
    pub fn is<M: Protobuf>(&self) -> bool {
        self.type_url.rsplit_once('/').is_some_and(|(_, name)| name == M::TYPE.name)
    }

    /// The message that it holds. It is an error if that is no `M`.
    pub fn unpack<M: Protobuf>(&self) -> Result<M, Error> {
        if !self.is::<M>() {
            let url = crate::Excerpt(self.type_url.as_bytes());
            return Err(Error::invalid(format_args!("the Any holds \"{url}\", not a {}", M::TYPE.name)));
        }
        M::from_protobuf(&self.value)
    }
}

/// It is an error if the seconds do not fit in an `i64`.
impl TryFrom<time::Duration> for Duration {
    type Error = Error;

    fn try_from(duration: time::Duration) -> Result<Self, Error> {
        let seconds =
            duration.as_secs().try_into().map_err(|_| Error::invalid("the duration is too long"))?;
        Ok(Self { seconds, nanos: duration.subsec_nanos() as i32, ..Self::default() })
    }
}

/// It is an error if it is negative, or if its nanoseconds make a second or more.
impl TryFrom<&Duration> for time::Duration {
    type Error = Error;

    fn try_from(&Duration { seconds, nanos, .. }: &Duration) -> Result<Self, Error> {
        match (seconds, nanos) {
            (0.., 0..BILLION) => Ok(Self::new(seconds as u64, nanos as u32)),
            _ => Err(Error::invalid(format_args!(
                "{seconds} s and {nanos} ns are out of range for Rust's Duration"
            ))),
        }
    }
}

#[cfg(feature = "std")]
impl From<std::time::SystemTime> for Timestamp {
    fn from(time: std::time::SystemTime) -> Self {
        let nanos = match time.duration_since(std::time::UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        let (seconds, nanos) = (nanos.div_euclid(BILLION.into()), nanos.rem_euclid(BILLION.into()));
        Self {
            seconds: seconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
            nanos: nanos as i32,
            ..Self::default()
        }
    }
}

/// It is an error if its nanoseconds are negative or make a second, or if the platform has no such time.
#[cfg(feature = "std")]
impl TryFrom<&Timestamp> for std::time::SystemTime {
    type Error = Error;

    fn try_from(&Timestamp { seconds, nanos, .. }: &Timestamp) -> Result<Self, Error> {
        let (epoch, distance) = (std::time::UNIX_EPOCH, time::Duration::from_secs(seconds.unsigned_abs()));
        let whole = if seconds < 0 { epoch.checked_sub(distance) } else { epoch.checked_add(distance) };
        let time = whole
            .filter(|_| (0..BILLION).contains(&nanos))
            .and_then(|time| time.checked_add(time::Duration::from_nanos(nanos as u64)));
        time.ok_or_else(|| {
            Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for a SystemTime"))
        })
    }
}

impl TryFrom<Duration> for time::Duration {
    type Error = Error;

    fn try_from(duration: Duration) -> Result<Self, Error> {
        Self::try_from(&duration)
    }
}

#[cfg(feature = "std")]
impl TryFrom<Timestamp> for std::time::SystemTime {
    type Error = Error;

    fn try_from(time: Timestamp) -> Result<Self, Error> {
        Self::try_from(&time)
    }
}
