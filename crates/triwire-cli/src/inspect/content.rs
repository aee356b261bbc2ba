//! Unwraps the input until a format fits.

use std::cell::Cell;
use std::io::{self, Read};

use super::anatomy::{Fit, Specimen, WireFormat, fit, recognise};
use triwire::ErrorKind;
use triwire::internal::mem::growth;
use triwire_dynamic::{Error, Limits, MessageType, Options, decompressed_limit};

use super::wrapper::Wrapper;
use crate::flags::ReadingFlags;
use crate::io::{Compression, compression};

/// A gzip file can hold itself.
const MOST_WRAPPERS: usize = 8;

/// What the input holds.
pub struct Content {
    /// The outermost first, each with its size.
    pub wrappers: Vec<(Wrapper, usize)>,
    pub bytes: Vec<u8>,
    pub format: Option<(WireFormat, Fit)>,
    /// Why a decompressor gave no more.
    pub fault: Option<String>,
}

impl Content {
    fn wrapped(mut self, wrapper: Wrapper, size: usize) -> Self {
        self.wrappers.insert(0, (wrapper, size));
        self
    }

    pub fn is_compressed(&self) -> bool {
        self.wrappers.iter().any(|(wrapper, _)| matches!(wrapper, Wrapper::Compressed(_)))
    }

    /// Nothing decompresses by chance, so that counts for as much as a perfect fit.
    fn likelihood(&self) -> Option<Fit> {
        if self.is_compressed() { Some(Fit::Whole) } else { self.format.map(|(_, fit)| fit) }
    }
}

/// What is known of the input before it is looked at.
pub struct Search<'a> {
    pub ty: Option<&'a MessageType>,
    pub options: Options,
    /// The format that the user has named.
    pub given: Option<WireFormat>,
    /// The format that the file's name or the schema suggests.
    pub expected: Option<WireFormat>,
    /// The most that the input may decompress to.
    pub allowance: u64,
    /// All wrappers draw on the one allowance, so that their ratios do not multiply.
    decompressed: Cell<u64>,
    decompress: Option<Compression>,
    limits: Limits,
}

impl<'a> Search<'a> {
    pub fn new(
        ty: Option<&'a MessageType>,
        flags: &ReadingFlags,
        given: Option<WireFormat>,
        expected: Option<WireFormat>,
        size: usize,
    ) -> Self {
        let (options, limits, decompress) =
            (flags.options().ignore_unknown(true), flags.limits(), flags.decompress);
        let allowance = decompressed_limit(&limits, size as u64);
        Self { ty, options, given, expected, allowance, decompressed: Cell::new(0), decompress, limits }
    }

    pub fn specimen(&self, bytes: &'a [u8]) -> Specimen<'a> {
        Specimen { bytes, ty: self.ty, options: self.options }
    }

    pub fn open(&self, bytes: Vec<u8>) -> Result<Content, Error> {
        self.unwrap(bytes, 0)
    }

    fn unwrap(&self, bytes: Vec<u8>, depth: usize) -> Result<Content, Error> {
        if depth == MOST_WRAPPERS {
            return Ok(self.bare(bytes));
        }
        let named = self.decompress.filter(|&method| depth == 0 || method == Compression::None);
        match named.unwrap_or_else(|| Compression::of(&bytes)) {
            Compression::None => self.unwrap_text(bytes, depth),
            method => self.unwrap_compressed(bytes, method, depth),
        }
    }

    /// Text can be hex or Base64 by chance, so it is decoded only if that gives no worse a fit.
    fn unwrap_text(&self, bytes: Vec<u8>, depth: usize) -> Result<Content, Error> {
        let (size, inner) =
            (bytes.len(), Wrapper::TEXTUAL.map(|wrapper| Some((wrapper, wrapper.decode_text(&bytes)?))));
        let mut readings = vec![self.bare(bytes)];
        for (wrapper, decoded) in inner.into_iter().flatten().rev() {
            let content = self.unwrap(decoded, depth + 1)?.wrapped(wrapper, size);
            readings.extend(content.likelihood().map(|_| content));
        }
        Ok(readings.into_iter().max_by_key(Content::likelihood).expect("the bare bytes are one reading"))
    }

    fn unwrap_compressed(&self, bytes: Vec<u8>, method: Compression, depth: usize) -> Result<Content, Error> {
        let (room, mut inner) = (self.allowance - self.decompressed.get(), Vec::new());
        let outcome = self.decompress(method, &bytes, room.min(i32::MAX as u64) + 1, &mut inner);
        if inner.len() as u64 > room {
            let cause = format!("the input decompresses past the limit of {} bytes", self.allowance);
            return Err(Error::new(ErrorKind::ExpansionLimit, cause));
        }
        self.limits.check_size(inner.len())?;
        self.decompressed.set(self.decompressed.get() + inner.len() as u64);
        let fault =
            outcome.err().map(|error| format!("the {} data is cut short or damaged: {error}", method.name()));
        if inner.is_empty() && fault.is_some() {
            // A binary message can start like compressed data.
            let bare = self.bare(bytes);
            return Ok(if bare.likelihood() == Some(Fit::Whole) {
                bare
            } else {
                Content { format: None, fault, ..bare }
            });
        }
        let content = self.unwrap(inner, depth + 1)?.wrapped(Wrapper::Compressed(method), bytes.len());
        Ok(Content { fault: fault.or(content.fault), ..content })
    }

    /// Appends all that comes out before a fault.
    fn decompress(&self, method: Compression, bytes: &[u8], most: u64, out: &mut Vec<u8>) -> io::Result<()> {
        const PART: usize = 256 << 10;
        let mut input = method.decoder(bytes, compression::window_log(&self.limits))?.take(most);
        loop {
            growth::reserve(out, PART + 1);
            if input.by_ref().take(PART as u64).read_to_end(out)? < PART {
                return Ok(());
            }
        }
    }

    fn bare(&self, bytes: Vec<u8>) -> Content {
        let format = match self.given {
            Some(given) => Some((given, fit(self.specimen(&bytes), given))),
            None => recognise(self.specimen(&bytes), self.expected),
        };
        Content { wrappers: Vec::new(), bytes, format, fault: None }
    }
}
