//! UTF-8 validation in vector registers, by the lookup method of Keiser and Lemire.
//!
//! Every error shows in a pair of neighbouring bytes. Three tables, indexed by the first byte's two
//! halves and by the second byte's upper half, each give the errors that the half is consistent
//! with; an error is real where all three agree.

use super::{BLOCK, Isa};
use crate::internal::mem::window::Window;

/// What the method needs of an instruction set. Each operation but the last two treats every byte alone.
pub trait Lanes: Isa {
    fn splat(self, byte: u8) -> Self::Block;

    fn and(self, a: Self::Block, b: Self::Block) -> Self::Block;

    fn or(self, a: Self::Block, b: Self::Block) -> Self::Block;

    fn xor(self, a: Self::Block, b: Self::Block) -> Self::Block;

    fn saturating_sub(self, a: Self::Block, b: Self::Block) -> Self::Block;

    /// All ones where `a` is greater, for bytes below 128.
    fn greater(self, a: Self::Block, b: Self::Block) -> Self::Block;

    fn upper_halves(self, block: Self::Block) -> Self::Block;

    /// The entries at `indices`, which are below 16, of a `table` that holds the same 16 twice.
    fn look_up(self, table: &[u8; BLOCK], indices: Self::Block) -> Self::Block;

    /// The bytes that lie one, two and three places before those of `block`, which follows `previous`.
    fn earlier(self, previous: Self::Block, block: Self::Block) -> [Self::Block; 3];

    fn is_zero(self, block: Self::Block) -> bool;
}

/// Each kind of error, as the half bytes that make it: the upper and lower half of the first byte, and the upper half
/// of the second. Each is a set of values, as 16 bits.
const ERRORS: [[u16; 3]; 8] = {
    const fn halves(first: u32, last: u32) -> u16 {
        ((2 << last) - (1 << first)) as u16
    }
    const ANY: u16 = halves(0, 15);
    const ASCII: u16 = halves(0, 7);
    const TAIL: u16 = halves(8, 11);
    const LEAD: u16 = halves(12, 15);
    [
        [LEAD, ANY, ASCII | LEAD],                        // a lead without its tail
        [ASCII, ANY, TAIL],                               // a tail without a lead
        [halves(12, 12), halves(0, 1), TAIL],             // overlong, in two bytes
        [halves(14, 14), halves(0, 0), halves(8, 9)],     // overlong, in three
        [halves(14, 14), halves(13, 13), halves(10, 11)], // a surrogate
        [halves(15, 15), halves(4, 15), halves(9, 11)],   // above U+10FFFF
        [halves(15, 15), halves(0, 0) | halves(5, 15), halves(8, 8)], // overlong in four, or above
        [TAIL, ANY, TAIL],                                // two tails: right only in a long character
    ]
};

const fn table(half: usize) -> [u8; BLOCK] {
    let mut table = [0; BLOCK];
    let mut at = 0;
    while at < BLOCK * 8 {
        let (entry, error) = (at / 8, at % 8);
        table[entry] |= ((ERRORS[error][half] >> (entry % 16) & 1) as u8) << error;
        at += 1;
    }
    table
}

/// Returns a block that is not all zeros if `block`, coming after `previous`, holds an error.
#[inline(always)]
fn errors<I: Lanes>(isa: I, previous: I::Block, block: I::Block) -> I::Block {
    let [back_one, back_two, back_three] = isa.earlier(previous, block);
    let first = isa.and(
        isa.look_up(&const { table(0) }, isa.upper_halves(back_one)),
        isa.look_up(&const { table(1) }, isa.and(back_one, isa.splat(0x0f))),
    );
    let in_pairs = isa.and(first, isa.look_up(&const { table(2) }, isa.upper_halves(block)));
    // A continuation byte may follow another only as the third or fourth byte of a character, and there it must.
    let third = isa.saturating_sub(back_two, isa.splat(0x60));
    let fourth = isa.saturating_sub(back_three, isa.splat(0x70));
    isa.xor(in_pairs, isa.and(isa.or(third, fourth), isa.splat(0x80)))
}

/// Each byte holds its own position.
pub const POSITIONS: [u8; BLOCK] = {
    let (mut positions, mut at) = ([0; BLOCK], 0);
    while at < BLOCK {
        (positions[at], at) = (at as u8, at + 1);
    }
    positions
};

/// The first `len` bytes, fewer than a block. The zeros after them expose a character that is cut short.
#[inline(always)]
fn prefix<I: Lanes>(isa: I, block: I::Block, len: usize) -> I::Block {
    isa.and(block, isa.greater(isa.splat(len as u8), isa.load(&POSITIONS)))
}

#[inline(always)]
pub fn is_valid_prefix<I: Lanes>(isa: I, block: I::Block, len: usize) -> bool {
    isa.is_zero(errors(isa, isa.splat(0), prefix(isa, block, len)))
}

#[inline(always)]
pub fn is_valid<I: Lanes>(isa: I, text: Window<'_>) -> bool {
    let (blocks, rest) = text.bytes().as_chunks::<BLOCK>();
    let last = prefix(isa, text.skip(text.len() - rest.len()).head(isa), rest.len());
    // One pass without branches settles long text that is plain ASCII.
    if blocks.len() > 2
        && isa.high_bits(blocks.iter().fold(last, |all, block| isa.or(all, isa.load(block)))) == 0
    {
        return true;
    }
    let (mut previous, mut found) = (isa.splat(0), isa.splat(0));
    for block in blocks {
        found = isa.or(found, errors(isa, previous, isa.load(block)));
        previous = isa.load(block);
    }
    isa.is_zero(isa.or(found, errors(isa, previous, last)))
}
