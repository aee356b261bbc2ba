//! `server protobuf|flatbuffers PORT` serves on loopback, and prints its address. Port 0 is any free one.

use std::error::Error;
use std::net::Ipv4Addr;

use tally::Counter;
use tally::words::tally_server::TallyServer;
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
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, port.parse()?).into())?.with_nodelay(Some(true));
    println!("{}", incoming.local_addr()?);
    Ok(Server::builder().serve_with_incoming(service, incoming).await?)
}
