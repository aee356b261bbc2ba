//! triwire's contenders on its owned types. The `real` suite has this module too.

use bench_harness::Contender;
use bench_rust_peers::Entries;
use triwire::{FlatBuffers, Json, JsonStyle, Options, Protobuf};

pub const PLAIN: &Options = &Options::new().json_style(JsonStyle::Plain);

pub fn protobuf<M: Protobuf + Clone>(name: &'static str, entries: &mut Entries) {
    let from_protobuf = |input: &[u8]| Ok(M::from_protobuf(input)?);
    let to_protobuf = |value: &M| Ok(value.to_protobuf()?);
    entries
        .protobuf_encode
        .push(Contender::encoding(name, from_protobuf, |value, out| Ok(value.write_protobuf(out)?)));
    entries.protobuf_decode.push(Contender::fresh(name, from_protobuf, to_protobuf));
    entries.protobuf_decode_reuse.push(Contender::new(
        name,
        M::default(),
        |value, input| Ok(value.read_protobuf(input)?),
        to_protobuf,
    ));
}

pub fn flatbuffers<M: FlatBuffers + Clone>(name: &'static str, entries: &mut Entries) {
    let from_flatbuffers = |input: &[u8]| Ok(M::from_flatbuffers(input)?);
    entries
        .flatbuffers_encode
        .push(Contender::encoding(name, from_flatbuffers, |value, out| Ok(value.write_flatbuffers(out)?)));
}

pub fn json<M: Json + Clone>(name: &'static str, entries: &mut Entries) {
    let from_json = |input: &[u8]| Ok(M::from_json_with(input, PLAIN)?);
    entries
        .json_encode
        .push(Contender::encoding(name, from_json, |value, out| Ok(value.write_json_with(out, PLAIN)?)));
    json_decoder::<M>(name, PLAIN, entries);
}

pub fn json_decoder<M: Json>(name: &'static str, options: &'static Options, entries: &mut Entries) {
    entries.json_decode.push(Contender::fresh(
        name,
        |input| Ok(M::from_json_with(input, options)?),
        |value| Ok(value.to_json_with(options)?.into_bytes()),
    ));
}
