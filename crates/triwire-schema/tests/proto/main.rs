//! Tests of the `.proto` compiler.

mod corpus;
mod descriptors;
mod imports;
mod model;
mod robustness;
mod sets;
mod verdicts;
mod wire;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use triwire_schema::model::{Field, Message, Model};
use triwire_schema::{Compiler, Error};

/// Files that the tests' schemas may import. Cargo runs tests in their package's folder.
const INCLUDE: &str = "tests/proto/include";

fn compile(text: impl AsRef<[u8]>) -> Result<Model, Error> {
    Compiler::default().include(INCLUDE).compile_text("t.proto", text.as_ref())
}

fn load(set: &[u8]) -> Result<Model, Error> {
    Compiler::default().compile_text("t.binpb", set)
}

/// The descriptor set that protoc writes, unless it refuses.
fn protoc(include: &[PathBuf], arguments: &[&str]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::var_os("PROTOC").expect("PROTOC is not set"));
    for folder in include {
        command.arg("-I").arg(folder);
    }
    command.args(["--experimental_editions", "-o"]).arg(folder.path().join("set")).args(arguments);
    command.output().unwrap().status.success().then(|| fs::read(folder.path().join("set")).unwrap())
}

/// The same, for a schema that [`compile`] would be given.
fn protoc_on_text(schema: &str) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.proto"), schema).unwrap();
    protoc(&[folder.path().into(), INCLUDE.into()], &["--include_imports", "t.proto"])
}

fn message<'a>(model: &'a Model, full_name: &str) -> &'a Message {
    model.messages.iter().find(|message| message.scope.full_name == full_name).expect(full_name)
}

fn field<'a>(model: &'a Model, full_name: &str) -> &'a Field {
    let (parent, name) = full_name.rsplit_once('.').unwrap();
    message(model, parent).fields.iter().find(|field| field.item.name == name).expect(full_name)
}

#[track_caller]
fn assert_refused(result: Result<Model, Error>, words: &str) {
    let error = result.map(drop).expect_err(words).to_string();
    assert!(error.contains(words), "{error}");
}
