//! The inner loop of the reader, which finds a field's offset and op in its gap.

use core::marker::PhantomData;

use super::ops::{Held, Op, quick};
use super::{Erased, Object, QUICK_FIELDS};
use crate::json::gaps::{Known, Meaning, Owner, Trail};
use crate::simd::Isa;
use crate::typed::json::read::Reader;
use crate::typed::json::read_kinds::long_text;
use crate::window::PADDING;
use crate::{Result, call, json};

/// How far an object has got.
///
/// Invariant: the trail's owner is the object's table. No other code has such a trail, so the op and the offset of
/// each gap that it finds are those that [`Cursor::learn`] took from that table.
pub struct Cursor<'v, 'g> {
    object: Object<'v>,
    trail: Trail<'g>,
    /// The first word of the fields that were given.
    pub seen: u64,
}

impl<'v, 'g> Cursor<'v, 'g> {
    #[inline(always)]
    pub fn new(r: &Reader<'g>, object: Object<'v>) -> Self {
        let owner = Owner::described_by(object.table, r.way);
        Self { object, trail: Trail::new(owner, r.place), seen: 0 }
    }

    #[inline(always)]
    pub fn object(&mut self) -> Object<'_> {
        self.object.again()
    }

    /// What comes before the next member.
    pub fn separator(&self) -> u8 {
        self.trail.separator()
    }

    /// Goes past `gap`.
    #[inline(always)]
    pub fn take(&mut self, r: &mut Reader<'g>, gap: Known<'g>) {
        gap.take(&mut r.input, &mut self.trail);
        r.place = gap.place();
    }

    /// Goes past the unknown members that start with `gap`.
    #[inline(always)]
    pub fn skip<I: Isa>(&mut self, isa: I, r: &mut Reader<'g>, gap: Known<'g>) -> Result<()> {
        let brackets = r.brackets();
        r.skipper.members(isa, &mut r.input, (&mut self.trail, gap), brackets)
    }

    /// Notes a gap that is not to be learnt.
    pub fn pass(&mut self, r: &Reader<'g>) {
        r.skipper.gaps.pass(&mut self.trail);
    }

    /// Notes that the gap from `start`, which has just been read, stands for `index`.
    pub fn learn(&mut self, r: &mut Reader<'g>, start: u32, index: u32) {
        let (table, mut meaning) = (self.object.table, Meaning::new(index));
        if index < QUICK_FIELDS {
            let (field, slot) = (&table.ty.fields[index as usize], &table.slots[index as usize]);
            let op = match slot.op {
                Op::LIST if r.reuses => Op::NONE,
                _ if field.hash.is_some() && r.is_flatc() => Op::NONE,
                op => op,
            };
            // flatc passes over a `null` as if its key were not there.
            let is_nullable = !(field.required || r.reuses || r.is_flatc())
                && slot.shape.is_some_and(|shape| !shape.holds_null);
            let names = slot.shape.and_then(|shape| shape.names);
            meaning = Meaning { index, names, offset: slot.offset, bit: 1 << index, op: op.0, is_nullable };
        }
        r.place = r.skipper.gaps.learn(&r.input, start, &mut self.trail, meaning);
    }

    /// As [`Cursor::run`]. A gap before which a run is likely to stop at once is found without one.
    #[inline(always)]
    pub fn resume<I: Isa>(&mut self, isa: I, r: &mut Reader<'g>) -> Option<Known<'g>> {
        if let Some(ahead) = r.input.ahead()
            && let Some(gap) = self.trail.likeliest(isa, ahead, |meaning| meaning.op == Op::NONE.0)
        {
            return Some(gap);
        }
        call!(isa => apart Self::run(self, r))
    }

    /// Reads members as long as their gaps are known and their values are numbers or strings in the usual form.
    /// Returns the gap that it has stopped before, if that is known.
    #[inline(always)]
    pub fn run<I: Isa>(isa: I, this: &mut Self, r: &mut Reader<'g>) -> Option<Known<'g>> {
        let text = r.input.buffer();
        let (mut at, last) = (r.input.position() as usize, text.len().checked_sub(PADDING)?);
        // SAFETY: it is called only for positions up to `last`.
        let ahead = |at: usize| unsafe { &*text.as_ptr().add(at).cast::<[u8; PADDING]>() };
        let (mut trail, mut seen) = (this.trail, this.seen);
        let stop = loop {
            if at > last {
                break None;
            }
            let Some(gap) = r.skipper.gaps.next(isa, ahead(at), trail) else { break None };
            let (meaning, start) = (gap.meaning(), at + gap.len() as usize);
            if meaning.bit & !seen == 0 {
                break Some(gap);
            }
            if start > last {
                break None;
            }
            let mut input = json::Reader::within(ahead(start), r.input.exact);
            // SAFETY: by the invariant, the offset is that of a field.
            let mut value =
                Erased(unsafe { this.object.message.0.add(meaning.offset as usize) }, PhantomData);
            let op = Op(meaning.op);
            // SAFETY: the op is for that field.
            let read = unsafe { quick(isa, (op, value.again()), &mut input, &meaning.names) };
            at = if read.is_some() || meaning.is_nullable && input.quick_null() {
                start + input.position() as usize
            } else if op.has(Op::STR) && input.quick_peek() == b'"' {
                r.input.seek(start as u32);
                // SAFETY: as above.
                let string = unsafe { Held::new(op, value) }.open();
                if !call!(isa => apart long_text(&mut r.input, string)) {
                    break Some(gap);
                }
                r.input.position() as usize
            } else {
                break Some(gap);
            };
            (trail, seen) = (gap.after(trail), seen | meaning.bit);
        };
        r.input.seek(at as u32);
        (this.trail, this.seen) = (trail, seen);
        stop
    }
}
