//! `triwire check`: `imports` and `versions` load the two schemas, `data` tries records under both, `difference`
//! and `reading` compare the values, and `report` tells the result.

mod data;
mod difference;
mod imports;
mod reading;
mod report;
mod versions;

use std::path::PathBuf;

use clap::{Arg, ArgGroup};
use triwire_dynamic::JsonStyle;
use triwire_schema::evolution::{Change, Finding, Format};
use triwire_schema::mapping::Style;

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFiles};
use crate::io::print;
use imports::Layout;
use report::Report;
use versions::{Loaded, Versions};

const EXAMPLES: &str = "\
Examples:
  triwire check schema/*.proto -I vendor
  triwire check weather.proto --against old/weather.proto
  triwire check weather.proto --against old/weather.proto --formats protobuf,grpc
  triwire check weather.proto --against old/weather.proto --data reports.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("subject").args(["against", "data"]).multiple(true))]
#[command(mut_args = adapt)]
pub struct Args {
    #[command(flatten)]
    schemas: SchemaFiles,

    /// The older schema, under which data is stored; repeat it for one of several files
    #[arg(long, value_name = "OLD")]
    against: Vec<PathBuf>,

    /// A folder to search for the imports of OLD [default: those that lie to OLD as those of -I lie to the schema]
    #[arg(long, value_name = "DIR", requires = "against")]
    against_include: Vec<PathBuf>,

    /// Check one message and what it holds, by its full name or an ending [default: all]
    #[arg(short = 't', long = "type", value_name = "NAME", requires = "subject")]
    type_name: Option<String>,

    /// Stored records to read under both schemas, or - for standard input
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,

    /// Let only these decide the exit code; the others are still reported [default: all]
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',', requires = "against")]
    #[arg(value_parser = report::format_parser())]
    formats: Vec<Format>,

    /// Print the result as JSON
    ///
    /// `breaks` lists those of protobuf, flatbuffers, json and grpc that break, and `json_style` is the style
    /// that JSON was judged in. Each of `findings` has a `file`, a `line`, a `name`, a `reason` whose wording
    /// may change, and its own `breaks`, which is empty for a note. When schemas are only compiled, `errors`
    /// has the text of each mistake.
    ///
    /// With --data, `data` has the number of `records` that were read, and the `difference` in the last of
    /// them or null. A difference has a `path`, the start of the `old` and the `new` value as text, and the
    /// `error` of the new schema, each null where it does not apply.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub reading: ReadingFlags,
}

/// Says what the flags for reading mean here, and refuses them where they would mean nothing.
fn adapt(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "from" | "from_framing" | "decompress" | "ignore_trailing" | "allow_identifier" | "skip_bad" => {
            flag.requires("data").help_heading("Reading --data")
        }
        "json_style" => flag.requires("subject").help("The style of stored JSON [default: that of OLD]"),
        "ignore_unknown" => {
            flag.requires("subject").help("Judge JSON as for a reader that drops the keys it does not know")
        }
        _ => flag,
    }
}

pub fn run(args: &Args) -> Result<()> {
    if args.against.is_empty() && args.data.is_none() {
        return validate(args);
    }
    let (new, old, notes) = load(args)?;
    // The threads that read the data may outlive this call, if they wait for input.
    let (new, old) = &*Box::leak(Box::new((new, old)));
    let versions = Versions { old: old.as_ref().unwrap_or(new), new };
    let asked = args.reading.json_style.map(JsonStyle::from);
    let style = asked.map_or(versions.old.version.mapping.own_style, Style::from);
    let ignore_unknown = args.reading.ignore_unknown;
    let change = Change { old: &versions.old.version, new: &new.version, style, ignore_unknown };

    let only = args.type_name.as_ref().map(|name| versions.named(name, change)).transpose()?;
    let mut found = change.check(only).map_err(Failure::new)?;
    found.findings.extend(notes);
    let trial = args.data.as_ref().map(|path| {
        let root = only.map_or_else(|| versions.root(&found.pairs), Ok)?;
        data::try_records(path, versions, root, style, &args.reading)
    });
    let report = Report {
        schemas: old.is_some().then_some(found),
        style,
        is_style_implied: asked.is_none() && style != new.version.mapping.own_style,
        trial: trial.transpose()?,
        deciding: args.formats.clone(),
    };
    let printed = print(&if args.json { report.to_json() } else { report.to_text() });
    // A closed pipe must not turn a failed check into a success.
    report.outcome().and(printed)
}

/// The new version, the old one if there is one, and the notes on its imports.
fn load(args: &Args) -> Result<(Loaded, Option<Loaded>, Vec<Finding>)> {
    let new = args.schemas.compiler().compile(&args.schemas.files).map_err(Failure::new)?;
    if args.against.is_empty() {
        return Ok((Loaded::new(&new), None, Vec::new()));
    }
    let layout = Layout { old: &args.against, old_include: &args.against_include, new: &args.schemas };
    let old =
        args.schemas.compiler_searching(&layout.folders()).compile(&args.against).map_err(Failure::new)?;
    let notes = layout.check(&old, &new)?;
    Ok((Loaded::new(&new), Some(Loaded::new(&old)), notes))
}

/// Each file is compiled on its own, so they may be of both languages and declare the same names.
fn validate(args: &Args) -> Result<()> {
    let (compiler, mut mistakes) = (args.schemas.compiler(), Vec::new());
    for error in args.schemas.files.iter().filter_map(|file| compiler.compile(&[file]).err()) {
        // A mistake in an import is found once for each file that has it.
        let mistake = error.to_string();
        if !mistakes.contains(&mistake) {
            mistakes.push(mistake);
        }
    }
    let printed = if args.json { print(&report::mistakes_to_json(&mistakes)) } else { Ok(()) };
    Failure::of_all(mistakes.into_iter().map(Failure::new)).and(printed)
}
