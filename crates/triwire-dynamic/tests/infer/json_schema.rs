use triwire_dynamic::{Converter, Format, Limits, Options};
use triwire_schema::infer::{Inference, JsonSchema, Language, Rounding};

use crate::inputs::{ORDER, is_kept, random_sample};
use crate::random::{Random, rounds};
use crate::{LANGUAGES, assert_comes_back, assert_holds, compiled, declarations, through};

pub fn convert(text: &str, language: Language) -> Result<String, triwire::Error> {
    Ok(JsonSchema::read(text.as_bytes(), None, &Limits::new())?.schema(language, Rounding::Refused))
}

/// Not even a `null` or an empty array may be lost.
#[track_caller]
fn assert_fits(text: &str, documents: &[impl AsRef<str>]) {
    for language in LANGUAGES {
        assert_comes_back(&convert(text, language).unwrap(), language, documents, |a, b| {
            is_kept(a, b) && is_kept(b, a)
        });
    }
}

#[test]
fn each_keyword_becomes_a_type() {
    let schema = convert(ORDER, Language::Proto).unwrap();
    let expected = "message Root { optional int64 id = 1; optional sint32 stars = 2; optional double price = 3; \
         optional string state = 4; PostalAddress billing = 5; PostalAddress shipping = 6; Node chain = 7; \
         map<string, string> tags = 8; repeated BoolOrString pair = 9; Gift gift = 10; JsonValue anything = 11; \
         repeated Root parts = 12; map<string, JsonValue> triwire_others = 13; } \
         message PostalAddress { optional string city = 1; } \
         message Node { Node next = 1; map<string, JsonValue> triwire_others = 2; } \
         message JsonValue { oneof kind { bool bool_value = 1; sint64 integer_value = 2; uint64 unsigned_value = 3; \
         double double_value = 4; string string_value = 5; JsonList array_value = 6; JsonMap object_value = 7; } } \
         message JsonList { repeated JsonValue items = 1; } message JsonMap { map<string, JsonValue> entries = 1; } \
         message BoolOrString { oneof kind { bool bool_value = 1; string string_value = 5; } } \
         message Gift { optional string from = 1; optional string to = 2; map<string, JsonValue> triwire_others = 3; }";
    assert_eq!(declarations(&schema), expected);
    assert!(schema.contains("  // A town.\n  // Or a city.\n  optional string city"), "{schema}");
}

#[test]
fn valid_data_comes_back() {
    let data = [
        r#"{"id":-9007199254740993,"stars":0,"price":null,"billing":{"city":""},"chain":{"next":{"next":null}},
        "tags":{"1":"a"},"pair":["a",false],"gift":{"to":"b","more":[1]},"anything":[{}],"parts":[{"id":0}]}"#,
        r#"{"id":18446744073709551615,"price":9007199254740993,"tags":{},"pair":[],"anything":null,"triwire_others":1}"#,
    ];
    assert_fits(ORDER, &data);
    assert_fits(r##"{"type":"array","items":{"$ref":"#"}}"##, &["[[],[[[]]]]"]);
}

