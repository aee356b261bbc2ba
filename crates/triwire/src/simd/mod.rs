//! The kernels that differ by instruction set, behind one trait.
//!
//! A codec is generic over [`Isa`] and is entered through [`dispatch!`](crate::dispatch), so the
//! choice is made once a message. A value of an `Isa` type proves that the processor has those
//! instructions, which is what makes its methods safe.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
mod arch;
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[path = "other.rs"]
mod arch;
mod portable;

pub use arch::*;
pub use portable::Portable;
pub(crate) use portable::pad;

use crate::window::Window;

/// The bytes that a kernel looks at in one step. Bit `n` of a mask stands for byte `n`.
pub const BLOCK: usize = 32;

/// An instruction set. Each provided method is the plain twin of the tuned ones.
///
/// # Safety
/// `high_bits` and the tests for UTF-8 must be right, since text that passes them becomes a `str`.
pub unsafe trait Isa: Copy {
    /// [`BLOCK`] bytes in registers.
    type Block: Copy;

    /// Runs `body` as a function of its own that is compiled for this instruction set.
    ///
    /// `body` and all that it calls should be `#[inline(always)]`. Its inputs come as arguments,
    /// not captures, so that they stay in registers and a `&mut` is known to have no alias.
    fn call<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R;

    /// As [`Isa::call`], where a few captures cost nothing that matters.
    #[inline(always)]
    fn run<R>(self, body: impl FnOnce() -> R) -> R {
        self.call(
            body,
            (),
            (),
            (),
            (),
            #[inline(always)]
            |body, (), (), (), ()| body(),
        )
    }

    /// Runs the code for one field of a generated type. It is inlined, so that all that the schema says
    /// of the field is constant, except where size matters more: in a build without optimisation, and
    /// for an instruction set that few processors are left with.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step<S, A, B, R>(self, state: S, a: A, b: B, body: impl FnOnce(S, A, B) -> R) -> R {
        body(state, a, b)
    }

    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block;

    fn to_bytes(self, block: Self::Block) -> [u8; BLOCK];

    /// Loads fewer than [`BLOCK`] bytes, followed by zeros.
    #[inline(always)]
    fn load_short(self, bytes: &[u8]) -> Self::Block {
        self.load(&portable::pad(bytes))
    }

    /// A mask of the bytes that are not ASCII.
    fn high_bits(self, block: Self::Block) -> u32;

    /// A mask of the bytes that are the same in both.
    fn equal(self, a: Self::Block, b: Self::Block) -> u32;

    /// A mask of the bytes that a JSON string must escape: quotes, backslashes and controls.
    fn json_specials(self, block: Self::Block) -> u32;

    /// Whether the first `len` bytes, fewer than [`BLOCK`], are valid UTF-8.
    #[inline(always)]
    fn is_short_utf8(self, block: Self::Block, len: usize) -> bool {
        self.is_utf8(self.to_bytes(block)[..len].into())
    }

    #[inline(always)]
    fn is_utf8(self, text: Window<'_>) -> bool {
        core::str::from_utf8(text.bytes()).is_ok()
    }

    /// Joins the low seven bits of each byte.
    #[inline(always)]
    fn join_septets(self, word: u64) -> u64 {
        portable::join_septets(word)
    }

    /// Spreads the low 56 bits, seven to a byte.
    #[inline(always)]
    fn spread_septets(self, value: u64) -> u64 {
        portable::spread_septets(value)
    }

    /// The value of the decimal digits that `text` starts with, and how many there are.
    #[inline(always)]
    fn parse_digits(self, text: &[u8; 16]) -> (u64, u32) {
        portable::parse_digits(text)
    }

    /// The 16 digits of a value below 10^16, and a mask of those that are not zero.
    #[inline(always)]
    fn print_digits(self, value: u64) -> ([u8; 16], u32) {
        portable::print_digits(value)
    }
}

/// Calls a method as a function of its own, compiled for the instruction set in its receiver's `isa`
/// field. Codecs recurse this way, since a recursive method cannot be inlined.
///
/// `call!(isa => value.method(..))` names the instruction set, and passes it as the first argument.
#[doc(hidden)]
#[macro_export]
macro_rules! call {
    ($isa:ident => $($function:ident)::+ $(::<$($types:ty),*>)? ($($argument:expr),*)) => {
        $crate::call!(@ $isa, $($function)::+ $(::<$($types),*>)?, $($argument),*)
    };
    (@ $isa:ident, $function:expr, $a:expr, $b:expr) => {
        $crate::simd::Isa::call($isa, $a, $b, (), (), $isa, #[inline(always)] |a, b, (), (), isa| $function(isa, a, b))
    };
    (@ $isa:ident, $function:expr, $a:expr, $b:expr, $c:expr) => {
        $crate::simd::Isa::call($isa, $a, $b, $c, (), $isa, #[inline(always)] |a, b, c, (), isa| $function(isa, a, b, c))
    };
    (@ $isa:ident, $function:expr, $a:expr, $b:expr, $c:expr, $d:expr) => {
        $crate::simd::Isa::call($isa, $a, $b, $c, $d, $isa, #[inline(always)] |a, b, c, d, isa| $function(isa, a, b, c, d))
    };
    ($isa:ident => $receiver:ident.$method:ident($a:expr, $b:expr, $c:expr)) => {
        $isa.call(
            $receiver,
            $isa,
            $a,
            $b,
            $c,
            #[inline(always)]
            |receiver, isa, a, b, c| receiver.$method(isa, a, b, c),
        )
    };
    ($codec:ident.$method:ident($a:expr, $b:expr, $c:expr, $d:expr)) => {{
        let (isa, a, b, c, d) = ($codec.isa, $a, $b, $c, $d);
        isa.call(
            &mut *$codec,
            a,
            b,
            c,
            d,
            #[inline(always)]
            |codec, a, b, c, d| codec.$method(a, b, c, d),
        )
    }};
    ($codec:ident.$method:ident($a:expr, $b:expr, $c:expr)) => {{
        let (isa, a, b, c) = ($codec.isa, $a, $b, $c);
        isa.call(
            &mut *$codec,
            a,
            b,
            c,
            (),
            #[inline(always)]
            |codec, a, b, c, ()| codec.$method(a, b, c),
        )
    }};
    ($codec:ident.$method:ident($a:expr, $b:expr)) => {{
        let (isa, a, b) = ($codec.isa, $a, $b);
        isa.call(
            &mut *$codec,
            a,
            b,
            (),
            (),
            #[inline(always)]
            |codec, a, b, (), ()| codec.$method(a, b),
        )
    }};
}
