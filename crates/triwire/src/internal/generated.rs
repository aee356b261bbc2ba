//! All that generated code names. Any of it may change in any release, so generated code states its version.

pub use core::cmp::Ordering;
pub use core::default::Default;
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::Ok;

pub use alloc::boxed::Box;
pub use alloc::collections::BTreeMap;
pub use alloc::string::String;
pub use alloc::vec::Vec;

#[cfg(feature = "bytes")]
pub use bytes::Bytes as SharedBytes;

pub use crate::error::Result;
pub use crate::in_place::{
    BytesTable, Castable, Checker, ClosedMembers, EntryTable, FlexBuffer, InPlace, Inline, Keyed,
    NestedBuffer, RawTable, Slot, TableChecker, TableFields, UnionMembers, UnionVector, Vector, follow, load,
};
pub use crate::internal::flatbuffers::TableType;
pub use crate::internal::json::Fragment;
pub use crate::internal::mem::scratch::with_scratch;
pub use crate::internal::rules::{Bare, IntegerEncoding, Scalar};
pub use crate::internal::simd::Isa;
pub use crate::owned::Lend;
pub use crate::owned_table::LendTable;
pub use crate::typed::describe::{Field, Form, Type, camel_key};
pub use crate::typed::flatbuffers::{Storable, TableVisitor, Tags, read_overflow_slot};
pub use crate::typed::foreign::{Foreign, Library, foreign};
pub use crate::typed::json::{AnyType, Blank, Keys, LeafType, Slot as FieldSlot, keys};
pub use crate::typed::key::Key;
pub use crate::typed::kinds::{
    Array, BYTES, Boxed, FIXED, FLEXBUFFER, List, MESSAGE, Map, NUMBER, STRUCT, TEXT, UNION, ZIGZAG, nested,
};
pub use crate::typed::number::{Enum, Number};
pub use crate::typed::own::Own;
pub use crate::typed::protobuf::{Decode, Encode, Leaf, Leaves, UnknownPlace, ViewReader, ViewWriter};
pub use crate::typed::visit::{Member, Message, Visitor, VisitorMut};
pub use crate::{
    __generated_enumeration as enumeration, __generated_flags as flags, __generated_leaves as leaves,
    __generated_member as member, __generated_prost as prost, __generated_serde as serde_impls,
    __generated_slot as slot, __generated_structure as structure, __generated_table as table,
    __generated_unknown as unknown, __generated_variant as variant, __generated_view as view, FlatBuffers,
    Json, Limits, Options, Protobuf, Str, UnknownFields, View, well_known,
};
pub use crate::{__generated_reflect as reflect, Descriptor};

/// What each generated module imports. A type of the schema may shadow any of it but `tw`.
pub mod scope {
    pub use super::{BTreeMap, Box, Str, String, UnknownFields, Vec, Vector};
    pub use crate::internal as tw;
}

#[cfg(feature = "serde")]
pub mod serde {
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use crate::typed::serde::{read_root, write_root};
}

/// For `#[serde(with)]`, since serde's own arrays end at 32 elements.
#[cfg(feature = "serde")]
pub mod long_array {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use crate::internal::rules::flatbuffers::wrong_length;

    pub fn serialize<S: Serializer>(array: &[impl Serialize], serializer: S) -> Result<S::Ok, S::Error> {
        array.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
        deserializer: D,
    ) -> Result<[T; N], D::Error> {
        let elements = alloc::vec::Vec::<T>::deserialize(deserializer)?;
        let len = elements.len();
        elements.try_into().map_err(|_| de::Error::custom(wrong_length(N, len)))
    }
}

/// Reads the Protobuf of a gRPC frame, which fields of type `Bytes` then share.
#[cfg(feature = "bytes")]
pub fn read_frame<M: Protobuf>(frame: &bytes::Bytes, options: &Options) -> Result<M> {
    M::from_protobuf_shared_with(frame, options)
}

/// Reads the Protobuf of a gRPC frame. Without the feature `bytes`, no field could share it.
#[cfg(not(feature = "bytes"))]
pub fn read_frame<M: Protobuf>(frame: &[u8], options: &Options) -> Result<M> {
    M::from_protobuf_with(frame, options)
}
