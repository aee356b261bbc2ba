//! The `.proto` compiler.
//!
//! [`imports`] finds the files and has [`parser`] turn each into a [`tree`]. Once a file's imports
//! are in the model, [`link`] resolves its names and features, checks it and adds it too.

mod builtin;
mod edition;
mod features;
mod imports;
mod lexer;
mod link;
mod names;
mod options;
mod parser;
mod ranges;
mod symbols;
mod tree;

pub(crate) use imports::compile;
