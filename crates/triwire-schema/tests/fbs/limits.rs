//! Schemas at the edge of what the format holds, and damaged ones.

use triwire_schema::Compiler;

use crate::{TOUR, compile, dice, refusal, try_compile};

fn assert_limit(schema: impl Fn(usize) -> String, most: usize) {
    compile(&schema(most));
    let error = refusal(&schema(most + 1));
    assert!(error.contains("limit"), "{error}");
}

fn nested_structs(depth: usize) -> String {
    let outer = (1..depth).map(|n| format!("struct S{n} {{ inner: S{}; }}\n", n - 1));
    format!("struct S0 {{ a: byte; }}\n{}", outer.collect::<String>())
}

#[test]
fn struct_nesting_has_a_limit_that_can_be_raised() {
    assert_limit(nested_structs, 31);
    Compiler::default().max_depth(5000).compile_text("deep.fbs", nested_structs(5000).as_bytes()).unwrap();
}

#[test]
fn structs_and_tables_fit_16_bits() {
    assert_limit(|size| format!("struct S {{ a: byte; b: [byte:{}]; }}", size - 1), 65535);
    assert_limit(|size| format!("struct S {{ a: [byte:{size}]; }} table T {{ s: S; }}"), 65531);
    let fields = |count| (0..count).map(|n| format!("f{n}: bool;\n")).collect::<String>();
    assert_limit(|slots| format!("table T {{ {} }}", fields(slots)), 32765);
}

#[test]
fn sizes_do_not_wrap_around() {
    let outer = (1..9).map(|n| format!("struct S{n} {{ a: [S{0}:32768]; b: S{0}; }}", n - 1));
    assert!(refusal(&format!("struct S0 {{ a: long; }} {}", outer.collect::<String>())).contains("limit"));
}

#[test]
fn namespaces_have_a_limit() {
    assert_limit(|parts| format!("namespace {};", vec!["a"; parts].join(".")), 64);
    assert_limit(|bytes| format!("namespace {};", "a".repeat(bytes)), 1024);
}

#[test]
fn deep_brackets_need_no_stack() {
    let repeat = |text: &str| text.repeat(20_000);
    compile(&format!("table T {{ a: float = {}0{}; }}", repeat("sin("), repeat(")")));
    compile(&format!("table T {{ t: T; }} root_type T; {}{{}}{}", repeat("{t:"), repeat("}")));
    assert!(refusal(&format!("table T {{ a: {}", repeat("["))).contains("cannot nest"));
}

#[test]
fn damaged_schemas_get_a_verdict() {
    let mut below = dice();
    let words: Vec<_> = TOUR.split_inclusive(|it: char| !it.is_alphanumeric()).map(str::as_bytes).collect();
    let bytes: Vec<u8> = (0..=255).collect();
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut pieces = words.clone();
        for _ in 0..=below(2) {
            let at = below(pieces.len());
            match below(8) {
                0 => pieces.truncate(at + 1),
                1 => pieces[at] = &[],
                2 => pieces[at] = &bytes[below(256)..][..1],
                _ => pieces[at] = words[below(words.len())],
            }
        }
        match try_compile(pieces.concat()) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.to_string().contains("test.fbs"), "{error}"),
        }
    }
    assert!((1..1500).contains(&accepted), "the damage is all alike: {accepted} accepted");
}
