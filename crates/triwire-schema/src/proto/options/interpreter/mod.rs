//! Reads custom options against the types that define them. This file finds the field that a name means.

mod value;

use super::literal::Dialect;
use super::standard::is_options_message;
use super::values::{Framing, Layout, Value, Values};
use super::{Catalog, Settings, Target, settings};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Annotation, Count, Field, FileId, Form, MessageId, Model, NamePart, Presence, Span, Type,
};
use crate::proto::symbols::{Kind, SymbolId, Symbols, Wanted};
use crate::proto::tree::Name;
use crate::proto::wire::{Number, encode};

const FEATURE_SET: &str = "google.protobuf.FeatureSet";

/// For the options of one declaration.
pub struct Interpreter<'a> {
    pub model: &'a Model,
    pub symbols: &'a Symbols,
    pub catalog: &'a mut Catalog,
    pub file: FileId,
    pub edition: u32,
    pub target: Target,
    /// The scope around the declaration.
    pub scope: SymbolId,
}

/// The message whose field is being set.
#[derive(Clone, Copy)]
enum Owner {
    /// One of `descriptor.proto`, which need not be in the model.
    Standard(&'static str),
    Declared(MessageId),
}

/// A field or an extension.
#[derive(Clone, Copy)]
struct Member<'a> {
    field: &'a Field,
    of: MessageId,
    /// Where it is declared.
    file: FileId,
}

/// What is known on the way from an option's name to one of its values.
#[derive(Clone, Copy)]
struct Trail<'a> {
    /// The option, or the field in text format.
    option: &'a Annotation,
    dialect: Dialect,
    /// Whether the path goes through `features`.
    in_features: bool,
    /// Whether the path goes through an `Any`. The rules about targets and lifetimes do not look inside one.
    in_any: bool,
}

impl Trail<'_> {
    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::new(self.option.span, message)
    }
}

impl<'a> Interpreter<'a> {
    /// Checks the custom options among `settings`, and encodes them all.
    pub fn encode(&mut self, settings: &Settings) -> Result<Vec<u8>> {
        let values = self.standard(settings, self.target.options_message())?;
        self.check_complete(&values)?;
        encode(|out| values.write(out, true))
    }

    /// A message that is set field by field is only known to be complete at the end.
    fn check_complete(&mut self, values: &Values) -> Result<()> {
        for entry in values.entries.values() {
            for value in &entry.values {
                if let Value::Message(inner) = value {
                    self.check_required(inner, entry.span)?;
                    self.check_complete(inner)?;
                }
            }
        }
        Ok(())
    }

    fn check_required(&mut self, values: &Values, span: Span) -> Result<()> {
        let Some(id) = values.message else { return Ok(()) };
        let mut required =
            self.catalog.shape(self.model, id).required.iter().map(|&at| &self.model[id].fields[at]);
        match required.find(|field| !values.entries.contains_key(&field.id)) {
            Some(Field { item, .. }) => {
                let error =
                    Diagnostic::new(span, format!("this value lacks the required field `{}`", item.name));
                Err(error.related(item.span, "defined here"))
            }
            None => Ok(()),
        }
    }

    fn standard(&mut self, settings: &Settings, message: &'static str) -> Result<Values> {
        let mut values = Values::default();
        for setting in settings.iter().filter(|setting| setting.spec.number != 0) {
            let varint = |value: i64| Value::Number(Number::Varint(value as u64));
            let value = match &setting.value {
                &settings::Value::Bool(value) => varint(value.into()),
                &settings::Value::Integer(value) => varint(value),
                &settings::Value::Choice(_, number) => varint(number.into()),
                settings::Value::Text(text) => Value::Bytes(text.clone()),
                settings::Value::Fields(fields) => {
                    let name = setting.spec.name;
                    Value::Message(
                        self.standard(fields, if name == "features" { FEATURE_SET } else { name })?,
                    )
                }
                settings::Value::Unread => continue,
            };
            let layout = Layout { source_only: setting.spec.source_only, ..Layout::default() };
            values.entry(setting.spec.number, layout, setting.span).push(value);
        }
        for &(ref option, dialect) in &settings.custom {
            let trail = Trail { option, dialect, in_features: message == FEATURE_SET, in_any: false };
            self.set(&mut values, Owner::Standard(message), &option.name, trail)?;
        }
        Ok(values)
    }

