//! A client and a server for each library, which share one thread and talk over loopback.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use bench_harness::Contender;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Streaming};

use crate::checksum::Checksum;

/// The Protobuf of each request of one call. A single request makes a unary call.
pub type Call = [Vec<u8>];

/// Declares `contender`. `$received` is what a handler takes, and `$open` gives what `add` takes of that.
macro_rules! collector {
    ($generated:ident, $received:ty, |$request:ident| $open:expr, $decode:expr) => {
        use crate::generated::$generated::collector::collector_client::CollectorClient;
        use crate::generated::$generated::collector::collector_server::{Collector, CollectorServer};

        struct Handlers;

        /// The checksum goes back in the only number that a response has.
        #[allow(clippy::needless_update, reason = "only triwire's types have more fields")]
        fn response(sum: Checksum) -> tonic::Result<Response<ExportTraceServiceResponse>> {
            let partial = ExportTracePartialSuccess { rejected_spans: sum.0 as i64, ..Default::default() };
            Ok(Response::new(ExportTraceServiceResponse {
                partial_success: Some(partial),
                ..Default::default()
            }))
        }

        #[tonic::async_trait]
        impl Collector for Handlers {
            async fn export(
                &self,
                request: Request<$received>,
            ) -> tonic::Result<Response<ExportTraceServiceResponse>> {
                let (mut sum, $request) = (Checksum::default(), request.into_inner());
                add(&mut sum, $open);
                response(sum)
            }

            async fn export_all(
                &self,
                requests: Request<Streaming<$received>>,
            ) -> tonic::Result<Response<ExportTraceServiceResponse>> {
                let (mut sum, mut requests) = (Checksum::default(), requests.into_inner());
                while let Some($request) = requests.message().await? {
                    add(&mut sum, $open);
                }
                response(sum)
            }
        }

        pub fn contender(library: &'static str) -> Result<Contender<Call>> {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let mut client = runtime.block_on(async {
                let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())?.with_nodelay(Some(true));
                let address = format!("http://{}", incoming.local_addr()?);
                tokio::spawn(Server::builder().serve_with_incoming(CollectorServer::new(Handlers), incoming));
                anyhow::Ok(CollectorClient::connect(address).await?)
            })?;
            let prepare =
                |call: &Call| call.iter().map(|bytes| Ok($decode(&bytes[..])?)).collect::<Result<_>>();
            // A client gives its requests away, so it makes each one anew, as an exporter does.
            let step = move |sum: &mut u64, requests: &std::sync::Arc<[ExportTraceServiceRequest]>| {
                let response = runtime.block_on(async {
                    if let [request] = &requests[..] {
                        return client.export(request.clone()).await;
                    }
                    let requests = requests.clone();
                    client
                        .export_all(tokio_stream::iter(
                            (0..requests.len()).map(move |at| requests[at].clone()),
                        ))
                        .await
                })?;
                *sum = response.into_inner().partial_success.context("no checksum")?.rejected_spans as u64;
                Ok(())
            };
            Ok(Contender::prepared(library, prepare, 0, step, |sum| Ok(sum.to_string().into_bytes())))
        }
    };
}

pub mod prost {
    use ::prost::Message;

    use super::*;
    use crate::generated::prost::opentelemetry::proto::collector::trace::v1::*;
    use crate::generated::prost::opentelemetry::proto::common::v1::{AnyValue, KeyValue, any_value::Value};

    checksum!(ExportTraceServiceRequest, KeyValue, AnyValue, Value, |number| number);
    collector!(prost, ExportTraceServiceRequest, |request| &request, ExportTraceServiceRequest::decode);
}

pub mod structs {
    use triwire::Protobuf;

    use super::*;
    use crate::generated::triwire::opentelemetry::proto::collector::trace::v1::*;
    use crate::generated::triwire::opentelemetry::proto::common::v1::{AnyValue, KeyValue, any_value::Value};

    checksum!(ExportTraceServiceRequest, KeyValue, AnyValue, Value, |number| number.0);
    collector!(
        triwire,
        ExportTraceServiceRequest,
        |request| &request,
        ExportTraceServiceRequest::from_protobuf
    );
}

pub mod views {
    use triwire::{Owned, Protobuf};

    use super::*;
    use crate::generated::triwire::opentelemetry::proto::collector::trace::v1::*;
    use crate::generated::triwire::opentelemetry::proto::common::v1::{
        AnyValueView, KeyValueView, any_value::ValueView,
    };

    checksum!(ExportTraceServiceRequestView, KeyValueView, AnyValueView, ValueView, |number| number.0);
    collector!(
        viewing,
        Owned<ExportTraceServiceRequestView<'static>>,
        |request| request.view(),
        ExportTraceServiceRequest::from_protobuf
    );
}
