//! The `hash` attribute of a `.fbs` field.

/// The hash is as wide as its field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    Fnv1,
    Fnv1a,
}

impl Hash {
    /// The hash of `text` up to its first NUL, in `size` bytes: 2, 4 or 8.
    pub fn of(self, text: &[u8], size: usize) -> u64 {
        // The 64-bit basis is flatc's own, not the standard one.
        let (basis, prime) =
            if size == 8 { (0xcbf2_9ce4_8422_2645, 0x100_0000_01b3) } else { (0x811c_9dc5, 0x100_0193) };
        let bytes = text.iter().take_while(|&&byte| byte != 0).map(|&byte| u64::from(byte));
        let hash = bytes.fold(basis, |hash: u64, byte| match self {
            Self::Fnv1 => hash.wrapping_mul(prime) ^ byte,
            Self::Fnv1a => (hash ^ byte).wrapping_mul(prime),
        });
        match size {
            8 => hash,
            4 => hash & 0xffff_ffff,
            _ => (hash >> 16 ^ hash) & 0xffff,
        }
    }
}
