//! What to generate.

use std::path::PathBuf;

use triwire_schema::Compiler;

use crate::Error;

/// Options for the generated code.
///
/// Where a method takes a `scope`, that is a package, a namespace, a type or a field by its full name in
/// the schema, such as `shop.Order.total`. It covers all that lies within it, and `""` covers everything.
///
/// ```no_run
/// triwire_build::Config::new()
///     .include("vendor")
///     .serde(true)
///     .compile(&["schema/shop.proto", "schema/stock.proto"])?;
/// # Ok::<(), triwire_build::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) compiler: Compiler,
    pub(crate) protobuf: bool,
    pub(crate) flatbuffers: bool,
    pub(crate) json: bool,
    pub(crate) views: bool,
    pub(crate) std_string: bool,
    pub(crate) tonic: bool,
    pub(crate) transport: bool,
    pub(crate) default_stubs: bool,
    pub(crate) grpc_json: bool,
    pub(crate) view_requests: Scoped,
    pub(crate) table_requests: Scoped,
    pub(crate) serde: bool,
    pub(crate) shared_bytes: Scoped,
    pub(crate) derives: Scoped,
    pub(crate) type_attributes: Scoped,
    pub(crate) field_attributes: Scoped,
    pub(crate) unknown_attributes: Scoped,
    pub(crate) externs: Scoped,
    pub(crate) prost_externs: Scoped,
    pub(crate) is_runtime: bool,
}

/// Text that applies within scopes of the schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scoped(pub Vec<(String, String)>);

impl Scoped {
    fn add(&mut self, scope: &str, text: &str) {
        self.0.push((scope.trim_start_matches('.').into(), text.into()));
    }

    /// Each scope that covers `name`, with its text.
    pub fn covering<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0
            .iter()
            .filter(|(scope, _)| covers(scope, name))
            .map(|(scope, text)| (scope.as_str(), text.as_str()))
    }

    /// Fails if a scope covers none of `names`, since its text would be ignored. `item` is what the error
    /// calls them.
    pub fn check(&self, names: &[String], item: &str) -> Result<(), Error> {
        let is_idle = |scope: &str| !scope.is_empty() && !names.iter().any(|name| covers(scope, name));
        match self.0.iter().find(|(scope, _)| is_idle(scope)) {
            Some((scope, text)) => {
                Err(Error::new(format!("`{text}` is for `{scope}`, but no {item} is generated there")))
            }
            None => Ok(()),
        }
    }
}

pub(crate) fn covers(scope: &str, name: &str) -> bool {
    scope.is_empty() || name.strip_prefix(scope).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}

impl Config {
    /// All three formats, with views and tables, and `triwire::Str` for strings.
    pub fn new() -> Self {
        Self {
            compiler: Compiler::default(),
            protobuf: true,
            flatbuffers: true,
            json: true,
            views: true,
            std_string: false,
            tonic: false,
            transport: true,
            default_stubs: false,
            grpc_json: false,
            view_requests: Scoped::default(),
            table_requests: Scoped::default(),
            serde: false,
            shared_bytes: Scoped::default(),
            derives: Scoped::default(),
            type_attributes: Scoped::default(),
            field_attributes: Scoped::default(),
            unknown_attributes: Scoped::default(),
            externs: Scoped::default(),
            prost_externs: Scoped::default(),
            is_runtime: false,
        }
    }

    /// Adds a folder to search for imports. A schema's own folder is searched last.
    pub fn include(self, folder: impl Into<PathBuf>) -> Self {
        Self { compiler: self.compiler.include(folder), ..self }
    }

    /// How deep the declarations of messages, and structs, may nest. The default is 31.
    ///
    /// The values of options may nest as deep, or 100 levels if that is more.
    pub fn max_schema_depth(self, levels: u32) -> Self {
        Self { compiler: self.compiler.max_depth(levels as usize), ..self }
    }

    /// Whether types implement `triwire::Protobuf`. Without it there are no views either.
    pub fn protobuf(self, wanted: bool) -> Self {
        Self { protobuf: wanted, ..self }
    }

    /// Whether types implement `triwire::FlatBuffers`, and have tables. Only those need `unsafe`.
    pub fn flatbuffers(self, wanted: bool) -> Self {
        Self { flatbuffers: wanted, ..self }
    }

    /// Whether types implement `triwire::Json`.
    pub fn json(self, wanted: bool) -> Self {
        Self { json: wanted, ..self }
    }

    /// Whether types have borrowed Protobuf views.
    pub fn views(self, wanted: bool) -> Self {
        Self { views: wanted, ..self }
    }

    /// Whether strings are `String`, and not `triwire::Str`.
    pub fn std_string(self, wanted: bool) -> Self {
        Self { std_string: wanted, ..self }
    }

