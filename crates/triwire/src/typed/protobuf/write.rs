//! Writes Protobuf, in the order of field numbers, with unknown fields last.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::measure::Measure;
use super::unknown_within::{self, Notes};
use super::{flat, for_type};
use crate::internal::mem::output::Room;
use crate::internal::protobuf::{self, message_set};
use crate::internal::rules::flatbuffers::FORMAT_NAME;
use crate::internal::rules::protobuf::{self as rules, FieldId};
use crate::internal::simd::{Baseline, Cpu, Isa, prefetch_pages_after};
use crate::typed::describe::{Field, Form, Type};
use crate::typed::kinds::{Kind, Value, is_written, union_tag};
use crate::typed::visit::{Message, Visitor};
use crate::{Error, Limits, Options, Result, UnknownFields, call};

pub struct Writer<'o> {
    pub(super) out: protobuf::Writer<'o>,
    pub(super) limits: &'o Limits,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    pub(super) unknown: Unknown,
    /// The instruction set for the kernels.
    pub(super) cpu: Cpu,
    /// How much of the budget of an empty message went into dropping unknown data from nested FlatBuffers.
    pub(super) spent: u64,
}

/// What becomes of the data that the schema lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Keep,
    Drop,
    /// Unknown data is an error, as this Protobuf goes into a FlatBuffer.
    Refuse,
}

/// An owned message or a view.
pub trait Encode {
    const DESCRIPTION: &'static Type;

    fn write_fields(&self, v: &mut impl ViewWriter);

    fn unknown_bytes(&self) -> &[u8] {
        &[]
    }

    /// Whether it is a union that holds no member.
    fn is_none(&self) -> bool {
        false
    }
}

impl<M: Message> Encode for M {
    const DESCRIPTION: &'static Type = M::TYPE;

    #[inline(always)]
    fn write_fields(&self, v: &mut impl ViewWriter) {
        self.visit(&mut Showing(v));
    }

    #[inline(always)]
    fn unknown_bytes(&self) -> &[u8] {
        self.unknown().map_or(&[], UnknownFields::as_bytes)
    }

    #[inline(always)]
    fn is_none(&self) -> bool {
        if const { M::TYPE.is_union() } { union_tag(self) == 0 } else { false }
    }
}

/// Writes each field that it is shown.
pub trait ViewWriter {
    /// With `implicit`, the field has no presence: its default stands for its absence.
    fn write<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool);

    #[inline(always)]
    fn field<K: Write<T>, T>(&mut self, _: K, field: &'static Field, value: &T) {
        self.write::<K, T>(field, Some(value), !field.required);
    }

    #[inline(always)]
    fn optional<K: Write<T>, T>(&mut self, _: K, field: &'static Field, value: Option<&T>) {
        self.write::<K, T>(field, value, false);
    }
}

/// Shows a writer the fields of an owned message.
struct Showing<'v, V>(&'v mut V);

impl<V: ViewWriter> Visitor for Showing<'_, V> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        self.0.write::<K, T>(field, value, implicit);
    }
}

pub trait Write<T>: Value<T> + Measure<T> {
    /// Whether this is a struct or a union, or a list of them. The table around those keeps their unknown fields.
    const HAS_NO_ROOM: bool = false;

    /// Writes the value with the tag of `field`.
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &T) -> Result<()>;

    /// As [`Write::write`], for a number, after others that have left room for it.
    fn write_after<'o, 'a, I: Isa>(_: I, _: Room<'o, 'a>, _: &'static Field, _: &T) -> Room<'o, 'a> {
        unreachable!("a flat type has only numbers")
    }

    /// Writes the elements of a repeated field, of which there is at least one.
    #[inline(always)]
    fn write_all<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, values: &[T]) -> Result<()> {
        for (position, value) in values.iter().enumerate() {
            prefetch_pages_after::<1, T>(value, size_of::<T>());
            Self::write(isa, w, field, value).map_err(|error| error.in_element(position))?;
        }
        Ok(())
    }
}

