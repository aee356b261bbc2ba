//! Input that no triwire writer made gets the engine's verdict, and the engine's value.

use std::collections::BTreeMap;

use triwire::{Error, ErrorKind, Options};

use crate::differential::{difference, every_cpu, for_random_messages};
use crate::random::Random;
use crate::reshape::Reshaper;
use crate::support::*;
use crate::twins::{Outcome, Owned, Twins, expected, is_refused_by_type};

/// Gathers the shortest input for each sort of difference, as that tells more than the first.
#[derive(Default)]
pub struct Judge {
    differences: BTreeMap<String, (usize, String)>,
    /// For each schema, a value that holds whatever was read last.
    used: BTreeMap<&'static str, Box<dyn Owned>>,
    accepted: usize,
}

/// Whether two outcomes differ in one of the ways that generated code is meant to differ from the engine.
fn is_intended(twins: &Twins, (from, input): (Wire, &[u8]), found: &Outcome, expected: &Outcome) -> bool {
    let subject = &twins.generator.subject;
    let says = |error: &Error, causes: &[&str]| causes.iter().any(|cause| error.to_string().contains(cause));
    let holds_unknown = |causes: &[&str]| {
        let strict = subject.convert(from, input, FlatBuffers);
        strict.is_err_and(|error| error.kind() == ErrorKind::UnknownField && says(&error, causes))
    };
    match (from, found, expected) {
        (Protobuf, Err(error), Ok(_)) if error.kind() != ErrorKind::UnknownField => {
            let lenient = Options::new().ignore_unknown(true);
            let read = |input: &[u8]| twins.read(Protobuf, input, &lenient)?.write(Protobuf, &lenient);
            let canonical =
                crate::twins::expected(&subject.ignoring_unknown(), Protobuf, input, Protobuf).unwrap();
            is_refused_by_type(&twins.generator.mapping, (input, error), &canonical, read)
        }
        // A map's entry keeps no unknown fields.
        (Protobuf, Err(_), Ok(_)) => holds_unknown(&["Entry`"]),
        _ => false,
    }
}

impl Judge {
    /// Reads `input`, and compares the message in the format `to`.
    pub fn read(&mut self, twins: &Twins, (from, input): (Wire, &[u8]), to: Wire, ignore_unknown: bool) {
        let subject = Subject {
            options: twins.generator.subject.options.ignore_unknown(ignore_unknown),
            ..twins.generator.subject.clone()
        };
        let expected = expected(&subject, from, input, to);
        self.accepted += usize::from(expected.is_ok());
        for options in every_cpu().map(|options| options.ignore_unknown(ignore_unknown)) {
            let fresh = twins.read(from, input, &options).and_then(|message| message.write(to, &options));
            let used = self.used.entry(twins.file).or_insert_with(twins.default);
            let reused = used.reuse(from, input, &options).and_then(|()| used.write(to, &options));
            self.compare("reused", twins, (from, input), (to, &reused, &fresh));
            if from == Protobuf {
                self.view(twins, input, &options, (to, &fresh));
            }
            let differs = fresh.as_ref().ok() != expected.as_ref().ok();
            if differs && !is_intended(twins, (from, input), &fresh, &expected) {
                self.compare("fresh", twins, (from, input), (to, &fresh, &expected));
            }
        }
    }

    /// The maps of a view keep the order of the wire, so its output passes through the owned type.
    fn view(&mut self, twins: &Twins, input: &[u8], options: &Options, (to, owned): (Wire, &Outcome)) {
        let viewed = (twins.through_view)(input, options)
            .and_then(|bytes| twins.read(Protobuf, &bytes, options)?.write(to, options));
        self.compare("view", twins, (Protobuf, input), (to, &viewed, owned));
    }

    fn compare(
        &mut self,
        what: &str,
        twins: &Twins,
        (from, input): (Wire, &[u8]),
        (to, found, expected): (Wire, &Outcome, &Outcome),
    ) {
        let Some(difference) = difference(to, found, expected) else { return };
        let kinds = [found, expected].map(|outcome| {
            outcome.as_ref().err().map(|error| {
                (error.kind(), error.path().rsplit('.').next().unwrap().replace(char::is_numeric, ""))
            })
        });
        let sort = format!("{what}, {}, {from:?}: {kinds:?}", twins.file.rsplit('/').next().unwrap());
        let case = (input.len(), format!("{difference}\nfor {}", from.show(input)));
        let shortest = self.differences.entry(sort).or_insert(case.clone());
        *shortest = case.min(shortest.clone());
    }

    #[track_caller]
    pub fn conclude(self, least_accepted: usize) {
        let report: Vec<_> =
            self.differences.iter().map(|(sort, (_, case))| format!("{sort}\n{case}")).collect();
        assert!(report.is_empty(), "{}", report.join("\n\n"));
        assert!(self.accepted >= least_accepted, "only {} inputs were valid", self.accepted);
    }
}

