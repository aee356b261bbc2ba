//! Serves a shop on port 50052 of loopback.

use std::error::Error;
use std::net::Ipv4Addr;

use tonic::transport::server::TcpIncoming;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    orders::serve(TcpIncoming::bind((Ipv4Addr::LOCALHOST, 50052).into())?.with_nodelay(Some(true))).await
}
