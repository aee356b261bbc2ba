//! Ruby's objects, through its C interface, since the walks are bound by the cost of each call.
//!
//! Two rules make this sound, and the rest of the crate keeps them:
//!
//! - An [`Object`] is used only by the thread that holds Ruby's lock, and kept only on its stack, where the
//!   collector finds and pins it, or in `tables`, which marks it.
//! - Whatever calls into Ruby may raise, which jumps over the Rust frames up to [`protect`]. So those frames own
//!   nothing that must be dropped, and borrow no object's content across such a call.

use std::ffi::{c_int, c_long};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::slice;

use magnus::rb_sys::{AsRawValue, FromRawValue};
use rb_sys::ruby_value_type::{
    RUBY_T_ARRAY, RUBY_T_BIGNUM, RUBY_T_DATA, RUBY_T_FLOAT, RUBY_T_HASH, RUBY_T_STRING,
};
use rb_sys::{VALUE, macros, ruby_value_type, st_retval};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(VALUE);

/// Ruby gives its first three encodings these numbers.
const BINARY: c_int = 0;
const UTF_8: c_int = 1;
const US_ASCII: c_int = 2;

/// The bits in which a string remembers that it is ASCII, or valid in its encoding. Both mean that it is not.
const ASCII_ONLY: VALUE = rb_sys::ruby_coderange_type::RUBY_ENC_CODERANGE_7BIT as VALUE;
const VALID: VALUE = rb_sys::ruby_coderange_type::RUBY_ENC_CODERANGE_VALID as VALUE;

