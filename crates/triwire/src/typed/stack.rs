//! Keeps large values out of the stack frames that recursion repeats.
//!
//! A type may have any size, so one copy of it for each level could overflow the stack well within the
//! limit on depth. For a small type these functions compile to nothing.

use alloc::boxed::Box;

use crate::internal::simd::{Baseline, Isa};

const fn is_large<T>() -> bool {
    size_of::<T>() > 1024
}

/// Runs `work`, which makes or moves a `T` and does not recurse.
#[inline(always)]
pub fn aside<T, R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn in_own_frame<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    if const { is_large::<T>() } { in_own_frame(work) } else { work() }
}

/// Lends `work`, which may recurse, an empty place for a `T`.
#[inline(always)]
pub fn with_place<T, R>(work: impl FnOnce(&mut Option<T>) -> R) -> R {
    #[inline(always)]
    fn on_stack<T, R>(work: impl FnOnce(&mut Option<T>) -> R) -> R {
        work(&mut None)
    }
    if const { is_large::<T>() } { work(&mut aside::<T, _>(Box::default)) } else { on_stack(work) }
}

/// Puts a default into `place`.
#[inline(always)]
pub fn fill<T: Default>(place: &mut Option<T>) -> &mut T {
    aside::<T, _>(
        #[inline(always)]
        || place.insert(T::default()),
    )
}

/// Takes the value from `place`, if it has one, and gives it to `keep`.
#[inline(always)]
pub fn take<T, R>(place: &mut Option<T>, keep: impl FnOnce(T) -> R) -> Option<R> {
    aside::<T, _>(
        #[inline(always)]
        || place.take().map(keep),
    )
}

/// Runs `work`, which drops values of generated types. The code that drops a type is compiled again in each codegen
/// unit that needs it, and this puts all such work into one.
#[inline(always)]
pub fn dropping<T, A>(value: &mut T, argument: A, work: impl FnOnce(&mut T, A)) {
    Baseline.call_apart(
        value,
        argument,
        work,
        (),
        (),
        #[inline(always)]
        |value, argument, work, (), ()| work(value, argument),
    );
}
