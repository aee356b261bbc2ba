//! A cheap sum that depends on every field, so that no reader can skip one.
//!
//! `checksum!(SCHEMA, read, root)` walks a record. It learns a library's form from the macro `read`:
//!
//! | Call | Gives |
//! |---|---|
//! | `read!(number value, snake_name, declaredName)` | A [`Number`] |
//! | `read!(enum ...)` | The enum's number, as a [`Number`] |
//! | `read!(text ...)` | A [`Text`] |
//! | `read!(message ...)` | An `Option` of the child |
//! | `read!(list ...)` | An `Option` of something to iterate over |
//! | `read!(item item)` | The string or message in an item of a list |

use std::borrow::Cow;

/// The wrapping sum of each number's bits and of each string's length and first byte.
#[derive(Default)]
pub struct Checksum(u64);

impl Checksum {
    /// Adds a number, or `default` if it is absent.
    #[inline(always)]
    pub fn number(&mut self, number: impl Number, default: i32) {
        self.0 = self.0.wrapping_add(number.bits().unwrap_or(default as u64));
    }

    /// Adds a string. An absent one counts as empty.
    #[inline(always)]
    pub fn text(&mut self, text: &impl Text) {
        let bytes = text.utf8();
        self.0 = self.0.wrapping_add(bytes.first().map_or(0, |&first| bytes.len() as u64 + u64::from(first)));
    }

    /// The sum.
    #[inline(always)]
    pub fn finish(self) -> u64 {
        self.0
    }
}

/// A scalar, a reference to one or an `Option` of one.
pub trait Number {
    /// Its bits, if it is present. Integers are widened by value, so that their type does not matter.
    fn bits(self) -> Option<u64>;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline(always)]
            fn bits(self) -> Option<u64> {
                Some(self as u64)
            }
        }
    )*};
}
integers!(bool, i8, i16, i32, i64, u8, u16, u32, u64);

impl Number for f32 {
    #[inline(always)]
    fn bits(self) -> Option<u64> {
        Some(self.to_bits().into())
    }
}

impl Number for f64 {
    #[inline(always)]
    fn bits(self) -> Option<u64> {
        Some(self.to_bits())
    }
}

impl<T: Number + Copy> Number for &T {
    #[inline(always)]
    fn bits(self) -> Option<u64> {
        T::bits(*self)
    }
}

impl<T: Number> Number for Option<T> {
    #[inline(always)]
    fn bits(self) -> Option<u64> {
        self?.bits()
    }
}

/// A string or bytes, a reference to one or an `Option` of one.
pub trait Text {
    /// Its bytes, which are none if it is absent.
    fn utf8(&self) -> &[u8];
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            #[inline(always)]
            fn utf8(&self) -> &[u8] {
                self.as_bytes()
            }
        }
    )*};
}
strings!(str, String, Cow<'_, str>, protobuf::ProtoStr);

impl Text for [u8] {
    #[inline(always)]
    fn utf8(&self) -> &[u8] {
        self
    }
}

impl Text for Cow<'_, [u8]> {
    #[inline(always)]
    fn utf8(&self) -> &[u8] {
        self
    }
}

impl<T: Text + ?Sized> Text for &T {
    #[inline(always)]
    fn utf8(&self) -> &[u8] {
        T::utf8(self)
    }
}

impl<T: Text> Text for Option<T> {
    #[inline(always)]
    fn utf8(&self) -> &[u8] {
        self.as_ref().map_or(&[], T::utf8)
    }
}
