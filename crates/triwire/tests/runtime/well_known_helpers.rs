//! The well-known types' conversions against std's arithmetic, and `Any` against bytes written by hand.

use std::time::{self, SystemTime, UNIX_EPOCH};

use triwire::ErrorKind;
use triwire::prelude::*;
use triwire::well_known::{Any, Duration, Empty, Timestamp};

use crate::support::{failure, rng};

fn duration(seconds: i64, nanos: i32) -> Duration {
    Duration { seconds, nanos, ..Default::default() }
}

fn timestamp(seconds: i64, nanos: i32) -> Timestamp {
    Timestamp { seconds, nanos, ..Default::default() }
}

#[test]
fn durations_convert_both_ways() {
    for (seconds, nanos) in [(0, 0), (0, 1), (1, 0), (90, 999_999_999), (i64::MAX, 999_999_999)] {
        let own = time::Duration::new(seconds as u64, nanos as u32);
        assert_eq!(Duration::try_from(own).unwrap(), duration(seconds, nanos));
        assert_eq!(time::Duration::try_from(duration(seconds, nanos)).unwrap(), own);
    }
}

#[test]
fn a_duration_that_the_other_type_cannot_hold_is_an_error() {
    for own in [time::Duration::from_secs(1 << 63), time::Duration::MAX] {
        assert_eq!(failure(Duration::try_from(own)), "the duration is too long");
    }
    for (seconds, nanos) in [(-1, 0), (0, -1), (1, -1), (0, 1_000_000_000), (i64::MIN, i32::MIN)] {
        let error = time::Duration::try_from(duration(seconds, nanos)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
        assert!(error.to_string().starts_with(&format!("{seconds} s and {nanos} ns")), "{error}");
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "its SystemTime starts at the epoch")]
fn nanoseconds_count_forward_before_the_epoch_too() {
    let millis = time::Duration::from_millis;
    for (time, expected, text) in [
        (UNIX_EPOCH, timestamp(0, 0), "1970-01-01T00:00:00Z"),
        (
            UNIX_EPOCH + millis(1_000_000_000_250),
            timestamp(1_000_000_000, 250_000_000),
            "2001-09-09T01:46:40.250Z",
        ),
        (UNIX_EPOCH - millis(250), timestamp(-1, 750_000_000), "1969-12-31T23:59:59.750Z"),
        (UNIX_EPOCH - millis(2000), timestamp(-2, 0), "1969-12-31T23:59:58Z"),
    ] {
        assert_eq!(Timestamp::from(time), expected);
        assert_eq!(expected.to_json().unwrap(), format!("\"{text}\""));
        assert_eq!(SystemTime::try_from(expected).unwrap(), time);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "its SystemTime starts at the epoch")]
fn random_times_come_back() {
    let mut rng = rng();
    for _ in 0..2000 {
        // Some systems count in steps of 100 ns.
        let distance = time::Duration::new(rng.u64(..1 << 33) >> rng.u32(..34), 100 * rng.u32(..10_000_000));
        for (time, sign) in [(UNIX_EPOCH + distance, 1), (UNIX_EPOCH - distance, -1)] {
            let stamp = Timestamp::from(time);
            let nanos = i128::from(stamp.seconds) * 1_000_000_000 + i128::from(stamp.nanos);
            assert_eq!(nanos, sign * distance.as_nanos() as i128);
            assert_eq!(SystemTime::try_from(stamp).unwrap(), time);
        }
    }
}

#[test]
fn a_timestamp_that_is_no_time_is_an_error() {
    for nanos in [-1, 1_000_000_000, i32::MIN, i32::MAX] {
        assert_eq!(
            failure(SystemTime::try_from(timestamp(5, nanos))),
            format!("5 s and {nanos} ns are out of range for a SystemTime")
        );
    }
    // Whether these exist depends on the system.
    for extreme in [timestamp(i64::MIN, 0), timestamp(i64::MAX, 999_999_999)] {
        match SystemTime::try_from(extreme.clone()) {
            Ok(time) => assert_eq!(Timestamp::from(time), extreme),
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidValue),
        }
    }
}

#[test]
fn an_any_holds_the_protobuf_under_the_usual_url() {
    let any = Any::pack(&duration(3, 5)).unwrap();
    assert_eq!(any.type_url, "type.googleapis.com/google.protobuf.Duration");
    assert_eq!(any.value, [0x08, 3, 0x10, 5]);
    assert_eq!(any.unpack::<Duration>().unwrap(), duration(3, 5));
    assert_eq!(Any::pack(&any).unwrap().unpack::<Any>().unwrap(), any);
    assert_eq!(Any::pack(&Empty::default()).unwrap().unpack::<Empty>().unwrap(), Empty::default());
}

#[test]
fn the_type_is_all_that_follows_the_last_slash() {
    for (url, matches) in [
        ("example.com/a/b/google.protobuf.Duration", true),
        ("/google.protobuf.Duration", true),
        ("google.protobuf.Duration", false),
        ("example.com/my.google.protobuf.Duration", false),
        ("example.com/google.protobuf.Duration/", false),
        ("", false),
    ] {
        let any = Any { type_url: url.into(), ..Default::default() };
        assert_eq!([any.is::<Duration>(), any.unpack::<Duration>().is_ok()], [matches; 2], "{url}");
    }
}

#[test]
fn another_type_or_damaged_bytes_are_an_error() {
    let mut any = Any::pack(&duration(3, 5)).unwrap();
    assert_eq!(
        failure(any.unpack::<Timestamp>()),
        "the Any holds \"type.googleapis.com/google.protobuf.Duration\", not a google.protobuf.Timestamp"
    );
    any.value.pop();
    let error = any.unpack::<Duration>().unwrap_err();
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::Malformed, "nanos"));
}
