//! Passes over values that the schema lacks. Their gaps are learnt too, so this is as fast as reading.

use alloc::vec::Vec;

use super::Reader;
use super::gaps::{END, Gaps, Known, Meaning, Owner, Place, Trail, UNKNOWN};
use crate::simd::{Baseline, Isa};
use crate::{Limits, Result, call};

/// What passing over a value needs.
#[derive(Clone, Copy)]
pub struct Skipper<'g> {
    pub gaps: &'g Gaps,
    pub limits: &'g Limits,
}

impl<'g> Skipper<'g> {
    /// As [`Reader::skip_value`].
    #[inline(always)]
    pub fn skip<I: Isa>(&self, isa: I, input: &mut Reader<'_>, place: Place<'g>, levels: u32) -> Result<()> {
        let skipped = match input.quick_peek() {
            b'"' => input.quick_skip_string(isa),
            b't' | b'f' => input.quick_bool().map(drop),
            b'n' => input.quick_null().then_some(()),
            b'{' | b'[' => None,
            _ => input.quick_number(isa),
        };
        if skipped.is_none() {
            let mut rest = *input;
            call!(isa => apart Self::other(self, &mut rest, place, levels))?;
            input.at = rest.at;
        }
        Ok(())
    }

    /// Passes over the unknown members that start with `gap`, as far as their gaps are known. After an error,
    /// `from` is at the end of the last good one.
    #[inline(always)]
    pub fn members<I: Isa>(
        &self,
        isa: I,
        from: &mut Reader<'_>,
        (trail, mut gap): (&mut Trail<'g>, Known<'g>),
        levels: u32,
    ) -> Result<()> {
        let mut input = *from;
        loop {
            gap.take(&mut input, trail);
            self.skip(isa, &mut input, gap.place(), levels)?;
            from.at = input.at;
            let Some(ahead) = input.ahead() else { break };
            match self.gaps.next(isa, ahead, *trail) {
                Some(next) if next.meaning().index == UNKNOWN => gap = next,
                _ => break,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn other<I: Isa>(
        isa: I,
        this: &Self,
        from: &mut Reader<'_>,
        mut place: Place<'g>,
        levels: u32,
    ) -> Result<()> {
        let is_object = match from.peek() {
            open @ (b'{' | b'[') if levels > 0 => open == b'{',
            _ => return from.skip_value(levels, this.limits),
        };
        let (mut input, mut separator) = (*from, b'[');
        let mut trail = Trail::new(Owner::skipped(levels, input.relaxed), place);
        loop {
            let goes_on = if !is_object {
                input.element(isa, core::mem::replace(&mut separator, b','))?
            } else if let Some(ahead) = input.ahead()
                && let Some(gap) = this.gaps.next(isa, ahead, trail)
            {
                gap.take(&mut input, &mut trail);
                place = gap.place();
                gap.meaning().index != END
            } else {
                let goes_on;
                from.at = input.at;
                (goes_on, trail, place) = this.new_gap(from, trail)?;
                input.at = from.at;
                goes_on
            };
            if !goes_on {
                from.at = input.at;
                return Ok(());
            }
            this.skip(isa, &mut input, place, levels - 1)?;
        }
    }

    /// Says whether a member follows.
    #[inline(never)]
    fn new_gap(&self, input: &mut Reader<'_>, mut trail: Trail<'g>) -> Result<(bool, Trail<'g>, Place<'g>)> {
        let start = input.at;
        let goes_on = input.next_member(trail.separator())?;
        if goes_on {
            input.key(Baseline, &mut Vec::new())?;
        }
        let place =
            self.gaps.learn(input, start, &mut trail, Meaning::new(if goes_on { UNKNOWN } else { END }));
        if goes_on {
            input.peek();
        }
        Ok((goes_on, trail, place))
    }
}
