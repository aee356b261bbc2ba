//! Keeps the unknown fields of structs and unions, which have no room for them, in the table around them.
//!
//! The reader notes each unknown field with its place. The writer first writes the struct or the union into a scratch
//! buffer, and then copies it with the unknown fields put back.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::context::Context;
use super::write::{Encode, Unknown, to_bytes};
use crate::internal::protobuf::{Reader, Tag, Writer, wire};
use crate::typed::describe::Form;
use crate::unknown::{Entry, Inner};
use crate::{Error, Limits, Result};

/// These are the fingerprints of a union. A struct's fingerprint is a hash whose highest bit is set, so it differs from
/// them.
const NONE: u64 = 0;
const MEMBER: u64 = 1;

fn hash(protobuf: &[u8]) -> u64 {
    let hash = protobuf.iter().fold(0xcbf2_9ce4_8422_2325, |hash: u64, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    hash | 1 << 63
}

impl Context<'_> {
    /// Gives the table the `unknown` data of the struct or the union in the field `number`. Reading goes on at `next`.
    #[cold]
    pub(super) fn keep_inner<M: Encode>(
        &mut self,
        number: u32,
        value: &M,
        unknown: Vec<u8>,
        next: usize,
    ) -> usize {
        let fingerprint = if const { matches!(M::DESCRIPTION.form, Form::Struct) } {
            match to_bytes(value, &self.limits, self.levels, Unknown::Drop) {
                Ok(protobuf) => hash(&protobuf),
                Err(error) => return self.fail(error),
            }
        } else if value.is_none() {
            NONE
        } else {
            MEMBER
        };
        self.cold().inner = Some(Inner { number, position: 0, fingerprint, unknown });
        self.pause(next, true)
    }
}

/// The unknown data of some structs or unions, by the numbers of their fields and their positions.
#[derive(Default)]
pub struct Notes(BTreeMap<(u32, u32), Note>);

#[derive(Default)]
struct Note {
    fingerprint: u64,
    unknown: Vec<u8>,
}

impl Notes {
    /// Collects the notes among a message's `entries` whose field numbers are `wanted`.
    pub fn of(entries: &[u8], wanted: impl Fn(u32) -> bool) -> Result<Self> {
        let mut notes = Self::default();
        Entry::each(entries, |entry| {
            if let Entry::Inner(Inner { number, position, fingerprint, unknown }) = entry
                && wanted(number)
            {
                // A value may come in several parts, and the last shows what it was like in the end.
                let note = notes.0.entry((number, position)).or_default();
                note.fingerprint = fingerprint;
                note.unknown.extend(unknown);
            }
            Ok(())
        })?;
        Ok(notes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Copies the fields in `protobuf`, with the unknown data put back. In a list, only its fingerprint tells that
    /// an element is still the one that was read.
    pub fn restore(mut self, out: &mut Writer<'_>, protobuf: &[u8], in_list: bool) -> Result<()> {
        let (mut input, mut next) = (Reader::new(protobuf, 0..protobuf.len() as u32), (0, 0));
        while !input.at_end() {
            let (start, tag) = (input.position(), input.tag()?);
            let (mut value, place) = (input, if next.0 == tag >> 3 { next } else { (tag >> 3, 0) });
            input.skip(tag, start, u32::MAX, &Limits::new())?;
            next = (place.0, place.1 + 1);
            // An array of structs is a list too.
            let in_list = in_list || place.1 > 0 || { input }.eat_tag(tag);
            match self.0.remove(&place) {
                Some(note) => {
                    let body = value.delimited()?;
                    note.restore(out, place.0, &protobuf[body.start as usize..body.end as usize], in_list)?
                }
                None => out.raw(&protobuf[start as usize..input.position() as usize]),
            }
        }
        // A union that is NONE was not written, so its unknown member is written now. Any other missing value was unset
        // by the program, and its unknown data goes with it.
        self.0.into_iter().try_for_each(|((number, _), note)| match note.fingerprint {
            _ if in_list => Err(moved()),
            NONE => note.restore(out, number, &[], false),
            _ => Ok(()),
        })
    }
}

impl Note {
    /// Writes the field `number`, whose known part is `body`.
    fn restore(&self, out: &mut Writer<'_>, number: u32, body: &[u8], in_list: bool) -> Result<()> {
        let is_alike = match self.fingerprint {
            NONE => body.is_empty(),
            MEMBER => !body.is_empty(),
            fingerprint => !in_list || fingerprint == hash(body),
        };
        if in_list && !is_alike {
            return Err(moved());
        }
        // A member that the program has set replaces the unknown one.
        let unknown = if is_alike { &self.unknown[..] } else { &[] };
        let mark = out.field(Tag::new(number, wire::LENGTH)).open();
        Notes::of(unknown, |_| true)?.restore(out, body, in_list)?;
        write_fields(out, unknown)?;
        out.close(mark);
        Ok(())
    }
}

/// Writes the Protobuf fields among `entries`.
pub fn write_fields(out: &mut Writer<'_>, entries: &[u8]) -> Result<()> {
    Entry::each(entries, |entry| {
        match entry {
            Entry::Field(field) => out.raw(field),
            Entry::Lost => return Err(Error::would_lose("Protobuf")),
            Entry::Inner(_) => {}
        }
        Ok(())
    })
}

fn moved() -> Error {
    Error::unknown(
        "an element that held data which the schema lacks has been changed or moved, so that data would be lost: \
        set `ignore_unknown` to drop it",
    )
}
