//! Widens shapes until they hold what a JSON Schema allows.
//!
//! Keywords that only narrow, such as `required` and `pattern`, are passed over. `allOf`, `anyOf`, `oneOf`,
//! `then` and `else` all give the union of their parts.

use std::collections::{HashMap, HashSet};

use triwire::{Error, Excerpt, Result};

use super::json::Json;
use super::sample::absorb;
use super::shapes::{ShapeId, Shapes};

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
const MOST_STEPS: usize = 10_000_000;

/// A schema within the document.
type Node<'a> = &'a Json<'a>;

pub fn is_one(json: &Json<'_>) -> bool {
    let text = |key| json.get(key).and_then(Json::text);
    let is_schema = |json: &Json<'_>| matches!(json, Json::Object(_) | Json::Bool(_));
    let has_properties =
        |it: &Json<'_>| is_schema(it) && it.members().iter().all(|(_, value)| is_schema(value));
    let is = |ty| json.get("type").is_some_and(|types| types.each().iter().any(|it| it.text() == Some(ty)));
    let has = |key, test: &dyn Fn(&Json<'_>) -> bool| json.get(key).is_some_and(test);
    if let Some(dialect) = text("$schema") {
        return dialect.contains("json-schema.org");
    }
    is("object") && (has("properties", &has_properties) || has("additionalProperties", &is_schema))
        || is("array") && has("items", &is_schema)
        || text("$ref").is_some_and(|to| to.starts_with("#/definitions/") || to.starts_with("#/$defs/"))
        || ["anyOf", "oneOf", "allOf"]
            .into_iter()
            .any(|key| has(key, &|parts| parts.each().iter().any(is_one)))
}

/// Whether it allows values of any type.
fn is_open(node: Node<'_>) -> bool {
    const TYPING: [&str; 11] = [
        "type",
        "enum",
        "const",
        "$ref",
        "anyOf",
        "oneOf",
        "allOf",
        "items",
        "prefixItems",
        "properties",
        "additionalProperties",
    ];
    !matches!(node, Json::Bool(false)) && TYPING.iter().all(|keyword| node.get(keyword).is_none())
}

/// Returns the shape of the root.
pub fn describe(shapes: &mut Shapes, document: Node<'_>) -> Result<ShapeId> {
    let (known, targets) = (HashMap::new(), targets(document));
    let mut reader = Reader { shapes, targets, known, pending: Vec::new(), steps: 0 };
    let root = reader.shape_of(document, "#".into());
    while let Some((node, place, shape)) = reader.pending.pop() {
        reader.fill(node, place, shape)?;
        reader.shapes.check_size()?;
    }
    Ok(root)
}

/// All that a `$ref` can name: each object by its JSON pointer, and by its `$id` or `$anchor`.
fn targets<'a>(document: Node<'a>) -> HashMap<String, Node<'a>> {
    const LONGEST_POINTER: usize = 1000;
    let (mut targets, mut pending) = (HashMap::new(), vec![(String::from("#"), document)]);
    while let Some((pointer, node)) = pending.pop().filter(|_| targets.len() < MOST_STEPS / 10) {
        let steps: Vec<_> = match node {
            Json::Object(members) => members.iter().map(|(key, child)| (escaped(key), child)).collect(),
            Json::Array(elements) => {
                elements.iter().enumerate().map(|(at, child)| (at.to_string(), child)).collect()
            }
            Json::Bool(_) => Vec::new(),
            _ => continue,
        };
        let inside = steps.into_iter().filter(|(step, _)| pointer.len() + step.len() < LONGEST_POINTER);
        pending.extend(inside.map(|(step, child)| (format!("{pointer}/{step}"), child)));
        let text = |key| node.get(key).and_then(Json::text);
        let names = [text("$id").map(String::from), text("$anchor").map(|anchor| format!("#{anchor}"))];
        targets.extend(names.into_iter().flatten().chain([pointer]).map(|name| (name, node)));
    }
    targets
}

fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Undoes the escapes of a URL.
fn decoded(reference: &str) -> String {
    let mut parts = reference.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Reader<'a, 's> {
    shapes: &'s mut Shapes,
    targets: HashMap<String, Node<'a>>,
    /// Each node has one shape, so a recursive schema comes to an end.
    known: HashMap<*const Json<'a>, ShapeId>,
    pending: Vec<(Node<'a>, String, ShapeId)>,
    steps: usize,
}

impl<'a> Reader<'a, '_> {
    fn shape_of(&mut self, node: Node<'a>, place: String) -> ShapeId {
        *self.known.entry(node).or_insert_with(|| {
            let shape = self.shapes.new_shape();
            self.pending.push((node, place, shape));
            shape
        })
    }

    /// Widens `shape` by the node, and by all that it refers to or is made of.
    fn fill(&mut self, node: Node<'a>, place: String, shape: ShapeId) -> Result<()> {
        let (mut parts, mut seen) = (vec![(node, place, None)], HashSet::new());
        while let Some((node, place, name)) = parts.pop() {
            self.steps += 1 + node.members().len();
            let refuse =
                |cause: String| Error::invalid(format_args!("{cause} (at {})", Excerpt(place.as_bytes())));
            if self.steps > MOST_STEPS {
                return Err(refuse(format!(
                    "the JSON Schema takes more steps than the limit of {MOST_STEPS}"
                )));
            }
            if !seen.insert(std::ptr::from_ref(node)) {
                continue;
            }
            self.keywords(node, &place, shape, name).map_err(refuse)?;
            if let Some(reference) = node.get("$ref").and_then(Json::text).map(decoded) {
                let target = self.target(&reference).map_err(refuse)?;
                let name =
                    reference.rsplit(['/', '#']).next().filter(|name| !name.is_empty()).map(String::from);
                parts.push((target, reference, name));
            }
            for keyword in ["else", "then", "oneOf", "anyOf", "allOf"] {
                let branches = node.get(keyword).map_or(&[][..], Json::each);
                parts.extend(branches.iter().rev().map(|branch| (branch, within(&place, keyword), None)));
            }
        }
        Ok(())
    }

    fn target(&self, reference: &str) -> std::result::Result<Node<'a>, String> {
        let (base, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
        let is_own = self.targets.get(base).is_some_and(|&node| std::ptr::eq(node, self.targets["#"]));
        let found = match fragment {
            "#" if !base.is_empty() => self.targets.get(base),
            _ if is_own && !fragment.is_empty() => self.targets.get(fragment),
            _ => self.targets.get(reference),
        };
        let cure =
            if base.is_empty() { "" } else { "; copy what it names into `$defs`, as no other file is read" };
        let shown = Excerpt(reference.as_bytes());
        found
            .copied()
            .ok_or_else(|| format!("the `$ref` \"{shown}\" names nothing in this JSON Schema{cure}"))
    }

    fn keywords(
        &mut self,
        node: Node<'a>,
        place: &str,
        id: ShapeId,
        name: Option<String>,
    ) -> std::result::Result<(), String> {
        if !matches!(node, Json::Object(_) | Json::Bool(_)) {
            return Err("a JSON Schema must be an object, `true` or `false`".into());
        }
        let types: Vec<_> = node.get("type").map_or(&[][..], Json::each).iter().map(Json::text).collect();
        if !types.iter().all(|ty| ty.is_some_and(|ty| TYPES.contains(&ty))) {
            return Err(format!("a `type` must be one of {}", TYPES.join(", ")));
        }
        let is = |ty, implied_by: &[&str]| match types.is_empty() {
            true => implied_by.iter().any(|keyword| node.get(keyword).is_some()),
            false => types.contains(&Some(ty)),
        };
        let (shape, text) = (&mut self.shapes[id], |key| node.get(key).and_then(Json::text));
        shape.null |= is("null", &[]) || matches!(node.get("nullable"), Some(Json::Bool(true)));
        shape.bool |= is("boolean", &[]);
        shape.float |= is("number", &[]);
        shape.string |= is("string", &[]);
        if is("integer", &[]) {
            shape.add_integers(integers(node));
        }
        if shape.docs.is_empty() {
            shape.docs = text("description").unwrap_or_default().into();
        }
        if types.is_empty() {
            let values = node.get("enum").map_or(&[][..], Json::each).iter().chain(node.get("const"));
            values.for_each(|value| absorb(self.shapes, id, value));
        }
        if is("array", &["items", "prefixItems"]) {
            self.array(node, place, id);
        }
        if is("object", &["properties", "patternProperties", "additionalProperties"]) {
            self.object(node, place, id, name.or(text("title").map(String::from)));
        }
        Ok(())
    }

    fn array(&mut self, node: Node<'a>, place: &str, shape: ShapeId) {
        let elements = self.shapes.elements(shape);
        // What follows the places of a tuple may be anything, unless the schema says otherwise.
        let items = node.get("items").filter(|items| !matches!(items, Json::Array(_)));
        let is_tuple = node.get("prefixItems").is_some() || node.get("items").is_some() && items.is_none();
        let is_closed = is_tuple && node.get("maxItems").is_some() || !is_tuple && has_parts(node);
        self.shapes[elements].is_open |= items.or(node.get("additionalItems")).map_or(!is_closed, is_open);
        for keyword in ["prefixItems", "items", "additionalItems"] {
            for item in node.get(keyword).map_or(&[][..], Json::each) {
                let item = self.shape_of(item, within(place, keyword));
                self.shapes.merge_shapes(elements, item);
            }
        }
    }

    fn object(&mut self, node: Node<'a>, place: &str, shape: ShapeId, name: Option<String>) {
        let (object, properties) = (self.shapes.object(shape), node.get("properties"));
        self.shapes[object].name = self.shapes[object].name.take().or(name);
        for (key, property) in properties.map_or(&[][..], Json::members) {
            let property = self.shape_of(property, within(place, &format!("properties/{}", escaped(key))));
            self.shapes.add_member(object, key, property);
            self.steps += 1;
        }
        let additional = node.get("additionalProperties");
        let patterns = node.get("patternProperties").map_or(&[][..], Json::members).iter().map(|(_, it)| it);
        let others: Vec<_> =
            patterns.chain(additional).filter(|it| !matches!(it, Json::Bool(false))).collect();
        if others.is_empty() && (properties.or(additional).is_some() || has_parts(node)) {
            return;
        }
        // A message cannot hold keys beside its fields, so all become the entries of a map.
        let values = self.shapes.make_map(object);
        self.shapes[object].map.iter_mut().for_each(|map| map.has_integer_keys = false);
        self.shapes[values].is_open |= others.is_empty() || others.iter().any(|other| is_open(other));
        for other in others {
            let other = self.shape_of(other, within(place, "additionalProperties"));
            self.shapes.merge_shapes(values, other);
        }
    }
}

fn has_parts(node: Node<'_>) -> bool {
    ["$ref", "allOf", "anyOf", "oneOf", "then"].iter().any(|key| node.get(key).is_some())
}

/// A place is only for messages, so a long one loses its start.
fn within(place: &str, step: &str) -> String {
    match place.char_indices().rev().nth(200) {
        Some((cut, _)) => format!("...{}/{step}", &place[cut..]),
        None => format!("{place}/{step}"),
    }
}

/// The least and the greatest, within what one type can hold.
fn integers(node: Node<'_>) -> (i128, i128) {
    let bound = |keys: [&str; 2]| {
        keys.iter()
            .find_map(|key| if let Json::Integer(value) = node.get(key)? { Some(*value) } else { None })
    };
    let least = bound(["minimum", "exclusiveMinimum"]);
    let greatest = bound(["maximum", "exclusiveMaximum"]);
    let is_unsigned = node.get("format").and_then(Json::text) == Some("uint64");
    // With no bound, integers are taken to be seldom negative, which Protobuf stores less well.
    (
        least.unwrap_or(0),
        greatest.filter(|_| least.is_some()).unwrap_or(if is_unsigned {
            u64::MAX.into()
        } else {
            i64::MAX.into()
        }),
    )
}
