//! An error names its cause, its field and its position, and leaves the converter as good as new.

use triwire_dynamic::ErrorKind::*;
use triwire_dynamic::{Converter, Format, Options};

use crate::support::*;

fn book() -> Subject {
    proto3(
        "message P { string name = 1; int32 id = 2; } message M { repeated P people = 1; map<string, P> by = 2; }",
    )
}

const TWO_PEOPLE: &str = r#"{"people":[{"name":"Ada"},{"name":"Bob","id":2}]}"#;

fn position_of(text: &[u8], bytes: &[u8]) -> usize {
    bytes.windows(text.len()).position(|window| window == text).unwrap()
}

#[test]
fn bad_utf8_is_placed_at_its_first_bad_byte_in_every_format() {
    let protobuf = book().text(Proto, TWO_PEOPLE, Protobuf);
    for from in Wire::ALL {
        let mut input = book().convert(Protobuf, &hex(&protobuf), from).unwrap();
        let at = position_of(b"Bob", &input) + 1;
        input[at] = 0xff;
        let error = book().convert(from, &input, Protobuf).unwrap_err();
        assert!(error.to_string().contains("UTF-8"), "{from:?}: {error:?}");
        assert_eq!((error.kind(), error.offset()), (InvalidValue, Some(at as u64)), "{from:?}: {error:?}");
        assert_eq!(error.path(), "people[1].name", "{from:?}: {error:?}");
    }
}

#[test]
fn truncated_protobuf_names_the_field_that_is_cut() {
    let error = book().fails(Protobuf, "0a00 0a05 0a03 42", Proto, (Malformed, "people[1]", "truncated"));
    assert_eq!((error.offset(), error.line_and_column(), error.record()), (Some(3), None, None));
    book().fails(Protobuf, "0a00 0a03 0a03 42", Proto, (Malformed, "people[1].name", "(byte 5)"));
}

