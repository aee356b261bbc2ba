//! Peers that spell the paths of a `.fbs` service as one of flatc's generators does.

use tokio_stream::StreamExt;
use tonic::codegen::{BoxStream, Service, http};
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Result, Streaming};

use self::schema::relay_client::RelayClient;
use self::schema::relay_server::{Relay, RelayServer};
use self::schema::{Parcel, first, last};
use crate::{assert_fails, serve};

mod schema {
    triwire::include_schema!("dialects.fbs");
}

struct Mirror;

fn parcel(content: Vec<u8>) -> Parcel {
    Parcel { content: Some(content), ..Default::default() }
}

#[tonic::async_trait]
impl Relay for Mirror {
    type RepeatStream = BoxStream<Parcel>;
    type EachStream = Streaming<Parcel>;

    async fn one(&self, request: Request<Parcel>) -> Result<Response<Parcel>> {
        Ok(Response::from_parts(request.metadata().clone(), request.into_inner(), Default::default()))
    }

    async fn repeat(&self, request: Request<Parcel>) -> Result<Response<Self::RepeatStream>> {
        Ok(Response::new(Box::pin(tokio_stream::iter(vec![Ok(request.into_inner()); 2]))))
    }

    /// The first byte of each.
    async fn join(&self, request: Request<Streaming<Parcel>>) -> Result<Response<Parcel>> {
        let firsts = request.into_inner().map(|parcel| Ok(parcel?.content.unwrap()[0]));
        Ok(Response::new(parcel(firsts.collect::<Result<_>>().await?)))
    }

    async fn each(&self, request: Request<Streaming<Parcel>>) -> Result<Response<Self::EachStream>> {
        Ok(Response::new(request.into_inner()))
    }
}

#[tonic::async_trait]
impl last::twin_server::Twin for Mirror {
    async fn ask(&self, request: Request<Parcel>) -> Result<Response<Parcel>> {
        Ok(Response::new(request.into_inner()))
    }
}

/// Routers that each know the service by one name alone.
async fn peers() -> [Channel; 4] {
    let server = RelayServer::new(Mirror);
    [
        serve(Routes::new(server.for_cpp())).await,
        serve(Routes::new(server.for_go())).await,
        serve(Routes::new(server.for_java())).await,
        serve(Routes::new(server)).await,
    ]
}

#[test]
fn each_alias_has_the_name_that_flatc_gives() {
    fn name<S: NamedService>(_: S) -> &'static str {
        S::NAME
    }
    let server = RelayServer::new(Mirror);
    let names = [name(server.for_cpp()), name(server.for_go()), name(server.for_java()), name(server)];
    assert_eq!(names, ["last.relay", "Relay", ".relay", "relay"]);
}

#[tokio::test]
async fn a_server_answers_on_every_path() {
    let mut server = RelayServer::new(Mirror);
    for (path, is_known) in [
        ("/relay/one", true),
        ("/last.relay/one", true),
        ("/Relay/One", true),
        ("/.relay/one", true),
        ("/first.relay/one", false),
    ] {
        let response = server.call(http::Request::post(path).body(String::new()).unwrap()).await.unwrap();
        let status = tonic::Status::from_header_map(response.headers()).unwrap();
        assert_eq!(status.code() != Code::Unimplemented, is_known, "{path}");
    }
}

#[tokio::test]
async fn a_client_finds_the_path_with_any_kind_of_call() {
    let one = || parcel(vec![7]);
    for channel in peers().await {
        let new = || RelayClient::new(channel.clone());
        let mut client = new();
        // The second call takes the path that the first has found.
        for _ in 0..2 {
            let mut request = Request::new(one());
            request.metadata_mut().insert("ticket", 5.into());
            let response = client.one(request).await.unwrap();
            assert_eq!(response.metadata().get("ticket").unwrap(), "5");
            assert_eq!(response.into_inner(), one());
        }
        let repeated = new().repeat(one()).await.unwrap().into_inner();
        assert_eq!(repeated.collect::<Result<Vec<_>>>().await.unwrap(), [one(), one()]);
        let echoed = new().each(tokio_stream::iter([one(), parcel(vec![8])])).await.unwrap().into_inner();
        assert_eq!(echoed.collect::<Result<Vec<_>>>().await.unwrap(), [one(), parcel(vec![8])]);
        // These are more than a client keeps to send again.
        let many = tokio_stream::iter((0..200).map(|index| parcel(vec![index; 100_000])));
        assert_eq!(new().join(many).await.unwrap().into_inner(), parcel((0..200).collect()));
    }
}

#[tokio::test]
async fn a_client_never_calls_another_service() {
    let channel = serve(Routes::new(last::twin_server::TwinServer::new(Mirror))).await;
    assert!(last::twin_client::TwinClient::new(channel.clone()).ask(Parcel::default()).await.is_ok());
    let result = first::twin_client::TwinClient::new(channel.clone()).ask(Parcel::default()).await;
    assert_fails(result, Code::Unimplemented, "");
    assert_fails(RelayClient::new(channel).one(Parcel::default()).await, Code::Unimplemented, "");
}
