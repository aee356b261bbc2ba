//! Random schemas, edits to them and records of them.
//!
//! A field or an enum value keeps its `id` through every edit, so a test knows what it has become.

use fastrand::Rng;

/// A number's name in a `.proto` and in a `.fbs`, with its least and greatest value in JSON.
const NUMBERS: [(&str, &str, [&str; 2]); 13] = [
    ("bool", "bool", ["false", "true"]),
    ("int32", "byte", ["-128", "127"]),
    ("uint32", "ushort", ["0", "65535"]),
    ("int32", "int", ["-2147483648", "2147483647"]),
    ("sint32", "int", ["-2147483648", "2147483647"]),
    ("sfixed32", "short", ["-32768", "32767"]),
    ("uint32", "uint", ["0", "4294967295"]),
    ("fixed32", "uint", ["0", "4294967295"]),
    ("int64", "long", ["-9223372036854775808", "9223372036854775807"]),
    ("sint64", "long", ["-9223372036854775808", "9223372036854775807"]),
    ("uint64", "ulong", ["0", "18446744073709551615"]),
    ("float", "float", ["-0.5", "1024.25"]),
    ("double", "double", ["-0.123456789012345", "1e300"]),
];
/// The root `M`, a table, a struct and a union. In a `.proto` they are all messages.
const TYPES: usize = 4;
const STRUCT: usize = 2;
const UNION: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Proto2,
    Proto3,
    Fbs,
}

#[derive(Clone)]
pub struct Invented {
    pub syntax: Syntax,
    pub types: [Vec<Field>; TYPES],
    pub values: Vec<Member>,
    /// What the names of the types end in.
    suffix: &'static str,
    next_id: u32,
}

#[derive(Clone)]
pub struct Member {
    pub id: u32,
    pub number: u32,
    pub is_renamed: bool,
}

#[derive(Clone)]
pub struct Field {
    pub member: Member,
    pub ty: Type,
    label: Label,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Number(usize),
    Enum,
    String,
    Bytes,
    Message(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Plain,
    Optional,
    Required,
    Repeated,
    Map,
    Oneof,
    DefaultOne,
}

impl Member {
    pub fn name(&self) -> String {
        format!("{}_{}", if self.is_renamed { "renamed" } else { "name" }, self.id)
    }
}

impl Invented {
    pub fn new(random: &mut Rng) -> Self {
        let syntax = [Syntax::Proto2, Syntax::Proto3, Syntax::Fbs, Syntax::Fbs][random.usize(..4)];
        let mut schema = Self { syntax, types: Default::default(), values: vec![], suffix: "", next_id: 0 };
        for ty in [0, 0, 0, 0, 1, 1, STRUCT, STRUCT, UNION, UNION] {
            schema.add_field(ty, random);
        }
        (0..3).for_each(|_| schema.add_value());
        schema
    }

    fn member(&mut self, number: u32) -> Member {
        self.next_id += 1;
        Member { id: self.next_id, number, is_renamed: false }
    }

    fn add_value(&mut self) {
        let value = self.member(self.values.iter().map(|value| value.number + 1).max().unwrap_or(0));
        self.values.push(value);
    }

    fn add_field(&mut self, owner: usize, random: &mut Rng) {
        let member = self.member(self.next_id + if random.u8(..8) == 0 { 2000 } else { 1 });
        let field = Field { member, ty: self.random_type(owner, random), label: self.random_label(random) };
        self.types[owner].push(field);
    }

    fn random_type(&self, owner: usize, random: &mut Rng) -> Type {
        match (self.syntax, owner, random.u8(..10)) {
            (Syntax::Fbs, UNION, _) => {
                [Type::Message(1), Type::Message(STRUCT), Type::String][random.usize(..3)]
            }
            (.., 0) => Type::Enum,
            (Syntax::Fbs, STRUCT, _) | (.., 1..5) => Type::Number(random.usize(..NUMBERS.len())),
            (.., 5) => Type::String,
            (.., 6) => Type::Bytes,
            _ => Type::Message(random.usize(1..TYPES)),
        }
    }

