//! `Owned` and `OwnedTable`, which keep their input.

use std::sync::Arc;

use triwire::prelude::*;
use triwire::{Arena, ErrorKind, Limits, Options, Owned, OwnedTable};
use triwire_tests::proto::{M, MTable, MView};

use crate::support::{delimited, varint};

fn sample() -> Vec<u8> {
    let known = M { ints: (0..5000).collect(), ..M::default() }.to_protobuf().unwrap();
    [known, delimited(5000, b"unknown")].concat()
}

#[test]
fn it_outlives_its_input_and_its_thread() {
    let made = || Owned::<MView>::from_protobuf(&sample()).unwrap();
    let first = std::thread::spawn(made).join().unwrap();
    let kept = first.clone();
    std::thread::spawn(move || drop(first)).join().unwrap();

    let bytes = sample();
    assert_eq!(*kept.view(), MView::parse(&bytes, &Arena::new()).unwrap());
    assert_eq!((kept.bytes(), kept.view().to_protobuf().unwrap()), (&bytes[..], bytes.clone()));
    assert_eq!(format!("{kept:?}"), format!("{:?}", kept.view()));
    assert_ne!(kept, Owned::from_protobuf(b"").unwrap());

    let address = bytes.as_ptr();
    let moved = Owned::from_vec(bytes, &Options::new()).unwrap();
    assert_eq!((&moved, moved.bytes().as_ptr()), (&kept, address));
}

#[test]
fn it_refuses_what_a_message_refuses() {
    let bytes = sample();
    let cut = &bytes[..bytes.len() - 1];
    let (error, expected) =
        (Owned::<MView>::from_protobuf(cut).unwrap_err(), M::from_protobuf(cut).unwrap_err());
    assert_eq!(error.to_string(), expected.to_string());

    let record = [varint(bytes.len() as u64), bytes.clone()].concat();
    for (input, options) in [(&bytes, Options::new()), (&record, Options::new().framed(true))] {
        let within = |size| {
            let options = options.limits(Limits::new().max_size(size as _));
            Owned::<MView>::from_protobuf_with(input, &options)
        };
        assert_eq!(within(bytes.len()).unwrap().view().ints.len(), 5000);
        assert_eq!(within(bytes.len() - 1).unwrap_err().kind(), ErrorKind::SizeLimit);
    }
}

#[test]
fn an_owner_is_read_where_it_lies_and_dropped_with_the_last_clone() {
    let message = M { ints: (0..5000).collect(), ..M::default() };
    let input = Arc::<[u8]>::from(message.to_protobuf().unwrap());
    let view = Owned::<MView>::from_owner(Arc::clone(&input), &Options::new()).unwrap();
    assert_eq!((view.view().ints, view.bytes().as_ptr()), (&message.ints[..], input.as_ptr()));
    drop(view);
    assert_eq!(Arc::strong_count(&input), 1);

    for options in [Options::new(), Options::new().framed(true)] {
        let mut buffer = Vec::new();
        message.write_flatbuffers_with(&mut buffer, &options).unwrap();
        assert!(OwnedTable::<MTable>::verify_with(buffer[..buffer.len() / 2].to_vec(), &options).is_err());
        let buffer = Arc::<[u8]>::from(buffer);
        let first = OwnedTable::<MTable>::verify_with(Arc::clone(&buffer), &options).unwrap();
        let kept = first.clone();
        std::thread::spawn(move || drop(first)).join().unwrap();
        assert_eq!((&kept.table().to_message().unwrap(), kept.bytes().as_ptr()), (&message, buffer.as_ptr()));
        drop(kept);
        assert_eq!(Arc::strong_count(&buffer), 1);
    }
}
