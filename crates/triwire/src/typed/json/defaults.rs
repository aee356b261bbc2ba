//! The option `defaults`. It adds the absent fields to an object that has been written, so that the code for each
//! field need not know of it.

use super::write::{Before, Writer};
use super::write_kinds::{general_enum, scalar};
use super::{Keys, key};
use crate::internal::json::layout::marks;
use crate::internal::rules::{Bare, Scalar, UNION_NONE};
use crate::internal::simd::Baseline;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::number::{Enum, Number};
use crate::{JsonStyle, Result};

/// What is printed for a field that is absent.
#[derive(Clone, Copy)]
pub enum Blank {
    Nothing,
    /// The field's default, in any style.
    Number(Scalar, Option<&'static Enum>),
    // These are for the styles other than `flatc`.
    Text,
    List,
    Map,
    // These are for the `flatc` style.
    Null,
    NoMember,
}

impl Blank {
    pub const fn number<N: Number>() -> Self {
        Self::Number(N::SCALAR, N::ENUM)
    }
}

pub(crate) type FillIn = fn(&mut Writer<'_>, usize, &Type, &'static [Keys], &[Blank]) -> Result<()>;

/// Completes the members of a `ty` that were written from `start`, each after its comma.
pub(crate) fn fill_in(
    w: &mut Writer<'_>,
    start: usize,
    ty: &Type,
    keys: &'static [Keys],
    blanks: &[Blank],
) -> Result<()> {
    if (ty.form, w.style) == (Form::Bare(Bare::Open), JsonStyle::Plain) {
        return Ok(());
    }
    let text = w.out.out.written()[start..].to_vec();
    let mut members = &text[..];
    w.out.out.truncate(start);
    for (field, &blank) in ty.fields.iter().zip(blanks) {
        let (at, prepared) = (w.out.open(), key(keys, field, w.style));
        let has_tags = w.style == JsonStyle::Flatc && field.child.is_some_and(|child| child().is_union());
        if has_tags {
            w.key_of_tags(field)
        } else if prepared.is_none() {
            w.key_of(field)
        } else {
            w.lead(Before::Key(prepared))
        }
        if members.starts_with(&w.out.out.written()[at..]) {
            let first = member_len(members);
            let (own, rest) =
                members.split_at(first + if has_tags { member_len(&members[first..]) } else { 0 });
            w.out.out.truncate(at);
            w.out.out.put_slice(own);
            members = rest;
        } else if !write_blank(w, field, blank) {
            w.out.out.truncate(at);
        }
    }
    w.out.out.put_slice(members);
    w.limits.check_size(w.out.out.len()).map(drop)
}

/// The length of the first of these members, with the comma before it.
fn member_len(members: &[u8]) -> usize {
    let mut depth = 0;
    for at in marks(members).skip(1) {
        match members[at] {
            b',' if depth == 0 => return at,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    members.len()
}

/// Says whether the style has a value for the field.
fn write_blank(w: &mut Writer<'_>, field: &Field, blank: Blank) -> bool {
    match (blank, w.style == JsonStyle::Flatc) {
        (_, true) if field.overflows => return false,
        (Blank::Number(number, None), _) => scalar(Baseline, w, Before::Nothing, number, field.word),
        (Blank::Number(number, Some(values)), _) => general_enum(w, values, number, field.word),
        (Blank::Text, false) => w.out.text(""),
        (Blank::List, false) => w.out.out.put(*b"[]"),
        (Blank::Map, false) => w.out.out.put(*b"{}"),
        (Blank::Null, true) => w.out.value().null(),
        (Blank::NoMember, true) => w.out.text(UNION_NONE),
        _ => return false,
    }
    true
}
