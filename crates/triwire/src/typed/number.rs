//! The Rust types of scalars and enums, and their [words](Scalar).

use core::fmt;

use super::json::LeafType;
use crate::Result;
use crate::internal::json::Fragment;
use crate::internal::rules::Scalar;
use crate::internal::rules::json::enums::{self, flag_names};

pub trait Number: Copy + Default + 'static {
    const SCALAR: Scalar;
    const ENUM: Option<&'static Enum> = None;
    /// For an enum, each name in quotes.
    const NAMES: &'static [Fragment] = &[];
    const LEAF: LeafType<Self> = LeafType::NONE;

    fn to_word(self) -> u64;

    fn from_word(word: u64) -> Self;
}

macro_rules! numbers {
    ($($ty:ty: $scalar:ident, $value:ident => $to:expr, $word:ident => $from:expr;)*) => {$(
        impl Number for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
            const LEAF: LeafType<Self> = LeafType::<$ty>::KNOWN;

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*};
}

numbers! {
    bool: Bool, value => value.into(), word => word != 0;
    i8: I8, value => value as u64, word => word as i8;
    u8: U8, value => value.into(), word => word as u8;
    i16: I16, value => value as u64, word => word as i16;
    u16: U16, value => value.into(), word => word as u16;
    i32: I32, value => value as u64, word => word as i32;
    u32: U32, value => value.into(), word => word as u32;
    i64: I64, value => value as u64, word => word as i64;
    u64: U64, value => value, word => word;
    f32: F32, value => value.to_bits().into(), word => f32::from_bits(word as u32);
    f64: F64, value => value.to_bits(), word => f64::from_bits(word);
}

pub struct Enum {
    pub(crate) name: &'static str,
    /// Names and words in the order of declaration. The first name of a number is the one printed.
    pub(crate) values: &'static [(&'static str, u64)],
    /// This many of the first values count up from `first`, so they are found without a search.
    dense: usize,
    first: u64,
    /// In a closed enum, an undeclared number is an unknown field.
    pub(crate) closed: bool,
    pub(crate) bit_flags: bool,
    pub(crate) named_in_proto: bool,
    pub(crate) is_null: bool,
}

impl Enum {
    pub const fn new(name: &'static str, values: &'static [(&'static str, u64)]) -> Self {
        let (mut dense, first) = (0, if let [(_, first), ..] = values { *first } else { 0 });
        while dense < values.len() && values[dense].1.wrapping_sub(first) == dense as u64 {
            dense += 1;
        }
        Self {
            name,
            values,
            dense,
            first,
            closed: false,
            bit_flags: false,
            named_in_proto: true,
            is_null: false,
        }
    }

    /// The description of the generated enum `E`.
    pub const fn of<E: Number>() -> &'static Self {
        E::ENUM.expect("it is an enum")
    }

    pub const fn closed(self) -> Self {
        Self { closed: true, ..self }
    }

    pub const fn bit_flags(self) -> Self {
        Self { bit_flags: true, ..self }
    }

    /// Protobuf knows it as a bare integer, and so ProtoJSON prints numbers.
    pub const fn integer_in_proto(self) -> Self {
        Self { named_in_proto: false, ..self }
    }

    /// It is `null` in the styles other than `flatc`.
    pub const fn null(self) -> Self {
        Self { is_null: true, ..self }
    }

    pub const fn count(&self) -> usize {
        self.values.len()
    }

    /// What [`Number::NAMES`] holds.
    pub const fn quoted_names<const N: usize>(&self) -> [Fragment; N] {
        let (mut names, mut at) = ([Fragment::NONE; N], 0);
        while at < N {
            (names[at], at) = (Fragment::around(b"\"", self.values[at].0, b"\""), at + 1);
        }
        names
    }

    /// The position of `word` among the values, if it is found without a search.
    #[inline(always)]
    pub(crate) fn quick_position(&self, word: u64) -> Option<usize> {
        self.quick_position_unless(0, word)
    }

    /// As [`Enum::quick_position`], but `None` if `mask` is all ones. That takes no further branch.
    #[inline(always)]
    pub(crate) fn quick_position_unless(&self, mask: u64, word: u64) -> Option<usize> {
        let position = word.wrapping_sub(self.first) | mask;
        (position < self.dense as u64).then_some(position as usize)
    }

    /// The first run of consecutive values below 128, as its least and greatest value.
    pub(crate) const fn first_run(&self) -> Option<(u8, u8)> {
        let (mut declared, mut at) = (0_u128, 0);
        while at < self.values.len() {
            if self.values[at].1 < 128 {
                declared |= 1 << self.values[at].1;
            }
            at += 1;
        }
        let least = declared.trailing_zeros();
        if declared == 0 {
            None
        } else {
            Some((least as u8, (least + (declared >> least).trailing_ones() - 1) as u8))
        }
    }

    pub fn name_of(&self, word: u64) -> Option<&'static str> {
        match self.quick_position(word) {
            Some(position) => Some(self.values[position].0),
            None => self.values[self.dense..].iter().find(|value| value.1 == word).map(|value| value.0),
        }
    }

    pub fn word_of(&self, name: &[u8]) -> Option<u64> {
        self.values.iter().find(|value| value.0.as_bytes() == name).map(|value| value.1)
    }

    /// Whether a field of this type can hold `word`.
    #[inline(always)]
    pub(crate) fn accepts(&self, word: u64) -> bool {
        !self.closed
            || self.quick_position(word).is_some()
            || self.values[self.dense..].iter().any(|value| value.1 == word)
    }

    /// Shows a name, the names of flags, or else `number`.
    pub fn debug(&self, word: u64, number: &dyn fmt::Debug, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name_of(word), flag_names(&self, word)) {
            (Some(name), _) => f.write_str(name),
            (_, Some(flags)) => f.write_str(&flags.join(" | ")),
            _ => number.fmt(f),
        }
    }

    /// As [`Enum::debug`], with flags as JSON spells them.
    pub fn display(&self, word: u64, number: &dyn fmt::Display, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name_of(word), flag_names(&self, word)) {
            (Some(name), _) => f.pad(name),
            (_, Some(flags)) => f.pad(&flags.join(" ")),
            _ => number.fmt(f),
        }
    }

    /// The word for what [`Enum::display`] shows.
    pub fn parse(&self, text: &str, scalar: Scalar) -> Result<u64> {
        enums::parse(text, &self, scalar)
    }
}
