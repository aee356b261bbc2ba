//! A program that builds its schema in `build.rs` meets today's generator, and not the frozen code.

use std::fs;
use std::path::Path;

/// Each public item, field and variant, after the lines that open the blocks around it.
fn declarations(code: &str) -> Vec<String> {
    let (mut found, mut around) = (Vec::new(), Vec::<(usize, &str)>::new());
    for line in code.lines().filter(|line| !line.is_empty()) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        around.retain(|&(outer, _)| outer < indent);
        let is_variant = around.last().is_some_and(|(_, outer)| outer.starts_with("pub enum"))
            && text.starts_with(char::is_alphabetic);
        around.push((indent, text));
        if text.starts_with("pub ") || is_variant {
            found.push(around.iter().map(|&(_, text)| text).collect::<Vec<_>>().join(" "));
        }
    }
    found
}

#[test]
fn no_declaration_of_a_release_is_lost() {
    for (release, language) in [("0.1", "proto"), ("0.1", "fbs")] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(release).join(language);
        let today = triwire_build::Config::new().generate(&[folder.join(format!("schema.{language}"))]);
        let today = declarations(&today.unwrap());
        let mut frozen = declarations(&fs::read_to_string(folder.join("frozen/mod.rs")).unwrap());
        assert!(frozen.len() > 100, "{} declarations in {}", frozen.len(), folder.display());
        frozen.retain(|declaration| !today.contains(declaration));
        assert!(frozen.is_empty(), "{} had {frozen:#?}", folder.display());
    }
}
