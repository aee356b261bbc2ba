//! The memory that views keep their lists in.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::cell::RefCell;
use core::fmt;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use bumpalo::Bump;

use crate::in_place::load_all;
use crate::internal::mem::spare;
use crate::typed::number::Number;

/// Holds the lists of the [views](crate::View) that are parsed with it, until it is reset or dropped.
#[derive(Default)]
pub struct Arena {
    bump: Bump,
    growing: RefCell<GrowingLists>,
}

/// Protobuf may interleave the elements of two lists, and copying one for each would take quadratic time.
/// So a list that has been added to is remembered with its spare room.
#[derive(Default)]
struct GrowingLists {
    lists: Vec<Growing>,
    /// Maps the address of each list to its position in `lists`.
    positions: BTreeMap<usize, usize>,
}

/// Invariant: `start` points to `capacity` bytes. Unless `used` is 0, the bytes after the first `used` belong to the
/// arena and are unused.
#[derive(Clone, Copy)]
struct Growing {
    start: NonNull<u8>,
    used: usize,
    capacity: usize,
}

// SAFETY: it points into the arena's own memory, which moves between threads with it.
unsafe impl Send for Growing {}

impl Arena {
    /// An arena that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Frees all that it holds, and keeps its largest block of memory for the next views.
    #[inline]
    pub fn reset(&mut self) {
        if !self.growing.get_mut().lists.is_empty() {
            self.growing.take();
        }
        self.bump.reset();
    }

    /// An arena that has room for `bytes` in one block.
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { bump: Bump::with_capacity(bytes), ..Self::default() }
    }

    pub(crate) fn keep_bytes(&self, bytes: &[u8]) -> &[u8] {
        self.bump.alloc_slice_copy(bytes)
    }

    #[inline]
    #[allow(clippy::mut_from_ref, reason = "each call gives new memory")]
    pub(crate) fn keep<T: Copy>(&self, make: impl FnOnce() -> T) -> &mut T {
        self.bump.alloc_with(make)
    }

    /// Returns a slice that holds `list` followed by `bytes`.
    pub(crate) fn extend<'a>(&'a self, list: &'a [u8], bytes: &[u8]) -> &'a [u8] {
        let mut all = ArenaVec::new(self, list);
        if all.spare() < bytes.len() {
            all.grow(bytes.len());
        }
        all.extend_from_stored(bytes);
        all.finish()
    }

    /// Finds the list of `size` bytes at `start`, and returns its position and its memory. The caller takes over its
    /// spare room.
    #[inline(always)]
    fn reopen(&self, start: NonNull<u8>, size: usize) -> (usize, Growing) {
        let growing = &mut *self.growing.borrow_mut();
        let position = growing.find(start, size);
        let list = growing.lists[position];
        growing.lists[position].used = 0;
        (position, list)
    }

    #[inline(always)]
    fn remember(&self, position: usize, list: Growing) {
        let growing = &mut *self.growing.borrow_mut();
        let old = core::mem::replace(&mut growing.lists[position], list);
        if old.start != list.start {
            growing.note_move(position, old.start);
        }
    }
}

impl Growing {
    #[inline(always)]
    fn is(&self, other: Self) -> bool {
        (self.start == other.start) & (self.used == other.used)
    }
}

impl GrowingLists {
    /// The position of the list of `size` bytes at `start`, which is added if it is new.
    #[inline(never)]
    fn find(&mut self, start: NonNull<u8>, size: usize) -> usize {
        let wanted = Growing { start, used: size, capacity: size };
        // Lists that alternate are mostly among the latest, but which of them comes next is hard to predict.
        let (count, mut position) = (self.lists.len(), usize::MAX);
        for latest in count.saturating_sub(4)..count {
            position = select_unpredictable(self.lists[latest].is(wanted), latest, position);
        }
        if position == usize::MAX { self.find_or_add(wanted) } else { position }
    }

