//! The operations on generated code, and how each is checked.

use anyhow::Result;
use bench_harness::{Bench, Contender, Contest, MEMCPY, Same};

use crate::Samples;

/// triwire's FlatBuffers may be this much larger, in all, than the inputs.
const FLATBUFFERS_EXCESS_PERCENT: usize = 5;

/// The contenders for each operation on one workload.
///
/// Every contender is given the record in its operation's format; an encoder prepares its own value from that.
/// The outcome of a read is its checksum, and that of any other operation is the record in the same format.
#[derive(Default)]
#[expect(missing_docs, reason = "each field is named after its operation")]
pub struct Entries {
    pub protobuf_encode: Vec<Contender>,
    pub protobuf_decode: Vec<Contender>,
    pub protobuf_decode_kept: Vec<Contender>,
    pub protobuf_decode_reuse: Vec<Contender>,
    pub protobuf_view_read: Vec<Contender>,
    pub flatbuffers_encode: Vec<Contender>,
    pub flatbuffers_verify_read: Vec<Contender>,
    pub flatbuffers_trusted_read: Vec<Contender>,
    pub json_encode: Vec<Contender>,
    pub json_decode: Vec<Contender>,
}

impl Entries {
    /// Checks and times the contenders that `--only` keeps. If there are none, `load` is not called.
    pub fn run(
        mut self,
        bench: &mut Bench,
        workload: &str,
        load: impl FnOnce() -> Result<Samples>,
    ) -> Result<()> {
        for encoders in [&mut self.protobuf_encode, &mut self.flatbuffers_encode, &mut self.json_encode] {
            if !encoders.is_empty() {
                encoders.push(Contender::appending(MEMCPY, |input, out| {
                    out.extend_from_slice(input);
                    Ok(())
                }));
            }
        }
        let contests = [
            ("protobuf encode", self.protobuf_encode),
            ("protobuf decode", self.protobuf_decode),
            ("protobuf decode kept", self.protobuf_decode_kept),
            ("protobuf decode reuse", self.protobuf_decode_reuse),
            ("protobuf view read", self.protobuf_view_read),
            ("flatbuffers encode", self.flatbuffers_encode),
            ("flatbuffers verify read", self.flatbuffers_verify_read),
            ("flatbuffers trusted read", self.flatbuffers_trusted_read),
            ("json encode", self.json_encode),
            ("json decode", self.json_decode),
        ]
        .map(|(operation, contenders)| bench.select(operation, workload, contenders));
        if contests.iter().all(Contest::is_empty) {
            return Ok(());
        }
        let samples = load()?;
        let checksums = samples.checksums.slices();
        let same_checksum: Same = |a, b| Ok(a == b);
        let [encode, decode, kept, reuse, view, flat_encode, verify, trusted, json_encode, json_decode] =
            contests;

        let protobuf = samples.protobuf.slices();
        bench.run(encode.reporting_sizes(), &protobuf, &protobuf, samples.same_protobuf)?;
        bench.run(decode, &protobuf, &protobuf, samples.same_protobuf)?;
        bench.run(kept, &protobuf, &protobuf, samples.same_protobuf)?;
        bench.run(reuse, &protobuf, &protobuf, samples.same_protobuf)?;
        bench.run(view, &protobuf, &checksums, same_checksum)?;

        let flat = samples.flatbuffers.slices();
        let official: usize = flat.iter().map(|buffer| buffer.len()).sum();
        let flat_encode =
            flat_encode.limiting_triwire_to(official + official * FLATBUFFERS_EXCESS_PERCENT / 100);
        bench.run(flat_encode.reporting_sizes(), &flat, &flat, samples.same_flatbuffers)?;
        bench.run(verify, &flat, &checksums, same_checksum)?;
        bench.run(trusted, &flat, &checksums, same_checksum)?;

        let json = samples.json.slices();
        bench.run(json_encode.reporting_sizes(), &json, &json, samples.same_json)?;
        bench.run(json_decode, &json, &json, samples.same_json)
    }
}
