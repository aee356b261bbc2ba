//! Names the definitions of an exported `.fbs`.
//!
//! A package becomes a namespace, and `Outer.Inner` becomes `Outer_Inner`, since C++ and Java cannot have
//! a namespace with the name of a table. No name of a type is stored or printed, so where a type and a
//! field clash, it is the type that gives way.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use crate::export::names::{VARIANTS, join};
use crate::mapping::names::{Namespace, is_among};
use crate::mapping::{Definition, EnumValue, Mapping, OVERFLOW_NAME, Style, WRAPPED_BYTES_NAME};

const BUILT_IN: &str = "bool byte ubyte short ushort int uint long ulong float double string \
                        int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64";

/// What the code that flatc generates for C++, C#, Java or Rust uses without a qualifier.
const IN_GENERATED_CODE: &str = "BaseVector BooleanVector Builder ByteBuffer ByteOrder ByteVector Constants \
    Default DoubleVector FlatBufferBuilder FloatVector IntVector Integer LongVector Option Result Self \
    ShortVector String StringVector Struct Table UnionVector Vector str";

pub struct Name {
    pub namespace: String,
    pub bare: String,
}

pub struct Names {
    definitions: HashMap<Definition, Name>,
    /// The table around each element of `repeated bytes`.
    pub wrapper: Name,
    /// How many definitions have each bare name.
    uses: HashMap<String, usize>,
}

impl Names {
    pub fn new(mapping: &Mapping, definitions: &[Definition], home: &str) -> Self {
        let mut claims = Claims::new(mapping, definitions, home);
        let mut wanted: Vec<_> = definitions.iter().map(|&it| (it, flattened(mapping, it))).collect();
        // The schema's own top-level types choose first, and `A` before `ABuilder`.
        wanted.sort_by_key(|(definition, name)| {
            let is_nested = mapping.scope(*definition).parent.is_some();
            (mapping.is_imported(*definition), is_nested, name.bare.len())
        });
        let claim = |(definition, name)| {
            let values = match definition {
                Definition::Message(_) => None,
                Definition::Enum(index) => Some(&*mapping.enums[index].values),
                Definition::Service(_) => Some(&[][..]),
            };
            (definition, claims.claim(name, values))
        };
        let definitions: HashMap<_, _> = wanted.into_iter().map(claim).collect();
        let wrapper = claims.claim(Name { namespace: home.into(), bare: "Bytes".into() }, None);
        let mut uses = HashMap::new();
        for name in definitions.values().chain([&wrapper]) {
            *uses.entry(name.bare.clone()).or_default() += 1;
        }
        Self { definitions, wrapper, uses }
    }

    pub fn of(&self, definition: Definition) -> &Name {
        &self.definitions[&definition]
    }

    /// How to refer to `name` from `namespace`. flatc may take a bare name for that of any namespace.
    pub fn spell(&self, name: &Name, namespace: &str) -> String {
        let is_plain = name.namespace == namespace && self.uses[&name.bare] == 1;
        join(if is_plain { "" } else { &name.namespace }, &name.bare)
    }

    pub fn is_a_definition(&self, bare: &str) -> bool {
        self.uses.contains_key(bare)
    }
}

/// The name that a definition has unless it clashes.
pub fn flattened(mapping: &Mapping, definition: Definition) -> Name {
    let (package, local) = mapping.split_name(definition);
    Name { namespace: namespace(package), bare: local.replace('.', "_") }
}

/// flatc takes a type that starts like `string.Tool` for a built-in one.
pub fn namespace(package: &str) -> String {
    let (first, rest) = package.split_at(package.find('.').unwrap_or(package.len()));
    if is_among(BUILT_IN, first) { format!("{first}_{rest}") } else { package.into() }
}

struct Claims {
    identifiers: Namespace,
    /// The full names that no table may have, because flatc refuses a field with the bare name of a table in
    /// its own or an enclosing namespace.
    fields: HashSet<String>,
    /// flatc looks a name up from the inside out, and has no way to write an absolute one. So no full name
    /// may be the ending of another.
    full_names: HashSet<String>,
    endings: HashSet<String>,
}

impl Claims {
    fn new(mapping: &Mapping, definitions: &[Definition], home: &str) -> Self {
        let [fields, full_names, endings] = Default::default();
        let mut claims = Self { identifiers: Namespace::new(VARIANTS), fields, full_names, endings };
        claims.fields.extend(enclosing(home).map(|outer| join(outer, WRAPPED_BYTES_NAME)));
        for &definition in definitions {
            let namespace = flattened(mapping, definition).namespace;
            for outer in enclosing(&namespace) {
                claims.identifiers.take([outer.into()]);
                if let Definition::Message(index) = definition {
                    let fields = mapping.messages[index].fields.iter();
                    let names = fields.map(|field| field.json_name(Style::Flatc)).chain([OVERFLOW_NAME]);
                    claims.fields.extend(names.map(|name| join(outer, name)));
                }
            }
        }
        claims
    }

    /// Finds a free name for an enum or a service with these `values`, or with `None` for a table.
    fn claim(&mut self, Name { namespace, bare }: Name, values: Option<&[EnumValue]>) -> Name {
        let bare = VARIANTS.first(&bare, |bare| {
            let full_name = join(&namespace, bare);
            let is_refused = is_among(BUILT_IN, bare)
                || is_among(IN_GENERATED_CODE, bare)
                || (values.is_none() && self.fields.contains(&full_name))
                || self.endings.contains(&full_name)
                || endings(&full_name).any(|ending| self.full_names.contains(ending));
            let derived = derived(bare, values).into_iter().map(|name| join(&namespace, &name));
            !is_refused && self.identifiers.take(derived.chain([full_name]))
        });
        let full_name = join(&namespace, &bare);
        self.endings.extend(endings(&full_name).map(String::from));
        self.full_names.insert(full_name);
        Name { namespace, bare }
    }
}

/// What flatc's generators put beside a table, or beside an enum with these `values`.
fn derived(name: &str, values: Option<&[EnumValue]>) -> Vec<String> {
    match values {
        Some(values) => values.iter().map(|value| format!("{name}_{}", value.name())).collect(),
        None => {
            let suffixed = ["Args", "Builder", "Offset", "T"].map(|suffix| format!("{name}{suffix}"));
            suffixed.into_iter().chain([format!("Create{name}")]).collect()
        }
    }
}

/// For `a.b`: `a.b`, `a` and the global namespace.
fn enclosing(namespace: &str) -> impl Iterator<Item = &str> {
    successors(Some(namespace), |inner| {
        (!inner.is_empty()).then(|| inner.rsplit_once('.').map_or("", |(outer, _)| outer))
    })
}

/// For `a.b.C`: `b.C` and `C`.
fn endings(full_name: &str) -> impl Iterator<Item = &str> {
    full_name.match_indices('.').map(|(at, _)| &full_name[at + 1..])
}
