//! The few bytes that some programs put before a message to mark it as theirs, such as Kubernetes' `k8s\0`.
//!
//! Protobuf is often valid from the middle on, so bytes count as a mark only if they do not look like damaged data.

use super::anatomy::is_text;

const LONGEST: usize = 12;
/// Fewer bytes are too often a message by chance.
const FEWEST_AFTER: usize = 6;

/// The lengths that a mark at the start of `bytes` may have, the likeliest first.
pub fn lengths(bytes: &[u8]) -> Vec<usize> {
    // A first byte that no text has keeps a file from being taken for one, as in PNG.
    let start = usize::from(matches!(bytes, [0 | 0x7f.., ..]));
    let word = bytes.iter().skip(start).take(LONGEST).take_while(|byte| (b' '..=b'~').contains(byte));
    let end = start + word.count();
    let is_word = match bytes.get(start..end).unwrap_or_default() {
        [first, second] => first.is_ascii_uppercase() && second.is_ascii_uppercase(),
        [first, second, third, ..] => [first, second, third].into_iter().all(u8::is_ascii_alphanumeric),
        _ => false,
    };
    let mut lengths: Vec<_> = match bytes {
        // The first bytes of the message may be letters too, and a version may follow the word.
        _ if is_word && end < LONGEST && !is_text(bytes) => {
            ((end - 2).max(start + 2)..=LONGEST.min(end + 4)).collect()
        }
        // No likely tag is so long. Such a mark is `ca fe ba be`.
        _ if bytes.iter().take(4).all(|byte| !byte.is_ascii()) && !is_text(bytes) => vec![4],
        _ => Vec::new(),
    };
    let fewest_after = |len: usize| if is_evident(&bytes[..len]) { 1 } else { FEWEST_AFTER };
    lengths.retain(|&len| len < bytes.len() && bytes.len() - len >= fewest_after(len));
    lengths.sort_by_key(|&len| (len < end, len != 4, len.abs_diff(end)));
    lengths
}

/// Whether it is so plainly a mark that the data after it may even be damaged.
pub fn is_evident(mark: &[u8]) -> bool {
    matches!(mark, [word @ .., 0] if word.len() == 3 && word.iter().all(u8::is_ascii_alphanumeric))
}
