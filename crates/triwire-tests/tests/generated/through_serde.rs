//! ProtoJSON through serde is what our own JSON is.

use serde::de::value::{Error as PlainError, MapDeserializer, SeqDeserializer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use triwire::serde::{ProtoJson, deserialize_with, serialize_with};
use triwire::well_known::Timestamp;
use triwire::{Json, JsonStyle, Limits, Options, Protobuf};
use triwire_tests::proto_habits::shop::{Line, Order, State};
use triwire_tests::{fbs, fbs_corners, proto, proto_corners, proto_marked};

use crate::random::{Random, rounds};
use crate::twins::Twins;

const PROTO: Options = Options::new().json_style(JsonStyle::Proto);

fn write<M: Json>(message: &M, options: &Options) -> serde_json::Result<Vec<u8>> {
    let mut text = Vec::new();
    serialize_with(message, &mut serde_json::Serializer::new(&mut text), options).map(|()| text)
}

fn read<M: Json>(text: &[u8], options: &Options) -> serde_json::Result<M> {
    let mut input = serde_json::Deserializer::from_slice(text);
    deserialize_with(&mut input, options).and_then(|message| input.end().map(|()| message))
}

fn tree(text: &[u8]) -> Value {
    serde_json::from_slice(text).unwrap()
}

/// Holds serde to our own codec on random messages, and on damaged text.
fn agrees<M: Json + Protobuf>(mut twins: Twins, options: &Options) {
    let (mut random, bytes) = (Random(40), |message: M| message.to_protobuf().unwrap());
    for round in rounds(40) {
        twins.generator.is_wild = round % 2 == 1;
        let message = M::from_protobuf(&twins.generator.root()).unwrap();
        let (found, own) = (write(&message, options), message.to_json_with(options));
        assert_eq!(found.is_ok(), own.is_ok(), "{found:?} {own:?}");
        let (Ok(found), Ok(own)) = (found, own.map(String::into_bytes)) else { continue };
        let expected = bytes(M::from_json_with(&own, options).unwrap());
        assert_eq!(serialize_with(&message, serde_json::value::Serializer, options).unwrap(), tree(&own));
        assert_eq!(bytes(M::from_json_with(&found, options).unwrap()), expected);
        assert_eq!(bytes(read(&own, options).unwrap()), expected);
        assert_eq!(bytes(deserialize_with(tree(&own), options).unwrap()), expected);

        for options in [*options, options.ignore_unknown(true)].iter().cycle().take(20) {
            let damaged = random.damage(&own);
            let (found, own) = (read::<M>(&damaged, options), M::from_json_with(&damaged, options));
            let text = String::from_utf8_lossy(&damaged);
            match (found, own) {
                (Ok(found), Ok(own)) => assert_eq!(bytes(found), bytes(own), "{text}"),
                // Only our reader checks the UTF-8 and the escapes of what it passes over.
                (Ok(_), Err(error)) => {
                    assert!(serde_json::from_slice::<Value>(&damaged).is_err(), "{error}: {text}")
                }
                (Err(error), Ok(_)) => {
                    assert!(error.to_string().contains("may have rounded"), "{error}: {text}")
                }
                (Err(_), Err(_)) => {}
            }
        }
    }
}

#[test]
fn random_and_damaged_messages_get_our_own_verdicts() {
    let [one, two, three, four] = Twins::all(41);
    agrees::<proto::M>(one, &PROTO);
    agrees::<fbs::M>(two, &PROTO);
    agrees::<proto_corners::old::M>(three, &PROTO);
    agrees::<fbs_corners::app::M>(four, &PROTO);
}

#[test]
fn options_have_their_effect() {
    let plain = Options::new().json_style(JsonStyle::Plain);
    for options in [PROTO.defaults(true).enum_numbers(true), PROTO.hex(&["some_bytes", "blobs"]), plain] {
        let [twins, ..] = Twins::all(42);
        agrees::<proto::M>(twins, &options);
    }
}

#[test]
fn a_schema_that_is_marked_as_plain_keeps_its_style() {
    let [mut twins, _] = Twins::marked(43);
    let mut compared = 0;
    for _ in rounds(20) {
        let message = proto_marked::M::from_protobuf(&twins.generator.root()).unwrap();
        // A bare NaN is no JSON, and must not become null.
        let own = serde_json::from_str::<Value>(&message.to_json().unwrap()).ok();
        compared += usize::from(own.is_some());
        assert_eq!(serde_json::to_value(ProtoJson(message)).ok(), own);
    }
    assert!(compared > 0);
}

#[test]
fn generated_types_are_fields_of_a_users_own() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Page {
        orders: Vec<Order>,
        state: Option<State>,
        since: ProtoJson<Timestamp>,
        #[serde(flatten)]
        line: Line,
    }
    let given = json!({
        "orders": [{"firstLine": {"photo": "AQ=="}, "placedAt": "2026-03-01T10:00:00Z"}],
        "state": "STATE_PAID",
        "since": "1970-01-01T00:00:01Z",
        "cents": "-5",
    });
    let page: Page = serde_json::from_str(&given.to_string()).unwrap();
    assert_eq!((page.state, page.since.0.seconds, page.line.cents), (Some(State::PAID), 1, -5));
    assert_eq!(serde_json::to_value(&page).unwrap(), given);
}

