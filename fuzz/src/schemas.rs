//! The compilers. What one accepts has a mapping, exports that compile, and a plan that works.
//!
//! The schema is given as text and with no include folder, so that no import can name a file.

use std::sync::LazyLock;

use triwire_dynamic::Schema;
use triwire_schema::mapping::{Form, Mapping};
use triwire_schema::model::Model;
use triwire_schema::{Compiler, Error, export};

use crate::case::WIRES;
use crate::engine::round_trip;
use crate::support::*;

/// The custom options that the tests' schemas import, less the lines that need a third file.
static OPTIONS: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("../../crates/triwire-schema/tests/proto/include/o.proto").split_inclusive('\n');
    lines.filter(|line| !["o3.proto", " P3 ", " Open "].iter().any(|word| line.contains(word))).collect()
});

/// Puts the text of `o.proto` in the place of its import, where mutations leave it alone.
pub fn with_options(text: &[u8]) -> Vec<u8> {
    text.strip_prefix(br#"import "o.proto";"#).map_or(text.into(), |rest| [OPTIONS.as_bytes(), rest].concat())
}

pub fn proto(data: &[u8]) -> bool {
    check("s.proto", &with_options(data))
}

pub fn fbs(data: &[u8]) -> bool {
    check("s.fbs", data)
}

pub fn descriptor(data: &[u8]) -> bool {
    check("s.binpb", data)
}

pub fn bfbs(data: &[u8]) -> bool {
    check("s.bfbs", data)
}

pub fn compile(name: &str, source: &[u8]) -> Result<Model, Error> {
    Compiler::default().compile_text(name, source)
}

fn check(name: &str, source: &[u8]) -> bool {
    let model = match compile(name, source) {
        Ok(model) => model,
        Err(error) => {
            let error = error.to_string();
            assert!(
                !error.contains(|it: char| it.is_control() && it != '\n'),
                "unfit for a terminal: {error:?}"
            );
            return false;
        }
    };
    let mapping = Mapping::new(&model);
    let ((text_name, text), (binary_name, binary)) = match mapping.own_format {
        triwire_schema::mapping::Format::FlatBuffers => {
            (("t.proto", export::to_proto(&model)), ("t.bfbs", triwire_schema::bfbs::write(&model)))
        }
        _ => (("t.fbs", export::to_fbs(&model)), ("t.binpb", triwire_schema::descriptor::write(&model))),
    };
    // Not every slot has a Protobuf number, so an export may be refused.
    if let Ok(text) = text {
        compile(text_name, text.as_bytes()).unwrap_or_else(|error| panic!("{error}\nin the export\n{text}"));
    }
    let back =
        compile(binary_name, &binary.unwrap()).unwrap_or_else(|error| panic!("{error}\nin its binary form"));
    assert_eq!(fields(&Mapping::new(&back)), fields(&mapping), "its binary form has another mapping");
    convert(&Schema::new(&model), &mapping);
    true
}

/// Where each field lies. A binary schema has its own order of types.
fn fields(mapping: &Mapping) -> Vec<String> {
    let fields = mapping.messages.iter().flat_map(|message| {
        message.fields.iter().map(|it| {
            format!(
                "{} {} {:?}",
                message.full_name,
                it.name,
                (it.number, it.place, it.count, it.presence, it.packed)
            )
        })
    });
    let mut fields: Vec<_> = fields.collect();
    fields.sort();
    fields
}

/// Takes a message of the last few types, which are the schema's own, through each format.
fn convert(schema: &Schema, mapping: &Mapping) {
    let roots =
        mapping.messages.iter().filter(|message| matches!(message.form, Form::Table | Form::MessageSet));
    for message in roots.rev().take(2) {
        let subject = Subject::new(schema.message(&message.full_name).unwrap()).ignoring_unknown();
        // Each field comes in every wire type, and takes the one that suits it.
        let values = |number| {
            [(0, "01"), (1, "01*8"), (2, "00"), (3, ""), (4, ""), (5, "01*4")]
                .map(|(wire_type, value)| [tag(number, wire_type), hex(value)].concat())
                .concat()
        };
        let protobuf: Vec<_> =
            message.fields.iter().filter_map(|field| field.number).flat_map(values).collect();
        WIRES.into_iter().for_each(|to| round_trip(&subject, Protobuf, &protobuf, to));
    }
}
