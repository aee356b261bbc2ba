//! Walks an untrusted buffer: the reader's checks, with UTF-8, and one budget against sharing.

use core::ops::Range;

use super::{Reader, Table, Vector};
use crate::internal::mem::window::Window;
use crate::internal::simd::Isa;
use crate::{Error, ErrorKind, Excerpt, Limits, Result};

/// The bytes that 32-bit offsets can span.
const REACH: usize = i32::MAX as usize;

/// What it costs to look at `bytes` and copy none. At this price the default budget admits the 2 GiB that the
/// official verifier does.
#[inline(always)]
pub const fn scan_cost(bytes: usize) -> u64 {
    bytes as u64 / 4
}

pub struct Verifier<'a> {
    pub reader: Reader<'a>,
    /// The reader's bytes and what follows them.
    pub buffer: &'a [u8],
    pub limits: &'a Limits,
    /// The bytes that may still be visited. Shared data is charged at every visit.
    pub budget: u64,
}

impl<'a> Verifier<'a> {
    /// For the FlatBuffer in the first `len` bytes of `buffer`.
    #[inline(always)]
    pub fn new(buffer: &'a [u8], len: u32, limits: &'a Limits) -> Self {
        Self { reader: Reader::new(&buffer[..len as usize]), buffer, limits, budget: limits.budget(len) }
    }

    /// For as much of `buffer` as 32-bit offsets reach. A mapped file may go on after that.
    #[inline(always)]
    pub fn start_of(buffer: &'a [u8], limits: &'a Limits) -> Self {
        Self::new(buffer, buffer.len().min(REACH) as u32, limits)
    }

    /// As [`Verifier::start_of`], if the limit on size allows it. A size prefix does not count towards that.
    #[inline(always)]
    pub fn whole(buffer: &'a [u8], framed: bool, limits: &'a Limits) -> Result<Self> {
        let fits = match framed {
            true => buffer.len() <= REACH,
            false => buffer.len() <= limits.size() || limits.allows_any_size(),
        };
        if fits { Ok(Self::start_of(buffer, limits)) } else { Err(limits.too_large()) }
    }

    /// Starts on the FlatBuffer that is nested in the first `len` bytes of `buffer`, and returns where its root lies.
    /// It gets the `budget` that the buffer around it has left, so that nesting buys no more work. Empty bytes hold
    /// no FlatBuffer and are valid. The identifier of a nested FlatBuffer is not checked.
    #[inline(always)]
    pub fn nested(
        buffer: &'a [u8],
        len: usize,
        limits: &'a Limits,
        budget: u64,
    ) -> Result<Option<(Self, u32)>> {
        if len == 0 {
            return Ok(None);
        }
        let verifier = Self { reader: Reader::new(&buffer[..len.min(REACH)]), buffer, limits, budget };
        verifier.root(0, None).map(|root| Some((verifier, root)))
    }

    /// Rewords `error` for a buffer of over 2 GiB, where what seems damaged may only lie beyond this verifier's reach.
    #[cold]
    pub(crate) fn unless_beyond_reach(&self, error: Error) -> Error {
        if self.buffer.len() <= REACH || error.kind() != ErrorKind::Malformed {
            return error;
        }
        let cause = "the FlatBuffer is damaged, or goes on past 2 GiB, where it can only be read in place";
        error.caused_by(Error::new(ErrorKind::SizeLimit, cause))
    }

    /// Where the root table lies, if its offset is at `at`: 4 after a size prefix, or else 0.
    ///
    /// A buffer may lack the identifier, as those of the official builders do unless they are asked
    /// for it. Text in its place that is another identifier is an error.
    #[inline(always)]
    pub fn root(&self, at: u32, identifier: Option<[u8; 4]>) -> Result<u32> {
        if self.reader.slice(at, 12).is_err() {
            return Err(too_short(at));
        }
        if let Some(expected) = identifier {
            let found = self.reader.bytes(at + 4)?;
            if found != expected && found.iter().all(|byte| (b' '..=b'~').contains(byte)) {
                return Err(wrong_identifier(at + 4, found, expected));
            }
        }
        Ok(self.reader.follow(at)?)
    }

