//! Prints a FlexBuffer as JSON.

use super::reader::{Item, Reader};
use crate::internal::json::Writer;
use crate::internal::rules::json::choice::unquote_float;
use crate::internal::simd::Baseline;
use crate::{JsonStyle, Limits, Result};

/// Writes the FlexBuffer in `bytes` as one JSON value, in which maps and vectors may nest `levels`
/// deep. Each byte that is visited or written is taken from `budget`.
///
/// A blob is a string if it is UTF-8, as flatc has it, and otherwise an array of numbers. A float that is not
/// finite is a string too, except in the `plain` style, which reads it back.
pub fn to_json(
    bytes: &[u8],
    out: &mut Writer<'_>,
    style: JsonStyle,
    levels: u32,
    budget: &mut u64,
    limits: &Limits,
) -> Result<()> {
    let (mut reader, root) = Reader::open(bytes, levels, budget, limits)?;
    Printer { charged: out.out.len(), out, style }.item(&mut reader, root).map_err(|error| error.at(0))
}

struct Printer<'p, 'w> {
    out: &'p mut Writer<'w>,
    style: JsonStyle,
    /// How much of `out` has been taken from the budget, or was there before.
    charged: usize,
}

impl Printer<'_, '_> {
    fn item<'a>(&mut self, reader: &mut Reader<'a, '_>, item: Item<'a>) -> Result<()> {
        match item {
            Item::Null => self.out.out.put(*b"null"),
            Item::Bool(value) => self.out.value().bool(value),
            Item::Int(value) => self.out.value().signed(Baseline, value),
            Item::UInt(value) => self.out.value().unsigned(Baseline, value),
            Item::Float(value) if self.style == JsonStyle::Plain => {
                let start = self.out.open();
                self.out.value().float(Baseline, value, JsonStyle::Proto);
                unquote_float(self.out, start);
            }
            Item::Float(value) => self.out.value().float(Baseline, value, JsonStyle::Flatc),
            Item::Text(text) => self.out.value().string(Baseline, text.into()),
            Item::Blob(bytes) => self.blob(bytes),
            Item::Members(members) => {
                let start = self.out.open();
                reader.each(members, |reader, key, item| {
                    self.out.element().open();
                    if let Some(key) = key {
                        self.out.value().string(Baseline, key.into());
                        self.out.out.put_byte(b':');
                    }
                    self.item(reader, item)
                })?;
                self.out.close(start, if members.is_map() { b"{}" } else { b"[]" });
            }
        }
        let written = self.out.out.len();
        reader.charge(written - core::mem::replace(&mut self.charged, written))
    }

    fn blob(&mut self, bytes: &[u8]) {
        if let Ok(text) = str::from_utf8(bytes) {
            return self.out.value().string(Baseline, text.into());
        }
        let start = self.out.open();
        bytes.iter().for_each(|&byte| self.out.element().unsigned(Baseline, byte.into()));
        self.out.close(start, b"[]");
    }
}
