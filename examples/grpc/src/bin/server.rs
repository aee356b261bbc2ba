//! `server protobuf|flatbuffers PORT` serves on loopback, and prints its address. Port 0 is any free one.
//!
//! The format is that of the requests that name none. The server also has reflection and health checks.

use std::error::Error;
use std::net::Ipv4Addr;

use tally::Counter;
use tally::words::tally_server::{self, TallyServer};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (service, port) = match &arguments[..] {
        [format, port] if format == "protobuf" => (TallyServer::new(Counter), port),
        [format, port] if format == "flatbuffers" => (TallyServer::new(Counter).flatbuffers(), port),
        _ => return Err("usage: server protobuf|flatbuffers PORT".into()),
    };

    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<TallyServer<Counter>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tally_server::DESCRIPTOR.bytes())
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let router = Server::builder()
        .add_service(service)
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);

    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, port.parse()?).into())?.with_nodelay(Some(true));
    println!("{}", incoming.local_addr()?);
    Ok(router.serve_with_incoming(incoming).await?)
}
