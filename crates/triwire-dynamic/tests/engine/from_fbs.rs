//! The rules for a `.fbs` as Protobuf that one golden message cannot show.

use triwire_dynamic::ErrorKind::*;

use crate::support::*;

#[test]
fn the_order_of_declaration_changes_no_byte() {
    let one = fbs(
        "table A {} union U { A = 1, B:A = 2 } table M { a:long (id: 0); u:U (id: 2); s:string (id: 3); }",
    );
    let other = fbs(
        "union U { B:A = 2, A = 1 } table M { s:string (id: 3); u:U (id: 2); a:long (id: 0); } table A {}",
    );
    for to in Protobuf.targets() {
        let input = "220178 1a021200 0801";
        assert_eq!(one.text(Protobuf, input, to), other.text(Protobuf, input, to));
    }
}

#[test]
fn a_stored_default_shows_only_in_the_flatc_style() {
    let (subject, twin) = (fbs("table M { hp:short = 100; }"), fbs("table M { hp:short = null; }"));
    let stored = twin.build(r#"{"hp":100}"#);
    for (to, expected) in [(Flatc, r#"{"hp":100}"#), (Proto, "{}"), (Plain, "{}"), (Protobuf, "")] {
        subject.check(FlatBuffers, &stored, to, expected);
    }
    twin.check(FlatBuffers, &subject.text(Protobuf, "0864", FlatBuffers), Flatc, "{}");
}

#[test]
fn the_defaults_of_strings_and_vectors_are_not_filled_in() {
    let subject = fbs(r#"table M { s:string = "x"; v:[int] = []; }"#);
    subject.same(Flatc, "{}", Protobuf, "");
    subject.same(Flatc, r#"{"s":"x"}"#, Protobuf, "0a0178");
}

#[test]
fn floats_are_compared_with_their_defaults_by_bits() {
    let subject = fbs("struct P { z:float; } table M { zero:double; nan:float = nan; p:P; }");
    let expected = "09 0000000000000080 15 0100c07f 1a05 0d00000080";
    subject.check(FlatBuffers, &subject.text(Protobuf, expected, FlatBuffers), Protobuf, expected);
    subject.check(Flatc, r#"{"zero":0.0,"nan":"nan","p":{"z":0.0}}"#, Protobuf, "1a00");
    subject.check(Flatc, r#"{"zero":-0.0,"nan":0}"#, Protobuf, "09 0000000000000080 15 00000000");
}

#[test]
fn narrow_ranges_are_checked_on_the_way_back() {
    let subject = fbs("enum E:ubyte { A } table M { b:byte; u:ubyte; s:short; w:ushort; e:E; v:[short]; }");
    for (input, path, cause) in [
        ("088001", "b", "128 is out of range"),
        ("08fffeffffffffffffff01", "b", "-129 is out of range"),
        ("108002", "u", "256 is out of range"),
        ("18808002", "s", "32768 is out of range"),
        ("20808004", "w", "65536 is out of range"),
        ("288002", "e", "256 is out of range"),
        ("3204 01808002", "v", "32768 is out of range"),
    ] {
        subject.fails(Protobuf, input, FlatBuffers, (InvalidValue, path, cause));
    }
}

const UNIONS: &str = "table A { n:int; } union U { A, B:A } table M { u:U; us:[U]; }";
const LOOSE_UNIONS: &str = "table A { n:int; } table M { u_type:ubyte; u:A; us_type:[ubyte]; us:[A]; }";

#[test]
fn none_is_an_empty_message_in_a_vector_and_absent_alone() {
    let subject = fbs(UNIONS);
    let (protobuf, json) = ("2200 22021200", r#"{"us_type":["NONE","B"],"us":[null,{}]}"#);
    subject.same(Protobuf, protobuf, Flatc, json);
    subject.same(Protobuf, protobuf, Plain, r#"{"us":[{},{"B":{}}]}"#);
    subject.check(FlatBuffers, &subject.build(json), Protobuf, protobuf);
    fbs(LOOSE_UNIONS).check(FlatBuffers, &subject.text(Protobuf, "1200", FlatBuffers), Flatc, "{}");
    let open =
        fbs(r#"attribute "triwire_bare"; table A {} union U { A } table M { u:U; triwire_others:Rest; }
        table Rest (triwire_bare) { value:[ubyte] (flexbuffer); }"#);
    open.check(Plain, r#"{"u":{}}"#, Protobuf, "");
    open.check(Plain, r#"{"u":{},"x":1}"#, Plain, r#"{"x":1}"#);
}

#[test]
fn a_tag_without_a_value_is_none_and_so_is_the_reverse() {
    for json in [r#"{"u_type":1}"#, r#"{"u":{"n":1}}"#] {
        fbs(UNIONS).check(FlatBuffers, &fbs(LOOSE_UNIONS).build(json), Protobuf, "");
    }
}

#[test]
fn an_unknown_tag_is_an_unknown_field() {
    let subject = fbs(UNIONS);
    for (json, path, rest) in
        [(r#"{"u_type":9,"u":{}}"#, "u", ""), (r#"{"us_type":[1,9],"us":[{},{}]}"#, "us[1]", "22020a00 2200")]
    {
        for (from, input) in [(FlatBuffers, &*fbs(LOOSE_UNIONS).build(json)), (Flatc, json)] {
            subject.fails(from, input, Protobuf, (UnknownField, path, "9"));
            subject.ignoring_unknown().check(from, input, Protobuf, rest);
        }
    }
    subject.check(Protobuf, "12024a00", Protobuf, "12024a00");
    subject.fails(Protobuf, "12024a00", FlatBuffers, (UnknownField, "u", "9"));
}

#[test]
fn a_vector_of_unions_needs_as_many_tags_as_values() {
    for json in [r#"{"us_type":[1]}"#, r#"{"us":[{}]}"#, r#"{"us_type":[1,1],"us":[{}]}"#] {
        assert_eq!(
            fbs(UNIONS).error(FlatBuffers, &fbs(LOOSE_UNIONS).build(json), Protobuf).kind(),
            Malformed
        );
        assert_eq!(fbs(UNIONS).error(Flatc, json, Protobuf).path(), "us");
    }
}

#[test]
fn a_slot_or_tag_without_a_legal_number_is_named() {
    let tags =
        fbs("table A {} union U:int { Minus:A = -1, Reserved:A = 19000, Fine:A = 20000 } table M { u:U; }");
    tags.same(Flatc, r#"{"u_type":"Fine","u":{}}"#, Protobuf, "1204 82e20900");
    for (member, cause) in [("Minus", "tag -1 "), ("Reserved", "tag 19000 ")] {
        let json = format!(r#"{{"u_type":"{member}","u":{{}}}}"#);
        tags.check(FlatBuffers, &tags.build(&json), Flatc, &json);
        tags.fails(Flatc, &json, Protobuf, (InvalidValue, &format!("u.{member}"), cause));
    }
    let gaps: String = (0..18_999).map(|slot| format!("f{slot}:bool;")).collect();
    let slots = fbs(&format!("table M {{ {gaps} late:bool; }}"));
    slots.fails(Flatc, r#"{"late":true}"#, Protobuf, (InvalidValue, "late", "slot 18999 "));
}

#[test]
fn the_length_of_an_array_is_checked_on_the_way_back() {
    let subject = fbs("struct P { xs:[int:2]; } table M { p:P; }");
    subject.fails(Protobuf, "0a03 0a0101", FlatBuffers, (InvalidValue, "p.xs", "2 elements, not 1"));
    subject.fails(Protobuf, "0a06 0a020102 0803", FlatBuffers, (InvalidValue, "p.xs", "2 elements, not 3"));
    subject.check(Protobuf, "0a04 0801 0802", Flatc, r#"{"p":{"xs":[1,2]}}"#);
    subject.check(Protobuf, "0a00", Flatc, r#"{"p":{"xs":[0,0]}}"#);
}

#[test]
fn an_empty_vector_comes_back_absent_unless_it_is_required() {
    let subject = fbs("table M { a:[int]; b:[string]; c:[int] (required); }");
    let json = r#"{"a":[],"b":[],"c":[]}"#;
    subject.check(FlatBuffers, &subject.build(json), Flatc, json);
    subject.check(Flatc, json, Protobuf, "");
    subject.check(FlatBuffers, &subject.text(Protobuf, "", FlatBuffers), Flatc, r#"{"c":[]}"#);
    subject.same(Protobuf, "", Proto, "{}");
    subject.same(Protobuf, "", Plain, r#"{"c":[]}"#);
}

/// Checks that vectors of tables and of structs with these keys are written in the given order.
#[track_caller]
fn sorts(kinds: &[&str], key_type: &str, keys: &[&str], order: &[usize]) {
    let element = |at: usize| format!(r#"{{"k":{},"at":{}}}"#, keys[at], at + 1);
    let json = |order: Vec<String>| format!(r#"{{"v":[{}]}}"#, order.join(","));
    let (given, sorted) =
        (json((0..keys.len()).map(element).collect()), json(order.iter().copied().map(element).collect()));
    for kind in kinds {
        let schema = |key| fbs(&format!("{kind} K {{ k:{key_type} {key}; at:int; }} table M {{ v:[K]; }}"));
        let (keyed, unkeyed) = (schema("(key)"), schema(""));
        keyed.check(FlatBuffers, &keyed.build(&given), Flatc, &sorted);
        keyed.check(FlatBuffers, &unkeyed.build(&given), Flatc, &given);
        keyed.check(Protobuf, &keyed.text(Flatc, &given, Protobuf), Flatc, &given);
    }
}

#[test]
fn only_writing_flatbuffers_sorts_a_keyed_vector_and_it_does_so_stably() {
    let both = ["table", "struct"];
    sorts(&both, "byte", &["2", "-1", "2", "0", "2"], &[1, 3, 0, 2, 4]);
    sorts(&both, "ulong", &["18446744073709551615", "1"], &[1, 0]);
    sorts(&both, "float", &["1.5", "-0.5", "-2.5"], &[2, 1, 0]);
    let keys = [r#""😀""#, r#""～""#, r#""é""#, r#""ab""#, r#""a""#, r#""B""#];
    sorts(&["table"], "string", &keys, &[5, 4, 3, 2, 1, 0]);
}

#[test]
fn a_default_key_is_stored() {
    let output = fbs("table K { k:int = 4 (key); } table M { v:[K]; }").text(Protobuf, "0a00", FlatBuffers);
    fbs("table K { k:int = null; } table M { v:[K]; }").check(
        FlatBuffers,
        &output,
        Flatc,
        r#"{"v":[{"k":4}]}"#,
    );
}

const EMBEDDED: &str = r#"table In { d:double; }
    table M { nested:[ubyte] (nested_flatbuffer: "In"); flex:[ubyte] (flexbuffer); }"#;

#[test]
fn nested_flatbuffers_and_flexbuffers_are_bytes() {
    let subject = fbs(EMBEDDED);
    // Both are as flatc writes them.
    let nested = "0a18 0c000000 00000600 0c000400 06000000 000000000000f83f";
    let flex = "1219 62000178 00020104 04146100 02030e02 0102010d 68280424 01";
    for (protobuf, json) in
        [(nested, r#"{"nested":{"d":1.5}}"#), (flex, r#"{"flex":{"a":true,"b":[1,"x"]}}"#)]
    {
        subject.check(Protobuf, protobuf, Flatc, json);
        subject.check(FlatBuffers, &subject.text(Protobuf, protobuf, FlatBuffers), Protobuf, protobuf);
        subject.check(FlatBuffers, &subject.build(json), Flatc, json);
    }
    subject.same(Protobuf, "0a00 1200", Plain, r#"{"nested":"","flex":""}"#);
}

#[test]
fn damaged_embedded_bytes_fail_only_where_they_are_opened() {
    let subject = fbs(EMBEDDED);
    for (input, path) in [("0a01ff", "nested"), ("1201ff", "flex")] {
        subject.check(Protobuf, input, Protobuf, input);
        subject.fails(Protobuf, input, Flatc, (Malformed, path, ""));
        subject.fails(Protobuf, input, FlatBuffers, (Malformed, path, ""));
    }
}

#[test]
fn a_nested_flatbuffer_is_verified_with_the_one_around_it() {
    // The vtable puts `d` at byte 16 of these 20.
    let damaged = "0a14 0c000000 00000600 0c000400 06000000 00000000";
    let (subject, fault) = (fbs(EMBEDDED), (Malformed, "nested.d", "past the end"));
    subject.fails(Protobuf, damaged, FlatBuffers, fault);
    let buffer = fbs("table M { nested:[ubyte]; }").text(Protobuf, damaged, FlatBuffers);
    for to in Wire::ALL {
        let error = subject.fails(FlatBuffers, &buffer, to, fault);
        let start = hex(&buffer).windows(8).position(|bytes| bytes == &hex(damaged)[2..10]).unwrap();
        assert_eq!(error.offset(), Some(start as u64 + 16));
    }
}
