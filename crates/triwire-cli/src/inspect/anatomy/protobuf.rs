//! Walks Protobuf. A field that no schema declares is guessed at.

use std::iter;
use std::ops::Range;

use foldhash::HashMap;
use triwire::Error;
use triwire::internal::Result;
use triwire::internal::protobuf::message_set::{self, Item};
use triwire::internal::protobuf::{Reader, wire};
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::{Field, Form, Kind};

use super::describe::{self, counted, is_mostly_text, is_prose, is_text, listed, lossy};
use super::piece::{Part, PathPart, Piece};
use super::ty::Type;
use super::walker::Walker;
use triwire_dynamic::inspection::Coding;

/// Bytes that have a higher field number are not taken for a message.
const HIGHEST_LIKELY_NUMBER: u32 = 100_000;

/// A tag that has been read.
#[derive(Clone, Copy)]
struct Tag {
    at: u32,
    value: u32,
    /// The levels that are left below its message.
    levels: u32,
}

/// A count for each field number. The usual ones take no allocation.
#[derive(Default)]
struct Counts {
    low: [u32; 16],
    high: Option<HashMap<u32, u32>>,
}

impl Counts {
    fn of(&mut self, number: u32) -> &mut u32 {
        let Self { low, high } = self;
        low.get_mut(number as usize)
            .unwrap_or_else(|| high.get_or_insert_default().entry(number).or_default())
    }
}

/// The content of a length-delimited value, as far as it is there.
struct Body {
    range: Range<u32>,
    /// An error if it is cut short, which is reported once that much is shown.
    whole: Result<()>,
}

impl Body {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let mut rest = *input;
        match input.delimited() {
            Ok(range) => Ok(Self { range, whole: Ok(()) }),
            Err(cut) if rest.tag().is_ok() => Ok(Self { range: rest.rest(), whole: Err(cut) }),
            Err(error) => Err(error),
        }
    }

    fn size(&self) -> String {
        counted(self.range.len(), "byte") + if self.whole.is_ok() { "" } else { ", cut short" }
    }
}

impl<'a> Walker<'a> {
    pub(super) fn protobuf(&mut self, range: Range<u32>, ty: Option<Type<'_>>, levels: u32) -> Result<()> {
        self.fields(&mut Reader::new(self.bytes, range), ty, None, levels)
    }

    /// Up to the end of the input, or of the group that started with the tag `group`.
    fn fields(
        &mut self,
        input: &mut Reader<'a>,
        ty: Option<Type<'_>>,
        group: Option<u32>,
        levels: u32,
    ) -> Result<()> {
        let levels = levels.checked_sub(1).ok_or_else(|| self.limits.too_deep().at(input.position()))?;
        let (first, mut totals, mut indices) = (*input, None, Counts::default());
        while !input.at_end() {
            let tag = Tag { at: input.position(), value: input.tag()?, levels };
            let number = tag.value >> 3;
            if group.is_some_and(|start| tag.value == start + 1) {
                self.put(Piece::new(tag.at..input.position(), Part::End, &String::new));
                return Ok(());
            }
            if let Some(ty) = ty {
                if let Some(field) = ty.numbered(number).filter(|field| suits(field, tag.value & 7)) {
                    let index = field.is_repeated().then(|| indices.of(number));
                    self.inside(ty.step(field), |walker| walker.declared(input, tag, ty, field, index))?;
                    continue;
                }
                if ty.message().form == Form::MessageSet && self.item(input, tag, ty)? {
                    continue;
                }
            }
            let index = next(indices.of(number));
            // Looking ahead in groups would pass over the inner ones again at each level.
            let recurs =
                group.is_none() && *totals.get_or_insert_with(|| self.totals(first, levels)).of(number) > 1;
            let index = (index > 0 || recurs).then_some(index);
            self.inside(PathPart::Number(number), |walker| {
                walker.inside_element(index, |walker| walker.undeclared(input, tag))
            })?;
        }
        group.map_or(Ok(()), |tag| Err(Reader::unclosed_group(tag, input.position())))
    }

