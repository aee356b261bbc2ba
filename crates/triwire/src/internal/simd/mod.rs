//! The kernels that differ by instruction set, behind one trait.
//!
//! A codec is generic over [`Isa`] and is entered through [`dispatch!`](crate::dispatch), so the
//! choice is made once a message. A value of an `Isa` type proves that the processor has those
//! instructions, which is what makes its methods safe.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
mod arch;
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[path = "fixed.rs"]
mod arch;
mod portable;
#[allow(dead_code, reason = "some targets have no instruction set that can run it")]
mod utf8;

pub use arch::*;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
pub use portable::Portable;
pub(crate) use portable::{pad, varint_value};

use crate::internal::mem::window::Window;

/// The bytes that a kernel looks at in one step. Bit `n` of a mask stands for byte `n`.
pub const BLOCK: usize = 32;

pub(crate) const POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < 20 {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// An instruction set. Each provided method is the plain twin of the tuned ones.
///
/// # Safety
/// The loads, `high_bits` and the tests for UTF-8 must be right, since text that passes them becomes a `str`.
pub unsafe trait Isa: Copy {
    /// [`BLOCK`] bytes in registers.
    type Block: Copy;

    /// Whether the code for each field of a generated type is inlined, which makes all that the schema says of the
    /// field constant. It is false for SSE2, which few processors still need, so that this copy of the code stays
    /// small.
    const INLINES: bool = true;

    /// Whether [`Isa::shuffle`] is one instruction.
    const SHUFFLES: bool = false;

    /// Whether the kernels for Base64 and hex are faster than the libraries.
    const SPELLS: bool = false;

    /// Runs `body` as a function of its own that is compiled for this instruction set.
    ///
    /// `body` and all that it calls should be `#[inline(always)]`. Its inputs come as arguments,
    /// not captures, so that they stay in registers and a `&mut` is known to have no alias.
    #[inline]
    fn call<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        body(state, a, b, c, d)
    }

    /// As [`Isa::call`], for a body that is never worth inlining.
    #[inline(never)]
    fn call_apart<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        body(state, a, b, c, d)
    }

    /// As [`Isa::call`], for a body that may be inlined even without [`Isa::INLINES`]. It has no `inline` attribute, so
    /// it is compiled once, in the same codegen unit as the bodies of [`Isa::call_apart`].
    fn call_inline<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        body(state, a, b, c, d)
    }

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

    /// Runs the code for one field of a generated type. The code is inlined, so that all that the schema says of the
    /// field is constant. It is a call where size matters more: in a build without optimisation, and without
    /// [`Isa::INLINES`].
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

    /// A mask of the bytes that are no decimal digits.
    #[inline(always)]
    fn non_digits(self, block: Self::Block) -> u32 {
        portable::non_digits(&self.to_bytes(block))
    }

    /// Whether the first `len` bytes, fewer than [`BLOCK`], are valid UTF-8.
    #[inline(always)]
    fn is_short_utf8(self, block: Self::Block, len: usize) -> bool {
        self.is_utf8(self.to_bytes(block)[..len].into())
    }

    #[inline(always)]
    fn is_utf8(self, text: Window<'_>) -> bool {
        core::str::from_utf8(text.bytes()).is_ok()
    }

    /// The varint that `bytes` start with, and its length, unless it is longer than they are. No branch
    /// depends on the length, which data makes hard to predict.
    #[inline(always)]
    fn leading_varint(self, bytes: &[u8; 8]) -> Option<(u64, u32)> {
        portable::leading_varint(bytes)
    }

    /// The bytes at the positions in `order`. A position of 128 or more gives a zero, and no other is over 15.
    #[inline(always)]
    fn shuffle(self, bytes: [u8; 16], order: &[u8; 16]) -> [u8; 16] {
        order.map(|at| bytes.get(usize::from(at)).copied().unwrap_or(0))
    }

    /// Starts with the 24 bytes that the first `digits` of `text` spell in standard Base64, as if all the others were
    /// `A`. The flag is false if one of them is no digit.
    #[inline(always)]
    fn decode_base64(self, text: Self::Block, digits: usize) -> (Self::Block, bool) {
        let (mut text, mut bytes) = (self.to_bytes(text), [0; BLOCK]);
        text[digits..].fill(b'A');
        let is_valid = STANDARD_NO_PAD.decode_slice(text, &mut bytes).is_ok();
        (self.load(&bytes), is_valid)
    }

    /// The first 24 bytes in standard Base64.
    #[inline(always)]
    fn encode_base64(self, bytes: Self::Block) -> [u8; BLOCK] {
        let mut text = [0; BLOCK];
        STANDARD_NO_PAD
            .encode_slice(&self.to_bytes(bytes)[..24], &mut text)
            .expect("three bytes take four digits");
        text
    }

    /// Starts with the 16 bytes that `text` spells in hex of either case. The flag says whether it does.
    #[inline(always)]
    fn decode_hex(self, text: Self::Block) -> (Self::Block, bool) {
        let (digits, mut bytes) =
            (self.to_bytes(text).map(|digit| char::from(digit).to_digit(16)), [0; BLOCK]);
        for (at, digit) in digits.iter().enumerate() {
            bytes[at / 2] = bytes[at / 2] << 4 | digit.unwrap_or(0) as u8;
        }
        (self.load(&bytes), !digits.contains(&None))
    }

    /// The first 16 bytes in hex.
    #[inline(always)]
    fn encode_hex(self, bytes: Self::Block) -> [u8; BLOCK] {
        let bytes = self.to_bytes(bytes);
        core::array::from_fn(|at| b"0123456789abcdef"[usize::from(bytes[at / 2] >> (4 - at % 2 * 4) & 15)])
    }

    /// The CRC-32C of `bytes`, if there is an instruction for it.
    #[inline(always)]
    fn crc32c(self, _bytes: &[u8]) -> Option<u32> {
        None
    }

    /// The values of eight varints of two bytes, whatever their continuation bits say.
    #[inline(always)]
    fn join_septets(self, bytes: [u8; 16]) -> [u16; 8] {
        core::array::from_fn(|at| u16::from(bytes[2 * at] & 0x7f) | u16::from(bytes[2 * at + 1] & 0x7f) << 7)
    }

    /// Each of eight values below 2^28 as a varint, in four bytes that end in zeros.
    #[inline(always)]
    fn split_septets(self, values: [u32; 8]) -> [u8; BLOCK] {
        core::array::from_fn(|at| {
            let rest = values[at / 4] >> (7 * (at % 4));
            rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7
        })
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

    /// The values of two runs of digits, given with their lengths as [`Isa::parse_digits`] counts them. The
    /// second may be said to be empty.
    #[inline(always)]
    fn parse_two(self, [first, second]: [(&[u8; 16], u32); 2]) -> [u64; 2] {
        [self.parse_digits(first.0).0, if second.1 == 0 { 0 } else { self.parse_digits(second.0).0 }]
    }

    /// The 16 digits of a value below 10^16, and a mask of those that are not zero.
    #[inline(always)]
    fn print_digits(self, value: u64) -> ([u8; 16], u32) {
        portable::print_digits(value)
    }

    /// As [`Isa::print_digits`], for two values.
    #[inline(always)]
    fn print_digits_twice(self, [first, second]: [u64; 2]) -> [([u8; 16], u32); 2] {
        [self.print_digits(first), self.print_digits(second)]
    }
}

