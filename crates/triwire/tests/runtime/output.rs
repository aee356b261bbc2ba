//! `Output` against a plain `Vec`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use triwire::output::Output;
use triwire::simd::Baseline;
use triwire::window::Window;

use crate::support::*;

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
        drop(out);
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
fn a_panic_leaves_the_vector_as_it_was() {
    let misuses: [fn(&mut Output<'_>); 4] = [
        |out| out.patch(2, [0; 2]),
        |out| out.put_first([0; 2], 3),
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
