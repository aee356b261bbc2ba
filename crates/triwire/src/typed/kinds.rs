//! The kinds of field. A kind says how a Rust value is encoded, and each codec implements a trait for each.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::describe::Field;
use super::dismantle::Detach;
use super::mask::{Whole, Within};
use super::number::Number;
use super::owned_bytes::OwnedBytes;
#[cfg(feature = "serde")]
use super::serde::Serde;
use super::stack::aside;
use super::visit::{Message, Place};
use super::{flatbuffers, json, protobuf};
use crate::in_place::Byte;
use crate::internal::mem::input;
use crate::internal::rules::flatbuffers::wrong_length;
use crate::internal::simd::BLOCK;
use crate::{Result, Str};

/// A kind whose values are `T`, in all three formats.
pub trait Kind<T>:
    Reset<T>
    + Detach<T>
    + Whole<T>
    + Within<T>
    + Serde<T>
    + protobuf::Write<T>
    + for<'a> protobuf::Read<'a, T>
    + flatbuffers::Write<T>
    + flatbuffers::Read<T>
    + json::Write<T>
    + json::Read<T>
{
}

impl<K, T> Kind<T> for K where
    K: Reset<T>
        + Detach<T>
        + Whole<T>
        + Within<T>
        + Serde<T>
        + protobuf::Write<T>
        + for<'a> protobuf::Read<'a, T>
        + flatbuffers::Write<T>
        + flatbuffers::Read<T>
        + json::Write<T>
        + json::Read<T>
{
}

/// Without the feature, serde asks nothing of a kind.
#[cfg(not(feature = "serde"))]
pub trait Serde<T> {}

#[cfg(not(feature = "serde"))]
impl<K, T> Serde<T> for K {}

/// What every writer asks of a value.
pub trait Value<T> {
    /// Protobuf cannot tell an empty list from an absent one, even where the field has presence.
    const IS_LIST: bool = false;
    /// A union's default, NONE, means that it is absent.
    const IS_UNION: bool = false;

    /// Whether it is left out of a field that has no presence.
    #[inline(always)]
    fn is_default(_: &Field, _: &T) -> bool {
        false
    }

    /// Whether a map can hold the value. That is false only for a number that a closed enum lacks.
    #[inline(always)]
    fn is_declared(_: &T) -> bool {
        true
    }
}

/// Whether Protobuf and ProtoJSON show a value. With `implicit`, its default stands for its absence.
#[inline(always)]
pub(crate) fn is_written<K: Value<T>, T>(field: &Field, value: &T, implicit: bool) -> bool {
    !((implicit || K::IS_LIST || K::IS_UNION) && K::is_default(field, value))
}

pub trait Reset<T> {
    /// Gives it its default, and keeps what it has allocated where that is cheap.
    fn reset(field: &Field, value: &mut T);
}

/// A scalar or an enum, with the way that Protobuf encodes an integer.
pub struct Numeric<const ENCODING: u8>;

/// An [`IntegerEncoding`](crate::internal::rules::IntegerEncoding) as a number, since an enum cannot be a const parameter.
pub(crate) mod encoding {
    use crate::internal::rules::IntegerEncoding;

    pub const VARINT: u8 = 0;
    pub const ZIGZAG: u8 = 1;
    pub const FIXED: u8 = 2;

    #[inline(always)]
    pub const fn of(encoding: u8) -> IntegerEncoding {
        match encoding {
            VARINT => IntegerEncoding::Varint,
            ZIGZAG => IntegerEncoding::ZigZag,
            _ => IntegerEncoding::Fixed,
        }
    }
}

pub const NUMBER: Numeric<{ encoding::VARINT }> = Numeric;
pub const ZIGZAG: Numeric<{ encoding::ZIGZAG }> = Numeric;
pub const FIXED: Numeric<{ encoding::FIXED }> = Numeric;

impl<const E: u8, N: Number> Value<N> for Numeric<E> {
    #[inline(always)]
    fn is_default(field: &Field, value: &N) -> bool {
        value.to_word() == field.word
    }

    #[inline(always)]
    fn is_declared(value: &N) -> bool {
        N::ENUM.is_none_or(|declared| declared.accepts(value.to_word()))
    }
}

impl<const E: u8, N: Number> Reset<N> for Numeric<E> {
    #[inline(always)]
    fn reset(field: &Field, value: &mut N) {
        *value = N::from_word(field.word);
    }
}

pub struct Text;

