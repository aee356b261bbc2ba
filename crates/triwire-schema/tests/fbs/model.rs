//! What valid schemas mean.

use triwire_schema::model::{
    Attributes, Constant, Count, EnumId, Form, Hash, Literal, Model, Presence, Scalar, Type,
};

use crate::{TOUR, compile, field, message};

fn type_name(model: &Model, ty: Type) -> &str {
    match ty {
        Type::Message(id) => &model[id].scope.full_name,
        Type::Enum(id) => &model[id].scope.full_name,
        Type::Union(id) => &model[id].scope.full_name,
        Type::String => "string",
        other => panic!("{other:?} has no name"),
    }
}

fn default(ty: &str, value: &str) -> Constant {
    let model = compile(&format!("enum E : byte {{ A = -2, B }} table T {{ x: {ty} = {value}; }}"));
    model.messages[0].fields[0].default.clone().unwrap()
}

#[test]
fn a_file_keeps_its_settings() {
    let model = compile(TOUR);
    let file = &model[model.inputs[0]];
    assert_eq!(model[file.root_type.unwrap()].scope.full_name, "shop.Item");
    assert_eq!((file.file_identifier, file.file_extension.as_deref()), (Some(*b"SHOP"), Some("shop")));
    let options: Vec<_> = file.options.iter().map(|option| &option.name[0].name).collect();
    assert_eq!(options, ["native_include", "attribute", "attribute"]);
}

#[test]
fn a_union_field_has_the_second_of_two_slots() {
    let model = compile(TOUR);
    let ids = |name| message(&model, name).fields.iter().map(|field| field.id).take(5).collect::<Vec<_>>();
    assert_eq!(ids("shop.Item"), [0, 2, 4, 6, 7]);
    assert_eq!(ids("shop.Later"), [3, 2, 0]);
    assert_eq!(ids("shop.stock.Size"), [0, 1, 2]);
}

#[test]
fn structs_keep_arrays_and_alignment() {
    let model = compile(TOUR);
    let size = message(&model, "shop.stock.Size");
    assert_eq!(size.form, Form::Struct { force_align: Some(16) });
    let sides = field(size, "sides");
    assert_eq!((sides.ty, sides.count), (Type::Scalar(Scalar::F32), Count::Exactly(3)));
    assert!(message(&model, "shop.stock.Slot").fields.iter().all(|it| it.presence == Presence::Implicit));
}

#[test]
fn presence_follows_type_and_attributes() {
    let model = compile(TOUR);
    let presence = |name| field(message(&model, "shop.Item"), name).presence;
    assert_eq!(["weight", "color"].map(presence), [Presence::Implicit; 2]);
    assert_eq!(["count", "name", "labels", "slot", "wide", "old"].map(presence), [Presence::Explicit; 6]);
    assert_eq!(presence("tag"), Presence::Required);
    assert_eq!(message(&model, "shop.stock.Label").fields[0].presence, Presence::Required);
}

#[test]
fn enums_count_up_and_flags_become_masks() {
    let model = compile(TOUR);
    let values =
        |id| model[EnumId(id)].values.iter().map(|it| (&*it.item.name, it.number)).collect::<Vec<_>>();
    assert_eq!(values(0), [("Red", -1), ("Green", 0), ("Blue", 16), ("Navy", 16)]);
    assert_eq!(values(1), [("Dry", 1), ("Cold", 2), ("Upright", 1 << 63)]);
    assert_eq!(values(2), [("NONE", 0)]);
    assert!(model.enums[0].values[2].item.deprecated && model.enums[1].bit_flags);
}

#[test]
fn union_members_are_named_as_by_flatc() {
    let model = compile(TOUR);
    let members = model.unions[0].members.iter().map(|it| (&*it.item.name, it.tag, type_name(&model, it.ty)));
    assert_eq!(
        members.collect::<Vec<_>>(),
        [
            ("stock_Label", 1, "shop.stock.Label"),
            ("Note", 7, "string"),
            ("shop_stock_Slot", 8, "shop.stock.Slot"),
            ("Later", 9, "shop.Later"),
        ]
    );
    assert_eq!([model.unions[0].underlying, model.unions[1].underlying], [Scalar::U8, Scalar::I32]);
}

#[test]
fn attributes_are_interpreted_and_kept() {
    let model = compile(TOUR);
    let item = message(&model, "shop.Item");
    let (of, none) = (|name| field(item, name).attributes, Attributes::default());
    assert_eq!(of("code"), Attributes { hash: Some(Hash::Fnv1a), ..none });
    assert_eq!(of("codes"), Attributes { hash: Some(Hash::Fnv1), force_align: Some(32), ..none });
    assert_eq!(of("extra"), Attributes { flexbuffer: true, ..none });
    assert_eq!(of("far"), Attributes { offset64: true, ..none });
    assert_eq!(of("huge"), Attributes { offset64: true, vector64: true, ..none });
    assert_eq!(model[of("inner").nested_flatbuffer.unwrap()].item.name, "Later");
    let values: Vec<_> = field(item, "weight").item.options.iter().flat_map(|it| &it.value).collect();
    assert!(matches!(values[..], [Literal::Text(unit), Literal::Integer(-3)] if unit == b"g"));
}

