//! How the JSON reader sees strings, bytes, messages, lists and maps. This is all its code for each type.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::marker::PhantomData;
use core::mem;

use super::read::{Read, Reader};
use super::read_lists::{OwnLoop, rows, strings};
use super::slots::{LeafType, ReadOther, ValueRef};
use crate::internal::flexbuffers;
use crate::internal::json;
use crate::internal::mem::input;
use crate::internal::mem::window::Window;
use crate::internal::rules::json::{flatc, hex, maps};
use crate::internal::rules::{Bare, Scalar};
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::typed::describe::{ELEMENT, Field, Form};
use crate::typed::entry::Entry;
use crate::typed::flatbuffers;
use crate::typed::kinds::{
    Array, Boxed, Bytes, Composite, FlexBuffer, Kind, List, Map, Nested, Numeric, OwnedStr, Raw, Reset, Text,
    Union,
};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::protobuf::read_overflow;
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{Bits, Message, Mode, Place, Plain, VisitorMut, open_box};
use crate::{Error, Options, Result, call};

impl Reader<'_> {
    /// Gives `set` the content of the string or key that was just read from `at`, if that is UTF-8.
    #[inline(always)]
    fn assign_unescaped<I: Isa>(
        &mut self,
        isa: I,
        set: impl FnOnce(input::Text<'_, '_>),
        at: u32,
    ) -> Result<()> {
        let len = self.unescaped.len();
        self.unescaped.extend([0; BLOCK]);
        let Some(text) = input::Text::at_start(isa, &self.unescaped, len) else {
            return Err(Error::not_utf8(
                at,
                &self.input.buffer()[at as usize..self.input.position() as usize],
            ));
        };
        set(text);
        self.unescaped.clear();
        Ok(())
    }
}

impl<S: OwnedStr> Read<S> for Text {
    const LEAF: LeafType<S> = S::LEAF;
    const HAS_LOOP: bool = true;

    #[inline(always)]
    fn value_ref(value: &mut S) -> ValueRef<'_> {
        ValueRef::text(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<S>) {
        place.open(Mode::Fresh);
    }

    #[inline(always)]
    fn read_all<I: Isa>(isa: I, r: &mut Reader<'_>, vec: &mut Vec<S>, _: &'static Field) -> Result<()> {
        strings(isa, r, vec)
    }
}

/// Reads any string, and gives it to `set`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_text<I: Isa>(isa: I, r: &mut Reader<'_>, mut set: impl FnMut(input::Text<'_, '_>)) -> Result<()> {
    r.pad();
    let at = r.input.position();
    if let Some(text) = r.input.quick_text(isa) {
        set(text);
        return Ok(());
    }
    if r.unescaped.capacity() == 0 {
        // With this capacity, the buffer seldom has to grow.
        r.unescaped = Vec::with_capacity(1000);
    }
    let end = r.walk.input.unescaped(isa, &mut r.unescaped)?;
    r.input.seek(end);
    r.assign_unescaped(isa, set, at)
}

#[inline(always)]
pub fn read_str<I: Isa, S: OwnedStr>(isa: I, r: &mut Reader<'_>, string: &mut S) -> Result<()> {
    #[inline(always)]
    fn read<I: Isa, S: OwnedStr>(isa: I, r: &mut Reader<'_>, string: &mut S) -> Result<()> {
        read_text(isa, r, |text| string.assign(text))
    }
    call!(isa => apart read(r, string))
}

/// How the `flatc` style gives bytes.
pub trait ParseBytes {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, is_signed: bool) -> Result<()>;
}

impl ParseBytes for Raw {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, is_signed: bool) -> Result<()> {
        r.input.byte_array(Baseline, bytes, is_signed)
    }
}

impl ParseBytes for FlexBuffer {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, _: bool) -> Result<()> {
        let start = r.input.position();
        flexbuffers::from_json(&mut r.walk.input, bytes, r.walk.levels, r.walk.limits)?;
        r.input.check_text_since(start)
    }
}

