//! Lengths and offsets whose sums and products would wrap around where `usize` has 32 bits.

use triwire::prelude::*;
use triwire::well_known::{FieldMask, FieldMaskTable, FieldMaskView};
use triwire::{Arena, ErrorKind, FlexValue};

/// Those that a small term, or the size of an element, takes to 2^31 or 2^32.
fn near_wrapping() -> impl Iterator<Item = u32> {
    let bounds = [0, 1 << 31, 1 << 30, 3 << 30, 1 << 29, 1 << 27];
    bounds.into_iter().flat_map(|bound: u32| (-80..80).map(move |step| bound.wrapping_add_signed(step)))
}

fn sample() -> FieldMask {
    FieldMask { paths: vec!["é".into(), "a".repeat(40).into()], ..Default::default() }
}

#[test]
fn flatbuffers_with_such_a_word_anywhere() {
    let (good, mut refused) = (sample().to_flatbuffers().unwrap(), 0);
    for (at, word) in near_wrapping().flat_map(|word| (0..good.len() / 4).map(move |at| (4 * at, word))) {
        let mut bytes = good.clone();
        bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        let in_place = FieldMaskTable::verify(&bytes)
            .map(|table| table.paths().iter().map(Into::into).collect::<Vec<triwire::Str>>());
        let owned = FieldMask::from_flatbuffers(&bytes).map(|mask| mask.paths);
        refused += u32::from(owned.is_err());
        assert_eq!(in_place.ok(), owned.ok(), "{word:#x} at {at}");
    }
    assert!(refused > 5000);
}

#[test]
fn protobuf_with_such_a_length() {
    let large = near_wrapping().filter(|&len| len > 100).map(u64::from);
    // The last would be a right length if they were cut to 32 bits.
    for len in large.chain([1 << 32 | 1, 1 << 34 | 1]) {
        let varint = (0..5).map(|index| (len >> (7 * index)) as u8 & 0x7f | u8::from(index < 4) << 7);
        // The field is known, and then unknown.
        for tag in [0x0a, 0x12] {
            let bytes: Vec<u8> = [tag].into_iter().chain(varint.clone()).chain([b'a']).collect();
            assert_eq!(FieldMask::from_protobuf(&bytes).unwrap_err().kind(), ErrorKind::Malformed);
            assert_eq!(FieldMaskView::parse(&bytes, &Arena::new()).unwrap_err().kind(), ErrorKind::Malformed);
        }
    }
}

#[test]
fn flexbuffers_with_lengths_and_offsets_of_over_32_bits() {
    let blob = |len: u64, offset: u64| {
        FlexValue::from_bytes(
            &[&len.to_le_bytes()[..], b"contents", &offset.to_le_bytes(), b"\x67\x08"].concat(),
        )
    };
    assert_eq!(blob(8, 8).unwrap(), FlexValue::Blob(b"contents".into()));
    for (len, offset) in [(1 << 32 | 8, 8), (8, 1 << 32 | 8), (u32::MAX.into(), 8)] {
        assert_eq!(blob(len, offset).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
#[cfg(target_pointer_width = "32")]
fn a_list_that_no_vector_can_hold_is_over_the_limit() {
    // Its strings would take 2 GiB, which is only eight times as much as their offsets.
    const LEN: u32 = 1 << 26;
    let good = sample().to_flatbuffers().unwrap();
    let reader = triwire::internal::flatbuffers::Reader::new(&good);
    let field = reader.table(reader.follow(0).unwrap()).unwrap().fields().flatten().next();
    let at = reader.follow(field.unwrap()).unwrap() as usize;
    let mut bytes = vec![0; good.len() + 4 * LEN as usize];
    bytes[..good.len()].copy_from_slice(&good);
    bytes[at..at + 4].copy_from_slice(&LEN.to_le_bytes());
    assert_eq!(FieldMask::from_flatbuffers(&bytes).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}
