//! The special forms of a Timestamp, a Duration, a FieldMask and a Value.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crate::internal::json::{Reader, Writer, split_digits};
use crate::internal::simd::Baseline;
use crate::{Error, Excerpt, Result};

/// From 0001-01-01T00:00:00Z to 9999-12-31T23:59:59Z.
const TIMESTAMPS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
/// Ten thousand years.
const LONGEST_DURATION: u64 = 315_576_000_000;
/// The length of `2024-05-01T12:00:00`.
const WHOLE_SECONDS: usize = 19;
const BILLION: u32 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The calendar repeats every 400 years. Years here start in March, so that a leap day comes last.
const DAYS_IN_ERA: i64 = 146_097;
const MARCH_OF_YEAR_0: i64 = -719_468;

pub const EXPECTED_TIMESTAMP: &str = "an RFC 3339 time such as \"2024-05-01T12:00:00Z\"";
pub const EXPECTED_DURATION: &str = "a duration such as \"1.5s\"";

/// Reads the seconds and the nanoseconds of a Timestamp.
pub fn read_timestamp(input: &mut Reader<'_>) -> Result<(i64, i32)> {
    if input.exact {
        // A Timestamp has no place for an offset.
        let parse =
            |text: &[u8]| parse_timestamp(text).filter(|_| text.ends_with(b"Z") || text.ends_with(b"00:00"));
        return read_parsed(
            input,
            parse,
            "an RFC 3339 time in UTC, as the schema's mark `triwire_exact` demands",
        );
    }
    read_parsed(input, parse_timestamp, EXPECTED_TIMESTAMP)
}

/// Reads the seconds and the nanoseconds of a Duration.
pub fn read_duration(input: &mut Reader<'_>) -> Result<(i64, i32)> {
    read_parsed(input, parse_duration, EXPECTED_DURATION)
}

/// Reads a FieldMask, and gives each of its paths to `push`.
pub fn read_field_mask(input: &mut Reader<'_>, mut push: impl FnMut(String)) -> Result<()> {
    let parse = |text: &[u8]| {
        let mut paths = str::from_utf8(text).ok()?.split(',').filter(|path| !path.is_empty());
        paths.try_for_each(|path| parse_path(path).map(&mut push))
    };
    read_parsed(input, parse, "paths in lowerCamel, with commas between")
}

fn read_parsed<T>(input: &mut Reader<'_>, parse: impl FnOnce(&[u8]) -> Option<T>, form: &str) -> Result<T> {
    let (start, mut unescaped) = (*input, Vec::new());
    let text = input.string(Baseline, &mut unescaped)?;
    input.check_text_since(start.position())?;
    parse(text.window(input.buffer(), &unescaped).bytes()).ok_or_else(|| start.wrong_type(form))
}

/// The position of the field of a Value that holds the JSON value which comes next.
#[inline]
pub fn value_member(input: &mut Reader<'_>) -> Result<usize> {
    Ok(match input.peek() {
        b'n' => VALUE_NULL,
        b'-' | b'0'..=b'9' => VALUE_NUMBER,
        b'"' => 2,
        b't' | b'f' => 3,
        b'{' => 4,
        b'[' => 5,
        _ => return Err(input.unexpected("a value")),
    })
}

/// The positions of the fields of a Value that hold null and a number.
pub const VALUE_NULL: usize = 0;
pub const VALUE_NUMBER: usize = 1;

/// Fails for the number of a Value if it would be printed as a string, and so be read back as one.
#[inline]
pub fn check_value_number(number: f64) -> Result<()> {
    if number.is_finite() {
        Ok(())
    } else {
        Err(Error::invalid("a Value that is NaN or infinite has no JSON form"))
    }
}

#[cold]
pub fn empty_value() -> Error {
    Error::invalid("a Value that holds nothing has no JSON form")
}

