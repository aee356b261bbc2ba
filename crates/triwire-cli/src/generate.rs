//! `triwire gen`

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use triwire_build::Config;
use triwire_schema::{bfbs, descriptor, export};

use crate::failure::{Failure, Result};
use crate::flags::SchemaFiles;
use crate::io::Output;

const EXAMPLES: &str = "\
Examples:
  triwire gen weather.proto --lang rust -o src/weather
  triwire gen weather.proto --lang fbs -o weather.fbs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    schemas: SchemaFiles,

    /// What to generate
    #[arg(long)]
    lang: Language,

    /// The file to write, or for Rust the folder to write mod.rs into. Without it, proto and fbs are printed
    #[arg(short, long, value_name = "PATH")]
    #[arg(required_if_eq_any = [("lang", "rust"), ("lang", "descriptor"), ("lang", "bfbs")])]
    output: Option<PathBuf>,

    #[command(flatten)]
    rust: RustFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    /// Types that read and write all three formats
    Rust,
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
    /// Leave out formats, or the Protobuf views
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,

    /// Use String for strings, in place of triwire::Str
    #[arg(long)]
    std_string: bool,

    /// Add a derive, such as serde::Serialize, to every owned type
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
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
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Protobuf,
    Flatbuffers,
    Json,
    Views,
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
        let config = config.views(has(Part::Views)).std_string(self.std_string);
        let config = self.derive.iter().fold(config, |config, name| config.derive("", name));
        let config = self
            .type_attribute
            .iter()
            .fold(config, |config, (scope, text)| config.type_attribute(scope, text));
        let config = self
            .field_attribute
            .iter()
            .fold(config, |config, (scope, text)| config.field_attribute(scope, text));
        self.extern_path.iter().fold(config, |config, (scope, path)| config.extern_path(scope, path))
    }
}

pub fn run(args: &Args) -> Result<()> {
    if args.lang != Language::Rust && args.rust != RustFlags::default() {
        return Err(Failure::wrong_call("the flags for Rust need --lang rust"));
    }
    let (content, mut path) = (generate(args).map_err(Failure::new)?, args.output.clone());
    if let (Language::Rust, Some(path)) = (args.lang, &mut path) {
        fs::create_dir_all(&path).map_err(|error| Failure::writing(path.display(), error))?;
        path.push("mod.rs");
    }
    Output::create(path.as_deref())?.write_whole(&content)
}

fn generate(args: &Args) -> std::result::Result<Vec<u8>, triwire_schema::Error> {
    let files = &args.schemas.files;
    let model = || args.schemas.compiler().compile(files);
    match args.lang {
        Language::Rust => args.schemas.configure(args.rust.config()).generate(files).map(Vec::from),
        Language::Proto => export::to_proto(&model()?).map(Vec::from),
        Language::Fbs => export::to_fbs(&model()?).map(Vec::from),
        Language::Descriptor => descriptor::write(&model()?),
        Language::Bfbs => bfbs::write(&model()?),
    }
}
