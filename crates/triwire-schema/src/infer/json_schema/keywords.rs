//! Works out what each schema allows from its keywords.
//!
//! Every keyword narrows, so one that is passed over, as `not` and `required` are, loses no valid document.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use triwire::internal::Result;

use super::allowed::*;
use super::library::{Draft, Library, REFERENCES, split};
use super::tree::{Json, Node};

const TYPES: [(&str, Kinds); 7] = [
    ("null", NULL),
    ("boolean", BOOL),
    ("integer", INTEGER),
    ("number", NUMBER),
    ("string", STRING),
    ("array", ARRAY),
    ("object", OBJECT),
];
/// The keywords by which other schemas say something of the same value.
const APPLICATORS: [&str; 9] =
    ["$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", "contains"];
/// The work can double with each line of a schema, so it is limited to this plus an amount for each byte.
const FREE_STEPS: usize = 1_000_000;
const STEPS_FOR_A_BYTE: usize = 10;
const DEEPEST: usize = 100;

pub struct Keywords<'a> {
    library: &'a Library,
    known: HashMap<Node, Allowed>,
    depth: usize,
    steps: usize,
    /// The addresses of the files that are not at hand.
    pub missing: BTreeSet<String>,
    /// Whether anything was left open to save time or stack.
    pub gave_up: bool,
}

