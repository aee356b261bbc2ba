//! JSON to infer from, and what it means for it to come back.

use serde_json::Value;

use crate::random::Random;

const KEYS: &[&str] = &[
    "id",
    "name",
    "items",
    "item",
    "a_b",
    "aB",
    "AB",
    "a-b",
    "a b",
    "_id",
    "_",
    "1st",
    "12",
    "007",
    "-3",
    "名前",
    "é",
    "Root",
    "Item",
    "Json",
    "Value",
    "google",
    "items_length",
    "itemsLength",
    "name_byte_vector",
    "items_entry",
    "ItemsEntry",
    "entries",
    "kind",
    "value",
    "message",
    "table",
    "true",
    "null",
    "int",
    "string",
    "optional",
    "reserved",
    "self",
    "$schema",
    "@type",
    "a\\\"b",
    "a\\\\b",
    "a/b",
    "",
    "[x]",
    "a\\nb",
    "field_1",
    "triwire_bare",
    "triwire_plain",
    "triwire_exact",
    "triwire_others",
    "triwireOthers",
    "Int32List",
];

const SCALARS: &[&str] = &[
    "null",
    "true",
    "false",
    "0",
    "1",
    "-1",
    "2.5",
    "-0.0",
    "1.0",
    "1e300",
    "4294967296",
    "9007199254740993",
    "-9223372036854775808",
    "18446744073709551615",
    "100000000000000000000",
    "\"\"",
    "\"12\"",
    "\"NaN\"",
    "\"é\\u0000\"",
];

/// Few keys and scalars make objects that are alike, and many make ones that are not.
pub fn random_sample(random: &mut Random) -> Vec<String> {
    fn value(random: &mut Random, (keys, scalars): (&[&str], &[&str]), depth: usize) -> String {
        let inner = |random: &mut Random| value(random, (keys, scalars), depth - 1);
        match if depth == 0 { 0 } else { random.below(5) } {
            0 => random.pick(scalars).into(),
            1 => format!("[{}]", (0..random.below(4)).map(|_| inner(random)).collect::<Vec<_>>().join(",")),
            _ => {
                let chosen: Vec<_> = keys.iter().filter(|_| random.below(keys.len()) < 3).collect();
                let members: Vec<_> =
                    chosen.iter().map(|key| format!("\"{key}\":{}", inner(random))).collect();
                format!("{{{}}}", members.join(","))
            }
        }
    }
    let mut some = |all: &[&'static str]| {
        let mut chosen: Vec<_> = (0..random.pick(&[1, 2, 4, 30])).map(|_| random.pick(all)).collect();
        chosen.sort();
        chosen.dedup();
        chosen
    };
    let (keys, scalars) = (some(KEYS), some(SCALARS));
    let depth = 1 + random.below(4);
    (0..random.pick(&[1, 1, 2, 8])).map(|_| value(random, (&keys, &scalars), depth)).collect()
}

/// Each key that can name a field, with values of one kind.
pub fn awkward_keys(value: &str) -> [String; 1] {
    let keys = KEYS.iter().filter(|key| !["", "[x]", "a\\nb"].contains(key));
    [format!("{{{}\"other\":true}}", keys.map(|key| format!("\"{key}\":{value},")).collect::<String>())]
}

pub const ORDER: &str = r##"{
  "$id": "https://example.com/order", "title": "Order", "type": "object", "required": ["id"],
  "definitions": {
    "postal address": {"type": "object", "additionalProperties": false,
      "properties": {"city": {"type": "string", "description": "A town.\nOr a city."}}},
    "node": {"$id": "#node", "type": "object", "properties": {"next": {"anyOf": [{"$ref": "#node"}, {"type": "null"}]}}}
  },
  "properties": {
    "id": {"type": "integer"},
    "stars": {"type": "integer", "minimum": -5, "maximum": 5},
    "price": {"type": ["number", "null"]},
    "state": {"enum": ["open", "paid"]},
    "billing": {"$ref": "#/definitions/postal%20address"},
    "shipping": {"$ref": "https://example.com/order#/definitions/postal%20address"},
    "chain": {"$ref": "#node"},
    "tags": {"type": "object", "additionalProperties": {"type": "string"}},
    "pair": {"type": "array", "items": [{"type": "string"}, {"type": "boolean"}], "maxItems": 2},
    "gift": {"type": "object", "allOf": [{"properties": {"from": {"type": "string"}}}, {"properties": {"to": {"type": "string"}}}]},
    "anything": {},
    "parts": {"type": "array", "items": {"$ref": "#"}}
  }
}"##;

/// Whether nothing has changed, except that members which are null or empty may be absent.
pub fn is_kept(original: &Value, found: &Value) -> bool {
    let is_nothing = |value: &Value| ["null", "[]", "{}"].contains(&&*value.to_string());
    match (original, found) {
        (Value::Object(a), Value::Object(b)) => {
            b.keys().all(|key| a.contains_key(key))
                && a.iter().all(|(key, a)| b.get(key).map_or_else(|| is_nothing(a), |b| is_kept(a, b)))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_kept(a, b))
        }
        (Value::Number(a), Value::Number(b)) => {
            let exact =
                |it: &serde_json::Number| it.as_i128().unwrap_or_else(|| it.as_f64().unwrap() as i128);
            exact(a) == exact(b) && a.as_f64().map(f64::to_bits) == b.as_f64().map(f64::to_bits)
        }
        _ => original == found,
    }
}
