use triwire_dynamic::{Format, Limits, Schema};
use triwire_schema::infer::Language::{Fbs, Proto};
use triwire_schema::infer::{Inference, Rounding};

use crate::inputs::{awkward_keys, random_sample};
use crate::random::{Random, rounds};
use crate::{LANGUAGES, assert_holds, compiled, declarations, infer, through};

#[test]
fn any_sample_comes_back() {
    let mut random = Random(1);
    let awkward = ["1", "\"x\"", "[[1]]", "{\"a\":1}", "{\"1\":1}"].map(|value| awkward_keys(value).to_vec());
    for sample in awkward.into_iter().chain(rounds(600).map(|_| random_sample(&mut random))) {
        for language in LANGUAGES {
            assert_holds(&infer(&sample, language).unwrap(), language, &sample);
        }
    }
}

#[test]
fn each_shape_gets_the_type_that_a_person_would_give_it() {
    let cases: &[(&[&str], &str)] = &[
        (
            &[r#"{"a":1,"b":-1,"c":1700000000,"d":1,"e":null}"#, r#"{"d":0.5,"e":"x"}"#],
            "message Root { optional int32 a = 1; optional sint32 b = 2; optional int64 c = 3; optional double d = 4; \
             optional string e = 5; }",
        ),
        (
            &[r#"{"a":[9007199254740993,0.5]}"#],
            "message Root { repeated Int64OrDouble a = 1; } \
             message Int64OrDouble { oneof kind { int64 integer_value = 2; double double_value = 4; } }",
        ),
        (
            &[r#"{"users":{"17":{"name":"a"},"23":{"age":3}},"byDay":{"2026-01-01":[1]},"none":{}}"#],
            "message Root { map<int64, User> users = 1; map<string, Int32List> byDay = 2; None none = 3; } \
             message User { optional string name = 1; optional int32 age = 2; } \
             message Int32List { repeated int32 items = 1; } message None {}",
        ),
        (
            &[r#"{"name":"a","children":[{"name":"b","children":[{"name":"c"}]}]}"#],
            "message Root { optional string name = 1; repeated Root children = 2; }",
        ),
        (
            &[r#"{"author":{"id":1,"name":"a"},"shelf":{"genre":{"id":2,"name":"b"}}}"#],
            "message Root { Author author = 1; Shelf shelf = 2; } \
             message Author { optional int32 id = 1; optional string name = 2; } message Shelf { Genre genre = 1; } \
             message Genre { optional int32 id = 1; optional string name = 2; }",
        ),
        (
            &[r#"{"content-type":"a","2fa":true}"#],
            r#"message Root { optional string content_type = 1 [json_name = "content-type"]; optional bool field_2fa = 2 [json_name = "2fa"]; }"#,
        ),
    ];
    for (sample, expected) in cases {
        assert_eq!(declarations(&infer(sample, Proto).unwrap()), *expected);
    }
    assert_eq!(
        declarations(&infer(&[r#"{"a b":0,"grid":[[1.5]],"mixed":[1,"x"]}"#], Fbs).unwrap()),
        r#"table Root (triwire_plain, triwire_exact) { a_b:int = null (triwire_key: "a b"); grid:[DoubleList]; mixed:[Json]; } table DoubleList (triwire_bare) { items:[double]; } table Json (triwire_bare) { value:[ubyte] (flexbuffer); }"#
    );
}

#[test]
fn keys_that_never_repeat_make_a_map_and_many_that_do_a_message() {
    let word =
        |index: usize| index.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let members = |range: std::ops::Range<usize>| {
        format!("{{{}}}", range.map(|index| format!("\"{}\":1", word(index))).collect::<Vec<_>>().join(","))
    };
    let is_map = |sample: &[String]| infer(sample, Proto).unwrap().contains("map<string, int32>");
    assert!(is_map(&(0..20).map(|index| members(index..index + 1)).collect::<Vec<_>>()));
    assert!(is_map(&[members(0..100)]) && is_map(&[members(0..1001), members(0..1001)]));
    assert!(!is_map(&[members(0..100), members(0..100)]));
}

#[test]
fn what_no_schema_can_hold_is_refused_with_its_place() {
    let deep = "[".repeat(100_000);
    let cases = [
        (r#"{"a":[1,18446744073709551617]}"#, "a[1]: 18446744073709551617 would be rounded", 9),
        (r#"{"a":1e999}"#, "a: 1e999 is too large", 6),
        (r#"{"a":{"b":1,"b":2}}"#, r#"a: the key "b" is given twice"#, 13),
        (r#"{"a":{"b":1,"":2,"b":3}}"#, r#"a: the key "b" is given twice"#, 18),
        (r#"{"a":nan}"#, "a: expected a value", 6),
        (&deep, "limit of 100", 203),
    ];
    for (text, cause, column) in cases {
        let error = infer(&[text], Proto).unwrap_err();
        assert!(error.to_string().contains(cause) && error.line_and_column() == Some((1, column)), "{error}");
    }
    let sample = [r#"{"a\u0000":1}"#];
    assert_holds(&infer(&sample, Proto).unwrap(), Proto, &sample);
    assert!(infer(&sample, Fbs).unwrap_err().to_string().contains("NUL"));
}

#[test]
fn a_bad_value_leaves_no_trace() {
    let mut inference = Inference::new(Limits::new(), Rounding::Refused);
    let verdicts =
        [r#"{"a":1}"#, r#"{"a":"x","b":[tru]}"#, r#"{"a":2}"#].map(|it| inference.add(it.as_bytes()).is_ok());
    assert_eq!((verdicts, inference.count()), ([true, false, true], 2));
    assert_eq!(declarations(&inference.schema(Proto).unwrap()), "message Root { optional int32 a = 1; }");
}

#[test]
fn the_marks_count_for_their_own_file_alone() {
    let folder = tempfile::TempDir::new().unwrap();
    let user = "syntax = 'proto3'; import 'inferred.proto'; message User { int64 user_id = 1; }";
    std::fs::write(
        folder.path().join("inferred.proto"),
        infer(&[r#"{"user_id":4000000000}"#], Proto).unwrap(),
    )
    .unwrap();
    std::fs::write(folder.path().join("user.proto"), user).unwrap();
    let schema = Schema::load(folder.path().join("user.proto")).unwrap();
    let back = |name| through(&schema.message(name).unwrap(), Format::Protobuf, r#"{"user_id":7}"#).unwrap();
    assert_eq!([back("Root"), back("User")], [r#"{"user_id":7}"#, r#"{"userId":"7"}"#]);
}

#[test]
fn the_nan_and_infinities_that_python_writes_come_back() {
    let records =
        [r#"{"a":NaN,"b":"NaN","c":[null,-Infinity]}"#, r#"{"a":-Infinity,"b":NaN,"c":[Infinity,1.5]}"#];
    // They are quoted wherever a string cannot be meant.
    let expected =
        [r#"{"a":"NaN","b":"NaN","c":[null,-Infinity]}"#, r#"{"a":"-Infinity","b":NaN,"c":[Infinity,1.5]}"#];
    for language in LANGUAGES {
        let root = compiled(&infer(&records, language).unwrap(), language);
        for format in [Format::Protobuf, Format::FlatBuffers] {
            for (given, expected) in records.iter().chain(&expected).zip(expected.iter().cycle()) {
                assert_eq!(through(&root, format, given).unwrap(), *expected);
            }
        }
    }
}

#[test]
fn strings_are_timestamps_only_if_all_come_back_unchanged() {
    let sample = |time| [r#"{"google":"2024-02-29T23:59:59Z"}"#.into(), format!(r#"{{"google":{time}}}"#)];
    for (time, is_timestamp) in [
        (r#""0001-01-01T00:00:00Z""#, true),
        (r#""1969-12-31T00:00:00.120Z""#, true),
        (r#""9999-12-31T23:59:59.000000001Z""#, true),
        ("null", true),
        (r#""2024-01-01T00:00:00.000Z""#, false),
        (r#""2024-01-01T00:00:00.120000Z""#, false),
        (r#""2024-01-01T00:00:00.5Z""#, false),
        (r#""2024-01-01T00:00:00+00:00""#, false),
        (r#""2024-01-01t00:00:00Z""#, false),
        (r#""2023-02-29T00:00:00Z""#, false),
        (r#""2016-12-31T23:59:60Z""#, false),
        (r#""0000-01-01T00:00:00Z""#, false),
        (r#""""#, false),
        ("7", false),
    ] {
        for (language, mut sample) in LANGUAGES.map(|language| (language, sample(time))) {
            for _ in 0..2 {
                let schema = infer(&sample, language).unwrap();
                assert_eq!(schema.contains("Timestamp"), is_timestamp && language == Proto, "{time}");
                assert_holds(&schema, language, &sample);
                sample.reverse();
            }
        }
    }
    let nested = [
        r#"{"a":["1970-01-01T00:00:00Z"],"b":{"17":"1970-01-01T00:00:00Z"},"c":[null,"1970-01-01T00:00:00Z"]}"#,
    ];
    let schema = infer(&nested, Proto).unwrap();
    assert_eq!(schema.matches("protobuf.Timestamp").count(), 2, "{schema}");
    assert_holds(&schema, Proto, &nested);
}

#[test]
fn a_later_time_loses_no_offset() {
    let time = |zone: &str| format!(r#"{{"at":"1970-01-01T10:00:00{zone}"}}"#);
    let root = compiled(&infer(&[time("Z")], Proto).unwrap(), Proto);
    assert_eq!(through(&root, Format::Protobuf, &time("+00:00")).unwrap(), time("Z"));
    let error = through(&root, Format::Protobuf, &time("+10:00")).unwrap_err().to_string();
    assert!(error.starts_with("at: ") && error.contains("triwire_exact"), "{error}");
}
