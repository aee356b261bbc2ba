//! The entries of a map, which are messages of a key and a value.

use core::marker::PhantomData;

use super::describe::{Field, Form, Type};
use super::json::Slot;
use super::kinds::Kind;
use super::visit::{Message, Place, Plain, Visitor, VisitorMut};
use crate::{Error, Result};

const FIELDS: &[Field] = &[Field::new(0, "key", 1).key(), Field::new(1, "value", 2).map_value()];

pub(crate) const KEY: &Field = &FIELDS[0];
pub(crate) const VALUE: &Field = &FIELDS[1];
pub(crate) const ENTRY: &Type = &Type::new("map entry", FIELDS).form(Form::MapEntry);

/// An entry of a map whose keys and values have the kinds `KK` and `VK`.
pub(crate) struct Entry<KK, VK, K, V> {
    pub key: K,
    pub value: V,
    /// Whether a reader has set the value.
    pub has_value: bool,
    kinds: PhantomData<(KK, VK)>,
}

impl<KK, VK, K, V> Entry<KK, VK, K, V> {
    /// An absent value is its default, which is an error if the values of `map` have a required field.
    pub fn check_value(&self, map: &Field) -> Result<()> {
        let ty = map.child.filter(|_| !self.has_value);
        ty.map_or(Ok(()), |ty| {
            ty().fields
                .iter()
                .find(|field| field.required)
                .map_or(Ok(()), |field| Err(Error::missing(field.name).in_field(VALUE.name)))
        })
    }
}

/// The place of an entry's value, which notes whether the value was set.
struct Noting<'e, V>(&'e mut V, &'e mut bool);

impl<V> Place<V> for Noting<'_, V> {
    fn get(&mut self) -> Option<&mut V> {
        self.1.then_some(self.0)
    }

    fn set(&mut self, value: V) {
        (*self.0, *self.1) = (value, true);
    }

    fn clear(self, _: impl FnOnce(&mut V)) {}
}

impl<KK, VK, K: Default, V: Default> Default for Entry<KK, VK, K, V> {
    fn default() -> Self {
        Self { key: K::default(), value: V::default(), has_value: false, kinds: PhantomData }
    }
}

impl<KK, VK, K, V> Message for Entry<KK, VK, K, V>
where
    KK: Kind<K> + 'static,
    VK: Kind<V> + 'static,
    K: Default + 'static,
    V: Default + 'static,
{
    const TYPE: &'static Type = ENTRY;
    // Both fields go through the visitor, so that reading the value is noted.
    const SLOTS: &'static [Slot<Self>] = &[Slot::MEMBER, Slot::MEMBER];
    type Bits = [u64; 1];

    #[inline(always)]
    fn visit(&self, v: &mut impl Visitor) {
        v.visit::<KK, K>(KEY, Some(&self.key), true);
        v.visit::<VK, V>(VALUE, Some(&self.value), true);
    }

    #[inline(always)]
    fn visit_mut(&mut self, v: &mut impl VisitorMut) {
        v.visit::<KK, K>(KEY, Plain(&mut self.key));
        v.visit::<VK, V>(VALUE, Noting(&mut self.value, &mut self.has_value));
    }
}
