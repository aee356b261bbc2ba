//! JSON text: strict, and in the relaxed dialect that flatc reads.

mod decimal;
pub mod exact;
pub mod layout;
mod literal;
mod names;
mod number;
mod quick;
mod reader;
mod string;
pub mod walk;
mod writer;

pub(crate) use literal::split_digits;
pub use literal::{is_json_number, parse_float, parse_integer};
pub use names::QuotedNames;
pub use number::{Float, float_function};
pub use reader::Reader;
pub use string::{Text, decode_base64};
pub use writer::{Value, Writer, is_misread};

use crate::internal::mem::window::low_bits;
use crate::internal::simd::BLOCK;

/// How a message is spelled in JSON. Any style serves any schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JsonStyle {
    /// ProtoJSON: lowerCamel names, 64-bit integers as strings, bytes as Base64.
    Proto,
    /// The dialect of flatc: bytes as arrays of numbers, and `x_type` beside a union `x`. Reading
    /// also takes comments, bare keys and trailing commas.
    Flatc,
    /// What a person would write: the schema's own names, and every integer as a number.
    Plain,
}

/// Short text that is known ahead of time, such as `,"name":`. It is written with one store, and
/// recognised with one comparison.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    bytes: [u8; BLOCK],
    len: u32,
    mask: u32,
}

impl Fragment {
    /// Writes nothing, and matches no JSON.
    pub const NONE: Self = Self { bytes: [0xff; BLOCK], len: 0, mask: u32::MAX };

    /// `None` if the text is too long.
    pub const fn new(text: &[u8]) -> Option<Self> {
        if text.len() >= BLOCK {
            return None;
        }
        let mut bytes = [0; BLOCK];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        Some(Self { bytes, len: text.len() as u32, mask: low_bits(text.len()) })
    }

    /// `name` between two pieces of punctuation, or [`Fragment::NONE`] if that is too long or needs an escape.
    pub(crate) const fn around(before: &[u8], name: &str, after: &[u8]) -> Self {
        let (name, mut bytes, mut at) = (name.as_bytes(), [0; BLOCK], 0);
        let len = before.len() + name.len() + after.len();
        if len >= BLOCK {
            return Self::NONE;
        }
        while at < len {
            bytes[at] = match at.checked_sub(before.len()) {
                None => before[at],
                Some(at) if at >= name.len() => after[at - name.len()],
                Some(at) if matches!(name[at], b'"' | b'\\' | ..b' ') => return Self::NONE,
                Some(at) => name[at],
            };
            at += 1;
        }
        Self { bytes, len: len as u32, mask: low_bits(len) }
    }

    #[inline(always)]
    pub(crate) const fn is_none(&self) -> bool {
        self.len == 0
    }
}
