//! Generated clients and servers, on loopback.

mod calls;
mod depot;
mod dialects;
mod memory;
mod names;
mod options;
mod settings;
mod unknown;

use std::convert::Infallible;
use std::net::Ipv4Addr;

use tonic::body::Body;
use tonic::codegen::{Body as HttpBody, Bytes, Service, StdError, http};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};

/// A channel to a new server on a free port.
async fn serve<S, B>(service: S) -> Channel
where
    S: Service<http::Request<Body>, Response = http::Response<B>, Error = Infallible, Future: Send + 'static>,
    S: Clone + Send + Sync + 'static,
    B: HttpBody<Data = Bytes, Error: Into<StdError>> + Send + 'static,
{
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap().with_nodelay(Some(true));
    let address = format!("http://{}", incoming.local_addr().unwrap());
    tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
    Channel::from_shared(address).unwrap().connect().await.unwrap()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: tonic::Result<T>, code: tonic::Code, words: &str) {
    let status = result.unwrap_err();
    assert!(status.code() == code && status.message().contains(words), "{status:?}");
}
