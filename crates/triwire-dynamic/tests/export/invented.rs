//! Invents valid schemas out of a few names, so that these clash in every way.

use std::fs;
use std::path::{Path, PathBuf};

use triwire_schema::Compiler;

use crate::random::Random;

const NAMESPACES: &str = " a a.a a.b b.a b A int int.a google.protobuf";
const TYPES: &str = "A B a b A_ A_B A_B_ a_A ABuilder AEntry A_AEntry \
    Bytes Timestamp long sint32 value stream unused_1";
const FIELDS: &str = "a b A B a_ a_b aB a_length aLength a_length_ a_byte_vector a_type \
    has_a a_size value key unused_1 a_a M_";

fn word(random: &mut Random, words: &'static str) -> &'static str {
    random.pick(&words.split(' ').collect::<Vec<_>>())
}

fn join(scope: &str, name: &str) -> String {
    format!("{scope}.{name}").trim_start_matches('.').into()
}

/// Some files, of which the last is compiled. It stays valid as it grows.
struct Draft {
    folder: PathBuf,
    path: PathBuf,
    text: String,
}

impl Draft {
    fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), path: PathBuf::new(), text: String::new() }
    }

    fn start(&mut self, name: &str, text: String) {
        (self.path, self.text) = (self.folder.join(name), text);
    }

    fn save(&self) -> PathBuf {
        fs::write(&self.path, &self.text).unwrap();
        self.path.clone()
    }

    /// Puts `addition` before the last `back` bytes, unless that makes the schema invalid.
    fn add(&mut self, addition: &str, back: usize) -> bool {
        let mut text = self.text.clone();
        text.insert_str(text.len() - back, addition);
        let name = self.path.file_name().unwrap().to_str().unwrap();
        let is_valid = Compiler::default().include(&self.folder).compile_text(name, text.as_bytes()).is_ok();
        if is_valid {
            self.text = text;
        }
        is_valid
    }
}

/// Three files, each with a package that may be another's.
pub fn proto(random: &mut Random, folder: &Path) -> PathBuf {
    let (mut draft, mut imports) = (Draft::new(folder), String::new());
    let mut types: Vec<_> = ["sint32", "string", "bytes"].map(String::from).into();
    for file in 0..3 {
        draft.start(&format!("{file}.proto"), format!("syntax = 'proto2'; {imports}\n"));
        let package = Some(word(random, NAMESPACES)).filter(|it| draft.add(&format!("package {it};\n"), 0));
        for position in 0..4 {
            let is_root = (file, position) == (2, 3);
            let name = if is_root { "M" } else { word(random, TYPES) };
            let full_name = join(package.unwrap_or_default(), name);
            if !is_root && random.below(4) == 0 {
                let is_new = draft.add(&format!("enum {name} {{ V{file}{position} = 0; }}\n"), 0);
                types.extend(is_new.then(|| format!(".{full_name}")));
            } else if draft.add(&format!("message {name} {{ extensions 20; }}\n"), 0) {
                types.push(format!(".{full_name}"));
                let inner = word(random, TYPES);
                let is_new = draft.add(&format!("message {inner} {{ optional bool on = 1; }} "), 2);
                types.extend(is_new.then(|| format!(".{full_name}.{inner}")));
                for number in (1..if is_root { 12 } else { 4 }).chain([20]) {
                    let (ty, name) = (&types[random.below(types.len())], word(random, FIELDS));
                    let field = match random.below(3) {
                        0 => format!("optional {ty} {name} = {number};"),
                        1 => format!("repeated {ty} {name} = {number};"),
                        _ => format!("map<int32, {ty}> {name} = {number};"),
                    };
                    match number {
                        20 => draft.add(&format!("extend .{full_name} {{ {field} }}\n"), 0),
                        _ => draft.add(&field, 2),
                    };
                }
            }
        }
        draft.save();
        imports += &format!("import '{file}.proto';");
    }
    draft.path
}

pub fn fbs(random: &mut Random, folder: &Path) -> PathBuf {
    let mut draft = Draft::new(folder);
    draft.start("0.fbs", "attribute 'none';\n".into());
    let mut types: Vec<_> = ["short", "string", "ubyte"].map(String::from).into();
    for position in 0..10 {
        let (namespace, is_root) = (word(random, NAMESPACES), position == 9);
        let name = if is_root { "M" } else { word(random, TYPES) };
        let keyword = if is_root { "table" } else { word(random, "table table struct union enum") };
        let body = match keyword {
            "enum" => ": short { Zero, One }",
            "union" => "{ Text:string, }",
            _ => "{ on:bool; }",
        };
        if !draft.add(&format!("namespace {namespace}; {keyword} {name} {body}\n"), 0) {
            continue;
        }
        types.push(join(namespace, name));
        for _ in 0..if is_root { 14 } else { 4 } {
            let (ty, name) = (&types[random.below(types.len())], word(random, FIELDS));
            let member = match (keyword, random.below(2)) {
                ("union", 0) => format!("{ty},"),
                ("union", _) => format!("{name}:{ty},"),
                (_, 0) => format!("{name}:{ty};"),
                _ => format!("{name}:[{ty}];"),
            };
            draft.add(&member, 2);
        }
        let (service, method) = (word(random, TYPES), word(random, TYPES));
        draft.add(&format!("rpc_service {service} {{ {method}({name}):{name}; }}\n"), 0);
    }
    assert!(draft.add("root_type M;\n", 0));
    draft.save()
}
