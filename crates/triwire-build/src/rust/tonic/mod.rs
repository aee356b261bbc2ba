//! gRPC clients and servers for tonic.
//!
//! The codec and the settings, which all services share, are written once, as the module `tw_rpc`.

mod shared;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use triwire_schema::mapping::{Dialect, Form, Format, Method, Peer, Service};

use super::catalog::{RpcPart, RustType};
use super::names::{Case, Identifiers, stem};
use super::types::{Flavour, Spelling};
use super::{Generator, reflect};
use crate::code::{Code, put};
use crate::{Config, Error};

/// A client's own methods, and those of the prelude that would hide a call or be hidden by it.
const CLIENT_METHODS: [&str; 15] = [
    "new",
    "connect",
    "with_origin",
    "with_interceptor",
    "send_compressed",
    "accept_compressed",
    "max_decoding_message_size",
    "max_encoding_message_size",
    "limits",
    "ignore_unknown",
    "protobuf",
    "flatbuffers",
    "clone",
    "into",
    "try_into",
];

/// The functions of `tw_rpc` for a message of ours, and for one of prost's.
const WRITERS: [&str; 2] = ["write", "write_prost"];
const READERS: [&str; 2] = ["owned", "read_prost"];

/// Fails for a service that cannot be generated.
pub fn check(generator: &Generator) -> Result<(), Error> {
    let Generator { mapping, config, catalog, .. } = generator;
    if config.grpc_json && !config.json {
        return Err(Error::new("gRPC is to speak JSON, which is left out".into()));
    }
    let is_table_scope = |scope: &&String| config.table_requests.0.iter().any(|other| other.0 == **scope);
    if let Some(scope) = config.view_requests.0.iter().map(|it| &it.0).find(is_table_scope) {
        return Err(Error::new(format!("the requests of `{scope}` cannot be both views and tables")));
    }
    let mut methods = Vec::new();
    for service in catalog.services.iter().map(|&index| &mapping.services[index]) {
        let (name, format) = (&service.full_name, mapping.own_format);
        // Falling back on the other format would silently change the bytes on the wire.
        if !has(config, format) {
            return Err(Error::new(format!("the service `{name}` speaks {format:?}, which is left out")));
        }
        for method in &service.methods {
            let name = full_name(service, method);
            let left_out = match request_flavour(config, service, method) {
                Flavour::View if !(config.protobuf && config.views) => Some("views"),
                Flavour::Table if !config.flatbuffers => Some("tables"),
                _ => None,
            };
            if let Some(flavour) = left_out {
                return Err(Error::new(format!("`{name}` is to take {flavour}, which are left out")));
            }
            let types = [method.request, method.response].map(|ty| &mapping.messages[ty]);
            if let Some(entry) = types.iter().find(|ty| ty.form == Form::MapEntry) {
                return Err(Error::new(format!(
                    "`{name}` uses `{}`, the entry of a map, which has no Rust type",
                    entry.full_name
                )));
            }
            methods.push(name);
        }
    }
    config.view_requests.check(&methods, "gRPC method")?;
    config.table_requests.check(&methods, "gRPC method")
}

fn full_name(service: &Service, method: &Method) -> String {
    format!("{}.{}", service.full_name, method.declared.name)
}

/// The form in which the method's handler takes its requests.
fn request_flavour(config: &Config, service: &Service, method: &Method) -> Flavour {
    let name = full_name(service, method);
    let [view, table] = [&config.view_requests, &config.table_requests]
        .map(|scopes| scopes.covering(&name).map(|(scope, _)| scope.len()).max());
    match view.cmp(&table) {
        Ordering::Greater => Flavour::View,
        Ordering::Less => Flavour::Table,
        Ordering::Equal => Flavour::Owned,
    }
}

fn has(config: &Config, format: Format) -> bool {
    match format {
        Format::Protobuf => config.protobuf,
        Format::FlatBuffers => config.flatbuffers,
    }
}

/// Writes the content of a client's module, a server's module, or the shared one.
pub fn write(code: &mut Code, spelling: Spelling, rpc_part: RpcPart) {
    code.lines("use ::triwire::internal as tw;");
    match rpc_part {
        RpcPart::Client(index) => ServiceWriter::new(spelling, index).client(code),
        RpcPart::Server(index) => ServiceWriter::new(spelling, index).server(code),
        RpcPart::Shared => shared::write(code, spelling.generator),
    }
}

/// One message as it is received, or a stream of them.
fn received(message: String, streams: bool) -> String {
    if streams { format!("tonic::Streaming<{message}>") } else { message }
}

