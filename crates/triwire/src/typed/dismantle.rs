//! Drops a value of any depth.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem;

use super::describe::Field;
use super::kinds::{Array, Boxed, Bytes, Composite, Kind, List, Map, Numeric, Text};
use super::visit::{Message, Place, VisitorMut};

/// Drops a generated message, however deep it is.
///
/// Rust's own drop recurses, which is safe for whatever a reader has made. A value that a program has
/// nested many thousands of levels deep can overflow the stack, and this takes it apart in a loop.
///
/// ```
/// use triwire::well_known::{ListValue, Value, value::Kind};
///
/// let deep = (0..100_000).fold(Value::default(), |inner, _| {
///     let list = ListValue { values: vec![inner], ..Default::default() };
///     Value { kind: Some(Kind::ListValue(list)), ..Default::default() }
/// });
/// triwire::dismantle(deep);
/// ```
pub fn dismantle(mut message: impl Message) {
    let mut pile = Pile(Vec::new());
    message.visit_mut(&mut pile);
    while let Some(part) = pile.0.pop() {
        part(&mut pile);
    }
}

/// The parts that are still to be dropped. Each is a closure that moves its own parts to the pile, and drops the rest.
pub struct Pile(Vec<Part>);

type Part = Box<dyn FnOnce(&mut Pile)>;

impl Pile {
    fn add<K: Detach<T>, T>(&mut self, values: impl Iterator<Item = T> + 'static) {
        self.0.push(Box::new(|pile| values.for_each(|mut value| K::detach(&mut value, pile))));
    }
}

impl VisitorMut for Pile {
    fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, mut place: impl Place<T>) {
        if let Some(value) = place.get() {
            K::detach(value, self);
        }
    }
}

pub trait Detach<T> {
    /// Moves the values through which a type can contain itself to the pile.
    fn detach(_: &mut T, _: &mut Pile) {}
}

impl<const E: u8, T> Detach<T> for Numeric<E> {}
impl<T> Detach<T> for Text {}
impl<C, T> Detach<T> for Bytes<C> {}
impl<K, T> Detach<T> for Array<K> {}

impl<const FORM: u8, M: Message> Detach<M> for Composite<FORM> {
    fn detach(message: &mut M, pile: &mut Pile) {
        message.visit_mut(pile);
    }
}

impl<K: Detach<T>, T: Default + 'static> Detach<Box<T>> for Boxed<K> {
    fn detach(value: &mut Box<T>, pile: &mut Pile) {
        pile.add::<K, T>([mem::take(&mut **value)].into_iter());
    }
}

impl<K: Detach<T>, T: 'static> Detach<Vec<T>> for List<K> {
    fn detach(values: &mut Vec<T>, pile: &mut Pile) {
        pile.add::<K, T>(mem::take(values).into_iter());
    }
}

impl<KK, VK: Detach<V>, K: 'static, V: 'static> Detach<BTreeMap<K, V>> for Map<KK, VK> {
    fn detach(map: &mut BTreeMap<K, V>, pile: &mut Pile) {
        pile.add::<VK, V>(mem::take(map).into_values());
    }
}
