//! The `dynamic` suite: triwire with a schema loaded at run time, against other libraries.

mod peers;
mod samples;
mod triwire;

use std::iter::once;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bench_harness::{Bench, Workload, same_json};
use bench_peers::{Schema, for_each_schema};

use crate::samples::Samples;
use crate::triwire::Triwire;

type Suite = fn(&mut Bench, &Workload) -> Result<()>;

fn main() -> ExitCode {
    bench_harness::main(|bench, workload| {
        let texts = (workload.read("schema.proto")?, workload.read("schema.fbs")?);
        for (proto, fbs, suite) in for_each_schema!(compiled).map(|compiled| compiled()) {
            if (proto, fbs) == (&texts.0, &texts.1) {
                return suite(bench, workload);
            }
        }
        bail!(
            "its schema.proto and schema.fbs are not a pair in bench/workloads, from which the peers are compiled; \
             write the workloads with bench/workloads/generate.py"
        )
    })
}

/// The texts of a pair of schemas, and the suite compiled for them.
fn compiled<S: Schema>() -> (&'static str, &'static str, Suite) {
    (S::PROTO, S::FBS, |bench, workload| {
        protobuf::<S>(bench, workload)?;
        flatbuffers::<S>(bench, workload)
    })
}

fn protobuf<S: Schema>(bench: &mut Bench, workload: &Workload) -> Result<()> {
    let triwire = Triwire::load(&workload.path("schema.proto"))?;
    let decode = triwire.protobuf_decode().into_iter().chain(peers::protobuf_decode::<S>()?);
    let decode = bench.select("protobuf decode", workload.name(), decode);
    let to_json = once(triwire.protobuf_to_json()).chain(peers::protobuf_to_json::<S>()?);
    let to_json = bench.select("protobuf to json", workload.name(), to_json);
    let from_json = once(triwire.json_to_protobuf()).chain(peers::json_to_protobuf::<S>()?);
    let from_json = bench.select("json to protobuf", workload.name(), from_json);
    if decode.is_empty() && to_json.is_empty() && from_json.is_empty() {
        return Ok(());
    }
    let samples = Samples::protobuf::<S>(workload)?;
    let (binary, json) = (samples.binary.slices(), samples.json.slices());
    bench.run(decode, &binary, &binary, samples.same_binary)?;
    bench.run(to_json, &binary, &json, same_json)?;
    bench.run(from_json, &json, &binary, samples.same_binary)
}

fn flatbuffers<S: Schema>(bench: &mut Bench, workload: &Workload) -> Result<()> {
    let triwire = Triwire::load(&workload.path("schema.fbs"))?;
    let to_json = [triwire.flatbuffers_to_json(), peers::flatbuffers_to_json::<S>()];
    let to_json = bench.select("flatbuffers to json", workload.name(), to_json);
    let from_json = [triwire.json_to_flatbuffers(), peers::json_to_flatbuffers::<S>()];
    let from_json = bench.select("json to flatbuffers", workload.name(), from_json);
    if to_json.is_empty() && from_json.is_empty() {
        return Ok(());
    }
    let samples = Samples::flatbuffers::<S>(workload)?;
    let (binary, json) = (samples.binary.slices(), samples.json.slices());
    bench.run(to_json, &binary, &json, same_json)?;
    bench.run(from_json, &json, &binary, samples.same_binary)
}
