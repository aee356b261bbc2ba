//! Runs each target on its seeds and on damaged copies. Chance is seeded, so a failure repeats.

use std::{panic, thread};

use triwire_fuzz::TARGETS;
use triwire_fuzz::random::{Random, rounds};

fn mutate(name: &str) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let (seeds, mut random) = ((target.seeds)(), Random(1));
    let is_accepted = |input: &[u8]| {
        panic::catch_unwind(|| (target.check)(input))
            .unwrap_or_else(|_| panic!("{name} fails on b\"{}\"", input.escape_ascii()))
    };
    let whole = seeds.iter().filter(|seed| is_accepted(seed)).count();
    assert!(whole >= 20, "only {whole} of {} seeds are accepted", seeds.len());
    let damaged = rounds(1000).filter(|_| {
        let seed = &seeds[random.below(seeds.len())];
        is_accepted(&random.damage(seed))
    });
    let damaged = damaged.count();
    assert!(damaged >= 10, "only {damaged} damaged seeds are accepted");
}

macro_rules! tests {
    ($($name:ident)+) => {
        $(#[test]
        fn $name() {
            // Without optimisation, a message as deep as the limits allow needs this much.
            let thread = thread::Builder::new().stack_size(64 << 20);
            thread.spawn(|| mutate(stringify!($name))).unwrap().join().unwrap();
        })+

        #[test]
        fn every_target_has_a_test() {
            assert!(TARGETS.iter().map(|target| target.name).eq([$(stringify!($name)),+]));
        }
    };
}

tests!(proto fbs descriptor bfbs protobuf flatbuffers flexbuffers json text streams generated simd infer anatomy);
