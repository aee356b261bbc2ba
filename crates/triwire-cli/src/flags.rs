//! The flags that several commands share.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{TypedValueParser, UnknownArgumentValueParser};
use clap::{Arg, Args, Command, ValueEnum, value_parser};
use triwire_dynamic::{Format, Framing, JsonStyle, Limits, MessageType, Options, Schema, Scrutiny};
use triwire_schema::Compiler;

use crate::failure::{Failure, Result, note};
use crate::formats::{FormatName, HeaderName, framing_parser, is_binary};
use crate::io::{Compression, compression, protect_schema};
use crate::words;

#[derive(Args)]
#[command(next_help_heading = "Schema")]
pub struct SchemaFlags {
    /// The schema: a .proto, a .fbs, a .bfbs or a descriptor set; repeat it for the types that an Any may hold
    #[arg(short, long, value_name = "FILE", required = true)]
    schema: Vec<PathBuf>,

    /// A folder to search for imports; the schema's own is searched last
    #[arg(short = 'I', long, value_name = "DIR", requires = "schema")]
    include: Vec<PathBuf>,

    /// The message type, by its full name or an ending [default: the first schema's root_type, or its only
    /// message that no other uses]
    #[arg(short = 't', long = "type", value_name = "NAME", requires = "schema")]
    type_name: Option<String>,

    #[command(flatten)]
    limit: SchemaLimit,
}

impl SchemaFlags {
    /// Changes `--schema` for a command that can do without.
    pub fn optional(otherwise: &'static str) -> impl FnOnce(Arg) -> Arg {
        move |flag| {
            let help = format!("{} [default: {otherwise}]", flag.get_help().cloned().unwrap_or_default());
            flag.required(false).help(help)
        }
    }

    pub fn load_if_given(&self) -> Result<Option<MessageType>> {
        (!self.schema.is_empty()).then(|| self.load()).transpose()
    }

    pub fn load(&self) -> Result<MessageType> {
        let compiler = self.include.iter().fold(self.limit.compiler(), Compiler::include);
        if self.schema.is_empty() {
            return Err(Failure::wrong_call("name a schema with --schema"));
        }
        let protect = |model: &_| protect_schema(&self.schema, model);
        let schema = Schema::compile_all(&compiler, &self.schema, protect).map_err(Failure::new)?;
        match &self.type_name {
            Some(name) => schema.message(name).map_err(Failure::wrong_call),
            None => root_of(&schema, "--type"),
        }
    }
}

/// The type of the data when `flag` has named none. Data of one type may pass for another, so a choice is told.
pub fn root_of(schema: &Schema, flag: &str) -> Result<MessageType> {
    let hint = format!("name the message with {flag}");
    let root = schema.root().map_err(|error| Failure::wrong_call(error).hint(hint))?;
    if let count @ 2.. = schema.root_choices() {
        note(format_args!(
            "the root type is `{}`, of {count} in the schema; {flag} names another",
            root.name()
        ));
    }
    Ok(root)
}

#[derive(Args)]
pub struct SelectFlag {
    /// Keep only these fields, such as id,lines.sku, and pass over all else
    #[arg(long, value_name = "PATH,...", value_delimiter = ',')]
    select: Vec<String>,
}

impl SelectFlag {
    /// What is left of `ty`, for a comparison.
    pub fn for_diff(&self, ty: &MessageType) -> Result<MessageType> {
        if self.select.is_empty() {
            return Ok(ty.clone());
        }
        ty.select_with_keys(&self.paths()).map_err(Failure::wrong_call)
    }

    /// The same, for output in the format `to`. No reader would take a binary message without its required fields.
    pub fn for_output(&self, ty: &MessageType, to: Format) -> Result<MessageType> {
        if self.select.is_empty() {
            return Ok(ty.clone());
        }
        if !is_binary(to) {
            return ty.select(&self.paths()).map_err(Failure::wrong_call);
        }
        let selected = ty.select_with_required(&self.paths()).map_err(Failure::wrong_call)?;
        let names = words::list(selected.unasked_fields().into_iter().map(|name| format!("`{name}`")));
        if !names.is_empty() {
            note(format_args!("the output also keeps what the schema requires: {names}"));
        }
        Ok(selected)
    }

    fn paths(&self) -> Vec<&str> {
        self.select.iter().map(|path| path.trim()).collect()
    }
}

/// The schemas of a command that takes several.
#[derive(Args)]
pub struct SchemaFiles {
    /// The schemas: .proto, .fbs or .bfbs files, or descriptor sets
    #[arg(required = true, value_name = "SCHEMA")]
    pub files: Vec<PathBuf>,

    /// A folder to search for imports; a schema's own is searched last
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,

    #[command(flatten)]
    limit: SchemaLimit,
}

impl SchemaFiles {
    pub fn compiler(&self) -> Compiler {
        self.compiler_searching(&self.include)
    }

    pub fn compiler_searching(&self, folders: &[PathBuf]) -> Compiler {
        folders.iter().fold(self.limit.compiler(), Compiler::include)
    }
}

#[derive(Args)]
pub struct SchemaLimit {
    /// How deep the declarations of messages, and structs, may nest in a schema
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = 31)]
    #[arg(value_parser = value_parser!(u32).range(1..=DEEPEST_SCHEMA))]
    max_schema_depth: u32,
}

