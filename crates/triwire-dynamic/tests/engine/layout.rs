//! Looks at the bytes of FlatBuffers without the engine: alignment, headers and wide offsets.

use triwire_dynamic::{Converter, ErrorKind, Format, Options};

use crate::support::*;

/// Every read checks that the value is aligned to its size.
struct Buffer(Vec<u8>);

impl Buffer {
    fn number(&self, at: usize, size: usize) -> u64 {
        assert_eq!(at % size, 0, "{size} bytes lie at {at}");
        self.0[at..at + size].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn follow(&self, at: usize) -> usize {
        at + self.number(at, 4) as usize
    }

    fn vtable(&self, table: usize) -> usize {
        (table as i32 - self.number(table, 4) as i32) as usize
    }

    fn field(&self, table: usize, slot: usize) -> usize {
        let vtable = self.vtable(table);
        assert!(4 + 2 * slot < self.number(vtable, 2) as usize);
        let offset = self.number(vtable + 4 + 2 * slot, 2);
        assert!((4..self.number(vtable + 2, 2)).contains(&offset));
        table + offset as usize
    }

    fn elements(&self, table: usize, slot: usize) -> usize {
        self.follow(self.field(table, slot)) + 4
    }
}

fn written(subject: &Subject, json: &str, format: Format) -> Buffer {
    let mut bytes = Vec::new();
    Converter::new(&subject.ty, Format::Json, format, Options::new())
        .convert(json.as_bytes(), &mut bytes)
        .unwrap();
    Buffer(bytes)
}

#[test]
fn every_value_is_aligned_from_the_start_of_the_buffer_or_its_size_prefix() {
    let subject = fbs(
        r#"struct Span { kind:byte; start:long; end:byte; } struct Wide (force_align: 32) { x:int; }
        union U { Span } table In { d:double; }
        table M { pad:string; b:byte; l:long; s:short; span:Span; wide:Wide; longs:[long]; spans:[Span];
            forced:[ubyte] (force_align: 16); wides:[Wide]; u:U; nested:[ubyte] (nested_flatbuffer: "In"); t:In; }"#,
    );
    for (pad, (format, header)) in
        (0..32).flat_map(|pad| [(pad, (Format::FlatBuffers, 0)), (pad, (Format::FlatBuffersStream, 4))])
    {
        let json = format!(
            "{{pad: '{}', b: 1, l: 2, s: 3, span: [1,4,1], wide: [5], longs: [6], spans: [[1,1,1], [1,7,1]],
            forced: [8], wides: [[1], [9]], u_type: Span, u: [1,10,1], nested: {{d: 2}}, t: {{d: 2}}}}",
            "x".repeat(pad)
        );
        let buffer = written(&subject, &json, format);
        let root = buffer.follow(header);
        let (field, elements) = (|slot| buffer.field(root, slot), |slot| buffer.elements(root, slot));
        let places = [
            (field(1), 1, 1),
            (field(2), 8, 8),
            (field(3), 2, 2),
            (field(4) + 8, 8, 8),
            (field(5), 4, 32),
            (elements(6), 8, 8),
            (elements(7) + 24 + 8, 8, 8),
            (elements(8), 1, 16),
            (elements(9) + 32, 4, 32),
            (buffer.follow(field(11)) + 8, 8, 8),
        ];
        for (value, (at, size, align)) in (1..).zip(places) {
            assert_eq!((buffer.number(at, size), at % align), (value, 0), "{json}");
        }
        for table in [elements(12), field(13)].map(|at| buffer.follow(at)) {
            assert_eq!(buffer.number(buffer.field(table, 0), 8), 2f64.to_bits());
        }
        assert_eq!(buffer.0[elements(0) + pad], 0);
        assert_eq!(buffer.0.len() % 32, 0, "the next record of a stream must be aligned too");
        assert!(header == 0 || buffer.number(0, 4) as usize == buffer.0.len() - 4);
    }
}

