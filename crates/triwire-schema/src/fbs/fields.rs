//! The fields of tables and structs.

use super::ast::{self, ValueKind};
use super::defaults::{Fallback, wide_float};
use super::names::{Distinct, used_too_early};
use super::resolve::Resolver;
use super::{Origin, attributes, slots};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Attributes, Constant, Count, Features, Field, MessageId, Presence, Scalar, Type};

impl Resolver<'_> {
    pub fn fields(&mut self, owner: MessageId, message: ast::Message) -> Result<Vec<Field>> {
        let names = self.check_items(&message.item, message.fields.iter().map(|field| &field.item))?;
        let field = |(position, field)| match message.is_struct {
            true => self.struct_field(owner, field, position),
            false => self.table_field(field),
        };
        let mut fields = (0..).zip(message.fields).map(field).collect::<Result<Vec<_>>>()?;
        if !message.is_struct {
            slots::assign(&mut fields)?;
        } else if fields.is_empty() {
            return Err(Diagnostic::new(message.item.span, "a struct needs at least one field"));
        }
        check_keys(&fields)?;
        fields.iter().try_for_each(|field| check_implied_names(field, &names))?;
        Ok(fields)
    }

    fn table_field(&mut self, declared: ast::Field) -> Result<Field> {
        if let Count::Exactly(_) = declared.count {
            let error = Diagnostic::new(declared.ty.span, "only a struct can hold a fixed array");
            return Err(error.help(format!("wrap it in a struct, or use a vector: `[{}]`", declared.ty.text)));
        }
        let ty = self.field_type(&declared)?;
        let mut field = self.field(declared, ty)?;
        let is_scalar = field.count == Count::One && self.scalar(ty).is_some();
        if is_scalar {
            attributes::forbid(&field.item, "required", "a scalar, which always has a value")?;
            return Ok(field);
        }
        let required = attributes::find(&field.item, "required").is_some();
        let required = required || (field.attributes.key && ty == Type::String);
        // Generated builders cannot write a deprecated field, so verifiers do not ask for one.
        let required = required && !field.item.deprecated;
        field.presence = if required { Presence::Required } else { Presence::Explicit };
        Ok(field)
    }

    fn struct_field(&mut self, owner: MessageId, declared: ast::Field, position: u32) -> Result<Field> {
        let ty = self.field_type(&declared)?;
        self.check_struct_member(owner, &declared, ty)?;
        attributes::forbid(&declared.item, "required", "a struct's field, which is always there")?;
        attributes::forbid(&declared.item, "deprecated", "a struct's field, which is always there")?;
        let default_span = declared.default.as_ref().map(|value| value.span);
        let is_plain_zero = declared.default.as_ref().is_some_and(
            |value| matches!(&value.kind, ValueKind::Bare(text) | ValueKind::Quoted(text) if text == "0"),
        );
        let field = self.field(declared, ty)?;
        let is_zero = match field.default {
            // flatc refuses `0.0`.
            Some(Constant::Float(value)) => value == 0.0 && is_plain_zero,
            Some(Constant::Integer(0) | Constant::Bool(false)) => true,
            _ => false,
        };
        match default_span {
            Some(span) if !is_zero => Err(Diagnostic::new(span, "a struct's field cannot have a default")),
            _ => Ok(Field { id: position, default: None, ..field }),
        }
    }

    fn check_struct_member(&self, owner: MessageId, declared: &ast::Field, ty: Type) -> Result<()> {
        let ast::Name { text, span } = &declared.ty;
        match ty {
            _ if declared.count == Count::Many => {
                let error = Diagnostic::new(*span, "a struct cannot hold a vector");
                Err(error.help(format!("use a table, or a fixed array such as `[{text}:4]`")))
            }
            Type::Scalar(_) | Type::Enum(_) => Ok(()),
            Type::Message(id) if id == owner => {
                let error = Diagnostic::new(*span, format!("the struct `{text}` contains itself"));
                Err(error.help("only a table can be recursive"))
            }
            // Requiring this order also rules out cycles of several structs.
            Type::Message(id) if self.is_struct(ty) && id > owner => {
                let error = used_too_early(text, *span, self.model[id].item.span);
                Err(error.help("a struct must be defined before any struct that contains it"))
            }
            _ if self.is_struct(ty) => Ok(()),
            _ => Err(self.wrong_type(
                ty,
                &declared.ty,
                "a struct's field must be a scalar, an enum or a struct",
            )),
        }
    }

    fn field_type(&mut self, ast::Field { item, ty, .. }: &ast::Field) -> Result<Type> {
        // This rule goes by the order of declaration, which a binary schema has lost.
        if let (Origin::Written, Some(id)) = (self.names.origin, self.names.known_message(&item.name)) {
            let error = Diagnostic::new(item.span, "a field cannot have the name of a table or a struct");
            return Err(error.related(self.model[id].item.span, "defined here"));
        }
        self.names.resolve(ty)
    }

    /// All that the fields of tables and of structs have in common.
    fn field(&mut self, declared: ast::Field, ty: Type) -> Result<Field> {
        let (presence, default) = match self.fallback(&declared, ty)? {
            Fallback::Unstated => (Presence::Implicit, None),
            Fallback::Null => (Presence::Explicit, None),
            Fallback::Constant(constant) => (Presence::Implicit, Some(constant)),
        };
        let mut field = Field {
            item: declared.item,
            id: 0,
            ty,
            count: declared.count,
            presence,
            default,
            oneof: None,
            json_name: None,
            features: Features::default(),
            attributes: Attributes::default(),
        };
        if let (Some(Constant::Float(_)), Some(value)) = (&field.default, &declared.default) {
            field.item.spelling.real_default = wide_float(value).unwrap_or_default();
        }
        field.attributes = self.field_attributes(&field)?;
        if field.attributes.flexbuffer || field.attributes.nested_flatbuffer.is_some() {
            // flatc lets the bytes be declared as an enum, whose names then mean nothing.
            field.ty = Type::Scalar(Scalar::U8);
        }
        Ok(field)
    }
}

fn check_keys(fields: &[Field]) -> Result<()> {
    let mut keys = fields.iter().filter_map(|field| attributes::find(&field.item, "key"));
    let (Some(first), Some(second)) = (keys.next(), keys.next()) else { return Ok(()) };
    Err(Diagnostic::new(second.span, "only one field can be the key").related(first.span, "the first key"))
}

/// A union has a second field for its tag, and flatc derives the names of accessors from others.
fn check_implied_names(field: &Field, names: &Distinct) -> Result<()> {
    let (part, suffixes): (_, &[_]) = match (field.ty, field.count) {
        (Type::Union(_), Count::One) => ("tag", &["_type", "Type"]),
        (Type::Union(_), _) => {
            ("tags or length", &["_type", "_length", "Length", "_type_length", "_typeLength"])
        }
        (_, Count::Many) if !field.attributes.vector64 => ("length", &["_length", "Length"]),
        (Type::String, _) => ("bytes", &["_byte_vector", "ByteVector"]),
        _ => return Ok(()),
    };
    let name = &field.item.name;
    for suffix in suffixes {
        if let Some(span) = names.place(&format!("{name}{suffix}")) {
            let error = Diagnostic::new(
                span,
                format!("the name `{name}{suffix}` is taken by the {part} of `{name}`"),
            );
            return Err(error.related(field.item.span, "implied by this field"));
        }
    }
    Ok(())
}