    fn random_label(&self, random: &mut Rng) -> Label {
        use Label::*;
        [Plain, Plain, Plain, Optional, Required, Repeated, Repeated, Map, Oneof, Oneof, DefaultOne]
            [random.usize(..11)]
    }

    pub fn edit(&mut self, random: &mut Rng) {
        let owner = [0, 0, 0, 1, STRUCT, UNION][random.usize(..6)];
        let (ty, label) = (self.random_type(owner, random), self.random_label(random));
        let (fields, values) = (&mut self.types[owner], &mut self.values);
        let [one, other] = [(); 2].map(|()| random.usize(..fields.len()));
        let [value, other_value] = [(); 2].map(|()| random.usize(..values.len()));
        match random.u8(..16) {
            0 => self.add_field(owner, random),
            1 if fields.len() > 1 => drop(fields.remove(one)),
            2 => fields[one].member.is_renamed = true,
            3 => {
                let numbers = [one, other].map(|at| fields[at].member.number);
                fields.swap(one, other);
                [fields[one].member.number, fields[other].member.number] = numbers;
            }
            4 => fields[one].member.number += 1000,
            5..9 => fields[one].ty = ty,
            9..11 => fields[one].label = label,
            11 => self.suffix = "Renamed",
            12 => values[value].is_renamed = true,
            13 if values.len() > 1 => drop(values.remove(value)),
            14 => {
                let numbers = [value, other_value].map(|at| values[at].number);
                values.swap(value, other_value);
                [values[value].number, values[other_value].number] = numbers;
            }
            15 if self.syntax != Syntax::Fbs => {
                self.syntax = [Syntax::Proto2, Syntax::Proto3][random.usize(..2)]
            }
            _ => self.add_value(),
        }
    }

    fn type_name(&self, ty: Type) -> String {
        match (ty, self.syntax) {
            (Type::Number(at), Syntax::Fbs) => NUMBERS[at].1.into(),
            (Type::Number(at), _) => NUMBERS[at].0.into(),
            (Type::Enum, _) => format!("E{}", self.suffix),
            (Type::String, _) => "string".into(),
            (Type::Bytes, Syntax::Fbs) => "[ubyte]".into(),
            (Type::Bytes, _) => "bytes".into(),
            (Type::Message(0), _) => "M".into(),
            (Type::Message(at), _) => format!("T{at}{}", self.suffix),
        }
    }

    /// The nearest label that the language allows there.
    fn label(&self, owner: usize, field: &Field) -> Label {
        let is_scalar = matches!(field.ty, Type::Number(_) | Type::Enum);
        // A required message could have to hold itself.
        let is_leaf = !matches!(field.ty, Type::Message(_));
        let is_allowed = match (self.syntax, field.label) {
            (Syntax::Fbs, _) if owner >= STRUCT => false,
            (Syntax::Fbs, Label::Map | Label::Oneof)
            | (Syntax::Proto3, Label::Required | Label::DefaultOne) => false,
            (_, Label::DefaultOne) => matches!(field.ty, Type::Number(1..)),
            (Syntax::Fbs, Label::Optional) => is_scalar,
            (Syntax::Fbs, Label::Required) => is_leaf && !is_scalar,
            (Syntax::Fbs, Label::Repeated) => !matches!(field.ty, Type::Bytes | Type::Number(1)),
            (_, Label::Required) => is_leaf,
            _ => true,
        };
        if is_allowed { field.label } else { Label::Plain }
    }

    pub fn text(&self) -> String {
        let types: String = (0..TYPES).rev().map(|owner| self.declaration(owner)).collect();
        let name = self.type_name(Type::Enum);
        let values = self.values.iter().map(|value| format!("{} = {}", value.name(), value.number));
        let values: Vec<_> = values.collect();
        match self.syntax {
            Syntax::Fbs => format!("enum {name}:int {{ {} }}\n{types}root_type M;", values.join(", ")),
            Syntax::Proto2 => {
                format!("syntax = 'proto2';\nenum {name} {{ {}; }}\n{types}", values.join("; "))
            }
            Syntax::Proto3 => {
                format!("syntax = 'proto3';\nenum {name} {{ {}; }}\n{types}", values.join("; "))
            }
        }
    }

