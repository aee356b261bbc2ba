//! Unions in the `flatc` style, where a union `x` has its tag under the key `x_type`. Either key may come first.

use alloc::vec::Vec;

use super::keys;
use crate::internal::json::walk::Walk;
use crate::internal::json::{Reader, Writer, parse_integer};
use crate::internal::rules::spelling::suggest;
use crate::internal::rules::{Scalar, UNION_NONE, UNION_TAG_SUFFIX};
use crate::{Error, Excerpt, Result};

/// What the rules need to know of a union. A member is identified by its position.
pub trait UnionType {
    fn full_name(&self) -> &str;

    fn tag_type(&self) -> Scalar;

    fn member_names(&self) -> impl Iterator<Item = &str>;

    fn member_named(&self, name: &[u8]) -> Option<u32>;

    fn member_tagged(&self, tag: u64) -> Option<u32>;
}

/// A field that holds a union, or a vector of them.
pub struct UnionField<'a, U> {
    pub name: &'a str,
    pub is_repeated: bool,
    pub ty: U,
}

#[derive(Clone, Copy)]
pub enum UnionTag {
    None,
    Member(u32),
    /// The member is unknown, and unknown data is ignored.
    Ignored,
}

/// Which of a union's two keys is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Tag,
    Value,
}

/// The keys of unions that one object has given so far.
#[derive(Default)]
pub struct UnionKeys {
    /// Most objects have at most one union, and so allocate nothing.
    first: Option<Given>,
    others: Vec<Given>,
}

/// Where the text has the tag and the value of the field at `index`.
struct Given {
    index: u32,
    tag_at: Option<u32>,
    value_at: Option<u32>,
}

impl UnionKeys {
    /// Notes the `part` that comes next, of the field at `index`. If it is the first, this passes over it. If it is
    /// the second, `read` is called with the reader at the value, and with another reader at the tag, and must take
    /// both. Returns whether `read` has set the field.
    pub fn read<'a, R: core::ops::DerefMut<Target = Walk<'a>>>(
        &mut self,
        r: &mut R,
        index: u32,
        part: Part,
        read: impl FnOnce(&mut R, &mut Reader<'a>) -> Result<bool>,
    ) -> Result<bool> {
        let (at, given) = (r.input.position(), self.entry(index));
        if if part == Part::Tag { &mut given.tag_at } else { &mut given.value_at }.replace(at).is_some() {
            return Err(keys::given_twice().at(at));
        }
        let (Some(tag_at), Some(value_at)) = (given.tag_at, given.value_at) else {
            return r.skip_for_now().map(|()| false);
        };
        let mut tags = r.input;
        tags.seek(tag_at);
        r.input.seek(value_at);
        let is_set = read(r, &mut tags)?;
        if part == Part::Tag {
            r.input.seek(tags.position());
        }
        Ok(is_set)
    }

    fn entry(&mut self, index: u32) -> &mut Given {
        let new = || Given { index, tag_at: None, value_at: None };
        let first = self.first.get_or_insert_with(new);
        if first.index == index {
            return first;
        }
        let position = self.others.iter().position(|given| given.index == index).unwrap_or_else(|| {
            self.others.push(new());
            self.others.len() - 1
        });
        &mut self.others[position]
    }

    /// Checks the unions that have only one of their keys when the object ends. A single tag without a value is NONE.
    pub fn check_lone_keys<'f, U: UnionType>(
        &self,
        walk: &Walk<'_>,
        field_at: impl Fn(u32) -> UnionField<'f, U>,
    ) -> Result<()> {
        for given in self.first.iter().chain(&self.others) {
            let ((Some(at), None) | (None, Some(at))) = (given.tag_at, given.value_at) else { continue };
            let (field, mut tags) = (field_at(given.index), walk.input);
            let lacks = |suffix| {
                Error::invalid(format_args!("the union lacks its key \"{}{suffix}\"", field.name)).at(at)
            };
            tags.seek(at);
            let checked = if given.tag_at.is_none() {
                Err(lacks(UNION_TAG_SUFFIX))
            } else if field.is_repeated {
                tags.next_element(b'[').and_then(|has_tags| if has_tags { Err(lacks("")) } else { Ok(()) })
            } else {
                read_tag(&mut tags, &field.ty, walk.ignore_unknown).map(drop)
            };
            checked.map_err(|error| error.in_field(field.name))?;
        }
        Ok(())
    }
}

/// Reads a member's name, which the union's own may precede, or its number.
pub fn read_tag(input: &mut Reader<'_>, union: &impl UnionType, ignore_unknown: bool) -> Result<UnionTag> {
    input.peek();
    let (at, text) = (input.position(), input.scalar_text("the name of a union's member")?);
    let name = text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let member = match parse_integer(&text, true) {
        Some(0) => return Ok(UnionTag::None),
        None if name == UNION_NONE.as_bytes() => return Ok(UnionTag::None),
        Some(tag) if union.tag_type().range().is_some_and(|range| range.contains(&tag)) => {
            union.member_tagged(tag as u64)
        }
        Some(_) => None,
        None => union.member_named(name),
    };
    match member {
        Some(member) => Ok(UnionTag::Member(member)),
        None if ignore_unknown => Ok(UnionTag::Ignored),
        None => {
            let (hint, text, union) =
                (suggest(&text, union.member_names()), Excerpt(&text), union.full_name());
            let cause = format_args!("unknown union type \"{text}\": `{union}` has no such member{hint}");
            Err(Error::unknown(cause).at(at))
        }
    }
}

impl UnionTag {
    /// The member whose value comes next. If there is none, this takes what stands in its place.
    pub fn member(self, walk: &mut Walk<'_>) -> Result<Option<u32>> {
        let is_null = { walk.input }.eat_null();
        walk.input.peek();
        match self {
            Self::Member(_) if is_null => Err(walk.input.wrong_type("the value of the union")),
            Self::Member(member) => Ok(Some(member)),
            Self::None if walk.input.eat_null() => Ok(None),
            Self::None => Err(walk.input.wrong_type("null, as the union's type is NONE")),
            Self::Ignored => walk.skip_for_now().map(|()| None),
        }
    }
}

/// The error for a vector of unions whose two arrays differ in length.
#[cold]
pub fn unequal_lengths(input: &Reader<'_>) -> Error {
    Error::invalid("the union's types and values differ in number").at(input.position())
}

/// Writes the key for the tag of the union `name`.
pub fn write_tag_key(out: &mut Writer<'_>, name: &str) {
    out.key(&[name, UNION_TAG_SUFFIX].concat());
}
