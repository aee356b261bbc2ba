//! The usual traits of messages, enums and the well-known types.

use std::collections::HashSet;

use serde_json::json;
use triwire::prelude::*;
use triwire::well_known::{Duration, Struct, Timestamp, Value};
use triwire::{Arena, ErrorKind};
use triwire_tests::proto::Closed;
use triwire_tests::proto_habits::shop::{Order, OrderView, State};

#[test]
fn messages_and_views_without_floats_are_keys() {
    let inputs = [&b"\x08\x01"[..], b"\x08\x01", b"\x32\x01x", b""];
    let arena = Arena::new();
    assert_eq!(HashSet::from(inputs.map(|input| Order::from_protobuf(input).unwrap())).len(), 3);
    assert_eq!(HashSet::from(inputs.map(|input| OrderView::parse(input, &arena).unwrap())).len(), 3);
}

#[test]
fn an_enum_is_shown_parsed_and_listed() {
    assert_eq!(State::values(), [State::UNSPECIFIED, State::PAID, State::VOID]);
    for (value, text) in
        [(State::SETTLED, "STATE_PAID"), (State::VOID, "STATE_VOID"), (State::from(-9), "-9")]
    {
        assert_eq!((value.to_string(), text.parse().ok()), (text.into(), Some(value)));
    }
    assert_eq!((i32::from(State::VOID), "STATE_SETTLED".parse().ok()), (-4, Some(State::PAID)));
    assert!("STATE_PAYD".parse::<State>().unwrap_err().to_string().ends_with("did you mean \"STATE_PAID\"?"));
    assert_eq!("4294967296".parse::<State>().unwrap_err().kind(), ErrorKind::InvalidValue);
    assert_eq!("5".parse::<Closed>().unwrap_err().kind(), ErrorKind::UnknownField);
}

#[test]
fn times_are_shown_and_parsed() {
    let time: Timestamp = "1970-01-01T01:00:00.5+01:00".parse().unwrap();
    assert_eq!((time.seconds, time.nanos, &*time.to_string()), (0, 500_000_000, "1970-01-01T00:00:00.500Z"));
    assert_eq!("-1.25s".parse::<Duration>().unwrap().to_string(), "-1.250s");
    assert_eq!(Timestamp { nanos: -1, ..Timestamp::default() }.to_string(), "0 s and -1 ns");
    assert!("today".parse::<Timestamp>().unwrap_err().to_string().contains("RFC 3339"));
}

#[test]
fn times_convert_to_other_crates_and_back() {
    let (time, span) =
        ("1969-12-31T23:59:58.75Z".parse::<Timestamp>().unwrap(), "-1.25s".parse::<Duration>().unwrap());
    let bad_times = [(0, -1), (0, 1_000_000_000), (i64::MAX, 0), (i64::MIN, 0)];
    let bad_spans = [(1, -1), (-1, 1), (i64::MAX, i32::MAX), (0, i32::MIN)];
    macro_rules! check {
        ($time:ty: $expected_time:expr, $span:ty: $expected_span:expr) => {
            assert_eq!(<$time>::try_from(&time).unwrap(), $expected_time);
            assert_eq!(<$span>::try_from(span.clone()).unwrap(), $expected_span);
            assert_eq!(
                (Timestamp::from($expected_time), Duration::from($expected_span)),
                (time.clone(), span.clone())
            );
            for (seconds, nanos) in bad_times {
                assert!(<$time>::try_from(Timestamp { seconds, nanos, ..Timestamp::default() }).is_err());
            }
            for (seconds, nanos) in bad_spans {
                assert!(<$span>::try_from(Duration { seconds, nanos, ..Duration::default() }).is_err());
            }
        };
    }
    check!(
        chrono::DateTime<chrono::Utc>: chrono::DateTime::from_timestamp_millis(-1250).unwrap(),
        chrono::TimeDelta: chrono::TimeDelta::milliseconds(-1250)
    );
    check!(
        time::OffsetDateTime: time::OffsetDateTime::UNIX_EPOCH - time::Duration::milliseconds(1250),
        time::Duration: time::Duration::milliseconds(-1250)
    );
    check!(
        jiff::Timestamp: jiff::Timestamp::from_millisecond(-1250).unwrap(),
        jiff::SignedDuration: jiff::SignedDuration::from_millis(-1250)
    );
    let leap = chrono::DateTime::from_timestamp(59, 1_500_000_000).unwrap();
    assert_eq!(Timestamp::from(leap).to_string(), "1970-01-01T00:01:00.500Z");
}

#[test]
fn a_value_is_made_of_rusts_and_converts_to_serde_jsons() {
    let members =
        [("a", Value::from(vec![Some(1.5), None])), ("b", "x".into()), ("c", true.into()), ("d", 3.into())];
    let (value, tree) =
        (Value::from(Struct::from_iter(members)), json!({"a": [1.5, null], "b": "x", "c": true, "d": 3}));
    assert_eq!(Value::from_json(tree.to_string()).unwrap(), value);
    assert_eq!(Value::try_from(tree.clone()).unwrap(), value);
    assert_eq!(serde_json::Value::try_from(value).unwrap(), tree);

    let error = Value::try_from(json!({"ids": [1, u64::MAX]})).unwrap_err();
    assert_eq!((&*error.path(), error.kind()), ("[\"ids\"][1]", ErrorKind::InvalidValue));
    assert_eq!(Value::try_from(json!(1u64 << 60)).unwrap(), Value::from(2f64.powi(60)));
    assert!(
        [Value::default(), f64::NAN.into()].into_iter().all(|it| serde_json::Value::try_from(it).is_err())
    );
}
