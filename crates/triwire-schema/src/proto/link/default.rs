//! Default values, converted to the type of their field.

use super::FileLinker;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Constant, Count, EnumId, Field, Literal, Presence, Scalar, Type};
use crate::proto::edition::PROTO3;
use crate::proto::options::literal;
use crate::proto::tree::DefaultValue;

impl FileLinker<'_> {
    pub(super) fn default_value(&mut self, field: &Field, default: DefaultValue) -> Result<Constant> {
        let message = match (field.ty, &default.literal) {
            _ if self.edition == PROTO3 => "a default is not allowed in proto3",
            _ if field.count == Count::Many => "a repeated field or a map cannot have a default",
            _ if field.presence == Presence::Implicit => {
                "a field with implicit presence cannot have a default"
            }
            (Type::Scalar(scalar), _) => return scalar_default(scalar, &default),
            (Type::Enum(id), _) => return self.enum_default(field, id, &default),
            (Type::String | Type::Bytes, Literal::Text(text)) => return Ok(Constant::Text(text.clone())),
            (Type::String | Type::Bytes, _) => "this default must be a string in quotes",
            (Type::Message(_) | Type::Union(_), _) => "a message field cannot have a default",
        };
        Err(Diagnostic::new(default.span, message))
    }

    fn enum_default(&mut self, field: &Field, id: EnumId, default: &DefaultValue) -> Result<Constant> {
        let enumeration = &self.model[id];
        let Literal::Identifier(name) = &default.literal else {
            let message = format!("this default must be the name of a value of `{}`", enumeration.item.name);
            return Err(Diagnostic::new(default.span, message));
        };
        let position = self.shared.catalog.value_named(self.model, id, name, default.span)?;
        let number = enumeration.values[position].number;
        self.model.details.enum_defaults.insert(field.item.span, position);
        Ok(Constant::Integer(number))
    }
}

fn scalar_default(scalar: Scalar, default: &DefaultValue) -> Result<Constant> {
    let constant = literal::scalar(scalar, &default.literal, literal::Dialect::Default);
    constant.map_err(|wanted| Diagnostic::new(default.span, format!("this default must be {wanted}")))
}
