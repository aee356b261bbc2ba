//! The options that every schema may use without an import.

use std::ops::Range;

use self::Kind::{Bool, Choice, FieldValue, Fields, Int32, Text};
pub use crate::model::Target;
use crate::model::Target::{Enum, EnumValue, ExtensionRange, Field, File, Message, Method, Oneof, Service};
use crate::proto::edition::{E2023, E2024};

impl Target {
    /// Its name in a sentence, and the message that its custom options extend.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::File => ("a file", "google.protobuf.FileOptions"),
            Self::Message => ("a message", "google.protobuf.MessageOptions"),
            Self::Field => ("a field", "google.protobuf.FieldOptions"),
            Self::Oneof => ("a oneof", "google.protobuf.OneofOptions"),
            Self::ExtensionRange => ("an extension range", "google.protobuf.ExtensionRangeOptions"),
            Self::Enum => ("an enum", "google.protobuf.EnumOptions"),
            Self::EnumValue => ("an enum value", "google.protobuf.EnumValueOptions"),
            Self::Service => ("a service", "google.protobuf.ServiceOptions"),
            Self::Method => ("a method", "google.protobuf.MethodOptions"),
        }
    }

    pub fn describe(self) -> &'static str {
        self.names().0
    }

    pub fn options_message(self) -> &'static str {
        self.names().1
    }
}

pub const TARGETS: &[Target] =
    &[File, Message, Field, Oneof, ExtensionRange, Enum, EnumValue, Service, Method];

pub fn is_options_message(full_name: &str) -> bool {
    TARGETS.iter().any(|target| target.options_message() == full_name)
}

pub struct Spec {
    pub name: &'static str,
    /// In its message. 0 for what is written like an option, but is none in a descriptor.
    pub number: u32,
    pub kind: Kind,
    pub targets: &'static [Target],
    pub repeated: bool,
    /// Descriptors leave it out.
    pub source_only: bool,
    pub editions: Range<u32>,
    /// What to write in the editions that lack it.
    pub instead: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Int32,
    Text,
    Choice(Choices),
    Fields(&'static [Spec]),
    /// A value of the field's own type.
    FieldValue,
}

/// The values of an enum that may be used.
pub type Choices = &'static [(&'static str, i32)];

const fn spec(name: &'static str, number: u32, kind: Kind, targets: &'static [Target]) -> Spec {
    Spec {
        name,
        number,
        kind,
        targets,
        repeated: false,
        source_only: false,
        editions: 0..u32::MAX,
        instead: None,
    }
}

impl Spec {
    const fn repeated(self) -> Self {
        Self { repeated: true, ..self }
    }

    const fn source_only(self) -> Self {
        Self { source_only: true, ..self }
    }

    const fn since(self, edition: u32) -> Self {
        Self { editions: edition..u32::MAX, ..self }
    }

    const fn before(self, edition: u32, instead: &'static str) -> Self {
        Self { editions: 0..edition, instead: Some(instead), ..self }
    }
}

