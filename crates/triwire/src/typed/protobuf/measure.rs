//! Counts the bytes that the writer would write.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::number_wire_type;
use super::write::{Encode, Unknown, ViewWriter, Write, to_bytes};
use crate::Limits;
use crate::in_place::Byte;
use crate::internal::protobuf::{message_set, wire};
use crate::typed::describe::{Field, Form};
use crate::typed::entry::{KEY, VALUE};
use crate::typed::kinds::{AnyStr, Array, Boxed, Bytes, Composite, List, Map, Numeric, Text, is_written};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::unknown::Entry;

pub trait Measure<T> {
    /// The length of the value with the tag of `field`.
    fn len(field: &Field, value: &T, levels: u32) -> usize;

    /// The length of a repeated field that has at least one element.
    #[inline(always)]
    fn len_of_all(field: &Field, values: &[T], levels: u32) -> usize {
        values.iter().map(|value| Self::len(field, value, levels)).sum()
    }
}

/// No more levels are counted, so that a program's own deep value cannot overflow the stack. Writing it fails long before.
const DEEPEST: u32 = 1000;

#[inline(always)]
pub(crate) fn encoded_len<M: Encode>(message: &M) -> usize {
    message_len(message, DEEPEST)
}

#[inline]
fn message_len<M: Encode>(message: &M, levels: u32) -> usize {
    let Some(levels) = levels.checked_sub(1) else { return 0 };
    let unknown = message.unknown_bytes();
    if !unknown.is_empty() && has_notes(unknown) {
        // Only the writer knows where such data goes.
        return to_bytes(message, &Limits::new(), levels, Unknown::Keep).map_or(0, |bytes| bytes.len());
    }
    let mut sum = Sum {
        len: unknown.len(),
        levels,
        has_items: const { matches!(M::DESCRIPTION.form, Form::MessageSet) },
    };
    message.write_fields(&mut sum);
    sum.len
}

/// Whether the unknown data has more than plain Protobuf fields.
#[cold]
fn has_notes(unknown: &[u8]) -> bool {
    let mut has_notes = false;
    let walked = Entry::each(unknown, |entry| {
        has_notes |= !matches!(entry, Entry::Field(_));
        Ok(())
    });
    has_notes || walked.is_err()
}

struct Sum {
    len: usize,
    levels: u32,
    /// Whether each field is the item of a MessageSet.
    has_items: bool,
}

impl ViewWriter for Sum {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        self.len += match value.filter(|value| is_written::<K, T>(field, value, implicit)) {
            None => 0,
            // An item has a tag at its start, before its number and at its end.
            Some(value) if self.has_items => {
                let message = const { &Field::new(0, "message", message_set::MESSAGE_FIELD) };
                3 + varint(field.number.into()) + K::len(message, value, self.levels)
            }
            Some(value) => K::len(field, value, self.levels),
        };
    }
}

#[inline(always)]
fn varint(value: u64) -> usize {
    // This divides by seven, for as many bits as there can be.
    ((value | 1).ilog2() as usize * 9 + 73) / 64
}

#[inline(always)]
fn delimited(field: &Field, len: usize) -> usize {
    field.tag.len() + varint(len as u64) + len
}

impl<const E: u8> Numeric<E> {
    #[inline(always)]
    fn bare_len<N: Number>(value: &N) -> usize {
        match const { number_wire_type(N::SCALAR, E) } {
            wire::FIXED32 => 4,
            wire::FIXED64 => 8,
            _ => varint(Self::raw(*value)),
        }
    }
}

impl<const E: u8, N: Number> Measure<N> for Numeric<E> {
    #[inline(always)]
    fn len(field: &Field, value: &N, _: u32) -> usize {
        field.tag.len() + Self::bare_len(value)
    }

    #[inline(always)]
    fn len_of_all(field: &Field, values: &[N], _: u32) -> usize {
        let len = values.iter().map(Self::bare_len).sum();
        if field.packed { delimited(field, len) } else { values.len() * field.tag.len() + len }
    }
}

impl<S: AnyStr> Measure<S> for Text {
    #[inline(always)]
    fn len(field: &Field, value: &S, _: u32) -> usize {
        delimited(field, value.text().len())
    }
}

impl<C, B: Byte> Measure<&[B]> for Bytes<C> {
    #[inline(always)]
    fn len(field: &Field, value: &&[B], _: u32) -> usize {
        delimited(field, value.len())
    }
}

impl<C, T: OwnedBytes> Measure<T> for Bytes<C> {
    #[inline(always)]
    fn len(field: &Field, value: &T, _: u32) -> usize {
        delimited(field, value.bytes().len())
    }
}

impl<const FORM: u8, M: Encode> Measure<M> for Composite<FORM> {
    #[inline(always)]
    fn len(field: &Field, value: &M, levels: u32) -> usize {
        let len = message_len(value, levels);
        if field.group { 2 * field.tag.len() + len } else { delimited(field, len) }
    }
}

/// Implements `Measure` for a value that stands for another.
macro_rules! measure_through {
    ($($kind:ident<K>: $ty:ty $(, const $len:ident)? => $method:ident;)*) => {$(
        impl<K: Measure<T>, T $(, const $len: usize)?> Measure<$ty> for $kind<K> {
            #[inline(always)]
            fn len(field: &Field, value: &$ty, levels: u32) -> usize {
                K::$method(field, value, levels)
            }
        }
    )*};
}

measure_through! {
    Boxed<K>: Box<T> => len;
    Boxed<K>: &T => len;
    List<K>: Vec<T> => len_of_all;
    List<K>: &[T] => len_of_all;
    Array<K>: [T; N], const N => len_of_all;
}

impl<KK: Measure<K>, VK: Measure<V>, K, V> Measure<(K, V)> for Map<KK, VK> {
    #[inline(always)]
    fn len(field: &Field, (key, value): &(K, V), levels: u32) -> usize {
        delimited(field, KK::len(KEY, key, levels) + VK::len(VALUE, value, levels))
    }
}

impl<KK: Measure<K>, VK: Measure<V>, K, V> Measure<BTreeMap<K, V>> for Map<KK, VK> {
    #[inline]
    fn len(field: &Field, map: &BTreeMap<K, V>, levels: u32) -> usize {
        map.iter()
            .map(|(key, value)| delimited(field, KK::len(KEY, key, levels) + VK::len(VALUE, value, levels)))
            .sum()
    }
}
