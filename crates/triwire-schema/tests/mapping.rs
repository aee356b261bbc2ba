//! The mapping tells a generator all that it needs, with no look at the model.

use triwire::internal::protobuf::wire::{FIXED32, FIXED64, LENGTH, START_GROUP, VARINT};
use triwire_schema::Compiler;
use triwire_schema::mapping::{Constant, Definition, Field, Graph, Mapping};

fn mapping(name: &str, text: &str) -> Mapping {
    Mapping::new(&Compiler::default().compile_text(name, text.as_bytes()).unwrap())
}

fn position(mapping: &Mapping, full_name: &str) -> usize {
    mapping.messages.iter().position(|message| message.full_name == full_name).expect(full_name)
}

fn field<'a>(mapping: &'a Mapping, full_name: &str) -> &'a Field {
    let (owner, name) = full_name.rsplit_once('.').unwrap();
    let fields = &mapping.messages[position(mapping, owner)].fields;
    fields.iter().find(|field| field.declared.name == name).expect(full_name)
}

#[test]
fn docs_and_defaults_follow_their_fields_into_the_order_of_numbers() {
    let mapping = mapping(
        "a.proto",
        "message M {
           // Late.
           optional string late = 9 [default = 'x', deprecated = true];
           // Early.
           optional int32 early = 1 [default = -7];
           extensions 5;
         }
         extend M {
           // Added.
           optional bool added = 5;
         }",
    );
    let fields = mapping.messages[0].fields.iter();
    let facts = fields.map(|it| (&*it.declared.docs, it.default.clone(), it.declared.deprecated));
    let expected = [
        ("Early.", Some(Constant::Integer(-7)), false),
        ("Added.", None, false),
        ("Late.", Some(Constant::Text("x".into())), true),
    ];
    assert_eq!(facts.collect::<Vec<_>>(), expected);
}

#[test]
fn definitions_come_in_the_order_of_the_text_and_know_their_package() {
    let mapping =
        mapping("a.proto", "package a.b; service S {} message M { enum E { X = 0; } } message N {}");
    let names = mapping.definitions().into_iter().map(|it| mapping.split_name(it));
    assert_eq!(names.collect::<Vec<_>>(), [("a.b", "S"), ("a.b", "M"), ("a.b", "M.E"), ("a.b", "N")]);
    assert!(!mapping.is_imported(Definition::Enum(0)));
}

#[test]
fn each_field_has_its_wire_type() {
    for (declaration, written, element, width) in [
        ("optional sint64 f = 1;", VARINT, VARINT, None),
        ("optional sfixed32 f = 1;", FIXED32, FIXED32, Some(4)),
        ("optional float f = 1;", FIXED32, FIXED32, Some(4)),
        ("repeated fixed64 f = 1;", FIXED64, FIXED64, Some(8)),
        ("repeated double f = 1 [packed = true];", LENGTH, FIXED64, Some(8)),
        ("optional bytes f = 1;", LENGTH, LENGTH, None),
        ("optional group F = 1 {}", START_GROUP, START_GROUP, None),
    ] {
        let mapping = mapping("a.proto", &format!("message M {{ {declaration} }}"));
        let field = field(&mapping, "M.f");
        let found = (field.wire_type(), field.kind.wire_type(), field.kind.fixed_width());
        assert_eq!(found, (written, element, width), "{declaration}");
    }
}

#[test]
fn the_number_of_an_item_may_be_too_high_for_a_tag() {
    let mapping = mapping(
        "a.proto",
        "message Set { option message_set_wire_format = true; extensions 4 to max; } message M {}
         extend Set { optional M low = 536870911; optional M high = 536870912; }",
    );
    let numbers = ["Set.low", "Set.high"].map(|name| field(&mapping, name).number_in_tag());
    assert_eq!(numbers, [Some(536_870_911), None]);
}

#[test]
fn flatbuffers_fields_have_their_sizes_and_places() {
    let mapping = mapping(
        "a.fbs",
        "struct S { a: byte; b: long; } table K { id: int (key); } union U { K = 7 }
         table T { s: S; keyed: [K]; plain: [S]; long: [ubyte] (vector64); }",
    );
    assert_eq!((field(&mapping, "S.b").struct_offset(), field(&mapping, "U.K").union_tag()), (8, 7));
    let facts = ["T.s", "T.keyed", "T.plain", "T.long"].map(|name| {
        let field = field(&mapping, name);
        (mapping.slot_size(field), field.length_size(), mapping.keyed_element(field))
    });
    assert_eq!(facts, [(16, 4, None), (4, 4, Some(position(&mapping, "K"))), (4, 4, None), (8, 8, None)]);
}

#[test]
fn only_a_cycle_or_a_large_message_is_boxed() {
    let wide: String = (1..200).map(|number| format!("string f{number} = {number};")).collect();
    let mapping = mapping(
        "a.proto",
        &format!(
            "syntax = 'proto3'; message Wide {{ {wide} }} message Small {{}} message B {{ A a = 1; }}
             message A {{ B b = 1; repeated A list = 2; Small small = 3; Wide wide = 4; }}
             message Outside {{ A a = 1; }}"
        ),
    );
    let graph = Graph::new(&mapping);
    let is_boxed = |name: &&str| {
        graph.is_boxed(position(&mapping, name.split_once('.').unwrap().0), field(&mapping, name))
    };
    let all = ["A.b", "B.a", "A.list", "A.small", "A.wide", "Outside.a"];
    assert_eq!(all.into_iter().filter(is_boxed).collect::<Vec<_>>(), ["A.b", "B.a", "A.wide"]);
}

#[test]
fn required_fields_and_any_are_found_at_every_depth() {
    let mapping = mapping(
        "a.proto",
        "import 'google/protobuf/any.proto';
         message Needy { required int32 id = 1; } message Open { optional google.protobuf.Any any = 1; }
         message Both { map<string, Needy> needy = 1; repeated Open open = 2; }
         message Neither { optional Neither next = 1; }",
    );
    let graph = Graph::new(&mapping);
    let types = ["Needy", "Open", "Both", "Neither"].map(|name| position(&mapping, name));
    assert_eq!(types.map(|ty| graph.has_required(ty)), [true, false, true, false]);
    assert_eq!(types.map(|ty| graph.has_any(ty)), [false, true, true, false]);
}
