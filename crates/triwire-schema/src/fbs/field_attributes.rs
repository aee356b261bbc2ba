//! The built-in attributes of a field: which fields may have each, and what it means there.

use super::ast::Name;
use super::attributes::{find, forbid, force_align, name, text};
use super::resolve::Resolver;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Attributes, Count, Field, Hash, Item, MessageId, Presence, Scalar, Type};

/// flatc compiles a schema with any, but this is the most that the runtime pads to.
const WIDEST_VECTOR_ALIGN: u8 = 128;

impl Resolver<'_> {
    pub fn field_attributes(&mut self, field: &Field) -> Result<Attributes> {
        let item = &field.item;
        let is_vector = field.count == Count::Many;
        let is_string = field.count == Count::One && field.ty == Type::String;
        let is_bytes = is_vector && self.scalar(field.ty) == Some(Scalar::U8);
        let is_flat = is_vector && (matches!(field.ty, Type::Scalar(_)) || self.is_struct(field.ty));
        let is_inline = self.scalar(field.ty).is_some() || self.is_struct(field.ty);
        let is_sortable = is_string || (is_inline && !is_vector && field.presence == Presence::Implicit);
        let can_inline =
            matches!(field.ty, Type::Message(_)) && (is_vector || (is_inline && field.count == Count::One));

        let hash = self.hash(field)?;
        let shared = only(item, "shared", is_string, "a string")?;
        only(item, "cpp_type", hash.is_some(), "a field with `hash`")?;
        only(item, "native_inline", can_inline, "a struct, or a vector of structs or tables")?;
        forbid(item, "native_custom_alloc", "a field")?;
        let key =
            only(item, "key", is_sortable, "a string, a struct, an array, or a scalar without `= null`")?;
        let vector64 = only(item, "vector64", is_flat, "a vector of scalars or structs")?;
        let offset64 =
            only(item, "offset64", is_flat || is_string, "a string, or a vector of scalars or structs")?;
        let nested = only(item, "nested_flatbuffer", is_bytes, "`[ubyte]`")?;
        let flexbuffer = only(item, "flexbuffer", is_bytes, "`[ubyte]`")?;
        if nested.or(vector64).is_some() {
            forbid(item, "flexbuffer", "a field with `nested_flatbuffer` or `vector64`")?;
        }
        let inline = find(item, "native_inline").filter(|_| !is_vector);
        if let Some(attribute) = key.or(vector64).or(offset64).or(inline) {
            self.check_struct_is_above(field.ty, attribute)?;
        }
        Ok(Attributes {
            key: key.is_some(),
            hash,
            // flatc ignores it on any other field.
            force_align: if is_vector { force_align(item, WIDEST_VECTOR_ALIGN)? } else { None },
            nested_flatbuffer: nested.map(|attribute| self.nested_root(attribute)).transpose()?,
            flexbuffer: flexbuffer.is_some(),
            offset64: offset64.or(vector64).is_some(),
            vector64: vector64.is_some(),
            shared: shared.is_some(),
        })
    }

    /// Until its definition, flatc takes a struct for a table.
    fn check_struct_is_above(&self, ty: Type, attribute: &Annotation) -> Result<()> {
        match ty {
            Type::Message(id) if !self.names.is_above(&self.model[id]) => {
                let message = format!("`{}` needs the struct to be defined first", name(attribute));
                Err(Diagnostic::new(attribute.span, message)
                    .related(self.model[id].item.span, "defined here"))
            }
            _ => Ok(()),
        }
    }

    fn hash(&self, field: &Field) -> Result<Option<Hash>> {
        let integer = self.scalar(field.ty).filter(|scalar| scalar.range().is_some());
        let bits = integer.map_or(0, |scalar| 8 * scalar.size());
        let allowed = bits >= 16 && !matches!(field.count, Count::Exactly(_));
        let what = "an integer of 16, 32 or 64 bits, or a vector of them";
        let Some(attribute) = only(&field.item, "hash", allowed, what)? else { return Ok(None) };
        match text(attribute).and_then(|name| name.strip_suffix(&format!("_{bits}"))) {
            Some("fnv1") => Ok(Some(Hash::Fnv1)),
            Some("fnv1a") => Ok(Some(Hash::Fnv1a)),
            _ => {
                let message =
                    format!("the hash of a {bits}-bit field is \"fnv1_{bits}\" or \"fnv1a_{bits}\"");
                Err(Diagnostic::new(attribute.span, message))
            }
        }
    }

    fn nested_root(&mut self, attribute: &Annotation) -> Result<MessageId> {
        let Some(text) = text(attribute) else {
            return Err(Diagnostic::new(
                attribute.span,
                "`nested_flatbuffer` takes a table's name in quotes",
            ));
        };
        let name = Name { text: text.into(), span: attribute.span };
        let ty = self.names.resolve_message_first(&name)?;
        self.table(ty, &name, "the root of a nested buffer")
    }
}

/// The attribute `name`, if `item` has it; an error if so but it is not `allowed`.
fn only<'a>(item: &'a Item, name: &str, allowed: bool, what: &str) -> Result<Option<&'a Annotation>> {
    match find(item, name) {
        Some(it) if !allowed => Err(Diagnostic::new(it.span, format!("`{name}` applies only to {what}"))),
        found => Ok(found),
    }
}
