//! Rust identifiers for a schema's names, no two alike.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use triwire_schema::mapping::names::{Namespace, Variants, is_among};

/// The keywords of every edition that can be written as raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
    typeof unsafe unsized use virtual where while yield";
const NEVER_RAW: [&str; 4] = ["self", "Self", "super", "crate"];

#[derive(Clone, Copy)]
pub enum Case {
    Type,
    Snake,
    Constant,
}

impl Case {
    pub fn of(self, name: &str) -> String {
        let (converted, stand_in) = match self {
            Self::Type => (name.to_upper_camel_case(), "X"),
            Self::Snake => (name.to_snake_case(), "x"),
            Self::Constant => (name.to_shouty_snake_case(), "X"),
        };
        match converted.chars().next() {
            None => stand_in.into(),
            Some('0'..='9') => format!("_{converted}"),
            _ => converted,
        }
    }
}

/// A name that is taken gains up to three `_`, and then a number.
const VARIANTS: Variants = Variants(|name, attempt| match attempt {
    ..=3 => Variants::UNDERSCORES.nth(name, attempt),
    _ => format!("{name}{attempt}"),
});

/// The identifiers of one module, struct or enum. A keyword is handed out in its raw form.
pub struct Identifiers(Namespace);

impl Identifiers {
    pub fn reserving(names: &[&str]) -> Self {
        Self(Namespace::new(VARIANTS).reserving(NEVER_RAW).reserving(names.iter().copied()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.has(name)
    }

    pub fn claim(&mut self, name: &str) -> String {
        escaped(self.0.claim(name))
    }

    pub fn claim_all(&mut self, case: Case, names: &[&str]) -> Vec<String> {
        self.0.claim_all(names, |name| case.of(name)).into_iter().map(escaped).collect()
    }
}

pub fn escaped(name: String) -> String {
    if is_among(KEYWORDS, &name) { format!("r#{name}") } else { name }
}

/// The identifier without `r#` and trailing `_`, to build a longer one from.
pub fn stem(identifier: &str) -> &str {
    identifier.strip_prefix("r#").unwrap_or(identifier).trim_end_matches('_')
}
