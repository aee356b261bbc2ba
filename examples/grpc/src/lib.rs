//! The code for `schema/words.proto`, and a service that implements it.

mod counter;

pub use counter::Counter;

triwire::include_schema!("words.proto");
