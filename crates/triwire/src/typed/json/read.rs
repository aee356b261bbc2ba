//! Reads JSON objects.
//!
//! One pass goes through a type's fields, and reads each whose key comes next. That is all that text
//! needs if its keys are in order. The rest of an object is read key by key, as [`Members`] finds them.

use alloc::vec::{IntoIter, Vec};
use core::mem::MaybeUninit;

use super::any::AnyTypes;
use super::members::{Members, Next, UnionTag};
use super::{Keys, bare, is_well_known, key, well_known};
use crate::json::Fragment;
use crate::simd::{Baseline, Isa};
use crate::typed::describe::{Field, Form, Type};
use crate::typed::kinds::{Kind, Reset, Value};
use crate::typed::protobuf::read_overflow;
use crate::typed::visit::{self, Bits, Message, Mode, OneField, Place, Target, VisitorMut, visit_one};
use crate::window::{PADDING, Window};
use crate::{Ends, Error, JsonStyle, Limits, Options, Result, call, dispatch, json, output};

pub struct Reader<'a> {
    /// Its text is not known to be UTF-8: each string is checked as it is read.
    pub(super) input: json::Reader<'a>,
    pub(super) style: JsonStyle,
    pub(super) ignore_unknown: bool,
    pub(super) limits: &'a Limits,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// The bytes that may still be allocated.
    pub(super) budget: u64,
    pub(super) any_types: AnyTypes,
    /// For the content of a string that has escapes.
    pub(super) unescaped: Vec<u8>,
    /// In the `flatc` style, the tags of the unions whose values come next.
    pub(super) tags: Option<IntoIter<UnionTag>>,
    /// Those of the values of unions that come before their tags.
    ends: Ends,
    /// Where the object starts that is the content of an `Any`, and has `@type` among its keys.
    pub(super) any_at: u32,
    /// Where the latest enum value was that is unknown and ignored.
    pub(super) ignored_at: u32,
}

pub trait Read<T>: Value<T> + Reset<T> {
    /// In the styles other than `flatc`, `null` is a value of this kind and not its absence.
    const HOLDS_NULL: bool = false;
    const IS_NUMBER: bool = false;

    /// Reads a value in its usual form. Otherwise it takes nothing.
    #[inline(always)]
    fn quick<I: Isa>(_: I, _: &mut json::Reader<'_>, _: Mode, _: &mut impl Place<T>) -> bool {
        false
    }

    /// Returns whether it has set the field, which an unknown value that is ignored does not.
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<T>>) -> Result<bool>;

    /// As [`Read::read`], for an element of a list.
    #[inline(always)]
    fn read_element<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<T>>) -> Result<bool> {
        Self::read(isa, r, into)
    }
}

#[inline(always)]
pub(crate) fn read_root<M: Message>(
    message: &mut M,
    text: &[u8],
    mode: Mode,
    options: &Options,
) -> Result<()> {
    #[inline(always)]
    fn root<I: Isa, M: Message>(
        isa: I,
        message: &mut M,
        text: &[u8],
        mode: Mode,
        options: &Options,
    ) -> Result<()> {
        let (limits, style) = (&options.limits, options.json_style.unwrap_or(M::TYPE.style));
        let (len, mut stack, mut heap) =
            (limits.check_size(text.len())?, [MaybeUninit::uninit(); 2048 + PADDING], Vec::new());
        let mut r = Reader {
            input: json::Reader::unchecked(
                output::pad(text, &mut stack, &mut heap),
                len,
                style == JsonStyle::Flatc,
            )
            .exact(M::TYPE.is_exact && style == JsonStyle::Plain),
            style,
            ignore_unknown: options.ignore_unknown,
            limits,
            levels: limits.levels(),
            budget: limits.budget(len),
            any_types: [options.any_types, M::ANY_TYPES],
            unescaped: Vec::new(),
            tags: None,
            ends: Ends::default(),
            any_at: u32::MAX,
            ignored_at: 0,
        };
        call!(isa => object(&mut r, message, mode))
            .and_then(|()| r.input.end())
            .map_err(|error| error.in_text(text))
    }
    dispatch!(padded options.chosen_cpu(), |isa| call!(isa => root(message, text, mode, options)))
}

