//! Where the tables of a binary schema keep their fields.

use triwire::internal::flatbuffers::TableType;

pub(super) const IDENTIFIER: [u8; 4] = *b"BFBS";

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub name: &'static str,
    pub index: u16,
    /// In bytes. An offset has 4.
    pub size: u16,
    pub default: u64,
}

pub(super) struct Layout {
    /// Widest first, as the builder wants them.
    pub slots: &'static [Slot],
    pub ty: TableType,
}

macro_rules! tables {
    ($($table:ident { $($name:ident: ($index:literal, $size:literal) $(= $default:literal)?,)* })*) => {$(
        pub(super) mod $table {
            use super::{Layout, Slot, TableType};

            $(pub const $name: Slot =
                Slot { name: stringify!($name), index: $index, size: $size, default: 0 $(+ $default)? };)*
            pub static LAYOUT: Layout =
                Layout { slots: &[$($name),*], ty: TableType::new(&[$(($index, $size)),*]) };
        }
    )*};
}

/// In files from early releases of flatc, a union's member names its table here, and has no `UNION_TYPE`.
pub(super) const OLD_MEMBER_OBJECT: Slot = Slot { name: "OBJECT", index: 2, size: 4, default: 0 };

// Each field has its slot and its size, and perhaps a default other than 0.
tables! {
    schema {
        ADVANCED_FEATURES: (6, 8),
        OBJECTS: (0, 4),
        ENUMS: (1, 4),
        FILE_IDENT: (2, 4),
        FILE_EXT: (3, 4),
        ROOT_TABLE: (4, 4),
        SERVICES: (5, 4),
        FBS_FILES: (7, 4),
    }
    object {
        NAME: (0, 4),
        FIELDS: (1, 4),
        MINALIGN: (3, 4),
        BYTESIZE: (4, 4),
        ATTRIBUTES: (5, 4),
        DOCUMENTATION: (6, 4),
        DECLARATION_FILE: (7, 4),
        IS_STRUCT: (2, 1),
    }
    field {
        DEFAULT_INTEGER: (4, 8),
        DEFAULT_REAL: (5, 8),
        NAME: (0, 4),
        TYPE: (1, 4),
        ATTRIBUTES: (9, 4),
        DOCUMENTATION: (10, 4),
        ID: (2, 2),
        OFFSET: (3, 2),
        PADDING: (12, 2),
        DEPRECATED: (6, 1),
        REQUIRED: (7, 1),
        KEY: (8, 1),
        OPTIONAL: (11, 1),
        OFFSET64: (13, 1),
    }
    ty {
        INDEX: (2, 4) = 0xffff_ffff,
        BASE_SIZE: (4, 4) = 4,
        ELEMENT_SIZE: (5, 4),
        FIXED_LENGTH: (3, 2),
        BASE_TYPE: (0, 1),
        ELEMENT: (1, 1),
    }
    enumeration {
        NAME: (0, 4),
        VALUES: (1, 4),
        UNDERLYING_TYPE: (3, 4),
        ATTRIBUTES: (4, 4),
        DOCUMENTATION: (5, 4),
        DECLARATION_FILE: (6, 4),
        IS_UNION: (2, 1),
    }
    member {
        VALUE: (1, 8),
        NAME: (0, 4),
        UNION_TYPE: (3, 4),
        DOCUMENTATION: (4, 4),
        ATTRIBUTES: (5, 4),
    }
    service {
        NAME: (0, 4),
        CALLS: (1, 4),
        ATTRIBUTES: (2, 4),
        DOCUMENTATION: (3, 4),
        DECLARATION_FILE: (4, 4),
    }
    call {
        NAME: (0, 4),
        REQUEST: (1, 4),
        RESPONSE: (2, 4),
        ATTRIBUTES: (3, 4),
        DOCUMENTATION: (4, 4),
    }
    file {
        FILENAME: (0, 4),
        INCLUDED_FILENAMES: (1, 4),
    }
    attribute {
        KEY: (0, 4),
        VALUE: (1, 4),
    }
}
