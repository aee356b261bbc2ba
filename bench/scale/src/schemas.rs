//! Jobs that compile a large schema.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use triwire_build::Config;
use triwire_dynamic::{Converter, Format, Options, Schema};

use crate::Job;

/// Each type refers to the next, and the last to the first.
pub fn many_types(percent: usize) -> Result<Vec<Job>> {
    let count = 100 * percent;
    let text = |declare: fn(usize, usize) -> String| -> String {
        (0..count).map(|index| declare(index, (index + 1) % count)).collect()
    };
    let proto = text(|this, next| {
        format!(
            "message T{this} {{ optional int32 id = 1; repeated string tags = 2; optional T{next} next = 3; }}\n"
        )
    });
    let fbs = text(|this, next| format!("table T{this} {{ id:int; tags:[string]; next:T{next}; }}\n"));
    let mut jobs = Vec::new();
    for (extension, text) in [(".proto", proto), (".fbs", fbs)] {
        for (name, work) in [("loaded and used", load as fn(&Path) -> _), ("to Rust", generate)] {
            let file = tempfile::Builder::new().suffix(extension).tempfile()?;
            fs::write(&file, &text)?;
            let run = Box::new(move || work(file.path()));
            jobs.push(Job { name: format!("`{extension}`, {name}"), input_len: text.len(), run });
        }
    }
    Ok(jobs)
}

fn load(schema: &Path) -> Result<()> {
    const MESSAGE: &[u8] = br#"{"id":1,"next":{"tags":["a"]}}"#;
    let (ty, mut out) = (Schema::load(schema)?.message("T0")?, Vec::new());
    Converter::new(&ty, Format::Json, Format::Json, Options::new()).convert(MESSAGE, &mut out)?;
    ensure!(out == MESSAGE, "the output is wrong");
    Ok(())
}

fn generate(schema: &Path) -> Result<()> {
    ensure!(Config::new().generate(&[schema])?.contains("pub struct T99 "), "a type is missing");
    Ok(())
}
