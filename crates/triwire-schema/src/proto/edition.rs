//! Editions, by the numbers that `descriptor.proto` gives them.

pub const PROTO2: u32 = 998;
pub const PROTO3: u32 = 999;
pub const E2023: u32 = 1000;
pub const E2024: u32 = 1001;
const E2026: u32 = 1002;
/// What the next edition may become. The conformance suite has a schema in it.
pub const UNSTABLE: u32 = 9999;

/// What may follow `syntax =`.
pub const SYNTAXES: &[(&str, u32)] = &[("proto2", PROTO2), ("proto3", PROTO3)];
/// What may follow `edition =`.
pub const EDITIONS: &[(&str, u32)] = &[("2023", E2023), ("2024", E2024), ("UNSTABLE", UNSTABLE)];

/// What would follow `edition =`, for any number.
pub fn year(edition: u32) -> String {
    let mut known = EDITIONS.iter().chain(&[("2026", E2026)]);
    known
        .find(|known| known.1 == edition)
        .map_or_else(|| format!("number {edition}"), |known| known.0.to_owned())
}

/// As a sentence would name it.
pub fn describe(edition: u32) -> String {
    match SYNTAXES.iter().find(|known| known.1 == edition) {
        Some(syntax) => syntax.0.to_owned(),
        None => format!("edition {}", year(edition)),
    }
}
