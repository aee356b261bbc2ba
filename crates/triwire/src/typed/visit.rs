//! How a generated type shows its fields to the codecs.

use alloc::boxed::Box;
use core::cmp::Ordering;

use super::describe::{Field, Type};
use super::flatbuffers::{Sparse, TableVisitor};
use super::json::{AnyType, Blank, Keys, Slot};
use super::kinds::Kind;
use super::number::Enum;
use super::protobuf::Leaves;
use super::stack::{aside, dropping};
use crate::internal::flatbuffers::TableType;
pub(crate) use crate::internal::mem::bits::{has, insert};
use crate::internal::rules::flatbuffers::second_member;
use crate::{Error, Result, UnknownFields};

/// An owned message, table, struct or union.
pub trait Message: Default + 'static {
    const TYPE: &'static Type;
    /// For each field, its JSON key in each style. If this is empty, the keys are made from the names, which is slower.
    const KEYS: &'static [Keys] = &[];
    /// What the option `defaults` prints for each field, up to the last for which it prints anything.
    const BLANKS: &'static [Blank] = &[];
    /// The names that the option `hex` takes in its schema.
    const HEX_NAMES: &'static [&'static str] = &[];
    /// The JSON reader's slot for each field, and then for each oneof.
    const SLOTS: &'static [Slot<Self>] = &[];
    /// The types that an `Any` within it may hold in JSON.
    const ANY_TYPES: &'static [AnyType] = &[];
    /// The enums of its schema. The `flatc` style lets an integer be given as a value of one of them.
    const ENUMS: &'static [&'static Enum] = &[];
    /// The parts that [`Message::visit_table`] lists, and the alignment of the first.
    const TABLE: (&'static TableType, usize) = (&TableType::new(&[]), 4);
    const HAS_KEY: bool = false;
    /// The table by which Protobuf is read into a wide or a rare type.
    const LEAVES: Option<Leaves<Self, ()>> = None;

    /// A set with a bit for each field and each oneof, or for each part of its table if there are more of those.
    type Bits: Bits;

    /// Lists the fields in the order of their numbers.
    fn visit(&self, v: &mut impl Visitor);

    fn visit_mut(&mut self, v: &mut impl VisitorMut);

    /// Shows the field that has this Protobuf number, if any does.
    fn visit_number(&mut self, _number: u32, _: &mut impl VisitorMut) {}

    /// Lists the parts of its FlatBuffers table in the order of their bytes.
    fn visit_table(&self, _: &mut impl TableVisitor) {}

    fn unknown(&self) -> Option<&UnknownFields> {
        None
    }

    fn unknown_mut(&mut self) -> Option<&mut UnknownFields> {
        None
    }

    /// With [`Message::HAS_KEY`], the order in which a FlatBuffer's vector of these is sorted.
    fn compare_keys(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

pub trait Visitor: Sized {
    /// With `implicit`, the field has no presence: its default stands for its absence.
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool);

    /// A field that always has a value.
    #[inline(always)]
    fn field<K: Kind<T>, T>(&mut self, _: K, field: &'static Field, value: &T) {
        self.visit::<K, T>(field, Some(value), !field.required);
    }

    /// A field that may be unset, or the member of a oneof or a union.
    #[inline(always)]
    fn optional<K: Kind<T>, T>(&mut self, _: K, field: &'static Field, value: Option<&T>) {
        self.visit::<K, T>(field, value, false);
    }
}

pub trait VisitorMut: Sized {
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>);

    #[inline(always)]
    fn field<K: Kind<T>, T>(&mut self, _: K, field: &'static Field, value: &mut T) {
        self.visit::<K, T>(field, Plain(value));
    }

    #[inline(always)]
    fn optional<K: Kind<T>, T>(&mut self, _: K, field: &'static Field, place: impl Place<T>) {
        self.visit::<K, T>(field, place);
    }
}

/// What a value holds before something is read into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Its default.
    Fresh,
    /// An earlier message, of which only the allocations are to be kept.
    Reuse,
    /// An earlier part of this message, which Protobuf merges with the rest.
    Merge,
}

/// Where a reader puts the value of a field.
pub trait Place<T>: Sized {
    /// It is one variant of a oneof or a union.
    const IS_MEMBER: bool = false;

