//! What the JSON readers have learnt from one text never shows in the result for another.

use triwire::Options;
use triwire::prelude::*;
use triwire_tests::proto;

use crate::differential::{every_cpu, for_random_messages};
use crate::random::Random;
use crate::reading::Judge;
use crate::respell::{respelled, unlearned};
use crate::support::*;
use crate::twins::{Twins, expected};

/// The bytes or the whole error, from generated code and from the engine.
fn outcomes(twins: &Twins, style: Wire, text: &[u8], ignore_unknown: bool) -> [Result<Vec<u8>, String>; 2] {
    let (options, subject) = (Options::new().ignore_unknown(ignore_unknown), &twins.generator.subject);
    let subject = Subject { options: subject.options.ignore_unknown(ignore_unknown), ..subject.clone() };
    let generated = twins.read(style, text, &options).and_then(|message| message.write(Protobuf, &options));
    [generated, expected(&subject, style, text, Protobuf)].map(|it| it.map_err(|error| format!("{error:?}")))
}

#[test]
fn json_may_be_in_any_order_and_spacing_and_have_unknown_keys() {
    let (mut judge, mut random) = (Judge::default(), Random(6));
    for_random_messages(6, 10, false, |twins, protobuf| {
        for style in Wire::JSON {
            let compact = twins.expected(Protobuf, protobuf, style).unwrap();
            let plain = outcomes(twins, style, &compact, false);
            for has_unknown in [false, false, true] {
                let text = respelled(&compact, &mut random, has_unknown);
                judge.read(twins, (style, &text), Protobuf, has_unknown);
                assert!(
                    has_unknown || outcomes(twins, style, &text, false) == plain,
                    "{}",
                    style.show(&text)
                );
            }
        }
    });
    judge.conclude(240);
}

#[test]
fn a_result_is_the_same_whatever_was_read_before() {
    let mut random = Random(15);
    for_random_messages(15, 6, false, |twins, protobuf| {
        for style in Wire::JSON {
            let text = respelled(&twins.expected(Protobuf, protobuf, style).unwrap(), &mut random, true);
            // Each of these follows the gaps of the first, until it goes wrong.
            let twice =
                [&text.trim_ascii_end()[..text.trim_ascii_end().len() - 1], b",", &text.trim_ascii()[1..]];
            for text in [text.clone(), twice.concat(), random.damage(&text), random.damage(&text)] {
                for (read_as, ignores) in [(style, true), (style, false), (random.pick(&Wire::JSON), true)] {
                    let read = || outcomes(twins, read_as, &text, ignores);
                    assert_eq!(read(), unlearned(read), "{read_as:?} {}", style.show(&text));
                }
            }
        }
    });
}

#[test]
fn keys_that_never_repeat_leave_the_fields_readable() {
    let options = Options::new().ignore_unknown(true);
    // Together they fill the cache, and have it forgotten, more than once.
    for round in 0..8 {
        let strays: String = (0..12_000).map(|key| format!(r#""k{round}_{key}":{{"{key}":0}},"#)).collect();
        let text = format!(r#"{{"anInt32":{round},{strays}"ints"{:round$}:[1,2]}}"#, "");
        let message = proto::M::from_json_with(text, &options).unwrap();
        assert_eq!(
            message.to_json().unwrap(),
            proto::M::from_json(format!(r#"{{"anInt32":{round},"ints":[1,2]}}"#)).unwrap().to_json().unwrap()
        );
    }
}

#[test]
fn the_end_of_a_text_is_read_alike_at_every_size() {
    let last = r#""ints":[1,22,333],"text":"é\n","aDouble":0.5,"anInt32":7}"#;
    let expected = proto::M::from_json(format!("{{{last}")).unwrap();
    // Texts are copied at once, copied near their end, or not at all.
    for len in [400..600, 1950..2150, 16_250..16_450].into_iter().flatten() {
        assert_eq!(proto::M::from_json(format!("{:len$}{{{last}", "")).unwrap(), expected);
    }
}

#[test]
fn a_key_that_is_kept_without_its_gap_still_needs_its_punctuation() {
    let space = " ".repeat(70);
    let read =
        |text: &str| proto::M::from_json(text.replace('_', &space) + &space).map_err(|it| it.to_string());
    let good = r#"{_"anInt32"_:_1_,_"text"_:_"a"_}"#;
    assert_eq!(
        [read(good), read(good)],
        [(); 2].map(|()| Ok(proto::M::from_json(good.replace('_', "")).unwrap()))
    );
    for (from, to) in [(",", ""), (",", ",,"), (":", ""), ("}", ",}"), ("{", ""), ("text", "anInt32")] {
        let text = good.replacen(from, to, 1);
        assert!(read(&text).is_err() && read(&text) == unlearned(|| read(&text)), "{text}");
    }
}

#[test]
fn text_that_is_passed_over_must_be_utf8() {
    for (before, after) in [(r#""x":""#, r#"""#), (r#""x":[{"y":"\n"#, r#""}]"#), (r#""x":{""#, r#"":0}"#)] {
        for len in (0..100).step_by(7) {
            let text = |middle: &[u8]| {
                let rest = format!("{after}{:len$}}}", "");
                [b"{", before.as_bytes(), &b"a".repeat(len), middle, rest.as_bytes()].concat()
            };
            for options in every_cpu().map(|options| options.ignore_unknown(true)) {
                proto::M::from_json_with(text("é".as_bytes()), &options).unwrap();
                let error = proto::M::from_json_with(text(b"\xc3("), &options).unwrap_err();
                assert_eq!(error.offset(), Some((1 + before.len() + len) as u64), "{error}");
            }
        }
    }
}
