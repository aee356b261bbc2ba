//! A schema beside its export.

use std::path::{Path, PathBuf};

use triwire_dynamic::Schema;
use triwire_schema::mapping::Mapping;
use triwire_schema::{Compiler, export};

use crate::random::Generator;
use crate::support::*;

/// The type `M` of both schemas.
pub struct Pair {
    pub generator: Generator,
    pub text: String,
    pub exported: Subject,
}

impl Pair {
    pub fn new(path: &Path) -> Self {
        let model = Compiler::default().compile(&[path]).unwrap();
        let (text, load): (_, fn(&str) -> _) = match is_proto(path) {
            true => (export::to_fbs(&model).unwrap(), Schema::from_fbs),
            false => (export::to_proto(&model).unwrap(), Schema::from_proto),
        };
        let exported = load(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let original = Subject::new(Schema::load(path).unwrap().message("M").unwrap());
        Self {
            generator: Generator::new(original, Mapping::new(&model), 4),
            exported: Subject::new(exported.message("M").unwrap()),
            text,
        }
    }

    /// A random message as Protobuf, and in two other forms.
    pub fn message(&mut self, forms: [Wire; 2]) -> (Vec<u8>, [Vec<u8>; 2]) {
        let protobuf = self.generator.root();
        let others = forms.map(|to| self.generator.subject.convert(Protobuf, &protobuf, to).unwrap());
        (protobuf, others)
    }
}

pub fn is_proto(path: &Path) -> bool {
    path.extension().unwrap() == "proto"
}

/// The schema with every feature and the one with awkward names.
pub fn hard_schemas(extension: &str) -> [PathBuf; 2] {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    ["../../triwire-tests/schemas/everything", "export/schemas/hostile"]
        .map(|it| tests.join(it).with_extension(extension))
}
