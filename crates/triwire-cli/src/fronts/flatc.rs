//! `triwire flatc`

use std::ffi::OsString;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use triwire_dynamic::{
    Converter, Format, JsonStyle, Limits, MessageType, Options, Schema, Scrutiny, StreamError,
};
use triwire_schema::mapping::{Count, Kind, Mapping, Presence};
use triwire_schema::model::{MessageId, Model};
use triwire_schema::saved::to_utf8;
use triwire_schema::{Compiler, bfbs};

use super::conversion::{failure, print_version};
use super::flatc_layout;
use crate::failure::{Failure, Result};
use crate::flags::root_of;
use crate::io::compression::refuse_packed;
use crate::io::{Output, create_folder, protect, protect_schema, read_whole};

const EXAMPLES: &str = "\
Examples:
  triwire flatc -b -o out weather.fbs report.json
  triwire flatc -t --strict-json --raw-binary weather.fbs -- report.bin
  triwire flatc -b --schema weather.fbs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
#[command(group = ArgGroup::new("task").required(true).multiple(true).args(["binary", "json", "version"]))]
pub struct Args {
    /// Schemas (.fbs or .bfbs), each followed by the JSON files that it describes
    #[arg(value_name = "FILE", required_unless_present = "version")]
    files: Vec<PathBuf>,

    /// FlatBuffers of the last schema
    #[arg(value_name = "BINARY_FILE", last = true)]
    binaries: Vec<PathBuf>,

    /// Write each file of data as a FlatBuffer, with the schema's file_extension or .bin
    #[arg(short, long)]
    binary: bool,

    /// Write each file of data as .json
    #[arg(short = 't', long)]
    json: bool,

    /// The folder to write into [default: the current folder]
    #[arg(short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// A folder to search for includes
    #[arg(short = 'I', value_name = "PATH")]
    include: Vec<PathBuf>,

    /// With -b, write each schema as a .bfbs
    #[arg(long, requires = "binary", conflicts_with_all = ["json", "binaries"])]
    schema: bool,

    /// The table at the root, in place of the schema's root_type
    #[arg(long, value_name = "T")]
    root_type: Option<String>,

    /// FlatBuffers start with their size
    #[arg(long)]
    size_prefixed: bool,

    /// Read FlatBuffers whatever their file identifier is, and if the schema has none
    #[arg(long)]
    raw_binary: bool,

    /// Changes nothing: the JSON that is written is always strict
    #[arg(long)]
    strict_json: bool,

    /// Also print the scalars and the types of unions that are not stored
    #[arg(long)]
    defaults_json: bool,

    /// Store the scalars that the JSON gives, even where they have their default
    #[arg(long)]
    force_defaults: bool,

    /// Print text that is not ASCII as it is, and not as \u escapes
    #[arg(long)]
    natural_utf8: bool,

    /// Drop the keys of JSON that the schema does not have
    #[arg(long)]
    unknown_json: bool,

    /// Drop the slots and keys that the schema does not have, as flatc does with slots unasked
    #[arg(long)]
    ignore_unknown: bool,

    /// Drop the bytes that follow a FlatBuffer, as flatc does unasked
    #[arg(long)]
    ignore_trailing: bool,

    /// Print the version of flatc that this follows
    #[arg(long)]
    version: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.version {
        return print_version("flatc version 25.12.19");
    }
    args.protect_inputs();
    let mut groups = args.files.chunk_by(|_, next| !is_schema(next)).peekable();
    while let Some([schema, texts @ ..]) = groups.next() {
        let model = args.compile(schema)?;
        protect_schema(&[schema], &model);
        let binaries = if groups.peek().is_none() { &args.binaries[..] } else { &[] };
        match (args.schema, texts) {
            (false, _) => args.write_data(&model, schema, texts, binaries)?,
            (true, []) => args.write_schema(model, schema)?,
            (true, [text, ..]) => {
                let cause = format!("--schema takes only schemas, and {} is none", text.display());
                return Err(Failure::wrong_call(cause).hint("convert the data in a call without --schema"));
            }
        }
    }
    Ok(())
}

fn is_schema(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "fbs" || extension == "bfbs")
}

impl Args {
    /// As with flatc, a file of data may be written anew in its own format.
    fn protect_inputs(&self) {
        let is_json = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
        let texts = self.files.iter().filter(|path| !(self.json && is_json(path)));
        let binaries = self.binaries.iter().filter(|path| !self.binary || is_json(path));
        texts.chain(binaries).for_each(|path| protect(Some(path)));
    }

    fn compile(&self, schema: &Path) -> Result<Model> {
        if !is_schema(schema) {
            let cause = format!("the first file must be a .fbs or a .bfbs, and {} is not", schema.display());
            return Err(Failure::wrong_call(cause).hint("`triwire convert` also takes a .proto"));
        }
        self.include
            .iter()
            .fold(Compiler::default(), Compiler::include)
            .compile(&[schema])
            .map_err(Failure::new)
    }

