//! Writes JSON objects.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::any::{AnyType, AnyTypes};
use super::{Keys, bare, hex, is_well_known, key, well_known};
use crate::internal::json::{self, Fragment};
use crate::internal::rules::OVERFLOW_NAME;
use crate::internal::rules::json::unions::write_tag_key;
use crate::internal::simd::{Isa, prefetch_pages_after};
use crate::typed::describe::{ELEMENT, Field, Form};
use crate::typed::kinds::{Kind, Value};
use crate::typed::protobuf::{Unknown, overflow_bytes};
use crate::typed::visit::{Message, Visitor};
use crate::{Error, JsonStyle, Limits, Options, Result, call, dispatch};

pub struct Writer<'o> {
    pub(super) out: json::Writer<'o>,
    pub(super) style: JsonStyle,
    /// The style that was asked for. Within a bare FlexBuffer, `style` is another.
    asked_style: JsonStyle,
    pub(super) limits: &'o Limits,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// The work that the messages inside bytes may still cause.
    budget: u64,
    /// Whether the writer is within such a message. The bytes of a message that is nested further add nothing to the
    /// budget.
    is_inside: bool,
    pub(super) any_types: AnyTypes,
    pub(super) options: &'o Options,
    /// All ones if enums are written as numbers, and otherwise 0.
    pub(super) enum_mask: u64,
    /// The latest field that [holds bytes](Write::HOLDS_BYTES).
    bytes_field: &'static Field,
}

/// What comes before a value.
#[derive(Clone, Copy)]
pub enum Before {
    Nothing,
    Comma,
    Key(&'static Fragment),
}

pub trait Write<T>: Value<T> {
    /// It is a union or a list of them, whose tags have a key of their own in the `flatc` style.
    const HAS_TAGS: bool = false;
    /// It is bytes, or a list or a map of them.
    const HOLDS_BYTES: bool = false;
    const IS_NUMBER: bool = false;

    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &T) -> Result<()>;

    /// As [`Write::write`], after a comma.
    #[inline(always)]
    fn write_element<I: Isa>(isa: I, w: &mut Writer<'_>, value: &T) -> Result<()> {
        Self::write(isa, w, Before::Comma, value)
    }

    /// As [`Write::write`], for all that a message shows.
    #[inline(always)]
    fn write_bare<I: Isa>(isa: I, w: &mut Writer<'_>, value: &T) -> Result<()> {
        Self::write(isa, w, Before::Nothing, value)
    }

    /// Writes an array.
    #[inline(always)]
    fn write_all<I: Isa>(isa: I, w: &mut Writer<'_>, values: &[T]) -> Result<()> {
        each::<I, Self, T>(isa, w, values)
    }

