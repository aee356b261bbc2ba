//! The state of the JSON reader, and what it asks of each kind.

use alloc::vec::{IntoIter, Vec};
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

use super::any::{AnyType, AnyTypes};
use super::hex;
use super::read_lists::{general_list, take};
use super::slots::{LeafType, Object, ValueRef};
use crate::internal::json;
use crate::internal::json::walk::{Gaps, Room, Walk};
use crate::internal::mem::output;
use crate::internal::rules::json::unions::UnionTag;
use crate::internal::simd::{Cpu, Isa};
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::kinds::{Reset, Value};
use crate::typed::number::Enum;
use crate::typed::visit::{Message, Mode, Place};
use crate::{Error, JsonStyle, Options, Result, call, dispatch};

/// A copy with padding lets the last bytes take the quick paths too. A short text is copied at once.
const COPIED_AT_ONCE: usize = 512;
/// A text of up to this size is copied when its end is near. By then it is in the cache, so the copy is quick.
const COPIED_LATE: usize = 16 << 10;

pub struct Reader<'a> {
    /// Its text is not known to be UTF-8: each string is checked as it is read.
    pub(super) walk: Walk<'a>,
    pub(super) cpu: Cpu,
    pub(super) style: JsonStyle,
    /// Whether a value may hold an earlier message, of which only the allocations are to be kept.
    pub(super) reuses: bool,
    /// The style and `reuses` as one number. The meaning of a gap depends on both, so this is part of its owner.
    pub(super) way: u8,
    /// The bytes that may still be allocated.
    pub(super) budget: u64,
    pub(super) any_types: AnyTypes,
    /// The enums of the root's schema.
    pub(super) enums: &'static [&'static Enum],
    /// The names of the option `hex`.
    pub(super) hex: &'static [&'static str],
    /// The map whose values are being read, if those are bytes.
    pub(super) bytes_map: Option<&'static Field>,
    /// For the content of a string that has escapes.
    pub(super) unescaped: Vec<u8>,
    /// In the `flatc` style, the tags of the unions whose values come next.
    pub(super) tags: Option<IntoIter<UnionTag>>,
    /// The start of the innermost message that is stored as bytes: the content of an `Any`, or a nested FlatBuffer.
    pub(super) inner_root_at: u32,
    /// The position of the latest enum value that was unknown and ignored.
    pub(super) ignored_at: u32,
}

impl<'a> Deref for Reader<'a> {
    type Target = Walk<'a>;

    #[inline(always)]
    fn deref(&self) -> &Walk<'a> {
        &self.walk
    }
}

impl<'a> DerefMut for Reader<'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }
}

pub trait Read<T>: Value<T> + Reset<T> + Sized {
    const IS_MESSAGE: bool = false;
    /// Whether [`Read::read_all`] is a loop of its own.
    const HAS_LOOP: bool = false;
    /// In the styles other than `flatc`, `null` is a value of this kind and not its absence.
    const HOLDS_NULL: bool = false;
    /// The bytes that making a value allocates.
    const BOXED: u32 = 0;
    /// For an enum.
    const NAMES: Option<&'static json::QuotedNames> = None;
    const LEAF: LeafType<T> = LeafType::NONE;

    fn value_ref(value: &mut T) -> ValueRef<'_>;

    /// Makes a value if there is none.
    fn fill(place: &mut impl Place<T>);

    /// Reads a list of these.
    #[inline(always)]
    fn read_all<I: Isa>(_: I, r: &mut Reader<'_>, vec: &mut Vec<T>, field: &'static Field) -> Result<()>
    where
        T: Default + 'static,
    {
        general_list::<Self, T>(r, vec, field)
    }

    /// Reads a value, with no call if it is a list of numbers.
    #[inline(always)]
    fn read_inline<I: Isa>(_: I, r: &mut Reader<'_>, value: &mut T, field: &'static Field) -> Result<()> {
        r.read(Self::value_ref(value), field).map(drop)
    }

    /// Returns whether it has set the member, which an unknown value that is ignored does not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_member(r: &mut Reader<'_>, place: &mut impl Place<T>, field: &'static Field) -> Result<bool> {
        if Self::BOXED > 0 {
            r.charge(Self::BOXED.into())?;
        }
        Self::fill(place);
        place.get().map_or(Ok(false), |value| r.read(Self::value_ref(value), field))
    }
}

#[inline(always)]
pub(crate) fn read_root<M: Message>(
    message: &mut M,
    text: &[u8],
    mode: Mode,
    options: &Options,
) -> Result<()> {
    hex::check_names(options, M::HEX_NAMES)?;
    let schema = const { &Names { any_types: M::ANY_TYPES, enums: M::ENUMS } };
    root(Object::new(message), text, (mode == Mode::Reuse, schema), options)
}

