//! Random messages of every kind of field come back as they were.

use arrow_array::Array;
use triwire_arrow::{FromArrow, Options, ToArrow};
use triwire_dynamic::{ErrorKind, Format, Limits, Schema};

use crate::random::{Generator, Random, rounds};
use crate::support::*;

#[test]
fn records_come_back_and_a_refused_one_leaves_no_trace() {
    let choices = [Options::new(), Options::new().enum_numbers(true).nanoseconds(true)];
    for (mut generator, options) in
        choices.into_iter().flat_map(|it| Generator::both(1).map(|generator| (generator, it)))
    {
        let (subject, mut random) = (generator.subject.clone(), Random(2));
        let new = || ToArrow::new(&subject.ty, Format::Protobuf, options).unwrap();
        let (mut columns, mut refused) = (new(), 0);
        for round in rounds(6) {
            // A wild message may have a time or a Value that no column holds.
            generator.is_wild = round % 2 == 1;
            let (mut kept, mut clean) = (Vec::new(), new());
            for _ in 0..20 {
                let record = generator.root();
                for record in [random.damage(&record), record] {
                    match columns.push(&record) {
                        Ok(()) => kept.push(record),
                        Err(_) => refused += 1,
                    }
                }
            }
            kept.iter().for_each(|record| clean.push(record).unwrap());
            let batch = columns.take();
            assert!(batch == clean.take() && batch.schema() == columns.schema() && columns.is_empty());
            assert!(generator.is_wild || kept.len() >= 20, "{}", kept.len());
            batch.columns().iter().for_each(|column| column.to_data().validate_full().unwrap());

            for wire in [Protobuf, FlatBuffers] {
                let mut records = FromArrow::new(&subject.ty, wire.format(), options).unwrap();
                let mut bound = records.bind(&batch).unwrap();
                for (row, record) in kept.iter().enumerate() {
                    let found = bound.encode(row).and_then(|found| subject.convert(wire, found, Protobuf));
                    let expected = subject.convert(Protobuf, record, wire);
                    let expected = expected.and_then(|expected| subject.convert(wire, &expected, Protobuf));
                    assert_eq!(found.ok(), expected.ok(), "{wire:?} {}", Protobuf.show(record));
                }
            }
        }
        assert!(refused > 0);
    }
}

#[test]
fn a_selection_has_only_its_columns() {
    let ty =
        proto3("message M { int32 a = 1; M next = 2; string b = 3; }").ty.select(&["b", "next.a"]).unwrap();
    let batch = crate::batch(&ty, Options::new(), &[r#"{"a":1,"next":{"a":2,"b":"x"},"b":"y"}"#]).unwrap();
    assert_eq!(crate::records(&ty, Options::new(), &batch).unwrap(), [r#"{"next":{"a":2},"b":"y"}"#]);
}

#[test]
fn neither_a_schema_nor_a_record_makes_columns_without_end() {
    let doubling: String = (0..40).map(|n| format!("table T{n} {{ a: T{0}; b: T{0}; }}", n + 1)).collect();
    let ty = Schema::from_fbs(&(doubling + "table T40 { x: int; }")).unwrap().message("T0").unwrap();
    assert!(
        ToArrow::new(&ty, Format::Json, Options::new())
            .unwrap_err()
            .to_string()
            .contains("select the fields")
    );

    let wide: String = (1..=100).map(|n| format!("int64 f{n} = {n};")).collect();
    let ty = proto3(&format!(
        "message Wide {{ {wide} }} message Row {{ Wide wide = 1; }} message M {{ repeated Row rows = 1; }}"
    ))
    .ty;
    let tight = triwire_dynamic::Options::new().limits(Limits::new().max_size(1 << 20).max_expansion(16));
    let mut columns = ToArrow::new(&ty, Format::Protobuf, Options::new().records(tight)).unwrap();
    let error = columns.push(&b"\x0a\x00".repeat(100_000)).unwrap_err();
    assert_eq!((error.kind(), &*error.path(), columns.size()), (ErrorKind::ExpansionLimit, "rows", 0));
}
