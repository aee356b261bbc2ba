//! Copies a view into an owned message.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::kinds::OwnedStr;
use super::number::Number;
use crate::UnknownFields;

/// A part of a view, whose owned form is `T`. Generated code implements it for views, field by field.
pub trait Own<T> {
    fn own(&self) -> T;
}

impl<N: Number> Own<N> for N {
    #[inline(always)]
    fn own(&self) -> N {
        *self
    }
}

impl<S: OwnedStr> Own<S> for &str {
    #[inline]
    fn own(&self) -> S {
        let mut text = S::default();
        text.assign_str(self);
        text
    }
}

impl<V: Own<T>, T> Own<Option<T>> for Option<V> {
    #[inline]
    fn own(&self) -> Option<T> {
        self.as_ref().map(V::own)
    }
}

impl<V: Own<T>, T> Own<Box<T>> for &V {
    #[inline]
    fn own(&self) -> Box<T> {
        Box::new(V::own(self))
    }
}

impl<V: Own<T>, T> Own<Vec<T>> for &[V] {
    #[inline]
    fn own(&self) -> Vec<T> {
        self.iter().map(V::own).collect()
    }
}

/// The last entry of a key wins, as it does when Protobuf is read.
impl<KV: Own<K>, VV: Own<V>, K: Ord, V> Own<BTreeMap<K, V>> for &[(KV, VV)] {
    fn own(&self) -> BTreeMap<K, V> {
        let mut map = BTreeMap::new();
        map.extend(self.iter().map(|(key, value)| (key.own(), value.own())));
        map
    }
}

impl Own<UnknownFields> for &[u8] {
    #[inline]
    fn own(&self) -> UnknownFields {
        let mut unknown = UnknownFields::new();
        if !self.is_empty() {
            unknown.extend(self);
        }
        unknown
    }
}

#[cfg(feature = "bytes")]
impl Own<bytes::Bytes> for &[u8] {
    #[inline]
    fn own(&self) -> bytes::Bytes {
        bytes::Bytes::copy_from_slice(self)
    }
}
