//! `Owned`, the view that keeps its input.

use triwire::prelude::*;
use triwire::{Arena, ErrorKind, Limits, Options, Owned};
use triwire_tests::proto::{M, MView};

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
