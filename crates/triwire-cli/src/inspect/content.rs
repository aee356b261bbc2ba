//! What an input turns out to hold.

use std::ops::Range;

use triwire::internal::compression::Packing;

use super::anatomy::{Fit, WireFormat};
use super::wrapper::Wrapper;

#[derive(Default)]
pub struct Content {
    /// The outermost first, each with its size.
    pub wrappers: Vec<(Wrapper, usize)>,
    pub bytes: Vec<u8>,
    /// See [`Specimen`](super::anatomy::Specimen) for these two.
    pub decoded: Vec<Range<u32>>,
    pub newline: usize,
    pub format: Option<(WireFormat, Fit)>,
    /// The bytes are of a kind that another program must unpack.
    pub packing: Option<&'static Packing>,
    /// Why a decompressor or a decoder gave no more.
    pub fault: Option<String>,
}

impl Content {
    pub fn wrapped(mut self, wrapper: Wrapper, size: usize) -> Self {
        self.wrappers.insert(0, (wrapper, size));
        self
    }

    pub fn fit(&self) -> Option<Fit> {
        self.format.map(|(_, fit)| fit)
    }

    pub fn is_compressed(&self) -> bool {
        self.wrappers.iter().any(|(wrapper, _)| matches!(wrapper, Wrapper::Compressed(_)))
    }

    /// Nothing decompresses by chance, so that counts for as much as a perfect fit.
    pub fn likelihood(&self) -> Option<Fit> {
        if self.is_compressed() || self.packing.is_some() { Some(Fit::Whole) } else { self.fit() }
    }
}

/// The length of the line end at the end of `bytes`, or 0.
pub fn newline_len(bytes: &[u8]) -> usize {
    match bytes {
        [.., b'\r', b'\n'] => 2,
        [.., b'\n'] => 1,
        _ => 0,
    }
}
