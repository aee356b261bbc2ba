//! Neither the size of a type nor the depth of a value overflows the stack.

use triwire::prelude::*;
use triwire::well_known::{ListValue, Struct, Value, value::Kind};
use triwire::{Arena, ErrorKind, FlexValue, Limits, Options, dismantle};
use triwire_tests::{fbs_large, proto_large};

use crate::support::*;
use crate::twins::Owned;

/// With the 2 MiB that a thread has by default.
fn on_a_default_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

/// One copy of a large value for each of so many levels is more than the stack holds.
const LEVELS: usize = 49;

const ROOMY: Options = Options::new().limits(Limits::new().max_table_depth(101).max_expansion(1000));

/// Reads `json`, and passes it through every format.
fn round_trip(message: &mut dyn Owned, style: Wire, json: &str) {
    message.renew(style, json.as_bytes(), &ROOMY).unwrap();
    for wire in Wire::ALL {
        let bytes = message.write(wire, &ROOMY).unwrap();
        message.renew(wire, &bytes, &ROOMY).unwrap();
        message.reuse(wire, &bytes, &ROOMY).unwrap();
        assert_eq!(message.write(style, &ROOMY).unwrap(), json.as_bytes(), "{wire:?}");
    }
}

fn nest((open, close): (&str, &str)) -> String {
    format!("{}{{}}{}", open.repeat(LEVELS), close.repeat(LEVELS))
}

#[test]
fn a_large_message_is_not_on_the_stack_once_for_each_level() {
    on_a_default_stack(|| {
        let mut message = Box::<proto_large::Large>::default();
        let any = format!("{{\"any\":{}", r#"{"@type":"x/Large","any":"#.repeat(LEVELS));
        let ways = [
            (r#"{"child":"#, "}"),
            (r#"{"children":["#, "]}"),
            (r#"{"byKey":{"1":"#, "}}"),
            (r#"{"chosen":"#, "}"),
        ];
        for json in ways.map(nest).into_iter().chain([format!("{any}{{}}}}{}", "}".repeat(LEVELS))]) {
            round_trip(&mut *message, Proto, &json);
            let (bytes, arena) = (message.to_protobuf().unwrap(), Arena::new());
            let view = proto_large::LargeView::parse_with(&bytes, &arena, &ROOMY).unwrap();
            assert_eq!(view.to_protobuf().unwrap(), bytes);
        }
    });
}

#[test]
fn a_large_table_is_not_on_the_stack_once_for_each_level() {
    on_a_default_stack(|| {
        let mut message = Box::<fbs_large::Large>::default();
        for way in [
            (r#"{"child":"#, "}"),
            (r#"{"children":["#, "]}"),
            (r#"{"either_type":"Large","either":"#, "}"),
            (r#"{"eithers_type":["Large"],"eithers":["#, "]}"),
            (r#"{"nested":"#, "}"),
        ] {
            round_trip(&mut *message, Flatc, &nest(way));
            let mut buffer = Vec::new();
            message.write_flatbuffers_with(&mut buffer, &ROOMY).unwrap();
            fbs_large::LargeTable::verify_with(&buffer, &ROOMY).unwrap();
        }
    });
}

const VERY_DEEP: usize = 30_000;

/// Every writer refuses it, and then it is dropped.
fn refuse<M: Owned + triwire::Protobuf>(message: M) {
    for wire in Wire::ALL {
        let limits = Limits::new().max_depth(20).max_table_depth(20);
        assert_eq!(
            message.write(wire, &Options::new().limits(limits)).unwrap_err().kind(),
            ErrorKind::DepthLimit
        );
    }
    dismantle(message);
}

#[test]
fn a_very_deep_value_is_refused_and_can_be_dropped() {
    use triwire_tests::fbs::{M, Thing};
    use triwire_tests::proto;

    fn deep<T: Default>(wrap: impl Fn(T) -> T) -> T {
        (0..VERY_DEEP).fold(T::default(), |inner, _| wrap(inner))
    }
    on_a_default_stack(|| {
        let value = |kind| Value { kind: Some(kind), ..Value::default() };
        refuse(deep(|inner| {
            value(Kind::ListValue(ListValue { values: vec![inner], ..ListValue::default() }))
        }));
        refuse(deep(|inner| {
            value(Kind::StructValue(Struct { fields: [("a".into(), inner)].into(), ..Struct::default() }))
        }));
        refuse(deep(|inner| proto::M { child: Some(Box::new(inner)), ..Default::default() }));
        refuse(deep(|inner| proto::M { far_child: Some(Box::new(inner)), ..Default::default() }));
        refuse(deep(|inner| M { thing: Thing::M(Box::new(inner)), ..M::default() }));
        refuse(deep(|inner| M { things: Some(vec![Thing::M(Box::new(inner))]), ..M::default() }));

        let flex = deep(|inner| FlexValue::Vector(vec![FlexValue::Map([("a".into(), inner)].into())]));
        assert_eq!(flex.to_bytes().unwrap_err().kind(), ErrorKind::DepthLimit);
        flex.dismantle();
    });
}
