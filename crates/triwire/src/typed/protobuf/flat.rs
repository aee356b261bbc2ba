//! Writes a *flat* type, which has only a few single numbers.
//!
//! All of them fit into the room that one check of the capacity gives, their length takes one byte, and nothing can fail.

use alloc::vec::Vec;

use super::write::{Encode, ViewWriter, Write};
use crate::internal::mem::output::{Output, Room};
use crate::internal::protobuf::{Tag, wire};
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::{Limits, Result};

#[inline(always)]
pub fn write_root(isa: impl Isa, message: &impl Encode, vec: &mut Vec<u8>, limits: &Limits) -> Result<()> {
    let mut out = Output::new(vec);
    limits.check_size(numbers(isa, out.room(), message).done().len())?;
    out.commit();
    Ok(())
}

#[inline(always)]
pub fn write_field(isa: impl Isa, room: Room<'_, '_>, tag: Tag, message: &impl Encode) {
    numbers(isa, tag.with(wire::LENGTH).put(room).put([0]), message).put_length_at(tag.len()).done();
}

#[inline(always)]
fn numbers<'o, 'a>(isa: impl Isa, room: Room<'o, 'a>, message: &impl Encode) -> Room<'o, 'a> {
    let mut v = Numbers { isa, room: Some(room) };
    message.write_fields(&mut v);
    v.room.expect("each field gives it back")
}

struct Numbers<'o, 'a, I> {
    isa: I,
    room: Option<Room<'o, 'a>>,
}

impl<I: Isa> ViewWriter for Numbers<'_, '_, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        if let Some(value) = value
            && !(implicit && K::is_default(field, value))
            && let Some(room) = self.room.take()
        {
            self.room = Some(K::write_after(self.isa, room, field, value));
        }
    }
}
