//! Finds the field of each key of an object, in any order and spelling.

use alloc::vec::Vec;

use super::read::Reader;
use super::{Keys, OVERFLOW_NAME, UNION_NONE, UNION_TAG_SUFFIX, key};
use crate::json::parse_integer;
use crate::simd::{Baseline, Isa};
use crate::spelling::suggest;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::visit::has;
use crate::well_known::text::ANY_TYPE;
use crate::{Error, Excerpt, JsonStyle, Result, json};

pub struct Members {
    ty: &'static Type,
    keys: &'static [Keys],
    start: u32,
    /// What comes before the next member.
    separator: u8,
    /// It is a struct that the `flatc` style gives as an array.
    is_array: bool,
    /// The position of the field that is likely to come next.
    expected: usize,
    /// The unions of which one key has come, with the position of its value, and whether that is the tag.
    halves: Vec<(&'static Field, u32, bool)>,
    /// Where to go on after a union's value that came before its tag.
    resume: Option<u32>,
}

pub enum Next {
    /// Its value comes next.
    Field(&'static Field),
    /// The bytes of the overflow slot, and where they were.
    Overflow(Vec<u8>, u32),
    End,
}

#[derive(Clone, Copy)]
pub enum UnionTag {
    None,
    Member(&'static Field),
    /// It is unknown, and unknown data is ignored.
    Ignored,
}

impl Members {
    /// For the object at `start`, of which a pass has read some members unless `is_first`.
    #[inline]
    pub fn new(
        r: &Reader<'_>,
        (ty, keys): (&'static Type, &'static [Keys]),
        start: u32,
        is_first: bool,
    ) -> Self {
        let is_array = is_first && ty.form == Form::Struct && r.is_flatc() && r.input.quick_peek() == b'[';
        let separator = if is_array {
            b'['
        } else if is_first {
            b'{'
        } else {
            b','
        };
        Self { ty, keys, start, separator, is_array, expected: 0, halves: Vec::new(), resume: None }
    }

    #[inline(always)]
    pub fn next<I: Isa>(isa: I, this: &mut Self, r: &mut Reader<'_>, seen: &[u64]) -> Result<Next> {
        if this.is_array {
            return this.next_in_array(r);
        }
        while r.input.next_member(core::mem::replace(&mut this.separator, b','))? {
            let at = r.input.position();
            let field = match this.expected_key(isa, r) {
                Some(field) => field,
                None => match this.any_key(r, seen)? {
                    Some(Next::Field(field)) if this.resume.is_none() && r.tags.is_none() => field,
                    Some(next) => return Ok(next),
                    None => continue,
                },
            };
            if has(seen, field.index) && !(r.is_flatc() && { r.input }.eat_null()) {
                return Err(given_twice(field, at));
            }
            this.expected = field.index as usize + 1;
            if r.is_flatc() && r.input.eat_null()
                || union_of(field, r.style).is_some() && !this.half(r, field, false, seen)?
            {
                continue;
            }
            return Ok(Next::Field(field));
        }
        this.end(r).map(|()| Next::End)
    }

    /// Takes the key of one of the next few fields, as indented text gives it.
    #[inline(always)]
    fn expected_key<I: Isa>(&self, isa: I, r: &mut Reader<'_>) -> Option<&'static Field> {
        let mut input = r.input;
        // The byte before the key stands in for the comma.
        input.seek(input.position() - 1);
        for field in self.ty.fields.iter().skip(self.expected).take(4).filter(|field| !field.overflows) {
            if input.quick_key(isa, key(self.keys, field, r.style), true) {
                r.input = input;
                return Some(field);
            }
        }
        None
    }

    /// Reads any key. Unless it is a field's own, it reads the value too.
    #[inline(never)]
    fn any_key(&mut self, r: &mut Reader<'_>, seen: &[u64]) -> Result<Option<Next>> {
        let (at, mut unescaped) = (r.input.position(), Vec::new());
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        if let Some(field) = self.find(key, r.style) {
            return Ok(Some(Next::Field(field)));
        }
        r.check_text_since(at)?;
        let tagged = key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| self.find(name, r.style));
        if let Some(field) = tagged.filter(|field| union_of(field, r.style).is_some()) {
            return Ok(
                (!r.input.eat_null() && self.half(r, field, true, seen)?).then_some(Next::Field(field))
            );
        }
        if r.is_flatc() && self.ty.has_overflow && key == OVERFLOW_NAME.as_bytes() {
            let mut bytes = Vec::new();
            r.input.byte_array(Baseline, &mut bytes, false).map_err(|error| error.in_field(OVERFLOW_NAME))?;
            return Ok(Some(Next::Overflow(bytes, at)));
        }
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
        r.skip().map(|()| None)
    }

    fn find(&self, key: &[u8], style: JsonStyle) -> Option<&'static Field> {
        let fields = self.ty.fields.iter().filter(|field| !(field.overflows && style == JsonStyle::Flatc));
        let own = fields.clone().find(|field| field.json_name(style).as_bytes() == key);
        let is_alias = |field: &&Field| {
            [field.name, field.json_name(JsonStyle::Proto)].iter().any(|name| name.as_bytes() == key)
        };
        own.or_else(|| fields.rev().find(is_alias).filter(|_| style != JsonStyle::Flatc))
    }

    fn next_in_array(&mut self, r: &mut Reader<'_>) -> Result<Next> {
        if !r.input.next_element(core::mem::replace(&mut self.separator, b','))? {
            return Ok(Next::End);
        }
        self.expected += 1;
        let field = self.ty.fields.get(self.expected - 1);
        field.map(Next::Field).ok_or_else(|| r.input.unexpected("`]` after the struct's last member"))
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
    #[inline]
    pub fn after(&mut self, r: &mut Reader<'_>) -> Result<()> {
        if r.tags.take().is_some_and(|tags| tags.len() > 0) {
            return Err(unequal_tags(r));
        }
        self.resume.take().into_iter().for_each(|position| r.input.seek(position));
        Ok(())
    }

    /// Checks the unions of which only one key has come. A tag without a value is NONE.
    fn end(&self, r: &Reader<'_>) -> Result<()> {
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
pub fn unequal_tags(r: &Reader<'_>) -> Error {
    Error::invalid("the union's types and values differ in number").at(r.input.position())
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
