//! What the model holds for valid schemas.

use triwire_schema::model::{
    Annotation, Constant, Count, Form, IntegerEncoding, Literal, Model, Presence, Scalar, Syntax, Type,
    Visibility,
};

use crate::{assert_refused, compile, field, message};

fn type_name<'a>(model: &'a Model, name: &str) -> &'a str {
    match field(model, name).ty {
        Type::Message(id) => &model[id].scope.full_name,
        Type::Enum(id) => &model[id].scope.full_name,
        other => panic!("{name} is {other:?}"),
    }
}

/// Each field of a message, with its presence and the features that are on.
fn encodings(model: &Model, name: &str) -> Vec<String> {
    let describe = |field: &triwire_schema::model::Field| {
        let it = field.features;
        let flags = [
            (it.packed, " packed"),
            (it.delimited, " delimited"),
            (it.lax_utf8, " lax"),
            (it.proto3_optional, " optional"),
        ];
        let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        format!("{} {:?}{flags}", field.item.name, field.presence)
    };
    message(model, name).fields.iter().map(describe).collect()
}

#[test]
fn proto2_needs_no_syntax_line() {
    let model = compile(
        "enum E { A = 1; }
         message M {
           optional string a = 1; required int32 b = 2; repeated E c = 3; repeated E d = 4 [packed = true];
           repeated group MyGroup = 5 { optional int32 x = 1; }
         }",
    )
    .unwrap();
    assert_eq!(model.files[0].syntax, Syntax::Proto(998));
    assert!(model.enums[0].closed);
    let expected =
        ["a Explicit lax", "b Required", "c Implicit", "d Implicit packed", "mygroup Implicit delimited"];
    assert_eq!(encodings(&model, "M"), expected);
    assert_eq!(type_name(&model, "M.mygroup"), "M.MyGroup");
}

#[test]
fn proto3_has_presence_only_where_it_is_asked_for() {
    let model = compile(
        "syntax = 'proto3'; enum E { A = 0; }
         message M {
           string a = 1; optional int32 b = 2; M c = 3; oneof o { bool d = 4; }
           repeated E e = 5; repeated E f = 6 [packed = false]; repeated bytes g = 7;
         }",
    )
    .unwrap();
    assert!(!model.enums[0].closed);
    let expected = [
        "a Implicit",
        "b Explicit optional",
        "c Explicit",
        "d Explicit",
        "e Implicit packed",
        "f Implicit",
        "g Implicit",
    ];
    assert_eq!(encodings(&model, "M"), expected);
    assert_eq!(message(&model, "M").oneofs.len(), 1);
    assert_eq!((field(&model, "M.b").oneof, field(&model, "M.d").oneof), (None, Some(0)));
}

#[test]
fn features_are_inherited_where_they_apply() {
    let model = compile(
        "edition = '2023';
         option features = { field_presence: IMPLICIT message_encoding: DELIMITED };
         option features.repeated_field_encoding = EXPANDED;
         enum E { option features.enum_type = CLOSED; A = 1; }
         message M {
           int32 a = 1; int32 b = 2 [features.field_presence = LEGACY_REQUIRED]; M c = 3;
           M d = 4 [features.message_encoding = LENGTH_PREFIXED]; repeated int32 e = 5;
           repeated int32 f = 6 [features.repeated_field_encoding = PACKED];
           map<string, M> g = 7 [features.utf8_validation = NONE];
         }",
    )
    .unwrap();
    assert!(model.enums[0].closed);
    let expected = [
        "a Implicit",
        "b Required",
        "c Explicit delimited",
        "d Explicit",
        "e Implicit",
        "f Implicit packed",
        "g Implicit",
    ];
    assert_eq!(encodings(&model, "M"), expected);
    assert_eq!(encodings(&model, "M.GEntry"), ["key Implicit lax", "value Explicit"]);
}