#[test]
fn a_vector_may_be_aligned_more_widely_than_a_struct() {
    let subject = fbs(r#"table In { v:[ubyte] (force_align: 64); }
        table M { pad:string; bytes:[ubyte] (force_align: 128); ints:[int] (force_align: 64);
            long:[int] (vector64, force_align: 128); nested:[ubyte] (nested_flatbuffer: "In"); }"#);
    for (format, header) in [(Format::FlatBuffers, 0), (Format::FlatBuffersStream, 4)] {
        for pad in (0..128).map(|len| "x".repeat(len)) {
            let json = format!("{{pad: '{pad}', bytes: [1], ints: [2], long: [3], nested: {{v: [4]}}}}");
            let buffer = written(&subject, &json, format);
            let root = buffer.follow(header);
            let nested_root = buffer.follow(buffer.elements(root, 4));
            let places = [
                (buffer.elements(root, 1), 128),
                (buffer.elements(root, 2), 64),
                (buffer.follow(buffer.field(root, 3)) + 8, 128),
                (buffer.elements(nested_root, 0), 64),
            ];
            for (value, (at, align)) in (1..).zip(places) {
                assert_eq!((buffer.0[at], at % align), (value, 0), "{json}");
            }
            assert_eq!(buffer.0.len() % 128, 0, "the next record of a stream must be aligned too");
        }
    }
}

#[test]
fn wide_values_are_read_wherever_they_lie() {
    let subject = fbs("table M { l:long; v:[double]; }");
    let json = r#"{"l":1,"v":[0.5]}"#;
    let cut = &written(&subject, json, Format::FlatBuffersStream).0[4..];
    subject.check(FlatBuffers, &FlatBuffers.show(cut), Flatc, json);
}

#[test]
fn trailing_bytes_and_any_non_zero_bool_are_accepted() {
    let input = fbs("table M { b:ubyte; v:[ubyte]; }").build(r#"{"b":2,"v":[0,255]}"#) + "ffffff";
    fbs("table M { b:bool; v:[bool]; }").check(FlatBuffers, &input, Protobuf, "0801 12020001");
}

#[test]
fn vtables_are_trimmed_and_shared() {
    let subject = fbs("table K { a:int; b:int; c:int; } table M { v:[K]; }");
    let buffer = written(&subject, "{v: [{a: 1}, {b: 2}, {a: 3}]}", Format::FlatBuffers);
    let first = buffer.elements(buffer.follow(0), 0);
    let vtables = [0, 4, 8].map(|at| buffer.vtable(buffer.follow(first + at)));
    assert_eq!(vtables.map(|at| buffer.number(at, 2)), [6, 8, 6]);
    assert_eq!(vtables[0], vtables[2]);
}

#[test]
fn a_typed_union_has_a_wide_tag() {
    let subject = fbs("table A {} union U:int { A = 70000 } table M { u:U; }");
    let buffer = written(&subject, "{u_type: A, u: {}}", Format::FlatBuffers);
    assert_eq!(buffer.number(buffer.field(buffer.follow(0), 0), 4), 70000);
}

#[test]
fn a_vector64_has_a_wide_offset_and_a_wide_length() {
    let subject = fbs("table M { y:[ubyte] (vector64); v:[int] (vector64); }");
    let json = r#"{"y":[7,8,9],"v":[5]}"#;
    let buffer = written(&subject, json, Format::FlatBuffers);
    for (slot, len, size, first) in [(0, 3, 1, 7), (1, 1, 4, 5)] {
        let offset = buffer.field(buffer.follow(0), slot);
        let vector = offset + buffer.number(offset, 8) as usize;
        assert_eq!((buffer.number(vector, 8), buffer.number(vector + 8, size)), (len, first));
    }
    let by_hand = "0c000000 0800140004000c00 08000000 1000000000000000 1800000000000000
        0300000000000000 0708090000000000 0100000000000000 05000000";
    subject.check(FlatBuffers, by_hand, Flatc, json);
    subject.check(FlatBuffers, by_hand, Protobuf, "0a03070809 120105");
}

#[test]
fn the_identifier_is_written_and_only_another_one_is_refused() {
    let schema = |identifier| fbs(&format!("table M {{ n:int; }} root_type M; {identifier}"));
    let (ours, other, none) =
        (schema(r#"file_identifier "OURS";"#), schema(r#"file_identifier "THEM";"#), schema(""));
    assert_eq!(&written(&ours, "{}", Format::FlatBuffers).0[4..8], b"OURS");
    assert_eq!(&written(&ours, "{}", Format::FlatBuffersStream).0[8..12], b"OURS");
    ours.check(FlatBuffers, &none.build("{n: 1}"), Protobuf, "0801");
    none.check(FlatBuffers, &ours.build("{n: 1}"), Protobuf, "0801");
    let expected = (ErrorKind::Malformed, "", r#"is "THEM", but the schema's is "OURS" (byte 4)"#);
    ours.fails(FlatBuffers, &other.build("{}"), Protobuf, expected);
}

#[test]
fn a_nested_buffer_has_no_identifier() {
    let subject =
        fbs(r#"table M { inner:[ubyte] (nested_flatbuffer: "M"); } root_type M; file_identifier "OURS";"#);
    let buffer = written(&subject, "{inner: {}}", Format::FlatBuffers);
    assert_eq!(buffer.0.windows(4).filter(|window| window == b"OURS").count(), 1);
}
