//! The `serde` suite: ProtoJSON through serde_json, with triwire's types and with those of prost and pbjson.

use std::process::ExitCode;

use anyhow::Result;
use bench_harness::{Bench, Contender, Records};
use bench_real_peers::{Source, sets};
use serde::Serialize;
use serde::de::DeserializeOwned;
use triwire::{Json, Protobuf};

/// Runs a set, given the path of its root type.
macro_rules! set {
    ($bench:expr, $source:expr, $set:ident, $($root:ident)::+) => {{
        #[allow(missing_docs, deprecated, unused, clippy::all, rustdoc::all)]
        mod peer {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($set), "/prost.rs"));
        }
        mod own {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($set), "/triwire.rs"));
        }
        let records = || Ok(sets::$set::samples($source)?.protobuf);
        run::<own::$($root)::+, peer::$($root)::+>($bench, stringify!($set), records)?
    }};
}

fn main() -> ExitCode {
    bench_harness::main_on_corpus(|bench, corpus| {
        let source = &Source { corpus, is_brief: bench.only_checks() };
        set!(bench, source, traces, opentelemetry::proto::trace::v1::TracesData);
        set!(bench, source, descriptors, google::protobuf::FileDescriptorSet);
        set!(bench, source, onnx, onnx::ModelProto);
        set!(bench, source, tiles, vector_tile::Tile);
        set!(bench, source, structs, proto::structs::Mesh);
        set!(bench, source, sparse, proto::sparse::Batch);
        set!(bench, source, pprof, perftools::profiles::Profile);
        Ok(())
    })
}

trait Serde: Serialize + DeserializeOwned + Clone + 'static {}

impl<T: Serialize + DeserializeOwned + Clone + 'static> Serde for T {}

fn run<Own: Protobuf + Json + Serde, Peer: prost::Message + Default + Serde>(
    bench: &mut Bench,
    name: &str,
    records: impl FnOnce() -> Result<Records>,
) -> Result<()> {
    let (own, peer) =
        (|input: &[u8]| Ok(Own::from_protobuf(input)?), |input: &[u8]| Ok(Peer::decode(input)?));
    let encode = [
        Contender::encoding("triwire", own, |value, out| Ok(serde_json::to_writer(out, value)?)),
        Contender::encoding("pbjson", peer, |value, out| Ok(serde_json::to_writer(out, value)?)),
        Contender::encoding("triwire (without serde)", own, |value, out| Ok(value.write_json(out)?)),
    ];
    let to_protobuf = |value: &Own| Ok(value.to_protobuf()?);
    let decode = [
        Contender::fresh("triwire", |input| Ok(serde_json::from_slice(input)?), to_protobuf),
        Contender::fresh(
            "pbjson",
            |input| Ok(serde_json::from_slice::<Peer>(input)?),
            |it| Ok(it.encode_to_vec()),
        ),
        Contender::fresh("triwire (without serde)", |input| Ok(Own::from_json(input)?), to_protobuf),
    ];
    let (encode, decode) =
        (bench.select("json encode", name, encode), bench.select("json decode", name, decode));
    if encode.is_empty() && decode.is_empty() {
        return Ok(());
    }

    // The peer writes both inputs, and judges every result.
    let (mut protobuf, mut json) = (Records::default(), Records::default());
    for record in records()?.slices() {
        let value = Peer::decode(record)?;
        protobuf.push(&value.encode_to_vec());
        json.push(&serde_json::to_vec(&value)?);
    }
    let (protobuf, json) = (protobuf.slices(), json.slices());
    bench.run(encode, &protobuf, &json, |a, b| {
        Ok(serde_json::from_slice::<Peer>(a)?.encode_to_vec()
            == serde_json::from_slice::<Peer>(b)?.encode_to_vec())
    })?;
    bench.run(decode, &json, &protobuf, |a, b| {
        Ok(Peer::decode(a)?.encode_to_vec() == Peer::decode(b)?.encode_to_vec())
    })
}
