//! The build script's output: a module for each schema.

#![allow(nonstandard_style, unused, unsafe_op_in_unsafe_fn, mismatched_lifetime_syntaxes, clippy::all)]

macro_rules! include_output {
    ($name:ident, $file:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/", $file));
    };
}

macro_rules! schema {
    ($name:ident) => {
        pub mod $name {
            pub use buffa_compact_file::$name as buffa_compact;
            pub use buffa_file::$name as buffa;

            mod buffa_file {
                include_output!($name, "buffa/mod.rs");
            }
            mod buffa_compact_file {
                include_output!($name, "buffa_compact/mod.rs");
            }
            pub mod flatc {
                include_output!($name, "schema_generated.rs");
            }
            pub mod quick_borrowed {
                use super::quick_borrowed as $name;
                include_output!($name, "quick_borrowed.rs");
            }
            pub mod quick_owned {
                use super::quick_owned as $name;
                include_output!($name, "quick_owned.rs");
            }
            pub mod plain {
                include_output!($name, "plain.rs");
            }
            include_output!($name, "direct.rs");
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/schemas.rs"));
