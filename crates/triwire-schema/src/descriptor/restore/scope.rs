//! What a file or a message holds.
//!
//! Text implies the message of a map or a group where its field stands. Fields, extensions and
//! messages are therefore interleaved so that each list keeps its order.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;

use super::field::{Member, is_entry_of, oneof_of};
use super::{Printer, invalid, name_of, numbers_of, reference};
use crate::diagnostic::Result;
use crate::input::HOW_TO_NEST_DEEPER;
use crate::proto::edition::PROTO3;
use crate::proto::numbers::{field, file, message, oneof, options, range, ty};
use crate::proto::wire::Record;
use crate::proto::{MAX_FULL_NAME, Target};

pub struct Scope<'a> {
    /// With a leading dot, unless it is empty.
    pub full_name: &'a str,
    pub messages: Vec<Record<'a>>,
    /// The field that holds `messages`.
    pub messages_field: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Field,
    Extension,
    Message,
    Enum,
}

/// Which list of a scope something is in, and its position there.
type Declaration = (Part, usize);

impl Printer<'_> {
    pub(super) fn scope(&mut self, it: &Record, full_name: &str) -> Result<()> {
        let (messages_field, enums_field, extensions_field) = match self.depth {
            0 => (file::MESSAGE, file::ENUM, file::EXTENSION),
            _ => (message::MESSAGE, message::ENUM, message::EXTENSION),
        };
        let list = |field| it.messages(field).collect::<Result<Vec<_>>>();
        let of_message = |field| if self.depth == 0 { Ok(Vec::new()) } else { list(field) };
        let scope = Scope { full_name, messages: list(messages_field)?, messages_field };
        let mut fields = members(of_message(message::FIELD)?, message::FIELD);
        let mut extensions = members(list(extensions_field)?, extensions_field);
        let mut oneofs = self.declared_oneofs(of_message(message::ONEOF)?, &fields)?;
        let owners = owners(&scope, &mut fields, &mut extensions)?;
        let enums = list(enums_field)?;

        let order = order(owners, fields.len(), extensions.len(), enums.len());
        let list_of = |part| match part {
            Part::Field => message::FIELD,
            Part::Extension => extensions_field,
            Part::Message => messages_field,
            Part::Enum => enums_field,
        };
        let mut next_field = 0;
        for (part, index) in self.as_written(order, list_of) {
            match part {
                // This field was printed with its oneof.
                Part::Field if index < next_field => {}
                Part::Field => next_field += self.statement(&scope, &fields[index..], &mut oneofs)?,
                Part::Extension => self.extension(&scope, &extensions[index])?,
                Part::Message => {
                    self.at(messages_field, index, |it| it.message(&scope.messages[index], full_name))?
                }
                Part::Enum => self.at(enums_field, index, |it| it.enumeration(&enums[index]))?,
            }
        }
        match oneofs.iter().flatten().next() {
            Some(unused) => Err(invalid(format!("the oneof `{}` has no field", name_of(unused)?))),
            None => Ok(()),
        }
    }

    /// Sorts the declarations as they stood in the original text, since generated code follows that order.
    /// Returns `order` as it is if source info is missing, or contradicts the order within a list.
    fn as_written(&mut self, order: Vec<Declaration>, list_of: impl Fn(Part) -> u32) -> Vec<Declaration> {
        let placed = |&(part, index): &Declaration| {
            Some((self.at(list_of(part), index, |printer| printer.location().start)?, (part, index)))
        };
        let Some(mut placed) = order.iter().map(placed).collect::<Option<Vec<_>>>() else { return order };
        placed.sort_by_key(|&(start, _)| start);
        let written: Vec<_> = placed.into_iter().map(|(_, declaration)| declaration).collect();
        let keeps_order = |part| written.iter().filter(|it| it.0 == part).is_sorted_by_key(|it| it.1);
        if [Part::Field, Part::Extension, Part::Message, Part::Enum].into_iter().all(keeps_order) {
            written
        } else {
            order
        }
    }

    fn message(&mut self, it: &Record, outer: &str) -> Result<()> {
        self.comment();
        self.visibility(it, message::VISIBILITY);
        let name = self.opening("message", it)?;
        self.message_body(it, name, outer)
    }

    /// All that follows the opening brace.
    pub(super) fn message_body(&mut self, it: &Record, name: Range<usize>, outer: &str) -> Result<()> {
        let full_name = format!("{outer}.{}", name_of(it)?);
        if full_name.len() > MAX_FULL_NAME + 1 {
            return Err(invalid(format!("a full name is over the limit of {MAX_FULL_NAME} characters")));
        }
        if self.depth == self.max_depth {
            let cause = format!("messages nest deeper than the limit of {}", self.max_depth);
            return Err(invalid(cause).help(HOW_TO_NEST_DEEPER));
        }
        self.option_statements(it, message::OPTIONS, Target::Message, name)?;
        self.depth += 1;
        self.scope(it, &full_name)?;
        self.depth -= 1;
        self.each(it, message::EXTENSION_RANGE, |printer, it| {
            printer.put("extensions ");
            let numbers = printer.put(&numbers_of(it, 1));
            let options = printer.options(it, range::OPTIONS, Target::ExtensionRange, numbers)?;
            printer.option_list(&options);
            printer.line(";");
            Ok(())
        })?;
        self.reserved(it, (message::RESERVED_RANGE, message::RESERVED_NAME), 1)?;
        self.line("}");
        Ok(())
    }

    /// Takes out the oneofs that only stand for a proto3 `optional`.
    fn declared_oneofs<'a>(
        &self,
        all: Vec<Record<'a>>,
        fields: &[Member],
    ) -> Result<Vec<Option<Record<'a>>>> {
        let mut oneofs: Vec<_> = all.into_iter().map(Some).collect();
        for it in fields.iter().map(|it| &it.record).filter(|it| it.flag(field::PROTO3_OPTIONAL)) {
            let own = it.integer(field::ONEOF).and_then(|index| oneofs.get_mut(index as usize)?.take());
            if own.is_none() || self.edition != PROTO3 {
                let name = name_of(it)?;
                return Err(invalid(format!(
                    "`{name}` is a proto3 `optional`, so needs proto3 and a oneof of its own"
                )));
            }
        }
        Ok(oneofs)
    }

    /// Prints the first of `fields`, or the whole oneof that it starts. Returns how many fields it printed.
    fn statement(
        &mut self,
        scope: &Scope,
        fields: &[Member],
        oneofs: &mut [Option<Record>],
    ) -> Result<usize> {
        let first = &fields[0];
        let Some(index) = oneof_of(&first.record) else { return self.field(scope, first).map(|()| 1) };
        let Some(it) = oneofs.get_mut(index).and_then(Option::take) else {
            let name = name_of(&first.record)?;
            return Err(invalid(format!(
                "`{name}` is in a oneof that is missing, or whose fields are not together"
            )));
        };
        self.at(message::ONEOF, index, Self::comment);
        let name = self.opening("oneof", &it)?;
        self.option_statements(&it, oneof::OPTIONS, Target::Oneof, name)?;
        let count = fields.iter().take_while(|it| oneof_of(&it.record) == Some(index)).count();
        fields[..count].iter().try_for_each(|member| self.field(scope, member))?;
        self.line("}");
        Ok(count)
    }
}

