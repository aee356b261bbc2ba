//! Each limit holds exactly where the engine's does.

use triwire::prelude::*;
use triwire::{Error, ErrorKind, Limits, Options};
use triwire_tests::fbs::MTable;
use triwire_tests::fbs_corners::app::Doll;
use triwire_tests::fbs_shared::*;
use triwire_tests::proto_large::Large;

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
    let ([_, twins, ..], frugal) =
        (&Twins::all(0), Options::new().limits(Limits::new().max_expansion(2).max_size(50_000)));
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
    let ([_, twins, ..], frugal) =
        (&Twins::all(0), Options::new().limits(Limits::new().max_expansion(1).max_size(100_000)));
    let json = format!("{}{{}}{}", "{children:[{},".repeat(24), "]}".repeat(24));
    let mut buffer = twins.expected(Flatc, json.as_bytes(), FlatBuffers).unwrap();
    MTable::verify_with(&buffer, &frugal).unwrap();
    share_tables(&mut buffer);
    assert_eq!(kind(MTable::verify_with(&buffer, &frugal)), Some(ErrorKind::ExpansionLimit));
    assert_eq!(kind(twins.read(FlatBuffers, &buffer, &frugal)), Some(ErrorKind::ExpansionLimit));
}

#[test]
fn the_buffers_that_json_nests_share_one_budget() {
    let frugal = Options::new().limits(Limits::new().max_expansion(1).max_size(100_000));
    let chain = Doll::from_json(format!("{}{{}}{}", "{dolls:[{},".repeat(8), "]}".repeat(8))).unwrap();
    let mut buffer = chain.to_flatbuffers().unwrap();
    share_tables(&mut buffer);
    let read = |count| {
        let dolls = format!("{{inner:{{inner:{buffer:?}}}}},").repeat(count);
        kind(Doll::from_json_with(format!("{{dolls:[{dolls}]}}"), &frugal))
    };
    assert_eq!([read(1), read(50)], [None, Some(ErrorKind::ExpansionLimit)]);
}

#[test]
fn a_long_list_of_mostly_empty_messages_is_read_in_every_format() {
    let sheet = Large { children: vec![Large::default(); 1000], ..Default::default() };
    assert!(size_of_val(&sheet.children[..]) > 32 << 20);
    assert!(Large::from_protobuf(&sheet.to_protobuf().unwrap()).unwrap() == sheet);
    assert!(Large::from_flatbuffers(&sheet.to_flatbuffers().unwrap()).unwrap() == sheet);
    let back = Large::from_json(sheet.to_json().unwrap()).unwrap();
    assert!(back == sheet && back.children.capacity() < 1500);
}

#[test]
fn verifying_admits_the_sharing_that_the_official_verifiers_do() {
    // They allow a million visits to tables, and the one for C++ does not look at numbers.
    let world = sharing(999_999, 250_000, &[0; 1_000_000]);
    assert_eq!(WorldTable::verify(&world).unwrap().meshes().unwrap().len(), 999_999);
    let meshes = World::from_flatbuffers(&sharing(2000, 3000, &[0; 12_000])).unwrap().meshes.unwrap();
    assert!(meshes.iter().all(|mesh| mesh.points.as_ref().is_some_and(|points| points.len() == 3000)));

    // A sixty-fourth of the default admits a sixty-fourth of the 2 GiB that the one for Rust does.
    let part = Options::new().limits(Limits::new().max_expansion(1));
    let strings = |users| kind(LibraryTable::verify_with(&sharing(users, 1 << 16, &[b'a'; 1 << 16]), &part));
    assert_eq!([strings(512), strings(600)], [None, Some(ErrorKind::ExpansionLimit)]);
}

/// The system gives these zeros no memory until they are touched.
#[cfg(target_pointer_width = "64")]
fn mapping(size: usize, start: &[u8]) -> Vec<u8> {
    let mut mapping = vec![0; size];
    mapping[..start.len()].copy_from_slice(start);
    mapping
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_small_buffer_is_read_at_the_start_of_a_huge_mapping() {
    let file = mapping(3 << 30, &sharing(2, 1, &1.5f32.to_le_bytes()));
    let table = WorldTable::verify(&file).unwrap();
    assert_eq!(table.meshes().unwrap().get(1).unwrap().points().unwrap().get(0), Some(1.5));
    assert_eq!(table.to_message().unwrap(), World::from_flatbuffers(&file).unwrap());
    let small = Options::new().limits(Limits::new().max_size(1 << 30));
    assert_eq!(kind(WorldTable::verify_with(&file, &small)), Some(ErrorKind::SizeLimit));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn sixty_four_bit_offsets_and_lengths_reach_past_4_gib() {
    const LEN: usize = (4 << 30) + 8;
    // The root's two offsets lie at 24 and 32. The vector follows them, and the string that.
    let (text, head) = (48 + LEN, hex("14000000 0800140004000c00 00*8 10000000"));
    let numbers = [16, text - 32, LEN].map(usize::to_le_bytes);
    let mut file = mapping(text + 8, &[&head, numbers.as_flattened()].concat());
    file[text - 1..].copy_from_slice(b"\x07\x03\0\0\0end\0");

    let archive = ArchiveTable::verify(&file).unwrap();
    let data = archive.data().unwrap();
    assert_eq!((data.len(), data.last(), archive.note()), (LEN, Some(&7), Some("end")));
    assert_eq!(kind(archive.to_message()), Some(ErrorKind::SizeLimit));
    for (cut, path, at) in [(text - 1, "data", 40), (text + 7, "note", text)] {
        let error = ArchiveTable::verify(&file[..cut]).unwrap_err();
        assert_eq!(
            (error.kind(), &*error.path(), error.offset()),
            (ErrorKind::Malformed, path, Some(at as u64))
        );
    }
}