    fn write_tags(_: &mut Writer<'_>, _: Before, _: &T) {}
}

#[inline(always)]
pub(super) fn each<I: Isa, K: Write<T> + ?Sized, T>(isa: I, w: &mut Writer<'_>, values: &[T]) -> Result<()> {
    let start = w.out.open();
    for (position, value) in values.iter().enumerate() {
        prefetch_pages_after::<1, _>(value, size_of_val(value));
        K::write_element(isa, w, value).map_err(|error| error.in_element(position))?;
    }
    w.out.close(start, b"[]");
    Ok(())
}

#[inline(always)]
pub(crate) fn write_root<M: Message>(message: &M, out: &mut Vec<u8>, options: &Options) -> Result<()> {
    #[inline(always)]
    fn root<I: Isa, M: Message>(isa: I, message: &M, out: &mut Vec<u8>, options: &Options) -> Result<()> {
        let (limits, style) = (&options.limits, options.json_style.unwrap_or(M::TYPE.style));
        let mut w = Writer::new(out, style, M::ANY_TYPES, options);
        call!(isa => object(&mut w, message))?;
        if let Some(indent) = options.indent
            && !options.framed
        {
            indent(&mut w.out.out, limits)?;
        }
        w.out.finish(limits)?;
        if options.framed {
            w.out.out.put_byte(b'\n');
            w.out.out.commit();
        }
        Ok(())
    }
    hex::check_names(options, M::HEX_NAMES)?;
    dispatch!(padded options.chosen_cpu(), |isa| call!(isa => root(message, out, options)))
}

impl<'o> Writer<'o> {
    #[inline(always)]
    pub(super) fn new(
        out: &'o mut Vec<u8>,
        style: JsonStyle,
        any_types: &'static [AnyType],
        options: &'o Options,
    ) -> Self {
        let limits = &options.limits;
        Self {
            out: json::Writer::new(out),
            style,
            asked_style: style,
            limits,
            levels: limits.levels(),
            budget: limits.budget(0),
            is_inside: false,
            any_types: [options.any_types, any_types],
            options,
            enum_mask: u64::from(options.enum_numbers).wrapping_neg(),
            bytes_field: ELEMENT,
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, before: Before) -> json::Value<'_, 'o> {
        match before {
            Before::Nothing => self.out.value(),
            Before::Comma => self.out.element(),
            Before::Key(key) => self.out.member(key),
        }
    }

    /// Writes what comes before a value that has parts.
    #[inline(always)]
    pub(super) fn lead(&mut self, before: Before) {
        if !matches!(before, Before::Nothing) {
            self.begin(before).open();
        }
    }

    #[inline(never)]
    pub(super) fn close_object(&mut self, start: usize) {
        self.out.close(start, b"{}");
    }

    #[inline(never)]
    pub(super) fn key_of(&mut self, field: &Field) {
        self.out.key(field.json_key(self.style, &mut [0; _]));
    }

    #[inline(never)]
    pub(super) fn key_of_tags(&mut self, field: &Field) {
        write_tag_key(&mut self.out, field.json_name(JsonStyle::Flatc));
    }

    /// Notes the field whose value comes next, if that matters to [`Writer::is_hex`].
    #[inline(always)]
    fn note<K: Write<T>, T>(&mut self, field: &'static Field) {
        if K::HOLDS_BYTES && !field.is_map_value {
            self.bytes_field = field.shared();
        }
    }

    /// Whether the bytes that come next are spelled in hex.
    #[inline(always)]
    pub(super) fn is_hex(&self) -> bool {
        hex::is_named(self.options.hex, self.bytes_field)
    }

    #[inline(always)]
    pub(super) fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.limits.too_deep())?;
        Ok(())
    }

    /// Has `write` write the message inside `bytes`, which it charges to the budget that it is given.
    pub(super) fn inside(&mut self, bytes: &[u8], write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let was_inside = core::mem::replace(&mut self.is_inside, true);
        if !was_inside {
            self.budget = self.budget.saturating_add(self.limits.budget_for_more(bytes.len()));
        }
        write(self).map_err(Error::unplaced)?;
        self.is_inside = was_inside;
        self.limits.check_size(self.out.out.len()).map(drop)
    }

    /// What is left of the limits, for a message inside bytes.
    pub(super) fn left(&mut self) -> (&'o Limits, u32, &mut u64) {
        (self.limits, self.levels, &mut self.budget)
    }

    pub(super) fn flexbuffer(&mut self, bytes: &[u8]) -> Result<()> {
        self.inside(bytes, |w| {
            crate::internal::flexbuffers::to_json(
                bytes,
                &mut w.out,
                w.asked_style,
                w.levels,
                &mut w.budget,
                w.limits,
            )
        })
    }
}

#[inline(always)]
pub(super) fn object<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<()> {
    if const { matches!(M::TYPE.form, Form::Bare(_)) }
        && let (Form::Bare(form), JsonStyle::Plain) = (const { M::TYPE.form }, w.style)
    {
        return bare::write(isa, w, message, form);
    }
    if const { is_well_known(M::TYPE) } && w.style != JsonStyle::Flatc {
        return well_known::write(isa, w, message);
    }
    let start = w.out.open();
    members(isa, w, message, start)?;
    if I::INLINES {
        w.out.close(start, b"{}")
    } else {
        w.close_object(start)
    }
    Ok(())
}

