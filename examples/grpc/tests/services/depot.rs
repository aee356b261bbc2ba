//! One port for every format, requests as views and tables, and default bodies.

use std::future::poll_fn;
use std::pin::Pin;

use tokio_stream::StreamExt;
use tonic::codegen::{Body as _, BoxStream, Service, http};
use tonic::{Code, Request, Response, Result, Status, Streaming};
use triwire::prelude::*;
use triwire::{Owned, OwnedTable};

use self::depot::depot_client::DepotClient;
use self::depot::depot_server::{Depot, DepotServer};
use self::depot::{Parcel, ParcelTable, ParcelView};
use crate::{assert_fails, serve};

triwire::include_schema!("depot.proto");

struct Clerk;

fn parcel(label: &str) -> Parcel {
    Parcel { label: label.into(), ..Default::default() }
}

#[tonic::async_trait]
impl Depot for Clerk {
    async fn own(&self, request: Request<Parcel>) -> Result<Response<Parcel>> {
        Ok(Response::new(request.into_inner()))
    }

    async fn view(&self, request: Request<Owned<ParcelView<'static>>>) -> Result<Response<Parcel>> {
        Ok(Response::new(parcel(request.get_ref().view().label)))
    }

    async fn view_all(
        &self,
        request: Request<Streaming<Owned<ParcelView<'static>>>>,
    ) -> Result<Response<BoxStream<Parcel>>> {
        // Each view must outlive the frames that follow it.
        let views: Vec<_> = request.into_inner().collect::<Result<_>>().await?;
        Ok(Response::new(Box::pin(tokio_stream::iter(views).map(|view| Ok(parcel(view.view().label))))))
    }

    async fn table(&self, request: Request<OwnedTable<ParcelTable<'static>>>) -> Result<Response<Parcel>> {
        Ok(Response::new(parcel(request.get_ref().table().label())))
    }
}

#[tokio::test]
async fn each_handler_answers_each_format_on_one_port() {
    for server in [DepotServer::new(Clerk), DepotServer::new(Clerk).flatbuffers()] {
        let client = DepotClient::new(serve(server).await);
        for (mut client, subtype) in [
            (client.clone().protobuf(), "proto"),
            (client.clone().flatbuffers(), "flatbuffers"),
            (client.json(), "json"),
        ] {
            let sent = parcel("één");
            for response in [
                client.own(sent.clone()).await,
                client.view(sent.clone()).await,
                client.table(sent.clone()).await,
            ] {
                let response = response.unwrap();
                assert_eq!(response.get_ref(), &sent);
                assert_eq!(
                    response.metadata().get("content-type").unwrap(),
                    &format!("application/grpc+{subtype}")
                );
            }
            let many: Vec<_> = (0..300).map(|count| parcel(&count.to_string().repeat(count))).collect();
            let answers = client.view_all(tokio_stream::iter(many.clone())).await.unwrap().into_inner();
            assert_eq!(answers.collect::<Result<Vec<_>>>().await.unwrap(), many);
        }
    }
}

#[tokio::test]
async fn shared_bytes_lie_in_their_frame() {
    let mut client = DepotClient::new(serve(DepotServer::new(Clerk)).await);
    let sent = Parcel { front: vec![1; 100].into(), back: vec![2; 100].into(), ..Default::default() };
    let back = client.own(sent.clone()).await.unwrap().into_inner();
    // Only a tag and a length stand between the two.
    assert_eq!(back.back.as_ptr().addr(), back.front.as_ptr_range().end.addr() + 2);
    assert_eq!(back, sent);
}

#[tokio::test]
async fn a_method_that_is_not_written_is_unimplemented() {
    let mut client = DepotClient::new(serve(DepotServer::new(Clerk)).await);
    assert_fails(client.json_(parcel("a")).await, Code::Unimplemented, "does not implement");
    assert_fails(client.watch(tokio_stream::empty()).await, Code::Unimplemented, "does not implement");
}

/// Posts one message as it is, and gives the response's content type and message.
async fn post<S>(mut server: S, path: &str, content_type: &str, message: &[u8]) -> Result<(String, Vec<u8>)>
where
    S: Service<http::Request<Full>, Response = http::Response<tonic::body::Body>, Error: std::fmt::Debug>,
{
    let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat();
    let request = http::Request::post(path).header("content-type", content_type).body(Full::from(frame));
    let (head, mut body) = server.call(request.unwrap()).await.unwrap().into_parts();
    Status::from_header_map(&head.headers).map_or(Ok(()), Err)?;
    let frame = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await.unwrap()?;
    Ok((head.headers["content-type"].to_str().unwrap().into(), frame.into_data().unwrap()[5..].into()))
}

type Full = http_body_util::Full<bytes::Bytes>;

#[tokio::test]
async fn the_content_type_names_the_format_or_leaves_it_to_the_server() {
    let (protobuf, json, buffer) = (b"\x0a\x01a", br#"{"label":"a"}"#, parcel("a").to_flatbuffers().unwrap());
    for (asked, answered, message) in [
        ("application/grpc", "application/grpc", &buffer[..]),
        ("application/grpc+custom", "application/grpc", &buffer),
        ("application/grpc+proto", "application/grpc+proto", protobuf),
        ("Application/GRPC+JSON ; charset=utf-8", "application/grpc+json", json),
    ] {
        let answer = post(DepotServer::new(Clerk).flatbuffers(), "/depot.Depot/Own", asked, message).await;
        assert_eq!(answer.unwrap(), (answered.into(), message.into()), "{asked}");
    }

    let without_json = tally::words::tally_server::TallyServer::new(tally::Counter);
    let answer = post(without_json, "/words.Tally/Count", "application/grpc+json", b"{}").await;
    assert_fails(answer, Code::Unimplemented, "does not speak application/grpc+json");
}

#[tokio::test]
async fn a_view_or_a_table_is_checked_before_its_handler_runs() {
    let mut buffer = parcel("abc").to_flatbuffers().unwrap();
    *buffer.iter_mut().find(|byte| **byte == b'b').unwrap() = 0xff;
    for path in ["/depot.Depot/View", "/depot.Depot/Table"] {
        for (subtype, message) in [("proto", &b"\x0a\x01\xff"[..]), ("flatbuffers", &buffer)] {
            let answer =
                post(DepotServer::new(Clerk), path, &format!("application/grpc+{subtype}"), message).await;
            assert_fails(answer, Code::Internal, "UTF-8");
        }
    }
}

#[tokio::test]
async fn a_conversion_drops_unknown_fields_only_if_it_may() {
    let newer = b"\x0a\x01a\x78\x01";
    let call = |server| post(server, "/depot.Depot/Table", "application/grpc", newer);
    assert_fails(call(DepotServer::new(Clerk)).await, Code::Internal, "ignore_unknown");
    assert_eq!(call(DepotServer::new(Clerk).ignore_unknown(true)).await.unwrap().1, b"\x0a\x01a");
}
