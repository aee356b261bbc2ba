//! What a generated type knows of its schema.

/// A generated message, table, struct, union or enum, with the schema that declares it.
///
/// The schema is part of a program only if the program uses [`Reflect::DESCRIPTOR`].
///
/// ```
/// use triwire::{Descriptor, Reflect, well_known::Duration};
///
/// assert_eq!(Duration::FULL_NAME, "google.protobuf.Duration");
/// assert!(matches!(Duration::DESCRIPTOR, Descriptor::FileDescriptorSet(_)));
/// ```
pub trait Reflect {
    /// Its name in the schema, with the package or the namespace, such as `shop.Order.Line`.
    const FULL_NAME: &'static str;

    /// All the files that it was generated with, and all that they import.
    const DESCRIPTOR: Descriptor;
}

/// A schema in its binary form, with its options or attributes and the comments above its declarations.
///
/// `triwire_dynamic::Schema::from_descriptor` loads either kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Descriptor {
    /// The `google.protobuf.FileDescriptorSet` of `.proto` files. It has no lines and columns.
    FileDescriptorSet(&'static [u8]),
    /// The `.bfbs` of `.fbs` files.
    Bfbs(&'static [u8]),
}

impl Descriptor {
    /// The bytes of either kind, which can be saved as a `.binpb` or a `.bfbs`.
    pub const fn bytes(self) -> &'static [u8] {
        let (Self::FileDescriptorSet(bytes) | Self::Bfbs(bytes)) = self;
        bytes
    }
}
