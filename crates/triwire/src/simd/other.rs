//! Targets that have no tuned kernels.

/// What every processor of this target has.
pub use super::Portable as Baseline;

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
        let (_, $isa) = ($cpu, $crate::simd::Portable);
        $body
    }};
}