#[test]
fn a_map_implies_its_entry_in_the_order_of_declaration() {
    let model = compile("message M { message A {} map<sint64, sfixed32> by_id = 1; message B {} }").unwrap();
    let names: Vec<_> = model.messages.iter().map(|message| &message.scope.full_name).collect();
    assert_eq!(names, ["M", "M.A", "M.ByIdEntry", "M.B"]);
    assert_eq!((type_name(&model, "M.by_id"), field(&model, "M.by_id").count), ("M.ByIdEntry", Count::Many));
    let entry = message(&model, "M.ByIdEntry");
    assert_eq!(entry.form, Form::MapEntry);
    let members: Vec<_> = entry.fields.iter().map(|it| (it.id, it.ty, it.features.integers)).collect();
    let key = (1, Type::Scalar(Scalar::I64), IntegerEncoding::ZigZag);
    assert_eq!(members, [key, (2, Type::Scalar(Scalar::I32), IntegerEncoding::Fixed)]);
}

#[test]
fn the_innermost_type_wins_and_fields_are_passed_over() {
    let model = compile(
        "syntax = 'proto3'; package a.b;
         message M { message T {} T near = 1; b.T far = 2; .a.b.T absolute = 3; Sail Sail = 4; M.T own = 5; }
         message T {} enum Sail { NONE = 0; }",
    )
    .unwrap();
    let types =
        ["near", "far", "absolute", "Sail", "own"].map(|name| type_name(&model, &format!("a.b.M.{name}")));
    assert_eq!(types, ["a.b.M.T", "a.b.T", "a.b.T", "a.b.Sail", "a.b.M.T"]);
}

