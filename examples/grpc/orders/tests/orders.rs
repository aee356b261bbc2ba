//! The service works by gRPC and by JSON, and the guide quotes it as it is.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};

use orders::shop::orders_client::OrdersClient;
use orders::shop::{Order, OrderId, State};
use serde_json::{Value, json};
use tonic::Code;
use tonic::transport::server::TcpIncoming;

/// The status and the body of the response.
async fn http(address: SocketAddr, method: &str, body: Value) -> (u16, String) {
    let body = body.to_string();
    let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
    let request = format!("{method} /orders HTTP/1.0\r\n{headers}\r\n\r\n{body}");
    let exchange = move || {
        let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    };
    tokio::task::spawn_blocking(exchange).await.unwrap()
}

#[tokio::test]
async fn an_order_that_is_placed_one_way_is_found_the_other() {
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap().with_nodelay(Some(true));
    let address = incoming.local_addr().unwrap();
    tokio::spawn(orders::serve(incoming));
    let mut client = OrdersClient::connect(format!("http://{address}")).await.unwrap();

    let order = Order { customer: "Ada".into(), receipt: b"scan"[..].into(), ..Default::default() };
    let placed_at = client.place(order).await.unwrap().into_inner().placed_at.unwrap().to_string();
    let listed = json!({"id": "1", "customer": "Ada", "state": "STATE_PLACED", "placedAt": placed_at, "receipt": "c2Nhbg=="});
    let listing: Value = serde_json::from_str(&http(address, "GET", Value::Null).await.1).unwrap();
    assert_eq!(listing, json!({"count": 1, "orders": [listed]}));

    assert_eq!(http(address, "POST", json!({"lines": [{"article": "ink", "count": 2}]})).await.0, 200);
    let id = OrderId { id: 2, ..Default::default() };
    let found = client.get(id.clone()).await.unwrap().into_inner();
    assert_eq!((found.state, found.lines[0].article.as_str()), (State::PLACED, "ink"));

    let refusal = http(address, "POST", json!({"state": "STATE_SHIPPED"})).await;
    assert_eq!(refusal, (400, "the order is STATE_SHIPPED already".into()));
    assert_eq!(client.cancel(id).await.unwrap_err().code(), Code::Unimplemented);
}

#[test]
fn the_guide_quotes_the_service() {
    let sources =
        ["Cargo.toml", "build.rs", "src/lib.rs"].map(|file| fs::read_to_string(file).unwrap()).concat();
    let guide = fs::read_to_string("../../../docs/migrating.md").unwrap();
    let changes = guide.split("```diff\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines());
    let quoted: Vec<_> = changes.filter_map(|line| line.strip_prefix(['+', ' '])).collect();
    assert!(!quoted.is_empty());
    for line in quoted {
        assert!(sources.lines().any(|source| source.trim() == line.trim()), "{line}");
    }
}
