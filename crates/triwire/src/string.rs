//! The string of generated types.

use alloc::borrow::{Borrow, Cow};
use alloc::string::String;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

use crate::internal::mem::input::Text;
use crate::internal::mem::output::copy;
use crate::internal::simd::{BLOCK, pad};

/// A string that holds up to 31 bytes in itself, and more on the heap. It derefs to `str`.
///
/// ```
/// let mut name = triwire::Str::from("Ada");
/// name.push_str(" Lovelace");
/// assert_eq!(name, "Ada Lovelace");
/// assert_eq!(String::from(name).len(), 12);
/// ```
#[derive(Clone)]
pub struct Str(Repr);

#[derive(Clone)]
enum Repr {
    Inline(Inline),
    Heap(String),
}

/// A short string. It is exactly one block, so that a single move fills it or writes it out.
///
/// Invariant: the first `len` of `bytes` are valid UTF-8.
#[derive(Clone, Copy)]
#[repr(C)]
struct Inline {
    bytes: [u8; BLOCK - 1],
    len: Len,
}

/// The length of an inline string. This is an enum so that the compiler can use the other values of its byte to mark a
/// string on the heap, and `None`. Neither then makes the type any larger.
#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
#[allow(dead_code, reason = "the values are made from bytes")]
enum Len {
    L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15,
    L16, L17, L18, L19, L20, L21, L22, L23, L24, L25, L26, L27, L28, L29, L30, L31,
}

impl Inline {
    /// # Safety
    /// `len` must be under a block, and so many of `block` must be valid UTF-8.
    #[inline(always)]
    unsafe fn fill(&mut self, block: &[u8; BLOCK], len: usize) {
        let this = core::ptr::from_mut(self).cast::<[u8; BLOCK]>();
        // SAFETY: `Self` is a block of bytes. The last is made a valid `Len` before anything reads it.
        unsafe {
            this.write(*block);
            (*this)[BLOCK - 1] = len as u8;
        }
    }
}

impl Str {
    const EMPTY: Inline = Inline { bytes: [0; BLOCK - 1], len: Len::L0 };

    /// An empty string.
    #[inline]
    pub const fn new() -> Self {
        Self(Repr::Inline(Self::EMPTY))
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            // SAFETY: by the invariant.
            Repr::Inline(inline) => unsafe { str::from_utf8_unchecked(&inline.bytes[..inline.len as usize]) },
            Repr::Heap(text) => text,
        }
    }

    /// Makes it empty, and keeps what it has allocated.
    #[inline]
    pub fn clear(&mut self) {
        match &mut self.0 {
            Repr::Inline(inline) => inline.len = Len::L0,
            Repr::Heap(text) => text.clear(),
        }
    }

    /// Appends `text`.
    pub fn push_str(&mut self, text: &str) {
        let len = self.len() + text.len();
        match &mut self.0 {
            Repr::Heap(own) => own.push_str(text),
            Repr::Inline(_) if len >= BLOCK => self.0 = Repr::Heap([self.as_str(), text].concat()),
            Repr::Inline(inline) => {
                let mut block = pad(&inline.bytes);
                block[inline.len as usize..len].copy_from_slice(text.as_bytes());
                // SAFETY: the block starts with two valid strings, which together are shorter than it.
                unsafe { inline.fill(&block, len) }
            }
        }
    }

    /// Returns the inline block and the length of the text in it, or `None` if the text is on the heap.
    #[inline(always)]
    pub(crate) fn as_block(&self) -> Option<(&[u8; BLOCK], usize)> {
        let Repr::Inline(inline) = &self.0 else { return None };
        // SAFETY: `Inline` is a block of bytes, all initialised.
        Some((unsafe { &*core::ptr::from_ref(inline).cast() }, inline.len as usize))
    }

    #[inline(always)]
    pub(crate) fn assign(&mut self, text: Text<'_, '_>) {
        match &mut self.0 {
            // SAFETY: the head starts with the text, which is shorter.
            Repr::Inline(inline) if text.as_str().len() < BLOCK => unsafe {
                inline.fill(text.head(), text.as_str().len())
            },
            _ => {
                crate::unlikely();
                self.assign_on_heap(text);
            }
        }
    }

    /// Stores a text that is shorter than a block inline. Returns false if the string is on the heap, which is left
    /// as it is so that its allocation is kept.
    #[inline(always)]
    pub(crate) fn assign_inline(&mut self, text: Text<'_, '_>) -> bool {
        let is_inline = matches!(self.0, Repr::Inline(_)) && text.as_str().len() < BLOCK;
        if is_inline {
            self.assign(text);
        }
        is_inline
    }

    #[inline(never)]
    fn assign_on_heap(&mut self, text: Text<'_, '_>) {
        let len = text.as_str().len();
        match &mut self.0 {
            // SAFETY: it has room for the head, which starts with the text.
            Repr::Heap(own) if len <= BLOCK && own.capacity() >= BLOCK => unsafe {
                own.as_mut_vec().as_mut_ptr().cast::<[u8; BLOCK]>().write(*text.head());
                own.as_mut_vec().set_len(len);
            },
            _ => self.assign_str(text.as_str()),
        }
    }

    /// A string that is on the heap stays there, since the next text may be long again.
    #[inline(never)]
    pub(crate) fn assign_str(&mut self, text: &str) {
        match &mut self.0 {
            Repr::Heap(own) if own.capacity() >= text.len() => overwrite(own, text),
            _ => self.replace(text),
        }
    }

    #[inline(never)]
    fn replace(&mut self, text: &str) {
        if text.len() < BLOCK {
            return *self = text.into();
        }
        let mut own = String::with_capacity(text.len());
        overwrite(&mut own, text);
        self.0 = Repr::Heap(own);
    }
}

