//! protoc and flatc accept what is inferred.

use std::process::Command;

use triwire_schema::infer::Language;

use crate::inputs::{ORDER, awkward_keys, random_sample};
use crate::json_schema::convert;
use crate::random::{Random, rounds};
use crate::{LANGUAGES, infer};

#[test]
#[ignore = "needs protoc and flatc"]
fn the_official_compilers_accept_inferred_schemas() {
    let (folder, mut random) = (tempfile::TempDir::new().unwrap(), Random(4));
    for language in LANGUAGES {
        let (tool, flag, file) = match language {
            Language::Proto => ("PROTOC", "--python_out=.", "inferred.proto"),
            Language::Fbs => ("FLATC", "--cpp", "inferred.fbs"),
        };
        let awkward =
            ["1", "\"x\"", "[[1]]", "{\"a\":1}", "{\"1\":1}"].map(|value| awkward_keys(value).to_vec());
        let samples = awkward.into_iter().chain(rounds(150).map(|_| random_sample(&mut random)));
        for schema in samples.map(|sample| infer(&sample, language)).chain([convert(ORDER, language)]) {
            let schema = schema.unwrap();
            std::fs::write(folder.path().join(file), &schema).unwrap();
            let tool = std::env::var_os(tool).unwrap_or_else(|| panic!("{tool} is not set"));
            let done = Command::new(tool).args([flag, file]).current_dir(&folder).output().unwrap();
            assert!(
                done.status.success(),
                "{}\n{schema}",
                String::from_utf8_lossy(&[done.stdout, done.stderr].concat())
            );
        }
    }
}