#[test]
fn defaults_take_the_type_of_their_field() {
    let default = |ty: &str, value: &str| {
        let text =
            format!("enum E {{ A = 1; B = -7; }} message M {{ optional {ty} a = 1 [default = {value}]; }}");
        field(&compile(text).unwrap(), "M.a").default.clone().unwrap()
    };
    assert_eq!(default("int32", "010"), Constant::Integer(8));
    assert_eq!(default("sint64", "-0x8000000000000000"), Constant::Integer(i64::MIN.into()));
    assert_eq!(default("uint64", "18446744073709551615"), Constant::Integer(u64::MAX.into()));
    assert_eq!(default("E", "B"), Constant::Integer(-7));
    assert_eq!(default("bool", "true"), Constant::Bool(true));
    assert_eq!(default("float", ".1"), Constant::Float(0.1f32.into()));
    assert_eq!(default("float", "1e99"), Constant::Float(f64::INFINITY));
    assert_eq!(default("double", "100000000000000000000"), Constant::Float(1e20));
    assert_eq!(default("double", "-inf"), Constant::Float(f64::NEG_INFINITY));
    assert!(matches!(default("double", "-0"), Constant::Float(it) if it.to_bits() == 1 << 63));
    assert!(matches!(default("float", "nan"), Constant::Float(it) if it.is_nan()));
    assert_eq!(
        default("bytes", r#""\0\377\xA\a\v\r" '\'"'"#),
        Constant::Text(b"\0\xff\n\x07\x0b\r'\"".into())
    );
    assert_eq!(default("string", r#""\u00e9\ud83d\ude00\U0001F600""#), Constant::Text("é😀😀".into()));
}

#[test]
fn max_depends_on_what_the_range_is_in() {
    let model = compile(
        "message M { extensions 10 to max; reserved 1, 3 to 5; reserved 'a'; }
         message Set { option message_set_wire_format = true; extensions 4 to max; }
         enum E { A = 0; reserved 1 to max; }",
    )
    .unwrap();
    let (plain, set) = (message(&model, "M"), message(&model, "Set"));
    assert_eq!(plain.extension_ranges[0].numbers, 10..=536_870_911);
    assert_eq!((&plain.reserved.numbers[..], &*plain.reserved.names[0]), (&[1..=1, 3..=5][..], "a"));
    assert_eq!((set.form, &set.extension_ranges[0].numbers), (Form::MessageSet, &(4..=2_147_483_646)));
    assert_eq!(model.enums[0].reserved.numbers, [1..=2_147_483_647]);
}

#[test]
fn extensions_and_services_know_their_scope() {
    let model = compile(
        "edition = '2024'; package p;
         local message M { extensions 1; }
         message N { extend M { int32 x = 1 [deprecated = true]; } }
         service S { rpc Up(stream M) returns (N); rpc Down(N) returns (stream M) {} }",
    )
    .unwrap();
    let extension = &model.extensions[0];
    assert_eq!((&*extension.scope.full_name, extension.field.presence), ("p.N.x", Presence::Explicit));
    assert_eq!(model[extension.extends].scope.visibility, Visibility::Local);
    assert!(extension.field.item.deprecated);
    let methods = model.services[0].methods.iter();
    let methods: Vec<_> = methods
        .map(|it| {
            (&*model[it.request].item.name, it.client_streams, it.server_streams, it.item.has_option_block)
        })
        .collect();
    assert_eq!(methods, [("M", true, false, false), ("N", false, true, true)]);
}

fn show_options(options: &[Annotation]) -> String {
    let show = |option: &Annotation| {
        let parts = option
            .name
            .iter()
            .map(|it| if it.is_extension { format!("({})", it.name) } else { it.name.clone() });
        format!("{}={}", parts.collect::<Vec<_>>().join("."), show_literal(option.value.as_ref().unwrap()))
    };
    options.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn show_literal(literal: &Literal) -> String {
    match literal {
        Literal::Identifier(word) => word.clone(),
        Literal::Integer(value) => value.to_string(),
        Literal::Float(value) => value.to_string(),
        Literal::Text(text) => format!("'{}'", text.escape_ascii()),
        Literal::List(list) => format!("[{}]", list.iter().map(show_literal).collect::<Vec<_>>().join(" ")),
        Literal::Aggregate(fields) => format!("{{{}}}", show_options(fields)),
    }
}

#[test]
fn options_are_kept_as_written() {
    let model = compile(
        r#"import "o.proto";
           message M {
             optional int32 a = 1 [default = 0x10, json_name = "b", (.on_field).v = {
               fs: [4, -9.5], v < d: -Infinity b: t >; s: "a}" "b" vs [{}, <>] ss: []
               [x]: 1 any { [type.googleapis.com/V] {} }
             }];
           }"#,
    )
    .unwrap();
    assert_eq!(field(&model, "M.a").json_name.as_deref(), Some("b"));
    assert_eq!(
        show_options(&field(&model, "M.a").item.options),
        "(.on_field).v={fs=[4 -9.5] v={d=-Infinity b=t} s='a}b' vs=[{} {}] ss=[] (x)=1 \
         any={(type.googleapis.com/V)={}}}"
    );
}

const COMMENTED: &str = "// Detached.

// One.
//   Two.
message M {
  /**
   * Three.
   *
   * Four.
   */
  optional int32 a = 1; // Trailing.
  optional int32 b = 2; // Trailing.
  /// Five.
  optional int32 c = 3;
  // Detached.

  /* Six. */ optional int32 d = 4;
}";

#[test]
fn the_comment_above_is_the_documentation_with_any_line_end() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let model = compile(mark.to_owned() + &COMMENTED.replace('\n', line_end)).unwrap();
        assert_eq!(model.messages[0].item.docs, "One.\n  Two.");
        let docs: Vec<_> = model.messages[0].fields.iter().map(|field| &field.item.docs).collect();
        assert_eq!(docs, ["Three.\n\nFour.", "", "Five.", "Six."]);
        assert_refused(compile(COMMENTED.replace("= 3;", "= 3").replace('\n', line_end)), "t.proto:14:23");
    }
}

#[test]
fn a_comment_may_be_latin_1() {
    assert_eq!(compile(b"// caf\xe9\nmessage M {}").unwrap().messages[0].item.docs, "caf\u{fffd}");
}
