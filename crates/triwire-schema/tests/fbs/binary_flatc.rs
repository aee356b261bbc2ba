//! Holds binary schemas against those of flatc, in both directions.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use triwire_schema::mapping::{Kind, Mapping, Scalar};
use triwire_schema::model::Model;
use triwire_schema::{Compiler, bfbs};

use crate::binary::{describe, fields, load, without_built_ins};
use crate::flatc::{Schema, UNSOUND, corpus, flatc, list, path_from, read_json};
use crate::odd_schemas;

const EVERYTHING: [&str; 2] = ["--bfbs-comments", "--bfbs-builtins"];

fn in_corpus(path: &str) -> PathBuf {
    path_from("TRIWIRE_CORPUS").join(path)
}

fn reflection() -> PathBuf {
    in_corpus("fbs/flatbuffers/reflection/reflection.fbs")
}

fn valid_corpus() -> impl Iterator<Item = Schema> {
    corpus().into_iter().filter(|(it, valid)| *valid && !it.path.ends_with(UNSOUND)).map(|(it, _)| it)
}

/// Gives `check` each valid schema, its model, and a name for it.
fn for_each_schema(folder: &TempDir, mut check: impl FnMut(&Schema, &Model, &str)) {
    let mut check = |schema: &Schema, name: &str| check(schema, &schema.compile().unwrap(), name);
    let comments = "///\n///tight\n/// loose  \n////\ntable T {\n///\na: int;\n/// Of nothing.\n}";
    odd_schemas().chain([comments]).for_each(|text| check(&Schema::write(folder, text), text));
    valid_corpus().for_each(|schema| check(&schema, &schema.path.to_string_lossy()));
}

fn write_ours(folder: &TempDir, model: &Model) -> PathBuf {
    let path = folder.path().join("ours.bfbs");
    fs::write(&path, bfbs::write(model).unwrap()).unwrap();
    path
}

fn as_json(folder: &TempDir, binary: &Path) -> Value {
    let mut print = flatc(folder);
    print.args(["-t", "--strict-json", "--defaults-json"]).arg(reflection()).arg("--").arg(binary);
    assert!(print.status().unwrap().success());
    read_json(&binary.with_extension("json"))
}

/// flatc sorts them by the way that it came to each, and may list the file itself.
fn tidy_includes(file: &mut Value) {
    let others = list(&file["included_filenames"]).filter(|&path| *path != file["filename"]);
    file["included_filenames"] = json!(others.filter_map(Value::as_str).collect::<BTreeSet<_>>());
}

