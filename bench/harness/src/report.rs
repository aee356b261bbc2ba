//! The results, as JSON lines or as a table for each operation.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

/// The library with its default settings. Other settings are named `triwire (...)`, and are no peers.
const TRIWIRE: &str = "triwire";

/// The name of a contender that only copies the expected output. It is no peer.
pub const MEMCPY: &str = "memcpy";

/// Whether the library counts in a ratio. One with a remark in brackets is only there for reference.
fn is_peer(library: &str) -> bool {
    !is_triwire(library) && library != MEMCPY && !library.ends_with(')')
}

pub fn is_triwire(library: &str) -> bool {
    library.starts_with(TRIWIRE)
}

/// One library's nanoseconds per record.
#[derive(Serialize)]
pub struct Row {
    pub operation: &'static str,
    pub workload: String,
    pub library: &'static str,
    pub ns: f64,
    /// The size of its output for all records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
}

pub fn write_json(rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    rows.iter().try_for_each(|row| writeln!(out, "{}", serde_json::to_string(row)?))
}

pub fn write_tables(rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    let operations = distinct(rows.iter().map(|row| row.operation));
    let mut all_ratios = Vec::new();
    for &operation in &operations {
        let rows: Vec<_> = rows.iter().filter(|row| row.operation == operation).collect();
        writeln!(out, "{operation}, ns per record\n")?;
        let ratios = ratios(&rows);
        write_times(&rows, &ratios, out)?;
        all_ratios
            .extend(ratios.iter().map(|(workload, ratio)| (format!("{workload}, {operation}"), *ratio)));
        if rows.iter().any(|row| row.bytes.is_some()) {
            writeln!(out, "{operation}, bytes in all\n")?;
            let sizes = table(&rows, |row| row.bytes.map(|bytes| bytes.to_string()), false);
            writeln!(out, "{sizes}\n")?;
        }
    }
    match summary(&all_ratios) {
        Some(summary) if operations.len() > 1 => writeln!(out, "all operations: {summary}"),
        _ => Ok(()),
    }
}

fn ratios(rows: &[&Row]) -> Vec<(String, f64)> {
    by_workload(rows).filter_map(|rows| Some((rows[0].workload.clone(), ratio(rows)?))).collect()
}

fn write_times(rows: &[&Row], ratios: &[(String, f64)], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}\n", table(rows, |row| Some(format!("{:.1}", row.ns)), !ratios.is_empty()))?;
    summary(ratios).map_or(Ok(()), |summary| writeln!(out, "{summary}\n"))
}

/// A line for each workload and a column for each library.
fn table(rows: &[&Row], cell: fn(&Row) -> Option<String>, with_ratios: bool) -> Table {
    let libraries = distinct(rows.iter().map(|row| row.library));
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN);
    table.set_header(
        ["workload"].iter().chain(&libraries).chain(with_ratios.then_some(&"fastest peer / triwire")),
    );
    for rows in by_workload(rows) {
        let mut cells = vec![rows[0].workload.clone()];
        for library in &libraries {
            cells.push(
                rows.iter().find(|row| row.library == *library).and_then(|row| cell(row)).unwrap_or_default(),
            );
        }
        cells.extend(ratio(rows).filter(|_| with_ratios).map(|ratio| format!("{ratio:.2}x")));
        table.add_row(cells);
    }
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}

fn by_workload<'a>(rows: &'a [&'a Row]) -> impl Iterator<Item = &'a [&'a Row]> {
    rows.chunk_by(|a, b| a.workload == b.workload)
}

fn time(rows: &[&Row], library: &str) -> Option<f64> {
    Some(rows.iter().find(|row| row.library == library)?.ns)
}

/// The fastest peer's time over triwire's, if both were timed.
fn ratio(rows: &[&Row]) -> Option<f64> {
    let peers = rows.iter().filter(|row| is_peer(row.library));
    Some(peers.map(|row| row.ns).reduce(f64::min)? / time(rows, TRIWIRE)?)
}

fn summary(ratios: &[(String, f64)]) -> Option<String> {
    let (workload, least) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let mean = (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    Some(format!("geometric mean {mean:.2}x, least {least:.2}x on {workload}"))
}

/// The names without repeats, in the order in which they first come.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_against_the_fastest_peer() {
        let mut rows = Vec::new();
        for (workload, times) in [("a", [10.0, 15.0, 80.0, 90.0]), ("b", [10.0, 15.0, 30.0, 20.0])] {
            for (library, ns) in ["triwire", "triwire (fresh)", "x", "y"].into_iter().zip(times) {
                rows.push(Row { operation: "decode", workload: workload.into(), library, ns, bytes: None });
            }
        }
        let mut out = Vec::new();
        write_tables(&rows, &mut out).unwrap();
        let expected = "decode, ns per record

| workload | triwire | triwire (fresh) |    x |    y | fastest peer / triwire |
|----------|---------|-----------------|------|------|------------------------|
| a        |    10.0 |            15.0 | 80.0 | 90.0 |                  8.00x |
| b        |    10.0 |            15.0 | 30.0 | 20.0 |                  2.00x |

geometric mean 4.00x, least 2.00x on b

";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn the_last_line_sums_up_all_operations_without_the_reference_rows() {
        let mut rows = Vec::new();
        for (operation, times) in [("encode", [10.0, 80.0, 1.0]), ("decode", [10.0, 5.0, 1.0])] {
            for (library, ns) in ["triwire", "x", "y (C++)"].into_iter().zip(times) {
                rows.push(Row { operation, workload: "a".into(), library, ns, bytes: None });
            }
        }
        let mut out = Vec::new();
        write_tables(&rows, &mut out).unwrap();
        assert!(out.ends_with(b"all operations: geometric mean 2.00x, least 0.50x on a, decode\n"));
    }

    #[test]
    fn an_operation_without_triwire_has_no_ratio() {
        let row = Row { operation: "decode", workload: "a".into(), library: "x", ns: 1.0, bytes: None };
        let mut out = Vec::new();
        write_tables(&[row], &mut out).unwrap();
        assert!(out.ends_with(b"| workload |   x |\n|----------|-----|\n| a        | 1.0 |\n\n"));
    }

    #[test]
    fn memcpy_is_no_peer_and_sizes_have_a_table() {
        let rows = [("triwire", 10.0, 7), (MEMCPY, 1.0, 8), ("x", 30.0, 9)].map(|(library, ns, bytes)| Row {
            operation: "encode",
            workload: "a".into(),
            library,
            ns,
            bytes: Some(bytes),
        });
        let mut out = Vec::new();
        write_tables(&rows, &mut out).unwrap();
        let expected = "geometric mean 3.00x, least 3.00x on a

encode, bytes in all

| workload | triwire | memcpy | x |
|----------|---------|--------|---|
| a        |       7 |      8 | 9 |

";
        assert!(String::from_utf8(out).unwrap().ends_with(expected));
    }
}
