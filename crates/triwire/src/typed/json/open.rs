//! Reads open messages in the `plain` style.

use alloc::vec::Vec;

use super::read::Reader;
use super::read_fields::{finish, general_field};
use super::slots::Object;
use crate::internal::json::walk::Seen;
use crate::internal::rules::json::keys::given_twice;
use crate::internal::rules::json::open::{OTHERS, Others, is_wide_number, leaves_unset};
use crate::internal::simd::Baseline;
use crate::typed::describe::Field;
use crate::typed::visit;
use crate::{JsonStyle, Result};

pub fn read(r: &mut Reader<'_>, object: &mut Object<'_>) -> Result<()> {
    let (ty, start, mut separator) = (object.ty(), r.input.position(), b'{');
    let (mut seen, mut others, mut unescaped) = (Seen::new(object.slots()), Others::default(), Vec::new());
    let seen = seen.words();
    while r.input.next_member(core::mem::replace(&mut separator, b','))? {
        unescaped.clear();
        let at = r.input.position();
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        let is_its_key = |it: &&Field| it.json_name(JsonStyle::Plain).as_bytes() == key && it.name != OTHERS;
        let (input, levels) = (r.input, r.levels);
        if let Some(field) = ty.fields.iter().find(is_its_key)
            && !leaves_unset(input, field.is_repeated())
        {
            if visit::has(seen, field.index) {
                return Err(given_twice().at(at).in_field(field.name));
            }
            match general_field(r, object, field) {
                Err(error) if is_wide_number(input, &error) => match field.oneof {
                    0 => object.clear(field.index),
                    oneof => object.clear(oneof),
                },
                read => {
                    visit::insert(seen, field.index);
                    let claimed = read.and_then(|_| visit::claim_oneof(field, seen));
                    claimed.map_err(|error| error.at(at).in_field(field.name))?;
                    continue;
                }
            }
            (r.input, r.levels) = (input, levels);
        }
        r.skip()?;
        others.push(&r.input, at);
    }
    if let (Some(text), Some(field)) = (others.finish(), ty.fields.iter().find(|it| it.name == OTHERS)) {
        visit::insert(seen, field.index);
        let mut inner = r.over(&text)?;
        let read = general_field(&mut inner, object, field);
        r.budget = inner.budget;
        read.map_err(|error| error.unplaced().in_field(OTHERS))?;
    }
    finish(r, object, seen, start)
}