/// Interleaves the lists, keeping the order of each. A message that no field implies comes as late as it can.
fn order(
    owners: Vec<Option<Declaration>>,
    fields: usize,
    extensions: usize,
    enums: usize,
) -> Vec<Declaration> {
    let last_owned = owners.iter().rposition(Option::is_some).map_or(0, |index| index + 1);
    let mut steps: Vec<_> = owners.into_iter().enumerate().collect();
    steps.splice(
        last_owned..last_owned,
        [(0, Some((Part::Field, fields))), (0, Some((Part::Extension, extensions)))],
    );
    let (mut fields, mut extensions) = ((0..fields).peekable(), (0..extensions).peekable());
    let mut order = Vec::new();
    for (index, owner) in steps {
        match owner {
            None => order.push((Part::Message, index)),
            Some((part, last)) => {
                let rest = if part == Part::Field { &mut fields } else { &mut extensions };
                order.extend(iter::from_fn(|| rest.next_if(|&next| next <= last)).map(|next| (part, next)));
            }
        }
    }
    order.extend((0..enums).map(|index| (Part::Enum, index)));
    order
}

fn members(records: Vec<Record<'_>>, list: u32) -> Vec<Member<'_>> {
    records
        .into_iter()
        .enumerate()
        .map(|(index, record)| Member { record, list, index, implied: None })
        .collect()
}

/// Pairs maps and groups with their messages, and gives the field that implies each message.
fn owners<'a>(
    scope: &Scope,
    fields: &mut [Member<'a>],
    extensions: &mut [Member<'a>],
) -> Result<Vec<Option<Declaration>>> {
    let mut owners = vec![None; scope.messages.len()];
    let mut unclaimed = HashMap::new();
    for (index, it) in scope.messages.iter().enumerate() {
        let is_entry = it.message(message::OPTIONS)?.flag(options::MAP_ENTRY);
        unclaimed.insert(name_of(it)?, (index, is_entry));
    }
    let fields = fields.iter_mut().map(|it| ((Part::Field, it.index), it));
    for (owner, member) in fields.chain(extensions.iter_mut().map(|it| ((Part::Extension, it.index), it))) {
        let it = &member.record;
        let Some(type_name) = it.string(field::TYPE_NAME).map(reference).transpose()? else { continue };
        let (path, name) = type_name.rsplit_once('.').unwrap_or((scope.full_name, type_name));
        let is_here = path == scope.full_name
            || !type_name.starts_with('.')
                && scope.full_name.strip_suffix(path).is_some_and(|it| it.ends_with('.'));
        let Some(&(index, is_entry)) = unclaimed.get(name).filter(|_| is_here) else { continue };
        if is_entry && !is_entry_of(&scope.messages[index], it)? {
            return Err(invalid(format!(
                "`{name}` is not the entry that a map called `{}` would have",
                name_of(it)?
            )));
        }
        if is_entry || it.integer(field::TYPE) == Some(ty::GROUP) {
            (member.implied, owners[index]) = (Some(index), Some(owner));
            unclaimed.remove(name);
        }
    }
    Ok(owners)
}