/// A name has one entry for each of its numbers.
pub const OPTIONS: &[Spec] = &[
    spec("features", 50, Fields(FEATURES), &[File, ExtensionRange]).since(E2023),
    spec("features", 12, Fields(FEATURES), &[Message]).since(E2023),
    spec("features", 21, Fields(FEATURES), &[Field]).since(E2023),
    spec("features", 1, Fields(FEATURES), &[Oneof]).since(E2023),
    spec("features", 7, Fields(FEATURES), &[Enum]).since(E2023),
    spec("features", 2, Fields(FEATURES), &[EnumValue]).since(E2023),
    spec("features", 34, Fields(FEATURES), &[Service]).since(E2023),
    spec("features", 35, Fields(FEATURES), &[Method]).since(E2023),
    spec("deprecated", 23, Bool, &[File]),
    spec("deprecated", 3, Bool, &[Message, Field, Enum]),
    spec("deprecated", 1, Bool, &[EnumValue]),
    spec("deprecated", 33, Bool, &[Service, Method]),
    spec("optimize_for", 9, Choice(&[("SPEED", 1), ("CODE_SIZE", 2), ("LITE_RUNTIME", 3)]), &[File]),
    spec("cc_enable_arenas", 31, Bool, &[File]),
    spec("cc_generic_services", 16, Bool, &[File]),
    spec("csharp_namespace", 37, Text, &[File]),
    spec("go_package", 11, Text, &[File]),
    spec("java_generate_equals_and_hash", 20, Bool, &[File]),
    spec("java_generic_services", 17, Bool, &[File]),
    spec("java_multiple_files", 10, Bool, &[File])
        .before(E2024, "use `features.(pb.java).nest_in_file_class`"),
    spec("java_outer_classname", 8, Text, &[File]),
    spec("java_package", 1, Text, &[File]),
    spec("java_string_check_utf8", 27, Bool, &[File]),
    spec("objc_class_prefix", 36, Text, &[File]),
    spec("php_class_prefix", 40, Text, &[File]),
    spec("php_metadata_namespace", 44, Text, &[File]),
    spec("php_namespace", 41, Text, &[File]),
    spec("py_generic_services", 18, Bool, &[File]),
    spec("ruby_package", 45, Text, &[File]),
    spec("swift_prefix", 39, Text, &[File]),
    spec("map_entry", 7, Bool, &[Message]).before(0, "declare a `map<Key, Value>` field"),
    spec("message_set_wire_format", 1, Bool, &[Message]),
    spec("no_standard_descriptor_accessor", 2, Bool, &[Message]),
    spec("deprecated_legacy_json_field_conflicts", 11, Bool, &[Message]),
    spec("deprecated_legacy_json_field_conflicts", 6, Bool, &[Enum]),
    spec("default", 0, FieldValue, &[Field]),
    spec("json_name", 0, Text, &[Field]),
    spec("packed", 2, Bool, &[Field]).before(E2023, "use `features.repeated_field_encoding`"),
    spec("ctype", 1, Choice(&[("STRING", 0), ("CORD", 1), ("STRING_PIECE", 2)]), &[Field])
        .before(E2024, "use `features.(pb.cpp).string_type`"),
    spec("jstype", 6, Choice(&[("JS_NORMAL", 0), ("JS_STRING", 1), ("JS_NUMBER", 2)]), &[Field]),
    spec("lazy", 5, Bool, &[Field]),
    spec("unverified_lazy", 15, Bool, &[Field]),
    spec("weak", 10, Bool, &[Field]),
    spec("retention", 17, Choice(RETENTIONS), &[Field]),
    spec("targets", 19, Choice(TARGET_TYPES), &[Field]).repeated(),
    spec("edition_defaults", 20, Fields(EDITION_DEFAULT), &[Field]).repeated(),
    spec("feature_support", 22, Fields(FEATURE_SUPPORT), &[Field]),
    spec("feature_support", 4, Fields(FEATURE_SUPPORT), &[EnumValue]),
    spec("debug_redact", 16, Bool, &[Field]),
    spec("debug_redact", 3, Bool, &[EnumValue]),
    spec("declaration", 2, Fields(DECLARATION), &[ExtensionRange]).repeated().source_only(),
    spec("verification", 3, Choice(&[("DECLARATION", 0), ("UNVERIFIED", 1)]), &[ExtensionRange])
        .source_only(),
    spec("allow_alias", 2, Bool, &[Enum]),
    spec("idempotency_level", 34, Choice(IDEMPOTENCIES), &[Method]),
];