#[test]
fn protobuf_may_be_spelled_in_any_way() {
    let (mut judge, mut random) = (Judge::default(), Random(4));
    for_random_messages(4, 25, true, |twins, protobuf| {
        let mut reshaper = Reshaper { mapping: &twins.generator.mapping, random: &mut random };
        let canonical = twins.expected(Protobuf, protobuf, Protobuf).unwrap();
        for input in [protobuf, &canonical] {
            judge.read(
                twins,
                (Protobuf, &reshaper.message(twins.generator.root_type(), input)),
                Protobuf,
                false,
            );
        }
    });
    judge.conclude(180);
}

#[test]
fn concatenated_protobuf_is_merged() {
    let (mut judge, mut earlier) = (Judge::default(), BTreeMap::new());
    for_random_messages(5, 30, true, |twins, protobuf| {
        let first = earlier.insert(twins.file, protobuf.to_vec()).unwrap_or_default();
        judge.read(twins, (Protobuf, &[&first, protobuf].concat()), Protobuf, false);
    });
    judge.conclude(80);
}

#[test]
fn json_of_one_style_is_read_in_another_as_the_engine_reads_it() {
    let mut judge = Judge::default();
    for_random_messages(7, 8, false, |twins, protobuf| {
        for (written, read) in [(Proto, Plain), (Plain, Proto), (Plain, Flatc), (Flatc, Plain)] {
            let input = twins.expected(Protobuf, protobuf, written).unwrap();
            judge.read(twins, (read, &input), Protobuf, true);
        }
    });
    judge.conclude(40);
}

#[test]
fn damaged_input_gets_the_verdict_of_the_engine() {
    let (mut judge, mut random) = (Judge::default(), Random(8));
    for_random_messages(8, 8, false, |twins, protobuf| {
        for from in Wire::ALL {
            let whole = twins.expected(Protobuf, protobuf, from).unwrap();
            for round in 0..12 {
                let to = if round % 4 < 2 { FlatBuffers } else { Protobuf };
                judge.read(twins, (from, &random.damage(&whole)), to, round % 2 == 0);
            }
        }
    });
    judge.conclude(200);
}

/// For each file, inputs in the given style that chance is unlikely to make.
const RARE: [(&str, &str); 6] = [
    ("everything.proto", include_str!("rare/everything.proto.txt")),
    ("everything.fbs", include_str!("rare/everything.fbs.txt")),
    ("corners.proto", include_str!("rare/corners.proto.txt")),
    ("corners.fbs", include_str!("rare/corners.fbs.txt")),
    ("wide.fbs", include_str!("rare/wide.fbs.txt")),
    ("forms.proto", include_str!("rare/forms.proto.txt")),
];

#[test]
fn rare_input_gets_the_verdict_of_the_engine() {
    let mut judge = Judge::default();
    for (twins, (file, lines)) in Twins::all(9).iter().chain(&[Twins::wide(9), Twins::forms(9)]).zip(RARE) {
        assert!(twins.file.ends_with(file));
        for (line, ignore_unknown) in lines.lines().flat_map(|line| [(line, false), (line, true)]) {
            let wires = if line.starts_with(['{', '[']) { &Wire::JSON[..] } else { &[Protobuf] };
            for &wire in wires {
                judge.read(twins, (wire, &wire.bytes(line)), Protobuf, ignore_unknown);
            }
        }
    }
    judge.conclude(200);
}

#[test]
fn an_error_has_the_path_and_the_place_that_the_engine_gives() {
    let mut checked = 0;
    for_random_messages(10, 12, false, |twins, protobuf| {
        for from in Wire::ALL {
            let mut input = twins.expected(Protobuf, protobuf, from).unwrap();
            let Some(at) = input.windows(4).rposition(|text| text == b"aaaa") else { continue };
            input[at + 1] = 0xff;
            let Err(expected) = twins.expected(from, &input, from) else { continue };
            let found = twins.read(from, &input, &Options::new()).unwrap_err();
            // The engine quotes a map's key even if it is a number.
            let facts = |error: &Error| {
                (error.kind(), error.path().replace('"', ""), error.offset(), error.line_and_column())
            };
            assert_eq!(facts(&found), facts(&expected), "{found:?} for {from:?} {}", from.show(&input));
            checked += usize::from(found.kind() == ErrorKind::InvalidValue);
        }
    });
    assert!(checked > 80, "only {checked} errors were compared");
}

#[test]
fn a_missing_field_in_a_map_is_named_by_its_key_as_the_engine_names_it() {
    let (twins, input) = (&Twins::all(12)[2], Protobuf.bytes("0805 4801 c0bb01 01 7a 06 0809 1202 0801"));
    let found = twins.read(Protobuf, &input, &Options::new()).unwrap_err();
    assert_eq!(found.path(), "pairs[9].value.right");
    assert_eq!(found.to_string(), twins.expected(Protobuf, &input, Protobuf).unwrap_err().to_string());
}

#[test]
fn text_that_is_only_looked_up_must_be_utf8_too() {
    let input = b"{\"open\": \"Ope\xffn.OPEN_ONE\"}";
    let error = Twins::all(11)[0].read(Flatc, input, &Options::new()).unwrap_err();
    assert!(error.to_string().contains("not valid UTF-8"), "{error}");
}
