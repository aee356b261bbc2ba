//! Each kind of call, between the code of a `.proto` and that of the equivalent `.fbs`, in both formats.

use tokio_stream::StreamExt;
use tonic::Code;

use crate::{assert_fails, serve};

mod fbs {
    triwire::include_schema!("words.fbs");
}

use tally::words as proto;

use self::fbs::words;

/// The example's service, with the types of the `.fbs`.
#[path = "../../src/counter.rs"]
mod counter;

macro_rules! each_kind_of_call {
    ($($test:ident: $schema:ident $(.$format:ident())? => $server:expr;)*) => {$(
        #[tokio::test]
        async fn $test() {
            let mut client = $schema::tally_client::TallyClient::new(serve($server).await)$(.$format())?;
            let text = |content: &str| $schema::Text { content: Some(content.into()), ..Default::default() };
            let pair = |total: $schema::Total| (total.words, total.letters);
            let texts = move || tokio_stream::iter(["a bc", "", "déf"].map(text));
            // In a task, which shows that each call is `Send`.
            let calls = tokio::spawn(async move {
                assert_eq!(pair(client.count(text("a bc")).await?.into_inner()), (2, 3));
                let words: tonic::Result<Vec<_>> = client.split(text("a bc")).await?.into_inner().collect().await;
                assert_eq!(words?, [text("a"), text("bc")]);
                assert_eq!(pair(client.sum(texts()).await?.into_inner()), (3, 6));
                let totals: tonic::Result<Vec<_>> = client.follow(texts()).await?.into_inner().collect().await;
                assert_eq!(totals?.into_iter().map(pair).collect::<Vec<_>>(), [(2, 3), (2, 3), (3, 6)]);
                assert_fails(client.count($schema::Text::default()).await, Code::InvalidArgument, "no content");
                tonic::Result::<()>::Ok(())
            });
            calls.await.unwrap().unwrap();
        }
    )*};
}

fn proto_server() -> proto::tally_server::TallyServer<tally::Counter> {
    proto::tally_server::TallyServer::new(tally::Counter)
}

fn fbs_server() -> words::tally_server::TallyServer<counter::Counter> {
    words::tally_server::TallyServer::new(counter::Counter)
}

each_kind_of_call! {
    a_proto_calls_in_protobuf: proto => fbs_server().protobuf();
    a_proto_serves_in_protobuf: words.protobuf() => proto_server();
    an_fbs_calls_in_flatbuffers: words => proto_server().flatbuffers();
    an_fbs_serves_in_flatbuffers: proto.flatbuffers() => fbs_server();
}

#[tokio::test]
async fn the_two_defaults_differ() {
    let text = words::Text { content: Some("a".into()), ..Default::default() };
    let mut client = words::tally_client::TallyClient::new(serve(proto_server()).await);
    assert_fails(client.count(text).await, Code::Internal, "cannot read the message as Protobuf");

    let mut client = proto::tally_client::TallyClient::new(serve(fbs_server()).await);
    let result = client.count(proto::Text::default()).await;
    assert_fails(result, Code::Internal, "cannot read the message as FlatBuffers");
}
