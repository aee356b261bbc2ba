//! Default values, converted to the type of their field.

use super::FileLinker;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Constant, Count, EnumId, Field, Literal, Presence, Scalar, Type};
use crate::proto::edition::PROTO3;
use crate::proto::tree::DefaultValue;

impl FileLinker<'_> {
    pub(super) fn default_value(&self, field: &Field, default: DefaultValue) -> Result<Constant> {
        let message = match (field.ty, &default.literal) {
            _ if self.edition == PROTO3 => "a default is not allowed in proto3",
            _ if field.count == Count::Many => "a repeated field or a map cannot have a default",
            _ if field.presence == Presence::Implicit => {
                "a field with implicit presence cannot have a default"
            }
            (Type::Scalar(scalar), _) => return scalar_default(scalar, &default),
            (Type::Enum(id), _) => return self.enum_default(id, &default),
            (Type::String | Type::Bytes, Literal::Text(text)) => return Ok(Constant::Text(text.clone())),
            (Type::String | Type::Bytes, _) => "this default must be a string in quotes",
            (Type::Message(_) | Type::Union(_), _) => "a message field cannot have a default",
        };
        Err(Diagnostic::new(default.span, message))
    }

    fn enum_default(&self, id: EnumId, default: &DefaultValue) -> Result<Constant> {
        let enumeration = &self.model[id];
        let Literal::Identifier(name) = &default.literal else {
            let message = format!("this default must be the name of a value of `{}`", enumeration.item.name);
            return Err(Diagnostic::new(default.span, message));
        };
        let number = self.shared.enum_numbers.get(&(id, name.clone()));
        number.map(|&number| Constant::Integer(number)).ok_or_else(|| {
            Diagnostic::new(default.span, format!("`{}` has no value `{name}`", enumeration.item.name))
                .suggest(name, enumeration.values.iter().map(|value| value.item.name.as_str()))
        })
    }
}

fn scalar_default(scalar: Scalar, default: &DefaultValue) -> Result<Constant> {
    let (constant, wanted) = match (scalar, scalar.range(), &default.literal) {
        (_, Some(range), literal) => {
            let value = if let &Literal::Integer(value) = literal { Some(value) } else { None };
            let fits = |value: &i128| range.contains(value) && (*range.start() < 0 || !default.negative);
            let wanted = format!("an integer from {} to {}", range.start(), range.end());
            (value.filter(fits).map(Constant::Integer), wanted)
        }
        (Scalar::Bool, _, literal) => {
            let value = if let Literal::Identifier(word) = literal { word.parse().ok() } else { None };
            (value.map(Constant::Bool), "`true` or `false`".to_owned())
        }
        _ => {
            let rounded = |value| if scalar == Scalar::F32 { f64::from(value as f32) } else { value };
            (float(default).map(rounded).map(Constant::Float), "a number, `inf`, `-inf` or `nan`".to_owned())
        }
    };
    constant.ok_or_else(|| Diagnostic::new(default.span, format!("this default must be {wanted}")))
}

fn float(default: &DefaultValue) -> Option<f64> {
    match &default.literal {
        Literal::Integer(0) if default.negative => Some(-0.0),
        &Literal::Integer(value) => Some(value as f64),
        &Literal::Float(value) => Some(value),
        Literal::Identifier(word) if word == "inf" => Some(f64::INFINITY),
        Literal::Identifier(word) if word == "nan" => Some(f64::NAN),
        _ => None,
    }
}
