//! The seam for bindings: the walks between a record and the values of another language, the *host*.
//!
//! A binding implements [`Source`], which inspects the host's values, and [`Sink`], which makes them. Every rule
//! on what a field accepts, every limit and every error path is applied here, and the record never leaves the
//! engine. The walks are generic, so each binding gets its own copy, with its methods inlined.
//!
//! A binding makes one [`Binding`] for each schema and one [`Coder`] for each type. For each message it takes a
//! [`Workspace`], and calls [`Coder::encode`], or [`Coder::decode`] and then [`Decoded::to_value`].
//!
//! A host may leave a walk by a jump that drops nothing, as Ruby does when it raises. So the caller owns the
//! workspace, and the walks own no memory while they call [`Source::to_utf8`], [`Source::to_time`] or a method of
//! [`Sink`]. The `each_` methods may jump only after one of those has run. No other method may jump.

mod binding;
mod builder;
mod coder;
mod from_host;
mod measure;
mod to_host;
mod traits;
mod unknown;

pub use self::binding::Binding;
pub(crate) use self::builder::RecordBuilder;
pub(crate) use self::coder::write;
pub use self::coder::{Coder, Decoded, Workspace};
pub use self::traits::{EntryPart, Footprint, Host, Name, Sink, Source, Vocabulary};
