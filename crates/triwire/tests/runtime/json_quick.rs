//! The quick methods of the JSON reader, against the full ones and serde_json.

use std::fmt::Debug;

use triwire::internal::Result;
use triwire::internal::json::{Float, Fragment, Reader};
use triwire::internal::mem::window::{PADDING, Window};
use triwire::internal::simd::{BLOCK, Baseline, Isa};

use crate::json_numbers::random_decimal;
use crate::support::*;

/// What `read` takes from the start of `text` in `buffer`, and where it stops.
fn taken<T>(
    text: &[u8],
    buffer: &[u8],
    relaxed: bool,
    read: impl Fn(&mut Reader<'_>) -> Option<T>,
) -> Option<(T, u32)> {
    let mut reader = Reader::new(Baseline, buffer, text.len() as u32, relaxed).ok()?;
    let value = read(&mut reader);
    value.map(|value| (value, reader.position()))
}

/// As [`taken`], with padding. A method that gives nothing must not move.
fn quickly<T>(text: &[u8], relaxed: bool, quick: impl Fn(&mut Reader<'_>) -> Option<T>) -> Option<(T, u32)> {
    taken(text, &padded(text), relaxed, |reader| {
        let value = quick(reader);
        assert!(value.is_some() || reader.position() == 0, "{}", text.escape_ascii());
        value
    })
}

/// Whether `quick` takes anything. The full method gets too little text to call on the quick one.
fn agrees<T: PartialEq + Debug>(
    text: &[u8],
    quick: impl Fn(&mut Reader<'_>) -> Option<T>,
    full: impl Fn(&mut Reader<'_>) -> Result<T>,
) -> bool {
    assert!(text.len() < PADDING && taken(text, text, STRICT, &quick).is_none());
    let found = [STRICT, RELAXED].map(|relaxed| {
        let Some(found) = quickly(text, relaxed, &quick) else { return false };
        assert_eq!(
            Some(found),
            taken(text, text, relaxed, |from| full(from).ok()),
            "{}",
            text.escape_ascii()
        );
        true
    });
    found == [true; 2]
}

/// Each of `words` before something that may or may not end it, whole and damaged.
fn variants(words: impl IntoIterator<Item = String>) -> Vec<Vec<u8>> {
    let (mut rng, mut texts) = (rng(), Vec::new());
    for word in words {
        let text = word.clone() + rng.choice([",1", "}", "]", " 2", "\"", ".", "e1", "x", "0", "-"]).unwrap();
        texts.push(damage(&mut rng, text.as_bytes(), b"0019-+.eE\" ,\\\0/:"));
        texts.extend([word, text].map(String::into_bytes));
    }
    texts
}

#[test]
fn integers_agree_with_the_full_method() {
    let ranges = [
        (0, 255),
        (-128, 127),
        (i32::MIN.into(), i32::MAX as u64),
        (0, u64::MAX),
        (i64::MIN, i64::MAX as u64),
    ];
    let wide = (16..36).flat_map(|len| ["9".repeat(len), format!("1{}", "0".repeat(len)), "0".repeat(len)]);
    let sizes = integers().into_iter().take(400).map(|size| size.to_string()).chain(wide);
    let spell = |size| [format!("-{size}"), format!("\"{size}\""), format!("\"-{size}\""), size];
    for text in variants(sizes.chain(["18446744073709551616".into()]).flat_map(spell)) {
        let plain = str::from_utf8(&text).ok().and_then(|text| text.parse::<i128>().ok());
        let plain = plain.filter(|value| value.to_string().as_bytes() == text);
        for (min, max) in ranges {
            each_isa!(|isa| {
                let found = agrees(
                    &text,
                    |from| from.quick_integer(isa, min, max),
                    |from| from.integer(isa, min, max),
                );
                assert!(plain.is_none_or(|value| found == (min.into()..=max.into()).contains(&value)));
            });
        }
    }
}

fn float_agrees<F: Float>(isa: impl Isa, text: &[u8]) -> bool {
    let bits = |value: F| value.into().to_bits();
    agrees(text, |from| from.quick_float(isa).map(bits), |from| from.float(isa).map(bits))
}

#[test]
fn floats_agree_with_the_full_method() {
    let mut rng = rng();
    let edges = "0 -0 -0.0 1. .5 01.5 9007199254740992 9007199254740993 16777217 0.0000000000000001 \
                 18446744073709551615 18446744073709551615.5 999.9999999999999999 9999.9999999999999999";
    let texts = variants((0..3000).map(|_| random_decimal(&mut rng)).chain(edges.split(' ').map(Into::into)));
    each_isa!(|isa| {
        assert!(texts.iter().filter(|text| float_agrees::<f64>(isa, text)).count() > 500);
        assert!(texts.iter().filter(|text| float_agrees::<f32>(isa, text)).count() > 500);
    });
}

#[test]
fn long_decimals_round_as_the_standard_library_does() {
    let (mut rng, mut taken) = (rng(), 0);
    for round in 0..20_000 {
        // Every other one lies at, or next to, the middle between two doubles.
        let (tie, shift) = (rng.u64(1 << 53..1 << 54) | 1, rng.u32(..3));
        let (digits, places) = match round % 2 {
            0 => (rng.u64(1 << 53..10u64.pow(18)), rng.usize(1..16)),
            _ => (tie * 5u64.pow(shift) * 10 + rng.u64(..3) - 1, shift as usize + 1),
        };
        let mut text = digits.to_string();
        text.insert(text.len() - places, '.');
        if let Some((value, _)) =
            quickly(text.as_bytes(), STRICT, |from| from.quick_float::<_, f64>(Baseline))
        {
            assert_eq!(value, text.parse::<f64>().unwrap(), "{text}");
            taken += 1;
        }
    }
    assert!(taken > 10_000, "{taken}");
}

#[test]
fn decimals_of_every_length_round_as_the_standard_library_does() {
    let (mut rng, mut taken) = (rng(), 0);
    for _ in 0..40_000 {
        let (digits, places) = (rng.u64(..) >> rng.u32(..64), rng.usize(1..22));
        let mut text = format!("{digits:00$}", places + 1);
        text.insert(text.len() - places, '.');
        each_isa!(|isa| {
            if let Some((value, _)) = quickly(text.as_bytes(), STRICT, |from| from.quick_float::<_, f64>(isa))
            {
                assert_eq!(value, text.parse::<f64>().unwrap(), "{text}");
                taken += 1;
            }
        });
    }
    assert!(taken > 60_000, "{taken}");
}

#[test]
fn bools_agree_with_the_full_method() {
    let found = |text: &[u8]| agrees(text, |from| from.quick_bool(), |from| from.bool());
    for word in ["true,", "false,"] {
        for (place, byte) in (0..word.len()).flat_map(|place| (0..128).map(move |byte| (place, byte))) {
            let mut text = word.as_bytes().to_vec();
            text[place] = byte;
            let ends = !(byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte));
            assert_eq!(found(&text), if place + 1 == word.len() { ends } else { text == word.as_bytes() });
        }
    }
    assert!(!found(b" true"));
}

#[test]
fn strings_are_taken_if_serde_json_can_borrow_them() {
    let mut rng = rng();
    let contents = (0..1000)
        .map(|round| if round < 140 { "a".repeat(round) } else { random_text(&mut rng, round % 90) });
    for text in variants(contents.map(|content| serde_json::to_string(&content).unwrap())) {
        let borrowed =
            serde_json::Deserializer::from_slice(&text).into_iter::<&str>().next().and_then(|read| read.ok());
        let expected = borrowed.filter(|_| text[0] == b'"' && str::from_utf8(&text).is_ok());
        each_isa!(|isa| {
            let read = |from: &mut Reader<'_>| {
                from.quick_string(isa).map(|range| Window::new(from.buffer(), range).bytes().to_vec())
            };
            let expected = expected.map(|content| (content.into(), content.len() as u32 + 2));
            assert_eq!(quickly(&text, STRICT, read), expected, "{}", text.escape_ascii());
            if text.len() < PADDING {
                agrees(&text, read, |from| {
                    let mut unescaped = Vec::new();
                    Ok(from.string(isa, &mut unescaped)?.window(from.buffer(), &unescaped).bytes().to_vec())
                });
            }
        });
    }
}

#[test]
fn a_choice_is_the_one_that_the_text_starts_with() {
    let names: [String; BLOCK - 2] = std::array::from_fn(|len| format!("\"{}\"", "n".repeat(len)));
    let choices: [Fragment; BLOCK] = std::array::from_fn(|index| {
        index.checked_sub(2).map_or(Fragment::NONE, |index| Fragment::new(names[index].as_bytes()).unwrap())
    });
    for text in variants(names.iter().cycle().take(300).cloned()).into_iter().filter(|text| text.is_ascii()) {
        let position = names.iter().position(|name| text.starts_with(name.as_bytes()));
        let expected = position.map(|position| (position + 2, names[position].len() as u32));
        each_isa!(|isa| {
            let read = |from: &mut Reader<'_>| from.quick_choice(isa, &choices);
            assert_eq!(quickly(&text, STRICT, read), expected);
            assert_eq!(taken(&text, &text, STRICT, read), expected.filter(|_| text.len() >= BLOCK));
        });
    }
}

#[test]
fn single_bytes_are_seen_without_passing_over_space() {
    for text in [&b""[..], b",", b" ,", b"],"] {
        for buffer in [text, &padded(text)] {
            assert_eq!(
                taken(text, buffer, STRICT, |from| Some(from.quick_peek())),
                Some((padded(text)[0], 0))
            );
        }
    }
}
