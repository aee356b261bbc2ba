//! The options that every schema may use without an import.

use std::ops::Range;

use self::Kind::{Bool, Choice, FieldValue, Fields, Int32, Opaque, Text};
use self::Target::{Enum, EnumValue, ExtensionRange, Field, File, Message, Method, Oneof, Service};
use crate::proto::edition::{E2023, E2024};

/// What an option is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File,
    Message,
    Field,
    Oneof,
    ExtensionRange,
    Enum,
    EnumValue,
    Service,
    Method,
}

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

pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    pub targets: &'static [Target],
    pub repeated: bool,
    pub editions: Range<u32>,
    /// What to write in the editions that lack it.
    pub instead: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Int32,
    Text,
    /// The names by number, with an empty one for a number that cannot be used.
    Choice(&'static [&'static str]),
    Fields(&'static [Spec]),
    /// A message whose fields have no bearing on the model.
    Opaque,
    /// A value of the field's own type.
    FieldValue,
}

const fn spec(name: &'static str, kind: Kind, targets: &'static [Target]) -> Spec {
    Spec { name, kind, targets, repeated: false, editions: 0..u32::MAX, instead: None }
}

impl Spec {
    const fn repeated(self) -> Self {
        Self { repeated: true, ..self }
    }

    const fn since(self, edition: u32) -> Self {
        Self { editions: edition..u32::MAX, ..self }
    }

    const fn before(self, edition: u32, instead: &'static str) -> Self {
        Self { editions: 0..edition, instead: Some(instead), ..self }
    }
}

pub const OPTIONS: &[Spec] = &[
    spec("features", Fields(FEATURES), TARGETS).since(E2023),
    spec("deprecated", Bool, &[File, Message, Field, Enum, EnumValue, Service, Method]),
    spec("optimize_for", Choice(&["", "SPEED", "CODE_SIZE", "LITE_RUNTIME"]), &[File]),
    spec("cc_enable_arenas", Bool, &[File]),
    spec("cc_generic_services", Bool, &[File]),
    spec("csharp_namespace", Text, &[File]),
    spec("go_package", Text, &[File]),
    spec("java_generate_equals_and_hash", Bool, &[File]),
    spec("java_generic_services", Bool, &[File]),
    spec("java_multiple_files", Bool, &[File]).before(E2024, "use `features.(pb.java).nest_in_file_class`"),
    spec("java_outer_classname", Text, &[File]),
    spec("java_package", Text, &[File]),
    spec("java_string_check_utf8", Bool, &[File]).before(E2023, "use `features.(pb.java).utf8_validation`"),
    spec("objc_class_prefix", Text, &[File]),
    spec("php_class_prefix", Text, &[File]),
    spec("php_metadata_namespace", Text, &[File]),
    spec("php_namespace", Text, &[File]),
    spec("py_generic_services", Bool, &[File]),
    spec("ruby_package", Text, &[File]),
    spec("swift_prefix", Text, &[File]),
    spec("map_entry", Bool, &[Message]).before(0, "declare a `map<Key, Value>` field"),
    spec("message_set_wire_format", Bool, &[Message]),
    spec("no_standard_descriptor_accessor", Bool, &[Message]),
    spec("deprecated_legacy_json_field_conflicts", Bool, &[Message, Enum]),
    spec("default", FieldValue, &[Field]),
    spec("json_name", Text, &[Field]),
    spec("packed", Bool, &[Field]).before(E2023, "use `features.repeated_field_encoding`"),
    spec("ctype", Choice(&["STRING", "CORD", "STRING_PIECE"]), &[Field])
        .before(E2024, "use `features.(pb.cpp).string_type`"),
    spec("jstype", Choice(&["JS_NORMAL", "JS_STRING", "JS_NUMBER"]), &[Field]),
    spec("lazy", Bool, &[Field]),
    spec("unverified_lazy", Bool, &[Field]),
    spec("weak", Bool, &[Field]),
    spec("retention", Choice(&["RETENTION_UNKNOWN", "RETENTION_RUNTIME", "RETENTION_SOURCE"]), &[Field]),
    spec("targets", Choice(TARGET_TYPES), &[Field]).repeated(),
    spec("edition_defaults", Opaque, &[Field]).repeated(),
    spec("feature_support", Opaque, &[Field, EnumValue]),
    spec("debug_redact", Bool, &[Field, EnumValue]),
    spec("declaration", Fields(DECLARATION), &[ExtensionRange]).repeated(),
    spec("verification", Choice(&["DECLARATION", "UNVERIFIED"]), &[ExtensionRange]),
    spec("allow_alias", Bool, &[Enum]),
    spec("idempotency_level", Choice(&["IDEMPOTENCY_UNKNOWN", "NO_SIDE_EFFECTS", "IDEMPOTENT"]), &[Method]),
];

const FEATURES: &[Spec] = &[
    spec("field_presence", Choice(&["", "EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"]), &[File, Field]),
    spec("enum_type", Choice(&["", "OPEN", "CLOSED"]), &[File, Enum]),
    spec("repeated_field_encoding", Choice(&["", "PACKED", "EXPANDED"]), &[File, Field]),
    spec("utf8_validation", Choice(&["", "", "VERIFY", "NONE"]), &[File, Field]),
    spec("message_encoding", Choice(&["", "LENGTH_PREFIXED", "DELIMITED"]), &[File, Field]),
    spec("json_format", Choice(&["", "ALLOW", "LEGACY_BEST_EFFORT"]), &[File, Message, Enum]),
    spec("enforce_naming_style", Choice(&["", "STYLE2024", "STYLE_LEGACY", "STYLE2026"]), TARGETS)
        .since(E2024),
    spec("default_symbol_visibility", Choice(VISIBILITIES), &[File]).since(E2024),
];

const VISIBILITIES: &[&str] = &["", "EXPORT_ALL", "EXPORT_TOP_LEVEL", "LOCAL_ALL", "STRICT"];

const DECLARATION: &[Spec] = &[
    spec("number", Int32, TARGETS),
    spec("full_name", Text, TARGETS),
    spec("type", Text, TARGETS),
    spec("reserved", Bool, TARGETS),
    spec("repeated", Bool, TARGETS),
];

const TARGET_TYPES: &[&str] = &[
    "TARGET_TYPE_UNKNOWN",
    "TARGET_TYPE_FILE",
    "TARGET_TYPE_EXTENSION_RANGE",
    "TARGET_TYPE_MESSAGE",
    "TARGET_TYPE_FIELD",
    "TARGET_TYPE_ONEOF",
    "TARGET_TYPE_ENUM",
    "TARGET_TYPE_ENUM_ENTRY",
    "TARGET_TYPE_SERVICE",
    "TARGET_TYPE_METHOD",
];
