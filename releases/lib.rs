//! Today's Rust for the schemas of each release.

#![no_std]

/// Release 0.1.
pub mod v0_1 {
    /// From its `.fbs`.
    pub mod fbs {
        triwire::include_schema!("v0_1_fbs");
    }
    /// From its `.proto`.
    pub mod proto {
        triwire::include_schema!("v0_1_proto");
    }
}
