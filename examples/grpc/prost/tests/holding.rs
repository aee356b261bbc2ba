//! Messages and methods that have prost's types behave as those that have triwire's, or say what they would lose.

use tally_prost::acme::extern_::r#type::{Currency, Money};
use tokio_stream::StreamExt;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Streaming};
use triwire::prelude::*;
use triwire::{Error, ErrorKind, JsonStyle, Limits, Options};

use self::acme::shop::till_client::TillClient;
use self::acme::shop::till_server::{Till, TillServer};
use self::acme::shop::{Order, OrderTable, order::Payment};
use self::native::acme::shop::Order as Native;

triwire::include_schema!("shop.proto");

mod native {
    triwire::include_schema!("native");
}

const IGNORING: Options = Options::new().ignore_unknown(true);

const JSON: &str = r#"{"total":{"units":"5","currency":"CURRENCY_EURO","rates":{"":0,"a":1,"b":2,"c":3},"ratio":"NaN"},
    "lines":[{"parts":[{},{"units":"1"}]},{}],"fees":{"a":{"units":"-2"},"b":{}},"cash":{"units":"7"},
    "currency":"CURRENCY_EURO","receipt":{"id":"r","total":0},"at":"2026-03-01T10:00:00Z","note":"n","extra":null,
    "far":{"units":"9"}}"#;

fn money(units: i64) -> Money {
    Money { units: Some(units), ..Default::default() }
}

/// A field of Protobuf that has a length.
fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &body.to_vec(), &mut bytes);
    bytes
}

#[test]
fn the_fields_have_the_types_of_prost() {
    let order = Order::from_json(JSON).unwrap();
    assert_eq!((&order.fees["a"], &order.payment), (&money(-2), &Some(Payment::Cash(money(7)))));
    assert_eq!(order.lines[0].parts, [Money::default(), money(1)]);
    assert_eq!(order.at, Some(prost_types::Timestamp::date_time(2026, 3, 1, 10, 0, 0).unwrap()));
    assert_eq!(order.note, Some(String::from("n")));
    assert_eq!(order.currency, Some(Currency::Euro.into()));
    assert_eq!(Currency::try_from(order.currency.unwrap()), Ok(Currency::Euro));
    let unset = r#"{"total":null,"cash":null,"note":null}"#;
    assert_eq!(
        [Order::from_json(unset).unwrap(), serde_json::from_str(unset).unwrap()],
        [(); 2].map(|()| Order::default())
    );

    let buffer = order.to_flatbuffers().unwrap();
    let table = OrderTable::verify(&buffer).unwrap();
    assert_eq!((table.total().unwrap().units(), table.far().unwrap()), (Some(5), Some(money(9))));
}

#[test]
fn each_format_has_the_bytes_of_the_native_types() {
    let native = Native::from_json(JSON).unwrap();
    let (protobuf, buffer) = (native.to_protobuf().unwrap(), native.to_flatbuffers().unwrap());
    let mut reused = Order { lines: vec![money(3); 40], total: Some(money(3)), ..Default::default() };
    reused.read_protobuf(&protobuf).unwrap();
    let read = [Order::from_protobuf(&protobuf), Order::from_flatbuffers(&buffer), Order::from_json(JSON)];
    for order in read.map(Result::unwrap).into_iter().chain([reused, serde_json::from_str(JSON).unwrap()]) {
        assert_eq!((order.to_protobuf().unwrap(), order.encoded_len()), (protobuf.clone(), protobuf.len()));
        assert_eq!(order.to_flatbuffers().unwrap(), buffer);
        assert_eq!(serde_json::to_string(&order).unwrap(), serde_json::to_string(&native).unwrap());
        for options in [JsonStyle::Proto, JsonStyle::Flatc].map(|style| Options::new().json_style(style)) {
            let json = order.to_json_with(&options).unwrap();
            assert_eq!(json, native.to_json_with(&options).unwrap());
            assert_eq!(Order::from_json_with(json, &options).unwrap().to_protobuf().unwrap(), protobuf);
        }
    }
}

#[test]
fn damaged_protobuf_gets_the_verdict_of_the_native_types() {
    let whole = Native::from_json(JSON).unwrap().to_protobuf().unwrap();
    // Each message comes twice, and so is merged.
    let twice = whole.repeat(2);
    for (at, flipped) in (0..twice.len()).flat_map(|at| [0, 1, 8, 0x80].map(|bits| (at, bits))) {
        let mut input = twice.clone();
        input[at] ^= flipped;
        let found = Order::from_protobuf_with(&input, &IGNORING).and_then(|order| order.to_protobuf());
        let expected = Native::from_protobuf_with(&input, &IGNORING).and_then(|order| order.to_protobuf());
        let text = |error: Error| error.to_string();
        assert_eq!(found.map_err(text), expected.map_err(text), "byte {at} ^ {flipped}");
    }
}

#[test]
fn a_required_field_may_come_in_a_later_part() {
    let (id, total) = (field(7, b"\x0a\x01r"), field(7, b"\x10\x03"));
    assert_eq!(Order::from_protobuf(&id).unwrap_err().path(), "receipt.total");
    let receipt = Order::from_protobuf(&[id, total].concat()).unwrap().receipt.unwrap();
    assert_eq!((&*receipt.id, receipt.total), ("r", 3));
}

