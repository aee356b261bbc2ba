//! Random messages, whole and damaged. The seeds are fixed, so a failure repeats.

use triwire::Options;
use triwire::internal::simd::Cpu;
use triwire_dynamic::{Converter, Format};

use crate::random::rounds;
use crate::support::*;
use crate::twins::{Outcome, Twins};

pub fn every_cpu() -> impl Iterator<Item = Options> {
    Cpu::all().map(|cpu| Options::new().cpu(cpu))
}

/// Calls `test` with `usual` random messages of each schema, as Protobuf.
pub fn for_random_messages(seed: u64, usual: usize, is_wild: bool, mut test: impl FnMut(&Twins, &[u8])) {
    for mut twins in Twins::all(seed).into_iter().chain([Twins::wide(seed), Twins::forms(seed)]) {
        twins.generator.is_wild = is_wild;
        for _ in rounds(usual) {
            let protobuf = twins.generator.root();
            test(&twins, &protobuf);
        }
    }
}

/// Where two outcomes part, unless they are the same bytes or both errors.
pub fn difference(wire: Wire, found: &Outcome, expected: &Outcome) -> Option<String> {
    if found.as_ref().ok() == expected.as_ref().ok() {
        return None;
    }
    let [found, expected] = [found, expected].map(|outcome| match outcome {
        Ok(bytes) => wire.show(bytes),
        Err(error) => format!("{error:?}"),
    });
    let same = found.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count();
    let [found, expected] = [found, expected]
        .map(|text| text.chars().skip(same.saturating_sub(60)).take(200).collect::<String>());
    Some(format!("   found {found}\nexpected {expected}"))
}

#[track_caller]
pub fn assert_same(wire: Wire, found: &Outcome, expected: &Outcome, cause: &dyn Fn() -> String) {
    if let Some(difference) = difference(wire, found, expected) {
        panic!("{wire:?} differs:\n{difference}\nfor {}", cause());
    }
    if let (Err(found), Err(expected)) = (found, expected) {
        assert_eq!(found.kind(), expected.kind(), "{found} against {expected}, for {}", cause());
    }
}

#[test]
fn every_format_is_written_as_the_engine_writes_it_and_read_back() {
    for is_wild in [false, true] {
        for_random_messages(1, 25, is_wild, |twins, protobuf| {
            let message = twins.read(Protobuf, protobuf, &Options::new()).unwrap();
            for wire in Wire::ALL {
                let (expected, cause) =
                    (twins.expected(Protobuf, protobuf, wire), || Protobuf.show(protobuf));
                assert!(is_wild || expected.is_ok(), "{expected:?}");
                for options in every_cpu() {
                    assert_same(wire, &message.write(wire, &options), &expected, &cause);
                }
                let Ok(input) = expected else { continue };
                let expected = twins.expected(wire, &input, Protobuf);
                for options in every_cpu() {
                    let back =
                        twins.read(wire, &input, &options).and_then(|back| back.write(Protobuf, &options));
                    assert_same(Protobuf, &back, &expected, &|| format!("{wire:?} {}", wire.show(&input)));
                }
            }
        });
    }
}

#[test]
fn a_reused_value_is_as_good_as_a_new_one() {
    for mut twins in Twins::all(2).into_iter().chain([Twins::wide(2), Twins::forms(2)]) {
        let mut used = (twins.default)();
        for (_, options) in rounds(30).zip(every_cpu().collect::<Vec<_>>().iter().cycle()) {
            for wire in Wire::ALL {
                let protobuf = twins.generator.root();
                let input = twins.expected(Protobuf, &protobuf, wire).unwrap();
                used.reuse(wire, &input, options).unwrap();
                let fresh = twins.read(wire, &input, options).unwrap();
                let [used, fresh] = [&used, &fresh].map(|message| Ok(format!("{message:?}").into_bytes()));
                assert_same(Plain, &used, &fresh, &|| format!("{wire:?} {}", wire.show(&input)));
            }
        }
    }
}

#[test]
fn a_view_writes_what_it_has_read() {
    for_random_messages(3, 40, false, |twins, protobuf| {
        for options in every_cpu() {
            let again = (twins.through_view)(protobuf, &options);
            assert_same(Protobuf, &again, &twins.expected(Protobuf, protobuf, Protobuf), &|| {
                Protobuf.show(protobuf)
            });
        }
    });
}

#[test]
fn a_framed_message_is_a_record_of_the_engines_streams() {
    for_random_messages(14, 5, false, |twins, protobuf| {
        let (subject, framed) = (&twins.generator.subject, Options::new().framed(true));
        let message = twins.read(Protobuf, protobuf, &Options::new()).unwrap();
        for (wire, format) in [
            (Protobuf, Format::ProtobufStream),
            (FlatBuffers, Format::FlatBuffersStream),
            (Plain, Format::JsonLines),
        ] {
            let mut record = Vec::new();
            Converter::new(&subject.ty, Format::Protobuf, format, subject.options_for(wire))
                .convert(protobuf, &mut record)
                .unwrap();
            let again = twins.read(wire, &record, &framed).and_then(|read| read.write(wire, &framed));
            let view = (wire == Protobuf).then(|| (twins.through_view)(&record, &framed));
            for found in [message.write(wire, &framed), again].into_iter().chain(view) {
                assert_same(wire, &found, &Ok(record.clone()), &|| Protobuf.show(protobuf));
            }
        }
    });
}
