//! The frames of gRPC that hold no plain message.

use std::io::Read;
use std::vec::Vec;

use crate::internal::Excerpt;
use crate::internal::compression::{Compression, USUAL_WINDOW_LOG};
use crate::{Error, ErrorKind, Limits, Result};

/// The first byte of a frame whose message is compressed.
pub const COMPRESSED: u8 = 1;
/// The first byte of a frame that holds the trailers of gRPC-Web.
pub const TRAILERS: u8 = 0x80;

/// Fails if the trailers of gRPC-Web say that the call failed, since its messages are then not the whole answer.
pub fn check_status(trailers: &[u8]) -> Result<()> {
    let value = |name: &str| {
        trailers.split(|&byte| byte == b'\n').find_map(|line| {
            let (key, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
            key.trim_ascii().eq_ignore_ascii_case(name.as_bytes()).then(|| value[1..].trim_ascii())
        })
    };
    match value("grpc-status") {
        Some(b"0") => Ok(()),
        Some(status) => {
            let text = percent_decoded(value("grpc-message").unwrap_or_default());
            let (status, text) = (Excerpt(status), Excerpt(&text));
            Err(Error::malformed(0, format_args!("the gRPC call failed with status {status}: \"{text}\"")))
        }
        None => Err(Error::malformed(0, "the trailers of the gRPC call have no grpc-status")),
    }
}

/// A `%` that starts no escape stays, as gRPC demands.
fn percent_decoded(mut text: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    while let [first, rest @ ..] = text {
        let digits = rest.first_chunk::<2>().filter(|_| *first == b'%');
        let escaped = digits.and_then(|digits| const_hex::decode_to_array::<_, 1>(digits).ok());
        decoded.extend(escaped.unwrap_or([*first]));
        text = if escaped.is_some() { &rest[2..] } else { rest };
    }
    decoded
}

/// Appends the message of a compressed frame to `out`.
pub fn decompress(frame: &[u8], out: &mut Vec<u8>, limits: &Limits, budget: u64) -> Result<()> {
    let method = Compression::of_frame(frame);
    if method == Compression::None {
        return Err(Error::malformed(
            0,
            "the gRPC frame is marked as compressed, but is not gzip, zstd or deflate",
        ));
    }
    let (name, most) = (method.name(), budget.min(limits.size() as u64));
    let read = method.decoder(frame, USUAL_WINDOW_LOG).and_then(|all| all.take(most + 1).read_to_end(out));
    let len = read.map_err(|error| {
        Error::malformed(0, format_args!("cannot read the gRPC frame as {name}: {error}"))
    })?;
    limits.check_size(len)?;
    if len as u64 > budget {
        let cause = format_args!("the message decompresses past the limit of {budget} bytes");
        return Err(Error::new(ErrorKind::ExpansionLimit, cause));
    }
    Ok(())
}
