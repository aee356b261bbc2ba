//! Finding files, and what each can see of the others.

use std::fs;

use tempfile::TempDir;
use triwire_schema::model::Model;
use triwire_schema::{Compiler, Error};

use crate::{assert_refused, field};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name.as_ref());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.as_ref()).unwrap();
        }
        Self(folder)
    }

    fn compile(&self, include: &[&str], inputs: &[&str]) -> Result<Model, Error> {
        let path = |name: &&str| self.0.path().join(name);
        let compiler = include.iter().map(path).fold(Compiler::default(), Compiler::include);
        compiler.compile(&inputs.iter().map(path).collect::<Vec<_>>())
    }
}

fn file_names(model: &Model) -> Vec<&str> {
    model.files.iter().map(|file| file.name.as_str()).collect()
}

#[test]
fn include_folders_come_first_then_the_inputs_folder_then_built_in_files() {
    let any = |package| format!("package {package};");
    let folder = Folder::with(&[
        ("one/google/protobuf/any.proto", any("one")),
        ("two/google/protobuf/any.proto", any("two")),
        ("own/google/protobuf/any.proto", any("own")),
        ("own/a.proto", "import 'google/protobuf/any.proto';".into()),
        ("a.proto", "import 'google/protobuf/any.proto';".into()),
    ]);
    let package = |include, input| folder.compile(include, &[input]).unwrap().files[0].package.clone();
    assert_eq!(package(&["missing", "two", "one"], "own/a.proto"), "two");
    assert_eq!(package(&[], "own/a.proto"), "own");
    assert_eq!(package(&[], "a.proto"), "google.protobuf");
}

#[test]
fn an_input_is_named_by_the_first_include_folder_that_holds_it() {
    let folder = Folder::with(&[("x/y/a.proto", ""), ("z/a.proto", "")]);
    let name = |include| folder.compile(include, &["x/y/a.proto"]).unwrap().files[0].name.clone();
    assert_eq!(
        [name(&["z", "x", ""]), name(&["z/../x"]), name(&["z"])],
        ["y/a.proto", "y/a.proto", "a.proto"]
    );
    assert_refused(folder.compile(&[], &["x/y/a.proto", "z/a.proto"]), "both go by the name a.proto");
}

#[test]
fn a_file_reached_in_several_ways_is_read_once() {
    let folder = Folder::with(&[
        ("a.proto", "import 'sub/b.proto'; import 'sub/c.proto';"),
        ("sub/b.proto", "import 'c.proto';"),
        ("sub/c.proto", "message C {}"),
    ]);
    let model = folder.compile(&["", "sub"], &["a.proto", "sub/c.proto", "sub/../a.proto"]).unwrap();
    assert_eq!(file_names(&model), ["sub/c.proto", "sub/b.proto", "a.proto"]);
    assert_eq!(model.inputs.iter().map(|id| id.0).collect::<Vec<_>>(), [2, 0]);
}

#[test]
fn a_missing_import_names_the_folder_to_add() {
    let folder = Folder::with(&[("api/v1/a.proto", "import 'v1/b.proto';"), ("api/v1/b.proto", "")]);
    let help = format!("add the include folder {}", folder.0.path().join("api").display());
    assert_refused(folder.compile(&[], &["api/v1/a.proto"]), &help);
}

#[test]
fn a_cycle_is_spelled_out() {
    let folder = Folder::with(&[
        ("a.proto", "import 'b.proto';"),
        ("b.proto", "import 'c.proto';"),
        ("c.proto", "import 'b.proto';"),
    ]);
    assert_refused(folder.compile(&[], &["a.proto"]), "cycle: b.proto -> c.proto -> b.proto");
}

#[test]
fn a_long_chain_of_imports_needs_little_stack() {
    let link = |n| {
        (format!("{n}.proto"), if n < 2000 { format!("import '{}.proto';", n + 1) } else { String::new() })
    };
    let folder = Folder::with(&(0..=2000).map(link).collect::<Vec<_>>());
    let compile = move || folder.compile(&[], &["0.proto"]).unwrap().files.len();
    assert_eq!(
        std::thread::Builder::new().stack_size(256 << 10).spawn(compile).unwrap().join().unwrap(),
        2001
    );
}

/// Compiles `text` beside `b.proto`, which imports `c.proto` in the given way.
fn through(kind: &str, c: &str, text: &str) -> Result<Model, Error> {
    let b = format!("import {kind} 'c.proto';");
    Folder::with(&[("a.proto", text), ("b.proto", &b), ("c.proto", c)]).compile(&[], &["a.proto"])
}

#[test]
fn only_a_public_import_passes_its_types_on() {
    let (c, a) = ("package p; message C {}", "import 'b.proto'; message A { optional p.C c = 1; }");
    through("public", c, a).unwrap();
    assert_refused(through("weak", c, a), "add `import \"c.proto\";`");
}

#[test]
fn what_is_not_imported_hides_nothing() {
    let a = "package p; import 'b.proto'; import 'google/protobuf/any.proto';
             message A { optional google.protobuf.Any any = 1; }";
    assert_eq!(field(&through("", "package p.google;", a).unwrap(), "p.A.any").id, 1);
    assert_refused(through("public", "package p.google;", a), "did you mean `.google.protobuf.Any`?");
}

#[test]
fn edition_2024_exports_only_top_level_types_unless_told() {
    let c = "edition = '2024'; local message L {} message T { message N {} export enum E { X = 0; } }";
    let using = |ty| through("public", c, &format!("import 'b.proto'; message A {{ optional {ty} a = 1; }}"));
    for ty in ["T", "T.E"] {
        using(ty).unwrap();
    }
    for ty in ["L", "T.N"] {
        assert_refused(using(ty), "is local to c.proto");
    }
}

#[test]
fn files_may_not_clash() {
    let c = "package p; message C { extensions 1; } extend C { optional bool x = 1; }";
    assert_refused(through("", c, "import 'b.proto'; message p {}"), "`p` is defined twice");
    assert_refused(through("", "option optimize_for = LITE_RUNTIME;", "import 'b.proto';"), "LITE_RUNTIME");
}

#[test]
fn of_extensions_with_one_number_in_two_files_the_earlier_counts() {
    let c = "message C { extensions 1 to 2; } extend C { optional bool x = 1; }";
    let a = "import 'b.proto'; extend C { optional string y = 1; optional bool z = 2; }";
    let model = through("public", c, a).unwrap();
    assert_eq!(model.extensions.iter().map(|it| &it.scope.full_name).collect::<Vec<_>>(), ["x", "z"]);
}
