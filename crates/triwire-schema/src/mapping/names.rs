//! The allocator of identifiers, for whatever writes code or a schema.
//!
//! Each language chooses its reserved words, the order in which names are claimed, and the [`Variants`] of a
//! name that is taken. What it generates then has no two names alike, whatever the schema calls things.

use std::collections::{HashMap, HashSet};

/// How a name changes until it is free. The function gets the name and the number of the attempt, from 1.
#[derive(Clone, Copy)]
pub struct Variants(pub fn(&str, usize) -> String);

impl Variants {
    /// `name_`, `name__`, `name___` and so on.
    pub const UNDERSCORES: Self = Self(|name, attempt| name.to_owned() + &"_".repeat(attempt));

    /// Attempt 0 is the name itself.
    pub fn nth(self, name: &str, attempt: usize) -> String {
        if attempt == 0 { name.into() } else { self.0(name, attempt) }
    }

    /// `name` itself if `accept` accepts it, or else the first variant that it accepts.
    pub fn first(self, name: &str, accept: impl FnMut(&str) -> bool) -> String {
        self.search(name, 0, accept).1
    }

    fn search(self, name: &str, start: usize, mut accept: impl FnMut(&str) -> bool) -> (usize, String) {
        let mut attempts = (start..).map(|attempt| (attempt, self.nth(name, attempt)));
        attempts.find(|(_, variant)| accept(variant)).expect("the variants do not end")
    }
}

/// The identifiers that are taken in one scope, such as a module, a class or an enum.
pub struct Namespace {
    taken: HashSet<String>,
    variants: Variants,
    /// Where the last search ended for each name that had a clash, so that many clashes take linear time.
    attempts: HashMap<String, usize>,
}

impl Namespace {
    pub fn new(variants: Variants) -> Self {
        Self { taken: HashSet::new(), variants, attempts: HashMap::new() }
    }

    /// Keeps `names` from being claimed.
    #[must_use]
    pub fn reserving(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.taken.extend(names.into_iter().map(Into::into));
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Takes all of `identifiers`, or none if one of them is taken already. Returns whether it took them.
    pub fn take(&mut self, identifiers: impl IntoIterator<Item = String>) -> bool {
        let identifiers: Vec<_> = identifiers.into_iter().collect();
        let are_free = !identifiers.iter().any(|identifier| self.has(identifier));
        if are_free {
            self.taken.extend(identifiers);
        }
        are_free
    }

    /// Takes and returns `name`, or else its first free variant.
    pub fn claim(&mut self, name: &str) -> String {
        let start = self.attempts.get(name).copied().unwrap_or(0);
        let (attempt, claimed) = self.variants.search(name, start, |it| self.taken.insert(it.into()));
        if attempt != 0 {
            self.attempts.insert(name.into(), attempt);
        }
        claimed
    }

    /// As [`Namespace::claim`], for a name that needs several `identifiers`, such as those of its accessors.
    pub fn claim_with<I: IntoIterator<Item = String>>(
        &mut self,
        name: &str,
        identifiers: impl Fn(&str) -> I,
    ) -> String {
        self.variants.first(name, |variant| self.take(identifiers(variant)))
    }

    /// Claims an identifier for each name, in the language's own case. The names that `convert` leaves
    /// as they are go first, so that `a_b` keeps its name beside `aB`.
    pub fn claim_all(&mut self, names: &[&str], convert: impl Fn(&str) -> String) -> Vec<String> {
        let mut claimed: Vec<_> = names.iter().map(|name| convert(name)).collect();
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by_key(|&at| claimed[at] != names[at]);
        for at in order {
            claimed[at] = self.claim(&claimed[at]);
        }
        claimed
    }
}

/// Whether `name` is one of the words of `list`, which single spaces separate.
pub fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::{Namespace, Variants};

    fn namespace() -> Namespace {
        Namespace::new(Variants::UNDERSCORES).reserving(["class"])
    }

    #[test]
    fn a_taken_name_gets_its_first_free_variant() {
        let mut names = namespace();
        let claimed = ["class", "class__", "class", "a", "a_", "a"].map(|name| names.claim(name));
        assert_eq!(claimed, ["class_", "class__", "class___", "a", "a_", "a__"]);
    }

    #[test]
    fn a_name_that_needs_no_conversion_goes_first() {
        assert_eq!(namespace().claim_all(&["A", "a", "B"], str::to_lowercase), ["a_", "a", "b"]);
    }

    #[test]
    fn a_name_takes_all_of_its_identifiers_or_none() {
        let mut names = namespace().reserving(["has_a"]);
        assert_eq!(names.claim_with("a", |name| [name.into(), format!("has_{name}")]), "a_");
        assert_eq!(["a", "a_", "has_a_"].map(|name| names.has(name)), [false, true, true]);
    }
}