#[test]
fn methods_stream_as_declared() {
    let model = compile(TOUR);
    let methods = &model.services[0].methods;
    let streams: Vec<_> = methods.iter().map(|it| (it.client_streams, it.server_streams)).collect();
    assert_eq!(streams, [(false, false), (true, false), (false, true), (true, true)]);
    assert_eq!([methods[0].request, methods[0].response].map(|id| &model[id].item.name), ["Later", "Item"]);
}

#[test]
fn doc_comments_survive_every_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let model = compile(&format!("\u{feff}{}", TOUR.lines().collect::<Vec<_>>().join(end)));
        assert_eq!(model.enums[0].item.docs, "What a shelf is painted.\n\n  Indented.");
        assert_eq!(model.unions[0].members[1].item.docs, "Scribbled on.");
        assert_eq!(message(&model, "shop.Item").fields[0].item.docs, "In grams.");
        assert_eq!(model.services[0].methods[0].item.docs, "One by one.");
    }
}

#[test]
fn defaults_take_the_type_of_their_field() {
    let model = compile(TOUR);
    let of = |name| field(message(&model, "shop.Item"), name).default.clone();
    assert_eq!(of("care"), Some(Constant::Integer(1 << 63 | 1)));
    assert_eq!(of("name"), Some(Constant::Text("a\té😀A\"".into())));
    assert_eq!((of("labels"), of("count")), (Some(Constant::EmptyVector), None));
    assert_eq!(default("bool", "2"), Constant::Bool(true));
    assert_eq!(default("bool", "\"false\""), Constant::Bool(false));
    for (ty, text, number) in [
        ("int", "010", 10),
        ("int", "-0X1e", -30),
        ("int", "\" +7 \"", 7),
        ("int", "\"E.A\"", -2),
        ("E", "-1", -1),
        ("ulong", "18446744073709551615", u64::MAX.into()),
        ("long", "-9223372036854775808", i64::MIN.into()),
    ] {
        assert_eq!(default(ty, text), Constant::Integer(number), "{text}");
    }
}

#[test]
fn floats_are_rounded_once() {
    for (ty, text, expected) in [
        ("double", "-0", -0.0),
        ("double", "-.5e+1", -5.0),
        ("double", "3.", 3.0),
        ("double", "-Infinity", f64::NEG_INFINITY),
        ("double", "-nan", f64::NAN),
        ("double", "cos(rad(60))", 0.5),
        ("double", "-0x1.8p-1", -0.75),
        ("double", "0x1p-1074", 5e-324),
        ("double", "0x1p-1075", 0.0),
        ("double", "0x1.fffffffffffffp1023", f64::MAX),
        ("double", "0x1.00000000000008p0", 1.0),
        ("double", "0x1.00000000000008000000001p0", 1.0 + f64::EPSILON),
        ("float", "0.1", 0.1f32.into()),
        ("float", "3.40282347e38", f32::MAX.into()),
        // Rounding these to a double first would leave a tie, and then 1.0.
        ("float", "1.00000005960464477539062500001", (1.0 + f32::EPSILON).into()),
        ("float", "0x1.00000100000000001p0", (1.0 + f32::EPSILON).into()),
    ] {
        let Constant::Float(value) = default(ty, text) else { panic!("{text} is no float") };
        assert_eq!(value.to_bits(), expected.to_bits(), "{text} gave {value}");
    }
}

/// Schemas, each with the type that flatc gives to the one field called `x`.
pub const LOOKUPS: [(&str, &str); 7] = [
    ("table X {} namespace a; table X {} namespace a.b; table T { x: X; }", "a.X"),
    ("namespace a.c; table X {} namespace a.b; table T { x: c.X; }", "a.c.X"),
    ("namespace a; table X {} namespace a.b; table T { x: X; } table X {}", "a.X"),
    ("enum X : int { A } namespace a; table X {} table T { x: X; }", "X"),
    ("namespace a; table T { x: X; } namespace b; table X {} namespace a; table X {}", "b.X"),
    ("table T { x: b.X; } namespace a; table X {} namespace b; table X {}", "b.X"),
    ("table X {} table U { y: b.X; } namespace b; table T { x: X; } table X {}", "b.X"),
];

#[test]
fn names_mean_what_they_mean_to_flatc() {
    for (schema, expected) in LOOKUPS {
        let model = compile(schema);
        let x = model.messages.iter().flat_map(|it| &it.fields).find(|it| it.item.name == "x").unwrap();
        assert_eq!(type_name(&model, x.ty), expected, "{schema}");
    }
}

#[test]
fn a_json_object_may_follow_the_schema() {
    let model = compile("table T { t: T; s: string; } root_type T; { t: { s: \"}\" } } // Data.");
    assert_eq!(model.messages[0].fields.len(), 2);
}

#[test]
fn enum_values_are_in_the_order_of_flatc() {
    let model = compile("enum E : int { Z = 1, Y = 1, X = 0 }");
    assert_eq!(model.enums[0].values.iter().map(|it| &it.item.name).collect::<Vec<_>>(), ["X", "Y", "Z"]);
}

#[test]
fn a_flexbuffer_of_an_enum_is_bytes() {
    let model = compile("enum E : ubyte { A } table T { a: [E] (flexbuffer); }");
    assert_eq!(model.messages[0].fields[0].ty, Type::Scalar(Scalar::U8));
}
