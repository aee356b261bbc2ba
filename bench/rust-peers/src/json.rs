//! The contenders of serde_json, sonic-rs and simd-json, which share their structs.

use std::ops::Deref;

use anyhow::Result;
use bench_harness::Contender;
use compact_str::CompactString;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Entries, generated};

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            owned::<generated::$schema::plain::Root<String>>(entries);
            owned::<generated::$schema::plain::Root<CompactString>>(entries);
        }};
    }
    match_schema!(schema, enter)
}

/// Enters the operations on an owned type.
pub fn owned<T: Serialize + DeserializeOwned + Clone + 'static>(entries: &mut Entries) {
    entries.json_encode.extend([
        Contender::encoding("serde_json", parse::<T>, |value, out| Ok(serde_json::to_writer(out, value)?)),
        Contender::encoding("sonic-rs", parse::<T>, |value, out| Ok(sonic_rs::to_writer(out, value)?)),
        Contender::encoding("simd-json", parse::<T>, |value, out| Ok(simd_json::to_writer(out, value)?)),
    ]);
    decoders::<T>(entries);
}

/// Enters only the decoding of an owned type.
pub fn decoders<T: Serialize + DeserializeOwned + 'static>(entries: &mut Entries) {
    // simd-json parses in place, so it needs a copy of the input.
    let (mut copy, mut buffers) = (Vec::new(), simd_json::Buffers::default());
    let simd_json = move |input: &[u8]| {
        input.clone_into(&mut copy);
        Ok(simd_json::serde::from_slice_with_buffers(&mut copy, &mut buffers)?)
    };
    let write = |value: &T| Ok(serde_json::to_vec(value)?);
    entries.json_decode.extend([
        Contender::fresh("serde_json", parse, write),
        Contender::fresh("sonic-rs", |input| Ok(sonic_rs::from_slice(input)?), write),
        Contender::fresh("simd-json", simd_json, write),
    ]);
}

/// serde_json's best way to read bytes.
pub fn parse<T: DeserializeOwned>(input: &[u8]) -> Result<T> {
    Ok(serde_json::from_str(simdutf8::basic::from_utf8(input)?)?)
}

/// A string type of the `plain` structs.
pub trait Str: Deref<Target = str> + Default + Serialize + DeserializeOwned {}

impl Str for String {}
impl Str for CompactString {}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
