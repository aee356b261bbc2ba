//! The report for people.

use std::io::{Result, Write};

use super::anatomy::{Part, Row, WireFormat};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::HumanCount;
use textwrap::core::display_width;
use triwire_dynamic::{Encoding, Format};

use super::recipe;
use super::report::{Report, describe, hex, is_quoted, part_name};
use crate::escape::{printable, quoted};
use crate::words;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const HEAD: Style = AnsiColor::Magenta.on_default();
const GUESS: Style = AnsiColor::Yellow.on_default().bold();
const DAMAGE: Style = AnsiColor::Red.on_default().bold();

const BYTES_IN_ROW: usize = 8;
/// With room for the `..` that stands for more.
const HEX_WIDTH: usize = 3 * BYTES_IN_ROW + 2;
/// A longer path pushes its own value aside, and no other.
const WIDEST_PATH: usize = 44;

pub fn write(report: &Report<'_>, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", report.name, headline(report))?;
    if report.encoding.is_none() {
        return dump(report, out);
    }
    legend(report).map_or(Ok(()), |legend| writeln!(out, "{legend}"))?;
    if !report.content.decoded.is_empty() {
        writeln!(out, "Offsets and sizes count in the decoded messages.")?;
    }
    // The name of one plain message is all that it takes to convert it.
    if let Some(recipe) = &report.recipe
        && (recipe.format != recipe.format.bare() || !recipe.steps.is_empty() || recipe.ignores_trailing)
    {
        writeln!(out, "To convert it, {}", recipe.words(&recipe.flags(), &[]))?;
    }
    if !report.content.bytes.is_empty() {
        ByteMap::new(report).write(out)?;
        shares(report, out)?;
    }
    let is_cut = report.map.rows.iter().any(|row| report.value(row).1);
    if report.left_out() > 0 {
        let left_out = counted(report.left_out(), "byte");
        writeln!(
            out,
            "\nThe map is a summary, with the start of each list: {left_out} are left out. --all shows everything."
        )?;
    } else if is_cut || !report.shares().1.is_empty() {
        writeln!(out, "\n--all shows whole values and every field.")?;
    }
    Ok(())
}

fn headline(report: &Report<'_>) -> String {
    let wrappers = report.content.wrappers.iter();
    let wrappers: String = wrappers
        .map(|(wrapper, size)| format!("{} ({}) around ", wrapper.description(), counted(*size, "byte")))
        .collect();
    let size = counted(report.content.bytes.len(), "byte");
    if let Some(packing) = report.content.packing {
        return format!("{wrappers}{}, {size}", packing.description);
    }
    let format = match report.encoding {
        Some(WireFormat::Json) => "JSON".into(),
        Some(WireFormat::JsonLines) => "a stream of JSON".into(),
        Some(encoding) => encoding.format().map_or("FlexBuffers".into(), recipe::describe),
        None if report.content.bytes.is_empty() => return format!("{wrappers}no bytes"),
        None => {
            let what = if report.is_text() { "text" } else { "data" };
            return format!(
                "{wrappers}{size} of {what} that is not Protobuf, FlatBuffers, FlexBuffers or JSON"
            );
        }
    };
    let format = format!("{wrappers}{format}{}", if report.is_guess { " (a guess)" } else { "" });
    let records = (report.map.records > 0).then(|| counted(report.map.records as usize, "record"));
    let ty = report.type_name.map(|name| format!("as {}", printable(name)));
    [Some(format), records, Some(size), ty].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn legend(report: &Report<'_>) -> Option<&'static str> {
    match (report.type_name, report.format().map(Format::encoding)?) {
        (Some(_), _) => {
            let has_unknown = report.map.rows.iter().any(|row| row.is_guess);
            has_unknown.then_some(
                "Fields that the schema lacks go by number, and ? marks a guess at what they hold.",
            )
        }
        (None, Encoding::Protobuf) => {
            Some("With no schema (-s), fields go by number, and ? marks a guess at what they hold.")
        }
        (None, Encoding::FlatBuffers) => {
            Some("With no schema (-s), fields go by slot, and ? marks a guess at what they hold.")
        }
        (None, _) => None,
    }
}

/// The map of the bytes.
struct ByteMap<'a> {
    report: &'a Report<'a>,
    bytes: &'a [u8],
    offset_width: usize,
    path_width: usize,
}

impl<'a> ByteMap<'a> {
    fn new(report: &'a Report<'a>) -> Self {
        let bytes = &report.content.bytes;
        let paths = report.map.rows.iter().map(|row| display_width(&printable(&row.path)));
        let path_width = paths.fold("field".len(), usize::max).min(WIDEST_PATH);
        Self { report, bytes, offset_width: bytes.len().to_string().len().max("offset".len()), path_width }
    }

    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self { report, offset_width, path_width, .. } = *self;
        writeln!(
            out,
            "\n{BOLD}{:>offset_width$}  {:HEX_WIDTH$}  {:path_width$}   value{BOLD:#}",
            "offset", "hex", "field"
        )?;
        let mut damage = report.map.damage.as_ref().and_then(|damage| damage.offset()).map(|at| at as usize);
        let (mut end, mut record) = (0, None);
        for row in &report.map.rows {
            damage.take_if(|at| *at < row.range.start).map_or(Ok(()), |at| self.damage(at, out))?;
            self.gap(row.range.start - end, out)?;
            if let Some(number) = row.record.filter(|_| row.record != record) {
                writeln!(out, "{BOLD}record {number}{BOLD:#}")?;
            }
            self.row(row, out)?;
            (end, record) = (row.range.end, row.record);
        }
        damage.map_or(Ok(()), |at| self.damage(at, out))?;
        self.gap(self.bytes.len() - end, out)
    }

    fn row(&self, row: &Row, out: &mut impl Write) -> Result<()> {
        let (bytes, style, width) = (&self.bytes[row.range.clone()], style(row.part), self.offset_width);
        let (first, rest) = bytes.split_at(bytes.len().min(BYTES_IN_ROW));
        // Only raw and unread bytes go on over several lines. In any other row, the value says what the bytes mean.
        let goes_on = self.report.all && matches!(row.part, Part::Bytes | Part::Unread);
        let cell = hex(first, " ") + if rest.is_empty() || goes_on { "" } else { " .." };
        let cell = format!("{cell:HEX_WIDTH$}");
        let (head, body) = cell.split_at((3 * row.head).min(HEX_WIDTH));
        let path = printable(&row.path);
        let fill = self.path_width.saturating_sub(display_width(&path));
        let (offset, mark, value) = (row.range.start, if row.is_guess { '?' } else { ' ' }, self.value(row));
        write!(
            out,
            "{DIM}{offset:width$}{DIM:#}  {HEAD}{head}{HEAD:#}{style}{body}{style:#}  {path}{:fill$}",
            ""
        )?;
        writeln!(out, " {GUESS}{mark}{GUESS:#} {style}{value}{style:#}")?;
        for (line, bytes) in (1..).zip(rest.chunks(BYTES_IN_ROW)).take_while(|_| goes_on) {
            writeln!(
                out,
                "{DIM}{:width$}{DIM:#}  {style}{}{style:#}",
                offset + line * BYTES_IN_ROW,
                hex(bytes, " ")
            )?;
        }
        Ok(())
    }

    fn value(&self, row: &Row) -> String {
        let (value, is_cut) = self.report.value(row);
        let value = if is_quoted(row.part) { quoted(value) } else { printable(value) }
            + if is_cut { "..." } else { "" };
        match row.part {
            Part::Value | Part::Text | Part::Bytes | Part::Start | Part::Header => value,
            Part::End | Part::Space => part_name(row.part).into(),
            Part::Offset | Part::Vtable | Part::Key => format!("{} {value}", part_name(row.part)),
            Part::Length | Part::Layout | Part::Padding | Part::Unread => {
                format!("{}: {value}", part_name(row.part))
            }
        }
    }

    fn gap(&self, len: usize, out: &mut impl Write) -> Result<()> {
        let width = self.offset_width;
        if len == 0 {
            Ok(())
        } else {
            writeln!(out, "{DIM}{:>width$}  {} left out{DIM:#}", "...", counted(len, "byte"))
        }
    }

    fn damage(&self, at: usize, out: &mut impl Write) -> Result<()> {
        let (rest, width) = (self.bytes.get(at..).unwrap_or_default(), self.offset_width);
        let bytes = if rest.is_empty() {
            "(the end)".into()
        } else {
            hex(&rest[..rest.len().min(BYTES_IN_ROW)], " ")
        };
        let cause = self.report.map.damage.as_ref().map(describe).unwrap_or_default();
        writeln!(out, "{DAMAGE}{at:width$}  {bytes}{DAMAGE:#}")?;
        writeln!(out, "{DAMAGE}{:width$}  ^^ {cause}{DAMAGE:#}", "")
    }
}

