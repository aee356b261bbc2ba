//! The loop over the members of an object.
//!
//! [`run`] takes those whose [gaps](super::gaps) are known. Any other goes to [`member`], which learns it.

use alloc::vec::Vec;
use core::ops::DerefMut;

use super::Walk;
use super::gaps::{END, Known, Meaning, Owner, Trail, UNKNOWN};
use super::seen::Seen;
use crate::internal::json::Reader;
use crate::internal::mem::bits::{has, insert};
use crate::internal::mem::window::chunk;
use crate::internal::rules::json::keys::given_twice;
use crate::internal::simd::{Baseline, Isa};
use crate::{Result, call};

/// A key that has been read, and where it starts.
pub type Key<'k> = (&'k [u8], u32);

/// Where the members of an object go, for a reader `R`.
///
/// A [`Meaning`] that it is given is one that [`Fields::find`] has returned under the same [`Fields::owner`]. Those
/// with a bit go to [`Fields::quick`] and [`Fields::field`]. `seen` has a bit for each field that was given.
pub trait Fields<R> {
    /// The state for an object that the inner loop cannot read on its own.
    type Notes: Default;

    fn owner(&self, r: &R) -> Owner;

    /// How many bits `seen` needs.
    fn bits(&self) -> usize;

    fn find(&self, r: &R, key: &[u8]) -> Option<Meaning>;

    /// A function that takes a value from the input if it has its usual form, and otherwise takes nothing.
    fn quick<I: Isa>(&mut self, isa: I) -> impl FnMut(&R, &Meaning, &mut Reader<'_>) -> bool;

    /// Reads a value in any form, and says whether that has set the field.
    fn field<I: Isa>(&mut self, isa: I, r: &mut R, meaning: &Meaning) -> Result<bool>;

    /// The same for any field, with or without a bit.
    fn general_field(
        &mut self,
        r: &mut R,
        index: u32,
        seen: &mut [u64],
        notes: &mut Self::Notes,
    ) -> Result<bool>;

    /// Reads the value of a key that is no field's, if that key has a meaning of its own.
    fn special(&mut self, _: &mut R, _: Key<'_>, _seen: &mut [u64], _: &mut Self::Notes) -> Result<bool> {
        Ok(false)
    }

    /// Reads all the fields from a value that is not an object, if the type allows that, and says whether it did.
    fn other_form(&mut self, _: &mut R, _seen: &mut [u64], _: &mut Self::Notes) -> Result<bool> {
        Ok(false)
    }

    /// Fails unless this unknown key is expected, in the object at `start`. It is not asked if all are ignored.
    fn check_unknown(&self, r: &R, key: Key<'_>, start: u32) -> Result<()>;

    /// Whether it passes over every unknown key, even if the reader does not ignore them.
    #[inline(always)]
    fn ignores_unknown(&self) -> bool {
        false
    }

    /// The name of the field at `index`, for the path of an error.
    fn field_name<'r>(&self, r: &'r R, index: u32) -> &'r str;

    /// For an object that is passed over, how deep brackets may nest in its values.
    #[inline(always)]
    fn skipped(&self) -> Option<u32> {
        None
    }

    /// Whether [`Fields::end`] can be skipped for an object without notes, judging by the first word of `seen`.
    fn is_done(&self, r: &R, seen: u64) -> bool;

    /// Checks and completes the object at `start`.
    fn end(&mut self, r: &mut R, start: u32, seen: &[u64], notes: Self::Notes) -> Result<()>;
}

/// How far an object has got.
struct Progress<'a> {
    trail: Trail<'a>,
    /// The first 64 bits of the set of fields that were given.
    seen: u64,
    stop: Stop<'a>,
}

/// Where a run has stopped.
#[derive(Clone, Copy)]
enum Stop<'a> {
    /// After the object.
    End,
    /// Before a gap that ends at this position.
    Known(Known<'a>, u32),
    Unknown,
}

