//! The rules for a `.proto` as FlatBuffers that one golden message cannot show.

use triwire_dynamic::ErrorKind::*;

use crate::support::*;

#[test]
fn the_order_of_declaration_changes_no_byte() {
    let one =
        proto3("message M { int64 a = 1; oneof o { string b = 2; bool c = 4; } M d = 3; int32 e = 2000; }");
    let other =
        proto3("message M { int32 e = 2000; M d = 3; oneof o { bool c = 4; string b = 2; } int64 a = 1; }");
    for to in Protobuf.targets() {
        let input = "807d05 1a022001 120178 0801";
        assert_eq!(one.text(Protobuf, input, to), other.text(Protobuf, input, to));
    }
}

#[test]
fn removing_a_field_moves_no_other() {
    let old = proto3("message M { int32 a = 1; int32 b = 2; int32 c = 3; }").build(r#"{"a":1,"b":2,"c":3}"#);
    let new = proto3("message M { int32 a = 1; reserved 2; int32 c = 3; }");
    new.fails(FlatBuffers, &old, Proto, (UnknownField, "", "slot 1"));
    new.ignoring_unknown().check(FlatBuffers, &old, Proto, r#"{"a":1,"c":3}"#);
}

#[test]
fn implicit_zeros_are_left_out_and_read_the_same_when_stored() {
    let subject = proto3("message M { int32 n = 1; string s = 2; bytes y = 3; repeated int32 r = 4; }");
    let twin = fbs("table M { n:int = null; s:string; y:[ubyte]; r:[int]; }");
    twin.check(FlatBuffers, &subject.text(Protobuf, "0800 1200 1a00 2200", FlatBuffers), Flatc, "{}");
    let stored = twin.build(r#"{"n":0,"s":"","y":[],"r":[]}"#);
    for to in Wire::ALL {
        assert_eq!(subject.text(FlatBuffers, &stored, to), subject.text(Protobuf, "", to));
    }
}

#[test]
fn negative_zero_and_the_bits_of_a_nan_survive() {
    let subject = proto3("message M { double d = 1; float f = 2; }");
    for input in ["09 0000000000000080 15 00000080", "09 010000000000f8ff 15 0100a07f"] {
        subject.check(FlatBuffers, &subject.text(Protobuf, input, FlatBuffers), Protobuf, input);
    }
}

#[test]
fn slot_1023_refuses_lower_numbers() {
    let subject = proto3("message M { int32 low = 1; int32 far = 1024; }");
    let twin = fbs("table M { <gaps 0 1023> _protobuf_fields:[ubyte]; }");
    for (json, cause) in [("[8,1]", "field 1,"), ("[128,64,1,248,63,1]", "field 1023,")] {
        let json = format!(r#"{{"_protobuf_fields":{json}}}"#);
        subject.fails(FlatBuffers, &twin.build(&json), Protobuf, (Malformed, "", cause));
        subject.fails(Flatc, &json, Protobuf, (Malformed, "", cause));
    }
}

#[test]
fn an_unknown_number_in_slot_1023_is_an_unknown_field() {
    let newer =
        proto3("message M { int32 a = 1024; int32 b = 1025; }").text(Proto, r#"{"b":2}"#, FlatBuffers);
    let older = proto3("message M { int32 a = 1024; }");
    older.check(FlatBuffers, &newer, Protobuf, "884002");
    older.fails(FlatBuffers, &newer, Proto, (UnknownField, "", "1025"));
}

#[test]
fn two_members_of_a_oneof_are_an_error_in_any_slots() {
    let fields = "int32 a = 1; int32 b = 2; int32 c = 1024; int32 d = 1025;";
    let (subject, loose) = (
        proto3(&format!("message M {{ oneof o {{ {fields} }} }}")),
        proto3(&format!("message M {{ {fields} }}")),
    );
    for (first, second) in [("a", "b"), ("a", "c"), ("c", "d")] {
        let json = format!(r#"{{"{first}":1,"{second}":2}}"#);
        for from in [FlatBuffers, Proto, Flatc] {
            let input = loose.text(Protobuf, &loose.text(Proto, &json, Protobuf), from);
            subject.fails(from, &input, Protobuf, (InvalidValue, second, &format!("`{first}` is set too")));
        }
    }
}

const LOOSE_MAP: &str = "table E { key:string; value:int = null; } table M { m:[E]; }";

#[test]
fn maps_are_read_in_any_order_with_the_last_of_equal_keys() {
    let entries = r#"{"m":[{"key":"b","value":1},{"value":2},{"key":"a"},{"key":"b","value":3}]}"#;
    let (subject, input) = (proto3("message M { map<string, int32> m = 1; }"), fbs(LOOSE_MAP).build(entries));
    subject.check(FlatBuffers, &input, Proto, r#"{"m":{"":2,"a":0,"b":3}}"#);
}

#[test]
fn a_map_is_written_sorted_by_utf8_with_every_key_stored() {
    let input = r#"{"m":{"😀":1,"～":1,"é":1,"ab":1,"a":1,"B":1,"":1}}"#;
    let output = proto3("message M { map<string, int32> m = 1; }").text(Proto, input, FlatBuffers);
    let entries = ["", "B", "a", "ab", "é", "～", "😀"].map(|key| format!(r#"{{"key":"{key}","value":1}}"#));
    fbs(LOOSE_MAP).check(FlatBuffers, &output, Flatc, &format!(r#"{{"m":[{}]}}"#, entries.join(",")));
}

#[test]
fn number_keys_sort_by_value_and_zero_is_stored() {
    let input = r#"{"m":{"18446744073709551615":1,"10":0,"9":1,"0":1}}"#;
    let output = proto2("message M { map<fixed64, int32> m = 1; }").text(Proto, input, FlatBuffers);
    fbs("table E { key:ulong = null; value:int = null; } table M { m:[E]; }").check(
        FlatBuffers,
        &output,
        Flatc,
        r#"{"m":[{"key":0,"value":1},{"key":9,"value":1},{"key":10},{"key":18446744073709551615,"value":1}]}"#,
    );
}

#[test]
fn an_absent_map_value_is_the_default() {
    let input = fbs(LOOSE_MAP).build(r#"{"m":[{"key":"k"}]}"#);
    proto3("message M { map<string, M> m = 1; }").check(FlatBuffers, &input, Proto, r#"{"m":{"k":{}}}"#);
}

#[test]
fn a_wrapper_without_bytes_is_empty_bytes() {
    let input = fbs("table B { value:[ubyte]; } table M { b:[B]; }").build(r#"{"b":[{}]}"#);
    proto3("message M { repeated bytes b = 1; }").check(FlatBuffers, &input, Protobuf, "0a00");
}

const CLOSED: &str =
    "enum E { A = 0; B = 1; } message M { optional E e = 1; repeated E r = 2; map<int32, E> m = 3; }";

#[test]
fn a_number_that_a_closed_enum_lacks_is_an_unknown_field() {
    let subject = proto2(CLOSED);
    let twin = fbs("table E { key:int; value:int; } table M { e:int = null; r:[int]; m:[E]; }");
    for (json, path, kept, rest) in [
        (r#"{"e":7}"#, "e", "0807", "{}"),
        (r#"{"r":[1,7,0]}"#, "r", "1001 1000 1007", r#"{"r":["B","A"]}"#),
        (r#"{"m":[{"key":1,"value":7},{"key":2}]}"#, "m", "1a0408021000 1a0408011007", r#"{"m":{"2":"A"}}"#),
    ] {
        let input = twin.build(json);
        subject.fails(FlatBuffers, &input, Proto, (UnknownField, path, "enum value 7"));
        subject.ignoring_unknown().check(FlatBuffers, &input, Proto, rest);
        subject.check(FlatBuffers, &input, Protobuf, kept);
    }
}

#[test]
fn ignoring_the_unknown_value_of_a_map_drops_its_entry() {
    let subject = proto2(CLOSED).ignoring_unknown();
    subject.check(Proto, r#"{"m":{"1":7,"2":"B","3":"Z"}}"#, Protobuf, "1a0408021001");
    let entries = r#"{"m":[{"value":7,"key":1},{"key":2,"value":"B"},{"key":3,"value":"Z"}]}"#;
    subject.check(Flatc, entries, Protobuf, "1a0408021001");
    subject.check(Flatc, "{m: [{key: 1}, {value: null, key: 2}]}", Protobuf, "1a0408011000 1a0408021000");
}

#[test]
fn names_that_clash_in_json_stay_as_they_are() {
    let subject =
        proto2("message M { optional int32 a_b = 1; optional int32 aB = 2; optional int32 c_d = 3; }");
    subject.same(Protobuf, "0801 1002 1803", Proto, r#"{"a_b":1,"aB":2,"cD":3}"#);
}
