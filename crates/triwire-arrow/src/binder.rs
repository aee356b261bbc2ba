//! Matches the arrays of a batch with the columns of the mapping.

use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use arrow_array::{Array, StructArray};
use arrow_schema::DataType;
use triwire::Error;
use triwire::internal::Excerpt;
use triwire::internal::rules::spelling::suggest;
use triwire_dynamic::Format;
use triwire_dynamic::rows::Rows;
use triwire_schema::mapping::{self, Count, Field, Number, Presence, Scalar};

use crate::Result;
use crate::shape::{Form, Shape};
use crate::source::{Blank, Kind, Member, Source, Words};
use crate::values::{self, Values};

pub struct Binder<'a> {
    pub rows: &'a Rows,
}

impl<'a> Binder<'a> {
    pub fn root(&self, ty: usize, shapes: &'a [Shape], columns: &'a StructArray) -> Result<Source<'a>> {
        Ok(Source { nulls: None, kind: self.structure(ty, shapes, columns)? })
    }

    fn bind(&self, shape: &'a Shape, array: &'a dyn Array) -> Result<Source<'a>> {
        let nulls = array.logical_nulls();
        let kind = match array.as_any_dictionary_opt() {
            // Programs give any type to a column that has no value.
            _ if array.logical_null_count() == array.len() => Some(Kind::Number(Box::new(|_| Ok(0)))),
            Some(dictionary) => {
                let values = self.bind(shape, dictionary.values())?.into();
                Some(Kind::Dictionary { keys: dictionary.normalized_keys(), values })
            }
            None => self.kind(shape, array)?,
        };
        let mismatch = || {
            let (expected, found) = (shape.field.data_type(), array.data_type().to_string());
            Error::invalid(format_args!(
                "expected a column of {expected}, found {}",
                Excerpt(found.as_bytes())
            ))
        };
        Ok(Source { nulls, kind: kind.ok_or_else(mismatch)? })
    }

    fn kind(&self, shape: &'a Shape, array: &'a dyn Array) -> Result<Option<Kind<'a>>> {
        let texts =
            || values::texts(array).map(|texts| Box::new(move |at| texts(at).as_bytes()) as Values<'a, _>);
        Ok(match shape.form {
            Form::Number(Number { enumeration: Some(index), .. }) | Form::Names { index, .. } => {
                self.enumeration(index, array).map(Kind::Number)
            }
            Form::Number(number) => words(number.scalar, array).map(Kind::Number),
            Form::Text => texts().map(Kind::Bytes),
            Form::Bytes => values::bytes(array).map(Kind::Bytes),
            Form::Time { ty, time, .. } => {
                values::times(array, time).map(|(counts, unit)| Kind::Time { ty, time, counts, unit })
            }
            Form::Wrapper { ty, ref value } => {
                Some(Kind::Wrapper { ty, value: self.bind(value, array)?.into() })
            }
            Form::Encoded { ty, format } => {
                let inputs = if format == Format::Json { texts() } else { values::bytes(array) };
                inputs.map(|inputs| Kind::Encoded { ty, format, inputs })
            }
            Form::Empty { ty } => match array.as_boolean_opt() {
                Some(marks) if marks.false_count() == 0 => Some(Kind::Struct { ty, members: Vec::new() }),
                Some(_) => {
                    return Err(Error::invalid(
                        "a message without fields is `true` or null, and never `false`",
                    ));
                }
                None => array.as_struct_opt().map(|columns| self.structure(ty, &[], columns)).transpose()?,
            },
            Form::Struct { ty, ref fields } => {
                array.as_struct_opt().map(|columns| self.structure(ty, fields, columns)).transpose()?
            }
            Form::List(ref element) => match values::lists(array) {
                Some((ranges, elements)) => {
                    Some(Kind::List { ranges, element: self.bind(element, elements)?.into() })
                }
                None => None,
            },
        })
    }

    fn enumeration(&self, index: usize, array: &'a dyn Array) -> Option<Words<'a>> {
        let (rows, declared) = (self.rows, &self.rows.mapping().0.enums[index]);
        if let Some(texts) = values::texts(array) {
            return Some(Box::new(move |at| rows.enum_word(index, texts(at))));
        }
        let words = words(declared.scalar, array)?;
        Some(if declared.closed { Box::new(move |at| rows.declared(index, words(at)?)) } else { words })
    }

    fn structure(&self, ty: usize, shapes: &'a [Shape], columns: &'a StructArray) -> Result<Kind<'a>> {
        let (message, mut members) = (&self.rows.mapping().0.messages[ty], Vec::<Member>::new());
        let is_entry = message.form == mapping::Form::MapEntry;
        let names = || shapes.iter().map(|shape| shape.field.name().as_str());
        for (position, (column, array)) in columns.fields().iter().zip(columns.columns()).enumerate() {
            // Programs differ in what they call the two parts of a map's entry.
            let by_position = (is_entry && columns.num_columns() == 2).then_some(position);
            let named = (names().nth(position) == Some(column.name())).then_some(position);
            let Some(index) =
                named.or_else(|| names().position(|name| name == column.name())).or(by_position)
            else {
                if self.rows.ignores_unknown() {
                    continue;
                }
                let (name, hint) = (column.name().as_bytes(), suggest(column.name().as_bytes(), names()));
                let (name, owner) = (Excerpt(name), &message.full_name);
                return Err(Error::unknown(format_args!(
                    "unknown column \"{name}\": `{owner}` has no such field{hint}"
                )));
            };
            let name = shapes[index].field.name();
            let source = self.bind(&shapes[index], array).map_err(|error| error.in_field(name))?;
            let is_always_set = is_entry || message.is_struct() || message.key == Some(index);
            let blank = if is_always_set { Blank::None } else { blank(&message.fields[index]) };
            members.push(Member { index, name, source, blank, needs_value: is_entry || message.is_struct() });
        }
        members.sort_by_key(|member| member.index);
        match members.windows(2).find(|pair| pair[0].index == pair[1].index) {
            Some(pair) => Err(Error::invalid("the column is given twice").in_field(pair[0].name)),
            None => Ok(Kind::Struct { ty, members }),
        }
    }
}

