//! The `rust` suite: triwire's generated code against other libraries'.

mod generated;

use std::process::ExitCode;

use anyhow::{Result, bail};
use bench_harness::{Bench, Contender, Contest, MEMCPY, Same, Workload, same_json};
use bench_peers::{Schema, for_each_schema};
use bench_rust_peers::{Entries, Samples};

/// triwire's FlatBuffers may be this much larger, in all, than those of the official builder.
const FLATBUFFERS_EXCESS_PERCENT: usize = 5;

fn main() -> ExitCode {
    bench_harness::main(|bench, workload| {
        let schema = schema_of(workload)?;
        run(bench, workload, schema, entries(schema))
    })
}

/// Every library's contenders for the schema of that name.
fn entries(schema: &str) -> Entries {
    let mut entries = Entries::default();
    generated::enter(schema, &mut entries);
    if cfg!(feature = "peers") {
        bench_rust_peers::enter(schema, &mut entries);
    }
    for encoders in [&mut entries.protobuf_encode, &mut entries.flatbuffers_encode, &mut entries.json_encode]
    {
        encoders.push(Contender::appending(MEMCPY, |input, out| {
            out.extend_from_slice(input);
            Ok(())
        }));
    }
    entries
}

fn run(bench: &mut Bench, workload: &Workload, schema: &str, entries: Entries) -> Result<()> {
    let contests = [
        ("protobuf encode", entries.protobuf_encode),
        ("protobuf decode", entries.protobuf_decode),
        ("protobuf decode reuse", entries.protobuf_decode_reuse),
        ("protobuf view read", entries.protobuf_view_read),
        ("flatbuffers encode", entries.flatbuffers_encode),
        ("flatbuffers verify read", entries.flatbuffers_verify_read),
        ("flatbuffers trusted read", entries.flatbuffers_trusted_read),
        ("json encode", entries.json_encode),
        ("json decode", entries.json_decode),
    ]
    .map(|(operation, contenders)| bench.select(operation, workload, contenders));
    if contests.iter().all(Contest::is_empty) {
        return Ok(());
    }
    let samples = Samples::load(schema, workload)?;
    let checksums = samples.checksums.slices();
    let same_checksum: Same = |a, b| Ok(a == b);
    let [encode, decode, reuse, view, flat_encode, verify, trusted, json_encode, json_decode] = contests;

    let protobuf = samples.protobuf.slices();
    bench.run(encode.reporting_sizes(), &protobuf, &protobuf, samples.same_protobuf)?;
    bench.run(decode, &protobuf, &protobuf, samples.same_protobuf)?;
    bench.run(reuse, &protobuf, &protobuf, samples.same_protobuf)?;
    bench.run(view, &protobuf, &checksums, same_checksum)?;

    let flat = samples.flatbuffers.slices();
    let official: usize = flat.iter().map(|buffer| buffer.len()).sum();
    let flat_encode = flat_encode.limiting_triwire_to(official + official * FLATBUFFERS_EXCESS_PERCENT / 100);
    bench.run(flat_encode.reporting_sizes(), &flat, &flat, samples.same_flatbuffers)?;
    bench.run(verify, &flat, &checksums, same_checksum)?;
    bench.run(trusted, &flat, &checksums, same_checksum)?;

    let json = samples.json.slices();
    bench.run(json_encode.reporting_sizes(), &json, &json, same_json)?;
    bench.run(json_decode, &json, &json, same_json)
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