/// The members of an object, one level down. `start` is where the output ends before them.
#[inline(always)]
pub(super) fn members<I: Isa, M: Message>(
    isa: I,
    w: &mut Writer<'_>,
    message: &M,
    start: usize,
) -> Result<()> {
    w.descend()?;
    let keys = if I::INLINES { M::KEYS } else { &[] };
    let mut v = Members::new(isa, w, keys, M::TYPE.form == Form::Struct);
    message.visit(&mut v);
    v.result()?;
    if const { !M::BLANKS.is_empty() }
        && let Some(fill_in) = w.options.fill_in
    {
        crate::unlikely();
        fill_in(w, start, M::TYPE.shared(), keys, M::BLANKS)?;
    }
    if const { M::TYPE.has_overflow } && w.style == JsonStyle::Flatc {
        let bytes = overflow_bytes(message, w.limits, w.levels, Unknown::Drop)?;
        if !bytes.is_empty() {
            w.out.key(OVERFLOW_NAME);
            w.out.byte_array(&bytes, false);
        }
    }
    w.levels += 1;
    Ok(())
}

pub(super) struct Members<'w, 'o, I> {
    isa: I,
    w: &'w mut Writer<'o>,
    style: JsonStyle,
    /// The prepared keys. If this is empty, each key is made from its field's name.
    keys: &'static [Keys],
    in_struct: bool,
    /// `ManuallyDrop` spares every generated type the code that would drop this during a panic.
    result: ManuallyDrop<Result<()>>,
}

impl<'w, 'o, I: Isa> Members<'w, 'o, I> {
    #[inline(always)]
    pub fn new(isa: I, w: &'w mut Writer<'o>, keys: &'static [Keys], in_struct: bool) -> Self {
        Self { isa, style: w.style, w, keys, in_struct, result: ManuallyDrop::new(Ok(())) }
    }

    #[inline(always)]
    pub fn result(self) -> Result<()> {
        ManuallyDrop::into_inner(self.result)
    }

    /// Whether the style leaves out a default of `field`.
    #[inline(always)]
    fn omits_default<K: Value<T>, T>(&self, field: &Field, implicit: bool) -> bool {
        K::IS_UNION
            || match self.style {
                JsonStyle::Proto => implicit || K::IS_LIST,
                JsonStyle::Flatc => implicit && !field.is_key && !self.in_struct,
                JsonStyle::Plain => (implicit || K::IS_LIST) && !field.required && !self.in_struct,
            }
    }

    #[inline(always)]
    fn write<K: Write<T>, T>(
        &mut self,
        field: &'static Field,
        value: Option<&T>,
        implicit: bool,
    ) -> Result<()> {
        let Some(value) = value
            .filter(|value| !(self.omits_default::<K, T>(field, implicit) && K::is_default(field, value)))
        else {
            return if field.required && !K::IS_LIST { Err(Error::unset()) } else { Ok(()) };
        };
        if (K::HAS_TAGS || field.overflows) && self.style == JsonStyle::Flatc {
            if field.overflows {
                return Ok(());
            }
            self.w.key_of_tags(field.shared());
            K::write_tags(self.w, Before::Nothing, value);
        }
        self.w.note::<K, T>(field);
        if !I::INLINES {
            self.w.key_of(field);
            return K::write(self.isa, self.w, Before::Nothing, value);
        }
        let key = key(self.keys, field, self.style);
        if key.is_none() {
            crate::unlikely();
            self.w.key_of(field.shared());
        }
        K::write(self.isa, self.w, Before::Key(key), value)
    }
}

impl<I: Isa> Visitor for Members<'_, '_, I> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        if value.is_some() || field.required {
            self.isa.step(
                self,
                (if I::INLINES { field } else { field.shared() }, implicit),
                value,
                #[inline(always)]
                |this, (field, implicit), value| {
                    if this.result.is_ok()
                        && let Err(error) = this.write::<K, T>(field, value, implicit)
                    {
                        this.result = ManuallyDrop::new(Err(error.in_field(field.name)));
                    }
                },
            );
        }
    }
}

/// Writes the value of the field that is set, without its key, and returns that field's number.
#[inline(always)]
pub(super) fn bare_value<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<Option<u32>> {
    struct Bare<'w, 'o, I>(I, &'w mut Writer<'o>, Result<Option<u32>>);
    impl<I: Isa> Visitor for Bare<'_, '_, I> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, _: bool) {
            if let Some(value) = value {
                self.1.note::<K, T>(field);
                self.2 = K::write_bare(self.0, self.1, value).map(|()| Some(field.number));
            }
        }
    }
    let mut v = Bare(isa, w, Ok(None));
    message.visit(&mut v);
    v.2
}
