//! The members of an object that take more than its inner loop: those of oneofs, and what only the `flatc` style has.

use alloc::string::String;
use alloc::vec::Vec;

use super::read::Reader;
use super::read_fields::general_field;
use super::slots::Object;
use crate::internal::json;
use crate::internal::json::parse_integer;
use crate::internal::json::walk::{Key, given_twice, unknown_key};
use crate::internal::mem::bits::{has, insert};
use crate::internal::rules::json::well_known::ANY_TYPE;
use crate::internal::rules::spelling::suggest;
use crate::internal::rules::{OVERFLOW_NAME, UNION_NONE, UNION_TAG_SUFFIX};
use crate::internal::simd::Baseline;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::visit::claim_oneof;
use crate::{Error, Excerpt, JsonStyle, Result};

#[derive(Default)]
pub struct Members {
    /// The unions of which one key has come, with the position of its value, and whether that is the tag.
    halves: Vec<(&'static Field, u32, bool)>,
    /// Where to go on after a union's value that came before its tag.
    resume: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum UnionTag {
    None,
    Member(&'static Field),
    /// It is unknown, and unknown data is ignored.
    Ignored,
}

pub fn find(ty: &Type, key: &[u8], style: JsonStyle) -> Option<&'static Field> {
    let is_own =
        |field: &&Field| field.has_key(style, key) && !(field.overflows && style == JsonStyle::Flatc);
    let own = ty.fields.iter().find(is_own);
    let is_alias = |field: &&Field| field.name.as_bytes() == key || field.has_key(JsonStyle::Proto, key);
    own.or_else(|| ty.fields.iter().rev().find(is_alias).filter(|_| style != JsonStyle::Flatc))
}

/// Fails unless a key that `ty` lacks is expected in the object at `start`.
pub fn check_unknown(r: &Reader<'_>, ty: &Type, key: Key<'_>, start: u32) -> Result<()> {
    let is_expected = match r.style {
        JsonStyle::Flatc => key.0 == b"$schema" && r.levels + 1 == r.limits.levels(),
        _ => key.0 == ANY_TYPE.as_bytes() && start == r.any_at,
    };
    if is_expected {
        return Ok(());
    }
    let keys: Vec<String> =
        ty.fields.iter().map(|field| field.json_key(r.style, &mut [0; _]).into()).collect();
    Err(unknown_key(key, ty.name, keys.iter().map(String::as_str)))
}

impl Members {
    /// Reads the value after the key of `field`, and says whether that has set it.
    pub fn member(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        field: &'static Field,
        seen: &mut [u64],
    ) -> Result<bool> {
        let is_whole = union_of(field, r.style).is_none() || self.half(r, field, false, seen)?;
        Ok(is_whole && self.field(r, object, field, seen)?)
    }

    fn field(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        field: &'static Field,
        seen: &mut [u64],
    ) -> Result<bool> {
        let read = general_field(r, object, field).and_then(|is_set| {
            if is_set {
                insert(seen, field.index);
                claim_oneof(field, seen).map_err(|error| error.at(r.input.position()))?;
            }
            self.after(r).map(|()| is_set)
        });
        read.map_err(|error| error.in_field(field.name))
    }

    /// Reads the value of a union's tag or of the overflow slot, if `key` is one of those.
    pub fn flatc_member(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        seen: &mut [u64],
        (key, at): Key<'_>,
    ) -> Result<bool> {
        let tagged =
            key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| find(object.ty(), name, r.style));
        if let Some(field) = tagged.filter(|field| union_of(field, r.style).is_some()) {
            if !r.input.eat_null() && self.half(r, field, true, seen)? {
                self.field(r, object, field, seen)?;
            }
            return Ok(true);
        }
        if !(object.ty().has_overflow && key == OVERFLOW_NAME.as_bytes()) {
            return Ok(false);
        }
        let mut bytes = Vec::new();
        r.input.byte_array(Baseline, &mut bytes, false).map_err(|error| error.in_field(OVERFLOW_NAME))?;
        object.read_overflow(r, &bytes, seen).map_err(|error| error.unplaced().at(at))?;
        Ok(true)
    }

    /// Reads a struct, if the `flatc` style gives it as an array.
    pub fn as_array(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        seen: &mut [u64],
    ) -> Result<bool> {
        if !(object.ty().form == Form::Struct && r.is_flatc() && r.input.peek() == b'[') {
            return Ok(false);
        }
        let (mut fields, mut separator) = (object.ty().fields.iter(), b'[');
        while r.input.next_element(core::mem::replace(&mut separator, b','))? {
            let field =
                fields.next().ok_or_else(|| r.input.unexpected("`]` after the struct's last member"))?;
            self.field(r, object, field, seen)?;
        }
        Ok(true)
    }

    /// Notes the tag or the value of a union, which comes next. Once both have come, it gives the tags to
    /// the reader, goes to the value and returns true.
    #[inline(never)]
    fn half(
        &mut self,
        r: &mut Reader<'_>,
        field: &'static Field,
        is_tag: bool,
        seen: &[u64],
    ) -> Result<bool> {
        let (at, other) =
            (r.input.position(), self.halves.iter().position(|half| half.0.index == field.index));
        let read = match other.map(|other| self.halves.swap_remove(other)) {
            _ if has(seen, field.index) => return Err(given_twice(field.name, at)),
            Some((.., was_tag)) if was_tag == is_tag => return Err(given_twice(field.name, at)),
            Some((_, other, _)) => {
                let mut input = r.input;
                input.seek(if is_tag { at } else { other });
                tags(r, field, &mut input).map(|tags| {
                    (r.tags, self.resume) = (Some(tags.into_iter()), is_tag.then_some(input.position()));
                    r.input.seek(if is_tag { other } else { at });
                    true
                })
            }
            None => {
                self.halves.push((field, at, is_tag));
                r.skip_for_now().map(|()| false)
            }
        };
        read.map_err(|error| error.in_field(field.name))
    }

    /// Goes on after a field's value.
    fn after(&mut self, r: &mut Reader<'_>) -> Result<()> {
        if r.tags.take().is_some_and(|tags| tags.len() > 0) {
            return Err(unequal_tags(r));
        }
        self.resume.take().into_iter().for_each(|position| r.input.seek(position));
        Ok(())
    }

    /// Checks the unions of which only one key has come. A tag without a value is NONE.
    pub fn end(&self, r: &Reader<'_>) -> Result<()> {
        self.halves.iter().try_for_each(|&(field, at, is_tag)| {
            let lacks = |suffix| {
                Error::invalid(format_args!("the union lacks its key \"{}{suffix}\"", field.name)).at(at)
            };
            let mut input = r.input;
            input.seek(at);
            let checked = match is_tag {
                true => tags(r, field, &mut input).and_then(|tags| {
                    if field.is_repeated() && !tags.is_empty() { Err(lacks("")) } else { Ok(()) }
                }),
                false => Err(lacks(UNION_TAG_SUFFIX)),
            };
            checked.map_err(|error| error.in_field(field.name))
        })
    }
}

/// The type of `field`, if it is a union whose tag has a key of its own.
#[inline(always)]
pub fn union_of(field: &Field, style: JsonStyle) -> Option<&'static Type> {
    let child = field.child.filter(|_| style == JsonStyle::Flatc)?();
    matches!(child.form, Form::Union(_)).then_some(child)
}

