//! What holds for any message, whole or damaged. The seeds are fixed, so a failure repeats.

use triwire::internal::simd::Cpu;
use triwire_dynamic::in_place::{Probe, verify};
use triwire_dynamic::{Converter, Error, Limits, Message};

use crate::random::{Generator, Random, rounds};
use crate::support::*;

/// Calls `test` with `usual` random messages of each schema in each format, and with their Protobuf.
fn for_random_messages(seed: u64, usual: usize, mut test: impl FnMut(&Subject, Wire, &[u8], &[u8])) {
    for mut generator in Generator::both(seed) {
        for _ in rounds(usual) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            for wire in Wire::ALL {
                let encoded = subject.convert(Protobuf, &protobuf, wire);
                let encoded =
                    encoded.unwrap_or_else(|error| panic!("{error:?} in {}", Protobuf.show(&protobuf)));
                test(subject, wire, &encoded, &protobuf);
            }
        }
    }
}

fn outcome(converter: &mut Converter, input: &[u8]) -> Result<Vec<u8>, String> {
    let mut out = Vec::new();
    converter.convert(input, &mut out).map(|()| out).map_err(|error| format!("{error:?}"))
}

#[test]
fn a_message_survives_every_format_and_style() {
    for_random_messages(1, 60, |subject, from, input, protobuf| {
        for to in from.targets() {
            let (output, expected) =
                (subject.convert(from, input, to), subject.convert(Protobuf, protobuf, to));
            assert_eq!(to.show(&output.unwrap()), to.show(&expected.unwrap()), "{from:?} to {to:?}");
        }
        assert_eq!(subject.convert(from, input, Protobuf).unwrap(), protobuf, "{}", from.show(input));
        if Wire::JSON.contains(&from) {
            serde_json::from_slice::<serde_json::Value>(input).unwrap();
        }
    });
}

#[test]
fn space_between_tokens_changes_nothing() {
    let (mut random, wide) = (Random(7), " ".repeat(40));
    for_random_messages(7, 20, |subject, from, compact, protobuf| {
        if !Wire::JSON.contains(&from) {
            return;
        }
        for gaps in [&[" "][..], &["\n    "], &["", "\r\n\t", " ", &wide, "\n"]] {
            let text = spaced(compact, gaps);
            assert_eq!(subject.convert(from, &text, Protobuf).unwrap(), protobuf, "{}", from.show(&text));
            let damaged = random.damage(&text);
            let is_json = serde_json::from_slice::<serde_json::Value>(&damaged).is_ok();
            let is_strict = from != Flatc;
            assert!(
                is_json || !is_strict || subject.convert(from, &damaged, Protobuf).is_err(),
                "{}",
                from.show(&damaged)
            );
        }
    });
}

#[test]
fn a_message_copied_field_by_field_is_the_same() {
    for_random_messages(2, 20, |subject, from, input, protobuf| {
        let mut source = Message::with_options(&subject.ty, subject.options_for(from));
        source.decode(from.format(), input).unwrap();
        let (mut copy, mut output) = (Message::new(&subject.ty), Vec::new());
        source.fields().for_each(|(name, value)| copy.set(name, value).unwrap());
        copy.encode(Protobuf.format(), &mut output).unwrap();
        assert_eq!(output, protobuf);
    });
}

#[test]
fn every_instruction_set_gives_the_same_bytes_and_errors() {
    let mut random = Random(3);
    for_random_messages(3, 8, |subject, from, whole, _| {
        let inputs: Vec<_> = (0..5).map(|_| random.damage(whole)).chain([whole.into()]).collect();
        for (to, input) in from.targets().flat_map(|to| inputs.iter().map(move |input| (to, input))) {
            let expected = outcome(&mut subject.converter(from, to), input);
            for cpu in Cpu::all() {
                let subject = Subject { options: subject.options.cpu(cpu), ..subject.clone() };
                assert_eq!(
                    outcome(&mut subject.converter(from, to), input),
                    expected,
                    "{cpu:?}: {}",
                    from.show(input)
                );
            }
        }
    });
}

#[test]
fn a_used_converter_is_as_good_as_a_new_one_even_after_errors() {
    let mut random = Random(4);
    for mut generator in Generator::both(4) {
        let subject = generator.subject.clone();
        for (from, to) in Wire::ALL.into_iter().flat_map(|from| from.targets().map(move |to| (from, to))) {
            let mut used = subject.converter(from, to);
            for _ in rounds(6) {
                let whole = subject.convert(Protobuf, &generator.root(), from).unwrap();
                for input in [random.damage(&whole), whole] {
                    assert_eq!(outcome(&mut used, &input), outcome(&mut subject.converter(from, to), &input));
                }
            }
        }
    }
}

/// Whatever is written must be read again, and settle into bytes that no further pass changes.
fn rewrite(subject: &Subject, wire: Wire, written: &[u8]) -> Result<(), Error> {
    let settled = subject.convert(wire, written, wire)?;
    assert_eq!(wire.show(&subject.convert(wire, &settled, wire)?), wire.show(&settled));
    Ok(())
}

#[test]
fn damaged_input_fails_cleanly_or_converts_to_something_readable() {
    let (mut random, mut accepted) = (Random(5), 0);
    for_random_messages(5, 12, |strict, from, whole, _| {
        for subject in [strict.clone(), strict.ignoring_unknown()].iter().cycle().take(16) {
            let input = random.damage(whole);
            for to in from.targets() {
                let Ok(output) = subject.convert(from, &input, to) else { continue };
                accepted += 1;
                let again = rewrite(subject, to, &output);
                assert!(again.is_ok(), "{again:?} for {to:?} from {from:?} {}", from.show(&input));
            }
        }
    });
    assert!(accepted > 500, "only {accepted} damaged inputs reached a writer");
}

#[test]
fn verify_accepts_whatever_decode_accepts_and_a_probe_reads_anything() {
    let (mut random, mut probed) = (Random(6), 0);
    for_random_messages(6, 20, |subject, from, whole, _| {
        if from != FlatBuffers {
            return;
        }
        let mut message = Message::new(&subject.ty);
        message.decode(from.format(), whole).unwrap();
        let probe = Probe::choose(&message).unwrap_or_else(|| panic!("there is no probe for {message:?}"));
        assert!(probe.read(whole).is_some(), "{probe:?}");
        for input in (0..40).map(|_| random.damage(whole)).chain([whole.into()]) {
            let verified = verify(&subject.ty, &input, &Limits::new());
            assert!(verified.is_ok() || message.decode(from.format(), &input).is_err(), "{verified:?}");
            // A probe may be given bytes that nobody has verified.
            probed += usize::from(probe.read(&input).is_some() && verified.is_err());
        }
    });
    assert!(probed > 100, "a probe found its value in only {probed} damaged buffers");
}