    fn declared(
        &mut self,
        input: &mut Reader<'a>,
        tag: Tag,
        owner: Type<'_>,
        field: &Field,
        index: Option<&mut u32>,
    ) -> Result<()> {
        match (&field.kind, index) {
            (Kind::Number(_), Some(index)) if tag.value & 7 == wire::LENGTH => {
                let body = Body::read(input)?;
                self.put(Piece::new(tag.at..body.range.start, Part::Start, &|| {
                    format!("packed, {}", body.size())
                }));
                let mut elements = Reader::new(self.bytes, body.range);
                while !elements.at_end() {
                    let tag = Tag { at: elements.position(), ..tag };
                    self.inside(PathPart::Index(next(index)), |walker| {
                        walker.element(&mut elements, tag, owner, field)
                    })?;
                }
                body.whole
            }
            (_, index) => {
                self.inside_element(index.map(next), |walker| walker.element(input, tag, owner, field))
            }
        }
    }

    fn element(&mut self, input: &mut Reader<'a>, tag: Tag, owner: Type<'_>, field: &Field) -> Result<()> {
        let start = input.position();
        match field.kind {
            Kind::Number(number) => {
                let coding = Coding::of(&number);
                let raw = match coding.wire_type() {
                    wire::FIXED32 => input.fixed32()?.into(),
                    wire::FIXED64 => input.fixed64()?,
                    _ => input.varint(Baseline)?,
                };
                let word = coding.decode(raw).map_err(|error| error.at(start))?;
                self.put(
                    Piece::new(start..input.position(), Part::Value, &|| owner.show(field, word))
                        .with_head(tag.at),
                );
                Ok(())
            }
            Kind::Message { index, group: true } => {
                self.put(Piece::new(tag.at..start, Part::Start, &|| {
                    format!("{}, a group", owner.other(index).short_name())
                }));
                self.fields(input, Some(owner.other(index)), Some(tag.value), tag.levels)
            }
            Kind::Message { index, .. } => self.submessage(Body::read(input)?, tag, Some(owner.other(index))),
            Kind::String { lax } => {
                let body = Body::read(input)?;
                let bytes = self.slice(&body.range);
                if body.whole.is_ok() || is_text(bytes) {
                    self.put(Piece::new(body.range.clone(), Part::Text, &|| lossy(bytes)).with_head(tag.at));
                }
                body.whole?;
                if lax || str::from_utf8(bytes).is_ok() {
                    Ok(())
                } else {
                    Err(Error::not_utf8(body.range.start, bytes))
                }
            }
            Kind::Bytes(_) => {
                let body = Body::read(input)?;
                self.put(Piece::new(body.range.clone(), Part::Bytes, &|| body.size()).with_head(tag.at));
                body.whole
            }
        }
    }

    fn submessage(&mut self, body: Body, tag: Tag, ty: Option<Type<'_>>) -> Result<()> {
        let value = || format!("{}, {}", ty.map_or("message", Type::short_name), body.size());
        self.put(Piece::new(tag.at..body.range.start, Part::Start, &value).guessed(ty.is_none()));
        self.protobuf(body.range, ty, tag.levels).and(body.whole)
    }

    /// Walks an item of a MessageSet, if that is what has started and the schema has it.
    fn item(&mut self, input: &mut Reader<'a>, tag: Tag, set: Type<'_>) -> Result<bool> {
        let parts = (tag.value == message_set::START)
            .then(|| Item::read(*input))
            .flatten()
            .map(|item| (item.number, item.body));
        let Some((number, range)) = parts else { return Ok(false) };
        let Some(field) = number.try_into().ok().and_then(|number| set.numbered(number)) else {
            return Ok(false);
        };
        self.inside(set.step(field), |walker| {
            walker.submessage(Body { range: range.clone(), whole: Ok(()) }, tag, set.of(field))?;
            input.group(tag.value, 1, walker.limits)?;
            walker.put(Piece::new(range.end..input.position(), Part::End, &String::new));
            Ok(())
        })?;
        Ok(true)
    }

