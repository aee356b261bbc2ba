//! Seeded batches of OpenTelemetry spans.

mod spans;

use bench_harness::Records;
use fastrand::Rng;
use prost::Message;

use crate::Source;
use crate::generated::protobuf::traces::prost as otlp;

const BATCHES: usize = 128;

pub fn generate(source: &Source) -> Records {
    let (mut rng, mut records) = (Rng::with_seed(1), Records::default());
    for _ in 0..source.count(BATCHES) {
        let resource_spans = (0..rng.u32(1..=3)).map(|_| spans::service(&mut rng)).collect();
        records.push(&otlp::Root { resource_spans }.encode_to_vec());
    }
    records
}
