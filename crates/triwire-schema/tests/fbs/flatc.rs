//! Holds verdicts and models against those of flatc.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use triwire_schema::Compiler;
use triwire_schema::model::{Constant, Model, Type};

use crate::model::LOOKUPS;
use crate::{TOPICS, TOUR, invalid_schemas};

/// flatc accepts this struct that contains itself.
const UNSOUND: &str = "fbs/planus/invalid/struct_self_reference.fbs";

/// flatc refuses these only because they refer ahead to one table by both its bare and its full name.
const SOUND: [&str; 4] = ["include_helpers", "include_test1.fbs", "include_test2.fbs", "include_test3.fbs"];

fn path_from(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

struct Schema {
    path: PathBuf,
    include: Vec<PathBuf>,
}

impl Schema {
    fn write(folder: &TempDir, text: &str) -> Self {
        let path = folder.path().join("test.fbs");
        fs::write(&path, text).unwrap();
        Self { path, include: Vec::new() }
    }

    fn compile(&self) -> Result<Model, triwire_schema::Error> {
        self.include.iter().fold(Compiler::default(), Compiler::include).compile(&[&self.path])
    }

    /// The binary schema that flatc writes into `folder`, if it accepts this one.
    fn run_flatc(&self, folder: &TempDir) -> Option<PathBuf> {
        let include = self.include.iter().flat_map(|folder| [OsStr::new("-I"), folder.as_os_str()]);
        let run = flatc(folder).args(["-b", "--schema"]).args(include).arg(&self.path).output().unwrap();
        let output = folder.path().join(self.path.file_name().unwrap()).with_extension("bfbs");
        run.status.success().then_some(output)
    }
}

fn flatc(output: &TempDir) -> Command {
    let mut command = Command::new(path_from("FLATC"));
    command.arg("-o").arg(output.path());
    command
}

/// Each `.fbs` of the corpus, and whether flatc accepts it.
fn corpus() -> Vec<(Schema, bool)> {
    let root = path_from("TRIWIRE_CORPUS");
    let path = |name: &Value| root.join(name.as_str().unwrap());
    let schema = |entry: &Value| Schema {
        path: path(&entry["schema"]),
        include: list(&entry["include"]).map(path).collect(),
    };
    let manifest = read_json(&root.join("manifest.json"));
    let all = list(&manifest).map(|entry| (schema(entry), entry["valid"] == true));
    let schemas: Vec<_> = all.filter(|(schema, _)| schema.path.extension().unwrap() == "fbs").collect();
    assert!(!schemas.is_empty());
    schemas
}

fn read_json(path: &Path) -> Value {
    // flatc prints these bare, which is not JSON.
    let quote =
        |text: String, word| text.replace(&format!("_real\": {word}"), &format!("_real\": \"{word}\""));
    let text = ["nan", "inf", "-inf"].into_iter().fold(fs::read_to_string(path).unwrap(), quote);
    serde_json::from_str(&text).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

#[test]
#[ignore = "needs TRIWIRE_CORPUS"]
fn the_corpus_gets_the_verdicts_of_flatc() {
    let planus = path_from("TRIWIRE_CORPUS").join("fbs/planus/valid");
    let wrong = corpus().into_iter().filter_map(|(schema, valid)| {
        let valid = valid || SOUND.iter().any(|name| schema.path.starts_with(planus.join(name)));
        let error = schema.compile().err();
        (error.is_none() != (valid && !schema.path.ends_with(UNSOUND))).then_some((schema.path, error))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs FLATC"]
fn flatc_refuses_the_invalid_schemas() {
    let folder = TempDir::new().unwrap();
    for topic in TOPICS {
        for text in invalid_schemas(topic) {
            let accepted = Schema::write(&folder, &text).run_flatc(&folder).is_some();
            assert_eq!(accepted, topic == "beyond_flatc", "{text}");
        }
    }
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn models_agree_with_the_binary_schemas_of_flatc() {
    let folder = TempDir::new().unwrap();
    let schemas = corpus();
    let (reflection, _) = schemas.iter().find(|(it, _)| it.path.ends_with("reflection.fbs")).unwrap();
    let check = |schema: &Schema| {
        let binary = schema.run_flatc(&folder).unwrap();
        let mut print = flatc(&folder);
        print.args(["-t", "--strict-json", "--defaults-json"]).arg(&reflection.path).arg("--").arg(&binary);
        assert!(print.status().unwrap().success());
        let (ours, theirs) =
            (facts(&schema.compile().unwrap()), facts_of_flatc(&read_json(&binary.with_extension("json"))));
        let differences: Vec<_> = ours.symmetric_difference(&theirs).collect();
        assert!(differences.is_empty(), "{}: {differences:#?}", schema.path.display());
    };
    LOOKUPS.iter().map(|(text, _)| text).chain([&TOUR]).for_each(|text| check(&Schema::write(&folder, text)));
    schemas.iter().filter(|(it, valid)| *valid && !it.path.ends_with(UNSOUND)).for_each(|(it, _)| check(it));
}

/// Floats are compared in 32 bits and twelve decimals, as flatc prints no more.
fn field_fact(name: [&str; 2], id: u64, ty: &str, integer: i64, real: f64) -> String {
    format!("{name:?}: id {id}, type {ty:?}, default {integer} or {:.12}", real as f32)
}

fn value_fact(name: [&str; 2], number: i64) -> String {
    format!("{name:?} = {number}")
}

/// The id, the named type and the default of each field, and the number of each value and member.
fn facts(model: &Model) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for (message, field) in
        model.messages.iter().flat_map(|it| it.fields.iter().map(move |field| (it, field)))
    {
        let ty = match field.ty {
            Type::Message(id) => &model[id].scope.full_name,
            Type::Enum(id) => &model[id].scope.full_name,
            Type::Union(id) => &model[id].scope.full_name,
            _ => "",
        };
        let (integer, real) = match field.default {
            Some(Constant::Bool(value)) => (value.into(), 0.0),
            // The binary schema has 0 for a default that is beyond a `long`.
            Some(Constant::Integer(value)) => (value.try_into().unwrap_or(0), 0.0),
            Some(Constant::Float(value)) => (0, value),
            _ => (0, 0.0),
        };
        facts.insert(field_fact(
            [&message.scope.full_name, &field.item.name],
            field.id.into(),
            ty,
            integer,
            real,
        ));
    }
    for it in &model.enums {
        facts.extend(
            it.values.iter().map(|v| value_fact([&it.scope.full_name, &v.item.name], v.number as i64)),
        );
    }
    for it in &model.unions {
        let members = it.members.iter().map(|member| (member.item.name.as_str(), member.tag as i64));
        facts.extend(
            members.chain([("NONE", 0)]).map(|(name, tag)| value_fact([&it.scope.full_name, name], tag)),
        );
    }
    facts
}

fn facts_of_flatc(schema: &Value) -> BTreeSet<String> {
    fn name(value: &Value) -> &str {
        value["name"].as_str().unwrap_or("")
    }
    let mut facts = BTreeSet::new();
    for (object, field) in
        list(&schema["objects"]).flat_map(|it| list(&it["fields"]).map(move |field| (it, field)))
    {
        let is = |kind| field["type"]["base_type"] == kind || field["type"]["element"] == kind;
        let definitions = &schema[if is("Obj") { "objects" } else { "enums" }];
        let ty = field["type"]["index"].as_u64().map_or(&Value::Null, |index| &definitions[index as usize]);
        let is_tag = ty["is_union"] == true && !is("Union");
        let (id, integer) = (field["id"].as_u64().unwrap(), field["default_integer"].as_i64().unwrap());
        let real = field["default_real"].to_string().trim_matches('"').parse().unwrap();
        facts.extend((!is_tag).then(|| field_fact([name(object), name(field)], id, name(ty), integer, real)));
    }
    for it in list(&schema["enums"]) {
        facts.extend(
            list(&it["values"]).map(|v| value_fact([name(it), name(v)], v["value"].as_i64().unwrap())),
        );
    }
    facts
}