    #[inline(never)]
    fn find_or_add(&mut self, list: Growing) -> usize {
        let position = self.positions.entry(list.start.addr().get()).or_insert(usize::MAX);
        if !self.lists.get(*position).is_some_and(|known| known.is(list)) {
            *position = self.lists.len();
            self.lists.push(list);
        }
        *position
    }

    #[inline(never)]
    fn note_move(&mut self, position: usize, from: NonNull<u8>) {
        self.positions.remove(&from.addr().get());
        self.positions.insert(self.lists[position].start.addr().get(), position);
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arena").field("bytes", &self.bump.allocated_bytes()).finish()
    }
}

/// A list in the arena that is being appended to.
///
/// Invariant: `len` elements at `start` are initialised and borrowed for `'a`. The rest of the
/// `capacity` is memory of the arena that nothing else uses.
pub struct ArenaVec<'a, T> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    /// Its position among the growing lists, if it had elements before.
    position: Option<usize>,
    arena: &'a Arena,
}

impl<'a, T: Copy> ArenaVec<'a, T> {
    /// Makes a list that starts with the elements of `list`.
    #[inline(always)]
    pub(crate) fn new(arena: &'a Arena, list: &'a [T]) -> Self {
        let (start, len) = (NonNull::from(list).cast::<T>(), list.len());
        if len == 0 {
            return Self { start, len, capacity: 0, position: None, arena };
        }
        let (position, Growing { start, capacity, .. }) = arena.reopen(start.cast(), size_of_val(list));
        let capacity = capacity.checked_div(size_of::<T>()).unwrap_or(len);
        Self { start: start.cast(), len, capacity, position: Some(position), arena }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn spare(&self) -> usize {
        self.capacity - self.len
    }

    /// Moves the list to memory that has room for `more` elements, and at least doubles it.
    #[inline(always)]
    pub(crate) fn grow(&mut self, more: usize) {
        let capacity = self.len.saturating_add(more.max(self.len));
        let start =
            self.arena.bump.alloc_layout(Layout::array::<T>(capacity).expect("capacity overflow")).cast();
        if self.len > 0 {
            // SAFETY: the new memory is larger than the elements, and apart from them.
            unsafe { self.start.copy_to_nonoverlapping(start, self.len) };
        }
        (self.start, self.capacity) = (start, capacity);
    }

    /// Appends `value`. The list must have room for it.
    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) -> &mut T {
        assert!(self.len < self.capacity);
        // SAFETY: the place is within the capacity, and so not shared.
        unsafe {
            let mut place = self.start.add(self.len);
            place.write(value);
            self.len += 1;
            place.as_mut()
        }
    }

    #[inline(always)]
    fn spare_places(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the places are within the capacity, and so not shared.
        unsafe { core::slice::from_raw_parts_mut(self.start.add(self.len).cast().as_ptr(), self.spare()) }
    }

    /// Lets `fill` append to the list, within its capacity.
    #[inline(always)]
    pub(crate) fn fill<R>(&mut self, fill: impl FnOnce(&mut spare::Spare<'_, T>) -> R) -> R {
        let (count, result) = spare::Spare::lend(self.spare_places(), fill);
        self.len += count;
        result
    }

    /// Appends the numbers in `bytes`, for which it must have room.
    #[inline(always)]
    pub(crate) fn extend_from_stored(&mut self, bytes: &[u8])
    where
        T: Number,
    {
        let count = bytes.len() / T::SCALAR.size();
        load_all::<T>(bytes, &mut self.spare_places()[..count]);
        self.len += count;
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> &'a [T] {
        if let Some(position) = self.position {
            let (used, capacity) = (self.len * size_of::<T>(), self.capacity * size_of::<T>());
            self.arena.remember(position, Growing { start: self.start.cast(), used, capacity });
        }
        // SAFETY: by the invariant. Whoever reopens the list writes only after these elements.
        unsafe { core::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}
