//! One version of a schema: its mapping, with what the check looks up in it.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::mapping::{Declared, Enum, EnumValue, Field, Mapping, Message};
use crate::model::Model;
use crate::source::{SourceId, Sources};

pub struct Version {
    pub mapping: Mapping,
    /// The reserved numbers of each message of the mapping.
    pub(super) reserved: Vec<ReservedNumbers>,
    /// An index for each enum of the mapping.
    pub(super) enums: Vec<EnumIndex>,
    pub(super) roots: Vec<usize>,
    /// The names by which its files are imported.
    pub(super) files: HashSet<String>,
    by_name: HashMap<String, usize>,
    lines: HashMap<SourceId, Lines>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: usize,
}

/// The declaration that a finding is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub location: Location,
    pub name: String,
}

pub(super) struct EnumIndex {
    pub reserved: ReservedNumbers,
    pub word_of: HashMap<String, u64>,
    /// The name that is printed for each word.
    pub name_of: HashMap<u64, String>,
    /// From the enum's least value to its greatest.
    pub span: RangeInclusive<i128>,
}

/// Ranges that are in order and do not overlap.
pub(super) struct ReservedNumbers(Vec<RangeInclusive<i64>>);

/// The path of a source, and the positions at which its lines end.
struct Lines {
    path: Arc<str>,
    ends: Vec<usize>,
}

impl Version {
    pub fn new(model: &Model) -> Self {
        let mapping = Mapping::new(model);
        Self {
            reserved: mapping.messages.iter().map(|it| ReservedNumbers::new(&it.reserved_numbers)).collect(),
            enums: mapping.enums.iter().map(EnumIndex::new).collect(),
            roots: mapping.natural_roots(),
            files: mapping.files.iter().map(|file| file.name.clone()).collect(),
            by_name: mapping.messages.iter().map(|message| message.full_name.clone()).zip(0..).collect(),
            lines: model.sources.ids().map(|source| (source, Lines::new(&model.sources, source))).collect(),
            mapping,
        }
    }

    /// The position of the message, table, struct or union that has this full name.
    pub fn find(&self, full_name: &str) -> Option<usize> {
        self.by_name.get(full_name).copied()
    }

    pub fn message(&self, ty: usize) -> &Message {
        &self.mapping.messages[ty]
    }

    pub(super) fn site(&self, declared: &Declared, name: String) -> Site {
        let Lines { path, ends } = &self.lines[&declared.span.source];
        let line = 1 + ends.partition_point(|&end| end < declared.span.start as usize);
        Site { location: Location { file: path.clone(), line }, name }
    }

    pub(super) fn type_site(&self, ty: usize) -> Site {
        self.site(&self.message(ty).declared, self.message(ty).full_name.clone())
    }

    pub(super) fn field_site(&self, ty: usize, field: &Field) -> Site {
        self.site(&field.declared, format!("{}.{}", self.message(ty).full_name, field.name))
    }

    pub(super) fn enum_site(&self, index: usize) -> Site {
        let Enum { declared, full_name, .. } = &self.mapping.enums[index];
        self.site(declared, full_name.clone())
    }

    pub(super) fn value_site(&self, index: usize, value: &EnumValue) -> Site {
        self.site(&value.declared, format!("{}.{}", self.mapping.enums[index].full_name, value.name()))
    }
}

impl EnumIndex {
    fn new(Enum { values, scalar, reserved_numbers, .. }: &Enum) -> Self {
        let numbers = || values.iter().map(|value| scalar.integer(value.word));
        Self {
            reserved: ReservedNumbers::new(reserved_numbers),
            word_of: values.iter().map(|value| (value.name().into(), value.word)).collect(),
            name_of: values.iter().rev().map(|value| (value.word, value.name().into())).collect(),
            span: numbers().min().unwrap_or(0)..=numbers().max().unwrap_or(0),
        }
    }
}

impl ReservedNumbers {
    fn new(ranges: &[RangeInclusive<i64>]) -> Self {
        let mut ranges = ranges.to_vec();
        ranges.sort_by_key(|range| *range.start());
        Self(ranges)
    }

    pub fn contains(&self, number: i64) -> bool {
        let first = self.0.partition_point(|range| *range.end() < number);
        self.0.get(first).is_some_and(|range| range.contains(&number))
    }
}

impl Lines {
    fn new(sources: &Sources, source: SourceId) -> Self {
        let text = sources.text(source);
        let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        Self {
            path: sources.path(source).into(),
            ends: (0..text.len()).filter(|&at| text[at] == end).collect(),
        }
    }
}