#[test]
fn an_error_names_the_field_the_cause_and_the_position() {
    let cases = [
        (r#"{"lines":[{"cents":true}]}"#, "cents: expected an integer, found `true` at line 1 column 23"),
        (r#"{"stat":1}"#, "unknown key \"stat\": `shop.Order` has no such field; did you mean \"state\"?"),
        (r#"{"note":null,"note":"a"}"#, "note: the field is given twice"),
        (r#"{"files":{"a":"","a":""}}"#, "files[\"a\"]: the key is given twice"),
        (r#"{"pages":[null]}"#, "pages: expected"),
        (r#"{"firstLine":{"cents":4503599627370497.5}}"#, "may have rounded"),
        (r#"{"placedAt":5}"#, "placed_at: expected"),
    ];
    for (text, cause) in cases {
        let error = serde_json::from_str::<Order>(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn null_leaves_a_field_unset_unless_it_is_a_value() {
    let texts = [
        r#"{"chosenString":"a","chosenLeaf":null,"child":null,"ints":null,"children":null,"timestamp":null}"#,
        r#"{"chosenLeaf":null,"chosenEnum":"CLOSED_FAR","value":null,"anInt32":null}"#,
        r#"{"chosenString":"a","chosenEnum":"CLOSED_NEW"}"#,
        r#"{"chosenString":"a","chosenLeaf":{"id":1}}"#,
        r#"{"wrapped":[null]}"#,
        r#"{"children":{"a":null}}"#,
        r#"{"leaves":[{"id":null}]}"#,
    ];
    let options = &PROTO.ignore_unknown(true);
    for text in texts {
        let own = proto::M::from_json_with(text, options).ok();
        assert_eq!(read::<proto::M>(text.as_bytes(), options).ok(), own, "{text}");
    }
}

#[test]
fn the_limits_are_our_own() {
    let (shallow, nested) =
        (Options::new().limits(Limits::new().max_depth(2)), |inner| json!({"child": inner}));
    for inner in [json!({}), json!({"wrapped": [1]}), json!({"value": [1]}), json!({"children": {"a": {}}})] {
        for text in [inner.clone(), nested(inner.clone()), nested(nested(inner))].map(|it| it.to_string()) {
            let (message, is_allowed) =
                (proto::M::from_json(&text).unwrap(), proto::M::from_json_with(&text, &shallow).is_ok());
            assert_eq!(read::<proto::M>(text.as_bytes(), &shallow).is_ok(), is_allowed, "{text}");
            assert_eq!(write(&message, &shallow).is_ok(), is_allowed, "{text}");
        }
    }

    let empty = || MapDeserializer::<_, PlainError>::new(std::iter::empty::<(&str, u8)>());
    let flood = SeqDeserializer::new(std::iter::repeat_with(empty).take(1_000_000));
    let tight = Options::new().limits(Limits::new().max_size(0).max_expansion(4));
    let error = deserialize_with::<Order, _>(MapDeserializer::new([("lines", flood)].into_iter()), &tight)
        .unwrap_err();
    assert!(
        error.to_string().starts_with("lines: ") && error.to_string().contains("expands past the limit"),
        "{error}"
    );
}

#[test]
fn a_bare_well_known_type_refuses_the_protojson_that_it_would_drop() {
    assert!(serde_json::from_str::<triwire::well_known::Struct>(r#"{"a":1}"#).is_err());
    assert_eq!(serde_json::from_str::<Timestamp>(r#"{"seconds":1}"#).unwrap().seconds, 1);
}

#[test]
fn odd_keys_and_floats_stay_as_they_are() {
    for text in [r#"{"value":{"$serde_json::private::Number":"1"}}"#, r#"{"aFloat":7.0385307e-26}"#] {
        let message: proto::M = read(text.as_bytes(), &PROTO).unwrap();
        assert_eq!(write(&message, &PROTO).unwrap(), text.as_bytes());
    }
}
