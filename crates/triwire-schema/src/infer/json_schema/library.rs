//! A schema with the files that it refers to, and what each reference in them names.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fluent_uri::{Uri, UriRef};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use triwire::internal::{Excerpt, Result};
use triwire::{Error, Limits};

use super::tree::{Json, Node};

pub const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// The keywords whose objects have names for keys, and schemas for values.
const MAPS: [&str; 6] =
    ["properties", "patternProperties", "definitions", "$defs", "dependentSchemas", "dependencies"];
const DATA: [&str; 4] = ["enum", "const", "default", "examples"];
/// A URI may not have these, but people write them.
const ILLEGAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A draft by its number up to 7, and then by its year.
pub type Draft = u32;
pub const LATEST: Draft = 2020;

#[derive(Default)]
pub struct Library {
    /// The bytes of all its files.
    pub size: usize,
    documents: Vec<Document>,
    resources: HashMap<String, Node>,
    /// The anchors, by the root of their resource and their name.
    anchors: HashMap<(Node, String), Node>,
    /// A `$recursiveAnchor` is here under the empty name.
    dynamic_anchors: HashMap<String, Vec<Node>>,
    scopes: HashMap<Node, Rc<Scope>>,
    /// The references whose files are still to be looked for.
    pending: VecDeque<(Node, &'static str)>,
}

struct Document {
    root: Node,
    /// The file's canonical path. Standard input has none.
    path: Option<PathBuf>,
}

/// The resource that a schema lies in.
struct Scope {
    root: Node,
    base: Uri<String>,
    draft: Draft,
}

impl Library {
    pub fn load(text: &[u8], path: Option<&Path>, limits: &Limits) -> Result<Self> {
        let (mut library, path) =
            (Self { size: text.len(), ..Self::default() }, path.and_then(|path| fs::canonicalize(path).ok()));
        let name = path.as_deref().map(Path::to_string_lossy).unwrap_or_default().replace('\\', "/");
        let steps = name.split('/').map(|step| utf8_percent_encode(step, percent_encoding::NON_ALPHANUMERIC));
        let steps: Vec<_> = steps.map(|step| step.to_string()).collect();
        let base = Uri::parse(format!("file:///{}", steps.join("/").trim_start_matches('/')));
        library.add(
            Node::parse(text, 0, limits)?,
            path,
            base.expect("it is all escaped").normalize(),
            LATEST,
        );
        while let Some((node, keyword)) = library.pending.pop_front() {
            library.look_for_file(&node, node.text(keyword).unwrap_or_default(), limits);
        }
        Ok(library)
    }

    pub fn root(&self) -> &Node {
        &self.documents[0].root
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.documents.iter().filter_map(|document| document.path.clone()).collect()
    }

    pub fn draft(&self, node: &Node) -> Draft {
        self.scope(node).draft
    }

    /// All that the reference at `keyword` may name. That is nothing if its file is not at hand.
    pub fn targets(&self, node: &Node, keyword: &str, reference: &str) -> Result<Vec<Node>> {
        let (scope, (address, fragment)) = (self.scope(node), split(reference));
        let root = match address {
            "" => Some(&scope.root),
            _ => resolved(address, &scope.base).and_then(|uri| self.resources.get(uri.as_str())),
        };
        let Some(root) = root else { return Ok(Vec::new()) };
        let target = match fragment.is_empty() || fragment.starts_with('/') {
            true => root.at(&fragment),
            false => self.anchors.get(&(root.clone(), fragment.clone())),
        };
        let shown = Excerpt(reference.as_bytes());
        let target = target
            .ok_or_else(|| self.mistake(node, &format!("the `{keyword}` \"{shown}\" names nothing")))?;
        // Which of these a dynamic reference names depends on the way by which it is reached.
        let others =
            self.dynamic_anchors.get(&fragment).filter(|all| keyword != "$ref" && all.contains(target));
        Ok(others.cloned().unwrap_or_else(|| vec![target.clone()]))
    }

    pub fn mistake(&self, node: &Node, cause: &str) -> Error {
        let Document { root, path } = &self.documents[node.place.0];
        let file = path.as_deref().filter(|_| node.place.0 > 0).unwrap_or(Path::new("")).display();
        let place = format!("{file}#{}", root.pointer(node));
        Error::invalid(format_args!("{cause} (at {})", place.escape_debug()))
    }

    /// The scope of a node. One that is data and not a schema has the scope of its document's root.
    fn scope(&self, node: &Node) -> &Rc<Scope> {
        self.scopes.get(node).unwrap_or_else(|| &self.scopes[&self.documents[node.place.0].root])
    }

