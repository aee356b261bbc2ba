//! Bar charts. All the bars of one chart share a scale that starts at zero.

use crate::inspect::anatomy::Share;
use maud::{Markup, html};

use crate::compare::row::{Row, duration, size};
use crate::escape::printable;

const MOST_FIELDS: usize = 8;

/// A title, and how to get its figure for one format.
type Group = (&'static str, fn(&Row) -> Option<f64>);

pub fn sizes(rows: &[Row]) -> Markup {
    let groups: [Group; 3] = [
        ("Uncompressed", |row| Some(row.sizes.bytes as f64)),
        ("Compressed one by one, by the better of gzip and zstd", |row| {
            Some(row.sizes.compressed_alone() as f64)
        }),
        (
            "Compressed as a stream, by the better of the two",
            |row| Some(row.sizes.compressed_stream() as f64),
        ),
    ];
    chart(rows, &groups, |bytes| size(bytes as u64))
}

pub fn times(rows: &[Row]) -> Markup {
    let groups: [Group; 4] = [
        ("Encode", |row| Some(row.times.encode_ns)),
        ("Decode every field", |row| Some(row.times.decode_ns)),
        ("Verify", |row| row.times.verify_ns),
        ("Read one field in place", |row| row.times.read_ns),
    ];
    chart(rows, &groups, duration)
}

fn chart(rows: &[Row], groups: &[Group], show: fn(f64) -> String) -> Markup {
    let largest = groups.iter().flat_map(|(_, figure)| rows.iter().filter_map(figure)).fold(0.0, f64::max);
    html! { @for (title, figure) in groups.iter().filter(|(_, figure)| rows.iter().any(|row| figure(row).is_some())) {
        h3 { (title) }
        @for (row, value) in rows.iter().filter_map(|row| Some((row, figure(row)?))) {
            div.line { span { (row.title) } (bar(row, value, largest)) span.figure { (show(value)) } }
        }
    } }
}

/// The largest shares of one format's bytes, and the rest as one.
pub fn fields(row: &Row, shares: &[Share]) -> Markup {
    let (shown, rest) = shares.split_at(shares.len().min(MOST_FIELDS));
    let figure = |bytes: u64| {
        let percent = 100.0 * bytes as f64 / row.sizes.bytes as f64;
        html! { span.figure { (size(bytes)) span.quiet { (format!(" {percent:.0}%")) } } }
    };
    html! {
        @for share in shown {
            div.field {
                @if share.is_overhead {
                    i { (share.name) }
                } @else {
                    code { @for step in printable(&share.name).split_inclusive('.') { (step) wbr; } }
                }
                (figure(share.bytes))
                (bar(row, share.bytes as f64, shown[0].bytes as f64))
            }
        }
        @if !rest.is_empty() {
            div.field { span.quiet { (rest.len()) " more" } (figure(rest.iter().map(|share| share.bytes).sum())) }
        }
    }
}

fn bar(row: &Row, value: f64, largest: f64) -> Markup {
    let percent = if largest > 0.0 { 100.0 * value / largest } else { 0.0 };
    html! { div.track { div.bar.(row.format) style=(format!("width:{percent:.1}%")) {} } }
}
