//! Edition features. proto2 and proto3 are two presets of them.

use super::edition::{E2023, E2024, PROTO2, PROTO3, UNSTABLE};
use super::options::Settings;
use crate::model::Presence;

/// The features in force at one declaration.
#[derive(Clone, Copy)]
pub struct FeatureSet {
    pub presence: Presence,
    pub closed_enums: bool,
    pub packed: bool,
    pub lax_utf8: bool,
    pub delimited: bool,
    /// Fields may share a JSON name.
    pub lax_json: bool,
    pub style: Style,
    pub exports: Exports,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    Legacy,
    Of2024,
    Of2026,
}

/// Which types other files may use, unless they are marked `export` or `local`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exports {
    All,
    TopLevel,
    None,
    /// None, and a nested type cannot be marked `export`.
    Strict,
}

impl FeatureSet {
    pub fn preset(edition: u32) -> Self {
        let is_proto2 = edition == PROTO2;
        Self {
            presence: if edition == PROTO3 { Presence::Implicit } else { Presence::Explicit },
            closed_enums: is_proto2,
            packed: !is_proto2,
            lax_utf8: is_proto2,
            delimited: false,
            lax_json: is_proto2,
            style: match edition {
                ..=E2023 => Style::Legacy,
                UNSTABLE => Style::Of2026,
                _ => Style::Of2024,
            },
            exports: if edition < E2024 { Exports::All } else { Exports::TopLevel },
        }
    }

    /// A descriptor leaves out the features that only the compiler heeds, so they cannot be enforced.
    pub fn without_source_rules(self) -> Self {
        Self { style: Style::Legacy, exports: Exports::All, ..self }
    }

    /// These features as a declaration's options override them.
    pub fn with(mut self, settings: &Settings) -> Self {
        for (feature, value) in settings.features() {
            match (feature, value) {
                ("field_presence", "IMPLICIT") => self.presence = Presence::Implicit,
                ("field_presence", "EXPLICIT") => self.presence = Presence::Explicit,
                ("field_presence", _) => self.presence = Presence::Required,
                ("enum_type", _) => self.closed_enums = value == "CLOSED",
                ("repeated_field_encoding", _) => self.packed = value == "PACKED",
                ("utf8_validation", _) => self.lax_utf8 = value == "NONE",
                ("message_encoding", _) => self.delimited = value == "DELIMITED",
                ("json_format", _) => self.lax_json = value == "LEGACY_BEST_EFFORT",
                ("enforce_naming_style", "STYLE2024") => self.style = Style::Of2024,
                ("enforce_naming_style", "STYLE2026") => self.style = Style::Of2026,
                ("enforce_naming_style", _) => self.style = Style::Legacy,
                ("default_symbol_visibility", "EXPORT_ALL") => self.exports = Exports::All,
                ("default_symbol_visibility", "EXPORT_TOP_LEVEL") => self.exports = Exports::TopLevel,
                ("default_symbol_visibility", "LOCAL_ALL") => self.exports = Exports::None,
                ("default_symbol_visibility", _) => self.exports = Exports::Strict,
                _ => {}
            }
        }
        self
    }
}