/// A column fills in the default of a field without presence, which a FlatBuffer would not have stored.
fn blank(field: &Field) -> Blank {
    match (field.presence, field.count, &field.kind) {
        (Presence::Implicit, Count::One, mapping::Kind::Number(number)) => Blank::Word(number.default),
        (Presence::Implicit, Count::One, mapping::Kind::Message { .. }) => Blank::None,
        (Presence::Implicit, ..) => Blank::Empty,
        _ => Blank::None,
    }
}

fn words(scalar: Scalar, array: &dyn Array) -> Option<Words<'_>> {
    Some(match (scalar, scalar.range(), array.data_type()) {
        (Scalar::Bool, ..) => {
            let bools = array.as_boolean_opt()?;
            Box::new(|at| Ok(bools.value(at).into()))
        }
        (_, Some(range), _) => {
            let integers = values::integers(array)?;
            Box::new(move |at| match integers(at) {
                integer if range.contains(&integer) => Ok(integer as u64),
                integer => Err(Error::out_of_range(integer, range.clone())),
            })
        }
        // Going by way of a double could change the bits of a NaN.
        (Scalar::F32, _, DataType::Float32) => {
            let floats = array.as_primitive::<Float32Type>().values();
            Box::new(|at| Ok(floats[at].to_bits().into()))
        }
        _ => match values::floats(array) {
            Some(floats) => {
                Box::new(move |at| exact(floats(at), scalar).ok_or_else(|| rounded(floats(at), scalar)))
            }
            None => {
                let integers = values::integers(array)?;
                let double = |integer: i128| Some(integer as f64).filter(|&double| double as i128 == integer);
                let word = move |integer| exact(double(integer)?, scalar);
                Box::new(move |at| word(integers(at)).ok_or_else(|| rounded(integers(at), scalar)))
            }
        },
    })
}

/// The word of a float of the type `scalar`, if that holds the value.
fn exact(value: f64, scalar: Scalar) -> Option<u64> {
    match (scalar, value as f32) {
        (Scalar::F32, single) => {
            (f64::from(single) == value || value.is_nan()).then(|| single.to_bits().into())
        }
        _ => Some(value.to_bits()),
    }
}

#[cold]
fn rounded(value: impl std::fmt::Display, scalar: Scalar) -> Error {
    let bits = 8 * scalar.size();
    Error::invalid(format_args!("a {bits}-bit float would round {value}: cast the column to round it"))
}
