//! FlexBuffers, against bytes laid out by hand and against serde_json's values.

use fastrand::Rng;
use serde_json::{Value, json};
use triwire::internal::Result;
use triwire::internal::flexbuffers::{from_json, to_json, verify};
use triwire::{ErrorKind, FlexValue, Limits};

use crate::support::*;

fn print_within(bytes: &[u8], levels: u32, budget: &mut u64) -> Result<String> {
    let mut outcome = Ok(());
    let text = write_json(|writer| {
        outcome = to_json(bytes, writer, triwire::JsonStyle::Flatc, levels, budget, &LIMITS)
    });
    outcome.map(|()| text)
}

pub fn print(bytes: &[u8]) -> Result<String> {
    print_within(bytes, 64, &mut 10_000_000)
}

fn build_within(text: &str, relaxed: bool, levels: u32, limits: &Limits) -> Result<Vec<u8>> {
    read_json(text, relaxed, |reader| {
        let mut bytes = b"old".to_vec();
        let outcome = from_json(reader, &mut bytes, levels, limits);
        assert!(bytes.starts_with(b"old") && (outcome.is_ok() || bytes.len() == 3));
        outcome.map(|()| bytes.split_off(3))
    })
}

pub fn build(text: &str) -> Result<Vec<u8>> {
    build_within(text, STRICT, 64, &LIMITS)
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Its floats have few enough digits for flatc to print them exactly, and its keys have no NUL.
pub fn random_value(rng: &mut Rng, levels: u32) -> Value {
    let len = if levels < 2 && rng.u32(..20) == 0 { rng.usize(..300) } else { rng.usize(..6) };
    match rng.u32(if levels == 0 { 0..6 } else { 4..10 }) {
        0 => json!(rng.choice([None, Some(false), Some(true)])),
        1 => json!(rng.i64(..) >> rng.u32(..64)),
        2 => json!(rng.u64(..)),
        3 => json!(f64::from(rng.i16(..)) / 4.0),
        4 => json!(f64::from(rng.i16(..)) / 1000.0),
        5 => json!(random_text(rng, len)),
        6 | 7 => (0..len).map(|_| random_value(rng, levels - 1)).collect(),
        _ => (0..len)
            .map(|index| (random_text(rng, index % 4).replace('\0', ""), random_value(rng, levels - 1)))
            .collect(),
    }
}

/// Values whose lengths or offsets lie on each side of what one and two bytes hold.
pub fn values_at_each_width() -> impl Iterator<Item = Value> {
    let strings = (245..260).chain(65_520..65_540).map(|len| "s".repeat(len));
    let nested = strings.map(|text| json!([{"a": text}, {"a": 1, "b": []}]));
    nested.chain([255, 256, 65_536].map(|len| json!(vec![1; len])))
}

#[test]
fn bytes_laid_out_by_hand_both_ways() {
    let cases: [(&str, &[u8]); 13] = [
        ("null", b"\0\0\x01"),
        ("true", b"\x01\x68\x01"),
        ("13", b"\x0d\x04\x01"),
        ("-128", b"\x80\x04\x01"),
        ("128", b"\x80\0\x05\x02"),
        ("18446744073709551615", b"\xff\xff\xff\xff\xff\xff\xff\xff\x0b\x08"),
        ("1.0", b"\0\0\x80\x3f\x0e\x04"),
        ("0.1", b"\x9a\x99\x99\x99\x99\x99\xb9\x3f\x0f\x08"),
        ("\"hi\"", b"\x02hi\0\x03\x14\x01"),
        ("[]", b"\0\0\x28\x01"),
        ("[\"a\",-300]", b"\x01a\0\0\x02\0\x05\0\xd4\xfe\x14\x05\x06\x29\x01"),
        ("{}", b"\0\0\x01\0\0\x24\x01"),
        (r#"{"bar":14,"foo":13}"#, b"bar\0foo\0\x02\x09\x06\x02\x01\x02\x0e\x0d\x04\x04\x04\x24\x01"),
    ];
    for (text, bytes) in cases {
        assert_eq!(build(text).unwrap(), bytes, "{text}");
        assert_eq!(print(bytes).unwrap(), text);
    }
}

#[test]
fn the_types_that_only_other_builders_write() {
    let cases: [(&str, &[u8]); 16] = [
        ("\"key\"", b"key\0\x04\x10\x01"),
        ("-2", b"\xfe\xff\x02\x19\x01"),
        ("65534", b"\xfe\xff\x02\x1d\x01"),
        ("1.5", b"\0\0\xc0\x3f\x04\x22\x01"),
        ("[1,-1]", b"\x02\x01\xff\x02\x2c\x01"),
        ("[256]", b"\x01\0\0\x01\x02\x31\x01"),
        ("[\"-inf\"]", b"\x01\0\0\0\0\0\x80\xff\x04\x36\x01"),
        ("[\"a\",\"a\"]", b"a\0\x02\x03\x04\x02\x38\x01"),
        ("[\"a\"]", b"\x01a\0\x01\x03\x01\x3c\x01"),
        ("[-1,2]", b"\xff\x02\x02\x40\x01"),
        ("[255,2,3]", b"\xff\x02\x03\x03\x50\x01"),
        ("[0.0,0.0,0.0,2.0]", b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x40\x10\x62\x01"),
        ("[true,false]", b"\x02\x01\0\x02\x90\x01"),
        ("\"M\\u0000\"", b"\x02M\0\x02\x64\x01"),
        ("[77,255]", b"\x02\0M\xff\x02\x65\x01"),
        ("\"nan\"", b"\0\0\xc0\x7f\x0e\x04"),
    ];
    for (text, bytes) in cases {
        assert_eq!(print(bytes).unwrap(), text);
    }
}

#[test]
fn values_come_back_the_same() {
    let mut rng = rng();
    let random = (0..300).map(|round| random_value(&mut rng, round % 5));
    let numbers = json!([[i64::MIN], [i64::MAX], [-0.0], [f64::from(0.1f32)], [1e300], [5e-324]]);
    for value in random.chain(values_at_each_width()).chain([numbers]) {
        // serde_json prints keys in the order of their bytes too.
        assert_eq!(print(&build(&format!("{value:#}")).unwrap()).unwrap(), value.to_string());
    }
}

fn tree(value: &Value) -> FlexValue {
    match value {
        Value::Null => FlexValue::Null,
        &Value::Bool(value) => FlexValue::Bool(value),
        Value::Number(number) => (number.as_i64().map(FlexValue::Int))
            .or(number.as_u64().map(FlexValue::UInt))
            .unwrap_or(FlexValue::Float(number.as_f64().unwrap())),
        Value::String(text) => FlexValue::String(text.clone()),
        Value::Array(elements) => FlexValue::Vector(elements.iter().map(tree).collect()),
        Value::Object(map) => {
            FlexValue::Map(map.iter().map(|(key, value)| (key.clone(), tree(value))).collect())
        }
    }
}

#[test]
fn a_tree_has_the_bytes_of_its_json() {
    let mut rng = rng();
    for value in (0..200).map(|round| random_value(&mut rng, round % 5)).chain(values_at_each_width()) {
        let bytes = build(&value.to_string()).unwrap();
        assert_eq!(tree(&value).to_bytes().unwrap(), bytes);
        assert_eq!(FlexValue::from_bytes(&bytes).unwrap(), tree(&value));
    }
    let (blob, bytes) = (FlexValue::Blob(b"M\0".into()), b"\x02M\0\x02\x64\x01");
    assert_eq!((blob.to_bytes().unwrap(), FlexValue::from_bytes(bytes).unwrap()), (bytes.into(), blob));
}

#[test]
fn a_tree_nests_as_deep_as_the_official_verifier_allows() {
    let nested =
        |depth| (0..depth).fold(FlexValue::String("s".into()), |inner, _| FlexValue::Vector(vec![inner]));
    assert_eq!(FlexValue::from_bytes(&nested(63).to_bytes().unwrap()).unwrap(), nested(63));
    assert_eq!(nested(64).to_bytes().unwrap_err().kind(), ErrorKind::DepthLimit);
}

#[test]
fn keys_are_sorted_and_written_once() {
    let bytes = build(r#"[{"é": 1, "name": 2, "B": 3, "n": 4, "": 5}, {"n\u0061me": 6}]"#).unwrap();
    assert_eq!(print(&bytes).unwrap(), r#"[{"":5,"B":3,"n":4,"name":2,"é":1},{"name":6}]"#);
    assert_eq!(bytes.windows(4).filter(|bytes| bytes == b"name").count(), 1);
}

#[test]
fn the_spelling_of_a_number_decides_its_type() {
    let text = "{a: [0x1e, +010, 1e2, 2., 0x1p4, 18446744073709551616, -inf, '1',], /**/}";
    let printed = print(&build_within(text, RELAXED, 2, &LIMITS).unwrap()).unwrap();
    assert_eq!(parse(&printed), json!({"a": [30, 10, 100.0, 2.0, 16.0, 2f64.powi(64), "-inf", "1"]}));
    assert!(["0x1e", "+1", "01", "inf", "'1'", "[1,]"].into_iter().all(|text| build(text).is_err()));
}

#[test]
fn bare_nan_and_infinities_are_floats_as_for_flatc() {
    let cases: [(&[&str], &[u8]); 3] = [
        (&["nan", "+nan", "-nan"], b"\0\0\xc0\x7f\x0e\x04"),
        (&["inf", "+inf", "infinity"], b"\0\0\x80\x7f\x0e\x04"),
        (&["-inf", "-infinity"], b"\0\0\x80\xff\x0e\x04"),
    ];
    for (spellings, bytes) in cases {
        for text in spellings {
            assert_eq!(build_within(text, RELAXED, 1, &LIMITS).unwrap(), bytes, "{text}");
        }
    }
}

#[test]
fn what_json_has_no_type_for_comes_back_as_another_type() {
    use FlexValue::{Blob, Float, Int, String, UInt, Vector};
    for (value, back) in [
        (Float(f64::NAN), String("nan".into())),
        (Float(f64::NEG_INFINITY), String("-inf".into())),
        (Blob(b"hi".into()), String("hi".into())),
        (Blob(vec![255]), Vector(vec![Int(255)])),
        (UInt(1), Int(1)),
    ] {
        let text = print(&value.to_bytes().unwrap()).unwrap();
        let bytes = build_within(&text, RELAXED, 1, &LIMITS).unwrap();
        assert_eq!(FlexValue::from_bytes(&bytes).unwrap(), back);
    }
}

#[test]
fn bad_json_is_named_with_its_path_and_place() {
    let cases = [
        ("[{\"a\": 1,\n \"\\u0061\": 2}]", "[0]: the key \"a\" is given twice (line 2, column 2)"),
        (
            r#"{"\u0000": 1}"#,
            r#"the key "\u{0}" holds a NUL, which a FlexBuffer's key cannot (line 1, column 2)"#,
        ),
        (r#"{"a": [1, }"#, "a[1]: expected a value, found `}` (line 1, column 11)"),
        ("nil", "expected a value, found `nil` (line 1, column 1)"),
        ("1e999", "1e999 is out of range for a 64-bit float (line 1, column 1)"),
    ];
    for (text, message) in cases {
        assert_eq!(failure(build(text)), message);
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    const OUTSIDE: &str = "reaches outside its bytes: it is truncated or damaged";
    let cases: [(&[u8], &str, u32); 12] = [
        (b"\x01", "is too short: it has at least 3 bytes", 0),
        (b"\0\0\x03", "has a width of 3, not 1, 2, 4 or 8", 2),
        (b"\0\0\x02", OUTSIDE, 1),
        (b"\0\x6c\x01", "has a value of the unknown type 27", 0),
        (b"\0\x0c\x01", "has a float of fewer than 4 bytes", 0),
        (b"\0\x02\x14\x01", OUTSIDE, 1),
        (b"\xff\xff\xff\xff\xff\xff\xff\xff\0\x2b\x01", OUTSIDE, 0),
        (b"\x02\0\x28\x01", OUTSIDE, 3),
        (b"\x01ab\x02\x14\x01", "has a string that does not end in a NUL", 2),
        (b"a\x01\x10\x01", "has a key that does not end in a NUL", 0),
        (b"\0\0\x05\0\0\x24\x01", "has a width of 5, not 1, 2, 4 or 8", 2),
        (b"\x01\0\x01\0\0\x24\x01", "has a map whose keys and values differ in number", 4),
    ];
    for (bytes, fault, at) in cases {
        assert_eq!(failure(print(bytes)), format!("the FlexBuffer {fault} (byte {at})"));
    }
    let mut bytes = build(r#"{"k": ["ab"]}"#).unwrap();
    bytes[4] = 0xff;
    assert_eq!(failure(print(&bytes)), "k[0]: the text is not valid UTF-8 (byte 4)");
}

#[test]
fn damaged_input_gives_an_error_or_valid_json() {
    let (mut rng, mut accepted, mut built) = (rng(), 0, 0);
    for _ in 0..300 {
        let text = random_value(&mut rng, 2).to_string();
        let good = build(&text).unwrap();
        for _ in 0..20 {
            let bytes = damage(&mut rng, &good, b"\0\x01\x02\x08\x14\x24\x28\x2b\x38\x62\x64\x90\xff");
            let printed = print_within(&bytes, 64, &mut 100_000);
            assert_eq!(verify(&bytes, &mut 100_000, &LIMITS).is_ok(), printed.is_ok() || bytes.is_empty());
            assert_eq!(FlexValue::from_bytes(&bytes).is_ok(), printed.is_ok());
            match printed {
                Ok(text) => accepted += u32::from(!parse(&text).is_null()),
                Err(error) => assert!(error.offset().unwrap() <= bytes.len() as u64),
            }
        }
        let text = String::from_utf8_lossy(&damage(&mut rng, text.as_bytes(), b"[]{},:\"1.e")).into_owned();
        if let Ok(bytes) = build(&text) {
            parse(&print(&bytes).unwrap());
            parse(&text);
            built += 1;
        }
    }
    assert!(accepted > 500 && built > 10, "{accepted} buffers and {built} texts were valid");
}

#[test]
fn nesting_and_size_are_limited() {
    let text = r#"[{"a":["b"]}]"#;
    let bytes = build_within(text, STRICT, 3, &LIMITS).unwrap();
    assert_eq!(print_within(&bytes, 3, &mut 1000).unwrap(), text);
    assert_eq!(print_within(&bytes, 2, &mut 1000).unwrap_err().kind(), ErrorKind::DepthLimit);
    assert_eq!(build_within(text, STRICT, 2, &LIMITS).unwrap_err().kind(), ErrorKind::DepthLimit);
    let small = LIMITS.max_size(bytes.len() - 1);
    assert_eq!(build_within(text, STRICT, 3, &small).unwrap_err().kind(), ErrorKind::SizeLimit);
    let holds_itself = b"\x01\0\x28\x02\x28\x01";
    assert_eq!(print(holds_itself).unwrap_err().kind(), ErrorKind::DepthLimit);
}

#[test]
fn work_is_charged_to_the_budget() {
    // The root's slot, a length and two bytes take three visits of 8 and 4 bytes, and four bytes are written.
    let (string, mut budget) = (b"\x02hi\0\x03\x14\x01", 34);
    print_within(string, 0, &mut budget).unwrap();
    assert_eq!(budget, 2);
    assert_eq!(print_within(string, 0, &mut 31).unwrap_err().kind(), ErrorKind::ExpansionLimit);

    // Each vector holds the one before it twice.
    let doubling = [&b"\0\0\0\0\0"[..], &b"\x02\x05\x06\x28\x28".repeat(50), b"\x04\x28\x01"].concat();
    let small = triwire::Options::new().limits(LIMITS.max_size(doubling.len()));
    assert_eq!(FlexValue::from_bytes_with(&doubling, &small).unwrap_err().kind(), ErrorKind::ExpansionLimit);
    assert_eq!(print_within(&doubling, 64, &mut 100_000).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}