    fn write_schema(&self, mut model: Model, path: &Path) -> Result<()> {
        if self.root_type.is_some() {
            let (file, root) = (model.inputs[0], self.root(&model)?);
            model[file].root_type = Some(root);
        }
        self.write(path, "bfbs", &bfbs::write_bare(&model, self.size_prefixed).map_err(Failure::new)?)
    }

    fn write_data(
        &self,
        model: &Model,
        schema: &Path,
        texts: &[PathBuf],
        binaries: &[PathBuf],
    ) -> Result<()> {
        let file = &model[model.inputs[0]];
        if file.data.is_none() && texts.is_empty() && binaries.is_empty() {
            return Ok(());
        }
        let root = self.root(model)?;
        let identified = self.ty(model, root, file.file_identifier, false)?;
        let forced =
            self.force_defaults.then(|| self.ty(model, root, file.file_identifier, true)).transpose()?;
        let extension = file.file_extension.as_deref().unwrap_or("bin");
        let from_json = |path: &Path, text| {
            let buffer = Source::new(path, Format::Json, text).convert(
                forced.as_ref().unwrap_or(&identified),
                self.binary_format(),
                Options::new().ignore_unknown(self.ignore_unknown || self.unknown_json),
            )?;
            self.write_message(path, extension, &identified, Source::new(path, self.binary_format(), buffer))
        };
        if let Some(span) = file.data {
            from_json(
                schema,
                model.sources.text(span.source)[span.start as usize..span.end as usize].into(),
            )?;
        }
        let read = |path: &Path| {
            let bytes = read_whole(Some(path), &Limits::new())?;
            refuse_packed(&path.to_string_lossy(), &bytes).map(|()| bytes)
        };
        texts.iter().try_for_each(|path| from_json(path, read(path)?))?;

        let ty = if self.raw_binary { self.ty(model, root, None, false)? } else { identified };
        binaries.iter().try_for_each(|path| {
            let buffer = Source::new(path, self.binary_format(), read(path)?);
            if !self.raw_binary {
                self.check_identifier(&ty, &buffer, file.file_identifier)?;
            }
            // Without -t the buffer is only verified and copied, which loses nothing.
            if !self.json {
                buffer.clone().convert(&ty, Format::Json, Options::new().ignore_unknown(true))?;
            }
            self.write_message(path, extension, &ty, buffer)
        })
    }

    /// A buffer of one schema is often valid under another, so flatc demands the identifier.
    fn check_identifier(&self, ty: &MessageType, buffer: &Source, identifier: Option<[u8; 4]>) -> Result<()> {
        let at = if self.size_prefixed { 8 } else { 4 };
        let cause = match (identifier, buffer.bytes.get(at..at + 4).unwrap_or_default()) {
            (Some(expected), found) if found == expected => return Ok(()),
            (Some(expected), found) => format!(
                "the schema's file identifier is \"{}\", but the buffer has \"{}\" in its place (byte {at})",
                expected.escape_ascii(),
                found.escape_ascii()
            ),
            // flatc does not verify, so it refuses every buffer if the schema has no identifier. This refuses only a
            // buffer that has a foreign one.
            (None, _) => {
                let foreign = Scrutiny { identifier: true, ..Scrutiny::default() };
                match foreign.check(ty, buffer.format, &Limits::new(), &buffer.bytes) {
                    Ok(()) => return Ok(()),
                    Err(error) => error.to_string(),
                }
            }
        };
        Err(Failure::new(format_args!("{}: {cause}", buffer.name))
            .hint("to read it anyway, pass --raw-binary"))
    }

    /// Nothing is written unless all can be.
    fn write_message(&self, input: &Path, extension: &str, ty: &MessageType, buffer: Source) -> Result<()> {
        if !self.json {
            return self.write(input, extension, &buffer.bytes);
        }
        let scrutiny = Scrutiny { trailing: !self.ignore_trailing, ..Scrutiny::default() };
        let whole = scrutiny.check(ty, buffer.format, &Limits::new(), &buffer.bytes);
        whole.map_err(|tail| buffer.failure(tail.into()))?;
        let binary = self.binary.then(|| buffer.bytes.clone());
        let options = Options::new().ignore_unknown(self.ignore_unknown).defaults(self.defaults_json);
        let json = buffer.convert(ty, Format::Json, options.marking_flexbuffers())?;
        binary.map_or(Ok(()), |bytes| self.write(input, extension, &bytes))?;
        let mut output = self.output(input, "json")?;
        let name = output.name().to_owned();
        let written = flatc_layout::write(&json, self.natural_utf8, &mut output);
        written.and_then(|()| output.finish()).map_err(|error| Failure::writing(name, error))
    }

    fn write(&self, input: &Path, extension: &str, bytes: &[u8]) -> Result<()> {
        self.output(input, extension)?.write_whole(bytes)
    }