#[test]
fn json_cut_anywhere_is_malformed_and_placed_within_it() {
    for (style, len) in
        Wire::JSON.into_iter().flat_map(|style| (0..TWO_PEOPLE.len()).map(move |len| (style, len)))
    {
        let error = book().error(style, &TWO_PEOPLE[..len], Protobuf);
        assert!(error.kind() == Malformed && error.offset().unwrap() <= len as u64, "{len}: {error:?}");
    }
    book().fails(Proto, r#"{"people":[{},{"name":"B"#, Protobuf, (Malformed, "people[1].name", "line 1"));
}

#[test]
fn a_flatbuffer_cut_anywhere_is_malformed_unless_only_padding_is_lost() {
    let whole = hex(&book().build(TWO_PEOPLE));
    for len in 0..whole.len() {
        match book().convert(FlatBuffers, &whole[..len], Proto) {
            Ok(json) => assert!(json == TWO_PEOPLE.as_bytes() && whole[len..].iter().all(|&byte| byte == 0)),
            Err(error) => assert!(error.kind() == Malformed && error.offset().is_some(), "{len}: {error:?}"),
        }
    }
}

#[test]
fn a_damaged_flatbuffer_names_the_field() {
    let whole = hex(&book().build(TWO_PEOPLE));
    let name = position_of(b"Bob", &whole);
    for (at, cause, offset) in [(name + 3, "NUL", name + 3), (name - 2, "past the end", name - 4)] {
        let mut input = whole.clone();
        input[at] = 1;
        let error =
            book().fails(FlatBuffers, &FlatBuffers.show(&input), Proto, (Malformed, "people[1].name", cause));
        assert_eq!(error.offset(), Some(offset as u64));
    }
}

#[test]
fn a_wrong_type_in_json_is_placed_by_line_and_character() {
    for style in Wire::JSON {
        let json = "{\"people\": [{},\r\n  {\"name\": \"é\", \"id\": []}]}";
        let error =
            book().fails(style, json, Protobuf, (InvalidValue, "people[1].id", "expected an integer"));
        assert_eq!((error.line_and_column(), error.offset()), (Some((2, 23)), Some(40)));
        assert!(
            error.to_string().starts_with("people[1].id: ")
                && error.to_string().ends_with("(line 2, column 23)")
        );
    }
    book().fails(
        Proto,
        r#"{"by":{"k":{"name":1}}}"#,
        Protobuf,
        (InvalidValue, r#"by["k"].name"#, "column 20"),
    );
}

#[test]
fn an_error_inside_an_any_is_placed_in_the_whole_input() {
    let subject = proto3(
        r#"import "google/protobuf/any.proto"; message M { google.protobuf.Any a = 1; string s = 2; }"#,
    );
    let json = "{\"a\":\n{\"@type\":\"x/M\",\n\"s\":1}}";
    subject.fails(Proto, json, Protobuf, (InvalidValue, "a.s", "(line 3, column 5)"));
    subject.fails(Protobuf, "0a0a 0a03782f4d 1203 1201ff", Proto, (InvalidValue, "a.s", "(byte 11)"));
}

#[test]
fn a_missing_required_field_is_an_error_in_every_format() {
    let from_proto =
        |label| proto2(&format!("message P {{ {label} string s = 1; }} message M {{ repeated P ps = 1; }}"));
    let from_fbs = |attribute| fbs(&format!("table P {{ s:string {attribute}; }} table M {{ ps:[P]; }}"));
    for (strict, loose) in [
        (from_proto("required"), from_proto("optional")),
        (from_fbs("(required)"), from_fbs("")),
        (from_fbs("(key)"), from_fbs("")),
    ] {
        for from in Wire::ALL {
            let input = loose.text(Protobuf, "0a020a00 0a00", from);
            let error = strict.ignoring_unknown().fails(
                from,
                &input,
                Protobuf,
                (MissingField, "ps[1].s", "required"),
            );
            assert!(error.offset().is_some());
        }
    }
}

#[test]
fn required_unions_bytes_and_map_values_are_checked_too() {
    let union = fbs("table A {} union U { A } table M { u:U (required); }");
    for (from, input) in [(Protobuf, ""), (Protobuf, "1200"), (Flatc, "{u_type: A}"), (Plain, r#"{"u":{}}"#)]
    {
        union.fails(from, input, FlatBuffers, (MissingField, "u", "required"));
    }
    fbs("table M { y:[ubyte] (required); }").fails(
        Protobuf,
        "",
        FlatBuffers,
        (MissingField, "y", "required"),
    );
    let map = proto2("message R { required int32 n = 1; } message M { map<int32, R> m = 1; }");
    map.fails(Protobuf, "0a020807", Proto, (MissingField, "m[7].value.n", "required"));
}

#[test]
fn unknown_data_stops_a_conversion_unless_it_is_kept_or_ignored() {
    let newer = proto3(
        "message P { string name = 1; int32 id = 2; int32 nme = 3; } message M { repeated P people = 1; }",
    );
    let protobuf = "0a00 0a04 1002 1803";
    for from in Wire::ALL {
        let input = newer.text(Protobuf, protobuf, from);
        let cause = match from {
            Protobuf => "unknown field number 3: `P` has no such field (byte 6)",
            FlatBuffers => "unknown slot 2: `P`",
            _ => r#"unknown key "nme": `P` has no such field; did you mean "name"? (line 1, column 23)"#,
        };
        for to in from.targets().filter(|&to| (from, to) != (Protobuf, Protobuf)) {
            book().fails(from, &input, to, (UnknownField, "people[1]", cause));
            book().ignoring_unknown().check(from, &input, to, &book().text(Protobuf, "0a00 0a021002", to));
        }
    }
    book().check(Protobuf, protobuf, Protobuf, protobuf);
    book().ignoring_unknown().check(Protobuf, protobuf, Protobuf, "0a00 0a021002");
}

#[test]
fn ignored_json_must_still_be_well_formed() {
    for json in [r#"{"x":[1,}"#, r#"{"x":tru}"#, r#"{"x":{"a" 1}}"#, r#"{"x":"\q"}"#] {
        assert_eq!(book().ignoring_unknown().error(Proto, json, Protobuf).kind(), Malformed, "{json}");
    }
}

#[test]
fn a_record_of_a_stream_must_fill_its_frame() {
    for format in [Format::ProtobufStream, Format::FlatBuffersStream] {
        let (mut record, mut lines) = (Vec::new(), Vec::new());
        let mut writer = Converter::new(&book().ty, Format::JsonLines, format, Options::new());
        writer.convert(TWO_PEOPLE.as_bytes(), &mut record).unwrap();
        let mut reader = Converter::new(&book().ty, format, Format::JsonLines, Options::new());
        for input in [&[], &record[..3], &record[..record.len() - 1], &[&record[..], &[0]].concat()] {
            assert_eq!(reader.convert(input, &mut lines).unwrap_err().kind(), Malformed);
        }
        reader.convert(&record, &mut lines).unwrap();
        assert_eq!(lines, format!("{TWO_PEOPLE}\n").as_bytes());
    }
}

#[test]
fn a_list_inside_a_bad_element_does_not_move_its_position() {
    let subject = proto3("message P { repeated string tags = 1; } message M { repeated P people = 1; }");
    for from in Wire::JSON {
        let error = subject.error(from, r#"{"people":[{"tags":["a","b","c",1]}]}"#, Protobuf);
        assert_eq!(error.path(), "people[0].tags[3]", "{from:?}");
    }
}
