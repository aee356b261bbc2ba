//! The state of the JSON reader, and what it asks of each kind.

use alloc::vec::{IntoIter, Vec};
use core::mem::MaybeUninit;

use super::any::{AnyType, AnyTypes};
use super::members::UnionTag;
use super::slots::{LeafType, Object, View};
use crate::json::Skipper;
use crate::json::gaps::{self, Gaps};
use crate::simd::{Baseline, Cpu, Isa};
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::kinds::{Reset, Value};
use crate::typed::visit::{Message, Mode, Place};
use crate::window::{PADDING, Window};
use crate::{Ends, Error, JsonStyle, Limits, Options, Result, call, dispatch, json, output};

/// A copy with padding lets the last bytes take the quick paths too. A short text is copied at once.
const COPIED_AT_ONCE: usize = 512;
/// One up to this size is copied when its end is near. It is then in the cache, and the copy waits for nothing.
const COPIED_LATE: usize = 16 << 10;

/// Where the copy is made.
type Room = ([MaybeUninit<u8>; 2048 + PADDING], Vec<u8>);

pub struct Reader<'a> {
    /// Its text is not known to be UTF-8: each string is checked as it is read.
    pub(super) input: json::Reader<'a>,
    room: Option<&'a mut Room>,
    pub(super) skipper: Skipper<'a>,
    /// That of the value that comes next.
    pub(super) place: gaps::Place<'a>,
    cpu: Cpu,
    pub(super) style: JsonStyle,
    pub(super) ignore_unknown: bool,
    /// Whether a value may hold an earlier message, of which only the allocations are to be kept.
    pub(super) reuses: bool,
    /// Its style and whether it reuses, on which it depends what a gap stands for.
    pub(super) way: u8,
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
    /// The bytes that making a value allocates.
    const BOXED: u32 = 0;
    /// For an enum.
    const NAMES: Option<&'static json::Names> = None;
    const LEAF: LeafType<T> = LeafType::NONE;

    fn view(value: &mut T) -> View<'_>;

    /// Makes a value if there is none.
    fn fill(place: &mut impl Place<T>);

    /// Returns whether it has set the member, which an unknown value that is ignored does not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_member(r: &mut Reader<'_>, place: &mut impl Place<T>, field: &'static Field) -> Result<bool> {
        if Self::BOXED > 0 {
            r.charge(Self::BOXED.into())?;
        }
        Self::fill(place);
        place.get().map_or(Ok(false), |value| r.read(Self::view(value), field))
    }
}

#[inline(always)]
pub(crate) fn read_root<M: Message>(
    message: &mut M,
    text: &[u8],
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let any_types = const { &M::ANY_TYPES };
    root(Object::new(message), text, (mode == Mode::Reuse, any_types), options)
}

