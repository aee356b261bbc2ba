//! Makes shapes that hold every document that is valid under a JSON Schema.
//!
//! `library` reads the `tree` of each file and resolves references, and `keywords` says what is `allowed` at a place.

mod allowed;
mod keywords;
mod library;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use triwire::Limits;
use triwire::internal::rules::json::open::OTHERS;
use triwire::internal::{Excerpt, Result};

use self::allowed::*;
use self::keywords::Keywords;
use self::library::Library;
use self::tree::Node;
use super::shapes::{Map, ObjectId, ShapeId, Shapes};
use super::{Language, Rounding};

const COMBINATIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
/// Integers up to this magnitude are exact in a double, as well as in the 64-bit types.
const NARROW: f64 = (1u64 << 53) as f64;

/// What a JSON Schema allows.
pub struct JsonSchema {
    shapes: Shapes,
    root: ShapeId,
    /// Warnings, each about a place where more is allowed than the JSON Schema meant.
    pub notes: Vec<String>,
    /// The schema's own file, and those that it refers to.
    pub files: Vec<PathBuf>,
}

impl JsonSchema {
    /// Whether the text is by all appearances a JSON Schema, and not data.
    pub fn is_json_schema(text: &[u8], limits: &Limits) -> bool {
        Node::parse(text, 0, limits).is_ok_and(|root| is_json_schema(&root))
    }

    /// It reads the files that the text refers to, if it has a `path`.
    pub fn read(text: &[u8], path: Option<&Path>, limits: &Limits) -> Result<Self> {
        let library = Library::load(text, path, limits)?;
        let (shapes, keywords) = (Shapes::default(), Keywords::new(&library));
        let mut builder =
            Builder { shapes, keywords, known: HashMap::new(), objects: HashMap::new(), pending: Vec::new() };
        let root = builder.shape_of(&Rule::of(Some(library.root())), false);
        while let Some((rule, is_in_field, shape)) = builder.pending.pop() {
            builder.fill(&rule, is_in_field, shape)?;
        }
        let Builder { shapes, keywords: Keywords { missing, gave_up, .. }, .. } = builder;
        let missing = missing.iter().map(|address| {
            let (folder, name) = address.split_at(address.rfind('/').unwrap_or(0));
            let (folder, name) = (Excerpt(folder.as_bytes()), Excerpt(name.as_bytes()));
            format!("\"{folder}{name}\" is no JSON file beside the schema, so what refers to it may hold any value")
        });
        let intricate =
            gave_up.then(|| "the JSON Schema is so intricate that parts of it may hold any value".into());
        Ok(Self { shapes, root, notes: missing.chain(intricate).collect(), files: library.files() })
    }

    /// The text of a schema whose root type is `Root`.
    pub fn schema(self, language: Language, rounding: Rounding) -> String {
        super::written(self.shapes, self.root, language, rounding)
    }
}

/// Whether an object with these keys looks like a JSON Schema.
pub fn has_telling_keys(has: impl Fn(&str) -> bool) -> bool {
    ["$schema", "$ref"].into_iter().chain(COMBINATIONS).any(&has)
        || has("type") && ["properties", "additionalProperties", "items"].into_iter().any(&has)
}

fn is_json_schema(node: &Node) -> bool {
    if let Some(dialect) = node.text("$schema") {
        return dialect.contains("json-schema.org");
    }
    let is = |ty| node.each("type").iter().any(|it| it.as_text() == Some(ty));
    let has_schema = |key| node.get(key).is_some_and(Node::is_schema);
    let has_properties =
        node.get("properties").is_some_and(|it| it.is_schema() && it.members().all(|it| it.1.is_schema()));
    is("object") && (has_properties || has_schema("additionalProperties"))
        || is("array") && has_schema("items")
        || node.text("$ref").is_some_and(|to| to.starts_with("#/definitions/") || to.starts_with("#/$defs/"))
        || COMBINATIONS.into_iter().any(|key| node.each(key).iter().any(is_json_schema))
}

/// The rule for each property, and for the other keys.
type Members = (Vec<(Rc<str>, Rule)>, Rule);

/// A place is *in a field* if a message lies around it, which can keep a number that the field's type cannot.
struct Builder<'a> {
    shapes: Shapes,
    keywords: Keywords<'a>,
    /// Each rule has one shape, so a recursive schema comes to an end.
    known: HashMap<(Rule, bool), ShapeId>,
    objects: HashMap<Members, ObjectId>,
    pending: Vec<(Rule, bool, ShapeId)>,
}

