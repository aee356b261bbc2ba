//! The interpreter, which reads JSON into any generated type by its [slots](super::slots).
//!
//! Its loop takes the members whose [gaps](crate::json::gaps) are known. Any other goes to [`Members`], which learns it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::bare;
use super::members::{Members, tagged};
use super::read::Reader;
use super::read_kinds::long_text;
use super::read_numbers::quick_number;
use super::slots::{Cursor, Elements, Object, View};
use crate::json::gaps::{END, Known, UNKNOWN};
use crate::simd::Isa;
use crate::typed::describe::{Bare, Field, Form};
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::number::Number;
use crate::typed::visit::{self, Mode};
use crate::{Error, JsonStyle, Result, Str, call, input};

/// A bit for each field and oneof of a message.
#[derive(Default)]
pub struct Seen {
    few: [u64; FEW_SLOTS / 64],
    many: Option<Box<[u64]>>,
}

const FEW_SLOTS: usize = 256;

impl Seen {
    pub fn of(&mut self, slots: usize) -> &mut [u64] {
        match slots {
            ..=FEW_SLOTS => &mut self.few,
            _ => self.many.get_or_insert_with(|| alloc::vec![0; slots.div_ceil(64)].into()),
        }
    }
}

/// Reads the object at the reader's position.
#[inline(always)]
pub fn members<I: Isa>(isa: I, r: &mut Reader<'_>, object: Object<'_>) -> Result<()> {
    object_with::<I, false>(isa, r, object)
}

/// With `INLINES`, the first run is no call. That is for the elements of lists, which are many and mostly small.
#[inline(always)]
fn object_with<I: Isa, const INLINES: bool>(
    isa: I,
    r: &mut Reader<'_>,
    mut object: Object<'_>,
) -> Result<()> {
    if r.reuses {
        object.begin_again();
    }
    if r.levels == 0 {
        return r.descend();
    }
    let (start, mut cursor) = (r.input.position(), Cursor::new(r, object));
    let stop = match const { INLINES && I::INLINES && !cfg!(debug_assertions) } {
        true => Cursor::run(isa, &mut cursor, r),
        false => call!(isa => apart Cursor::run(&mut cursor, &mut *r)),
    };
    match (stop, cursor.seen) {
        (Some(gap), seen) if gap.meaning().index == END && !r.reuses && cursor.object().is_whole(seen) => {
            r.input.seek(r.input.position() + gap.len());
            Ok(())
        }
        _ => call!(isa => apart rest(r, &mut { cursor }, stop, start)),
    }
}

/// Reads the member at which a run has stopped, and so on to the end of the object.
#[inline(always)]
fn rest<'g, I: Isa>(
    isa: I,
    r: &mut Reader<'g>,
    cursor: &mut Cursor<'_, 'g>,
    mut stop: Option<Known<'g>>,
    start: u32,
) -> Result<()> {
    r.levels -= 1;
    let (place, mut rare) = (r.place, Rare { start, state: None });
    loop {
        match stop.map(|gap| (gap, gap.meaning())) {
            Some((gap, meaning)) if meaning.bit & !cursor.seen != 0 => {
                cursor.take(r, gap);
                let at = r.input.position();
                match known(isa, r, cursor.object(), meaning.index)? {
                    Some(true) => cursor.seen |= meaning.bit,
                    is_set => rare.field(r, cursor, meaning.index, is_set.map(|_| at))?,
                }
            }
            Some((gap, meaning)) if meaning.index == END => break cursor.take(r, gap),
            Some((gap, meaning)) if meaning.index == UNKNOWN && r.ignore_unknown => {
                call!(isa => apart unknown(&mut *r, &mut *cursor, gap))?
            }
            None if r.pad() => {}
            _ if rare.member(r, cursor, stop)? => {}
            _ => break,
        }
        stop = cursor.resume(isa, r);
    }
    let seen = cursor.seen;
    if rare.state.is_some() || r.reuses || !cursor.object().is_whole(seen) {
        rare.finish(r, cursor)?;
    }
    r.place = place;
    r.levels += 1;
    Ok(())
}

