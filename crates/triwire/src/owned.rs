//! A view together with the memory that it borrows.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use crate::{Arena, Error, Options, View};

/// A view type, whatever its lifetime. Generated code implements it.
pub trait Lend {
    /// The same type with another lifetime.
    type View<'a>: View<'a> + Send + Sync;

    /// Proves that the view is covariant. The body is just `view`, which compiles only if it is sound to shorten the
    /// lifetime.
    fn shorten<'s, 'l: 's>(view: &'s Self::View<'l>) -> &'s Self::View<'s>;
}

/// A [view](View) that owns its input, so that it can be kept and sent between threads. This is the quickest
/// way to decode Protobuf: all of its lists lie in a few blocks of memory, and its strings in the input.
///
/// It cannot be changed, and a clone shares it. As a type, it is spelled `Owned<PersonView<'static>>`.
///
/// ```
/// use triwire::Owned;
/// use triwire::well_known::FieldMaskView;
///
/// let mask = Owned::<FieldMaskView>::from_protobuf(b"\x0a\x04name")?;
/// let shared = mask.clone();
/// std::thread::spawn(move || assert_eq!(shared.view().paths, ["name"])).join().unwrap();
/// # Ok::<(), triwire::Error>(())
/// ```
pub struct Owned<V: Lend>(Arc<Parts<V>>);

/// Invariant: `view` and `bytes` borrow only from the heap memory of `memory`, which nothing uses otherwise.
/// They are lent out for no longer than this lives.
struct Parts<V: Lend> {
    view: V::View<'static>,
    bytes: &'static [u8],
    _memory: Memory,
}

struct Memory(Arena, Option<Kept>);

// SAFETY: once it is a part of `Parts`, it is only ever dropped.
unsafe impl Sync for Memory {}

/// Bytes together with whatever holds them. They are asked for only once, so they stay the same.
#[derive(Clone)]
pub(crate) struct Kept {
    bytes: *const [u8],
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: the pointer stands for a `&[u8]`.
unsafe impl Send for Kept {}
// SAFETY: as above.
unsafe impl Sync for Kept {}

impl Kept {
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        Self { bytes: (*owner).as_ref(), _owner: owner }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the owner is neither moved nor used until the last clone is dropped.
        unsafe { &*self.bytes }
    }
}

/// Guesses the size of a view's lists. They mostly take a few times the size of the input, so a small view needs only
/// one block. The guess is capped, since a large input may be all strings, which take no room in the arena.
fn expected_size(input: usize) -> usize {
    256 + 2 * input.min(1 << 20)
}

impl<V: Lend> Owned<V> {
    /// Copies `bytes`, and reads and checks the whole message.
    #[inline]
    pub fn from_protobuf(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_protobuf_with(bytes, const { &Options::new() })
    }

    /// As [`Owned::from_protobuf`], with options.
    pub fn from_protobuf_with(bytes: &[u8], options: &Options) -> Result<Self, Error> {
        // An input that is too long is refused before it is copied. The length prefix of a record takes five bytes at
        // most.
        options.limits.check_size(bytes.len().saturating_sub(5 * usize::from(options.framed)))?;
        let memory = Memory(Arena::with_capacity(bytes.len() + expected_size(bytes.len())), None);
        Self::new(memory, |memory| memory.0.keep_bytes(bytes), options)
    }

    /// As [`Owned::from_protobuf_with`], without the copy.
    pub fn from_vec(bytes: Vec<u8>, options: &Options) -> Result<Self, Error> {
        Self::from_owner(bytes, options)
    }

    /// As [`Owned::from_vec`], for anything that holds bytes, such as a `Bytes` or a mapped file.
    pub fn from_owner(
        owner: impl AsRef<[u8]> + Send + Sync + 'static,
        options: &Options,
    ) -> Result<Self, Error> {
        let kept = Kept::new(owner);
        let memory = Memory(Arena::with_capacity(expected_size(kept.bytes().len())), Some(kept));
        Self::new(memory, |memory| memory.1.as_ref().map_or(&[], Kept::bytes), options)
    }

    #[inline(always)]
    fn new(memory: Memory, input: impl FnOnce(&Memory) -> &[u8], options: &Options) -> Result<Self, Error> {
        let bytes = input(&memory);
        let view = V::View::parse_with(bytes, &memory.0, options)?;
        // SAFETY: only lifetimes change. Moving `memory` moves none of its heap memory, and a view is `Sync`,
        // so it keeps no reference to the arena itself.
        let (view, bytes) = unsafe { (core::mem::transmute_copy(&view), &*core::ptr::from_ref(bytes)) };
        Ok(Self(Arc::new(Parts { view, bytes, _memory: memory })))
    }

    /// The message.
    #[inline]
    pub fn view(&self) -> &V::View<'_> {
        V::shorten(&self.0.view)
    }

    /// The bytes that it was read from.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.0.bytes
    }
}

impl<V: Lend> Clone for Owned<V> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<V: for<'a> Lend<View<'a>: fmt::Debug>> fmt::Debug for Owned<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl<V: for<'a> Lend<View<'a>: PartialEq>> PartialEq for Owned<V> {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}
