//! What can be learnt of an object without any allocation, and so without any exception.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::slice;

use rb_sys::ruby_value_type::{RUBY_T_ARRAY, RUBY_T_BIGNUM, RUBY_T_FLOAT, RUBY_T_STRING};
use rb_sys::{VALUE, macros, ruby_value_type};

use super::Vm;

pub const NIL: VALUE = rb_sys::Qnil as VALUE;
pub const TRUE: VALUE = rb_sys::Qtrue as VALUE;
pub const FALSE: VALUE = rb_sys::Qfalse as VALUE;

/// Ruby gives its first three encodings these numbers.
pub const BINARY: c_int = 0;
pub const UTF_8: c_int = 1;
pub const US_ASCII: c_int = 2;

/// The bits in which a string remembers that it is ASCII, or valid in its encoding. An invalid one has both.
const ASCII_ONLY: VALUE = rb_sys::ruby_coderange_type::RUBY_ENC_CODERANGE_7BIT as VALUE;
const VALID: VALUE = rb_sys::ruby_coderange_type::RUBY_ENC_CODERANGE_VALID as VALUE;
pub const INVALID: VALUE = ASCII_ONLY | VALID;

/// A live object, on the stack of the thread that holds Ruby's lock. It is neither `Clone` nor `Send`, so whoever
/// borrows one cannot keep it anywhere else.
#[repr(transparent)]
pub struct Object(VALUE, PhantomData<*const ()>);

/// An object that is known to be a String. It borrows the object that keeps it alive.
#[derive(Clone, Copy)]
pub struct RubyString<'a>(VALUE, PhantomData<&'a Object>);

/// An object that is known to be an Array.
#[derive(Clone, Copy)]
pub struct RubyArray<'a>(VALUE, PhantomData<&'a Object>);

impl Object {
    /// # Safety
    /// The object must be alive, this thread must hold Ruby's lock, and the result must stay on the stack.
    #[inline(always)]
    pub unsafe fn from_raw(raw: VALUE) -> Self {
        Self(raw, PhantomData)
    }

    #[inline(always)]
    pub fn raw(&self) -> VALUE {
        self.0
    }

    /// Whether it lies in the reference itself, and not on the heap.
    #[inline(always)]
    pub fn is_immediate(&self) -> bool {
        macros::SPECIAL_CONST_P(self.0)
    }

    #[inline(always)]
    pub fn is(&self, ty: ruby_value_type) -> bool {
        // SAFETY: it is alive, and no immediate.
        !self.is_immediate() && unsafe { flags(self.0) } & 0x1f == ty as VALUE
    }

    #[inline(always)]
    pub fn as_string(&self) -> Option<RubyString<'_>> {
        self.is(RUBY_T_STRING).then_some(RubyString(self.0, PhantomData))
    }

    #[inline(always)]
    pub fn as_array(&self) -> Option<RubyArray<'_>> {
        self.is(RUBY_T_ARRAY).then_some(RubyArray(self.0, PhantomData))
    }

    /// A String, or the name of a Symbol.
    pub fn as_text(&self) -> Option<RubyString<'_>> {
        // SAFETY: `rb_sym2str` is given a symbol, and returns the string that the symbol holds.
        self.as_string().or_else(|| unsafe {
            macros::RB_SYMBOL_P(self.0).then(|| RubyString(rb_sys::rb_sym2str(self.0), PhantomData))
        })
    }

    #[inline(always)]
    pub fn as_fixnum(&self) -> Option<i64> {
        macros::FIXNUM_P(self.0).then_some(self.0 as isize as i64 >> 1)
    }

    /// Any Integer. One that does not fit gives `i128::MAX` or its negative.
    pub fn as_integer(&self) -> Option<i128> {
        if !self.is(RUBY_T_BIGNUM) {
            return self.as_fixnum().map(i128::from);
        }
        let mut magnitude = 0u128;
        let order = (rb_sys::INTEGER_PACK_LSWORD_FIRST | rb_sys::INTEGER_PACK_NATIVE_BYTE_ORDER) as c_int;
        // SAFETY: it is an Integer, and the buffer is one word of 16 bytes.
        let sign = unsafe { rb_sys::rb_integer_pack(self.0, (&raw mut magnitude).cast(), 1, 16, 0, order) };
        let magnitude = i128::try_from(magnitude).ok().filter(|_| sign.abs() < 2).unwrap_or(i128::MAX);
        Some(magnitude * i128::from(sign.signum()))
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        // SAFETY: it is a Float, so nothing is converted.
        (macros::FLONUM_P(self.0) || self.is(RUBY_T_FLOAT)).then(|| unsafe { macros::NUM2DBL(self.0) })
    }
}

impl<'a> RubyString<'a> {
    pub fn raw(self) -> VALUE {
        self.0
    }

    /// The bytes, for as long as Ruby cannot run.
    #[inline(always)]
    pub fn bytes(self, _: &'a Vm) -> &'a [u8] {
        // SAFETY: Ruby runs only through `&mut Vm`.
        unsafe { self.content() }
    }

    /// # Safety
    /// Ruby must neither run nor allocate while the bytes are borrowed.
    #[inline(always)]
    pub unsafe fn content<'b>(self) -> &'b [u8] {
        // SAFETY: it is a string, and by the contract nothing changes, moves or frees it.
        unsafe {
            slice::from_raw_parts(macros::RSTRING_PTR(self.0).cast(), macros::RSTRING_LEN(self.0) as usize)
        }
    }

    #[inline(always)]
    pub fn encoding(self) -> c_int {
        // SAFETY: it is a string.
        unsafe { macros::ENCODING_GET(self.0) }
    }

    /// Whether Ruby has already found it to be valid UTF-8.
    #[inline(always)]
    pub fn is_known_utf8(self) -> bool {
        // SAFETY: a string is no immediate.
        let verdict = unsafe { flags(self.0) } & (ASCII_ONLY | VALID);
        verdict == ASCII_ONLY || (verdict == VALID && self.encoding() == UTF_8)
    }

    /// Whether its bytes differ from those of UTF-8. A binary string counts as UTF-8.
    pub fn needs_converting(self) -> bool {
        !matches!(self.encoding(), BINARY | UTF_8 | US_ASCII)
    }
}

impl RubyArray<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: it is an array.
        unsafe { macros::RARRAY_LEN(self.0) as usize }
    }

    /// The length is checked each time, since another thread may have changed it.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<VALUE> {
        // SAFETY: it is an array, and the index is within it.
        (index < self.len()).then(|| unsafe { *macros::RARRAY_CONST_PTR(self.0).add(index) })
    }
}

/// Asks for an object to be loaded into the cache.
#[inline(always)]
pub fn prefetch(object: VALUE) {
    if !macros::SPECIAL_CONST_P(object) {
        #[cfg(target_arch = "x86_64")]
        // An object may lie across two lines.
        for at in [0, 32] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch has no effect, whatever the address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>((object + at) as _) };
        }
    }
}

/// # Safety
/// The object must be alive, and no immediate.
#[inline(always)]
unsafe fn flags(object: VALUE) -> VALUE {
    // SAFETY: by the contract, it points to an object's header.
    unsafe { (*(object as *const rb_sys::RBasic)).flags }
}
