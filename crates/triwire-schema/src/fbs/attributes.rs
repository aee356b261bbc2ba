//! The names of the built-in attributes, and the value of any attribute.

use std::collections::HashSet;

use super::numbers;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Item, Literal};

/// Those that need no declaration.
const BUILT_IN: &str = "bit_flags cpp_ptr_type cpp_ptr_type_get cpp_str_flex_ctor cpp_str_type \
    cpp_type csharp_partial deprecated flexbuffer force_align hash id idempotent key native_custom_alloc \
    native_default native_inline native_type native_type_pack_name nested_flatbuffer offset64 \
    original_order private required shared streaming vector64";

/// flatc's limit.
pub(super) const WIDEST_STRUCT_ALIGN: u8 = 32;

pub(crate) fn is_built_in_attribute(name: &str) -> bool {
    BUILT_IN.split(' ').any(|built_in| built_in == name)
}

pub(super) fn built_in() -> HashSet<String> {
    BUILT_IN.split(' ').map(String::from).collect()
}

/// Of an attribute that is given twice, the first counts.
pub(super) fn find<'a>(item: &'a Item, wanted: &str) -> Option<&'a Annotation> {
    item.options.iter().find(|attribute| name(attribute) == wanted)
}

pub(super) fn name(attribute: &Annotation) -> &str {
    &attribute.name[0].name
}

pub(super) fn text(attribute: &Annotation) -> Option<&str> {
    match &attribute.value {
        Some(Literal::Text(bytes)) => str::from_utf8(bytes).ok(),
        _ => None,
    }
}

/// flatc takes a number in quotes too, and no value as 0.
pub(super) fn integer(attribute: &Annotation) -> Option<i128> {
    match attribute.value {
        None => Some(0),
        Some(Literal::Integer(number)) => Some(number),
        _ => numbers::integer(text(attribute)?.trim_start_matches(' ')),
    }
}

pub(super) fn check_declared(item: &Item, declared: &HashSet<String>) -> Result<()> {
    let Some(unknown) = item.options.iter().find(|it| !declared.contains(name(it))) else { return Ok(()) };
    let name = name(unknown);
    let error = Diagnostic::new(unknown.span, format!("unknown attribute `{name}`"));
    let error = error.help(format!("declare it first: `attribute \"{name}\";`"));
    Err(error.suggest(name, declared.iter().map(String::as_str)))
}

pub(super) fn forbid(item: &Item, name: &str, what: &str) -> Result<()> {
    let refuse =
        |it: &Annotation| Err(Diagnostic::new(it.span, format!("`{name}` does not apply to {what}")));
    find(item, name).map_or(Ok(()), refuse)
}

pub(super) fn force_align(item: &Item, widest: u8) -> Result<Option<u8>> {
    let align = |attribute| match integer(attribute).map(u8::try_from) {
        Some(Ok(align)) if align.is_power_of_two() && align <= widest => Ok(align),
        _ => {
            let message = format!("`force_align` must be a power of two, at most {widest}");
            Err(Diagnostic::new(attribute.span, message))
        }
    };
    find(item, "force_align").map(align).transpose()
}