/// The types that a text may name, beside those of its fields.
pub(super) struct Names {
    pub any_types: &'static [AnyType],
    pub enums: &'static [&'static Enum],
}

fn root(object: Object<'_>, text: &[u8], (reuses, schema): (bool, &Names), options: &Options) -> Result<()> {
    let ty = object.ty();
    with_reader(
        text,
        (options.json_style.unwrap_or(ty.style), ty.is_exact),
        (reuses, schema),
        options,
        #[inline(always)]
        |r| dispatch!(padded r.cpu, |isa| object.read(isa, r)),
    )
}

/// Lets `read` read the one value in `text`.
#[inline(always)]
pub(super) fn with_reader<T>(
    text: &[u8],
    (style, is_exact): (JsonStyle, bool),
    (reuses, schema): (bool, &Names),
    options: &Options,
    read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
) -> Result<T> {
    let limits = &options.limits;
    let (len, mut room): (_, Room) =
        (limits.check_size(text.len())?, ([const { MaybeUninit::uninit() }; _], Vec::new()));
    let (buffer, room) = match text.len() {
        ..=COPIED_AT_ONCE => (output::pad(text, &mut room.0, &mut room.1), None),
        len => (text, Some(&mut room).filter(|_| len <= COPIED_LATE)),
    };
    let gaps = Gaps::get(text.len());
    let input = json::Reader::unchecked(buffer, len, style == JsonStyle::Flatc)
        .plain(style == JsonStyle::Plain, is_exact);
    let mut r = Reader {
        walk: Walk::new(input, &gaps, limits, limits.levels(), options.ignore_unknown),
        cpu: options.chosen_cpu(),
        style,
        reuses,
        way: 2 * style as u8 + u8::from(reuses),
        budget: limits.budget(len),
        any_types: [options.any_types, schema.any_types],
        enums: schema.enums,
        hex: options.hex,
        bytes_map: None,
        unescaped: Vec::new(),
        tags: None,
        inner_root_at: u32::MAX,
        ignored_at: 0,
    };
    r.room = room;
    r.input.peek();
    read(&mut r).and_then(|value| r.input.end().map(|()| value)).map_err(|error| error.in_text(text))
}

impl<'a> Reader<'a> {
    /// A reader for `text`, a copy of parts of this one's. It takes over the budget, less the copy.
    pub(super) fn over<'t>(&mut self, text: &'t [u8]) -> Result<Reader<'t>>
    where
        'a: 't,
    {
        self.charge(text.len() as u64)?;
        let (walk, unescaped) = (Walk::over(self, text), Vec::new());
        Ok(Reader { walk, unescaped, tags: None, inner_root_at: u32::MAX, ignored_at: 0, ..*self })
    }

    /// Reads the next value, and says whether that has set it.
    #[inline(never)]
    pub(super) fn read(&mut self, value_ref: ValueRef<'_>, field: &'static Field) -> Result<bool> {
        self.pad();
        self.input.peek();
        dispatch!(padded self.cpu, |isa| call!(isa => ValueRef::read(value_ref, self, field)))
    }

    /// Reads the next value into a message that has its default.
    #[inline(always)]
    pub(super) fn read_fresh(&mut self, message: &mut impl Message) -> Result<()> {
        self.read(ValueRef::message(message), ELEMENT).map(drop)
    }

    /// As [`Reader::read_fresh`], for a message that is stored as bytes. It may have the keys that a root may have.
    #[inline(always)]
    pub(super) fn read_inner_root(&mut self, message: &mut impl Message) -> Result<()> {
        let outer = core::mem::replace(&mut self.inner_root_at, self.walk.input.position());
        self.read_fresh(message)?;
        self.inner_root_at = outer;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_flatc(&self) -> bool {
        self.style == JsonStyle::Flatc
    }

    #[inline(always)]
    pub(super) fn may_take(&mut self, bytes: u64) -> bool {
        take(&mut self.budget, bytes)
    }

    #[inline(always)]
    pub(super) fn charge(&mut self, bytes: u64) -> Result<()> {
        if self.may_take(bytes) { Ok(()) } else { Err(self.too_much_work()) }
    }

    #[cold]
    pub(super) fn too_much_work(&self) -> Error {
        self.limits.too_much_work().at(self.input.position())
    }

    /// Passes over one value.
    pub(super) fn skip(&mut self) -> Result<()> {
        dispatch!(padded self.cpu, |isa| self.walk.skip(isa))
    }
}
