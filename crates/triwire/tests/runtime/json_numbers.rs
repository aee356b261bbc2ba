//! Numbers in JSON, against std's parsers and zmij's printer.

use fastrand::Rng;
use triwire::JsonStyle;
use triwire::internal::Result;
use triwire::internal::json::Float;
use triwire::internal::simd::{Baseline, Isa};

use crate::support::*;

fn int32(text: &str, relaxed: bool) -> Result<i32> {
    read_json(text, relaxed, |reader| reader.integer(Baseline, i32::MIN.into(), i32::MAX as u64))
        .map(|value| value as i32)
}

/// The bits of the value as a double, which tell zeros apart and equal themselves for a NaN.
fn float<F: Float>(isa: impl Isa, text: &str, relaxed: bool) -> Result<u64> {
    read_json(text, relaxed, |reader| reader.float::<_, F>(isa).map(|value| value.into().to_bits()))
}

pub fn random_decimal(rng: &mut Rng) -> String {
    let sign = if rng.bool() { "-" } else { "" };
    let whole = rng.u64(..).checked_shr(rng.u32(..80)).unwrap_or(0);
    let (zeros, digits) = (rng.usize(..12).saturating_sub(6), rng.u32(1..18));
    let fraction: String = (0..digits).map(|_| rng.digit(10)).collect();
    match rng.u32(..8) {
        0 => format!("{sign}{whole}"),
        1 => format!("{sign}{whole}.{fraction}e{}", rng.i32(-350..320)),
        2 => format!("{sign}{whole}E{:+}", rng.i32(-50..40)),
        _ => format!("{sign}{whole}.{}{fraction}", "0".repeat(zeros)),
    }
}

#[test]
fn integers_both_ways() {
    for value in integers() {
        let negated = value.wrapping_neg() as i64;
        let (unsigned, signed) = (value.to_string(), negated.to_string());
        each_isa!(|isa| {
            assert_eq!(write_json(|writer| writer.value().unsigned(isa, value)), unsigned);
            assert_eq!(write_json(|writer| writer.value().signed(isa, negated)), signed);
            let read =
                |text: &str, min, max| read_json(text, STRICT, |from| from.integer(isa, min, max)).ok();
            assert_eq!(read(&unsigned, 0, value), Some(value));
            assert_eq!(read(&format!("\"{signed}\""), i64::MIN, i64::MAX as u64), Some(negated as u64));
            assert_eq!(
                read(&signed, i32::MIN.into(), i32::MAX as u64),
                signed.parse().ok().map(|n: i32| n as u64)
            );
        });
    }
}

#[test]
fn integers_past_64_bits_are_refused() {
    for text in
        ["18446744073709551616", "-9223372036854775809", "1e20", "1e99999999999999999999", &"9".repeat(99)]
    {
        let result = read_json(text, STRICT, |reader| reader.integer(Baseline, i64::MIN, u64::MAX));
        assert!(failure(result).contains("is out of range"), "{text}");
    }
    let exact = read_json("\"9.007199254740993e15\"", STRICT, |reader| reader.integer(Baseline, 0, u64::MAX));
    assert_eq!(exact.unwrap(), 9_007_199_254_740_993);
}