impl<M: Message> ParseBytes for Nested<M> {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, _: bool) -> Result<()> {
        if r.input.peek() == b'[' {
            return Raw::parse(r, bytes, false);
        }
        with_place(|place| {
            let (at, message) = (r.input.position(), stack::fill::<M>(place));
            r.read_inner_root(message)?;
            flatbuffers::write_root::<_, flatbuffers::Omitted>(
                message,
                bytes,
                None,
                (&Options::new().limits(*r.limits), &mut r.budget),
            )
            .map_err(|error| error.at(at))
        })?;
        r.charge(bytes.len() as u64)
    }
}

impl<C: ParseBytes + flatbuffers::Content, T: OwnedBytes> Read<T> for Bytes<C> {
    #[inline(always)]
    fn value_ref(value: &mut T) -> ValueRef<'_> {
        ValueRef::other::<Self, _>(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<T>) {
        place.open(Mode::Fresh);
    }
}

impl<C: ParseBytes + flatbuffers::Content, T: OwnedBytes> ReadOther<T> for Bytes<C> {
    fn read(r: &mut Reader<'_>, value: &mut T, field: &'static Field) -> Result<()> {
        let mut bytes = Vec::new();
        if super::hex::is_named(r.hex, r.bytes_map.unwrap_or(field)) {
            hex::read(&mut r.input, &mut bytes)?;
        } else if !r.is_flatc() {
            r.input.base64(&mut bytes)?;
        } else if field.is_repeated() {
            flatc::read_wrapped_bytes(r, &mut |r| C::parse(r, &mut bytes, T::IS_SIGNED))?;
        } else {
            C::parse(r, &mut bytes, T::IS_SIGNED)?;
        }
        if const { C::IS_MESSAGE } && r.walk.ignore_unknown {
            bytes =
                C::without_unknown(&bytes, (r.walk.limits, r.walk.levels, &mut r.budget))?.unwrap_or(bytes);
        }
        *value = T::from_vec(bytes);
        Ok(())
    }
}

impl<const FORM: u8, M: Message> Read<M> for Composite<FORM> {
    const IS_MESSAGE: bool = true;
    const HAS_LOOP: bool = matches!(M::TYPE.form, Form::Bare(Bare::Collection));
    const HOLDS_NULL: bool = matches!(M::TYPE.form, Form::Value);

    #[inline(always)]
    fn value_ref(value: &mut M) -> ValueRef<'_> {
        ValueRef::message(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<M>) {
        place.open(Mode::Fresh);
    }

    #[inline(always)]
    fn read_all<I: Isa>(isa: I, r: &mut Reader<'_>, vec: &mut Vec<M>, field: &'static Field) -> Result<()> {
        rows::<I, Self, M>(isa, r, vec, field)
    }
}

/// Drops the unknown fields of an earlier message. One that has an overflow slot is not reused at all, since
/// another reader fills that.
#[inline(always)]
pub fn begin_again<M: Message>(message: &mut M) {
    if const { M::TYPE.has_overflow } {
        Union::reset(ELEMENT, message);
    } else if let Some(unknown) = message.unknown_mut() {
        unknown.clear();
    }
}

/// Reads a field that has no slot of its own, and says whether that has set it.
#[inline(always)]
pub fn member<M: Message>(message: &mut M, r: &mut Reader<'_>, field: &'static Field) -> Result<bool> {
    struct One<'r, 'a, M> {
        r: &'r mut Reader<'a>,
        field: &'static Field,
        is_null: bool,
        result: Option<Result<bool>>,
        message: PhantomData<M>,
    }
    impl<M: Message> VisitorMut for One<'_, '_, M> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) {
            let has_no_slot = field.oneof != 0 || M::TYPE.form == Form::MapEntry;
            if has_no_slot && field.index == self.field.index && (K::HOLDS_NULL || !self.is_null) {
                let read = K::read_member(self.r, &mut place, self.field);
                // There is no earlier result, so forgetting it only spares the code that would drop one.
                mem::forget(self.result.replace(read));
            }
        }
    }
    let is_null = { r.input }.eat_null();
    let mut v = One::<M> { r, field, is_null, result: None, message: PhantomData };
    message.visit_mut(&mut v);
    v.result.unwrap_or_else(|| Ok(!v.r.input.eat_null()))
}

