use std::fs;

use super::{in_corpus, named_by};
use crate::protoc::tree;
use crate::{Folder, PLUGIN, Run};

const LANGUAGES: [&str; 3] = ["rust", "js", "fbs"];

/// Holds the files in `out` to those that `gen` writes for `arguments`.
#[track_caller]
fn assert_as_gen(folder: &Folder, lang: &str, arguments: &str) {
    let ours = folder.take("out");
    let output = if lang == "fbs" { format!("out/{}", ours.keys().next().unwrap()) } else { "out".into() };
    fs::create_dir(folder.path("out")).unwrap();
    folder.run(&format!("gen --lang {lang} -o {output} {arguments}"), "").ok();
    let expected = folder.take("out");
    assert!(ours.keys().eq(expected.keys()), "{arguments}");
    for (name, bytes) in ours {
        let [ours, expected] = [&bytes, &expected[&name]].map(|bytes| String::from_utf8_lossy(bytes));
        let difference = ours.split('\n').zip(expected.split('\n')).find(|(ours, expected)| ours != expected);
        assert!(ours == expected, "{name} of {arguments}: {difference:?}");
    }
}

fn protoc(folder: &Folder, line: &str) -> Run {
    fs::create_dir_all(folder.path("out")).unwrap();
    folder.run_other(named_by("PROTOC"), &format!("--plugin={PLUGIN} {line}"), "")
}

#[test]
#[ignore = "needs PROTOC and TRIWIRE_CORPUS"]
fn under_protoc_it_writes_what_gen_does() {
    let folder = tree();
    let real = |root: &str, file: &str| format!("-I {0} {0}/{file}", in_corpus(root));
    for arguments in [
        "-I a -I b a/x.proto b/z.proto".into(),
        real("proto/opentelemetry", "opentelemetry/proto/collector/metrics/v1/metrics_service.proto"),
        real("proto/googleapis", "google/longrunning/operations.proto"),
    ] {
        for lang in LANGUAGES {
            protoc(&folder, &format!("--triwire_out=out --triwire_opt=lang={lang} {arguments}")).ok();
            assert_as_gen(&folder, lang, &arguments);
        }
    }
    protoc(&folder, "--triwire_out=std-string:out --triwire_opt=derive=a::B item.proto").ok();
    assert_as_gen(&folder, "rust", "--std-string --derive a::B item.proto");

    let services = real("proto/googleapis", "google/longrunning/operations.proto");
    protoc(&folder, &format!("--triwire_out=tonic:out {services}")).ok();
    assert_as_gen(&folder, "rust", &format!("--tonic {services}"));

    let Run(failed) = protoc(&folder, "--triwire_out=lang=cobol:out item.proto");
    let said = String::from_utf8_lossy(&failed.stderr);
    assert!(!failed.status.success() && said.starts_with("--triwire_out: invalid value 'cobol'"), "{said}");
}

fn buf(folder: &Folder, settings: &str) -> Run {
    let plugin = format!("{{ local: '{PLUGIN}', out: out, {settings} }}");
    folder.write("buf.gen.yaml", format!("version: v2\nplugins: [{plugin}]\n"));
    let mut command = folder.command_of(named_by("BUF"), "generate");
    Run(command.env("BUF_CACHE_DIR", folder.path("cache")).output().unwrap())
}

#[test]
#[ignore = "needs BUF"]
fn under_buf_it_writes_what_gen_does() {
    let folder = tree();
    fs::remove_file(folder.path("b/x.proto")).unwrap();
    folder.write("buf.yaml", "version: v2\nmodules: [{ path: a }, { path: b }]\n");
    for lang in LANGUAGES {
        buf(&folder, &format!("strategy: all, opt: lang={lang}")).ok();
        assert_as_gen(&folder, lang, "-I a -I b b/z.proto a/sub/y.proto a/x.proto");
    }

    // By default buf runs a plugin once for each folder.
    let Run(failed) = buf(&folder, "");
    assert!(
        !failed.status.success() && String::from_utf8_lossy(&failed.stderr).contains("set `strategy: all`")
    );
    assert!(!folder.path("out/mod.rs").exists());
    folder.write("buf.yaml", "version: v2\nmodules: [{ path: b }]\n");
    buf(&folder, "opt: [std-string, without=json]").ok();
    fs::remove_file(folder.path("out/.mod.rs.buf")).unwrap();
    assert_as_gen(&folder, "rust", "--std-string --without json b/z.proto");
}
