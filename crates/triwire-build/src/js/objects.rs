//! What a type's objects hold, whatever the format: new ones, enums, keys, and the checks on a caller's values.

use std::collections::BTreeSet;

use triwire_schema::mapping::{Constant, Count, Field, Form, Kind, Message, Number, Presence, Scalar};

use super::Generator;
use super::spelling::{
    is_64_bit, is_inherited, key, literal, member, property, quoted, scalar_name, small_range,
};
use crate::code::{Code, put};

/// Whether a reader gives the field a value when the input has none.
pub fn is_filled(message: &Message, field: &Field) -> bool {
    message.is_struct() || field.presence == Presence::Implicit
}

impl Generator<'_> {
    pub(super) fn enumeration(&self, code: &mut Code, index: usize) {
        let (declared, name) = (&self.mapping.enums[index], &self.names.enums[index]);
        put!(code, "\nexport const {name} = /*#__PURE__*/ Object.freeze({{");
        for value in &declared.values {
            put!(code, "{}: {},", key(value.name()), literal(declared.scalar, value.word));
        }
        put!(code, "}});");
        if declared.closed {
            let mut runs: Vec<(i64, i64)> = Vec::new();
            for number in declared.values.iter().map(|value| value.word as i64).collect::<BTreeSet<_>>() {
                match runs.last_mut() {
                    Some((_, last)) if *last + 1 == number => *last = number,
                    _ => runs.push((number, number)),
                }
            }
            let test = |&(first, last): &(i64, i64)| match first == last {
                true => format!("n === {first}"),
                false => format!("(n >= {first} && n <= {last})"),
            };
            put!(
                code,
                "const is${name} = (n) => {};",
                runs.iter().map(test).collect::<Vec<_>>().join(" || ")
            );
        }
    }

    /// The function that makes an object with nothing set, and the constants that describe it.
    pub(super) fn object(&self, code: &mut Code, ty: usize) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        // A member of a oneof is added only when it is set, unless its name would show an inherited property.
        let always =
            message.fields.iter().filter(|field| field.oneof.is_none() || is_inherited(property(field)));
        let cost = self.costs[ty];
        let (before, after) = if cost.is_unboxed { ("/*#__PURE__*/ tw.unboxed(", ")") } else { ("", "") };
        put!(code, "\nconst new${id} = {before}({}) => ({{", if cost.empties == 0 { "" } else { "empties" });
        for field in always {
            let value = match self.shared_empty(ty, field) {
                Some(kind) => format!("empties?.{kind} ?? {}", self.absent_value(field)),
                None if is_filled(message, field) => self.absent_value(field),
                None => "undefined".into(),
            };
            put!(code, "{}: {value},", key(property(field)));
        }
        put!(code, "}}){after};");
        for oneof in 0..message.oneofs.len() {
            let members = message.fields.iter().filter(|field| field.oneof == Some(oneof));
            let names: Vec<_> = members.map(|field| quoted(property(field))).collect();
            put!(code, "const members{oneof}${id} = [{}];", names.join(", "));
        }
        if let Form::Union { tag } = message.form {
            let entry = |field| format!("{}: {}", key(property(field)), literal(tag, field.union_tag()));
            put!(
                code,
                "const tags${id} = {{ {} }};",
                message.fields.iter().map(entry).collect::<Vec<_>>().join(", ")
            );
        }
        if let Some(field) = message.key.map(|key| &message.fields[key]) {
            put!(code, "const key${id} = (m) => {};", self.sort_key(message, field, "m"));
        }
        let defaults = self.declared_defaults(ty);
        if !defaults.is_empty() {
            put!(code, "export const {} = /*#__PURE__*/ Object.freeze({{", self.names.types[ty].defaults);
            for (field, value) in defaults {
                put!(code, "{}: {value},", key(property(field)));
            }
            put!(code, "}});");
        }
    }

    /// Which of the runtime's `Empties` a new object may hold in the field.
    fn shared_empty(&self, ty: usize, field: &Field) -> Option<&'static str> {
        let kind = match (field.count, &field.kind) {
            (Count::Many, _) => "list",
            (Count::Map, _) => "map",
            (Count::One, Kind::Bytes(_)) => "bytes",
            _ => return None,
        };
        (self.costs[ty].empties != 0 && is_filled(&self.mapping.messages[ty], field)).then_some(kind)
    }

    /// An expression for a new object, whose empty values the reader `r` charges to the position `at`.
    pub(super) fn new_object(&self, ty: usize, at: &str) -> String {
        match self.costs[ty].empties {
            0 => format!("new${}()", self.id(ty)),
            cost => format!("new${}(r.empties({cost}, {at}))", self.id(ty)),
        }
    }

    /// The list or the map in a field of `m`, for a reader to add to.
    pub(super) fn collection(&self, ty: usize, field: &Field) -> String {
        match member("m", field) {
            held if self.shared_empty(ty, field).is_some() => format!("({held} = tw.thawed({held}))"),
            held if is_filled(&self.mapping.messages[ty], field) => held,
            held => format!("({held} ??= [])"),
        }
    }

    /// An expression for the value that a reader gives to the field when it is absent.
    pub(super) fn absent_value(&self, field: &Field) -> String {
        let element = match field.kind {
            Kind::Number(number) => literal(number.scalar, number.default),
            Kind::String { .. } => "\"\"".into(),
            Kind::Bytes(_) => "new Uint8Array(0)".into(),
            Kind::Message { index, .. } => format!("new${}()", self.id(index)),
        };
        match field.count {
            Count::One => element,
            Count::Many => "[]".into(),
            Count::Map => "{}".into(),
            Count::Exactly(len) => format!("Array.from({{ length: {len} }}, () => {element})"),
        }
    }

    /// The fields that stay `undefined` when they are absent but declare a default, and that default.
    pub(super) fn declared_defaults(&self, ty: usize) -> Vec<(&Field, String)> {
        let message = &self.mapping.messages[ty];
        let absent = message.fields.iter().filter(|field| !is_filled(message, field));
        let value = |field: &Field, default: &Constant| match (default, &field.kind) {
            (Constant::Text(text), Kind::String { .. }) => quoted(&String::from_utf8_lossy(text)),
            (Constant::Text(bytes), _) => format!("/*#__PURE__*/ new Uint8Array({bytes:?})"),
            _ => self.absent_value(field),
        };
        absent.filter_map(|field| Some((field, value(field, field.default.as_ref()?)))).collect()
    }

    /// An expression for the sort key in a field of the caller's `object`, which has not been checked yet.
    fn sort_key(&self, message: &Message, field: &Field, object: &str) -> String {
        let value = format!("{object}?.[{}]", quoted(property(field)));
        let element = |value: &str| match field.kind {
            Kind::Number(Number { scalar, default, .. }) if is_filled(message, field) => {
                format!("{value} ?? {}", literal(scalar, default))
            }
            Kind::Message { index, .. } => {
                let inner = &self.mapping.messages[index];
                let members: Vec<_> =
                    inner.fields.iter().map(|field| self.sort_key(inner, field, value)).collect();
                format!("[{}]", members.join(", "))
            }
            _ => value.into(),
        };
        match field.count {
            Count::One => element(&value),
            _ => format!("tw.keysOf({value} ?? {}, (e) => {})", self.absent_value(field), element("e")),
        }
    }

    /// Checks a caller's number. One of 64 bits is checked when it is stored, and a bool becomes 0 or 1.
    pub(super) fn checked_number(&self, number: Number, value: &str) -> String {
        match (self.closed_enum_test(&Kind::Number(number)), small_range(number.scalar)) {
            (Some(is_declared), _) => format!("tw.closed({value}, {is_declared})"),
            (_, Some(range)) => format!("tw.integer({value}, {range})"),
            _ if is_64_bit(number.scalar) => value.into(),
            _ => format!("tw.{}({value})", scalar_name(number.scalar)),
        }
    }

    /// The condition under which `v`, which is not null, differs from what an absent field reads as.
    pub(super) fn differs(&self, field: &Field) -> Option<String> {
        Some(match (&field.kind, field.count) {
            (_, Count::Map) => format!("(v = {}).length !== 0", self.entries(field)),
            (_, Count::Many | Count::Exactly(_)) => "tw.array(v).length !== 0".into(),
            (Kind::String { .. }, _) => "v !== \"\"".into(),
            (Kind::Bytes(_), _) => "tw.bytes(v).length !== 0".into(),
            (Kind::Message { .. }, _) => return None,
            (&Kind::Number(number), _) => {
                let default = literal(number.scalar, number.default);
                match number.scalar {
                    Scalar::F32 => format!("!Object.is(tw.float(v), {default})"),
                    Scalar::F64 => format!("!Object.is(v, {default})"),
                    Scalar::I64 | Scalar::U64 if !default.ends_with('n') => {
                        format!("v !== {default} && v !== {default}n")
                    }
                    _ => format!("v !== {default}"),
                }
            }
        })
    }

    /// The sorted entries of the map `v`.
    fn entries(&self, map: &Field) -> String {
        let key = match self.mapping.entry(map).map(|[key, _]| &key.kind) {
            Some(Kind::Number(Number { scalar: Scalar::Bool, .. })) => "bool",
            Some(Kind::Number(_)) => "integer",
            _ => "string",
        };
        format!("tw.sortedEntries(v, {key:?})")
    }
}
