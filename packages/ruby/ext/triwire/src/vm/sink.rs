//! How the engine makes Ruby's values.

use std::ffi::{c_int, c_long};
use std::marker::PhantomData;

use magnus::rb_sys::FromRawValue;
use rb_sys::{VALUE, macros};
use triwire::Error;
use triwire::internal::Result;
use triwire_dynamic::host::{EntryPart, Footprint, Sink};

use super::batch::Batch;
use super::object::{FALSE, NIL, TRUE, UTF_8};
use super::{Name, Vm};

/// The bytes of the smallest object on Ruby's heap, and about what `malloc` adds to a block.
const SLOT: u64 = 40;
const MALLOC: u64 = 16;

/// A Hash of up to so many pairs has a plain table for all of them.
const FEW_PAIRS: usize = 8;
const SMALL_HASH: u64 = 160;
/// From Ruby 3.3 on that table lies in the object, even while it is empty.
const EMPTY_HASH: u64 =
    if rb_sys::RUBY_API_VERSION_MAJOR > 3 || rb_sys::RUBY_API_VERSION_MINOR >= 3 { SMALL_HASH } else { SLOT };

/// An object that has just been made. It holds the borrow of the [`Vm`], so Ruby cannot collect it before it is stored.
pub(super) struct Made<'a>(VALUE, PhantomData<&'a mut Vm>);

impl Made<'_> {
    /// # Safety
    /// `object` must be alive, and the result must hold the borrow of the [`Vm`].
    #[inline(always)]
    unsafe fn new(object: VALUE) -> Self {
        Self(object, PhantomData)
    }

    pub(super) fn into_value(self) -> magnus::Value {
        // SAFETY: Ruby has not run since the object was made.
        unsafe { magnus::Value::from_raw(self.0) }
    }
}

impl Sink for Vm {
    type Fields = HashBuilder;

    #[inline(always)]
    fn size_of(footprint: Footprint) -> u64 {
        match footprint {
            Footprint::Text(len) => SLOT + len as u64,
            Footprint::List(len) => SLOT + 8 * len as u64,
            Footprint::Map(0) => EMPTY_HASH,
            Footprint::Map(1..=FEW_PAIRS) => SMALL_HASH + MALLOC,
            Footprint::Map(pairs) => SMALL_HASH + 32 * pairs.next_power_of_two() as u64,
            Footprint::Time => 3 * SLOT,
        }
    }

    #[inline(always)]
    fn size_of_number(number: &Made<'_>) -> u64 {
        if macros::SPECIAL_CONST_P(number.0) { 0 } else { SLOT }
    }

