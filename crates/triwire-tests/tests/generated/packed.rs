//! Packed varints, which are read and written a group at a time.

use triwire::Arena;
use triwire::prelude::*;
use triwire_tests::proto::{M, MView};

use crate::differential::every_cpu;
use crate::support::{delimited, varint};

const INTS: u32 = 21;

fn run(numbers: &[i32]) -> Vec<u8> {
    delimited(INTS, &numbers.iter().flat_map(|&number| varint(number as u64)).collect::<Vec<_>>())
}

#[test]
fn runs_of_every_length_and_width_give_their_numbers() {
    let patterns: [&[i32]; 8] = [
        &[0, 1, 127],
        &[128, 16_383],
        &[5, 300, 7],
        &[1, 2, 3, 200, 4, 16_384],
        &[9, 130, -1, 8, 7],
        &[1 << 21, 0, (1 << 21) - 1, (1 << 28) - 1, 128],
        &[1, 2, 3, 4, 5, 6, 7, 8, 200, 1 << 20, 11, 12, 13, 14, 15, 16, 17, 18, 1 << 28],
        &[i32::MIN, i32::MAX],
    ];
    let mut used = M::default();
    for (pattern, count) in
        patterns.into_iter().flat_map(|pattern| (0..100).map(move |count| (pattern, count)))
    {
        let numbers: Vec<_> = pattern.iter().copied().cycle().take(count).collect();
        let (first, second) = numbers.split_at(count / 3);
        for input in [run(&numbers), [run(first), run(second)].concat()] {
            for options in every_cpu() {
                assert_eq!(M::from_protobuf_with(&input, &options).unwrap().ints, numbers);
                assert_eq!(MView::parse_with(&input, &Arena::new(), &options).unwrap().ints, numbers);
                used.read_protobuf_with(&input, &options).unwrap();
                assert_eq!(used.ints, numbers);
                let mut written = Vec::new();
                used.write_protobuf_with(&mut written, &options).unwrap();
                assert_eq!(written, if count == 0 { Vec::new() } else { run(&numbers) });
            }
        }
    }
}