/// Reads a string, an object or an array after a known gap, and says whether that has set the field. Anything
/// else it leaves.
#[inline(always)]
fn known<I: Isa>(isa: I, r: &mut Reader<'_>, mut object: Object<'_>, index: u32) -> Result<Option<bool>> {
    let (ty, spot) = (object.ty(), object.spot(index));
    if !matches!(r.input.quick_peek(), b'{' | b'[' | b'"') {
        return Ok(None);
    }
    let Some((view, boxed)) = spot.open() else { return Ok(None) };
    let field = &ty.fields[index as usize];
    let read = if r.may_take(boxed.into()) { view.read(isa, r, field) } else { Err(r.too_much_work()) };
    read.map(Some).map_err(|error| error.in_field(field.name))
}

/// Passes over the unknown members that start with `gap`.
#[inline(always)]
fn unknown<'g, I: Isa>(
    isa: I,
    r: &mut Reader<'g>,
    cursor: &mut Cursor<'_, 'g>,
    gap: Known<'g>,
) -> Result<()> {
    let start = r.input.position();
    let skipped = cursor.skip(isa, r, gap);
    r.check_text(isa, start).and(skipped)
}

/// What most objects never need.
struct Rare {
    /// Where the object starts.
    start: u32,
    state: Option<(Seen, Members)>,
}

impl Rare {
    /// Lends `work` all the fields that were given, of which the cursor has only the first.
    #[inline(always)]
    fn with<'v, 'g, R>(
        &mut self,
        cursor: &mut Cursor<'v, 'g>,
        work: impl FnOnce(&mut Cursor<'v, 'g>, &mut [u64], &mut Members) -> R,
    ) -> R {
        let (ty, slots) = (cursor.object().ty(), cursor.object().slots());
        let (seen, members) =
            self.state.get_or_insert_with(|| (Seen::default(), Members::new(ty, self.start)));
        let seen = seen.of(slots);
        seen[0] = cursor.seen;
        let result = work(cursor, seen, members);
        cursor.seen = seen[0];
        result
    }

    /// Reads the value of a field in any form, unless one at `unset_at` was read and has set nothing.
    #[inline(never)]
    fn field(
        &mut self,
        r: &mut Reader<'_>,
        cursor: &mut Cursor<'_, '_>,
        index: u32,
        unset_at: Option<u32>,
    ) -> Result<()> {
        self.with(cursor, |cursor, seen, _| {
            let (field, object) = (&cursor.object().ty().fields[index as usize], &mut cursor.object());
            let read = match unset_at {
                Some(at) => leave_unset(r, object, field, at),
                None => any_field(r, object, field),
            };
            read.and_then(|is_set| note(r, field, is_set, seen)).map_err(|error| error.in_field(field.name))
        })
    }

    /// Reads any member, or else returns false at the end of the object.
    #[inline(never)]
    fn member<'g>(
        &mut self,
        r: &mut Reader<'g>,
        cursor: &mut Cursor<'_, 'g>,
        gap: Option<Known<'g>>,
    ) -> Result<bool> {
        if let Some((gap, index)) = gap.map(|gap| (gap, gap.meaning().index))
            && index != UNKNOWN
            && !self.with(cursor, |_, seen, _| visit::has(seen, index))
        {
            cursor.take(r, gap);
            return self.field(r, cursor, index, None).map(|()| true);
        }
        self.with(cursor, |cursor, seen, members| members.next(r, cursor, seen))
    }

    #[inline(never)]
    fn finish(&mut self, r: &Reader<'_>, cursor: &mut Cursor<'_, '_>) -> Result<()> {
        let start = self.start;
        self.with(cursor, |cursor, seen, members| {
            members.end(r)?;
            let mut object = cursor.object();
            if !object.is_whole(seen[0]) {
                let is_needed = match r.style {
                    JsonStyle::Flatc if object.ty().form == Form::Struct => |_: &Field| true,
                    JsonStyle::Proto => Field::is_demanded,
                    _ => |field: &Field| field.required,
                };
                visit::check_required(object.ty(), seen, start, is_needed)?;
            }
            clear_unseen(r, &mut object, seen);
            Ok(())
        })
    }
}

