//! `triwire check --against` on services.

use serde_json::{Value, json};

use crate::Folder;

const PROTO: &str = "syntax = 'proto2'; package a; enum E { X = 0; }
    message Ask { optional int32 q = 1; } message Text { optional string t = 1; }
    message Reply { required int32 r = 1; optional E e = 2; }
    service Desk { rpc Get(Ask) returns (Reply); rpc Put(Text) returns (stream Text); }";
const FBS: &str = "namespace a; table Ask { q: int; } table Text { t: string; } union U { Ask }
    table Reply { r: string (required); u: U; }
    rpc_service Desk { Get(Ask): Reply; Put(Text): Text (streaming: \"server\"); }";

/// The report on the change of `from` to `to` in `old`.
#[track_caller]
fn report(old: &str, from: &str, to: &str) -> Value {
    assert!(old.contains(from), "{from}");
    let (folder, kind) = (Folder::new(), if old == FBS { "fbs" } else { "proto" });
    folder.write(&format!("old.{kind}"), old).write(&format!("new.{kind}"), old.replace(from, to));
    folder.report(&format!("new.{kind} --against old.{kind}"), "")
}

#[test]
fn whatever_stops_a_call_breaks_grpc() {
    for (old, from, to, words) in [
        (PROTO, "rpc Get(Ask) returns (Reply);", "", "/a.Desk/Get"),
        (PROTO, "rpc Get", "rpc get", "/a.Desk/Get"),
        (PROTO, "Desk", "Till", "/a.Desk/Put"),
        (PROTO, "package a", "package b", "/a.Desk/Get"),
        (PROTO, "Get(Ask)", "Get(stream Ask)", "request became a stream"),
        (PROTO, "stream Text", "Text", "response is no longer a stream"),
        (PROTO, "Get(Ask)", "Get(Text)", "int32 became string"),
        (PROTO, "stream Text", "stream Ask", "string became int32"),
        (PROTO, "required int32", "optional int32", "an old client"),
        (PROTO, "int32 r", "int64 r", "an old client"),
        (FBS, "Get(Ask): Reply;", "", "/a.Desk/Get"),
        (FBS, "namespace a", "namespace b", "/a.Desk/Get"),
        (FBS, "\"server\"); }", "\"server\"); } namespace z;", "/z.Desk/Get"),
        (FBS, "\"server\"", "\"bidi\"", "request became a stream"),
        (FBS, "q: int", "q: long", "32 bits are stored"),
        (FBS, " (required)", "", "an old client"),
    ] {
        let report = report(old, from, to);
        let is_it = |found: &Value| {
            found["breaks"].as_array().unwrap().contains(&json!("grpc"))
                && found["reason"].as_str().unwrap().contains(words)
        };
        assert!(report["findings"].as_array().unwrap().iter().any(is_it), "{to}: {report}");
        assert_eq!(report["breaks"].as_array().unwrap().last(), Some(&json!("grpc")));
    }
}

#[test]
fn additions_and_new_names_do_not() {
    for (old, from, to) in [
        (
            PROTO,
            "service Desk {",
            "service More { rpc A(Ask) returns (Ask); } service Desk { rpc B(Ask) returns (Ask);",
        ),
        (PROTO, "Reply", "Answer"),
        (PROTO, "int32 r", "int32 s"),
        (PROTO, "int32 q", "int64 q"),
        (PROTO, "e = 2;", "e = 2; optional Text more = 3;"),
        (PROTO, "optional E e = 2;", ""),
        (PROTO, "X = 0;", "X = 0; Y = 1;"),
        (FBS, "U { Ask }", "U { Ask, Text }"),
        (FBS, "u: U;", "u: U; more: int;"),
        (FBS, "Reply;", "Reply (streaming: \"none\");"),
    ] {
        let report = report(old, from, to);
        assert!(!report["breaks"].as_array().unwrap().contains(&json!("grpc")), "{to}: {report}");
    }
}

#[test]
fn the_verdict_is_given_where_there_are_calls() {
    let folder = Folder::new();
    folder.write("a.proto", PROTO).write("till.proto", PROTO.replace("Desk", "Till")).write("a.fbs", FBS);
    assert!(folder.run("check a.proto --against a.proto", "").text().ends_with("gRPC         safe\n"));
    assert!(!folder.run("check till.proto --against a.proto -t Ask", "").text().contains("gRPC"));
    folder.run("check till.proto --against a.proto", "").fails(1, &["the change breaks gRPC calls\n"]);

    folder.write("a.fbs", format!("{FBS} namespace last;"));
    folder.run("gen a.fbs --lang bfbs -o a.bfbs", "").ok();
    folder.run("check a.fbs --against a.bfbs", "").ok();
    folder.run("gen a.fbs --lang proto -o export.proto", "").ok();
    folder.run("check export.proto --against a.fbs", "").fails(1, &["gRPC"]);

    folder.write("with.proto", "syntax = 'proto3'; import 'a.proto'; message M {}");
    folder.write("without.proto", "syntax = 'proto3'; message M {}");
    folder.run("check without.proto --against with.proto", "").ok();
}
