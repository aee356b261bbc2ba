//! Input and output in memory, with the padding and the spare room that wide loads and stores need.

pub(crate) mod bits;
pub mod growth;
#[allow(unsafe_code)]
pub(crate) mod input;
#[allow(unsafe_code)]
pub mod output;
#[allow(unsafe_code)]
pub mod padded;
pub mod skipped;
#[allow(unsafe_code)]
pub(crate) mod spare;
pub mod window;
