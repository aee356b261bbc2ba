//! The `real` suite: triwire's generated code against other libraries', on data that the workloads do not resemble.

// A build with one data set has no use for the other formats' helpers.
#![cfg_attr(not(feature = "all-sets"), allow(unused))]

#[path = "../../rust/src/owned.rs"]
mod owned;
mod reference;
mod sets;

use std::process::ExitCode;

use anyhow::Context;
use bench_real_peers::Source;
use bench_rust_peers::Entries;

use crate::reference::References;

fn main() -> ExitCode {
    bench_harness::main_on_corpus(|bench, corpus| {
        let source = Source { corpus, is_brief: bench.only_checks() };
        let references = if cfg!(feature = "peers") { References::load()? } else { None };
        for set in sets::ALL {
            let mut entries = Entries::default();
            (set.enter)(&mut entries);
            if let Some(references) = references {
                references.enter(set.name, &mut entries);
            }
            entries
                .run(bench, set.name, || (set.samples)(&source))
                .with_context(|| format!("data set {}", set.name))?;
        }
        Ok(())
    })
}