#[inline(always)]
pub(crate) fn write_root<M: Encode>(message: &M, out: &mut Vec<u8>, options: &Options) -> Result<()> {
    #[inline(always)]
    fn root<I: Isa, M: Encode>(
        isa: I,
        message: &M,
        out: &mut Vec<u8>,
        (options, cpu): (&Options, Cpu),
    ) -> Result<()> {
        if const { M::DESCRIPTION.is_flat } && !options.framed && message.unknown_bytes().is_empty() {
            return flat::write_root(isa, message, out, &options.limits);
        }
        let unknown = if options.ignore_unknown { Unknown::Drop } else { Unknown::Keep };
        let mut w = Writer::new(out, &options.limits, options.limits.levels(), unknown, cpu);
        let prefix = options.framed.then(|| w.out.value().open());
        content(isa, &mut w, message)?;
        w.out.finish(prefix, &options.limits)
    }
    let cpu = options.chosen_cpu();
    for_type!(
        !M::DESCRIPTION.is_heavy && !M::DESCRIPTION.is_fixed,
        cpu,
        |isa| call!(isa => inline root(message, out, (options, cpu)))
    )
}

/// The fields of `message` that a FlatBuffer keeps as Protobuf.
pub(crate) fn overflow_bytes<M: Encode>(
    message: &M,
    limits: &Limits,
    levels: u32,
    unknown: Unknown,
) -> Result<Vec<u8>> {
    to_vec(limits, levels, unknown, |w| {
        let mut v =
            Fields { isa: Baseline, w, _which: Overflow, entries: &[], result: ManuallyDrop::new(Ok(())) };
        message.write_fields(&mut v);
        ManuallyDrop::into_inner(v.result)
    })
}

/// The Protobuf of a message inside another's bytes.
pub(crate) fn to_bytes<M: Encode>(
    message: &M,
    limits: &Limits,
    levels: u32,
    unknown: Unknown,
) -> Result<Vec<u8>> {
    to_vec(limits, levels, unknown, |w| content(Baseline, w, message))
}

/// Encodes one field on its own, to be kept as an unknown field.
pub(crate) fn write_field<K: Write<T>, T>(field: &'static Field, value: &T) -> Result<Vec<u8>> {
    to_vec(&Limits::new(), 1, Unknown::Keep, |w| K::write(Baseline, w, field, value))
}

fn to_vec(
    limits: &Limits,
    levels: u32,
    unknown: Unknown,
    write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut w = Writer::new(&mut bytes, limits, levels, unknown, Cpu::detect());
    write(&mut w).and_then(|()| w.out.finish(None, limits))?;
    drop(w);
    Ok(bytes)
}

impl<'o> Writer<'o> {
    #[inline(always)]
    fn new(out: &'o mut Vec<u8>, limits: &'o Limits, levels: u32, unknown: Unknown, cpu: Cpu) -> Self {
        Self { out: protobuf::Writer::new(out), limits, levels, unknown, cpu, spent: 0 }
    }

    #[inline(never)]
    fn unknown_fields(&mut self, entries: &[u8]) -> Result<()> {
        match self.unknown {
            Unknown::Keep => unknown_within::write_fields(&mut self.out, entries),
            Unknown::Drop => Ok(()),
            Unknown::Refuse => Err(Error::would_lose(FORMAT_NAME)),
        }
    }

    /// Writes the structs or unions in `field` with their unknown fields, if `entries` has any. Says whether it did.
    #[cold]
    #[inline(never)]
    fn with_notes(
        &mut self,
        field: &Field,
        entries: &[u8],
        write: &dyn Fn(&mut Writer<'_>) -> Result<()>,
    ) -> Result<bool> {
        let notes = Notes::of(entries, |number| number == field.number)?;
        if notes.is_empty() || self.unknown != Unknown::Keep {
            return Ok(false);
        }
        let known = to_vec(self.limits, self.levels, Unknown::Keep, write)?;
        notes.restore(&mut self.out, &known, field.is_repeated()).map(|()| true)
    }

    /// Ends a message with its `unknown` data.
    #[inline(always)]
    pub(super) fn ascend(&mut self, unknown: &[u8]) -> Result<()> {
        if !unknown.is_empty() {
            self.unknown_fields(unknown)?;
        }
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.limits.too_deep())?;
        Ok(())
    }
}

#[inline(always)]
pub(super) fn content<I: Isa, M: Encode>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<()> {
    call!(isa => inline level(w, message))
}

#[inline(always)]
fn fields(isa: impl Isa, w: &mut Writer<'_>, message: &impl Encode, _which: impl Which) -> Result<()> {
    let mut v =
        Fields { isa, w, _which, entries: message.unknown_bytes(), result: ManuallyDrop::new(Ok(())) };
    message.write_fields(&mut v);
    ManuallyDrop::into_inner(v.result)
}

