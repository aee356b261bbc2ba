//! Generated code against the run-time engine: the same verdict, and the same bytes.

use std::sync::LazyLock;

use triwire::{ErrorKind, JsonStyle, Options};

use crate::case::{Case, TYPES};
use crate::random::Random;
use crate::respell::{respelled, unlearned};
use crate::seeds;
use crate::support::*;
use crate::twins::{Outcome, expected, is_refused_by_type};

/// For each type a message with much in it, as Protobuf.
static FULL: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    TYPES.iter().map(|ty| seeds::messages(ty).into_iter().max_by_key(Vec::len).unwrap()).collect()
});

pub fn generated(data: &[u8]) -> bool {
    let Some(case) = Case::new(data, &Wire::ALL, &Wire::ALL) else { return false };
    let Case { ty, from, to, ref subject, ref options, ref input, .. } = case;
    let read = |wire, input: &[u8]| {
        let mut message = (ty.default)();
        message.renew(wire, input, options).map(|()| message)
    };
    let fresh = read(from, input).and_then(|message| message.write(Protobuf, options));

    let mut used = (ty.default)();
    used.renew(Protobuf, &FULL[usize::from(data[0]) % TYPES.len()], &Options::new()).unwrap();
    let reused = used.reuse(from, input, options).and_then(|()| used.write(Protobuf, options));
    assert_agree("a reused value", Protobuf, &reused, &fresh);

    if from == Protobuf {
        // The maps of a view keep the order of the wire, so its output passes through the owned type.
        let viewed = (ty.through_view)(input, options);
        let viewed = viewed.and_then(|bytes| read(Protobuf, &bytes)?.write(Protobuf, options));
        assert_agree("a view", Protobuf, &viewed, &fresh);
    }

    let engine = expected(subject, from, input, Protobuf);
    if from.style().is_some() {
        // The readers have now learnt from this input and from all before it.
        let again = || {
            let generated = read(from, input).and_then(|message| message.write(Protobuf, options));
            format!("{:?}", [generated, expected(subject, from, input, Protobuf)])
        };
        assert_eq!(again(), unlearned(again), "what was learnt shows");
    }
    if fresh.as_ref().ok() != engine.as_ref().ok() && !is_documented(&case, &fresh, &engine) {
        assert_agree("the reader", Protobuf, &fresh, &engine);
    }

    // Both writers start from the generated type's own Protobuf, so that no difference of the readers shows.
    let Ok(protobuf) = fresh else { return false };
    let written = read(Protobuf, &protobuf).and_then(|message| message.write(to, options));
    assert_agree("the writer", to, &written, &expected(subject, Protobuf, &protobuf, to));
    if let (Some(_), Ok(json)) = (to.style(), written) {
        other_spellings(
            &case,
            &json,
            Random(data.iter().fold(1, |seed, &byte| seed * 31 % (1 << 40) + u64::from(byte))),
        );
    }
    true
}

/// JSON that is shuffled and spaced anew, and has unknown keys, means the same to both readers.
fn other_spellings(case: &Case, json: &[u8], mut random: Random) {
    let Case { ty, to, ref subject, ref options, .. } = *case;
    for has_unknown in [false, true] {
        let (input, mut message) = (respelled(json, &mut random, has_unknown), (ty.default)());
        let found = message.renew(to, &input, options).and_then(|()| message.write(Protobuf, options));
        let engine = expected(subject, to, &input, Protobuf);
        let case = Case { from: to, input: input.into(), subject: subject.clone(), ..*case };
        if found.as_ref().ok() != engine.as_ref().ok() && !is_documented(&case, &found, &engine) {
            assert_agree("the reader of another spelling", Protobuf, &found, &engine);
        }
    }
}

/// The two hold a message in different memory, so they may pass the limit on expansion at different sizes.
#[track_caller]
fn assert_agree(what: &str, wire: Wire, found: &Outcome, expected: &Outcome) {
    let expands =
        |outcome: &Outcome| outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::ExpansionLimit);
    if found.as_ref().ok() != expected.as_ref().ok() && !expands(found) && !expands(expected) {
        let [found, expected] =
            [found, expected].map(|outcome| outcome.as_ref().map(|bytes| wire.show(bytes)));
        panic!("{what} differs in {wire:?}:\n   found {found:?}\nexpected {expected:?}");
    }
}

/// Whether the readers differ in one of the ways that `docs/rust.md` lists.
fn is_documented(case: &Case, found: &Outcome, engine: &Outcome) -> bool {
    let Case { ty, from, ref input, .. } = *case;
    let is_fbs = ty.subject.ty.json_style() == JsonStyle::Flatc;
    match (from, found, engine) {
        // The unknown fields of a map's entry cannot be kept, but the rest must agree. Only a `.proto` has maps.
        (Protobuf, Err(error), Ok(_)) if error.kind() == ErrorKind::UnknownField => {
            let mut message = (ty.default)();
            let lenient = case.options.ignore_unknown(true);
            let known =
                message.renew(Protobuf, input, &lenient).and_then(|()| message.write(Protobuf, &lenient));
            !is_fbs
                && known.ok() == expected(&case.subject.ignoring_unknown(), Protobuf, input, Protobuf).ok()
        }
        (Protobuf, Err(error), Ok(_)) => {
            let lenient = case.options.ignore_unknown(true);
            let read = |input: &[u8]| {
                let mut message = (ty.default)();
                message.renew(Protobuf, input, &lenient).and_then(|()| message.write(Protobuf, &lenient))
            };
            expected(&case.subject.ignoring_unknown(), Protobuf, input, Protobuf)
                .is_ok_and(|canonical| is_refused_by_type(&ty.mapping, (input, error), &canonical, read))
        }
        _ => false,
    }
}
