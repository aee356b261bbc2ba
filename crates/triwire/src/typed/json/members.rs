//! The members of an object that its inner loop does not read: those of oneofs, and what only the `flatc` style has.

use alloc::string::String;
use alloc::vec::Vec;

use super::read::Reader;
use super::read_fields::general_field;
use super::slots::Object;
use crate::internal::json;
use crate::internal::json::walk::Key;
use crate::internal::mem::bits::insert;
use crate::internal::rules::json::unions::{
    Part, UnionField, UnionKeys, UnionTag, read_tag, unequal_lengths,
};
use crate::internal::rules::json::{flatc, keys};
use crate::internal::rules::{OVERFLOW_NAME, UNION_TAG_SUFFIX};
use crate::internal::simd::Baseline;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::visit::claim_oneof;
use crate::{Error, JsonStyle, Result};

/// The field that has `key`. The styles other than `flatc` also take its name, and its name in lowerCamel.
pub fn find(ty: &Type, key: &[u8], style: JsonStyle) -> Option<&'static Field> {
    let is_own =
        |field: &&Field| field.has_key(style, key) && !(field.overflows && style == JsonStyle::Flatc);
    let own = ty.fields.iter().find(is_own);
    let is_alias = |field: &&Field| field.name.as_bytes() == key || field.has_key(JsonStyle::Proto, key);
    own.or_else(|| ty.fields.iter().rev().find(is_alias).filter(|_| style != JsonStyle::Flatc))
}

/// Fails unless a key that `ty` lacks is expected in the object at `start`.
pub fn check_unknown(r: &Reader<'_>, ty: &Type, key: Key<'_>, start: u32) -> Result<()> {
    let (is_root, is_inside) = (r.levels + 1 == r.limits.levels(), start == r.inner_root_at);
    if (is_root || is_inside) && keys::is_allowed_at_root(key.0, r.style, is_inside) {
        return Ok(());
    }
    Err(unknown_key(ty, key, r.style))
}

#[cold]
pub fn unknown_key(ty: &Type, key: Key<'_>, style: JsonStyle) -> Error {
    let known: Vec<String> =
        ty.fields.iter().map(|field| field.json_key(style, &mut [0; _]).into()).collect();
    keys::unknown(key, ty.name, known.iter().map(String::as_str))
}

/// Reads the value after the key of `field`, and says whether that has set it.
pub fn read_member(
    r: &mut Reader<'_>,
    object: &mut Object<'_>,
    field: &'static Field,
    (seen, unions): (&mut [u64], &mut UnionKeys),
) -> Result<bool> {
    let read = match union_of(field, r.style) {
        Some(_) => read_union_part(r, object, field, Part::Value, (seen, unions)),
        None => read_field(r, object, field, seen),
    };
    read.map_err(|error| error.in_field(field.name))
}

fn read_field(
    r: &mut Reader<'_>,
    object: &mut Object<'_>,
    field: &'static Field,
    seen: &mut [u64],
) -> Result<bool> {
    r.input.peek();
    let (at, is_set) = (r.input.position(), general_field(r, object, field)?);
    if is_set {
        insert(seen, field.index);
        claim_oneof(field, seen).map_err(|error| error.at(at))?;
    }
    Ok(is_set)
}

/// Reads the value of a union's tag or of the overflow slot, if `key` is one of those.
pub fn read_flatc_member(
    r: &mut Reader<'_>,
    object: &mut Object<'_>,
    (key, at): Key<'_>,
    (seen, unions): (&mut [u64], &mut UnionKeys),
) -> Result<bool> {
    let tagged =
        key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| find(object.ty(), name, r.style));
    if let Some(field) = tagged.filter(|field| union_of(field, r.style).is_some()) {
        if !r.input.eat_null() {
            let read = read_union_part(r, object, field, Part::Tag, (seen, unions));
            read.map_err(|error| error.in_field(field.name))?;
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
pub fn read_struct_array(r: &mut Reader<'_>, object: &mut Object<'_>, seen: &mut [u64]) -> Result<bool> {
    if !(object.ty().form == Form::Struct && r.is_flatc() && r.input.peek() == b'[') {
        return Ok(false);
    }
    flatc::read_struct_array(r, object.ty().fields.iter(), |r, field| {
        read_field(r, object, field, seen).map(drop).map_err(|error| error.in_field(field.name))
    })?;
    Ok(true)
}

/// The type of `field`, if it is a union whose tag has a key of its own.
#[inline(always)]
pub fn union_of(field: &Field, style: JsonStyle) -> Option<&'static Type> {
    let child = field.child.filter(|_| style == JsonStyle::Flatc)?();
    matches!(child.form, Form::Union(_)).then_some(child)
}

fn union_field(field: &Field) -> UnionField<'static, &'static Type> {
    let ty = union_of(field, JsonStyle::Flatc).expect("only a union has a tag");
    UnionField { name: field.name, is_repeated: field.is_repeated(), ty }
}

/// Once both parts of a union have come, this leaves its tags in the reader and reads it like any other field.
#[inline(never)]
fn read_union_part(
    r: &mut Reader<'_>,
    object: &mut Object<'_>,
    field: &'static Field,
    part: Part,
    (seen, unions): (&mut [u64], &mut UnionKeys),
) -> Result<bool> {
    unions.read(r, field.index, part, |r, tags| {
        r.tags = Some(read_tags(tags, &union_field(field), r.ignore_unknown)?.into_iter());
        let is_set = read_field(r, object, field, seen)?;
        match r.tags.take() {
            Some(left) if left.len() > 0 => Err(unequal_lengths(&r.input)),
            _ => Ok(is_set),
        }
    })
}

fn read_tags(
    input: &mut json::Reader<'_>,
    field: &UnionField<'_, &Type>,
    ignore_unknown: bool,
) -> Result<Vec<UnionTag>> {
    if !field.is_repeated {
        return Ok([read_tag(input, &field.ty, ignore_unknown)?].into());
    }
    let (mut tags, mut separator) = (Vec::new(), b'[');
    while input.next_element(core::mem::replace(&mut separator, b','))? {
        tags.push(read_tag(input, &field.ty, ignore_unknown).map_err(|error| error.in_element(tags.len()))?);
    }
    Ok(tags)
}

/// Reads the value of a union whose tag the reader holds. Here a union is not an object, so it takes no level.
pub fn read_tagged(r: &mut Reader<'_>, union: &mut Object<'_>) -> Result<()> {
    let (mut tags, members) = (r.tags.take(), union.ty().fields);
    let tag = tags.as_mut().and_then(Iterator::next).ok_or_else(|| unequal_lengths(&r.input))?;
    match tag.member(r)? {
        Some(member) => _ = general_field(r, union, &members[member as usize])?,
        // The slot after those of the members stands for the whole union.
        None => union.clear(members.len() as u32),
    }
    r.tags = tags;
    Ok(())
}

/// Checks the unions of an object that has ended.
pub fn check_unions(r: &Reader<'_>, ty: &Type, unions: &UnionKeys) -> Result<()> {
    unions.check_lone_keys(r, |index| union_field(&ty.fields[index as usize]))
}