/// Runs `work`, and returns what Ruby raises in it.
#[inline(always)]
pub fn protect<T>(work: impl FnOnce() -> T) -> Result<T, magnus::Error> {
    let mut result = None;
    magnus::rb_sys::protect(|| {
        result = Some(catch_unwind(AssertUnwindSafe(work)));
        Object::NIL.0
    })?;
    Ok(result.expect("the work has not raised").unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Whether little is left of the stack, which in a fiber is small.
pub fn is_stack_low() -> bool {
    // SAFETY: it only compares the stack pointer with this thread's bounds.
    unsafe { rb_sys::ruby_stack_check() != 0 }
}

/// A string or an array, which has been checked to be one.
#[derive(Clone, Copy)]
pub struct RubyString(Object);
#[derive(Clone, Copy)]
pub struct RubyArray(Object);
#[derive(Clone, Copy)]
pub struct RubyHash(Object);

impl From<magnus::Value> for Object {
    fn from(value: magnus::Value) -> Self {
        Self(value.as_raw())
    }
}

/// Reading.
impl Object {
    pub const NIL: Self = Self(rb_sys::Qnil as VALUE);
    pub const TRUE: Self = Self(rb_sys::Qtrue as VALUE);
    pub const FALSE: Self = Self(rb_sys::Qfalse as VALUE);

    pub fn value(self) -> magnus::Value {
        // SAFETY: it is a live object.
        unsafe { magnus::Value::from_raw(self.0) }
    }

    /// Whether it lies in the reference itself, and not on the heap.
    #[inline(always)]
    pub fn is_immediate(self) -> bool {
        macros::SPECIAL_CONST_P(self.0)
    }

    #[inline(always)]
    fn is(self, ty: ruby_value_type) -> bool {
        // SAFETY: a live object that is no immediate starts with its flags.
        !self.is_immediate() && unsafe { self.flags() } & 0x1f == ty as VALUE
    }

    /// # Safety
    /// It must not be an immediate.
    #[inline(always)]
    unsafe fn flags(self) -> VALUE {
        // SAFETY: by the contract, it points to an object's header.
        unsafe { (*(self.0 as *const rb_sys::RBasic)).flags }
    }

    /// Asks for the object to be loaded into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        if !self.is_immediate() {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch has no effect, whatever the address. An object may lie across two lines.
            unsafe { [0, 32].into_iter().for_each(|at| _mm_prefetch::<_MM_HINT_T0>((self.0 + at) as _)) };
        }
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<RubyString> {
        self.is(RUBY_T_STRING).then_some(RubyString(self))
    }

    #[inline(always)]
    pub fn as_array(self) -> Option<RubyArray> {
        self.is(RUBY_T_ARRAY).then_some(RubyArray(self))
    }

    #[inline(always)]
    pub fn as_hash(self) -> Option<RubyHash> {
        self.is(RUBY_T_HASH).then_some(RubyHash(self))
    }

    /// A string, or the name of a symbol.
    pub fn as_name(self) -> Option<RubyString> {
        // SAFETY: `rb_sym2str` is given a symbol, and returns a string.
        self.as_string().or_else(|| unsafe {
            macros::RB_SYMBOL_P(self.0).then(|| RubyString(Self(rb_sys::rb_sym2str(self.0))))
        })
    }

    #[inline(always)]
    pub fn as_fixnum(self) -> Option<i64> {
        macros::FIXNUM_P(self.0).then_some(self.0 as isize as i64 >> 1)
    }

    /// Any Integer. One that is too large gives the nearest that is not.
    pub fn as_integer(self) -> Option<i128> {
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
    pub fn as_float(self) -> Option<f64> {
        // SAFETY: it is a Float, so nothing is converted.
        (macros::FLONUM_P(self.0) || self.is(RUBY_T_FLOAT)).then(|| unsafe { macros::NUM2DBL(self.0) })
    }

    /// The seconds and nanoseconds of a Time, if its seconds fit 64 bits.
    pub fn as_time(self) -> Option<(i64, i64)> {
        // SAFETY: Time is defined when Ruby starts, and `rb_obj_is_kind_of` takes any object.
        let is_time =
            self.is(RUBY_T_DATA) && unsafe { rb_sys::rb_obj_is_kind_of(self.0, rb_sys::rb_cTime) } != 0;
        let mut time = None;
        if is_time {
            // SAFETY: it is a Time, and the classes are defined when Ruby starts.
            unsafe {
                let too_far = [rb_sys::rb_eArgError, rb_sys::rb_eRangeError, rb_sys::rb_eTypeError];
                rescue(too_far, &mut || time = Some(rb_sys::rb_time_timespec(self.0)));
            }
        }
        let time = time?;
        #[allow(clippy::useless_conversion, reason = "these are narrower on some platforms")]
        Some((time.tv_sec.into(), time.tv_nsec.into()))
    }

    pub fn class_name(self) -> String {
        // SAFETY: the name is a C string that lasts until Ruby next runs, and is copied at once.
        unsafe { std::ffi::CStr::from_ptr(rb_sys::rb_obj_classname(self.0)) }.to_string_lossy().into()
    }
}

/// Making.
impl Object {
    #[inline(always)]
    pub fn integer(value: i64) -> Self {
        match c_long::try_from(value) {
            // SAFETY: it is in the range of a fixnum.
            Ok(small) if macros::FIXABLE(small) => Self(unsafe { macros::LONG2FIX(small) }),
            // SAFETY: it takes any value.
            _ => Self(unsafe { rb_sys::rb_ll2inum(value) }),
        }
    }

    #[inline(always)]
    pub fn unsigned(value: u64) -> Self {
        // SAFETY: it takes any value.
        i64::try_from(value).map_or_else(|_| Self(unsafe { rb_sys::rb_ull2inum(value) }), Self::integer)
    }

    #[inline(always)]
    pub fn float(value: f64) -> Self {
        Self(macros::DBL2NUM(value))
    }

    /// `text` must be UTF-8.
    #[inline(always)]
    pub fn utf8(text: &[u8]) -> Self {
        let string = Self::binary(text);
        // SAFETY: it is a new string, whose encoding is 0 and whose content has no verdict yet. This is what
        // `RB_ENCODING_SET_INLINED` does, and spares a search of Ruby's table of encodings.
        unsafe {
            let shift = rb_sys::ruby_encoding_consts::RUBY_ENCODING_SHIFT as u32;
            (*(string.0 as *mut rb_sys::RBasic)).flags |= (UTF_8 as VALUE) << shift;
        }
        string
    }

    #[inline(always)]
    pub fn binary(bytes: &[u8]) -> Self {
        // SAFETY: Ruby copies that many bytes.
        Self(unsafe { rb_sys::rb_str_new(bytes.as_ptr().cast(), bytes.len() as c_long) })
    }

    /// A binary string of all the parts.
    pub fn joined<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Self {
        parts.fold(Self::binary(&[]), |string, part| {
            // SAFETY: it is a string, and Ruby copies that many bytes.
            Self(unsafe { rb_sys::rb_str_cat(string.0, part.as_ptr().cast(), part.len() as c_long) })
        })
    }

    /// The one frozen string with this text, which a Hash takes as its key without a copy.
    pub fn interned(text: &str) -> Self {
        // SAFETY: it is given a string.
        Self(unsafe { rb_sys::rb_str_to_interned_str(Self::utf8(text.as_bytes()).0) })
    }

    pub fn symbol(name: &str) -> Self {
        // SAFETY: Ruby copies that many bytes, which are UTF-8.
        Self(unsafe {
            rb_sys::rb_id2sym(rb_sys::rb_intern3(
                name.as_ptr().cast(),
                name.len() as c_long,
                rb_sys::rb_utf8_encoding(),
            ))
        })
    }

    /// In UTC, if the platform's `time_t` holds it. `nanos` must be under a second.
    pub fn time(seconds: i64, nanos: u32) -> Option<Self> {
        const UTC: c_int = c_int::MAX - 1;
        #[allow(clippy::useless_conversion, reason = "it is narrower on some platforms")]
        let time = rb_sys::timespec { tv_sec: seconds.try_into().ok()?, tv_nsec: nanos as _ };
        // SAFETY: it reads the one struct.
        Some(Self(unsafe { rb_sys::rb_time_timespec_new(&time, UTC) }))
    }
}

impl RubyString {
    /// Calls `read`, which must not call Ruby, with the content.
    #[inline(always)]
    pub fn with_bytes<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        // SAFETY: it is a string, and nothing can change or free it until Ruby next runs.
        read(unsafe {
            slice::from_raw_parts(
                macros::RSTRING_PTR(self.0.0).cast(),
                macros::RSTRING_LEN(self.0.0) as usize,
            )
        })
    }

    /// Whether Ruby has already found it to be valid UTF-8.
    #[inline(always)]
    pub fn is_known_utf8(self) -> bool {
        // SAFETY: a string is no immediate.
        let (verdict, encoding) =
            unsafe { (self.0.flags() & (ASCII_ONLY | VALID), macros::ENCODING_GET(self.0.0)) };
        verdict == ASCII_ONLY || (verdict == VALID && encoding == UTF_8)
    }

    pub fn needs_converting(self) -> bool {
        // SAFETY: it is a string.
        !matches!(unsafe { macros::ENCODING_GET(self.0.0) }, BINARY | UTF_8 | US_ASCII)
    }

    /// The same text as UTF-8, if it is valid. A binary string counts as UTF-8 already. This may run Ruby code,
    /// and so other threads, to load a converter.
    pub fn to_utf8(self) -> Option<Self> {
        let string = self.0.0;
        // SAFETY: each function is given a string, and `rb_str_encode` returns one.
        unsafe {
            match macros::ENCODING_GET(string) {
                UTF_8 => {
                    (rb_sys::rb_enc_str_coderange(string) as VALUE != ASCII_ONLY | VALID).then_some(self)
                }
                BINARY | US_ASCII => self.with_bytes(|bytes| str::from_utf8(bytes).is_ok()).then_some(self),
                _ => {
                    let utf8 = rb_sys::rb_enc_from_encoding(rb_sys::rb_utf8_encoding());
                    let mut converted = None;
                    rescue([rb_sys::rb_eEncodingError; 3], &mut || {
                        converted = Some(rb_sys::rb_str_encode(string, utf8, 0, Object::NIL.0))
                    });
                    converted.map(|string| Self(Object(string)))
                }
            }
        }
    }
}

/// Runs `work`, and stops only exceptions of those classes. An interrupt goes on its way.
fn rescue([a, b, c]: [VALUE; 3], mut work: &mut dyn FnMut()) {
    unsafe extern "C" fn run(work: VALUE) -> VALUE {
        // SAFETY: it is the pointer that was given to `rb_rescue2`, whose frame is still there.
        unsafe { (*(work as *mut &mut dyn FnMut()))() };
        Object::NIL.0
    }
    // SAFETY: the list of classes ends in 0.
    unsafe { rb_sys::rb_rescue2(Some(run), &raw mut work as VALUE, None, 0, a, b, c, 0 as VALUE) };
}

impl RubyArray {
    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: it is an array.
        unsafe { macros::RARRAY_LEN(self.0.0) as usize }
    }

    /// It looks at the length each time, since another thread may have changed that.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Object> {
        // SAFETY: it is an array, and the index is within it.
        (index < self.len()).then(|| Object(unsafe { *macros::RARRAY_CONST_PTR(self.0.0).add(index) }))
    }
}

