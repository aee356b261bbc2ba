//! The mapping from a message's type to columns. Users store these columns, so it must not change.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use triwire::{Error, ErrorKind};
use triwire_dynamic::Format;
use triwire_dynamic::rows::Rows;
use triwire_schema::mapping::{self, Count, Kind, Mapping, Number, Presence, Scalar, Style, WellKnown};

use crate::time::Time;
use crate::{Options, Result};

/// Each path through the types is a column, so a few types that hold each other can make more than any memory holds.
const MOST_COLUMNS: usize = 100_000;

pub const UTC: &str = "UTC";

/// One column, with those within it.
pub struct Shape {
    pub field: FieldRef,
    pub form: Form,
    /// The bytes that each of its rows takes whatever it holds, with the columns within it.
    pub width: usize,
}

/// What a column holds. `ty` is the position of a message's type in the mapping.
pub enum Form {
    /// A scalar, or an enum as its number.
    Number(Number),
    /// An enum by its names, with its position in the mapping.
    Names {
        index: usize,
        default: u64,
    },
    Text,
    Bytes,
    Time {
        ty: usize,
        time: Time,
        unit: TimeUnit,
    },
    /// A well-known wrapper, as the value inside it.
    Wrapper {
        ty: usize,
        value: Box<Shape>,
    },
    /// A whole message as Protobuf or as JSON.
    Encoded {
        ty: usize,
        format: Format,
    },
    /// A message without fields, as `true`. Parquet has no empty struct.
    Empty {
        ty: usize,
    },
    Struct {
        ty: usize,
        fields: Vec<Shape>,
    },
    /// A list, or a map, which is a list of structs.
    List(Box<Shape>),
}

impl Shape {
    /// The struct of all columns.
    pub fn of(rows: &Rows, options: &Options) -> Result<Self> {
        let (mapping, root) = rows.mapping();
        let levels = rows.limits().levels() as usize;
        let form = Planner { mapping, options, levels, path: Vec::new(), columns: 0 }.structure(root)?;
        Ok(Self::new("", form, false))
    }

    fn new(name: &str, form: Form, is_nullable: bool) -> Self {
        let width = match &form {
            Form::Struct { fields, .. } => 1 + fields.iter().map(|field| field.width).sum::<usize>(),
            _ => size_of::<u64>(),
        };
        Self { field: Arc::new(Field::new(name, form.data_type(), is_nullable)), form, width }
    }
}

/// The name of the column that holds the entries of a map.
const ENTRIES: &str = "entries";

impl Form {
    fn data_type(&self) -> DataType {
        match self {
            Self::Number(number) => match number.scalar {
                Scalar::Bool => DataType::Boolean,
                Scalar::I8 => DataType::Int8,
                Scalar::U8 => DataType::UInt8,
                Scalar::I16 => DataType::Int16,
                Scalar::U16 => DataType::UInt16,
                Scalar::I32 => DataType::Int32,
                Scalar::U32 => DataType::UInt32,
                Scalar::I64 => DataType::Int64,
                Scalar::U64 => DataType::UInt64,
                Scalar::F32 => DataType::Float32,
                Scalar::F64 => DataType::Float64,
            },
            Self::Names { .. } => DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()),
            Self::Text | Self::Encoded { format: Format::Json, .. } => DataType::Utf8,
            Self::Bytes | Self::Encoded { .. } => DataType::Binary,
            Self::Time { time: Time::Point, unit, .. } => DataType::Timestamp(*unit, Some(UTC.into())),
            Self::Time { time: Time::Span, unit, .. } => DataType::Duration(*unit),
            Self::Wrapper { value, .. } => value.field.data_type().clone(),
            Self::Empty { .. } => DataType::Boolean,
            Self::Struct { fields, .. } => DataType::Struct(arrow_fields(fields)),
            Self::List(entry) if entry.field.name() == ENTRIES => DataType::Map(entry.field.clone(), false),
            Self::List(element) => DataType::List(element.field.clone()),
        }
    }
}

pub fn arrow_fields(shapes: &[Shape]) -> Fields {
    shapes.iter().map(|shape| shape.field.clone()).collect()
}

struct Planner<'a> {
    mapping: &'a Mapping,
    options: &'a Options,
    levels: usize,
    /// The types of the structs around the next column.
    path: Vec<usize>,
    columns: usize,
}

impl Planner<'_> {
    fn structure(&mut self, ty: usize) -> Result<Form> {
        let message = &self.mapping.messages[ty];
        self.columns += message.fields.len();
        if self.columns > MOST_COLUMNS || self.path.len() == self.levels {
            let (root, levels) =
                (&self.mapping.messages[self.path.first().map_or(ty, |&root| root)], self.levels);
            return Err(Error::new(
                ErrorKind::SizeLimit,
                format_args!(
                    "`{}` would have over {MOST_COLUMNS} columns or {levels} levels of them: select the fields that you need",
                    root.full_name
                ),
            ));
        }
        self.path.push(ty);
        let fields = message.fields.iter().map(|field| self.field(message, field)).collect::<Result<_>>()?;
        self.path.pop();
        Ok(Form::Struct { ty, fields })
    }

    fn field(&mut self, owner: &mapping::Message, field: &mapping::Field) -> Result<Shape> {
        let form = match (field.count, field.message()) {
            (Count::One, _) => self.value(&field.kind)?,
            (Count::Map, Some(entry)) => {
                Form::List(Shape::new(ENTRIES, self.structure(entry)?, false).into())
            }
            _ => {
                Form::List(Shape::new(Field::LIST_FIELD_DEFAULT_NAME, self.value(&field.kind)?, false).into())
            }
        };
        let is_always_set = matches!(owner.form, mapping::Form::Struct { .. } | mapping::Form::MapEntry);
        let may_be_unset = match field.presence {
            Presence::Required => false,
            presence => {
                presence == Presence::Explicit || field.count == Count::One && field.message().is_some()
            }
        };
        // An extension's own name is in brackets, which SQL would have to quote.
        let name = if field.is_extension() { field.json_name(Style::Flatc) } else { &field.name };
        Ok(Shape::new(name, form, may_be_unset && !is_always_set))
    }

    fn value(&mut self, kind: &Kind) -> Result<Form> {
        Ok(match *kind {
            Kind::Number(Number { enumeration: Some(index), default, .. }) if !self.options.enum_numbers => {
                Form::Names { index, default }
            }
            Kind::Number(number) => Form::Number(number),
            Kind::String { .. } => Form::Text,
            Kind::Bytes(_) => Form::Bytes,
            Kind::Message { index, .. } => self.message(index)?,
        })
    }

    fn message(&mut self, ty: usize) -> Result<Form> {
        let (message, unit) = (&self.mapping.messages[ty], self.options.unit());
        Ok(match (message.well_known, &message.fields[..]) {
            (Some(WellKnown::Timestamp), _) => Form::Time { ty, time: Time::Point, unit },
            (Some(WellKnown::Duration), _) => Form::Time { ty, time: Time::Span, unit },
            (Some(WellKnown::Transparent), [value]) if value.count == Count::One => {
                Form::Wrapper { ty, value: self.field(message, value)?.into() }
            }
            (Some(WellKnown::Transparent | WellKnown::Value), _) => {
                Form::Encoded { ty, format: Format::Json }
            }
            (Some(WellKnown::Any), _) => Form::Encoded { ty, format: Format::Protobuf },
            _ if self.path.contains(&ty) => Form::Encoded { ty, format: Format::Protobuf },
            (_, []) => Form::Empty { ty },
            _ => self.structure(ty)?,
        })
    }
}
