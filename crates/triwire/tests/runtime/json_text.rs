//! The strings and the structure of JSON, against serde_json.

use triwire::ErrorKind;
use triwire::internal::Result;
use triwire::internal::json::{Fragment, Reader, decode_base64};
use triwire::internal::mem::window::Window;
use triwire::internal::simd::{Baseline, Isa};

use crate::support::*;

fn string(isa: impl Isa, text: &str, relaxed: bool) -> Result<String> {
    read_json(text, relaxed, |reader| {
        let mut unescaped = b"earlier".to_vec();
        let text = reader.string(isa, &mut unescaped)?;
        Ok(String::from_utf8(text.window(reader.buffer(), &unescaped).bytes().to_vec()).unwrap())
    })
}

fn skip(text: impl AsRef<[u8]>, relaxed: bool) -> Result<()> {
    read_json(text, relaxed, |reader| reader.skip_value(100, &LIMITS))
}

fn check_string(text: &str) {
    let (quoted, followed) = (serde_json::to_string(text).unwrap(), text.to_owned() + &"\"".repeat(40));
    each_isa!(|isa| {
        for window in [text.into(), Window::new(followed.as_bytes(), 0..text.len() as u32)] {
            assert_eq!(write_json(|writer| writer.value().string(isa, window)), quoted);
        }
        assert_eq!(string(isa, &quoted, STRICT).unwrap(), text);
    });
}

#[test]
fn strings_with_an_escape_at_every_place_and_length() {
    for len in 0..70 {
        check_string(&"a".repeat(len));
        (0..len).for_each(|place| {
            check_string(&format!("{}\n{}", "a".repeat(place), "b".repeat(len - place - 1)))
        });
    }
    ('\0'..='\u{ff}').for_each(|character| check_string(&character.to_string()));
}

#[test]
fn random_strings_both_ways() {
    let mut rng = rng();
    for round in 0..600 {
        let text = random_text(&mut rng, round % 150);
        check_string(&text);
        let escaped: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        assert_eq!(string(Baseline, &format!("\"{escaped}\""), round % 2 == 0).unwrap(), text);
    }
}

