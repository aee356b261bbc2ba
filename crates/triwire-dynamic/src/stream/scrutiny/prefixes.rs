//! Protobuf has no mark of its own, so input in one framing can be valid in another.

use std::collections::BTreeMap;
use std::iter;

use triwire::internal::Result;
use triwire::internal::framing::Prefix;
use triwire::{Error, Limits};

use crate::stream::outline::{field_of, fields, is_whole, starts_known};
use crate::{Format, Message, MessageType, Options};

/// The words for a stream of Protobuf that has this prefix.
pub fn describe(prefix: Prefix) -> &'static str {
    match prefix {
        Prefix::Varint => "Protobuf records, each after its length as a varint",
        Prefix::Grpc => "gRPC frames, each with a flag and a length of four bytes",
        Prefix::BigEndian => "Protobuf records, each after a big-endian length of four bytes (be32)",
        Prefix::LittleEndian => "Protobuf records, each after a little-endian length of four bytes (le32)",
        Prefix::TfRecord => "TFRecords, each with a length of eight bytes and checksums",
    }
}

/// What follows a prefix, in input that may not have that framing at all.
pub enum Frame<'a> {
    /// A whole message.
    Record(&'a [u8]),
    /// A frame of gRPC that is compressed, or holds trailers.
    Opaque,
    /// As much of a record as there is, and its length.
    Cut(&'a [u8], i32),
    /// A prefix that no record can have.
    Broken,
}

/// Each frame of `bytes`, and how many bytes follow it.
pub fn frames(prefix: Prefix, mut bytes: &[u8]) -> impl Iterator<Item = (Frame<'_>, usize)> {
    iter::from_fn(move || {
        let frame;
        (frame, bytes) = (!bytes.is_empty()).then(|| first_frame(prefix, bytes))?;
        Some((frame, bytes.len()))
    })
}

fn first_frame(prefix: Prefix, bytes: &[u8]) -> (Frame<'_>, &[u8]) {
    let header = match prefix.read(bytes) {
        Ok(Some(header)) if header.size <= i32::MAX as u64 => header,
        Ok(None) => return (Frame::Cut(&[], 0), &[]),
        _ => return (Frame::Broken, &[]),
    };
    match bytes[header.len..].split_at_checked(header.size as usize) {
        Some((_, rest)) if header.is_opaque => (Frame::Opaque, rest),
        Some((record, rest)) => (Frame::Record(record), rest.get(header.footer..).unwrap_or_default()),
        None => (Frame::Cut(&bytes[header.len..], header.size as i32), &[]),
    }
}

/// Fails if `bytes` are odd as one message, and wholly valid as a stream.
pub fn check_message(ty: &MessageType, limits: &Limits, bytes: &[u8]) -> Result<()> {
    // No message starts with a zero, as streams with the other prefixes do.
    for prefix in [Prefix::Varint, Prefix::LittleEndian] {
        // Almost any message fails this at its first bytes.
        let is_plausible = |record: &[u8]| record.is_empty() || starts_known(ty, record) && is_whole(record);
        let all = |test: &mut dyn FnMut(&[u8]) -> bool| {
            frames(prefix, bytes).all(|(frame, _)| matches!(frame, Frame::Record(record) if test(record)))
        };
        let Some((oddity, allows_unknown)) = all(&mut { is_plausible }).then(|| oddity(ty, bytes)).flatten()
        else {
            continue;
        };
        let mut message = Message::with_options(ty, Options::new().limits(*limits).ignore_unknown(true));
        let is_known = |record: &[u8]| fields(record).flatten().all(|(tag, _)| field_of(ty, tag).is_some());
        if all(&mut |record| {
            (allows_unknown || is_known(record)) && message.decode(Format::Protobuf, record).is_ok()
        }) {
            let (count, records) = (frames(prefix, bytes).count(), describe(prefix));
            let cause = format_args!(
                "as one message the input {oddity}, but it is also a valid stream of {count} {records}"
            );
            return Err(Error::malformed(0, cause));
        }
    }
    Ok(())
}

/// Whether a field that holds one value occurs several times, before any damage.
pub fn repeats_singular(ty: &MessageType, bytes: &[u8]) -> bool {
    most_repeated(ty, bytes).is_some()
}

/// Describes what is odd about `bytes` as one message. The flag is set for a singular field that occurs several
/// times, which is odd enough that the other reading may have unknown fields.
fn oddity(ty: &MessageType, bytes: &[u8]) -> Option<(String, bool)> {
    if !is_whole(bytes) {
        return None;
    }
    if let Some((name, count)) = most_repeated(ty, bytes) {
        return Some((format!("sets `{name}` {count} times"), true));
    }
    let (unknown, _) = fields(bytes).flatten().find(|&(tag, _)| field_of(ty, tag).is_none())?;
    Some((format!("has the unknown field {}", unknown >> 3), false))
}

/// The singular field that occurs most often, if that is more than once.
fn most_repeated<'a>(ty: &'a MessageType, bytes: &[u8]) -> Option<(&'a str, u32)> {
    let mut counts = BTreeMap::new();
    let known = fields(bytes).flatten().filter_map(|(tag, _)| field_of(ty, tag));
    for field in known.filter(|field| !field.is_repeated()) {
        // The members of a oneof replace each other, so they count as one.
        let name = field.oneof.map_or(&field.name, |oneof| &ty.plan.message(ty.index).oneofs[oneof].name);
        *counts.entry(&**name).or_insert(0u32) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 1)
}
