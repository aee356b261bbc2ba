//! The types that the reader fills in place: numbers, enums and short strings.

use core::marker::PhantomData;

use super::Erased;
use crate::Str;
use crate::internal::json::{self, QuotedNames};
use crate::internal::simd::Isa;
use crate::typed::json::read_numbers::quick_number;
use crate::typed::number::Number;

/// Names a type that the reader fills with no call.
///
/// Each op has a bit, and the bits are tested in turn. That is faster than a jump table, whose target is hard to
/// predict.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LeafOp(pub u32);

impl LeafOp {
    pub const NONE: Self = Self(0);
    /// Combined with another op, this stands for an `Option` of that op's type.
    const OPTIONAL: Self = Self(1);
    pub const STR: Self = Self(1 << 1);
    /// An enum. The op of its integer lies in the upper half.
    const NAMED: Self = Self(1 << 2);
    /// A list. The quick path takes only an empty array for it, and so writes nothing.
    pub const LIST: Self = Self(1 << 3);

    #[inline(always)]
    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Proof that a `LeafOp` stands for the type `T`. `NONE` makes no claim, and suits any type.
pub struct LeafType<T>(pub(super) LeafOp, PhantomData<fn(T) -> T>);

impl<T> LeafType<T> {
    pub const NONE: Self = Self(LeafOp::NONE, PhantomData);
    pub(crate) const LIST: Self = Self(LeafOp::LIST, PhantomData);

    /// # Safety
    /// Any `N` must be a valid `T` of the same size, and likewise in an `Option`.
    pub const unsafe fn enumeration<N>(number: LeafType<N>) -> Self {
        assert!(align_of::<T>() == align_of::<N>() && align_of::<Option<T>>() == align_of::<Option<N>>());
        let is_usual = number.0.has(LeafOp::I32.and(LeafOp::I8).and(LeafOp::U8));
        if is_usual { Self(LeafOp(number.0.0 << 16).and(LeafOp::NAMED), PhantomData) } else { Self::NONE }
    }

    pub(crate) const fn is_known(&self) -> bool {
        self.0.0 != LeafOp::NONE.0
    }

    pub(super) const fn optional(self) -> LeafOp {
        if self.0.0 == LeafOp::NONE.0 || self.0.has(LeafOp::LIST) {
            LeafOp::NONE
        } else {
            self.0.and(LeafOp::OPTIONAL)
        }
    }
}

impl LeafType<Str> {
    pub(crate) const KNOWN: Self = Self(LeafOp::STR, PhantomData);
}

/// The place of a number or a string.
pub(super) enum Held<'v, T> {
    Plain(&'v mut T),
    Optional(&'v mut Option<T>),
}

impl<'v, T> Held<'v, T> {
    /// # Safety
    /// `op` must be for `value`, and stand for `T`.
    #[inline(always)]
    pub(super) unsafe fn new(op: LeafOp, value: Erased<'v>) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            if op.has(LeafOp::OPTIONAL) { Self::Optional(value.get()) } else { Self::Plain(value.get()) }
        }
    }

    #[inline(always)]
    fn set(self, value: T) {
        match self {
            Self::Plain(place) => *place = value,
            Self::Optional(place) => *place = Some(value),
        }
    }
}

impl<'v> Held<'v, Str> {
    #[inline(always)]
    pub fn open(self) -> &'v mut Str {
        match self {
            Self::Plain(string) => string,
            Self::Optional(string) => string.get_or_insert_default(),
        }
    }
}

macro_rules! numbers {
    ($($ty:ident: $op:ident = $bit:literal,)*) => {
        impl LeafOp {
            $(const $op: Self = Self(1 << $bit);)*
        }

        $(impl LeafType<$ty> {
            pub(crate) const KNOWN: Self = Self(LeafOp::$op, PhantomData);
        })*
    };
}

numbers! {
    i32: I32 = 4,
    i64: I64 = 5,
    bool: BOOL = 6,
    f64: F64 = 7,
    f32: F32 = 8,
    u32: U32 = 9,
    u64: U64 = 10,
    u8: U8 = 11,
    i8: I8 = 12,
    u16: U16 = 13,
    i16: I16 = 14,
}

/// Reads a value that has the usual form and needs no call. Otherwise it takes nothing.
///
/// # Safety
/// `op` must be for the type of `value`.
#[inline(always)]
pub(super) unsafe fn quick<I: Isa>(
    isa: I,
    (op, value): (LeafOp, Erased<'_>),
    input: &mut json::Reader<'_>,
    names: &Option<&QuotedNames>,
) -> Option<()> {
    macro_rules! number {
        ($ty:ident) => {
            return quick_number::<I, $ty>(isa, input).map(|number| Held::new(op, value).set(number))
        };
    }
    // The rarer integers share their code, as do all where size matters more.
    macro_rules! integer {
        ($($ty:ident: $op:ident),*) => {{
            let word = if op.has(LeafOp::NAMED) {
                (*names)?.take(isa, input)?
            } else {
                let (min, max) = $(if op.has(LeafOp::$op) { ($ty::SCALAR.min(), $ty::SCALAR.max()) } else)* {
                    return None;
                };
                input.quick_integer(isa, min, max)?
            };
            $(if LeafOp(op.0 | op.0 >> 16).has(LeafOp::$op) {
                Held::new(op, value).set($ty::from_word(word));
            } else)* {
                unreachable!();
            }
            Some(())
        }};
    }
    // SAFETY: the caller's promise.
    unsafe {
        if op.has(LeafOp::STR) {
            let mut rest = *input;
            let text = rest.quick_short_text(isa)?;
            return Held::new(op, value).open().assign_inline(text).then(|| *input = rest);
        }
        if I::INLINES && op.has(LeafOp::I32) {
            number!(i32);
        }
        if I::INLINES && op.has(LeafOp::I64) {
            number!(i64);
        }
        if op == LeafOp::NONE {
            return None;
        }
        if op.has(LeafOp::LIST) {
            return input.quick_empty_array().then_some(());
        }
        if op.has(LeafOp::BOOL) {
            number!(bool);
        }
        if op.has(LeafOp::F64) {
            number!(f64);
        }
        if op.has(LeafOp::F32) {
            number!(f32);
        }
        integer!(i32: I32, u32: U32, u64: U64, u8: U8, i8: I8, i64: I64, u16: U16, i16: I16)
    }
}
