//! File systems that fail late or lack a feature, and processes that are short of memory.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::{DELIMITED, Folder, LINES, Run, TRIWIRE};

const IN_PLACE: &str = "convert data -s item.proto --from jsonl --to protobuf-stream -o data";

static SHIM: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shim.so");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/faults/shim.rs");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(&library).arg(source);
    assert!(rustc.status().unwrap().success());
    library
});

impl Folder {
    /// Runs `line` in a shell that has first run `setup`.
    fn after(&self, setup: &str, line: &str) -> Command {
        let mut shell = self.command_of("sh", "-c");
        shell.arg(format!("{setup}; exec \"$0\" {line}")).arg(TRIWIRE).env("SHIM", &*SHIM);
        shell
    }

    fn run_after(&self, setup: &str, line: &str) -> Run {
        Run(self.after(setup, line).output().unwrap())
    }

    #[track_caller]
    fn holds(&self, data: &[u8], count: usize) {
        assert_eq!((&self.read("data")[..], fs::read_dir(self.path("")).unwrap().count()), (data, count));
    }
}

fn faults(list: &str) -> String {
    format!("export LD_PRELOAD=\"$SHIM\" FAULTS={list}")
}

#[test]
fn a_late_failure_leaves_the_old_file_and_no_other() {
    for fault in ["sync", "close", "rename", "mounted,target-full"] {
        for system in ["", ",no-tmpfile"] {
            let folder = Folder::new();
            let run = folder.write("data", LINES).run_after(&faults(&format!("{fault}{system}")), IN_PLACE);
            run.fails(1, &["cannot write data"]);
            folder.holds(LINES, 3);
        }
    }
    let line = "convert data -s item.proto --from jsonl --to jsonl > out";
    Folder::new().write("data", LINES).run_after(&faults("close"), line).fails(1, &["standard output"]);
}

#[test]
fn a_mounted_file_is_written_where_it_is() {
    for list in ["mounted", "mounted,no-tmpfile"] {
        let folder = Folder::new();
        let run = folder.write("data", "{}\n{").run_after(&faults(list), IN_PLACE);
        run.fails(1, &["record 2"]);
        folder.holds(b"{}\n{", 3);
        folder.write("data", LINES).run_after(&faults(list), IN_PLACE).ok();
        folder.holds(DELIMITED, 3);
    }
}

#[test]
fn outputs_that_need_names_use_up_no_descriptors() {
    let folder = Folder::new();
    for n in 0..40 {
        folder.write(&format!("{n}.json"), "{}");
    }
    folder
        .run_after(&format!("ulimit -n 20; {}", faults("no-tmpfile")), "flatc -b -o out item.fbs *.json")
        .ok();
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 40);
}

/// A conversion to `data` that has been sent `signal` half-way.
fn signalled(folder: &Folder, setup: &str, signal: &str) -> Child {
    let setup = format!("{setup}; {}", faults("no-tmpfile"));
    let mut command = folder.write("data", "earlier").after(&setup, &IN_PLACE.replacen("data", "-", 1));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the run is under way when it has been taken.
    child.stdin.as_mut().unwrap().write_all(&LINES.repeat(10_000)).unwrap();
    folder.holds(b"earlier", 4);
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    child
}

#[test]
fn a_signal_removes_a_file_that_has_a_name_unless_it_is_ignored() {
    let folder = Folder::new();
    let mut child = signalled(&folder, "trap '' INT", "TERM");
    let _open = child.stdin.take();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    folder.holds(b"earlier", 3);
    for signal in ["INT", "HUP", "TERM"] {
        assert!(signalled(&folder, &format!("trap '' {signal}"), signal).wait().unwrap().success());
        folder.holds(&DELIMITED.repeat(10_000), 3);
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let folder = Folder::new();
    folder.write("data", "earlier").write("big.jsonl", format!("{{\"note\":\"{}\"}}", "a".repeat(64 << 20)));
    for list in ["none", "no-tmpfile"] {
        for line in [
            "convert big.jsonl -s item.proto --to jsonl -o data",
            "convert big.jsonl -s item.proto --from json --to flatbuffers -o data",
            "infer big.jsonl -o data",
            "compare big.jsonl",
            "inspect big.jsonl",
        ] {
            let run = folder.run_after(&format!("ulimit -d 60000; {}", faults(list)), line);
            run.fails(1, &["out of memory"]);
            folder.holds(b"earlier", 4);
        }
    }
    folder.run_after("ulimit -d 4000", "check item.proto").fails(1, &["thread"]);
}

#[test]
fn a_binary_schema_takes_memory_in_proportion_to_its_size() {
    let folder = Folder::new();
    let messages: String =
        (0..50).map(|n| format!("message M{n} {{ int32 a = 1; int32 z = 1000; }}")).collect();
    folder.write("high.proto", format!("syntax = 'proto3'; {messages}"));
    folder.run_after("ulimit -d 48000", "gen high.proto --lang bfbs -o high.bfbs").ok();
    folder.run_after("ulimit -d 120000", "check high.bfbs").ok();
}
