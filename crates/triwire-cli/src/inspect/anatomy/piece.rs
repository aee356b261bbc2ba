//! What a walker shows to a sink.

use std::ops::Range;

use triwire_schema::mapping::Field;

/// The path of what is found beside the damage, with nothing that leads to it.
pub const LOST: &str = "?";

/// What a run of bytes is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A number, an enum, a bool or `null`.
    Value,
    /// A string.
    Text,
    /// Bytes that stand for themselves, or whose meaning is not known.
    Bytes,
    /// The start of a message, a table, an object or a list.
    Start,
    /// A comma, a closing bracket, or the end of a group.
    End,
    /// The length of a FlatBuffers string or vector.
    Length,
    /// An offset in a FlatBuffer or a FlexBuffer.
    Offset,
    /// A key in a FlexBuffer.
    Key,
    /// A size prefix, the offset of the root, or a file identifier.
    Header,
    /// A FlatBuffers vtable.
    Vtable,
    /// The lengths, types and offsets of keys in a FlexBuffer.
    Layout,
    /// Zeros for alignment.
    Padding,
    /// White space and comments in JSON.
    Space,
    /// Bytes that the walk did not reach.
    Unread,
}

impl Part {
    /// Whether it only trails what comes before it, and so needs no row of its own.
    pub(super) fn is_trailer(self) -> bool {
        matches!(self, Self::End | Self::Space)
    }
}

/// One step of a path.
#[derive(Clone, Copy)]
pub enum PathPart<'a> {
    Field(&'a Field),
    /// A field that has no declaration, by its number or its slot.
    Number(u32),
    /// A field that has no declaration, by its key.
    Name(&'a str),
    /// A part of a field, and no field of its own: the key of a map's entry, or the inside of a well-known type.
    Inner(&'a str),
    /// A key that is data.
    Key(&'a str),
    Index(u32),
    /// A record of a stream, counted from 1.
    Record(u64),
}

pub struct Piece<'a> {
    pub range: Range<u32>,
    /// How many of its first bytes are a tag, a length or a key.
    pub head: u32,
    pub part: Part,
    pub is_guess: bool,
    /// Describes the piece. It is a function because few sinks need the text, and only for few pieces.
    pub value: &'a dyn Fn() -> String,
}

impl<'a> Piece<'a> {
    #[inline]
    pub fn new(range: Range<u32>, part: Part, value: &'a dyn Fn() -> String) -> Self {
        Self { range, head: 0, part, is_guess: false, value }
    }

    /// Adds the head that starts at `start`.
    #[inline]
    pub fn with_head(self, start: u32) -> Self {
        Self { range: start..self.range.end, head: self.range.start - start, ..self }
    }

    #[inline]
    pub fn guessed(self, is_guess: bool) -> Self {
        Self { is_guess, ..self }
    }
}

/// A piece belongs to the path of the steps that have been entered and not left.
pub trait Sink {
    fn enter(&mut self, _: PathPart<'_>) {}
    fn leave(&mut self) {}
    fn piece(&mut self, _: &Piece<'_>) {}
}

/// For a walk that is only a trial.
impl Sink for () {}