impl SchemaLimit {
    pub fn compiler(&self) -> Compiler {
        Compiler::default().max_depth(self.max_schema_depth as usize)
    }
}

/// Every thread's stack has room for so many levels.
const DEEPEST_SCHEMA: i64 = 1000;

/// How data is read.
#[derive(Args, Clone)]
pub struct ReadingFlags {
    /// The format of the input [default: by its extension]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<FormatName>,

    /// What separates the binary records of the input [default: varint for Protobuf, le32 for FlatBuffers]
    #[arg(long, value_name = "FRAMING", value_parser = framing_parser())]
    pub from_framing: Option<Framing>,

    /// What stands before each binary message, within its frame
    #[arg(long, value_name = "HEADER")]
    pub from_header: Option<HeaderName>,

    /// The compression of the input [default: by its first bytes]
    #[arg(long, value_name = "METHOD", value_parser = compression::parser())]
    pub decompress: Option<Compression>,

    /// How JSON is spelled [default: proto for a .proto schema, flatc for a .fbs]
    #[arg(long, value_name = "STYLE")]
    pub json_style: Option<StyleName>,

    /// Drop the fields, slots and keys that the schema does not have, in every format
    #[arg(long)]
    pub ignore_unknown: bool,

    /// Drop the bytes that follow a FlatBuffer, instead of stopping
    #[arg(long)]
    ignore_trailing: bool,

    /// Read a FlatBuffer that has a file identifier, although the schema has none
    #[arg(long)]
    allow_identifier: bool,

    /// Leave out the bad records of a stream and report them, instead of stopping
    #[arg(long)]
    pub skip_bad: bool,

    /// How many messages may nest below the root in Protobuf, JSON and text [default: 100]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = value_parser!(u32).range(..=DEEPEST))]
    max_depth: Option<u32>,

    /// How many tables may nest in a FlatBuffer [default: 64]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = value_parser!(u32).range(1..=DEEPEST))]
    max_table_depth: Option<u32>,

    /// The size of one message, in bytes or with K, M or G [default: 2G, the most that the formats allow]
    #[arg(long, value_name = "SIZE", help_heading = "Limits", value_parser = parse_size)]
    max_size: Option<usize>,

    /// The memory and work that a message may cause, and what it may decompress to, as a multiple of its
    /// size, which counts as at least 8 MiB [default: 64]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = value_parser!(u32).range(1..))]
    max_expansion: Option<u32>,
}

/// Takes one of the [`ReadingFlags`] away from a command in which it would mean nothing.
pub fn refused(reason: &'static str) -> impl FnOnce(Arg) -> Arg {
    move |flag| flag.hide(true).value_parser(Refusal(reason))
}

#[derive(Clone)]
struct Refusal(&'static str);

impl TypedValueParser for Refusal {
    type Value = bool;

    fn parse_ref(&self, command: &Command, flag: Option<&Arg>, value: &OsStr) -> clap::error::Result<bool> {
        // A switch that is not given still has its default parsed.
        if value == "false" && flag.is_some_and(|flag| !flag.get_action().takes_values()) {
            return Ok(false);
        }
        UnknownArgumentValueParser::suggest(self.0).parse_ref(command, flag, value).map(|_| false)
    }
}

/// Each level takes stack, which every thread reserves when it starts.
const DEEPEST: i64 = 100_000;

#[derive(Clone, Copy, ValueEnum)]
pub enum StyleName {
    /// ProtoJSON
    Proto,
    /// The dialect of flatc
    Flatc,
    /// The schema's own names, and every integer as a number
    Plain,
}

impl From<StyleName> for JsonStyle {
    fn from(name: StyleName) -> Self {
        match name {
            StyleName::Proto => Self::Proto,
            StyleName::Flatc => Self::Flatc,
            StyleName::Plain => Self::Plain,
        }
    }
}

impl ReadingFlags {
    /// The same for another input, whose format is named anew or not at all.
    pub fn with_format(
        &self,
        from: Option<FormatName>,
        from_framing: Option<Framing>,
        from_header: Option<HeaderName>,
    ) -> Self {
        Self { from, from_framing, from_header, ..*self }
    }

    pub fn options(&self) -> Options {
        let options = Options::new().ignore_unknown(self.ignore_unknown).limits(self.limits());
        self.json_style.map_or(options, |style| options.json_style(style.into()))
    }

    /// A format that was named, and not told by an extension, is not doubted.
    pub fn scrutiny(&self) -> Scrutiny {
        Scrutiny {
            trailing: !self.ignore_trailing,
            identifier: !self.allow_identifier,
            framing: self.from.is_none(),
        }
    }

    pub fn limits(&self) -> Limits {
        let limits = Limits::new();
        let limits = self.max_depth.map_or(limits, |levels| limits.max_depth(levels));
        let limits = self.max_table_depth.map_or(limits, |tables| limits.max_table_depth(tables));
        let limits = self.max_size.map_or(limits, |bytes| limits.max_size(bytes));
        self.max_expansion.map_or(limits, |factor| limits.max_expansion(factor))
    }
}

fn parse_size(text: &str) -> std::result::Result<usize, &'static str> {
    const EXPECTED: &str = "expected a whole number of bytes, or one with K, M or G, such as 64M";
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let scale = match &*unit.to_ascii_lowercase() {
        "" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        _ => return Err(EXPECTED),
    };
    digits.parse::<usize>().map(|count| count.saturating_mul(scale)).map_err(|_| EXPECTED)
}
