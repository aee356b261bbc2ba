//! Seeded requests, with the spans of the `real` suite.

#[path = "../../real-peers/src/traces/spans.rs"]
mod spans;

use fastrand::Rng;

use crate::generated::prost::opentelemetry::proto::collector::trace::v1::ExportTraceServiceRequest;

/// The types under the names that they have in that suite's flattened schema.
mod otlp {
    pub use crate::generated::prost::opentelemetry::proto::common::v1::*;
    pub use crate::generated::prost::opentelemetry::proto::resource::v1::*;
    pub use crate::generated::prost::opentelemetry::proto::trace::v1::*;

    pub use self::span::{Event as SpanEvent, Link as SpanLink, SpanKind as SpanSpanKind};
    pub use self::status::StatusCode as StatusStatusCode;
}

/// A request of exactly so many spans.
pub fn batch(rng: &mut Rng, mut wanted: usize) -> ExportTraceServiceRequest {
    let mut resource_spans = Vec::new();
    while wanted > 0 {
        let mut service = spans::service(rng);
        rng.shuffle(&mut service.scope_spans);
        service.scope_spans.retain_mut(|scope| {
            scope.spans.truncate(wanted);
            wanted -= scope.spans.len();
            !scope.spans.is_empty()
        });
        resource_spans.push(service);
    }
    ExportTraceServiceRequest { resource_spans }
}