    fn new_null(&mut self) -> Made<'_> {
        // SAFETY: it is a constant.
        unsafe { Made::new(NIL) }
    }

    #[inline(always)]
    fn new_bool(&mut self, value: bool) -> Made<'_> {
        // SAFETY: both are constants.
        unsafe { Made::new(if value { TRUE } else { FALSE }) }
    }

    #[inline(always)]
    fn new_enum(&mut self, name: &Name) -> Made<'_> {
        // SAFETY: a name lives for good.
        unsafe { Made::new(name.symbol()) }
    }

    #[inline(always)]
    fn new_integer(&mut self, value: i64) -> Result<Made<'_>> {
        Ok(match c_long::try_from(value) {
            // SAFETY: it is in the range of a fixnum.
            Ok(small) if macros::FIXABLE(small) => unsafe { Made::new(macros::LONG2FIX(small)) },
            // SAFETY: it takes any value.
            _ => unsafe { Made::new(rb_sys::rb_ll2inum(value)) },
        })
    }

    #[inline(always)]
    fn new_unsigned(&mut self, value: u64) -> Result<Made<'_>> {
        match i64::try_from(value) {
            Ok(value) => self.new_integer(value),
            // SAFETY: it takes any value.
            Err(_) => Ok(unsafe { Made::new(rb_sys::rb_ull2inum(value)) }),
        }
    }

    #[inline(always)]
    fn new_float(&mut self, value: f64) -> Result<Made<'_>> {
        // SAFETY: it has just been made.
        Ok(unsafe { Made::new(macros::DBL2NUM(value)) })
    }

    #[inline(always)]
    fn new_string(&mut self, utf8: &[u8]) -> Result<Made<'_>> {
        let string = self.new_bytes(utf8)?;
        // SAFETY: it is a new string, whose encoding is 0 and whose content has no verdict yet. This is what
        // `RB_ENCODING_SET_INLINED` does, and spares a search of Ruby's table of encodings.
        unsafe {
            let shift = rb_sys::ruby_encoding_consts::RUBY_ENCODING_SHIFT as u32;
            (*(string.0 as *mut rb_sys::RBasic)).flags |= (UTF_8 as VALUE) << shift;
        }
        Ok(string)
    }

    #[inline(always)]
    fn new_bytes(&mut self, bytes: &[u8]) -> Result<Made<'_>> {
        // SAFETY: Ruby copies that many bytes.
        Ok(unsafe { Made::new(rb_sys::rb_str_new(bytes.as_ptr().cast(), bytes.len() as c_long)) })
    }

    fn new_time(&mut self, seconds: i64, nanos: u32) -> Result<Made<'_>> {
        const UTC: c_int = c_int::MAX - 1;
        let too_far = |_| Error::invalid(format_args!("{seconds} s are out of range for a Time"));
        #[allow(clippy::useless_conversion, reason = "it is narrower on some platforms")]
        let time = rb_sys::timespec { tv_sec: seconds.try_into().map_err(too_far)?, tv_nsec: nanos as _ };
        // SAFETY: it reads the one struct.
        Ok(unsafe { Made::new(rb_sys::rb_time_timespec_new(&time, UTC)) })
    }

    #[inline(always)]
    fn new_list(
        &mut self,
        len: usize,
        mut element: impl for<'a> FnMut(&'a mut Self, usize) -> Result<Made<'a>>,
    ) -> Result<Made<'_>> {
        // SAFETY: it takes any capacity.
        let array = unsafe { rb_sys::rb_ary_new_capa(len as c_long) };
        let mut batch = Batch::new();
        for index in 0..len {
            batch.push(element(self, index)?.0);
            if batch.is_full() || index + 1 == len {
                let objects = batch.take();
                // SAFETY: it is an Array, and the batch on the stack has kept the objects alive.
                unsafe { rb_sys::rb_ary_cat(array, objects.as_ptr(), objects.len() as c_long) };
            }
        }
        // SAFETY: this frame has kept it alive.
        Ok(unsafe { Made::new(array) })
    }

    #[inline(always)]
    fn new_map(
        &mut self,
        len: usize,
        mut part: impl for<'a> FnMut(&'a mut Self, usize, EntryPart) -> Result<Made<'a>>,
    ) -> Result<Made<'_>> {
        let mut hash = HashBuilder::new(self);
        for index in 0..len {
            let key = part(self, index, EntryPart::Key)?.0;
            let value = part(self, index, EntryPart::Value)?;
            // SAFETY: this frame has kept the key alive.
            unsafe { hash.insert(key, value) };
        }
        Ok(hash.finish(self))
    }

    #[inline(always)]
    fn new_message(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut HashBuilder) -> Result<()>,
    ) -> Result<Made<'_>> {
        let mut hash = HashBuilder::new(self);
        fill(self, &mut hash)?;
        Ok(hash.finish(self))
    }

    #[inline(always)]
    fn add_field(hash: &mut HashBuilder, name: &Name, value: Made<'_>) -> Result<()> {
        // SAFETY: a name lives for good.
        unsafe { hash.insert(name.key(hash.string_keys), value) };
        Ok(())
    }
}

/// A Hash that is being filled. It is only lent out, from the stack.
///
/// Ruby fills an empty Hash fastest in bulk, but rehashes one that has entries each time. So only the first pairs wait.
pub(super) struct HashBuilder {
    hash: VALUE,
    first: Batch,
    /// Whether the first pairs are in the Hash.
    is_flushed: bool,
    string_keys: bool,
    _thread: PhantomData<*const ()>,
}

impl HashBuilder {
    #[inline(always)]
    fn new(vm: &mut Vm) -> Self {
        // SAFETY: it takes nothing.
        let hash = unsafe { rb_sys::rb_hash_new() };
        Self {
            hash,
            first: Batch::new(),
            is_flushed: false,
            string_keys: vm.string_keys,
            _thread: PhantomData,
        }
    }

    /// This may allocate, which the borrow in `value` allows.
    ///
    /// # Safety
    /// `key` must be alive.
    #[inline(always)]
    unsafe fn insert(&mut self, key: VALUE, value: Made<'_>) {
        if self.is_flushed {
            // SAFETY: it is a Hash.
            unsafe { rb_sys::rb_hash_aset(self.hash, key, value.0) };
            return;
        }
        self.first.push(key);
        self.first.push(value.0);
        if self.first.is_full() {
            self.flush();
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        self.is_flushed = true;
        let pairs = self.first.take();
        // SAFETY: it is a Hash, and keys and values alternate.
        unsafe { rb_sys::rb_hash_bulk_insert(pairs.len() as c_long, pairs.as_ptr(), self.hash) };
    }

    #[inline(always)]
    fn finish<'a>(&mut self, _: &'a mut Vm) -> Made<'a> {
        if !self.is_flushed {
            self.flush();
        }
        // SAFETY: the builder on the stack has kept it alive.
        unsafe { Made::new(self.hash) }
    }
}
