//! The messages of another Protobuf library, such as prost, as the values of fields.
//!
//! Each has a *twin*, the type that triwire generates for the same message. The codecs read and write the twin, with
//! all their rules and limits, and the value passes between the two libraries as Protobuf.

use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::Display;
use core::marker::PhantomData;

use super::describe::Field;
use super::dismantle::Detach;
use super::kinds::{Reset, Value};
use super::mask::Within;
use crate::{Error, ErrorKind, Limits, Options, Protobuf, Result};

/// How a library writes and reads its message `T`. Generated code implements it, so that the runtime names no library.
pub trait Library<T> {
    fn encode(value: &T) -> Vec<u8>;

    fn decode(bytes: &[u8]) -> core::result::Result<T, impl Display>;
}

/// The kind of a message of the library `L`, whose twin is `M`.
pub struct Foreign<L, M>(PhantomData<(L, M)>);

pub const fn foreign<L, M>() -> Foreign<L, M> {
    Foreign(PhantomData)
}

/// A generated message that stands in for another library's.
pub trait Twin: Protobuf + PartialEq {}

impl<M: Protobuf + PartialEq> Twin for M {}

/// The value is in memory already, so only its depth and its size are limited.
fn options(limits: &Limits) -> Options {
    Options::new().limits(limits.max_expansion(u32::MAX))
}

impl<L, M: Twin> Foreign<L, M> {
    pub fn twin_of<T>(value: &T, limits: &Limits) -> Result<M>
    where
        L: Library<T>,
    {
        Self::twin_in(&L::encode(value), limits)
    }

    #[inline(never)]
    pub(super) fn twin_in(bytes: &[u8], limits: &Limits) -> Result<M> {
        M::from_protobuf_with(bytes, &options(limits)).map_err(Error::unplaced)
    }

    /// The value of `twin`, and whether that has lost any data. Only writing the value again can tell, since its
    /// library may drop unknown fields and extensions, or have an older schema.
    ///
    /// Reading the twin took `spent` of a budget that has `left`, which must also hold the value and a second twin.
    #[inline(never)]
    pub(super) fn value_of<T>(twin: &M, limits: &Limits, (spent, left): (u64, u64)) -> Result<(T, bool)>
    where
        L: Library<T>,
    {
        if spent > left / 2 {
            return Err(limits.too_much_work());
        }
        let write = |twin: &M, ignore_unknown| {
            let mut bytes = Vec::new();
            twin.write_protobuf_with(&mut bytes, &options(limits).ignore_unknown(ignore_unknown))
                .map(|()| bytes)
        };
        let (bytes, had_loss) = match write(twin, false) {
            Err(error) if error.kind() == ErrorKind::UnknownField => (write(twin, true)?, true),
            written => (written?, false),
        };
        let refusal = |cause| Error::invalid(format_args!("`{}` cannot hold it: {cause}", type_name::<T>()));
        let value = L::decode(&bytes).map_err(refusal)?;
        let again = L::encode(&value);
        // The library may order fields in its own way. Twins that hold a NaN are equal only as bytes.
        let is_same = |back: M| back == *twin || write(&back, false).is_ok_and(|back| back == bytes);
        let is_whole = again == bytes || Self::twin_in(&again, limits).is_ok_and(is_same);
        Ok((value, had_loss || !is_whole))
    }

    /// As [`Foreign::value_of`], where no message around the value can note a loss.
    pub(super) fn whole_value_of<T>(
        twin: &M,
        limits: &Limits,
        budget: (u64, u64),
        ignore_unknown: bool,
    ) -> Result<T>
    where
        L: Library<T>,
    {
        match Self::value_of(twin, limits, budget)? {
            (_, true) if !ignore_unknown => Err(Error::unknown(format_args!(
                "the message has data that `{}` would lose: set `ignore_unknown` to drop that",
                type_name::<T>()
            ))),
            (value, _) => Ok(value),
        }
    }

    /// The value of a whole message, whose twin `read` gives. That may take a third of the budget, as a field's may.
    pub fn read_root<T>(options: &Options, read: impl FnOnce(Limits) -> Result<M>) -> Result<T>
    where
        L: Library<T>,
    {
        Self::whole_value_of(&read(options.limits.third())?, &options.limits, (0, 0), options.ignore_unknown)
    }
}

impl<L, M, T> Value<T> for Foreign<L, M> {}

impl<L, M, T> Detach<T> for Foreign<L, M> {}

impl<L, M, T> Within<T> for Foreign<L, M> {
    fn check(_: &str) -> Result<()> {
        Err(Error::invalid(format_args!("a path cannot go on within `{}`", type_name::<T>())))
    }
}

impl<L, M, T: Default> Reset<T> for Foreign<L, M> {
    fn reset(_: &Field, value: &mut T) {
        *value = T::default();
    }
}

/// Declares `__Prost`, the [`Library`] of prost's messages. Each crate names its own version of prost.
/// Given a generated enum and prost's, it converts between those instead.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_prost {
    () => {
        struct __Prost;

        impl<__T: ::prost::Message + ::core::default::Default> $crate::internal::Library<__T> for __Prost {
            fn encode(value: &__T) -> $crate::internal::Vec<u8> {
                ::prost::Message::encode_to_vec(value)
            }

            fn decode(bytes: &[u8]) -> ::core::result::Result<__T, impl ::core::fmt::Display> {
                <__T as ::prost::Message>::decode(bytes)
            }
        }
    };
    ($name:ident, $prost:ty) => {
        impl ::core::convert::From<$prost> for $name {
            #[inline]
            fn from(value: $prost) -> Self {
                Self(value as i32)
            }
        }

        impl ::core::convert::TryFrom<$name> for $prost {
            type Error = <$prost as ::core::convert::TryFrom<i32>>::Error;

            #[inline]
            fn try_from(
                value: $name,
            ) -> ::core::result::Result<Self, <$prost as ::core::convert::TryFrom<i32>>::Error> {
                ::core::convert::TryFrom::try_from(value.0)
            }
        }
    };
}
