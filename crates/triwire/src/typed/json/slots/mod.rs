//! The tables by which one reader fills every generated type.
//!
//! This is all that knows where a field lies. A [`Slot`] pairs an offset with functions for the type of the value
//! there, and every pointer that is handed out goes with the description of what it points to. The rest of the
//! reader is safe code, which sees a value only as a [`ValueRef`].

mod fields;
mod list;
mod object;
mod ops;
mod slot;
mod value_ref;

use core::marker::PhantomData;
use core::ptr::NonNull;

pub use self::object::Object;
pub use self::ops::LeafType;
pub use self::slot::Slot;
pub use self::value_ref::{ReadOther, ValueRef};
use super::read::Reader;
use crate::Result;
use crate::typed::describe::Field;

/// A `&'v mut T` whose type is known to the functions that are kept with it.
struct Erased<'v>(NonNull<u8>, PhantomData<&'v mut ()>);

impl<'v> Erased<'v> {
    #[inline(always)]
    fn new<T>(value: &'v mut T) -> Self {
        Self(NonNull::from(value).cast(), PhantomData)
    }

    #[inline(always)]
    fn again(&mut self) -> Erased<'_> {
        Erased(self.0, PhantomData)
    }

    /// # Safety
    /// The value must have a part at `offset`.
    #[inline(always)]
    unsafe fn part(self, offset: usize) -> Self {
        // SAFETY: the caller's promise.
        Erased(unsafe { self.0.add(offset) }, PhantomData)
    }

    /// # Safety
    /// It must point to a `T`.
    #[inline(always)]
    unsafe fn get<T>(self) -> &'v mut T {
        // SAFETY: the caller's promise, and it is borrowed for `'v`.
        unsafe { self.0.cast().as_mut() }
    }
}

/// Makes a function of an [`Erased`] from one of a `&mut $ty`. Its caller must give it a `$ty`.
macro_rules! erased {
    (|$value:ident: $ty:ty $(, $argument:ident)*| $body:expr) => {
        |value, $($argument),*| {
            // SAFETY: the caller's promise.
            let $value = unsafe { Erased::get::<$ty>(value) };
            $body
        }
    };
}
use erased;

type ReadErased<R> = unsafe fn(Erased<'_>, &mut Reader<'_>, &'static Field) -> Result<R>;