#[test]
fn the_spellings_of_a_string() {
    let read = |text| [STRICT, RELAXED].map(|relaxed| string(Baseline, text, relaxed).ok());
    assert_eq!(string(Baseline, r#""\/""#, STRICT).unwrap(), "/");
    for (text, value) in [(r#"'a"b'"#, "a\"b"), (r"'\''", "'"), (r#""\xC3\xa9""#, "é"), ("''", "")] {
        assert_eq!(read(text), [None, Some(value.into())], "{text}");
    }
    let surrogates = [r#""\ud800""#, r#""\udc00\ud800""#, r#""\ud800\u0041""#, r#""\ud800xxdc00""#];
    let escapes = [r#""\u12""#, r#""\u+123""#, r#""\a""#, r#""\xC3""#, r#""\x4""#, r#""\"#];
    for text in [&surrogates[..], &escapes, &["\"\t\"", "'\t'", "\"\0\"", "\"a", "'a", "a", ""]].concat() {
        assert_eq!(read(text), [None, None], "{text}");
    }
}

#[test]
fn strict_reading_agrees_with_serde_json_on_damaged_text() {
    let good = r#"{"a": [1, -0.5, 2e1, true, false, null, [], {}],
                   "é\n\u00e9\ud83d\ude00": {"b": "", "c": [[10.25E-1]]}}"#;
    let (mut rng, mut accepted) = (rng(), 0);
    for _ in 0..8000 {
        let text = damage(&mut rng, good.as_bytes(), b"{}[],:\"\\ \t\r\n\0/'01.+-eu");
        let valid = serde_json::from_slice::<serde_json::Value>(&text).is_ok();
        let relaxed = skip(&text, RELAXED).is_ok();
        assert!(skip(&text, STRICT).is_ok() == valid && relaxed >= valid, "{}", text.escape_ascii());
        accepted += u32::from(valid);
    }
    assert!(accepted > 100);
}

#[test]
fn only_the_relaxed_grammar_takes_the_liberties_of_flatc() {
    for text in
        ["{a: 1}", "{'a': B.c}", "[1,]", "{\"a\": 1,}", "/**/[/* ] */1// ]\r]//", "[+1, 0x1, .5, nan]"]
    {
        assert!(skip(text, STRICT).is_err() && skip(text, RELAXED).is_ok(), "{text}");
    }
    for text in
        ["", "[,]", "[1,,]", "{,}", "[1 2]", "{a}", "{a:}", "[1}", "{} {}", "{}\0", "/*/ 1", "1 /*", "/ 1"]
    {
        assert!(skip(text, STRICT).is_err() && skip(text, RELAXED).is_err(), "{text}");
    }
    for spaces in 0..20 {
        skip(format!("\u{feff}{0}[\n{0}1\t{0}]{0}", " ".repeat(spaces)), STRICT).unwrap();
    }
}

#[test]
fn nesting_is_limited() {
    let nested =
        |levels| skip("[".repeat(levels) + &"]".repeat(levels), STRICT).map_err(|error| error.kind());
    assert_eq!((nested(100), nested(101)), (Ok(()), Err(ErrorKind::DepthLimit)));
}

#[test]
fn bools_and_null() {
    let read = |text| [STRICT, RELAXED].map(|relaxed| read_json(text, relaxed, |reader| reader.bool()).ok());
    assert_eq!([" true", "false "].map(read), [[Some(true); 2], [Some(false); 2]]);
    assert_eq!(["\"true\"", "2", "0"].map(read), [true, true, false].map(|value| [None, Some(value)]));
    assert_eq!(["truer", "tru", "null", "256", ""].map(read), [[None; 2]; 5]);
    let is_null = |text: &str| {
        [text.as_bytes(), &padded(text.as_bytes())]
            .map(|buffer| Reader::new(Baseline, buffer, text.len() as u32, STRICT).unwrap().eat_null())
    };
    assert_eq!(
        [" null", "null,", "nulls", "nul"].map(is_null),
        [[true; 2], [true; 2], [false; 2], [false; 2]]
    );
}

#[test]
fn closing_turns_the_first_comma_into_a_bracket() {
    let text = write_json(|writer| {
        let object = writer.open();
        let array = writer.member(&Fragment::new(b",\"a\":").unwrap()).open();
        for value in [true, false] {
            writer.element().bool(value);
        }
        let empty = writer.element().open();
        writer.close(empty, b"{}");
        writer.close(array, b"[]");
        writer.close(object, b"{}");
    });
    assert_eq!(text, r#"{"a":[true,false,{}]}"#);
}

#[test]
fn base64_as_in_rfc_4648() {
    let decode = |text: &str| {
        let mut bytes = b"old".to_vec();
        decode_base64(text.as_bytes(), &mut bytes).ok().map(|()| bytes.split_off(3))
    };
    for (len, text) in
        ["", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"].into_iter().enumerate()
    {
        let bytes = &b"foobar"[..len];
        assert_eq!(write_json(|writer| writer.value().base64(bytes)), format!("\"{text}\""));
        assert_eq!([text, text.trim_end_matches('=')].map(|text| decode(text).unwrap()), [bytes; 2]);
    }
    assert_eq!(["+/8=", "-_8"].map(|text| decode(text).unwrap()), [[0xfb, 0xff]; 2]);
    assert_eq!(["Z", "Zg=a", "Zm 9v", "===="].map(decode), [const { None }; 4]);
}

#[test]
fn errors_name_the_cause_the_line_and_the_column() {
    let cases = [
        ("[1,\r\n\r\"é\" 2]", "expected `,` or `]`, found `2` (line 3, column 5)"),
        ("\u{feff}[€]", "expected a value, found `€` (line 1, column 2)"),
        ("[1,\n]", "JSON allows no comma after the last item (line 2, column 1)"),
        ("{a:1}", "expected a key in double quotes, found `a` (line 1, column 2)"),
        ("{\"a\" {", "expected `:`, found an object (line 1, column 6)"),
        ("[", "expected a value, found the end of the text: it may be truncated (line 1, column 2)"),
        ("[\"a", "a string does not end: the text may be truncated (line 1, column 2)"),
        ("\"a\nb\"", "a control character in a string must be escaped (line 1, column 3)"),
        ("\"\\q\"", "a string has an invalid escape (line 1, column 2)"),
        ("//", "expected a value, found a comment, which only the flatc style allows (line 1, column 1)"),
        ("1 2", "expected the end of the text after one message, found `2` (line 1, column 3)"),
    ];
    for (text, message) in cases {
        assert_eq!(failure(skip(text, STRICT)), message);
    }
    assert_eq!(failure(skip(b"\n\"a\xff\"", STRICT)), "the text is not valid UTF-8 (line 2, column 3)");
}

#[test]
fn a_value_of_another_type_is_invalid_but_not_malformed() {
    let error = |text, relaxed| read_json(text, relaxed, |reader| reader.next_member(b'{')).unwrap_err();
    assert_eq!(["1", "[]", "null"].map(|text| error(text, STRICT).kind()), [ErrorKind::InvalidValue; 3]);
    assert_eq!(["01", "]", "'a'"].map(|text| error(text, STRICT).kind()), [ErrorKind::Malformed; 3]);
    let quoted = format!("{:?}", error("'a'", RELAXED));
    assert_eq!(quoted, "InvalidValue: expected an object, found the string \"a\" (line 1, column 1)");
}
