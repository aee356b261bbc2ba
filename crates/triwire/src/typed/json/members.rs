//! Reads a member of an object whose gap is not known: in any order and spelling.

use alloc::vec::Vec;

use super::read::Reader;
use super::slots::{Cursor, Object};
use super::walk::{any_field, note};
use super::{OVERFLOW_NAME, UNION_NONE, UNION_TAG_SUFFIX};
use crate::json::gaps::{END, UNKNOWN};
use crate::json::parse_integer;
use crate::simd::Baseline;
use crate::spelling::suggest;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::visit::has;
use crate::well_known::text::ANY_TYPE;
use crate::{Error, Excerpt, JsonStyle, Result, json};

pub struct Members {
    ty: &'static Type,
    start: u32,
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

impl Members {
    /// For the object at `start`.
    #[inline]
    pub fn new(ty: &'static Type, start: u32) -> Self {
        Self { ty, start, halves: Vec::new(), resume: None }
    }

    /// Reads the next member and learns its gap, or else returns false at the end of the object.
    #[inline]
    pub fn next<'a>(
        &mut self,
        r: &mut Reader<'a>,
        cursor: &mut Cursor<'_, 'a>,
        seen: &mut [u64],
    ) -> Result<bool> {
        let (gap, separator) = (r.input.position(), cursor.separator());
        if separator == b'{' && self.ty.form == Form::Struct && r.is_flatc() && r.input.peek() == b'[' {
            return self.as_array(r, &mut cursor.object(), seen).map(|()| false);
        }
        if !r.input.next_member(separator)? {
            cursor.learn(r, gap, END);
            return Ok(false);
        }
        let (at, mut unescaped) = (r.input.position(), Vec::new());
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        let Some(field) = self.find(key, r.style) else {
            r.check_text_since(at)?;
            if self.flatc_member(r, &mut cursor.object(), seen, (key, at))? {
                cursor.pass(r);
            } else {
                cursor.learn(r, gap, UNKNOWN);
                self.unknown(r, key, at)?;
            }
            return Ok(true);
        };
        let is_union = union_of(field, r.style).is_some();
        if is_union {
            cursor.pass(r)
        } else {
            cursor.learn(r, gap, field.index)
        }
        if r.is_flatc() && r.input.eat_null() {
            return Ok(true);
        }
        if has(seen, field.index) {
            return Err(given_twice(field, at));
        }
        if !is_union || self.half(r, field, false, seen)? {
            self.field(r, &mut cursor.object(), field, seen)?;
        }
        Ok(true)
    }

    fn field(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        field: &'static Field,
        seen: &mut [u64],
    ) -> Result<()> {
        any_field(r, object, field)
            .and_then(|is_set| note(r, field, is_set, seen))
            .and_then(|()| self.after(r))
            .map_err(|error| error.in_field(field.name))
    }

    /// Reads the value of a union's tag or of the overflow slot, if `key` is one of those.
    fn flatc_member(
        &mut self,
        r: &mut Reader<'_>,
        object: &mut Object<'_>,
        seen: &mut [u64],
        (key, at): (&[u8], u32),
    ) -> Result<bool> {
        let tagged = key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| self.find(name, r.style));
        if let Some(field) = tagged.filter(|field| union_of(field, r.style).is_some()) {
            if !r.input.eat_null() && self.half(r, field, true, seen)? {
                self.field(r, object, field, seen)?;
            }
            return Ok(true);
        }
        if !(r.is_flatc() && self.ty.has_overflow && key == OVERFLOW_NAME.as_bytes()) {
            return Ok(false);
        }
        let mut bytes = Vec::new();
        r.input.byte_array(Baseline, &mut bytes, false).map_err(|error| error.in_field(OVERFLOW_NAME))?;
        object.read_overflow(r, &bytes, seen).map_err(|error| error.unplaced().at(at))?;
        Ok(true)
    }

    fn unknown(&self, r: &mut Reader<'_>, key: &[u8], at: u32) -> Result<()> {
        let is_expected = match r.style {
            JsonStyle::Flatc => key == b"$schema" && r.levels + 1 == r.limits.levels(),
            _ => key == ANY_TYPE.as_bytes() && self.start == r.any_at,
        };
        if !is_expected {
            r.unknown(|| {
                let hint = suggest(key, self.ty.fields.iter().map(|field| field.json_name(r.style)));
                Error::unknown(format_args!(
                    "unknown key \"{}\": `{}` has no such field{hint}",
                    Excerpt(key),
                    self.ty.name
                ))
                .at(at)
            })?;
        }
        r.skip()
    }

    fn find(&self, key: &[u8], style: JsonStyle) -> Option<&'static Field> {
        let is_own = |field: &&Field| {
            field.json_name(style).as_bytes() == key && !(field.overflows && style == JsonStyle::Flatc)
        };
        let own = self.ty.fields.iter().find(is_own);
        let is_alias = |field: &&Field| {
            [field.name, field.json_name(JsonStyle::Proto)].iter().any(|name| name.as_bytes() == key)
        };
        own.or_else(|| self.ty.fields.iter().rev().find(is_alias).filter(|_| style != JsonStyle::Flatc))
    }

    /// Reads a struct that the `flatc` style gives as an array.
    fn as_array(&mut self, r: &mut Reader<'_>, object: &mut Object<'_>, seen: &mut [u64]) -> Result<()> {
        let (mut fields, mut separator) = (self.ty.fields.iter(), b'[');
        while r.input.next_element(core::mem::replace(&mut separator, b','))? {
            let field =
                fields.next().ok_or_else(|| r.input.unexpected("`]` after the struct's last member"))?;
            self.field(r, object, field, seen)?;
        }
        Ok(())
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
            _ if has(seen, field.index) => return Err(given_twice(field, at)),
            Some((.., was_tag)) if was_tag == is_tag => return Err(given_twice(field, at)),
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
fn union_of(field: &Field, style: JsonStyle) -> Option<&'static Type> {
    let child = field.child.filter(|_| style == JsonStyle::Flatc)?();
    matches!(child.form, Form::Union(_)).then_some(child)
}

#[cold]
pub fn given_twice(field: &Field, at: u32) -> Error {
    Error::invalid("the field is given twice").at(at).in_field(field.name)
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
        UnionTag::Member(member) => _ = any_field(r, union, member)?,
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
        Some(tag) => union.by_tag(tag as u64).filter(|_| union.tag().range().contains(&tag)),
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
