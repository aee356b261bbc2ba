//! The compressed files and archives that are recognised only so that an error can name them.

use std::io;

/// A kind of file that another program must unpack.
pub struct Packing {
    /// Its first bytes, in which `?` stands for any.
    mark: &'static [u8],
    /// The name of the method.
    pub name: &'static str,
    /// The words for such a file.
    pub description: &'static str,
    /// What writes its content to standard output.
    command: &'static str,
}

const fn packing(mark: &'static [u8], [name, description, command]: [&'static str; 3]) -> Packing {
    Packing { mark, name, description, command }
}

const BZIP2: [&str; 3] = ["bzip2", "bzip2 data", "bzip2 -dc"];
const LZ4: [&str; 3] = ["lz4", "lz4 data", "lz4 -dc"];
const ZIP: [&str; 3] = ["zip", "a zip archive", "unzip -p"];

/// Where a method has two marks, the second is that of an empty file or of an older format.
static ALL: [Packing; 10] = [
    packing(b"\xfd7zXZ\0", ["xz", "xz data", "xz -dc"]),
    packing(b"BZh?1AY&SY", BZIP2),
    packing(b"BZh?\x17rE8P\x90", BZIP2),
    packing(b"\x04\x22\x4d\x18", LZ4),
    packing(b"\x02\x21\x4c\x18", LZ4),
    packing(b"PK\x03\x04", ZIP),
    packing(b"PK\x05\x06", ZIP),
    packing(b"\xff\x06\0\0sNaPpY", ["snappy", "snappy frames", "snzip -dc"]),
    packing(b"\x82SNAPPY\0", ["snappy", "snappy data from Java", "snzip -dc -t snappy-java"]),
    packing(b"7z\xbc\xaf\x27\x1c", ["7z", "a 7z archive", "7z x -so"]),
];

impl Packing {
    /// Asks for no more bytes than it needs to tell, since they may come from a live pipe.
    pub fn by_first_bytes(mut byte: impl FnMut(usize) -> Option<u8>) -> Option<&'static Self> {
        ALL.iter().find(|packing| {
            packing
                .mark
                .iter()
                .enumerate()
                .all(|(at, &expected)| expected == b'?' || byte(at) == Some(expected))
        })
    }

    /// The one that `bytes` start with.
    pub fn of(bytes: &[u8]) -> Option<&'static Self> {
        Self::by_first_bytes(|at| bytes.get(at).copied())
    }

    /// Fails if `bytes` start with one.
    pub fn refuse(bytes: &[u8]) -> io::Result<()> {
        Self::of(bytes).map_or(Ok(()), |packing| Err(io::Error::other(packing.cause())))
    }

    /// Why such a file cannot be read, and what to do.
    pub fn cause(&self) -> std::string::String {
        let Self { description, command, .. } = self;
        std::format!("it is {description}, which triwire does not unpack: do that first, with `{command}`")
    }
}
