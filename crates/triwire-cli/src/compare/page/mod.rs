//! The report as one HTML page, which has no script and loads nothing.

mod charts;
mod machine;

use crate::inspect::anatomy::{Share, Tally};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use triwire_dynamic::Error;

use super::report::Report;
use super::row::{COLUMNS, size};
use super::subject::Subject;
use super::verdict;
use crate::escape::printable;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

const METHOD: [&str; 4] = [
    "The records are decoded once, and the same messages are encoded in each format. JSON that was given is \
     measured and decoded as it is, without spaces.",
    "Sizes are totals without framing. “Each” compresses every message alone, and “stream” all of them together \
     with their framing, at the default levels of gzip and zstd.",
    "Encoding goes from a message in memory into a reused buffer. Decoding checks the bytes and reads every field \
     into a reused message. After a warm-up the operations take turns, each going through all the records, and the \
     first decile of up to 40 rounds is shown.",
    "A field's bytes are its values with their keys, tags, lengths and offsets, without the fields inside it.",
];

pub fn render(name: &str, subject: &Subject, report: &Report) -> Result<String, Error> {
    let (name, shares) = (printable(name), shares(subject)?);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (name) " as JSON, Protobuf and FlatBuffers" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { bdi { (name) } span.quiet { " as JSON, Protobuf and FlatBuffers" } }
                p.quiet { (report.heading()) }
                div.columns {
                    section { h2 { "Size" } (charts::sizes(&report.formats)) }
                    section { h2 { "Time for one message" } (charts::times(&report.formats)) }
                }
                h2 { "Where the bytes go" }
                div.columns { @for (row, shares) in report.formats.iter().zip(&shares) {
                    section { h3 { (row.title) ", " (size(row.sizes.bytes)) } (charts::fields(row, shares)) }
                } }
                h2 { "What wins at what" }
                ul { @for sentence in verdict::sentences(&report.formats) { li { (printable(&sentence)) } } }
                h2 { "All figures" }
                (table(report))
                h2 { "Method" }
                ul { @for sentence in METHOD.into_iter().chain(report.caveats()) { li { (sentence) } } }
                h2 { "Machine" }
                p { (machine::describe()) }
                @if let Some(schema) = &subject.inferred {
                    details { summary { "The inferred schema" } pre { @for line in schema.lines() { (printable(line)) "\n" } } }
                }
            }
        }
    };
    Ok(page.into_string())
}

/// The bytes by field in each format.
fn shares(Subject { ty, options, dataset, .. }: &Subject) -> Result<Vec<Vec<Share>>, Error> {
    let tallies = dataset.formats.iter().map(|encoded| {
        let mut tally = Tally::new();
        encoded.messages().try_for_each(|bytes| tally.add(ty, encoded.format, *options, bytes))?;
        Ok(tally.shares())
    });
    tallies.collect()
}

fn table(report: &Report) -> Markup {
    html! { div.wide { table {
        tr { th {} @for column in COLUMNS { th scope="col" { (column.trim()) } } }
        @for row in &report.formats {
            tr { th scope="row" { (row.title) } @for cell in row.cells() { td { (cell) } } }
        }
    } } }
}
