//! What the tests share.

use fastrand::Rng;
use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::json;
use triwire::internal::mem::window::PADDING;
use triwire::internal::simd::Baseline;

pub const LIMITS: Limits = Limits::new();
pub const STRICT: bool = false;
pub const RELAXED: bool = true;

/// Runs `$body` on `Portable` and on each instruction set of this processor, as a codec would.
macro_rules! each_isa {
    (|$isa:ident| $body:expr) => {{
        use triwire::internal::simd::{Cpu, Isa, Portable};
        let $isa = Portable;
        $body;
        for cpu in Cpu::all() {
            triwire::dispatch!(cpu, |$isa| $isa.run(|| $body));
        }
    }};
}

pub fn rng() -> Rng {
    Rng::with_seed(0x7e57)
}

pub fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| rng.u8(..)).collect()
}

/// Text with characters of every width, and those that JSON escapes.
pub fn random_text(rng: &mut Rng, characters: usize) -> String {
    let rarity = rng.u32(1..40);
    let character = |_| match rng.u32(..5 * rarity) {
        0 => rng.char('\0'..' '),
        1 => rng.choice(['"', '\\', '/', '\'', '\x7f']).unwrap(),
        2 => rng.char('\u{80}'..'\u{800}'),
        3 => rng.char('\u{800}'..'\u{10000}'),
        4 => rng.char('\u{10000}'..),
        _ => rng.alphanumeric(),
    };
    (0..characters).map(character).collect()
}

/// Both sides of each power of two and of ten, and random numbers of every width.
pub fn integers() -> Vec<u64> {
    let powers = (0..64).map(|bits| 1 << bits).chain((0..20).map(|digits| 10u64.pow(digits)));
    let mut rng = rng();
    let random = (0..2000).map(|_| rng.u64(..) >> rng.u32(..64));
    powers.flat_map(|power| [power - 1, power, power + 1]).chain([u64::MAX]).chain(random).collect()
}

/// A copy with a few bytes changed, mostly to `likely` ones, and perhaps cut short.
pub fn damage(rng: &mut Rng, bytes: &[u8], likely: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for _ in 0..rng.u32(1..3) {
        copy[rng.usize(..bytes.len())] =
            if rng.u32(..4) == 0 { rng.u8(..) } else { *rng.choice(likely).unwrap() };
    }
    if rng.u32(..8) == 0 {
        copy.truncate(rng.usize(..bytes.len()));
    }
    copy
}

/// A copy with the zeros after it that let a reader take its quick paths.
pub fn padded(bytes: &[u8]) -> Vec<u8> {
    [bytes, &[0; PADDING]].concat()
}

/// Reads all of `text` with `read`. Zeros after the text must make no difference.
pub fn read_json<T: PartialEq + std::fmt::Debug>(
    text: impl AsRef<[u8]>,
    relaxed: bool,
    read: impl Fn(&mut json::Reader<'_>) -> Result<T>,
) -> Result<T> {
    let text = text.as_ref();
    let [bare, padded] = [text, &padded(text)].map(|buffer| {
        let mut reader = json::Reader::new(Baseline, buffer, text.len() as u32, relaxed)?;
        let value = read(&mut reader)?;
        reader.end().map(|()| value)
    });
    assert_eq!(bare.as_ref().map_err(ToString::to_string), padded.as_ref().map_err(ToString::to_string));
    bare.map_err(|error| error.in_text(text))
}

pub fn write_json(write: impl FnOnce(&mut json::Writer<'_>)) -> String {
    let mut text = Vec::new();
    let mut writer = json::Writer::new(&mut text);
    write(&mut writer);
    writer.finish(&LIMITS).unwrap();
    String::from_utf8(text).unwrap()
}

/// The text of the error that `result` must be.
#[track_caller]
pub fn failure<T>(result: Result<T>) -> String {
    result.err().expect("an error").to_string()
}
