//! Each limit holds exactly, on reading and on writing, and can be raised.

use triwire_dynamic::{ErrorKind, Limits, Message};

use crate::support::*;

/// Codecs recurse, and the frames of a debug build are many times those of an optimised one.
pub fn with_a_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

fn roomy() -> Limits {
    Limits::new().max_depth(300).max_table_depth(300)
}

/// Protobuf in which field `number` nests `depth` times below the root.
fn chain(number: u32, depth: usize) -> Vec<u8> {
    (0..depth).fold(Vec::new(), |inner, _| delimited(number, &inner))
}

/// Checks that `protobuf` is refused both on its way to `wire` and back, or else that both ways pass.
#[track_caller]
fn check(subject: &Subject, protobuf: &[u8], wire: Wire, refusal: Option<(ErrorKind, &str)>) {
    let encoded = subject.limited(roomy()).convert(Protobuf, protobuf, wire).unwrap();
    let options = subject.options_for(wire);
    // Reading is tried alone, so that a writer's refusal cannot stand in for a reader's.
    let read = Message::with_options(&subject.ty, options).decode(wire.format(), &encoded);
    for result in [read, subject.convert(Protobuf, protobuf, wire).map(drop)] {
        match (result, refusal) {
            (Ok(()), None) => {}
            (Err(error), Some((kind, cause)))
                if error.kind() == kind && error.to_string().contains(cause) => {}
            (result, _) => panic!("{wire:?}: expected {refusal:?}, not {result:?}"),
        }
    }
}

#[track_caller]
fn nests_exactly(
    subject: &Subject,
    wire: Wire,
    depth: usize,
    cause: &str,
    message: impl Fn(usize) -> Vec<u8>,
) {
    check(subject, &message(depth), wire, None);
    check(subject, &message(depth + 1), wire, Some((ErrorKind::DepthLimit, cause)));
}

#[test]
fn a_hundred_messages_nest_below_the_root_and_64_tables_with_it() {
    with_a_large_stack(|| {
        for subject in [proto3("message M { M m = 1; }"), fbs("table M { m:[M]; }")] {
            for wire in [Protobuf, Proto, Flatc, Plain] {
                nests_exactly(&subject, wire, 100, "limit of 100", |depth| chain(1, depth));
            }
            nests_exactly(&subject, FlatBuffers, 63, "limit of 64", |depth| chain(1, depth));
            let lowered = subject.limited(Limits::new().max_depth(5).max_table_depth(3));
            nests_exactly(&lowered, Proto, 5, "limit of 5", |depth| chain(1, depth));
            nests_exactly(&lowered, FlatBuffers, 2, "limit of 3", |depth| chain(1, depth));
        }
    });
}

#[test]
fn messages_in_slot_1023_nest_as_deep_as_in_protobuf() {
    let subject = proto3("message M { M m = 2000; }").limited(Limits::new().max_depth(5));
    for wire in Wire::ALL {
        nests_exactly(&subject, wire, 5, "limit of 5", |depth| chain(2000, depth));
    }
}

#[test]
fn map_entries_and_wrapped_bytes_count_as_tables() {
    let subject = proto3("message M { M m = 1; map<int32, int32> map = 2; repeated bytes b = 3; }");
    let subject = subject.limited(Limits::new().max_table_depth(3));
    for leaf in ["1200", "1a00"] {
        let message = |depth| (0..depth).fold(hex(leaf), |inner, _| delimited(1, &inner));
        nests_exactly(&subject, FlatBuffers, 1, "limit of 3", message);
    }
}

