//! Decides whether a binary stream may go on after a broken record.
//!
//! The damage may be in the record's length. Going on would then lose records, and make others of their parts.
//! So a length is trusted only if a sound record follows, and no other length fits the bytes as well.
//! A record that converts is not broken, however odd it looks.

use triwire::internal::Result;
use triwire::internal::compression::Compression;
use triwire::internal::framing::{Header, Prefix};
use triwire::{Error, Limits};

use super::framer::has_root;
use super::outline::{field_of, fields, starts_known};
use super::scrutiny::{Tail, starts_flatbuffer};
use crate::envelope::Confluent;
use crate::{Converter, Encoding, Format, Message, MessageType, Options};

/// How many fields of a broken record are tried as its last one, and how many fields of another are checked.
const FIELDS: usize = 64;
/// How many records after a broken one are looked at.
const RECORDS: usize = 8;

pub struct Resync {
    message: Message,
    prefix: Prefix,
    /// The conversion that the records are meant for. It is tried only on those that look broken.
    pub converter: Converter,
    /// Whether a FlatBuffer may have other data after it in its record.
    pub allows_tails: bool,
    /// Whether a record of the type may start with each byte.
    may_start: [bool; 256],
    /// Where the next record stops making sense, while the one after it has yet to arrive.
    broken_at: Option<usize>,
}

impl Resync {
    pub fn new(ty: &MessageType, format: Format, prefix: Prefix, options: Options) -> Self {
        let may_start = std::array::from_fn(|byte| byte > 0x7f || field_of(ty, byte as u32).is_some());
        Self {
            message: Message::with_options(ty, Options::new().limits(options.limits)),
            prefix,
            converter: Converter::new(ty, format, Format::FlatBuffers, options),
            allows_tails: false,
            may_start,
            broken_at: None,
        }
    }

    /// Checks the length of the record that starts `bytes` and takes `len` of them. It is an error if the length may
    /// be wrong, and false if it takes more input to tell.
    pub fn trusts(&mut self, bytes: &[u8], len: usize, ended: bool, limits: &Limits) -> Result<bool> {
        let start = match self.record_at(bytes, 0) {
            Some((Body::Message(message), _)) => len - message.len(),
            // Decompressing each frame here would take the work from the other cores.
            Some((Body::Marked, _)) if self.broken_at.is_none() && self.is_followed_and_alone(bytes, len) => {
                return Ok(true);
            }
            _ if self.broken_at.is_none() && self.converts(&bytes[..len]) => return Ok(true),
            _ => self.prefix.read(bytes)?.map_or(0, |header| header.len),
        };
        match self.converter.from.encoding() {
            Encoding::FlatBuffers => self.trusts_flatbuffer(bytes, start, len, ended, limits),
            _ => self.trusts_protobuf(bytes, start, len, ended),
        }
    }

    fn trusts_protobuf(&mut self, bytes: &[u8], start: usize, end: usize, ended: bool) -> Result<bool> {
        if self.broken_at.is_none() && (self.is_intact(&bytes[start..end]) || self.converts(&bytes[..end])) {
            return Ok(true);
        }
        self.broken_at = Some(start);
        // Zeros are empty records, so those prove nothing. Several others are needed to expose a false length.
        let mut horizon = end;
        for nth in 0..RECORDS {
            while let Some((Body::Message([]), next)) = self.record_at(bytes, horizon) {
                horizon = next;
            }
            match self.record_at(bytes, horizon) {
                Some((record, next)) if nth > 0 || self.is_sound(record) => horizon = next,
                None if !ended && self.prefix.read(&bytes[horizon..]).is_ok() => return Ok(false),
                None if nth > 0 || horizon == bytes.len() => break,
                _ => return self.verdict(false),
            }
        }
        let bytes = &bytes[..horizon];
        // A place may be the true end if sound records run from there to the ones that follow.
        let leads_on = |from: usize| {
            let at = self.after_sound_records(bytes, from);
            at >= end && (at > from || at == horizon)
        };
        let field_ends = fields(&bytes[start..]).flatten().map(|(_, len)| start + len).take(FIELDS);
        let has_other_end = [start].into_iter().chain(field_ends).any(|at| at != end && leads_on(at));
        self.verdict(!has_other_end)
    }

