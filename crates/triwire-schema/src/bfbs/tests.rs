//! Binary schemas that are sound FlatBuffers, and that flatc would never write.

use triwire::internal::flatbuffers::Reader;

use super::encode::encode;
use super::reflect::reflect;
use super::reflection::{Field, Kind, Schema, Shape};
use crate::Compiler;
use crate::model::Scalar;

fn schema(text: &str) -> Schema {
    reflect(&Compiler::default().compile_text("test.fbs", text.as_bytes()).unwrap())
}

fn refusal(bytes: &[u8]) -> String {
    Compiler::default().compile_text("test.bfbs", bytes).unwrap_err().to_string()
}

fn field<'a>(schema: &'a mut Schema, name: &str) -> &'a mut Field {
    schema.objects.iter_mut().flat_map(|it| &mut it.fields).find(|it| it.item.name == name).unwrap()
}

#[test]
fn lies_are_explained() {
    let lies: [fn(&mut Schema); 18] = [
        |it| it.objects[0].item.name = "A {} table \u{1b}[2J".into(),
        |it| it.objects[0].item.name = "T".into(),
        |it| it.objects[0].size = 12,
        |it| it.objects[0].align = 3,
        |it| it.objects[0].align = 64,
        |it| it.root = Some(0),
        |it| it.identifier = "\0\n".into(),
        |it| it.enums[0].members[1].value = 3,
        |it| it.enums[1].members[1].ty.kind = Kind::None,
        |it| field(it, "a").offset = 2,
        |it| field(it, "e").id = 9,
        |it| field(it, "e").ty.index = Some(2),
        |it| field(it, "e").ty.kind = Kind::Scalar(Scalar::I64),
        |it| field(it, "n").default_integer = 300,
        |it| field(it, "n").ty.shape = Shape::Array(2),
        |it| field(it, "s").ty.index = Some(1),
        |it| field(it, "u_type").ty.shape = Shape::Vector,
        |it| it.objects[2].fields.retain(|field| field.item.name != "u"),
    ];
    let text = "enum E : ubyte (bit_flags) { X, Y } struct A { a: int; } struct B { s: A; } union U { A }
        table T { n: byte; e: E; u: U; }";
    let errors = lies.map(|lie| {
        let mut schema = schema(text);
        lie(&mut schema);
        refusal(&encode(&schema, false).unwrap())
    });
    insta::assert_snapshot!(errors.join("\n\n"));
}

#[test]
fn comments_and_attributes_cannot_add_declarations() {
    let mut schema = schema("table T {}");
    let value = "\") {} table Evil (x: \"\\";
    schema.objects[0].item.doc_lines = vec!["\ntable Evil {}".into(), "\rtable Worse {}".into()];
    schema.objects[0].item.attributes = vec![("\"; table Bad {} //".into(), value.into())];
    let model = Compiler::default().compile_text("test.bfbs", &encode(&schema, false).unwrap()).unwrap();
    assert_eq!(model.messages.len(), 1);
    assert_eq!(reflect(&model).objects[0].item.attributes, schema.objects[0].item.attributes);
}

#[test]
fn a_table_that_is_listed_many_times_meets_a_limit() {
    let small: String = (0..2000).map(|n| format!("table A{n} {{}}")).collect();
    let fields: String = (0..200).map(|n| format!("f{n}: int;")).collect();
    let mut bytes = encode(&schema(&format!("{small} table Z {{ {fields} }}")), false).unwrap();
    let reader = Reader::new(&bytes);
    let root = reader.table(reader.follow(0).unwrap()).unwrap();
    let objects = reader.vector(reader.follow(root.field(0).unwrap()).unwrap(), 4).unwrap();
    let large = reader.follow(objects.positions(4).last().unwrap()).unwrap();
    for at in objects.positions(4) {
        bytes[at as usize..][..4].copy_from_slice(&(large - at).to_le_bytes());
    }
    assert!(refusal(&bytes).contains("limit"));
}

#[test]
fn a_long_name_that_many_fields_use_meets_a_limit() {
    let fields: String = (0..1100).map(|n| format!("f{n}: A;")).collect();
    let mut schema = schema(&format!("table A {{}} table T {{ {fields} }}"));
    schema.objects[0].item.name = "A".repeat(1 << 16);
    assert!(refusal(&encode(&schema, false).unwrap()).contains("limit"));
}

#[test]
fn the_gaps_of_a_proto_are_those_of_its_exported_text() {
    let text = "syntax = 'proto3'; package p.q; message unused_4 {} message Empty {}
        message M { int32 unused_2 = 1; repeated bytes b = 7; map<string, M> m = 30; int32 far = 5000;
            message N { unused_4 u = 9; int32 unused_1 = 3; } }
        service S { rpc Get(M) returns (M.N); }";
    let model = Compiler::default().compile_text("test.proto", text.as_bytes()).unwrap();
    let whole = encode(&schema(&crate::export::to_fbs(&model).unwrap()), false).unwrap();
    assert!(super::write(&model).unwrap() == whole);
}

#[test]
fn unused_numbers_meet_a_limit() {
    let messages: String = (0..4100).map(|n| format!("message M{n} {{ int32 a = 1000; }}")).collect();
    let model =
        Compiler::default().compile_text("test.proto", format!("syntax = 'proto3'; {messages}").as_bytes());
    assert!(super::write(&model.unwrap()).unwrap_err().to_string().contains("over the limit"));
}
