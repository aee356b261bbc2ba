//! Generated code heeds the marks of an inferred schema as the engine does.

use triwire::{Json, Options};
use triwire_tests::{fbs_marked, proto_marked};

use crate::random::{Random, rounds};
use crate::reading::Judge;
use crate::support::*;
use crate::twins::Twins;

const SAMPLES: [&str; 2] = [
    r#"{"rows":[[1.5,2.5],[]],"one":{"1":[0.5],"2":null},"many":[null,true,-1,18446744073709551615,0.5,"x",[],{}],"named":{"a":null,"b":1},"a \"b\"":"c","unfit":{"a":1},"wholes":[0,null],"opens":[{"small_id":1,"sizes":[0.5],"smallId":2},{"sizes":[],"small_id":9007199254740993},{"next":{"next":null}}]}"#,
    r#"{"rows":[[1.5,2.5],[]],"one":{"1":[0.5],"2":null},"many":[null,true,-1,18446744073709551615,0.5,"x",[],{}],"a \"b\"":"c","opens":[{"small_id":1,"sizes":[0.5],"smallId":2},{"sizes":[],"small_id":9007199254740993},{"next":{"next":null}}]}"#,
];

#[test]
fn bare_values_come_back_through_every_format() {
    let options = Options::new();
    for (twins, sample) in Twins::marked(1).iter().zip(SAMPLES) {
        let message = twins.read(Plain, sample.as_bytes(), &options).unwrap();
        for wire in Wire::ALL {
            let bytes = message.write(wire, &options).unwrap();
            let back = twins.read(wire, &bytes, &options).unwrap().write(Plain, &options).unwrap();
            assert_eq!(Plain.show(&back), sample, "{wire:?}");
        }
    }
}

#[test]
fn random_and_damaged_input_gets_the_verdict_of_the_engine() {
    let (mut judge, mut random) = (Judge::default(), Random(2));
    for (mut twins, sample) in Twins::marked(2).into_iter().zip(SAMPLES) {
        for _ in rounds(150) {
            let protobuf = twins.generator.root();
            judge.read(&twins, (Protobuf, &protobuf), Plain, false);
            let json = twins.expected(Protobuf, &protobuf, Plain).unwrap_or_else(|_| sample.into());
            for input in [random.damage(&json), json, random.damage(sample.as_bytes())] {
                judge.read(&twins, (Plain, &input), Protobuf, false);
            }
        }
        for line in
            [r#"{"rows":[null]}"#, r#"{"rows":[{"items":[]}]}"#, r#"{"one":null}"#, r#"{"wholes":[1.0,"1"]}"#]
        {
            judge.read(&twins, (Plain, line.as_bytes()), Protobuf, false);
        }
    }
    judge.conclude(500);
}

#[test]
fn the_style_is_plain_and_no_number_is_rounded() {
    fn check<M: Json>(sample: &str) {
        assert_eq!(M::from_json(sample).unwrap().to_json().unwrap(), sample);
        let python = r#"{"many":[NaN,"NaN",-Infinity],"opens":[{"x":Infinity}]}"#;
        assert_eq!(M::from_json(python).unwrap().to_json().unwrap(), python);
        let error = M::from_json(r#"{"rows":[[1.000000000000000001]]}"#).err().unwrap();
        assert!(error.to_string().contains("triwire_exact"), "{error}");
    }
    check::<proto_marked::M>(SAMPLES[0]);
    check::<fbs_marked::M>(SAMPLES[1]);
}
