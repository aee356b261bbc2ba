//! Each kernel on each instruction set, against a loop over bytes or against std.

use triwire::internal::mem::window::{Window, chunk};
use triwire::internal::simd::{BLOCK, Cpu};

use crate::support::*;

fn mask(test: impl Fn(usize) -> bool) -> u32 {
    (0..BLOCK).map(|at| u32::from(test(at)) << at).sum()
}

#[test]
fn the_best_instruction_set_is_chosen() {
    assert_eq!(Cpu::all().last(), Some(Cpu::detect()));
    #[cfg(target_arch = "x86_64")]
    match Cpu::detect() {
        Cpu::Avx512(_) => {
            assert!(is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl"))
        }
        Cpu::Avx2(_) => assert!(is_x86_feature_detected!("bmi2") && !is_x86_feature_detected!("avx512bw")),
        Cpu::Sse2(_) => assert!(!is_x86_feature_detected!("avx512bw")),
    }
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    triwire::dispatch!(Cpu::detect(), |isa| assert_eq!(
        [isa, triwire::internal::simd::Baseline],
        [triwire::internal::simd::Neon; 2]
    ));
}

#[test]
fn masks_mark_every_byte_value_in_every_place() {
    let mut rng = rng();
    for (value, place) in (0..=255).flat_map(|value| (0..BLOCK).map(move |place| (value, place))) {
        // Neighbours near the bounds would show a borrow that crosses from byte to byte.
        let mut block = || [(); BLOCK].map(|()| *rng.choice(b"\x00\x01\x1f !\"#\\]\x7f\x80\xff").unwrap());
        let (mut a, b) = (block(), block());
        a[place] = value;
        let specials = mask(|at| matches!(a[at], ..0x20 | b'"' | b'\\'));
        let expected = (a, mask(|at| a[at] > 127), mask(|at| a[at] == b[at]), specials);
        each_isa!(|isa| {
            let (a, b) = (isa.load(&a), isa.load(&b));
            assert_eq!((isa.to_bytes(a), isa.high_bits(a), isa.equal(a, b), isa.json_specials(a)), expected);
            assert_eq!(isa.non_digits(a), mask(|at| !expected.0[at].is_ascii_digit()));
        });
    }
}

#[test]
fn short_loads_end_in_zeros() {
    let bytes: Vec<u8> = (1..=64).collect();
    for len in 0..BLOCK {
        let expected = std::array::from_fn(|at| if at < len { bytes[at] } else { 0 });
        each_isa!(|isa| assert_eq!(isa.to_bytes(isa.load_short(&bytes[..len])), expected));
    }
}

#[test]
fn septets_join_and_spread() {
    for word in integers() {
        let len = word.to_le_bytes().iter().position(|&byte| byte < 0x80).map(|last| last as u32 + 1);
        let joined =
            len.map(|len| ((0..len).map(|byte| (word >> (8 * byte) & 0x7f) << (7 * byte)).sum(), len));
        let spread = (0..8).map(|byte| (word >> (7 * byte) & 0x7f) << (8 * byte)).sum();
        each_isa!(|isa| assert_eq!(
            (isa.leading_varint(&word.to_le_bytes()), isa.spread_septets(word)),
            (joined, spread)
        ));
    }
}

#[test]
fn groups_of_septets_join_and_split() {
    let mut rng = rng();
    for _ in 0..2000 {
        let values = [(); 8].map(|()| rng.u32(..1 << 28) >> rng.u32(..=28));
        let varints = values.map(|mut rest| {
            [(); 4].map(|()| {
                let byte = (rest % 128) as u8;
                rest /= 128;
                if rest > 0 { byte + 128 } else { byte }
            })
        });
        let pairs = std::array::from_fn(|at| varints[at / 2][at % 2]);
        let order = [(); 16].map(|()| if rng.bool() { rng.u8(..16) } else { rng.u8(128..) });
        let shuffled = order.map(|at| if at < 16 { pairs[usize::from(at)] } else { 0 });
        each_isa!(|isa| {
            assert_eq!(isa.split_septets(values), varints.as_flattened());
            assert_eq!(isa.join_septets(pairs), values.map(|value| (value % (1 << 14)) as u16));
            assert_eq!(isa.shuffle(pairs, &order), shuffled);
        });
    }
}

#[test]
fn digits_are_parsed_up_to_any_other_byte() {
    let mut rng = rng();
    for count in 0..=16 {
        for stop in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
            let mut text = [(); 17].map(|()| if stop == 0 { b'9' } else { rng.u8(b'0'..=b'9') });
            text[count] = stop;
            let value = text[..count].iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
            each_isa!(|isa| assert_eq!(isa.parse_digits(text.first_chunk().unwrap()), (value, count as u32)));
        }
    }
}

