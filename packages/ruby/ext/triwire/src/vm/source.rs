//! How the engine reads Ruby's values.

use std::ffi::{CStr, c_int};
use std::mem::{self, ManuallyDrop};

use rb_sys::ruby_value_type::{RUBY_T_DATA, RUBY_T_HASH};
use rb_sys::{VALUE, st_retval};
use triwire::internal::{Excerpt, Result};
use triwire_dynamic::host::{Source, Vocabulary};

use super::batch::Batch;
use super::object::{BINARY, FALSE, INVALID, NIL, Object, RubyString, TRUE, US_ASCII, UTF_8, prefetch};
use super::{Vm, protect};

/// So many elements of an Array are fetched into the cache before they are needed.
const AHEAD: usize = 4;

impl Source for Vm {
    const VOCABULARY: Vocabulary = Vocabulary {
        bool: "true or false",
        integer: "an Integer",
        float: "a Float, or an Integer within 128 bits",
        enumeration: "a Symbol or an Integer",
        string: "a String",
        bytes: "a String",
        list: "an Array",
        map: "a Hash",
        timestamp: "a Time within 64 bits, or a Hash",
        as_float: "as a Float, with `to_f`",
    };

    #[inline(always)]
    fn identity(&self, value: &Object) -> usize {
        value.raw() as usize
    }

    fn is_immediate(&self, value: &Object) -> bool {
        value.is_immediate()
    }

    #[inline(always)]
    fn is_null(&self, value: &Object) -> bool {
        value.raw() == NIL
    }

    #[inline(always)]
    fn as_bool(&self, value: &Object) -> Option<bool> {
        matches!(value.raw(), TRUE | FALSE).then_some(value.raw() == TRUE)
    }

    #[inline(always)]
    fn as_small_integer(&self, value: &Object) -> Option<i64> {
        value.as_fixnum()
    }

    fn as_integer(&self, value: &Object) -> Option<i128> {
        value.as_integer()
    }

    #[inline(always)]
    fn as_float(&self, value: &Object) -> Option<f64> {
        value.as_float()
    }

    #[inline(always)]
    fn as_bytes<'a>(&'a self, value: &'a Object) -> Option<&'a [u8]> {
        Some(value.as_string()?.bytes(self))
    }

    #[inline(always)]
    fn as_utf8<'a>(&'a self, value: &'a Object) -> Option<&'a [u8]> {
        Some(value.as_string().filter(|string| string.is_known_utf8())?.bytes(self))
    }

    fn is_text(&self, value: &Object) -> bool {
        value.as_text().is_some()
    }

    /// A binary string counts as UTF-8 already.
    fn to_utf8<'a>(&'a mut self, value: &'a Object) -> Option<&'a [u8]> {
        let string = value.as_text()?;
        match string.encoding() {
            UTF_8 => {
                // SAFETY: it is given a string, whose validity it finds out and notes.
                let verdict = unsafe { rb_sys::rb_enc_str_coderange(string.raw()) };
                (verdict as VALUE != INVALID).then(|| string.bytes(self))
            }
            BINARY | US_ASCII => Some(string.bytes(self)).filter(|bytes| str::from_utf8(bytes).is_ok()),
            // SAFETY: the bytes borrow the `Vm`, so the new string is not collected before they are done with.
            _ => self.with_converted(string, |_, converted| unsafe { converted.content() }),
        }
    }

    fn to_time(&mut self, value: &Object) -> Option<(i64, i64)> {
        // SAFETY: Time is defined when Ruby starts, and `rb_obj_is_kind_of` takes any object.
        let is_time = || unsafe { rb_sys::rb_obj_is_kind_of(value.raw(), rb_sys::rb_cTime) } != FALSE;
        if !value.is(RUBY_T_DATA) || !is_time() {
            return None;
        }
        let mut time = None;
        // SAFETY: it is a Time, and the classes are defined when Ruby starts.
        unsafe {
            let too_far = [rb_sys::rb_eArgError, rb_sys::rb_eRangeError, rb_sys::rb_eTypeError];
            self.rescue(too_far, &mut || time = Some(rb_sys::rb_time_timespec(value.raw())));
        }
        #[allow(clippy::useless_conversion, reason = "these are narrower on some platforms")]
        time.map(|time| (time.tv_sec.into(), time.tv_nsec.into()))
    }

    #[inline(always)]
    fn list_len(&self, value: &Object) -> Option<usize> {
        Some(value.as_array()?.len())
    }