/// A message of any rare type. All such types share the code around their fields.
pub(super) trait RareMessage {
    fn write_fields(&self, w: &mut Writer<'_>) -> Result<()>;
}

impl<M: Encode> RareMessage for &M {
    fn write_fields(&self, w: &mut Writer<'_>) -> Result<()> {
        fields(Baseline, w, *self, Rare)
    }
}

#[inline(always)]
fn level<I: Isa, M: Encode>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<()> {
    w.descend()?;
    if const { matches!(M::DESCRIPTION.form, Form::MessageSet) } {
        fields(isa, w, message, Items)?;
    } else if const { M::DESCRIPTION.is_rare } {
        RareMessage::write_fields(&message, w)?;
    } else {
        fields(isa, w, message, All)?;
    }
    w.ascend(message.unknown_bytes())
}

struct Fields<'w, 'o, I, W> {
    isa: I,
    w: &'w mut Writer<'o>,
    _which: W,
    /// The message's unknown data.
    entries: &'w [u8],
    /// The caller takes this result. Having nothing to drop lets the compiler keep the whole struct in registers.
    result: ManuallyDrop<Result<()>>,
}

/// Which fields are written, and how.
trait Which {
    const AS_ITEMS: bool = false;
    const ONLY_OVERFLOW: bool = false;
    const IS_RARE: bool = false;
}

struct All;
/// Writes all fields, as the items of a MessageSet.
struct Items;
struct Overflow;
/// Writes all fields, each by code that the fields of its kind share.
struct Rare;

impl Which for All {}

impl Which for Items {
    const AS_ITEMS: bool = true;
}

impl Which for Rare {
    const IS_RARE: bool = true;
}

impl Which for Overflow {
    const ONLY_OVERFLOW: bool = true;
}

impl<I: Isa, W: Which> ViewWriter for Fields<'_, '_, I, W> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        if self.result.is_ok()
            && (!W::ONLY_OVERFLOW || field.overflows)
            && let Err(error) = self.unless_omitted::<K, T>(field, value, implicit)
        {
            self.result = ManuallyDrop::new(Err(error.in_field(field.name)));
        }
    }
}

impl<I: Isa, W: Which> Fields<'_, '_, I, W> {
    #[inline(always)]
    fn unless_omitted<K: Write<T>, T>(
        &mut self,
        field: &'static Field,
        value: Option<&T>,
        implicit: bool,
    ) -> Result<()> {
        let value = match value {
            Some(value) if !is_written::<K, T>(field, value, implicit) => None,
            value => value,
        };
        if const { K::HAS_NO_ROOM } && !self.entries.is_empty() && field.number != 0 {
            let field = field.shared();
            let write =
                |w: &mut Writer<'_>| value.map_or(Ok(()), |value| K::write(Baseline, w, field, value));
            if self.w.with_notes(field, self.entries, &write)? {
                return Ok(());
            }
        }
        match value {
            Some(value) => {
                if const { W::AS_ITEMS } {
                    write_item::<K, T>(self.w, field, value)
                } else if !(1..1 << 29).contains(&field.number) {
                    Err(no_number(field.shared()))
                } else if const { W::IS_RARE } {
                    write_apart::<K, T>(self.w, field.shared(), value)
                } else {
                    K::write(self.isa, self.w, field, value)
                }
            }
            _ if field.required && !K::IS_LIST => Err(Error::unset()),
            _ => Ok(()),
        }
    }
}

#[inline(never)]
fn write_apart<K: Write<T>, T>(w: &mut Writer<'_>, field: &'static Field, value: &T) -> Result<()> {
    K::write(Baseline, w, field, value)
}

#[inline]
fn write_item<K: Write<T>, T>(w: &mut Writer<'_>, field: &Field, value: &T) -> Result<()> {
    message_set::start_item(&mut w.out, field.number);
    K::write(Baseline, w, const { &Field::new(0, "message", message_set::MESSAGE_FIELD) }, value)?;
    message_set::end_item(&mut w.out);
    Ok(())
}

#[cold]
fn no_number(field: &Field) -> Error {
    rules::no_number(match field {
        Field { number: 1.., .. } => FieldId::Number(field.number),
        Field { oneof: 0, .. } => FieldId::Slot(field.slot),
        _ => FieldId::UnionTag(field.word),
    })
}