pub fn write_timestamp(out: &mut Writer<'_>, seconds: i64, nanos: i32) -> Result<()> {
    let (text, len) =
        quoted_timestamp(seconds, nanos).ok_or_else(|| out_of_range(seconds, nanos, "Timestamp"))?;
    out.out.put_first(text, len);
    Ok(())
}

pub fn write_duration(out: &mut Writer<'_>, seconds: i64, nanos: i32) -> Result<()> {
    out.text(&format_duration(seconds, nanos).ok_or_else(|| out_of_range(seconds, nanos, "Duration"))?);
    Ok(())
}

fn out_of_range(seconds: i64, nanos: i32, name: &str) -> Error {
    Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for a google.protobuf.{name}"))
}

pub fn write_field_mask<'a>(out: &mut Writer<'_>, paths: impl Iterator<Item = &'a [u8]>) -> Result<()> {
    let camel = |path| {
        let camel = str::from_utf8(path).ok().and_then(format_path).filter(|camel| !camel.is_empty());
        camel.ok_or_else(|| {
            let path = Excerpt(path);
            Error::invalid(format_args!("the path \"{path}\" has no lowerCamel form that reads back"))
        })
    };
    out.text(&paths.map(camel).collect::<Result<Vec<_>>>()?.join(","));
    Ok(())
}

/// `None` if it is out of range.
pub fn format_timestamp(seconds: i64, nanos: i32) -> Option<String> {
    let (text, len) = quoted_timestamp(seconds, nanos)?;
    Some(text[1..len - 1].iter().copied().map(char::from).collect())
}

/// The text in quotes, and its length.
pub fn quoted_timestamp(seconds: i64, nanos: i32) -> Option<([u8; 32], usize)> {
    let nanos =
        u32::try_from(nanos).ok().filter(|&nanos| nanos < BILLION && TIMESTAMPS.contains(&seconds))?;
    let ((year, month, day), time) = (date(seconds.div_euclid(DAY)), seconds.rem_euclid(DAY));
    let mut text = *b"\"0000-00-00T00:00:00.000000000Z\"";
    let mut print = |at: usize, len: usize, mut value: u32| {
        for digit in text[at..at + len].iter_mut().rev() {
            (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
        }
    };
    print(1, 4, year as u32);
    for (at, value) in [(6, month), (9, day), (12, time / 3600), (15, time / 60 % 60), (18, time % 60)] {
        print(at, 2, value as u32);
    }
    print(21, 9, nanos);
    let end = 1 + WHOLE_SECONDS + fraction_len(nanos);
    text[end..end + 2].copy_from_slice(b"Z\"");
    Some((text, end + 2))
}

/// RFC 3339, with upper-case letters.
pub fn parse_timestamp(text: &[u8]) -> Option<(i64, i32)> {
    let (&[c0, c1, y0, y1, b'-', m0, m1, b'-', d0, d1, b'T', h0, h1, b':', i0, i1, b':', s0, s1], rest) =
        text.split_first_chunk::<WHOLE_SECONDS>()?
    else {
        return None;
    };
    let (year, month, day) =
        (100 * pair(c0, c1, 99)? + pair(y0, y1, 99)?, pair(m0, m1, 12)?, pair(d0, d1, 31)?);
    let time = 3600 * pair(h0, h1, 23)? + 60 * pair(i0, i1, 59)? + pair(s0, s1, 59)?;
    let (nanos, zone) = split_nanos(rest)?;
    let ahead = match *zone {
        [b'Z'] => 0,
        [sign @ (b'+' | b'-'), h0, h1, b':', i0, i1] => {
            (3600 * pair(h0, h1, 23)? + 60 * pair(i0, i1, 59)?) * if sign == b'+' { 1 } else { -1 }
        }
        _ => return None,
    };
    let days = days_since_1970(year, month, day);
    let (exists, seconds) =
        (month > 0 && ((1..=28).contains(&day) || date(days).2 == day), days * DAY + time - ahead);
    (exists && TIMESTAMPS.contains(&seconds)).then_some((seconds, nanos))
}

/// Whether a Timestamp that is read from `text` is printed as the very same text.
#[inline]
pub fn is_printed_timestamp(text: &[u8]) -> bool {
    text.ends_with(b"Z")
        && parse_timestamp(text)
            .is_some_and(|(_, nanos)| text.len() == WHOLE_SECONDS + fraction_len(nanos as u32) + 1)
}

/// `None` if it is out of range, or if its parts differ in sign.
pub fn format_duration(seconds: i64, nanos: i32) -> Option<String> {
    let in_range = seconds.unsigned_abs() <= LONGEST_DURATION && nanos.unsigned_abs() < BILLION;
    let sign = if seconds < 0 || nanos < 0 { "-" } else { "" };
    (in_range && seconds.signum() * i64::from(nanos.signum()) >= 0)
        .then(|| format!("{sign}{}{}s", seconds.abs(), fraction(nanos.unsigned_abs())))
}

pub fn parse_duration(text: &[u8]) -> Option<(i64, i32)> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |text| (-1, text));
    let (digits, rest) = split_digits(text);
    let (nanos, b"s") = split_nanos(rest)? else { return None };
    let seconds = number(digits).filter(|&seconds| seconds as u64 <= LONGEST_DURATION)?;
    Some((seconds * i64::from(sign), nanos * sign))
}