    /// Whether each service has a gRPC client and a server for tonic 0.14.
    ///
    /// The crate then depends on `tonic` and `bytes` too.
    pub fn tonic(self, wanted: bool) -> Self {
        Self { tonic: wanted, ..self }
    }

    /// Whether a gRPC client has `connect`. Without it, tonic needs only its feature `codegen`, and builds for wasm.
    pub fn transport(self, wanted: bool) -> Self {
        Self { transport: wanted, ..self }
    }

    /// Whether each method of a gRPC server has a default body, which answers `UNIMPLEMENTED`.
    ///
    /// A stream of responses is then a `tonic::codegen::BoxStream`, and no associated type.
    pub fn default_stubs(self, wanted: bool) -> Self {
        Self { default_stubs: wanted, ..self }
    }

    /// Whether gRPC clients and servers speak JSON too, as `application/grpc+json`.
    pub fn grpc_json(self, wanted: bool) -> Self {
        Self { grpc_json: wanted, ..self }
    }

    /// Gives each request to its handler as a `triwire::Owned` view, which reads Protobuf without a copy.
    ///
    /// `scope` is a package, a service or a method, such as `shop.Till.Pay`.
    pub fn view_requests(mut self, scope: &str) -> Self {
        self.view_requests.add(scope, "view_requests");
        self
    }

    /// Gives each request to its handler as a `triwire::OwnedTable`, which reads a FlatBuffer in place.
    ///
    /// `scope` is as for [`Config::view_requests`]. Where both cover a method, the narrower scope counts.
    pub fn table_requests(mut self, scope: &str) -> Self {
        self.table_requests.add(scope, "table_requests");
        self
    }

    /// Whether messages and enums implement serde's `Serialize` and `Deserialize`, as ProtoJSON.
    ///
    /// It needs the feature `serde` of `triwire`.
    pub fn serde(self, wanted: bool) -> Self {
        Self { serde: wanted, ..self }
    }

    /// Makes the fields of unsigned bytes in `scope` hold a `bytes::Bytes`, which `from_protobuf_shared` points into
    /// its input. Lists and maps of bytes are covered too.
    ///
    /// It needs the feature `bytes` of `triwire`.
    pub fn shared_bytes(mut self, scope: &str) -> Self {
        self.shared_bytes.add(scope, "shared_bytes");
        self
    }

    /// Adds a derive, such as `PartialOrd`, to the owned types in `scope`.
    pub fn derive(mut self, scope: &str, name: &str) -> Self {
        self.derives.add(scope, name);
        self
    }

    /// Adds an attribute, such as `#[non_exhaustive]`, to the owned types in `scope`.
    pub fn type_attribute(mut self, scope: &str, attribute: &str) -> Self {
        self.type_attributes.add(scope, attribute);
        self
    }

    /// Adds an attribute to the fields, and to the members of oneofs and unions, in `scope`.
    ///
    /// Only a scope that ends in `unknown_fields` reaches those: `shop.unknown_fields` stands for that
    /// field of every type in `shop`.
    pub fn field_attribute(mut self, scope: &str, attribute: &str) -> Self {
        match scope.rsplit_once('.').unwrap_or(("", scope)) {
            (types, "unknown_fields") => self.unknown_attributes.add(types, attribute),
            _ => self.field_attributes.add(scope, attribute),
        }
        self
    }

    /// Uses the types that another crate or module has generated for `scope`, a package or a type, and
    /// generates none for it. `path` is what `scope` is called there, such as `::money::acme::money`.
    ///
    /// A package stands for the types that are imported from it and from the packages within it. The types of the
    /// given files are still generated, unless `scope` is one of them, or is their own package and nothing is imported
    /// from it. The well-known types always come from `triwire::well_known`, so a path for them alone is an error.
    pub fn extern_path(mut self, scope: &str, path: &str) -> Self {
        self.externs.add(scope, path);
        self
    }

    /// As [`Config::extern_path`], for types that prost has generated. Fields and gRPC methods then have prost's
    /// messages, and an enum converts to and from prost's. The scope `google.protobuf` takes `::prost_types`.
    ///
    /// Those types are still generated here too, since each format reads and writes a prost message through its twin.
    /// The crate must depend on `prost`, and if a field has such a message, [views](Config::views) must be off.
    pub fn extern_prost(mut self, scope: &str, path: &str) -> Self {
        self.prost_externs.add(scope, path);
        self
    }

    /// Generates the well-known types themselves, as the runtime holds them.
    #[doc(hidden)]
    pub fn for_runtime(self) -> Self {
        Self { is_runtime: true, ..self }
    }
}
