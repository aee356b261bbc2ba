//! Protobuf messages by field number, with no schema.

use std::ops::Range;

use triwire::Limits;
use triwire::internal::protobuf::{Reader, Tag, Value, Writer, wire};
use triwire::internal::simd::Baseline;

use crate::diagnostic::{Diagnostic, Result};

/// A value that is neither a string nor a message, in the form that it is written in.
#[derive(Clone, Copy)]
pub enum Number {
    Varint(u64),
    Fixed32(u32),
    Fixed64(u64),
}

impl Number {
    pub fn is_zero(self) -> bool {
        matches!(self, Self::Varint(0) | Self::Fixed32(0) | Self::Fixed64(0))
    }

    fn wire_type(self) -> u32 {
        match self {
            Self::Varint(_) => wire::VARINT,
            Self::Fixed32(_) => wire::FIXED32,
            Self::Fixed64(_) => wire::FIXED64,
        }
    }

    fn put(self, place: Value) {
        match self {
            Self::Varint(value) => place.varint(Baseline, value),
            Self::Fixed32(value) => place.fixed32(value),
            Self::Fixed64(value) => place.fixed64(value),
        }
    }
}

pub struct Encoder<'a>(Writer<'a>);

pub fn encode(fill: impl FnOnce(&mut Encoder)) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder(Writer::new(&mut bytes));
    fill(&mut encoder);
    let finished = encoder.0.finish(None, &Limits::new());
    drop(encoder);
    finished.map_err(|error| Diagnostic::unplaced(format!("cannot write the descriptors: {error}")))?;
    Ok(bytes)
}

impl Encoder<'_> {
    pub fn number(&mut self, field: u32, value: Number) {
        value.put(self.0.field(Tag::new(field, value.wire_type())));
    }

    pub fn integer(&mut self, field: u32, value: impl Into<i128>) {
        self.number(field, Number::Varint(value.into() as u64));
    }

    /// Writes nothing for `false`.
    pub fn flag(&mut self, field: u32, value: bool) {
        if value {
            self.integer(field, 1);
        }
    }

    pub fn packed(&mut self, field: u32, values: impl Iterator<Item = Number>) {
        self.message(field, |out| values.for_each(|value| value.put(out.0.value())));
    }

    pub fn bytes(&mut self, field: u32, value: impl AsRef<[u8]>) {
        self.0.field(Tag::new(field, wire::LENGTH)).slice(value.as_ref());
    }

    pub fn message(&mut self, field: u32, fill: impl FnOnce(&mut Self)) {
        let start = self.0.field(Tag::new(field, wire::LENGTH)).open();
        fill(self);
        self.0.close(start);
    }

    pub fn group(&mut self, field: u32, fill: impl FnOnce(&mut Self)) {
        self.0.field(Tag::new(field, wire::START_GROUP)).nothing();
        fill(self);
        self.0.field(Tag::new(field, wire::END_GROUP)).nothing();
    }
}

/// One level of a message. As in any reader, a field of an unexpected wire type counts as unknown.
pub struct Record<'a> {
    /// The whole input, so that an error's offset counts from its start.
    buffer: &'a [u8],
    fields: Vec<(u32, Content)>,
}

enum Content {
    Varint(u64),
    Delimited(Range<u32>),
}

fn damaged(error: triwire::Error) -> Diagnostic {
    Diagnostic::unplaced(format!("it is damaged, or is no descriptor set: {error}"))
}

impl<'a> Record<'a> {
    pub fn parse(buffer: &'a [u8]) -> Result<Self> {
        Self::merged(buffer, std::iter::once(0..buffer.len() as u32))
    }

    fn merged(buffer: &'a [u8], parts: impl Iterator<Item = Range<u32>>) -> Result<Self> {
        let mut record = Self { buffer, fields: Vec::new() };
        parts.into_iter().try_for_each(|part| record.read(part)).map_err(damaged)?;
        Ok(record)
    }

    fn read(&mut self, part: Range<u32>) -> triwire::internal::Result<()> {
        let (mut reader, limits) = (Reader::new(self.buffer, part), Limits::new());
        while !reader.at_end() {
            let (at, tag) = (reader.position(), reader.tag()?);
            match (tag >> 3, tag & 7) {
                (field @ 1.., wire::VARINT) => {
                    self.fields.push((field, Content::Varint(reader.varint(Baseline)?)));
                }
                (field @ 1.., wire::LENGTH) => {
                    self.fields.push((field, Content::Delimited(reader.delimited()?)));
                }
                _ => reader.skip(tag, at, limits.levels(), &limits)?,
            }
        }
        Ok(())
    }

    fn contents(&self, field: u32) -> impl Iterator<Item = &Content> {
        self.fields.iter().filter(move |it| it.0 == field).map(|it| &it.1)
    }

    fn ranges(&self, field: u32) -> impl Iterator<Item = Range<u32>> {
        self.contents(field).filter_map(|content| match content {
            Content::Delimited(range) => Some(range.clone()),
            Content::Varint(_) => None,
        })
    }

    pub fn has(&self, field: u32) -> bool {
        self.contents(field).next().is_some()
    }

    /// Whether both hold the same bytes in the fields that `matter`.
    pub fn agrees_with(&self, other: &Self, matter: fn(u32) -> bool) -> bool {
        self.values(matter).eq(other.values(matter))
    }

    fn values(&self, matter: fn(u32) -> bool) -> impl Iterator<Item = (u32, u64, &'a [u8])> {
        self.fields.iter().filter(move |it| matter(it.0)).map(|(field, content)| match content {
            &Content::Varint(value) => (*field, value, &[][..]),
            Content::Delimited(range) => (*field, 0, self.bytes(range.clone())),
        })
    }

    fn bytes(&self, range: Range<u32>) -> &'a [u8] {
        &self.buffer[range.start as usize..range.end as usize]
    }

    /// The values of a field that is not packed.
    pub fn varints(&self, field: u32) -> impl Iterator<Item = u64> {
        self.contents(field).filter_map(|content| match content {
            &Content::Varint(value) => Some(value),
            Content::Delimited(_) => None,
        })
    }

    pub fn integer(&self, field: u32) -> Option<i32> {
        self.varints(field).last().map(|value| value as i32)
    }

    pub fn flag(&self, field: u32) -> bool {
        self.varints(field).last().is_some_and(|value| value != 0)
    }

    /// The values of a repeated field, packed or not.
    pub fn integers(&self, field: u32) -> Result<Vec<i32>> {
        let mut values = Vec::new();
        for content in self.contents(field) {
            match content {
                &Content::Varint(value) => values.push(value as i32),
                Content::Delimited(range) => {
                    let mut reader = Reader::new(self.buffer, range.clone());
                    while !reader.at_end() {
                        values.push(reader.varint(Baseline).map_err(damaged)? as i32);
                    }
                }
            }
        }
        Ok(values)
    }

    pub fn strings(&self, field: u32) -> impl Iterator<Item = &'a [u8]> {
        self.ranges(field).map(|range| self.bytes(range))
    }

    pub fn string(&self, field: u32) -> Option<&'a [u8]> {
        self.strings(field).last()
    }

    /// A single message: all its occurrences merged, and empty if it has none.
    pub fn message(&self, field: u32) -> Result<Self> {
        Self::merged(self.buffer, self.ranges(field))
    }

    pub fn messages(&self, field: u32) -> impl Iterator<Item = Result<Self>> {
        self.ranges(field).map(|range| Self::merged(self.buffer, std::iter::once(range)))
    }
}