#[inline(always)]
pub fn overflow<M: Message>(
    message: &mut M,
    r: &mut Reader<'_>,
    bytes: &[u8],
    seen: &mut [u64],
) -> Result<()> {
    let mut bits = M::Bits::NONE;
    bits.as_mut().iter_mut().zip(&*seen).for_each(|(to, from)| *to = *from);
    read_overflow(
        (message, Mode::Fresh, &mut bits),
        bytes,
        (r.walk.limits, r.walk.levels, &mut r.budget),
        !r.walk.ignore_unknown,
    )?;
    seen.iter_mut().zip(bits.as_ref()).for_each(|(to, from)| *to = *from);
    Ok(())
}

impl<K: Read<T>, T: Default> Read<Box<T>> for Boxed<K> {
    const HOLDS_NULL: bool = K::HOLDS_NULL;
    const BOXED: u32 = size_of::<T>() as u32;

    #[inline(always)]
    fn value_ref(value: &mut Box<T>) -> ValueRef<'_> {
        K::value_ref(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<Box<T>>) {
        open_box(place, Mode::Fresh);
    }
}

impl<K: Read<T>, T: Default + 'static> Read<Vec<T>> for List<K> {
    const LEAF: LeafType<Vec<T>> = LeafType::LIST;

    #[inline(always)]
    fn value_ref(value: &mut Vec<T>) -> ValueRef<'_> {
        if const { K::HAS_LOOP } {
            ValueRef::other::<OwnLoop<K>, _>(value)
        } else {
            ValueRef::list::<K, T>(value)
        }
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<Vec<T>>) {
        place.open(Mode::Fresh);
    }

    #[inline(always)]
    fn read_inline<I: Isa>(
        isa: I,
        r: &mut Reader<'_>,
        vec: &mut Vec<T>,
        field: &'static Field,
    ) -> Result<()> {
        if const { K::IS_MESSAGE } {
            r.read(Self::value_ref(vec), field).map(drop)
        } else {
            K::read_all(isa, r, vec, field)
        }
    }
}

impl<K: Read<T>, T: Default + 'static, const N: usize> Read<[T; N]> for Array<K> {
    #[inline(always)]
    fn value_ref(value: &mut [T; N]) -> ValueRef<'_> {
        ValueRef::other::<Self, _>(value)
    }

    /// Only a struct has arrays, and none of its fields is optional.
    #[inline(always)]
    fn fill(_: &mut impl Place<[T; N]>) {}
}

impl<K: Read<T>, T: Default + 'static, const N: usize> ReadOther<[T; N]> for Array<K> {
    fn read(r: &mut Reader<'_>, value: &mut [T; N], field: &'static Field) -> Result<()> {
        let (at, mut gathered) = (r.input.position(), Vec::new());
        r.read(List::<K>::value_ref(&mut gathered), field)?;
        Self::set(&mut Plain(value), gathered).map_err(|error| error.at(at))
    }
}

/// The key of a map.
pub trait ReadKey<T> {
    /// The type of the key, unless it is a string.
    const SCALAR: Option<Scalar> = None;

    fn read_key(r: &mut Reader<'_>) -> Result<T>;
}

impl<S: OwnedStr> ReadKey<S> for Text {
    fn read_key(r: &mut Reader<'_>) -> Result<S> {
        let (at, mut key, mut rest) = (r.input.position(), S::default(), r.input);
        if let Some(text) = rest.quick_text(Baseline).filter(|_| rest.eat(b':')) {
            key.assign(text);
            r.input = rest;
            return Ok(key);
        }
        if let json::Text::Verbatim(range) = r.walk.input.key(Baseline, &mut r.unescaped)? {
            r.unescaped.extend_from_slice(Window::new(r.walk.input.buffer(), range).bytes());
        }
        r.assign_unescaped(Baseline, |text| key.assign(text), at).map(|()| key)
    }
}

impl<const E: u8, N: Number> ReadKey<N> for Numeric<E> {
    const SCALAR: Option<Scalar> = Some(N::SCALAR);