struct ServiceWriter<'a> {
    spelling: Spelling<'a>,
    service: &'a Service,
    /// The name of the server's trait.
    name: String,
    calls: Vec<Call<'a>>,
    dialects: Vec<Dialect>,
}

struct Call<'a> {
    method: &'a Method,
    /// The name of the method in the client and in the trait.
    name: String,
    /// What tonic calls this kind of call.
    kind: &'static str,
    /// The path in each dialect, as a Rust literal.
    paths: Vec<String>,
}

impl<'a> ServiceWriter<'a> {
    fn new(spelling: Spelling<'a>, index: usize) -> Self {
        let service = &spelling.generator.mapping.services[index];
        let names: Vec<_> = service.methods.iter().map(|method| method.declared.name.as_str()).collect();
        let json = spelling.generator.config.grpc_json.then_some("json");
        let reserved = [&CLIENT_METHODS, json.as_slice()].concat();
        let names = Identifiers::reserving(&reserved).claim_all(Case::Snake, &names);
        let dialects = spelling.generator.mapping.dialects(service);
        let calls = service.methods.iter().zip(names).enumerate().map(|(position, (method, name))| Call {
            method,
            name,
            kind: match (method.client_streams, method.server_streams) {
                (false, false) => "unary",
                (true, false) => "client_streaming",
                (false, true) => "server_streaming",
                (true, true) => "streaming",
            },
            paths: dialects.iter().map(|dialect| format!("{:?}", dialect.paths[position])).collect(),
        });
        // `async_trait` names `Box` without a path.
        let name = Identifiers::reserving(&["Box"]).claim(&Case::Type.of(&service.declared.name));
        Self { spelling, service, name, calls: calls.collect(), dialects }
    }

    fn import(&self, code: &mut Code) {
        let catalog = &self.spelling.generator.catalog;
        if !catalog.modules[self.spelling.module].children.contains(&catalog.shared) {
            put!(
                code,
                "use {};",
                catalog.relative_path(self.spelling.module, catalog.shared).trim_end_matches(':')
            );
        }
        code.gap();
    }

    fn path(&self, message: usize, flavour: Flavour) -> String {
        self.spelling.path(RustType::Message(message), flavour)
    }

    fn prost_path(&self, message: usize) -> Option<&String> {
        self.spelling.generator.catalog.messages[message].prost_path.as_ref()
    }

    fn ty(&self, message: usize) -> String {
        self.prost_path(message).cloned().unwrap_or_else(|| self.path(message, Flavour::Owned))
    }

    /// The function that writes or reads a message: the `usual` one, or the one for prost's.
    fn coder(&self, message: usize, [usual, prost]: [&str; 2]) -> String {
        match self.prost_path(message) {
            Some(_) => format!("tw_rpc::{prost}::<{}, _>", self.path(message, Flavour::Owned)),
            None => format!("tw_rpc::{usual}"),
        }
    }

    /// The type in which a handler takes a request, and the function that reads it.
    fn request(&self, method: &Method) -> (String, String) {
        let flavour = request_flavour(self.spelling.generator.config, self.service, method);
        let [owned, lent] = [Flavour::Owned, flavour].map(|flavour| self.path(method.request, flavour));
        let (holder, read) = match flavour {
            Flavour::Owned => return (self.ty(method.request), self.coder(method.request, READERS)),
            Flavour::View => ("Owned", "view"),
            Flavour::Table => ("OwnedTable", "table"),
        };
        (format!("::triwire::{holder}<{lent}<'static>>"), format!("tw_rpc::{read}::<{owned}, _>"))
    }

