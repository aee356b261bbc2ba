//! Files as people have them: compressed, behind links, or not files at all.

pub mod compression;
mod output;
mod overwrite;
mod peek;
mod protected;
mod replacement;
#[cfg(unix)]
mod signals;
mod taps;
mod whole;

use std::path::Path;

pub use compression::Compression;
pub use output::{Output, create_folder, print};
pub use peek::Peek;
pub use protected::{protect, protect_schema, spare_foreign, spare_inputs};
pub use replacement::abandon_files;
#[cfg(unix)]
pub use signals::survive_size_limit;
pub use taps::{Start, counted};
pub use whole::read_whole;

pub type Reader = Box<dyn std::io::Read + Send>;

/// `None` stands for standard input or output, and so does `-`.
pub fn file_path(argument: Option<&Path>) -> Option<&Path> {
    argument.filter(|path| *path != Path::new("-"))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Some file systems tell of a failed write only when a descriptor is closed, and dropping a file ignores that.
#[cfg(unix)]
fn check_close(file: &impl std::os::fd::AsFd) -> std::io::Result<()> {
    Ok(nix::unistd::close(file.as_fd().try_clone_to_owned()?)?)
}

#[cfg(not(unix))]
fn check_close<T>(_: &T) -> std::io::Result<()> {
    Ok(())
}
