//! The table by which the interpreter fills the *leaves* of a type: its single numbers and strings.
//!
//! No other part of the Protobuf reader knows the offsets of fields.

use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::ptr::NonNull;

use alloc::string::String;

use super::context::Context;
use super::interpreter::ByNumber;
use super::number_wire_type;
use super::read::{Cursor, Decode};
use super::read_kinds::read_text;
use crate::Str;
use crate::internal::protobuf::wire;
use crate::internal::rules::Scalar;
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::{Field, Type};
use crate::typed::kinds::{Numeric, Text, encoding};
use crate::typed::number::Number;

/// Invariant: unless `wire_type` is that of [`Leaf::NONE`], `op` and `after` are for the type at `offset`.
#[derive(Clone, Copy)]
pub struct Leaf {
    offset: u32,
    index: u16,
    wire_type: u8,
    op: Op,
    /// For a number in an `Option`, its offset from the `Option`'s tag. For a string, 1 if it is in an `Option`.
    after: u8,
    /// The offset of the upper half of an eight-byte number. For a narrower number it equals `after`.
    upper: u8,
    /// The least of the number's usual values, and how many more follow it, or -1 for all. Other values take the
    /// general path.
    least: u8,
    more: i8,
}

/// What holds a value, and how it is encoded beyond what its wire type says.
#[derive(Clone, Copy, PartialEq)]
enum Op {
    /// A number of four or eight bytes.
    Number,
    /// A number of one byte.
    Byte,
    Zigzag32,
    Zigzag64,
    Str,
    BorrowedStr,
}

/// A value that the table can store, for a field of the kind `K`. If it borrows from the input, it does so only as an
/// `S`.
///
/// # Safety
/// `LEAF` must be [`Leaf::NONE`], or be for this type.
pub unsafe trait LeafValue<K, S> {
    const LEAF: Leaf;
}

// SAFETY: it names its own type.
unsafe impl<const E: u8, N: Number, S> LeafValue<Numeric<E>, S> for N {
    const LEAF: Leaf = Leaf::number::<N>(E, Some(0));
}

// SAFETY: as above, and the compiler has checked where the number lies.
unsafe impl<const E: u8, N: Number, S> LeafValue<Numeric<E>, S> for Option<N> {
    const LEAF: Leaf = Leaf::number::<N>(E, after_tag::<N>());
}

macro_rules! strings {
    ($(<$parameter:tt> $ty:ty, $borrowed:ty => $leaf:expr;)*) => {$(
        // SAFETY: each names its own type.
        unsafe impl<$parameter> LeafValue<Text, $borrowed> for $ty {
            const LEAF: Leaf = $leaf;
        }
        // SAFETY: as above.
        unsafe impl<$parameter> LeafValue<Text, $borrowed> for Option<$ty> {
            const LEAF: Leaf = Leaf { after: 1, ..$leaf };
        }
    )*};
}

strings! {
    <S> Str, S => Leaf::new(wire::LENGTH, Op::Str);
    <S> String, S => Leaf::NONE;
    <'a> &'a str, &'a str => Leaf::new(wire::LENGTH, Op::BorrowedStr);
}

/// Returns the offset of the value in an `Option<N>`. Gives `None` unless storing the value, and a 1 in the first byte,
/// makes a `Some`.
const fn after_tag<N: Number>() -> Option<u8> {
    let after = size_of::<Option<N>>() - size_of::<N>();
    if !N::LEAF.is_known() || cfg!(target_endian = "big") {
        return None;
    }
    let mut option = None::<N>;
    let start = (&raw mut option).cast::<u8>();
    // SAFETY: this runs only in the compiler, which refuses it if that makes no valid `Option`.
    unsafe {
        start.write(1);
        start.add(after).write_bytes(0, size_of::<N>());
        match &*start.cast::<Option<N>>() {
            Some(value) if (&raw const *value).byte_offset_from(start) == after as isize => Some(after as u8),
            _ => None,
        }
    }
}

impl Leaf {
    /// Stands for a number that is no leaf's. Its wire type matches no tag.
    pub const NONE: Self = Self::new(8, Op::Str);

    const fn new(wire_type: u32, op: Op) -> Self {
        Self { offset: 0, index: 0, wire_type: wire_type as u8, op, after: 0, upper: 0, least: 0, more: -1 }
    }

