//! Passing over values by their gaps, against doing so byte by byte.

use triwire::internal::json::walk::{Gaps, Walk};

use crate::support::*;

const TEXT: &str = r#"{"id":-12.5,"tags":["a\"\u00e9\ud83d\ude00",true,null,[]],
  "user" : {"id": 0, "a:}": {}, "a very long key that makes its gap longer than any that is kept": 1e3},
  "list":[ {"id":1,"name":"é"} , {"id":22,"name":"x"},{"name":"y","id":12345678901234567890123456789012345} ]}"#;

#[test]
fn a_value_is_passed_over_alike_with_and_without_its_gaps() {
    let (mut rng, mut accepted) = (rng(), 0);
    for round in 0..3000 {
        let text = if round % 8 == 0 {
            TEXT.into()
        } else {
            damage(&mut rng, TEXT.as_bytes(), b"{}[],:\" \n\\/*01.e-")
        };
        let (relaxed, levels) = (rng.bool(), rng.u32(0..3));
        let expected = read_json(&text, relaxed, |reader| reader.skip_value(2 * levels + 2, &LIMITS))
            .map_err(|error| error.to_string());
        accepted += usize::from(expected.is_ok());
        let gaps = Gaps::get(usize::MAX);
        each_isa!(|isa| {
            let found = read_json(&text, relaxed, |reader| {
                let mut walk = Walk::new(*reader, &gaps, &LIMITS, levels, true);
                walk.skip(isa).map(|()| reader.seek(walk.input.position()))
            });
            assert_eq!(
                found.map_err(|error| error.to_string()),
                expected,
                "{}",
                String::from_utf8_lossy(&text)
            );
        });
    }
    assert!(accepted > 500, "{accepted}");
}
