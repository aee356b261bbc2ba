//! The instruction sets of x86-64, and the choice among them.

mod avx;
mod lanes;
mod spelling;
mod sse2;

use core::arch::x86_64::{__cpuid, __cpuid_count, _MM_HINT_T0, _mm_prefetch, _xgetbv};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use avx::{Avx2, Avx512};
pub use sse2::Sse2;
/// What every processor of this target has.
pub use sse2::Sse2 as Baseline;

/// The instruction set to run with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    Sse2(Sse2),
    Avx2(Avx2),
    Avx512(Avx512),
}

impl Cpu {
    /// The best that this processor has.
    #[inline(always)]
    pub fn detect() -> Self {
        Self::from_level(level())
    }

    /// All that this processor has.
    pub fn all() -> impl Iterator<Item = Self> {
        (SSE2..=level()).map(Self::from_level)
    }

    #[inline(always)]
    pub fn avx2(self) -> Option<Avx2> {
        // SAFETY: a processor that passes the test for AVX-512 has passed that for AVX2 too.
        if matches!(self, Self::Sse2(_)) { None } else { Some(unsafe { Avx2::assume() }) }
    }

    /// `level` must be no higher than the processor's [`level`].
    #[inline(always)]
    fn from_level(level: u8) -> Self {
        match level {
            // SAFETY: `probe` found every feature that the type enables.
            AVX512 => Self::Avx512(unsafe { Avx512::assume() }),
            // SAFETY: as above.
            AVX2 => Self::Avx2(unsafe { Avx2::assume() }),
            _ => Self::Sse2(Sse2),
        }
    }
}

/// Evaluates `$body` with `$isa` bound to the instruction set that `$cpu` names.
///
/// With `padded`, all input has room for a whole block after it. Masked loads then gain nothing, so
/// AVX2 stands in for AVX-512 and the code is compiled once less.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    (padded $cpu:expr, |$isa:ident| $body:expr) => {
        match $crate::internal::simd::Cpu::avx2($cpu) {
            Some($isa) => $body,
            None => {
                let $isa = $crate::internal::simd::Sse2;
                $body
            }
        }
    };
    ($cpu:expr, |$isa:ident| $body:expr) => {
        match $cpu {
            $crate::internal::simd::Cpu::Avx512($isa) => $body,
            $crate::internal::simd::Cpu::Avx2($isa) => $body,
            $crate::internal::simd::Cpu::Sse2($isa) => $body,
        }
    };
}

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: the target has SSE, and a prefetch reads nothing and never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

const SSE2: u8 = 1;
const AVX2: u8 = 2;
const AVX512: u8 = 3;

#[inline]
fn level() -> u8 {
    static LEVEL: AtomicU8 = AtomicU8::new(0);
    #[cold]
    #[inline(never)]
    fn first_time() -> u8 {
        let level = probe();
        LEVEL.store(level, Relaxed);
        level
    }
    match LEVEL.load(Relaxed) {
        0 => first_time(),
        level => level,
    }
}

/// Runs `cpuid` itself, since Rust's own detection needs std.
#[cold]
#[allow(unused_unsafe, reason = "`__cpuid` is unsafe in older versions of Rust")]
fn probe() -> u8 {
    // Miri and SGX enclaves cannot run `cpuid`, so they have what the target was compiled for.
    if cfg!(any(miri, target_env = "sgx")) {
        let has_avx2 = cfg!(all(
            target_feature = "avx2",
            target_feature = "bmi1",
            target_feature = "bmi2",
            target_feature = "lzcnt",
            target_feature = "popcnt"
        ));
        return if has_avx2 { AVX2 } else { SSE2 };
    }
    let has = |register: u32, bits: &[u32]| bits.iter().all(|bit| register >> bit & 1 == 1);
    // SAFETY: outside an enclave every x86-64 processor has `cpuid`, and answers any leaf.
    let (vendor, basic, structured, extended) =
        unsafe { (__cpuid(0), __cpuid(1), __cpuid_count(7, 0), __cpuid(0x8000_0001)) };
    // SSE3, SSSE3, FMA, SSE4.1, SSE4.2, POPCNT, OSXSAVE, AVX and F16C; BMI1, AVX2 and BMI2; LZCNT.
    let has_avx2 = vendor.eax >= 7
        && has(basic.ecx, &[0, 9, 12, 19, 20, 23, 27, 28, 29])
        && has(structured.ebx, &[3, 5, 8])
        && has(extended.ecx, &[5]);
    if !has_avx2 {
        return SSE2;
    }
    // SAFETY: OSXSAVE says that the operating system enabled `xgetbv`.
    let saved_registers = unsafe { _xgetbv(0) } as u32;
    if !has(saved_registers, &[1, 2]) {
        return SSE2;
    }
    // AVX-512 F, BW and VL, with the mask and upper registers saved.
    if has(structured.ebx, &[16, 30, 31]) && has(saved_registers, &[5, 6, 7]) { AVX512 } else { AVX2 }
}
