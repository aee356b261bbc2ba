//! From records to a batch.

use std::fmt;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Schema, SchemaRef};
use triwire_dynamic::rows::{Row, Rows};
use triwire_dynamic::{Format, MessageType};

use crate::column::{Adding, Column};
use crate::shape::Shape;
use crate::{Error, Options};

/// Gathers records of one type into batches.
pub struct ToArrow {
    rows: Rows,
    from: Format,
    shape: Shape,
    columns: Column,
    len: usize,
    size: u64,
}

impl ToArrow {
    /// For records of type `ty`. It fails if the type would have too many columns, of which [`MessageType::select`] can
    /// keep some.
    pub fn new(ty: &MessageType, from: Format, options: Options) -> Result<Self, Error> {
        let rows = Rows::new(ty, &options.records)?;
        let shape = Shape::of(&rows, &options)?;
        Ok(Self { rows, from, columns: Column::new(&shape), shape, len: 0, size: 0 })
    }

    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        let DataType::Struct(fields) = self.shape.field.data_type() else {
            unreachable!("the root is a struct")
        };
        Arc::new(Schema::new(fields.clone()))
    }

    /// Adds a message as the next row. In a stream's format, that is one record with its frame. An error adds nothing.
    pub fn push(&mut self, record: &[u8]) -> Result<(), Error> {
        let limits = *self.rows.limits();
        let budget = limits.budget(record.len().min(limits.size()) as u32);
        let mut adding = Adding { row: self.rows.read(self.from, record)?, limits, size: 0, budget };
        let added = adding.charge(self.shape.width as u64);
        added
            .and_then(|()| self.columns.put(&self.shape, self.len, Row::ROOT, &mut adding))
            .inspect_err(|_| self.columns.truncate(&self.shape, self.len))?;
        (self.len, self.size) = (self.len + 1, self.size + adding.size);
        Ok(())
    }

    /// The number of rows since the last batch.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no row since the last batch.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// About how many bytes those rows take. Go by this to bound memory, since a row of a wide type takes much more than
    /// its record.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Makes a batch of the rows since the last one.
    pub fn take(&mut self) -> RecordBatch {
        let columns = self.columns.take(&self.shape, self.len, &self.rows);
        (self.len, self.size) = (0, 0);
        columns.as_struct().into()
    }
}

impl fmt::Debug for ToArrow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToArrow").field("from", &self.from).field("len", &self.len).finish_non_exhaustive()
    }
}
