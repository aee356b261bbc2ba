//! `google.protobuf.Any`, whose object has the members of the message inside it, and that message's type.

use alloc::vec::Vec;

use crate::internal::json::walk::Walk;
use crate::internal::simd::Baseline;
use crate::{Error, Excerpt, Result};

/// The key that names the type.
pub const TYPE_KEY: &str = "@type";
/// The key that holds a message whose JSON has a special form, and so need not be an object.
pub const VALUE_KEY: &str = "value";

/// What a first pass over the object finds. The type may come last, so the content takes a second pass.
pub struct AnyObject {
    pub url: Vec<u8>,
    pub start: u32,
    pub end: u32,
    value_at: Option<u32>,
    second_value_at: Option<u32>,
    /// The first key that is neither of the two, and its position.
    other: Option<(Vec<u8>, u32)>,
}

impl AnyObject {
    /// Passes over the object. The result is `None` if it is empty.
    pub fn scan(walk: &mut Walk<'_>) -> Result<Option<Self>> {
        let (brackets, limits, input) = (walk.brackets(), walk.limits, &mut walk.input);
        let (start, mut separator) = (input.position(), b'{');
        let (mut url, mut value_at, mut second_value_at, mut other) = (None, None, None, None);
        while input.next_member(core::mem::replace(&mut separator, b','))? {
            let (at, mut unescaped) = (input.position(), Vec::new());
            let key = input.key(Baseline, &mut unescaped)?.window(input.buffer(), &unescaped).bytes();
            if key == TYPE_KEY.as_bytes() {
                if url.replace(input.owned_string()?).is_some() {
                    return Err(key_twice(TYPE_KEY, at));
                }
                continue;
            }
            if key != VALUE_KEY.as_bytes() {
                other.get_or_insert_with(|| (key.to_vec(), at));
            } else if value_at.is_none() {
                value_at = Some(input.position());
            } else {
                second_value_at.get_or_insert(at);
            }
            input.skip_value(brackets, limits)?;
        }
        input.check_text_since(start)?;
        match url {
            Some(url) => {
                Ok(Some(Self { url, start, end: input.position(), value_at, second_value_at, other }))
            }
            None if value_at.is_some() || other.is_some() => Err(lacks(TYPE_KEY)),
            None => Ok(None),
        }
    }

    /// Where the JSON of the message starts. Without a special form, that is this object itself.
    pub fn content_at(&self, has_special_form: bool, ignore_unknown: bool) -> Result<u32> {
        match (self.second_value_at, &self.other) {
            _ if !has_special_form => Ok(self.start),
            (Some(at), _) => Err(key_twice(VALUE_KEY, at)),
            (_, Some((key, at))) if !ignore_unknown => {
                let key = Excerpt(key);
                let cause = format_args!("unknown key \"{key}\": this Any has only a value");
                Err(Error::unknown(cause).at(*at))
            }
            _ => self.value_at.ok_or_else(|| lacks(VALUE_KEY)),
        }
    }
}

/// The full name of the type in `url`.
pub fn type_name(url: &[u8]) -> Option<&str> {
    Some(str::from_utf8(url).ok()?.rsplit_once('/')?.1)
}

#[cold]
pub fn unknown_type(url: &[u8]) -> Error {
    Error::invalid(format_args!(
        "the Any holds \"{}\", a type that the schema neither declares nor imports",
        Excerpt(url)
    ))
}

fn key_twice(key: &str, at: u32) -> Error {
    Error::invalid(format_args!("\"{key}\" is given twice")).at(at)
}

fn lacks(key: &str) -> Error {
    Error::invalid(format_args!("the Any lacks its key \"{key}\""))
}
