//! Input that is held in memory as it is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use triwire_dynamic::Limits;

use super::Reader;
use crate::escape::printable;
use crate::failure::{Failure, Result};

/// All of a file or of standard input, unless that is over the size limit.
pub fn read_whole(path: Option<&Path>, limits: &Limits) -> Result<Vec<u8>> {
    const CHUNK: u64 = 1 << 20;
    let name = path.map_or("standard input".into(), |path| printable(&path.to_string_lossy()));
    let fail = |error| Failure::reading(&name, error);
    let mut input: Reader = match path {
        Some(path) => Box::new(File::open(path).map_err(fail)?),
        None => Box::new(io::stdin()),
    };
    let mut bytes = Vec::new();
    while input.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(fail)? > 0 {
        limits.check_size(bytes.len())?;
    }
    Ok(bytes)
}
