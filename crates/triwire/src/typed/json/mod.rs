//! JSON in its three styles.

mod any;
mod bare;
mod defaults;
mod described;
mod foreign;
mod hex;
mod members;
mod open;
mod read;
mod read_fields;
mod read_kinds;
mod read_lists;
mod read_numbers;
#[allow(unsafe_code)]
mod slots;
#[cfg(feature = "serde")]
mod value;
mod well_known;
mod write;
mod write_kinds;

pub use any::AnyType;
pub use defaults::Blank;
pub(crate) use defaults::{FillIn, fill_in};
pub use read::Read;
pub(crate) use read::read_root;
pub use slots::{LeafType, Slot};
pub use write::Write;
pub(crate) use write::write_root;
#[cfg(feature = "serde")]
pub(crate) use {
    members::{find, unknown_key},
    slots::ValueRef,
    value::{Schema, read_value, write_value},
};

use super::describe::{Field, Form, Type};
use crate::JsonStyle;
use crate::internal::json::Fragment;

/// A field's `,"name":` in each style.
#[derive(Clone, Copy)]
pub struct Keys([Fragment; 3]);

/// What [`Message::KEYS`](super::visit::Message::KEYS) holds.
pub const fn keys<const N: usize>(ty: &Type) -> [Keys; N] {
    const fn key(field: &Field, style: JsonStyle) -> Fragment {
        Fragment::around(b",\"", field.json_key(style, &mut [0; _]), b"\":")
    }
    let (mut keys, mut at) = ([Keys([Fragment::NONE; 3]); N], 0);
    while at < N {
        let (field, proto) = (&ty.fields[at], key(&ty.fields[at], JsonStyle::Proto));
        keys[at].0 = if field.has_one_key() {
            [proto; 3]
        } else {
            [proto, key(field, JsonStyle::Flatc), key(field, JsonStyle::Plain)]
        };
        at += 1;
    }
    keys
}

/// The key of `field`, or [`Fragment::NONE`] if it must go by its name.
#[inline(always)]
fn key(keys: &'static [Keys], field: &Field, style: JsonStyle) -> &'static Fragment {
    match keys.get(field.index as usize) {
        Some(Keys(keys)) => &keys[if field.has_one_key() { 0 } else { style as usize }],
        None => &Fragment::NONE,
    }
}

/// Whether the type has a form of its own in the styles other than `flatc`.
pub(super) const fn is_well_known(ty: &Type) -> bool {
    matches!(
        ty.form,
        Form::Any | Form::Duration | Form::FieldMask | Form::Timestamp | Form::Value | Form::Transparent
    )
}
