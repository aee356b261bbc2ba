//! The tables by which one reader fills every generated type.
//!
//! This is all that knows where a field lies. A [`Slot`] pairs an offset with functions for the type of the value
//! there, and every pointer that is handed out goes with the description of what it points to. The rest of the
//! reader is safe code, which sees a value only as a [`View`].

mod cursor;
mod ops;

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr::NonNull;

pub use self::cursor::Cursor;
pub use self::ops::LeafType;
use self::ops::Op;
use super::read::{Read, Reader};
use super::read_kinds;
use super::read_numbers::NumberType;
use super::walk;
use super::{is_well_known, well_known};
use crate::json::Names;
use crate::simd::Isa;
use crate::typed::describe::{Bare, ELEMENT, Field, Form, Type};
use crate::typed::frame::aside;
use crate::typed::kinds::{OwnedStr, Union, Value};
use crate::typed::number::Number;
use crate::typed::visit::Message;
use crate::{JsonStyle, Result, call, input};

/// A `&'v mut T` whose type is known to the functions that are kept with it.
struct Erased<'v>(NonNull<u8>, PhantomData<&'v mut ()>);

impl<'v> Erased<'v> {
    #[inline(always)]
    fn new<T>(value: &'v mut T) -> Self {
        Self(NonNull::from(value).cast(), PhantomData)
    }

    #[inline(always)]
    fn again(&mut self) -> Erased<'_> {
        Erased(self.0, PhantomData)
    }

    /// # Safety
    /// It must point to a `T`.
    #[inline(always)]
    unsafe fn get<T>(self) -> &'v mut T {
        // SAFETY: the caller's promise, and it is borrowed for `'v`.
        unsafe { self.0.cast().as_mut() }
    }
}

/// Makes a function of an [`Erased`] from one of a `&mut $ty`. Its caller must give it a `$ty`.
macro_rules! erased {
    (|$value:ident: $ty:ty $(, $argument:ident)*| $body:expr) => {
        |value, $($argument),*| {
            // SAFETY: the caller's promise.
            let $value = unsafe { Erased::get::<$ty>(value) };
            $body
        }
    };
}

/// A value of any type. Invariant: `class` is for that type.
pub struct View<'v> {
    value: Erased<'v>,
    class: &'static Class,
}

