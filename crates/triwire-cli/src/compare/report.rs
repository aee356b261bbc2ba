//! The figures, as JSON and as a table with notes.

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};
use serde::Serialize;

use super::dataset::Dataset;
use super::row::{COLUMNS, Row, size};
use super::sizes::{LARGEST_COMPRESSED, Sizes};
use super::subject::Subject;
use super::times::Times;
use super::verdict;
use crate::words::counted;

const WIDTH: usize = 100;
const ENGINE: &str = "The times are those of triwire's run-time engine on this machine; generated code and other \
                      libraries will differ.";
const INFERRED: &str = "No schema was given, so one was inferred; `triwire infer --from jsonl` writes one out to \
                        improve on.";

#[derive(Serialize)]
pub struct Report {
    /// How many were measured.
    records: u64,
    records_read: u64,
    sampled: bool,
    inferred: bool,
    pub formats: Vec<Row>,
    #[serde(skip)]
    type_name: String,
    /// What a reader must know to weigh the figures.
    #[serde(skip)]
    caveats: Vec<String>,
}

impl Report {
    pub fn new(subject: &Subject, sizes: Vec<Sizes>, times: Vec<Times>) -> Self {
        let Subject { ty, dataset, inferred, .. } = subject;
        let titles = dataset.formats.iter().map(|encoded| encoded.title);
        let rows = titles.zip(sizes).zip(times);
        let sampling: Vec<_> = sampling(dataset).into_iter().chain(slicing(dataset)).collect();
        Self {
            records: dataset.messages.len() as u64,
            records_read: dataset.coverage.records_read,
            sampled: !sampling.is_empty(),
            inferred: inferred.is_some(),
            formats: rows
                .map(|((title, sizes), times)| Row { format: title.to_lowercase(), title, sizes, times })
                .collect(),
            type_name: ty.name().to_owned(),
            caveats: inferred
                .iter()
                .map(|_| INFERRED.into())
                .chain(as_given(dataset))
                .chain(sampling)
                .chain(flattery(dataset))
                .collect(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    pub fn to_text(&self) -> String {
        let verdict = paragraph(verdict::sentences(&self.formats));
        [paragraph([self.heading()]), self.table(), verdict, paragraph(self.caveats())].join("\n\n")
    }

    pub fn heading(&self) -> String {
        let records = counted(self.records, "record");
        format!("{records} of {}. Sizes are totals; times are for one message.", self.type_name)
    }

    pub fn caveats(&self) -> impl Iterator<Item = &str> {
        self.caveats.iter().map(String::as_str).chain([ENGINE])
    }

    fn table(&self) -> String {
        let mut table = Table::new();
        table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
        table.set_header([""].into_iter().chain(COLUMNS));
        for row in &self.formats {
            table.add_row([row.title.to_owned()].into_iter().chain(row.cells()));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((if index == 0 { 0 } else { 2 }, 0));
            column.set_cell_alignment(if index == 0 { CellAlignment::Left } else { CellAlignment::Right });
        }
        table.trim_fmt()
    }
}

/// Only the time to encode is not that of the JSON as given, which matters if their sizes differ.
fn as_given(dataset: &Dataset) -> Option<String> {
    const AS_GIVEN: &str = "The JSON is measured as it was given, without spaces.";
    let rewritten = dataset.rewritten_json?;
    let given: u64 = dataset.formats[0].messages().map(|text| text.len() as u64).sum();
    if given.abs_diff(rewritten) <= given / 10 {
        return Some(AS_GIVEN.into());
    }
    Some(format!(
        "{AS_GIVEN} Its time to encode is for the same messages as triwire writes them, without nulls, \
         defaults and empty lists, which takes {}.",
        size(rewritten)
    ))
}

fn sampling(dataset: &Dataset) -> Option<String> {
    let read = counted(dataset.coverage.records_read, "record");
    let from = match dataset.coverage.reached_end {
        true if dataset.messages.len() as u64 + dataset.skipped == dataset.coverage.records_read => {
            return None;
        }
        true => format!("all {read}"),
        false => format!("the first {read}; the rest of the input was not read, to save time"),
    };
    Some(format!(
        "The figures are those of a sample: runs of consecutive records, drawn at random from {from}."
    ))
}

fn slicing(dataset: &Dataset) -> Option<String> {
    let is_sliced = dataset.formats.iter().any(|encoded| encoded.len() > LARGEST_COMPRESSED);
    is_sliced.then(|| {
        let largest = LARGEST_COMPRESSED >> 20;
        format!("Above {largest} MiB, a compressed size is estimated from evenly spaced slices.")
    })
}

/// Returns a warning if the times are too good because the records are few. A processor learns the branches of a small
/// set of records, and keeps all of it in its caches.
fn flattery(dataset: &Dataset) -> Option<String> {
    const ENOUGH_RECORDS: usize = 2000;
    const ENOUGH_BYTES: usize = 1 << 20;
    let distinct = dataset.distinct();
    let bytes: usize = distinct.iter().map(|message| message.len()).sum();
    (distinct.len() < ENOUGH_RECORDS && bytes < ENOUGH_BYTES).then(|| {
        format!(
            "With only {}, the processor learns the data and the times flatter every format. A few thousand \
             give truer times.",
            counted(distinct.len() as u64, "distinct record")
        )
    })
}

/// Each sentence starts a line.
fn paragraph(sentences: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let options = textwrap::Options::new(WIDTH).subsequent_indent("  ");
    sentences
        .into_iter()
        .map(|sentence| textwrap::fill(sentence.as_ref(), &options))
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use triwire_dynamic::{Format, Options, Records, Schema};

    use super::*;
    use crate::compare::dataset::Decoder;
    use crate::compare::row::duration;
    use crate::compare::sample::Sample;

    #[test]
    fn a_sample_is_drawn_from_the_whole_input_and_says_so() {
        let ty = Schema::from_proto("message M { optional bool late = 1; }").unwrap().root().unwrap();
        let (format, options) = (Format::ProtobufStream, Options::new());
        let input = [b"\x00".repeat(30_000), b"\x02\x08\x01".repeat(30_000)].concat();
        let sample = Sample::draw(Records::new(&ty, format, options, &*input), |_| Ok(())).unwrap();
        let dataset = Dataset::build(sample, Decoder::new(&ty, format, options), Err).unwrap();

        let late: Vec<_> = dataset.messages.iter().map(|message| message.fields().count()).collect();
        let share = late.iter().sum::<usize>() as f64 / late.len() as f64;
        assert!(late.is_sorted() && (0.4..0.6).contains(&share), "{share}");

        let report = Report::new(&Subject { ty, options, dataset, inferred: None }, Vec::new(), Vec::new());
        assert!(report.sampled && report.records <= 20_000);
        assert!(report.caveats[0].contains("at random from all 60,000 records"));
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(
            [0, 999, 1000, 45_249, 999_499, 999_500].map(size),
            ["0 B", "999 B", "1.00 kB", "45.2 kB", "999 kB", "1.00 MB"]
        );
        assert_eq!([1.5, 99.96, 1234.0, 2e9].map(duration), ["1.50 ns", "100 ns", "1.23 µs", "2.00 s"]);
        assert_eq!(
            [1, 999, 1000, 1_234_567].map(|count| counted(count, "record")),
            ["1 record", "999 records", "1,000 records", "1,234,567 records"]
        );
    }
}
