//! The order of the keys by which a FlatBuffer's vectors are sorted.

use alloc::string::String;
use core::cmp::Ordering;

use super::number::Number;
use crate::Str;
use crate::internal::rules::Scalar;

pub trait Key {
    fn order(&self, other: &Self) -> Ordering;
}

impl<N: Number> Key for N {
    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        let (a, b) = (self.to_word(), other.to_word());
        match N::SCALAR {
            // Adding zero makes -0.0 equal to 0.0.
            Scalar::F32 => (f32::from_word(a) + 0.0).total_cmp(&(f32::from_word(b) + 0.0)),
            Scalar::F64 => (f64::from_word(a) + 0.0).total_cmp(&(f64::from_word(b) + 0.0)),
            scalar => scalar.integer(a).cmp(&scalar.integer(b)),
        }
    }
}

macro_rules! text_keys {
    ($($ty:ty),*) => {$(
        impl Key for $ty {
            #[inline]
            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        }
    )*};
}

text_keys!(str, &str, Str, String);

impl<T: Key> Key for Option<T> {
    fn order(&self, other: &Self) -> Ordering {
        self.as_ref().zip(other.as_ref()).map_or(self.is_some().cmp(&other.is_some()), |(a, b)| a.order(b))
    }
}

impl<T: Key, const N: usize> Key for [T; N] {
    fn order(&self, other: &Self) -> Ordering {
        let mut orders = self.iter().zip(other).map(|(a, b)| a.order(b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}
