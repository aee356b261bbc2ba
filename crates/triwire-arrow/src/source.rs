//! An array that has been matched with a column of the mapping, and gives the values of its field.

use std::ops::Range;

use arrow_buffer::NullBuffer;
use arrow_schema::TimeUnit;
use triwire::{Error, ErrorKind};
use triwire_dynamic::Format;
use triwire_dynamic::rows::Draft;

use crate::Result;
use crate::time::Time;
use crate::values::Values;

pub struct Source<'a> {
    pub nulls: Option<NullBuffer>,
    pub kind: Kind<'a>,
}

/// Gives the word at a position, if the field can hold that value.
pub type Words<'a> = Values<'a, Result<u64>>;

pub enum Kind<'a> {
    Number(Words<'a>),
    Bytes(Values<'a, &'a [u8]>),
    Time { ty: usize, time: Time, counts: &'a [i64], unit: TimeUnit },
    Wrapper { ty: usize, value: Box<Source<'a>> },
    Encoded { ty: usize, format: Format, inputs: Values<'a, &'a [u8]> },
    Struct { ty: usize, members: Vec<Member<'a>> },
    List { ranges: Values<'a, Range<usize>>, element: Box<Source<'a>> },
    Dictionary { keys: Vec<usize>, values: Box<Source<'a>> },
}

/// The column of one field.
pub struct Member<'a> {
    pub index: usize,
    pub name: &'a str,
    pub source: Source<'a>,
    /// The value that stands for the field's absence.
    pub blank: Blank,
    /// Whether `null` would have to be changed into a value.
    pub needs_value: bool,
}

#[derive(Clone, Copy)]
pub enum Blank {
    None,
    Word(u64),
    Empty,
}

/// Builds the message of one row.
pub struct Building<'d, 'a> {
    pub draft: &'d mut Draft<'a>,
    pub ignores_unknown: bool,
}

impl Source<'_> {
    #[inline(always)]
    fn is_null(&self, at: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(at))
    }

    /// The value at `at`, which must not be null.
    #[inline(always)]
    pub fn value(&self, at: usize, building: &mut Building<'_, '_>) -> Result<u64> {
        match &self.kind {
            Kind::Number(words) => words(at),
            Kind::Bytes(contents) => building.draft.bytes(contents(at)),
            _ => self.value_with_parts(at, building),
        }
    }

    fn value_with_parts(
        &self,
        at: usize,
        Building { draft, ignores_unknown }: &mut Building<'_, '_>,
    ) -> Result<u64> {
        let ignores_unknown = *ignores_unknown;
        match &self.kind {
            Kind::Struct { ty, members } => draft.message(*ty, |draft, message| {
                let building = &mut Building { draft, ignores_unknown };
                members.iter().try_for_each(|member| {
                    member.set(at, (*ty, message), building).map_err(|error| error.in_field(member.name))
                })
            }),
            Kind::List { ranges, element } => {
                let (range, building) = (ranges(at), &mut Building { draft, ignores_unknown });
                let mut list = building.draft.list(range.len())?;
                for (position, at) in range.enumerate() {
                    let value =
                        if element.is_null(at) { Err(no_null()) } else { element.value(at, building) };
                    match value {
                        Ok(value) => building.draft.push(&mut list, value),
                        Err(error) if building.ignores(&error) => {}
                        Err(error) => return Err(error.in_element(position)),
                    }
                }
                Ok(list.word())
            }
            Kind::Time { ty, time, counts, unit } => {
                let (seconds, nanos) = time.split(counts[at], *unit);
                draft.time(*ty, seconds, nanos)
            }
            Kind::Wrapper { ty, value } => draft.message(*ty, |draft, wrapper| {
                let value = value.value(at, &mut Building { draft, ignores_unknown })?;
                draft.set(*ty, wrapper, 0, value)
            }),
            Kind::Encoded { ty, format, inputs } => draft.decode(*ty, *format, inputs(at)),
            Kind::Dictionary { keys, values } => {
                values.value(keys[at], &mut Building { draft, ignores_unknown })
            }
            Kind::Number(_) | Kind::Bytes(_) => unreachable!("they have no parts"),
        }
    }
}

impl Member<'_> {
    #[inline(always)]
    fn set(&self, at: usize, (ty, message): (usize, u64), building: &mut Building<'_, '_>) -> Result<()> {
        if self.source.is_null(at) {
            return if self.needs_value { Err(no_null()) } else { Ok(()) };
        }
        match (self.source.value(at, building), self.blank) {
            (Ok(value), Blank::Word(blank)) if value == blank => Ok(()),
            (Ok(value), Blank::Empty) if Draft::is_empty(value) => Ok(()),
            (Ok(value), _) => building.draft.set(ty, message, self.index, value),
            // An unknown value of a map takes its whole entry with it.
            (Err(error), _) if building.ignores(&error) && !self.needs_value => Ok(()),
            (Err(error), _) => Err(error),
        }
    }
}

impl Building<'_, '_> {
    /// Whether the error is for an unknown enum value, which is to be dropped.
    fn ignores(&self, error: &Error) -> bool {
        self.ignores_unknown && error.kind() == ErrorKind::UnknownField
    }
}

#[cold]
fn no_null() -> Error {
    Error::invalid("the value is null, which an element of a list, a map or a struct cannot be")
}
