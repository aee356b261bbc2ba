//! The numbers that `descriptor.proto` gives its fields and enum values.

use crate::model::Visibility;

/// Of every declaration.
pub const NAME: u32 = 1;

pub mod set {
    pub const FILE: u32 = 1;
}

pub mod file {
    pub const PACKAGE: u32 = 2;
    pub const DEPENDENCY: u32 = 3;
    pub const OPTIONS: u32 = 8;
    pub const SERVICE: u32 = 6;
    pub const SOURCE_INFO: u32 = 9;
    pub const PUBLIC_DEPENDENCY: u32 = 10;
    pub const WEAK_DEPENDENCY: u32 = 11;
    pub const SYNTAX: u32 = 12;
    pub const EDITION: u32 = 14;
    pub const OPTION_DEPENDENCY: u32 = 15;
    pub const MESSAGE: u32 = 4;
    pub const ENUM: u32 = 5;
    pub const EXTENSION: u32 = 7;
}

pub mod message {
    pub const FIELD: u32 = 2;
    pub const MESSAGE: u32 = 3;
    pub const ENUM: u32 = 4;
    pub const EXTENSION_RANGE: u32 = 5;
    pub const EXTENSION: u32 = 6;
    pub const OPTIONS: u32 = 7;
    pub const ONEOF: u32 = 8;
    pub const RESERVED_RANGE: u32 = 9;
    pub const RESERVED_NAME: u32 = 10;
    pub const VISIBILITY: u32 = 11;
}

/// The end is exclusive in a message, and inclusive in an enum.
pub mod range {
    pub const START: u32 = 1;
    pub const END: u32 = 2;
    pub const OPTIONS: u32 = 3;
}

pub mod field {
    pub const EXTENDEE: u32 = 2;
    pub const NUMBER: u32 = 3;
    pub const LABEL: u32 = 4;
    pub const TYPE: u32 = 5;
    pub const TYPE_NAME: u32 = 6;
    pub const DEFAULT: u32 = 7;
    pub const OPTIONS: u32 = 8;
    pub const ONEOF: u32 = 9;
    pub const JSON_NAME: u32 = 10;
    pub const PROTO3_OPTIONAL: u32 = 17;
}

pub mod label {
    pub const OPTIONAL: i32 = 1;
    pub const REQUIRED: i32 = 2;
    pub const REPEATED: i32 = 3;
}

/// The primitives have theirs in `PRIMITIVES`.
pub mod ty {
    pub const STRING: i32 = 9;
    pub const GROUP: i32 = 10;
    pub const MESSAGE: i32 = 11;
    pub const BYTES: i32 = 12;
    pub const ENUM: i32 = 14;
}

pub mod oneof {
    pub const OPTIONS: u32 = 2;
}

pub mod enumeration {
    pub const VALUE: u32 = 2;
    pub const OPTIONS: u32 = 3;
    pub const RESERVED_RANGE: u32 = 4;
    pub const RESERVED_NAME: u32 = 5;
    pub const VISIBILITY: u32 = 6;
}

pub mod value {
    pub const NUMBER: u32 = 2;
    pub const OPTIONS: u32 = 3;
}

pub mod service {
    pub const METHOD: u32 = 2;
    pub const OPTIONS: u32 = 3;
}

pub mod method {
    pub const REQUEST: u32 = 2;
    pub const RESPONSE: u32 = 3;
    pub const OPTIONS: u32 = 4;
    pub const CLIENT_STREAMS: u32 = 5;
    pub const SERVER_STREAMS: u32 = 6;
}

pub mod options {
    pub const MAP_ENTRY: u32 = 7;
    pub const UNINTERPRETED: u32 = 999;
}

pub mod source_info {
    pub const LOCATION: u32 = 1;
    pub const PATH: u32 = 1;
    pub const SPAN: u32 = 2;
    pub const LEADING_COMMENTS: u32 = 3;
    pub const TRAILING_COMMENTS: u32 = 4;
}

/// Of `plugin.proto`.
pub mod request {
    pub const FILE_TO_GENERATE: u32 = 1;
    pub const PARAMETER: u32 = 2;
    pub const COMPILER_VERSION: u32 = 3;
    pub const PROTO_FILE: u32 = 15;
}

/// Of `plugin.proto`.
pub mod response {
    pub const ERROR: u32 = 1;
    pub const SUPPORTED_FEATURES: u32 = 2;
    pub const MINIMUM_EDITION: u32 = 3;
    pub const MAXIMUM_EDITION: u32 = 4;
    pub const FILE: u32 = 15;
    /// Of a file.
    pub const INSERTION_POINT: u32 = 2;
    /// Of a file.
    pub const CONTENT: u32 = 15;
    pub const PROTO3_OPTIONAL: u32 = 1;
    pub const SUPPORTS_EDITIONS: u32 = 2;
}

pub const LOCAL: i32 = 1;
pub const EXPORT: i32 = 2;

pub fn of_visibility(visibility: Visibility) -> Option<i32> {
    match visibility {
        Visibility::Unstated => None,
        Visibility::Local => Some(LOCAL),
        Visibility::Export => Some(EXPORT),
    }
}
