//! What happens between two passes: errors get their field, unknown fields are set aside, and a known
//! field that is out of order or oddly spelled is made ready for the next pass.

use super::item;
use super::read::{Context, STOP};
use crate::input::Part;
use crate::protobuf::Reader;
use crate::simd::Baseline;
use crate::typed::describe::{Field, Form, Type};
use crate::{Error, Result};

/// A field for a pass to start with.
pub struct Detour {
    /// Its tag in the shortest form.
    pub tag: [u8; 8],
    /// Where such a tag would be.
    pub at: usize,
    /// Where the pass must end.
    pub end: usize,
    /// Where the real tag is.
    tag_at: usize,
    /// For the item of a MessageSet, the position after it.
    resume: Option<usize>,
}

pub enum Next {
    Pass,
    End,
    Failed,
}

impl Detour {
    /// After a pass that began with `last`, has `taken` some fields and has stopped at `stop`.
    #[cold]
    #[inline(never)]
    pub fn take(
        last: &mut Option<Self>,
        cx: &mut Context<'_>,
        (ty, part): (&Type, Part<'_, '_>),
        mut stop: usize,
        taken: &mut [u64],
    ) -> Next {
        // A pass goes in the order of the fields.
        let word = taken.iter().rposition(|&bits| bits != 0);
        let latest = word.map(|word| &ty.fields[64 * word + taken[word].ilog2() as usize]);
        if let Some(field) = latest.filter(|_| stop > part.end()) {
            if stop != STOP {
                cx.fail(Error::malformed(
                    part.end() as u32,
                    "the message is truncated in the middle of a field",
                ));
            }
            let Some((next, is_set)) = cx.rare().resume.take() else {
                cx.explain(&|error| error.in_field(field.name));
                return Next::Failed;
            };
            taken[field.index as usize / 64] &= !(u64::from(!is_set) << (field.index % 64));
            if field.oneof != 0 && !is_set {
                cx.rare().refused.push(next as u32 - 1);
            }
            stop = next;
        }
        // A field that a pass was shown and did not take has another wire type than its own.
        let (at, is_refused) = match last.take() {
            Some(last) if latest.is_none() => (last.tag_at, true),
            last => (last.and_then(|last| last.resume).unwrap_or(stop), false),
        };
        match Self::find(cx, ty, part, at, is_refused) {
            Ok(found) => *last = found,
            Err(error) => {
                cx.fail(error);
                return Next::Failed;
            }
        }
        if last.is_some() { Next::Pass } else { Next::End }
    }

    /// Sets fields aside up to the next one whose number the type has.
    fn find(
        cx: &mut Context<'_>,
        ty: &Type,
        part: Part<'_, '_>,
        at: usize,
        mut is_refused: bool,
    ) -> Result<Option<Self>> {
        let mut input = Reader::new(part.buffer(), at as u32..part.end() as u32);
        while !input.at_end() {
            let (tag_at, tag) = (input.position(), input.tag()?);
            let (content, is_item) = (input, tag == item::START && ty.form == Form::MessageSet);
            let known = ty.by_number((tag >> 3).into()).filter(|_| !is_item);
            if let Some(field) = known.filter(|_| !is_refused) {
                return Ok(Some(Self::new(ty, field, tag & 7, part.end(), (tag_at, input.position()))));
            }
            input.skip(tag, tag_at, cx.levels, &cx.limits)?;
            if let Some((field, length_at, body)) =
                (is_item && !is_refused).then(|| item_of(ty, content)).flatten()
            {
                let item = Self::new(ty, field, item::MESSAGE & 7, body.end as usize, (tag_at, length_at));
                return Ok(Some(Self { resume: Some(input.position() as usize), ..item }));
            }
            if known.is_some_and(|field| field.oneof != 0) {
                cx.rare().refused.push(tag_at);
            }
            cx.rare().strays.extend_from_slice(&part.buffer()[tag_at as usize..input.position() as usize]);
            is_refused = false;
        }
        Ok(None)
    }

    fn new(ty: &Type, field: &Field, wire_type: u32, end: usize, (tag_at, value_at): (u32, u32)) -> Self {
        let at = value_at as usize - if ty.form == Form::MessageSet { 1 } else { field.tag.len() };
        Self { tag: field.tag.with(wire_type).bytes(), at, end, tag_at: tag_at as usize, resume: None }
    }
}

/// The field that a well-formed item holds, where its length is, and its message. `None` if it holds
/// anything but one number and message that the set knows.
pub fn item_of(ty: &Type, mut input: Reader<'_>) -> Option<(&'static Field, u32, core::ops::Range<u32>)> {
    let (mut number, mut message) = (None, None);
    loop {
        match input.tag().ok()? {
            item::END => break,
            item::NUMBER if number.is_none() => number = Some(input.varint(Baseline).ok()?),
            item::MESSAGE if message.is_none() => message = Some((input.position(), input.delimited().ok()?)),
            _ => return None,
        }
    }
    let (length_at, body) = message?;
    Some((ty.by_number(number?)?, length_at, body))
}
