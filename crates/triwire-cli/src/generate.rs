//! `triwire gen`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use triwire_build::Config;
use triwire_build::backend::{self, Backend, JavaScript, Rust};
use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;
use triwire_schema::{bfbs, descriptor, export};

use crate::failure::{Failure, Result};
use crate::flags::SchemaFiles;
use crate::io::{Output, create_folder, file_path, protect_schema, spare_foreign};

const EXAMPLES: &str = "\
Examples:
  triwire gen weather.proto --lang rust -o src/weather
  triwire gen weather.proto --lang js -o src/generated
  triwire gen weather.proto --lang fbs -o weather.fbs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    schemas: SchemaFiles,

    /// The file to write, or for Rust and JavaScript the folder to write into. Without it, proto and fbs are printed
    #[arg(short, long, value_name = "PATH")]
    #[arg(required_if_eq_any = [("lang", "rust"), ("lang", "js"), ("lang", "descriptor"), ("lang", "bfbs")])]
    output: Option<PathBuf>,

    #[command(flatten)]
    target: Target,
}

// The plugin for protoc takes these flags too.
#[derive(clap::Args)]
pub struct Target {
    /// What to generate
    #[arg(long)]
    pub lang: Language,

    #[command(flatten)]
    rust: RustFlags,

    /// What the module imports the runtime as, such as a URL for a browser [default: triwire/v1]
    #[arg(long, value_name = "SPECIFIER", help_heading = "JavaScript")]
    runtime: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Language {
    /// Types that read and write all three formats
    Rust,
    /// An ES module with TypeScript declarations, for plain objects in all three formats
    Js,
    /// From a .fbs, the .proto that has the same Protobuf as triwire
    Proto,
    /// From a .proto, the .fbs that has the same FlatBuffers as triwire
    Fbs,
    /// A descriptor set, as protoc --include_imports -o writes it
    Descriptor,
    /// A binary schema, as flatc -b --schema writes it
    Bfbs,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Rust")]
struct RustFlags {
    /// Leave out formats, the Protobuf views, or tonic's transport
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,

    /// Use String for strings, in place of triwire::Str
    #[arg(long)]
    std_string: bool,

    /// Generate a gRPC client and a server for each service, for tonic
    #[arg(long)]
    tonic: bool,

    /// Give each method of a server a default body, which answers UNIMPLEMENTED
    #[arg(long, requires = "tonic")]
    default_stubs: bool,

    /// Let clients and servers speak JSON too
    #[arg(long, requires = "tonic")]
    grpc_json: bool,

    /// Give the handlers of a package, service or method their requests as Protobuf views
    #[arg(long, value_name = "SCOPE", requires = "tonic")]
    view_requests: Vec<String>,

    /// Give the handlers of a package, service or method their requests as FlatBuffers tables
    #[arg(long, value_name = "SCOPE", requires = "tonic")]
    table_requests: Vec<String>,

    /// Implement serde's traits, as ProtoJSON
    #[arg(long)]
    serde: bool,

    /// Use bytes::Bytes, which can share the input, for the bytes in a package, type or field
    #[arg(long, value_name = "SCOPE")]
    shared_bytes: Vec<String>,

    /// Add a derive, such as PartialOrd, to every owned type, or to those in a package or type
    #[arg(long, value_name = "[SCOPE=]NAME", value_delimiter = ',')]
    derive: Vec<String>,

    /// Add an attribute to the owned types in a package or type
    #[arg(long, value_name = "SCOPE=ATTRIBUTE", value_parser = scoped)]
    type_attribute: Vec<(String, String)>,

    /// Add an attribute to the fields in a package, type or field
    #[arg(long, value_name = "SCOPE=ATTRIBUTE", value_parser = scoped)]
    field_attribute: Vec<(String, String)>,

    /// Use the types that were generated elsewhere for a package or type, as in acme.money=::money::acme::money
    #[arg(long, value_name = "SCOPE=PATH", value_parser = scoped)]
    extern_path: Vec<(String, String)>,

    /// As --extern-path, for types that prost has generated
    #[arg(long, value_name = "SCOPE=PATH", value_parser = scoped)]
    extern_prost: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Protobuf,
    Flatbuffers,
    Json,
    Views,
    Transport,
}

fn scoped(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(scope, value)| (scope.into(), value.into()))
        .ok_or("it has no `=` after the scope")
}

impl RustFlags {
    fn config(&self) -> Config {
        let has = |part| !self.without.contains(&part);
        let config = Config::new()
            .protobuf(has(Part::Protobuf))
            .flatbuffers(has(Part::Flatbuffers))
            .json(has(Part::Json));
        let config = config.views(has(Part::Views)).std_string(self.std_string).tonic(self.tonic);
        let config = config
            .transport(has(Part::Transport))
            .default_stubs(self.default_stubs)
            .grpc_json(self.grpc_json);
        let config = self.view_requests.iter().fold(config, |config, scope| config.view_requests(scope));
        let config = self.table_requests.iter().fold(config, |config, scope| config.table_requests(scope));
        let config = self
            .shared_bytes
            .iter()
            .fold(config.serde(self.serde), |config, scope| config.shared_bytes(scope));
        let derives = self.derive.iter().map(|text| text.split_once('=').unwrap_or(("", text)));
        let config = derives.fold(config, |config, (scope, name)| config.derive(scope, name));
        let config = self
            .type_attribute
            .iter()
            .fold(config, |config, (scope, text)| config.type_attribute(scope, text));
        let config = self
            .field_attribute
            .iter()
            .fold(config, |config, (scope, text)| config.field_attribute(scope, text));
        let config =
            self.extern_prost.iter().fold(config, |config, (scope, path)| config.extern_prost(scope, path));
        self.extern_path.iter().fold(config, |config, (scope, path)| config.extern_path(scope, path))
    }
}

pub fn run(args: &Args) -> Result<()> {
    args.target.check()?;
    let files = &args.schemas.files;
    let model = args.schemas.compiler().compile(files).map_err(Failure::new)?;
    protect_schema(files, &model);
    let stem = files[0].file_stem().unwrap_or_default().to_string_lossy();
    match args.target.generate(&model, &stem).map_err(Failure::new)? {
        Generated::File(content) => {
            let target = file_path(args.output.as_deref());
            target.map_or(Ok(()), |target| spare_others(target, &content))?;
            Output::create(target)?.write_whole(&content)
        }
        Generated::Folder(files) => {
            let folder = args.output.clone().unwrap_or_default();
            files.iter().try_for_each(|(name, text)| spare_others(&folder.join(name), text.as_bytes()))?;
            create_folder(&folder)?;
            files.iter().try_for_each(|(name, text)| {
                Output::create(Some(&folder.join(name)))?.write_whole(text.as_bytes())
            })
        }
    }
}

/// Lets `content` replace only what some release of `gen` has written, in any language.
fn spare_others(target: &Path, content: &[u8]) -> Result<()> {
    spare_foreign(target, "`triwire gen`", |old| {
        let text = old.strip_prefix("\u{feff}".as_bytes()).unwrap_or(old);
        old == content
            || backend::is_generated(text)
            || export::is_export(text)
            || bfbs::is_own(old)
            || descriptor::is_own(old)
    })
}

pub enum Generated {
    File(Vec<u8>),
    /// The name and the text of each file.
    Folder(Vec<(String, String)>),
}

impl Target {
    /// Refuses the flags of another language.
    pub fn check(&self) -> Result<()> {
        if self.lang != Language::Rust && self.rust != RustFlags::default() {
            return Err(Failure::wrong_call("the flags for Rust need --lang rust"));
        }
        if self.lang != Language::Js && self.runtime.is_some() {
            return Err(Failure::wrong_call("--runtime needs --lang js"));
        }
        Ok(())
    }

    /// `stem` is the name of the first schema, without its folder and extension.
    pub fn generate(
        &self,
        model: &Model,
        stem: &str,
    ) -> std::result::Result<Generated, triwire_schema::Error> {
        let code =
            |backend: &dyn Backend| backend.generate(&Mapping::new(model), stem).map(Generated::Folder);
        Ok(match self.lang {
            Language::Rust => code(&Rust::new(self.rust.config(), model)?)?,
            Language::Js => code(&JavaScript { runtime: self.runtime.clone() })?,
            Language::Proto => Generated::File(export::to_proto(model)?.into()),
            Language::Fbs => Generated::File(export::to_fbs(model)?.into()),
            Language::Descriptor => Generated::File(descriptor::write(model)?),
            Language::Bfbs => Generated::File(bfbs::write(model)?),
        })
    }
}
