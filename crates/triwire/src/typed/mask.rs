//! Copies the fields that the paths of a FieldMask name from one message to another.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;

use super::describe::Field;
use super::kinds::{Array, Boxed, Bytes, Composite, Kind, List, Map, Numeric, Text};
use super::stack::{self, aside, with_place};
use super::visit::{Message, Mode, OneField, Place, Visitor, open_box, visit_one};
use crate::internal::rules::spelling::suggest;
use crate::{Error, Excerpt, Result};

/// A value that is copied whole. The visitors of the two messages meet a field one after the other, so its value passes
/// between them as an `Any`.
pub trait Whole<T> {
    fn erase(value: &T) -> &dyn Any;

    fn recover(value: &dyn Any) -> &T;

    fn copy(place: &mut impl Place<T>, value: &T);
}

impl<K, T: Clone + 'static> Whole<T> for K {
    fn erase(value: &T) -> &dyn Any {
        value
    }

    fn recover(value: &dyn Any) -> &T {
        value.downcast_ref().expect("both messages have the same type")
    }

    fn copy(place: &mut impl Place<T>, value: &T) {
        aside::<T, _>(|| place.set(value.clone()));
    }
}

/// A kind of field that a path may lead into.
pub trait Within<T> {
    /// Fails unless `path` names a field within such a value.
    fn check(_path: &str) -> Result<()> {
        Err(Error::invalid("a path can go on only within a single message"))
    }

    /// Copies what `path` names within `source`, or if there is none, clears it.
    fn copy_within(_target: &mut T, _source: Option<&T>, _path: &str) {}

    /// Gives an unset field its default.
    fn open(_: &mut impl Place<T>) {}
}

impl<const E: u8, T> Within<T> for Numeric<E> {}
impl<T> Within<T> for Text {}
impl<C, T> Within<T> for Bytes<C> {}
impl<K, T> Within<T> for Array<K> {}
impl<K, T> Within<Vec<T>> for List<K> {}
impl<KK, VK, K, V> Within<BTreeMap<K, V>> for Map<KK, VK> {}

impl<const FORM: u8, M: Message> Within<M> for Composite<FORM> {
    fn check(path: &str) -> Result<()> {
        check::<M>(path)
    }

    fn copy_within(target: &mut M, source: Option<&M>, path: &str) {
        copy(target, source, path);
    }

    fn open(place: &mut impl Place<M>) {
        place.open(Mode::Fresh);
    }
}

impl<K: Within<T>, T: Default> Within<Box<T>> for Boxed<K> {
    fn check(path: &str) -> Result<()> {
        K::check(path)
    }

    fn copy_within(target: &mut Box<T>, source: Option<&Box<T>>, path: &str) {
        K::copy_within(target, source.map(|source| &**source), path);
    }

    fn open(place: &mut impl Place<Box<T>>) {
        open_box(place, Mode::Fresh);
    }
}

/// The field that `path` starts with, and the rest of the path.
fn split<M: Message>(path: &str) -> Result<(&'static Field, Option<&str>)> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let field = M::TYPE.fields.iter().find(|field| field.name == name).ok_or_else(|| {
        let hint = suggest(name.as_bytes(), M::TYPE.fields.iter().map(|field| field.name));
        Error::unknown(format_args!("`{}` has no field \"{}\"{hint}", M::TYPE.name, Excerpt(name.as_bytes())))
    })?;
    Ok((field, rest))
}

/// Fails unless `path` names a field within an `M`.
pub(crate) fn check<M: Message>(path: &str) -> Result<()> {
    struct Find(fn(&str) -> Result<()>);
    impl OneField for Find {
        fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, _: impl Place<T>) {
            self.0 = <K as Within<T>>::check;
        }
    }
    let (field, Some(rest)) = split::<M>(path)? else { return Ok(()) };
    let mut found = Find(|_| Ok(()));
    with_place(|place| visit_one(stack::fill::<M>(place), field.index, &mut found));
    found.0(rest).map_err(|error| error.in_field(field.name))
}

/// Makes what `path` names in `target` equal to that in `source`. The path must have passed [`check`].
pub(crate) fn copy<M: Message>(target: &mut M, source: Option<&M>, path: &str) {
    let Ok((field, rest)) = split::<M>(path) else { return };
    let mut write = |value: Option<&dyn Any>| visit_one(target, field.index, &mut Target { value, rest });
    match source {
        Some(source) => source.visit(&mut Source { index: field.index, write: &mut write }),
        None => write(None),
    }
}

struct Source<'w> {
    index: u32,
    write: &'w mut dyn FnMut(Option<&dyn Any>),
}

impl Visitor for Source<'_> {
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, _: bool) {
        if field.index == self.index {
            (self.write)(value.map(K::erase));
        }
    }
}

struct Target<'s> {
    value: Option<&'s dyn Any>,
    rest: Option<&'s str>,
}

impl OneField for Target<'_> {
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) {
        match (self.value.map(K::recover), self.rest) {
            (Some(value), None) => <K as Whole<T>>::copy(&mut place, value),
            (None, None) => place.clear(|value| K::reset(field, value)),
            (source, Some(rest)) => {
                if source.is_some() {
                    <K as Within<T>>::open(&mut place);
                }
                if let Some(target) = place.get() {
                    K::copy_within(target, source, rest);
                }
            }
        }
    }
}