    /// Follows `path`, the rest of an option's name, into `values`.
    fn set(&mut self, values: &mut Values, owner: Owner, path: &[NamePart], trail: Trail) -> Result<()> {
        let ([part, rest @ ..], Some(literal)) = (path, &trail.option.value) else { return Ok(()) };
        if part.name.contains('/') {
            return self.set_any(values, owner, &part.name, trail);
        }
        let Some(member) = self.member(owner, part, trail)? else { return Ok(()) };
        let (field, name) = (member.field, &part.name);
        if trail.in_features && trail.dialect == Dialect::Option && member.file == self.file {
            return Err(
                trail.error(format!("the feature `{name}` cannot be used in the file that defines it"))
            );
        }
        if !trail.in_any {
            self.catalog.usage(&field.item).check(
                &field.item,
                trail.option.span,
                self.target,
                self.edition,
            )?;
        }
        if rest.is_empty() {
            return self.assign(values, member, literal, trail);
        }
        let (Type::Message(id), Count::One) = (field.ty, field.count) else {
            return Err(trail.error(format!("`{name}` can only be set as a whole")));
        };
        let held = values.entry(field.id, self.layout(member), trail.option.span);
        if held.is_empty() {
            held.push(Value::Message(Values::of(id)));
        }
        match &mut held[0] {
            Value::Message(inner) => self.set(inner, Owner::Declared(id), rest, trail),
            _ => Err(trail.error(format!("`{name}` has the number of another option that is set here"))),
        }
    }

    /// `None` for a reserved name, which text format passes over.
    fn member(&mut self, owner: Owner, part: &NamePart, trail: Trail) -> Result<Option<Member<'a>>> {
        let (name, model) = (&part.name, self.model);
        let (Owner::Declared(id), false) = (owner, part.is_extension) else {
            return self.extension(owner, name, trail).map(Some);
        };
        let shape = self.catalog.shape(model, id);
        let position = match (shape.by_name.get(name), shape.in_text_format.get(name)) {
            (Some(&position), _) => Some(position),
            (None, Some(&position)) if trail.dialect == Dialect::TextFormat => position,
            _ => {
                let error = trail.error(format!("`{}` has no field `{name}`", model[id].scope.full_name));
                return Err(error.suggest(name, model[id].fields.iter().map(|it| it.item.name.as_str())));
            }
        };
        Ok(position.map(|position| self.own_field(id, position)))
    }

    fn own_field(&self, of: MessageId, position: usize) -> Member<'a> {
        Member { field: &self.model[of].fields[position], of, file: self.model[of].scope.file }
    }

    fn extension(&mut self, owner: Owner, name: &str, trail: Trail) -> Result<Member<'a>> {
        let (model, owner_name) = (self.model, self.name_of(owner));
        // Text format looks from where the message is declared, not from where the option is.
        let in_text = trail.dialect == Dialect::TextFormat;
        let outer = owner_name.rsplit_once('.').map_or("", |it| it.0);
        let scope = if in_text { self.symbols.nearest(outer) } else { self.scope };
        let extension = |position: usize| {
            let it = &model.extensions[position];
            Member { field: &it.field, of: it.extends, file: it.scope.file }
        };
        let found = match (self.symbols.find(scope, name, Wanted::Option), owner) {
            (Some(Kind::Extension(position)), _) => Some(extension(position)),
            (Some(Kind::Field(id)), _) => {
                let own_name = name.rsplit('.').next().unwrap_or(name);
                let position = self.catalog.shape(model, id).by_name[own_name];
                Some(self.own_field(id, position))
            }
            (Some(Kind::Message(ty)), Owner::Declared(id))
                if in_text && model[id].form == Form::MessageSet =>
            {
                self.catalog.set_item(id, ty).map(extension)
            }
            _ => None,
        };
        let member = found.ok_or_else(|| self.not_found(scope, name, trail.option.span, Wanted::Option))?;
        let actual = &model[member.of].scope.full_name;
        if actual != owner_name {
            return Err(trail.error(format!("`{name}` belongs to `{actual}`, not to `{owner_name}`")));
        }
        Ok(member)
    }

    fn not_found(&self, scope: SymbolId, name: &str, span: Span, wanted: Wanted) -> Diagnostic {
        let name = Name { text: name.to_owned(), span };
        let error = self.symbols.resolve(self.model, scope, &name, wanted).err();
        error.expect("what is not found does not resolve")
    }

    fn name_of(&self, owner: Owner) -> &'a str {
        match owner {
            Owner::Standard(name) => name,
            Owner::Declared(id) => &self.model[id].scope.full_name,
        }
    }

    fn layout(&self, Member { field, of, .. }: Member) -> Layout {
        let form = self.model[of].form;
        let holds_options = match (field.ty, field.count) {
            (Type::Message(id), Count::One) => is_options_message(&self.model[id].scope.full_name),
            _ => false,
        };
        Layout {
            framing: match field.features {
                _ if form == Form::MessageSet => Framing::Item,
                features if features.packed => Framing::Packed,
                features if features.delimited => Framing::Group,
                _ => Framing::Plain,
            },
            implicit: (field.count, field.presence) == (Count::One, Presence::Implicit)
                && form != Form::MapEntry,
            oneof: field.oneof,
            source_only: self.catalog.usage(&field.item).source_only,
            holds_options,
        }
    }
}