    #[inline(always)]
    fn each_element(
        &mut self,
        list: &Object,
        len: usize,
        mut visit: impl FnMut(&mut Self, usize, &Object) -> Result<()>,
    ) -> Result<()> {
        let Some(array) = list.as_array() else { return Ok(()) };
        (0..AHEAD).map_while(|index| array.get(index)).for_each(prefetch);
        for (index, element) in (0..len).map_while(|index| Some((index, array.get(index)?))) {
            array.get(index + AHEAD).into_iter().for_each(prefetch);
            // SAFETY: it has just been taken from a live array, and stays in this frame.
            visit(self, index, &unsafe { Object::from_raw(element) })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn is_map(&self, value: &Object) -> bool {
        value.is(RUBY_T_HASH)
    }

    #[inline(always)]
    fn each_pair(
        &mut self,
        map: &Object,
        visit: impl FnMut(&mut Self, &Object, &Object) -> Result<()>,
    ) -> Result<()> {
        PairWalk { vm: self, pairs: Batch::new(), visit, result: ManuallyDrop::new(Ok(())) }.run(map)
    }

    #[cold]
    fn describe(&mut self, value: &Object) -> String {
        if let Some(string) = value.as_string() {
            return format!("\"{}\"", Excerpt(string.bytes(self)));
        }
        match (value.as_text(), value.as_integer(), value.as_float()) {
            (Some(name), ..) => format!(":{}", Excerpt(name.bytes(self))),
            (_, Some(integer), _) if integer.abs() == i128::MAX => "an Integer beyond 128 bits".into(),
            (_, Some(integer), _) => integer.to_string(),
            (.., Some(float)) => format!("{float:?}"),
            _ if self.is_null(value) => "nil".into(),
            _ => match self.as_bool(value) {
                Some(truth) => truth.to_string(),
                None => format!("an instance of {}", self.class_name(value)),
            },
        }
    }

    #[inline(always)]
    fn run_codec<T: Send>(&self, codec: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.stack.run(self, codec)
    }
}

impl Vm {
    /// Converts a string to UTF-8, if it is valid, and calls `read` with the result. This may run Ruby code, and so
    /// other threads, to load a converter.
    pub(super) fn with_converted<T>(
        &mut self,
        string: RubyString<'_>,
        read: impl FnOnce(&Self, RubyString<'_>) -> T,
    ) -> Option<T> {
        let mut converted = None;
        // SAFETY: `rb_str_encode` is given a string and an encoding, and its result stays in this frame.
        unsafe {
            let utf8 = rb_sys::rb_enc_from_encoding(rb_sys::rb_utf8_encoding());
            self.rescue([rb_sys::rb_eEncodingError; 3], &mut || {
                converted = Some(Object::from_raw(rb_sys::rb_str_encode(string.raw(), utf8, 0, NIL)));
            });
        }
        Some(read(self, converted?.as_string()?))
    }

    /// Runs `work`, and stops only exceptions of these classes. An interrupt goes on its way.
    ///
    /// # Safety
    /// The three must be classes, and `work` must own nothing that has to be dropped.
    unsafe fn rescue(&mut self, [a, b, c]: [VALUE; 3], mut work: &mut dyn FnMut()) {
        unsafe extern "C" fn run(work: VALUE) -> VALUE {
            // SAFETY: it is the pointer that was given to `rb_rescue2`, whose frame is still there.
            unsafe { (*(work as *mut &mut dyn FnMut()))() };
            NIL
        }
        // SAFETY: the list of classes ends in 0.
        unsafe { rb_sys::rb_rescue2(Some(run), &raw mut work as VALUE, None, 0, a, b, c, 0 as VALUE) };
    }

    /// Naming a class may allocate. A lack of memory is stopped here, since the caller may own an error.
    fn class_name(&mut self, value: &Object) -> String {
        // SAFETY: the name is a C string that lasts until Ruby next runs, and is copied at once.
        let name = protect(|| unsafe { CStr::from_ptr(rb_sys::rb_obj_classname(value.raw())) });
        name.map_or("a class".into(), |name| name.to_string_lossy().into())
    }
}

/// A walk over the pairs of a Hash.
///
/// The pairs are gathered first, and their values fetched into the cache together. If they are taken one at a time,
/// waiting for memory takes longer than all the rest.
struct PairWalk<'a, F> {
    vm: &'a mut Vm,
    pairs: Batch,
    visit: F,
    /// Ruby raises if another thread rebuilds the Hash meanwhile, so this must not need dropping.
    result: ManuallyDrop<Result<()>>,
}

impl<F: FnMut(&mut Vm, &Object, &Object) -> Result<()>> PairWalk<'_, F> {
    #[inline(always)]
    fn run(&mut self, hash: &Object) -> Result<()> {
        if hash.is(RUBY_T_HASH) {
            // SAFETY: it is a Hash, and `gather` is for this type of walk.
            unsafe { rb_sys::rb_hash_foreach(hash.raw(), Some(Self::gather), &raw mut *self as VALUE) };
        }
        if self.result.is_ok() {
            self.drain();
        }
        mem::replace(&mut *self.result, Ok(()))
    }

    unsafe extern "C" fn gather(key: VALUE, value: VALUE, walk: VALUE) -> c_int {
        // SAFETY: it is the pointer that was given to `rb_hash_foreach`, whose frame is still there.
        let walk = unsafe { &mut *(walk as *mut Self) };
        prefetch(value);
        walk.pairs.push(key);
        walk.pairs.push(value);
        if walk.pairs.is_full() {
            walk.drain();
        }
        (if walk.result.is_ok() { st_retval::ST_CONTINUE } else { st_retval::ST_STOP }) as c_int
    }

    #[inline(never)]
    fn drain(&mut self) {
        *self.result = self.pairs.take().as_chunks().0.iter().try_for_each(|&[key, value]| {
            // SAFETY: both come from a live Hash, and the batch on the stack has held them since.
            let (key, value) = unsafe { (Object::from_raw(key), Object::from_raw(value)) };
            (self.visit)(self.vm, &key, &value)
        });
    }
}