/// A path in lowerCamel. `None` if it would not read back the same.
pub fn format_path(path: &str) -> Option<String> {
    let mut words = path.split('_');
    let mut camel = String::from(words.next()?);
    for word in words {
        let (first, rest) = word.split_at_checked(1)?;
        camel += &(first.to_ascii_uppercase() + rest);
    }
    (!path.contains(',') && parse_path(&camel)? == path).then_some(camel)
}

pub fn parse_path(camel: &str) -> Option<String> {
    let snake = |letter: char| {
        letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    };
    (!camel.contains('_')).then(|| camel.chars().flat_map(snake).collect())
}

fn fraction(nanos: u32) -> String {
    let mut text = format!(".{nanos:09}");
    text.truncate(fraction_len(nanos));
    text
}

/// The length of the point and the digits after it.
fn fraction_len(nanos: u32) -> usize {
    match nanos {
        0 => 0,
        _ if nanos.is_multiple_of(1_000_000) => 4,
        _ if nanos.is_multiple_of(1000) => 7,
        _ => 10,
    }
}

fn split_nanos(text: &[u8]) -> Option<(i32, &[u8])> {
    let Some(text) = text.strip_prefix(b".") else { return Some((0, text)) };
    let (digits, rest) = split_digits(text);
    let missing = 9usize.checked_sub(digits.len())?;
    Some((number(digits)? as i32 * 10i32.pow(missing as u32), rest))
}

fn number(digits: &[u8]) -> Option<i64> {
    let append = |number: i64, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// Two digits, whose value is at most `most`.
#[inline(always)]
fn pair(high: u8, low: u8, most: i64) -> Option<i64> {
    let value = 10 * i64::from(high.wrapping_sub(b'0')) + i64::from(low.wrapping_sub(b'0'));
    (low.is_ascii_digit() && value <= most).then_some(value)
}

fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    MARCH_OF_YEAR_0 + days_before(year) + (153 * month + 2) / 5 + day - 1
}

fn days_before(year: i64) -> i64 {
    365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

fn date(days_since_1970: i64) -> (i64, i64, i64) {
    let days = days_since_1970 - MARCH_OF_YEAR_0;
    let estimate = ((days + 2) * 400).div_euclid(DAYS_IN_ERA);
    let year = estimate - i64::from(days_before(estimate) > days);
    let in_year = days - days_before(year);
    let month = (5 * in_year + 2) / 153;
    let day = in_year - (153 * month + 2) / 5 + 1;
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}
