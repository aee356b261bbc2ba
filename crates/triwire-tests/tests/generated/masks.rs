//! Applying a FieldMask.

use triwire::ErrorKind;
use triwire::prelude::*;
use triwire::well_known::FieldMask;
use triwire_tests::proto_habits::shop::Order;

fn updated(target: &str, paths: &[&str], source: &str) -> String {
    let [mut target, source] = [target, source].map(|json| Order::from_json(json).unwrap());
    FieldMask::from_iter(paths.iter().copied()).update(&mut target, &source).unwrap();
    target.to_json().unwrap()
}

#[test]
fn an_update_replaces_what_is_named_and_nothing_else() {
    let stored = r#"{"state":"STATE_PAID","firstLine":{"sku":"a","cents":"1"},"lines":[{}],"token":"AQ==","note":"n"}"#;
    let request =
        r#"{"firstLine":{"sku":"b"},"lines":[{"sku":"c"}],"voucher":{"sku":"v"},"parent":{"note":"p"}}"#;
    let cases: [(&[&str], &str, &str); 9] = [
        (&[], "", ""),
        (&["state"], r#""state":"STATE_PAID","#, ""),
        (&["note", "note"], r#","note":"n""#, ""),
        (&["first_line.sku"], r#""sku":"a""#, r#""sku":"b""#),
        (&["first_line.cents", "first_line"], r#""sku":"a","cents":"1""#, r#""sku":"b""#),
        (&["lines"], "[{}]", r#"[{"sku":"c"}]"#),
        (&["voucher.sku"], r#""token":"AQ==""#, r#""voucher":{"sku":"v"}"#),
        (&["token"], r#""token":"AQ==","#, ""),
        (&["parent.note", "parent.parent.note"], r#""note":"n""#, r#""parent":{"note":"p"},"note":"n""#),
    ];
    for (paths, old, new) in cases {
        assert_eq!(updated(stored, paths, request), stored.replacen(old, new, 1), "{paths:?}");
    }
    assert_eq!(updated(stored, &["*"], request), request);
    // What the source lacks is cleared, but neither made nor allowed to displace another member.
    assert_eq!(
        updated(stored, &["first_line.sku", "voucher", "parent.note"], "{}"),
        stored.replace(r#""sku":"a","#, "")
    );
}

#[test]
fn a_selection_keeps_only_what_is_named() {
    let order =
        Order::from_json(r#"{"firstLine":{"sku":"a","cents":"1"},"note":"n","pages":["AQ=="]}"#).unwrap();
    let selected = FieldMask::from_iter(["first_line.cents", "pages"]).select(&order).unwrap();
    assert_eq!(selected.to_json().unwrap(), r#"{"firstLine":{"cents":"1"},"pages":["AQ=="]}"#);
}

#[test]
fn a_bad_path_is_explained_and_changes_nothing() {
    let deep = "parent.".repeat(100_000) + "note";
    let cases = [
        (
            "first_line.skus",
            ErrorKind::UnknownField,
            "`shop.Line` has no field \"skus\"; did you mean \"sku\"?",
        ),
        ("", ErrorKind::UnknownField, "has no field \"\""),
        ("lines.sku", ErrorKind::InvalidValue, "only within a single message"),
        ("files.a", ErrorKind::InvalidValue, "only within a single message"),
        (&deep, ErrorKind::DepthLimit, "parent.parent"),
    ];
    for (path, kind, cause) in cases {
        let before = Order { note: Some("n".into()), ..Order::default() };
        let mut target = before.clone();
        let error = FieldMask::from_iter(["note", path]).update(&mut target, &Order::default()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause) && target == before, "{error}");
    }
}
