//! A column that is being filled.
//!
//! A message visits only the columns of the fields that it has. Any other column falls behind, and catches up with blank
//! rows when its next value comes.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use arrow_array::types::{
    DurationMicrosecondType, DurationNanosecondType, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, DictionaryArray, Int32Array, ListArray,
    MapArray, PrimitiveArray, StringArray, StructArray,
};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, TimeUnit};
use triwire::{Error, ErrorKind, Limits};
use triwire_dynamic::rows::{Row, Rows};

use crate::Result;
use crate::shape::{Form, Shape, arrow_fields};

/// The values of one [`Shape`]. Its form decides which of the vectors are used.
pub struct Column {
    len: usize,
    validity: Option<BooleanBufferBuilder>,
    /// Values of a fixed width, as the engine's words.
    words: Vec<u64>,
    /// Where each value ends in `bytes` or in the one child, after a zero.
    offsets: Vec<i32>,
    bytes: Vec<u8>,
    children: Vec<Column>,
}

/// The message that is being added.
pub struct Adding<'a> {
    pub row: Row<'a>,
    pub limits: Limits,
    /// The bytes that its values have added to the columns, and the most that they may.
    pub size: u64,
    pub budget: u64,
}

impl Adding<'_> {
    #[inline(always)]
    pub fn charge(&mut self, bytes: u64) -> Result<()> {
        self.size += bytes;
        if self.size <= self.budget { Ok(()) } else { Err(self.limits.too_much_work()) }
    }
}

impl Column {
    pub fn new(shape: &Shape) -> Self {
        let children = match &shape.form {
            Form::Struct { fields, .. } => fields.iter().map(Self::new).collect(),
            Form::List(element) => vec![Self::new(element)],
            _ => Vec::new(),
        };
        let validity = shape.field.is_nullable().then(|| BooleanBufferBuilder::new(0));
        Self { len: 0, validity, words: Vec::new(), offsets: vec![0], bytes: Vec::new(), children }
    }