impl<'a> Reader<'a> {
    /// A reader for `text`, a copy of parts of this one's. It takes over the budget, less the copy.
    pub(super) fn over<'t>(&mut self, text: &'t [u8]) -> Result<Reader<'t>>
    where
        'a: 't,
    {
        self.charge(text.len() as u64)?;
        let (input, unescaped, ends) = (self.input.over(text), Vec::new(), Ends::default());
        Ok(Reader { input, unescaped, tags: None, ends, any_at: u32::MAX, ignored_at: 0, ..*self })
    }

    #[inline(always)]
    pub(super) fn is_flatc(&self) -> bool {
        self.style == JsonStyle::Flatc
    }

    #[inline(always)]
    pub(super) fn descend(&mut self) -> Result<()> {
        self.levels =
            self.levels.checked_sub(1).ok_or_else(|| self.limits.too_deep().at(self.input.position()))?;
        Ok(())
    }

    /// Counts memory that the text causes, and says whether the limit allows it.
    #[inline(always)]
    pub(super) fn may_take(&mut self, bytes: u64) -> bool {
        self.budget.checked_sub(bytes).map(|left| self.budget = left).is_some()
    }

    #[inline(always)]
    pub(super) fn charge(&mut self, bytes: u64) -> Result<()> {
        if self.may_take(bytes) { Ok(()) } else { Err(self.limits.too_much_work().at(self.input.position())) }
    }

    /// Passes over one value.
    pub(super) fn skip(&mut self) -> Result<()> {
        let start = self.input.position();
        self.input.skip_value(self.brackets(), self.limits)?;
        self.check_text_since(start)
    }

    /// Passes over a value that is read afterwards.
    pub(super) fn skip_for_now(&mut self) -> Result<()> {
        let start = self.input.position();
        let is_new = self.input.skip_for_now(self.brackets(), self.limits, &mut self.ends)?;
        if is_new { self.check_text_since(start) } else { Ok(()) }
    }

    /// How deep brackets may nest here. A level of messages may take an array and an object.
    pub(super) fn brackets(&self) -> u32 {
        self.levels.saturating_add(1).saturating_mul(2)
    }

    pub(super) fn check_text_since(&self, start: u32) -> Result<()> {
        let text = Window::new(self.input.buffer(), start..self.input.position());
        if text.is_utf8(Baseline) { Ok(()) } else { Err(Error::not_utf8(start, text.bytes())) }
    }

    /// For something that the schema lacks.
    pub(super) fn unknown(&self, error: impl FnOnce() -> Error) -> Result<()> {
        if self.ignore_unknown { Ok(()) } else { Err(error()) }
    }
}

#[inline(always)]
pub(super) fn object<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    mode: Mode,
) -> Result<()> {
    let is_object = r.input.peek() == b'{';
    let start = r.input.position();
    r.descend()?;
    visit::begin(message, mode);
    if const { matches!(M::TYPE.form, Form::Bare(_)) }
        && let (Form::Bare(form), JsonStyle::Plain) = (const { M::TYPE.form }, r.style)
    {
        bare::read(isa, r, message, mode, form).map_err(|error| error.at(start))?;
        r.levels += 1;
        return Ok(());
    }
    if const { is_well_known(M::TYPE) } && !r.is_flatc() {
        well_known::read(isa, r, message, mode).map_err(|error| error.at(start))?;
        r.levels += 1;
        return Ok(());
    }
    let (mut seen, mut is_first) = (M::Bits::NONE, true);
    if is_object {
        let mut v = Pass {
            isa,
            input: r.input,
            style: r.style,
            r,
            keys: M::KEYS,
            mode,
            is_first,
            seen,
            result: Ok(()),
        };
        message.visit_mut(&mut v);
        (seen, is_first) = (v.seen, v.is_first);
        v.r.input.seek(v.input.position());
        v.result?;
    }
    if is_first || !(r.input.quick_eat(b'}') || r.input.eat(b'}')) {
        seen = call!(isa => apart rest(&mut *r, &mut *message, seen, (start, is_first, mode)))?;
    }
    if !seen.has_required(M::TYPE) || M::TYPE.form == Form::Struct && !seen.has_first(M::TYPE.fields.len()) {
        check_required(M::TYPE, { seen }.as_ref(), start, r.style)?;
    }
    visit::end(message, mode, seen);
    r.levels += 1;
    Ok(())
}

fn check_required(ty: &Type, seen: &[u64], at: u32, style: JsonStyle) -> Result<()> {
    let is_needed = match style {
        JsonStyle::Flatc if ty.form == Form::Struct => |_: &Field| true,
        JsonStyle::Proto => Field::is_demanded,
        _ => |field: &Field| field.required,
    };
    visit::check_required(ty, seen, at, is_needed)
}

struct Pass<'r, 'a, I, B> {
    isa: I,
    /// A copy of the reader's, which stays in registers.
    input: json::Reader<'a>,
    r: &'r mut Reader<'a>,
    style: JsonStyle,
    keys: &'static [Keys],
    mode: Mode,
    /// Whether the `{` is still to come.
    is_first: bool,
    seen: B,
    result: Result<()>,
}

impl<I: Isa, B: Bits> Pass<'_, '_, I, B> {
    #[inline(always)]
    fn takes_key(&mut self, field: &'static Field) -> bool {
        let (isa, key) = (self.isa, key(self.keys, field, self.style));
        if self.input.quick_key(isa, key, self.is_first) {
            return true;
        }
        let from = (self.input.position(), self.is_first);
        let next = if key.is_none() {
            call!(isa => apart after_long_key(&*self.r, from, field))
        } else if self.input.is_space_second() {
            call!(isa => apart after_spaced_key(&*self.r, from, key))
        } else {
            None
        };
        next.map(|next| self.input.seek(next)).is_some()
    }

