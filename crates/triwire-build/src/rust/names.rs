//! Rust identifiers for a schema's names, no two alike.

use std::collections::HashMap;

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

/// Those of every edition, less the ones that cannot be raw.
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

/// The names that are taken in one module, struct or enum, each with how many of its variants have been tried.
#[derive(Default)]
pub struct Namespace(HashMap<String, usize>);

impl Namespace {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|&name| (name.into(), 0)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// An identifier for `name`, with up to three `_` after it, or else a number, to make it new.
    pub fn claim(&mut self, name: &str) -> String {
        let wanted = name.strip_prefix("r#").unwrap_or(name);
        let (mut name, mut tried) = (wanted.to_owned(), self.0.get(wanted).copied().unwrap_or(0));
        while NEVER_RAW.contains(&name.as_str()) || self.has(&name) {
            tried += 1;
            name =
                if tried <= 3 { wanted.to_owned() + &"_".repeat(tried) } else { format!("{wanted}{tried}") };
        }
        self.0.extend([(name.clone(), 0), (wanted.to_owned(), tried)]);
        if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name }
    }

    /// An identifier for each name. One that needs no change of case is first in line for it.
    pub fn claim_all(&mut self, case: Case, names: &[&str]) -> Vec<String> {
        let mut claimed: Vec<_> = names.iter().map(|name| case.of(name)).collect();
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by_key(|&at| claimed[at] != names[at]);
        for at in order {
            claimed[at] = self.claim(&claimed[at]);
        }
        claimed
    }
}

/// An identifier as part of a longer one.
pub fn stem(identifier: &str) -> &str {
    identifier.strip_prefix("r#").unwrap_or(identifier).trim_end_matches('_')
}
