//! Stored data stays readable as fields are added, removed and reordered, whether the reader is older or
//! newer than the writer, and whether it has the schema or its export.

use serde_json::{Map, Value};
use triwire_schema::{Compiler, export};

use crate::random::{Random, rounds};
use crate::support::*;

/// A type of a `.proto` and a value of it in the `plain` style, where `#` stands for a digit.
const PROTO_FIELDS: [(&str, &str); 10] = [
    ("sint32", "-#"),
    ("optional bool", "false"),
    ("fixed64", "#000000000000"),
    ("double", "#.5"),
    ("string", r#""s#""#),
    ("repeated bytes", r#"["AAA#",""]"#),
    ("repeated int32", "[#,0]"),
    ("map<string, int32>", r#"{"a":#,"b":0}"#),
    ("Kind", r#""ONE""#),
    ("Leaf", r#"{"x":#}"#),
];
const PROTO_TYPES: &str = "syntax = 'proto3'; enum Kind { ZERO = 0; ONE = 1; } message Leaf { int32 x = 1; }";

const FBS_FIELDS: [(&str, &str); 10] = [
    ("byte = 3", "-#"),
    ("bool = null", "false"),
    ("ulong", "#000000000000"),
    ("string", r#""s#""#),
    ("[short]", "[#,0]"),
    ("Kind", r#""One""#),
    ("Point", r#"{"x":#,"y":0.5}"#),
    ("[Leaf]", r#"[{"x":#}]"#),
    ("Choice", r#"{"Leaf":{"x":#}}"#),
    ("[Choice]", r#"[{"Leaf":{"x":#}}]"#),
];
const FBS_TYPES: &str = "enum Kind : ubyte { Zero, One } struct Point { x:byte; y:double; }
    table Leaf { x:int; } union Choice { Leaf }";

#[derive(Clone)]
struct Field {
    /// Its number or slot, which is also its name.
    id: u32,
    ty: &'static str,
    value: Value,
    is_deprecated: bool,
}

/// One version of the type `M`, with its fields in the order of declaration.
#[derive(Clone, Default)]
struct Version {
    is_proto: bool,
    /// A `.fbs` without them can only grow at its end.
    has_ids: bool,
    fields: Vec<Field>,
    /// With those that were removed, which must not be used again.
    used: Vec<u32>,
}

impl Version {
    fn change(&mut self, random: &mut Random) {
        let (one, other) = (random.below(self.fields.len()), random.below(self.fields.len()));
        match random.below(3) {
            0 if self.is_proto && self.fields.len() > 1 => drop(self.fields.remove(one)),
            0 if !self.is_proto => self.fields[one].is_deprecated = true,
            1 if self.has_ids => self.fields.swap(one, other),
            _ => self.add(random),
        }
    }

    fn add(&mut self, random: &mut Random) {
        let (ty, value) = random.pick(if self.is_proto { &PROTO_FIELDS } else { &FBS_FIELDS });
        let id = match self.is_proto {
            true => random.pick(&[1, 1, 1, 1020]) + random.below(12) as u32,
            false => self.used.last().map_or(0, |last| last + 1) + u32::from(ty.contains("Choice")),
        };
        if !self.used.contains(&id) {
            let value =
                serde_json::from_str(&value.replace('#', &(1 + random.below(9)).to_string())).unwrap();
            let at = if self.has_ids { random.below(self.fields.len() + 1) } else { self.fields.len() };
            self.fields.insert(at, Field { id, ty, value, is_deprecated: false });
            self.used.push(id);
        }
    }

    fn text(&self) -> String {
        let field = |&Field { id, ty, is_deprecated, .. }: &Field| match (self.has_ids, is_deprecated) {
            _ if self.is_proto => format!("{ty} f{id} = {id};"),
            (true, true) => format!("f{id}:{ty} (id: {id}, deprecated);"),
            (true, false) => format!("f{id}:{ty} (id: {id});"),
            (false, true) => format!("f{id}:{ty} (deprecated);"),
            (false, false) => format!("f{id}:{ty};"),
        };
        let start = if self.is_proto { [PROTO_TYPES, "message"] } else { [FBS_TYPES, "table"] };
        format!("{} M {{ {} }}", start.join(" "), self.fields.iter().map(field).collect::<String>())
    }

    /// The schema and its export. A library's reader skips what it does not know.
    fn subjects(&self) -> [Subject; 2] {
        let text = self.text();
        let model = |name| Compiler::default().compile_text(name, text.as_bytes()).unwrap();
        let subjects = match self.is_proto {
            true => [proto(&text), fbs(&export::to_fbs(&model("a.proto")).unwrap())],
            false => [fbs(&text), proto(&export::to_proto(&model("a.fbs")).unwrap())],
        };
        subjects.map(|subject| subject.ignoring_unknown())
    }

    /// The values that it writes and that `reader` knows of.
    fn values(&self, reader: &Self) -> Value {
        let is_known = |field: &&Field| reader.fields.iter().any(|known| known.id == field.id);
        let fields = self.fields.iter().filter(|field| !field.is_deprecated).filter(is_known);
        fields.map(|field| (format!("f{}", field.id), field.value.clone())).collect::<Map<_, _>>().into()
    }

    fn check_is_read_by(&self, reader: &Self) {
        let ([writer, _], [schema, exported]) = (self.subjects(), reader.subjects());
        let read =
            |wire, stored: &str| serde_json::from_str::<Value>(&schema.text(wire, stored, Plain)).unwrap();
        let (expected, versions) = (self.values(reader), [self.text(), reader.text()]);
        for wire in [Protobuf, FlatBuffers] {
            let stored = writer.text(Plain, &self.values(self).to_string(), wire);
            assert_eq!(read(wire, &stored), expected, "{wire:?} {versions:#?}");
            if (wire == FlatBuffers) == self.is_proto {
                let copied = exported.text(wire, &stored, wire);
                assert_eq!(read(wire, &copied), expected, "{wire:?} through the export of {versions:#?}");
            }
        }
    }
}

fn check_histories(empty: &Version) {
    let random = &mut Random(7);
    for _ in rounds(25) {
        let mut old = empty.clone();
        (0..6).for_each(|_| old.add(random));
        let mut new = old.clone();
        (0..6).for_each(|_| new.change(random));
        old.check_is_read_by(&new);
        new.check_is_read_by(&old);
    }
}

#[test]
fn a_proto_may_gain_lose_and_reorder_fields() {
    check_histories(&Version { is_proto: true, has_ids: true, ..Version::default() });
}

#[test]
fn a_fbs_with_ids_may_gain_deprecate_and_reorder_fields() {
    check_histories(&Version { has_ids: true, ..Version::default() });
}

#[test]
fn a_fbs_without_ids_may_append_and_deprecate_fields() {
    check_histories(&Version::default());
}
