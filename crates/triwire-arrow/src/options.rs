//! The choices that the mapping to Arrow leaves open.

use arrow_schema::TimeUnit;

/// How records become columns. Columns in either form of an enum or a time are read whatever is chosen here.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) records: triwire_dynamic::Options,
    pub(crate) enum_numbers: bool,
    nanoseconds: bool,
}

impl Options {
    /// Enums by name, times in microseconds, and the engine's defaults for the records.
    pub fn new() -> Self {
        Self::default()
    }

    /// The options for reading and writing the records: their limits, their style of JSON, and whether to drop what the
    /// schema lacks. That last one covers unknown columns too.
    pub fn records(self, records: triwire_dynamic::Options) -> Self {
        Self { records, ..self }
    }

    /// An enum's column holds its numbers.
    pub fn enum_numbers(self, enum_numbers: bool) -> Self {
        Self { enum_numbers, ..self }
    }

    /// Times are in nanoseconds, which reach only from 1677 to 2262, and which Spark cannot read.
    pub fn nanoseconds(self, nanoseconds: bool) -> Self {
        Self { nanoseconds, ..self }
    }

    pub(crate) fn unit(&self) -> TimeUnit {
        if self.nanoseconds { TimeUnit::Nanosecond } else { TimeUnit::Microsecond }
    }
}
