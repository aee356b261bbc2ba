//! Decides whether a binary stream may go on after a broken record.
//!
//! The damage may be in the record's length. Going on would then lose records, and make others of their parts.
//! So a length is trusted only if a sound record follows, and no other length fits the bytes as well.
//! A record that converts is not broken, however odd it looks.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::framing::Prefix;
use triwire::{Error, Limits};

use super::framer::{first_record, starts_size_prefixed};
use super::outline::{field_of, fields, starts_known};
use super::scrutiny::{Tail, starts_flatbuffer};
use crate::{Converter, Encoding, Format, Message, MessageType, Options};

/// How many fields of a broken record are tried as its last one, and how many fields of another are checked.
const FIELDS: usize = 64;
/// How many records after a broken one are looked at.
const RECORDS: usize = 8;

pub struct Resync {
    message: Message,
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
    pub fn new(ty: &MessageType, format: Format, options: Options) -> Self {
        let may_start = std::array::from_fn(|byte| byte > 0x7f || field_of(ty, byte as u32).is_some());
        Self {
            message: Message::with_options(ty, Options::new().limits(options.limits)),
            converter: Converter::new(ty, format, Format::FlatBuffers, options),
            allows_tails: false,
            may_start,
            broken_at: None,
        }
    }

    /// Checks the length of the record that starts `bytes`, and has its message at `message`. It is an error if
    /// the length may be wrong, and false if it takes more input to tell.
    pub fn trusts(
        &mut self,
        bytes: &[u8],
        message: Range<usize>,
        ended: bool,
        limits: &Limits,
    ) -> Result<bool> {
        match self.converter.from.encoding() {
            Encoding::FlatBuffers => self.trusts_flatbuffer(bytes, message.end, ended, limits),
            _ => self.trusts_protobuf(bytes, message.start, message.end, ended),
        }
    }

    fn trusts_protobuf(&mut self, bytes: &[u8], start: usize, end: usize, ended: bool) -> Result<bool> {
        if self.broken_at.is_none() && (self.is_intact(&bytes[start..end]) || self.converts(&bytes[..end])) {
            return Ok(true);
        }
        self.broken_at = Some(start);
        // Any zero is an empty record, so those prove nothing. Several others are needed to expose a false length.
        let mut horizon = end;
        for nth in 0..RECORDS {
            horizon += bytes[horizon..].iter().take_while(|&&byte| byte == 0).count();
            match record_at(bytes, horizon) {
                Some((record, next)) if nth > 0 || self.is_sound(record) => horizon = next,
                None if !ended && Prefix::Varint.read(&bytes[horizon..]).is_ok() => return Ok(false),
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

    fn trusts_flatbuffer(&mut self, bytes: &[u8], end: usize, ended: bool, limits: &Limits) -> Result<bool> {
        let (record, rest) = bytes.split_at(end);
        self.broken_at = self.broken_at.or_else(|| self.first_damage(record, limits));
        let Some(broken_at) = self.broken_at else { return Ok(true) };
        let size = Prefix::LittleEndian.read(rest)?.map(|header| header.size as usize);
        if !ended && size.is_none_or(|size| size <= limits.size() && rest.len() - 4 < size) {
            return Ok(false);
        }
        let hides_record = (broken_at..end).any(|at| starts_size_prefixed(&record[at..]));
        self.verdict(!hides_record && (rest.is_empty() || starts_size_prefixed(rest)))
    }

    /// Where a size-prefixed record stops being one FlatBuffer.
    fn first_damage(&mut self, record: &[u8], limits: &Limits) -> Option<usize> {
        if !starts_flatbuffer(&record[4..]) && !self.converts(record) {
            return Some(4);
        }
        let tail = Tail::find(self.message.ty(), limits, record, 4)?;
        (!self.allows_tails || !self.converts(record)).then_some(tail.start as usize & !3)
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
            match record_at(bytes, at) {
                Some((record, next)) if record.is_empty() || self.is_sound(record) => at = next,
                _ => break,
            }
        }
        at
    }

    fn is_sound(&self, record: &[u8]) -> bool {
        record.first().is_some_and(|&first| self.may_start[usize::from(first)])
            && starts_known(self.message.ty(), record)
            && fields(record).take(FIELDS).all(|field| field.is_some())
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

/// The record whose length is at `at`, and its end.
fn record_at(bytes: &[u8], at: usize) -> Option<(&[u8], usize)> {
    first_record(Prefix::Varint, &bytes[at..]).map(|(record, len)| (record, at + len))
}