#[test]
fn the_spellings_of_an_integer() {
    let both = [
        ("-0", 0),
        ("1.0", 1),
        ("1e3", 1000),
        ("\"1e3\"", 1000),
        ("1200e-2", 12),
        ("0e999", 0),
        (r#""\u0031""#, 1),
    ];
    for (text, value) in both {
        assert_eq!([STRICT, RELAXED].map(|relaxed| int32(text, relaxed).ok()), [Some(value); 2], "{text}");
    }
    let zeros = "00000000000000000007";
    for (text, value) in
        [("+1", 1), ("010", 10), (zeros, 7), ("0x1F", 31), ("-0X10", -16), ("\"0x1\"", 1), ("'5'", 5)]
    {
        assert_eq!([STRICT, RELAXED].map(|relaxed| int32(text, relaxed).ok()), [None, Some(value)], "{text}");
    }
    for text in [
        "", "-", "--1", "1.5", "1e-1", "1e", "1x", "0x", "\"\"", "\" 1\"", "\"1 \"", "\"1", "\"1_0\"", "true",
    ] {
        assert!(int32(text, STRICT).is_err() && int32(text, RELAXED).is_err(), "{text}");
    }
}

fn check_reading(text: &str) {
    let finite = |value: f64| value.is_finite().then_some(value.to_bits());
    let expected = (finite(text.parse().unwrap()), finite(text.parse::<f32>().unwrap().into()));
    each_isa!(|isa| {
        assert_eq!(
            (float::<f64>(isa, text, STRICT).ok(), float::<f32>(isa, text, STRICT).ok()),
            expected,
            "{text}"
        );
    });
}

#[test]
fn floats_read_as_in_std() {
    let mut rng = rng();
    (0..5000).for_each(|_| check_reading(&random_decimal(&mut rng)));
    let edges = "0 -0 -0.0 9007199254740993 16777217 5e-324 2e-324 1.7976931348623157e308 1.8e308 3.4028235e38 3.5e38";
    edges.split(' ').for_each(check_reading);
}

#[test]
fn floats_next_to_a_tie_are_not_rounded_twice() {
    let (mut rng, mut traps) = (rng(), 0);
    for _ in 0..2000 {
        let below = f32::from_bits(rng.u32(0x3f00_0000..0x4110_0000));
        let text = format!("{:.15}", f64::from(below).midpoint(below.next_up().into()));
        traps += u32::from(text.parse::<f64>().unwrap() as f32 != text.parse::<f32>().unwrap());
        check_reading(&text);
    }
    assert!(traps > 100);
}

#[test]
fn hexadecimal_floats_are_rounded_once() {
    for (text, bits) in [
        ("0x1.000001p0", 0x3f80_0000),
        ("0x1.000003p0", 0x3f80_0002),
        ("0x1.00000100000000001p0", 0x3f80_0001),
        ("0x1.000002fffffffffffp0", 0x3f80_0001),
        ("0x1p-150", 0),
        ("0x1.00000000000000001p-150", 1),
        ("0xffffffffffffffffp-9999", 0),
    ] {
        assert_eq!(
            float::<f32>(Baseline, text, RELAXED).unwrap(),
            f64::from(f32::from_bits(bits)).to_bits(),
            "{text}"
        );
    }
    for (text, bits) in
        [("0x1p-1075", 0), ("0x1.00000000000000001p-1075", 1), ("0x2.ffffffffffffffffp-1075", 1)]
    {
        assert_eq!(float::<f64>(Baseline, text, RELAXED).unwrap(), bits, "{text}");
    }
}

#[test]
fn a_float_reads_back_by_way_of_a_double_too() {
    for value in (0x15ae_43fc..=0x15ae_43fe).map(f32::from_bits).flat_map(|value| [value, -value]) {
        let text = write_json(|to| to.value().float(Baseline, value, JsonStyle::Proto));
        assert_eq!((text.parse::<f64>().unwrap() as f32, text.parse().unwrap()), (value, value), "{text}");
        check_reading(&text);
    }
    check_reading("7.038531e-26");
}

#[test]
fn the_spellings_of_a_float() {
    const INFINITY: f64 = f64::INFINITY;
    let read = |text| [STRICT, RELAXED].map(|relaxed| float::<f64>(Baseline, text, relaxed).ok());
    for (text, value) in
        [("\"1.5\"", 1.5), ("\"NaN\"", f64::NAN), ("\"Infinity\"", INFINITY), ("\"-Infinity\"", -INFINITY)]
    {
        assert_eq!(read(text), [Some(value.to_bits()); 2], "{text}");
    }
    let names = [
        ("nan", f64::NAN),
        ("NaN", f64::NAN),
        ("inf", INFINITY),
        ("\"-inf\"", -INFINITY),
        ("Infinity", INFINITY),
    ];
    let decimals = [("+1.5", 1.5), (".5", 0.5), ("5.", 5.0), ("01.5", 1.5), ("-.5e1", -5.0)];
    let hex = [("0x10", 16.0), ("-0x1.8p1", -3.0), ("0x.1P+4", 1.0), ("0x1p-1074", 5e-324)];
    let angles = [("rad(180)", std::f64::consts::PI), ("deg ( -3.141592653589793 )", -180.0)];
    let calls = [("cos(rad(180))", -1.0), ("sin(tan('0'))", 0.0), ("deg(asin(1))", 90.0)];
    let inverses = [("acos(1)", 0.0), ("deg(atan(-inf))", -90.0)];
    for (text, value) in [&names[..], &decimals, &hex, &angles, &calls, &inverses].concat() {
        assert_eq!(read(text), [None, Some(value.to_bits())], "{text}");
    }
    for text in [
        "",
        "-",
        ".",
        "1e",
        "1e+",
        "1.5.2",
        "1.5f",
        "1e999",
        "\"1e999\"",
        "0x1p9999",
        "\"\"",
        "null",
        "rad",
        "rad(1",
        "sin(rad(1)",
        "sin()",
        "sqrt(4)",
        "acos(2)",
    ] {
        assert_eq!(read(text), [None; 2], "{text}");
    }
}

#[test]
fn floats_print_as_in_zmij() {
    let mut rng = rng();
    let powers = (-8..18).map(|power| format!("1e{power}").parse::<f64>().unwrap());
    let mut values: Vec<_> =
        powers.chain([0.0, -0.0, 5e-324, 99_999_999_999_999.9, 0.999_999_999_999_99]).collect();
    values.extend((0..8000).map(|_| random_decimal(&mut rng).parse::<f64>().unwrap()));
    values.extend((0..500).map(|_| f64::from_bits(rng.u64(..))));
    // Around 1 to 10^14. With few bits, a double may lie halfway between two shortest decimals.
    values.extend((0..8000).map(|_| {
        let bits = rng.u64(0.5f64.to_bits()..4e14f64.to_bits());
        -f64::from_bits(bits & u64::MAX << rng.u32(..52))
    }));
    for value in values.iter().flat_map(|value| [value.next_down(), *value, value.next_up()]) {
        let (mut buffer, narrow) = (zmij::Buffer::new(), value as f32);
        if value.is_finite() {
            let text = buffer.format(value);
            each_isa!(|isa| assert_eq!(
                write_json(|writer| writer.value().float(isa, value, JsonStyle::Plain)),
                text
            ));
        }
        if narrow.is_finite() {
            assert_eq!(
                write_json(|writer| writer.value().float(Baseline, narrow, JsonStyle::Plain)),
                buffer.format(narrow)
            );
        }
    }
}

/// Checks `values` as an array, in which they are printed in pairs, and after long doubles.
fn check_printing<F: Float>(values: &[F]) {
    let texts: Vec<_> = values.iter().map(|&value| zmij::Buffer::new().format(value).to_owned()).collect();
    let (array, long) = (format!("[{}]", texts.join(",")), [0.1 + 0.2; 8]);
    each_isa!(|isa| {
        assert_eq!(write_json(|to| to.floats(isa, values, |value| value, JsonStyle::Plain)), array);
        let singly = write_json(|to| {
            to.floats(isa, &long, |value| value, JsonStyle::Plain);
            values.iter().for_each(|&value| to.element().float(isa, value, JsonStyle::Plain));
        });
        assert_eq!(singly, format!("{long:?},{}", texts.join(",")).replace(' ', ""));
    });
}

#[test]
fn floats_of_each_exponent_print_as_in_zmij() {
    let mut rng = rng();
    for exponent in -14..56 {
        let power = 2f64.powi(exponent);
        let mut values = vec![power.next_down(), power, power.next_up(), 0.0, -0.0];
        for _ in 0..rng.usize(100..104) {
            // With few bits, a float may lie halfway between two shortest decimals.
            let any = f64::from_bits(power.to_bits() | rng.u64(..1 << 52) & u64::MAX << rng.u32(..52));
            let short: f64 = format!("{any:.*e}", rng.usize(..17)).parse().unwrap();
            values.extend([any, -any.next_up(), short.next_down(), -short, short.next_up()]);
        }
        check_printing(&values);
        let narrow = values.iter().map(|&value| value as f32);
        check_printing(&narrow.flat_map(|value| [value, value.next_down()]).collect::<Vec<_>>());
    }
    assert_eq!(write_json(|to| to.floats(Baseline, &[], f64::from_bits, JsonStyle::Plain)), "[]");
}

#[test]
fn floats_that_are_not_finite_print_as_strings() {
    let print = |style| {
        [f64::NAN, f64::INFINITY, f64::NEG_INFINITY]
            .map(|value| write_json(|to| to.value().float(Baseline, value, style)))
    };
    assert_eq!(print(JsonStyle::Proto).join(" "), r#""NaN" "Infinity" "-Infinity""#);
    assert_eq!(print(JsonStyle::Plain), print(JsonStyle::Proto));
    assert_eq!(print(JsonStyle::Flatc).join(" "), r#""nan" "inf" "-inf""#);
}

#[test]
fn errors_name_the_number_and_its_place() {
    let cases = [
        (
            "\n 2147483648",
            "2147483648 is out of range: the field holds -2147483648 to 2147483647 (line 2, column 2)",
        ),
        ("1.5", "expected an integer, found `1.5` (line 1, column 1)"),
        ("\"x\"", "expected an integer, found the string \"x\" (line 1, column 1)"),
        ("'1'", "expected an integer, found `'` (line 1, column 1)"),
        ("[1]", "expected an integer, found an array (line 1, column 1)"),
    ];
    for (text, message) in cases {
        assert_eq!(failure(int32(text, STRICT)), message);
    }
    let large = float::<f32>(Baseline, "1e39", STRICT);
    assert_eq!(failure(large), "1e39 is out of range for a 32-bit float (line 1, column 1)");
}

#[test]
fn doubles_around_each_power_print_as_in_zmij() {
    let parse = |text: String| text.parse::<f64>().unwrap();
    let tens = (-323..=308).map(|power| parse(format!("1e{power}")));
    let twos = std::iter::successors(Some(5e-324f64), |value| Some(value * 2.0)).take(2098);
    let mut values: Vec<f64> = tens.chain(twos).collect();
    // Decimals of each length on both sides of the powers, where the count of digits is estimated.
    for power in values.clone().into_iter().filter(|power| (1e-7..1e18).contains(power)) {
        for places in 0..17 {
            let step = 0.1f64.powi(places as i32);
            values.extend(
                [1.0 - step, 1.0, 1.0 + step].map(|factor| parse(format!("{:.places$e}", power * factor))),
            );
        }
    }
    for value in values.into_iter().flat_map(|value| [value.next_down(), value, -value, value.next_up()]) {
        let text = zmij::Buffer::new().format(value).to_owned();
        each_isa!(|isa| assert_eq!(write_json(|to| to.value().float(isa, value, JsonStyle::Plain)), text));
    }
}

#[test]
fn narrow_integers_print_as_in_std() {
    let triples = (0..1000).flat_map(|value| [value, 1000 * value, 1001 * value, 999_500 + value]);
    for value in triples
        .chain(integers().into_iter().map(|word| word as i32))
        .flat_map(|value| [value, value.wrapping_neg()])
    {
        each_isa!(|isa| {
            assert_eq!(write_json(|to| to.value().narrow(isa, value as u64, true)), value.to_string());
            let unsigned = value as u32;
            assert_eq!(write_json(|to| to.value().narrow(isa, unsigned.into(), false)), unsigned.to_string());
        });
    }
}

#[test]
fn bytes_and_quoted_integers_print_as_in_std() {
    for byte in 0..=255 {
        assert_eq!(write_json(|to| to.value().byte(byte, false)), byte.to_string());
        assert_eq!(write_json(|to| to.value().byte(byte, true)), (byte as i8).to_string());
    }
    for word in integers().into_iter().flat_map(|word| [word, word.wrapping_neg()]) {
        each_isa!(|isa| {
            assert_eq!(write_json(|to| to.value().quoted(isa, word, false)), format!("\"{word}\""));
            assert_eq!(write_json(|to| to.value().quoted(isa, word, true)), format!("\"{}\"", word as i64));
        });
    }
}
