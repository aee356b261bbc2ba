//! Protobuf's text format. `text_protoc` holds the tables of cases to protoc as well.

use triwire_dynamic::ErrorKind::*;
use triwire_dynamic::{Format, Limits, Message};

use crate::limits::with_a_large_stack;
use crate::random::{Generator, Random, rounds};
use crate::support::*;

pub const SCHEMA: &str = include_str!("schemas/text.proto");

/// A text, and its Protobuf.
pub const READ: &[(&str, &str)] = &[
    ("", ""),
    ("# only a comment", ""),
    ("int:1 m{int:2}", "08 01 62 02 0802"),
    ("int : 1 ; m : < int : 2 , > ,", "08 01 62 02 0802"),
    ("\t\x0b\x0cint: - # a comment\r\n 1\r\n", "08 ff*9 01"),
    ("int: 1[note]: 2", "08 01 a006 02"),
    ("[ no # a comment\n te ]: 2", "a006 02"),
    ("int: 0x7fffFFFF", "08 ffffffff07"),
    ("int: -020000000000", "08 80808080f8 ffffffff01"),
    ("unsigned: 18446744073709551615", "18 ff*9 01"),
    ("longs: 1 int: 0 longs: [2, 010] longs: [] longs: -0X1", "08 00 12 04 02 04 10 01"),
    ("longs: 1 longs: 02, longs: [3] longs: 4 longs: 0x5 longs: 0               ", "12 06 02 04 06 08 0a 00"),
    ("ms {} ms : {} ms{} ms<> ms [{}] m{}", "6200 6a00 6a00 6a00 6a00 6a00"),
    ("ms {} ms: [{}, <int: 1>] ms []", "6a00 6a00 6a02 0801"),
    ("floats: [1, 1.f, .5F, 2f, 1e+1, -0, 0f]", "2a 1c 0000803f*2 0000003f 00000040 00002041 00000080 00*4"),
    (
        "floats: [3.4028235e38, 1e39, -Infinity, INF, NaN]",
        "2a 14 ffff7f7f 0000807f 000080ff 0000807f 0000c07f",
    ),
    ("doubles: [-1e-999, 1e99999999999999999999, -nan]", "22 18 00*7 80 00*6 f07f 00*6 f8ff"),
    ("bools: [true, True, t, 1, 0x1, false, False, f, 00]", "32 09 01*5 00*4"),
    ("opens: [ONE, UNO, 1, 7, inf] closeds: [SECOND, 1]", "52 0e 010101 07 fe ff*8 01 5a 02 0101"),
    ("strings: ['a' \"'\" # between\n '\"', '#']", "3a 03 612722 3a 01 23"),
    (r#"bytes: "\a\b\f\n\r\t\v\?\\\'\"""#, "4a 0b 07080c0a0d090b3f5c2722"),
    (r#"bytes: "\0\18\1234\377\xF\x213\X41""#, "4a 0a 00 0138 5334 ff 0f 2133 41"),
    (r#"strings: "é\u00e9\U0001F600\303" "\251""#, "3a 0a c3a9 c3a9 f09f9880 c3a9"),
    (r#"lax: "\xff""#, "42 01 ff"),
    ("MyGroup { a: 1 } delimited: {}", "73 0801 74 7b 7c"),
    ("mygroup {}", "73 74"),
    ("map [{ value: SECOND key: 'b' }, {}] map { key: 'b' }", "8201 04 0a00 1000 8201 05 0a0162 1000"),
    ("set { [Item] { id: 1 } [other] { id: 2 } }", "a201 10 0b 1064 1a02 0801 0c 0b 1065 1a02 0802 0c"),
    ("set { [Item.item] { id: 1 } }", "a201 08 0b 1064 1a02 0801 0c"),
    ("any { [a/b%2F/Item]: < id: 1 > }", "9a01 11 0a0b 612f622532462f4974656d 1202 0801"),
    ("any { [a/M] { any { [b/M] {} } } }", "9a01 0f 0a03 612f4d 1208 9a01 05 0a03 622f4d"),
    ("implicit: 0 implicit: 1", "a801 01"),
    ("gone: -inf gone: 'a' 'b' gone { [a.b]: [1.5, x] c <> } int: 1", "08 01"),
];

/// A text, and its error's kind, path and cause.
pub const REFUSED: &[(&str, Expected<'_>)] = &[
    ("int 1", (Malformed, "int", "expected `:`, found `1`")),
    ("longs [1]", (Malformed, "longs", "expected `:`")),
    ("int:", (Malformed, "int", "found the end of the text")),
    ("int: 1,,", (Malformed, "", "expected a field, found `,`")),
    ("int: 1m {}", (Malformed, "int", "found `1m`")),
    ("int: 08", (Malformed, "int", "expected an integer")),
    ("int: +1", (Malformed, "int", "found `+`")),
    ("int: 1.0", (InvalidValue, "int", "expected an integer, found `1.0`")),
    ("int: [1]", (InvalidValue, "int", "expected an integer")),
    ("int: '1'", (InvalidValue, "int", "found a string")),
    ("int: 2147483648", (InvalidValue, "int", "2147483648 is out of range")),
    ("unsigned: -0", (InvalidValue, "unsigned", "-0 is out of range")),
    ("int: 0 int: 1", (InvalidValue, "int", "given twice (line 1, column 8)")),
    ("m {} m {}", (InvalidValue, "m", "given twice")),
    ("left: 1 right {}", (InvalidValue, "right", "`left` is set too")),
    ("doubles: [1, 0x1]", (InvalidValue, "doubles[1]", "a decimal number")),
    ("doubles: 01", (InvalidValue, "doubles[0]", "a decimal number")),
    ("doubles: 1e", (Malformed, "doubles[0]", "a decimal number")),
    ("doubles: inff", (InvalidValue, "doubles[0]", "a decimal number")),
    ("doubles: 1 . 0", (Malformed, "", "expected a field")),
    ("bools: 2", (InvalidValue, "bools[0]", "true or false")),
    ("bools: TRUE", (InvalidValue, "bools[0]", "true or false")),
    ("longs: [1,]", (Malformed, "longs[1]", "found `]`")),
    ("longs: [1 2]", (Malformed, "longs", "expected `,` or `]`")),
    ("m: 1", (InvalidValue, "m", "expected a message")),
    ("m { >", (Malformed, "m", "expected `}`, found `>`")),
    ("ms {} ms <", (Malformed, "ms[1]", "expected `>`, found the end")),
    ("}", (Malformed, "", "expected a field")),
    ("// no comment", (Malformed, "", "found `/`")),
    ("é", (Malformed, "", "found `é`")),
    ("bytes: 'a\nb'", (Malformed, "bytes", "does not end on its line (line 1, column 8)")),
    ("bytes: 'a\0'", (Malformed, "bytes", "NUL")),
    ("bytes: '\\", (Malformed, "bytes", "no escape")),
    (r"bytes: '\q'", (Malformed, "bytes", "no escape (line 1, column 9)")),
    (r"bytes: '\xg'", (Malformed, "bytes", "hex digit")),
    (r"bytes: '\u123'", (Malformed, "bytes", "4 hex digits")),
    (r"bytes: '\U00200000'", (Malformed, "bytes", "no character")),
    ("[]: 1", (Malformed, "", "the name of an extension")),
    ("[note: 1", (Malformed, "", "the name of an extension")),
    ("gone 1", (Malformed, "", "expected `:` or a message")),
    ("gone: 1x", (Malformed, "", "expected a value")),
    ("m { lonsg: 1 }", (UnknownField, "m", "`M` has no such field; did you mean \"longs\"?")),
    ("[nope]: 1", (UnknownField, "", "did you mean \"[note]\"?")),
    ("Delimited {}", (UnknownField, "", "did you mean \"delimited\"?")),
    ("1: 1", (UnknownField, "", "unknown field number 1")),
    ("opens: OEN", (UnknownField, "opens[0]", "did you mean \"ONE\"?")),
    ("closeds: 2", (UnknownField, "closeds[0]", "is closed")),
    ("[a/M] {}", (UnknownField, "", "[a/M]")),
    ("any { [a/Nothing] {} }", (InvalidValue, "any", "\"a/Nothing\"")),
    ("any { [a%zz/M] {} }", (Malformed, "any", "found `%`")),
    ("any { [a/M] {} [a/M] {} }", (InvalidValue, "any.type_url", "given twice")),
    ("any { [a/M] { int: x } }", (InvalidValue, "any.int", "(line 1, column 20)")),
];

/// As [`REFUSED`], for what protoc lets pass.
pub const ONLY_WE_REFUSE: &[(&str, Expected<'_>)] = &[
    ("any { [a/Item] {} }", (MissingField, "any.id", "(line 1, column 16)")),
    (r"bytes: '\400'", (Malformed, "bytes", "at most \\377")),
    (r"bytes: '\ud83d\ude00'", (Malformed, "bytes", "surrogate")),
    (r"strings: '\xff'", (InvalidValue, "strings[0]", "not valid UTF-8 (line 1, column 10)")),
    ("set {\n[Item] {} }", (MissingField, "set.[Item.item].id", "(line 2, column 8)")),
];

/// Protobuf, and its text with `|` for the end of a line.
pub const PRINTED: &[(&str, &str)] = &[
    ("", ""),
    ("a006 01 62 04 6200 0800 a801 00", "m {|  int: 0|  m {|  }|}|[note]: 1|"),
    ("10 01 18 ff*9 01 30 01 30 00", "longs: -1|unsigned: 18446744073709551615|bools: true|bools: false|"),
    ("50 01 50 07 58 02 58 01", "opens: ONE|opens: 7|closeds: SECOND|11: 2|"),
    ("4a 09 0a0d0922275c7f c3a9", r#"bytes: "\n\r\t\"\'\\\177\303\251"|"#),
    ("42 04 ff 1b c29b", r#"lax: "\377\033\302\233"|"#),
    ("73 74 7b 7c", "MyGroup {|}|delimited {|}|"),
    ("8201 03 0a0162 8201 00", "map {|  key: \"\"|  value: FIRST|}|map {|  key: \"b\"|  value: FIRST|}|"),
    ("9a01 09 0a03 612f4d 1202 0801", r#"any {|  type_url: "a/M"|  value: "\010\001"|}|"#),
    (
        "a201 10 0b 1066 1a02 0802 0c 0b 1064 1a02 0801 0c",
        "set {|  [Item] {|    id: 1|  }|  102 {|    1: 2|  }|}|",
    ),
    (
        "f001 ff*9 01 f501 01000000 f101 ab00*4",
        "30: 18446744073709551615|30: 0x00000001|30: 0x00ab00ab00ab00ab|",
    ),
    (
        "f201 00 f201 02 6869 f201 02 c3a9 f301 0801 f401",
        r#"30: ""|30 {|  13: 105|}|30: "\303\251"|30 {|  1: 1|}|"#,
    ),
    ("0d 01000000", "1: 0x00000001|"),
];

#[test]
fn the_whole_language_is_read() {
    let subject = proto(SCHEMA);
    READ.iter().for_each(|(text, protobuf)| subject.check(Text, text, Protobuf, protobuf));
    subject.check(Text, "\u{feff}# old line ends\rint: 1\r", Protobuf, "08 01");
    subject.check(Text, "gone [{}, <>] gone: []", Protobuf, "");
}

#[test]
fn an_error_has_its_path_line_and_column() {
    let subject = proto(SCHEMA);
    for &(text, expected) in REFUSED.iter().chain(ONLY_WE_REFUSE) {
        assert!(subject.fails(Text, text, Protobuf, expected).line_and_column().is_some(), "{text}");
    }
    let error = subject.error(Text, "\u{feff}ms {}\r\nms {\r\n  m { strings: 'é' int: x }", Protobuf);
    assert_eq!(error.to_string(), "ms[1].m.int: expected an integer, found `x` (line 3, column 25)");
    let error = subject.error(Text, "longs: 1\nint: 1\nlongs: 2\nlongs: x", Protobuf);
    assert_eq!(error.to_string(), "longs[2]: expected an integer, found `x` (line 4, column 8)");
    let error = subject.error(Text, "int: 2147483648 # Long enough for a wide load.", Protobuf);
    assert!(error.to_string().contains("out of range"), "{error}");
}

#[test]
fn it_prints_a_line_for_each_value_and_unknown_fields_by_number() {
    let subject = proto(SCHEMA);
    PRINTED
        .iter()
        .for_each(|(protobuf, text)| subject.check(Protobuf, protobuf, Text, &text.replace('|', "\n")));
}

#[test]
fn integers_of_every_length_are_printed() {
    let subject = proto(SCHEMA);
    let edges = (1..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power), 10u64.pow(power) + 1]);
    for value in (0..11_000).step_by(7).chain(edges) {
        let (mut message, mut text) = (Message::new(&subject.ty), Vec::new());
        message.set("unsigned", value).unwrap();
        message.encode(Format::Text, &mut text).unwrap();
        assert_eq!(text, format!("unsigned: {value}\n").as_bytes());
    }
}

#[test]
fn floats_are_as_in_protoc() {
    let subject = proto(SCHEMA);
    let doubles =
        "0 -0 0.1 0.30000000000000004 0.0001 1e-05 100000000000000 1e+15 1234567890123456 -1.5e+100 inf";
    let floats = "0.1 -2.5 100000 1e+06 1234567 1048576.12 1.40129846e-45 3.40282347e+38 -inf nan";
    for (name, values) in [("doubles", doubles), ("floats", floats)] {
        let text: String = values.split(' ').map(|value| format!("{name}: {value}\n")).collect();
        subject.check(Text, &text, Text, &text);
    }
}

#[test]
fn a_string_keeps_its_characters_and_only_a_lax_one_any_bytes() {
    let subject = proto(SCHEMA);
    subject.same(Protobuf, "3a 06 c3a9 f09f9880 42 03 c3a9 c3", Text, "strings: \"é😀\"\nlax: \"é\\303\"\n");
    for to in [Proto, FlatBuffers] {
        subject.fails(Text, r"m { lax: '\xff' }", to, (InvalidValue, "m.lax", "UTF-8 (line 1, column 10)"));
    }
    let mut message = Message::new(&subject.ty);
    message.decode(Format::Text, br"lax: '\xff'").unwrap();
    assert_eq!(message.encode(Format::Json, &mut Vec::new()).unwrap_err().path(), "lax");
}

#[test]
fn unknown_data_is_dropped_only_on_request() {
    let (subject, lenient) = (proto(SCHEMA), proto(SCHEMA).ignoring_unknown());
    let text = "x: 1 [y] { z: [1, 'a'] } 30 { 1: 0x01 } opens: [TWO, ONE] closeds: 2 \
                map { key: 'a' value: 2 } map { key: 'b' x: 1 }";
    lenient.check(Text, text, Protobuf, "52 01 01 8201 05 0a0162 1000");
    lenient.check(Protobuf, "f001 01 62 03 f001 01", Text, "m {\n}\n");
    for (subject, expected) in [(subject, "30: 1\n"), (lenient, "")] {
        let (mut message, mut text) = (Message::with_options(&subject.ty, subject.options), Vec::new());
        assert_eq!(message.decode(Format::Text, b"x: 1").is_ok(), expected.is_empty());
        message.decode(Format::Protobuf, &hex("f001 01")).unwrap();
        message.encode(Format::Text, &mut text).unwrap();
        assert_eq!(Text.show(&text), expected);
    }
}

#[test]
fn a_fbs_has_the_text_of_its_equivalent_proto() {
    let subject =
        fbs("enum E : ubyte { A, B } struct P { x:byte; ys:[short:2]; } table T { ts:[int] (required); }
        union U { T, Word:string } table M { n:short = 7; e:E; p:P; u:U; us:[U]; raw:[ubyte]; }");
    let json =
        r#"{"n":0,"e":"B","p":{"x":0,"ys":[0,-1]},"u":{"Word":"w"},"us":[{},{"T":{"ts":[]}}],"raw":""}"#;
    let text = r#"n: 0|e: 1|p {|  ys: 0|  ys: -1|}|u {|  Word: "w"|}|us {|}|us {|  T {|  }|}|raw: ""|"#;
    subject.same(Plain, json, Text, &text.replace('|', "\n"));
    subject.check(Text, "n: 7 e: B", Protobuf, "10 01");
    subject.fails(Text, "p { x: 128 }", Protobuf, (InvalidValue, "p.x", "-128 to 127"));
    subject.fails(Text, "p { ys: 1 }", Protobuf, (InvalidValue, "p.ys", "2 elements, not 1"));
}

#[test]
fn whatever_nests_is_held_to_the_limit() {
    with_a_large_stack(|| {
        let subject = proto(SCHEMA).ignoring_unknown();
        for (opening, closing, most) in
            [("m {", "}", 100), ("x: [<", ">]", 100), ("gone {", "}", 100), ("any { [a/M] {", "} }", 50)]
        {
            let nested = |depth| opening.repeat(depth) + &closing.repeat(depth);
            subject.text(Text, &nested(most), Protobuf);
            for text in [nested(most + 1), opening.repeat(100_000)] {
                let error =
                    Message::with_options(&subject.ty, subject.options).decode(Format::Text, text.as_bytes());
                assert_eq!(error.unwrap_err().kind(), DepthLimit, "{opening}");
            }
        }
    });
}

#[test]
fn what_is_printed_nests_no_deeper_than_the_limit() {
    let subject = proto(SCHEMA).limited(Limits::new().max_depth(1));
    subject.check(Protobuf, "f201 04 0a02 0801", Text, "30 {\n  1: \"\\010\\001\"\n}\n");
    subject.check(Protobuf, "f201 02 0b0c", Text, "30: \"\\013\\014\"\n");
    let flat = proto(SCHEMA).text(Text, "m { m {} }", FlatBuffers);
    subject.fails(FlatBuffers, &flat, Text, (DepthLimit, "m.m", "limit of 1"));
}

#[test]
fn size_and_work_are_limited() {
    let small = proto(SCHEMA).limited(Limits::new().max_size(20));
    small.fails(Text, &" ".repeat(21), Protobuf, (SizeLimit, "", "limit of 20"));
    small.fails(Protobuf, "32 03 010101", Text, (SizeLimit, "bools[1]", "limit of 20"));

    let thrifty = proto(SCHEMA).limited(Limits::new().max_expansion(1).max_size(101_000));
    let bytes = format!("bytes: '{}'", "a".repeat(100_000));
    let within = |depth| "any { [a/M] {".repeat(depth) + &bytes + &"} }".repeat(depth);
    thrifty.text(Text, &within(2), Protobuf);
    for text in [within(5), "ms {}".repeat(5000), "ms { any { [a/M] {} } }".repeat(1000)] {
        assert_eq!(thrifty.error(Text, &text, Protobuf).kind(), ExpansionLimit);
    }
}

#[test]
fn fields_that_take_turns_stay_within_the_limit_on_work() {
    let text = "longs:1 bools:t ".repeat(20_000);
    let subject = proto(SCHEMA).limited(Limits::new().max_expansion(8));
    subject.check(Text, &text, Protobuf, "12 a09c01 02*20000 32 a09c01 01*20000");
}

#[test]
fn a_random_message_survives_text() {
    for mut generator in Generator::both(8) {
        for _ in rounds(60) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            let text = subject.convert(Protobuf, &protobuf, Text).unwrap();
            assert_eq!(subject.convert(Text, &text, Protobuf).unwrap(), protobuf, "{}", Text.show(&text));
            for wire in Wire::ALL {
                let other = subject.convert(Text, &text, wire).unwrap();
                assert_eq!(Text.show(&subject.convert(wire, &other, Text).unwrap()), Text.show(&text));
            }
        }
    }
}

#[test]
fn damaged_text_fails_with_a_place_or_converts_to_something_readable() {
    let (mut random, mut accepted) = (Random(9), 0);
    let mut damage = |strict: &Subject, whole: &[u8]| {
        for subject in [strict.clone(), strict.ignoring_unknown()].iter().cycle().take(30) {
            let input = random.damage(whole);
            match subject.convert(Text, &input, Text) {
                Ok(text) => {
                    assert_eq!(Text.show(&strict.convert(Text, &text, Text).unwrap()), Text.show(&text));
                    accepted += 1;
                }
                Err(error) => assert!(error.line_and_column().is_some(), "{error:?}: {}", Text.show(&input)),
            }
        }
    };
    let subject = proto(SCHEMA);
    rounds(2).flat_map(|_| READ).for_each(|(text, _)| damage(&subject, text.as_bytes()));
    for mut generator in Generator::both(9) {
        for _ in rounds(15) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            damage(subject, &subject.convert(Protobuf, &protobuf, Text).unwrap());
        }
    }
    assert!(accepted > 300, "only {accepted} damaged inputs reached the writer");
}

#[test]
fn whatever_protobuf_is_read_is_printed() {
    let (mut random, subject) = (Random(10), proto(SCHEMA));
    let mut printed = 0;
    let whole = hex(&PRINTED.iter().map(|(protobuf, _)| format!("{protobuf} ")).collect::<String>());
    for input in rounds(1000).map(|_| random.damage(&whole)) {
        let text = subject.convert(Protobuf, &input, Text);
        assert_eq!(text.is_ok(), subject.convert(Protobuf, &input, Protobuf).is_ok(), "{text:?}");
        if let Ok(text) = text {
            subject.ignoring_unknown().convert(Text, &text, Protobuf).unwrap();
            printed += 1;
        }
    }
    assert!(printed > 50, "only {printed} damaged inputs were valid");
}
