//! Awkward names lead to the right methods. The schemas have more, for which it is enough that they compile.

use tally::words::Text;
use tonic::server::NamedService;
use tonic::{Code, Request, Response, Result};
use triwire::well_known::{Empty, StringValue};

use self::schemas::tonic::self_ as names;
use self::schemas::{Beat, borrower, health_client, health_server, pulse_client, pulse_server};
use crate::{assert_fails, serve};

/// All in one module, where no two may clash.
pub mod schemas {
    triwire::include_schema!("names.proto");
    triwire::include_schema!("names.fbs");
    triwire::include_schema!("no_package.proto");
    triwire::include_schema!("no_namespace.fbs");
    triwire::include_schema!("borrower.proto");
}

struct Answerer;

/// Each method answers with its name.
macro_rules! awkward_methods {
    ($($method:ident)*) => {
        #[tonic::async_trait]
        impl names::awkward_server::Awkward for Answerer {
            $(async fn $method(&self, _: Request<names::Result>) -> Result<Response<names::Result>> {
                Ok(Response::new(names::Result { text: stringify!($method).into(), ..Default::default() }))
            })*

            async fn ping(&self, _: Request<Empty>) -> Result<Response<StringValue>> {
                Ok(Response::new(StringValue { value: "ping".into(), ..Default::default() }))
            }
        }

        #[tokio::test]
        async fn each_name_leads_to_its_own_method() {
            let server = names::awkward_server::AwkwardServer::new(Answerer);
            let in_protobuf = names::awkward_client_::AwkwardClient::new(serve(server.clone()).await);
            let in_flatbuffers = names::awkward_client_::AwkwardClient::new(serve(server.flatbuffers()).await);
            for mut client in [in_protobuf, in_flatbuffers.flatbuffers()] {
                $(assert_eq!(client.$method(names::Result::default()).await.unwrap().get_ref().text, stringify!($method));)*
                assert_eq!(client.ping(Empty::default()).await.unwrap().get_ref().value, "ping");
            }
        }
    };
}

awkward_methods!(new_ connect_ clone_ into_ from call limits_ self_ r#type get get_ get__ x);

#[tokio::test]
async fn a_request_that_is_too_deep_is_refused_with_its_path() {
    let nest = |inner, _| names::Result { inner: Some(Box::new(inner)), ..Default::default() };
    let channel = serve(names::awkward_server::AwkwardServer::new(Answerer)).await;
    let mut client =
        names::awkward_client_::AwkwardClient::new(channel).limits(triwire::Limits::new().max_depth(101));
    assert!(client.get((0..100).fold(names::Result::default(), nest)).await.is_ok());
    assert_fails(
        client.get((0..101).fold(names::Result::default(), nest)).await,
        Code::Internal,
        "inner.inner",
    );
}

#[tonic::async_trait]
impl health_server::Health for Answerer {
    async fn check(&self, request: Request<Empty>) -> Result<Response<Empty>> {
        Ok(Response::new(request.into_inner()))
    }
}

#[tonic::async_trait]
impl pulse_server::Pulse for Answerer {
    async fn take(&self, request: Request<Beat>) -> Result<Response<Beat>> {
        Ok(Response::new(request.into_inner()))
    }
}

#[tonic::async_trait]
impl borrower::echo_server::Echo for Answerer {
    async fn repeat(&self, request: Request<Text>) -> Result<Response<Text>> {
        Ok(Response::new(request.into_inner()))
    }
}

impl names::nothing_server::Nothing for Answerer {}

#[test]
fn names_on_the_wire_are_those_of_the_schema() {
    assert_eq!(health_server::HealthServer::<Answerer>::NAME, "Health");
    assert_eq!(pulse_server::SERVICE_NAME, "Pulse");
    assert_eq!(names::awkward_server_::SERVICE_NAME, "tonic.self.awkward");
    assert_eq!(schemas::far::r#match::only_a_service_server::SERVICE_NAME, "Far.match.OnlyAService");
}

#[tokio::test]
async fn a_service_needs_no_package_and_only_its_own_format() {
    let mut client =
        health_client::HealthClient::new(serve(health_server::HealthServer::new(Answerer)).await);
    assert_eq!(client.check(Empty::default()).await.unwrap().into_inner(), Empty::default());

    let mut client = pulse_client::PulseClient::new(serve(pulse_server::PulseServer::new(Answerer)).await);
    assert_eq!(client.take(Beat { count: 7, ..Default::default() }).await.unwrap().get_ref().count, 7);
}

#[tokio::test]
async fn messages_may_be_those_of_another_crate() {
    let channel = serve(borrower::echo_server::EchoServer::new(Answerer)).await;
    let text = Text { content: Some("again".into()), ..Default::default() };
    let response = borrower::echo_client::EchoClient::new(channel).repeat(text.clone()).await;
    assert_eq!(response.unwrap().into_inner(), text);
}

#[tokio::test]
async fn an_unknown_method_is_unimplemented() {
    let channel = serve(names::nothing_server::NothingServer::new(Answerer)).await;
    let result = health_client::HealthClient::new(channel).check(Empty::default()).await;
    assert_fails(result, Code::Unimplemented, "no such method");
}
