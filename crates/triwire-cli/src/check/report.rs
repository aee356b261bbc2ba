//! The result of a check, for people and for scripts.

use clap::builder::styling::{AnsiColor, Style as Paint};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use triwire_dynamic::Format as DataFormat;
use triwire_schema::evolution::{self, Finding, Format};
use triwire_schema::mapping::Style;

use super::data::Trial;
use super::difference::Difference;
use crate::escape::printable;
use crate::failure::{Failure, Result};
use crate::words;

const BAD: Paint = AnsiColor::Red.on_default().bold();
const GOOD: Paint = AnsiColor::Green.on_default().bold();
const NOTE: Paint = AnsiColor::Yellow.on_default().bold();
const BOLD: Paint = Paint::new().bold();

pub struct Report {
    /// `None` without `--against`.
    pub schemas: Option<evolution::Report>,
    pub style: Style,
    /// The style was not asked for, and is not the one that the new schema reads by default.
    pub is_style_implied: bool,
    pub trial: Option<Trial>,
    /// The formats that decide the outcome. If there are none, all do.
    pub deciding: Vec<Format>,
}

/// Scripts depend on these keys.
#[derive(Default, Serialize)]
struct Json<'a> {
    breaks: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_style: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<JsonFinding<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'a Trial>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    breaks: Vec<&'static str>,
    file: &'a str,
    line: usize,
    name: &'a str,
    reason: &'a str,
}

impl Json<'_> {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("it has only strings, numbers and lists")
    }
}

pub fn mistakes_to_json(mistakes: &[String]) -> String {
    Json { errors: Some(mistakes), ..Json::default() }.text()
}

impl Report {
    pub fn outcome(&self) -> Result<()> {
        match &Vec::from_iter(self.broken().into_iter().filter(|&format| self.decides(format)))[..] {
            // Text has no verdict of its own, so a difference in it always counts.
            [] if self.difference().is_none() || self.broken_by_data().is_some() => Ok(()),
            [] => Err(Failure::new("the change breaks stored data")),
            [Format::Grpc] => Err(Failure::new("the change breaks gRPC calls")),
            [stored @ .., Format::Grpc] => {
                Err(Failure::new(format_args!("the change breaks gRPC calls, and stored {}", list(stored))))
            }
            formats => Err(Failure::new(format_args!("the change breaks stored {}", list(formats)))),
        }
    }

    pub fn to_json(&self) -> String {
        let keys = |formats: &[Format]| formats.iter().map(|&format| names(format).0).collect();
        let findings = self.schemas.as_ref().map(|schemas| {
            let findings = schemas.findings.iter().map(|Finding { location, name, breaks, reason }| {
                JsonFinding { breaks: keys(breaks), file: &location.file, line: location.line, name, reason }
            });
            findings.collect()
        });
        let json_style = Some(self.style_name()).filter(|_| self.schemas.is_some());
        Json { breaks: keys(&self.broken()), errors: None, json_style, findings, data: self.trial.as_ref() }
            .text()
    }

    pub fn to_text(&self) -> String {
        let findings = self.schemas.iter().flat_map(|schemas| {
            schemas
                .findings
                .chunk_by(|a, b| (&a.location, &a.name) == (&b.location, &b.name))
                .map(declaration)
        });
        let trial = self.trial.iter().map(|trial| self.trial_text(trial));
        let verdicts = self.schemas.iter().map(|_| self.verdicts());
        findings.chain(trial).chain(verdicts).collect::<Vec<_>>().join("\n\n")
    }

    fn difference(&self) -> Option<&Difference> {
        self.trial.as_ref()?.difference.as_ref()
    }

    fn decides(&self, format: Format) -> bool {
        self.deciding.is_empty() || self.deciding.contains(&format)
    }

    fn broken_by_data(&self) -> Option<Format> {
        let by_data = self.trial.as_ref().filter(|trial| trial.difference.is_some());
        by_data.and_then(|trial| match trial.format.bare() {
            DataFormat::Protobuf => Some(Format::Protobuf),
            DataFormat::FlatBuffers => Some(Format::FlatBuffers),
            DataFormat::Json => Some(Format::Json),
            _ => None,
        })
    }

    fn broken(&self) -> Vec<Format> {
        let by_data = self.broken_by_data();
        let breaks =
            |&format: &Format| by_data == Some(format) || self.schemas.iter().any(|it| it.breaks(format));
        self.judged().filter(breaks).collect()
    }

    fn judged(&self) -> impl Iterator<Item = Format> {
        Format::STORED.into_iter().chain(self.schemas.iter().filter(|it| it.has_calls).map(|_| Format::Grpc))
    }

    fn style_name(&self) -> &'static str {
        match self.style {
            Style::Proto => "proto",
            Style::Flatc => "flatc",
            Style::Plain => "plain",
        }
    }

    fn verdicts(&self) -> String {
        let (broken, style) = (self.broken(), self.style_name());
        let verdict = |format| {
            let (paint, word) = match (broken.contains(&format), self.decides(format)) {
                (true, true) => (BAD, "breaks"),
                (true, false) => (NOTE, "breaks, but is not among --formats"),
                (false, _) => (GOOD, "safe"),
            };
            let condition = match format {
                Format::Json if self.is_style_implied => format!(" (read with --json-style {style})"),
                Format::Json => format!(" (in the {style} style)"),
                _ => String::new(),
            };
            format!("{:<13}{paint}{word}{paint:#}{condition}", names(format).1)
        };
        self.judged().map(verdict).collect::<Vec<_>>().join("\n")
    }

    fn trial_text(&self, &Trial { records, ref difference, .. }: &Trial) -> String {
        let Some(Difference { path, old, new, error }) = difference else {
            let count =
                if records == 1 { "1 record reads".into() } else { format!("{records} records read") };
            let how = if self.schemas.is_some() { "the same under both schemas" } else { "without an error" };
            return format!("{count} {how}");
        };
        let place = if path.is_empty() { String::new() } else { format!(" at {}", printable(path)) };
        let what = if error.is_some() { "fails" } else { "differs" };
        let mut text = format!("{BAD}Record {records} {what}{place}{BAD:#}");
        for (label, value) in [("old", old), ("new", new), ("new", error)] {
            text.extend(value.iter().map(|value| format!("\n  {label}: {}", printable(value))));
        }
        text
    }
}

/// All that was found about one declaration.
fn declaration(findings: &[Finding]) -> String {
    let Finding { location, name, .. } = &findings[0];
    let lines = findings.iter().map(|Finding { breaks, reason, .. }| match &breaks[..] {
        [] => format!("\n  {NOTE}note:{NOTE:#} {reason}"),
        formats => format!("\n  {BAD}breaks {}:{BAD:#} {reason}", list(formats)),
    });
    format!(
        "{}:{}: {BOLD}{name}{BOLD:#}{}",
        printable(&location.file),
        location.line,
        lines.collect::<String>()
    )
}

pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    let all = || Format::STORED.into_iter().chain([Format::Grpc]);
    PossibleValuesParser::new(all().map(|format| names(format).0))
        .map(move |name| all().find(|&format| names(format).0 == name).expect("it is listed"))
}

/// For scripts, and for people.
fn names(format: Format) -> (&'static str, &'static str) {
    match format {
        Format::Protobuf => ("protobuf", "Protobuf"),
        Format::FlatBuffers => ("flatbuffers", "FlatBuffers"),
        Format::Json => ("json", "JSON"),
        Format::Grpc => ("grpc", "gRPC"),
    }
}

fn list(formats: &[Format]) -> String {
    words::list(formats.iter().map(|&format| names(format).1.into()))
}