impl RubyHash {
    /// Calls `visit` with each key and value until it fails.
    ///
    /// The pairs are gathered first, and their values fetched into the cache together. One at a time, waiting
    /// for memory takes longer than all the rest.
    #[inline(always)]
    pub fn each<E, F: FnMut(Object, Object) -> Result<(), E>>(self, visit: F) -> Result<(), E> {
        struct Walk<E, F> {
            pairs: Batch,
            visit: F,
            result: Result<(), E>,
        }

        impl<E, F: FnMut(Object, Object) -> Result<(), E>> Walk<E, F> {
            #[inline(never)]
            fn drain(&mut self) {
                let pairs = self.pairs.take().as_chunks().0;
                self.result = pairs.iter().try_for_each(|&[key, value]| (self.visit)(key, value));
            }

            unsafe extern "C" fn gather(key: VALUE, value: VALUE, walk: VALUE) -> c_int {
                // SAFETY: it is the pointer that was given to `rb_hash_foreach`, whose frame is still there.
                let walk = unsafe { &mut *(walk as *mut Self) };
                Object(value).prefetch();
                walk.pairs.push(Object(key));
                walk.pairs.push(Object(value));
                if walk.pairs.len == Batch::SIZE {
                    walk.drain();
                }
                (if walk.result.is_ok() { st_retval::ST_CONTINUE } else { st_retval::ST_STOP }) as c_int
            }
        }

        let mut walk = Walk { pairs: Batch::new(), visit, result: Ok(()) };
        // SAFETY: it is a Hash, and `gather` is for this type of walk.
        unsafe { rb_sys::rb_hash_foreach(self.0.0, Some(Walk::<E, F>::gather), &raw mut walk as VALUE) };
        if walk.result.is_ok() {
            walk.drain();
        }
        walk.result
    }
}