    const fn number<N: Number>(encoding: u8, after: Option<u8>) -> Self {
        let (Some(after), true) = (after, N::LEAF.is_known()) else { return Self::NONE };
        let wire_type = number_wire_type(N::SCALAR, encoding);
        let op = match (size_of::<N>(), wire_type, encoding) {
            _ if cfg!(target_endian = "big") => return Self::NONE,
            (1, wire::VARINT, encoding::VARINT) => Op::Byte,
            (4 | 8, wire::FIXED32 | wire::FIXED64, _) | (4 | 8, _, encoding::VARINT) => Op::Number,
            (4, _, encoding::ZIGZAG) => Op::Zigzag32,
            (8, _, encoding::ZIGZAG) => Op::Zigzag64,
            _ => return Self::NONE,
        };
        let (least, more) = match (N::ENUM, N::SCALAR) {
            (_, Scalar::Bool) => (0, 1),
            (Some(values), _) if values.closed => match values.first_run() {
                Some((least, most)) => (least, (most - least) as i8),
                None => return Self::NONE,
            },
            _ if size_of::<N>() == 1 => (0, i8::MAX),
            _ => (0, -1),
        };
        let upper = after + if size_of::<N>() == 8 { 4 } else { 0 };
        Self { after, upper, least, more, ..Self::new(wire_type, op) }
    }

    /// Reads a usual value, and returns the position after it.
    ///
    /// # Safety
    /// It must have this `wire_type` and be for the field at `place`, which may borrow for `'a`.
    #[inline(always)]
    unsafe fn read<'a>(
        &self,
        cx: &mut Context<'a>,
        (wire_type, from): (u32, Cursor<'a, '_>),
        place: NonNull<u8>,
    ) -> Option<usize> {
        // This tests the tag's wire type and not the leaf's, so neither the branch nor the next position waits for the
        // table.
        if wire_type == wire::LENGTH {
            // SAFETY: only strings have this wire type, and the op says which.
            return Some(unsafe {
                match self.op {
                    Op::Str => read_text(Baseline, cx, from, self.open::<Str>(place)),
                    _ => read_text(Baseline, cx, from, self.open::<&'a str>(place)),
                }
            });
        }
        // There is no branch on the kind of number, as that is hard to predict in a wide type.
        let (word, is_varint) = (u64::from_le_bytes(*from.first()), wire_type == wire::VARINT);
        let (value, len) =
            Baseline.leading_varint(&select_unpredictable(is_varint, word, 0).to_le_bytes())?;
        let width = if wire_type == wire::FIXED64 { 8 } else { 4 };
        let next = from.at() + select_unpredictable(is_varint, len, width) as usize;
        let mut value = select_unpredictable(is_varint, value, word);
        if matches!(self.op, Op::Zigzag32 | Op::Zigzag64) {
            let scalar = if self.op == Op::Zigzag32 { Scalar::I32 } else { Scalar::I64 };
            value = Numeric::<{ encoding::ZIGZAG }>::word(scalar, value);
        }
        if value.wrapping_sub(self.least.into()) > i64::from(self.more) as u64 {
            return None;
        }
        let mut nowhere = [0_u32; 2];
        let halves = select_unpredictable(self.op == Op::Byte, NonNull::from(&mut nowhere).cast(), place);
        // SAFETY: the first store sets the tag of an `Option`, and where there is none a later one covers it. The halves
        // lie within the number, or for a byte within `nowhere`. Any bits are a number, and a bool's are 0 or 1.
        unsafe {
            place.write(1);
            halves.add(self.upper.into()).cast().write_unaligned((value >> 32) as u32);
            halves.add(self.after.into()).cast().write_unaligned(value as u32);
            place.add(self.after.into()).write(value as u8);
        }
        Some(next)
    }

    /// # Safety
    /// It must be for the string `S` at `place`, which nothing else uses for `'p`.
    #[inline(always)]
    unsafe fn open<'p, S: Default>(&self, place: NonNull<u8>) -> &'p mut S {
        // SAFETY: the caller's promise.
        unsafe {
            if self.after == 0 {
                place.cast().as_mut()
            } else {
                place.cast::<Option<S>>().as_mut().get_or_insert_default()
            }
        }
    }
}

