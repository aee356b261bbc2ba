//! Extension ranges, what they declare, and the extensions that fill them.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::field::Owner;
use super::{Context, FileLinker};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Count, Extension, ExtensionRange, Form, MessageId, Span, Type, Visibility};
use crate::proto::edition::PROTO3;
use crate::proto::options::{Setting, Settings, Target, Value, is_options_message};
use crate::proto::ranges::Reservations;
use crate::proto::tree::{self, FieldType, Name, Number, PRIMITIVES};

/// The extensions that a range expects, by number. `None` if it takes any.
pub type Declarations = Option<HashMap<i64, Declaration>>;

pub struct Declaration {
    /// `None` if the number is reserved.
    signature: Option<String>,
    span: Span,
}

/// What a declaration and its extension have to agree on.
fn signature(repeated: bool, ty: &str, full_name: &str) -> String {
    let label = if repeated { "repeated " } else { "" };
    format!("{label}{} {}", ty.trim_start_matches('.'), full_name.trim_start_matches('.'))
}

impl FileLinker<'_> {
    pub(super) fn extension_ranges(
        &mut self,
        message: MessageId,
        ranges: Vec<(tree::Range, Vec<Annotation>)>,
        max: i64,
        reservations: &Reservations,
        outer: Context,
    ) -> Result<Vec<ExtensionRange>> {
        let mut declared_names = HashSet::new();
        let link = |(range, options): (tree::Range, Vec<Annotation>)| {
            let (start, end) = (range.start, range.end.unwrap_or(max));
            if start.max(end) > max {
                return Err(Diagnostic::new(range.span, format!("extension numbers end at {max}")));
            }
            let settings = self.settings(&options, Target::ExtensionRange, range.span, outer.symbol)?;
            let declarations = declarations(&settings, start..=end, &mut declared_names)?;
            let ranges = self.shared.extension_ranges.entry(message).or_default();
            ranges.insert(&(start..=end), range.span, declarations)?;
            reservations.numbers.check_clear(&(start..=end), range.span)?;
            Ok(ExtensionRange { numbers: start as u32..=end as u32, options, span: range.span })
        };
        ranges.into_iter().map(link).collect()
    }

    pub(super) fn extend(&mut self, tree: tree::Extend) -> Result<()> {
        let outer = self.context(tree.parent);
        let extends = self.resolve_message(outer.symbol, &tree.extendee)?;
        self.check_extendee(extends, &tree.extendee)?;
        for tree in tree.fields {
            let number = tree.number;
            let keyword = if let FieldType::Primitive(primitive) = tree.ty { primitive.keyword } else { "" };
            let (field, _) = self.field(tree, Owner::Extendee, outer)?;
            let scope = self.scope(&field.item, outer, Visibility::Unstated)?;
            let extension = Extension { scope, extends, field };
            self.check_message_set_item(&extension)?;
            self.claim_number(&extension, number, keyword)?;
            self.shared.catalog.add_extension(self.model.extensions.len(), &extension);
            self.model.extensions.push(extension);
        }
        Ok(())
    }

    fn check_extendee(&self, id: MessageId, name: &Name) -> Result<()> {
        let extendee = &self.model[id];
        let message = if self.edition == PROTO3 && !is_options_message(&extendee.scope.full_name) {
            "proto3 allows extensions only to define custom options"
        } else if self.shared.lite.contains(&self.file) && !self.shared.lite.contains(&extendee.scope.file) {
            "a `LITE_RUNTIME` file can only extend the messages of such files"
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(name.span, message))
    }

    fn check_message_set_item(&self, Extension { extends, field, .. }: &Extension) -> Result<()> {
        let is_item =
            matches!(field.ty, Type::Message(_)) && field.count == Count::One && !field.features.delimited;
        if self.model[*extends].form == Form::MessageSet && !is_item {
            let message = "an extension of a MessageSet must be a single, length-prefixed message";
            return Err(Diagnostic::new(field.item.span, message));
        }
        Ok(())
    }

    /// `keyword` is the extension's type, if that is a primitive.
    fn claim_number(
        &mut self,
        extension: &Extension,
        Number { value, span }: Number,
        keyword: &str,
    ) -> Result<()> {
        let extendee = &self.model[extension.extends];
        let ranges = self.shared.extension_ranges.get(&extension.extends);
        let Some(range) = ranges.and_then(|ranges| ranges.get(value)) else {
            let message = format!("`{}` has no extension range that holds {value}", extendee.scope.full_name);
            return Err(Diagnostic::new(span, message).related(extendee.item.span, "defined here"));
        };
        // protoc does not enforce the extension declarations in `descriptor.proto`.
        let is_exempt = self.model[extendee.scope.file].name == "google/protobuf/descriptor.proto";
        if let Some(declarations) = range.value.as_ref().filter(|_| !is_exempt) {
            let Some(declaration) = declarations.get(&value) else {
                let error = Diagnostic::new(span, format!("the extension number {value} is not declared"));
                return Err(
                    error.related(range.span, "this range takes only the extensions that it declares")
                );
            };
            self.check_declared(extension, keyword, declaration)?;
        }
        match self.shared.extension_numbers.insert((extension.extends, value), span) {
            Some(other) if other.source == span.source => {
                let message =
                    format!("two extensions of `{}` have the number {value}", extendee.scope.full_name);
                return Err(Diagnostic::new(span, message).related(other, "the other"));
            }
            // Unrelated projects do choose the same numbers for their options, and protoc only warns.
            Some(_) => _ = self.shared.shadowed.insert(self.model.extensions.len()),
            None => {}
        }
        Ok(())
    }

    fn check_declared(&self, extension: &Extension, keyword: &str, declaration: &Declaration) -> Result<()> {
        let ty = match extension.field.ty {
            Type::Message(id) => &self.model[id].scope.full_name,
            Type::Enum(id) => &self.model[id].scope.full_name,
            _ => keyword,
        };
        let actual = signature(extension.field.count == Count::Many, ty, &extension.scope.full_name);
        let message = match &declaration.signature {
            Some(declared) if *declared == actual => return Ok(()),
            Some(declared) => format!("this extension is `{actual}`, but is declared as `{declared}`"),
            None => "the number of this extension is reserved".to_owned(),
        };
        Err(Diagnostic::new(extension.field.item.span, message).related(declaration.span, "declared here"))
    }
}