/// What the reader knows of the type of a value.
#[repr(u8)]
enum Class {
    Message(Table),
    List(List),
    Number(NumberType, unsafe fn(Erased<'_>, u64)),
    Text(unsafe fn(Erased<'_>, input::Text<'_, '_>)),
    Other(ReadErased<()>),
}

type ReadErased<R> = unsafe fn(Erased<'_>, &mut Reader<'_>, &'static Field) -> Result<R>;

/// A kind that has code of its own for each type.
pub trait ReadOther<T> {
    fn read(r: &mut Reader<'_>, value: &mut T, field: &'static Field) -> Result<()>;
}

impl<'v> View<'v> {
    #[inline(always)]
    pub fn message<M: Message>(message: &'v mut M) -> Self {
        Self { value: Erased::new(message), class: const { &Class::Message(Table::new::<M>()) } }
    }

    #[inline(always)]
    pub fn list<K: Read<T>, T: Default + 'static>(vec: &'v mut Vec<T>) -> Self {
        let class = const {
            &Class::List(List {
                op: K::LEAF.0,
                element: erased!(
                    |vec: Vec<T>, position, budget| read_kinds::element(vec, position, budget).map(K::view)
                ),
                truncate: erased!(|vec: Vec<T>, len| vec.truncate(len)),
            })
        };
        Self { value: Erased::new(vec), class }
    }

    #[inline(always)]
    pub fn number<N: Number>(number: &'v mut N) -> Self {
        let class = const {
            &Class::Number(NumberType::of::<N>(), erased!(|number: N, word| *number = N::from_word(word)))
        };
        Self { value: Erased::new(number), class }
    }

    #[inline(always)]
    pub fn text<S: OwnedStr>(string: &'v mut S) -> Self {
        Self {
            value: Erased::new(string),
            class: const { &Class::Text(erased!(|string: S, text| string.assign(text))) },
        }
    }

    #[inline(always)]
    pub fn other<K: ReadOther<T>, T>(value: &'v mut T) -> Self {
        Self {
            value: Erased::new(value),
            class: const { &Class::Other(erased!(|value: T, r, field| K::read(r, value, field))) },
        }
    }

    /// The message that it is, if that is an object in every style. Otherwise it is given back.
    #[inline(always)]
    pub fn into_object(self) -> core::result::Result<Object<'v>, Self> {
        match self.class {
            Class::Message(table) if table.is_usual => Ok(Object { message: self.value, table }),
            _ => Err(self),
        }
    }

    /// The list in it, if it is a bare collection that `r` reads as just that.
    #[inline(always)]
    pub fn bare_list(&mut self, r: &Reader<'_>) -> Option<(View<'_>, &'static Field)> {
        let Class::Message(table) = self.class else { return None };
        let is_list =
            table.is_collection && r.style == JsonStyle::Plain && !r.reuses && r.input.quick_peek() == b'[';
        let (slot, field) = (table.slots.first().filter(|_| is_list)?, table.ty.fields.first()?);
        // SAFETY: the offset is within the message.
        let value = Erased(unsafe { self.value.0.add(slot.offset as usize) }, PhantomData);
        Some((Spot { value, slot }.open()?.0, field))
    }

    /// Reads the value at the reader's position, and says whether that has set it.
    #[inline(always)]
    pub fn read<I: Isa>(self, isa: I, r: &mut Reader<'_>, field: &'static Field) -> Result<bool> {
        let Self { value, class } = self;
        match class {
            Class::Message(table) if table.is_usual => {
                walk::members(isa, r, Object { message: value, table })?
            }
            Class::List(list) => Elements { vec: value, list }.read(isa, r, field)?,
            Class::Message(table) => {
                return call!(isa => apart walk::unusual(r, Object { message: value, table }, field));
            }
            _ => return call!(isa => apart Self::read_other(Self { value, class }, r, field)),
        }
        Ok(true)
    }

    #[inline(always)]
    fn read_other<I: Isa>(
        isa: I,
        Self { value, class }: Self,
        r: &mut Reader<'_>,
        field: &'static Field,
    ) -> Result<bool> {
        match class {
            Class::Number(ty, set) => {
                let word = match ty.quick_name(isa, &mut r.input) {
                    None => call!(isa => apart NumberType::read(ty, r, field))?,
                    word => word,
                };
                // SAFETY: the class is for the value.
                return Ok(word.map(|word| unsafe { set(value, word) }).is_some());
            }
            Class::Message(_) | Class::List(_) => unreachable!(),
            Class::Text(set) => {
                let mut value = value;
                // SAFETY: the class is for the value.
                let set = &mut |text: input::Text<'_, '_>| unsafe { set(value.again(), text) };
                call!(isa => apart walk::text(r, set))?
            }
            // SAFETY: the class is for the value.
            Class::Other(read) => unsafe { read(value, r, field) }?,
        }
        Ok(true)
    }
}

/// Where an `M` holds one of its fields or oneofs. Generated code makes it with `slot!`.
#[repr(transparent)]
pub struct Slot<M>(RawSlot, PhantomData<fn(M) -> M>);

/// Invariant: `shape` and `op` are for the type at `offset`.
struct RawSlot {
    shape: Option<&'static Shape>,
    offset: u32,
    op: Op,
}

/// What the reader needs of the type of a field, or of the holder of a oneof.
struct Shape {
    /// A oneof is opened by its members.
    open: Option<for<'v> unsafe fn(Erased<'v>) -> View<'v>>,
    clear: unsafe fn(Erased<'_>, &Field),
    /// The bytes that opening it may allocate.
    boxed: u32,
    holds_null: bool,
    /// For an enum.
    names: Option<&'static Names>,
}

impl<M> Slot<M> {
    /// The member of a oneof or a union has no place of its own. The reader visits it.
    pub const MEMBER: Self = Self(RawSlot { shape: None, offset: 0, op: Op::NONE }, PhantomData);

    const fn new(offset: usize, shape: &'static Shape, op: Op) -> Self {
        assert!(offset <= u32::MAX as usize);
        Self(RawSlot { shape: Some(shape), offset: offset as u32, op }, PhantomData)
    }

    /// # Safety
    /// `M` must have an aligned field of type `T` at `offset`. The function only serves to infer that type.
    pub const unsafe fn field<K: Read<T>, T: 'static>(offset: usize, _: fn(&mut M) -> *mut T, _: &K) -> Self {
        let shape = const {
            &Shape {
                open: Some(erased!(|value: T| K::view(value))),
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
                    K::view(value.as_mut().expect("it was just filled"))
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
        Self::new(offset, const { &Shape::holder::<T>() }, Op::NONE)
    }
}

impl<M: Default> Slot<M> {
    /// A union holds its one oneof in itself.
    pub const UNION: Self = Self::new(0, const { &Shape::holder::<M>() }, Op::NONE);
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

/// So many fields of a type have their bits in a register.
const QUICK_FIELDS: u32 = 63;

/// Invariant: all of it is for one type of message.
struct Table {
    ty: &'static Type,
    slots: &'static [RawSlot],
    /// The bits of the quick fields that some style requires. The highest bit stands for all other fields.
    needed: u64,
    /// Whether it is an object of its fields in every style.
    is_usual: bool,
    is_collection: bool,
    begin_again: unsafe fn(Erased<'_>),
    member: Option<ReadErased<bool>>,
    is_none: Option<unsafe fn(Erased<'_>) -> bool>,
    well_known: Option<ReadErased<()>>,
    overflow: Option<ReadOverflow>,
}

type ReadOverflow = unsafe fn(Erased<'_>, &mut Reader<'_>, &[u8], &mut [u64]) -> Result<()>;

impl Table {
    /// Only the functions that the type needs are compiled.
    const fn new<M: Message>() -> Self {
        // SAFETY: a slot is transparent.
        let slots: &[RawSlot] =
            unsafe { core::slice::from_raw_parts(M::SLOTS.as_ptr().cast(), M::SLOTS.len()) };
        let mut table =
            Self::without_functions(M::TYPE, slots, erased!(|message: M| read_kinds::begin_again(message)));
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
                needed |= 1 << if at < QUICK_FIELDS as usize { at } else { QUICK_FIELDS as usize };
            }
            at += 1;
        }
        let is_collection = matches!(ty.form, Form::Bare(Bare::Collection));
        let is_usual = !(is_well_known(ty) || matches!(ty.form, Form::Bare(_) | Form::Union(_)));
        let (member, is_none, well_known, overflow) = (None, None, None, None);
        Self {
            ty,
            slots,
            needed,
            is_usual,
            is_collection,
            begin_again,
            member,
            is_none,
            well_known,
            overflow,
        }
    }
}

/// A message of any type. Invariant: `table` is for that type.
pub struct Object<'v> {
    message: Erased<'v>,
    table: &'static Table,
}

/// A field of an [`Object`]. Invariant: `slot` is for the value.
pub struct Spot<'v> {
    value: Erased<'v>,
    slot: &'static RawSlot,
}

impl<'v> Spot<'v> {
    /// Its value, which is made if there is none, and the bytes to charge for that. A member has none.
    #[inline(always)]
    pub fn open(self) -> Option<(View<'v>, u32)> {
        let shape = self.slot.shape?;
        // SAFETY: the shape is for the value.
        Some((unsafe { shape.open?(self.value) }, shape.boxed))
    }

    /// Whether `null` is a value of it, in the styles other than `flatc`. A member tells for itself.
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

    /// Whether it surely lacks no field that it needs, by the first word of those that it has.
    #[inline(always)]
    pub fn is_whole(&self, seen: u64) -> bool {
        self.table.needed & !(seen & !(1 << QUICK_FIELDS)) == 0
    }

    #[inline(always)]
    pub fn spot(&mut self, index: u32) -> Spot<'_> {
        let slot = &self.table.slots[index as usize];
        // SAFETY: the offset is within the message.
        Spot { value: Erased(unsafe { self.message.0.add(slot.offset as usize) }, PhantomData), slot }
    }

    /// Leaves a field or a oneof unset. For a member it does nothing.
    pub fn clear(&mut self, index: u32) {
        let field = self.ty().fields.get(index as usize).unwrap_or(ELEMENT);
        let Spot { value, slot } = self.spot(index);
        if let Some(shape) = slot.shape {
            // SAFETY: the shape is for the value.
            unsafe { (shape.clear)(value, field) }
        }
    }

    /// Drops what no slot holds of an earlier message.
    #[inline(always)]
    pub fn begin_again(&mut self) {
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
        let View { value, class: Class::Message(table) } = View::message(message) else { unreachable!() };
        Self { message: value, table }
    }

    /// Reads it as the root of a text, where even a union is an object.
    #[inline(always)]
    pub fn read<I: Isa>(self, isa: I, r: &mut Reader<'_>) -> Result<()> {
        if self.table.is_usual || self.table.is_none.is_some() {
            return walk::members(isa, r, self);
        }
        call!(isa => apart walk::unusual(r, self, ELEMENT)).map(drop)
    }
}

/// Invariant: all of it is for a `Vec` of one type.
struct List {
    op: Op,
    element: for<'v> unsafe fn(Erased<'v>, usize, &mut u64) -> Option<View<'v>>,
    truncate: unsafe fn(Erased<'_>, usize),
}

/// A `Vec` of any type. Invariant: `list` is for that type.
pub struct Elements<'v> {
    vec: Erased<'v>,
    list: &'static List,
}

impl Elements<'_> {
    /// The element at `position`, which is added if it is the next and the budget allows.
    #[inline(always)]
    pub fn element(&mut self, position: usize, budget: &mut u64) -> Option<View<'_>> {
        // SAFETY: the list is for the vector.
        unsafe { (self.list.element)(self.vec.again(), position, budget) }
    }

    pub fn truncate(self, len: usize) {
        // SAFETY: the list is for the vector.
        unsafe { (self.list.truncate)(self.vec, len) }
    }
}
