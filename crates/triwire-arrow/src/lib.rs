//! Turns Protobuf, FlatBuffers and JSON records into Arrow batches, and back. No value changes on the way, or it is an
//! error.
//!
//! ```
//! use triwire_arrow::{FromArrow, Options, ToArrow};
//! use triwire_dynamic::{Format, Schema};
//!
//! let probe = Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
//!
//! let mut columns = ToArrow::new(&probe, Format::Json, Options::new())?;
//! columns.push(br#"{"site": "north", "depths": [4, 9]}"#)?;
//! columns.push(br#"{"site": "south"}"#)?;
//! let batch = columns.take();
//! assert_eq!((batch.num_rows(), batch["depths"].null_count()), (2, 1));
//!
//! let mut records = FromArrow::new(&probe, Format::Protobuf, Options::new())?;
//! assert_eq!(records.bind(&batch)?.encode(1)?, b"\x0a\x05south");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod binder;
mod column;
mod from_arrow;
mod options;
mod shape;
mod source;
mod time;
mod to_arrow;
mod values;

pub use arrow_array::RecordBatch;
pub use from_arrow::{BoundBatch, FromArrow};
pub use options::Options;
pub use to_arrow::ToArrow;
pub use triwire::Error;

type Result<T> = std::result::Result<T, Error>;

/// Keeps the manual's examples working.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/arrow.md")]
struct Manual;