    #[inline(always)]
    fn read<K: Read<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) -> Result<()> {
        let isa = self.isa;
        let mut is_set = K::quick(isa, &mut self.input, self.mode, &mut place);
        if !is_set {
            self.r.input.seek(self.input.position());
            is_set = call!(isa => apart member::<_, K, T>(&mut *self.r, field, place, self.mode))?;
            self.input.seek(self.r.input.position());
        }
        note(field, is_set, self.seen.as_mut(), self.style, self.input.position())
    }
}

impl<I: Isa, B: Bits> VisitorMut for Pass<'_, '_, I, B> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        self.isa.step(
            self,
            field,
            place,
            #[inline(always)]
            |this, field, place| {
                let has_other_key = <K as super::Write<T>>::HAS_TAGS || field.overflows;
                if this.result.is_ok()
                    && !(has_other_key && this.style == JsonStyle::Flatc)
                    && this.takes_key(field)
                {
                    this.is_first = false;
                    if let Err(error) = this.read::<K, T>(field, place) {
                        this.result = Err(error.in_field(field.name));
                    }
                }
            },
        );
    }
}

/// Where the value starts, if indented text goes on with `key` at `at`.
#[inline(always)]
fn after_spaced_key<I: Isa>(
    isa: I,
    r: &Reader<'_>,
    (at, is_first): (u32, bool),
    key: &Fragment,
) -> Option<u32> {
    let mut input = r.input;
    input.seek(at);
    input.quick_spaced_key(isa, key, is_first).then_some(())?;
    input.quick_eat(b' ');
    Some(input.position())
}

/// The same, for a field whose key is no [`Fragment`].
#[inline(always)]
fn after_long_key<I: Isa>(isa: I, r: &Reader<'_>, (at, is_first): (u32, bool), field: &Field) -> Option<u32> {
    let mut input = r.input;
    input.seek(at);
    input.quick_long_key(isa, field.json_name(r.style), is_first).then_some(())?;
    input.quick_eat(b' ');
    Some(input.position())
}

/// Notes a field that was given. flatc passes over a `null` as if its key were not there.
#[inline(always)]
fn note(field: &Field, is_set: bool, seen: &mut [u64], style: JsonStyle, at: u32) -> Result<()> {
    if is_set || style != JsonStyle::Flatc {
        visit::insert(seen, field.index);
    }
    if is_set { visit::claim_oneof(field, seen).map_err(|error| error.at(at)) } else { Ok(()) }
}

/// Reads the value after the key of a field, in any form, and says whether that has set it.
#[inline(always)]
fn member<I: Isa, K: Read<T>, T>(
    isa: I,
    r: &mut Reader<'_>,
    field: &'static Field,
    mut place: impl Place<T>,
    mode: Mode,
) -> Result<bool> {
    let is_null = r.input.peek() == b'n' && (!K::HOLDS_NULL || r.is_flatc());
    let at = r.input.position();
    let is_set =
        !(is_null && r.input.eat_null()) && K::read(isa, r, Target { field, place: &mut place, mode })?;
    if is_set && !(K::IS_UNION && place.get().is_some_and(|value| K::is_default(field, value))) {
        return Ok(true);
    }
    place.clear(|value| K::reset(field, value));
    match r.style {
        JsonStyle::Proto if field.is_demanded() => Err(Error::unset().at(at)),
        JsonStyle::Plain if field.required => Err(Error::unset().at(at)),
        _ => Ok(false),
    }
}

/// Reads the members that a pass has left, and the end of the object.
#[inline(always)]
fn rest<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    mut seen: M::Bits,
    (start, is_first, mode): (u32, bool, Mode),
) -> Result<M::Bits> {
    let mut members = Members::new(r, (M::TYPE, M::KEYS), start, is_first);
    loop {
        match call!(isa => apart Members::next(&mut members, &mut *r, seen.as_ref()))? {
            Next::Field(field) => {
                let read = read_one(isa, r, message, field, mode);
                let read =
                    read.and_then(|is_set| note(field, is_set, seen.as_mut(), r.style, r.input.position()));
                read.and_then(|()| members.after(r)).map_err(|error| error.in_field(field.name))?;
            }
            Next::Overflow(bytes, at) if const { M::TYPE.has_overflow } => {
                let left = (r.limits, r.levels, &mut r.budget);
                let read = read_overflow((message, mode, &mut seen), &bytes, left, !r.ignore_unknown);
                read.map_err(|error| error.unplaced().at(at))?;
            }
            _ => return Ok(seen),
        }
    }
}

/// Reads the next value as one field of `message`, and says whether that has set it.
#[inline(always)]
pub(super) fn read_one<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    field: &Field,
    mode: Mode,
) -> Result<bool> {
    struct One<'r, 'a, I>(I, &'r mut Reader<'a>, Mode, Result<bool>);
    impl<I: Isa> OneField for One<'_, '_, I> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
            let isa = self.0;
            self.3 = call!(isa => apart member::<_, K, T>(&mut *self.1, field, place, self.2));
        }
    }
    let mut v = One(isa, r, mode, Ok(false));
    visit_one(message, field.index, &mut v);
    v.3
}
