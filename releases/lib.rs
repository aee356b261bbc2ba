//! The Rust that each release generated. It must compile against every later runtime.

#![no_std]

/// Release 0.1.
#[path = "0.1"]
pub mod v0_1 {
    /// From its `.fbs`.
    #[path = "fbs/frozen/mod.rs"]
    pub mod fbs;
    /// From its `.proto`.
    #[path = "proto/frozen/mod.rs"]
    pub mod proto;
}
