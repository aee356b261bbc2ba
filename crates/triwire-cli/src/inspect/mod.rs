//! `triwire inspect`

pub mod anatomy;
pub mod content;
pub mod decoded;
pub mod diagnosis;
mod json;
mod magic;
mod pasted;
pub mod prefix;
pub mod recipe;
mod report;
mod search;
mod text;
mod verdict;
mod wrapper;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use self::anatomy::WireFormat;
use triwire_dynamic::{Format, MessageType};

use self::report::Report;
use self::search::{Clues, Search};
use crate::escape::printable;
use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags, refused};
use crate::formats;
use crate::io::{file_path, read_whole};

const EXAMPLES: &str = "Examples:
  triwire inspect mystery.bin
  triwire inspect report.fb -s weather.fbs
  triwire inspect call.body --from-framing grpc
  echo CJYBEgPDqSE= | triwire inspect -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("from", |flag| flag.help("The format of the input [default: by its bytes]")))]
#[command(mut_arg("schema", SchemaFlags::optional("the structure is guessed")))]
#[command(mut_arg("ignore_unknown", refused("inspect always shows what the schema lacks")))]
#[command(mut_arg("ignore_trailing", refused("inspect always shows the bytes after a FlatBuffer")))]
#[command(mut_arg("allow_identifier", refused("inspect always shows the file identifier")))]
#[command(mut_arg("from_framing", |flag| flag.help("What separates the binary records of the input [default: by its bytes]")))]
#[command(mut_arg("skip_bad", refused("inspect shows the first damage; `triwire convert` can skip it")))]
pub struct Args {
    /// The file to look into, or - for standard input
    file: PathBuf,

    /// Show every row and whole values, however large the file
    #[arg(long)]
    all: bool,

    /// Print JSON, for scripts
    ///
    /// `wrappers` lists gzip, zstd, base64, hex, utf-16 or magic, the outermost first, and last a method such as xz
    /// that is not unpacked. `format` is a name that --from takes, flexbuffers or null, and `guess` says whether
    /// it was guessed. `framing` is a name that --from-framing takes, or null. `header` is null, or has the `name`,
    /// `schema_id` and `indexes` of the first message's header. `convert` lists the arguments with which that
    /// command reads the input as it is, or is null.
    ///
    /// `bytes` is the size without the wrappers, with each message decoded. `fields` has the `name`, `bytes` and
    /// `overhead` of each path, the largest first. `damage` is null, or has a `message` and an `offset`, which may
    /// be null.
    ///
    /// `map` has the rows, and is a summary if their `bytes` add up to less than the size. A row has its
    /// `offset` and `bytes`, its first 32 bytes as `hex` (with --all, every byte), its `path`, `part`, `value`
    /// and `guess`, and in a stream its `record`, counted from 1. A path of over 24 steps lacks its middle,
    /// and a key in it is cut at 48 characters.
    ///
    /// `part` is value, text, bytes, start, end, length, offset, key, header, vtable, layout, padding,
    /// whitespace or unread. For text and key, `value` is the string as the table shows it. Otherwise it is
    /// words for people, which may change. Input of no known format is one unread row.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub reading: ReadingFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let path = file_path(Some(&args.file));
    let name = path.map_or("standard input".into(), |path| printable(&path.to_string_lossy()));
    let ty = args.schema.load_if_given()?;
    let clues = clues(&args.reading, path, ty.as_ref())?;
    let bytes = read_whole(path, &args.reading.limits())?;

    let search = Search::new(ty.as_ref(), args.reading.options(), clues, bytes.len());
    let content = search.open(bytes)?;
    let report = Report::new(&name, &content, &search, args.all);

    let mut out = BufWriter::new(anstream::stdout().lock());
    let written = if args.json { json::write(&report, &mut out) } else { text::write(&report, &mut out) };
    written.and_then(|()| out.flush()).map_err(|error| Failure::writing("standard output", error))?;
    report.outcome()
}

fn no_text() -> Failure {
    Failure::wrong_call("inspect does not read Protobuf's text format")
        .hint("make a binary message of it with `triwire convert --to protobuf`")
}

fn clues(flags: &ReadingFlags, path: Option<&Path>, ty: Option<&MessageType>) -> Result<Clues> {
    let native = ty.map(MessageType::own_format);
    let (framing, header) = (flags.from_framing, flags.from_header.map(Into::into));
    let mut clues = Clues { framing, header, decompress: flags.decompress, ..Clues::default() };
    if flags.from.is_some() || framing.is_some() || header.is_some() {
        let format = formats::of_input(flags, path, native.unwrap_or(Format::Protobuf), false)?;
        clues.expected = Some(WireFormat::of(format).ok_or_else(no_text)?);
        clues.given = flags.from.and(clues.expected);
        return Ok(clues);
    }
    // Without a schema, `.bin` names no format. Text serves as the placeholder, since it has no walker.
    let named = path.and_then(|path| formats::by_extension(path, native.unwrap_or(Format::Text)));
    let framed = || Some(Format::Protobuf.framed(named?.framing()?));
    clues.expected = [named, framed(), native].into_iter().flatten().find_map(WireFormat::of);
    Ok(clues)
}
