use triwire_dynamic::Limits;
use triwire_schema::infer::{Inference, Language};

use crate::inputs::ORDER;
use crate::random::{Random, rounds};
use crate::{LANGUAGES, assert_holds, declarations};

pub fn convert(text: &str, language: Language) -> Result<String, triwire::Error> {
    Inference::of_json_schema(text.as_bytes(), Limits::new())?.schema(language)
}

#[test]
fn each_keyword_becomes_a_type() {
    let schema = convert(ORDER, Language::Proto).unwrap();
    assert_eq!(
        declarations(&schema),
        "message Root { optional int64 id = 1; optional sint32 stars = 2; optional double price = 3; \
         optional string state = 4; PostalAddress billing = 5; PostalAddress shipping = 6; Node chain = 7; \
         map<string, string> tags = 8; repeated BoolOrString pair = 9; Gift gift = 10; \
         map<string, JsonValue> extra = 11; JsonValue anything = 12; repeated Root parts = 13; } \
         message PostalAddress { optional string city = 1; } message Node { Node next = 1; } \
         message BoolOrString { oneof kind { bool bool_value = 1; string string_value = 5; } } \
         message Gift { optional string from = 1; optional string to = 2; } \
         message JsonValue { oneof kind { bool bool_value = 1; sint64 integer_value = 2; uint64 unsigned_value = 3; \
         double double_value = 4; string string_value = 5; JsonList array_value = 6; JsonMap object_value = 7; } } \
         message JsonList { repeated JsonValue items = 1; } message JsonMap { map<string, JsonValue> entries = 1; }"
    );
    assert!(schema.contains("  // A town.\n  // Or a city.\n  optional string city"), "{schema}");
}

#[test]
fn valid_data_comes_back() {
    let data = [
        r#"{"id":-9007199254740993,"stars":0,"price":null,"billing":{"city":""},"chain":{"next":{"next":null}},
        "tags":{"1":"a"},"pair":["a",false],"gift":{"to":"b"},"extra":{"known":"c","more":[1]},"anything":[{}],"parts":[{"id":0}]}"#,
    ];
    for language in LANGUAGES {
        assert_holds(&convert(ORDER, language).unwrap(), language, &data);
        let endless = r##"{"type":"array","items":{"$ref":"#"}}"##;
        assert_holds(&convert(endless, language).unwrap(), language, &["[[],[[[]]]]"]);
    }
}

#[test]
fn what_is_left_open_holds_any_value_exactly() {
    let cases = [
        ("{}", "[9007199254740993,{\"a\":null}]"),
        (
            r#"{"properties":{"id":{"type":"integer"}},"additionalProperties":{"title":"x"}}"#,
            r#"{"id":9007199254740993,"b":"c"}"#,
        ),
        (r#"{"anyOf":[{"properties":{"x":{"type":"integer"}}},{"type":"object"}]}"#, r#"{"y":"s"}"#),
        (r#"{"prefixItems":[{"type":"string"}]}"#, r#"["x",1]"#),
        (r#"{"anyOf":[{"items":{"type":"string"}},{"type":"array"}]}"#, "[1]"),
    ];
    for (language, (text, data)) in
        LANGUAGES.into_iter().flat_map(|language| cases.map(|case| (language, case)))
    {
        assert_holds(&convert(text, language).unwrap(), language, &[data]);
    }
}

#[test]
fn a_schema_is_told_from_data() {
    let is_one = |text: &str| {
        let mut inference = Inference::new(Limits::new());
        inference.add(text.as_bytes()).unwrap();
        inference.starts_with_json_schema()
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
        (r#"{"$ref":"other.json"}"#, "no other file is read"),
        (r##"{"$ref":"#/$defs/lost"}"##, "\"#/$defs/lost\" names nothing"),
        (r#"{"type":"int"}"#, "a `type` must be one of"),
        ("3", "must be an object"),
    ] {
        let error = convert(&format!(r#"{{"properties":{{"a":{property}}}}}"#), Language::Proto).unwrap_err();
        assert!(
            error.to_string().contains(cause) && error.to_string().contains("at #/properties/a"),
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
