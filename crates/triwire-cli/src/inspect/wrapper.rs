//! What data may be wrapped in.

use std::io::Read;

use triwire::internal::framing::Framing;
use triwire_schema::saved::to_utf8;

use super::anatomy::is_text;
use super::pasted::Layout;
use crate::io::Compression;

#[derive(Clone, PartialEq)]
pub enum Wrapper {
    Compressed(Compression),
    /// Base64 or hex.
    Spelled(Framing, Layout),
    Utf16,
    /// These bytes stand before the data.
    Magic(Vec<u8>),
}

impl Wrapper {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Compressed(method) => method.name(),
            Self::Spelled(framing, _) => framing.name(),
            Self::Utf16 => "utf-16",
            Self::Magic(_) => "magic",
        }
    }

    pub fn description(&self) -> String {
        match self {
            Self::Magic(mark) => {
                format!("the magic prefix \"{}\"", mark.escape_ascii().to_string().replace("\\x00", "\\0"))
            }
            _ => self.name().into(),
        }
    }
}

pub fn from_utf16(bytes: &[u8]) -> Option<Vec<u8>> {
    // This spares most input a copy.
    if !matches!(bytes, [0xfe | 0xff, ..]) {
        return None;
    }
    let mut text = Vec::new();
    to_utf8(bytes).read_to_end(&mut text).ok()?;
    (!text.is_empty() && is_text(&text)).then_some(text)
}
