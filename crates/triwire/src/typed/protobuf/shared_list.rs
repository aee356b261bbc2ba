//! One reader for all vectors of messages within a heavy type. It saves a kilobyte for each type, and costs a call for
//! each element.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::context::{Context, STOP};
use super::lists::in_element;
use super::read::{Cursor, Read};
use crate::internal::mem::growth;
use crate::internal::protobuf::wire;
use crate::internal::simd::Baseline;
use crate::typed::describe::Field;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::visit::{Mode, Plain, Target};

/// The operations that depend on the type of a vector's elements.
trait Elements<'a> {
    /// Reads the element at `position`, which is new if the vector ends there.
    fn read(
        &mut self,
        cx: &mut Context<'a>,
        from: &Cursor<'a, '_>,
        field: &'static Field,
        position: usize,
    ) -> usize;

    /// Drops the elements after `count`, and makes room for `more`.
    fn resize(&mut self, count: usize, more: usize);
}

struct OfKind<'v, K, T>(&'v mut Vec<T>, PhantomData<K>);

impl<'a, K: Read<'a, T>, T: Default> Elements<'a> for OfKind<'_, K, T> {
    fn read(
        &mut self,
        cx: &mut Context<'a>,
        from: &Cursor<'a, '_>,
        field: &'static Field,
        position: usize,
    ) -> usize {
        let mut list = Overwriting::after(self.0, position);
        let (element, mode) = list.next();
        K::read::<_, false>(Baseline, cx, *from, Target { field, place: Plain(element), mode })
    }

    fn resize(&mut self, count: usize, more: usize) {
        Overwriting::after(self.0, count).close();
        self.0.reserve_exact(more);
    }
}

struct ErasedVec<'v, 'a> {
    elements: &'v mut dyn Elements<'a>,
    len: usize,
    capacity: usize,
    element_size: usize,
}

/// Reads the element at `from`, and those that follow it with the same tag.
#[inline(never)]
pub(super) fn read<'a, K: Read<'a, T>, T: Default>(
    cx: &mut Context<'a>,
    vec: &mut Vec<T>,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    let (len, capacity, element_size) = (vec.len(), vec.capacity(), size_of::<T>());
    read_erased(
        cx,
        ErasedVec { elements: &mut OfKind::<K, T>(vec, PhantomData), len, capacity, element_size },
        from,
        into,
    )
}

#[inline(never)]
fn read_erased<'a>(
    cx: &mut Context<'a>,
    ErasedVec { elements, len, mut capacity, element_size }: ErasedVec<'_, 'a>,
    from: &Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let (mut from, unfinished) = (*from, cx.resume(field, mode));
    let mut count = unfinished.unwrap_or(if mode == Mode::Merge { len } else { 0 });
    let next = loop {
        if count == capacity {
            let more = growth::step(count, element_size, from.room_for_run(field, count, element_size));
            if !cx.charge(more as u64 * element_size as u64, from.at()) {
                break STOP;
            }
            elements.resize(count, more);
            capacity += more;
        }
        let next = elements.read(cx, &from, field, count);
        count += 1;
        match from.next(field, wire::LENGTH, next) {
            Some(following) => from = following,
            None if next == STOP => break in_element(cx, count - 1),
            None => break next,
        }
    };
    if from.stays_unfinished(len.saturating_sub(count), next, unfinished) {
        return cx.leave_unfinished(field, count, next, unfinished.is_none());
    }
    if count < len {
        elements.resize(count, 0);
    }
    next
}