/// `names` are those that the message has declared so far.
fn declarations(
    settings: &Settings,
    numbers: RangeInclusive<i64>,
    names: &mut HashSet<Vec<u8>>,
) -> Result<Declarations> {
    let written = settings.all("declaration");
    match (settings.choice("verification"), written.is_empty()) {
        (Some(("UNVERIFIED", span)), false) => {
            return Err(Diagnostic::new(span, "a range with declarations cannot be UNVERIFIED"));
        }
        (Some(("UNVERIFIED", _)) | None, true) => return Ok(None),
        _ => {}
    }
    let mut declarations = HashMap::new();
    for (fields, span) in written.iter().filter_map(|setting| Some((setting.fields()?, setting.span))) {
        let number = match fields.get("number") {
            Some(&Setting { value: Value::Integer(number), .. }) if numbers.contains(&number) => number,
            _ => return Err(Diagnostic::new(span, "a declaration needs a `number` within its range")),
        };
        if let Some(first) = declarations.insert(number, declaration(fields, span, names)?) {
            let error = Diagnostic::new(span, format!("the extension number {number} is declared twice"));
            return Err(error.related(first.span, "first here"));
        }
    }
    Ok(Some(declarations))
}

fn declaration(fields: &Settings, span: Span, names: &mut HashSet<Vec<u8>>) -> Result<Declaration> {
    let is_primitive = |ty: &[u8]| ty == b"enum" || PRIMITIVES.iter().any(|it| it.keyword.as_bytes() == ty);
    let is_full_name = |name: &[u8]| {
        let is_word =
            |part: &[u8]| !part.is_empty() && part.iter().all(|&it| it.is_ascii_alphanumeric() || it == b'_');
        name.strip_prefix(b".").is_some_and(|path| path.split(|&byte| byte == b'.').all(is_word))
    };
    let is_reserved = fields.enabled("reserved").is_some();
    let (span, message) = match (fields.text("full_name"), fields.text("type")) {
        (None, None) if is_reserved => return Ok(Declaration { signature: None, span }),
        (Some((name, span)), _) if !is_full_name(name) => {
            (span, "a full name starts with a dot, and has one between its words")
        }
        (Some((name, span)), _) if !names.insert(name.to_vec()) => (span, "this name is declared twice"),
        (_, Some((ty, span))) if !is_full_name(ty) && !is_primitive(ty) => {
            (span, "a message or an enum is named in full here, with a leading dot")
        }
        (Some((name, _)), Some((ty, _))) => {
            let (ty, name) = (String::from_utf8_lossy(ty), String::from_utf8_lossy(name));
            let signature = signature(fields.enabled("repeated").is_some(), &ty, &name);
            return Ok(Declaration { signature: Some(signature).filter(|_| !is_reserved), span });
        }
        _ => (span, "a declaration needs both a `full_name` and a `type`"),
    };
    Err(Diagnostic::new(span, message))
}