    fn get(&mut self) -> Option<&mut T>;

    fn set(&mut self, value: T);

    /// Leaves the field unset. If it cannot be, `reset` gives it its default.
    fn clear(self, reset: impl FnOnce(&mut T));

    /// Returns the value, which is made if there is none, and the mode in which to read into it.
    #[inline(always)]
    fn open(&mut self, mode: Mode) -> (&mut T, Mode)
    where
        T: Default,
    {
        let is_new = self.get().is_none();
        if is_new {
            aside::<T, _>(
                #[inline(always)]
                || self.set(T::default()),
            );
        }
        (self.get().expect("it was just set"), if is_new { Mode::Fresh } else { mode })
    }
}

/// As [`Place::open`], for the content of a box.
#[inline(always)]
pub(crate) fn open_box<T: Default>(place: &mut impl Place<Box<T>>, mode: Mode) -> (&mut T, Mode) {
    let (value, mode) = aside::<T, _>(
        #[inline(always)]
        || place.open(mode),
    );
    (value, mode)
}

/// A field to read into.
pub struct Target<P> {
    pub(crate) field: &'static Field,
    pub(crate) place: P,
    pub(crate) mode: Mode,
}

pub struct Plain<'p, T>(pub(crate) &'p mut T);

impl<T> Place<T> for Plain<'_, T> {
    #[inline(always)]
    fn get(&mut self) -> Option<&mut T> {
        Some(self.0)
    }

    #[inline(always)]
    fn set(&mut self, value: T) {
        *self.0 = value;
    }

    #[inline(always)]
    fn clear(self, reset: impl FnOnce(&mut T)) {
        reset(self.0);
    }
}

impl<T> Place<T> for &mut Option<T> {
    #[inline(always)]
    fn get(&mut self) -> Option<&mut T> {
        self.as_mut()
    }

    #[inline(always)]
    fn set(&mut self, value: T) {
        **self = Some(value);
    }

    #[inline(always)]
    fn clear(self, _: impl FnOnce(&mut T)) {
        aside::<T, _>(
            #[inline(always)]
            || *self = None,
        );
    }
}

/// One variant of a oneof or a union, whose default is that no member is set.
pub struct Member<'p, H, T> {
    holder: &'p mut H,
    get: fn(&mut H) -> Option<&mut T>,
    wrap: fn(T) -> H,
}

impl<'p, H, T> Member<'p, H, T> {
    #[inline(always)]
    pub fn new(holder: &'p mut H, get: fn(&mut H) -> Option<&mut T>, wrap: fn(T) -> H) -> Self {
        Self { holder, get, wrap }
    }
}

impl<H: Default, T> Place<T> for Member<'_, H, T> {
    const IS_MEMBER: bool = true;

    #[inline(always)]
    fn get(&mut self) -> Option<&mut T> {
        (self.get)(self.holder)
    }

    #[inline(always)]
    fn set(&mut self, value: T) {
        aside::<H, _>(
            #[inline(always)]
            || *self.holder = (self.wrap)(value),
        );
    }

    #[inline(always)]
    fn clear(mut self, _: impl FnOnce(&mut T)) {
        if self.get().is_some() {
            aside::<H, _>(
                #[inline(always)]
                || *self.holder = H::default(),
            );
        }
    }
}

/// A set of fields. With constant positions, it lives in registers.
pub trait Bits: Copy + AsRef<[u64]> + AsMut<[u64]> + Sparse {
    const NONE: Self;

    fn copy_of(words: &[u64]) -> Self;

    #[inline(always)]
    fn has(&self, bit: u32) -> bool {
        has(self.as_ref(), bit)
    }

    #[inline(always)]
    fn insert(&mut self, bit: u32) {
        insert(self.as_mut(), bit);
    }

    /// Whether it has the first `count`.
    #[inline(always)]
    fn has_first(&self, count: usize) -> bool {
        let wanted = |word: usize| !u64::MAX.checked_shl(count.saturating_sub(64 * word) as u32).unwrap_or(0);
        self.as_ref().iter().enumerate().all(|(word, bits)| !bits & wanted(word) == 0)
    }
}

impl<const N: usize> Bits for [u64; N] {
    const NONE: Self = [0; N];

