//! Reads the members of an object into the fields of a message.

use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess};

use super::capture::Key;
use super::read::Reader;
use crate::JsonStyle;
use crate::internal::rules::json::keys;
use crate::typed::describe::{Field, Type};
use crate::typed::json;
use crate::typed::kinds::Kind;
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{self, Bits, Message, OneField, Place, visit_one};

/// Reads a value into the field at `index`, and says whether that has set it.
#[inline(always)]
pub fn read_field<'de, M: Message, D: Deserializer<'de>>(
    message: &mut M,
    index: u32,
    input: D,
    r: &mut Reader<'_>,
) -> Result<bool, D::Error> {
    let mut v = IntoField { input: Some(input), r, result: Ok(false), lifetime: PhantomData };
    visit_one(message, index, &mut v);
    v.result
}

struct IntoField<'r, 'o, 'de, D: Deserializer<'de>> {
    input: Option<D>,
    r: &'r mut Reader<'o>,
    result: Result<bool, D::Error>,
    lifetime: PhantomData<&'de ()>,
}

impl<'de, D: Deserializer<'de>> OneField for IntoField<'_, '_, 'de, D> {
    #[inline]
    fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, place: impl Place<T>) {
        if let Some(input) = self.input.take() {
            self.result = K::read_into(place, input, self.r);
        }
    }
}

/// Reads the members of an object, and says whether any has set its field.
pub fn read_object<'de, M: Message, A: MapAccess<'de>>(
    message: &mut M,
    mut map: A,
    r: &mut Reader<'_>,
) -> Result<bool, A::Error> {
    r.descend()?;
    let (outer, ty, mut next) = (r.field, M::TYPE.shared(), 0);
    let (mut given, mut set) = (M::Bits::NONE, M::Bits::NONE);
    while let Some(found) = map.next_key_seed(Key(|key: &str| find(ty, key, next, r)))? {
        let Some(field) = found.map_err(|error| r.fail(error))? else {
            map.next_value::<IgnoredAny>()?;
            continue;
        };
        (r.field, next) = (field, field.index as usize + 1);
        if given.has(field.index) {
            return Err(r.fail(keys::given_twice()));
        }
        given.insert(field.index);
        let is_set = if field.oneof != 0 && set.has(field.oneof) {
            second_member::<M, A>(&mut map, r)?
        } else {
            map.next_value_seed(Member { message, r })?
        };
        if is_set {
            set.insert(field.index);
            visit::claim_oneof(field, set.as_mut()).map_err(|error| r.fail(error))?;
        }
        r.field = outer;
    }
    if !M::TYPE.is_satisfied_by(set.as_ref()) {
        visit::check_required(ty, set.as_ref(), 0, Field::is_demanded).map_err(|error| r.fail(error))?;
    }
    r.levels += 1;
    Ok(set.as_ref().iter().any(|&bits| bits != 0))
}

/// Reads another member of a oneof aside, since `null` or an ignored value must leave the first as it is.
#[cold]
#[inline(never)]
fn second_member<'de, M: Message, A: MapAccess<'de>>(
    map: &mut A,
    r: &mut Reader<'_>,
) -> Result<bool, A::Error> {
    with_place(|place| map.next_value_seed(Member::<M> { message: stack::fill(place), r }))
}

/// The field that has `key`, or `None` if that is unknown and ignored. Keys mostly come in order, from `next` on.
#[inline]
fn find(
    ty: &'static Type,
    key: &str,
    next: usize,
    r: &mut Reader<'_>,
) -> crate::Result<Option<&'static Field>> {
    r.size += key.len() as u64 + 4;
    let has_key = |field: &&Field| field.has_key(JsonStyle::Proto, key.as_bytes());
    let found = ty.fields[next..].iter().find(has_key);
    match found.or_else(|| json::find(ty, key.as_bytes(), JsonStyle::Proto)) {
        None if !r.options.ignore_unknown => {
            Err(json::unknown_key(ty, (key.as_bytes(), 0), JsonStyle::Proto))
        }
        found => Ok(found),
    }
}

/// The value of the reader's field.
struct Member<'m, 'o, M> {
    message: &'m mut M,
    r: &'m mut Reader<'o>,
}

impl<'de, M: Message> DeserializeSeed<'de> for Member<'_, '_, M> {
    type Value = bool;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        self.r.null_unsets = true;
        read_field(self.message, self.r.field.index, input, self.r)
    }
}
