//! All direct use of Ruby's C interface. The walks are bound by the cost of each call, so they do not use magnus.
//!
//! There are two dangers. Types guard against the first, and one unsafe function bounds the second:
//!
//! - **The collector** frees and moves objects whenever Ruby allocates. An [`Object`] is only lent out, from a
//!   stack frame in which the collector finds and pins it, and a [`Name`] lives for good. Whatever may allocate takes
//!   `&mut Vm`, while the content of a string and a new object borrow the [`Vm`], so neither outlives an allocation.
//! - **An exception** jumps over Rust's frames without dropping anything. Only a method of `&mut Vm` may raise, and
//!   only the unsafe [`Vm::enter`] gives that out. No `Vm` leaves this module, whose public functions return what
//!   Ruby raises as an error.

mod batch;
mod coder;
mod name;
mod object;
mod sink;
mod source;
mod stack;

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use magnus::rb_sys::AsRawValue;
use magnus::{Error, Value};
use triwire_dynamic::host::{Host, Source};

pub use self::coder::{Coder, Outcome};
pub use self::name::Name;
use self::object::Object;
use self::sink::Made;
use self::stack::Stack;
pub use self::stack::on_thread;

/// Proves that this thread holds Ruby's lock, and that nothing else calls Ruby. It cannot go to another thread.
struct Vm {
    stack: Stack,
    /// Whether the keys of the messages that it makes are strings, and not symbols.
    string_keys: bool,
    _thread: PhantomData<*const ()>,
}

impl Vm {
    /// Runs `work` on `value`, and returns what Ruby raises in it as an error.
    ///
    /// # Safety
    /// `work` must reach Ruby only through the `Vm`. While it calls a method that may raise, it must own nothing
    /// that has to be dropped. The engine's walks promise that.
    #[inline(always)]
    unsafe fn enter<T>(
        value: Value,
        stack: Stack,
        work: impl FnOnce(&mut Self, &Object) -> T,
    ) -> Result<T, Error> {
        // SAFETY: a `Value` is alive, and exists only on a thread that holds the lock.
        let object = unsafe { Object::from_raw(value.as_raw()) };
        protect(|| work(&mut Self { stack, string_keys: false, _thread: PhantomData }, &object))
    }
}

impl Host for Vm {
    type Value = Object;
    type Made<'a> = Made<'a>;
    type Name = Name;

    #[inline(always)]
    fn is_stack_low(&self) -> bool {
        // SAFETY: on one of Ruby's threads, it only compares the stack pointer with the thread's bounds.
        unsafe { rb_sys::ruby_stack_check() != 0 }
    }
}

/// Runs `work`, and stops whatever Ruby raises in it. A panic is carried around Ruby's frames.
#[inline(always)]
fn protect<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    let mut result = None;
    magnus::rb_sys::protect(|| {
        result = Some(catch_unwind(AssertUnwindSafe(work)));
        object::NIL
    })?;
    Ok(result.expect("the work has not raised").unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Describes a value in a few words, without a call to any method of its own.
pub fn describe(value: Value) -> Result<String, Error> {
    // SAFETY: `describe` does not raise.
    unsafe { Vm::enter(value, Stack::Rubys, |vm, value| vm.describe(value)) }
}

/// The value, if it is an Integer. One that does not fit gives `i128::MAX` or its negative.
pub fn integer(value: Value) -> Option<i128> {
    // SAFETY: a `Value` is alive, and exists only on a thread that holds the lock.
    unsafe { Object::from_raw(value.as_raw()) }.as_integer()
}

/// The position of the name that a String or a Symbol spells.
pub fn position<'a>(value: Value, mut names: impl Iterator<Item = &'a str>) -> Option<usize> {
    // SAFETY: a `Value` is alive, and exists only on a thread that holds the lock.
    let object = unsafe { Object::from_raw(value.as_raw()) };
    let text = object.as_text()?;
    // SAFETY: the content is borrowed only for the comparison.
    names.position(|name| unsafe { text.content() } == name.as_bytes())
}

/// What `read` makes of the bytes of a String. It is `Send`, so it can hold nothing of Ruby's.
pub fn with_bytes<T>(value: Value, read: impl Fn(&[u8]) -> T + Send) -> Result<Option<T>, Error> {
    // SAFETY: nothing in it raises.
    unsafe { Vm::enter(value, Stack::Rubys, |vm, value| vm.as_bytes(value).map(read)) }
}

/// A copy of a String in UTF-8, or of its bytes if it is not valid.
pub fn utf8_or_bytes(value: Value) -> Result<Option<Vec<u8>>, Error> {
    // SAFETY: the copy is made after the one call that may raise.
    let utf8 = unsafe { Vm::enter(value, Stack::Rubys, |vm, value| vm.to_utf8(value).map(<[u8]>::to_vec)) }?;
    utf8.map_or_else(|| with_bytes(value, <[u8]>::to_vec), |utf8| Ok(Some(utf8)))
}
