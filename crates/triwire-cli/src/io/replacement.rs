//! New content that takes the place of a file's old content as a whole, or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::overwrite::overwrite;
use super::{check_close, folder_of};

/// The files that wait to be renamed, by their targets. To drop one is to discard it.
type Pending = BTreeMap<PathBuf, AtomicWriteFile>;

/// They are kept here for the ways to end that do not unwind: a signal, and a lack of memory.
static PENDING: Mutex<Pending> = Mutex::new(BTreeMap::new());

/// It is held while a target changes, so a signal waits for that.
pub fn pending() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a thread that cannot wait, as it may be the one that holds the lock.
pub fn abandon_files() {
    if let Ok(mut pending) = PENDING.try_lock() {
        pending.clear();
    }
}

pub struct Replacement {
    target: PathBuf,
    file: File,
}

impl Replacement {
    /// The new file gets the permissions and, if it may, the owner of the `existing` one.
    pub fn new(target: PathBuf, existing: Option<&Metadata>) -> io::Result<Self> {
        let mut pending = pending();
        let file = match open(&target, existing) {
            Ok(atomic) => {
                let file = atomic.try_clone()?;
                pending.insert(target.clone(), atomic);
                file
            }
            Err(error) if forbids_rename(&error) && existing.is_some() => tempfile::tempfile()?,
            Err(error) if forbids_rename(&error) => {
                tempfile::tempfile_in(folder_of(&target)).map_err(|_| error)?
            }
            Err(error) => return Err(error),
        };
        Ok(Self { target, file })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        check_close(&self.file)?;
        let mut pending = pending();
        match pending.remove(&self.target).map(AtomicWriteFile::commit) {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) => {
                let _ = self.remove_hidden_name();
                if !forbids_rename(&error) {
                    return Err(error);
                }
            }
            None => {}
        }
        #[cfg(unix)]
        super::signals::watch();
        overwrite(&self.target, &mut self.file)
    }

    /// When a rename fails, the library leaves its file behind, under a name that it does not tell.
    fn remove_hidden_name(&self) -> io::Result<()> {
        let own = Handle::from_file(self.file.try_clone()?)?;
        for entry in fs::read_dir(folder_of(&self.target))?.flatten() {
            let name = entry.file_name();
            let is_hidden =
                name.as_encoded_bytes().starts_with(b".") && Some(&*name) != self.target.file_name();
            if is_hidden
                && entry.file_type()?.is_file()
                && Handle::from_path(entry.path()).is_ok_and(|it| it == own)
            {
                return fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        pending().remove(&self.target);
    }
}

/// Whether the target may still be written where it is. It may be a mount point, or lie in a folder that
/// takes no new file, or have too long a name to derive another from, or the system may lack `/proc`.
fn forbids_rename(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(
        error.kind(),
        ResourceBusy
            | CrossesDevices
            | PermissionDenied
            | ReadOnlyFilesystem
            | InvalidFilename
            | InvalidInput
            | NotFound
    )
}

#[cfg(unix)]
fn open(target: &Path, existing: Option<&Metadata>) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use atomic_write_file::unix::OpenOptionsExt;

    let file = AtomicWriteFile::options().read(true).preserve_owner(false).open(target)?;
    // On Linux the file usually has no name yet, and vanishes however the process ends. Only a named one needs removing
    // on a signal.
    if file.metadata()?.nlink() > 0 {
        super::signals::watch();
    }
    // Only root may give a file away, but anyone may choose among their own groups.
    if let Some(old) = existing {
        let _ = fchown(&*file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&*file, None, Some(old.gid())));
    }
    Ok(file)
}

#[cfg(not(unix))]
fn open(target: &Path, _: Option<&Metadata>) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::options().read(true).open(target)
}