#[test]
fn what_is_left_open_holds_any_value_exactly() {
    let cases = [
        ("{}", r#"[9007199254740993,{"a":null}]"#),
        (r#"{"type":"number"}"#, "9007199254740993"),
        (r#"{"type":"integer"}"#, "1e30"),
        (r#"{"type":"string","nullable":true}"#, "null"),
        (r#"{"type":"array","items":{"type":"number"}}"#, "[0.5,9007199254740993]"),
        (r#"{"type":"array","items":{"type":"integer","minimum":0,"maximum":5}}"#, "[1.0]"),
        (r#"{"properties":{"a":{"type":"string"}}}"#, "[5]"),
        (r#"{"anyOf":[{"properties":{"x":{"type":"integer"}}},{"type":"object"}]}"#, r#"{"x":"s"}"#),
        (r#"{"anyOf":[{"type":"array","items":{"type":"string"}},true]}"#, "[1]"),
        (r#"{"type":"array","prefixItems":[{"type":"string"}]}"#, r#"["x",1]"#),
        (r#"{"type":"array","prefixItems":[{"type":"string"}],"maxItems":2}"#, r#"["x",1]"#),
        (r#"{"type":"array","contains":{"type":"string"},"unevaluatedItems":false}"#, r#"["x"]"#),
        (r#"{"if":{"type":"string"},"then":{"type":"string"}}"#, "1"),
        (r#"{"if":{"type":"string"},"then":{"type":"string"},"else":{"type":"null"}}"#, "null"),
        (r#"{"not":{"type":"string"}}"#, "{}"),
        (r#"{"enum":[[1],{"a":null},0.5]}"#, r#"{"a":null}"#),
        (
            r##"{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/a","type":"null","definitions":{"a":{}}}"##,
            "1",
        ),
    ];
    for (schema, value) in cases {
        assert_fits(schema, &[value]);
        let Some(inner) = Some(schema).filter(|it| !it.contains("$ref")) else { continue };
        let closed =
            format!(r#"{{"type":"object","properties":{{"v":{inner}}},"additionalProperties":false}}"#);
        assert_fits(&closed, &[format!(r#"{{"v":{value}}}"#)]);
        assert_fits(
            &format!(r#"{{"type":"object","additionalProperties":{inner}}}"#),
            &[format!(r#"{{"v":{value}}}"#)],
        );
    }
}

#[test]
fn an_object_keeps_the_members_that_are_no_properties() {
    for keywords in [
        r#""title":"Open""#,
        r#""additionalProperties":true"#,
        r#""patternProperties":{"^[a-z]":{}},"additionalProperties":false"#,
        r#""dependentSchemas":{"a_b":{"additionalProperties":{}}},"unevaluatedProperties":false"#,
        r#""oneOf":[{"required":["aB"]},{"required":["c"]}]"#,
    ] {
        let schema = format!(
            r#"{{"type":"object","properties":{{"a_b":{{"type":"string"}},"[x]":{{}}}},{keywords}}}"#
        );
        assert_fits(&schema, &[r#"{"aB":1,"a_b":"x","z":{"y":[]},"[x]":null}"#]);
        assert!(convert(&schema, Language::Proto).unwrap().contains("optional string a_b"));
    }
    let mut random = Random(7);
    let open = r##"{"properties":{"id":{"$ref":"#"},"items":{"items":{"$ref":"#"}},"a_b":true}}"##;
    assert_fits(open, &rounds(60).flat_map(|_| random_sample(&mut random)).collect::<Vec<_>>());
}

#[test]
fn a_field_holds_what_it_can_and_goes_before_the_others() {
    let text = r#"{"type":"object","properties":{"n":{"type":"integer"},"l":{"type":"array"}}}"#;
    let root = compiled(&convert(text, Language::Proto).unwrap(), Language::Proto);
    let convert = |from, input: &[u8], to| {
        let mut output = Vec::new();
        Converter::new(&root, from, to, Options::new()).convert(input, &mut output).map(|()| output).unwrap()
    };
    assert_eq!(convert(Format::Json, br#"{"n":5}"#, Format::Protobuf), b"\x08\x05");
    let merged = [br#"{"l":[]}"#, &br#"{"l":[true]}"#[..]]
        .map(|it| convert(Format::Json, it, Format::Protobuf))
        .concat();
    assert_eq!(convert(Format::Protobuf, &merged, Format::Json), br#"{"l":[true]}"#);
    for (invalid, cause) in [(r#"{"n":true}"#, "n: expected an integer"), (r#"{"x":1,"x":2}"#, "twice")] {
        let error = through(&root, Format::Protobuf, invalid).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_reference_is_resolved_as_a_validator_would() {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("main")).unwrap();
    let text = r##"{
      "$id": "https://shop.test/v1/order.json", "type": "object", "additionalProperties": false,
      "properties": {
        "embedded": {"$ref": "inner#/$defs/alias"},
        "anchor": {"$ref": "https://shop.test/v1/./inner#flag"},
        "escaped": {"$ref": "#/$defs/a~1b~0%20<c>"},
        "beside": {"$ref": "the%20place.json#/$defs/town"},
        "absolute": {"$ref": "https://shop.test/v1/the place#/$defs/back"},
        "above": {"$ref": "../above.json"},
        "dynamic": {"$dynamicRef": "#item"},
        "remote": {"$ref": "https://elsewhere.test/v1/the%20place.json"}
      },
      "$defs": {
        "id": {"$dynamicAnchor": "item", "type": "boolean"}, "a/b~ <c>": {"type": "string"},
        "inner": {"$id": "inner", "$defs": {
          "alias": {"$ref": "#/$defs/id"}, "id": {"$dynamicAnchor": "item", "type": "string"},
          "flag": {"$anchor": "flag", "type": "boolean"}
        }}
      }
    }"##;
    for (name, text) in [
        ("main/order.json", text),
        (
            "main/the place.json",
            r##"{"$defs":{"town":{"type":"string"},"back":{"$ref":"order.json#/$defs/id"}}}"##,
        ),
        (
            "above.json",
            r##"{"$schema":"http://json-schema.org/draft-04/schema#","allOf":[{"$ref":"#s"}],"x":{"id":"#s","type":"string"}}"##,
        ),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let read =
        JsonSchema::read(text.as_bytes(), Some(&folder.path().join("main/order.json")), &Limits::new())
            .unwrap();
    assert!(matches!(&read.notes[..], [note] if note.contains("elsewhere.test")), "{:?}", read.notes);
    let found = declarations(&read.schema(Language::Proto, Rounding::Refused));
    let expected = "message Root { optional string embedded = 1; optional bool anchor = 2; optional string escaped = 3; \
        optional string beside = 4; optional bool absolute = 5; optional string above = 6; BoolOrString dynamic = 7; \
        JsonValue remote = 8;";
    assert!(found.starts_with(expected), "{found}");
}

#[test]
fn a_schema_with_too_many_states_is_left_open() {
    // Each place depends on the last thirty keys on the way to it.
    let link = |n| format!(r##"{{"$ref":"#/$defs/{n}"}}"##);
    let state = |a, b| format!(r#"{{"type":"object","properties":{{"a":{a},"b":{b}}}}}"#);
    let states = (1..30).map(|n| format!(r#""{n}":{}"#, state(link(n + 1), link(n + 1))));
    let first = state(format!(r#"{{"anyOf":[{},{}]}}"#, link(0), link(1)), link(0));
    let text = format!(
        r##"{{"$ref":"#/$defs/0","$defs":{{"0":{first},"30":false,{}}}}}"##,
        states.collect::<Vec<_>>().join(",")
    );
    let read = JsonSchema::read(text.as_bytes(), None, &Limits::new()).unwrap();
    assert!(read.notes[0].contains("intricate"));
}

#[test]
fn a_schema_is_told_from_data() {
    let is_one = |text: &str| {
        let mut inference = Inference::new(Limits::new(), Rounding::Refused);
        inference.add(text.as_bytes()).unwrap();
        inference.may_be_json_schema() && JsonSchema::is_json_schema(text.as_bytes(), &Limits::new())
    };
    assert!(is_one(ORDER) && is_one(r#"{"$schema":"https://json-schema.org/draft/2020-12/schema"}"#));
    assert!(
        !is_one(r#"{"type":"object","properties":{"size":3}}"#)
            && !is_one(r#"{"type":"Feature","properties":{}}"#)
    );
    assert!(is_one(r#"{"type":["object","null"],"additionalProperties":{}}"#));
    assert!(is_one(r##"{"anyOf":[{"$ref":"#/definitions/a"}]}"##));
    assert!(!is_one(r#"{"$schema":"./config.schema.json","type":"array","items":{}}"#));
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (property, cause) in [
        (r##"{"$ref":"#/$defs/lost"}"##, "\"#/$defs/lost\" names nothing"),
        (r##"{"$ref":"#lost"}"##, "\"#lost\" names nothing"),
        (r#"{"type":"int"}"#, "a `type` must be one of"),
        ("3", "must be an object"),
    ] {
        let error = convert(&format!(r#"{{"properties":{{"a":{property},"b":{{}}}}}}"#), Language::Proto)
            .unwrap_err();
        assert!(
            error.to_string().contains(cause) && error.to_string().contains("at #/properties/a)"),
            "{error}"
        );
    }
}

#[test]
fn any_graph_of_references_gives_a_valid_schema() {
    fn node(random: &mut Random, depth: usize) -> String {
        let form = if depth == 0 { random.below(2) } else { random.below(8) };
        let mut inner = || node(random, depth - 1);
        match form {
            0 => format!(r##"{{"$ref":"#{}"}}"##, random.pick(&["", "/$defs/a", "/$defs/b", "/$defs/Root"])),
            1 => format!(
                r#"{{"type":"{}"}}"#,
                random.pick(&["null", "integer", "number", "string", "array", "object"])
            ),
            2 => format!(r#"{{"items":{}}}"#, inner()),
            3 => format!(r#"{{"additionalProperties":{}}}"#, inner()),
            4 | 5 => format!(r#"{{"anyOf":[{},{}]}}"#, inner(), inner()),
            _ => format!(r#"{{"properties":{{"a":{},"b":{}}}}}"#, inner(), inner()),
        }
    }
    let mut random = Random(3);
    for _ in rounds(400) {
        let [root, a, b, c] = [(); 4].map(|()| node(&mut random, 3));
        let text = format!(r#"{{"allOf":[{root}],"$defs":{{"a":{a},"b":{b},"Root":{c}}}}}"#);
        for language in LANGUAGES {
            assert_holds(&convert(&text, language).unwrap(), language, &[""; 0]);
        }
    }
}