#[test]
fn what_prost_drops_makes_writing_fail() {
    // An unknown field, an extension, and an unknown field further down.
    for dropped in [&b"\x78\x01"[..], b"\xa0\x06\x01", b"\x22\x02\x78\x01"] {
        let value = [b"\x08\x05", dropped].concat();
        let lines = [field(2, &value), field(2, b""), field(2, &value)].concat();
        for fields in [field(1, &value), lines, field(3, &field(2, &value)), field(4, &value)] {
            let input = [fields, b"\x58\x01".to_vec()].concat();
            let mut order = Order::from_protobuf(&input).unwrap();
            assert_eq!(order.last, Some(1));
            for written in [order.to_protobuf(), order.to_flatbuffers()] {
                assert_eq!(written.unwrap_err().kind(), ErrorKind::UnknownField, "{input:x?}");
            }
            order.unknown_fields.clear();
            assert_eq!(order, Order::from_protobuf_with(&input, &IGNORING).unwrap());
            assert!(order.to_json().unwrap().contains(r#""units":"5""#) && order.to_protobuf().is_ok());
        }
    }

    let json = r#"{"total":{"[acme.shop.audit]":1}}"#;
    let error = Order::from_json(json).unwrap_err();
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::UnknownField, "total"));
    assert_eq!(Order::from_json_with(json, &IGNORING).unwrap().total, Some(Money::default()));
    let buffer = Native::from_json(json).unwrap().to_flatbuffers().unwrap();
    assert_eq!(
        Order::from_flatbuffers(&buffer).unwrap().to_protobuf().unwrap_err().kind(),
        ErrorKind::UnknownField
    );
}

#[test]
fn the_limits_hold_within_a_message_of_prost() {
    let deep = (0..3).fold(money(1), |inner, _| Money { parts: vec![inner], ..Default::default() });
    let order = Order { total: Some(deep), ..Default::default() };
    for (depth, expected) in [(3, Some(ErrorKind::DepthLimit)), (4, None)] {
        let options = Options::new().limits(Limits::new().max_depth(depth));
        let read = Order::from_protobuf_with(&order.to_protobuf().unwrap(), &options).err();
        let written = order.write_protobuf_with(&mut Vec::new(), &options).err();
        assert_eq!([read, written].map(|error| error.map(|error| error.kind())), [expected; 2]);
    }

    let small = Options::new().limits(Limits::new().max_size(1 << 16).max_expansion(4));
    let flood = field(1, &b"\x22\x00".repeat(10_000));
    let many_parts = [field(1, &b"\x22\x00".repeat(100)), field(1, b"").repeat(10_000)].concat();
    for input in [flood, many_parts] {
        assert_eq!(Order::from_protobuf_with(&input, &small).unwrap_err().kind(), ErrorKind::ExpansionLimit);
    }
}

struct Clerk;

#[tonic::async_trait]
impl Till for Clerk {
    async fn pay(&self, request: Request<Money>) -> tonic::Result<Response<Order>> {
        Ok(Response::new(Order { total: Some(request.into_inner()), ..Default::default() }))
    }

    type SplitStream = BoxStream<Money>;

    async fn split(&self, request: Request<Streaming<Order>>) -> tonic::Result<Response<Self::SplitStream>> {
        Ok(Response::new(Box::pin(request.into_inner().map(|order| Ok(order?.total.unwrap())))))
    }

    async fn ping(&self, _: Request<()>) -> tonic::Result<Response<()>> {
        Ok(Response::new(()))
    }
}

#[tokio::test]
async fn a_method_takes_and_returns_the_types_of_prost() {
    let client = TillClient::new(TillServer::new(Clerk));
    for mut client in [client.clone(), client.clone().flatbuffers(), client.json()] {
        let order = client.pay(money(4)).await.unwrap().into_inner();
        let parts = client.split(tokio_stream::iter([order.clone(), order])).await.unwrap().into_inner();
        assert_eq!(parts.map(Result::unwrap).collect::<Vec<_>>().await, [money(4), money(4)]);
        client.ping(()).await.unwrap();
    }
}

#[tokio::test]
async fn a_request_of_which_prost_would_drop_a_part_needs_ignore_unknown() {
    let call = async |server: TillServer<Clerk>| {
        let frame = bytes::Bytes::from_static(b"\0\0\0\0\x02\x78\x01");
        let request = tonic::codegen::http::Request::post("/acme.shop.Till/Pay");
        let request = request.body(http_body_util::Full::new(frame)).unwrap();
        let response = tonic::codegen::Service::call(&mut { server }, request).await.unwrap();
        tonic::Status::from_header_map(response.headers()).map(|status| status.message().to_owned())
    };
    assert!(call(TillServer::new(Clerk)).await.unwrap().contains("Money` would lose: set `ignore_unknown`"));
    assert_eq!(call(TillServer::new(Clerk).ignore_unknown(true)).await, None);
}
