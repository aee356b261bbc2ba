//! Each limit holds exactly where the engine's does.

use triwire::prelude::*;
use triwire::{Error, ErrorKind, Limits, Options};
use triwire_tests::fbs::MTable;
use triwire_tests::fbs_corners::app::Doll;

use crate::differential::for_random_messages;
use crate::support::*;
use crate::twins::{Twins, expected};

/// Codecs recurse, and the frames of a debug build are many times those of an optimised one.
fn with_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

fn kind<T>(outcome: Result<T, Error>) -> Option<ErrorKind> {
    outcome.err().map(|error| error.kind())
}

#[test]
fn depth_is_counted_as_the_engine_counts_it() {
    let mut refusals = 0;
    for_random_messages(11, 8, false, |twins, protobuf| {
        let message = twins.read(Protobuf, protobuf, &Options::new()).unwrap();
        for (wire, depth) in Wire::ALL.into_iter().flat_map(|wire| (0..5).map(move |depth| (wire, depth))) {
            let limits = Limits::new().max_depth(depth).max_table_depth(depth + 1);
            let (subject, options) = (twins.generator.subject.limited(limits), Options::new().limits(limits));
            let input = twins.expected(Protobuf, protobuf, wire).unwrap();
            let verdict = kind(expected(&subject, wire, &input, wire));
            let found = [kind(twins.read(wire, &input, &options)), kind(message.write(wire, &options))];
            assert_eq!(found, [verdict; 2], "{wire:?} at {depth}: {}", wire.show(&input));
            if wire == Protobuf {
                assert_eq!(kind((twins.through_view)(&input, &options)), verdict);
            }
            refusals += usize::from(verdict == Some(ErrorKind::DepthLimit));
        }
    });
    assert!(refusals > 200, "only {refusals} messages were too deep");
}