impl Builder<'_> {
    fn shape_of(&mut self, rule: &Rule, is_in_field: bool) -> ShapeId {
        *self.known.entry((rule.clone(), is_in_field)).or_insert_with(|| {
            let shape = self.shapes.new_shape();
            self.pending.push((rule.clone(), is_in_field, shape));
            shape
        })
    }

    /// Gives a shape the kinds of value that `rule` allows. A shape that gets no kind holds any value.
    fn fill(&mut self, rule: &Rule, is_in_field: bool, id: ShapeId) -> Result<()> {
        /// A shape takes far more memory than a step does.
        const STEPS_FOR_A_SHAPE: usize = 100;
        let allowed = self.keywords.rule(rule)?;
        let shape = &mut self.shapes[id];
        let is_any =
            allowed.kinds == ALL && allowed.properties.is_empty() && allowed.elements == Rule::anything();
        if !self.keywords.spend(STEPS_FOR_A_SHAPE) {
            return Ok(());
        }
        shape.docs = allowed.docs.as_deref().unwrap_or_default().into();
        if is_any {
            return Ok(());
        }
        let has = |kinds| allowed.kinds & kinds != 0;
        (shape.null, shape.bool, shape.string, shape.float) =
            (has(NULL), has(BOOL), has(STRING), has(FRACTION));
        if has_wide_numbers(&allowed) && !is_in_field {
            (shape.integers, shape.float) = (Some((i64::MIN.into(), u64::MAX.into())), true);
        } else if has(NUMBER) && !has(FRACTION) {
            shape.integers = Some(integers(allowed.range));
        }
        if has(ARRAY) {
            self.shapes[id].array = Some(self.shape_of(&allowed.elements, is_in_field));
        }
        if has(OBJECT) {
            self.object(&allowed, is_in_field, id)?;
        }
        Ok(())
    }

    fn object(&mut self, allowed: &Allowed, is_in_field: bool, shape: ShapeId) -> Result<()> {
        if is_map(allowed) {
            let (object, values) = (self.shapes.object(shape), self.shape_of(&allowed.others, is_in_field));
            self.shapes[object].map = Some(Map { values, has_integer_keys: false });
            return Ok(());
        }
        let properties = allowed.properties.iter().map(|(key, rule)| (Rc::clone(key), rule.clone()));
        let members = (properties.filter(|(_, rule)| !rule.is_never()).collect(), allowed.others.clone());
        if let Some(&known) = self.objects.get(&members) {
            self.shapes[shape].object = Some(known);
            return Ok(());
        }
        let (object, mut has_others) = (self.shapes.object(shape), !allowed.others.is_never());
        for (key, rule) in &members.0 {
            if **key == *OTHERS || !self.shapes[object].has_room_for(key) {
                has_others = true;
                continue;
            }
            let (field, held) = (self.shape_of(rule, true), self.keywords.rule(rule)?);
            self.shapes.add_member(object, key, field);
            // A field cannot tell `null`, `[]` or an empty map from nothing.
            has_others |= held.kinds & (NULL | ARRAY) != 0 || has_wide_numbers(&held);
            has_others |= held.kinds & OBJECT != 0 && is_map(&held);
        }
        (self.shapes[object].name, self.shapes[object].has_others) =
            (allowed.name.as_deref().map(String::from), has_others);
        self.objects.insert(members, object);
        Ok(())
    }
}

fn is_map(allowed: &Allowed) -> bool {
    allowed.properties.is_empty() && !allowed.others.is_never()
}

fn has_wide_numbers(allowed: &Allowed) -> bool {
    allowed.kinds & NUMBER != 0 && (allowed.range.0 <= -NARROW || allowed.range.1 >= NARROW)
}

/// The least and the greatest, within what one type can hold.
fn integers((least, greatest): (f64, f64)) -> (i128, i128) {
    // With no lower bound, negative integers are assumed to be rare, since Protobuf stores them less well.
    if least.is_infinite() {
        return (0, i64::MAX.into());
    }
    let is_unsigned = least >= 0.0 && greatest.is_finite() && greatest > i64::MAX as f64;
    ((least as i64).into(), if is_unsigned { u64::MAX.into() } else { (greatest as i64).into() })
}