/// Reads a union, a bare type or a well-known one, and says whether that has set it.
#[inline(always)]
pub fn unusual<I: Isa>(isa: I, r: &mut Reader<'_>, mut object: Object<'_>, field: &Field) -> Result<bool> {
    let ty = object.ty();
    let form = match (ty.form, r.style) {
        (Form::Bare(form), JsonStyle::Plain) => Some(form),
        (Form::Union(_), style) => {
            match style {
                JsonStyle::Flatc => tagged(r, &mut object)?,
                _ => call!(isa => apart members(&mut *r, object.again()))?,
            }
            // NONE is the absence of a union, except in a list.
            return Ok(field.is_repeated() || !object.is_none());
        }
        (Form::Bare(_), _) | (_, JsonStyle::Flatc) => {
            return call!(isa => apart members(r, object)).map(|()| true);
        }
        _ => None,
    };
    let start = r.input.position();
    r.descend()?;
    if r.reuses {
        object.begin_again();
    }
    let read = match form {
        Some(Bare::Collection) if r.input.quick_peek() != b'n' => match object.spot(0).open() {
            Some((view, _)) => view.read(isa, r, &ty.fields[0]).map(drop),
            None => Ok(()),
        },
        Some(form) => bare::read(r, object, form),
        None => object.read_well_known(r),
    };
    read.map_err(|error| error.at(start))?;
    r.levels += 1;
    Ok(true)
}

#[inline(always)]
pub fn text<I: Isa>(isa: I, r: &mut Reader<'_>, set: &mut dyn FnMut(input::Text<'_, '_>)) -> Result<()> {
    let (at, text) = (r.input.position(), r.input.string(isa, &mut r.unescaped)?);
    r.assign(isa, set, text, at)
}

/// Reads the value of a field in any form, and says whether that has set it.
#[inline(never)]
pub fn any_field(r: &mut Reader<'_>, object: &mut Object<'_>, field: &'static Field) -> Result<bool> {
    r.input.peek();
    let (at, spot) = (r.input.position(), object.spot(field.index));
    let is_absent = (r.is_flatc() || !spot.may_hold_null()) && r.input.eat_null();
    let is_set = !is_absent
        && match spot.open() {
            Some((view, boxed)) => r.charge(boxed.into()).and_then(|()| r.read(view, field))?,
            None => object.read_member(r, field)?,
        };
    if is_set { Ok(true) } else { leave_unset(r, object, field, at) }
}

fn leave_unset(r: &Reader<'_>, object: &mut Object<'_>, field: &Field, at: u32) -> Result<bool> {
    object.clear(field.index);
    match r.style {
        JsonStyle::Proto if field.is_demanded() => Err(Error::unset().at(at)),
        JsonStyle::Plain if field.required => Err(Error::unset().at(at)),
        _ => Ok(false),
    }
}

/// Notes a field that was given. flatc passes over a `null` as if its key were not there.
pub fn note(r: &Reader<'_>, field: &Field, is_set: bool, seen: &mut [u64]) -> Result<()> {
    if is_set || !r.is_flatc() {
        visit::insert(seen, field.index);
    }
    if is_set {
        visit::claim_oneof(field, seen).map_err(|error| error.at(r.input.position()))
    } else {
        Ok(())
    }
}

/// Clears the fields and oneofs that still hold an earlier message. One that has an overflow slot began anew.
pub fn clear_unseen(r: &Reader<'_>, object: &mut Object<'_>, seen: &[u64]) {
    if r.reuses && !object.ty().has_overflow {
        (0..object.slots() as u32)
            .filter(|&index| !visit::has(seen, index))
            .for_each(|index| object.clear(index));
    }
}

