//! Where a message holds one field.

use core::marker::PhantomData;

use super::ops::LeafOp;
use super::{Erased, ValueRef, erased};
use crate::internal::json::QuotedNames;
use crate::typed::describe::Field;
use crate::typed::json::read::Read;
use crate::typed::stack::aside;

/// Where an `M` holds one of its fields or oneofs. Generated code makes it with `slot!`.
#[repr(transparent)]
pub struct Slot<M>(RawSlot, PhantomData<fn(M) -> M>);

/// Invariant: `shape` and `op` are for the type at `offset`.
pub(super) struct RawSlot {
    pub shape: Option<&'static Shape>,
    pub offset: u32,
    pub op: LeafOp,
}

/// What the reader needs of the type of a field, or of the holder of a oneof.
pub(super) struct Shape {
    /// A oneof is opened by its members.
    pub open: Option<for<'v> unsafe fn(Erased<'v>) -> ValueRef<'v>>,
    pub clear: unsafe fn(Erased<'_>, &Field),
    /// The bytes that opening it may allocate.
    pub boxed: u32,
    pub holds_null: bool,
    /// For an enum.
    pub names: Option<&'static QuotedNames>,
}

impl<M> Slot<M> {
    /// The member of a oneof or a union has no place of its own. The reader visits it.
    pub const MEMBER: Self = Self(RawSlot { shape: None, offset: 0, op: LeafOp::NONE }, PhantomData);

    const fn new(offset: usize, shape: &'static Shape, op: LeafOp) -> Self {
        assert!(offset <= u32::MAX as usize);
        Self(RawSlot { shape: Some(shape), offset: offset as u32, op }, PhantomData)
    }

    /// # Safety
    /// `M` must have an aligned field of type `T` at `offset`. The function only serves to infer that type.
    pub const unsafe fn field<K: Read<T>, T: 'static>(offset: usize, _: fn(&mut M) -> *mut T, _: &K) -> Self {
        let shape = const {
            &Shape {
                open: Some(erased!(|value: T| K::value_ref(value))),
                clear: erased!(|value: T, field| K::reset(field, value)),
                boxed: K::BOXED,
                holds_null: K::HOLDS_NULL,
                names: K::NAMES,
            }
        };
        Self::new(offset, shape, K::LEAF.0)
    }

    /// # Safety
    /// As for [`Slot::field`], with a field of type `Option<T>`.
    pub const unsafe fn optional<K: Read<T>, T: 'static>(
        offset: usize,
        _: fn(&mut M) -> *mut Option<T>,
        _: &K,
    ) -> Self {
        let shape = const {
            &Shape {
                open: Some(erased!(|value: Option<T>| {
                    K::fill(&mut &mut *value);
                    K::value_ref(value.as_mut().expect("it was just filled"))
                })),
                boxed: K::BOXED,
                holds_null: K::HOLDS_NULL,
                names: K::NAMES,
                ..Shape::holder::<Option<T>>()
            }
        };
        Self::new(offset, shape, K::LEAF.optional())
    }

    /// # Safety
    /// As for [`Slot::field`].
    pub const unsafe fn oneof<T: Default>(offset: usize, _: fn(&mut M) -> *mut T, (): &()) -> Self {
        Self::new(offset, const { &Shape::holder::<T>() }, LeafOp::NONE)
    }
}

impl<M: Default> Slot<M> {
    /// A union holds its one oneof in itself.
    pub const UNION: Self = Self::new(0, const { &Shape::holder::<M>() }, LeafOp::NONE);
}

impl Shape {
    const fn holder<T: Default>() -> Self {
        let clear: unsafe fn(Erased<'_>, &Field) =
            erased!(|value: T, _field| aside::<T, _>(|| *value = T::default()));
        Self { open: None, clear, boxed: 0, holds_null: false, names: None }
    }
}

/// The slot of a field of `Self`, which is a `field`, an `optional` one or a `oneof`.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_slot {
    (oneof, $field:ident) => {
        $crate::internal::slot!(oneof, $field, ())
    };
    ($holder:ident, $field:ident, $kind:expr) => {{
        // Neither of these is within `unsafe`, and only an aligned field can have a reference.
        let kind = &$kind;
        let place = |message: &mut Self| {
            let _ = &message.$field;
            &raw mut message.$field
        };
        // SAFETY: the offset and the pointer's type are those of one field, as no coercion applies to either.
        unsafe {
            $crate::internal::FieldSlot::<Self>::$holder(::core::mem::offset_of!(Self, $field), place, kind)
        }
    }};
}