impl<'a> Keywords<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, known: HashMap::new(), depth: 0, steps: 0, missing: BTreeSet::new(), gave_up: false }
    }

    pub fn rule(&mut self, rule: &Rule) -> Result<Allowed> {
        let mut parts = Vec::new();
        for list in rule.lists() {
            parts.push(self.all_of(Allowed::of_kinds(ALL), list)?);
        }
        Ok(self.either(&parts))
    }

    /// Counts work, and says whether it may be done.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        let is_affordable = self.steps <= FREE_STEPS + STEPS_FOR_A_BYTE.saturating_mul(self.library.size);
        self.gave_up |= !is_affordable;
        is_affordable
    }

    fn schema(&mut self, node: &Node) -> Result<Allowed> {
        if let Some(known) = self.known.get(node) {
            return Ok(known.clone());
        }
        if !node.is_schema() {
            return Err(self.library.mistake(node, "a JSON Schema must be an object, `true` or `false`"));
        }
        if self.depth == DEEPEST {
            self.gave_up = true;
            return Ok(Allowed::of_kinds(ALL));
        }
        // A schema that refers to itself finds this placeholder, which ends the recursion.
        self.known.insert(node.clone(), Allowed::of_kinds(ALL));
        self.depth += 1;
        let mut allowed = self.keywords(node, self.library.draft(node))?;
        self.depth -= 1;
        allowed.kinds |= if node.is_true("nullable") { NULL } else { 0 };
        allowed.docs = node.text("description").map(Rc::from).or(allowed.docs);
        allowed.name = allowed.name.or(node.text("title").map(Rc::from));
        self.known.insert(node.clone(), allowed.clone());
        Ok(allowed)
    }

    fn keywords(&mut self, node: &Node, draft: Draft) -> Result<Allowed> {
        if draft <= 7
            && let Some(reference) = node.text("$ref")
        {
            return self.reference(node, "$ref", reference);
        }
        let mut parts = Vec::new();
        for keyword in REFERENCES.into_iter().filter(|_| draft > 7) {
            parts.extend(node.text(keyword).map(|to| self.reference(node, keyword, to)).transpose()?);
        }
        for keyword in ["anyOf", "oneOf"] {
            if node.get(keyword).is_some() {
                parts.push(self.any_of(node.each(keyword))?);
            }
        }
        if let (7.., Some(_), Some(then), Some(other)) =
            (draft, node.get("if"), node.get("then"), node.get("else"))
        {
            parts.push(self.any_of(&[then.clone(), other.clone()])?);
        }
        let constant = node.get("const").filter(|_| draft >= 6).map(std::slice::from_ref);
        for values in node.get("enum").and_then(Node::elements).into_iter().chain(constant) {
            parts.push(self.either(&values.iter().map(Allowed::of_value).collect::<Vec<_>>()));
        }
        let own = self.own(node, draft)?;
        let narrowed = self.all_of(own, node.each("allOf"))?;
        Ok(parts.iter().fold(narrowed, |all, part| self.both(all, part)))
    }

    /// What a schema allows by its own keywords, without those that apply other schemas to the same value.
    fn own(&self, node: &Node, draft: Draft) -> Result<Allowed> {
        // The `unevaluated` keywords are used only if no other schema applies, since that could evaluate
        // more.
        let is_alone = draft > 7 && APPLICATORS.iter().all(|keyword| node.get(keyword).is_none());
        let rest =
            |rest, unevaluated| Rule::of(node.get(rest).or(node.get(unevaluated).filter(|_| is_alone)));
        let (tuple, after) = match node.get("items").and_then(Node::elements) {
            Some(tuple) => (tuple, rest("additionalItems", "unevaluatedItems")),
            None => (node.each("prefixItems"), rest("items", "unevaluatedItems")),
        };
        // Drafts before 2020 ignore `prefixItems`, so there `items` applies to every element.
        let has_tuple = draft >= 2020 || node.get("prefixItems").is_none();
        let is_full = has_tuple && node.number("maxItems").is_some_and(|most| most <= tuple.len() as f64);
        let after = if is_full { Rule::never() } else { after };
        let members = |keyword| node.get(keyword).into_iter().flat_map(Node::members);
        let patterns = members("patternProperties").map(|(_, schema)| Rule::of(Some(schema)));
        let bound = |keys: [&str; 2]| keys.into_iter().find_map(|key| node.number(key));
        Ok(Allowed {
            range: (
                bound(["minimum", "exclusiveMinimum"]).unwrap_or(f64::NEG_INFINITY),
                bound(["maximum", "exclusiveMaximum"]).unwrap_or(f64::INFINITY),
            ),
            elements: Rule::either(tuple.iter().map(Some).map(Rule::of).chain([after])),
            properties: Rc::new(
                members("properties").map(|(key, it)| (Rc::clone(key), Rule::of(Some(it)))).collect(),
            ),
            others: Rule::either(patterns.chain([rest("additionalProperties", "unevaluatedProperties")])),
            ..Allowed::of_kinds(self.kinds(node, draft)?)
        })
    }

    fn kinds(&self, node: &Node, draft: Draft) -> Result<Kinds> {
        if node.get("type").is_none() {
            return Ok(if matches!(*node.json, Json::Bool(false)) { 0 } else { ALL });
        }
        node.each("type").iter().try_fold(0, |all, ty| {
            match TYPES.iter().find(|it| Some(it.0) == ty.as_text()) {
                Some((_, kinds)) => Ok(all | kinds),
                // The third draft has `any`, and whole schemas, among its types.
                None if draft <= 3 || ty.as_text() == Some("any") => Ok(ALL),
                None => {
                    let cause = format!("a `type` must be one of {}", TYPES.map(|it| it.0).join(", "));
                    Err(self.library.mistake(node, &cause))
                }
            }
        })
    }

    fn reference(&mut self, node: &Node, keyword: &str, reference: &str) -> Result<Allowed> {
        let (targets, (address, fragment)) =
            (self.library.targets(node, keyword, reference)?, split(reference));
        if targets.is_empty() {
            self.missing.insert(address.into());
            return Ok(Allowed::of_kinds(ALL));
        }
        let allowed = self.any_of(&targets)?;
        let path = if fragment.is_empty() { address.trim_end_matches(".json") } else { &fragment };
        let name = path.rsplit('/').next().filter(|name| !name.is_empty()).map(Rc::from);
        Ok(Allowed { name: name.or(allowed.name.clone()), ..allowed })
    }

    fn any_of(&mut self, nodes: &[Node]) -> Result<Allowed> {
        let parts = nodes.iter().map(|node| self.schema(node)).collect::<Result<Vec<_>>>()?;
        Ok(self.either(&parts))
    }

    fn all_of(&mut self, first: Allowed, nodes: &[Node]) -> Result<Allowed> {
        nodes.iter().try_fold(first, |all, node| self.schema(node).map(|part| self.both(all, &part)))
    }

    fn either(&mut self, parts: &[Allowed]) -> Allowed {
        if let [only] = parts {
            return only.clone();
        }
        // Each key is looked up in each part, and may take the schemas for the other keys there.
        let keys: usize = parts.iter().map(|part| part.properties.len()).sum();
        let lookups: usize =
            parts.iter().filter(|it| it.kinds & OBJECT != 0).map(|it| 1 + it.others.lists().len()).sum();
        let is_affordable =
            self.spend(keys.saturating_mul(lookups) / 8) && parts.iter().all(|it| self.spend(it.weight()));
        if is_affordable { Allowed::either(parts) } else { Allowed::of_kinds(ALL) }
    }

    fn both(&mut self, first: Allowed, second: &Allowed) -> Allowed {
        if self.spend(0) && self.spend(first.weight() + second.weight()) { first.both(second) } else { first }
    }
}
