//! Takes a message out of its record, and puts one in.

use core::ops::Range;
use std::vec::Vec;

use super::prefix::checksum;
use super::{Found, Framing, Prefix, grpc, spelling};
use crate::{Error, Limits, Result};

/// The message of a record.
#[derive(Clone, Copy, Debug)]
pub struct Opened<'a> {
    /// The message alone.
    pub bytes: &'a [u8],
    /// Where it starts in the record, unless it had to be decoded.
    pub start: Option<usize>,
    /// The most memory that it may cause. That of a compressed message goes by its compressed size.
    pub budget: u64,
}

impl<'a> Opened<'a> {
    /// For bytes that have no frame.
    #[inline]
    pub fn bare(bytes: &'a [u8], budget: u64) -> Self {
        Self { bytes, start: Some(0), budget }
    }

    /// Moves the position of an error from the message to its record.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        match self.start {
            Some(start) if error.offset().is_some() => error.within(start as u64, (1, 1)),
            _ => error.unplaced(),
        }
    }
}

#[doc(hidden)]
impl Framing {
    /// The message of one whole `record`, which may use `budget` bytes of memory. It starts `scratch` if the record
    /// does not hold it as it is.
    #[inline(always)]
    pub fn open<'a>(
        self,
        record: &'a [u8],
        scratch: &'a mut Vec<u8>,
        limits: &Limits,
        budget: u64,
    ) -> Result<Opened<'a>> {
        let Some(prefix) = self.prefix() else {
            let len = if self == Self::Hex {
                spelling::read_hex(record, scratch)
            } else {
                spelling::read_base64(record, scratch)
            }?;
            limits.check_size(len)?;
            return Ok(Opened { bytes: &scratch[..len], start: None, budget });
        };
        if let Some((message, len)) = prefix.usual(record, limits)
            && len == record.len()
            && let (bytes, footer) = (&record[message.clone()], &record[message.end..])
            && footer.first_chunk().is_none_or(|sum| *sum == checksum(bytes))
        {
            return Ok(Opened { bytes, start: Some(message.start), budget });
        }
        Self::open_any(prefix, record, scratch, limits, budget)
    }

    #[inline(never)]
    fn open_any<'a>(
        prefix: Prefix,
        record: &'a [u8],
        scratch: &'a mut Vec<u8>,
        limits: &Limits,
        budget: u64,
    ) -> Result<Opened<'a>> {
        scratch.clear();
        let message = whole(prefix, record, limits)?;
        let bytes = &record[message.clone()];
        match prefix {
            Prefix::TfRecord if record[message.end..] != checksum(bytes) => {
                Err(Error::malformed(0, "the checksum of the TFRecord's data is wrong"))
            }
            Prefix::Grpc if record[0] == grpc::TRAILERS => {
                Err(grpc::check_status(bytes).err().unwrap_or_else(no_message))
            }
            Prefix::Grpc if record[0] == grpc::COMPRESSED => {
                let budget = budget.min(limits.budget(bytes.len() as u32));
                grpc::decompress(bytes, scratch, limits, budget)?;
                Ok(Opened { bytes: scratch, start: None, budget })
            }
            _ => Ok(Opened { bytes, start: Some(message.start), budget }),
        }
    }

    /// Appends a record, whose message `write` appends. An error leaves `out` as it was, if `write` does.
    #[inline(always)]
    pub fn enclose<E>(
        self,
        out: &mut Vec<u8>,
        write: impl FnOnce(&mut Vec<u8>) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        let start = out.len();
        if let Some(prefix) = self.prefix() {
            prefix.reserve(out);
        }
        let message = out.len();
        write(out).inspect_err(|_| out.truncate(start))?;
        match self.prefix() {
            Some(prefix) => prefix.close(out, start..message),
            None if self == Self::Hex => spelling::respell_as_hex(out, start),
            None => spelling::respell_as_base64(out, start),
        }
        Ok(())
    }
}

/// Where the message lies in bytes that must be one record.
#[inline]
fn whole(prefix: Prefix, record: &[u8], limits: &Limits) -> Result<Range<usize>> {
    match prefix.find(record, true, limits)? {
        Found::Record { message, len } if len == record.len() => Ok(message),
        Found::Record { len, .. } => Err(Error::after_record(len as u32)),
        _ => Err(no_message()),
    }
}

#[cold]
fn no_message() -> Error {
    Error::malformed(0, "the input holds no record")
}