    /// Adds `value` as the row at `position`. After an error, the column must be [truncated](Column::truncate).
    #[inline(always)]
    pub fn put(&mut self, shape: &Shape, position: usize, value: u64, adding: &mut Adding<'_>) -> Result<()> {
        if self.len < position {
            self.pad(shape, position);
        }
        self.len += 1;
        if let Some(validity) = &mut self.validity {
            validity.append(true);
        }
        match shape.form {
            Form::Number(_) | Form::Names { .. } => self.words.push(value),
            Form::Text | Form::Bytes => self.put_bytes(value, adding)?,
            _ => self.put_parts(shape, value, adding)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn put_bytes(&mut self, value: u64, adding: &mut Adding<'_>) -> Result<()> {
        let bytes = adding.row.bytes(value);
        adding.charge(bytes.len() as u64)?;
        self.bytes.extend_from_slice(bytes);
        self.end_at(self.bytes.len())
    }

    fn put_parts(&mut self, shape: &Shape, value: u64, adding: &mut Adding<'_>) -> Result<()> {
        let row = adding.row;
        match &shape.form {
            Form::Struct { ty, fields } => {
                for (index, value) in row.fields(*ty, value) {
                    let put = self.children[index].put(&fields[index], self.len - 1, value, adding);
                    put.map_err(|error| error.in_field(fields[index].field.name()))?;
                }
            }
            Form::List(element) => self.put_list(shape, element, row.list(value), adding)?,
            Form::Time { ty, time, unit } => {
                let [seconds, nanos] = [0, 1].map(|index| row.field(*ty, value, index).unwrap_or(0));
                self.words.push(time.count((seconds as i64, nanos as i32), *unit)? as u64);
            }
            Form::Wrapper { ty, value: inner } => {
                match (row.field(*ty, value, 0).unwrap_or(0), &inner.form) {
                    (word, Form::Number(_)) => self.words.push(word),
                    (text, _) => self.put_bytes(text, adding)?,
                }
            }
            Form::Encoded { ty, format } => {
                let start = self.bytes.len();
                row.encode(*ty, value, *format, &mut self.bytes)?;
                adding.charge((self.bytes.len() - start) as u64)?;
                self.end_at(self.bytes.len())?;
            }
            _ => self.words.push(true.into()),
        }
        Ok(())
    }

    fn put_list(
        &mut self,
        list: &Shape,
        element: &Shape,
        values: &[u64],
        adding: &mut Adding<'_>,
    ) -> Result<()> {
        adding.charge(values.len() as u64 * element.width as u64)?;
        let child = &mut self.children[0];
        if let Form::Number(_) | Form::Names { .. } = element.form {
            child.words.extend_from_slice(values);
            child.len += values.len();
        } else {
            for (position, &value) in values.iter().enumerate() {
                child.put(element, child.len, value, adding).map_err(|error| {
                    match (list.field.data_type(), &element.form) {
                        (DataType::Map(..), Form::Struct { ty, .. }) => {
                            adding.row.in_entry(error, *ty, value)
                        }
                        _ => error.in_element(position),
                    }
                })?;
            }
        }
        let end = child.len;
        self.end_at(end)
    }

    #[inline(always)]
    fn end_at(&mut self, end: usize) -> Result<()> {
        let too_long =
            |_| Error::new(ErrorKind::SizeLimit, "the column would pass 2 GiB or 2^31 elements in one batch");
        self.offsets.push(end.try_into().map_err(too_long)?);
        Ok(())
    }

    /// Adds blank rows up to `len`: nulls, or else defaults.
    fn pad(&mut self, shape: &Shape, len: usize) {
        if let Some(validity) = &mut self.validity {
            validity.append_n(len - self.len, false);
        }
        self.len = len;
        match (&shape.form, shape.field.data_type()) {
            (Form::Struct { .. }, _) => {}
            (Form::Number(number), _) => self.words.resize(len, number.default),
            (Form::Names { default, .. }, _) => self.words.resize(len, *default),
            (_, DataType::Utf8 | DataType::Binary | DataType::List(_) | DataType::Map(..)) => {
                self.offsets.resize(len + 1, self.end());
            }
            _ => self.words.resize(len, 0),
        }
    }

    fn end(&self) -> i32 {
        self.offsets.last().copied().unwrap_or(0)
    }

    /// Drops all rows from `len` on, and any part of one.
    pub fn truncate(&mut self, shape: &Shape, len: usize) {
        self.len = self.len.min(len);
        if let Some(validity) = &mut self.validity {
            validity.truncate(len);
        }
        self.words.truncate(len);
        self.offsets.truncate(len + 1);
        let end = self.end() as usize;
        self.bytes.truncate(end);
        match &shape.form {
            Form::Struct { fields, .. } => {
                self.children.iter_mut().zip(fields).for_each(|(child, field)| child.truncate(field, len));
            }
            Form::List(element) => self.children[0].truncate(element, end),
            _ => {}
        }
    }

    /// Makes an array of `len` rows, and starts anew.
    pub fn take(&mut self, shape: &Shape, len: usize, rows: &Rows) -> ArrayRef {
        self.pad(shape, len);
        self.len = 0;
        let nulls = self.validity.as_mut().map(|validity| NullBuffer::new(validity.finish()));
        let (nulls, end) = (nulls.filter(|nulls| nulls.null_count() > 0), self.end() as usize);
        // The next batch is likely to be as large.
        let (words, bytes) = (renew(&mut self.words), renew(&mut self.bytes));
        let offsets = OffsetBuffer::new(renew(&mut self.offsets).into());
        self.offsets.push(0);
        match (&shape.form, shape.field.data_type()) {
            (Form::Struct { fields, .. }, _) => {
                let arrays =
                    self.children.iter_mut().zip(fields).map(|(child, field)| child.take(field, len, rows));
                let array =
                    StructArray::try_new_with_length(arrow_fields(fields), arrays.collect(), nulls, len);
                Arc::new(array.expect("each column has its shape's type"))
            }
            (Form::List(element), data_type) => {
                let (field, values) = (element.field.clone(), self.children[0].take(element, end, rows));
                match data_type {
                    DataType::Map(..) => {
                        Arc::new(MapArray::new(field, offsets, values.to_data().into(), nulls, false))
                    }
                    _ => Arc::new(ListArray::new(field, offsets, values, nulls)),
                }
            }
            (Form::Names { index, .. }, _) => names(&words, nulls, *index, rows),
            (_, DataType::Utf8) => Arc::new(StringArray::new(offsets, bytes.into(), nulls)),
            (_, DataType::Binary) => Arc::new(BinaryArray::new(offsets, bytes.into(), nulls)),
            (_, data_type) => fixed_width(words, nulls, data_type),
        }
    }
}

fn renew<T>(values: &mut Vec<T>) -> Vec<T> {
    mem::replace(values, Vec::with_capacity(values.len()))
}

fn fixed_width(words: Vec<u64>, nulls: Option<NullBuffer>, data_type: &DataType) -> ArrayRef {
    fn array<T: ArrowPrimitiveType>(
        (words, nulls, data_type): (Vec<u64>, Option<NullBuffer>, &DataType),
        value: impl Fn(u64) -> T::Native,
    ) -> ArrayRef {
        let values = Vec::from_iter(words.into_iter().map(value));
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(data_type.clone()))
    }
    let (parts, signed) = ((words, nulls, data_type), |word| word as i64);
    match data_type {
        DataType::Int8 => array::<Int8Type>(parts, |word| word as i8),
        DataType::UInt8 => array::<UInt8Type>(parts, |word| word as u8),
        DataType::Int16 => array::<Int16Type>(parts, |word| word as i16),
        DataType::UInt16 => array::<UInt16Type>(parts, |word| word as u16),
        DataType::Int32 => array::<Int32Type>(parts, |word| word as i32),
        DataType::UInt32 => array::<UInt32Type>(parts, |word| word as u32),
        DataType::Int64 => array::<Int64Type>(parts, signed),
        DataType::UInt64 => array::<UInt64Type>(parts, |word| word),
        DataType::Float32 => array::<Float32Type>(parts, |word| f32::from_bits(word as u32)),
        DataType::Float64 => array::<Float64Type>(parts, f64::from_bits),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => array::<TimestampNanosecondType>(parts, signed),
        DataType::Timestamp(..) => array::<TimestampMicrosecondType>(parts, signed),
        DataType::Duration(TimeUnit::Nanosecond) => array::<DurationNanosecondType>(parts, signed),
        DataType::Duration(_) => array::<DurationMicrosecondType>(parts, signed),
        _ => {
            let (words, nulls, _) = parts;
            Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(words.len(), |at| words[at] != 0), nulls))
        }
    }
}

/// The dictionary starts with all declared values, so batches share it unless they have other numbers.
fn names(words: &[u64], nulls: Option<NullBuffer>, index: usize, rows: &Rows) -> ArrayRef {
    let (mut known, mut positions) = (Vec::new(), HashMap::new());
    let mut key = |word: u64| match known.get(word as usize) {
        // Most enums count up from zero.
        Some(&same) if same == word => word as i32,
        _ => *positions.entry(word).or_insert_with(|| {
            known.push(word);
            known.len() as i32 - 1
        }),
    };
    rows.mapping().0.enums[index].values.iter().for_each(|value| _ = key(value.word));
    let keys = Int32Array::new(words.iter().map(|&word| key(word)).collect(), nulls);
    let texts = StringArray::from_iter_values(known.iter().map(|&word| rows.enum_text(index, word)));
    Arc::new(DictionaryArray::new(keys, Arc::new(texts)))
}