fn style(part: Part) -> Style {
    match part {
        Part::Value | Part::Bytes => AnsiColor::Cyan.on_default(),
        Part::Text => AnsiColor::Green.on_default(),
        Part::Start | Part::End | Part::Length | Part::Key | Part::Header => HEAD,
        Part::Offset => AnsiColor::Blue.on_default(),
        Part::Vtable | Part::Layout => AnsiColor::Yellow.on_default(),
        Part::Padding | Part::Space => DIM,
        Part::Unread => AnsiColor::Red.on_default(),
    }
}

fn shares(report: &Report<'_>, out: &mut impl Write) -> Result<()> {
    let (total, (shown, others)) = (report.content.bytes.len() as u64, report.shares());
    let width = HumanCount(total).to_string().len().max("offset".len());
    writeln!(out, "\n{BOLD}{:>width$}   share  field{BOLD:#}", "bytes")?;
    let mut line = |bytes: u64, name: &str, is_field: bool| {
        let (count, percent) = (HumanCount(bytes).to_string(), 100.0 * bytes as f64 / total as f64);
        let name = if is_field { printable(name) } else { format!("{DIM}({name}){DIM:#}") };
        writeln!(out, "{count:>width$}  {percent:5.1}%  {name}")
    };
    shown.iter().try_for_each(|share| line(share.bytes, &share.name, !share.is_overhead))?;
    if others.is_empty() {
        return Ok(());
    }
    line(others.iter().map(|share| share.bytes).sum(), &format!("{} more", others.len()), false)
}

fn dump(report: &Report<'_>, out: &mut impl Write) -> Result<()> {
    const BYTES_IN_LINE: usize = 16;
    let plain = |&byte: &u8| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' };
    for (line, bytes) in report.dump().chunks(BYTES_IN_LINE).enumerate() {
        let (offset, text) = (line * BYTES_IN_LINE, bytes.iter().map(plain).collect::<String>());
        writeln!(out, "{DIM}{offset:6}{DIM:#}  {:1$} {text}", hex(bytes, " "), 3 * BYTES_IN_LINE)?;
    }
    match report.content.bytes.len() - report.dump().len() {
        0 => Ok(()),
        more => writeln!(
            out,
            "{DIM}{:>6}  {} left out; --all shows everything{DIM:#}",
            "...",
            counted(more, "byte")
        ),
    }
}

fn counted(count: usize, noun: &str) -> String {
    words::counted(count as u64, noun)
}
