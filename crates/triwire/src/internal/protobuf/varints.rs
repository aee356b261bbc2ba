//! Runs of varints, several at a time. No value waits for the one before it, and no branch depends on a length.

use crate::internal::mem::output::Output;
use crate::internal::mem::spare::Spare;
use crate::internal::mem::window::chunk;
use crate::internal::simd::{BLOCK, Isa, varint_value};

/// So many varints are read or written at a time.
pub const GROUP: usize = 8;

/// In the order of a shuffle, this gives a zero.
const ZERO: u8 = 0x80;

/// By the continuation bits of the byte before eight and of those eight, the order that gives each varint which
/// starts among them two bytes.
static SPREAD: [[u8; 16]; 512] = {
    let (mut orders, mut bits) = ([[ZERO; 16]; 512], 0);
    while bits < 512 {
        let (mut byte, mut value) = (0, 0);
        while byte < 8 {
            if bits >> byte & 1 == 0 {
                orders[bits][2 * value] = byte;
                orders[bits][2 * value + 1] = if bits >> (byte + 1) & 1 == 1 { byte + 1 } else { ZERO };
                value += 1;
            }
            byte += 1;
        }
        bits += 1;
    }
    orders
};

/// By the lengths of four varints that take four bytes each, the order that joins them. [`lengths`] gives the index.
static GATHER: [[u8; 16]; 256] = {
    let (mut orders, mut choice) = ([[ZERO; 16]; 256], 0);
    while choice < 256 {
        let (mut order, mut continues, mut byte, mut len) = ([ZERO; 16], 0, 0, 0);
        while byte < 16 {
            let last = choice >> (byte / 4 * 2) & 3;
            if byte % 4 <= last {
                (order[len], len) = (byte as u8, len + 1);
            }
            continues |= ((byte % 4 < last) as u32) << byte;
            byte += 1;
        }
        orders[lengths(continues) as usize % 256] = order;
        choice += 1;
    }
    orders
};

/// Packs the continuation bits of each four varints into the lower of two bytes. Each has 0, 1, 3 or 7.
#[inline(always)]
const fn lengths(continues: u32) -> u32 {
    let pairs = (continues ^ continues >> 2) & 0x3333_3333;
    pairs | pairs >> 6
}

/// A bit for each byte of `block` that ends a varint, among the first `left`, of which there is at least one.
#[inline(always)]
pub(crate) fn last_bytes<I: Isa>(isa: I, block: &[u8; BLOCK], left: usize) -> u32 {
    !isa.high_bits(isa.load(block)) & u32::MAX >> (BLOCK - left.clamp(1, BLOCK))
}

/// The varints of up to two bytes that start among the first eight of `bytes`. `bits` is the index into [`SPREAD`].
#[inline(always)]
fn spread<I: Isa, T: Copy>(isa: I, bytes: &[u8; 16], bits: usize, convert: &impl Fn(u64) -> T) -> [T; GROUP] {
    let values = isa.join_septets(isa.shuffle(*bytes, &SPREAD[bits % 512]));
    let mut group = [convert(0); GROUP];
    // Adapters of iterators are not always inlined, and this must become one vector instruction.
    for index in 0..GROUP {
        group[index] = convert(values[index].into());
    }
    group
}

/// The varints that the first `len` of `bytes` are, and their number, if those are one group and none has over two bytes.
#[inline(always)]
pub(crate) fn read_group<I: Isa, T: Copy>(
    isa: I,
    (bytes, len): (&[u8; BLOCK], usize),
    convert: impl Fn(u64) -> T,
) -> Option<([T; GROUP], usize)> {
    if !(1..=GROUP).contains(&len) {
        return None;
    }
    let continues = isa.high_bits(isa.load(bytes)) & !(u32::MAX << len);
    if (continues | 1 << len) & continues << 1 != 0 {
        return None;
    }
    Some((
        spread(isa, bytes.first_chunk()?, 2 * continues as usize, &convert),
        len - continues.count_ones() as usize,
    ))
}

/// Appends the varints that end in the first block of `bytes`, of which `left` count, and returns their length.
/// It takes none if any has over eight bytes. `values` needs room for [`GROUP`] from its last on.
#[inline(always)]
pub(crate) fn read_block<I: Isa, T: Copy>(
    isa: I,
    (bytes, left): (&[u8; BLOCK + GROUP], usize),
    values: &mut Spare<'_, T>,
    convert: impl Fn(u64) -> T,
) -> Option<usize> {
    let ends = last_bytes(isa, bytes.first_chunk()?, left);
    let within = u32::MAX >> core::num::NonZero::new(ends)?.leading_zeros();
    let (continues, mut starts) = (!ends & within, (ends << 1 | 1) & within);
    let pairs = continues & continues << 1;
    if I::SHUFFLES && pairs == 0 {
        let (mut at, mut bits) = (0, u64::from(continues) << 1);
        while starts != 0 {
            let group = spread(isa, chunk(bytes, (at % BLOCK as u32) & !7)?, bits as usize, &convert);
            values.put_first(group, (starts as u8).count_ones() as usize);
            (at, bits, starts) = (at + 8, bits >> 8, starts >> 8);
        }
    } else {
        let fours = pairs & pairs << 2;
        if fours & fours << 4 != 0 {
            return None;
        }
        while starts != 0 {
            let (mut words, mut group, count) = ([0; 4], [convert(0); 4], starts.count_ones() as usize);
            for word in &mut words {
                *word = u64::from_le_bytes(*chunk(bytes, starts.trailing_zeros() % BLOCK as u32)?);
                starts &= starts.wrapping_sub(1);
            }
            // With no branch in it, this loop works on all four in one vector register.
            for index in 0..4 {
                group[index] = convert(varint_value(words[index]));
            }
            values.put_first(group, count);
        }
    }
    Some(within.count_ones() as usize)
}

/// Appends the varints of values below 2^28. The first `again` of them are the last in `out`, and stay there once.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "adapters of iterators are not always inlined")]
pub(crate) fn write_group<I: Isa>(isa: I, out: &mut Output<'_>, values: [u32; GROUP], again: usize) {
    let spread = isa.split_septets(values);
    let continues = isa.high_bits(isa.load(&spread));
    out.truncate(out.len() - again - (continues & !(u32::MAX << (4 * again))).count_ones() as usize);
    let (halves, mut room) = (spread.as_chunks().0, out.room());
    for half in 0..2 {
        let shift = 16 * half;
        let joined = isa.shuffle(halves[half], &GATHER[(lengths(continues) >> shift) as usize % 256]);
        room = room.put_first(joined, 4 + (continues >> shift & 0x7777).count_ones() as usize);
    }
    room.done();
}
