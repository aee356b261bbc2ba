//! Finds the required field that a message lacks.
//!
//! A message may come in several parts, and a later one may complete an earlier. So the reader only
//! notes what each part lacks. If it has noted anything, this walks the input again to join the parts.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;

use super::message_wire_type;
use crate::internal::mem::skipped::SkippedValues;
use crate::internal::protobuf::message_set::{self, Item};
use crate::internal::protobuf::{Reader, wire};
use crate::internal::rules::Count;
use crate::typed::describe::{Field, Form, Type};
use crate::{Error, Limits, Result};

pub type Body = Range<u32>;

pub struct Walker<'a> {
    pub(super) buffer: &'a [u8],
    /// The start of each part, with the position of each required field that it lacks. This is sorted.
    missing: Vec<(u32, u32)>,
    /// The members of oneofs that the reader took as unknown fields. This is sorted.
    refused: Vec<u32>,
    ends: RefCell<SkippedValues>,
}

/// Checks the required fields of an input that is otherwise valid.
pub fn check(
    ty: &'static Type,
    buffer: &[u8],
    body: Range<usize>,
    missing: Vec<(u32, u32)>,
    refused: Vec<u32>,
) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    // Sorting with a heap takes a tenth of the code of `sort`.
    let missing = BinaryHeap::from(missing).into_sorted_vec();
    Walker { buffer, missing, refused, ends: RefCell::default() }
        .message(ty, core::slice::from_ref(&(body.start as u32..body.end as u32)))
}

impl<'a> Walker<'a> {
    pub(super) fn message(&self, ty: &Type, parts: &[Body]) -> Result<()> {
        let lacks = |field: &&Field| {
            field.is_demanded()
                && parts.iter().all(|part| self.missing.binary_search(&(part.start, field.index)).is_ok())
        };
        if let Some(field) = ty.fields.iter().find(lacks) {
            let error = Error::missing(field.name);
            return Err(if let Some(part) = parts.first() { error.at(part.start) } else { error });
        }
        for (field, bodies) in
            ty.fields.iter().zip(self.children(ty, parts)?).filter(|(_, bodies)| !bodies.is_empty())
        {
            self.field(ty, field, &bodies).map_err(|error| error.in_field(field.name))?;
        }
        Ok(())
    }

    fn field(&self, owner: &Type, field: &Field, bodies: &[Body]) -> Result<()> {
        let Some(child) = field.child.map(|child| child()) else { return Ok(()) };
        if field.count == Count::One {
            // Any field in a union counts as a member, since it may be one in a newer schema.
            if matches!(child.form, Form::Union(_)) && field.required && bodies.iter().all(Body::is_empty) {
                return Err(Error::unset().at(bodies[0].start));
            }
            return self.message(child, bodies);
        }
        if let Some(check_map) = owner.check_map.filter(|_| field.count == Count::Map) {
            return check_map(self, field, child, bodies);
        }
        bodies.chunks(1).enumerate().try_for_each(|(position, body)| {
            self.message(child, body).map_err(|error| error.in_element(position))
        })
    }

    /// Returns the bodies of each field that is still set once all parts are merged.
    fn children(&self, ty: &Type, parts: &[Body]) -> Result<Vec<Vec<Body>>> {
        let mut children: Vec<Vec<Body>> = ty.fields.iter().map(|_| Vec::new()).collect();
        let mut members = vec![None; ty.fields.len()];
        for (field, body) in self.fields(ty, parts)? {
            let oneof = (field.oneof as usize).checked_sub(ty.fields.len());
            let earlier = oneof.and_then(|oneof| members[oneof].replace(field.index));
            if let Some(earlier) = earlier.filter(|&earlier| earlier != field.index) {
                children[earlier as usize].clear();
            }
            if field.child.is_some() {
                children[field.index as usize].push(body);
            }
        }
        Ok(children)
    }

    /// Each field that the type has, with the body of its value.
    fn fields(&self, ty: &Type, parts: &[Body]) -> Result<Vec<(&'static Field, Body)>> {
        let mut found = Vec::new();
        let is_refused = |at| self.refused.binary_search(&at).is_ok();
        for part in parts {
            self.each_field(part, &mut |tag, whole, mut value, group| {
                if tag == message_set::START && ty.form == Form::MessageSet {
                    found.extend(
                        Item::read(value).and_then(|item| Some((ty.by_number(item.number)?, item.body))),
                    );
                    return Ok(());
                }
                match ty.by_number((tag >> 3).into()) {
                    _ if is_refused(whole.start) || tag & 7 == wire::VARINT && is_refused(whole.end - 1) => {}
                    Some(field) if field.child.is_none() => found.push((field, 0..0)),
                    Some(field) if tag & 7 != message_wire_type(field) => {}
                    Some(field) if field.group => found.push((field, group)),
                    Some(field) => found.push((field, value.delimited()?)),
                    None => {}
                }
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// Gives `visit` each field of `part`: its tag, its extent, a reader at its value, and for a group its content.
    pub(super) fn each_field(
        &self,
        part: &Body,
        visit: &mut impl FnMut(u32, Range<u32>, Reader<'a>, Body) -> Result<()>,
    ) -> Result<()> {
        let (mut input, limits) = (Reader::new(self.buffer, part.clone()), &Limits::new());
        while !input.at_end() {
            let (at, tag) = (input.position(), input.tag()?);
            let value = input;
            let group = match tag & 7 {
                wire::START_GROUP => {
                    input.group_for_now(tag, u32::MAX, limits, &mut self.ends.borrow_mut())?
                }
                _ => input.skip(tag, at, u32::MAX, limits).map(|()| 0..0)?,
            };
            visit(tag, at..input.position(), value, group)?;
        }
        Ok(())
    }
}