/// flatc writes 0 for a default that is beyond a `long`.
fn lose_huge_defaults(value: &mut Value) {
    if value["type"]["base_type"] == "ULong" && value["default_integer"].as_i64().unwrap() < 0 {
        value["default_integer"] = json!(0);
    }
    match value {
        Value::Array(list) => list.iter_mut().for_each(lose_huge_defaults),
        Value::Object(members) => members.values_mut().for_each(lose_huge_defaults),
        _ => {}
    }
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn we_write_the_values_that_flatc_writes() {
    let folder = TempDir::new().unwrap();
    for_each_schema(&folder, |schema, model, name| {
        let mut theirs = as_json(&folder, &schema.run_flatc(&folder, &EVERYTHING).expect(name));
        let mut ours = as_json(&folder, &write_ours(&folder, model));
        lose_huge_defaults(&mut ours);
        theirs["fbs_files"].as_array_mut().unwrap().iter_mut().for_each(tidy_includes);
        for part in ["objects", "enums", "services"] {
            list(&ours[part]).zip(list(&theirs[part])).for_each(|(a, b)| assert_eq!(a, b, "{name}"));
        }
        assert!(ours == theirs, "{name}");
    });
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn flatc_loads_ours_as_it_loads_its_own() {
    let folder = TempDir::new().unwrap();
    let loads = |binary: PathBuf| flatc(&folder).arg("-t").arg(binary).output().unwrap().status.success();
    let mut loaded = 0;
    for_each_schema(&folder, |schema, model, name| {
        let theirs = loads(schema.run_flatc(&folder, &EVERYTHING).unwrap());
        assert_eq!(loads(write_ours(&folder, model)), theirs, "{name}");
        loaded += usize::from(theirs);
    });
    println!("flatc loads {loaded}");
    assert!(loaded > 200, "{loaded}");
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn flatc_prints_the_samples_with_ours_as_with_its_own() {
    let (folder, manifest) = (TempDir::new().unwrap(), read_json(&in_corpus("manifest.json")));
    let mut printed = 0;
    for schema in valid_corpus() {
        let entry = list(&manifest).find(|it| schema.path.ends_with(it["schema"].as_str().unwrap())).unwrap();
        let samples = entry["samples"].as_array().into_iter().flatten();
        for sample in samples.filter(|it| it["format"] == "flatbuffers") {
            let data = in_corpus(sample["file"].as_str().unwrap());
            let print = |binary: PathBuf| {
                let mut print = flatc(&folder);
                print.args(["-t", "--raw-binary", "--defaults-json", "--root-type"]);
                print.arg(sample["type"].as_str().unwrap());
                print.args((sample["size_prefixed"] == true).then_some("--size-prefixed"));
                let run = print.arg(binary).arg("--").arg(&data).output().unwrap();
                let text = folder.path().join(data.file_name().unwrap()).with_extension("json");
                run.status.success().then(|| fs::read(text).unwrap())
            };
            let theirs = print(schema.run_flatc(&folder, &EVERYTHING).unwrap());
            assert!(print(write_ours(&folder, &schema.compile().unwrap())) == theirs, "{}", data.display());
            printed += usize::from(theirs.is_some());
        }
    }
    println!("flatc prints {printed}");
    assert!(printed > 20, "{printed}");
}

/// The mapping, less what no binary schema of flatc's holds.
fn as_flatc_keeps_it(model: &Model) -> Mapping {
    let mut mapping = Mapping::new(model);
    for field in fields(&mut mapping) {
        let Kind::Number(number) = &mut field.kind else { continue };
        if let (Scalar::U64, 0x8000_0000_0000_0000..)
        | (Scalar::F64, 0x8000_0000_0000_0000)
        | (Scalar::F32, 0x8000_0000) = (number.scalar, number.default)
        {
            number.default = 0;
        }
    }
    // There is one identifier for the types of all files.
    for message in mapping.messages.iter_mut().filter(|message| !message.is_union()) {
        message.identifier = model[model.inputs[0]].file_identifier;
    }
    mapping
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn those_of_flatc_give_the_mapping_of_the_text() {
    let folder = TempDir::new().unwrap();
    for_each_schema(&folder, |schema, model, name| {
        let loaded = |flags| {
            let bytes = fs::read(schema.run_flatc(&folder, flags).unwrap()).unwrap();
            Mapping::new(&load(&bytes).unwrap_or_else(|error| panic!("{name}: {error}")))
        };
        assert_eq!(describe(loaded(&EVERYTHING)), describe(as_flatc_keeps_it(model)), "{name}");
        let bare = [loaded(&["--size-prefixed"]), as_flatc_keeps_it(model)];
        let [ours, expected] = bare.map(|mapping| describe(without_built_ins(mapping)));
        assert_eq!(ours, expected, "{name}");
    });
}

#[test]
#[ignore = "needs TRIWIRE_CORPUS"]
fn those_of_the_corpus_load() {
    for (file, root) in [
        ("64bit/test_64bit", "RootTable"),
        ("annotated_binary/annotated_binary", "AnnotatedBinary.Foo"),
        ("arrays_test", "MyGame.Example.ArrayTable"),
        ("monster_test", "MyGame.Example.Monster"),
        ("samples/monster", "MyGame.Sample.Monster"),
    ] {
        let model =
            Compiler::default().compile(&[in_corpus(&format!("fbs/flatbuffers/{file}.bfbs"))]).unwrap();
        assert_eq!(model[model[model.inputs[0]].root_type.unwrap()].scope.full_name, root);
    }
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn a_member_of_a_union_may_name_its_table_the_old_way() {
    let folder = TempDir::new().unwrap();
    let schema = Schema::write(&folder, "table A {} table B {} union U { B, A } table T { u: U; }");
    let mut old = as_json(&folder, &schema.run_flatc(&folder, &[]).unwrap());
    let objects = old["objects"].clone();
    for member in old["enums"][0]["values"].as_array_mut().unwrap() {
        let ty = member.as_object_mut().unwrap().remove("union_type").unwrap();
        member["object"] = ty["index"].as_u64().map_or(Value::Null, |index| objects[index as usize].clone());
    }
    let path = folder.path().join("old.json");
    fs::write(&path, old.to_string()).unwrap();
    assert!(flatc(&folder).arg("-b").arg(reflection()).arg(&path).status().unwrap().success());
    let loaded = load(&fs::read(path.with_extension("bfbs")).unwrap()).unwrap();
    assert_eq!(describe(Mapping::new(&loaded)), describe(Mapping::new(&schema.compile().unwrap())));
}
