//! Words for types and values that suit either language.

use super::Version;
use super::numbers::Amount;
use crate::mapping::{Content, Count, Field, Form, IntegerEncoding, Kind, Number, Scalar};

impl Version {
    /// The type of `field`.
    pub fn describe(&self, field: &Field) -> String {
        let element = match field.kind {
            Kind::Number(number @ Number { enumeration: Some(index), .. }) => {
                format!("enum `{}` ({})", self.mapping.enums[index].full_name, describe_scalar(&number))
            }
            Kind::Number(number) => describe_scalar(&number),
            Kind::String { .. } => "string".into(),
            Kind::Bytes(Content::Unsigned) => "bytes".into(),
            Kind::Bytes(Content::Signed) => "signed bytes".into(),
            Kind::Bytes(Content::FlexBuffer) => "a FlexBuffer".into(),
            Kind::Bytes(Content::Nested(ty)) => format!("a nested `{}`", self.message(ty).full_name),
            Kind::Message { index, group: true } => format!("group `{}`", self.message(index).full_name),
            Kind::Message { index, .. } => self.describe_type(index),
        };
        match field.count {
            Count::One => element,
            Count::Many => format!("a list of {element}"),
            Count::Exactly(len) => format!("an array of {len} {element}"),
            Count::Map => "a map".into(),
        }
    }

    pub(super) fn describe_type(&self, ty: usize) -> String {
        let form = match self.message(ty).form {
            Form::Struct { .. } => "struct ",
            Form::Union { .. } => "union ",
            Form::MessageSet => "MessageSet ",
            Form::Table | Form::MapEntry => "",
        };
        format!("{form}`{}`", self.message(ty).full_name)
    }

    pub(super) fn describe_default(&self, number: &Number) -> String {
        let name = number.enumeration.and_then(|index| self.enums[index].name_of.get(&number.default));
        match number.scalar {
            Scalar::Bool => (number.default != 0).to_string(),
            scalar => name.cloned().unwrap_or_else(|| Amount::of(scalar, number.default).to_string()),
        }
    }
}

fn describe_scalar(number: &Number) -> String {
    let stem = match (number.scalar, number.encoding, number.scalar.is_signed()) {
        (Scalar::Bool, ..) => return "bool".into(),
        (Scalar::F32, ..) => return "float".into(),
        (Scalar::F64, ..) => return "double".into(),
        (_, IntegerEncoding::Varint, true) => "int",
        (_, IntegerEncoding::Varint, false) => "uint",
        (_, IntegerEncoding::ZigZag, _) => "sint",
        (_, IntegerEncoding::Fixed, true) => "sfixed",
        (_, IntegerEncoding::Fixed, false) => "fixed",
    };
    format!("{stem}{}", 8 * number.scalar.size())
}
