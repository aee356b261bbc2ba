//! The extra keys that a root may have, and the errors for a key that is unknown or given twice.

use super::any;
use crate::internal::json::walk::Key;
use crate::internal::rules::spelling::suggest;
use crate::{Error, Excerpt, JsonStyle};

/// Whether a root message may have `key` although it is no field's. `is_inside` says that the message lies in the
/// bytes of another, as a nested FlatBuffer or as the content of an `Any`.
pub fn is_allowed_at_root(key: &[u8], style: JsonStyle, is_inside: bool) -> bool {
    match style {
        JsonStyle::Flatc => key == b"$schema",
        _ => is_inside && key == any::TYPE_KEY.as_bytes(),
    }
}

/// The error for a key that is none of the `keys` of the type `name`.
#[cold]
pub fn unknown<'k>((key, at): Key<'_>, name: &str, keys: impl Iterator<Item = &'k str>) -> Error {
    let (hint, key) = (suggest(key, keys), Excerpt(key));
    Error::unknown(format_args!("unknown key \"{key}\": `{name}` has no such field{hint}")).at(at)
}

/// The error for a field that is given again. The caller adds its name and its place.
#[cold]
pub fn given_twice() -> Error {
    Error::invalid("the field is given twice")
}
