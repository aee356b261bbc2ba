//! Checks the standard options of a declaration and makes their values easy to ask for.

mod standard;

use std::collections::BTreeMap;

use self::standard::{Kind, OPTIONS, Spec};
pub use self::standard::{TARGETS, Target};
use super::edition;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Literal, NamePart, Span};

pub fn is_named(option: &Annotation, name: &str) -> bool {
    matches!(&option.name[..], [part] if !part.is_extension && part.name == name)
}

/// The standard options of one declaration, or the fields of one such option.
#[derive(Default)]
pub struct Settings(BTreeMap<&'static str, Vec<Setting>>);

pub struct Setting {
    pub value: Value,
    pub span: Span,
}

pub enum Value {
    Bool(bool),
    Integer(i64),
    Text(Vec<u8>),
    Choice(&'static str),
    Fields(Settings),
    Unread,
}

impl Settings {
    /// Reads a declaration's options. Custom ones are passed over.
    pub fn read(options: &[Annotation], target: Target, edition: u32) -> Result<Self> {
        let mut settings = Self::default();
        for option in options {
            Reader { target, edition, option, in_text_format: false }.set(
                &mut settings,
                OPTIONS,
                &option.name,
            )?;
        }
        Ok(settings)
    }

    pub fn all(&self, name: &str) -> &[Setting] {
        self.0.get(name).map_or(&[], Vec::as_slice)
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
            &Setting { value: Value::Choice(choice), span } => Some((choice, span)),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<(&[u8], Span)> {
        match self.get(name)? {
            Setting { value: Value::Text(text), span } => Some((text, *span)),
            _ => None,
        }
    }

    pub fn feature(&self, name: &str) -> Option<(&'static str, Span)> {
        self.get("features")?.fields()?.choice(name)
    }

    /// Each feature that is set, with its value.
    pub fn features(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let features = self.get("features").and_then(Setting::fields).into_iter();
        features.flat_map(|set| set.0.keys().filter_map(|&name| Some((name, set.choice(name)?.0))))
    }
}

impl Setting {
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
    in_text_format: bool,
}

impl Reader<'_> {
    /// Follows `path`, the rest of the option's name, into `settings`.
    fn set(self, settings: &mut Settings, specs: &[Spec], path: &[NamePart]) -> Result<()> {
        let ([NamePart { name, is_extension: false }, rest @ ..], Some(literal)) = (path, &self.option.value)
        else {
            return Ok(());
        };
        let (spec, span) = (self.find(specs, name)?, self.option.span);
        let values = settings.0.entry(spec.name).or_default();
        if rest.is_empty() {
            if let Some(first) = values.first().filter(|_| !spec.repeated) {
                return Err(self.error(format!("`{name}` is set twice")).related(first.span, "first here"));
            }
            values.push(Setting { value: self.value(spec, literal)?, span });
            return Ok(());
        }
        if values.is_empty() {
            values.push(Setting { value: Value::Fields(Settings::default()), span });
        }
        match (spec.kind, &mut values[0].value) {
            (Kind::Opaque, _) if !spec.repeated => Ok(()),
            (Kind::Fields(specs), Value::Fields(fields)) if !spec.repeated => self.set(fields, specs, rest),
            _ => Err(self.error(format!("`{name}` can only be set as a whole"))),
        }
    }

    fn find<'s>(self, specs: &'s [Spec], name: &str) -> Result<&'s Spec> {
        let applies = |spec: &&Spec| spec.targets.contains(&self.target);
        let Some(spec) = specs.iter().find(|spec| spec.name == name) else {
            let mut error = self.error(format!("there is no option `{name}`"));
            if !self.in_text_format && self.option.name.len() == 1 {
                error = error.help(format!("a custom option goes in parentheses: `({name})`"));
            }
            return Err(error.suggest(name, specs.iter().filter(applies).map(|spec| spec.name)));
        };
        if !applies(&spec) {
            let targets: Vec<_> = spec.targets.iter().map(|target| target.describe()).collect();
            let error = self.error(format!("`{name}` cannot be set on {}", self.target.describe()));
            return Err(error.help(format!("it belongs on {}", targets.join(" or "))));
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
        let (value, wanted) = match (spec.kind, literal) {
            (Kind::FieldValue, _) | (Kind::Opaque, Literal::Aggregate(_)) => return Ok(Value::Unread),
            (Kind::Fields(specs), Literal::Aggregate(fields)) => return self.fields(specs, fields),
            (Kind::Text, Literal::Text(text)) => return Ok(Value::Text(text.clone())),
            (Kind::Int32, &Literal::Integer(value)) if i32::try_from(value).is_ok() => {
                return Ok(Value::Integer(value as i64));
            }
            (Kind::Bool, _) => (self.boolean(literal).map(Value::Bool), "`true` or `false`".to_owned()),
            (Kind::Choice(names), _) => (self.choice(names, literal).map(Value::Choice), one_of(names)),
            (Kind::Int32, _) => (None, "a 32-bit integer".to_owned()),
            (Kind::Text, _) => (None, "a string in quotes".to_owned()),
            (Kind::Fields(_) | Kind::Opaque, _) => (None, "a message in braces".to_owned()),
        };
        value.ok_or_else(|| self.error(format!("`{}` takes {wanted}", spec.name)))
    }

    fn fields(self, specs: &[Spec], fields: &[Annotation]) -> Result<Value> {
        let mut settings = Settings::default();
        for option in fields {
            Reader { option, in_text_format: true, ..self }.set(&mut settings, specs, &option.name)?;
        }
        Ok(Value::Fields(settings))
    }

    fn boolean(self, literal: &Literal) -> Option<bool> {
        match (literal, self.in_text_format) {
            (Literal::Identifier(word), false) => word.parse().ok(),
            (Literal::Identifier(word), true) => match word.as_str() {
                "true" | "True" | "t" => Some(true),
                "false" | "False" | "f" => Some(false),
                _ => None,
            },
            (&Literal::Integer(value @ (0 | 1)), true) => Some(value == 1),
            _ => None,
        }
    }

    fn choice(self, names: &[&'static str], literal: &Literal) -> Option<&'static str> {
        let name = match literal {
            Literal::Identifier(word) => names.iter().find(|&name| name == word),
            &Literal::Integer(number) if self.in_text_format => names.get(usize::try_from(number).ok()?),
            _ => None,
        };
        name.copied().filter(|name| !name.is_empty())
    }

    fn error(self, message: String) -> Diagnostic {
        Diagnostic::new(self.option.span, message)
    }
}

fn one_of(names: &[&str]) -> String {
    let names: Vec<_> = names.iter().filter(|name| !name.is_empty()).copied().collect();
    format!("one of {}", names.join(", "))
}
