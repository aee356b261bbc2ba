//! Passes over values that the schema lacks. Their gaps are learnt too, so this is as fast as reading.

use core::ops::DerefMut;

use super::{Elements, Fields, Key, Meaning, Owner, Walk, array, object_inline};
use crate::internal::json::Reader;
use crate::internal::simd::Isa;
use crate::{Result, call};

impl Walk<'_> {
    /// As [`Reader::skip_value`].
    #[inline(always)]
    pub fn skip<I: Isa>(&mut self, isa: I) -> Result<()> {
        self.skip_within(isa, None)
    }

    /// Passes over a value. If it lies within another that is being passed over, `brackets` is the nesting that is
    /// left.
    #[inline(always)]
    pub(super) fn skip_within<I: Isa>(&mut self, isa: I, brackets: Option<u32>) -> Result<()> {
        let (start, left) = (self.input.at, brackets.unwrap_or(self.brackets()));
        call!(isa => apart skip(&mut *self, left))?;
        // The strings have been checked for UTF-8 on the way, but the comments of flatc's dialect have not.
        if brackets.is_none() && self.input.relaxed { self.input.check_text_since(start) } else { Ok(()) }
    }

    /// Passes over a value that is read afterwards.
    pub fn skip_for_now(&mut self) -> Result<()> {
        let start = self.input.at;
        let is_new = self.input.skip_for_now(self.brackets(), self.limits, &mut self.skipped)?;
        if is_new { self.input.check_text_since(start) } else { Ok(()) }
    }
}

#[inline(always)]
fn skip<I: Isa>(isa: I, mut walk: &mut Walk<'_>, brackets: u32) -> Result<()> {
    match (walk.input.peek(), brackets.checked_sub(1)) {
        (b'{', Some(brackets)) => object_inline(isa, &mut walk, Nowhere { brackets }),
        (b'[', Some(brackets)) => array(isa, &mut walk, &mut Nowhere { brackets }),
        _ if walk.input.quick_skip(isa) => Ok(()),
        _ => {
            let start = walk.input.at;
            walk.input.skip_value(brackets, walk.limits)?;
            walk.input.check_text_since(start)
        }
    }
}

/// Discards the members and elements that it is given. `brackets` is how deep they may nest.
struct Nowhere {
    brackets: u32,
}

impl<'a, R: DerefMut<Target = Walk<'a>>> Elements<R> for Nowhere {
    #[inline(always)]
    fn quick<I: Isa>(&mut self, isa: I, _: &mut R, input: &mut Reader<'_>) -> bool {
        input.quick_skip(isa)
    }

    #[inline(always)]
    fn general<I: Isa>(&mut self, isa: I, walk: &mut R) -> Result<()> {
        walk.skip_within(isa, Some(self.brackets))
    }
}

impl<'a, R: DerefMut<Target = Walk<'a>>> Fields<R> for Nowhere {
    type Notes = ();

    #[inline(always)]
    fn owner(&self, walk: &R) -> Owner {
        Owner::skipped(self.brackets, walk.input.relaxed)
    }

    fn bits(&self) -> usize {
        0
    }

    fn find(&self, _: &R, _: &[u8]) -> Option<Meaning> {
        None
    }

    #[inline(always)]
    fn quick<I: Isa>(&mut self, _: I) -> impl FnMut(&R, &Meaning, &mut Reader<'_>) -> bool {
        |_, _, _| false
    }

    #[inline(always)]
    fn field<I: Isa>(&mut self, _: I, _: &mut R, _: &Meaning) -> Result<bool> {
        unreachable!("it has no fields")
    }

    fn general_field(&mut self, _: &mut R, _: u32, _: &mut [u64], (): &mut ()) -> Result<bool> {
        unreachable!("it has no fields")
    }

    fn check_unknown(&self, _: &R, _: Key<'_>, _: u32) -> Result<()> {
        Ok(())
    }

    fn field_name<'r>(&self, _: &'r R, _: u32) -> &'r str {
        unreachable!("it has no fields")
    }

    #[inline(always)]
    fn skipped(&self) -> Option<u32> {
        Some(self.brackets)
    }

    #[inline(always)]
    fn is_done(&self, _: &R, _: u64) -> bool {
        true
    }

    fn end(&mut self, _: &mut R, _: u32, _: &[u64], (): ()) -> Result<()> {
        Ok(())
    }
}