    #[inline]
    fn copy_of(words: &[u64]) -> Self {
        words.first_chunk().copied().unwrap_or(Self::NONE)
    }
}

/// Notes that the oneof of `field`, if any, has a member. Only Protobuf lets a later one replace it.
#[inline(always)]
pub(crate) fn claim_oneof(field: &Field, seen: &mut [u64]) -> Result<()> {
    if field.oneof != 0 {
        if has(seen, field.oneof) {
            return Err(second_member(None));
        }
        insert(seen, field.oneof);
    }
    Ok(())
}

/// Fails if the message at `at` lacks a field that `is_needed`.
#[inline(never)]
pub(crate) fn check_required(ty: &Type, seen: &[u64], at: u32, is_needed: fn(&Field) -> bool) -> Result<()> {
    let missing = ty.fields.iter().find(|field| is_needed(field) && !has(seen, field.index));
    missing.map_or(Ok(()), |field| Err(Error::missing(field.name).at(at)))
}

/// Prepares a reused message for reading. Drops its unknown fields, and clears the fields for which
/// [`is_cleared_first`] holds.
#[inline(always)]
pub(crate) fn begin<M: Message>(message: &mut M, mode: Mode) {
    #[inline(never)]
    fn clear<M: Message>(message: &mut M) {
        message.visit_mut(&mut Clear::<M>(None));
    }
    if let (Mode::Reuse, Some(unknown)) = (mode, message.unknown_mut()) {
        unknown.clear();
    }
    if const { !M::TYPE.is_small() && !M::TYPE.is_union() } && mode == Mode::Reuse {
        clear(message);
    }
}

/// Clears the fields that still hold an earlier message, as they are not among those `seen`.
#[inline(always)]
pub(crate) fn end<M: Message>(message: &mut M, mode: Mode, seen: M::Bits) {
    #[inline(always)]
    fn clear<M: Message>(message: &mut M, seen: M::Bits) {
        message.visit_mut(&mut Clear::<M>(Some(seen)));
    }
    if const { M::TYPE.is_union() } {
        if mode == Mode::Reuse && member(message).is_some_and(|field| !seen.has(field.index)) {
            dropping(message, (), |union, ()| *union = M::default());
        }
    } else if mode == Mode::Reuse && !seen.has_first(M::TYPE.fields.len()) {
        if const { M::TYPE.fields.len() <= 4 } {
            clear(message, seen);
        } else {
            dropping(message, seen, clear);
        }
    }
}

/// In a large type, it is hard to predict which fields are set. So the fields that have no allocation to keep are all
/// cleared before reading.
const fn is_cleared_first<M: Message, T>() -> bool {
    !M::TYPE.is_small() && !core::mem::needs_drop::<T>()
}

/// Clears the fields that are not in the given set. Without a set, it clears those for which [`is_cleared_first`]
/// holds.
struct Clear<M: Message>(Option<M::Bits>);

impl<M: Message> VisitorMut for Clear<M> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        let is_first = const { is_cleared_first::<M, T>() };
        let clears = match self.0 {
            Some(seen) => !is_first && !seen.has(field.index),
            None => is_first,
        };
        if clears {
            place.clear(|value| K::reset(field, value));
        }
    }
}

/// The member that a union holds.
#[inline(always)]
pub(crate) fn member<M: Message>(union: &M) -> Option<&'static Field> {
    struct Find(Option<&'static Field>);
    impl Visitor for Find {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, _: bool) {
            if value.is_some() {
                self.0 = Some(field.shared());
            }
        }
    }
    let mut found = Find(None);
    union.visit(&mut found);
    found.0
}

/// A visitor that reads a single field, once a codec has found that field's position.
pub(crate) trait OneField {
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>);
}

/// Shows `visitor` the field at `index`. The tests of the index become one jump.
#[inline(always)]
pub(crate) fn visit_one<M: Message>(message: &mut M, index: u32, visitor: &mut impl OneField) {
    struct Only<'v, V>(u32, &'v mut V);
    impl<V: OneField> VisitorMut for Only<'_, V> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
            if field.index == self.0 {
                self.1.visit::<K, T>(field, place);
            }
        }
    }
    message.visit_mut(&mut Only(index, visitor));
}
