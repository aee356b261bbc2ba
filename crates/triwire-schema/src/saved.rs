//! Files as people save them: compressed, in UTF-16, or with other line ends.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use triwire::internal::compression::{Compression, Packing, USUAL_WINDOW_LOG};

/// Gives UTF-8 for text that has the byte order mark of UTF-16, and passes all else on. It drops the mark.
pub fn to_utf8<R: Read>(input: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The cause to name if text that starts like this could not be read. Every format starts with ASCII, of which
/// each second byte is zero in UTF-16.
pub fn missing_mark(text: &[u8]) -> Option<&'static str> {
    matches!(text, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..])
        .then_some("it looks like UTF-16 without a byte order mark: save it with one, or as UTF-8")
}

/// The name that a file has when it is not compressed.
pub fn plain_name(path: &Path) -> PathBuf {
    match Compression::by_extension(path) {
        Compression::None => path.into(),
        _ => path.with_extension(""),
    }
}

/// What a schema's `file` holds, up to `most` bytes. No schema, as text or binary, starts like compressed data.
pub(crate) fn decompressed(file: Vec<u8>, most: u64) -> io::Result<Vec<u8>> {
    Packing::refuse(&file)?;
    let method = Compression::of(&file);
    if method == Compression::None {
        return Ok(file);
    }
    // Compiling takes tens of times the size of the text, so a small file must not give much of it.
    let (limit, mut text) = (64 * file.len() as u64 + (8 << 20), Vec::new());
    method.decoder(&file[..], USUAL_WINDOW_LOG)?.take(most.min(limit + 1)).read_to_end(&mut text)?;
    if text.len() as u64 > limit {
        return Err(io::Error::other(
            "it decompresses past the limit of 64 times its size + 8 MiB: if you trust it, decompress it first",
        ));
    }
    Ok(text)
}

/// A schema's text in UTF-8 with line feeds, or a binary schema as it is.
pub(crate) fn cleaned(path: &Path, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(bytes.len());
    to_utf8(bytes).read_to_end(&mut text)?;
    if has_extension(&plain_name(path), &["proto", "fbs"]) {
        if let Some(cause) = missing_mark(&text) {
            return Err(io::Error::other(cause));
        }
        if !text.contains(&b'\n') {
            text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }
    Ok(text)
}

fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|extension| any.iter().any(|one| extension.eq_ignore_ascii_case(one)))
}
