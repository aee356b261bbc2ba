//! Reads what only the `flatc` style has: unions under two keys, bytes as arrays, structs by position.

use triwire::internal::flexbuffers;
use triwire::internal::json::Reader as Input;
use triwire::internal::json::walk::given_twice;
use triwire::internal::rules::spelling::suggest;
use triwire::internal::simd::{Baseline, Isa};
use triwire::internal::{Excerpt, Result};
use triwire::{Error, call};
use triwire_schema::mapping::{
    Content, Field, Kind, OVERFLOW_NAME, Place, Scalar, Style, UNION_NONE, UNION_TAG_SUFFIX,
    WRAPPED_BYTES_NAME,
};

use super::Reader;
use super::steps::{JsonReadOp, JsonReadStep, JsonReadTable};
use crate::codec::Job;
use crate::record::{Arena, Block, Record, Span};
use crate::{Format, flatbuffers, protobuf};

/// Where the two keys of a union have their values. Either may come first.
pub struct PendingUnion {
    block: Block,
    index: u32,
    tag_at: Option<u32>,
    value_at: Option<u32>,
}

/// Protobuf fields that were given as bytes. They are read once the record holds those bytes.
pub struct Overflow {
    ty: usize,
    block: Block,
    bytes: Span,
    levels: u32,
    at: u32,
}

#[cold]
pub fn read_overflows<I: Isa>(
    isa: I,
    job: &Job<'_>,
    record: &mut Record,
    overflows: Vec<Overflow>,
) -> Result<()> {
    record.settle(&job.rules.limits)?;
    overflows.into_iter().try_for_each(|Overflow { ty, block, bytes, levels, at }| {
        let mut reader = protobuf::read::Reader::new(isa, job.plan, job.rules, &record.bytes, levels);
        let read = reader.overflow(&mut record.arena, ty, bytes.start..bytes.start + bytes.len, block);
        record.arena.close(&job.plan.layout(ty).frame, block, at);
        read.map_err(|error| error.unplaced().at(at))
    })
}