/// The leaves of `M`, by their numbers. Invariant: each is for a field of `M`, and is a `LeafValue` with `S`.
pub struct Leaves<M, S>(&'static [Leaf], PhantomData<fn(M) -> M>, PhantomData<fn(S) -> S>);

impl<M, S> Leaves<M, S> {
    /// Enters the field at `offset` into a table. The kind and the pointer only serve to infer their types.
    pub const fn enter<K, T: LeafValue<K, S>>(
        table: &mut [Leaf],
        _: &K,
        field: &Field,
        offset: usize,
        _: *mut T,
    ) {
        if offset <= u32::MAX as usize && field.index <= u16::MAX as u32 {
            table[field.number as usize] =
                Leaf { offset: offset as u32, index: field.index as u16, ..T::LEAF };
        }
    }

    /// # Safety
    /// Each leaf must have been [entered](Leaves::enter) for an aligned field of `M`, with its offset and its type.
    pub const unsafe fn new(table: &'static [Leaf]) -> Self {
        Self(table, PhantomData, PhantomData)
    }
}

impl<M> Leaves<M, ()> {
    /// Adapts the table of an owned type. It borrows no string, so it suits input of any lifetime.
    pub const fn for_any_input<S>(leaves: Option<Self>) -> Option<Leaves<M, S>> {
        if let Some(Self(table, ..)) = leaves { Some(Leaves(table, PhantomData, PhantomData)) } else { None }
    }
}

/// The constant `LEAVES`, given the fields, the type of a borrowed string, the size of the table, and the position,
/// the kind and the name of each leaf.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_leaves {
    ($fields:ident, $borrowed:ty, $len:literal => [$(($index:literal, $kind:expr, $name:ident),)*]) => {
        const LEAVES: $crate::internal::Option<$crate::internal::Leaves<Self, $borrowed>> = {
            // This checks, outside `unsafe`, that each name is an aligned field of a struct. Only those can be
            // borrowed.
            let _ = |_message: &Self| { $(let _ = &_message.$name;)* };
            let table = &const {
                let _message = &mut ::core::mem::MaybeUninit::<Self>::uninit();
                let table = &mut [$crate::internal::Leaf::NONE; $len];
                $($crate::internal::Leaves::<Self, $borrowed>::enter(
                    table,
                    &$kind,
                    &$fields[$index],
                    ::core::mem::offset_of!(Self, $name),
                    // SAFETY: it is within the message, and nothing is read.
                    unsafe { &raw mut (*_message.as_mut_ptr()).$name },
                );)*
                *table
            };
            // SAFETY: each offset and pointer are those of one field, as no coercion applies to either.
            $crate::internal::Some(unsafe { $crate::internal::Leaves::new(table) })
        };
    };
}

/// A `&'m mut` to a message of any type that reads input which lives for `'a`. Invariant: the table and the function
/// are for that type.
pub struct Object<'m, 'a> {
    message: NonNull<u8>,
    ty: &'static Type,
    leaves: &'static [Leaf],
    show: unsafe fn(NonNull<u8>, u32, &mut ByNumber<'_, 'a, '_>),
    borrowed: PhantomData<&'m mut &'a ()>,
}

/// # Safety
/// It must be given an `M`, which nothing else uses meanwhile.
#[inline(never)]
unsafe fn show<'a, M: Decode<'a>>(message: NonNull<u8>, number: u32, v: &mut ByNumber<'_, 'a, '_>) {
    // SAFETY: the caller's promise.
    v.show::<M>(unsafe { message.cast().as_mut() }, number);
}

impl<'m, 'a> Object<'m, 'a> {
    #[inline(always)]
    pub fn new<M: Decode<'a>>(message: &'m mut M) -> Self {
        Self {
            message: NonNull::from(message).cast(),
            ty: const { M::DESCRIPTION.shared() },
            leaves: const { if let Some(Leaves(table, ..)) = M::LEAVES { table } else { &[] } },
            show: show::<M>,
            borrowed: PhantomData,
        }
    }

    #[inline(always)]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Shows `v` the field that has this number, if any does.
    #[inline(always)]
    pub fn read_field(&mut self, number: u32, v: &mut ByNumber<'_, 'a, '_>) {
        // SAFETY: the function is for the message.
        unsafe { (self.show)(self.message, number, v) }
    }

    /// Reads the value after `tag`, if that is a leaf's and the value is a usual one. It returns the position after
    /// it, and the field's index.
    #[inline(always)]
    pub fn read_leaf(
        &mut self,
        cx: &mut Context<'a>,
        tag: u32,
        from: Cursor<'a, '_>,
    ) -> Option<(usize, u32)> {
        let leaf = self.leaves.get(tag as usize >> 3).filter(|leaf| u32::from(leaf.wire_type) == tag & 7)?;
        // SAFETY: the leaf is for a field of the message.
        let next = unsafe { leaf.read(cx, (tag & 7, from), self.message.add(leaf.offset as usize)) };
        Some((next?, leaf.index.into()))
    }
}
