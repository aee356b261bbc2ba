//! The names that a module exports, no two alike.
//!
//! A type has its name without the package, with `_` between those of nested types. `$` is in no schema's
//! name, so it marks all that is private and all that had to give way.

use std::collections::HashSet;

use triwire_schema::mapping::{Form, Mapping};
use triwire_schema::model::{Item, Model, Scope};
use triwire_schema::origins::declared;

/// The words that JavaScript or TypeScript keeps, and the globals that generated code uses.
const RESERVED: &str = "abstract any arguments as asserts await bigint boolean break case catch class const continue \
    debugger declare default delete do else enum eval export extends false finally for function if implements import \
    in infer instanceof interface intrinsic keyof let namespace never new null number object package private protected \
    public readonly return static string super switch symbol then this throw true try type typeof undefined unique \
    unknown var void while with yield Array ArrayBuffer Infinity Math NaN Object Uint8Array globalThis tw";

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

impl Names {
    pub fn new(model: &Model, mapping: &Mapping) -> Self {
        let types = mapping.messages.len();
        let enums = model.enums.iter().map(|declared| (&declared.item, &declared.scope));
        let all: Vec<_> = (0..types).map(|ty| declared(model, ty)).chain(enums).collect();
        let is_entry = |at: usize| at < types && mapping.messages[at].form == Form::MapEntry;
        // The files that were asked for have the first claim, so that a new import renames nothing in them.
        let (inputs, mut order) = (model.input_set(), (0..all.len()).collect::<Vec<_>>());
        order.sort_by_key(|&at| (is_entry(at), !inputs.contains(&all[at].1.file), &all[at].1.full_name));
        let mut taken = Taken(RESERVED.split(' ').map(String::from).collect());
        let mut names = vec![TypeNames::default(); all.len()];
        for &at in &order {
            let (short, full) = (short_name(model, all[at]), all[at].1.full_name.replace('.', "_"));
            let is_free = !taken.0.contains(&short) || RESERVED.split(' ').any(|word| word == short);
            names[at].value = taken.claim(if is_free { short } else { full });
        }
        for &at in order.iter().filter(|&&at| at < types) {
            let value = names[at].value.clone();
            let stem = value.trim_end_matches('$');
            let [init, protobuf, flatbuffers, json, table, defaults] =
                ["Init", "Protobuf", "FlatBuffers", "Json", "Table", "Defaults"]
                    .map(|suffix| taken.claim(format!("{stem}{suffix}")));
            names[at] = TypeNames { value, init, protobuf, flatbuffers, json, table, defaults };
        }
        let enums = names.split_off(types).into_iter().map(|names| names.value).collect();
        Self { types: names, enums }
    }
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