impl<I: Isa> Reader<'_, I> {
    /// Reads the value of a union's tag or of the overflow slot, if `key` is one of those.
    pub(super) fn flatc_member(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        block: Block,
        key: &[u8],
    ) -> Result<bool> {
        let ty = table.frame.ty as usize;
        let union = key.strip_suffix(UNION_TAG_SUFFIX.as_bytes()).and_then(|name| table.keys.get(name));
        if let Some(step) =
            union.map(|&index| &table.steps[index as usize]).filter(|step| step.op == JsonReadOp::Union)
        {
            if !self.input.eat_null() {
                self.union_part(arena, table, step, block, true)?;
            }
            return Ok(true);
        }
        if key != OVERFLOW_NAME.as_bytes()
            || self.plan.message(ty).fields.last().is_none_or(|last| last.place != Place::Overflow)
        {
            return Ok(false);
        }
        let at = self.input.position();
        let bytes =
            self.byte_array(arena, Content::Unsigned).map_err(|error| error.in_field(OVERFLOW_NAME))?;
        self.overflows.push(Overflow { ty, block, bytes: Span::of(bytes), levels: self.levels, at });
        Ok(true)
    }

    /// Passes over a union's tag or value, and reads the union once it has seen both.
    #[inline(never)]
    pub(super) fn union_part(
        &mut self,
        arena: &mut Arena,
        table: &JsonReadTable,
        step: &JsonReadStep,
        block: Block,
        is_tag: bool,
    ) -> Result<()> {
        let (at, index, field) =
            (self.input.position(), step.cell.index, self.plan.field(&table.frame, step.cell.index));
        let own = self
            .unions
            .iter()
            .rev()
            .take_while(|pending| pending.block == block)
            .position(|pending| pending.index == index);
        if own.is_none() {
            self.unions.push(PendingUnion { block, index, tag_at: None, value_at: None });
        }
        let position = self.unions.len() - 1 - own.unwrap_or(0);
        let pending = &mut self.unions[position];
        let read = match (
            if is_tag { &mut pending.tag_at } else { &mut pending.value_at }.replace(at),
            pending.tag_at,
            pending.value_at,
        ) {
            (Some(_), ..) => return Err(given_twice(&field.name, at)),
            (None, Some(tag_at), Some(value_at)) => {
                let mut tags = self.input;
                tags.seek(tag_at);
                self.input.seek(value_at);
                let union = self.union(arena, field, &mut tags);
                if is_tag {
                    self.input = tags;
                }
                union.and_then(|word| {
                    word.map_or(Ok(()), |word| arena.insert(self.plan, &table.frame, block, &step.cell, word))
                })
            }
            _ => self.skip_for_now(),
        };
        read.map_err(|error| error.in_field(&field.name))
    }

    /// Checks the unions of an object that has ended, of which it saw only one key.
    pub(super) fn end_unions(&mut self, table: &JsonReadTable, block: Block) -> Result<()> {
        while let Some(pending) = self.unions.pop_if(|pending| pending.block == block) {
            let (field, mut tags) = (self.plan.field(&table.frame, pending.index), self.input);
            let lacks = |what: &str, at| {
                Error::invalid(format_args!("the union lacks its key \"{}{what}\"", field.name)).at(at)
            };
            let checked = match (pending.tag_at, pending.value_at) {
                (None, Some(at)) => Err(lacks(UNION_TAG_SUFFIX, at)),
                (Some(at), None) => {
                    tags.seek(at);
                    match field.is_repeated() {
                        true => tags
                            .next_element(b'[')
                            .and_then(|any| if any { Err(lacks("", at)) } else { Ok(()) }),
                        // A tag without a value is NONE.
                        false => self.union_tag(field, &mut tags).map(drop),
                    }
                }
                _ => Ok(()),
            };
            checked.map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    }

    fn union(&mut self, arena: &mut Arena, field: &Field, tags: &mut Input<'_>) -> Result<Option<u64>> {
        if !field.is_repeated() {
            let (word, union) = (self.union_value(arena, field, tags)?, field.message().unwrap_or_default());
            let is_set = |&cell| arena.field(word as Block, cell).is_some();
            return Ok(self.plan.layout(union).cells.iter().any(is_set).then_some(word));
        }
        let (list, mut separator) = (arena.start_list(), b'[');
        loop {
            match (tags.next_element(separator)?, self.input.next_element(separator)?) {
                (false, false) => return Ok(Some(arena.end_list(list)?.word())),
                (true, true) => separator = b',',
                _ => {
                    return Err(Error::invalid("the union's types and values differ in number")
                        .at(self.input.position()));
                }
            }
            let position = arena.count(list);
            let word = self.union_value(arena, field, tags).map_err(|error| error.in_element(position))?;
            arena.push(word);
        }
    }

    fn union_value(&mut self, arena: &mut Arena, field: &Field, tags: &mut Input<'_>) -> Result<u64> {
        let table = &self.tables.messages[field.message().unwrap_or_default()];
        // Here a union is no object of its own, and so no level.
        let tag = self.union_tag(field, tags)?;
        let block = arena.block(&table.frame).map_err(|error| error.at(self.input.position()))?;
        match tag {
            Tag::Member(index) => {
                let word = self.general_value(arena, table, &table.steps[index])?;
                arena.insert(self.plan, &table.frame, block, &table.steps[index].cell, word)?;
            }
            Tag::None if self.input.eat_null() => {}
            Tag::None => return Err(self.input.wrong_type("null, as the union's type is NONE")),
            Tag::Ignored => self.skip_value()?,
        }
        Ok(block.into())
    }

    fn union_tag(&self, field: &Field, tags: &mut Input<'_>) -> Result<Tag> {
        let (plan, (union, scalar)) = (self.plan, self.plan.union(field).unwrap_or((0, Scalar::U8)));
        tags.peek();
        let (at, text) = (tags.position(), tags.scalar_text("the name of a union's member")?);
        let name = text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let member = match triwire::internal::json::parse_integer(&text, true) {
            Some(0) => return Ok(Tag::None),
            None if name == UNION_NONE.as_bytes() => return Ok(Tag::None),
            Some(tag) => flatbuffers::steps::member(plan, union, scalar, tag as u64)
                .filter(|_| scalar.integer(tag as u64) == tag),
            None => self.tables.messages[union].keys.get(name).map(|&index| index as usize),
        };
        member.map(Tag::Member).map(Ok).unwrap_or_else(|| {
            let error = || {
                let hint =
                    suggest(&text, plan.message(union).fields.iter().map(|member| member.name.as_str()));
                let (text, union) = (Excerpt(&text), &plan.message(union).full_name);
                Error::unknown(format_args!(
                    "unknown union type \"{text}\": `{union}` has no such member{hint}"
                ))
                .at(at)
            };
            self.rules.drop_unknown(error).map(|()| Tag::Ignored)
        })
    }

    /// A map's entry. Where an unknown enum value is ignored, the whole entry is: its key must not
    /// be left with the default.
    pub(super) fn entry(&mut self, arena: &mut Arena, ty: usize) -> Result<u64> {
        let (value, step) = (&self.plan.message(ty).fields[1], &self.tables.messages[ty].steps[1]);
        let start = self.input;
        let entry = call!(self.object(&mut *arena, ty as u32))?;
        if step.op != JsonReadOp::Enum || arena.field(entry as Block, step.cell).is_some() {
            return Ok(entry);
        }
        // Only a second look tells a value that was ignored from one that is absent.
        let (end, mut separator, mut read) = (std::mem::replace(&mut self.input, start), b'{', Ok(0));
        while read.is_ok() && self.input.next_member(separator)? {
            separator = b',';
            let mut unescaped = Vec::new();
            let key = self.input.key(Baseline, &mut unescaped)?.window(self.input.buffer(), &unescaped);
            if key.bytes() != value.name.as_bytes() {
                self.skip_value()?;
            } else if !self.input.eat_null() {
                read = self.general_enum(value, step);
            }
        }
        self.input = end;
        read.map(|_| entry)
    }

    /// An object, or an array of the members in their order.
    pub(super) fn structure(&mut self, arena: &mut Arena, ty: usize) -> Result<u64> {
        if self.input.peek() != b'[' {
            return call!(self.object(arena, ty as u32));
        }
        let (table, start) = (&self.tables.messages[ty], self.input.position());
        let (block, mut steps, mut separator) = (self.enter(arena, table)?, table.steps.iter(), b'[');
        while self.input.next_element(separator)? {
            separator = b',';
            let step =
                steps.next().ok_or_else(|| self.input.unexpected("`]` after the struct's last member"))?;
            match self.general_value(arena, table, step) {
                Ok(word) => arena.insert(self.plan, &table.frame, block, &step.cell, word)?,
                Err(error) => {
                    self.forgive(error.in_field(&self.plan.field(&table.frame, step.cell.index).name))?
                }
            }
        }
        Ok(self.leave(arena, table, block, start))
    }

    pub(super) fn flatc_bytes(&mut self, arena: &mut Arena, field: &Field, content: Content) -> Result<u64> {
        match content {
            _ if field.is_repeated() => self.wrapped_bytes(arena),
            Content::Nested(ty) if self.input.peek() != b'[' => self.inside(arena, ty, Format::FlatBuffers),
            Content::FlexBuffer => {
                let start = arena.made.len();
                flexbuffers::from_json(
                    &mut self.walk.input,
                    &mut arena.made,
                    self.walk.levels,
                    &self.rules.limits,
                )?;
                Ok(arena.made_since(start))
            }
            _ => self.byte_array(arena, content),
        }
    }

    fn wrapped_bytes(&mut self, arena: &mut Arena) -> Result<u64> {
        let (mut word, mut separator) = (None, b'{');
        while self.input.next_member(separator)? {
            separator = b',';
            let (before, mut unescaped) = (self.input, Vec::new());
            let key = self.input.key(Baseline, &mut unescaped)?;
            if word.is_some()
                || key.window(self.input.buffer(), &unescaped).bytes() != WRAPPED_BYTES_NAME.as_bytes()
            {
                return Err(before.unexpected(&format!("only the key \"{WRAPPED_BYTES_NAME}\"")));
            }
            word = Some(if self.input.eat_null() { 0 } else { self.byte_array(arena, Content::Unsigned)? });
        }
        Ok(word.unwrap_or(0))
    }

    fn byte_array(&mut self, arena: &mut Arena, content: Content) -> Result<u64> {
        let (isa, start) = (self.isa, arena.made.len());
        isa.run(
            #[inline(always)]
            || self.input.byte_array(isa, &mut arena.made, content == Content::Signed),
        )?;
        Ok(arena.made_since(start))
    }

    /// flatc lets an integer be given as `"Color.Red"`, or as several such flags. Failing that, the
    /// result is `error`.
    #[cold]
    pub(super) fn symbolic_integer(&mut self, field: &Field, error: Error) -> Result<u64> {
        let constant = |text: &str| {
            let (enum_name, name) = text.rsplit_once('.')?;
            let is_named = |full_name: &str| {
                full_name.strip_suffix(enum_name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            let mut enums = self.plan.mapping.enums.iter().zip(&self.tables.enums);
            enums.find_map(|(declared, names)| {
                names.words.get(name.as_bytes()).filter(|_| is_named(&declared.full_name))
            })
        };
        let (Kind::Number(number), Style::Flatc) = (&field.kind, self.rules.style) else { return Err(error) };
        let text = self.input.scalar_text("").unwrap_or_default();
        let word = str::from_utf8(&text)
            .unwrap_or_default()
            .split(' ')
            .try_fold(0, |all, name| Some(all | constant(name)?));
        let fits = |word: &u64| {
            number.scalar.range().is_some_and(|range| range.contains(&number.scalar.integer(*word)))
        };
        word.filter(fits).ok_or(error)
    }
}

enum Tag {
    None,
    /// Its position among the union's fields.
    Member(usize),
    /// It is unknown, and unknown data is ignored.
    Ignored,
}