/// `own` must have room for `text`.
#[inline(always)]
fn overwrite(own: &mut String, text: &str) {
    assert!(own.capacity() >= text.len());
    // SAFETY: it has the room, and its content is then `text`.
    unsafe {
        copy(text.as_bytes(), own.as_mut_vec().as_mut_ptr());
        own.as_mut_vec().set_len(text.len());
    }
}

impl Default for Str {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Self {
        if text.len() >= BLOCK {
            return Self(Repr::Heap(text.into()));
        }
        let mut inline = Self::EMPTY;
        // SAFETY: the block starts with the text, which is shorter.
        unsafe { inline.fill(&pad(text.as_bytes()), text.len()) };
        Self(Repr::Inline(inline))
    }
}

impl From<&String> for Str {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        if text.len() < BLOCK { text.as_str().into() } else { Self(Repr::Heap(text)) }
    }
}

impl From<Cow<'_, str>> for Str {
    fn from(text: Cow<'_, str>) -> Self {
        match text {
            Cow::Borrowed(text) => text.into(),
            Cow::Owned(text) => text.into(),
        }
    }
}

impl From<Str> for String {
    fn from(text: Str) -> Self {
        match text.0 {
            Repr::Heap(text) => text,
            Repr::Inline(_) => text.as_str().into(),
        }
    }
}

impl core::str::FromStr for Str {
    type Err = core::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

impl FromIterator<char> for Str {
    fn from_iter<I: IntoIterator<Item = char>>(characters: I) -> Self {
        String::from_iter(characters).into()
    }
}

impl Deref for Str {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl AsRef<[u8]> for Str {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Borrow<str> for Str {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Str {}

macro_rules! compares_with {
    ($($other:ty),*) => {$(
        impl PartialEq<$other> for Str {
            fn eq(&self, other: &$other) -> bool {
                self.as_str() == &other[..]
            }
        }

        impl PartialEq<Str> for $other {
            fn eq(&self, other: &Str) -> bool {
                other == self
            }
        }
    )*};
}

compares_with!(str, &str, String);

impl PartialOrd for Str {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Write for Str {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Str {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Str {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
