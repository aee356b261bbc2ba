//! A sample may be cut anywhere.

use triwire_dynamic::Limits;
use triwire_schema::infer::Language::Proto;
use triwire_schema::infer::{Inference, Rounding};

use crate::infer;
use crate::inputs::random_sample;
use crate::random::{Random, rounds};

/// The schema, or the cause and the place of the error. Also the most that had to be held.
fn in_pieces(text: &[u8], size: usize) -> (Result<String, String>, usize) {
    let (mut inference, mut start, mut held) = (Inference::new(Limits::new(), Rounding::Refused), 0, 0);
    for end in (0..text.len()).step_by(size).chain([text.len()]) {
        held = held.max(end - start);
        match inference.add_piece(&text[start..end], end == text.len()) {
            Ok(taken) => start += taken,
            Err(error) => {
                let at = start as u64 + error.offset().unwrap();
                return (Err(format!("{:?} {} {:?} {at}", error.kind(), error.path(), error.record())), held);
            }
        }
    }
    (inference.schema(Proto).map_err(|error| error.to_string()), held)
}

#[test]
fn the_outcome_does_not_depend_on_the_cuts() {
    let (mut random, mut compared) = (Random(6), 0);
    for _ in rounds(300) {
        let sample = random_sample(&mut random);
        let (text, size) = (sample.join(random.pick(&["\n", " \r\n"])), 1 + random.below(9));
        assert_eq!(in_pieces(text.as_bytes(), size).0.unwrap(), infer(&sample, Proto).unwrap(), "{text}");
        let damaged = random.damage(text.as_bytes());
        if str::from_utf8(&damaged).is_ok() {
            assert_eq!(
                in_pieces(&damaged, size).0,
                in_pieces(&damaged, usize::MAX).0,
                "{}",
                damaged.escape_ascii()
            );
            compared += 1;
        }
    }
    assert!(compared > 50, "only {compared} damaged inputs were text");
}

#[test]
fn a_long_array_is_never_held() {
    let rows = vec![r#"{"id":1,"note":"a, \"b\" }","depths":[4,9]}"#; 1000].join(",");
    let (schema, held) = in_pieces(format!(r#"{{"data":{{"rows":[{rows}]}}}}"#).as_bytes(), 100);
    assert!(schema.unwrap().contains("repeated Row rows") && held < 150, "{held}");
}

#[test]
fn bad_text_is_named_with_its_record() {
    let error = in_pieces(b"{} {\"a\":[1, \"\xff\"]}", 1000).0.unwrap_err();
    assert!(error.ends_with(" a Some(2) 13"), "{error}");
}
