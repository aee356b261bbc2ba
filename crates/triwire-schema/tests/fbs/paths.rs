//! The paths of gRPC calls, which flatc's generators spell in four ways.

use std::fs;

use triwire_schema::Compiler;
use triwire_schema::mapping::{Mapping, Peer};
use triwire_schema::model::Model;

use crate::compile;
use crate::flatc::flatc;

/// Each schema with the path of its first method, in the order of `Peer::ALL`.
const CASES: [(&str, [&str; 4]); 6] = [
    ("namespace a.b; table T {} rpc_service S { Get(T): T; }", ["/a.b.S/Get"; 4]),
    (
        "namespace a; table T {} rpc_service my_s { get_it(T): T; } namespace b.c; table U {}",
        ["/a.my_s/get_it", "/b.c.my_s/get_it", "/a.My_s/Get_it", "/a.my_s/get_it"],
    ),
    (
        "namespace a; table T {} rpc_service S { Get(T): T; } namespace b;",
        ["/a.S/Get", "/b.S/Get", "/a.S/Get", "/a.S/Get"],
    ),
    (
        "namespace a; table T {} rpc_service S { Get(T): T; } namespace;",
        ["/a.S/Get", "/S/Get", "/a.S/Get", "/a.S/Get"],
    ),
    ("table T {} rpc_service S { Get(T): T; }", ["/S/Get", "/S/Get", "/S/Get", "/.S/Get"]),
    ("table T {} rpc_service S { Get(T): T; } namespace z;", ["/S/Get", "/z.S/Get", "/S/Get", "/.S/Get"]),
];

fn paths(model: &Model) -> [String; 4] {
    let service = &Mapping::new(model).services[0];
    Peer::ALL.map(|peer| service.path(peer, &service.methods[0]))
}

#[test]
fn each_peer_has_its_own_path() {
    for (text, expected) in CASES {
        assert_eq!(paths(&compile(text)), expected, "{text}");
    }
}

#[test]
fn all_agree_on_a_proto() {
    let text = b"syntax = 'proto3'; message M {} service s { rpc get(M) returns (M); }";
    assert_eq!(paths(&Compiler::default().compile_text("s.proto", text).unwrap()), ["/s/get"; 4]);
}

#[test]
#[ignore = "needs FLATC"]
fn the_paths_are_those_of_flatc() {
    for (text, [declared, cpp, go, java]) in CASES {
        // Java joins the two halves at run time.
        let java = java[1..].replace('/', "\", \"");
        let mut languages =
            vec![("--cpp", cpp), ("--swift", cpp), ("--ts", cpp), ("--go", go), ("--java", &java)];
        // For a service without a namespace, flatc writes no Python.
        languages.extend(declared.contains('.').then_some(("--python", declared)));
        for (language, path) in languages {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("s.fbs"), text).unwrap();
            let mut command = flatc(&folder);
            assert!(
                command.current_dir(&folder).args(["--grpc", language, "s.fbs"]).status().unwrap().success()
            );
            let code = all_text(folder.path()).replace('\'', "\"");
            assert!(code.contains(&format!("\"{path}\"")), "{language} lacks {path} for {text}");
        }
    }
}

fn all_text(path: &std::path::Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| all_text(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}
