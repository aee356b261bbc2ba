//! The types of `schema/book.proto` and `schema/shelf.fbs`.

triwire::include_schema!("book.proto");
triwire::include_schema!("shelf.fbs");

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/migrating.md")]
struct Migrating;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
