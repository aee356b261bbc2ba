//! Columns as other programs make them.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, MapBuilder, MapFieldNames, StringViewBuilder};
use arrow_array::types::{Int8Type, Int64Type};
use arrow_array::*;
use triwire_arrow::Options;

use crate::records;
use crate::support::*;

const SCHEMA: &str = r#"import "google/protobuf/timestamp.proto";
    enum State { OPEN = 0; PAID = 1; }
    message M {
        uint32 id = 1; float ratio = 2; string name = 3; bytes key = 4; State state = 5; repeated int32 parts = 6;
        map<string, int32> counts = 7; google.protobuf.Timestamp at = 8; M next = 9;
        oneof choice { bool left = 10; bool right = 11; }
    }"#;

fn read(options: Options, columns: Vec<(&str, ArrayRef)>) -> String {
    match records(&proto3(SCHEMA).ty, options, &RecordBatch::try_from_iter(columns).unwrap()) {
        Ok(records) => records.concat(),
        Err(error) => error.to_string(),
    }
}

fn counts(entries: &[(&str, Option<i64>)]) -> MapArray {
    let names = MapFieldNames { entry: "key_value".into(), key: "k".into(), value: "v".into() };
    let mut map = MapBuilder::new(Some(names), StringViewBuilder::new(), Int64Builder::new());
    for &(key, value) in entries {
        map.keys().append_value(key);
        map.values().append_option(value);
    }
    map.append(true).unwrap();
    map.finish()
}

macro_rules! cases {
    ($($name:literal, $array:expr => $expected:expr;)*) => {$(
        let found = read(Options::new(), vec![($name, Arc::new($array))]);
        assert!(found.contains($expected), "{found}");
    )*};
}

#[test]
fn any_type_that_holds_the_value_is_read() {
    let lists = [Some(vec![Some(9)]), Some(vec![Some(1), Some(2)]), None];
    cases! {
        "id", Int64Array::from(vec![Some(7), None, Some(0)]) => r#"{"id":7}{}{}"#;
        "id", Decimal128Array::from(vec![7]).with_precision_and_scale(20, 0).unwrap() => r#"{"id":7}"#;
        "id", NullArray::new(2) => "{}{}";
        "ratio", Float64Array::from(vec![0.5, -0.0]) => r#"{"ratio":0.5}{"ratio":-0.0}"#;
        "ratio", Int32Array::from(vec![3]) => r#"{"ratio":3.0}"#;
        "name", LargeStringArray::from(vec!["a"]) => r#"{"name":"a"}"#;
        "name", DictionaryArray::<Int8Type>::from_iter([Some("a"), None, Some("a")]) => r#"{"name":"a"}{}{"name":"a"}"#;
        "key", BinaryViewArray::from_iter_values([[1]]) => r#"{"key":"AQ=="}"#;
        "state", StringArray::from(vec!["PAID", "7"]) => r#"{"state":"PAID"}{"state":7}"#;
        "state", UInt8Array::from(vec![1]) => r#"{"state":"PAID"}"#;
        "parts", LargeListArray::from_iter_primitive::<Int64Type, _, _>(lists).slice(1, 2) => r#"{"parts":[1,2]}{}"#;
        "counts", counts(&[("b", Some(0)), ("a", Some(1))]) => r#"{"counts":{"a":1,"b":0}}"#;
        "at", TimestampMillisecondArray::from(vec![-1]) => r#"{"at":"1969-12-31T23:59:59.999Z"}"#;
    }
}

#[test]
fn a_value_that_would_change_is_an_error_with_its_place() {
    cases! {
        "id", Int64Array::from(vec![1, -1]) => "id: -1 is out of range: the field holds 0 to 4294967295 (record 2)";
        "id", Float64Array::from(vec![1.0]) => "id: expected a column of UInt32, found Float64";
        "ratio", Float64Array::from(vec![0.1]) => "ratio: a 32-bit float would round 0.1";
        "ratio", Int64Array::from(vec![(1 << 24) + 1]) => "would round 16777217";
        "state", StringArray::from(vec!["PAYD"]) => "did you mean \"PAID\"?";
        "parts", ListArray::from_iter_primitive::<Int64Type, _, _>([Some([Some(1), None])]) => "parts[1]: the value is null";
        "counts", counts(&[("a", None)]) => "counts[0].value: the value is null";
        "counts", counts(&[("a", Some(1)), ("a", Some(2))]) => "counts[\"a\"]: the key is given twice";
        "at", TimestampSecondArray::from(vec![i64::MAX]) => "out of range for a Timestamp";
        "next", BinaryArray::from_iter_values([[8]]) => "next";
        "nam", StringArray::from(vec!["a"]) => "unknown column \"nam\": `M` has no such field; did you mean \"name\"?";
    }
    let set = || Arc::new(BooleanArray::from(vec![false]));
    assert!(read(Options::new(), vec![("left", set()), ("right", set())]).contains("`left` is set too"));
    assert!(
        read(Options::new(), vec![("left", set()), ("left", set())])
            .contains("left: the column is given twice")
    );
}

#[test]
fn what_the_schema_lacks_can_be_dropped() {
    let ignoring = Options::new().records(triwire_dynamic::Options::new().ignore_unknown(true));
    let text = |text| Arc::new(StringArray::from(vec![text]));
    assert_eq!(
        read(ignoring, vec![("extra", text("x")), ("state", text("NEW")), ("name", text("a"))]),
        r#"{"name":"a"}"#
    );
}
