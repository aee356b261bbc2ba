//! Schemas of several files.

use std::fs;

use tempfile::TempDir;
use triwire_schema::model::{EnumId, FileId, MessageId, Model, Type};
use triwire_schema::{Compiler, Error};

fn folder(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    folder
}

/// Compiles `inputs`, with `lib` as an include folder.
fn try_compile(folder: &TempDir, inputs: &[&str]) -> Result<Model, Error> {
    let inputs: Vec<_> = inputs.iter().map(|name| folder.path().join(name)).collect();
    Compiler::default().include(folder.path().join("lib")).compile(&inputs)
}

fn compile(folder: &TempDir, inputs: &[&str]) -> Model {
    try_compile(folder, inputs).unwrap()
}

fn tables(model: &Model) -> Vec<&str> {
    model.messages.iter().map(|message| message.item.name.as_str()).collect()
}

#[test]
fn a_file_reached_by_two_paths_is_read_once() {
    let folder = folder(&[
        ("trip.fbs", "include 'spot.fbs'; include 'parts/leg.fbs'; table Trip { legs: [Leg]; }"),
        ("parts/leg.fbs", "include '../spot.fbs'; include 'spot.fbs'; table Leg { to: Spot; }"),
        ("parts/spot.fbs", "table Spot {} root_type Spot;"),
        ("spot.fbs", "table Spot {} root_type Spot;"),
    ]);
    let model = compile(&folder, &["trip.fbs", "spot.fbs", "trip.fbs"]);
    let files: Vec<_> =
        model.files.iter().map(|it| (&*it.name, it.imports.len(), it.root_type.is_some())).collect();
    assert_eq!(files, [("spot.fbs", 0, true), ("parts/leg.fbs", 1, false), ("trip.fbs", 2, false)]);
    assert_eq!(model.inputs, [FileId(2), FileId(0)]);
}

#[test]
fn the_search_goes_from_the_includer_to_the_include_folders_to_the_input() {
    let folder = folder(&[
        ("main.fbs", "include 'sub/part.fbs';"),
        ("sub/part.fbs", "include 'a.fbs'; include 'b.fbs'; include 'c.fbs';"),
        ("sub/a.fbs", "table Beside {}"),
        ("lib/a.fbs", "table Wrong {}"),
        ("lib/b.fbs", "table InLib {}"),
        ("b.fbs", "table Wrong {}"),
        ("c.fbs", "table ByInput {}"),
    ]);
    assert_eq!(tables(&compile(&folder, &["main.fbs"])), ["Beside", "InLib", "ByInput"]);
}

#[test]
fn files_may_include_each_other() {
    let folder = folder(&[
        ("a.fbs", "include 'b.fbs'; include 'a.fbs'; table A { b: inner.B; }"),
        ("b.fbs", "include 'a.fbs'; namespace inner; table B { a: A; }"),
    ]);
    let model = compile(&folder, &["a.fbs"]);
    let names: Vec<_> = model.messages.iter().map(|message| &message.scope.full_name).collect();
    assert_eq!(names, ["inner.B", "A"]);
    assert_eq!([0, 1].map(|id| model.files[id].imports[0].file), [FileId(1), FileId(0)]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let link = |n| (format!("{n}.fbs"), format!("include '{}.fbs'; table T{n} {{}}", (n + 1) % 2000));
    let folder = folder(&(0..2000).map(link).collect::<Vec<_>>());
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    let model = thread.spawn(move || compile(&folder, &["0.fbs"])).unwrap().join().unwrap();
    assert_eq!(model.messages.len(), 2000);
}

#[test]
fn an_input_sees_only_what_it_includes() {
    let folder = folder(&[
        ("base.fbs", "attribute tag; enum E : int { A, B } table X {} rpc_service S { Get(X): X; }"),
        ("one.fbs", "include 'base.fbs'; attribute own; namespace n; table X {} table One {}"),
        ("two.fbs", "include 'base.fbs'; namespace n; table Two (tag) { x: X; e: E = B; One: int; }"),
        ("type.fbs", "table T { one: n.One; }"),
        ("attribute.fbs", "table T (own) {}"),
        ("again.fbs", "enum X : int { A }"),
    ]);
    let model = compile(&folder, &["one.fbs", "two.fbs"]);
    assert_eq!(tables(&model), ["X", "X", "One", "Two"]);
    let types: Vec<_> = model.messages[3].fields.iter().map(|field| field.ty).collect();
    assert_eq!(types[..2], [Type::Message(MessageId(0)), Type::Enum(EnumId(0))]);
    assert_eq!((model.enums.len(), model.services.len()), (1, 1));
    for (second, cause) in [
        ("type.fbs", "unknown type `n.One`"),
        ("attribute.fbs", "unknown attribute `own`"),
        ("again.fbs", "two of the inputs each have a type `X`"),
    ] {
        let error = try_compile(&folder, &["one.fbs", second]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
