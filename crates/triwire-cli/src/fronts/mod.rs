//! For existing build scripts: the command lines of protoc and flatc, and the plugin for protoc and buf.

mod conversion;
pub mod flatc;
mod flatc_layout;
pub mod plugin;
pub mod protoc;

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};

use crate::failure::{Failure, Result};

/// The words of a command line, with the habits of protoc and flatc that clap lacks spelled out.
pub fn respelled(words: Vec<OsString>) -> Result<Vec<OsString>> {
    match command(&words) {
        "protoc" => protoc::with_files_expanded(words),
        "flatc" => Ok(flatc::with_flags_before_binaries(words)),
        _ => Ok(words),
    }
}

/// If `error` is about a flag that a front does not take, what to use instead.
pub fn refusal(words: &[OsString], error: &clap::Error) -> Option<Failure> {
    let word = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)?;
    let (tool, flag) = (command(words), word.to_string());
    let hint = match tool {
        "protoc" => protoc::in_place_of(&flag),
        "flatc" => flatc::in_place_of(&flag),
        _ => return None,
    };
    let otherwise =
        || format!("use {tool} itself for that; `triwire {tool} --help` lists the flags that it takes");
    let failure = Failure::wrong_call(format_args!("`triwire {tool}` does not take {flag}"));
    Some(failure.hint(hint.map_or_else(otherwise, String::from)))
}

fn command(words: &[OsString]) -> &str {
    words.get(1).and_then(|word| word.to_str()).unwrap_or_default()
}