    fn output(&self, input: &Path, extension: &str) -> Result<Output> {
        let (folder, mut name) = (self.output.clone().unwrap_or_default(), OsString::new());
        name.extend([input.file_stem().unwrap_or_default(), ".".as_ref(), extension.as_ref()]);
        create_folder(&folder)?;
        Output::uncompressed(&folder.join(name))
    }

    fn binary_format(&self) -> Format {
        if self.size_prefixed { Format::FlatBuffersStream } else { Format::FlatBuffers }
    }

    fn root(&self, model: &Model) -> Result<MessageId> {
        let schema = Schema::new(model);
        let ty = match &self.root_type {
            // Of several tables of that name, flatc takes the one in the namespace where the schema ends.
            Some(name) => schema.message(name).or_else(|error| {
                let last = model.messages.last().and_then(|last| last.scope.full_name.rsplit_once('.'));
                let found =
                    last.and_then(|(namespace, _)| schema.message(&format!("{namespace}.{name}")).ok());
                found.ok_or_else(|| Failure::wrong_call(error))
            }),
            None => root_of(&schema, "--root-type"),
        }?;
        let position = model.messages.iter().position(|message| message.scope.full_name == ty.name());
        Ok(MessageId(position.expect("the type is one of the model's")))
    }

    /// For flatc, the identifier is the file's whatever the root is.
    fn ty(
        &self,
        model: &Model,
        root: MessageId,
        identifier: Option<[u8; 4]>,
        forces_defaults: bool,
    ) -> Result<MessageType> {
        let mut mapping = Mapping::new(model);
        if forces_defaults {
            give_scalars_presence(&mut mapping);
        }
        let name = &model[root].scope.full_name;
        mapping
            .messages
            .iter_mut()
            .filter(|it| it.full_name == *name)
            .for_each(|it| it.identifier = identifier);
        Schema::with_mapping(mapping).message(name).map_err(Failure::new)
    }
}

/// With presence, a scalar is stored exactly if it is given. A key is always stored.
fn give_scalars_presence(mapping: &mut Mapping) {
    for table in mapping.messages.iter_mut().filter(|message| message.is_table()) {
        for (index, field) in table.fields.iter_mut().enumerate() {
            let is_scalar = matches!((&field.kind, field.count), (Kind::Number(_), Count::One));
            if is_scalar && field.presence == Presence::Implicit && table.key != Some(index) {
                field.presence = Presence::Explicit;
            }
        }
    }
}

/// A message that is in memory, with the name that errors give it.
#[derive(Clone)]
struct Source {
    name: String,
    format: Format,
    bytes: Vec<u8>,
}

impl Source {
    fn new(path: &Path, format: Format, bytes: Vec<u8>) -> Self {
        Self { name: path.display().to_string(), format, bytes }
    }

    fn convert(mut self, ty: &MessageType, to: Format, options: Options) -> Result<Vec<u8>> {
        let (input, mut output) = (std::mem::take(&mut self.bytes), Vec::new());
        // flatc knows one style, whatever marks the schema has.
        let mut converter = Converter::new(ty, self.format, to, options.json_style(JsonStyle::Flatc));
        let converted = match self.format {
            // A pipe would copy both the input and the output.
            Format::FlatBuffers => {
                converter.convert_owned(Scrutiny::default(), input, &mut output).map_err(StreamError::from)
            }
            Format::Json => converter.pipe(to_utf8(Cursor::new(input)), &mut output).map(drop),
            _ => converter.pipe(Cursor::new(input), &mut output).map(drop),
        };
        converted.map(|()| output).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: StreamError) -> Failure {
        failure(&self.name, error, &["--ignore-unknown", "--ignore-trailing"])
    }
}

/// flatc goes on reading flags after `--`.
pub fn with_flags_before_binaries(mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(dashes) = words.iter().position(|word| word == "--") else { return words };
    let (mut rest, mut binaries) = (words.split_off(dashes).into_iter(), Vec::new());
    while let Some(word) = rest.next() {
        match word.to_str() {
            Some("--") => {}
            Some("-o" | "-I" | "--root-type") => words.extend([word].into_iter().chain(rest.next())),
            Some(flag) if flag.starts_with('-') => words.push(word),
            _ => binaries.push(word),
        }
    }
    [words, vec!["--".into()], binaries].concat()
}

/// What does the work of a flag of flatc that the front lacks.
pub fn in_place_of(flag: &str) -> Option<&'static str> {
    Some(match flag {
        "-r" | "--rust" => "use `triwire gen --lang rust`",
        "-T" | "--ts" => "use `triwire gen --lang js`",
        "--proto" => "use `triwire gen --lang fbs`, which gives each field the slot of its number",
        "--bfbs-comments" | "--bfbs-builtins" => "`triwire gen --lang bfbs` writes both",
        "--conform" | "--conform-includes" => "use `triwire check --against`",
        "--annotate" | "--flexbuffers" => "`triwire inspect` shows what each byte of a buffer is",
        "--no-warnings" => "leave it out: triwire has no warnings about schemas",
        _ => return None,
    })
}
