//! Sets and clears fields by their paths.

use triwire::Error;
use triwire::internal::Excerpt;
use triwire::internal::rules::flatbuffers::wrong_length;
use triwire_schema::mapping::{Count, Field, Kind, Number, Scalar};

use super::parts::Part;
use super::path::{self, Element, Hop};
use super::{Message, Value};
use crate::numbers::{float_word, integer_word};
use crate::plan::{Plan, is_filled_in};
use crate::pool::MessageState;
use crate::record::{Block, ROOT, Record, Span};
use crate::unknown::undeclared_error;

impl Message {
    /// Sets the field or the element at `path`, and makes the messages on the way to it. An index
    /// one past a list's end appends, and a new key adds to a map. After an error nothing has changed.
    ///
    /// The value may be any number that the field can hold, an enum's name, a string or bytes, or a
    /// message or a list of the same type from another [`Message`] of this schema, which is copied.
    /// The memory of what it replaces is reused only by the next [`Message::decode`].
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message, Schema};
    /// let schema = Schema::from_fbs(
    ///     "enum State: byte { Idle, Diving }
    ///     table Probe { state: State; depths: [short]; }
    ///     table Fleet { probes: [Probe]; }",
    /// )?;
    /// let mut fleet = Message::new(&schema.root()?);
    /// fleet.set("probes[0].state", "Diving")?;
    /// fleet.set("probes[0].depths[0]", 4)?;
    /// assert!(fleet.set("probes[0].depths[1]", 40_000).is_err());
    ///
    /// let mut json = Vec::new();
    /// fleet.encode(Format::Json, &mut json)?;
    /// assert_eq!(json, br#"{"probes":[{"state":"Diving","depths":[4]}]}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set<'v>(&mut self, path: &str, value: impl Into<Value<'v>>) -> Result<(), Error> {
        self.set_in(self.root_part(), path, value.into())
    }

    pub(super) fn set_in(&mut self, part: Part, path: &str, value: Value<'_>) -> Result<(), Error> {
        let (plan, limits) = (self.ty.plan.clone(), self.state.rules.binary.limits);
        let steps = path::resolve(&plan, part.ty, path)?;
        let levels = (limits.levels() as usize).checked_sub(part.depth + steps.len());
        let levels = levels.ok_or_else(|| limits.too_deep())? as u32;
        self.ensure_root()?;
        let mut editor = Editor { plan: &plan, record: &mut self.state.record, limits, levels };
        let set = editor.set(Some(part.block), &steps, value);
        // The record is settled even after a failure, since the next call expects any text that was made to be in its
        // place.
        self.state.record.settle(&limits).and(set.map(drop)).map_err(|error| error.in_field(path))
    }

    /// Unsets the field at `path`, or removes the element or the map's entry there.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message, Value};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let mut message = Message::new(&probe);
    /// message.decode(Format::Json, br#"{"site": "north", "depths": [4, 9]}"#)?;
    /// message.clear("site")?;
    /// message.clear("depths[0]")?;
    ///
    /// assert!(message.get("site")?.is_none());
    /// assert!(matches!(message.get("depths[0]")?, Some(Value::Int(9))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clear(&mut self, path: &str) -> Result<(), Error> {
        self.clear_in(self.root_part(), path)
    }

    pub(super) fn clear_in(&mut self, part: Part, path: &str) -> Result<(), Error> {
        let plan = self.ty.plan.clone();
        let mut steps = path::resolve(&plan, part.ty, path)?;
        if matches!(
            steps[..],
            [.., Hop { element: Some(Element::NumberKey(_) | Element::TextKey(_)), .. }, _]
        ) {
            steps.pop();
        }
        self.ensure_root()?;
        let (record, last) = (&mut self.state.record, steps.pop().expect("a path has a step"));
        let follow =
            |block, step: &Hop<'_>| step.follow(&plan, record.view(), block).map(|word| word as Block);
        let Some(block) = steps.iter().try_fold(part.block, follow) else { return Ok(()) };
        let Some(word) = record.arena.field(block, last.cell) else { return Ok(()) };
        match (&last.element, last.field.count) {
            (None, _) if !is_filled_in(plan.message(last.ty), last.cell.index as usize) => {
                record.arena.unset(block, last.cell)
            }
            (None, _) => {
                let default = record.default_value(&plan, last.field)?;
                record.arena.set(block + last.cell.word, default);
            }
            (Some(_), Count::Exactly(_)) => {
                return Err(Error::invalid("an array has a fixed length").in_field(path));
            }
            (Some(_), _) => {
                let (Ok(position), list) = (last.find(&plan, record.view(), word), Span::of(word)) else {
                    return Ok(());
                };
                record.arena.list_mut(list)[position..].rotate_left(1);
                record.arena.set(block + last.cell.word, Span { len: list.len - 1, ..list }.word());
            }
        }
        Ok(())
    }

    /// Drops all data that the schema lacks, at every level, so that the message can be encoded in any format.
    ///
    /// That includes the message in an `Any` of a known type, and a nested FlatBuffer. If reading those passes
    /// a limit, it fails and drops nothing.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { depth: int; }")?.root()?;
    /// let (mut message, mut buffer) = (Message::new(&probe), Vec::new());
    /// message.decode(Format::Protobuf, b"\x08\x09\x78\x01")?;
    /// assert!(message.encode(Format::FlatBuffers, &mut buffer).is_err());
    ///
    /// message.discard_unknown()?;
    /// message.encode(Format::FlatBuffers, &mut buffer)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn discard_unknown(&mut self) -> Result<(), Error> {
        let (plan, MessageState { record, rules, .. }) = (&*self.ty.plan, &mut *self.state);
        if plan.has_inner_messages && !record.is_empty() {
            // An edit removes the record's own budget, and this may be called any number of times, so each call gets a
            // new one.
            let budget = rules.binary.limits.budget(record.bytes.len() as u32).min(rules.binary.budget);
            record.scrub_within(&self.ty.job(&rules.binary), budget)?;
        }
        let mut pending =
            Vec::from_iter(std::mem::take(&mut record.arena.has_unknown).then_some((self.ty.index, ROOT)));
        while let Some((ty, block)) = pending.pop() {
            record.arena.unset(block, plan.layout(ty).unknown);
            for (_, field, word) in record.view().fields(plan, ty, block) {
                let Some(child) = field.message() else { continue };
                let blocks = if field.is_repeated() { record.view().list(word) } else { &[word] };
                pending.extend(blocks.iter().map(|&block| (child, block as Block)));
            }
        }
        Ok(())
    }

    /// Readies the record for changes. They have no budget, and are bounded only by the 32 bits of its positions.
    pub(super) fn ensure_root(&mut self) -> Result<(), Error> {
        self.state.is_edited = true;
        if self.state.record.is_empty() {
            let MessageState { record, rules, .. } = &mut *self.state;
            record.copy_input(&[]);
            record.arena.reset(record.bytes.len(), u64::MAX, &rules.binary.limits);
            record.default_block(&self.ty.plan, self.ty.index)?;
        }
        self.state.record.arena.set_budget(u64::MAX);
        Ok(())
    }
}

