//! Input that is damaged or out of all proportion.

use triwire_schema::Compiler;

use crate::verdicts::{INVALID, VALID};
use crate::{assert_refused, compile};

#[test]
fn a_diagnostic_has_no_control_characters() {
    let error = Compiler::default().compile_text("t.proto", "enum \x1b[2J \u{9b}2J".as_bytes()).unwrap_err();
    assert!(!error.to_string().contains(['\x1b', '\u{9b}']), "{error:?}");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "message M {".repeat(depth) + &"}".repeat(depth);
    compile(nested(31)).unwrap();
    assert_refused(compile(nested(32)), "limit of 31");
    assert_refused(compile(nested(31).replace("{}", "{ map<bool, bool> a = 1; }")), "limit of 31");
    let value =
        |depth| format!("import 'o.proto'; option (v) = {}{{}}{};", "{ v".repeat(depth), "}".repeat(depth));
    compile(value(99)).unwrap();
    assert_refused(compile(value(100)), "limit of 100");
    Compiler::default().max_depth(32).compile_text("t.proto", nested(32).as_bytes()).unwrap();
    for (start, level) in [
        ("", "message M {"),
        ("message M {", "optional group G = 1 {"),
        ("option (a) = {", "b: [{"),
        ("option (a)", ".b"),
    ] {
        assert_refused(compile(start.to_owned() + &level.repeat(10_000)), "limit");
    }
}

#[test]
fn what_would_be_copied_many_times_is_limited() {
    assert_refused(compile(format!("package {}a;", "a.".repeat(101))), "limit");
    assert_refused(compile(format!("message {} {{}}", "M".repeat(3000))), "limit");
    let numbers: Vec<_> = (1..200).map(|number| number.to_string()).collect();
    let ranges = format!("message M {{ extensions {} [verification = UNVERIFIED]; }}", numbers.join(","));
    assert_refused(compile(ranges), "limit");
}

/// A xorshift generator, so that every run tries the same schemas.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }
}

#[test]
fn mutated_schemas_never_cause_a_panic() {
    let lines = INVALID.iter().flat_map(|(_, schemas)| schemas.lines()).chain(VALID.lines());
    // Those that import would spend the test's time on the built-in files.
    let seeds: Vec<_> = lines.filter(|line| !line.contains("import")).collect();
    let words: Vec<_> = seeds.iter().flat_map(|seed| seed.split_inclusive(' ')).collect();
    let (mut random, mut accepted) = (Random(0x5eed_1234_abcd), 0);
    for _ in 0..10_000 {
        let seed = seeds[random.below(seeds.len())];
        let mut parts: Vec<Vec<u8>> = seed.split_inclusive(' ').map(Vec::from).collect();
        for _ in 0..=random.below(2) {
            let (at, word) = (random.below(parts.len()), words[random.below(words.len())]);
            match random.below(5) {
                0 => parts[at].clear(),
                1 => parts[at].push(random.below(256) as u8),
                2 => parts[at].truncate(random.below(8)),
                3 => parts[at] = word.into(),
                _ => parts.insert(at, word.into()),
            }
        }
        accepted += usize::from(compile(parts.concat()).is_ok());
    }
    assert!(accepted > 100, "too few mutants get past the checks to test them all");
}

#[test]
fn mutated_custom_options_never_cause_a_panic() {
    let lines = INVALID.iter().flat_map(|(_, schemas)| schemas.lines()).chain(VALID.lines());
    let seeds: Vec<_> = lines.filter_map(|line| line.strip_prefix("import \"o.proto\"; ")).collect();
    let words: Vec<_> = seeds.iter().flat_map(|seed| seed.split_inclusive(' ')).collect();
    let (mut random, mut accepted) = (Random(0x0b71_0115), 0);
    for _ in 0..200 {
        let mut parts: Vec<_> = seeds[random.below(seeds.len())].split_inclusive(' ').collect();
        // A word gives way to one that ends alike, so that most mutants still parse.
        let at = random.below(parts.len());
        let alike: Vec<_> =
            words.iter().filter(|it| it.bytes().nth_back(1) == parts[at].bytes().nth_back(1)).collect();
        parts[at] = alike[random.below(alike.len())];
        if let Ok(model) = compile(format!("import 'o.proto'; {}", parts.concat())) {
            triwire_schema::descriptor::write(&model).unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 20, "too few mutants get past the checks to test them all");
}
