//! The names that a module exports, no two alike.
//!
//! A type has its name without the package, with `_` between those of nested types. `$` is in no schema's
//! name, so it marks all that is private and all that had to give way.
//!
//! A name means what it would for each of the given files alone. If they differ on that, the name is not exported,
//! so that a program stops with an error, and does not go on with another type.

use std::collections::{HashMap, HashSet};

use triwire_schema::mapping::{Form, Mapping};
use triwire_schema::model::{FileId, Item, Model, Scope};
use triwire_schema::origins::{Origins, declared};

use super::objects::is_filled;
use super::{has_codecs, is_struct};

/// The words that JavaScript or TypeScript keeps, and the globals that generated code uses.
const RESERVED: &str = "abstract any arguments as asserts await bigint boolean break case catch class const continue \
    debugger declare default delete do else enum eval export extends false finally for function if implements import \
    in infer instanceof interface intrinsic keyof let namespace never new null number object package private protected \
    public readonly return static string super switch symbol then this throw true try type typeof undefined unique \
    unknown var void while with yield Array ArrayBuffer Infinity Math NaN Object Uint8Array globalThis tw";

/// What follows a type's own name in those of its exports.
const SUFFIXES: [&str; 6] = ["Init", "Protobuf", "FlatBuffers", "Json", "Table", "Defaults"];

pub struct Names {
    /// By their positions in the mapping.
    pub types: Vec<TypeNames>,
    pub enums: Vec<String>,
}

#[derive(Clone, Default)]
pub struct TypeNames {
    pub value: String,
    pub init: String,
    pub protobuf: String,
    pub flatbuffers: String,
    pub json: String,
    pub table: String,
    pub defaults: String,
}

/// A type or an enum that wants a name. Within a file, the least gets it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim<'a> {
    has_suffix: bool,
    full_name: &'a str,
    /// Among the types and then the enums.
    at: usize,
    file: FileId,
}

impl Names {
    pub fn new(model: &Model, mapping: &Mapping, origins: &Origins) -> Self {
        let types = mapping.messages.len();
        let enums = model.enums.iter().map(|declared| (&declared.item, &declared.scope));
        let all: Vec<_> = (0..types).map(|ty| declared(model, ty)).chain(enums).collect();
        let is_entry = |at: usize| at < types && mapping.messages[at].form == Form::MapEntry;
        let short: Vec<_> = all.iter().map(|&it| short_name(model, it)).collect();
        let mut order: Vec<_> = (0..all.len()).collect();
        order.sort_by_key(|&at| (is_entry(at), &all[at].1.full_name));

        let mut claims = HashMap::<_, Vec<_>>::new();
        for &at in order.iter().filter(|&&at| !is_entry(at)) {
            let Scope { full_name, file, .. } = all[at].1;
            let suffixes = SUFFIXES.into_iter().filter(|it| at < types && exports(mapping, origins, at, it));
            for suffix in suffixes.chain([""]) {
                let claim = Claim { has_suffix: !suffix.is_empty(), full_name, at, file: *file };
                claims.entry(format!("{}{suffix}", short[at])).or_default().push(claim);
            }
        }
        let seen: Vec<_> = model.inputs.iter().map(|&input| (input, with_imports(model, input))).collect();
        let owns =
            |at: usize, name: &str| claims.get(name).and_then(|claims| owner(claims, &seen)) == Some(at);
        let long = |at: usize| all[at].1.full_name.replace('.', "_");
        let mut wanted = HashMap::<_, usize>::new();
        (0..all.len()).for_each(|at| *wanted.entry(long(at)).or_default() += 1);

        let mut taken = Taken(RESERVED.split(' ').map(String::from).chain(claims.keys().cloned()).collect());
        let mut name = |at: usize, name: String| {
            let is_free = owns(at, &name) && !RESERVED.split(' ').any(|word| word == name);
            if is_free { name } else { taken.claim(name) }
        };
        let mut names = vec![TypeNames::default(); all.len()];
        for &at in &order {
            let stem = match long(at) {
                _ if owns(at, &short[at]) => short[at].clone(),
                long if wanted[&long] == 1 => long,
                // A private name has only one `$` in such a place.
                _ => all[at].1.full_name.replace('.', "$$"),
            };
            let value = name(at, stem.clone());
            let [init, protobuf, flatbuffers, json, table, defaults] = SUFFIXES
                .map(|suffix| if at < types { name(at, format!("{stem}{suffix}")) } else { String::new() });
            names[at] = TypeNames { value, init, protobuf, flatbuffers, json, table, defaults };
        }
        let enums = names.split_off(types).into_iter().map(|names| names.value).collect();
        Self { types: names, enums }
    }
}

fn exports(mapping: &Mapping, origins: &Origins, ty: usize, suffix: &str) -> bool {
    let message = &mapping.messages[ty];
    match suffix {
        "Protobuf" | "Json" => has_codecs(message),
        "FlatBuffers" => message.is_table(),
        "Table" => !is_struct(message),
        "Defaults" => (message.fields.iter().zip(origins.fields(ty)))
            .any(|(field, (_, default))| default.is_some() && !is_filled(message, field)),
        _ => true,
    }
}

/// Whom all the given files that know a name mean by it. Each means its own, or else that of the one import that has it.
fn owner(claims: &[Claim], inputs: &[(FileId, HashSet<FileId>)]) -> Option<usize> {
    if let [only] = claims {
        return Some(only.at);
    }
    let mut meant = HashSet::new();
    for (input, seen) in inputs {
        let is_own = claims.iter().any(|claim| claim.file == *input);
        let known = || {
            claims
                .iter()
                .filter(|claim| if is_own { claim.file == *input } else { seen.contains(&claim.file) })
        };
        if let Some(first) = known().min() {
            meant.insert(known().all(|claim| claim.file == first.file).then_some(first.at));
        }
    }
    if meant.len() == 1 { meant.into_iter().next()? } else { None }
}

fn with_imports(model: &Model, file: FileId) -> HashSet<FileId> {
    let (mut found, mut pending) = (HashSet::from([file]), vec![file]);
    while let Some(file) = pending.pop() {
        pending.extend(model[file].imports.iter().map(|import| import.file).filter(|&it| found.insert(it)));
    }
    found
}

fn short_name(model: &Model, (item, scope): (&Item, &Scope)) -> String {
    let outer = std::iter::successors(scope.parent, |&parent| model[parent].scope.parent);
    outer.fold(item.name.clone(), |name, parent| format!("{}_{name}", model[parent].item.name))
}

struct Taken(HashSet<String>);

impl Taken {
    fn claim(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('$');
        }
        name
    }
}
