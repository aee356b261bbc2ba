//! A crate that is still on prost.

include!(concat!(env!("OUT_DIR"), "/prost.rs"));