    /// As [`Verifier::root`], for the whole buffer. With `framed`, it is one size-prefixed record.
    #[inline(always)]
    pub fn root_table(&self, framed: bool, identifier: Option<[u8; 4]>) -> Result<u32> {
        if framed {
            let (size, len) = (u32::from_le_bytes(self.reader.bytes(0)?), self.reader.len() - 4);
            if size as usize != len {
                return Err(Error::malformed(
                    0,
                    format_args!("the size prefix says {size} bytes, but {len} follow"),
                ));
            }
            self.limits.check_size(len)?;
        }
        self.root(if framed { 4 } else { 0 }, identifier)
    }

    /// The table at `at`, if `levels` allows one more.
    #[inline(always)]
    pub fn table(&mut self, at: u32, levels: u32) -> Result<Table<'a>> {
        if levels == 0 {
            return Err(self.limits.too_many_tables().at(at));
        }
        let table = self.reader.table(at)?;
        // A slot costs the work of a test. Charging less than its two bytes leaves room for a
        // wide, sparse table, whose long vtable is rightly shared.
        self.charge(at, 8 + table.slots() as u64 / 2)?;
        Ok(table)
    }

    #[inline(always)]
    pub fn vector(&mut self, at: u32, size: u32) -> Result<Vector> {
        let vector = self.reader.vector(at, size)?;
        self.charge(at, 4 + u64::from(vector.len) * u64::from(size))?;
        Ok(vector)
    }

    pub fn vector64(&mut self, at: u32, size: u32) -> Result<Vector> {
        let vector = self.reader.vector64(at, size)?;
        self.charge(at, 8 + u64::from(vector.len) * u64::from(size))?;
        Ok(vector)
    }

    /// The bytes of the string at `at`, which are valid UTF-8.
    #[inline(always)]
    pub fn string<I: Isa>(&mut self, isa: I, at: u32) -> Result<Range<u32>> {
        let range = self.string_in_place(isa, at)?;
        self.charge(at, range.len() as u64 - scan_cost(range.len())).map(|()| range)
    }

    /// As [`Verifier::string`], for one that is not going to be copied.
    #[inline(always)]
    pub fn string_in_place<I: Isa>(&mut self, isa: I, at: u32) -> Result<Range<u32>> {
        let range = self.reader.string(at)?;
        let text = Window::new(self.buffer, range.clone());
        self.charge(at, 2 + scan_cost(text.len()))?;
        if text.is_utf8(isa) { Ok(range) } else { Err(Error::not_utf8(range.start, text.bytes())) }
    }

    /// As [`Verifier::string`], if the offset of a valid string is at `at` and the buffer is padded.
    /// Otherwise it leaves it to that method to say what is wrong.
    #[inline(always)]
    pub fn quick_string<I: Isa>(&mut self, isa: I, at: u32) -> Option<Range<u32>> {
        let range = self.reader.string(self.reader.follow(at).ok()?).ok()?;
        let text = Window::padded(self.buffer, range.start, range.end - range.start)?;
        if !text.is_utf8(isa) {
            return None;
        }
        self.spend(2 + text.len() as u64).and(Some(range))
    }

    /// As [`Verifier::quick_string`], for one that is not going to be copied. The buffer need not be padded.
    #[inline(always)]
    pub fn is_string<I: Isa>(&mut self, isa: I, at: u32) -> bool {
        let Ok(range) = self.reader.follow(at).and_then(|at| self.reader.string(at)) else { return false };
        let text = Window::new(self.buffer, range);
        text.is_utf8(isa) && self.spend(2 + scan_cost(text.len())).is_some()
    }

    #[inline(always)]
    fn spend(&mut self, bytes: u64) -> Option<()> {
        self.budget = self.budget.checked_sub(bytes)?;
        Some(())
    }

    /// Counts `bytes` of work that the data at `at` causes.
    #[inline(always)]
    pub fn charge(&mut self, at: u32, bytes: u64) -> Result<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| self.limits.too_much_work().at(at))?;
        Ok(())
    }
}

#[cold]
pub(crate) fn too_short(at: u32) -> Error {
    Error::malformed(at, "the input is too short for a FlatBuffer, which has at least 12 bytes")
}

#[cold]
fn wrong_identifier(at: u32, found: [u8; 4], expected: [u8; 4]) -> Error {
    let (found, expected) = (Excerpt(&found), Excerpt(&expected));
    Error::malformed(
        at,
        format_args!("the file identifier is \"{found}\", but the schema's is \"{expected}\""),
    )
}
