//! The names that a module exports, no two alike.
//!
//! A type has its name without the package, with `_` between those of nested types. No name in a schema has a
//! `$`, so that is used for private names, and for names that had to change because of a clash.
//!
//! With several input files, a name means the type that it would mean for each file alone. If the files
//! disagree, the name is not exported, so that a program fails instead of using the wrong type.

use std::collections::{HashMap, HashSet};

use triwire_schema::mapping::names::{Namespace, Variants, is_among};
use triwire_schema::mapping::{Definition, Form, Mapping, Message};

use super::has_codecs;
use super::objects::is_filled;

/// The words that JavaScript or TypeScript keeps, and the globals that generated code uses.
const RESERVED: &str = "abstract any arguments as asserts await bigint boolean break case catch class const continue \
    debugger declare default delete do else enum eval export extends false finally for function if implements import \
    in infer instanceof interface intrinsic keyof let namespace never new null number object package private protected \
    public readonly return static string super switch symbol then this throw true try type typeof undefined unique \
    unknown var void while with yield Array ArrayBuffer Infinity Math NaN Object Uint8Array globalThis tw";

const VARIANTS: Variants = Variants(|name, attempt| name.to_owned() + &"$".repeat(attempt));

/// What follows a type's own name in those of its exports.
const SUFFIXES: [&str; 6] = ["Init", "Protobuf", "FlatBuffers", "Json", "Table", "Defaults"];

pub struct JsNames {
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

/// A type or an enum that wants a name. Within a file, the claim that sorts first gets it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim<'a> {
    has_suffix: bool,
    full_name: &'a str,
    /// The position in a list of all messages followed by all enums.
    at: usize,
    file: usize,
}

impl JsNames {
    pub fn new(mapping: &Mapping) -> Self {
        let types = mapping.messages.len();
        let enums = (0..mapping.enums.len()).map(Definition::Enum);
        let all: Vec<_> = (0..types).map(Definition::Message).chain(enums).collect();
        let full_name = |at: usize| mapping.full_name(all[at]);
        let is_entry = |at: usize| at < types && mapping.messages[at].form == Form::MapEntry;
        let short: Vec<_> = all.iter().map(|&it| mapping.split_name(it).1.replace('.', "_")).collect();
        let mut order: Vec<_> = (0..all.len()).collect();
        order.sort_by_key(|&at| (is_entry(at), full_name(at)));

        let mut claims = HashMap::<_, Vec<_>>::new();
        for &at in order.iter().filter(|&&at| !is_entry(at)) {
            let (full_name, file) = (full_name(at), mapping.scope(all[at]).file);
            let suffixes = SUFFIXES.into_iter().filter(|it| at < types && exports(&mapping.messages[at], it));
            for suffix in suffixes.chain([""]) {
                let claim = Claim { has_suffix: !suffix.is_empty(), full_name, at, file };
                claims.entry(format!("{}{suffix}", short[at])).or_default().push(claim);
            }
        }
        let seen: Vec<_> =
            mapping.inputs.iter().map(|&input| (input, with_imports(mapping, input))).collect();
        let owns =
            |at: usize, name: &str| claims.get(name).and_then(|claims| owner(claims, &seen)) == Some(at);
        let long = |at: usize| full_name(at).replace('.', "_");
        let mut wanted = HashMap::<_, usize>::new();
        (0..all.len()).for_each(|at| *wanted.entry(long(at)).or_default() += 1);

        let mut taken = Namespace::new(VARIANTS).reserving(RESERVED.split(' ')).reserving(claims.keys());
        let mut name = |at: usize, name: String| {
            let is_free = owns(at, &name) && !is_among(RESERVED, &name);
            if is_free { name } else { taken.claim(&name) }
        };
        let mut names = vec![TypeNames::default(); all.len()];
        for &at in &order {
            let stem = match long(at) {
                _ if owns(at, &short[at]) => short[at].clone(),
                long if wanted[&long] == 1 => long,
                // Two `$` keep this apart from private names, which have only one between words.
                _ => full_name(at).replace('.', "$$"),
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

fn exports(message: &Message, suffix: &str) -> bool {
    match suffix {
        "Protobuf" | "Json" => has_codecs(message),
        "FlatBuffers" => message.is_table(),
        "Table" => !message.is_struct(),
        "Defaults" => {
            message.fields.iter().any(|field| field.default.is_some() && !is_filled(message, field))
        }
        _ => true,
    }
}

/// The type that a name belongs to, if all the given files that know the name agree on it. A file means its own
/// type by the name, or else that of the one import that has such a type.
fn owner(claims: &[Claim], inputs: &[(usize, HashSet<usize>)]) -> Option<usize> {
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

fn with_imports(mapping: &Mapping, file: usize) -> HashSet<usize> {
    let (mut found, mut pending) = (HashSet::from([file]), vec![file]);
    while let Some(file) = pending.pop() {
        pending.extend(mapping.files[file].imports.iter().copied().filter(|&it| found.insert(it)));
    }
    found
}
