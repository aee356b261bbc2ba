//! Encoders that write into a slice, and so never grow a `Vec`.

use anyhow::{Result, ensure};
use bench_harness::Contender;

/// More than any record needs. Only the part that is written to takes room in the cache.
const ROOM: usize = 1 << 22;

/// `write` gives the number of bytes that it wrote.
pub fn encoding<T: Clone + 'static>(
    library: &'static str,
    decode: impl Fn(&[u8]) -> Result<T> + 'static,
    mut write: impl FnMut(&T, &mut [u8]) -> Result<usize> + 'static,
) -> Contender {
    let prepare = move |input: &[u8]| {
        ensure!(input.len() <= ROOM, "a record may take at most {ROOM} bytes");
        decode(input)
    };
    let step = move |(buffer, written): &mut (Vec<u8>, usize), value: &T| {
        *written = write(value, buffer)?;
        Ok(())
    };
    Contender::prepared(library, prepare, (vec![0; ROOM], 0), step, |(buffer, written)| {
        Ok(buffer[..*written].to_vec())
    })
}
