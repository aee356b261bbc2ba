//! A value of any type, and how it is read.

use alloc::vec::Vec;

use super::list::{Elements, List};
use super::object::{Object, SlotTable};
use super::{Erased, ReadErased, erased};
use crate::Result;
use crate::internal::mem::input;
use crate::internal::simd::Isa;
use crate::typed::describe::{Field, Form};
use crate::typed::json::is_well_known;
use crate::typed::json::read::{Read, Reader};
use crate::typed::json::read_fields::read_special_form;
use crate::typed::json::read_kinds::read_text;
use crate::typed::json::read_numbers::NumberType;
use crate::typed::kinds::OwnedStr;
use crate::typed::number::Number;
use crate::typed::visit::Message;

/// Invariant: `class` is for the type of the value.
pub struct ValueRef<'v> {
    pub(super) value: Erased<'v>,
    pub(super) class: &'static ValueClass,
}

/// What the reader knows of the type of a value.
#[repr(u8)]
pub(super) enum ValueClass {
    /// A message that is an object of its fields in every style.
    Object(SlotTable),
    List(List),
    Other(ReadErased<()>),
    /// A union, a bare type or a well-known one.
    SpecialForm(SlotTable),
    Number(NumberType, unsafe fn(Erased<'_>, u64)),
    Text(unsafe fn(Erased<'_>, input::Text<'_, '_>)),
}

/// A kind that has code of its own for each type.
pub trait ReadOther<T> {
    fn read(r: &mut Reader<'_>, value: &mut T, field: &'static Field) -> Result<()>;
}

impl<'v> ValueRef<'v> {
    #[inline(always)]
    pub fn message<M: Message>(message: &'v mut M) -> Self {
        let class = const {
            let table = SlotTable::new::<M>();
            &if is_well_known(M::TYPE) || matches!(M::TYPE.form, Form::Bare(_) | Form::Union(_)) {
                ValueClass::SpecialForm(table)
            } else {
                ValueClass::Object(table)
            }
        };
        Self { value: Erased::new(message), class }
    }

    #[inline(always)]
    pub fn list<K: Read<T>, T: Default + 'static>(vec: &'v mut Vec<T>) -> Self {
        Self { value: Erased::new(vec), class: const { &ValueClass::List(List::new::<K, T>()) } }
    }

    #[inline(always)]
    pub fn number<N: Number>(number: &'v mut N) -> Self {
        let class = const {
            &ValueClass::Number(
                NumberType::of::<N>(),
                erased!(|number: N, word| *number = N::from_word(word)),
            )
        };
        Self { value: Erased::new(number), class }
    }

    #[inline(always)]
    pub fn text<S: OwnedStr>(string: &'v mut S) -> Self {
        Self {
            value: Erased::new(string),
            class: const { &ValueClass::Text(erased!(|string: S, text| string.assign(text))) },
        }
    }

    #[inline(always)]
    pub fn other<K: ReadOther<T>, T>(value: &'v mut T) -> Self {
        Self {
            value: Erased::new(value),
            class: const { &ValueClass::Other(erased!(|value: T, r, field| K::read(r, value, field))) },
        }
    }

    /// The message that it is, if that is an object in every style. Otherwise it is given back.
    #[inline(always)]
    pub fn into_object(self) -> core::result::Result<Object<'v>, Self> {
        match self.class {
            ValueClass::Object(table) => Ok(Object { message: self.value, table }),
            _ => Err(self),
        }
    }

    /// Whether [`ValueRef::read_parts`] can read this value. Reading such a value always sets it.
    #[inline(always)]
    pub(super) fn has_parts(&self) -> bool {
        matches!(self.class, ValueClass::Object(_) | ValueClass::List(_) | ValueClass::Other(_))
    }

    #[inline(always)]
    pub(super) fn read_parts<I: Isa>(self, isa: I, r: &mut Reader<'_>, field: &'static Field) -> Result<()> {
        let Self { value, class } = self;
        match class {
            ValueClass::Object(table) => Object { message: value, table }.read_object(isa, r),
            ValueClass::List(list) => Elements { vec: value, list }.read(isa, r, field),
            // SAFETY: the class is for the value.
            ValueClass::Other(read) => unsafe { read(value, r, field) },
            _ => unreachable!(),
        }
    }

    /// Reads the value at the reader's position, and says whether that has set it.
    #[inline(always)]
    pub fn read<I: Isa>(isa: I, this: Self, r: &mut Reader<'_>, field: &'static Field) -> Result<bool> {
        let Self { mut value, class } = this;
        match class {
            ValueClass::SpecialForm(table) => read_special_form(r, Object { message: value, table }, field),
            ValueClass::Number(ty, set) => {
                let word = match ty.quick_name(isa, &mut r.input) {
                    None => ty.read(r, field)?,
                    word => word,
                };
                // SAFETY: the class is for the value.
                Ok(word.map(|word| unsafe { set(value, word) }).is_some())
            }
            ValueClass::Text(set) => {
                // SAFETY: the class is for the value.
                let set = |text: input::Text<'_, '_>| unsafe { set(value.again(), text) };
                read_text(isa, r, set).map(|()| true)
            }
            _ => Self { value, class }.read_parts(isa, r, field).map(|()| true),
        }
    }
}
