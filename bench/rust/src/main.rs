//! The `rust` suite: triwire's generated code against other libraries'.

mod generated;
mod owned;

use std::process::ExitCode;

use anyhow::{Result, bail};
use bench_harness::Workload;
use bench_peers::{Schema, for_each_schema};
use bench_rust_peers::{Entries, Samples};

fn main() -> ExitCode {
    bench_harness::main(|bench, workload| {
        let schema = schema_of(workload)?;
        let mut entries = Entries::default();
        generated::enter(schema, &mut entries);
        if cfg!(feature = "peers") {
            bench_rust_peers::enter(schema, &mut entries);
        }
        entries.run(bench, workload.name(), || Samples::load(schema, workload))
    })
}

/// The name of the workload's pair of schemas.
fn schema_of(workload: &Workload) -> Result<&'static str> {
    fn texts<S: Schema>() -> [&'static str; 3] {
        [S::NAME, S::PROTO, S::FBS]
    }
    let found = (workload.read("schema.proto")?, workload.read("schema.fbs")?);
    for [name, proto, fbs] in for_each_schema!(texts).map(|texts| texts()) {
        if (proto, fbs) == (&found.0, &found.1) {
            return Ok(name);
        }
    }
    bail!(
        "its schema.proto and schema.fbs are not a pair in bench/workloads, from which the contenders are compiled; \
         write the workloads with bench/workloads/generate.py"
    )
}
