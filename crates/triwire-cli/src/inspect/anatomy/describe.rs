//! What bytes look like when no schema says what they are, and the words for it.

use std::borrow::Cow;

/// Whether it is UTF-8 with no control character but tabs and line breaks. Its last character may be cut off.
pub fn is_text(bytes: &[u8]) -> bool {
    utf8(bytes).is_some_and(|text| !text.chars().any(is_odd))
}

/// Whether it is more likely text than Protobuf. Text seldom starts with a line break, and a message often does: it
/// is the tag of a string in field 1.
pub fn is_prose(bytes: &[u8]) -> bool {
    bytes.first() != Some(&b'\n') && is_text(bytes)
}

/// As [`is_text`], but it may have a few control characters, as coloured logs do.
pub fn is_mostly_text(bytes: &[u8]) -> bool {
    utf8(bytes)
        .is_some_and(|text| 4 * text.chars().filter(|&character| is_odd(character)).count() < text.len())
}

fn is_odd(character: char) -> bool {
    character.is_control() && !matches!(character, '\t' | '\n' | '\r')
}

fn utf8(bytes: &[u8]) -> Option<&str> {
    match str::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(cut) if cut.error_len().is_none() && cut.valid_up_to() > 0 => utf8(&bytes[..cut.valid_up_to()]),
        Err(_) => None,
    }
}

pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// A little-endian number of up to 8 bytes: a float if that has an everyday size, or else an integer.
pub fn number(bytes: &[u8]) -> String {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match bytes.len() {
        4 if (1e-7..1e7).contains(&single.abs()) => format!("{single:?}"),
        8 if (1e-12..1e13).contains(&double.abs()) => format!("{double:?}"),
        4 => (bits as i32).to_string(),
        _ => (bits as i64).to_string(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, with commas between them.
pub fn listed(mut items: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    if items.next().is_some() { shown + ", ..." } else { shown }
}

/// A name from the input, short enough to repeat in every path below it.
pub fn shortened(name: &str) -> Cow<'_, str> {
    const LONGEST: usize = 48;
    let end = (name.len() > LONGEST).then(|| name.char_indices().nth(LONGEST)).flatten();
    end.map_or(name.into(), |(end, _)| format!("{}...", &name[..end]).into())
}

/// Whether a key is more likely the name of a field than data, such as an id or a date.
pub fn is_name(key: &str) -> bool {
    let is_letter = |character: char| character.is_alphabetic() || "_$@".contains(character);
    key.starts_with(is_letter) && key.chars().all(|next| is_letter(next) || next.is_numeric() || next == '-')
}
