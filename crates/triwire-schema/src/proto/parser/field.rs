//! Fields, with the messages that groups and maps imply.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Item, Scalar, Span, Type, Visibility};
use crate::proto::edition::{PROTO2, PROTO3};
use crate::proto::lexer::Kind;
use crate::proto::names;
use crate::proto::ranges::{MAX_FIELD_NUMBER, MAX_MESSAGE_SET_NUMBER};
use crate::proto::tree::{Field, FieldType, Label, Message, Number, PRIMITIVES, Primitive};

/// What a field stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Message,
    Oneof(usize),
    Extend,
}

impl Parser<'_> {
    pub(super) fn field(&mut self, parent: Option<usize>, place: Place) -> Result<Field> {
        let (start, docs) = (self.token.span, self.token.docs());
        let label = self.label(place)?;
        if self.at("map") && self.peek()? == "<" {
            return match (label, place) {
                (None, Place::Message) => self.map(parent, docs),
                (Some(_), _) => Err(Diagnostic::new(start, "a map takes no label")),
                (_, Place::Oneof(_)) => Err(self.error("a map cannot be a member of a oneof")),
                (_, Place::Extend) => Err(self.error("a map cannot be an extension")),
            };
        }
        if self.at("group") {
            self.require_label(label, place, start)?;
            return self.group(parent, label, place, docs);
        }
        let ty = self.field_type()?;
        let field = self.field_after_type(label, ty, place, docs)?;
        self.require_label(label, place, start)?;
        self.expect(";")?;
        Ok(field)
    }

    fn label(&mut self, place: Place) -> Result<Option<Label>> {
        let label = match self.token.text {
            "optional" => Label::Optional,
            "required" => Label::Required,
            "repeated" => Label::Repeated,
            _ => return Ok(None),
        };
        match (label, place) {
            (_, Place::Oneof(_)) => Err(self.error("a member of a oneof takes no label")),
            (Label::Required, Place::Extend) => Err(self.error("an extension cannot be required")),
            (Label::Required, _) if self.file.edition == PROTO3 => Err(self.unavailable("`required`")),
            (Label::Required, _) if self.uses_editions() => {
                Err(self.unavailable("`required`").help("use `[features.field_presence = LEGACY_REQUIRED]`"))
            }
            (Label::Optional, _) if self.uses_editions() => {
                Err(self.unavailable("`optional`").help("leave it out: fields have presence by default"))
            }
            _ => self.advance().map(|_| Some(label)),
        }
    }

    fn require_label(&self, label: Option<Label>, place: Place, start: Span) -> Result<()> {
        if label.is_none() && self.file.edition == PROTO2 && !matches!(place, Place::Oneof(_)) {
            let error =
                Diagnostic::new(start, "a proto2 field starts with `optional`, `required` or `repeated`");
            return Err(error.help(r#"add one, or begin the file with `syntax = "proto3";`"#));
        }
        Ok(())
    }

    pub(super) fn primitive(&self) -> Option<&'static Primitive> {
        PRIMITIVES.iter().find(|primitive| self.at(primitive.keyword_in(self.file.edition)))
    }

    fn field_type(&mut self) -> Result<FieldType> {
        match (self.primitive(), PRIMITIVES.iter().find(|primitive| self.at(primitive.keyword))) {
            (Some(primitive), _) => self.advance().map(|_| FieldType::Primitive(primitive)),
            (None, Some(renamed)) => {
                let error = self.unavailable(&format!("`{}`", renamed.keyword));
                Err(error.help(format!("it is called `{}` there", renamed.keyword_in(self.file.edition))))
            }
            (None, None) => self.reference("a type").map(FieldType::Named),
        }
    }

    /// `name = number [options]`
    fn field_after_type(
        &mut self,
        label: Option<Label>,
        ty: FieldType,
        place: Place,
        docs: String,
    ) -> Result<Field> {
        let before = self.last;
        let mut item = self.item("a field name", docs)?;
        if self.token.kind == Kind::Word && label.is_none() {
            let error = self.expected("`=`").related(before, "this is taken for the field's type");
            let FieldType::Named(name) = ty else { return Err(error) };
            return Err(error.suggest(&name.text, ["optional", "required", "repeated"]));
        }
        self.expect("=")?;
        let (oneof, most) = match place {
            Place::Message => (None, MAX_FIELD_NUMBER),
            Place::Oneof(index) => (Some(index), MAX_FIELD_NUMBER),
            Place::Extend => (None, MAX_MESSAGE_SET_NUMBER),
        };
        let number = self.number("a field number", 1..=most)?;
        let (options, default) = self.option_list()?;
        item.options = options;
        Ok(Field { item, label, ty, number, default, oneof })
    }

    fn group(
        &mut self,
        parent: Option<usize>,
        label: Option<Label>,
        place: Place,
        docs: String,
    ) -> Result<Field> {
        if self.file.edition != PROTO2 {
            let error = self.unavailable("`group`");
            let help = "use a message field with `[features.message_encoding = DELIMITED]`";
            return Err(if self.uses_editions() { error.help(help) } else { error });
        }
        self.advance()?;
        let ty = FieldType::Group(self.file.messages.len());
        let mut field = self.field_after_type(label, ty, place, docs)?;
        if !field.item.name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(Diagnostic::new(field.item.span, "the name of a group starts with a capital letter"));
        }
        self.message_body(Item { options: Vec::new(), ..field.item.clone() }, parent, Visibility::Unstated)?;
        field.item.name.make_ascii_lowercase();
        Ok(field)
    }

    fn map(&mut self, parent: Option<usize>, docs: String) -> Result<Field> {
        self.check_depth(self.depth + 1, self.max_depth, "messages and the entries of maps")?;
        self.advance()?;
        self.expect("<")?;
        let key = self.entry_field("key", 1)?;
        if !is_key(&key.ty) {
            return Err(Diagnostic::new(
                key.item.span,
                "the key of a map must be an integer, a bool or a string",
            ));
        }
        self.expect(",")?;
        if self.at("map") && self.peek()? == "<" {
            return Err(self
                .error("the value of a map cannot be a map")
                .help("wrap the inner map in a message"));
        }
        let mut fields = vec![key, self.entry_field("value", 2)?];
        self.expect(">")?;

        let is_string = |field: &Field| matches!(field.ty, FieldType::Primitive(it) if it.ty == Type::String);
        let ty =
            FieldType::Map { entry: self.file.messages.len(), holds_string: fields.iter().any(is_string) };
        let field = self.field_after_type(Some(Label::Repeated), ty, Place::Message, docs)?;
        self.expect(";")?;

        // As in protoc's descriptors, the key and the value repeat the features of their map.
        let is_feature =
            |option: &&Annotation| option.name[0].name == "features" && !option.name[0].is_extension;
        for member in &mut fields {
            member.item.options = field.item.options.iter().filter(is_feature).cloned().collect();
        }
        let item =
            Item { name: names::map_entry(&field.item.name), span: field.item.span, ..Item::default() };
        self.file.messages.push(Message { item, parent, is_map_entry: true, fields, ..Message::default() });
        Ok(field)
    }

    fn entry_field(&mut self, name: &str, value: i64) -> Result<Field> {
        if self.at("group") {
            return Err(self.error("a map cannot hold groups"));
        }
        let start = self.token.span;
        let ty = self.field_type()?;
        let span = start.to(self.last);
        let item = Item { name: name.to_owned(), span, ..Item::default() };
        Ok(Field { item, label: None, ty, number: Number { value, span }, default: None, oneof: None })
    }
}

fn is_key(ty: &FieldType) -> bool {
    let FieldType::Primitive(primitive) = ty else { return false };
    !matches!(primitive.ty, Type::Bytes | Type::Scalar(Scalar::F32 | Scalar::F64))
}
