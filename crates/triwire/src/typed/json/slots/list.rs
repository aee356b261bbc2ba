//! A list of any type, as the place for the elements of an array.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr::slice_from_raw_parts_mut;

use super::{Erased, ValueRef, erased};
use crate::internal::json::walk;
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::json::read::{Read, Reader};
use crate::typed::json::read_lists::{element, make_room};
use crate::{Result, call};

/// The text does not say how many elements there are. So small messages gather on the stack, and a short list of
/// them is allocated once, at its size.
type Scratch = MaybeUninit<[u64; 128]>;

/// The functions for a list. Invariant: all of them are for a `Vec` of the same type.
pub(super) struct List {
    /// The element at a position, which is added if it is the next and the budget allows.
    element: for<'v> unsafe fn(Erased<'v>, usize, &mut u64) -> Option<ValueRef<'v>>,
    truncate: unsafe fn(Erased<'_>, usize),
    gathering: Option<Gathering>,
}

/// Invariant: a [`Scratch`] is aligned for the elements, and has room for `most` of them.
struct Gathering {
    size: usize,
    most: usize,
    /// Makes a default in a place that holds nothing.
    make: for<'v> unsafe fn(Erased<'v>) -> ValueRef<'v>,
    /// Moves so many elements to the vector, which is to have room for some more. If the budget does not allow
    /// that, it drops them and returns false.
    append: unsafe fn(Erased<'_>, &mut Scratch, [usize; 2], &mut u64) -> bool,
}

impl List {
    pub const fn new<K: Read<T>, T: Default + 'static>() -> Self {
        let size = size_of::<T>();
        let is_small =
            size > 0 && 4 * size <= size_of::<Scratch>() && align_of::<T>() <= align_of::<Scratch>();
        let gathering = if K::IS_MESSAGE && is_small {
            Some(Gathering {
                size,
                most: size_of::<Scratch>() / size,
                make: erased!(|place: MaybeUninit<T>| K::value_ref(place.write(T::default()))),
                append: append::<T>,
            })
        } else {
            None
        };
        Self {
            element: erased!(|vec: Vec<T>, position, budget| element(vec, position, budget).map(K::value_ref)),
            truncate: erased!(|vec: Vec<T>, len| vec.truncate(len)),
            gathering,
        }
    }
}

/// # Safety
/// `vec` must be a `Vec<T>`, and `scratch` must start with `count` elements, which are not used again.
unsafe fn append<T: Default>(
    vec: Erased<'_>,
    scratch: &mut Scratch,
    [count, more]: [usize; 2],
    budget: &mut u64,
) -> bool {
    // SAFETY: the caller's promise. The vector has room for all that is moved.
    unsafe {
        let (vec, gathered) = (vec.get::<Vec<T>>(), scratch.as_mut_ptr().cast::<T>());
        if !make_room(vec, count, more, budget) {
            slice_from_raw_parts_mut(gathered, count).drop_in_place();
            return false;
        }
        vec.as_mut_ptr().add(vec.len()).copy_from_nonoverlapping(gathered, count);
        vec.set_len(vec.len() + count);
    }
    true
}

/// A `Vec` of any type. Invariant: `list` is for that type.
pub(super) struct Elements<'v> {
    pub vec: Erased<'v>,
    pub list: &'static List,
}

impl Elements<'_> {
    /// Reads the whole list.
    #[inline(always)]
    pub fn read<I: Isa>(self, isa: I, r: &mut Reader<'_>, field: &'static Field) -> Result<()> {
        call!(isa => apart Self::read_all(self, r, field))
    }

    #[inline(always)]
    fn read_all<I: Isa>(
        isa: I,
        Self { vec, list }: Self,
        r: &mut Reader<'_>,
        field: &'static Field,
    ) -> Result<()> {
        let (scratch, gathering) = (&mut Scratch::uninit(), list.gathering.as_ref().filter(|_| !r.reuses));
        let mut filling = Filling { vec, list, field, gathering, scratch, gathered: 0, count: 0 };
        let read = walk::array(isa, r, &mut filling);
        if gathering.is_none() {
            // SAFETY: the list is for the vector.
            unsafe { (list.truncate)(filling.vec, filling.count) };
            return read;
        }
        let is_kept = filling.gathered == 0 || filling.flush(0, &mut r.budget);
        read.and_then(|()| if is_kept { Ok(()) } else { Err(r.too_much_work()) })
    }
}

/// Invariant: `list` is for the vector, `gathering` is its own, and `scratch` starts with `gathered` elements.
struct Filling<'v, 's> {
    vec: Erased<'v>,
    list: &'static List,
    field: &'static Field,
    gathering: Option<&'static Gathering>,
    scratch: &'s mut Scratch,
    gathered: usize,
    count: usize,
}

impl Filling<'_, '_> {
    /// Moves what has gathered to the vector, if the budget allows that and `more`.
    #[inline(always)]
    fn flush(&mut self, more: usize, budget: &mut u64) -> bool {
        let Some(gathering) = self.gathering else { return true };
        // SAFETY: by the invariant, which then holds for no elements.
        unsafe {
            (gathering.append)(
                self.vec.again(),
                self.scratch,
                [core::mem::take(&mut self.gathered), more],
                budget,
            )
        }
    }

    /// The place for the next element, if the budget allows.
    #[inline(always)]
    fn next(&mut self, budget: &mut u64) -> Option<ValueRef<'_>> {
        let Some(gathering) = self.gathering else {
            // SAFETY: the list is for the vector.
            return unsafe { (self.list.element)(self.vec.again(), self.count, budget) };
        };
        if self.gathered == gathering.most && !self.flush(gathering.most, budget) {
            return None;
        }
        // SAFETY: there is room for one more, which is made before anything else can look at the count.
        unsafe {
            let place = Erased::new(self.scratch).part(self.gathered * gathering.size);
            self.gathered += 1;
            Some((gathering.make)(place))
        }
    }
}

impl<'a> walk::Elements<Reader<'a>> for Filling<'_, '_> {
    #[inline(always)]
    fn general<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>) -> Result<()> {
        let (field, count) = (self.field, self.count);
        let Some(value_ref) = self.next(&mut r.budget) else { return Err(r.too_much_work()) };
        match value_ref.into_object() {
            Ok(object) => object.read_element(isa, r).map_err(|error| error.in_element(count))?,
            // An enum value that is ignored leaves its element for the next.
            Err(value_ref) => {
                if !r.read(value_ref, field).map_err(|error| error.in_element(count))? {
                    return Ok(());
                }
            }
        }
        self.count += 1;
        Ok(())
    }
}
