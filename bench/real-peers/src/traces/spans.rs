//! Seeded OpenTelemetry spans, as the services of a web shop would export them. The `grpc` suite uses this file too.

use fastrand::Rng;

use super::otlp::any_value::Value;
use super::otlp::*;

const SERVICES: &[&str] =
    &["cart", "checkout", "catalog", "frontend", "payment", "recommendation", "shipping"];
const ENTITIES: &[&str] = &["orders", "products", "customers", "invoices", "carts", "delivery_addresses"];
const AGENTS: &[&str] = &[
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36",
    "okhttp/4.12.0",
    "curl/8.5.0",
];

/// A library that makes spans: its name, their kind, and how to make one's name and attributes.
type Instrumentation = (&'static str, SpanSpanKind, fn(&mut Rng) -> (String, Vec<KeyValue>));

const INSTRUMENTATIONS: &[Instrumentation] = &[
    ("io.opentelemetry.netty-4.1", SpanSpanKind::SpanKindServer, request),
    ("io.opentelemetry.jdbc", SpanSpanKind::SpanKindClient, query),
    ("io.opentelemetry.grpc-1.6", SpanSpanKind::SpanKindClient, call),
    ("shop", SpanSpanKind::SpanKindInternal, step),
];

pub fn service(rng: &mut Rng) -> ResourceSpans {
    let name = pick(rng, SERVICES);
    let attributes = vec![
        text("service.name", name),
        text("service.version", format!("1.{}.{}", rng.u8(..30), rng.u8(..10))),
        text("service.instance.id", format!("{:032x}", rng.u128(..))),
        text("deployment.environment.name", "production"),
        text("k8s.pod.name", format!("{name}-{:x}", rng.u64(..) >> 8)),
        integer("process.pid", rng.i64(1..40_000)),
        text("telemetry.sdk.language", "java"),
        text("telemetry.sdk.name", "opentelemetry"),
    ];
    let traces: Vec<u128> = (0..rng.u32(1..=8)).map(|_| rng.u128(..)).collect();
    let scope_spans = INSTRUMENTATIONS.iter().map(|library| ScopeSpans {
        scope: Some(InstrumentationScope {
            name: library.0.into(),
            version: "2.10.0".into(),
            ..Default::default()
        }),
        spans: (0..rng.u32(1..=15)).map(|_| span(rng, &traces, library)).collect(),
        ..Default::default()
    });
    ResourceSpans {
        resource: Some(Resource { attributes, ..Default::default() }),
        scope_spans: scope_spans.collect(),
        schema_url: "https://opentelemetry.io/schemas/1.27.0".into(),
    }
}

fn span(rng: &mut Rng, traces: &[u128], &(_, kind, describe): &Instrumentation) -> Span {
    let (name, attributes) = describe(rng);
    let start = 1_750_000_000_000_000_000 + rng.u64(..5_000_000_000);
    let end = start + (rng.u64(1 << 24..1 << 31) >> rng.u32(..12));
    let is_root = kind == SpanSpanKind::SpanKindServer && rng.bool();
    let mut span = Span {
        trace_id: pick(rng, traces).to_be_bytes().into(),
        span_id: span_id(rng),
        parent_span_id: if is_root { Vec::new() } else { span_id(rng) },
        flags: 0x101,
        name,
        kind: kind.into(),
        start_time_unix_nano: start,
        end_time_unix_nano: end,
        attributes,
        status: Some(Status::default()),
        ..Default::default()
    };
    match rng.u32(..100) {
        0..4 => {
            span.status = Some(Status {
                message: "deadline exceeded".into(),
                code: StatusStatusCode::StatusCodeError.into(),
            });
            span.events.push(event(end, "exception", exception(rng)));
        }
        4..20 => {
            span.events.extend((0..rng.i64(1..=3)).map(|attempt| {
                event(rng.u64(start..end), "cache miss", vec![integer("attempt", attempt + 1)])
            }))
        }
        20..23 => span.links.push(SpanLink {
            trace_id: rng.u128(..).to_be_bytes().into(),
            span_id: span_id(rng),
            ..Default::default()
        }),
        _ => {}
    }
    span
}

fn request(rng: &mut Rng) -> (String, Vec<KeyValue>) {
    let (method, entity) = (pick(rng, &["GET", "GET", "GET", "POST", "PUT", "DELETE"]), pick(rng, ENTITIES));
    let route = format!("/api/v2/{entity}/{{id}}");
    let mut attributes = vec![
        text("http.request.method", method),
        text("http.route", &route),
        text("url.path", format!("/api/v2/{entity}/{}", rng.u32(..) >> rng.u32(..24))),
        text("url.scheme", "https"),
        integer("http.response.status_code", pick(rng, &[200, 200, 200, 201, 204, 304, 404, 500])),
        text("client.address", format!("10.{}.{}.{}", rng.u8(..), rng.u8(..), rng.u8(..))),
        integer("client.port", rng.i64(1024..65_536)),
        text("user_agent.original", pick(rng, AGENTS)),
    ];
    if rng.bool() {
        let values = (0..rng.u32(1..=3)).map(|_| AnyValue {
            value: Some(Value::StringValue(pick(rng, &["application/json", "text/html", "*/*"]).into())),
        });
        attributes.push(attribute(
            "http.request.header.accept",
            Value::ArrayValue(ArrayValue { values: values.collect() }),
        ));
    }
    (format!("{method} {route}"), attributes)
}

fn query(rng: &mut Rng) -> (String, Vec<KeyValue>) {
    let table = pick(rng, ENTITIES);
    let columns = ["id", "created_at", "updated_at", "status", "owner_id", "total", "currency", "note"];
    let columns = columns[..rng.u32(1..=8) as usize].join(", ");
    let attributes = vec![
        text("db.system.name", "postgresql"),
        text("db.namespace", "shop"),
        text("db.collection.name", table),
        text("db.query.text", format!("SELECT {columns} FROM {table} WHERE owner_id = $1 LIMIT $2")),
        integer("db.response.returned_rows", rng.i64(0..500)),
        integer("server.port", 5432),
    ];
    (format!("SELECT {table}"), attributes)
}

fn call(rng: &mut Rng) -> (String, Vec<KeyValue>) {
    let service = format!("shop.{}.v1.Service", pick(rng, SERVICES));
    let method = pick(rng, &["Get", "List", "BatchUpdate", "GetQuote"]);
    let attributes = vec![
        text("rpc.system", "grpc"),
        text("rpc.service", &service),
        text("rpc.method", method),
        integer("rpc.grpc.status_code", pick(rng, &[0, 0, 0, 0, 5, 14])),
    ];
    (format!("{service}/{method}"), attributes)
}

fn step(rng: &mut Rng) -> (String, Vec<KeyValue>) {
    let mut attributes = vec![
        attribute("shop.cache.hit", Value::BoolValue(rng.bool())),
        integer("shop.item.count", rng.i64(1..20)),
        attribute("shop.order.total", Value::DoubleValue(f64::from(rng.u32(..50_000)) / 100.0)),
        text("shop.city", pick(rng, &["Zürich", "São Paulo", "東京", "Leeds", "Austin"])),
    ];
    attributes.truncate(rng.u32(..=4) as usize);
    (format!("{} {}", pick(rng, &["validate", "price", "render"]), pick(rng, ENTITIES)), attributes)
}

fn exception(rng: &mut Rng) -> Vec<KeyValue> {
    let frames = (0..rng.u32(5..40)).map(|_| {
        format!("\tat shop.{}.Handler.handle(Handler.java:{})\n", pick(rng, SERVICES), rng.u32(1..900))
    });
    vec![
        text("exception.type", "java.util.concurrent.TimeoutException"),
        text("exception.stacktrace", frames.collect::<String>()),
    ]
}

fn event(time_unix_nano: u64, name: &str, attributes: Vec<KeyValue>) -> SpanEvent {
    SpanEvent { time_unix_nano, name: name.into(), attributes, ..Default::default() }
}

fn span_id(rng: &mut Rng) -> Vec<u8> {
    rng.u64(..).to_be_bytes().into()
}

fn text(key: &str, value: impl Into<String>) -> KeyValue {
    attribute(key, Value::StringValue(value.into()))
}

fn integer(key: &str, value: i64) -> KeyValue {
    attribute(key, Value::IntValue(value))
}

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue { key: key.into(), value: Some(AnyValue { value: Some(value) }), ..Default::default() }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
