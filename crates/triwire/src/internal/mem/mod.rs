//! Input and output in memory, with the padding and the spare room that wide loads and stores need.
//!
//! A kernel loads a whole block, even for a short value. There are two ways to make that safe at the end of the input:
//!
//! - [`padded`] is for input that is followed by padding. The engine copies its input anyway, and adds some.
//! - `input` is for borrowed input. It copies only the last few bytes.
//!
//! Either hands a value to a kernel as a [`window`], which is the value with the bytes that follow it. [`output`] and
//! `spare` do the same for stores, in the spare capacity of a vector.

pub mod bits;
pub mod growth;
#[allow(unsafe_code)]
pub(crate) mod input;
#[allow(unsafe_code)]
pub mod output;
#[allow(unsafe_code)]
pub mod padded;
pub mod scratch;
pub mod skipped;
#[allow(unsafe_code)]
pub(crate) mod spare;
pub mod window;
