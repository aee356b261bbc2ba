//! The options of JSON beside its style.

use triwire::well_known::{Any, AnyType};
use triwire::{Options, prelude::*};
use triwire_tests::{fbs, proto};

use crate::differential::{assert_same, every_cpu};
use crate::random::rounds;
use crate::support::*;
use crate::twins::{Twins, expected};

#[test]
fn each_set_of_options_is_written_and_read_as_by_the_engine() {
    for mut twins in
        Twins::all(31).into_iter().chain(Twins::marked(31)).chain([Twins::wide(31), Twins::forms(31)])
    {
        let all =
            Vec::from_iter(twins.generator.mapping.hex_names().map(|name| &*name.to_owned().leak())).leak();
        let cpus = Vec::from_iter(every_cpu());
        for round in rounds(32) {
            let (protobuf, is_on) = (twins.generator.root(), |bit: usize| round >> bit & 1 == 1);
            // Each field has three names in a row, so this picks some fields, and each by another name.
            let names =
                &*Vec::from_iter(all.iter().copied().skip(round % 7).step_by(4).filter(|_| is_on(0))).leak();
            let Subject { ty, options } = twins.generator.subject.clone();
            let options = options.defaults(is_on(1)).enum_numbers(is_on(2)).pretty(is_on(3));
            let subject = Subject { options: options.hex(&ty, names).unwrap(), ty };
            let options = cpus[round % cpus.len()].hex(names).defaults(is_on(1)).enum_numbers(is_on(2));
            let options = options.pretty(is_on(3));
            let message = twins.read(Protobuf, &protobuf, &options).unwrap();
            for wire in Wire::JSON {
                let cause = || format!("{} {options:?} {}", twins.file, Protobuf.show(&protobuf));
                let json = expected(&subject, Protobuf, &protobuf, wire);
                assert_same(wire, &message.write(wire, &options), &json, &cause);
                let Ok(json) = json else { continue };
                let back = twins.read(wire, &json, &options).and_then(|back| back.write(Protobuf, &options));
                assert_same(Protobuf, &back, &expected(&subject, wire, &json, Protobuf), &cause);
            }
        }
    }
}

#[test]
fn a_misspelt_name_fails_both_ways() {
    const MISSPELT: Options = Options::new().hex(&["some_btyes"]);
    let written = proto::M::default().to_json_with(&MISSPELT).unwrap_err();
    assert!(written.to_string().ends_with(r#"did you mean "some_bytes"?"#), "{written}");
    assert_eq!(proto::Leaf::from_json_with("{}", &MISSPELT).unwrap_err().to_string(), written.to_string());
}

#[test]
fn a_name_may_be_that_of_a_further_type_of_any() {
    const OPTIONS: Options = Options::new().any_types(&[AnyType::of::<proto::M>()]).hex(&["some_bytes"]);
    let any = Any::pack(&proto::M { some_bytes: Some(vec![0xab]), ..Default::default() }).unwrap();
    let json = any.to_json_with(&OPTIONS).unwrap();
    assert!(json.ends_with(r#""someBytes":"ab"}"#), "{json}");
    assert_eq!(Any::from_json_with(json, &OPTIONS).unwrap(), any);
}

#[test]
fn a_framed_record_stays_on_its_line() {
    let options = Options::new().defaults(true).pretty(true).framed(true);
    assert_eq!(fbs::M::default().to_json_with(&options).unwrap().lines().count(), 1);
}
