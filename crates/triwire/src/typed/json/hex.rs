//! The names of the option `hex`.

use crate::internal::rules::json::hex::check_name;
use crate::typed::describe::Field;
use crate::{JsonStyle, Options, Result};

/// Fails for a name that is neither among the `own` of the root's schema, nor known to a further type of `Any`.
#[inline(always)]
pub fn check_names(options: &Options, own: &[&str]) -> Result<()> {
    #[cold]
    fn check(options: &Options, own: &[&str]) -> Result<()> {
        let known = own.iter().chain(options.any_types.iter().flat_map(|ty| ty.hex_names)).copied();
        options.hex.iter().try_for_each(|name| check_name(name, known.clone()))
    }
    if options.hex.is_empty() { Ok(()) } else { check(options, own) }
}

#[inline(always)]
pub fn is_named(names: &[&str], field: &Field) -> bool {
    #[cold]
    fn search(names: &[&str], field: &Field) -> bool {
        let is_key = |name: &str| {
            [JsonStyle::Proto, JsonStyle::Plain].iter().any(|&style| field.has_key(style, name.as_bytes()))
        };
        names.iter().any(|&name| name == field.name || is_key(name))
    }
    !names.is_empty() && search(names, field)
}
