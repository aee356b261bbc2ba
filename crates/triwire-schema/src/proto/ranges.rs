//! The numbers and names that a message or an enum sets aside.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use super::tree::{self, Number};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Item, Reserved, Span};

pub const MAX_FIELD_NUMBER: i64 = (1 << 29) - 1;
/// Protobuf keeps these numbers for itself.
pub const IMPLEMENTATION_NUMBERS: RangeInclusive<i64> = 19_000..=19_999;
/// A MessageSet writes its numbers as values, not in tags.
pub const MAX_MESSAGE_SET_NUMBER: i64 = i32::MAX as i64 - 1;

/// Ranges that do not overlap, each with a value.
pub struct Ranges<T>(BTreeMap<i64, Entry<T>>);

pub struct Entry<T> {
    end: i64,
    pub span: Span,
    pub value: T,
}

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Ranges<T> {
    pub fn insert(&mut self, numbers: &RangeInclusive<i64>, span: Span, value: T) -> Result<()> {
        if numbers.is_empty() {
            return Err(Diagnostic::new(span, "this range ends before it starts"));
        }
        self.check_clear(numbers, span)?;
        self.0.insert(*numbers.start(), Entry { end: *numbers.end(), span, value });
        Ok(())
    }

    pub fn check_clear(&self, numbers: &RangeInclusive<i64>, span: Span) -> Result<()> {
        match self.overlapping(numbers) {
            Some(other) => {
                Err(Diagnostic::new(span, "this range overlaps another").related(other.span, "the other"))
            }
            None => Ok(()),
        }
    }

    pub fn get(&self, number: i64) -> Option<&Entry<T>> {
        self.overlapping(&(number..=number))
    }

    fn overlapping(&self, numbers: &RangeInclusive<i64>) -> Option<&Entry<T>> {
        let (_, entry) = self.0.range(..=numbers.end()).next_back()?;
        (entry.end >= *numbers.start()).then_some(entry)
    }
}

/// The `reserved` statements of one message or enum.
#[derive(Default)]
pub struct Reservations<'a> {
    pub numbers: Ranges<()>,
    names: HashMap<&'a str, Span>,
}

impl<'a> Reservations<'a> {
    /// Checks the statements, in which `max` stands for the given number, and gives their model too.
    pub fn new(tree: &'a tree::Reserved, max: i64) -> Result<(Self, Reserved)> {
        let (mut reservations, mut reserved) = (Self::default(), Reserved::default());
        for range in &tree.numbers {
            let numbers = range.start..=range.end.unwrap_or(max);
            reservations.numbers.insert(&numbers, range.span, ())?;
            reserved.numbers.push(numbers);
        }
        for name in &tree.names {
            if let Some(first) = reservations.names.insert(&name.text, name.span) {
                let error = Diagnostic::new(name.span, format!("`{}` is reserved twice", name.text));
                return Err(error.related(first, "first here"));
            }
            reserved.names.push(name.text.clone());
        }
        Ok((reservations, reserved))
    }

    /// Refuses a field or an enum value whose name or number is reserved.
    pub fn check(&self, item: &Item, number: Number) -> Result<()> {
        if let Some(range) = self.numbers.get(number.value) {
            let error = Diagnostic::new(number.span, format!("the number {} is reserved", number.value));
            return Err(error.related(range.span, "reserved here"));
        }
        if let Some(&reserved) = self.names.get(item.name.as_str()) {
            let error = Diagnostic::new(item.span, format!("the name `{}` is reserved", item.name));
            return Err(error.related(reserved, "reserved here"));
        }
        Ok(())
    }
}
