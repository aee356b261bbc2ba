//! Reads, writes and converts Protobuf, FlatBuffers, JSON and Protobuf's text format with a schema that is
//! loaded at run time.
//!
//! ```
//! use triwire_dynamic::{Converter, Format, Message, Options, Schema, Value};
//!
//! let schema = Schema::from_proto(r#"syntax = "proto3"; message Probe { string site = 1; repeated int32 depths = 2; }"#)?;
//! let probe = schema.root()?;
//!
//! let mut bytes = Vec::new();
//! let mut converter = Converter::new(&probe, Format::Json, Format::FlatBuffers, Options::new());
//! converter.convert(br#"{"site": "north", "depths": [4, 9]}"#, &mut bytes)?;
//!
//! let mut message = Message::new(&probe);
//! message.decode(Format::FlatBuffers, &bytes)?;
//! assert!(matches!(message.get("depths[1]")?, Some(Value::Int(9))));
//!
//! message.set("site", "south")?;
//! bytes.clear();
//! message.encode(Format::Json, &mut bytes)?;
//! assert_eq!(bytes, br#"{"site":"south","depths":[4,9]}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `compression`: reads schemas and gRPC frames that are compressed with gzip or zstd.
//!
//! # Stability
//!
//! The hidden items are no stable interface. They serve triwire's own crates, which pin this one's exact version.

#![forbid(unsafe_code)]

mod codecs;
#[allow(missing_docs, reason = "only the hidden `inspection` shows it")]
mod compiled;
mod converter;
mod envelope;
#[allow(missing_docs, reason = "only the hidden `inspection` shows it")]
mod flatbuffers;
mod format;
mod generated;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod in_place;
#[doc(hidden)]
pub mod inspection;
mod job;
mod json;
mod message;
mod message_type;
mod names;
mod numbers;
mod options;
mod plan;
mod pool;
#[allow(missing_docs, reason = "only the hidden `inspection` shows it")]
mod protobuf;
mod read_back;
mod record;
pub mod reflect;
#[doc(hidden)]
pub mod rows;
mod schema;
mod scrub;
mod stream;
mod text;
mod unknown;

pub use converter::Converter;
#[doc(hidden)]
pub use format::Encoding;
pub use format::{Format, Header};
pub use message::{Difference, List, Message, MessageMut, MessageRef, Value};
pub use message_type::MessageType;
pub use options::Options;
pub use schema::{Schema, SchemaOptions};
pub use stream::StreamError;
#[doc(hidden)]
pub use stream::{Place, Producer, Records, Rejected, Scrutiny, decompressed_limit, stack_size};
#[doc(hidden)]
pub use text::records::SEPARATOR as TEXT_SEPARATOR;
pub use triwire::stream::Framing;
pub use triwire::{Error, ErrorKind, JsonStyle, Limits};
pub use triwire_schema::Error as SchemaError;

/// Keeps the manual's examples working.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/dynamic.md")]
struct Manual;
