//! All that generated code names.
//!
//! Code from any earlier generator must compile against this, so nothing here is ever removed or changed.
//! It is for generated code alone: its traits have further items, which may change at any time.

pub use core::cmp::Ordering;
pub use core::default::Default;
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::Ok;

pub use alloc::boxed::Box;
pub use alloc::collections::BTreeMap;
pub use alloc::string::String;
pub use alloc::vec::Vec;

pub use crate::flatbuffers::TableType;
pub use crate::in_place::{
    BytesTable, Checker, EntryTable, FlexBuffer, InPlace, Inline, Keyed, NestedBuffer, RawTable, Slot,
    TableChecker, TableFields, UnionMembers, UnionVector, Vector, follow, load,
};
pub use crate::json::Fragment;
pub use crate::simd::Isa;
pub use crate::typed::describe::{Bare, Field, Form, Type};
pub use crate::typed::flatbuffers::{TableVisitor, Tags};
pub use crate::typed::json::{AnyType, Keys, keys};
pub use crate::typed::key::Key;
pub use crate::typed::kinds::{
    Array, BYTES, Boxed, FIXED, FLEXBUFFER, List, MESSAGE, Map, NUMBER, STRUCT, TEXT, UNION, ZIGZAG, nested,
};
pub use crate::typed::number::{Enum, Number, Scalar};
pub use crate::typed::protobuf::{Decode, Encode, ViewReader, ViewWriter};
pub use crate::typed::visit::{Member, Message, Visitor, VisitorMut};
pub use crate::{
    __v1_enumeration as enumeration, __v1_flags as flags, __v1_member as member, __v1_ordered as ordered,
    __v1_table as table, __v1_unknown as unknown, __v1_variant as variant, FlatBuffers, Json, Limits,
    Options, Protobuf, Result, Str, UnknownFields, View, well_known,
};

/// What each generated module imports. A type of the schema may shadow any of it but `tw`.
pub mod scope {
    pub use super::{BTreeMap, Box, Str, String, UnknownFields, Vec, Vector};
    pub use crate::v1 as tw;
}

/// For `#[serde(with)]`, since serde's own arrays end at 32 elements.
#[cfg(feature = "serde")]
pub mod long_array {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(array: &[impl Serialize], serializer: S) -> Result<S::Ok, S::Error> {
        array.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
        deserializer: D,
    ) -> Result<[T; N], D::Error> {
        let elements = alloc::vec::Vec::<T>::deserialize(deserializer)?;
        let len = elements.len();
        elements
            .try_into()
            .map_err(|_| de::Error::custom(format_args!("the array must have {N} elements, not {len}")))
    }
}

/// The value in one variant of a oneof or a union, if it holds that.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_variant {
    ($oneof:expr, Some($variant:path)) => {
        match $oneof {
            $crate::v1::Some($variant(value)) => $crate::v1::Some(value),
            _ => $crate::v1::None,
        }
    };
    ($union:expr, $variant:path) => {
        match $union {
            $variant(value) => $crate::v1::Some(value),
            _ => $crate::v1::None,
        }
    };
}

/// One variant of a oneof or a union, as a place to read into.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_member {
    ($oneof:expr, Some($variant:path)) => {
        $crate::v1::Member::new(
            $oneof,
            |oneof| $crate::v1::variant!(oneof, Some($variant)),
            |value| $crate::v1::Some($variant(value)),
        )
    };
    ($union:expr, $variant:path) => {
        $crate::v1::Member::new($union, |union| $crate::v1::variant!(union, $variant), $variant)
    };
}

/// The methods of `Message` for the field that holds the unknown ones.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_unknown {
    ($field:ident) => {
        #[inline(always)]
        fn unknown(&self) -> $crate::v1::Option<&$crate::UnknownFields> {
            $crate::v1::Some(&self.$field)
        }

        #[inline(always)]
        fn unknown_mut(&mut self) -> $crate::v1::Option<&mut $crate::UnknownFields> {
            $crate::v1::Some(&mut self.$field)
        }
    };
}

