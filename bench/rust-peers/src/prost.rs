//! prost's contenders.

use bench_harness::Contender;
use prost::Message;

use crate::{Entries, slice};

const NAME: &str = "prost";

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {
            owned::<bench_peers::$schema::prost::Root>(entries)
        };
    }
    match_schema!(schema, enter)
}

/// Enters the operations on an owned type.
pub fn owned<M: Message + Default + Clone + 'static>(entries: &mut Entries) {
    let decode = |input: &[u8]| Ok(M::decode(input)?);
    let encode = |message: &M| Ok(message.encode_to_vec());
    entries.protobuf_encode.extend([
        slice::encoding(NAME, decode, |message, mut rest| {
            let room = rest.len();
            message.encode_raw(&mut rest);
            Ok(room - rest.len())
        }),
        Contender::encoding(NAME, decode, |message, out| {
            message.encode_raw(out);
            Ok(())
        }),
    ]);
    entries.protobuf_decode.push(decoding::<M>());
    let refill = |message: &mut M, input: &[u8]| {
        message.clear();
        Ok(message.merge(input)?)
    };
    entries.protobuf_decode_reuse.push(Contender::new(NAME, M::default(), refill, encode));
}

/// Decodes into a fresh owned value.
pub fn decoding<M: Message + Default + 'static>() -> Contender {
    Contender::fresh(NAME, |input| Ok(M::decode(input)?), |message| Ok(message.encode_to_vec()))
}
