//! Lists whose elements alternate on the wire, as in the profiles that Go writes.

use triwire::prelude::*;
use triwire::{Arena, ErrorKind, Limits, Options};
use triwire_tests::proto_forms::{M, MView};
use triwire_tests::proto_heavy::M as Heavy;

use crate::differential::every_cpu;
use crate::random::{Random, rounds};
use crate::support::{delimited, tag};

/// The numbers of the two lists in `M` and in `Wide`.
const LISTS: [[u32; 2]; 2] = [[2, 3], [40, 41]];
const WIDE: u32 = 8;

/// An element whose name is too long to lie inline, so that it has an allocation to reuse.
fn element(list: u32, name: usize) -> Vec<u8> {
    delimited(list, &delimited(1, format!("{name:040}").as_bytes()))
}

fn message(lists: usize, fields: &[Vec<u8>]) -> Vec<u8> {
    if lists == 0 { fields.concat() } else { delimited(WIDE, &fields.concat()) }
}

#[test]
fn every_reader_gives_what_the_lists_in_order_give() {
    let (mut random, mut used, mut heavy) = (Random(1), M::default(), Heavy::default());
    for (round, options) in rounds(200).zip(every_cpu().collect::<Vec<_>>().iter().cycle()) {
        let (lists, count) = (round / 50 % 2, random.below(200));
        let mut fields: Vec<_> = (0..count)
            .map(|name| match random.below(20) {
                0 => (2, [tag(500, 0), vec![1]].concat()),
                choice => (choice % 2, element(LISTS[lists][choice % 2], name)),
            })
            .collect();
        let input = message(lists, &fields.iter().map(|field| field.1.clone()).collect::<Vec<_>>());
        fields.sort_by_key(|field| field.0);
        let ordered = message(lists, &fields.into_iter().map(|field| field.1).collect::<Vec<_>>());

        used.read_protobuf_with(&input, options).unwrap();
        assert_eq!(used.to_protobuf().unwrap(), ordered);
        assert_eq!(M::from_protobuf_with(&input, options).unwrap(), used);
        assert_eq!(
            MView::parse_with(&input, &Arena::new(), options).unwrap().to_protobuf().unwrap(),
            ordered
        );
        heavy.read_protobuf_with(&input, options).unwrap();
        assert_eq!(heavy.to_protobuf().unwrap(), ordered);
        assert_eq!(Heavy::from_protobuf_with(&input, options).unwrap(), heavy);
    }
}

#[test]
fn a_reused_list_keeps_the_allocations_of_its_elements() {
    let input: Vec<_> = (0..200).flat_map(|name| element(LISTS[0][name % 2], name)).collect();
    let mut used = M::from_protobuf(&input).unwrap();
    // Only an element that is kept has a buffer with room for so much.
    used.first.iter_mut().for_each(|element| element.numbers.reserve(1000));
    used.read_protobuf(&input).unwrap();
    assert_eq!(used.first.len(), 100);
    assert!(used.first.iter().all(|element| element.numbers.capacity() >= 1000));
}

#[test]
fn the_reader_that_vectors_share_keeps_allocations_too() {
    let input: Vec<_> = (0..200).flat_map(|name| element(LISTS[0][name % 2], name)).collect();
    let mut used = Heavy::from_protobuf(&input).unwrap();
    used.first.iter_mut().for_each(|element| element.numbers.reserve(1000));
    used.read_protobuf(&input).unwrap();
    assert_eq!(used.first.len(), 100);
    assert!(used.first.iter().all(|element| element.numbers.capacity() >= 1000));
}

#[test]
fn the_reader_that_vectors_share_gives_the_same_errors() {
    let good = [element(2, 0), element(3, 1), element(2, 2)].concat();
    let input = [good.clone(), delimited(2, &[good, delimited(2, &delimited(1, b"\xff"))].concat())].concat();
    let error = Heavy::from_protobuf(&input).unwrap_err();
    assert_eq!(
        (error.path().as_str(), error.offset()),
        ("first[2].first[2].name", Some(input.len() as u64 - 1))
    );
    for len in 0..input.len() {
        let [light, heavy] =
            [M::from_protobuf(&input[..len]).err(), Heavy::from_protobuf(&input[..len]).err()];
        assert_eq!(light.map(|error| error.to_string()), heavy.map(|error| error.to_string()));
    }
}

#[test]
fn the_reader_that_vectors_share_keeps_to_the_budget() {
    let options = Options::new().limits(Limits::new().max_size(1 << 20).max_expansion(8));
    let error = Heavy::from_protobuf_with(&delimited(2, &[]).repeat(1 << 19), &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ExpansionLimit);
}
