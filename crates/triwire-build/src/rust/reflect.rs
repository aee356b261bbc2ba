//! The schema's binary form, which is written once, and the link to it from each type.

use triwire_schema::model::{Model, Syntax};
use triwire_schema::{bfbs, descriptor};

use super::types::Spelling;
use crate::Error;
use crate::code::{Code, put};

/// The constant that holds it. No type has such a name, since those have no underscore between capitals.
const NAME: &str = "TW_DESCRIPTOR";

/// A schema as `triwire::Descriptor` holds it.
pub struct Descriptor {
    variant: &'static str,
    bytes: Vec<u8>,
}

impl Descriptor {
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(if model.files.iter().any(|file| file.syntax == Syntax::Fbs) {
            Self { variant: "Bfbs", bytes: bfbs::write(model)? }
        } else {
            Self { variant: "FileDescriptorSet", bytes: descriptor::write_with_comments(model)? }
        })
    }

    /// The bytes are a static, so that the linker keeps one copy or none.
    pub fn write(&self, code: &mut Code) {
        put!(code, "\npub(crate) const {NAME}: tw::Descriptor = {{");
        put!(code, "static BYTES: [::core::primitive::u8; {}] = *b\"\\", self.bytes.len());
        self.bytes.chunks(100).for_each(|chunk| code.verbatim(&line(chunk)));
        put!(code, "\";\ntw::Descriptor::{}(&BYTES)\n}};", self.variant);
    }
}

/// One line of a byte string that goes on.
fn line(bytes: &[u8]) -> String {
    let spelled = bytes.iter().enumerate().map(|(at, byte)| match byte {
        // The compiler passes over the spaces that start a line.
        b' ' if at == 0 => "\\x20".into(),
        // Clippy takes `\0` before a digit for an octal escape.
        0 if !bytes.get(at + 1).is_some_and(u8::is_ascii_digit) => "\\0".into(),
        _ => byte.escape_ascii().to_string(),
    });
    spelled.chain(["\\".into()]).collect()
}

/// The path to the descriptor.
pub fn path(Spelling { generator, module }: Spelling) -> String {
    generator.catalog.relative_path(module, generator.descriptor_module) + NAME
}

pub fn implement(code: &mut Code, spelling: Spelling, ty: &str, full_name: &str) {
    put!(code, "tw::reflect!({ty}, {full_name:?}, {});", path(spelling));
}
