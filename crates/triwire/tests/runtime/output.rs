//! `Output` against a plain `Vec`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use triwire::internal::mem::output::{Output, copy_padded};
use triwire::internal::mem::window::{PADDING, Window};
use triwire::internal::simd::Baseline;

use crate::support::*;

/// The bytes that a `Room` holds.
const ROOM: usize = 160;

fn random_step(rng: &mut Rng, out: &mut Output<'_>, twin: &mut Vec<u8>) {
    let len = rng.usize(..200);
    let mut bytes = random_bytes(rng, len);
    match rng.u32(..6) {
        0 => out.put_slice(&bytes),
        1 => out.put_each(&bytes, |&byte| [byte]),
        2 => out.put_window(Baseline, bytes[..].into()),
        3 => {
            bytes.fill(0);
            assert_eq!(out.put_zeros(len), bytes);
        }
        _ => {
            bytes = vec![len as u8; len % 65];
            out.put_first([len as u8; 64], bytes.len());
        }
    }
    twin.extend(bytes);
    assert_eq!(out.written(), twin);
}

#[test]
fn only_what_is_committed_is_kept_across_growth() {
    let mut rng = rng();
    for round in 0..400 {
        let mut vec = random_bytes(&mut rng, round % 70);
        vec.reserve_exact(round % 130);
        let (before, mut twin, mut committed) = (vec.clone(), Vec::new(), 0);
        let mut out = Output::new(&mut vec);
        for _ in 0..round % 30 {
            random_step(&mut rng, &mut out, &mut twin);
            if rng.u32(..8) == 0 {
                out.commit();
                committed = twin.len();
            }
        }
        assert_eq!(vec, [&before, &twin[..committed]].concat());
    }
}

#[test]
fn windows_of_every_length_are_copied() {
    let bytes: Vec<u8> = (1..=200).collect();
    for (len, after) in (0..100).flat_map(|len| [0, 1, 31, 64].map(|after| (len, after))) {
        each_isa!(|isa| {
            let mut vec = Vec::new();
            let mut out = Output::new(&mut vec);
            out.put_window(isa, Window::new(&bytes[..3 + len + after], 3..3 + len as u32));
            assert_eq!(out.written(), &bytes[3..3 + len]);
        });
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore = "no panic can be caught")]
fn a_panic_leaves_the_vector_as_it_was() {
    let misuses: [fn(&mut Output<'_>); 7] = [
        |out| out.patch(2, [0; 2]),
        |out| out.put_first([0; 2], 3),
        |out| _ = out.room().put([0; ROOM]).put([0]).done(),
        |out| _ = out.room().put_changed([0; 2], 2, (2, 0)).done(),
        |out| _ = out.room().put_changed([0; 2], 3, (0, 0)).done(),
        |out| _ = out.put_zeros(usize::MAX),
        |out| out.put_each(&[1u8, 0], |divisor| [1 / divisor]),
    ];
    for misuse in misuses {
        let mut vec = b"kept".to_vec();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut out = Output::new(&mut vec);
            out.put(*b"new");
            misuse(&mut out);
        }));
        assert!(outcome.is_err());
        assert_eq!(vec, b"kept");
    }
}

#[test]
#[should_panic = "capacity overflow"]
fn padding_that_would_overflow_is_refused() {
    copy_padded::<{ usize::MAX }>(b"ab", &mut Vec::new());
}

#[test]
fn a_large_output_grows_by_a_quarter() {
    const MIB: usize = 1 << 20;
    let fills: [fn(&mut Vec<u8>); 2] = [
        |vec| _ = Output::new(vec).put_zeros(MIB),
        |vec| {
            vec.resize(vec.capacity(), 0);
            Output::new(vec);
        },
    ];
    for fill in fills {
        let mut vec = vec![0; 40 * MIB + MIB / 2];
        vec.truncate(40 * MIB);
        fill(&mut vec);
        assert!((50 * MIB..51 * MIB).contains(&vec.capacity()), "{}", vec.capacity());
    }
}

/// Checks that `write` appends `expected`, however little of the capacity is left.
fn check_appends(expected: &[u8], write: impl Fn(&mut Output<'_>)) {
    for before in [0, 1, 40, 41, 100, 199, 200].map(|len| vec![0xaa; len]) {
        // Stale bytes in the spare capacity show up any that are not written.
        let mut vec = vec![0xee; ROOM + 40];
        vec.clear();
        let mut out = Output::new(&mut vec);
        out.put_slice(&before);
        write(&mut out);
        out.commit();
        assert_eq!(vec, [&before, expected].concat());
    }
}

#[test]
fn slices_and_zeros_of_every_length_are_appended() {
    let bytes: Vec<u8> = (1..=200).collect();
    for len in 0..=200 {
        check_appends(&bytes[..len], |out| out.put_slice(&bytes[..len]));
        check_appends(&vec![0; len], |out| assert_eq!(out.put_zeros(len), vec![0; len]));
        check_appends(&bytes[..len], |out| out.put_zeros(len).copy_from_slice(&bytes[..len]));
    }
}

#[test]
fn a_room_counts_only_once_it_is_done() {
    check_appends(&[7; ROOM], |out| _ = out.room().put([7; ROOM - 1]).put([7]).done());
    check_appends(b"b", |out| {
        _ = out.room().put(*b"aaa");
        out.put_byte(b'b');
    });
}

#[test]
fn a_room_goes_on_after_a_window_of_any_length() {
    let bytes: Vec<u8> = (1..=200).collect();
    for len in 0..=200 {
        let expected = [b"ab", &bytes[..len], &[9; 90]].concat();
        for window in [bytes[..len].into(), Window::new(&bytes, 0..len as u32)] {
            each_isa!(|isa| check_appends(&expected, |out| {
                let start = out.len();
                let room = out.room().put_first(*b"abcd", 2).put_window(isa, window);
                assert_eq!(room.position(), start + 2 + len);
                room.put([9; 90]).done();
            }));
        }
    }
}

#[test]
fn one_byte_is_changed_at_every_place() {
    for (keep, at) in (0..=16).flat_map(|keep| (0..16).map(move |at| (keep, at))) {
        let (digits, mut twin) = (*b"0123456789abcdef", *b"0123456789abcdef");
        twin[at] = b'.';
        check_appends(&[b"<", &twin[..keep], b">"].concat(), |out| {
            out.room().put(*b"<").put_changed(digits, keep, (at, b'.')).put(*b">").done();
        });
    }
}

#[test]
fn a_padded_window_needs_all_of_its_padding() {
    let bytes: Vec<u8> = (1..=150).collect();
    let edges = || (0..160).chain([i32::MAX as u32, u32::MAX - PADDING as u32, u32::MAX]);
    for (start, len) in edges().flat_map(|start| edges().map(move |len| (start, len))) {
        let fits = u64::from(start) + u64::from(len) + PADDING as u64 <= 150;
        let expected = fits.then(|| &bytes[start as usize..][..len as usize]);
        assert_eq!(Window::padded(&bytes, start, len).map(Window::bytes), expected);
    }
}
