//! The tables that the mapping adds to a schema's own, and FlatBuffers and FlexBuffers inside bytes.

use core::cmp::Ordering;
use core::fmt;
use core::marker::PhantomData;

use super::{Checker, InPlace, Keyed, RawTable, TableChecker, TableFields, follow};
use crate::internal::rules::WRAPPED_BYTES_NAME;
use crate::typed::describe::{Field, Type};
use crate::typed::entry::{ENTRY, KEY, VALUE};
use crate::typed::key::Key;
use crate::typed::number::Number;
use crate::{Error, FlexValue, Result};

/// An entry of a map in a verified FlatBuffer. [`Vector::lookup`](super::Vector::lookup) finds one by its key.
#[derive(Clone, Copy)]
pub struct EntryTable<'a, K, V>(RawTable<'a>, PhantomData<(K, V)>);

impl<'a, K: InPlace<'a> + Default, V: InPlace<'a>> EntryTable<'a, K, V> {
    /// The key.
    #[inline]
    pub fn key(&self) -> K {
        // SAFETY: `check_fields` has checked it.
        unsafe { self.0.get(KEY.slot) }.unwrap_or_default()
    }

    /// The value, if it is stored. One that is not stands for the default.
    #[inline]
    pub fn value(&self) -> Option<V> {
        // SAFETY: `check_fields` has checked it.
        unsafe { self.0.get(VALUE.slot) }
    }
}

impl<'a, K: Number, V: InPlace<'a>> Keyed for EntryTable<'a, K, V> {
    type Key = K;

    fn compare_key(&self, key: &K) -> Ordering {
        self.key().order(key)
    }
}

impl<'a, V: InPlace<'a>> Keyed for EntryTable<'a, &'a str, V> {
    type Key = str;

    fn compare_key(&self, key: &str) -> Ordering {
        self.key().cmp(key)
    }
}

impl<'a, K: InPlace<'a> + Default + fmt::Debug, V: InPlace<'a> + fmt::Debug> fmt::Debug
    for EntryTable<'a, K, V>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.key(), self.value()).fmt(f)
    }
}

const fn first_required(ty: Option<&Type>) -> Option<&'static str> {
    let Some(&Type { mut fields, .. }) = ty else { return None };
    while let [field, rest @ ..] = fields {
        if field.required {
            return Some(field.name);
        }
        fields = rest;
    }
    None
}

// SAFETY: they are the types that the accessors read.
unsafe impl<'a, K: InPlace<'a> + Copy, V: InPlace<'a> + Copy> TableFields<'a> for EntryTable<'a, K, V> {
    const TYPE: &'static Type = ENTRY;

    #[inline(always)]
    fn check_fields(v: &mut TableChecker<'_, 'a, '_>) {
        v.field::<K>(KEY);
        v.field::<V>(VALUE);
        // An absent value stands for an empty message, which lacks any required field that its type has.
        if let Some(name) = const { first_required(V::TABLE) } {
            v.demand(VALUE, name);
        }
    }
}

// SAFETY: `check` verifies the table.
unsafe impl<'a, K: InPlace<'a> + Copy, V: InPlace<'a> + Copy> InPlace<'a> for EntryTable<'a, K, V> {
    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, levels: u32, _: bool) -> Result<()> {
        checker.table::<Self>(at, levels)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, _: bool) -> Self {
        Self(RawTable { buffer, at }, PhantomData)
    }
}

/// An element of `repeated bytes` in a verified FlatBuffer.
#[derive(Clone, Copy)]
pub struct BytesTable<'a>(RawTable<'a>);

impl<'a> BytesTable<'a> {
    /// The bytes.
    #[inline]
    pub fn value(&self) -> &'a [u8] {
        // SAFETY: `check_fields` has checked it.
        unsafe { self.0.get(0) }.unwrap_or_default()
    }
}

impl fmt::Debug for BytesTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

// SAFETY: it is the type that the accessor reads.
unsafe impl<'a> TableFields<'a> for BytesTable<'a> {
    const TYPE: &'static Type = &Type::new("bytes", &[Field::new(0, WRAPPED_BYTES_NAME, 1)]);

    #[inline(always)]
    fn check_fields(v: &mut TableChecker<'_, 'a, '_>) {
        v.unnamed::<&[u8]>(&Self::TYPE.fields[0]);
    }
}

// SAFETY: `check` verifies the table.
unsafe impl<'a> InPlace<'a> for BytesTable<'a> {
    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, levels: u32, _: bool) -> Result<()> {
        checker.table::<Self>(at, levels)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, _: bool) -> Self {
        Self(RawTable { buffer, at })
    }
}

/// The bytes of a `nested_flatbuffer` field, which were verified with the buffer around them.
// Invariant: they are empty, or a verified FlatBuffer whose root is a `T`.
#[derive(Clone, Copy, Debug)]
pub struct NestedBuffer<'a, T>(&'a [u8], PhantomData<T>);

impl<'a, T: InPlace<'a>> NestedBuffer<'a, T> {
    /// The bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.0
    }

    /// The root table, unless the bytes are empty.
    pub fn root(&self) -> Option<T> {
        // SAFETY: by the invariant.
        (!self.0.is_empty()).then(|| unsafe { follow(self.0, 0) })
    }
}

impl<T> Default for NestedBuffer<'_, T> {
    fn default() -> Self {
        Self(&[], PhantomData)
    }
}

// SAFETY: `check` verifies the bytes, and the FlatBuffer in them.
unsafe impl<'a, T: TableFields<'a>> InPlace<'a> for NestedBuffer<'a, T> {
    fn check(checker: &mut Checker<'a, '_>, at: usize, levels: u32, is_long: bool) -> Result<()> {
        let bytes = checker.vector(at, 1, is_long)?;
        checker.nested::<T>(bytes, levels)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, is_long: bool) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { <&[u8]>::read(buffer, at, is_long) }, PhantomData)
    }
}

/// The bytes of a `flexbuffer` field, which were verified with the buffer around them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlexBuffer<'a>(&'a [u8]);

impl<'a> FlexBuffer<'a> {
    /// The bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.0
    }

    /// A copy of the content, within the default limits. Empty bytes are [`FlexValue::Null`].
    pub fn to_value(&self) -> core::result::Result<FlexValue, Error> {
        if self.0.is_empty() { Ok(FlexValue::Null) } else { FlexValue::from_bytes(self.0) }
    }
}

// SAFETY: `check` finds the length, and as many bytes.
unsafe impl<'a> InPlace<'a> for FlexBuffer<'a> {
    fn check(checker: &mut Checker<'a, '_>, at: usize, _: u32, is_long: bool) -> Result<()> {
        let bytes = checker.vector(at, 1, is_long)?;
        checker.flexbuffer(bytes)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, is_long: bool) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { <&[u8]>::read(buffer, at, is_long) })
    }
}
