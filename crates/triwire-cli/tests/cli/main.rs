//! The binary, run as a user runs it.

mod against;
mod calls;
mod captured;
mod check;
mod compare;
mod compressed;
mod convert;
mod diff;
mod docs;
mod faults;
mod flatc;
mod framings;
mod generate;
mod infer;
mod inputs;
mod inspect;
mod json_flags;
mod many;
mod misread;
mod mistaken;
mod official;
mod output;
mod page;
mod plugin;
mod protected;
mod protoc;
mod saved;
mod shaping;
mod skip_bad;
mod surface;
mod terminal;
mod text;

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const TRIWIRE: &str = env!("CARGO_BIN_EXE_triwire");
const PLUGIN: &str = env!("CARGO_BIN_EXE_protoc-gen-triwire");

const PROTO: &str = r#"syntax = "proto3"; message Item { uint32 id = 1; string note = 2; Item next = 3; }"#;
const FBS: &str = "table Item { id: uint; note: string; next: Item; } root_type Item;";

const LINES: &[u8] = "{\"id\":7,\"note\":\"é🌦\"}\n{\"id\":8}\n".as_bytes();
const DELIMITED: &[u8] = b"\x0a\x08\x07\x12\x06\xc3\xa9\xf0\x9f\x8c\xa6\x02\x08\x08";

/// A folder that holds `item.proto` and `item.fbs`, in which commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("item.proto", PROTO).write("item.fbs", FBS);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        self.command_of(TRIWIRE, line)
    }

    fn command_of(&self, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).args(line.split_whitespace()).env("NO_COLOR", "1");
        command
    }

    fn run(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        self.run_other(TRIWIRE, line, input)
    }

    fn run_other(&self, program: impl AsRef<OsStr>, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
        Run(self.command_of(program, line).stdin(stdin).output().unwrap())
    }
}

struct Run(Output);

impl Run {
    fn said(&self) -> String {
        without_root_note(&String::from_utf8_lossy(&self.0.stderr))
    }

    /// Standard output, from a run that succeeded and had nothing else to say.
    #[track_caller]
    fn ok(self) -> Vec<u8> {
        assert_eq!((self.0.status.code(), &*self.said()), (Some(0), ""));
        self.0.stdout
    }

    #[track_caller]
    fn text(self) -> String {
        String::from_utf8(self.ok()).unwrap()
    }

    /// Standard output and standard error, from a run that succeeded.
    #[track_caller]
    fn warned(self) -> (String, String) {
        let said = self.said();
        assert_eq!(self.0.status.code(), Some(0), "{said}");
        (String::from_utf8(self.0.stdout).unwrap(), said)
    }

    /// Returns standard error.
    #[track_caller]
    fn fails(self, code: i32, words: &[&str]) -> String {
        let said = self.said();
        assert_eq!(self.0.status.code(), Some(code), "{said}");
        assert!(said.starts_with("error: ") && words.iter().all(|word| said.contains(word)), "{said}");
        said
    }
}

/// Most runs start with this line, and `misread` tests it.
fn without_root_note(said: &str) -> String {
    said.split_inclusive('\n').filter(|line| !line.starts_with("note: the root type is ")).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 0).unwrap()
}
