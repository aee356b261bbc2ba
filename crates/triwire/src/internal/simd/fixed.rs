//! Targets whose one instruction set is chosen when compiled.

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;

/// What every processor of this target has.
#[cfg(not(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
pub use super::Portable as Baseline;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
pub use neon::{Neon, Neon as Baseline};

/// The instruction set to run with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(());

impl Cpu {
    /// The best that this processor has.
    #[inline]
    pub fn detect() -> Self {
        Self(())
    }

    /// All that this processor has.
    pub fn all() -> impl Iterator<Item = Self> {
        core::iter::once(Self(()))
    }
}

#[inline(always)]
pub(super) fn prefetch(_: *const u8) {}

/// Evaluates `$body` with `$isa` bound to the instruction set that `$cpu` names.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    (padded $cpu:expr, |$isa:ident| $body:expr) => {
        $crate::dispatch!($cpu, |$isa| $body)
    };
    ($cpu:expr, |$isa:ident| $body:expr) => {{
        let (_, $isa) = ($cpu, $crate::internal::simd::Baseline);
        $body
    }};
}
