//! Timestamps against a calendar that counts days, and durations and paths against ProtoJSON's rules.

use triwire::internal::rules::json::well_known::*;

const FIRST: i64 = -62_135_596_800;
const LAST: i64 = 253_402_300_799;

#[test]
fn the_ends_of_months_fall_where_counting_days_puts_them() {
    let mut midnight = FIRST;
    for year in 1..=9999 {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        for (month, days) in (1..).zip([31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            let next = midnight + days * 86_400;
            if matches!(month, 2 | 3) || year % 97 == 0 {
                for (seconds, day, time) in [(midnight, 1, "00:00:00"), (next - 1, days, "23:59:59")] {
                    let text = format!("{year:04}-{month:02}-{day:02}T{time}Z");
                    assert_eq!(parse_timestamp(text.as_bytes()), Some((seconds, 0)));
                    assert_eq!(format_timestamp(seconds, 0), Some(text));
                }
                assert_eq!(
                    parse_timestamp(format!("{year:04}-{month:02}-{}T00:00:00Z", days + 1).as_bytes()),
                    None
                );
            }
            midnight = next;
        }
    }
    assert_eq!(midnight, LAST + 1);
}

#[test]
fn timestamps_have_fractions_in_threes_and_any_zone() {
    for (nanos, fraction) in [(10_000_000, "010"), (10_000, "000010"), (999_999_999, "999999999")] {
        let text = format!("1969-12-31T23:59:59.{fraction}Z");
        assert_eq!(parse_timestamp(text.as_bytes()), Some((-1, nanos)));
        assert_eq!(format_timestamp(-1, nanos), Some(text));
    }
    assert_eq!(parse_timestamp(b"1970-01-01T05:30:00.5+05:30"), Some((0, 500_000_000)));
    assert_eq!(parse_timestamp(b"1970-01-01T00:00:00-08:00"), Some((28_800, 0)));
}

#[test]
fn bad_timestamps_are_refused() {
    for (seconds, nanos) in [(FIRST - 1, 0), (LAST + 1, 0), (i64::MIN, 0), (0, -1), (0, 1_000_000_000)] {
        assert_eq!(format_timestamp(seconds, nanos), None);
    }
    let endings = ["", "z", "Z ", ".Z", ".1234567890Z", "+0100", "+24:00", "+01:60"];
    let starts = ["1970-01-01 00:00:00", "1970-01-01t00:00:00", "1970-13-01T00:00:00", "1970-00-01T00:00:00"];
    let times = ["1970-01-00T00:00:00", "1970-01-01T24:00:00", "1970-01-01T00:00:60", "0000-12-31T23:59:59"];
    let texts = endings.map(|ending| format!("1970-01-01T00:00:00{ending}"));
    for text in texts.into_iter().chain([starts, times].concat().into_iter().map(|start| format!("{start}Z")))
    {
        assert_eq!(parse_timestamp(text.as_bytes()), None, "{text}");
    }
    assert_eq!(parse_timestamp(b"9999-12-31T23:59:59-00:01"), None);
}

#[test]
fn durations_both_ways() {
    let longest = (-315_576_000_000, -999_999_999, "-315576000000.999999999s");
    for (seconds, nanos, text) in
        [(0, 0, "0s"), (0, -500_000_000, "-0.500s"), (1, 1000, "1.000001s"), longest]
    {
        assert_eq!(format_duration(seconds, nanos).unwrap(), text);
        assert_eq!(parse_duration(text.as_bytes()), Some((seconds, nanos)));
    }
    for (seconds, nanos) in [(1, -1), (-1, 1), (315_576_000_001, 0), (i64::MIN, 0), (0, i32::MIN)] {
        assert_eq!(format_duration(seconds, nanos), None);
    }
    for text in [
        "",
        "s",
        "1",
        "+1s",
        "--1s",
        "1.s",
        "1e1s",
        "1.0000000001s",
        "315576000001s",
        "99999999999999999999s",
    ] {
        assert_eq!(parse_duration(text.as_bytes()), None, "{text}");
    }
}

#[test]
fn paths_convert_only_if_they_come_back() {
    assert_eq!(format_path("foo_bar.baz_qux").unwrap(), "fooBar.bazQux");
    assert_eq!(parse_path("fooBar.bazQux").unwrap(), "foo_bar.baz_qux");
    assert_eq!(
        ["fooBar", "foo_3_bar", "foo__bar", "foo_", "a,b", "a_é"].map(format_path),
        [const { None }; 6]
    );
    assert_eq!(parse_path("foo_bar"), None);
}
