//! Text in UTF-16, as PowerShell writes it.

use std::io::{self, Read};

use super::Reader;
use super::peek::Peek;

/// Gives UTF-8 for input in either encoding.
pub fn to_utf8(input: Reader) -> io::Result<Reader> {
    let mut input = Peek::new(input);
    // With no byte order mark a zero tells, since each format starts with an ASCII character.
    let unit = match (input.byte(0)?, input.byte(1)?) {
        (Some(0xff), Some(0xfe)) | (Some(b'\t'..=b'~'), Some(0)) => u16::from_le_bytes,
        (Some(0xfe), Some(0xff)) | (Some(0), Some(b'\t'..=b'~')) => u16::from_be_bytes,
        _ => return Ok(input.rewind()),
    };
    Ok(Box::new(Utf16 {
        input: input.rewind(),
        unit,
        raw: Vec::new(),
        offset: 0,
        text: String::new(),
        at: 0,
    }))
}

struct Utf16 {
    input: Reader,
    unit: fn([u8; 2]) -> u16,
    /// Read and not yet decoded, from `offset` in the input.
    raw: Vec<u8>,
    offset: u64,
    /// Decoded, and handed on up to `at`.
    text: String,
    at: usize,
}

impl Utf16 {
    /// Decodes up to the first character that is incomplete or wrong.
    fn decode(&mut self) {
        let units = self.raw.as_chunks().0.iter().map(|pair| (self.unit)(*pair));
        self.text.clear();
        self.at = 0;
        let mut len = 0;
        for character in char::decode_utf16(units).map_while(Result::ok) {
            self.text.push(character);
            len += 2 * character.len_utf16();
        }
        self.raw.drain(..len);
        self.offset += len as u64;
    }

    fn invalid(&self) -> io::Error {
        io::Error::new(
            io::ErrorKind::InvalidData,
            format!("the text is not valid UTF-16 (byte {})", self.offset),
        )
    }
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const LONGEST_CHARACTER: usize = 4;
        while self.at == self.text.len() && !buffer.is_empty() {
            if self.raw.len() >= LONGEST_CHARACTER {
                return Err(self.invalid());
            }
            match self.input.read(buffer)? {
                0 if self.raw.is_empty() => return Ok(0),
                0 => return Err(self.invalid()),
                len => self.raw.extend_from_slice(&buffer[..len]),
            }
            self.decode();
        }
        let len = (&self.text.as_bytes()[self.at..]).read(buffer)?;
        self.at += len;
        Ok(len)
    }
}
