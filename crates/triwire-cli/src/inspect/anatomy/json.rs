//! Walks JSON. The text gives the structure, and a schema only gives names to those parts that fit it.

use std::borrow::Cow;

use triwire::internal::Result;
use triwire::internal::json::Reader;
use triwire::internal::simd::Baseline;
use triwire::{Error, JsonStyle};
use triwire_schema::mapping::{Content, Count, Field, Form, Kind, UNION_TAG_SUFFIX};

use super::describe::{is_name, lossy};
use super::piece::{Part, PathPart, Piece};
use super::ty::Type;
use super::walker::Walker;

/// What the schema leads one to expect of a value.
#[derive(Clone, Copy)]
enum Shape<'s> {
    /// There is no schema, so keys stand for fields.
    Unknown,
    /// All of it belongs to the field that holds it.
    Opaque,
    Message(Type<'s>),
    Field(Type<'s>, &'s Field),
}

impl<'s> Shape<'s> {
    fn of_message(ty: Type<'s>) -> Self {
        if ty.is_well_known() { Self::Opaque } else { Self::Message(ty) }
    }

    fn of_field(owner: Type<'s>, field: &'s Field) -> Self {
        if field.is_repeated() { Self::Field(owner, field) } else { Self::of_element(owner, field) }
    }

    fn of_element(owner: Type<'s>, field: &'s Field) -> Self {
        match field.kind {
            Kind::Message { index, .. } | Kind::Bytes(Content::Nested(index)) => {
                Self::of_message(owner.other(index))
            }
            _ => Self::Opaque,
        }
    }

    /// The field of a message that is given as the bare value of its only one, and starts with `first`.
    fn bare_field(self, first: u8) -> Option<(Type<'s>, &'s Field)> {
        let Self::Message(ty) = self else { return None };
        let [field] = &ty.message().fields[..] else { return None };
        let fits = if field.is_repeated() {
            first == b'['
        } else {
            field.message().is_none() && !b"{[n".contains(&first)
        };
        fits.then_some((ty, field))
    }
}

struct Input<'t> {
    reader: Reader<'t>,
    /// The end of the last piece.
    shown: u32,
    /// The first byte that is not UTF-8.
    bad_byte: Option<u32>,
}

