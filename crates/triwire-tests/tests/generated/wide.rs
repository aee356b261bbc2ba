//! Wide tables, whose scalars are written, verified and read many at once or with no branch.

use triwire::Options;
use triwire::prelude::*;
use triwire_tests::fbs_wide::{M, MTable, Numbers, NumbersTable, Sparse};

use crate::fence::Fence;
use crate::random::rounds;
use crate::support::*;
use crate::twins::Twins;

/// Whether `buffer` is valid, on which both ways of reading must agree.
fn check(buffer: &[u8]) -> bool {
    let (table, owned) = (MTable::verify(buffer), M::from_flatbuffers(buffer));
    assert_eq!(table.is_ok(), owned.is_ok(), "{buffer:?}");
    let (Ok(table), Ok(owned)) = (table, owned) else { return false };
    macro_rules! compare {
        ($($field:ident)*) => {$(
            assert_eq!(format!("{:?}", table.$field()), format!("{:?}", owned.$field));
        )*};
    }
    compare!(a0 b0 c0 d0 e0 f0 g0 h0 a3 d4 e5 a7 b7 c7 d7 e7 f7 g7 h7 pair);
    true
}

#[test]
fn accessors_give_stored_values_and_defaults() {
    let mut twins = Twins::wide(5);
    assert!(check(&M::default().to_flatbuffers().unwrap()));
    for _ in rounds(50) {
        let protobuf = twins.generator.root();
        let message = twins.read(Protobuf, &protobuf, &Options::new()).unwrap();
        assert!(check(&message.write(FlatBuffers, &Options::new()).unwrap()));
    }
}

/// Puts a field of each size at the end of a buffer, with a short vtable and with one of `most` slots.
fn cut_each(sizes: impl IntoIterator<Item = u8>, most: usize, check: impl Fn(&[u8]) -> bool) {
    let mut fence = Fence::new();
    for (slot, size) in sizes.into_iter().enumerate().filter(|&(_, size)| size != 0) {
        for slots in [slot + 1, most] {
            // The vtable comes first, and the table with its one field last.
            let at = (8 + 2 * slots).next_multiple_of(4).max(12);
            let mut buffer = vec![0; at];
            buffer[..4].copy_from_slice(&(at as u32).to_le_bytes());
            (buffer[4], buffer[6], buffer[8 + 2 * slot]) = (4 + 2 * slots as u8, 4 + size, 4);
            buffer.extend((at as u32 - 4).to_le_bytes());
            for stored in 0..=size + 8 {
                fence.at_both_edges(&buffer, |buffer| {
                    assert_eq!(check(buffer), stored >= size, "slot {slot}")
                });
                buffer.push(1);
            }
        }
    }
}

#[test]
fn each_inline_field_must_end_within_the_buffer() {
    cut_each([8, 0, 1, 8, 2, 4, 4, 1].repeat(8).into_iter().chain([24]), 80, check);
    cut_each([8, 1, 0, 2, 24, 4, 1, 8, 1], 9, |buffer| {
        let is_valid = NumbersTable::verify(buffer).is_ok();
        assert_eq!(is_valid, Numbers::from_flatbuffers(buffer).is_ok());
        is_valid
    });
}

#[test]
fn a_sparse_table_stores_what_is_not_its_default_even_if_that_is_zero() {
    let empty = Sparse::default();
    let values = [
        Sparse { a0: 1 << 32, d0: -0.0, f6: -0.0, e3: 256, i6: 1, ..empty.clone() },
        Sparse { d1: 0.0, g2: Some(0), b3: Some("".into()), far: Some(vec![7]), ..empty.clone() },
        empty,
    ];
    for value in values {
        let back = Sparse::from_flatbuffers(&value.to_flatbuffers().unwrap()).unwrap();
        assert_eq!(format!("{back:?}"), format!("{value:?}"));
    }
}
