//! Messages, and the statements in them other than fields.

use std::ops::RangeInclusive;

use super::Parser;
use super::field::Place;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Item, Visibility};
use crate::proto::edition::PROTO3;
use crate::proto::lexer::Kind;
use crate::proto::ranges::MAX_MESSAGE_SET_NUMBER;
use crate::proto::tree::{Extend, Message, Name, Range, Reserved};

/// Which of these a message may really use depends on its options.
const RANGE_NUMBERS: RangeInclusive<i64> = 1..=MAX_MESSAGE_SET_NUMBER;

/// Each range gets its own copy of the options, so their number has to be bounded.
const MAX_RANGES_SHARING_OPTIONS: usize = 100;

impl Parser<'_> {
    pub(super) fn message(
        &mut self,
        parent: Option<usize>,
        visibility: Visibility,
        docs: String,
    ) -> Result<()> {
        self.advance()?;
        let item = self.item("a message name", docs)?;
        self.message_body(item, parent, visibility).map(drop)
    }

    /// Adds the message to the file and returns its position.
    pub(super) fn message_body(
        &mut self,
        item: Item,
        parent: Option<usize>,
        visibility: Visibility,
    ) -> Result<usize> {
        self.depth += 1;
        self.check_depth(self.depth, self.max_depth, "messages")?;
        // Its place is taken first, so that it comes before the messages that it holds.
        let index = self.file.messages.len();
        self.file.messages.push(Message::default());
        let mut message = Message { item, parent, visibility, ..Message::default() };
        self.block(|parser| parser.message_statement(&mut message, index))?;
        self.file.messages[index] = message;
        self.depth -= 1;
        Ok(index)
    }

    fn message_statement(&mut self, message: &mut Message, index: usize) -> Result<()> {
        if self.definition(Some(index))? {
            return Ok(());
        }
        match self.token.text {
            "option" => self.option_statement().map(|option| message.item.options.push(option)),
            "oneof" => self.oneof(message, index),
            "extensions" => self.extension_ranges(message),
            "reserved" => self.reserved(&mut message.reserved, RANGE_NUMBERS),
            _ => self.field(Some(index), Place::Message).map(|field| message.fields.push(field)),
        }
    }

    fn oneof(&mut self, message: &mut Message, index: usize) -> Result<()> {
        let docs = self.advance()?.docs();
        let mut item = self.item("a oneof name", docs)?;
        let (place, fields_before) = (Place::Oneof(message.oneofs.len()), message.fields.len());
        self.block(|parser| match parser.token.text {
            "option" => parser.option_statement().map(|option| item.options.push(option)),
            _ => parser.field(Some(index), place).map(|field| message.fields.push(field)),
        })?;
        if message.fields.len() == fields_before {
            return Err(Diagnostic::new(item.span, "a oneof needs at least one field"));
        }
        message.oneofs.push(item);
        Ok(())
    }

    pub(super) fn extend(&mut self, parent: Option<usize>) -> Result<()> {
        self.advance()?;
        let extendee = self.reference("the message to extend")?;
        let mut fields = Vec::new();
        self.block(|parser| parser.field(parent, Place::Extend).map(|field| fields.push(field)))?;
        if fields.is_empty() {
            return Err(Diagnostic::new(extendee.span, "an `extend` needs at least one field"));
        }
        self.file.extends.push(Extend { parent, extendee, fields });
        Ok(())
    }

    fn extension_ranges(&mut self, message: &mut Message) -> Result<()> {
        if self.file.edition == PROTO3 {
            return Err(self.unavailable("`extensions`"));
        }
        self.advance()?;
        let ranges = self.list(|parser| parser.range(RANGE_NUMBERS))?;
        let options = self.option_list()?.0;
        if let Some(excess) = ranges.get(MAX_RANGES_SHARING_OPTIONS).filter(|_| !options.is_empty()) {
            let message = format!("over the limit of {MAX_RANGES_SHARING_OPTIONS} ranges that share options");
            return Err(Diagnostic::new(excess.span, message).help("start another `extensions` statement"));
        }
        message.extension_ranges.extend(ranges.into_iter().map(|range| (range, options.clone())));
        self.expect(";")
    }

    pub(super) fn reserved(&mut self, reserved: &mut Reserved, valid: RangeInclusive<i64>) -> Result<()> {
        self.advance()?;
        if self.at_string() || self.token.kind == Kind::Word {
            reserved.names.extend(self.list(Self::reserved_name)?);
        } else {
            reserved.numbers.extend(self.list(|parser| parser.range(valid.clone()))?);
        }
        self.expect(";")
    }

    fn reserved_name(&mut self) -> Result<Name> {
        if !self.uses_editions() {
            return self.string("a reserved name");
        }
        if self.at_string() {
            return Err(self.unavailable("a reserved name in quotes").help("leave out the quotes"));
        }
        Ok(Name { text: self.word("a reserved name")?.to_owned(), span: self.last })
    }

    fn range(&mut self, valid: RangeInclusive<i64>) -> Result<Range> {
        let start = self.number("a number in a range", valid.clone())?;
        let end = if !self.eat("to")? {
            Some(start.value)
        } else if self.eat("max")? {
            None
        } else {
            Some(self.number("a number in a range", valid)?.value)
        };
        Ok(Range { start: start.value, end, span: start.span.to(self.last) })
    }
}