    fn declaration(&self, owner: usize) -> String {
        let (name, fields) = (self.type_name(Type::Message(owner)), &self.types[owner]);
        let (oneof, others): (Vec<_>, Vec<_>) =
            fields.iter().partition(|it| self.label(owner, it) == Label::Oneof);
        let list = |fields: Vec<&Field>| fields.iter().map(|it| self.field(owner, it)).collect::<String>();
        let oneof =
            if oneof.is_empty() { String::new() } else { format!("oneof choice {{ {}}} ", list(oneof)) };
        let keyword =
            if self.syntax == Syntax::Fbs { ["table", "table", "struct", "union"][owner] } else { "message" };
        format!("{keyword} {name} {{ {}{oneof}}}\n", list(others))
    }

    fn field(&self, owner: usize, field: &Field) -> String {
        let (name, ty, number) = (field.member.name(), self.type_name(field.ty), field.member.number);
        match (self.syntax, self.label(owner, field)) {
            (Syntax::Fbs, _) if owner == UNION => format!("{name}:{ty}, "),
            (Syntax::Fbs, Label::Optional) => format!("{name}:{ty} = null; "),
            (Syntax::Fbs, Label::DefaultOne) => format!("{name}:{ty} = 1; "),
            (Syntax::Fbs, Label::Required) => format!("{name}:{ty} (required); "),
            (Syntax::Fbs, Label::Repeated) => format!("{name}:[{ty}]; "),
            (Syntax::Fbs, _) => format!("{name}:{ty}; "),
            (_, Label::DefaultOne) => format!("optional {ty} {name} = {number} [default = 1]; "),
            (_, Label::Required) => format!("required {ty} {name} = {number}; "),
            (_, Label::Repeated) => format!("repeated {ty} {name} = {number}; "),
            (_, Label::Map) => format!("map<string, {ty}> {name} = {number}; "),
            (_, Label::Oneof) | (Syntax::Proto3, Label::Plain) => format!("{ty} {name} = {number}; "),
            _ => format!("optional {ty} {name} = {number}; "),
        }
    }

    pub fn is_map(&self, owner: usize, field: &Field) -> bool {
        self.label(owner, field) == Label::Map
    }

    /// In the `plain` style.
    pub fn record(&self, owner: usize, depth: usize, random: &mut Rng) -> String {
        let (mut members, mut has_choice) = (Vec::new(), false);
        let is_union = (self.syntax, owner) == (Syntax::Fbs, UNION);
        let chosen = random.usize(..self.types[owner].len());
        for (position, field) in self.types[owner].iter().enumerate() {
            let label = self.label(owner, field);
            let is_set = match label {
                _ if is_union => position == chosen,
                Label::Required => true,
                _ if depth > 2 => false,
                Label::Oneof => !has_choice && random.bool(),
                _ => random.u8(..4) > 0,
            };
            if is_set {
                has_choice |= label == Label::Oneof;
                let mut value = || self.value(field.ty, depth, random);
                let value = match label {
                    Label::Repeated => format!("[{},{}]", value(), value()),
                    Label::Map => format!(r#"{{"a":{},"b":{}}}"#, value(), value()),
                    _ => value(),
                };
                members.push(format!("\"{}\":{value}", field.member.name()));
            }
        }
        format!("{{{}}}", members.join(","))
    }

    fn value(&self, ty: Type, depth: usize, random: &mut Rng) -> String {
        match ty {
            Type::Number(at @ 0) => NUMBERS[at].2[random.usize(..2)].into(),
            Type::Number(at) => [NUMBERS[at].2[0], NUMBERS[at].2[1], "0", "1"][random.usize(..4)].into(),
            Type::Enum if self.syntax != Syntax::Proto2 && random.u8(..6) == 0 => "77".into(),
            Type::Enum => format!("\"{}\"", self.values[random.usize(..self.values.len())].name()),
            Type::String => ["\"\"", "\"text\"", "\"é\""][random.usize(..3)].into(),
            Type::Bytes => ["\"\"", "\"/wA=\""][random.usize(..2)].into(),
            Type::Message(owner) => self.record(owner, depth + 1, random),
        }
    }
}
