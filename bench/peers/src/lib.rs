//! The types that other libraries generate for the schemas in `bench/workloads`.
//!
//! Nothing here depends on triwire, so a change to triwire does not regenerate them.

mod plain;
mod upb;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use upb::ReusedUpb;

/// One pair of schemas, and each peer's type for its `Root`.
pub trait Schema: 'static {
    /// The package and namespace.
    const NAME: &str;
    /// The text of `schema.proto`.
    const PROTO: &str;
    /// The text of `schema.fbs`.
    const FBS: &str;
    /// `schema.proto` as a `FileDescriptorSet`.
    const DESCRIPTORS: &[u8];

    /// prost's type. Its JSON is the `plain` style.
    type Prost: prost::Message + Default + PartialEq + Serialize + DeserializeOwned;
    /// The type of protobuf-v4, which wraps upb.
    type Upb: protobuf::Message;
    /// planus' owned type. Its JSON is the `plain` style.
    type Planus: planus::WriteAsOffset<Self::Planus> + PartialEq + Serialize + DeserializeOwned;

    /// Reads a whole FlatBuffer into planus' owned type.
    fn read_planus(buffer: &[u8]) -> planus::Result<Self::Planus>;
}

/// Declares the module of one schema.
macro_rules! schema {
    ($name:ident) => {
        #[allow(missing_docs, non_snake_case, unused, clippy::all)]
        pub mod $name {
            pub mod prost {
                include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/", stringify!($name), ".rs"));
            }
            pub mod upb {
                include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/upb/generated.rs"));
            }
            pub mod planus {
                include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/planus.rs"));
            }

            pub struct Types;

            impl crate::Schema for Types {
                const NAME: &str = stringify!($name);
                const PROTO: &str = schema_text!($name, "schema.proto");
                const FBS: &str = schema_text!($name, "schema.fbs");
                const DESCRIPTORS: &[u8] =
                    include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/descriptors.bin"));

                type Prost = prost::Root;
                type Upb = upb::Root;
                type Planus = planus::$name::Root;

                #[inline]
                fn read_planus(buffer: &[u8]) -> ::planus::Result<Self::Planus> {
                    <planus::$name::RootRef as ::planus::ReadAsRoot>::read_as_root(buffer)?.try_into()
                }
            }
        }
    };
}

macro_rules! schema_text {
    ($name:ident, $file:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../workloads/", stringify!($name), "/", $file))
    };
}

include!(concat!(env!("OUT_DIR"), "/schemas.rs"));