#[cold]
fn unequal_tags(r: &Reader<'_>) -> Error {
    Error::invalid("the union's types and values differ in number").at(r.input.position())
}

/// Reads the value of a union whose tag the reader holds. Here a union is no object, and so no level.
pub fn tagged(r: &mut Reader<'_>, union: &mut Object<'_>) -> Result<()> {
    let (mut tags, whole) = (r.tags.take(), union.ty().fields.len() as u32);
    match tags.as_mut().and_then(Iterator::next).ok_or_else(|| unequal_tags(r))? {
        UnionTag::Member(_) if { r.input }.eat_null() => {
            return Err(r.input.wrong_type("the value of the union"));
        }
        UnionTag::Member(member) => _ = general_field(r, union, member)?,
        UnionTag::None if !r.input.eat_null() => {
            return Err(r.input.wrong_type("null, as the union's type is NONE"));
        }
        UnionTag::None => union.clear(whole),
        UnionTag::Ignored => r.skip().map(|()| union.clear(whole))?,
    }
    r.tags = tags;
    Ok(())
}

fn tags(r: &Reader<'_>, field: &Field, input: &mut json::Reader<'_>) -> Result<Vec<UnionTag>> {
    let Some(union) = union_of(field, r.style) else { return Ok(Vec::new()) };
    if !field.is_repeated() {
        return Ok([tag(r, union, input)?].into());
    }
    let (mut tags, mut separator) = (Vec::new(), b'[');
    while input.next_element(core::mem::replace(&mut separator, b','))? {
        tags.push(tag(r, union, input).map_err(|error| error.in_element(tags.len()))?);
    }
    Ok(tags)
}

fn tag(r: &Reader<'_>, union: &Type, input: &mut json::Reader<'_>) -> Result<UnionTag> {
    input.peek();
    let (at, text) = (input.position(), input.scalar_text("the name of a union's member")?);
    let name = text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let member = match parse_integer(&text, true) {
        Some(0) => return Ok(UnionTag::None),
        None if name == UNION_NONE.as_bytes() => return Ok(UnionTag::None),
        Some(tag) => {
            union.by_tag(tag as u64).filter(|_| union.tag().range().is_some_and(|range| range.contains(&tag)))
        }
        None => union.fields.iter().find(|member| member.json_name(JsonStyle::Flatc).as_bytes() == name),
    };
    let error = || {
        let hint = suggest(&text, union.fields.iter().map(|member| member.name));
        Error::unknown(format_args!(
            "unknown union type \"{}\": `{}` has no such member{hint}",
            Excerpt(&text),
            union.name
        ))
        .at(at)
    };
    member.map_or_else(|| r.unknown(error).map(|()| UnionTag::Ignored), |member| Ok(UnionTag::Member(member)))
}
