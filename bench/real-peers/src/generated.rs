//! The build script's output: a module for each format, and in it one for each data set.

#![allow(
    nonstandard_style,
    unused,
    deprecated,
    unsafe_op_in_unsafe_fn,
    mismatched_lifetime_syntaxes,
    clippy::all
)]

macro_rules! include_output {
    ($set:ident, $($path:expr),*) => {
        include!(concat!(env!("OUT_DIR"), "/", stringify!($set), $($path),*));
    };
}

macro_rules! protobuf {
    ($($set:ident)*) => {$(
        pub mod $set {
            pub use buffa_compact_file::$set as buffa_compact;
            pub use buffa_file::$set as buffa;

            mod buffa_file {
                include_output!($set, "/protobuf/buffa/mod.rs");
            }
            mod buffa_compact_file {
                include_output!($set, "/protobuf/buffa_compact/mod.rs");
            }
            pub mod prost {
                include_output!($set, "/protobuf/", stringify!($set), ".rs");
            }
            pub mod quick_borrowed {
                use super::quick_borrowed as $set;
                include_output!($set, "/protobuf/quick_borrowed.rs");
            }
            pub mod quick_owned {
                use super::quick_owned as $set;
                include_output!($set, "/protobuf/quick_owned.rs");
            }
            pub mod upb {
                include_output!($set, "/protobuf/upb/generated.rs");
            }
            include_output!($set, "/protobuf/checksums.rs");
        }
    )*};
}

macro_rules! flatbuffers {
    ($($set:ident)*) => {$(
        pub mod $set {
            pub mod flatc {
                include_output!($set, "/flatbuffers/schema_generated.rs");
            }
            pub mod planus {
                include_output!($set, "/flatbuffers/planus.rs");
            }
            include_output!($set, "/flatbuffers/checksums.rs");
        }
    )*};
}

macro_rules! json {
    ($($set:ident)*) => {$(
        pub mod $set {
            include_output!($set, "/json/plain.rs");
        }
    )*};
}

pub mod protobuf {
    protobuf!(traces descriptors onnx tiles structs sparse pprof message2);
}

pub mod flatbuffers {
    flatbuffers!(tflite structs sparse);
}

pub mod json {
    json!(twitter citm_catalog canada instruments twitter_few);
}