pub const TEXT: Text = Text;

/// `Str`, `String` or `&str`.
pub trait AnyStr {
    const IS_BORROWED: bool = false;

    fn text(&self) -> &str;

    /// A block that starts with the text, and its length, if it has one.
    #[inline(always)]
    fn block(&self) -> Option<(&[u8; BLOCK], usize)> {
        None
    }
}

/// A string type that can hold text from an input which lives for `'a`.
pub trait StrFrom<'a>: AnyStr + Default {
    fn assign_str(&mut self, text: &'a str);

    #[inline(always)]
    fn assign(&mut self, text: input::Text<'a, '_>) {
        self.assign_str(text.as_str());
    }
}

/// `Str` or `String`.
pub trait OwnedStr: for<'a> StrFrom<'a> {
    const LEAF: json::LeafType<Self> = json::LeafType::NONE;

    fn empty(&mut self);
}

impl AnyStr for Str {
    #[inline(always)]
    fn text(&self) -> &str {
        self
    }

    #[inline(always)]
    fn block(&self) -> Option<(&[u8; BLOCK], usize)> {
        self.as_block()
    }
}

impl StrFrom<'_> for Str {
    #[inline(always)]
    fn assign_str(&mut self, text: &str) {
        Str::assign_str(self, text);
    }

    #[inline(always)]
    fn assign(&mut self, text: input::Text<'_, '_>) {
        Str::assign(self, text);
    }
}

impl OwnedStr for Str {
    const LEAF: json::LeafType<Self> = json::LeafType::<Self>::KNOWN;

    #[inline(always)]
    fn empty(&mut self) {
        self.clear();
    }
}

impl AnyStr for String {
    #[inline(always)]
    fn text(&self) -> &str {
        self
    }
}

impl StrFrom<'_> for String {
    #[inline]
    fn assign_str(&mut self, text: &str) {
        if self.capacity() == 0 {
            return *self = text.into();
        }
        self.clear();
        self.push_str(text);
    }
}

impl OwnedStr for String {
    #[inline(always)]
    fn empty(&mut self) {
        self.clear();
    }
}

impl AnyStr for &str {
    const IS_BORROWED: bool = true;

    #[inline(always)]
    fn text(&self) -> &str {
        self
    }
}

impl<'a> StrFrom<'a> for &'a str {
    #[inline(always)]
    fn assign_str(&mut self, text: &'a str) {
        *self = text;
    }
}

impl<S: AnyStr> Value<S> for Text {
    #[inline(always)]
    fn is_default(_: &Field, value: &S) -> bool {
        value.text().is_empty()
    }
}

impl<S: OwnedStr> Reset<S> for Text {
    #[inline(always)]
    fn reset(_: &Field, value: &mut S) {
        value.empty();
    }
}

/// The kind of bytes. `C` says what they contain.
pub struct Bytes<C>(PhantomData<C>);

pub struct Raw;
pub struct FlexBuffer;
/// A FlatBuffer whose root is an `M`.
pub struct Nested<M>(PhantomData<M>);

pub const BYTES: Bytes<Raw> = Bytes(PhantomData);
pub const FLEXBUFFER: Bytes<FlexBuffer> = Bytes(PhantomData);

pub const fn nested<M>() -> Bytes<Nested<M>> {
    Bytes(PhantomData)
}

impl<C, T: OwnedBytes> Value<T> for Bytes<C> {
    #[inline(always)]
    fn is_default(_: &Field, value: &T) -> bool {
        value.bytes().is_empty()
    }
}

impl<C, B: Byte> Value<&[B]> for Bytes<C> {
    #[inline(always)]
    fn is_default(_: &Field, value: &&[B]) -> bool {
        value.is_empty()
    }
}

impl<C, T: OwnedBytes> Reset<T> for Bytes<C> {
    #[inline(always)]
    fn reset(_: &Field, value: &mut T) {
        value.empty();
    }
}

/// The kind of a table, a struct or a union. Protobuf encodes all three as messages, and FlatBuffers tells them apart.
pub struct Composite<const FORM: u8>;

pub type TableKind = Composite<0>;
pub type Struct = Composite<1>;
pub type Union = Composite<2>;

pub const MESSAGE: TableKind = Composite;
pub const STRUCT: Struct = Composite;
pub const UNION: Union = Composite;

impl<const FORM: u8, M: protobuf::Encode> Value<M> for Composite<FORM> {
    const IS_UNION: bool = FORM == 2;

