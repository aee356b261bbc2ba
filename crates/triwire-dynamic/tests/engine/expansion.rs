//! Dense and shared data that is honest is read by default, and a bomb meets the limit on expansion.

use triwire_dynamic::{Converter, ErrorKind, Format, Limits, Message, Options, in_place};

use crate::support::*;

/// An empty one takes about 1.6 KB to hold.
fn wide() -> Subject {
    let fields: String = (2..200).map(|number| format!("int64 f{number} = {number}; ")).collect();
    proto3(&format!("message M {{ repeated M m = 1; {fields} }}"))
}

/// A low limit on size also lowers the memory that a small message gets.
fn frugal(expansion: u32, size: usize) -> Limits {
    Limits::new().max_expansion(expansion).max_size(size)
}

#[test]
fn a_long_list_of_mostly_empty_messages_passes_through_every_format() {
    let (subject, rows) = (wide(), hex("0a021001*30000"));
    for wire in [FlatBuffers, Proto, Text] {
        let converted = subject.convert(Protobuf, &rows, wire).unwrap();
        assert!(subject.convert(wire, &converted, Protobuf).unwrap() == rows, "{wire:?}");
    }
}

#[test]
fn shared_vectors_and_strings_are_converted_and_cost_little_to_verify() {
    let (floats, text) =
        (fbs("table P { v:[float]; } table M { p:[P]; }"), fbs("table P { s:string; } table M { p:[P]; }"));
    let (mesh, licence) = (sharing(2000, 3000, &[0; 12_000]), sharing(10_000, 2000, &[b'a'; 2000]));
    assert_eq!(floats.convert(FlatBuffers, &mesh, Protobuf).unwrap().len(), 2000 * 12_006);
    assert_eq!(text.convert(FlatBuffers, &licence, Protobuf).unwrap().len(), 10_000 * 2006);

    // As for the official verifier, the size of a vector of numbers does not count at all.
    in_place::verify(&floats.ty, &sharing(100_000, 250_000, &[0; 1_000_000]), &Limits::new()).unwrap();
    // A sixty-fourth of the default admits a sixty-fourth of the 2 GiB of strings that that verifier does.
    let strings = |users| {
        in_place::verify(
            &text.ty,
            &sharing(users, 1 << 16, &[b'a'; 1 << 16]),
            &Limits::new().max_expansion(1),
        )
    };
    strings(512).unwrap();
    assert_eq!(strings(600).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}

#[test]
fn a_long_list_of_numbers_costs_their_own_size() {
    let limits = frugal(1, 1 << 20);
    let read = |ty: &str| {
        let subject = proto3(&format!("message M {{ repeated {ty} mask = 1; }}"));
        Message::with_options(&subject.ty, Options::new().limits(limits))
            .decode(Format::Protobuf, &delimited(1, &[1; 1_000_000]))
    };
    read("bool").unwrap();
    assert_eq!(read("int32").unwrap_err().kind(), ErrorKind::ExpansionLimit);

    // Sharing one does not multiply that allowance.
    let shared = fbs("table P { v:[bool]; } table M { p:[P]; }").limited(limits);
    shared.convert(FlatBuffers, &sharing(2, 100_000, &[1; 100_000]), Protobuf).unwrap();
    let error = shared.convert(FlatBuffers, &sharing(4, 100_000, &[1; 100_000]), Protobuf).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ExpansionLimit);
}

#[test]
fn nothing_is_written_that_would_expand_past_the_limit() {
    let subject = wide().limited(Limits::new().max_expansion(1));
    let padded = |count| format!(r#"{{"m":[{}{{}}]}}{}"#, "{},".repeat(count), " ".repeat(9 << 20));
    for to in Proto.targets() {
        subject.text(Proto, &padded(5000), to);
        let error = subject.convert(Proto, padded(5500).as_bytes(), to).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ExpansionLimit);
    }
}

