//! Generated code for the tests. It has no `std`, as a user's crate need not.

#![no_std]

/// A `.proto` that has a field of every kind.
pub mod proto {
    triwire::include_schema!("everything.proto");
}

/// A `.fbs` that has a field of every kind.
pub mod fbs {
    triwire::include_schema!("everything.fbs");
}

/// What `everything.proto` lacks, with `String` for strings and `Bytes` for bytes.
pub mod proto_corners {
    triwire::include_schema!("corners.proto");
}

/// What `everything.fbs` lacks.
pub mod fbs_corners {
    triwire::include_schema!("corners.fbs");
}

/// The marks that the `plain` style heeds.
pub mod proto_marked {
    triwire::include_schema!("marked.proto");
}

/// As [`proto_marked`].
pub mod fbs_marked {
    triwire::include_schema!("marked.fbs");
}

/// A recursive type whose values are very large.
pub mod proto_large {
    triwire::include_schema!("large.proto");
}

/// As [`proto_large`].
pub mod fbs_large {
    triwire::include_schema!("large.fbs");
}

/// Types for data that is shared, or lies far away.
pub mod fbs_shared {
    triwire::include_schema!("shared.fbs");
}

/// Structs and unions, to which a newer schema has added.
pub mod fbs_older {
    triwire::include_schema!("older.fbs");
}

/// A table of many fields, and a union of many members.
pub mod fbs_wide {
    triwire::include_schema!("wide.fbs");
}

/// A type that reaches many fields.
pub mod proto_heavy {
    triwire::include_schema!("heavy.proto");
}

/// A type for each form of the Protobuf codecs.
pub mod proto_forms {
    triwire::include_schema!("forms.proto");
}

/// A type as a service has them, with serde and shared bytes.
pub mod proto_habits {
    triwire::include_schema!("habits.proto");
}

/// Awkward names and comments. That it compiles is the test.
pub mod proto_names {
    triwire::include_schema!("names.proto");
}

/// As [`proto_names`].
pub mod fbs_names {
    triwire::include_schema!("names.fbs");
}

/// Schemas that broke other generators.
#[allow(missing_docs)]
pub mod cases {
    triwire::include_schema!("cases");
}
