//! Changes a file that no rename can replace, such as one that is bind-mounted into a container.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{check_close, folder_of};

/// Copies `content` over `target`. If that fails, it puts back what was there.
pub fn overwrite(target: &Path, content: &mut File) -> io::Result<()> {
    if !target.exists() {
        return fill(&mut File::create_new(target)?, content).inspect_err(|_| drop(fs::remove_file(target)));
    }
    let mut file = File::options().read(true).write(true).open(target)?;
    let mut backup = NamedTempFile::new_in(folder_of(target)).or_else(|_| NamedTempFile::new())?;
    io::copy(&mut file, backup.as_file_mut())?;
    backup.as_file().sync_all()?;
    let Err(error) = fill(&mut file, content) else { return Ok(()) };
    if fill(&mut file, backup.as_file_mut()).is_ok() {
        return Err(error);
    }
    let (_, kept) = backup.keep()?;
    Err(io::Error::other(format!("{error}; it may be damaged, and its old content is in {}", kept.display())))
}

/// The file is cut last, so that on a full disk the old content still has its room.
fn fill(file: &mut File, content: &mut File) -> io::Result<()> {
    file.rewind()?;
    content.rewind()?;
    let len = io::copy(content, file)?;
    file.set_len(len)?;
    file.sync_all()?;
    check_close(file)
}
