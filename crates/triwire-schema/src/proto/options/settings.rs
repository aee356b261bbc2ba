//! Checks the standard options of a declaration and makes their values easy to ask for.

use std::collections::BTreeMap;

use super::literal::{self, Dialect};
use super::standard::{Choices, Kind, OPTIONS, Spec, Target};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Literal, NamePart, Scalar, Span};
use crate::proto::edition;

pub fn is_named(option: &Annotation, name: &str) -> bool {
    matches!(&option.name[..], [part] if !part.is_extension && part.name == name)
}

/// The standard options of one declaration, or the fields of one such option.
#[derive(Default)]
pub struct Settings {
    standard: BTreeMap<&'static str, Vec<Setting>>,
    /// Those that set an extension, still unread. Their names start at the extension.
    pub(super) custom: Vec<(Annotation, Dialect)>,
}

pub struct Setting {
    pub(super) spec: &'static Spec,
    pub value: Value,
    pub span: Span,
}

pub enum Value {
    Bool(bool),
    Integer(i64),
    Text(Vec<u8>),
    Choice(&'static str, i32),
    Fields(Settings),
    Unread,
}

impl Settings {
    /// Reads a declaration's options. Custom ones are only collected.
    pub fn read(options: &[Annotation], target: Target, edition: u32) -> Result<Self> {
        let mut settings = Self::default();
        for option in options {
            Reader { target, edition, option, dialect: Dialect::Option }.set(
                &mut settings,
                OPTIONS,
                &option.name,
            )?;
        }
        Ok(settings)
    }

    pub fn all(&self, name: &str) -> &[Setting] {
        self.standard.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.standard.values().flatten()
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.all(name).first()
    }

    /// Where the option is set to `true`, if it is.
    pub fn enabled(&self, name: &str) -> Option<Span> {
        self.get(name)
            .filter(|setting| matches!(setting.value, Value::Bool(true)))
            .map(|setting| setting.span)
    }

    pub fn choice(&self, name: &str) -> Option<(&'static str, Span)> {
        match self.get(name)? {
            &Setting { value: Value::Choice(choice, _), span, .. } => Some((choice, span)),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<(&[u8], Span)> {
        match self.get(name)? {
            Setting { value: Value::Text(text), span, .. } => Some((text, *span)),
            _ => None,
        }
    }

    pub fn feature(&self, name: &str) -> Option<(&'static str, Span)> {
        self.get("features")?.fields()?.choice(name)
    }

    /// Each feature that is set, with its value.
    pub fn features(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let features = self.get("features").and_then(Setting::fields).into_iter();
        features.flat_map(|set| set.standard.keys().filter_map(|&name| Some((name, set.choice(name)?.0))))
    }
}

impl Setting {
    /// The number of an enum value.
    pub fn number(&self) -> Option<i32> {
        if let Value::Choice(_, number) = self.value { Some(number) } else { None }
    }

    pub fn fields(&self) -> Option<&Settings> {
        match &self.value {
            Value::Fields(fields) => Some(fields),
            _ => None,
        }
    }
}

/// Reads one option, or one field of a value in text format.
#[derive(Clone, Copy)]
struct Reader<'a> {
    target: Target,
    edition: u32,
    option: &'a Annotation,
    dialect: Dialect,
}

impl Reader<'_> {
    /// Follows `path`, the rest of the option's name, into `settings`.
    fn set(self, settings: &mut Settings, specs: &'static [Spec], path: &[NamePart]) -> Result<()> {
        let ([NamePart { name, is_extension: false }, rest @ ..], Some(literal)) = (path, &self.option.value)
        else {
            settings.custom.push((Annotation { name: path.to_vec(), ..self.option.clone() }, self.dialect));
            return Ok(());
        };
        let (spec, span) = (self.find(specs, name)?, self.option.span);
        let values = settings.standard.entry(spec.name).or_default();
        if rest.is_empty() {
            if let Some(first) = values.first().filter(|_| !spec.repeated) {
                return Err(self.error(format!("`{name}` is set twice")).related(first.span, "first here"));
            }
            values.push(Setting { spec, value: self.value(spec, literal)?, span });
            return Ok(());
        }
        if values.is_empty() {
            values.push(Setting { spec, value: Value::Fields(Settings::default()), span });
        }
        match (spec.kind, &mut values[0].value) {
            (Kind::Fields(specs), Value::Fields(fields)) if !spec.repeated => self.set(fields, specs, rest),
            _ => Err(self.error(format!("`{name}` can only be set as a whole"))),
        }
    }

