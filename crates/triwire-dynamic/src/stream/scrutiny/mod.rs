//! Finds input that a reader would take, but that is more likely something else.
//!
//! The readers of the library make none of these checks, as a program knows what it has stored.

pub(crate) mod prefixes;
mod tail;

use triwire::internal::flatbuffers::Reader;
use triwire::internal::{Excerpt, Result};
use triwire::{Error, Limits};

pub(super) use tail::{Tail, starts_flatbuffer};

use crate::flatbuffers::extent::vtable_of;
use crate::{Encoding, Format, MessageType, Options, envelope};

/// Which signs of misread input are errors. By default none is.
#[derive(Clone, Copy, Default)]
pub struct Scrutiny {
    /// Bytes after a FlatBuffer, other than padding.
    pub trailing: bool,
    /// A file identifier that the schema does not have.
    pub identifier: bool,
    /// A Protobuf message that is more likely a stream.
    pub framing: bool,
}

impl Scrutiny {
    /// For one message, or one record with its frame. Damage is left for the reader to report.
    #[inline(always)]
    pub fn check(self, ty: &MessageType, format: Format, limits: &Limits, bytes: &[u8]) -> Result<()> {
        match format {
            Format::FlatBuffers => self.flatbuffer(ty, limits, bytes, 0),
            Format::FlatBuffersStream => self.flatbuffer(ty, limits, bytes, 4),
            Format::Protobuf if self.framing => prefixes::check_message(ty, limits, bytes),
            _ if format.has_envelope() && format.encoding() == Encoding::FlatBuffers => {
                self.enveloped(ty, format, limits, bytes)
            }
            _ => Ok(()),
        }
    }

    /// For the message in an envelope, which leaves no doubt about the framing.
    #[inline]
    pub(crate) fn within_envelope(self) -> Self {
        Self { framing: false, ..self }
    }

    fn enveloped(self, ty: &MessageType, format: Format, limits: &Limits, bytes: &[u8]) -> Result<()> {
        let (rules, mut scratch) = (ty.rules(&Options::new().limits(*limits)), Vec::new());
        let opened = envelope::open(ty.job(&rules), format, bytes, &mut scratch)?;
        self.flatbuffer(ty, limits, opened.bytes, 0).map_err(|error| opened.locate(error))
    }

    fn flatbuffer(self, ty: &MessageType, limits: &Limits, bytes: &[u8], at: u32) -> Result<()> {
        if self.identifier
            && let Some(found) = foreign_identifier(ty, bytes, at)
        {
            let (found, name) = (Excerpt(&found), ty.name());
            let cause =
                format_args!("the file identifier is \"{found}\", but the schema has none for `{name}`");
            return Err(Error::malformed(at + 4, cause));
        }
        match self.trailing.then(|| Tail::find(ty, limits, bytes, at)).flatten() {
            Some(Tail { start, description }) => {
                let len = bytes.len() - start as usize;
                let count = if len == 1 { "1 byte".into() } else { format!("{len} bytes") };
                Err(Error::malformed(
                    start,
                    format_args!("the FlatBuffer is followed by {count} of {description}"),
                ))
            }
            None => Ok(()),
        }
    }
}

fn is_identifier(bytes: [u8; 4]) -> bool {
    bytes.iter().all(|byte| (b' '..=b'~').contains(byte))
}

/// The reader itself checks the identifier of a type that has one.
fn foreign_identifier(ty: &MessageType, bytes: &[u8], at: u32) -> Option<[u8; 4]> {
    let found: [u8; 4] = *bytes.get(at as usize + 4..)?.first_chunk()?;
    if ty.plan.message(ty.index).identifier.is_some() || !is_identifier(found) {
        return None;
    }
    // Offsets point forward, so without an identifier these bytes are padding, the root or its vtable.
    let reader = Reader::new(i32::try_from(bytes.len()).ok().and(Some(bytes))?);
    let root = reader.table(reader.follow(at).ok()?).ok()?.at;
    let is_spare = root.min(vtable_of(&reader, root)?) >= at + 8;
    // flatc gives the identifier of its input to any root, even one from an included file.
    let is_known = || ty.plan.mapping.messages.iter().any(|message| message.identifier == Some(found));
    (is_spare && !is_known()).then_some(found)
}