/// Reads the object at the reader's position.
#[inline(always)]
pub fn object<'a, I: Isa, R: DerefMut<Target = Walk<'a>>>(
    isa: I,
    r: &mut R,
    fields: impl Fields<R>,
) -> Result<()> {
    read::<I, R, false>(isa, r, fields)
}

/// As [`object`], with its loop inlined. That is for the elements of arrays, which are many and mostly small.
#[inline(always)]
pub fn object_inline<'a, I: Isa, R: DerefMut<Target = Walk<'a>>>(
    isa: I,
    r: &mut R,
    fields: impl Fields<R>,
) -> Result<()> {
    read::<I, R, true>(isa, r, fields)
}

/// `INLINE` is a constant so that this does not seem to call itself. It could then not be inlined, and would not be
/// compiled for the instruction set.
#[inline(always)]
fn read<'a, I: Isa, R: DerefMut<Target = Walk<'a>>, const INLINE: bool>(
    isa: I,
    r: &mut R,
    mut fields: impl Fields<R>,
) -> Result<()> {
    let (start, place) = (r.input.at, r.place);
    let mut progress = Progress { trail: Trail::new(fields.owner(r), place), seen: 0, stop: Stop::Unknown };
    if const { INLINE && I::INLINES && !cfg!(debug_assertions) } {
        run(isa, r, &mut fields, &mut progress)?
    } else {
        run_apart(isa, r, &mut fields, &mut progress)?
    }
    if !(matches!(progress.stop, Stop::End) && fields.is_done(r, progress.seen)) {
        crate::unlikely();
        rest(isa, r, &mut { fields }, &mut { progress }, start)?;
    }
    r.place = place;
    Ok(())
}

#[inline(always)]
fn run_apart<'a, I: Isa, R: DerefMut<Target = Walk<'a>>>(
    isa: I,
    r: &mut R,
    fields: &mut impl Fields<R>,
    progress: &mut Progress<'a>,
) -> Result<()> {
    call!(isa => apart run(r, fields, progress))
}

/// Reads members as long as their gaps are known, and their fields have bits that are new.
#[inline(always)]
fn run<'a, I: Isa, R: DerefMut<Target = Walk<'a>>>(
    isa: I,
    r: &mut R,
    fields: &mut impl Fields<R>,
    progress: &mut Progress<'a>,
) -> Result<()> {
    let (mut trail, mut seen) = (progress.trail, progress.seen);
    let (skipped, mut at) = (fields.skipped(), r.input.at);
    let skips = skipped.is_some() | r.ignore_unknown | fields.ignores_unknown();
    progress.stop = 'members: loop {
        let (text, mut quick) = (r.input.buffer, fields.quick(isa));
        let (gap, start) = loop {
            let Some(ahead) = chunk(text, at) else { break 'members Stop::Unknown };
            let (gap, start) = match trail.guess(isa, ahead) {
                Some(gap) => (gap, at + gap.len()),
                None => {
                    r.input.at = at;
                    let Some(found) = r.gaps.search(isa, &r.input, trail) else {
                        break 'members Stop::Unknown;
                    };
                    found
                }
            };
            let (meaning, mut input) = (gap.meaning(), Reader { buffer: text, at: start, ..r.input });
            let is_taken = if meaning.bit & !seen != 0 {
                // After this bounds check, the compiler can drop those of the quick methods.
                input.ahead().is_some() && quick(r, meaning, &mut input)
            } else if meaning.index == END {
                at = start;
                break 'members Stop::End;
            } else if meaning.index == UNKNOWN && skips {
                input.quick_skip(isa)
            } else {
                break 'members Stop::Known(gap, start);
            };
            if !is_taken {
                break (gap, start);
            }
            (trail, seen, at) = (gap.after(trail), seen | meaning.bit, input.at);
        };
        drop(quick);
        (r.input.at, r.place) = (start, gap.place());
        if gap.meaning().index == UNKNOWN {
            r.skip_within(isa, skipped)?;
        } else if counts_as_given(fields.field(isa, r, gap.meaning())?, r) {
            seen |= gap.meaning().bit;
        }
        (trail, at) = (gap.after(trail), r.input.at);
    };
    (r.input.at, progress.trail, progress.seen) = (at, trail, seen);
    Ok(())
}

