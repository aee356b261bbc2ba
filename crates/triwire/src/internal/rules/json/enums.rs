//! Enum values: names, numbers, and the names of flags with spaces between them.

use alloc::vec::Vec;

use crate::internal::json::{Reader, Writer, parse_integer};
use crate::internal::rules::Scalar;
use crate::internal::rules::spelling::suggest;
use crate::internal::simd::Baseline;
use crate::{Error, Excerpt, JsonStyle, Result};

/// What the rules need to know of an enum.
pub trait EnumType {
    fn full_name(&self) -> &str;

    /// The names and their words, in the order of declaration.
    fn values(&self) -> impl Iterator<Item = (&str, u64)> + Clone;

    fn word_of(&self, name: &[u8]) -> Option<u64>;

    /// The first name that `word` has.
    fn name_of(&self, word: u64) -> Option<&str>;

    /// Whether a number that it does not declare is unknown data.
    fn is_closed(&self) -> bool;

    fn is_bit_flags(&self) -> bool;

    /// Whether it is `google.protobuf.NullValue`.
    fn is_null(&self) -> bool;

    /// Whether Protobuf knows it as an enum and not as a bare integer.
    fn is_named_in_proto(&self) -> bool;
}

/// Reads a value in any spelling. The result is `None` for an unknown one that is ignored. An unknown one that is
/// an error has been passed over too, so that a caller can still go on after it.
pub fn read(
    input: &mut Reader<'_>,
    ty: &impl EnumType,
    scalar: Scalar,
    ignore_unknown: bool,
) -> Result<Option<u64>> {
    let (first, start, is_flatc) = (input.peek(), *input, input.relaxed);
    if ty.is_null() && !is_flatc && input.eat_null() {
        return Ok(Some(0));
    }
    let unknown = |error: &dyn Fn() -> Error| {
        if ignore_unknown { Ok(None) } else { Err(error().at(start.position())) }
    };
    if input.is_quote(first) || is_flatc && (first == b'_' || first.is_ascii_alphabetic()) {
        let text = input.scalar_text("a name")?;
        // flatc lets the enum's own name come first, as in `Color.Red`.
        let word_of = |name: &[u8]| ty.word_of(name.rsplit(|&byte| is_flatc && byte == b'.').next()?);
        if let Some(word) = if ty.is_bit_flags() { combine(&text, word_of) } else { word_of(&text) } {
            return Ok(Some(word));
        }
        if parse_integer(&text, is_flatc).is_none() {
            return unknown(&|| unknown_name(ty, &text));
        }
        *input = start;
    } else if !matches!(first, b'-' | b'+' | b'0'..=b'9') {
        return Err(start.wrong_type(EXPECTED));
    }
    match input.integer(Baseline, scalar.min(), scalar.max())? {
        word if !ty.is_closed() || ty.name_of(word).is_some() => Ok(Some(word)),
        word => unknown(&|| unknown_number(ty.full_name(), word)),
    }
}

/// The value of a name, the names of flags, or a number, with no quotes around them.
pub fn parse(text: &str, ty: &impl EnumType, scalar: Scalar) -> Result<u64> {
    let (text, word_of) = (text.as_bytes(), |name: &[u8]| ty.word_of(name));
    if let Some(word) = if ty.is_bit_flags() { combine(text, word_of) } else { word_of(text) } {
        return Ok(word);
    }
    match (parse_integer(text, false), scalar.range().unwrap_or(0..=1)) {
        (None, _) => Err(unknown_name(ty, text)),
        (Some(number), range) if !range.contains(&number) => Err(Error::out_of_range(Excerpt(text), range)),
        (Some(number), _) if !ty.is_closed() || ty.name_of(number as u64).is_some() => Ok(number as u64),
        (Some(number), _) => Err(unknown_number(ty.full_name(), number as u64)),
    }
}

/// flatc lets a plain integer be given as the value of any of the schema's `enums`, as in `"Color.Red"`, or as
/// several such flags. This reads that, and returns `None` for anything else and for a value that is out of range.
#[cold]
pub fn read_as_integer(
    input: &mut Reader<'_>,
    scalar: Scalar,
    enums: impl Iterator<Item = impl EnumType> + Clone,
) -> Option<u64> {
    if !input.relaxed {
        return None;
    }
    let word_of = |text: &[u8]| {
        let (enum_name, name) = str::from_utf8(text).ok()?.rsplit_once('.')?;
        let is_meant = |full_name: &str| {
            full_name.strip_suffix(enum_name).is_some_and(|scope| scope.is_empty() || scope.ends_with('.'))
        };
        enums.clone().filter(|ty| is_meant(ty.full_name())).find_map(|ty| ty.word_of(name.as_bytes()))
    };
    let word = combine(&input.scalar_text("a name").ok()?, word_of)?;
    scalar.range()?.contains(&scalar.integer(word)).then_some(word)
}

/// The union of the flags that `text` names.
fn combine(text: &[u8], word_of: impl Fn(&[u8]) -> Option<u64>) -> Option<u64> {
    text.split(|&byte| byte == b' ').try_fold(0, |all, name| Some(all | word_of(name)?))
}

/// Writes a name, the names of flags, or else the number.
pub fn write(out: &mut Writer<'_>, ty: &impl EnumType, scalar: Scalar, word: u64, style: JsonStyle) {
    let is_named = style != JsonStyle::Proto || ty.is_named_in_proto();
    if ty.is_null() && style != JsonStyle::Flatc {
        out.value().null();
    } else if is_named && let Some(name) = ty.name_of(word) {
        out.text(name);
    } else if is_named && let Some(flags) = flag_names(ty, word) {
        out.text(&flags.join(" "));
    } else {
        write_number(out, scalar, word, style);
    }
}

pub fn write_number(out: &mut Writer<'_>, scalar: Scalar, word: u64, style: JsonStyle) {
    out.value().wide(Baseline, word, scalar.is_signed(), style == JsonStyle::Proto && scalar.size() == 8);
}

/// The names of the flags in `word`, if it has some and consists of nothing else.
pub fn flag_names(ty: &impl EnumType, word: u64) -> Option<Vec<&str>> {
    let flags = ty.values().filter(|(_, flag)| word & flag != 0);
    let is_whole =
        ty.is_bit_flags() && word != 0 && flags.clone().fold(0, |all, (_, flag)| all | flag) == word;
    is_whole.then(|| flags.map(|(name, _)| name).collect())
}

/// What an error says was expected for an enum, in JSON and text.
pub const EXPECTED: &str = "the name or the number of an enum value";

#[cold]
pub fn unknown_name(ty: &impl EnumType, name: &[u8]) -> Error {
    let (hint, name) = (suggest(name, ty.values().map(|(name, _)| name)), Excerpt(name));
    Error::unknown(format_args!("unknown enum value \"{name}\": `{}` has no such name{hint}", ty.full_name()))
}

/// The error for a number that the closed enum `name` does not declare.
#[cold]
pub fn unknown_number(name: &str, word: u64) -> Error {
    let number = word as i64;
    Error::unknown(format_args!("unknown enum value {number}: `{name}` is closed, and has no such number"))
}
