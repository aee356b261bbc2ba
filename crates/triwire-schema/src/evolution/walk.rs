//! Visits each pair of types that one format's stored data leads to, once and without recursion.

use std::collections::{HashSet, VecDeque};
use std::fmt::Display;

use super::findings::Findings;
use super::roots::short_name;
use super::version::Site;
use super::{Change, Format, Pair, Version};
use crate::Error;
use crate::mapping::{self, Definition, Style, WellKnown};

/// How a value is spelled. One format may hold another: an `Any` in a FlatBuffer is Protobuf.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Protobuf,
    FlatBuffers,
    /// The `flatc` style.
    FlatcJson,
    /// The `proto` and `plain` styles.
    StrictJson,
}

impl Encoding {
    pub fn is_json(self) -> bool {
        matches!(self, Self::FlatcJson | Self::StrictJson)
    }
}

pub(super) struct Walk<'a> {
    pub change: Change<'a>,
    pub old: &'a Version,
    pub new: &'a Version,
    pub format: Format,
    /// The encoding of the value that is being compared.
    pub encoding: Encoding,
    /// The types that are being compared.
    pub pair: Pair,
    /// Whether the versions are swapped. What the writer has added is then unknown data, which is no break.
    pub reader_is_older: bool,
    /// The pairs of enums that have been compared.
    pub seen_enums: HashSet<(Encoding, usize, usize)>,
    /// How many fields and enum values have been visited.
    work: usize,
    /// A bound on `work`, which can be quadratic: two cycles of different lengths pair all of their types.
    limit: usize,
    queue: VecDeque<(Encoding, Pair)>,
    /// Pairs in another encoding than the format's own. They come last, so that they add only new findings.
    embedded: VecDeque<(Encoding, Pair)>,
    seen: HashSet<(Encoding, Pair)>,
    visited: Vec<Pair>,
    findings: &'a mut Findings,
}

impl<'a> Walk<'a> {
    pub fn new(change: Change<'a>, format: Format, findings: &'a mut Findings) -> Self {
        Self {
            change,
            old: change.old,
            new: change.new,
            format,
            encoding: own_encoding(format, change),
            reader_is_older: false,
            pair: Pair { old: 0, new: 0 },
            seen_enums: HashSet::new(),
            work: 0,
            limit: 100_000 + 16 * (size(change.old) + size(change.new)),
            queue: VecDeque::new(),
            embedded: VecDeque::new(),
            seen: HashSet::new(),
            visited: Vec::new(),
            findings,
        }
    }

    /// Returns the pairs that it has compared.
    pub fn run(mut self, roots: &[Pair], others: &[Pair]) -> Result<Vec<Pair>, Error> {
        roots.iter().for_each(|&pair| self.identifier(pair));
        roots.iter().chain(others).for_each(|&pair| self.start(pair));
        self.drain()?;
        let is_any = |version: &Version, ty| version.message(ty).well_known == Some(WellKnown::Any);
        let has_any =
            self.visited.iter().any(|pair| is_any(self.old, pair.old) && is_any(self.new, pair.new));
        if has_any && !self.reader_is_older {
            self.contents_of_any();
            self.drain()?;
        }
        Ok(self.visited)
    }

    fn start(&mut self, pair: Pair) {
        match self.form_clash(pair) {
            None => self.follow(self.encoding, pair),
            Some(why) => {
                self.visited.push(pair);
                let (old, new) = (self.old.describe_type(pair.old), self.new.describe_type(pair.new));
                self.breaks(self.new.type_site(pair.new), format_args!("{old} became {new}: {why}"));
            }
        }
    }

    /// Compares all types that have the same name in both versions, since an `Any` may hold any of them.
    fn contents_of_any(&mut self) {
        let (own, paired) = (self.own_encoding(), self.visited.iter().map(|pair| pair.old));
        let paired: HashSet<_> = paired.collect();
        let inside = if own == Encoding::StrictJson { own } else { Encoding::Protobuf };
        self.encoding = own;
        for old in self.change.stored_types() {
            match self.new.find(&self.old.message(old).full_name) {
                Some(new) => self.follow(inside, Pair { old, new }),
                None if !self.old.mapping.is_imported(Definition::Message(old)) || paired.contains(&old) => {
                    self.breaks(
                        self.old.type_site(old),
                        "no type has this name now, so a stored `Any` that holds one cannot be unpacked",
                    )
                }
                None => {}
            }
        }
    }

    pub fn follow(&mut self, encoding: Encoding, pair: Pair) {
        if self.seen.insert((encoding, pair)) {
            let queue = if encoding == self.own_encoding() { &mut self.queue } else { &mut self.embedded };
            queue.push_back((encoding, pair));
        }
    }

    fn drain(&mut self) -> Result<(), Error> {
        while let Some((encoding, pair)) = self.queue.pop_front().or_else(|| self.embedded.pop_front()) {
            let (old, new) = (self.old.message(pair.old), self.new.message(pair.new));
            (self.encoding, self.pair) = (encoding, pair);
            self.visited.push(pair);
            self.message();
            if !self.can_afford(1 + old.fields.len() + new.fields.len()) {
                return Err(Error::new(format!(
                    "the schemas pair up in too many ways: comparing `{}` with `{}` is over the limit of {} fields",
                    old.full_name, new.full_name, self.limit,
                )));
            }
        }
        Ok(())
    }

    /// Adds `work`, and returns whether the total is within the limit. If not, the walk ends with an error.
    pub fn can_afford(&mut self, work: usize) -> bool {
        self.work += work;
        self.work <= self.limit
    }

    fn own_encoding(&self) -> Encoding {
        own_encoding(self.format, self.change)
    }

    pub fn breaks(&mut self, site: Site, reason: impl Display) {
        let context = match self.encoding {
            encoding if encoding == self.own_encoding() => "",
            _ if self.findings.is_broken(&site, self.format) => return,
            Encoding::FlatBuffers => " (in a nested FlatBuffer)",
            _ => " (in an `Any` or a field above 1023, which hold Protobuf)",
        };
        self.findings.add(site, Some(self.format), format!("{reason}{context}"));
    }

    /// Reports a break in a field of the current types, and names both types if their names differ.
    pub fn field_breaks(&mut self, site: Site, reason: impl Display) {
        match [self.old.message(self.pair.old), self.new.message(self.pair.new)].map(short_name) {
            [old, new] if old == new => self.breaks(site, reason),
            [old, new] => self.breaks(site, format_args!("{reason} (where `{old}` is read as `{new}`)")),
        }
    }

    pub fn note(&mut self, site: Site, reason: impl Display) {
        self.findings.add(site, None, reason.to_string());
    }
}

fn own_encoding(format: Format, change: Change<'_>) -> Encoding {
    match (format, change.style) {
        (Format::Grpc, _) if change.old.mapping.own_format == mapping::Format::FlatBuffers => {
            Encoding::FlatBuffers
        }
        (Format::Protobuf | Format::Grpc, _) => Encoding::Protobuf,
        (Format::FlatBuffers, _) => Encoding::FlatBuffers,
        (Format::Json, Style::Flatc) => Encoding::FlatcJson,
        (Format::Json, _) => Encoding::StrictJson,
    }
}

fn size(version: &Version) -> usize {
    let fields = version.mapping.messages.iter().map(|message| 1 + message.fields.len());
    fields.chain(version.mapping.enums.iter().map(|declared| declared.values.len())).sum()
}