    fn read_key(r: &mut Reader<'_>) -> Result<N> {
        let (at, mut unescaped) = (r.input.position(), Vec::new());
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        maps::parse_key(key, N::SCALAR).map(N::from_word).map_err(|error| error.at(at))
    }
}

impl<KK, VK, K, V> Read<BTreeMap<K, V>> for Map<KK, VK>
where
    KK: Kind<K> + ReadKey<K> + 'static,
    VK: Kind<V> + 'static,
    K: Default + Ord + Debug + 'static,
    V: Default + 'static,
{
    #[inline(always)]
    fn value_ref(value: &mut BTreeMap<K, V>) -> ValueRef<'_> {
        ValueRef::other::<Self, _>(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<BTreeMap<K, V>>) {
        place.open(Mode::Fresh);
    }
}

impl<KK, VK, K, V> ReadOther<BTreeMap<K, V>> for Map<KK, VK>
where
    KK: Kind<K> + ReadKey<K> + 'static,
    VK: Kind<V> + 'static,
    K: Default + Ord + Debug + 'static,
    V: Default + 'static,
{
    fn read(r: &mut Reader<'_>, map: &mut BTreeMap<K, V>, field: &'static Field) -> Result<()> {
        map.clear();
        r.bytes_map = <VK as super::Write<V>>::HOLDS_BYTES.then_some(field);
        let read = if r.is_flatc() { Self::flatc_entries(r, map, field) } else { Self::members(r, map) };
        r.bytes_map = None;
        read
    }
}

impl<KK: 'static, VK: 'static> Map<KK, VK> {
    #[inline(always)]
    fn members<K: Ord + Debug, V: Default>(r: &mut Reader<'_>, map: &mut BTreeMap<K, V>) -> Result<()>
    where
        KK: ReadKey<K>,
        VK: Read<V>,
    {
        let mut separator = b'{';
        while r.input.next_member(mem::replace(&mut separator, b','))? {
            let (at, key) = (r.input.position(), KK::read_key(r)?);
            // An entry counts as a level, as it does in Protobuf.
            r.descend()?;
            with_place(
                #[inline(always)]
                |value| {
                    let value_ref = VK::value_ref(stack::fill(value));
                    if !r.read(value_ref, ELEMENT).map_err(|error| error.in_key(&key))? {
                        return Ok(());
                    }
                    stack::take(value, |value| Self::insert(r, map, (key, value), at)).unwrap_or(Ok(()))
                },
            )?;
            r.levels += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn flatc_entries<K, V>(r: &mut Reader<'_>, map: &mut BTreeMap<K, V>, field: &Field) -> Result<()>
    where
        KK: Kind<K> + ReadKey<K>,
        VK: Kind<V>,
        K: Default + Ord + Debug + 'static,
        V: Default + 'static,
    {
        let (mut separator, mut position) = (b'[', 0);
        with_place(|place| {
            while r.input.next_element(mem::replace(&mut separator, b','))? {
                let (start, entry) = (r.input, stack::fill::<Entry<KK, VK, K, V>>(place));
                let read = r.read_fresh(entry).and_then(|()| entry.check_value(field));
                let (at, scalar) = (start.position(), <KK as ReadKey<K>>::SCALAR);
                read.map_err(|error| maps::in_flatc_entry(error.at(at), start, scalar, position))?;
                // An unknown enum value that is ignored drops its whole entry, or the key would get the default.
                if entry.has_value || r.ignored_at <= at {
                    stack::take(place, |entry| Self::insert(r, map, (entry.key, entry.value), at))
                        .transpose()?;
                }
                position += 1;
            }
            Ok(())
        })
    }

    fn insert<K: Ord + Debug, V>(
        r: &mut Reader<'_>,
        map: &mut BTreeMap<K, V>,
        (key, value): (K, V),
        at: u32,
    ) -> Result<()> {
        use alloc::collections::btree_map::Entry::{Occupied, Vacant};
        r.charge(Self::growth(map))?;
        match map.entry(key) {
            Vacant(entry) => _ = entry.insert(value),
            Occupied(entry) => {
                return Err(maps::key_given_twice().at(at).in_key(entry.key()));
            }
        }
        Ok(())
    }
}