#[test]
fn endless_nesting_of_any_kind_meets_the_limit() {
    with_a_large_stack(|| {
        let [proto, fbs, ..] = &Twins::all(0);
        let nest = |open: &str, close: &str| format!("{}{{}}{}", open.repeat(2000), close.repeat(2000));
        let chain = |number| Protobuf.show(&(0..200).fold(Vec::new(), |inner, _| delimited(number, &inner)));
        let any = |inner: Vec<u8>, _| delimited(50, &[delimited(1, b"x/M"), delimited(2, &inner)].concat());
        for (twins, from, input, to) in [
            (proto, Protobuf, "7b*2000".into(), Protobuf),
            (proto, Protobuf, chain(18), Protobuf),
            (proto, Protobuf, chain(1024), Protobuf),
            (proto, Protobuf, Protobuf.show(&(0..200).fold(Vec::new(), any)), Proto),
            (proto, Proto, nest(r#"{"child":"#, "}"), Protobuf),
            (proto, Proto, format!(r#"{{"value":{}}}"#, nest("[", "]")), Protobuf),
            (proto, Proto, format!(r#"{{"unknown":{}}}"#, nest("[", "]")), Protobuf),
            (proto, Proto, format!(r#"{{"any":{}}}"#, nest(r#"{"@type":"x/M","any":"#, "}")), Protobuf),
            (fbs, Flatc, format!("{{flex:{}}}", nest("[", "]")), Protobuf),
            (fbs, Flatc, nest("{thing_type:M,thing:", "}"), Protobuf),
            (fbs, Flatc, nest("{thing:", ",thing_type:M}"), Protobuf),
        ] {
            let options = Options::new().ignore_unknown(true);
            let outcome =
                twins.read(from, &from.bytes(&input), &options).and_then(|read| read.write(to, &options));
            assert_eq!(kind(outcome), Some(ErrorKind::DepthLimit), "{input:.60}");
        }
    });
}

#[test]
fn the_deepest_message_that_the_default_limits_allow_is_read_and_written() {
    with_a_large_stack(|| {
        let [twins, ..] = &Twins::all(0);
        for wire in Wire::ALL {
            let depth = if wire == FlatBuffers { 63 } else { 100 };
            let protobuf = (0..depth).fold(Vec::new(), |inner, _| delimited(18, &inner));
            let input = twins.expected(Protobuf, &protobuf, wire).unwrap();
            assert_eq!(
                twins.read(wire, &input, &Options::new()).unwrap().write(wire, &Options::new()).unwrap(),
                input
            );
        }
    });
}

#[test]
fn a_message_may_be_as_large_as_the_limit_and_no_larger() {
    for_random_messages(12, 3, false, |twins, protobuf| {
        let message = twins.read(Protobuf, protobuf, &Options::new()).unwrap();
        for wire in Wire::ALL {
            let input = message.write(wire, &Options::new()).unwrap();
            for (size, verdict) in [(input.len(), None), (input.len() - 1, Some(ErrorKind::SizeLimit))] {
                let options = Options::new().limits(Limits::new().max_size(size));
                let found = [kind(twins.read(wire, &input, &options)), kind(message.write(wire, &options))];
                assert_eq!(found, [verdict; 2], "{wire:?}");
            }
        }
    });
}

#[test]
fn a_flood_of_empty_messages_meets_the_limit_on_expansion() {
    let ([_, twins, ..], frugal) = (&Twins::all(0), Options::new().limits(Limits::new().max_expansion(2)));
    let children = twins.expected(Flatc, b"{children:[{}]}", Protobuf).unwrap().repeat(2000);
    for wire in Wire::ALL {
        let input = twins.expected(Protobuf, &children, wire).unwrap();
        assert_eq!(kind(twins.read(wire, &input, &Options::new())), None, "{wire:?}");
        assert_eq!(kind(twins.read(wire, &input, &frugal)), Some(ErrorKind::ExpansionLimit), "{wire:?}");
    }
    assert_eq!(kind((twins.through_view)(&children, &frugal)), Some(ErrorKind::ExpansionLimit));
}

/// Points the first element of each vector of two at the table of the second.
fn share_tables(buffer: &mut [u8]) {
    let word = |buffer: &[u8], at: usize| u32::from_le_bytes(buffer[at..at + 4].try_into().unwrap());
    for at in (0..buffer.len() - 8).step_by(4).filter(|&at| word(buffer, at) == 2).collect::<Vec<_>>() {
        let second = word(buffer, at + 8) + 4;
        buffer[at + 4..at + 8].copy_from_slice(&second.to_le_bytes());
    }
}

#[test]
fn shared_tables_are_charged_for_every_visit() {
    let ([_, twins, ..], frugal) = (&Twins::all(0), Options::new().limits(Limits::new().max_expansion(1)));
    let json = format!("{}{{}}{}", "{children:[{},".repeat(24), "]}".repeat(24));
    let mut buffer = twins.expected(Flatc, json.as_bytes(), FlatBuffers).unwrap();
    MTable::verify_with(&buffer, &frugal).unwrap();
    share_tables(&mut buffer);
    assert_eq!(kind(MTable::verify_with(&buffer, &frugal)), Some(ErrorKind::ExpansionLimit));
    assert_eq!(kind(twins.read(FlatBuffers, &buffer, &frugal)), Some(ErrorKind::ExpansionLimit));
}

#[test]
fn the_buffers_that_json_nests_share_one_budget() {
    let frugal = Options::new().limits(Limits::new().max_expansion(1));
    let chain = Doll::from_json(format!("{}{{}}{}", "{dolls:[{},".repeat(8), "]}".repeat(8))).unwrap();
    let mut buffer = chain.to_flatbuffers().unwrap();
    share_tables(&mut buffer);
    let read = |count| {
        let dolls = format!("{{inner:{{inner:{buffer:?}}}}},").repeat(count);
        kind(Doll::from_json_with(format!("{{dolls:[{dolls}]}}"), &frugal))
    };
    assert_eq!([read(1), read(50)], [None, Some(ErrorKind::ExpansionLimit)]);
}