struct Editor<'a> {
    plan: &'a Plan,
    record: &'a mut Record,
    limits: triwire::Limits,
    /// The levels that a message may have which is copied to the end of the path.
    levels: u32,
}

impl Editor<'_> {
    /// Sets the value at `steps` from `block`, or from a new message, which it returns. Each link is
    /// made only once all below it has succeeded.
    fn set(&mut self, block: Option<Block>, steps: &[Hop<'_>], value: Value<'_>) -> Result<u64, Error> {
        let (plan, step, rest) = (self.plan, &steps[0], &steps[1..]);
        let block = block.map_or_else(|| self.record.default_block(plan, step.ty), Ok)?;
        let (layout, old) = (plan.layout(step.ty), self.record.arena.field(block, step.cell));
        let position = step.element.as_ref().map(|_| step.find(plan, self.record.view(), old.unwrap_or(0)));
        let mut child = step.follow(plan, self.record.view(), block).map(|word| word as Block);
        if let Some(Err(len)) = position {
            child = self.new_element(step, len)?;
        }
        let word = match (rest, position) {
            ([], None) => self.field(step.field, value)?,
            ([], Some(_)) => self.element(step.field, value)?,
            _ => self.set(child, rest, value)?,
        };
        let arena = &mut self.record.arena;
        match position {
            None => arena.replace(layout, block, step.cell, step.field.oneof, word),
            Some(Ok(position)) => arena.list_mut(Span::of(old.unwrap_or(0)))[position] = word,
            Some(Err(position)) => {
                arena.append(layout, block, step.cell, word)?;
                arena.list_mut(Span::of(arena.get(block + step.cell.word)))[position..].rotate_right(1);
            }
        }
        Ok(block.into())
    }

    /// Checks that the step's element may be added at `position`. For a map, makes its entry.
    fn new_element(&mut self, step: &Hop<'_>, position: usize) -> Result<Option<Block>, Error> {
        let key = match &step.element {
            Some(Element::TextKey(text)) => self.record.arena.make(text.as_bytes()),
            &Some(Element::NumberKey(word)) => word,
            &Some(Element::Index(index)) if index == position && step.field.count == Count::Many => {
                return Ok(None);
            }
            _ => {
                return Err(Error::invalid(format_args!(
                    "`{}` has only {position} elements",
                    step.field.name
                )));
            }
        };
        let entry_type = step.field.message().unwrap_or_default();
        let entry = self.record.default_block(self.plan, entry_type)?;
        self.record.arena.set(entry + self.plan.layout(entry_type).cells[0].word, key);
        Ok(Some(entry))
    }

    fn field(&mut self, field: &Field, value: Value<'_>) -> Result<u64, Error> {
        let list = match (field.count, value) {
            (Count::One, _) => return self.element(field, value),
            (Count::Exactly(len), Value::List(list)) if list.len() != usize::from(len) => {
                return Err(wrong_length(len.into(), list.len()));
            }
            (_, Value::List(list)) => list,
            _ => return Err(Error::invalid("the field is repeated: give a list, or an index in the path")),
        };
        let words = self.record.arena.allocate(list.len() as u32)?;
        for (at, value) in words.range().zip(list.iter()) {
            let word = self.element(field, value)?;
            self.record.arena.set(at as u32, word);
        }
        Ok(words.word())
    }

    fn element(&mut self, field: &Field, value: Value<'_>) -> Result<u64, Error> {
        match (&field.kind, value) {
            (Kind::Number(number), _) => match self.number(number, value)? {
                word if self.plan.is_undeclared(field, word) => Err(undeclared_error(self.plan, field, word)),
                word => Ok(word),
            },
            (Kind::String { .. } | Kind::Bytes(_), Value::String(text)) => self.text(text.as_bytes()),
            (Kind::Bytes(_), Value::Bytes(bytes)) => self.text(bytes),
            (Kind::String { .. }, Value::Bytes(bytes)) => match str::from_utf8(bytes) {
                Ok(_) => self.text(bytes),
                Err(_) => Err(Error::not_utf8(0, bytes).unplaced()),
            },
            (&Kind::Message { index, .. }, Value::Message(source))
                if std::ptr::eq(&**source.plan, self.plan) && source.ty == index =>
            {
                self.levels = self.levels.checked_sub(1).ok_or_else(|| self.limits.too_deep())?;
                let (layout, block) = (self.plan.layout(index), self.record.default_block(self.plan, index)?);
                for (position, field, word) in
                    source.block.into_iter().flat_map(|block| source.record.fields(source.plan, index, block))
                {
                    let word = self.field(field, Value::of_field(source.plan, source.record, field, word))?;
                    self.record.arena.replace(layout, block, layout.cells[position], None, word);
                }
                for &unknown in source.record.list(
                    source.block.and_then(|block| source.record.field(block, layout.unknown)).unwrap_or(0),
                ) {
                    let word = self.text(source.record.text(unknown).bytes())?;
                    self.record.arena.add_unknown(layout, block, word)?;
                }
                self.levels += 1;
                Ok(block.into())
            }
            (&Kind::Message { index, .. }, _) => {
                Err(mismatch(&format!("a `{}` of this schema", self.plan.message(index).full_name), value))
            }
            (Kind::String { .. }, _) => Err(mismatch("a string", value)),
            (Kind::Bytes(_), _) => Err(mismatch("bytes", value)),
        }
    }

    fn text(&mut self, bytes: &[u8]) -> Result<u64, Error> {
        self.limits.check_size(bytes.len())?;
        let total = self.record.bytes.len() + self.record.arena.made.len() + bytes.len();
        i32::try_from(total).map_err(|_| self.limits.too_large())?;
        Ok(self.record.arena.make(bytes))
    }

    fn number(&self, number: &Number, value: Value<'_>) -> Result<u64, Error> {
        let integer = match value {
            Value::Int(value) => Some(value.into()),
            Value::UInt(value) => Some(value.into()),
            Value::Enum(value, _) => Some(value),
            _ => None,
        };
        let float =
            if let Value::Float(value) = value { Some(value) } else { integer.map(|value| value as f64) };
        match (number.scalar, number.scalar.range(), value) {
            (Scalar::Bool, _, Value::Bool(value)) => Ok(value.into()),
            (Scalar::Bool, ..) => Err(mismatch("a bool", value)),
            (_, Some(_), Value::String(name)) if number.enumeration.is_some() => {
                let enumeration = number.enumeration.unwrap_or_default();
                let declared = &self.plan.mapping.enums[enumeration];
                let found = self.plan.names().values[enumeration].get(name).copied();
                found.ok_or_else(|| {
                    Error::invalid(format_args!(
                        "`{}` has no value \"{}\"",
                        declared.full_name,
                        Excerpt(name.as_bytes())
                    ))
                })
            }
            (_, Some(range), _) => {
                let integer = integer.ok_or_else(|| mismatch("an integer", value))?;
                integer_word(integer, range, || integer)
            }
            (scalar, None, _) => {
                let float = float.ok_or_else(|| mismatch("a number", value))?;
                if scalar == Scalar::F64 { Ok(float.to_bits()) } else { float_word(float) }
            }
        }
    }
}

fn mismatch(expected: &str, value: Value<'_>) -> Error {
    let found = match value {
        Value::Bool(_) => "a bool",
        Value::Int(_) | Value::UInt(_) => "an integer",
        Value::Float(_) => "a float",
        Value::String(_) => "a string",
        Value::Bytes(_) => "bytes",
        Value::Enum(..) => "an enum value",
        Value::Message(_) => "another message",
        Value::List(_) => "a list",
    };
    Error::invalid(format_args!("expected {expected}, found {found}"))
}
