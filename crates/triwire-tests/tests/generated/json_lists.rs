//! JSON arrays, whose elements gather on the stack a batch at a time.

use triwire::ErrorKind;
use triwire::prelude::*;
use triwire_tests::proto::{Leaf, M};

use crate::differential::every_cpu;

/// A message with lists of `count` elements, and its text with `space` after each bracket and comma.
fn lists(count: i32, space: &str) -> (M, String) {
    let text = |at: i32| "é".repeat(at as usize % 20);
    let message = M {
        ints: (0..count).collect(),
        strings: (0..count).map(|at| text(at).into()).collect(),
        leaves: (0..count).map(|id| Leaf { id, lax: Some(text(id).into()), ..Default::default() }).collect(),
        ..Default::default()
    };
    let array = |element: &dyn Fn(i32) -> String| {
        format!("[{space}{}{space}]", (0..count).map(element).collect::<Vec<_>>().join(&format!(",{space}")))
    };
    let (ints, strings) = (array(&|at| at.to_string()), array(&|at| format!(r#""{}""#, text(at))));
    let leaves = array(&|at| format!(r#"{{"id":{at},"lax":"{}"}}"#, text(at)));
    (message, format!(r#"{{"ints":{ints},"strings":{strings},"leaves":{leaves}}}"#))
}

#[test]
fn lists_of_every_length_give_their_elements() {
    let mut used = M::default();
    for count in (0..140).map(|at| at * 37 % 140) {
        let (expected, json) = lists(count, ["", " ", "\n      "][count as usize % 3]);
        for options in every_cpu() {
            assert_eq!(M::from_json_with(&json, &options).unwrap(), expected);
            used.read_json_with(&json, &options).unwrap();
            assert_eq!(used, expected);
        }
    }
}

#[test]
fn an_error_names_its_element_in_any_batch() {
    let json = lists(140, "").1;
    for at in 1..139 {
        let leaf = (format!(r#""id":{at},"#), r#""id":[],"#, format!("leaves[{at}].id"));
        for (good, bad, path) in [leaf, (format!(",{at},"), ",true,", format!("ints[{at}]"))] {
            let error = M::from_json(json.replacen(&good, bad, 1)).unwrap_err();
            assert_eq!((error.kind(), &*error.path()), (ErrorKind::InvalidValue, &*path));
        }
    }
}