#[test]
fn a_flood_of_empty_messages_meets_the_limit() {
    let subject = wide();
    for from in Wire::ALL {
        let input = subject.convert(Protobuf, &hex("0a00*1000"), from).unwrap();
        let error = subject.limited(frugal(2, input.len())).convert(from, &input, Protobuf).unwrap_err();
        assert!(
            error.kind() == ErrorKind::ExpansionLimit && error.to_string().contains("limit of 2"),
            "{error:?}"
        );
    }
    let error = subject.convert(Protobuf, &hex("0a00*400000"), Protobuf).unwrap_err();
    assert!(error.to_string().contains("64 times its size (at least 528 MiB"), "{error}");
}

#[test]
fn a_list_whose_length_is_not_known_stops_growing_at_the_limit() {
    let subject = proto3("message M { repeated int32 n = 1; }").limited(frugal(1, 1 << 20));
    let list =
        |count| subject.convert(Proto, format!(r#"{{"n":[{}0]}}"#, "0,".repeat(count)).as_bytes(), Protobuf);
    assert_eq!(list(99_999).unwrap(), delimited(1, &[0; 100_000]));
    assert_eq!(list(400_000).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}

#[test]
fn shared_tables_are_charged_for_every_visit() {
    let subject = fbs("table M { a:M; b:M; }");
    // Both fields of each table point at the next, and the last is empty.
    let shared = |tables: i32| {
        let table =
            |at: i32| [(16 + 12 * at - 4).to_le_bytes(), 8i32.to_le_bytes(), 4i32.to_le_bytes()].concat();
        let last = (16 + 12 * tables - 12).to_le_bytes();
        [hex("10000000 08000c0004000800 04000400"), (0..tables).flat_map(table).collect(), last.into()]
            .concat()
    };
    subject.check(FlatBuffers, &FlatBuffers.show(&shared(1)), Flatc, r#"{"a":{},"b":{}}"#);
    let limits = frugal(1, 1000);
    let error = subject.limited(limits).convert(FlatBuffers, &shared(20), Protobuf).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ExpansionLimit);
    assert_eq!(
        in_place::verify(&subject.ty, &shared(20), &limits).unwrap_err().kind(),
        ErrorKind::ExpansionLimit
    );
}

#[test]
fn a_shared_nested_buffer_is_charged_for_every_visit() {
    let subject =
        fbs(r#"table T { s:string; } table P { n:[ubyte] (nested_flatbuffer: "T"); } table M { p:[P]; }"#);
    let nested = fbs("table M { s:string; }")
        .convert(Flatc, format!("{{s:'{}'}}", "x".repeat(100_000)).as_bytes(), FlatBuffers)
        .unwrap();
    let verify =
        |users| in_place::verify(&subject.ty, &sharing(users, nested.len(), &nested), &frugal(1, 110_000));
    verify(10).unwrap();
    assert_eq!(verify(20).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}

#[test]
fn the_output_of_a_conversion_counts_as_expansion() {
    let name = "A".repeat(1000);
    let subject = proto3(&format!("enum E {{ {name} = 0; }} message M {{ repeated E e = 1; }}"));
    for to in [Format::Json, Format::Text] {
        let convert = |limits| {
            let mut converter =
                Converter::new(&subject.ty, Format::Protobuf, to, Options::new().limits(limits));
            converter.convert(&delimited(1, &[0; 10_000]), &mut Vec::new())
        };
        convert(Limits::new().max_expansion(2)).unwrap();
        assert_eq!(convert(Limits::new().max_expansion(1)).unwrap_err().kind(), ErrorKind::ExpansionLimit);
        let error = convert(Limits::new().max_size(20_000)).unwrap_err();
        assert!(error.kind() == ErrorKind::SizeLimit && error.to_string().contains("the output"), "{error}");
    }
}

#[test]
fn a_writer_stops_soon_after_the_limit_whatever_shared_text_makes_of_it() {
    const LIMIT: usize = 200_000;
    let subject = fbs("table P { s:string; } table M { p:[P]; }").limited(Limits::new().max_size(LIMIT));
    for to in [Protobuf, FlatBuffers, Flatc, Text] {
        let (mut converter, mut out) = (subject.converter(FlatBuffers, to), Vec::new());
        let error = converter.convert(&sharing(2000, 5000, &[1; 5000]), &mut out).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::SizeLimit);
        assert!(out.capacity() < 3 * LIMIT, "{to:?} took {} bytes", out.capacity());
    }
}
