//! The other libraries' contenders. Where a library has two plausible forms, both are entered.

use anyhow::{Context, Result};
use bench_harness::Contender;
use bench_peers::{ReusedUpb, Schema};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, SerializeOptions};
use protobuf::{Parse, Serialize as _};
use simdutf8::basic::from_utf8;

/// No Protobuf encoding is this many times longer than its JSON: at worst `-1,` takes 15 bytes.
const PROTOBUF_PER_JSON_BYTE: usize = 8;

const PLAIN: SerializeOptions = SerializeOptions::new()
    .use_proto_field_name(true)
    .stringify_64_bit_integers(false)
    .skip_default_fields(true);

pub fn protobuf_decode<S: Schema>() -> Result<[Contender; 4]> {
    let root = descriptor::<S>()?;
    let encode = |message: &DynamicMessage| Ok(message.encode_to_vec());
    Ok([
        Contender::new("prost-reflect", DynamicMessage::new(root.clone()), refill, encode),
        Contender::fresh(
            "prost-reflect",
            move |input| Ok(DynamicMessage::decode(root.clone(), input)?),
            encode,
        ),
        Contender::new(
            "protobuf-v4",
            ReusedUpb::<S::Upb>::default(),
            |reused, input| Ok(reused.parse(input)?),
            |reused| Ok(reused.message.serialize()?),
        ),
        Contender::fresh(
            "protobuf-v4",
            |input| Ok(S::Upb::parse(input)?),
            |message| Ok(message.serialize()?),
        ),
    ])
}

pub fn protobuf_to_json<S: Schema>() -> Result<[Contender; 4]> {
    let root = descriptor::<S>()?;
    let mut dynamic = DynamicMessage::new(root.clone());
    let mut typed = S::Prost::default();
    Ok([
        Contender::appending("prost-reflect", move |input, out| {
            write_plain(&DynamicMessage::decode(root.clone(), input)?, out)
        }),
        Contender::appending("prost-reflect", move |input, out| {
            refill(&mut dynamic, input)?;
            write_plain(&dynamic, out)
        }),
        Contender::appending("prost+serde_json", |input, out| {
            Ok(serde_json::to_writer(out, &S::Prost::decode(input)?)?)
        }),
        Contender::appending("prost+serde_json", move |input, out| {
            refill(&mut typed, input)?;
            Ok(serde_json::to_writer(out, &typed)?)
        }),
    ])
}

pub fn json_to_protobuf<S: Schema>() -> Result<[Contender; 2]> {
    let root = descriptor::<S>()?;
    Ok([
        encoding_into_slice("prost-reflect", move |text| {
            let mut deserializer = serde_json::Deserializer::from_str(text);
            let message = DynamicMessage::deserialize(root.clone(), &mut deserializer)?;
            deserializer.end()?;
            Ok(message)
        }),
        encoding_into_slice("serde_json+prost", |text| serde_json::from_str::<S::Prost>(text)),
    ])
}

pub fn flatbuffers_to_json<S: Schema>() -> Contender {
    Contender::appending("planus+serde_json", |input, out| {
        Ok(serde_json::to_writer(out, &S::read_planus(input)?)?)
    })
}

pub fn json_to_flatbuffers<S: Schema>() -> Contender {
    let step = |builder: &mut planus::Builder, input: &[u8]| {
        let value: S::Planus = serde_json::from_str(from_utf8(input)?)?;
        builder.clear();
        builder.finish(&value, None);
        Ok(())
    };
    Contender::new("serde_json+planus", planus::Builder::new(), step, |builder| {
        Ok(builder.as_slice().to_vec())
    })
}

fn descriptor<S: Schema>() -> Result<MessageDescriptor> {
    let name = format!("{}.Root", S::NAME);
    DescriptorPool::decode(S::DESCRIPTORS)?
        .get_message_by_name(&name)
        .with_context(|| format!("no type {name}"))
}

fn refill(message: &mut impl Message, input: &[u8]) -> Result<()> {
    message.clear();
    Ok(message.merge(input)?)
}

fn write_plain(message: &DynamicMessage, out: &mut Vec<u8>) -> Result<()> {
    Ok(message.serialize_with_options(&mut serde_json::Serializer::new(out), &PLAIN)?)
}

/// Parses JSON, then calls `encode_raw` on a reused slice: prost sizes nothing at the top level and grows no `Vec`.
fn encoding_into_slice<M: Message>(
    library: &'static str,
    parse: impl Fn(&str) -> serde_json::Result<M> + 'static,
) -> Contender {
    let step = move |(buffer, written): &mut (Vec<u8>, usize), input: &[u8]| {
        let room = buffer.len().max(input.len() * PROTOBUF_PER_JSON_BYTE);
        buffer.resize(room, 0);
        let mut rest = buffer.as_mut_slice();
        parse(from_utf8(input)?)?.encode_raw(&mut rest);
        *written = room - rest.len();
        Ok(())
    };
    Contender::new(library, (Vec::new(), 0), step, |(buffer, written)| Ok(buffer[..*written].to_vec()))
}
