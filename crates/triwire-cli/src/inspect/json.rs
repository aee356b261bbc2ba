//! The report for scripts. Its keys are kept for good.

use std::io::{self, Write};

use super::anatomy::{Part, Row, WireFormat};
use serde::Serialize;
use triwire_dynamic::{Format, Framing};

use super::report::{Report, hex, part_name};
use crate::escape::printable;
use crate::formats;

/// A summary shows at most this many bytes of each row.
const MOST_BYTES: usize = 32;

#[derive(Serialize)]
struct Document<'a> {
    wrappers: Vec<&'static str>,
    format: Option<String>,
    framing: Option<&'static str>,
    header: Option<Header<'a>>,
    convert: Option<Vec<String>>,
    guess: bool,
    bytes: usize,
    map: Vec<Entry<'a>>,
    fields: Vec<Field<'a>>,
    damage: Option<Damage>,
}

#[derive(Serialize)]
struct Header<'a> {
    name: &'static str,
    schema_id: u32,
    indexes: &'a [u32],
}

#[derive(Serialize)]
struct Entry<'a> {
    offset: usize,
    bytes: usize,
    hex: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<u64>,
    path: &'a str,
    part: &'static str,
    value: &'a str,
    guess: bool,
}

#[derive(Serialize)]
struct Field<'a> {
    name: &'a str,
    bytes: u64,
    overhead: bool,
}

#[derive(Serialize)]
struct Damage {
    offset: Option<u64>,
    message: String,
}

pub fn write(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    let (content, map) = (report.content, &report.map);
    let damage =
        map.damage.as_ref().map(|damage| Damage { offset: damage.offset(), message: damage.to_string() });
    let fields = map.shares.iter().map(|share| Field {
        name: &share.name,
        bytes: share.bytes,
        overhead: share.is_overhead,
    });
    let document = Document {
        wrappers: content
            .wrappers
            .iter()
            .map(|(wrapper, _)| wrapper.name())
            .chain(content.packing.map(|packing| packing.name))
            .collect(),
        format: report.encoding.map(format_name),
        framing: report.format().and_then(Format::framing).map(Framing::name),
        header: (report.header.as_ref()).map(|(id, indexes)| Header {
            name: "confluent",
            schema_id: *id,
            indexes,
        }),
        convert: (report.recipe.as_ref())
            .filter(|recipe| recipe.steps.is_empty())
            .map(|recipe| recipe.arguments(&recipe.flags())),
        guess: report.is_guess,
        bytes: content.bytes.len(),
        map: match report.encoding {
            Some(_) => map.rows.iter().map(|row| entry(report, row)).collect(),
            None => vec![dump(report)],
        },
        fields: fields.collect(),
        damage: damage.or(content.fault.clone().map(|message| Damage { offset: None, message })),
    };
    writeln!(out, "{}", printable(&serde_json::to_string(&document)?))
}

fn entry<'a>(report: &Report<'_>, row: &'a Row) -> Entry<'a> {
    let bytes = &report.content.bytes[row.range.clone()];
    Entry {
        offset: row.range.start,
        bytes: bytes.len(),
        hex: hex(if report.all { bytes } else { &bytes[..bytes.len().min(MOST_BYTES)] }, ""),
        record: row.record,
        path: &row.path,
        part: part_name(row.part),
        value: report.value(row).0,
        guess: row.is_guess,
    }
}

fn dump(report: &Report<'_>) -> Entry<'static> {
    let (bytes, hex, part) = (report.content.bytes.len(), hex(report.dump(), ""), part_name(Part::Unread));
    Entry { offset: 0, bytes, hex, record: None, path: "", part, value: "", guess: false }
}

/// The name of a format, as `--from` takes it.
fn format_name(encoding: WireFormat) -> String {
    encoding.format().map_or("flexbuffers".into(), formats::name_of)
}
