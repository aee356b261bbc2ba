//! The columns that users store. A change to what these tests expect breaks their files.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    DurationMicrosecondType, Int16Type, Int32Type, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{Array, StringArray};
use arrow_schema::{DataType, Field};
use triwire_arrow::{Options, ToArrow};
use triwire_dynamic::{ErrorKind, Format};

use crate::random::Generator;
use crate::support::*;
use crate::{batch, records};

/// A line for the column and for each within it. `?` marks one that is nullable.
fn outline(field: &Field, indent: usize) -> String {
    let (kind, within) = match field.data_type() {
        DataType::Struct(fields) => ("Struct".into(), fields.to_vec()),
        DataType::List(element) => ("List".into(), vec![element.clone()]),
        DataType::Map(entries, false) => ("Map".into(), vec![entries.clone()]),
        other => (other.to_string(), Vec::new()),
    };
    let line =
        format!("{:indent$}{}{}: {kind}\n", "", field.name(), if field.is_nullable() { "?" } else { "" });
    within.iter().fold(line, |text, field| text + &outline(field, indent + 2))
}

#[test]
fn every_kind_of_field_has_its_column() {
    let golden = [include_str!("everything.proto.columns"), include_str!("everything.fbs.columns")];
    for (generator, golden) in Generator::both(0).into_iter().zip(golden) {
        let schema = ToArrow::new(&generator.subject.ty, Format::Json, Options::new()).unwrap().schema();
        let found: String = schema.fields().iter().map(|field| outline(field, 0)).collect();
        assert!(found.lines().eq(golden.lines()), "{found}");
    }
}

#[test]
fn defaults_are_filled_in_and_absence_is_null() {
    let ty = fbs("table M { count: short = 7; limit: short = null; name: string; tags: [int]; }").ty;
    let given = ["{}", r#"{"count":0,"limit":0,"name":"","tags":[]}"#, "{}"];
    let batch = batch(&ty, Options::new(), &given).unwrap();
    assert_eq!(
        batch["count"].as_primitive::<Int16Type>().iter().collect::<Vec<_>>(),
        [Some(7), Some(0), Some(7)]
    );
    for name in ["limit", "name", "tags"] {
        assert_eq!(batch[name].nulls().unwrap().iter().collect::<Vec<_>>(), [false, true, false]);
    }
    assert_eq!(records(&ty, Options::new(), &batch).unwrap(), given);
}

#[test]
fn an_enum_is_its_name_or_its_digits() {
    let ty = fbs("enum Marks: ubyte (bit_flags) { A, B } table M { marks: [Marks]; }").ty;
    let batch = batch(&ty, Options::new(), &[r#"{"marks":[2,3,128,0]}"#]).unwrap();
    let marks = batch["marks"].as_list::<i32>().values().as_dictionary::<Int32Type>();
    let names: Vec<_> = marks.downcast_dict::<StringArray>().unwrap().into_iter().flatten().collect();
    assert_eq!(names, ["B", "A B", "128", "0"]);
    assert_eq!(records(&ty, Options::new(), &batch).unwrap(), [r#"{"marks":["B","A B",128,0]}"#]);
}

#[test]
fn well_known_and_recursive_types_are_single_values() {
    let imports = ["timestamp", "duration", "struct", "empty"]
        .map(|name| format!("import \"google/protobuf/{name}.proto\";"));
    let fields = "google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2; google.protobuf.Struct more = 3;
        google.protobuf.Empty done = 4; M next = 5; int32 id = 6;";
    let ty = proto3(&format!("{} message M {{ {fields} }}", imports.concat())).ty;
    let given = [
        r#"{"at":"1969-12-31T23:59:59.999999Z","took":"-1.500s","more":{"a":[null]},"done":{},"next":{"id":3}}"#,
        "{}",
    ];
    let columns = batch(&ty, Options::new(), &given).unwrap();
    assert_eq!(columns["at"].as_primitive::<TimestampMicrosecondType>().value(0), -1);
    assert_eq!(columns["took"].as_primitive::<DurationMicrosecondType>().value(0), -1_500_000);
    assert_eq!(columns["more"].as_string::<i32>().value(0), r#"{"a":[null]}"#);
    assert_eq!(columns["done"].as_boolean().iter().collect::<Vec<_>>(), [Some(true), None]);
    assert_eq!(columns["next"].as_binary::<i32>().value(0), b"\x30\x03");
    assert_eq!(records(&ty, Options::new(), &columns).unwrap(), given);

    let (fine, far, nanoseconds) = (
        [r#"{"at":"1970-01-01T00:00:00.000000001Z"}"#],
        [r#"{"at":"2300-01-01T00:00:00Z"}"#],
        Options::new().nanoseconds(true),
    );
    assert_eq!(
        batch(&ty, nanoseconds, &fine).unwrap()["at"].as_primitive::<TimestampNanosecondType>().value(0),
        1
    );
    assert_eq!(
        [batch(&ty, Options::new(), &fine), batch(&ty, nanoseconds, &far)]
            .map(|it| it.unwrap_err().to_string()),
        [
            "at: a column of microseconds would round 1970-01-01T00:00:00.000000001Z: set `nanoseconds`",
            "at: 2300-01-01T00:00:00Z is out of range for a column of nanoseconds"
        ]
    );
}

#[test]
fn unknown_data_is_refused_unless_it_is_ignored() {
    let ty = proto3("message M { int32 id = 1; M next = 2; }").ty;
    let ignoring = Options::new().records(triwire_dynamic::Options::new().ignore_unknown(true));
    for newer in ["08 01 78 01", "08 01 12 02 78 01"].map(hex) {
        let push = |options| ToArrow::new(&ty, Format::Protobuf, options).unwrap().push(&newer);
        assert_eq!(push(Options::new()).unwrap_err().kind(), ErrorKind::UnknownField);
        push(ignoring).unwrap();
    }
}
