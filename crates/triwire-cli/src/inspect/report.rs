//! What is shown, as text or as JSON.

use super::anatomy::{Fit, Map, Part, Row, Share, WireFormat, is_text};
use triwire_dynamic::inspection::Confluent;
use triwire_dynamic::{Error, Format};

use super::content::Content;
use super::recipe::Recipe;
use super::search::Search;
use super::verdict::verdict;
use crate::escape::printable;
use crate::failure::{Failure, Result};

/// The bounds of a summary.
const MOST_ROWS: usize = 200;
const MOST_SHARES: usize = 20;
const MOST_CHARACTERS: usize = 80;
const MOST_DUMPED: usize = 128;

pub struct Report<'a> {
    pub name: &'a str,
    pub content: &'a Content,
    pub type_name: Option<&'a str>,
    pub encoding: Option<WireFormat>,
    /// Whether the format was guessed.
    pub is_guess: bool,
    /// Empty if the format is not known.
    pub map: Map,
    /// How `convert` can read the input.
    pub recipe: Option<Recipe>,
    /// The schema id and the message indexes in the first Confluent header.
    pub header: Option<(u32, Vec<u32>)>,
    /// Nothing is to be left out.
    pub all: bool,
}

impl<'a> Report<'a> {
    pub fn new(name: &'a str, content: &'a Content, search: &Search<'a>, all: bool) -> Self {
        let (bytes, encoding) = (&content.bytes, content.format.map(|(encoding, _)| encoding));
        let map = encoding.map_or_else(Map::default, |encoding| {
            let fault = content.fault.as_ref().map(|fault| Error::malformed(bytes.len() as u32, fault));
            let verdict = fault.or_else(|| verdict(content, encoding, search)).or_else(|| newline(content));
            Map::new(search.specimen(content), encoding, if all { usize::MAX } else { MOST_ROWS }, verdict)
        });
        let is_guess = match content.format {
            None => false,
            // JSON that starts with a digit is still a guess, since a line break and digits are also valid Protobuf.
            Some((WireFormat::Json | WireFormat::JsonLines, Fit::Whole | Fit::Partial))
                if !bytes.trim_ascii_start().first().is_some_and(u8::is_ascii_digit) =>
            {
                false
            }
            _ => search.clues.given.is_none() && (search.ty.is_none() || encoding != search.clues.expected),
        };
        let header = encoding.and_then(WireFormat::format).and_then(|format| {
            let (message, _) =
                format.header().and(search.specimen(content).first_message(format.framing()))?;
            let header = Confluent::read(message).ok()?;
            Some((header.schema_id, header.indexes(message).take(MOST_ROWS).collect()))
        });
        let (type_name, recipe) = (search.ty.map(|ty| ty.name()), Recipe::of(content));
        Self { name, content, type_name, encoding, is_guess, map, recipe, header, all }
    }

    pub fn format(&self) -> Option<Format> {
        self.encoding?.format()
    }

    /// The bytes that no row has.
    pub fn left_out(&self) -> usize {
        self.content.bytes.len() - self.map.rows.iter().map(|row| row.range.len()).sum::<usize>()
    }

    /// Those that are shown, and the others.
    pub fn shares(&self) -> (&[Share], &[Share]) {
        let shares = &self.map.shares;
        shares.split_at(if self.all { shares.len() } else { shares.len().min(MOST_SHARES) })
    }

    /// As much of the row's value as is shown, and whether there is more.
    pub fn value<'r>(&self, row: &'r Row) -> (&'r str, bool) {
        let end = row.value.char_indices().nth(MOST_CHARACTERS).filter(|_| !self.all && is_quoted(row.part));
        end.map_or((&row.value, false), |(end, _)| (&row.value[..end], true))
    }

    /// The start of input whose format is not known.
    pub fn dump(&self) -> &[u8] {
        let bytes = &self.content.bytes;
        if self.all { bytes } else { &bytes[..bytes.len().min(MOST_DUMPED)] }
    }

    pub fn is_text(&self) -> bool {
        is_text(&self.content.bytes)
    }

    /// Damage, and input of no known format, are failures.
    pub fn outcome(self) -> Result<()> {
        const NAME_THE_FORMAT: &str =
            "if you know the format, pass it with --from to see where the bytes break it";
        if let Some(packing) = self.content.packing {
            return Err(Failure::new(format_args!("cannot read {}: {}", self.name, packing.cause())));
        }
        let fault = self.content.fault.as_deref();
        let Some(damage) = self.map.damage else {
            return match (self.encoding, fault) {
                (Some(_), _) => Ok(()),
                (None, Some(fault)) => Err(Failure::new(printable(fault))),
                (None, None) if self.content.bytes.is_empty() => {
                    Err(Failure::new(format_args!("{} is empty", self.name)))
                }
                (None, None) => Err(Failure::new(format_args!("cannot tell the format of {}", self.name))
                    .hint(NAME_THE_FORMAT)),
            };
        };
        let message = describe(&damage);
        let fault = fault.filter(|fault| !message.contains(fault)).map(printable);
        let guess = self.is_guess.then(|| "the format is a guess: to try another, pass --from".into());
        let hints = Failure::from(damage).into_hints().into_iter().chain(fault).chain(guess);
        Err(hints.fold(Failure::new(message), Failure::hint))
    }
}

/// Every reader refuses a newline after the data, unless that is one FlatBuffer. A message or a stream that is cut
/// short after a tag or a length of 10 looks the same.
fn newline(content: &Content) -> Option<Error> {
    const CAUSE: &str = "a newline follows the data: a shell has added it, or else the input is cut short";
    let is_refused = content.newline > 0 && content.format?.0 != WireFormat::FlatBuffers;
    is_refused.then(|| Error::malformed((content.bytes.len() - content.newline) as u32, CAUSE))
}

/// The text of an error. A path that starts with a number gets the word "field", or it would not look like a path.
pub fn describe(damage: &Error) -> String {
    let is_numbered = damage.path().starts_with(|first: char| first.is_ascii_digit());
    printable(&format!("{}{damage}", if is_numbered { "field " } else { "" }))
}

/// Whether the row's value is the data itself, and not words about it.
pub fn is_quoted(part: Part) -> bool {
    matches!(part, Part::Text | Part::Key)
}

pub fn part_name(part: Part) -> &'static str {
    match part {
        Part::Value => "value",
        Part::Text => "text",
        Part::Bytes => "bytes",
        Part::Start => "start",
        Part::End => "end",
        Part::Length => "length",
        Part::Offset => "offset",
        Part::Key => "key",
        Part::Header => "header",
        Part::Vtable => "vtable",
        Part::Layout => "layout",
        Part::Padding => "padding",
        Part::Space => "whitespace",
        Part::Unread => "unread",
    }
}

pub fn hex(bytes: &[u8], between: &str) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(between)
}
