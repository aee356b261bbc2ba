//! The names of fields and of enum values, as Ruby's objects.

use std::collections::BTreeMap;
use std::ffi::c_long;
use std::sync::{Mutex, PoisonError};

use magnus::{Error, Ruby};
use rb_sys::VALUE;
use triwire_dynamic::host;

use super::protect;

/// Every name that has been made, so that a schema which is loaded again takes no more memory.
static MADE: Mutex<BTreeMap<Box<str>, Name>> = Mutex::new(BTreeMap::new());

/// A name as a Symbol, and as the one frozen String with its text, which a Hash takes as a key without a copy.
///
/// Ruby never frees a symbol that an extension has named. The string is kept and pinned for good as well, so a
/// name is valid wherever it is stored, and nothing has to mark it.
#[derive(Clone, Copy)]
pub struct Name([VALUE; 2]);

impl Name {
    pub fn new(_: &Ruby, text: &str) -> Result<Self, Error> {
        let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&name) = made().get(text) {
            return Ok(name);
        }
        let (start, len) = (text.as_ptr().cast(), text.len() as c_long);
        // SAFETY: this thread holds the lock, Ruby copies that many bytes of UTF-8, and the closure owns nothing.
        let name = protect(|| unsafe {
            let symbol = rb_sys::rb_id2sym(rb_sys::rb_intern3(start, len, rb_sys::rb_utf8_encoding()));
            rb_sys::rb_gc_register_mark_object(symbol);
            let string = rb_sys::rb_str_to_interned_str(rb_sys::rb_utf8_str_new(start, len));
            rb_sys::rb_gc_register_mark_object(string);
            Self([symbol, string])
        })?;
        made().insert(text.into(), name);
        Ok(name)
    }

    #[inline(always)]
    pub(super) fn symbol(&self) -> VALUE {
        self.0[0]
    }

    #[inline(always)]
    pub(super) fn key(&self, as_string: bool) -> VALUE {
        self.0[usize::from(as_string)]
    }
}

impl host::Name for Name {
    #[inline(always)]
    fn identities(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&object| object as usize)
    }
}