/// Objects that wait on the stack, to be handled together.
struct Batch {
    objects: [MaybeUninit<Object>; Self::SIZE],
    len: usize,
}

impl Batch {
    const SIZE: usize = 32;

    #[inline(always)]
    fn new() -> Self {
        Self { objects: [MaybeUninit::uninit(); Self::SIZE], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, object: Object) {
        self.objects[self.len].write(object);
        self.len += 1;
    }

    /// Empties it. The objects stay where they are until the next push.
    #[inline(always)]
    fn take(&mut self) -> &[Object] {
        let len = std::mem::take(&mut self.len);
        // SAFETY: that many have been written.
        unsafe { slice::from_raw_parts(self.objects.as_ptr().cast(), len) }
    }
}

/// The Array of `len` objects that `element` makes.
#[inline(always)]
pub fn collect_array<E>(
    len: usize,
    mut element: impl FnMut(usize) -> Result<Object, E>,
) -> Result<Object, E> {
    // SAFETY: it takes any capacity.
    let array = unsafe { rb_sys::rb_ary_new_capa(len as c_long) };
    let mut batch = Batch::new();
    for index in 0..len {
        batch.push(element(index)?);
        if batch.len == Batch::SIZE || index + 1 == len {
            let objects = batch.take();
            // SAFETY: it is an Array, and an `Object` is a `VALUE`.
            unsafe { rb_sys::rb_ary_cat(array, objects.as_ptr().cast(), objects.len() as c_long) };
        }
    }
    Ok(Object(array))
}

/// Ruby fills an empty Hash fastest in bulk, but rehashes one that has entries each time. So only the first
/// pairs wait.
pub struct HashBuilder {
    hash: Object,
    first: Batch,
    /// The pairs that it has been given, once they no longer wait.
    filled: Option<usize>,
}

impl HashBuilder {
    #[inline(always)]
    pub fn new() -> Self {
        // SAFETY: it takes nothing.
        Self { hash: Object(unsafe { rb_sys::rb_hash_new() }), first: Batch::new(), filled: None }
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Object, value: Object) {
        if let Some(pairs) = &mut self.filled {
            *pairs += 1;
            // SAFETY: it is a Hash.
            unsafe { rb_sys::rb_hash_aset(self.hash.0, key.0, value.0) };
            return;
        }
        self.first.push(key);
        self.first.push(value);
        if self.first.len == Batch::SIZE {
            self.finish();
        }
    }

    #[inline(always)]
    pub fn pairs(&self) -> usize {
        self.filled.unwrap_or(self.first.len / 2)
    }

    #[inline(always)]
    pub fn finish(&mut self) -> Object {
        if self.filled.is_none() {
            self.filled = Some(self.pairs());
            let pairs = self.first.take();
            // SAFETY: it is a Hash, and keys and values alternate.
            unsafe { rb_sys::rb_hash_bulk_insert(pairs.len() as c_long, pairs.as_ptr().cast(), self.hash.0) };
        }
        self.hash
    }
}
