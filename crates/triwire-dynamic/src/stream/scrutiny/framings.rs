//! Protobuf has no mark of its own, so input in one framing can be valid in another.

use std::collections::BTreeMap;
use std::fmt;

use triwire::internal::Result;
use triwire::{Error, Limits};

use crate::stream::framing::varint_prefix;
use crate::stream::shape::{field_of, fields, is_whole, starts_known};
use crate::{Format, Message, MessageType, Options};

/// What stands before each record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "their text says what they are")]
pub enum Frames {
    Varint,
    Grpc,
    BigEndian,
    LittleEndian,
}

const FIXED: [Frames; 3] = [Frames::Grpc, Frames::BigEndian, Frames::LittleEndian];

impl fmt::Display for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Varint => "Protobuf records, each after its length as a varint",
            Self::Grpc => "gRPC frames, each with a flag and a length of four bytes",
            Self::BigEndian => "Protobuf records, each after a big-endian length of four bytes (be32)",
            Self::LittleEndian => "Protobuf records, each after a little-endian length of four bytes (le32)",
        })
    }
}

enum Piece<'a> {
    Record(&'a [u8]),
    /// A frame of gRPC that is compressed, or holds trailers.
    Opaque,
    /// As much of a record as there is, and its length.
    Cut(&'a [u8], i32),
    Broken,
}

impl Frames {
    /// Each piece of `bytes`, and how many bytes follow it.
    fn pieces(self, mut bytes: &[u8]) -> impl Iterator<Item = (Piece<'_>, usize)> {
        std::iter::from_fn(move || {
            let piece;
            (piece, bytes) = (!bytes.is_empty()).then(|| self.first(bytes))?;
            Some((piece, bytes.len()))
        })
    }

    fn first(self, bytes: &[u8]) -> (Piece<'_>, &[u8]) {
        let word =
            |at: usize, read: fn([u8; 4]) -> u32| Some((at + 4, read(*bytes[at..].first_chunk()?).into()));
        let prefix = match self {
            Self::Varint => varint_prefix(bytes).unwrap_or(Some((0, u64::MAX))),
            Self::Grpc if !matches!(bytes[0], 0 | 1 | 0x80) => Some((0, u64::MAX)),
            Self::Grpc => word(1, u32::from_be_bytes),
            Self::BigEndian => word(0, u32::from_be_bytes),
            Self::LittleEndian => word(0, u32::from_le_bytes),
        };
        let Some((start, len)) = prefix else { return (Piece::Cut(&[], 0), &[]) };
        let Ok(len) = i32::try_from(len) else { return (Piece::Broken, &[]) };
        match bytes[start..].split_at_checked(len as usize) {
            Some((_, rest)) if self == Self::Grpc && bytes[0] != 0 => (Piece::Opaque, rest),
            Some((record, rest)) => (Piece::Record(record), rest),
            None => (Piece::Cut(&bytes[start..], len), &[]),
        }
    }
}

/// Fails if `bytes` are odd as one message, and wholly valid as a stream.
pub fn check_message(ty: &MessageType, limits: &Limits, bytes: &[u8]) -> Result<()> {
    // No message starts with a zero, as the other frames do.
    for frames in [Frames::Varint, Frames::LittleEndian] {
        // Almost any message fails this at its first bytes.
        let looks_right = |record: &[u8]| record.is_empty() || starts_known(ty, record) && is_whole(record);
        let all = |test: &mut dyn FnMut(&[u8]) -> bool| {
            frames.pieces(bytes).all(|(piece, _)| matches!(piece, Piece::Record(record) if test(record)))
        };
        let Some((oddity, allows_unknown)) = all(&mut { looks_right }).then(|| oddity(ty, bytes)).flatten()
        else {
            continue;
        };
        let mut message = Message::with_options(ty, Options::new().limits(*limits).ignore_unknown(true));
        let is_known = |record: &[u8]| fields(record).flatten().all(|(tag, _)| field_of(ty, tag).is_some());
        if all(&mut |record| {
            (allows_unknown || is_known(record)) && message.decode(Format::Protobuf, record).is_ok()
        }) {
            let count = frames.pieces(bytes).count();
            let cause = format_args!(
                "as one message the input {oddity}, but it is also a valid stream of {count} {frames}"
            );
            return Err(Error::malformed(0, cause));
        }
    }
    Ok(())
}

/// What no writer makes of one value of the type, and whether that is odder than unknown fields are.
fn oddity(ty: &MessageType, bytes: &[u8]) -> Option<(String, bool)> {
    // The members of a oneof replace each other, so they count as one.
    let (mut counts, mut unknown) = (BTreeMap::new(), None);
    for field in fields(bytes) {
        let (tag, _) = field?;
        match field_of(ty, tag) {
            Some(field) if field.is_repeated() => {}
            Some(field) => {
                let name =
                    field.oneof.map_or(&field.name, |oneof| &ty.plan.message(ty.index).oneofs[oneof].name);
                *counts.entry(name).or_insert(0u32) += 1;
            }
            None => unknown = unknown.or(Some(tag >> 3)),
        }
    }
    match counts.into_iter().max_by_key(|&(_, count)| count) {
        Some((name, count @ 2..)) => Some((format!("sets `{name}` {count} times"), true)),
        _ => unknown.map(|number| (format!("has the unknown field {number}"), false)),
    }
}

/// Whether a stream that is said to have varint lengths has frames of another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they answer the question")]
pub enum OtherFrames {
    No,
    /// More of the input may tell. If there is to be no more, these frames are the answer.
    Perhaps(Option<Frames>),
}

/// Judges by the `start` of an input, which is all of it if it has `ended`.
///
/// Read as varints, the zeros of a wider length are empty records, and its other bytes may cut out anything.
pub fn other_frames(ty: &MessageType, start: &[u8], ended: bool) -> OtherFrames {
    let own = Tally::new(ty, Frames::Varint, start);
    let is_damaged = own.bad > 0 || own.is_broken || ended && own.covered < start.len();
    let is_mostly_empty = own.empty > own.good;
    if !is_damaged && !is_mostly_empty && own.good > 0 {
        return OtherFrames::No;
    }
    let fits = |other: &Tally| {
        let (covers_most, is_promising) = (2 * other.covered > start.len(), !ended && other.is_promising);
        match is_damaged {
            true if other.good + other.bad == 0 => is_promising && own.bad >= own.good,
            true => other.good > other.bad && (covers_most || is_promising),
            false if ended => other.good > 0 && other.bad == 0 && other.covered == start.len(),
            false => other.good > 0 && other.bad == 0 && covers_most,
        }
    };
    let tallies = FIXED.map(|frames| (frames, Tally::new(ty, frames, start)));
    // A live stream must not wait for frames that nothing speaks for.
    let is_open = |other: &Tally| {
        let is_hopeless = other.is_broken || other.bad + usize::from(other.is_unpromising) > other.good;
        !is_hopeless && (is_damaged || own.good == 0 || other.good > 0)
    };
    let open: Vec<_> = tallies.into_iter().filter(|(_, other)| is_open(other)).collect();
    let best = open
        .iter()
        .filter(|(_, other)| fits(other))
        .max_by_key(|(_, other)| (other.covered, other.good, -other.claimed));
    if open.is_empty() { OtherFrames::No } else { OtherFrames::Perhaps(best.map(|(frames, _)| *frames)) }
}

/// The records of an input in one framing.
#[derive(Default)]
struct Tally {
    empty: usize,
    good: usize,
    bad: usize,
    /// The bytes of whole frames.
    covered: usize,
    /// The length of a last record that is cut short. In the wrong byte order it is much larger.
    claimed: i32,
    /// The last record is cut short, and starts as one of the type does.
    is_promising: bool,
    /// The last record is cut short, and starts as none of the type does.
    is_unpromising: bool,
    is_broken: bool,
}

impl Tally {
    fn new(ty: &MessageType, frames: Frames, bytes: &[u8]) -> Self {
        let mut tally = Self::default();
        for (piece, left) in frames.pieces(bytes) {
            match piece {
                Piece::Record([]) => tally.empty += 1,
                Piece::Record(record) if !is_whole(record) => tally.bad += 1,
                Piece::Record(_) | Piece::Opaque => tally.good += 1,
                Piece::Cut(start, claimed) => {
                    let is_promising = starts_known(ty, start);
                    let is_unpromising = !is_promising && start.first().is_some_and(|&byte| byte < 0x80);
                    return Self { claimed, is_promising, is_unpromising, ..tally };
                }
                Piece::Broken => return Self { is_broken: true, ..tally },
            }
            tally.covered = bytes.len() - left;
        }
        tally
    }
}
