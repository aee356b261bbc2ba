//! The files that no output may replace: the inputs of the run, and what another program has written.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use triwire::internal::compression::USUAL_WINDOW_LOG;
use triwire_schema::model::Model;

use super::Compression;
use crate::failure::{Failure, Result};

/// The name of each input, by its [`identity`].
static INPUTS: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());

fn inputs() -> MutexGuard<'static, BTreeMap<u64, String>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, no output replaces this file, or for `None` the one that standard input comes from.
pub fn protect(input: Option<&Path>) {
    let name = input.map_or("standard input".into(), |path| path.display().to_string());
    inputs().extend(identity(input).map(|identity| (identity, name)));
}

/// Protects a schema, and all that it imports.
pub fn protect_schema(files: &[impl AsRef<Path>], model: &Model) {
    let sources = model.files.iter().map(|file| Path::new(model.sources.path(file.source)));
    files.iter().map(AsRef::as_ref).chain(sources).for_each(|path| protect(Some(path)));
}

/// It is the same by whichever path or link a file is reached. A handle itself would keep the file open.
fn identity(file: Option<&Path>) -> Option<u64> {
    let handle = match file {
        // To open a pipe would wait for its other end.
        Some(path) => path.is_file().then(|| Handle::from_path(path))?,
        None => Handle::stdin(),
    };
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(handle.ok()?))
}

/// Refuses a file that is protected.
pub fn spare_inputs(target: &Path) -> Result<()> {
    let Some(input) = identity(Some(target)).and_then(|identity| inputs().get(&identity).cloned()) else {
        return Ok(());
    };
    let target = target.display().to_string();
    let alias = if input == target { String::new() } else { format!(", as {input}") };
    Err(Failure::new(format_args!("cannot write {target}: it is an input of this command{alias}"))
        .hint("choose another name for the output"))
}

/// Refuses an input, and a file with content that `is_own` does not take for the work of `writer`.
pub fn spare_foreign(target: &Path, writer: &str, is_own: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    spare_inputs(target)?;
    // A descriptor is appended to, and a device or a pipe has no content to lose.
    if !target.is_file() || super::output::is_appended(target) {
        return Ok(());
    }
    let content = start_of(target).map_err(|error| Failure::reading(target.display(), error))?;
    if content.is_empty() || is_own(&content) {
        return Ok(());
    }
    let cause =
        format!("cannot write {}: it exists, and is not a file that {writer} wrote", target.display());
    Err(Failure::new(cause).hint("choose another place for the output, or delete the file if it may go"))
}

/// As much as a schema may hold, decompressed if it is compressed.
fn start_of(path: &Path) -> std::io::Result<Vec<u8>> {
    const MOST: u64 = 64 << 20;
    let (mut stored, mut plain) = (Vec::new(), Vec::new());
    File::open(path)?.take(MOST).read_to_end(&mut stored)?;
    let is_decompressed = match Compression::of(&stored) {
        Compression::None => false,
        method => method.decoder(&stored[..], USUAL_WINDOW_LOG)?.take(MOST).read_to_end(&mut plain).is_ok(),
    };
    Ok(if is_decompressed && !plain.is_empty() { plain } else { stored })
}