/// Lets a struct be a key, which is compared member by member.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_ordered {
    ($name:ident: $($member:ident),*) => {
        impl $crate::v1::Key for $name {
            #[inline]
            fn order(&self, other: &Self) -> $crate::v1::Ordering {
                $crate::v1::Ordering::Equal$(.then($crate::v1::Key::order(&self.$member, &other.$member)))*
            }
        }
    };
}

/// Makes an enum of a struct around a number, given the word of its default and its description.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_enumeration {
    ($name:ident($number:ty), $default:expr, $description:expr) => {
        const _: () = {
            const ENUM: &$crate::v1::Enum = &$description;

            impl $name {
                /// The value's name in the schema, if it has one.
                pub fn name(self) -> $crate::v1::Option<&'static str> {
                    ENUM.name_of($crate::v1::Number::to_word(self))
                }

                /// The value that has this name in the schema.
                pub fn from_name(name: &str) -> $crate::v1::Option<Self> {
                    ENUM.word_of(name.as_bytes()).map($crate::v1::Number::from_word)
                }
            }

            impl $crate::v1::Number for $name {
                const SCALAR: $crate::v1::Scalar = <$number as $crate::v1::Number>::SCALAR;
                const ENUM: $crate::v1::Option<&'static $crate::v1::Enum> = $crate::v1::Some(ENUM);
                const NAMES: &'static [$crate::v1::Fragment] = &ENUM.quoted_names::<{ ENUM.count() }>();

                #[inline(always)]
                fn to_word(self) -> u64 {
                    $crate::v1::Number::to_word(self.0)
                }

                #[inline(always)]
                fn from_word(word: u64) -> Self {
                    Self($crate::v1::Number::from_word(word))
                }
            }

            impl ::core::default::Default for $name {
                #[inline]
                fn default() -> Self {
                    Self($default)
                }
            }

            impl ::core::fmt::Debug for $name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ENUM.debug($crate::v1::Number::to_word(*self), &self.0, f)
                }
            }
        };
    };
}

/// Gives an enum of bit flags its operators.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_flags {
    ($name:ident) => {
        impl $name {
            /// Whether it has all of `flags`.
            pub const fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// Its flags that are not among `flags`.
            pub const fn without(self, flags: Self) -> Self {
                Self(self.0 & !flags.0)
            }
        }
        $crate::v1::flags!($name, BitOr::bitor, BitOrAssign::bitor_assign, |);
        $crate::v1::flags!($name, BitAnd::bitand, BitAndAssign::bitand_assign, &);
        $crate::v1::flags!($name, BitXor::bitxor, BitXorAssign::bitxor_assign, ^);
    };
    ($name:ident, $operator:ident::$method:ident, $assigning:ident::$assign:ident, $sign:tt) => {
        impl ::core::ops::$operator for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $sign other.0)
            }
        }

        impl ::core::ops::$assigning for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    };
}

/// Makes a table of a struct around a `RawTable` that implements `TableFields`.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_table {
    ($table:ident, $message:ty) => {
        // SAFETY: `check` verifies the table.
        unsafe impl<'a> $crate::v1::InPlace<'a> for $table<'a> {
            #[inline(always)]
            fn check(
                checker: &mut $crate::v1::Checker<'a, '_>,
                at: usize,
                levels: u32,
                _: bool,
            ) -> $crate::v1::Result<()> {
                checker.table::<Self>(at, levels)
            }

            #[inline(always)]
            unsafe fn read(buffer: &'a [u8], at: usize, _: bool) -> Self {
                // SAFETY: the caller's promise.
                Self(unsafe { $crate::v1::RawTable::new(buffer, at) })
            }
        }

        impl<'a> $crate::Table<'a> for $table<'a> {
            type Message = $message;

            #[inline]
            fn raw(&self) -> $crate::v1::RawTable<'a> {
                self.0
            }
        }

        impl ::core::fmt::Debug for $table<'_> {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match $crate::Table::to_message(self) {
                    $crate::v1::Ok(message) => ::core::fmt::Debug::fmt(&message, f),
                    error => ::core::fmt::Debug::fmt(&error, f),
                }
            }
        }
    };
}