const FEATURES: &[Spec] = &[
    spec("field_presence", 1, Choice(PRESENCES), &[File, Field]),
    spec("enum_type", 2, Choice(&[("OPEN", 1), ("CLOSED", 2)]), &[File, Enum]),
    spec("repeated_field_encoding", 3, Choice(&[("PACKED", 1), ("EXPANDED", 2)]), &[File, Field]),
    spec("utf8_validation", 4, Choice(&[("VERIFY", 2), ("NONE", 3)]), &[File, Field]),
    spec("message_encoding", 5, Choice(&[("LENGTH_PREFIXED", 1), ("DELIMITED", 2)]), &[File, Field]),
    spec("json_format", 6, Choice(&[("ALLOW", 1), ("LEGACY_BEST_EFFORT", 2)]), &[File, Message, Enum]),
    spec("enforce_naming_style", 7, Choice(STYLES), TARGETS).since(E2024).source_only(),
    spec("default_symbol_visibility", 8, Choice(VISIBILITIES), &[File]).since(E2024).source_only(),
];

const DECLARATION: &[Spec] = &[
    spec("number", 1, Int32, TARGETS),
    spec("full_name", 2, Text, TARGETS),
    spec("type", 3, Text, TARGETS),
    spec("reserved", 5, Bool, TARGETS),
    spec("repeated", 6, Bool, TARGETS),
];

const EDITION_DEFAULT: &[Spec] =
    &[spec("edition", 3, Choice(EDITIONS), TARGETS), spec("value", 2, Text, TARGETS)];

const FEATURE_SUPPORT: &[Spec] = &[
    spec("edition_introduced", 1, Choice(EDITIONS), TARGETS),
    spec("edition_deprecated", 2, Choice(EDITIONS), TARGETS),
    spec("deprecation_warning", 3, Text, TARGETS),
    spec("edition_removed", 4, Choice(EDITIONS), TARGETS),
    spec("removal_error", 5, Text, TARGETS),
];

const PRESENCES: Choices = &[("EXPLICIT", 1), ("IMPLICIT", 2), ("LEGACY_REQUIRED", 3)];
const STYLES: Choices = &[("STYLE2024", 1), ("STYLE_LEGACY", 2), ("STYLE2026", 3)];
const VISIBILITIES: Choices = &[("EXPORT_ALL", 1), ("EXPORT_TOP_LEVEL", 2), ("LOCAL_ALL", 3), ("STRICT", 4)];
const RETENTIONS: Choices = &[("RETENTION_UNKNOWN", 0), ("RETENTION_RUNTIME", 1), ("RETENTION_SOURCE", 2)];
const IDEMPOTENCIES: Choices = &[("IDEMPOTENCY_UNKNOWN", 0), ("NO_SIDE_EFFECTS", 1), ("IDEMPOTENT", 2)];

const TARGET_TYPES: Choices = &[
    ("TARGET_TYPE_UNKNOWN", 0),
    ("TARGET_TYPE_FILE", 1),
    ("TARGET_TYPE_EXTENSION_RANGE", 2),
    ("TARGET_TYPE_MESSAGE", 3),
    ("TARGET_TYPE_FIELD", 4),
    ("TARGET_TYPE_ONEOF", 5),
    ("TARGET_TYPE_ENUM", 6),
    ("TARGET_TYPE_ENUM_ENTRY", 7),
    ("TARGET_TYPE_SERVICE", 8),
    ("TARGET_TYPE_METHOD", 9),
];

const EDITIONS: Choices = &[
    ("EDITION_UNKNOWN", 0),
    ("EDITION_LEGACY", 900),
    ("EDITION_PROTO2", 998),
    ("EDITION_PROTO3", 999),
    ("EDITION_2023", 1000),
    ("EDITION_2024", 1001),
    ("EDITION_2026", 1002),
    ("EDITION_UNSTABLE", 9999),
    ("EDITION_1_TEST_ONLY", 1),
    ("EDITION_2_TEST_ONLY", 2),
    ("EDITION_99997_TEST_ONLY", 99997),
    ("EDITION_99998_TEST_ONLY", 99998),
    ("EDITION_99999_TEST_ONLY", 99999),
    ("EDITION_MAX", i32::MAX),
];
