//! The runtime of triwire: Protobuf, FlatBuffers and JSON from one schema.
//!
//! `triwire-build` turns a `.proto` or a `.fbs` into Rust. For each message `Person` it generates
//!
//! | Type | What it is | Its traits |
//! |---|---|---|
//! | `Person` | A plain struct that owns its data | [`Protobuf`], [`FlatBuffers`], [`Json`], [`Reflect`] |
//! | `PersonView` | Protobuf with borrowed strings | [`View`] |
//! | `PersonTable` | A FlatBuffer, read in place | [`Table`] |
//!
//! Import the [`prelude`] for their methods. To load a schema at run time, see `triwire-dynamic`.
//!
//! # Features
//!
//! - `std`, on by default: streams, and conversions to and from `SystemTime`. Without it the crate and
//!   generated code need only `alloc`.
//! - `serde`: ProtoJSON through serde, the conversions of `Value` to and from `serde_json`'s, and what derives of
//!   serde's traits need of [`Str`], [`UnknownFields`] and the [well-known types](well_known).
//! - `bytes`: fields of type `bytes::Bytes`, which share the input, and writing to a `BufMut`.
//! - `tokio`: streams over `AsyncRead` and `AsyncWrite`.
//! - `chrono`, `time`, `jiff`: conversions of `Timestamp` and `Duration` to and from that crate's types.
//! - `compression`: the compressed frames of gRPC.
//!
//! A feature changes no type.
//!
//! # Stability
//!
//! The hidden module `internal` is no stable interface. It serves generated code and triwire's own crates,
//! both of which demand this one's exact version. Only generated code implements this crate's traits, and
//! the items of their supertraits, which these pages do not show, may change in any release.

#![no_std]
#![deny(unsafe_code)]

extern crate alloc;
// The well-known types are generated code, which names this crate.
extern crate self as triwire;
#[cfg(feature = "std")]
extern crate std;

#[allow(unsafe_code)]
mod arena;
#[cfg(feature = "bytes")]
mod buf;
mod error;
mod formats;
#[allow(unsafe_code, missing_docs, reason = "most of it is public only for generated code")]
mod in_place;
mod limits;
mod options;
#[allow(unsafe_code)]
mod owned;
#[allow(unsafe_code)]
mod owned_table;
mod reflect;
#[cfg(feature = "serde")]
pub mod serde;
#[cfg(feature = "std")]
pub mod stream;
#[allow(unsafe_code)]
mod string;
#[allow(missing_docs, reason = "it is public only for generated code")]
mod typed;
mod unknown;
pub mod well_known;

#[doc(hidden)]
pub mod internal;

// The code of release 0.1 states no version, but imports this. The compiler's error then quotes the line.
#[cfg(false)]
pub mod v1 {} // Your code is from triwire 0.1: generate it again, with `triwire gen SCHEMA --lang rust`.

use error::{Excerpt, Result};

pub use arena::Arena;
pub use error::{Error, ErrorKind};
pub use formats::{FlatBuffers, Json, Protobuf, Table, View};
pub use internal::flexbuffers::FlexValue;
pub use internal::json::JsonStyle;
pub use limits::Limits;
pub use options::Options;
pub use owned::Owned;
pub use owned_table::OwnedTable;
pub use reflect::{Descriptor, Reflect};
pub use string::Str;
pub use typed::dismantle::dismantle;
pub use unknown::UnknownFields;

/// The methods of generated types. It imports no name, so none clashes with a schema's.
pub mod prelude {
    pub use crate::{FlatBuffers as _, Json as _, Protobuf as _, Reflect as _, Table as _, View as _};
}

/// What the accessors of a [`Table`] return.
pub mod table {
    pub use crate::in_place::{
        BytesTable, Castable, Element, Elements, EntryTable, FlexBuffer, Keyed, NestedBuffer, Slot, Stored,
        UnionElements, UnionVector, Vector,
    };
}

/// Includes the code that `triwire_build::compile` has generated, by the name of its first schema file.
///
/// ```ignore
/// triwire::include_schema!("book.proto");
/// ```
#[macro_export]
macro_rules! include_schema {
    ($file:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $file, ".rs"));
    };
}

/// Marks the branch that calls it as the rare one.
#[cold]
#[inline(always)]
fn unlikely() {}
