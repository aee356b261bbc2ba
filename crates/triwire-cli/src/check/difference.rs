//! Finds where two readings of one record differ in meaning.
//!
//! Fields and enum values are matched as the check of the schemas matches them, so a new name or a
//! wider type is no difference, and neither is a field that was removed.

use std::fmt::Display;
use std::rc::Rc;

use serde::Serialize;
use triwire_dynamic::{Error, Format, Message, MessageRef, Options, Value};
use triwire_schema::evolution::{
    Pair, Version, counterparts, enum_counterpart, is_retargeted, may_drop_fields,
};
use triwire_schema::mapping::{Content, Count, Field, Form, Kind, Number, Presence, WellKnown};

use super::reading::{Reading, show};
use super::versions::Versions;

/// Below this, the messages inside bytes are not opened: each one may nest as deep as the limits allow.
const DEEPEST_OPENED: usize = 64;

#[derive(Serialize)]
pub struct Difference {
    pub path: String,
    /// `None` where the old schema's value cannot be named.
    pub old: Option<String>,
    /// `None` where the new schema fails.
    pub new: Option<String>,
    pub error: Option<String>,
}

type Same = Result<(), Difference>;

impl Difference {
    /// The new schema fails to read what the old one reads as `old`.
    pub fn failure(old: &Message, error: Error) -> Self {
        let path = error.path();
        let old = old.get(&path).ok().map(show);
        Self { path, old, new: None, error: Some(error.to_string()) }
    }

    fn of(old: impl Display, new: impl Display) -> Self {
        Self { path: String::new(), old: Some(old.to_string()), new: Some(new.to_string()), error: None }
    }

    fn within(mut self, step: impl Display) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

pub struct Comparer<'a> {
    versions: Versions<'a>,
    is_protobuf: bool,
    options: Options,
    depth: usize,
    /// For each old type, its matches with each new type that it has been compared with.
    matches: Vec<Vec<Rc<Matches<'a>>>>,
}

/// A field with its position in its message.
type Placed<'a> = (usize, &'a Field);

struct Matches<'a> {
    types: Pair,
    kept: Vec<Kept<'a>>,
    /// The old fields that no new field reads although they were not removed, and union members whose type has changed.
    lost: Vec<Placed<'a>>,
    added: Vec<Placed<'a>>,
}

struct Kept<'a> {
    from: Placed<'a>,
    to: Placed<'a>,
    /// The same bits mean the same in both.
    is_alike: bool,
}

impl<'a> Matches<'a> {
    fn new(versions: Versions<'a>, types: Pair) -> Self {
        let (before, after) = (&versions.old.version, &versions.new.version);
        let (old, new) = (before.message(types.old), after.message(types.new));
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        let mut unmatched: Vec<_> = new.fields.iter().enumerate().map(Some).collect();
        for (from, index) in old.fields.iter().enumerate().zip(counterparts(old, new)) {
            match index.and_then(|index| unmatched[index].take()) {
                Some(to) if !is_retargeted((before, from.1), (after, to.1)) => {
                    kept.push(Kept { from, to, is_alike: are_alike((before, from.1), (after, to.1)) })
                }
                _ if !may_drop_fields(before, after, types) => lost.push(from),
                _ => {}
            }
        }
        Self { types, kept, lost, added: unmatched.into_iter().flatten().collect() }
    }
}

/// Whether both are numbers, strings or plain bytes, and differ in nothing that gives those a meaning.
fn are_alike((before, from): (&Version, &Field), (after, to): (&Version, &Field)) -> bool {
    let is_same_kind = match (&from.kind, &to.kind) {
        (&Kind::Number(old), &Kind::Number(new)) => {
            let values = [(before, old), (after, new)].map(|(version, number)| {
                let values = number.enumeration.map(|index| version.mapping.enums[index].values.iter());
                values.map(|values| Vec::from_iter(values.map(|value| (value.name(), value.word))))
            });
            values[0] == values[1] && Number { enumeration: new.enumeration, ..old } == new
        }
        (Kind::Message { .. } | Kind::Bytes(Content::Nested(_)), _) => false,
        (old, new) => old == new && from.default_text() == to.default_text(),
    };
    is_same_kind && (from.count, from.presence) == (to.count, to.presence)
}