#[test]
fn two_runs_of_digits_are_parsed_at_once() {
    let mut rng = rng();
    for counts in (1..=16).flat_map(|first| (0..=16).map(move |second| [first, second])) {
        let values = counts.map(|count| rng.u64(..10u64.pow(count)));
        let texts = [0, 1].map(|at| format!("{:01$}.9999999999999999", values[at], counts[at] as usize));
        let runs = [0, 1].map(|at| (texts[at].as_bytes().first_chunk().unwrap(), counts[at]));
        each_isa!(|isa| assert_eq!(isa.parse_two(runs), values));
    }
}

#[test]
fn digits_are_printed() {
    // Each group of four digits takes every value, and lies on each side of a division's step.
    let groups = (0..10_000).flat_map(|group| [group * 1_0001_0001_0001, group * 1_0000_0001_0000 + 9999]);
    for value in integers().into_iter().map(|value| value % 10u64.pow(16)).chain(groups) {
        let text: [u8; 16] = format!("{value:016}").into_bytes().try_into().unwrap();
        let nonzero = mask(|at| at < 16 && text[at] != b'0');
        each_isa!(|isa| {
            assert_eq!(isa.print_digits(value), (text, nonzero));
            assert_eq!(
                isa.print_digits_twice([value, value / 7]),
                [(text, nonzero), isa.print_digits(value / 7)]
            );
            assert_eq!(isa.print_digits_twice([0, value])[1], (text, nonzero));
        });
    }
}

/// Checks `bytes` alone, and followed by bytes that would complete a character or are wrong.
fn check_utf8(bytes: &[u8]) {
    let (valid, window) = (std::str::from_utf8(bytes).is_ok(), 0..bytes.len() as u32);
    let followed = [bytes, &[0x90; 64]].concat();
    each_isa!(|isa| {
        assert_eq!(Window::from(bytes).is_utf8(isa), valid, "{bytes:x?} on {isa:?}");
        assert_eq!(Window::new(&followed, window.clone()).is_utf8(isa), valid, "{bytes:x?} on {isa:?}");
    });
}

#[test]
fn utf8_with_every_lead_and_second_byte() {
    for (lead, second) in (0x80..=0xff).flat_map(|lead| (0x70..=0xcf).map(move |second| (lead, second))) {
        for len in 2..=4 {
            check_utf8(&[lead, second, 0x80, 0xbf][..len]);
        }
    }
}

#[test]
fn utf8_with_every_run_of_edge_bytes() {
    const EDGES: [u8; 11] = [0, 0x7f, 0x80, 0x90, 0xbf, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xff];
    for run in 0..EDGES.len().pow(4) {
        let bytes = [0, 1, 2, 3].map(|place| EDGES[run / EDGES.len().pow(place) % EDGES.len()]);
        check_utf8(&[&[b'a'; 31][run % 4..], &bytes].concat());
    }
}

#[test]
fn utf8_at_every_place_and_length() {
    let pieces = ["é".as_bytes(), "€".as_bytes(), "😀".as_bytes(), b"\x80", b"\xed\xa0\x80", b"\xf0\x9f\x98"];
    for (piece, place) in pieces.iter().flat_map(|piece| (0..70).map(move |place| (piece, place))) {
        let mut text = [b'a'; 100];
        text[place..][..piece.len()].copy_from_slice(piece);
        (place..place + 6).chain([31, 32, 33, 63, 64, 65, 96, 100]).for_each(|len| check_utf8(&text[..len]));
    }
}

#[test]
fn utf8_in_random_text() {
    let mut rng = rng();
    for round in 0..1500 {
        let text = random_text(&mut rng, 1 + round % 150);
        check_utf8(text.as_bytes());
        check_utf8(&damage(&mut rng, text.as_bytes(), b"a\x80\xbf\xc2\xe0\xf0"));
    }
}

#[test]
fn chunks_stay_within_their_slice() {
    assert_eq!(chunk(b"abc", 1), Some(b"bc"));
    assert_eq!(chunk::<2>(b"abc", 2), None);
    assert_eq!(chunk::<2>(b"abc", u32::MAX), None);
}