fn root(
    object: Object<'_>,
    text: &[u8],
    (reuses, &any_types): (bool, &&'static [AnyType]),
    options: &Options,
) -> Result<()> {
    let ty = object.ty();
    let (limits, style) = (&options.limits, options.json_style.unwrap_or(ty.style));
    let (len, mut room): (_, Room) =
        (limits.check_size(text.len())?, ([const { MaybeUninit::uninit() }; _], Vec::new()));
    let (buffer, room) = match text.len() {
        ..=COPIED_AT_ONCE => (output::pad(text, &mut room.0, &mut room.1), None),
        len => (text, Some(&mut room).filter(|_| len <= COPIED_LATE)),
    };
    let gaps = Gaps::get(text.len());
    let mut r = Reader {
        input: json::Reader::unchecked(buffer, len, style == JsonStyle::Flatc)
            .exact(ty.is_exact && style == JsonStyle::Plain),
        room,
        skipper: Skipper { gaps: &gaps, limits },
        place: gaps.root(),
        cpu: options.chosen_cpu(),
        style,
        ignore_unknown: options.ignore_unknown,
        reuses,
        way: 2 * style as u8 + u8::from(reuses),
        limits,
        levels: limits.levels(),
        budget: limits.budget(len),
        any_types: [options.any_types, any_types],
        unescaped: Vec::new(),
        tags: None,
        ends: Ends::default(),
        any_at: u32::MAX,
        ignored_at: 0,
    };
    r.input.peek();
    let read = dispatch!(padded r.cpu, |isa| object.read(isa, &mut r));
    read.and_then(|()| r.input.end()).map_err(|error| error.in_text(text))
}

impl<'a> Reader<'a> {
    /// A reader for `text`, a copy of parts of this one's. It takes over the budget, less the copy.
    pub(super) fn over<'t>(&mut self, text: &'t [u8]) -> Result<Reader<'t>>
    where
        'a: 't,
    {
        self.charge(text.len() as u64)?;
        let (input, unescaped, ends) = (self.input.over(text), Vec::new(), Ends::default());
        Ok(Reader {
            input,
            room: None,
            unescaped,
            tags: None,
            ends,
            any_at: u32::MAX,
            ignored_at: 0,
            ..*self
        })
    }

    /// Goes on in a copy with padding, if the end is near and that pays. Says whether it does.
    #[inline]
    pub(super) fn pad(&mut self) -> bool {
        let is_near = self.input.buffer().len() - self.input.position() as usize <= 2 * PADDING;
        let Some((stack, heap)) = self.room.take_if(|_| is_near) else { return false };
        self.input = self.input.moved_to(output::pad(self.input.buffer(), stack, heap));
        true
    }

    /// Reads the next value, and says whether that has set it.
    #[inline(never)]
    pub(super) fn read(&mut self, view: View<'_>, field: &'static Field) -> Result<bool> {
        #[inline(always)]
        fn read_view<I: Isa>(
            isa: I,
            r: &mut Reader<'_>,
            view: View<'_>,
            field: &'static Field,
        ) -> Result<bool> {
            view.read(isa, r, field)
        }
        self.pad();
        self.input.peek();
        dispatch!(padded self.cpu, |isa| call!(isa => read_view(self, view, field)))
    }

    /// Reads the next value into a message that has its default.
    #[inline(always)]
    pub(super) fn read_fresh(&mut self, message: &mut impl Message) -> Result<()> {
        self.read(View::message(message), ELEMENT).map(drop)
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
        if self.may_take(bytes) { Ok(()) } else { Err(self.too_much_work()) }
    }

    #[cold]
    pub(super) fn too_much_work(&self) -> Error {
        self.limits.too_much_work().at(self.input.position())
    }

    /// Passes over one value.
    pub(super) fn skip(&mut self) -> Result<()> {
        #[inline(always)]
        fn skip<I: Isa>(isa: I, r: &mut Reader<'_>, start: u32) -> Result<()> {
            let brackets = r.brackets();
            r.skipper.skip(isa, &mut r.input, r.place, brackets)?;
            r.check_text(isa, start)
        }
        let start = self.input.position();
        dispatch!(padded self.cpu, |isa| call!(isa => skip(self, start)))
    }

    /// Passes over a value that is read afterwards.
    pub(super) fn skip_for_now(&mut self) -> Result<()> {
        let start = self.input.position();
        let is_new = self.input.skip_for_now(self.brackets(), self.limits, &mut self.ends)?;
        if is_new { self.check_text_since(start) } else { Ok(()) }
    }

    /// How deep brackets may nest here. A level of messages may take an array and an object.
    #[inline(always)]
    pub(super) fn brackets(&self) -> u32 {
        self.levels.saturating_add(1).saturating_mul(2)
    }

    pub(super) fn check_text_since(&self, start: u32) -> Result<()> {
        self.check_text(Baseline, start)
    }

    #[inline(always)]
    pub(super) fn check_text<I: Isa>(&self, isa: I, start: u32) -> Result<()> {
        let text = Window::new(self.input.buffer(), start..self.input.position());
        if text.is_utf8(isa) { Ok(()) } else { Err(Error::not_utf8(start, text.bytes())) }
    }

    /// For something that the schema lacks.
    pub(super) fn unknown(&self, error: impl FnOnce() -> Error) -> Result<()> {
        if self.ignore_unknown { Ok(()) } else { Err(error()) }
    }
}