    fn client(&self, code: &mut Code) {
        let (generator, client) = (self.spelling.generator, format!("{}Client", stem(&self.name)));
        self.import(code);
        generator.introduce(code, &self.service.declared);
        put!(
            code,
            "#[derive(Clone, Debug)]
            pub struct {client}<T>(tw_rpc::Client<T>);

            tw_rpc::client!({client});"
        );
        if generator.config.transport {
            put!(code, "tw_rpc::connect!({client});");
        }
        put!(code, "\nimpl<T> {client}<T>");
        code.verbatim("where");
        code.verbatim("    T: tonic::client::GrpcService<tonic::body::Body>,");
        code.verbatim("    T::ResponseBody: tw_rpc::Body<Error: Into<tw_rpc::StdError>> + Send + 'static,");
        code.lines("{");
        for Call { method, name, kind, paths } in &self.calls {
            let (request, response) =
                (self.ty(method.request), received(self.ty(method.response), method.server_streams));
            let (bound, conversion) = if method.client_streams {
                (format!("IntoStreamingRequest<Message = {request}>"), "into_streaming_request")
            } else {
                (format!("IntoRequest<{request}>"), "into_request")
            };
            let (find, paths) = match &paths[..] {
                [path] => ("", path.clone()),
                _ => ("find_", format!("&[{}]", paths.join(", "))),
            };
            let (write, read) = (self.coder(method.request, WRITERS), self.coder(method.response, READERS));
            code.gap();
            generator.introduce(code, &method.declared);
            put!(
                code,
                "pub async fn {name}(
                    &mut self,
                    request: impl tonic::{bound},
                ) -> tonic::Result<tonic::Response<{response}>> {{
                    self.0.{find}{kind}(request.{conversion}(), {paths}, ({write}, {read})).await
                }}"
            );
        }
        code.lines("}");
    }

    fn server(&self, code: &mut Code) {
        let (service, server) = (&self.name, format!("{}Server", stem(&self.name)));
        self.import(code);
        self.server_trait(code);
        put!(
            code,
            "
            /// The name of the service on the wire.
            pub const SERVICE_NAME: &str = {:?};

            /// The schema of the service, as server reflection needs it.
            pub const DESCRIPTOR: tw::Descriptor = {};

            /// Serves a [`{service}`], as a tower service.
            #[derive(Debug)]
            pub struct {server}<T>(tw_rpc::Server<T>);

            tw_rpc::server!({server}, {service}, {{",
            self.service.full_name,
            reflect::path(self.spelling)
        );
        for Call { method, name, kind, paths } in &self.calls {
            let distinct: BTreeSet<_> = paths.iter().map(String::as_str).collect();
            put!(
                code,
                "{} => {kind}({name}, ({}, {})),",
                Vec::from_iter(distinct).join(" | "),
                self.coder(method.response, WRITERS),
                self.request(method).1
            );
        }
        code.lines("});");
        self.aliases(code, &server);
    }

    /// Lets a router find the server by each of the service's other names.
    fn aliases(&self, code: &mut Code, server: &str) {
        for (index, Dialect { peer, name, .. }) in self.dialects.iter().enumerate() {
            let (method, clients) = match peer {
                Peer::Declared => continue,
                _ if *name == self.service.full_name => continue,
                Peer::Cpp => ("for_cpp", "C++, Swift and TypeScript"),
                Peer::Go => ("for_go", "Go"),
                Peer::Java => ("for_java", "Java"),
            };
            put!(
                code,
                "
                impl<T> {server}<T> {{
                    /// The same server as `{name}`, to add to a router for the clients of flatc's {clients}.
                    pub fn {method}(&self) -> tw_rpc::Alias<Self, {index}> {{
                        tw_rpc::Alias(tw_rpc::Clone::clone(self))
                    }}
                }}

                impl<T> tonic::server::NamedService for tw_rpc::Alias<{server}<T>, {index}> {{
                    const NAME: &'static str = {name:?};
                }}"
            );
        }
    }

    fn server_trait(&self, code: &mut Code) {
        // If the service itself is called `Send` or `Sync`, the standard trait needs a path.
        let [send, sync] = ["Send", "Sync"]
            .map(|name| if self.name == name { format!("tw_rpc::{name}") } else { name.into() });
        code.docs(&self.service.declared.docs);
        put!(code, "#[tonic::async_trait]\npub trait {}: {send} + {sync} + 'static {{", self.name);
        let has_stubs = self.spelling.generator.config.default_stubs;
        let body = if has_stubs { " {\ntw_rpc::unimplemented(request)\n}" } else { ";" };
        let streaming = self.calls.iter().filter(|call| call.method.server_streams);
        let streams: Vec<_> = streaming.map(|call| format!("{}Stream", call.method.declared.name)).collect();
        let streams: Vec<_> = streams.iter().map(String::as_str).collect();
        let mut streams = Identifiers::reserving(&[]).claim_all(Case::Type, &streams).into_iter();
        for Call { method, name, .. } in &self.calls {
            let (request, mut response) =
                (received(self.request(method).0, method.client_streams), self.ty(method.response));
            code.gap();
            if method.server_streams && has_stubs {
                response = format!("tonic::codegen::BoxStream<{response}>");
            } else if method.server_streams
                && let Some(stream) = streams.next()
            {
                put!(
                    code,
                    "/// The responses of `{name}`.
                    type {stream}: tw_rpc::Stream<Item = tonic::Result<{response}>> + {send} + 'static;\n"
                );
                response = format!("Self::{stream}");
            }
            code.docs(&method.declared.docs);
            put!(
                code,
                "async fn {name}(
                    &self,
                    request: tonic::Request<{request}>,
                ) -> tonic::Result<tonic::Response<{response}>>{body}"
            );
        }
        code.lines("}");
    }
}
