//! Resolves a path such as `people[3].name` against a type.

use triwire::Error;
use triwire::internal::json::parse_integer;
use triwire::internal::rules::json::maps::parse_key;
use triwire::internal::rules::spelling::suggest;
use triwire::internal::{Excerpt, Result};
use triwire_schema::mapping::{Count, Field, Kind};

use crate::names::Meaning;
use crate::plan::{Cell, Plan};
use crate::record::{Block, View};

/// A field of the message that the hops before it lead to, or one of its elements.
pub struct Hop<'a> {
    pub ty: usize,
    pub field: &'a Field,
    pub cell: Cell,
    pub element: Option<Element>,
}

/// A map's entry is followed by a step to its value.
pub enum Element {
    Index(usize),
    NumberKey(u64),
    TextKey(String),
}

/// At least one step.
pub fn resolve<'a>(plan: &'a Plan, mut ty: usize, path: &str) -> Result<Vec<Hop<'a>>> {
    let malformed = || {
        Error::invalid(format_args!(
            "\"{}\" is not a path such as `people[3].name`",
            Excerpt(path.as_bytes())
        ))
    };
    let (mut steps, mut rest) = (Vec::new(), path);
    loop {
        let len = if rest.starts_with('[') {
            rest.find(']').ok_or_else(malformed)? + 1
        } else {
            rest.find(['.', '[']).unwrap_or(rest.len())
        };
        let (mut step, after) = (named(plan, ty, &rest[..len])?, &rest[len..]);
        rest = after;
        if let Some(inside) = rest.strip_prefix('[') {
            let (key, after) = match inside.strip_prefix('"') {
                Some(quoted) => quoted.split_once("\"]"),
                None => inside.split_once(']'),
            }
            .ok_or_else(malformed)?;
            (step.element, rest) = (Some(element(plan, step.field, key)?), after);
        }
        if let (Some(entry), Count::Map, Some(_)) = (step.field.message(), step.field.count, &step.element) {
            steps
                .push(std::mem::replace(&mut step, named(plan, entry, &plan.message(entry).fields[1].name)?));
        }
        let (field, is_one) = (step.field, !step.field.is_repeated() || step.element.is_some());
        steps.push(step);
        if rest.is_empty() {
            return Ok(steps);
        }
        rest = rest.strip_prefix('.').ok_or_else(malformed)?;
        let why = if is_one { "is no message" } else { "needs an index or a key" };
        ty = field
            .message()
            .filter(|_| is_one)
            .ok_or_else(|| Error::invalid(format_args!("`{}` {why}", field.name)))?;
    }
}

fn named<'a>(plan: &'a Plan, ty: usize, name: &str) -> Result<Hop<'a>> {
    let found = match plan.names().fields[ty].get(name) {
        Some(&Meaning::Field(index)) => Some((&plan.message(ty).fields[index], plan.layout(ty).cells[index])),
        _ => None,
    };
    // A group has another name in text, which no path takes.
    let (field, cell) = found.filter(|(field, _)| field.name == name).ok_or_else(|| {
        let (message, name) = (plan.message(ty), name.as_bytes());
        let hint = suggest(name, message.fields.iter().map(|field| field.name.as_str()));
        Error::unknown(format_args!("`{}` has no field \"{}\"{hint}", message.full_name, Excerpt(name)))
    })?;
    Ok(Hop { ty, field, cell, element: None })
}

fn element(plan: &Plan, field: &Field, key: &str) -> Result<Element> {
    match (field.count, field.message().map(|entry| plan.message(entry).fields.first().map(|key| &key.kind)))
    {
        (Count::One, _) => Err(Error::invalid(format_args!("`{}` is not repeated", field.name))),
        (Count::Map, Some(Some(Kind::Number(number)))) => {
            parse_key(key.as_bytes(), number.scalar).map(Element::NumberKey)
        }
        (Count::Map, _) => Ok(Element::TextKey(key.to_owned())),
        _ => parse_integer(key.as_bytes(), false)
            .and_then(|index| index.try_into().ok())
            .map(Element::Index)
            .ok_or_else(|| Error::invalid(format_args!("\"{}\" is not an index", Excerpt(key.as_bytes())))),
    }
}

impl Hop<'_> {
    /// The position in `list` of the step's element, or else where it would be inserted.
    pub fn find(&self, plan: &Plan, record: View<'_>, list: u64) -> std::result::Result<usize, usize> {
        let (elements, entry_type) = (record.list(list), self.field.message().unwrap_or_default());
        let key =
            |&entry: &u64| record.field(entry as Block, plan.layout(entry_type).cells[0]).unwrap_or_default();
        match &self.element {
            Some(Element::TextKey(text)) => {
                elements.binary_search_by_key(&text.as_bytes(), |entry| record.text(key(entry)).bytes())
            }
            &Some(Element::NumberKey(word)) => elements.binary_search_by(|entry| {
                record.compare(plan, &plan.message(entry_type).fields[0].kind, key(entry), word)
            }),
            &Some(Element::Index(index)) if index < elements.len() => Ok(index),
            _ => Err(elements.len()),
        }
    }

    /// The word that the step leads to from `block`, if it is set.
    pub fn follow(&self, plan: &Plan, record: View<'_>, block: Block) -> Option<u64> {
        let word = record.field(block, self.cell)?;
        if self.element.is_none() {
            Some(word)
        } else {
            Some(record.list(word)[self.find(plan, record, word).ok()?])
        }
    }
}
