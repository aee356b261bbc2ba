//! Tests of the `.proto` compiler.

mod corpus;
mod imports;
mod model;
mod robustness;
mod verdicts;

use triwire_schema::model::{Field, Message, Model};
use triwire_schema::{Compiler, Error};

fn compile(text: impl AsRef<[u8]>) -> Result<Model, Error> {
    Compiler::default().compile_text("t.proto", text.as_ref())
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