/// flatc passes over a `null` as if its key were not there.
#[inline(always)]
fn counts_as_given(is_set: bool, walk: &Walk<'_>) -> bool {
    is_set || !walk.input.relaxed
}

/// Reads the member at which a run has stopped, and so on to the end of the object at `start`.
#[inline(never)]
fn rest<'a, I: Isa, R: DerefMut<Target = Walk<'a>>, F: Fields<R>>(
    isa: I,
    r: &mut R,
    fields: &mut F,
    progress: &mut Progress<'a>,
    start: u32,
) -> Result<()> {
    if matches!(progress.stop, Stop::Unknown) && r.pad() {
        run_apart(isa, r, fields, progress)?;
        if matches!(progress.stop, Stop::End) && fields.is_done(r, progress.seen) {
            return Ok(());
        }
    }
    let (mut seen, mut notes) = (Seen::new(fields.bits()), F::Notes::default());
    let seen = seen.words();
    loop {
        seen[0] = progress.seen;
        match member(r, fields, progress, start, seen, &mut notes)? {
            Found::End => return fields.end(r, start, seen, notes),
            Found::UnknownKey => r.skip_within(isa, fields.skipped())?,
            Found::Member => {}
        }
        progress.seen = seen[0];
        r.pad();
        run_apart(isa, r, fields, progress)?;
    }
}

enum Found {
    Member,
    /// Its value comes next.
    UnknownKey,
    End,
}

/// Reads whatever comes next in an object, and learns its gap.
#[inline(never)]
fn member<'a, R: DerefMut<Target = Walk<'a>>, F: Fields<R>>(
    r: &mut R,
    fields: &mut F,
    Progress { trail, stop, .. }: &mut Progress<'a>,
    start: u32,
    seen: &mut [u64],
    notes: &mut F::Notes,
) -> Result<Found> {
    let (from, gaps) = (r.input.at, r.gaps);
    let (index, at) = match *stop {
        Stop::End => return Ok(Found::End),
        Stop::Known(gap, end) if gap.meaning().index != UNKNOWN && !has(seen, gap.meaning().index) => {
            (*trail, r.input.at, r.place) = (gap.after(*trail), end, gap.place());
            (gap.meaning().index, from)
        }
        _ if trail.separator() == b'{' && fields.other_form(r, seen, notes)? => return Ok(Found::End),
        _ if !r.input.next_member(trail.separator())? => {
            gaps.learn(&r.input, from, trail, Meaning::rare(END));
            return Ok(Found::End);
        }
        _ => {
            let (at, mut unescaped) = (r.input.at, Vec::new());
            let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer, &unescaped).bytes();
            let Some(meaning) = fields.find(r, key) else {
                r.input.check_text_since(at)?;
                if fields.special(r, (key, at), seen, notes)? {
                    gaps.pass(trail);
                    return Ok(Found::Member);
                }
                r.place = gaps.learn(&r.input, from, trail, Meaning::rare(UNKNOWN));
                if !r.ignore_unknown && !fields.ignores_unknown() {
                    fields.check_unknown(r, (key, at), start)?;
                }
                return Ok(Found::UnknownKey);
            };
            r.place = gaps.learn(&r.input, from, trail, meaning);
            (meaning.index, at)
        }
    };
    if !counts_as_given(false, r) && r.input.eat_null() {
        return Ok(Found::Member);
    }
    if has(seen, index) {
        return Err(given_twice().at(at).in_field(fields.field_name(r, index)));
    }
    if counts_as_given(fields.general_field(r, index, seen, notes)?, r) {
        insert(seen, index);
    }
    Ok(Found::Member)
}
