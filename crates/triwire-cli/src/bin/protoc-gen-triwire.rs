//! The plugin for protoc and buf. It only runs the `triwire` beside it, so that the generators are linked once.

#![forbid(unsafe_code)]

use std::process::{Command, ExitCode};
use std::{env, fs};

fn main() -> ExitCode {
    let own = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
    let triwire = own.with_file_name(format!("triwire{}", env::consts::EXE_SUFFIX));
    match Command::new(&triwire).arg("protoc-gen-triwire").args(env::args_os().skip(1)).status() {
        Ok(status) => {
            status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, Into::into)
        }
        Err(error) => {
            eprintln!("error: cannot run {}: {error}", triwire.display());
            eprintln!("hint: keep protoc-gen-triwire and triwire in one folder, as `cargo install` does");
            ExitCode::FAILURE
        }
    }
}
