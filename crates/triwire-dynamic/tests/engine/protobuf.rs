//! The rules of the Protobuf wire format.

use triwire_dynamic::ErrorKind::*;

use crate::support::*;

const FIELDS: &str = "int32 i = 1; sint32 z = 2; bool b = 3; string s = 4; M m = 5; repeated int32 r = 6;
    repeated fixed32 f = 7; map<int32, M> map = 8; oneof o { M a = 9; int32 n = 10; } uint64 u = 11;
    repeated string t = 12; uint32 w = 13;";

/// Runs `test` on a small message, and on one whose oneof and presence bits need several words.
fn narrow_and_wide(test: impl Fn(&Subject)) {
    test(&proto3(&format!("message M {{ {FIELDS} }}")));
    let more: String = (20..160).map(|number| format!("int32 f{number} = {number}; ")).collect();
    test(&proto3(&format!(
        "message M {{ {} }}",
        FIELDS.replace("int32 n = 10;", &format!("int32 n = 10; {more}"))
    )));
}

/// Checks each input against the bytes that the official libraries write for it.
#[track_caller]
fn normalises(pairs: &[(&str, &str)]) {
    narrow_and_wide(|subject| {
        pairs.iter().for_each(|(input, output)| subject.check(Protobuf, input, Protobuf, output))
    });
}

#[test]
fn the_last_scalar_wins_and_messages_merge() {
    normalises(&[
        ("0801 220161 0802 220162", "0802 220162"),
        ("0801 0800", ""),
        ("2a05 0801 320101 1801 2a05 1002 320102", "1801 2a08 0801 1002 32020102"),
        ("2a04 2a020801 2a04 2a021002", "2a06 2a04 0801 1002"),
    ]);
}

#[test]
fn switching_the_member_of_a_oneof_discards_the_old_one() {
    normalises(&[
        ("4a020801 5000", "5000"),
        ("4a020801 4a021002", "4a04 0801 1002"),
        ("4a020801 5007 4a021002", "4a021002"),
    ]);
}

#[test]
fn repeated_fields_join_in_order_in_either_packing() {
    normalises(&[
        ("3001 32020203 0801 3200 3004", "0801 3204 01020304"),
        ("3d01000000 3a0402000000", "3a08 01000000 02000000"),
        ("620161 3001 620162 3002 620163", "32020102 620161 620162 620163"),
        ("3200", ""),
        ("30016200*300", "32ac02 01*300 6200*300"),
    ]);
}

#[test]
fn varints_may_be_padded_and_are_cut_to_their_fields() {
    normalises(&[
        ("08 81808080808080808000", "0801"),
        ("58 ffffffffffffffffff7f", "58 ffffffffffffffffff01"),
        ("8880808000 01", "0801"),
        ("22 8180808000 61", "220161"),
        ("08 ffffffff0f", "08 ffffffffffffffffff01"),
        ("08 8180808010", "0801"),
        ("68 8180808010", "6801"),
        ("10 8380808010", "1003"),
        ("18 8080808010", "1801"),
        ("3205 ffffffff0f", "320a ffffffffffffffffff01"),
    ]);
}

#[test]
fn malformed_input_is_refused() {
    let inputs = [
        "08 8180808080808080808000",
        "888080808000 01",
        "22 818080808000 61",
        "8880808010 01",
        "0001",
        "0e00",
        "0f00",
        "0c",
        "7b 0801",
        "7b 74",
        "2202 61",
        "08",
        "0880",
        "3201 80",
        "3a03 010203",
        "3d 0102",
        "2a01 08 01",
        "2a02 2201 61",
    ];
    narrow_and_wide(|subject| {
        for input in inputs {
            let error = subject.error(Protobuf, input, Protobuf);
            assert!(error.kind() == Malformed && error.offset().is_some(), "{input}: {error:?}");
        }
    });
}

#[test]
fn unknown_fields_and_wrong_wire_types_are_kept_after_the_rest() {
    normalises(&[
        ("7801 0801 790102030405060708 7a0161 7d01020304", "0801 7801 790102030405060708 7a0161 7d01020304"),
        ("7b 7b 0801 7c 7c 0801", "0801 7b 7b 0801 7c 7c"),
        ("0d01000000 2001 0802", "0802 0d01000000 2001"),
        ("2a027801 2a027802", "2a04 7801 7802"),
        ("5001 4801", "5001 4801"),
    ]);
}

#[test]
fn map_entries_are_completed_and_the_last_replaces_the_first() {
    normalises(&[
        ("4206 12020801 0805", "4206 0805 12020801"),
        ("4200", "4204 0800 1200"),
        ("4206 0801 12020801 4206 0801 12021002", "4206 0801 12021002"),
        ("4202 0802 0801 4202 0801", "0801 4204 0801 1200 4204 0802 1200"),
        ("2a04 42020802 2a04 42020801", "2a0c 4204 0801 1200 4204 0802 1200"),
    ]);
}

