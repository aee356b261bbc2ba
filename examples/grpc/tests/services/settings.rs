//! Limits, compression and interceptors.

use tally::Counter;
use tally::words::Text;
use tally::words::tally_client::TallyClient;
use tally::words::tally_server::TallyServer;
use tokio_stream::StreamExt;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, GrpcMethod, Request, Status};
use triwire::Limits;

use crate::{assert_fails, serve};

/// One word.
fn text(letters: usize) -> Text {
    Text { content: Some("a".repeat(letters).into()), ..Default::default() }
}

#[tokio::test]
async fn a_server_keeps_to_its_limits() {
    let new = || TallyServer::new(Counter);
    for (server, code, words) in [
        (new().limits(Limits::new().max_size(50)), Code::Internal, "limit"),
        (new().max_decoding_message_size(50), Code::OutOfRange, "decoded message length"),
        (new().max_encoding_message_size(50), Code::OutOfRange, "encoded message length"),
    ] {
        let mut client = TallyClient::new(serve(server).await);
        let mut split = async |letters| client.split(text(letters)).await?.into_inner().message().await;
        assert_fails(split(60).await, code, words);
        assert_eq!(split(40).await.unwrap(), Some(text(40)));
    }
}

#[tokio::test]
async fn a_client_keeps_to_its_limits() {
    let client = TallyClient::new(serve(TallyServer::new(Counter)).await);
    for (mut client, code, words) in [
        (client.clone().limits(Limits::new().max_size(50)), Code::Internal, "cannot write the message"),
        (client.clone().max_decoding_message_size(50), Code::OutOfRange, "decoded message length"),
        (client.max_encoding_message_size(50), Code::Internal, "http2 error"),
    ] {
        let mut split = async |letters| client.split(text(letters)).await?.into_inner().message().await;
        assert_fails(split(60).await, code, words);
        assert_eq!(split(40).await.unwrap(), Some(text(40)));
    }
}

#[tokio::test]
async fn a_stream_ends_after_a_bad_message() {
    let channel = serve(TallyServer::new(Counter)).await;
    // The first total has four bytes.
    let mut client = TallyClient::new(channel).limits(Limits::new().max_size(3));
    let totals = client.follow(tokio_stream::iter([1, 0, 0].map(text))).await.unwrap().into_inner();
    let mut results: Vec<_> = totals.collect().await;
    assert_fails(results.remove(0), Code::Internal, "limit");
    assert!(results.len() <= 1 && results.iter().all(Result::is_err), "{results:?}");
}

#[tokio::test]
async fn messages_are_compressed_where_both_sides_agree() {
    let server = TallyServer::new(Counter);
    let mut client = TallyClient::new(serve(server.clone()).await).send_compressed(Gzip);
    assert_fails(client.count(text(9)).await, Code::Unimplemented, "gzip");

    let channel = serve(server.accept_compressed(Gzip).send_compressed(Gzip).flatbuffers()).await;
    let mut client = TallyClient::new(channel).send_compressed(Gzip).accept_compressed(Gzip).flatbuffers();
    let response = client.count(text(100_000)).await.unwrap();
    assert_eq!(response.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert_eq!(response.get_ref().letters, 100_000);
}

#[tokio::test]
async fn interceptors_see_each_request() {
    let check = |request: Request<()>| match request.metadata().get("ticket") {
        Some(ticket) if ticket == "words.Tally Count" => Ok(request),
        _ => Err(Status::unauthenticated("no ticket")),
    };
    let sign = |mut request: Request<()>| {
        let call = request.extensions().get::<GrpcMethod>().unwrap();
        let ticket = format!("{} {}", call.service(), call.method());
        request.metadata_mut().insert("ticket", ticket.parse().unwrap());
        Ok(request)
    };
    let channel = serve(TallyServer::with_interceptor(Counter, check)).await;
    assert_fails(TallyClient::new(channel.clone()).count(text(2)).await, Code::Unauthenticated, "no ticket");
    let total = TallyClient::with_interceptor(channel, sign).count(text(2)).await.unwrap();
    assert_eq!(total.get_ref().letters, 2);
}
