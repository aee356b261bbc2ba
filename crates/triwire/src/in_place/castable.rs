//! Which inline values can be borrowed from a buffer as they lie.

use super::Inline;

/// A scalar, an enum or a struct, of which a [`Vector`](super::Vector) can lend a slice. It serves as a bound, and is
/// not to be implemented.
///
/// # Safety
/// With `LIES_AS_STORED` it must take `SIZE` bytes, have no interior mutability, and any such bytes that `is_valid`
/// accepts must be a valid value.
pub unsafe trait Castable: Inline {
    /// Whether this target lays it out as a FlatBuffer does.
    #[doc(hidden)]
    const LIES_AS_STORED: bool;

    /// Whether Rust allows the value that `bytes` start with. A stored bool may be any byte.
    #[doc(hidden)]
    #[inline(always)]
    fn is_valid(_bytes: &[u8]) -> bool {
        true
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: any bytes are a valid number.
        unsafe impl Castable for $ty {
            const LIES_AS_STORED: bool = cfg!(target_endian = "little") || size_of::<$ty>() == 1;
        }
    )*};
}

numbers!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

// SAFETY: a bool is a byte that is 0 or 1.
unsafe impl Castable for bool {
    const LIES_AS_STORED: bool = true;

    #[inline(always)]
    fn is_valid(bytes: &[u8]) -> bool {
        bytes[0] <= 1
    }
}

// SAFETY: its elements lie side by side.
unsafe impl<T: Castable, const N: usize> Castable for [T; N] {
    const LIES_AS_STORED: bool = T::LIES_AS_STORED;

    #[inline(always)]
    fn is_valid(bytes: &[u8]) -> bool {
        are_valid::<T>(&bytes[..Self::SIZE])
    }
}

/// The loop has no exit, so it compiles to vector instructions, and to nothing for a type without bools.
#[inline(always)]
fn are_valid<T: Castable>(bytes: &[u8]) -> bool {
    bytes.chunks_exact(T::SIZE).fold(true, |all, element| all & T::is_valid(element))
}

/// The values that `bytes` hold, if they can be borrowed.
#[inline]
pub(super) fn cast<T: Castable>(bytes: &[u8]) -> Option<&[T]> {
    let start = bytes.as_ptr().cast::<T>();
    if bytes.is_empty() {
        return Some(&[]);
    }
    // SAFETY: by the contract of `Castable`, since the start is aligned and the values are valid.
    (T::LIES_AS_STORED && start.is_aligned() && are_valid::<T>(bytes))
        .then(|| unsafe { core::slice::from_raw_parts(start, bytes.len() / T::SIZE) })
}
