//! From a batch to records.

use std::fmt;

use arrow_array::{Array, RecordBatch, StructArray};
use triwire_dynamic::rows::Rows;
use triwire_dynamic::{Format, MessageType};

use crate::binder::Binder;
use crate::shape::{Form, Shape};
use crate::source::{Building, Source};
use crate::{Error, Options};

/// Encodes the rows of batches as records of one type.
pub struct FromArrow {
    /// One serves to look up names while the other writes.
    names: Rows,
    writer: Rows,
    to: Format,
    shape: Shape,
    columns: StructArray,
}

/// A batch whose columns have been matched with the fields.
pub struct BoundBatch<'a> {
    writer: &'a mut Rows,
    to: Format,
    source: Source<'a>,
    len: usize,
    size: usize,
}

impl FromArrow {
    /// For records of type `ty`.
    pub fn new(ty: &MessageType, to: Format, options: Options) -> Result<Self, Error> {
        let names = Rows::new(ty, &options.records)?;
        let (shape, columns) = (Shape::of(&names, &options)?, StructArray::new_empty_fields(0, None));
        Ok(Self { writer: names.clone(), names, to, shape, columns })
    }

    /// Matches the columns with the fields by their names. A field that has no column stays unset. It fails for a column
    /// that has no field, or whose type holds other things than its field does.
    pub fn bind(&mut self, batch: &RecordBatch) -> Result<BoundBatch<'_>, Error> {
        self.columns = batch.clone().into();
        let Form::Struct { ty, fields } = &self.shape.form else { unreachable!("the root is a struct") };
        let source = Binder { rows: &self.names }.root(*ty, fields, &self.columns)?;
        let (len, size) = (batch.num_rows(), self.columns.get_buffer_memory_size());
        Ok(BoundBatch { writer: &mut self.writer, to: self.to, source, len, size })
    }
}

impl BoundBatch<'_> {
    /// The record for the row at `position`. In a stream's format it has its frame. After an error, other rows can still
    /// be encoded.
    ///
    /// # Panics
    /// If the batch has no such row.
    pub fn encode(&mut self, position: usize) -> Result<&[u8], Error> {
        assert!(position < self.len, "the batch has {} rows, so none is at {position}", self.len);
        let ignores_unknown = self.writer.ignores_unknown();
        let written = self.writer.write(self.to, self.size, |draft| {
            self.source.value(position, &mut Building { draft, ignores_unknown }).map(drop)
        });
        written.map_err(|error| error.in_record(position as u64 + 1))
    }
}

impl fmt::Debug for FromArrow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromArrow").field("to", &self.to).finish_non_exhaustive()
    }
}

impl fmt::Debug for BoundBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoundBatch").field("len", &self.len).finish_non_exhaustive()
    }
}