#[test]
fn nested_flatbuffers_count_towards_the_tables_of_the_outermost() {
    let subject = fbs(r#"table M { n:[ubyte] (nested_flatbuffer: "M"); }"#);
    let message = |depth| {
        let json = format!("{}{{}}{}", "{n:".repeat(depth), "}".repeat(depth));
        subject.convert(Flatc, json.as_bytes(), Protobuf).unwrap()
    };
    let shallow = subject.limited(Limits::new().max_table_depth(3));
    nests_exactly(&shallow, FlatBuffers, 2, "limit of 3", message);
}

#[test]
fn the_deepest_flatbuffer_of_unions_has_json_in_the_flatc_style() {
    with_a_large_stack(|| {
        let subject = fbs("union U { M } table M { u:U; }");
        let json = format!("{}{{}}{}", r#"{"u_type":"M","u":"#.repeat(63), "}".repeat(63));
        let buffer = subject.build(&json);
        subject.check(FlatBuffers, &buffer, Flatc, &json);
        // In Protobuf each union is a message of its own.
        assert_eq!(subject.error(FlatBuffers, &buffer, Protobuf).kind(), ErrorKind::DepthLimit);
    });
}

#[test]
fn endless_nesting_of_any_kind_meets_the_limit() {
    with_a_large_stack(|| {
        let from_proto = proto2(
            r#"import "google/protobuf/struct.proto"; import "google/protobuf/any.proto";
            message M { optional group G = 1 { optional M m = 1; } optional google.protobuf.Value v = 2;
                optional google.protobuf.Any a = 3; }"#,
        );
        let from_fbs = fbs(
            r#"union U { M } table M { f:[ubyte] (flexbuffer); n:[ubyte] (nested_flatbuffer: "M"); u:U; }"#,
        );
        let nest = |open: &str, close: &str| format!("{}{{}}{}", open.repeat(2000), close.repeat(2000));
        let anys = (0..200)
            .fold(Vec::new(), |inner, _| delimited(3, &[hex("0a03782f4d"), delimited(2, &inner)].concat()));
        for (subject, from, input, to) in [
            (&from_proto, Protobuf, "7b*2000".into(), Protobuf),
            (&from_proto, Protobuf, Protobuf.show(&anys), Proto),
            (&from_proto, Proto, nest(r#"{"g":{"m":"#, "}}"), Protobuf),
            (&from_proto, Proto, format!(r#"{{"v":{}}}"#, nest("[", "]")), Protobuf),
            (&from_proto, Proto, format!(r#"{{"unknown":{}}}"#, nest("[", "]")), Protobuf),
            (&from_proto, Proto, format!(r#"{{"a":{}}}"#, nest(r#"{"@type":"x/M","a":"#, "}")), Protobuf),
            (&from_fbs, Flatc, format!("{{f:{}}}", nest("[", "]")), Protobuf),
            (&from_fbs, Flatc, nest("{n:", "}"), Protobuf),
            (&from_fbs, Flatc, nest("{u_type:M,u:", "}"), Protobuf),
            (&from_fbs, Flatc, nest("{u:", ",u_type:M}"), Protobuf),
        ] {
            let error = subject.ignoring_unknown().error(from, &input, to);
            assert!(error.kind() == ErrorKind::DepthLimit && error.to_string().len() < 200, "{error:?}");
        }
    });
}

#[test]
fn a_message_may_be_as_large_as_the_limit_and_no_larger() {
    let (subject, protobuf) = (proto3("message M { string s = 1; }"), delimited(1, &[b'a'; 100]));
    for wire in Wire::ALL {
        let size = subject.convert(Protobuf, &protobuf, wire).unwrap().len();
        check(&subject.limited(Limits::new().max_size(size)), &protobuf, wire, None);
        let refusal = (ErrorKind::SizeLimit, &*format!("limit of {} bytes", size - 1));
        check(&subject.limited(Limits::new().max_size(size - 1)), &protobuf, wire, Some(refusal));
    }
}

#[test]
fn a_writer_stops_soon_after_the_size_limit_however_much_its_input_expands() {
    const LIMIT: usize = 200_000;
    let long_name =
        proto3(&format!("enum E {{ {} = 0; }} message M {{ repeated E e = 1; }}", "N".repeat(2000)));
    // Every element sets other fields, and so needs a vtable of its own that reaches slot 1022.
    let flags: String = (1..=12).map(|number| format!("bool b{number} = {number}; ")).collect();
    let far_slot = proto3(&format!("message M {{ repeated M m = 13; {flags} bool far = 1023; }}"));
    let element = |bits: u32| {
        let set = (1..=12).filter(|number| bits >> (number - 1) & 1 == 1).chain([1023]);
        delimited(13, &set.flat_map(|number| [tag(number, 0), vec![1]].concat()).collect::<Vec<_>>())
    };
    for (subject, input, to) in [
        (long_name, delimited(1, &[0; 5000]), Proto),
        (far_slot, (0..4096).flat_map(element).collect(), FlatBuffers),
    ] {
        let (mut converter, mut out) =
            (subject.limited(Limits::new().max_size(LIMIT)).converter(Protobuf, to), Vec::new());
        assert_eq!(converter.convert(&input, &mut out).unwrap_err().kind(), ErrorKind::SizeLimit);
        assert!((LIMIT..3 * LIMIT).contains(&out.capacity()), "{to:?} took {} bytes", out.capacity());
    }
}

#[test]
fn writers_refuse_what_the_input_format_allowed() {
    let subject = proto3("message M { M m = 1; repeated int32 r = 2; }");
    let (deep, shallow) = (subject.build("{m: {m: {}}}"), subject.limited(Limits::new().max_depth(1)));
    for to in [Protobuf, Proto, Flatc, Plain] {
        shallow.fails(FlatBuffers, &deep, to, (ErrorKind::DepthLimit, "m.m", "limit of 1"));
    }
    let small = subject.limited(Limits::new().max_size(21));
    small.fails(Proto, r#"{"r":[-1,-1]}"#, Protobuf, (ErrorKind::SizeLimit, "", "limit of 21"));
}