impl<'a> Comparer<'a> {
    pub fn new(versions: Versions<'a>, format: Format, options: Options) -> Self {
        let is_protobuf = format.bare() == Format::Protobuf;
        let matches = vec![Vec::new(); versions.old.version.mapping.messages.len()];
        Self { versions, is_protobuf, options, depth: 0, matches }
    }

    pub fn compare(&mut self, types: Pair, old: &Message, new: &Message) -> Same {
        self.messages(types, &old.root(), &new.root())
    }

    fn matches(&mut self, types: Pair) -> Rc<Matches<'a>> {
        let met = &mut self.matches[types.old];
        met.iter().find(|matches| matches.types == types).cloned().unwrap_or_else(|| {
            let matches = Rc::new(Matches::new(self.versions, types));
            met.push(matches.clone());
            matches
        })
    }

    fn messages(&mut self, types: Pair, old: &MessageRef<'_>, new: &MessageRef<'_>) -> Same {
        if let Some(same) = self.contents_of_any(types, old, new) {
            return same;
        }
        let (Versions { old: before, new: after }, matches) = (self.versions, self.matches(types));
        if let Some(&lost) = matches.lost.iter().find(|lost| old.field(lost.0).is_some()) {
            return Err(self.loss(types, lost, old, new));
        }
        self.depth += 1;
        let same = matches.kept.iter().try_for_each(|&Kept { from, to, is_alike }| {
            if is_alike && old.has_same_bits(from.0, new, to.0) {
                return Ok(());
            }
            let old = Reading::of_field(&before.version, from.1, old.field(from.0));
            let new = Reading::of_field(&after.version, to.1, new.field(to.0));
            self.fields(old, new).map_err(|difference| difference.within(&from.1.name))
        });
        self.depth -= 1;
        same?;
        matches.added.iter().try_for_each(|&(index, field)| match new.field(index) {
            Some(value) if !is_blank(value) => {
                Err(Difference::of("no such field", show(Some(value))).within(&field.name))
            }
            _ => Ok(()),
        })
    }

    fn loss(
        &self,
        types: Pair,
        (index, lost): Placed<'_>,
        old: &MessageRef<'_>,
        new: &MessageRef<'_>,
    ) -> Difference {
        let (before, after) = (&self.versions.old.version, &self.versions.new.version);
        if !matches!(before.message(types.old).form, Form::Union { .. }) {
            return Difference::of(show(old.field(index)), "no such field").within(&lost.name);
        }
        let mut members = after.message(types.new).fields.iter().enumerate();
        let read = members.find(|&(index, _)| new.field(index).is_some());
        Difference::of(
            before.describe(lost),
            read.map_or("no member".into(), |(_, member)| after.describe(member)),
        )
    }

    fn fields(&mut self, old: Reading<'_>, new: Reading<'_>) -> Same {
        if !old.is_list() && !new.is_list() {
            return self.values(old, new);
        }
        // A singular field that leaves out a default other than zero has still got that value.
        let has_hidden_value = old.field.count == Count::One
            && old.field.presence == Presence::Implicit
            && matches!(old.field.kind, Kind::Number(number) if number.default != 0);
        let (from, to) = (old.elements(&new), new.elements(&old));
        if from.len() != to.len() || has_hidden_value && to.len() == 0 {
            return Err(Difference::of(old, new));
        }
        from.zip(to).enumerate().try_for_each(|(position, (from, to))| {
            self.values(from, to).map_err(|difference| {
                match from.key().filter(|_| old.field.count == Count::Map) {
                    Some(key) => Difference { path: without_value(&difference.path), ..difference }
                        .within(format_args!("[{key}]")),
                    None if old.is_list() => difference.within(format_args!("[{position}]")),
                    None => difference,
                }
            })
        })
    }

    fn values(&mut self, old: Reading<'_>, new: Reading<'_>) -> Same {
        let is_same = match (old.value, new.value, old.field.message(), new.field.message()) {
            (Some(Value::Message(from)), Some(Value::Message(to)), Some(old), Some(new)) => {
                return self.messages(Pair { old, new }, &from, &to);
            }
            (from, to, Some(_), Some(_)) => from.is_none() && to.is_none(),
            (from, to, Some(_), None) if self.is_protobuf && matches!(new.field.kind, Kind::Bytes(_)) => {
                old.field.count != Count::Map && (to.is_some() || from.is_none_or(is_blank))
            }
            (_, _, Some(_), None) | (_, _, None, Some(_)) => match (old.unwrapped(), new.unwrapped()) {
                (Some(inner), _) => return self.fields(inner, new),
                (_, Some(inner)) => return self.fields(old, inner),
                _ => old.value.is_none() && new.value.is_none(),
            },
            _ => match self.contents_of_nested(old, new) {
                Some(same) => return same,
                None => is_same_leaf(old, new),
            },
        };
        if is_same { Ok(()) } else { Err(Difference::of(old, new)) }
    }

    fn contents_of_any(&mut self, types: Pair, old: &MessageRef<'_>, new: &MessageRef<'_>) -> Option<Same> {
        let (before, after) = (&self.versions.old.version, &self.versions.new.version);
        let forms = [before.message(types.old).well_known, after.message(types.new).well_known];
        let Value::String(url) = (forms == [Some(WellKnown::Any); 2]).then(|| old.field(0))?? else {
            return None;
        };
        let name = url.rsplit('/').next()?;
        let (from, Some(to)) = (before.find(name)?, after.find(name)) else {
            return Some(Err(Difference::of(format_args!("a `{name}`"), "an `Any` of an unknown type")));
        };
        let bytes =
            [old, new].map(|any| if let Some(Value::Bytes(bytes)) = any.field(1) { bytes } else { &[] });
        self.contents(Pair { old: from, new: to }, Format::Protobuf, bytes)
    }

    fn contents_of_nested(&mut self, old: Reading<'_>, new: Reading<'_>) -> Option<Same> {
        let (&Kind::Bytes(Content::Nested(from)), &Kind::Bytes(Content::Nested(to))) =
            (&old.field.kind, &new.field.kind)
        else {
            return None;
        };
        self.contents(Pair { old: from, new: to }, Format::FlatBuffers, [old.bytes()?, new.bytes()?])
    }

    /// Compares the messages inside bytes. `None` if they are left as bytes.
    fn contents(&mut self, types: Pair, format: Format, [from, to]: [&[u8]; 2]) -> Option<Same> {
        if self.depth >= DEEPEST_OPENED {
            return None;
        }
        let mut old = Message::with_options(&self.versions.old.ty(types.old).ok()?, self.options);
        let mut new = Message::with_options(&self.versions.new.ty(types.new).ok()?, self.options);
        old.decode(format, from).ok()?;
        if let Err(error) = new.decode(format, to) {
            return Some(Err(Difference::failure(&old, error)));
        }
        let outer = (self.depth, self.is_protobuf);
        (self.depth, self.is_protobuf) = (self.depth + 1, format == Format::Protobuf);
        let same = self.compare(types, &old, &new);
        (self.depth, self.is_protobuf) = outer;
        Some(same)
    }
}

