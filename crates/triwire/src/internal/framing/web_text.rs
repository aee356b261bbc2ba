//! The text form of gRPC-Web, in which the whole body is Base64.

use std::io::{self, Read};
use std::vec::Vec;

use crate::Error;
use crate::internal::json::decode_base64;

/// Whether a body with this first byte is text. A frame starts with flags, and none is a letter or a byte order mark.
pub fn starts_grpc_web_text(first: u8) -> bool {
    matches!(first, b'A' | b'g' | 0xef | 0xfe | 0xff)
}

/// Decodes Base64 as it arrives. A server pads each part that it sends, and a tool may break the lines.
pub struct Base64Reader<R> {
    input: R,
    /// The digits that have arrived, and are fewer than a group of four.
    digits: Vec<u8>,
    decoded: io::Cursor<Vec<u8>>,
    /// Whether something other than Base64 follows what has been decoded.
    is_broken: bool,
}

impl<R: Read> Base64Reader<R> {
    /// For `input` in UTF-8.
    pub fn new(input: R) -> Self {
        Self { input, digits: Vec::new(), decoded: io::Cursor::default(), is_broken: false }
    }

    /// Reads once into `room`, and decodes all whole groups. Returns whether the input may have more.
    fn refill(&mut self, room: &mut [u8]) -> io::Result<bool> {
        if self.is_broken {
            let cause = Error::malformed(0, "the input starts as Base64, but does not go on so");
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        let len = self.input.read(room)?;
        self.digits.extend(room[..len].iter().filter(|byte| !byte.is_ascii_whitespace()));
        let whole = if len == 0 { self.digits.len() } else { self.digits.len() / 4 * 4 };
        self.decoded.set_position(0);
        self.decoded.get_mut().clear();
        let (digits, decoded) = (&self.digits[..whole], self.decoded.get_mut());
        let decode = |digits: &[u8], out: &mut Vec<u8>| {
            let start = out.len();
            let is_valid = digits.split(|&digit| digit == b'=').all(|part| decode_base64(part, out).is_ok());
            out.truncate(if is_valid { out.len() } else { start });
            is_valid
        };
        // The groups before a fault are handed on first, so that their records are not lost.
        self.is_broken = !decode(digits, decoded) && !digits.chunks(4).all(|group| decode(group, decoded));
        self.digits.drain(..whole);
        Ok(len > 0 || self.is_broken)
    }
}

impl<R: Read> Read for Base64Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut has_more = !out.is_empty();
        while has_more && self.decoded.position() == self.decoded.get_ref().len() as u64 {
            has_more = self.refill(out)?;
        }
        self.decoded.read(out)
    }
}
