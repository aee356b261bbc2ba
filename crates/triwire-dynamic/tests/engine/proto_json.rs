//! The rules of ProtoJSON, which the `plain` style shares except where it says otherwise.

use triwire_dynamic::ErrorKind::*;
use triwire_dynamic::Schema;

use crate::support::*;

fn subject() -> Subject {
    let imports = ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"];
    let imports: String = imports.map(|name| format!(r#"import "google/protobuf/{name}.proto";"#)).concat();
    let fields = "int32 i = 1; uint32 u = 2; int64 l = 3; float f = 4; double d = 5; bool b = 6; bytes y = 7;
        string s = 8; E e = 9; repeated E r = 10; map<bool, E> flags = 11; map<int32, int32> ints = 12; M m = 13;
        oneof o { int32 one = 14; string two = 15; } int32 snake_case = 16; $Timestamp at = 17; $Duration span = 18;
        $Any any = 19; $Value value = 20; $Struct object = 21; $FieldMask mask = 22; $BoolValue flag = 23;
        repeated $Value values = 24; optional $NullValue nothing = 25; $ListValue list = 26; $BytesValue blob = 27;";
    proto3(&format!(
        "{imports} enum E {{ option allow_alias = true; ZERO = 0; ONE = 1; UNO = 1; }} message M {{ {} }}",
        fields.replace('$', "google.protobuf.")
    ))
}

/// Each row is a key, a value that is read, and the value that is then printed.
#[track_caller]
fn reads(rows: &[(&str, &str, &str)]) {
    let subject = subject();
    for (key, input, output) in rows {
        let protobuf = subject.text(Proto, &format!(r#"{{"{key}":{input}}}"#), Protobuf);
        subject.check(Protobuf, &protobuf, Proto, &format!(r#"{{"{key}":{output}}}"#));
    }
}

#[track_caller]
fn refuses(key: &str, values: &[&str]) {
    let subject = subject();
    for (value, style) in values.iter().flat_map(|value| [(value, Proto), (value, Plain)]) {
        let error = subject.error(style, &format!(r#"{{"{key}":{value}}}"#), Protobuf);
        assert!(error.line_and_column().is_some(), "{value}: {error:?}");
    }
}

#[test]
fn either_spelling_of_a_key_is_read_but_only_once() {
    for style in [Proto, Plain] {
        for json in [r#"{"snakeCase":1}"#, r#"{"snake_case":1}"#, " {\n\"snake\\u0043ase\"\t: 1 }\r\n"] {
            subject().check(style, json, Protobuf, "800101");
        }
        let twice = r#"{"snakeCase":0,"snake_case":1}"#;
        subject().fails(style, twice, Protobuf, (InvalidValue, "snake_case", "twice"));
    }
    subject().fails(Proto, r#"{"ints":{"1":1,"1":2}}"#, Protobuf, (InvalidValue, "ints[1]", "twice"));
}

#[test]
fn integers_are_numbers_or_strings_and_exact() {
    reads(&[
        ("i", r#""-5""#, "-5"),
        ("i", "1.0", "1"),
        ("i", "1e3", "1000"),
        ("i", r#""1e3""#, "1000"),
        ("u", "4.294967295e9", "4294967295"),
        ("l", "9007199254740993", r#""9007199254740993""#),
        ("l", r#""9.007199254740993e15""#, r#""9007199254740993""#),
    ]);
    refuses(
        "i",
        &["1.5", r#""""#, "true", "2147483648", "-2147483649", "+1", "01", r#"" 1""#, r#""1_0""#, "0x1"],
    );
    refuses("u", &["-1", "4294967296"]);
    refuses("l", &["9223372036854775808", r#""-9223372036854775809""#, "1e400"]);
}

#[test]
fn floats_are_shortest_and_the_special_ones_are_words() {
    reads(&[("f", "0.10000000149", "0.1"), ("d", r#""2.5""#, "2.5"), ("d", "-0.0", "-0.0")]);
    refuses("f", &["nan", "+Infinity", "1e39", r#""1e39""#, "true", r#""""#, ".5", "1."]);
    refuses("d", &["1e999", r#""nan""#]);
    let protobuf = "25 0000c07f 29 000000000000f0ff";
    subject().same(Protobuf, protobuf, Proto, r#"{"f":"NaN","d":"-Infinity"}"#);
    subject().same(Protobuf, protobuf, Plain, r#"{"f":"NaN","d":"-Infinity"}"#);
    subject().check(Plain, r#"{"f":NaN,"d":-Infinity}"#, Protobuf, protobuf);
    subject().fails(Proto, r#"{"f":NaN}"#, Protobuf, (Malformed, "f", "found `NaN`"));
    subject().same(Protobuf, protobuf, Flatc, r#"{"f":"nan","d":"-inf"}"#);
}

#[test]
fn bools_bytes_and_strings() {
    reads(&[
        ("y", r#""-_8""#, r#""+/8=""#),
        ("y", r#""\/w==""#, r#""/w==""#),
        ("s", r#""\ud83d\ude00\u00e9\/\"\\\n\u0001""#, r#""😀é/\"\\\n\u0001""#),
        ("flags", r#"{"true":1,"false":"ZERO"}"#, r#"{"false":"ZERO","true":"ONE"}"#),
    ]);
    refuses("b", &[r#""true""#, "1", "True"]);
    refuses("y", &[r#""a""#, r#""a*b=""#, "[1]"]);
    refuses("s", &[r#""\ud83d""#, r#""\ude00""#, r#""\x41""#, "\"\t\"", "'a'", "1"]);
    refuses("flags", &[r#"{"1":1}"#, r#"{"true":null}"#, "[]"]);
    refuses("ints", &[r#"{"a":1}"#, r#"{"2147483648":1}"#, "{1:1}"]);
}

#[test]
fn enums_are_read_by_any_alias_or_number() {
    reads(&[("e", r#""UNO""#, r#""ONE""#), ("e", "1", r#""ONE""#), ("e", "-9", "-9")]);
    refuses("e", &[r#""TWO""#, r#""one""#, "ONE", "1.5", "true"]);
    let json = r#"{"e":"TWO","r":["TWO","ONE"],"flags":{"true":"TWO"},"other":[{"a":null}]}"#;
    subject().ignoring_unknown().check(Proto, json, Proto, r#"{"r":["ONE"]}"#);
}

#[test]
fn null_unsets_a_field_but_sets_a_value() {
    subject().check(
        Proto,
        r#"{"i":null,"r":null,"ints":null,"m":null,"flag":null,"values":null}"#,
        Protobuf,
        "",
    );
    subject().check(Proto, r#"{"one":null,"two":"a"}"#, Protobuf, "7a0161");
    reads(&[
        ("value", "null", "null"),
        ("values", "[null]", "[null]"),
        ("nothing", r#""NULL_VALUE""#, "null"),
    ]);
    refuses("r", &["[null]"]);
}

#[test]
fn a_value_that_sets_nothing_still_gives_its_field() {
    let subject = proto3(
        "enum E { Z = 0; } message M { int32 a = 1; int32 b_c = 2; E e = 3; M m = 4; repeated M r = 5; }",
    );
    let twice = [
        (r#"{"a":null,"a":1}"#, "a"),
        (r#"{"a":1,"a":null}"#, "a"),
        (r#"{"a":null,"a":null}"#, "a"),
        (r#"{"b_c":null,"bC":1}"#, "b_c"),
        (r#"{"bC":null,"a":1,"bC":2}"#, "b_c"),
        (r#"{"bC":null,"a":null,"bC":2}"#, "b_c"),
        (r#"{"a":null,"m":{"a":null},"a":1}"#, "a"),
        (r#"{"r":[{"a":null},{"m":null,"m":{}}]}"#, "r[1].m"),
        (r#"{"e":"OTHER","e":"Z"}"#, "e"),
        (r#"{"e":"Z","e":"OTHER"}"#, "e"),
    ];
    for (json, path) in twice {
        subject.ignoring_unknown().fails(Proto, json, Protobuf, (InvalidValue, path, "twice"));
    }
    let once = r#"{"r":[{"a":null},{"e":null,"a":2}],"m":{"bC":null,"a":null},"e":null,"bC":3,"a":1}"#;
    subject.check(Proto, once, Protobuf, "0801 1003 2200 2a00 2a020802");
}

#[test]
fn the_syntax_is_strict() {
    let texts =
        ["", "null", "[]", "{i:1}", r#"{"i":1,}"#, "{,}", "{} {}", "{}x", "{/**/}", "//\n{}", r#"{"i" 1}"#];
    for (text, style) in texts.iter().flat_map(|text| [(text, Proto), (text, Plain)]) {
        assert!(subject().error(style, text, Protobuf).offset().is_some());
    }
    refuses("r", &["[1,]", "[,1]", "[1 1]", "1", "[[1]]"]);
    refuses("m", &["[]", "1"]);
}

#[test]
fn timestamps_and_durations() {
    reads(&[
        ("at", r#""1970-01-01T05:30:00.1+05:30""#, r#""1970-01-01T00:00:00.100Z""#),
        ("at", r#""0001-01-01T00:00:00Z""#, r#""0001-01-01T00:00:00Z""#),
        ("at", r#""9999-12-31T23:59:59.9999999Z""#, r#""9999-12-31T23:59:59.999999900Z""#),
        ("span", r#""-0.5s""#, r#""-0.500s""#),
        ("span", r#""315576000000.00001s""#, r#""315576000000.000010s""#),
    ]);
    subject().same(Proto, r#"{"span":"-0.500s"}"#, Protobuf, "92010b 1080b6ca91feffffffff01");
    refuses(
        "at",
        &[r#""1970-01-01 00:00:00Z""#, r#""1970-01-01T00:00:00+0100""#, r#""1970-01-01t00:00:00z""#, "0"],
    );
    refuses("span", &[r#""1""#, r#""315576000001s""#, "{}"]);
    subject().fails(Protobuf, "8a0106 108094ebdc03", Proto, (InvalidValue, "at", "out of range"));
    subject().fails(
        Protobuf,
        "92010d 0801 10ffffffffffffffffff01",
        Proto,
        (InvalidValue, "span", "out of range"),
    );
}

#[test]
fn wrappers_masks_and_values() {
    let tree = r#"{"a":[1.5,"x",true,null,{},[]],"b":{"c":false}}"#;
    reads(&[
        ("flag", "false", "false"),
        ("blob", r#""""#, r#""""#),
        ("mask", r#""""#, r#""""#),
        ("list", "[]", "[]"),
        ("value", tree, tree),
        ("object", tree, tree),
    ]);
    subject().same(Proto, r#"{"mask":"aB.c,d"}"#, Protobuf, "b2010a 0a05615f622e63 0a0164");
    refuses("mask", &[r#""a_b""#]);
    subject().fails(Protobuf, "b20103 0a0141", Proto, (InvalidValue, "mask", "lowerCamel"));
    subject().fails(Protobuf, "a20109 11000000000000f07f", Proto, (InvalidValue, "value", "infinite"));
}

#[test]
fn an_any_holds_its_fields_or_its_special_form() {
    let duration = r#"{"@type":"x/google.protobuf.Duration","value":"1s"}"#;
    let nested = format!(r#"{{"@type":"x/google.protobuf.Any","value":{duration}}}"#);
    let empty = r#"{"@type":"x/google.protobuf.Empty"}"#;
    reads(&[
        ("any", r#"{"i":1,"m":{},"@type":"a.b/c/M"}"#, r#"{"@type":"a.b/c/M","i":1,"m":{}}"#),
        ("any", r#"{"value":"1s","@type":"x/google.protobuf.Duration"}"#, duration),
        ("any", &nested, &nested),
        ("any", empty, empty),
        ("any", "{}", "{}"),
    ]);
    refuses(
        "any",
        &[
            r#"{"i":1}"#,
            r#"{"@type":"M"}"#,
            r#"{"@type":"x/Nobody"}"#,
            r#"{"@type":"x/M","@type":"x/M"}"#,
            r#"{"@type":"x/M","other":1}"#,
            r#"{"@type":"x/M","m":{"@type":"x/M"}}"#,
            r#"{"@type":"x/google.protobuf.Duration","seconds":1}"#,
        ],
    );
    let twice = r#"{"any":{"@type":"x/google.protobuf.Duration","value":"1s","value":"2s"}}"#;
    for subject in [subject(), subject().ignoring_unknown()] {
        subject.fails(Proto, twice, Protobuf, (InvalidValue, "any", "\"value\" is given twice"));
    }
    subject().fails(Protobuf, "9a0105 0a03782f4e", Proto, (InvalidValue, "any", "x/N"));
    subject().fails(Protobuf, "9a010a 0a03782f4d 1203c03e01", Proto, (UnknownField, "any", "1000"));
}

#[test]
fn a_well_known_type_may_be_the_root() {
    let schema = Schema::from_proto(r#"syntax = "proto3"; import "google/protobuf/struct.proto";"#).unwrap();
    let value = Subject::new(schema.message("Value").unwrap());
    value.same(Proto, "null", Protobuf, "0800");
    value.same(Plain, r#"["a"]"#, Protobuf, "3205 0a03 1a0161");
}
