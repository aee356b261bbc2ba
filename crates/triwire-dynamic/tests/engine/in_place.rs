//! Verifying a FlatBuffer, and reading one field of it in place.

use triwire_dynamic::in_place::{Probe, verify};
use triwire_dynamic::{ErrorKind, Format, Limits, Message};

use crate::support::*;

fn subject(text: &str) -> Subject {
    fbs(&format!(
        "struct P {{ x:byte; }} table A {{ s:{text}; }} union U {{ A }}
        table M {{ u:U; n:short; people:[A]; v:[double]; p:P; m:M; }}"
    ))
}

#[test]
fn verify_refuses_what_is_unsafe_to_read() {
    let (strict, bytes) = (subject("string (required)"), subject("[ubyte]"));
    for (json, kind, path) in [
        ("{people: [{}]}", ErrorKind::MissingField, "people[0].s"),
        ("{m: {u_type: A, u: {s: [255]}}}", ErrorKind::InvalidValue, "m.u.s"),
        ("{m: {m: {m: {}}}}", ErrorKind::DepthLimit, "m.m.m"),
    ] {
        let error =
            verify(&strict.ty, &hex(&bytes.build(json)), &Limits::new().max_table_depth(3)).unwrap_err();
        assert_eq!((error.kind(), &*error.path()), (kind, path));
    }
    let whole = hex(&strict.build("{n: 1}"));
    assert_eq!(verify(&strict.ty, &whole[..12], &Limits::new()).unwrap_err().kind(), ErrorKind::Malformed);
    assert_eq!(
        verify(&strict.ty, &whole, &Limits::new().max_size(12)).unwrap_err().kind(),
        ErrorKind::SizeLimit
    );
}

#[test]
fn a_probe_reads_the_first_stored_value() {
    let subject = subject("string");
    let probe = |json| {
        let (bytes, mut message) = (hex(&subject.build(json)), Message::new(&subject.ty));
        message.decode(Format::FlatBuffers, &bytes).unwrap();
        Probe::choose(&message).map(|probe| (probe, bytes))
    };
    for (json, path, value) in [
        ("{u_type: A, u: {s: 'x'}, n: -2}", "n", 0xfffe),
        ("{people: [{s: 'Ada'}]}", "people[0].s", b'A'.into()),
        ("{people: [], v: [0.5]}", "v[0]", 0.5f64.to_bits()),
        ("{m: {m: {p: {x: 7}}}}", "m.m.p", 7),
    ] {
        let (probe, bytes) = probe(json).unwrap();
        assert_eq!((probe.path(), probe.read(&bytes)), (path, Some(value)));
        assert_eq!((probe.read(&hex(&subject.build("{}"))), probe.read(&bytes[..6])), (None, None));
    }
    assert!(probe("{}").is_none() && probe("{m: {}}").is_none());
}