fn is_same_leaf(old: Reading<'_>, new: Reading<'_>) -> bool {
    match (old.enum_word(), new.enum_word(), old.amount(), new.amount()) {
        (Some((from, word)), Some((to, read)), ..) => {
            enum_counterpart((old.version, from), (new.version, to), word) == Some(read)
        }
        (.., Some(from), Some(to)) => from.is_kept_by(to),
        (.., None, None) => {
            let keeps_sign = old.is_signed_bytes() == new.is_signed_bytes();
            old.bytes() == new.bytes() && (keeps_sign || old.bytes().is_some_and(<[u8]>::is_ascii))
        }
        _ => old.value.is_none() && new.value.is_none(),
    }
}

/// Whether it is all zero or empty, as the members of a struct are that were not stored.
fn is_blank(value: Value<'_>) -> bool {
    match value {
        Value::Bool(false) | Value::Int(0) | Value::UInt(0) | Value::Enum(0, _) | Value::Float(0.0) => true,
        Value::String("") | Value::Bytes([]) => true,
        Value::Message(message) => message.fields().all(|(_, value)| is_blank(value)),
        Value::List(list) => list.iter().all(is_blank),
        _ => false,
    }
}

/// A path goes from a map's key straight into its value.
fn without_value(path: &str) -> String {
    path.strip_prefix("value").map_or(path, |rest| rest.trim_start_matches('.')).into()
}
