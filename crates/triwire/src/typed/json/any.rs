//! The JSON of an `Any`, which is that of the message inside it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::is_well_known;
use super::read::Reader;
use super::write::{self, Writer};
use crate::internal::rules::json::any::{AnyObject, TYPE_KEY, VALUE_KEY, type_name, unknown_type};
use crate::internal::simd::Baseline;
use crate::typed::describe::{Form, Type};
use crate::typed::protobuf::{Unknown, read_nested, to_bytes};
use crate::typed::stack::{self, with_place};
use crate::typed::visit::Message;
use crate::well_known::Any;
use crate::{JsonStyle, Result, call};

/// A type that an [`Any`] may hold in JSON, for [`Options::any_types`](crate::Options::any_types).
#[derive(Clone, Copy)]
pub struct AnyType {
    ty: &'static Type,
    pub(super) hex_names: &'static [&'static str],
    /// Writes the members for the Protobuf of a message.
    write: fn(&mut Writer<'_>, &[u8]) -> Result<()>,
    /// Reads a message, and gives its Protobuf.
    read: fn(&mut Reader<'_>) -> Result<Vec<u8>>,
}

/// The types from the options, and the types from the schema of the root message.
pub type AnyTypes = [&'static [AnyType]; 2];

impl fmt::Debug for AnyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.ty.name)
    }
}

impl AnyType {
    /// For the generated message `M`.
    pub const fn of<M: Message>() -> Self {
        Self { ty: M::TYPE, hex_names: M::HEX_NAMES, write: write_content::<M>, read: read_content::<M> }
    }

    fn find(types: AnyTypes, url: &[u8]) -> Result<&'static Self> {
        let name = type_name(url);
        types.into_iter().flatten().find(|known| Some(known.ty.name) == name).ok_or_else(|| unknown_type(url))
    }
}

/// Whether the type's JSON need not be an object, and so goes under a key of its own.
fn has_special_form(ty: &Type, style: JsonStyle) -> bool {
    is_well_known(ty) || matches!((ty.form, style), (Form::Bare(_), JsonStyle::Plain))
}

fn write_content<M: Message>(w: &mut Writer<'_>, bytes: &[u8]) -> Result<()> {
    with_place(|place| {
        let (isa, message) = (Baseline, stack::fill::<M>(place));
        read_nested(message, bytes, w.left())?;
        if has_special_form(M::TYPE, w.style) {
            w.out.key(VALUE_KEY);
            return call!(isa => write::object(w, &*message));
        }
        let start = w.out.open();
        call!(isa => write::members(w, &*message, start))
    })
}

fn read_content<M: Message>(r: &mut Reader<'_>) -> Result<Vec<u8>> {
    with_place(|place| {
        let message = stack::fill::<M>(place);
        r.read_inner_root(message)?;
        to_bytes(message, r.limits, r.levels, Unknown::Keep)
    })
}

pub fn write(w: &mut Writer<'_>, any: &Any) -> Result<()> {
    let start = w.out.open();
    if !any.type_url.is_empty() || !any.value.is_empty() {
        let content = AnyType::find(w.any_types, any.type_url.as_bytes())?;
        w.out.key(TYPE_KEY);
        w.out.text(&any.type_url);
        w.inside(&any.value, |w| (content.write)(w, &any.value))?;
    }
    w.out.close(start, b"{}");
    Ok(())
}

pub fn read(r: &mut Reader<'_>) -> Result<Any> {
    let Some(object) = AnyObject::scan(r)? else { return Ok(Any::default()) };
    // The scan counts as work, since each `Any` within this one passes over the same text again.
    r.charge((object.end - object.start).into())?;
    let content = AnyType::find(r.any_types, &object.url)?;
    let at = object.content_at(has_special_form(content.ty, r.style), r.ignore_unknown)?;
    r.input.seek(at);
    let value = (content.read)(r)?;
    r.input.seek(object.end);
    Ok(Any { type_url: String::from_utf8_lossy(&object.url).into(), value, ..Any::default() })
}
