//! Whole OTLP exports over loopback, with triwire's services and with those of tonic and prost.

#[macro_use]
mod checksum;

mod batches;
mod collectors;
mod generated;

use std::process::ExitCode;

use anyhow::Result;
use bench_harness::Bench;
use fastrand::Rng;
use prost::Message;

use crate::checksum::Checksum;

/// The name of each kind of call, and its number of requests.
const OPERATIONS: [(&str, usize); 2] = [("unary", 1), ("stream of 16", 16)];
/// The spans in a request, and the number of different requests. OpenTelemetry's libraries send up to 512 spans.
const BATCHES: [(usize, usize); 2] = [(4, 512), (512, 32)];

fn main() -> ExitCode {
    bench_harness::main_on_corpus(|bench, _| {
        OPERATIONS.into_iter().try_for_each(|operation| {
            BATCHES.into_iter().try_for_each(|size| contest(bench, operation, size))
        })
    })
}

fn contest(
    bench: &mut Bench,
    (operation, length): (&'static str, usize),
    (spans, count): (usize, usize),
) -> Result<()> {
    let contenders = [
        collectors::structs::contender("triwire")?,
        collectors::views::contender("triwire (views)")?,
        collectors::prost::contender("tonic+prost")?,
    ];
    let contest = bench.select(operation, &format!("{spans} spans"), contenders);
    let (mut rng, mut calls, mut sums) = (Rng::with_seed(1), Vec::new(), Vec::new());
    for _ in 0..count / length {
        let (mut sum, mut call) = (Checksum::default(), Vec::new());
        for _ in 0..length {
            let request = batches::batch(&mut rng, spans);
            collectors::prost::add(&mut sum, &request);
            call.push(request.encode_to_vec());
        }
        calls.push(call);
        sums.push(sum.0.to_string());
    }
    let (calls, sums) =
        (Vec::from_iter(calls.iter().map(Vec::as_slice)), Vec::from_iter(sums.iter().map(String::as_bytes)));
    bench.run(contest, &calls, &sums, |found, expected| Ok(found == expected))
}