    fn trusts_flatbuffer(
        &mut self,
        bytes: &[u8],
        start: usize,
        end: usize,
        ended: bool,
        limits: &Limits,
    ) -> Result<bool> {
        let (record, rest) = bytes.split_at(end);
        self.broken_at = self.broken_at.or_else(|| self.first_damage(record, start, limits));
        let Some(broken_at) = self.broken_at else { return Ok(true) };
        let is_awaited =
            |Header { len, size, .. }| size <= limits.size() as u64 && ((rest.len() - len) as u64) < size;
        if !ended && self.prefix.read(rest).is_ok_and(|header| header.is_none_or(is_awaited)) {
            return Ok(false);
        }
        let starts_record =
            |bytes, at| self.record_at(bytes, at).is_some_and(|(body, _)| self.is_sound(body));
        let hides_record = (broken_at..end).any(|at| starts_record(record, at));
        let is_trusted = !hides_record && (rest.is_empty() || starts_record(rest, 0));
        self.verdict(is_trusted)
    }

    /// Where a record stops being one FlatBuffer, which should begin at `start`.
    fn first_damage(&mut self, record: &[u8], start: usize, limits: &Limits) -> Option<usize> {
        if !starts_flatbuffer(&record[start..]) && !self.converts(record) {
            return Some(start);
        }
        // A size prefix counts towards the alignment of its buffer, and the other prefixes do not.
        let origin = if self.converter.from.has_envelope() { start } else { 0 };
        let tail = Tail::find(self.message.ty(), limits, &record[origin..], (start - origin) as u32)?;
        (!self.allows_tails || !self.converts(record)).then_some(origin + (tail.start as usize & !3))
    }

    /// Whether a sound record follows the compressed frame of `len` bytes, and no other starts within it.
    fn is_followed_and_alone(&self, bytes: &[u8], len: usize) -> bool {
        let starts_record = |at| self.record_at(bytes, at).is_some_and(|(body, _)| self.is_sound(body));
        starts_record(len) && !(1..len).any(|at| bytes[at] <= 1 && starts_record(at))
    }

    fn converts(&mut self, record: &[u8]) -> bool {
        self.converter.convert(record, &mut Vec::new()).is_ok()
    }

    /// Whether its fields end where it does, and no bad field is really the length of a record that it swallowed.
    fn is_intact(&mut self, record: &[u8]) -> bool {
        let (mut start, mut is_suspect) = (0, false);
        for field in fields(record) {
            let Some((tag, end)) = field else { return false };
            if self.after_sound_records(record, start) == record.len() {
                if field_of(self.message.ty(), tag).is_none() {
                    return false;
                }
                is_suspect = true;
            }
            start = end;
        }
        !is_suspect || self.message.decode(Format::Protobuf, record).is_ok()
    }

    fn after_sound_records(&self, bytes: &[u8], mut at: usize) -> usize {
        for _ in 0..FIELDS {
            match self.record_at(bytes, at) {
                Some((body, next)) if body == Body::Message(&[]) || self.is_sound(body) => at = next,
                _ => break,
            }
        }
        at
    }

    fn is_sound(&self, body: Body<'_>) -> bool {
        match body {
            Body::Message(bytes) if self.converter.from.encoding() == Encoding::FlatBuffers => {
                has_root(bytes)
            }
            Body::Message(bytes) => {
                bytes.first().is_some_and(|&first| self.may_start[usize::from(first)])
                    && starts_known(self.message.ty(), bytes)
                    && fields(bytes).take(FIELDS).all(|field| field.is_some())
            }
            Body::Marked => true,
            Body::Other => false,
        }
    }

    /// The record whose prefix is at `at`, and its end, if all of it is there.
    fn record_at<'a>(&self, bytes: &'a [u8], at: usize) -> Option<(Body<'a>, usize)> {
        let header = self.prefix.read(&bytes[at..]).ok()??;
        let stored = bytes[at + header.len..].get(..usize::try_from(header.size).ok()?)?;
        let body = if header.is_opaque {
            let is_marked =
                Compression::of_frame(stored) != Compression::None || stored.starts_with(b"grpc-");
            if is_marked { Body::Marked } else { Body::Other }
        } else if self.converter.from.header().is_some() {
            Confluent::read(stored).map_or(Body::Other, |header| Body::Message(&stored[header.len..]))
        } else {
            Body::Message(stored)
        };
        Some((body, at + header.len + stored.len()))
    }

    fn verdict(&mut self, is_trusted: bool) -> Result<bool> {
        if !is_trusted {
            return Err(Error::malformed(
                0,
                "the record is broken and its length may be wrong, so the next one cannot be found",
            ));
        }
        self.broken_at = None;
        Ok(true)
    }
}

/// What follows a prefix.
#[derive(Clone, Copy, PartialEq)]
enum Body<'a> {
    Message(&'a [u8]),
    /// A frame of gRPC that starts as compressed data or as trailers do.
    Marked,
    Other,
}
