//! A message of any type, and its fields.

use super::slot::RawSlot;
use super::value_ref::ValueClass;
use super::{Erased, ReadErased, ValueRef, erased};
use crate::Result;
use crate::internal::json::walk::Meaning;
use crate::internal::simd::Isa;
use crate::typed::describe::{ELEMENT, Field, Form, Type};
use crate::typed::json::read::Reader;
use crate::typed::json::read_fields::read_special_form;
use crate::typed::json::{is_well_known, read_kinds, well_known};
use crate::typed::kinds::{Union, Value};
use crate::typed::visit::Message;

/// The slots and the functions of a message. Invariant: all of them are for the same type.
pub(super) struct SlotTable {
    pub ty: &'static Type,
    pub slots: &'static [RawSlot],
    /// The bits of the quick fields that some style requires. The highest bit stands for all other fields.
    needed: u64,
    begin_again: unsafe fn(Erased<'_>),
    member: Option<ReadErased<bool>>,
    is_none: Option<unsafe fn(Erased<'_>) -> bool>,
    well_known: Option<ReadErased<()>>,
    overflow: Option<ReadOverflow>,
}

type ReadOverflow = unsafe fn(Erased<'_>, &mut Reader<'_>, &[u8], &mut [u64]) -> Result<()>;

impl SlotTable {
    /// Only the functions that the type needs are compiled.
    pub const fn new<M: Message>() -> Self {
        // SAFETY: a slot is transparent.
        let slots: &[RawSlot] =
            unsafe { core::slice::from_raw_parts(M::SLOTS.as_ptr().cast(), M::SLOTS.len()) };
        let mut table = Self::without_functions(
            M::TYPE.shared(),
            slots,
            erased!(|message: M| read_kinds::begin_again(message)),
        );
        let mut at = 0;
        while at < slots.len() && slots[at].shape.is_some() {
            at += 1;
        }
        if at < slots.len() {
            table.member = Some(erased!(|message: M, r, field| read_kinds::member(message, r, field)));
        }
        if matches!(M::TYPE.form, Form::Union(_)) {
            table.is_none = Some(erased!(|union: M| Union::is_default(ELEMENT, union)));
        }
        if is_well_known(M::TYPE) {
            table.well_known = Some(erased!(|message: M, r, _field| well_known::read(r, message)));
        }
        if M::TYPE.has_overflow {
            table.overflow =
                Some(erased!(|message: M, r, bytes, seen| read_kinds::overflow(message, r, bytes, seen)));
        }
        table
    }

    const fn without_functions(
        ty: &'static Type,
        slots: &'static [RawSlot],
        begin_again: unsafe fn(Erased<'_>),
    ) -> Self {
        let (mut needed, mut at) = (0, 0);
        while at < ty.fields.len() {
            if ty.fields[at].required || matches!(ty.form, Form::Struct) {
                needed |= 1 << if at < Meaning::BITS as usize { at } else { Meaning::BITS as usize };
            }
            at += 1;
        }
        let (member, is_none, well_known, overflow) = (None, None, None, None);
        Self { ty, slots, needed, begin_again, member, is_none, well_known, overflow }
    }
}

/// A message of any type. Invariant: `table` is for that type.
pub struct Object<'v> {
    pub(super) message: Erased<'v>,
    pub(super) table: &'static SlotTable,
}

/// A field of an [`Object`]. Invariant: `slot` is for the value.
pub struct FieldRef<'v> {
    value: Erased<'v>,
    slot: &'static RawSlot,
}

impl<'v> FieldRef<'v> {
    /// Returns the field's value, which is made if it is unset, and the bytes to charge for that. It gives `None` for a
    /// member of a oneof or a union, which has no slot.
    #[inline(always)]
    pub fn open(self) -> Option<(ValueRef<'v>, u32)> {
        let shape = self.slot.shape?;
        // SAFETY: the shape is for the value.
        Some((unsafe { shape.open?(self.value) }, shape.boxed))
    }

    /// Whether `null` may be a value of the field, in the styles other than `flatc`. It is true for any member of a
    /// oneof or a union, whose own reader decides.
    #[inline(always)]
    pub fn may_hold_null(&self) -> bool {
        self.slot.shape.is_none_or(|shape| shape.holds_null)
    }
}

impl Object<'_> {
    #[inline(always)]
    pub fn again(&mut self) -> Object<'_> {
        Object { message: self.message.again(), table: self.table }
    }

    #[inline(always)]
    pub fn ty(&self) -> &'static Type {
        self.table.ty
    }

    /// How many fields and oneofs it has.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.table.slots.len()
    }

    /// Whether the message is sure to have all its required fields, given the first 64 bits of those that were `seen`.
    #[inline(always)]
    pub fn is_whole(&self, seen: u64) -> bool {
        self.table.needed & !(seen & !(1 << Meaning::BITS)) == 0
    }

    #[inline(always)]
    pub fn field_ref(&mut self, index: u32) -> FieldRef<'_> {
        let slot = &self.table.slots[index as usize];
        // SAFETY: the offset is within the message.
        FieldRef { value: unsafe { self.message.again().part(slot.offset as usize) }, slot }
    }

    /// Leaves a field or a oneof unset. For a member it does nothing.
    pub fn clear(&mut self, index: u32) {
        let field = self.ty().fields.get(index as usize).unwrap_or(ELEMENT);
        let FieldRef { value, slot } = self.field_ref(index);
        if let Some(shape) = slot.shape {
            // SAFETY: the shape is for the value.
            unsafe { (shape.clear)(value, field) }
        }
    }

    #[inline(always)]
    pub(super) fn begin_again(&mut self) {
        // SAFETY: the table is for the message.
        unsafe { (self.table.begin_again)(self.message.again()) }
    }

    /// Reads the value of a member, and says whether that has set it.
    pub fn read_member(&mut self, r: &mut Reader<'_>, field: &'static Field) -> Result<bool> {
        // SAFETY: the table is for the message.
        self.table.member.map_or(Ok(false), |read| unsafe { read(self.message.again(), r, field) })
    }

    /// Whether it is a union that has no member.
    pub fn is_none(&mut self) -> bool {
        // SAFETY: the table is for the message.
        self.table.is_none.is_some_and(|is_none| unsafe { is_none(self.message.again()) })
    }

    pub fn read_well_known(self, r: &mut Reader<'_>) -> Result<()> {
        // SAFETY: the table is for the message.
        self.table.well_known.map_or(Ok(()), |read| unsafe { read(self.message, r, ELEMENT) })
    }

    pub fn read_overflow(&mut self, r: &mut Reader<'_>, bytes: &[u8], seen: &mut [u64]) -> Result<()> {
        // SAFETY: the table is for the message.
        self.table.overflow.map_or(Ok(()), |read| unsafe { read(self.message.again(), r, bytes, seen) })
    }
}

impl<'v> Object<'v> {
    #[inline(always)]
    pub fn new<M: Message>(message: &'v mut M) -> Self {
        let ValueRef { value, class: ValueClass::Object(table) | ValueClass::SpecialForm(table) } =
            ValueRef::message(message)
        else {
            unreachable!()
        };
        Self { message: value, table }
    }

    /// Reads it as the root of a text, where even a union is an object.
    #[inline(always)]
    pub fn read<I: Isa>(self, isa: I, r: &mut Reader<'_>) -> Result<()> {
        if self.table.well_known.is_none() && !matches!(self.ty().form, Form::Bare(_)) {
            return self.read_object(isa, r);
        }
        read_special_form(r, self, ELEMENT).map(drop)
    }
}