/// Reads a list of any type.
#[inline(always)]
pub fn elements<I: Isa>(
    isa: I,
    r: &mut Reader<'_>,
    mut list: Elements<'_>,
    field: &'static Field,
) -> Result<()> {
    let (mut count, mut has_spare) = (0, r.reuses);
    let mut goes_on = r.input.element(isa, b'[')?;
    while goes_on {
        let Some(view) = list.element(count, &mut r.budget) else {
            return Err(r.too_much_work());
        };
        let in_element = |error: Error| error.in_element(count);
        match view.into_object() {
            Ok(object) => object_with::<I, true>(isa, r, object).map_err(in_element)?,
            Err(view) => {
                if !other_element(isa, r, view, field).map_err(in_element)? {
                    // What is ignored leaves its element for the next.
                    (has_spare, goes_on) = (true, r.input.next_element(b',')?);
                    continue;
                }
            }
        }
        count += 1;
        goes_on = r.input.element(isa, b',')?;
    }
    if has_spare {
        list.truncate(count);
    }
    Ok(())
}

/// Says whether the value has set the element. Lists of lists are common, and so go the shortest way.
#[inline(always)]
fn other_element<I: Isa>(
    isa: I,
    r: &mut Reader<'_>,
    mut view: View<'_>,
    field: &'static Field,
) -> Result<bool> {
    let start = r.input.position();
    let Some((list, items)) = view.bare_list(r) else { return r.read(view, field) };
    r.descend()?;
    list.read(isa, r, items).map_err(|error| error.at(start))?;
    r.levels += 1;
    Ok(true)
}

/// Reads a list of numbers. They gather on the stack, so that a short list is allocated once, at its size.
#[inline(always)]
pub fn numbers<I: Isa, N: Number>(
    isa: I,
    r: &mut Reader<'_>,
    vec: &mut Vec<N>,
    field: &'static Field,
) -> Result<()> {
    const FEW: usize = 32;
    #[cold]
    fn unusual<N: Number>(r: &mut Reader<'_>, field: &'static Field, position: usize) -> Result<N> {
        let mut number = N::default();
        r.read(View::number(&mut number), field).map_err(|error| error.in_element(position))?;
        Ok(number)
    }
    vec.clear();
    let mut goes_on = r.input.element(isa, b'[')?;
    while goes_on {
        let (mut few, mut input) = (ArrayVec::<N, FEW>::new(), r.input);
        while goes_on && !few.is_full() {
            let number = match quick_number(isa, &mut input) {
                Some(number) => number,
                None => {
                    r.input.seek(input.position());
                    let number = unusual(r, field, vec.len() + few.len())?;
                    input = r.input;
                    number
                }
            };
            few.push(number);
            goes_on = input.element(isa, b',')?;
        }
        r.input.seek(input.position());
        let (mut list, more) =
            (Overwriting::new(vec, Mode::Merge), if goes_on { 2 * FEW } else { few.len() });
        if list.spare() < few.len() && !list.grow(more, |bytes| r.may_take(bytes)) {
            return Err(r.too_much_work());
        }
        vec.extend_from_slice(&few);
    }
    Ok(())
}

#[inline(always)]
pub fn strings<I: Isa>(isa: I, r: &mut Reader<'_>, vec: &mut Vec<Str>, field: &'static Field) -> Result<()> {
    let (mut list, mut input) = (Overwriting::new(vec, Mode::Reuse), r.input);
    let mut goes_on = input.element(isa, b'[')?;
    while goes_on {
        if list.spare() == 0
            && !list.grow(const { first_capacity(size_of::<Str>()) }, |bytes| r.may_take(bytes))
        {
            return Err(r.limits.too_much_work().at(input.position()));
        }
        let (position, (string, _)) = (list.count(), list.next());
        if let Some(text) = input.quick_short_text(isa) {
            string.assign(text);
        } else {
            r.input.seek(input.position());
            if !call!(isa => apart long_text(&mut r.input, &mut *string)) {
                r.read(View::text(string), field).map_err(|error| error.in_element(position))?;
            }
            input = r.input;
        }
        goes_on = input.element(isa, b',')?;
    }
    list.close();
    r.input.seek(input.position());
    Ok(())
}

/// The text does not say how many elements there are.
pub const fn first_capacity(size: usize) -> usize {
    match size {
        ..=8 => 16,
        9..=256 => 4,
        _ => 1,
    }
}