impl Walker<'_> {
    pub(super) fn json(&mut self, ty: Option<Type<'_>>, style: JsonStyle, is_stream: bool) -> Result<()> {
        // The reader takes only UTF-8, so it is given question marks from the first fault on.
        let bad_byte = str::from_utf8(self.bytes).err().map(|error| error.valid_up_to() as u32);
        let mut text = Cow::Borrowed(self.bytes);
        if let Some(bad) = bad_byte {
            text.to_mut()[bad as usize..]
                .iter_mut()
                .filter(|byte| !byte.is_ascii())
                .for_each(|byte| *byte = b'?');
        }
        let reader = Reader::new(Baseline, &text, text.len() as u32, style == JsonStyle::Flatc)?
            .plain(style == JsonStyle::Plain, false);
        let input = &mut Input { reader, shown: 0, bad_byte };
        let (shape, levels) = (ty.map_or(Shape::Unknown, Shape::of_message), self.json_levels());
        let mut one = |walker: &mut Self, _| {
            let start = walker.json_space(input)?;
            walker.json_value(input, start, shape, levels)?;
            let end = walker.json_space(input)?;
            if is_stream { Ok(end) } else { input.reader.end().map(|()| end) }
        };
        let outcome = if is_stream { self.records(one) } else { one(self, 0).map(drop) };
        outcome.map_err(|error| error.in_text(self.bytes))
    }

    /// A level of messages may be an array and an object.
    fn json_levels(&self) -> u32 {
        self.limits.levels().saturating_mul(2)
    }

    /// The value that comes next, whose key if it has one starts at `start`.
    fn json_value(&mut self, input: &mut Input<'_>, start: u32, shape: Shape<'_>, levels: u32) -> Result<()> {
        let (first, at) = (input.reader.peek(), input.reader.position());
        if let Some((owner, field)) = shape.bare_field(first) {
            let shape = if field.is_repeated() { Shape::Field(owner, field) } else { Shape::Opaque };
            return self.inside(owner.step(field), |walker| walker.json_value(input, start, shape, levels));
        }
        if !matches!(first, b'{' | b'[') {
            let scalar = input.reader;
            input.reader.skip_value(0, self.limits)?;
            let part = if matches!(first, b'"' | b'\'') { Part::Text } else { Part::Value };
            let value = || { scalar }.scalar_text("").map_or_else(|_| String::new(), |text| lossy(&text));
            return self
                .json_piece(input, Piece::new(at..input.reader.position(), part, &value).with_head(start));
        }
        let levels = levels.checked_sub(1).ok_or_else(|| self.limits.too_deep().at(at))?;
        let name = || if first == b'{' { "object" } else { "array" }.into();
        self.json_piece(input, Piece::new(at..at + 1, Part::Start, &name).with_head(start))?;
        if first == b'{' {
            self.json_members(input, shape, levels)
        } else {
            self.json_elements(input, shape, levels)
        }?;
        let end = input.reader.position();
        self.json_piece(input, Piece::new(input.shown..end - 1, Part::Space, &String::new))?;
        self.json_piece(input, Piece::new(end - 1..end, Part::End, &String::new))
    }

    fn json_elements(&mut self, input: &mut Input<'_>, shape: Shape<'_>, levels: u32) -> Result<()> {
        let shape =
            if let Shape::Field(owner, field) = shape { Shape::of_element(owner, field) } else { shape };
        let mut index = 0;
        while input.reader.next_element(if index == 0 { b'[' } else { b',' })? {
            let start = self.json_space(input)?;
            self.inside(PathPart::Index(index), |walker| walker.json_item(input, start, shape, levels))?;
            index += 1;
        }
        Ok(())
    }

    fn json_members(&mut self, input: &mut Input<'_>, shape: Shape<'_>, levels: u32) -> Result<()> {
        let (mut separator, mut chosen, mut unescaped) = (b'{', None, Vec::new());
        while input.reader.next_member(separator)? {
            separator = b',';
            unescaped.clear();
            let start = self.json_space(input)?;
            let key = input.reader.key(Baseline, &mut unescaped)?;
            let key = String::from_utf8_lossy(key.window(input.reader.buffer(), &unescaped).bytes());
            let mut item = |walker: &mut Self, shape| walker.json_item(input, start, shape, levels);
            match shape {
                Shape::Message(ty) => self.json_field(input, start, (ty, &key), &mut chosen, levels),
                Shape::Field(owner, field @ &Field { count: Count::Map, .. }) => {
                    let value =
                        owner.of(field).map(|entry| Shape::of_field(entry, &entry.message().fields[1]));
                    self.inside(PathPart::Key(&key), |walker| item(walker, value.unwrap_or(Shape::Opaque)))
                }
                Shape::Unknown => {
                    let step = if is_name(&key) { PathPart::Name(&key) } else { PathPart::Key(&key) };
                    self.inside(step, |walker| item(walker, Shape::Unknown))
                }
                _ => self.inside(PathPart::Key(&key), |walker| item(walker, Shape::Opaque)),
            }?;
        }
        Ok(())
    }

    /// flatc names the member of a union under a key of its own. `chosen` is the last that it has named.
    fn json_field<'s>(
        &mut self,
        input: &mut Input<'_>,
        start: u32,
        (ty, key): (Type<'s>, &str),
        chosen: &mut Option<(Type<'s>, &'s Field)>,
        levels: u32,
    ) -> Result<()> {
        let Some(field) = ty.keyed(key) else {
            let field = key.strip_suffix(UNION_TAG_SUFFIX).and_then(|name| ty.keyed(name));
            let is_union = |ty: &Type<'_>| matches!(ty.message().form, Form::Union { .. });
            let union = field.and_then(|field| Some((field, ty.of(field).filter(is_union)?)));
            if let Some((_, union)) = union {
                let name =
                    { input.reader }.scalar_text("").map_or_else(|_| String::new(), |name| lossy(&name));
                *chosen = union.keyed(&name).map(|member| (union, member));
            }
            let step = union.map_or(PathPart::Key(key), |(field, _)| ty.step(field));
            return self.inside(step, |walker| walker.json_item(input, start, Shape::Opaque, levels));
        };
        let member = chosen.take_if(|(union, _)| field.message() == Some(union.index));
        self.inside(ty.step(field), |walker| match member {
            Some((union, member)) => walker.inside(union.step(member), |walker| {
                walker.json_item(input, start, Shape::of_field(union, member), levels)
            }),
            None => walker.json_item(input, start, Shape::of_field(ty, field), levels),
        })
    }

    /// A member or an element, with the comma after it.
    fn json_item(&mut self, input: &mut Input<'_>, start: u32, shape: Shape<'_>, levels: u32) -> Result<()> {
        self.json_value(input, start, shape, levels)?;
        let end = self.json_space(input)?;
        match input.reader.peek() {
            b',' => self.json_piece(input, Piece::new(end..end + 1, Part::End, &String::new)),
            _ => Ok(()),
        }
    }

    /// Shows the space that comes next, and returns where it ends.
    fn json_space(&mut self, input: &mut Input<'_>) -> Result<u32> {
        input.reader.peek();
        let end = input.reader.position();
        self.json_piece(input, Piece::new(input.shown..end, Part::Space, &String::new)).map(|()| end)
    }

    fn json_piece(&mut self, input: &mut Input<'_>, piece: Piece<'_>) -> Result<()> {
        if input.bad_byte.is_some_and(|bad| bad < piece.range.end) {
            return Err(Error::not_utf8(0, self.bytes));
        }
        input.shown = piece.range.end;
        self.put(piece);
        Ok(())
    }
}
