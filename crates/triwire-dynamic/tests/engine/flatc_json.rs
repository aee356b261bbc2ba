//! What the `flatc` style reads beyond strict JSON.

use triwire_dynamic::ErrorKind::*;

use crate::support::*;

fn subject() -> Subject {
    fbs(r#"namespace a.b; table T { n:int; } namespace a;
        enum E:byte { A, B } enum F:ubyte (bit_flags) { X, Y, Z } struct P { x:int; ys:[short:2]; }
        union U { a.b.T, P, Text:string }
        table M { i:int; d:double; b:bool; s:string; e:E; f:F; y:[ubyte]; p:P; u:U; us:[U]; maybe:int = null;
            snake_case:int; h16:ushort (hash: "fnv1_16"); h32:int (hash: "fnv1a_32");
            h64:ulong (hash: "fnv1a_64"); g64:long (hash: "fnv1_64"); }"#)
}

#[track_caller]
fn reads(pairs: &[(&str, &str)]) {
    let subject = subject();
    pairs.iter().for_each(|(input, output)| subject.check(FlatBuffers, &subject.build(input), Flatc, output));
}

#[test]
fn the_syntax_is_loose() {
    reads(&[
        (
            "\u{feff}// one\n{ /* two */ i: 1, 's': 'a\"\\x41', y: [1, 2,], }",
            r#"{"i":1,"s":"a\"A","y":[1,2]}"#,
        ),
        (r#"{"$schema": "m.json", i: 1}"#, r#"{"i":1}"#),
        ("{s: null, y: null, maybe: /**/ null}", "{}"),
        ("{s: null, s: 'a', s: null}", r#"{"s":"a"}"#),
    ]);
}

#[test]
fn numbers_and_bools_have_many_spellings() {
    reads(&[
        ("{i: '7', b: 'true'}", r#"{"i":7,"b":true}"#),
        ("{i: -0x10, b: 2}", r#"{"i":-16,"b":true}"#),
        ("{i: +010, d: 0x1.8p1}", r#"{"i":10,"d":3.0}"#),
        ("{d: rad(180)}", r#"{"d":3.141592653589793}"#),
        ("{d: nan}", r#"{"d":"nan"}"#),
        ("{d: NaN}", r#"{"d":"nan"}"#),
        ("{d: inf}", r#"{"d":"inf"}"#),
        ("{d: '-Infinity'}", r#"{"d":"-inf"}"#),
    ]);
}

#[test]
fn in_a_flexbuffer_only_a_bare_inf_is_a_float() {
    let subject = fbs("table M { f:[ubyte] (flexbuffer); }");
    subject.check(Flatc, "{f: inf}", Protobuf, "0a06 0000807f 0e04");
    subject.check(Flatc, r#"{"f": "inf"}"#, Protobuf, "0a08 03696e6600 041401");
}

#[test]
fn enums_and_flags_are_names_or_numbers() {
    reads(&[
        ("{e: B, f: 'Z X'}", r#"{"e":"B","f":"X Z"}"#),
        ("{e: 'E.B', f: 2}", r#"{"e":"B","f":"Y"}"#),
        ("{e: -3, f: 9}", r#"{"e":-3,"f":9}"#),
        ("{i: 'E.B'}", r#"{"i":1}"#),
    ]);
    subject().check(Flatc, "{f: 0}", Flatc, r#"{"f":0}"#);
}

#[test]
fn a_struct_needs_every_member_by_name_or_position() {
    let expected = r#"{"p":{"x":1,"ys":[2,3]}}"#;
    reads(&[("{p: {ys: [2, 3], x: 1}}", expected), ("{p: [1, [2, 3]]}", expected)]);
    subject().fails(Flatc, "{p: {ys: [2, 3]}}", Protobuf, (MissingField, "p.x", ""));
    subject().fails(Flatc, "{p: [1]}", Protobuf, (MissingField, "p.ys", ""));
    subject().fails(Flatc, "{p: [1, [2]]}", Protobuf, (InvalidValue, "p.ys", "2 elements, not 1"));
    subject().fails(Flatc, "{p: [1, [2, 3], 4]}", Protobuf, (Malformed, "p", "last member"));
}

#[test]
fn the_type_of_a_union_may_come_before_or_after_its_value() {
    let expected = r#"{"i":2,"u_type":"a_b_T","u":{"n":1}}"#;
    reads(&[
        ("{u_type: a_b_T, i: 2, u: {n: 1}}", expected),
        ("{u: {n: 1}, i: 2, u_type: 1}", expected),
        ("{u_type: 'P'}", "{}"),
        ("{u_type: NONE}", "{}"),
        (
            "{us: ['t'], u: 'u', us_type: [Text], u_type: Text}",
            r#"{"u_type":"Text","u":"u","us_type":["Text"],"us":["t"]}"#,
        ),
    ]);
    subject().fails(Flatc, "{u: {n: 1}}", Protobuf, (InvalidValue, "u", "u_type"));
    subject().fails(Flatc, "{u_type: P, u_type: P}", Protobuf, (InvalidValue, "u", "twice"));
    subject().fails(Flatc, "{u_type: Txet, u: ''}", Protobuf, (UnknownField, "u", "Txet"));
}

#[test]
fn an_enum_name_is_not_hashed() {
    let subject = fbs(r#"enum E:int { A, B } table M { e:E (hash: "fnv1_32"); }"#);
    subject.same(Flatc, r#"{"e":"B"}"#, Protobuf, "0801");
}

#[test]
fn a_string_in_a_hash_field_is_hashed_as_flatc_does() {
    let hashes = r#"{"h16":22642,"h32":-468965076,"h64":12638996441114005292,"g64":1355890284834127096}"#;
    reads(&[("{h16: 'a', h32: 'a', h64: 'a', g64: '12'}", hashes), ("{h32: 12}", r#"{"h32":12}"#)]);
    subject().check(Plain, r#"{"g64":"12"}"#, Plain, r#"{"g64":12}"#);
}

#[test]
fn what_flatc_refuses_for_good_reason_is_refused() {
    let texts =
        ["{i: 1, i: 1}", "{snakeCase: 1}", "{i: 2147483648}", "{y: 'AQ=='}", "{y: [256]}", "{e: C}", "{} {}"];
    for text in texts.into_iter().chain([r"{s: '\ud83d'}", r"{s: '\xc3'}", "{s: '\t'}", "{/* i: 1}"]) {
        assert!(subject().error(Flatc, text, Protobuf).line_and_column().is_some(), "{text}");
    }
}
