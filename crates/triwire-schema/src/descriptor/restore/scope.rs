//! What a file or a message holds.
//!
//! Text implies the message of a map or a group where its field stands. Fields, extensions and
//! messages are therefore interleaved so that each list keeps its order.

use std::collections::HashMap;
use std::ops::Range;

use super::field::{Member, is_entry_of, oneof_of};
use super::{Printer, invalid, name_of, numbers_of, reference};
use crate::compiler::HOW_TO_NEST_DEEPER;
use crate::descriptor::numbers::{field, file, message, oneof, options, range, ty};
use crate::descriptor::wire::Record;
use crate::diagnostic::Result;
use crate::proto::edition::PROTO3;
use crate::proto::{MAX_FULL_NAME, Target};

pub struct Scope<'a> {
    /// With a leading dot, unless it is empty.
    pub full_name: &'a str,
    pub messages: Vec<Record<'a>>,
    /// The field that holds `messages`.
    pub messages_field: u32,
}

/// Which list a field is in, and its position there.
#[derive(Clone, Copy)]
enum Owner {
    Field(usize),
    Extension(usize),
}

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

        // Messages that no field implies come as late as their order allows.
        let (mut next_field, mut next_extension) = (0, 0);
        let last_owned = owners.iter().rposition(Option::is_some).map_or(0, |index| index + 1);
        let mut steps: Vec<_> = owners.into_iter().enumerate().collect();
        let rest = [Owner::Field(fields.len()), Owner::Extension(extensions.len())];
        steps.splice(last_owned..last_owned, rest.map(|owner| (0, Some(owner))));
        for (index, owner) in steps {
            match owner {
                None => self.at(messages_field, index, |it| it.message(&scope.messages[index], full_name))?,
                Some(Owner::Field(last)) => {
                    while next_field < fields.len().min(last + 1) {
                        next_field += self.statement(&scope, &fields[next_field..], &mut oneofs)?;
                    }
                }
                Some(Owner::Extension(last)) => {
                    while next_extension < extensions.len().min(last + 1) {
                        self.extension(&scope, &extensions[next_extension])?;
                        next_extension += 1;
                    }
                }
            }
        }
        if let Some(unused) = oneofs.iter().flatten().next() {
            return Err(invalid(format!("the oneof `{}` has no field", name_of(unused)?)));
        }
        self.each(it, enums_field, Self::enumeration)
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

    /// Prints the first of `fields`, or the whole oneof that it starts. Returns how many those are.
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
) -> Result<Vec<Option<Owner>>> {
    let mut owners = vec![None; scope.messages.len()];
    let mut unclaimed = HashMap::new();
    for (index, it) in scope.messages.iter().enumerate() {
        let is_entry = it.message(message::OPTIONS)?.flag(options::MAP_ENTRY);
        unclaimed.insert(name_of(it)?, (index, is_entry));
    }
    let fields = fields.iter_mut().map(|it| (Owner::Field(it.index), it));
    for (owner, member) in fields.chain(extensions.iter_mut().map(|it| (Owner::Extension(it.index), it))) {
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