    #[inline(always)]
    fn is_default(_: &Field, value: &M) -> bool {
        FORM == 2 && value.is_none()
    }
}

impl<const FORM: u8, M: Message> Reset<M> for Composite<FORM> {
    #[inline(always)]
    fn reset(_: &Field, value: &mut M) {
        #[inline(never)]
        fn reset<M: Default>(value: &mut M) {
            *value = M::default();
        }
        reset(value);
    }
}

/// The tag of a union, as a word.
#[inline(always)]
pub(crate) fn union_tag(union: &impl protobuf::Encode) -> u64 {
    struct Find(u64);
    impl protobuf::ViewWriter for Find {
        #[inline(always)]
        fn write<K: protobuf::Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, _: bool) {
            if value.is_some() {
                self.0 = field.word;
            }
        }
    }
    let mut found = Find(0);
    union.write_fields(&mut found);
    found.0
}

/// A message behind a pointer: a `Box`, or in a view a reference.
pub struct Boxed<K>(pub K);

impl<K, T> Value<T> for Boxed<K> {}

impl<K: Reset<T>, T> Reset<Box<T>> for Boxed<K> {
    #[inline(always)]
    fn reset(field: &Field, value: &mut Box<T>) {
        K::reset(field, value);
    }
}

/// A repeated field or a vector: a `Vec`, or in a view a slice.
pub struct List<K>(pub K);

impl<K, T> Value<Vec<T>> for List<K> {
    const IS_LIST: bool = true;

    #[inline(always)]
    fn is_default(_: &Field, value: &Vec<T>) -> bool {
        value.is_empty()
    }
}

impl<K, T> Value<&[T]> for List<K> {
    const IS_LIST: bool = true;

    #[inline(always)]
    fn is_default(_: &Field, value: &&[T]) -> bool {
        value.is_empty()
    }
}

impl<K, T> Reset<Vec<T>> for List<K> {
    #[inline(always)]
    fn reset(_: &Field, value: &mut Vec<T>) {
        value.clear();
    }
}

/// A fixed array in a struct.
pub struct Array<K>(pub K);

impl<K, T, const N: usize> Value<[T; N]> for Array<K> {}

impl<K: Reset<T>, T, const N: usize> Reset<[T; N]> for Array<K> {
    fn reset(field: &Field, value: &mut [T; N]) {
        value.iter_mut().for_each(|element| K::reset(field, element));
    }
}

impl<K> Array<K> {
    /// Sets the elements that a reader has gathered, if they are as many as the array has.
    pub(crate) fn set<T, const N: usize>(place: &mut impl Place<[T; N]>, elements: Vec<T>) -> Result<()> {
        let wrong = |found: Vec<T>| wrong_length(N, found.len());
        aside::<[T; N], _>(|| elements.try_into().map(|array| place.set(array)).map_err(wrong))
    }
}

/// A `BTreeMap`. In a view, the kind of each pair of a [`List`].
pub struct Map<K, V>(pub K, pub V);

impl<KK, VK> Map<KK, VK> {
    /// Estimates the memory of `count` entries. A node has room for eleven, and may be half empty.
    pub(crate) const fn memory<K, V>(count: usize) -> u64 {
        size_of::<(K, V)>() as u64 * if count == 0 { 0 } else { 9 + 2 * count as u64 }
    }

    /// The memory that one more entry adds to `map`.
    pub(crate) fn growth<K, V>(map: &BTreeMap<K, V>) -> u64 {
        Self::memory::<K, V>(map.len() + 1) - Self::memory::<K, V>(map.len())
    }
}

impl<KK, VK, K, V> Value<BTreeMap<K, V>> for Map<KK, VK> {
    const IS_LIST: bool = true;

    #[inline(always)]
    fn is_default(_: &Field, value: &BTreeMap<K, V>) -> bool {
        value.is_empty()
    }
}

impl<KK, VK, K, V> Value<&[(K, V)]> for Map<KK, VK> {
    const IS_LIST: bool = true;

    #[inline(always)]
    fn is_default(_: &Field, value: &&[(K, V)]) -> bool {
        value.is_empty()
    }
}

impl<KK, VK, K, V> Value<(K, V)> for Map<KK, VK> {}

impl<KK, VK, K, V> Reset<BTreeMap<K, V>> for Map<KK, VK> {
    #[inline(always)]
    fn reset(_: &Field, value: &mut BTreeMap<K, V>) {
        value.clear();
    }
}
