//! What data may be wrapped in.

use std::io::Read;

use triwire::internal::json::decode_base64;
use triwire_schema::saved::to_utf8;

use super::anatomy::is_text;
use crate::io::Compression;

#[derive(Clone, Copy)]
pub enum Wrapper {
    Compressed(Compression),
    Hex,
    Base64,
    Utf16,
}

impl Wrapper {
    /// Those that have no mark of their own. Hex comes first, as it is valid Base64 too.
    pub const TEXTUAL: [Self; 3] = [Self::Hex, Self::Base64, Self::Utf16];

    pub fn name(self) -> &'static str {
        match self {
            Self::Compressed(method) => method.name(),
            Self::Hex => "hex",
            Self::Base64 => "base64",
            Self::Utf16 => "utf-16",
        }
    }

    /// What `bytes` stand for, if they are text of this kind.
    pub fn decode_text(self, bytes: &[u8]) -> Option<Vec<u8>> {
        let text = || str::from_utf8(bytes).ok().map(|text| text.trim_start_matches('\u{feff}').trim());
        let decoded = match self {
            Self::Compressed(_) => None,
            Self::Hex => from_hex(text()?),
            Self::Base64 => from_base64(text()?),
            Self::Utf16 => from_utf16(bytes),
        };
        decoded.filter(|decoded| !decoded.is_empty())
    }
}

/// As programs print it: `0a03`, `0a 03`, `0a:03`, `0x0a, 0x03` or `\x0a\x03`.
fn from_hex(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for word in text.split(|mark: char| mark.is_ascii_whitespace() || ",:\\".contains(mark)) {
        let digits = word.strip_prefix("0x").or(word.strip_prefix('x')).unwrap_or(word);
        let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
        for pair in pairs {
            let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
            bytes.push((high? << 4 | low?) as u8);
        }
    }
    Some(bytes)
}

fn from_base64(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let unbroken: Vec<_> = text.bytes().filter(|byte| !b"\r\n".contains(byte)).collect();
    decode_base64(&unbroken, &mut bytes).ok().map(|()| bytes)
}

fn from_utf16(bytes: &[u8]) -> Option<Vec<u8>> {
    // This spares most input a copy.
    if !matches!(bytes, [0xfe | 0xff, ..]) {
        return None;
    }
    let mut text = Vec::new();
    to_utf8(bytes).read_to_end(&mut text).ok()?;
    is_text(&text).then_some(text)
}
