//! Tests of the `.proto` compiler.

mod corpus;
