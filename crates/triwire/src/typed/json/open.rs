//! Reads open messages in the `plain` style.

use alloc::vec::Vec;

use super::members::given_twice;
use super::read::{Reader, read_one};
use crate::json::open::{OTHERS, Others, is_wide_number, leaves_unset};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::kinds::Kind;
use crate::typed::visit::{self, Bits, Message, Mode, OneField, Place, visit_one};
use crate::{JsonStyle, Result, call};

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read<I: Isa, M: Message>(isa: I, r: &mut Reader<'_>, message: &mut M, mode: Mode) -> Result<()> {
    let (start, mut separator) = (r.input.position(), b'{');
    let (mut seen, mut others, mut unescaped) = (M::Bits::NONE, Others::default(), Vec::new());
    while r.input.next_member(core::mem::replace(&mut separator, b','))? {
        unescaped.clear();
        let at = r.input.position();
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        let is_its_key = |it: &&Field| it.json_name(JsonStyle::Plain).as_bytes() == key && it.name != OTHERS;
        let (input, levels) = (r.input, r.levels);
        if let Some(field) = M::TYPE.fields.iter().find(is_its_key)
            && !leaves_unset(input, field.is_repeated())
        {
            if seen.has(field.index) {
                return Err(given_twice(field, at));
            }
            match call!(isa => apart read_one(&mut *r, &mut *message, field, mode)) {
                Err(error) if is_wide_number(input, &error) => visit_one(message, field.index, &mut Clear),
                read => {
                    seen.insert(field.index);
                    let claimed = read.and_then(|_| visit::claim_oneof(field, seen.as_mut()));
                    claimed.map_err(|error| error.at(at).in_field(field.name))?;
                    continue;
                }
            }
            (r.input, r.levels) = (input, levels);
        }
        r.skip()?;
        others.push(&r.input, at);
    }
    if let (Some(text), Some(field)) = (others.finish(), M::TYPE.fields.iter().find(|it| it.name == OTHERS)) {
        seen.insert(field.index);
        let mut inner = r.over(&text)?;
        let read = call!(isa => apart read_one(&mut inner, &mut *message, field, mode));
        r.budget = inner.budget;
        read.map_err(|error| error.unplaced().in_field(OTHERS))?;
    }
    visit::check_required(M::TYPE, seen.as_ref(), start, |field| field.required)?;
    visit::end(message, mode, seen);
    Ok(())
}

struct Clear;

impl OneField for Clear {
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        place.clear(|value| K::reset(field, value));
    }
}
