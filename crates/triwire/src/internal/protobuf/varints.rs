//! Runs of varints, several at a time. No value waits for the one before it, and no branch depends on a length.

use crate::internal::mem::output::Output;
use crate::internal::mem::spare::Spare;
use crate::internal::mem::window::chunk;
use crate::internal::simd::{BLOCK, Isa, varint_value};

/// This many varints are read or written at a time.
pub const GROUP: usize = 8;

/// In a shuffle's order, this index gives a zero byte.
const ZERO: u8 = 0x80;

/// The shuffles that give two bytes to each varint which starts among eight bytes.
///
/// A shuffle is chosen by nine continuation bits: that of the byte before the eight, and theirs. No varint here has
/// over two bytes, so no two neighbouring bits are set, and only 89 of the 512 patterns need a shuffle.
struct Spread {
    choices: [u8; 512],
    orders: [[u8; 16]; 128],
}

static SPREAD: Spread = {
    let mut spread = Spread { choices: [0; 512], orders: [[ZERO; 16]; 128] };
    let (mut bits, mut count) = (0, 0);
    while bits < 512 {
        if bits & bits << 1 == 0 {
            let (mut byte, mut value, order) = (0, 0, &mut spread.orders[count]);
            while byte < 8 {
                if bits >> byte & 1 == 0 {
                    order[2 * value] = byte;
                    order[2 * value + 1] = if bits >> (byte + 1) & 1 == 1 { byte + 1 } else { ZERO };
                    value += 1;
                }
                byte += 1;
            }
            spread.choices[bits] = count as u8;
            count += 1;
        }
        bits += 1;
    }
    spread
};

/// The shuffles that join four varints, each of which lies in four bytes of its own. [`lengths`] gives the index.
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

/// Packs the continuation bits of four varints into one byte, for each half of `continues`. A varint's bits are 0, 1, 3
/// or 7.
#[inline(always)]
const fn lengths(continues: u32) -> u32 {
    let pairs = (continues ^ continues >> 2) & 0x3333_3333;
    pairs | pairs >> 6
}

/// Returns a mask of the bytes that end a varint, among the first `left` bytes of `block`. `left` must not be zero.
#[inline(always)]
pub(crate) fn last_bytes<I: Isa>(isa: I, block: &[u8; BLOCK], left: usize) -> u32 {
    !isa.high_bits(isa.load(block)) & u32::MAX >> (BLOCK - left.clamp(1, BLOCK))
}

/// Decodes the varints of up to two bytes that start among the first eight of `bytes`. `bits` are their continuation
/// bits, as [`Spread`] describes.
#[inline(always)]
fn spread<I: Isa, T: Copy>(isa: I, bytes: &[u8; 16], bits: usize, convert: &impl Fn(u64) -> T) -> [T; GROUP] {
    let order = &SPREAD.orders[usize::from(SPREAD.choices[bits % 512]) % 128];
    let values = isa.join_septets(isa.shuffle(*bytes, order));
    let mut group = [convert(0); GROUP];
    // Adapters of iterators are not always inlined, and this must become one vector instruction.
    for index in 0..GROUP {
        group[index] = convert(values[index].into());
    }
    group
}

/// Decodes the first `len` of `bytes`, and returns the values and their count. Gives `None` if there are over eight
/// bytes, or if a varint has over two.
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

/// Appends the varints that end in the first block of `bytes`, of which only the first `left` are input, and returns
/// how many bytes they took. It appends none if one has over eight bytes. `values` needs room for [`GROUP`] values,
/// counted from the last one.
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

/// Appends the varints of eight values below 2^28. The first `again` values were already written at the end of `out`,
/// and are overwritten.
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
