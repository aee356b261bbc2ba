use triwire_schema::infer::Language::{Fbs, Proto};

use crate::random::{Random, rounds};
use crate::{LANGUAGES, assert_holds, declarations, infer};

pub const KEYS: &[&str] = &[
    "id",
    "name",
    "items",
    "item",
    "a_b",
    "aB",
    "AB",
    "a-b",
    "a b",
    "_id",
    "_",
    "1st",
    "12",
    "007",
    "-3",
    "名前",
    "é",
    "Root",
    "Item",
    "Json",
    "Value",
    "google",
    "items_length",
    "itemsLength",
    "name_byte_vector",
    "items_entry",
    "ItemsEntry",
    "entries",
    "kind",
    "value",
    "message",
    "table",
    "true",
    "null",
    "int",
    "string",
    "optional",
    "reserved",
    "self",
    "$schema",
    "@type",
    "a\\\"b",
    "a\\\\b",
    "a/b",
    "",
    "[x]",
    "a\\nb",
    "field_1",
    "triwire_bare",
    "Int32List",
];

const SCALARS: &[&str] = &[
    "null",
    "true",
    "false",
    "0",
    "1",
    "-1",
    "2.5",
    "-0.0",
    "1.0",
    "1e300",
    "4294967296",
    "9007199254740993",
    "-9223372036854775808",
    "18446744073709551615",
    "100000000000000000000",
    "\"\"",
    "\"12\"",
    "\"NaN\"",
    "\"é\\u0000\"",
];

/// Few keys and scalars make objects that are alike, and many make ones that are not.
pub fn random_sample(random: &mut Random) -> Vec<String> {
    fn value(random: &mut Random, (keys, scalars): (&[&str], &[&str]), depth: usize) -> String {
        let inner = |random: &mut Random| value(random, (keys, scalars), depth - 1);
        match if depth == 0 { 0 } else { random.below(5) } {
            0 => random.pick(scalars).into(),
            1 => format!("[{}]", (0..random.below(4)).map(|_| inner(random)).collect::<Vec<_>>().join(",")),
            _ => {
                let chosen: Vec<_> = keys.iter().filter(|_| random.below(keys.len()) < 3).collect();
                let members: Vec<_> =
                    chosen.iter().map(|key| format!("\"{key}\":{}", inner(random))).collect();
                format!("{{{}}}", members.join(","))
            }
        }
    }
    let mut some = |all: &[&'static str]| {
        let mut chosen: Vec<_> = (0..random.pick(&[1, 2, 4, 30])).map(|_| random.pick(all)).collect();
        chosen.sort();
        chosen.dedup();
        chosen
    };
    let (keys, scalars) = (some(KEYS), some(SCALARS));
    let depth = 1 + random.below(4);
    (0..random.pick(&[1, 1, 2, 8])).map(|_| value(random, (&keys, &scalars), depth)).collect()
}

/// Each key that can name a field, with values of one kind.
pub fn awkward_keys(value: &str) -> [String; 1] {
    let keys = KEYS.iter().filter(|key| !["", "[x]", "a\\nb"].contains(key));
    [format!("{{{}\"other\":true}}", keys.map(|key| format!("\"{key}\":{value},")).collect::<String>())]
}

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
            &[r#"{"a":1,"b":-1,"c":1700000000,"d":1,"e":null}"#, r#"{"d":0.5,"e":"x","f":null}"#],
            "message Root { optional int32 a = 1; optional sint32 b = 2; optional int64 c = 3; optional double d = 4; \
             optional string e = 5; google.protobuf.Value f = 6; }",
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
        r#"table Root { a_b:int = null (triwire_key: "a b"); grid:[DoubleList]; mixed:[Json]; } table DoubleList (triwire_bare) { items:[double]; } table Json (triwire_bare) { value:[ubyte] (flexbuffer); }"#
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
        (r#"{"a":[1,18446744073709551617]}"#, "a[1]: 18446744073709551617 fits no integer", 9),
        (r#"{"a":1e999}"#, "a: 1e999 fits no integer", 6),
        (r#"{"a":{"b":1,"b":2}}"#, r#"a: the key "b" is given twice"#, 13),
        (r#"{"a":NaN}"#, "a: expected a value", 6),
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