    fn undeclared(&mut self, input: &mut Reader<'a>, tag: Tag) -> Result<()> {
        let start = input.position();
        match tag.value & 7 {
            wire::LENGTH if tag.value >> 3 != 0 => return self.guess_body(Body::read(input)?, tag),
            wire::START_GROUP if tag.value >> 3 != 0 => {
                self.put(Piece::new(tag.at..start, Part::Start, &|| "group".into()));
                return self.fields(input, None, Some(tag.value), tag.levels);
            }
            _ => input.skip(tag.value, tag.at, tag.levels, self.limits)?,
        }
        let (range, is_varint) = (start..input.position(), tag.value & 7 == wire::VARINT);
        let bytes = self.slice(&range);
        let value = || if is_varint { listed(varints(bytes)) } else { describe::number(bytes) };
        self.put(Piece::new(range, Part::Value, &value).with_head(tag.at).guessed(!is_varint));
        Ok(())
    }

    /// Only the body's own fields decide whether it is a message. No choice is taken back, so none is made twice.
    fn guess_body(&mut self, body: Body, tag: Tag) -> Result<()> {
        let bytes = self.slice(&body.range);
        let is_plainly_text = is_prose(bytes);
        if !is_plainly_text && tag.levels > 0 && self.looks_like_message(&body, tag.levels - 1) {
            return self.submessage(body, tag, None);
        }
        let (range, text) = (body.range.clone(), || lossy(bytes));
        let size = || match bytes.last().is_some_and(|&last| last < 0x80) && has_short_varints(bytes) {
            true => format!("{}, or packed {}", body.size(), listed(varints(bytes))),
            false => body.size(),
        };
        if is_plainly_text || is_mostly_text(bytes) {
            self.put(Piece::new(range, Part::Text, &text).with_head(tag.at).guessed(true));
        } else if body.whole.is_ok() {
            self.put(Piece::new(range, Part::Bytes, &size).with_head(tag.at).guessed(true));
        }
        body.whole
    }

    fn looks_like_message(&self, body: &Body, levels: u32) -> bool {
        let mut input = Reader::new(self.bytes, body.range.clone());
        let is_likely = |tag: u32| (1..=HIGHEST_LIKELY_NUMBER).contains(&(tag >> 3));
        if body.whole.is_err() {
            return input.tag().is_ok_and(|tag| {
                is_likely(tag) && matches!(tag & 7, wire::VARINT..=wire::LENGTH | wire::FIXED32)
            });
        }
        self.tags(input, levels).all(|tag| tag.is_some_and(is_likely))
    }

    /// How often each number occurs, which is all that tells a repeated field.
    fn totals(&self, input: Reader<'a>, levels: u32) -> Counts {
        let mut totals = Counts::default();
        for tag in self.tags(input, levels).map_while(|tag| tag) {
            *totals.of(tag >> 3) += 1;
        }
        totals
    }

    /// The tags of a message's own fields. `None` stands for a field that is broken, and whoever meets it stops.
    fn tags(&self, mut input: Reader<'a>, levels: u32) -> impl Iterator<Item = Option<u32>> {
        iter::from_fn(move || {
            let at = input.position();
            (!input.at_end())
                .then(|| input.tag().ok().filter(|&tag| input.skip(tag, at, levels, self.limits).is_ok()))
        })
    }
}

/// Whether a reader takes this wire type for the field. If not, it is an unknown field.
fn suits(field: &Field, wire_type: u32) -> bool {
    let may_be_packed = field.is_repeated() && matches!(field.kind, Kind::Number(_));
    wire_type == field.kind.wire_type() || may_be_packed && wire_type == wire::LENGTH
}

fn next(index: &mut u32) -> u32 {
    *index += 1;
    *index - 1
}

fn varints(bytes: &[u8]) -> impl Iterator<Item = String> {
    let mut input = Reader::new(bytes, 0..bytes.len() as u32);
    iter::from_fn(move || input.varint(Baseline).ok()).map(|value| (value as i64).to_string())
}

/// Whether each takes at most three bytes, and no more than it needs. Floats and hashes seldom pass for that.
fn has_short_varints(bytes: &[u8]) -> bool {
    bytes
        .split_inclusive(|&byte| byte < 0x80)
        .all(|varint| matches!(varint, [_] | [_, 1..=0x7f] | [_, _, 1..=0x7f]))
}