    fn find(self, specs: &'static [Spec], name: &str) -> Result<&'static Spec> {
        let applies = |spec: &&Spec| spec.targets.contains(&self.target);
        let named = || specs.iter().filter(|spec| spec.name == name);
        let Some(spec) = named().find(applies).or_else(|| named().next()) else {
            let mut error = self.error(format!("there is no option `{name}`"));
            if self.dialect == Dialect::Option && self.option.name.len() == 1 {
                error = error.help(format!("a custom option goes in parentheses: `({name})`"));
            }
            return Err(error.suggest(name, specs.iter().filter(applies).map(|spec| spec.name)));
        };
        if !applies(&spec) {
            let targets = named().flat_map(|spec| spec.targets).copied();
            return Err(misplaced(name, self.option.span, self.target, targets));
        }
        if !spec.editions.contains(&self.edition) {
            let scope = if spec.editions.is_empty() {
                "any schema".to_owned()
            } else {
                edition::describe(self.edition)
            };
            let error = self.error(format!("`{name}` is not allowed in {scope}"));
            let needs = || format!("it needs {} or later", edition::describe(spec.editions.start));
            return Err(error.help(spec.instead.map_or_else(needs, str::to_owned)));
        }
        Ok(spec)
    }

    fn value(self, spec: &Spec, literal: &Literal) -> Result<Value> {
        let value = match (spec.kind, literal) {
            (Kind::FieldValue, _) => Ok(Value::Unread),
            (Kind::Fields(specs), Literal::Aggregate(fields)) => return self.fields(specs, fields),
            (Kind::Fields(_), _) => Err(literal::MESSAGE.to_owned()),
            (Kind::Text, Literal::Text(text)) => Ok(Value::Text(text.clone())),
            (Kind::Text, _) => Err(literal::STRING.to_owned()),
            (Kind::Bool, _) => literal::boolean(literal, self.dialect).map(Value::Bool),
            (Kind::Int32, _) => {
                literal::integer(Scalar::I32, literal).map(|value| Value::Integer(value as i64))
            }
            (Kind::Choice(choices), _) => self.choice(choices, literal).ok_or_else(|| one_of(choices)),
        };
        value.map_err(|wanted| self.error(format!("`{}` takes {wanted}", spec.name)))
    }

    fn fields(self, specs: &'static [Spec], fields: &[Annotation]) -> Result<Value> {
        let mut settings = Settings::default();
        for option in fields {
            Reader { option, dialect: Dialect::TextFormat, ..self }.set(
                &mut settings,
                specs,
                &option.name,
            )?;
        }
        Ok(Value::Fields(settings))
    }

    fn choice(self, choices: Choices, literal: &Literal) -> Option<Value> {
        let number =
            literal::integer(Scalar::I32, literal).ok().filter(|_| self.dialect == Dialect::TextFormat);
        let is_meant = |choice: &&(&str, i32)| {
            number == Some(choice.1.into())
                || matches!(literal, Literal::Identifier(word) if word == choice.0)
        };
        choices.iter().find(is_meant).map(|choice| Value::Choice(choice.0, choice.1))
    }

    fn error(self, message: String) -> Diagnostic {
        Diagnostic::new(self.option.span, message)
    }
}

/// The error for an option on a declaration that is none of its `targets`.
pub(super) fn misplaced(
    name: &str,
    span: Span,
    on: Target,
    targets: impl Iterator<Item = Target>,
) -> Diagnostic {
    let error = Diagnostic::new(span, format!("`{name}` cannot be set on {}", on.describe()));
    let targets: Vec<_> = targets.map(Target::describe).collect();
    if targets.is_empty() { error } else { error.help(format!("it belongs on {}", targets.join(" or "))) }
}

fn one_of(choices: Choices) -> String {
    let names: Vec<_> =
        choices.iter().map(|choice| choice.0).filter(|name| !name.ends_with("_TEST_ONLY")).collect();
    format!("one of {}", names.join(", "))
}
