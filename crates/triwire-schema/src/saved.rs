//! Schema files as people save them: compressed, in UTF-16, or with other line ends.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The name that a file has when it is not compressed.
pub fn plain_name(path: &Path) -> PathBuf {
    if has_extension(path, &["gz", "gzip", "zst", "zstd"]) { path.with_extension("") } else { path.into() }
}

/// What `file` holds, up to `most` bytes. No schema, as text or binary, starts like compressed data.
pub fn decompressed(file: Vec<u8>, most: u64) -> io::Result<Vec<u8>> {
    let is_gzip = match file[..] {
        [0x1f, 0x8b, 0x08, ..] => true,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => false,
        _ => return Ok(file),
    };
    // Compiling takes tens of times the size of the text, so a small file must not give much of it.
    let (limit, mut text) = (64 * file.len() as u64 + (8 << 20), Vec::new());
    decoder(&file, is_gzip)?.take(most.min(limit + 1)).read_to_end(&mut text)?;
    if text.len() as u64 > limit {
        return Err(io::Error::other(
            "it decompresses past the limit of 64 times its size + 8 MiB: if you trust it, decompress it first",
        ));
    }
    Ok(text)
}

#[cfg(feature = "compression")]
fn decoder(file: &[u8], is_gzip: bool) -> io::Result<Box<dyn Read + '_>> {
    Ok(match is_gzip {
        true => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        false => Box::new(zstd::Decoder::with_buffer(file)?),
    })
}

#[cfg(not(feature = "compression"))]
fn decoder(_: &[u8], is_gzip: bool) -> io::Result<Box<dyn Read>> {
    let method = if is_gzip { "gzip" } else { "zstd" };
    Err(io::Error::other(format!(
        "it is compressed with {method}: decompress it, or turn on the Cargo feature `compression`"
    )))
}

/// Text without a byte order mark, or a binary schema as it is. `None` for UTF-16 that is not valid.
pub fn cleaned(path: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let is_text = has_extension(&plain_name(path), &["proto", "fbs"]);
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, 1..=255, 0, ..] if is_text => from_utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, 0, 1..=255, ..] if is_text => from_utf16(bytes, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest.to_vec(),
    };
    if is_text && !text.contains(&b'\n') {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Some(text)
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<Vec<u8>> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok().map(Vec::from)
}

fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|extension| any.iter().any(|one| extension.eq_ignore_ascii_case(one)))
}