/// Calls a method as a function of its own, compiled for the instruction set in its receiver's `isa`
/// field. Codecs recurse this way, since a recursive method cannot be inlined.
///
/// `call!(isa => value.method(..))` names the instruction set, and passes it as the first argument.
/// `call!(isa => apart function(..))` is never inlined, and `call!(isa => inline function(..))` always may be.
#[doc(hidden)]
#[macro_export]
macro_rules! call {
    ($isa:ident => apart $($function:ident)::+ $(::<$($types:tt),*>)? ($($argument:expr),*)) => {
        $crate::call!(@call_apart $isa, $($function)::+ $(::<$($types),*>)?, $($argument),*)
    };
    ($isa:ident => inline $($function:ident)::+ ($($argument:expr),*)) => {
        $crate::call!(@call_inline $isa, $($function)::+, $($argument),*)
    };
    ($isa:ident => $($function:ident)::+ $(::<$($types:tt),*>)? ($($argument:expr),*)) => {
        $crate::call!(@call $isa, $($function)::+ $(::<$($types),*>)?, $($argument),*)
    };
    (@$how:ident $isa:ident, $function:expr, $a:expr, $b:expr) => {
        $crate::internal::simd::Isa::$how($isa, $a, $b, (), (), $isa, #[inline(always)] |a, b, (), (), isa| $function(isa, a, b))
    };
    (@$how:ident $isa:ident, $function:expr, $a:expr, $b:expr, $c:expr) => {
        $crate::internal::simd::Isa::$how($isa, $a, $b, $c, (), $isa, #[inline(always)] |a, b, c, (), isa| $function(isa, a, b, c))
    };
    (@$how:ident $isa:ident, $function:expr, $a:expr, $b:expr, $c:expr, $d:expr) => {
        $crate::internal::simd::Isa::$how($isa, $a, $b, $c, $d, $isa, #[inline(always)] |a, b, c, d, isa| $function(isa, a, b, c, d))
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

/// Prefetches the `size` bytes that lie `PAGES` pages after `start`. That is where the list continues, or where the
/// lists lie that were allocated after it. The processor cannot predict this, because a writer jumps among the lists.
#[inline(always)]
pub(crate) fn prefetch_pages_after<const PAGES: usize, T>(start: *const T, size: usize) {
    for line in 0..size.div_ceil(64).min(16) {
        arch::prefetch(start.cast::<u8>().wrapping_add(4096 * PAGES + 64 * line));
    }
}

/// Prefetches the start of `bytes`, which are about to be read in an order that the processor cannot predict.
#[inline(always)]
pub(crate) fn prefetch_start(bytes: &[u8]) {
    for lines in bytes[..bytes.len().min(16 << 10)].chunks_exact(256) {
        (0..4).for_each(|line| arch::prefetch(&raw const lines[64 * line]));
    }
}

/// Returns `position`, hidden from the optimiser. In a loop, the optimiser would otherwise keep each term of the sum in
/// a register, and add them up again for each use.
#[inline(always)]
pub(crate) fn settled(mut position: usize) -> usize {
    // Miri runs no assembly.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: it is no instruction at all.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) position, options(pure, nomem, nostack, preserves_flags));
    }
    core::mem::take(&mut position)
}
