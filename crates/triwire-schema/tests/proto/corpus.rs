//! Public schemas, against protoc's verdicts.

use std::path::PathBuf;

use serde_json::Value;
use triwire_schema::Compiler;
use triwire_schema::model::{Annotation, Literal, Model, Type};

fn corpus() -> PathBuf {
    std::env::var_os("TRIWIRE_CORPUS").expect("TRIWIRE_CORPUS is not set").into()
}

#[test]
#[ignore = "needs the corpus"]
fn every_schema_gets_the_verdict_of_protoc() {
    let manifest: Vec<Value> =
        serde_json::from_slice(&std::fs::read(corpus().join("manifest.json")).unwrap()).unwrap();
    let path = |value: &Value| corpus().join(value.as_str().unwrap());
    let entries: Vec<_> =
        manifest.iter().filter(|it| path(&it["schema"]).extension().unwrap() == "proto").collect();
    assert!(!entries.is_empty());
    let disagreement = |entry: &Value| {
        let folders = entry["include"].as_array().unwrap().iter().map(path);
        let result = folders.fold(Compiler::default(), Compiler::include).compile(&[path(&entry["schema"])]);
        (entry["valid"] != result.is_ok()).then(|| format!("{}: {:?}", entry["schema"], result.err()))
    };
    let disagreements: Vec<_> = entries.into_iter().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn built_in_files_declare_what_the_official_ones_do() {
    let names = "any api duration empty field_mask source_context struct timestamp type wrappers descriptor \
                 compiler/plugin c_sharp_features cpp_features go_features java_features";
    let text: String =
        names.split(' ').map(|name| format!("import 'google/protobuf/{name}.proto';")).collect();
    let facts = |compiler: Compiler| facts(&compiler.compile_text("all.proto", text.as_bytes()).unwrap());
    let (ours, official) =
        (facts(Compiler::default()), facts(Compiler::default().include(corpus().join("proto/wkt"))));
    let only_in = |one: &[String], other: &[String]| -> Vec<_> {
        one.iter().filter(|fact| !other.contains(fact)).cloned().collect()
    };
    assert_eq!((only_in(&ours, &official), only_in(&official, &ours)), (vec![], vec![]));
}

/// All that a model says, apart from comments and options whose values are messages.
fn facts(model: &Model) -> Vec<String> {
    let mut facts = Vec::new();
    for file in &model.files {
        facts.push(format!(
            "{} {:?} {:?} {:?}",
            file.name,
            file.syntax,
            file.imports,
            options(&file.options)
        ));
    }
    for message in &model.messages {
        let ranges: Vec<_> = message.extension_ranges.iter().map(|range| &range.numbers).collect();
        let oneofs: Vec<_> = message.oneofs.iter().map(|oneof| &oneof.name).collect();
        facts.push(format!(
            "{:?} {:?} {ranges:?} {oneofs:?} {:?}",
            message.scope, message.form, message.reserved
        ));
    }
    let fields = model.messages.iter().flat_map(|it| it.fields.iter().map(|field| (&it.scope, field)));
    for (scope, field) in fields.chain(model.extensions.iter().map(|it| (&it.scope, &it.field))) {
        let ty = match field.ty {
            Type::Enum(id) => model[id].scope.full_name.clone(),
            other => format!("{other:?}"),
        };
        let shape = (field.id, ty, field.count, field.presence, field.oneof, field.features);
        facts.push(format!(
            "{}.{} {shape:?} {:?}",
            scope.full_name,
            field.item.name,
            options(&field.item.options)
        ));
    }
    for enumeration in &model.enums {
        let values: Vec<_> =
            enumeration.values.iter().map(|value| (&value.item.name, value.number)).collect();
        facts.push(format!(
            "{:?} {} {values:?} {:?}",
            enumeration.scope, enumeration.closed, enumeration.reserved
        ));
    }
    facts
}

fn options(options: &[Annotation]) -> Vec<String> {
    let plain = options.iter().filter(|option| !matches!(option.value, Some(Literal::Aggregate(_))));
    let mut options: Vec<_> =
        plain.map(|option| format!("{} = {:?}", option.name[0].name, option.value)).collect();
    options.sort();
    options
}
