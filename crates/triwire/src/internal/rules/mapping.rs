//! The constants and the terms of the mapping. Users store its bytes, so none of them may change.

/// The FlatBuffers slot that holds all fields numbered above 1023, as Protobuf.
pub const OVERFLOW_SLOT: u16 = 1023;
/// The name of that slot in the `flatc` style.
pub const OVERFLOW_NAME: &str = "_protobuf_fields";
/// The name of the one field of the table that wraps each element of `repeated bytes`.
pub const WRAPPED_BYTES_NAME: &str = "value";
/// What the `flatc` style adds to a union's name for the key of its tag.
pub const UNION_TAG_SUFFIX: &str = "_type";
/// The name of a union's tag 0.
pub const UNION_NONE: &str = "NONE";

/// The width of the FlatBuffers offset to a vector or a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    Narrow,
    Wide,
    /// The vector's length has 64 bits too.
    WideWithLength,
}

/// How many values a field has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Many,
    Exactly(u16),
    /// A map: a list of entries that is sorted, and has each key once.
    Map,
}

/// How the `plain` style shows a message as the bare value of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bare {
    /// Its one field is a list or a map.
    Collection,
    /// It is one oneof, numbered as in [`choice`](super::json::choice). With no member set, it is `null`.
    Choice,
    /// Its one field is a FlexBuffer.
    FlexBuffer,
    /// It is an object of its fields, and of the members of the field [`OTHERS`](super::json::open::OTHERS).
    Open,
}