#[test]
fn only_a_proto2_string_may_hold_any_bytes_and_only_as_protobuf() {
    let subject = proto2("message M { optional string s = 1; repeated string r = 2; optional M m = 3; }");
    for (input, path) in [("0a02c328", "s"), ("1a06 120161 1201ff", "m.r[1]")] {
        subject.check(Protobuf, input, Protobuf, input);
        for to in [FlatBuffers, Proto, Flatc, Plain] {
            subject.fails(Protobuf, input, to, (InvalidValue, path, "UTF-8"));
        }
    }
    subject.check(Protobuf, "0a01ff 0a0161", Proto, r#"{"s":"a"}"#);
}

#[test]
fn a_closed_enum_moves_unknown_numbers_to_the_unknown_fields() {
    let subject = proto2(
        "enum E { A = 1; B = 2; N = -1; } enum Z { ZERO = 0; } message M { optional E e = 1;
        repeated E r = 2 [packed = true]; map<int32, Z> m = 3; oneof o { E one = 4; int32 other = 5; } }",
    );
    for (input, output) in [
        ("0801 0800 0803", "0801 0800 0803"),
        ("08ffffffff0f", "08ffffffffffffffffff01"),
        ("1203 010702", "12020102 1007"),
        ("1a0408011007 1a020802", "1a0408021000 1a0408011007"),
        ("2801 2007", "2801 2007"),
    ] {
        subject.check(Protobuf, input, Protobuf, output);
    }
    subject.fails(Protobuf, "0803", FlatBuffers, (UnknownField, "e", "enum value 3"));
}

#[test]
fn groups_merge_and_must_be_closed_by_their_own_number() {
    let subject =
        proto2("message M { optional group G = 1 { optional int32 a = 2; optional int32 b = 3; } }");
    subject.check(Protobuf, "0b 1001 0c 0b 1802 0c", Protobuf, "0b 1001 1802 0c");
    subject.fails(Protobuf, "0a021001", Proto, (UnknownField, "g", "wire type 2"));
    for input in ["0b 1001", "0b 1001 14"] {
        subject.fails(Protobuf, input, Protobuf, (Malformed, "g", "group"));
    }
}

#[test]
fn editions_choose_presence_packing_and_delimiting() {
    let subject = proto(
        r#"edition = "2023"; option features.message_encoding = DELIMITED;
        message M { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT]; repeated int32 c = 3;
            repeated int32 d = 4 [features.repeated_field_encoding = EXPANDED]; M m = 5; map<bool, M> map = 6; }"#,
    );
    let json = r#"{"a":0,"b":0,"c":[1],"d":[1],"m":{},"map":{"true":{}}}"#;
    subject.check(Proto, json, Protobuf, "0800 1a0101 2001 2b2c 3204 0801 1200");
}

#[test]
fn the_items_of_a_message_set_come_in_either_order_and_merge() {
    let subject = proto2(
        "message M { option message_set_wire_format = true; extensions 4 to max; }
        message Item { optional int32 a = 1; optional int32 b = 2; } extend M { optional Item item = 5; }",
    );
    subject.check(Protobuf, "0b 1a020801 1005 0c 0b 1005 1a021002 0c", Protobuf, "0b 1005 1a04 08011002 0c");
    subject.check(Protobuf, "0b 1006 1a00 0c", Protobuf, "0b 1006 1a00 0c");
    assert_eq!(subject.error(Protobuf, "0b 1006 1a00 0c", Proto).kind(), UnknownField);
}

#[test]
fn a_required_field_may_come_in_a_later_part_or_be_replaced() {
    let subject =
        proto2("message R { required int32 n = 1; } message M { oneof o { R r = 1; int32 n = 2; } }");
    subject.check(Protobuf, "0a00 0a020801", Protobuf, "0a020801");
    subject.check(Protobuf, "0a00 1001", Protobuf, "1001");
}

#[test]
fn every_field_of_a_wide_message_converts() {
    for count in [63, 64, 65, 127, 128, 129, 200] {
        let fields: String =
            (1..=count).map(|number| format!("optional uint32 f{number} = {number}; ")).collect();
        let subject = proto2(&format!("message M {{ {fields} }}"));
        for numbers in [(1..=count).collect(), vec![count], vec![1, count - 1]] {
            let field = |&number: &u32| [tag(number, 0), varint(number.into())].concat();
            let known = Protobuf.show(&numbers.iter().flat_map(field).collect::<Vec<_>>());
            let members: Vec<_> = numbers.iter().map(|number| format!(r#""f{number}":{number}"#)).collect();
            for json in Wire::JSON {
                subject.same(Protobuf, &known, json, &format!("{{{}}}", members.join(",")));
            }
            subject.check(FlatBuffers, &subject.text(Protobuf, &known, FlatBuffers), Protobuf, &known);
            subject.check(Protobuf, &format!("c03e01 {known}"), Protobuf, &format!("{known} c03e01"));
        }
    }
}

#[test]
fn late_fields_of_a_wide_message_keep_their_rules() {
    let fields: String = (2..130).map(|number| format!("optional int32 f{number} = {number}; ")).collect();
    let subject = proto2(&format!(
        "message M {{ oneof o {{ int32 early = 1; int32 late = 130; }} {fields}
        required int32 must = 131; map<int32, int32> map = 132; }}"
    ));
    subject.check(Protobuf, "0801 900802 980803", Proto, r#"{"late":2,"must":3}"#);
    subject.check(Protobuf, "900802 0801 980803", Proto, r#"{"early":1,"must":3}"#);
    subject.check(Proto, r#"{"map":{"2":0,"1":0},"must":0}"#, Proto, r#"{"must":0,"map":{"1":0,"2":0}}"#);
    subject.fails(Protobuf, "", Proto, (MissingField, "must", "required"));
    subject.fails(Proto, r#"{"early":1,"late":2}"#, Protobuf, (InvalidValue, "late", "`early` is set too"));
    subject.fails(Proto, r#"{"f100":1,"f100":2}"#, Protobuf, (InvalidValue, "f100", "twice"));
}