    fn add(&mut self, root: Node, path: Option<PathBuf>, base: Uri<String>, draft: Draft) {
        self.resources.insert(base.as_str().into(), root.clone());
        self.documents.push(Document { root: root.clone(), path });
        self.index(&root, &Rc::new(Scope { root: root.clone(), base, draft }));
    }

    /// Notes the names that `node` and the schemas within it give themselves.
    fn index(&mut self, node: &Node, outer: &Rc<Scope>) {
        if let Json::Array(elements) = &*node.json {
            return elements.iter().for_each(|element| self.index(element, outer));
        }
        let (is_root, draft) =
            (*node == outer.root, node.text("$schema").and_then(draft).unwrap_or(outer.draft));
        // Schemas that name no draft have `id` too. Before 2019, all beside a `$ref` is ignored.
        let id = node.text("$id").or(node.text("id").filter(|_| draft <= 4 || is_root));
        let (address, anchor) =
            split(id.filter(|_| is_root || draft > 7 || node.get("$ref").is_none()).unwrap_or(""));
        let scope = match resolved(address, &outer.base).filter(|_| is_root || !address.is_empty()) {
            Some(base) => {
                self.resources.entry(base.as_str().into()).or_insert_with(|| node.clone());
                Rc::new(Scope { root: node.clone(), base, draft })
            }
            None => Rc::clone(outer),
        };
        let dynamic = node.text("$dynamicAnchor").or(node.is_true("$recursiveAnchor").then_some(""));
        dynamic
            .into_iter()
            .for_each(|name| self.dynamic_anchors.entry(name.into()).or_default().push(node.clone()));
        for name in
            [Some(&*anchor), node.text("$anchor"), dynamic].into_iter().flatten().filter(|it| !it.is_empty())
        {
            self.anchors.entry((scope.root.clone(), name.into())).or_insert_with(|| node.clone());
        }
        let references = REFERENCES.into_iter().filter(|keyword| node.text(keyword).is_some());
        self.pending.extend(references.map(|keyword| (node.clone(), keyword)));
        for (key, value) in node.members().filter(|(key, _)| !DATA.contains(&&***key)) {
            match MAPS.contains(&&**key) {
                true => value.members().for_each(|(_, schema)| self.index(schema, &scope)),
                false => self.index(value, &scope),
            }
        }
        if is_root || matches!(*node.json, Json::Object(_)) {
            self.scopes.insert(node.clone(), scope);
        }
    }

    /// Looks on disk for the file that a reference names. Its path relative to the schema's file is taken to
    /// be the same as its address relative to the schema's address.
    fn look_for_file(&mut self, node: &Node, reference: &str, limits: &Limits) -> Option<()> {
        let (scope, document, address) =
            (self.scope(node), &self.documents[node.place.0], split(reference).0);
        let uri = resolved(address, &scope.base).filter(|uri| !self.resources.contains_key(uri.as_str()))?;
        let own_folder = resolved(".", &self.scope(&document.root).base);
        let below = own_folder.and_then(|folder| uri.as_str().strip_prefix(folder.as_str()));
        let relative = Some(address).filter(|it| !it.contains(':') && !it.starts_with('/'));
        let (folder, draft) = (document.path.as_deref()?.parent()?, scope.draft);
        let names =
            below.into_iter().chain(relative).map(|name| percent_decode_str(name).decode_utf8_lossy());
        // An address often goes without the extension of its file.
        let paths = names.flat_map(|name| [folder.join(&*name), folder.join(format!("{name}.json"))]);
        let path = paths.filter(|path| path.is_file()).find_map(|path| fs::canonicalize(path).ok())?;
        if let Some(known) = self.documents.iter().find(|it| it.path.as_ref() == Some(&path)) {
            self.resources.insert(uri.as_str().into(), known.root.clone());
        } else {
            let text = fs::read(&path).ok()?;
            let root = Node::parse(&text, self.documents.len(), limits).ok()?;
            self.size += text.len();
            self.add(root, Some(path), uri, draft);
        }
        Some(())
    }
}

/// The address, and the fragment without its escapes.
pub fn split(reference: &str) -> (&str, String) {
    let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    (address, percent_decode_str(fragment).decode_utf8_lossy().into())
}

fn resolved(address: &str, base: &Uri<String>) -> Option<Uri<String>> {
    let reference = UriRef::parse(utf8_percent_encode(address, ILLEGAL).to_string()).ok()?;
    Some(reference.resolve_against(base).ok()?.normalize())
}

/// From an address such as `http://json-schema.org/draft-07/schema#`.
fn draft(dialect: &str) -> Option<Draft> {
    dialect.split_once("json-schema.org/draft")?.1.get(1..)?.split(['/', '-']).next()?.parse().ok()
}
