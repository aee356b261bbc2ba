//! A new file that takes the place of another in one step, or not at all.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::signals;

pub struct Replacement {
    target: PathBuf,
    file: File,
    /// `None` while the file has no name, so that it vanishes even if the process is killed.
    name: Option<TempPath>,
}

impl Replacement {
    /// The new file gets the permissions and, if it may, the owner of the `existing` one.
    pub fn new(target: PathBuf, existing: Option<&Metadata>) -> io::Result<Self> {
        let (file, name) = match nameless::create(folder(&target)) {
            Some(file) => (file, None),
            None => named(folder(&target)).map(|(file, name)| (file, Some(name)))?,
        };
        if let Some(existing) = existing {
            keep_owner(&file, existing);
            if file.metadata()?.permissions() != existing.permissions() {
                file.set_permissions(existing.permissions())?;
            }
        }
        Ok(Self { target, file, name })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn commit(self) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => hidden()
                .make_in(folder(&self.target), |path| nameless::link(&self.file, path))?
                .into_temp_path(),
        };
        drop(self.file);
        Ok(name.persist(self.target)?)
    }
}

fn named(folder: &Path) -> io::Result<(File, TempPath)> {
    signals::watch();
    let mut temporary = signals::temporary();
    let (file, name) = hidden().make_in(folder, |path| File::create_new(path))?.into_parts();
    *temporary = Some(name.to_path_buf());
    Ok((file, name))
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".triwire-");
    builder
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn keep_owner(file: &File, existing: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away, but anyone may choose among their own groups.
    let _ = fchown(file, Some(existing.uid()), Some(existing.gid()))
        .or_else(|_| fchown(file, None, Some(existing.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, PathBuf, io};

    /// `None` where the file system has no such files, or where it could not be linked later.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = open(folder, flags, Mode::from_raw_mode(0o666)).ok()?.into();
        descriptor(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, descriptor(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::time::Duration;
    use std::{env, fs, thread};

    use signal_hook::consts::SIGTERM;

    /// The signal ends the process, so the test runs itself in another.
    #[test]
    fn a_signal_removes_a_file_that_has_a_name() {
        const FOLDER: &str = "TRIWIRE_TEST_FOLDER";
        if let Some(folder) = env::var_os(FOLDER) {
            let (_file, name) = super::named(folder.as_ref()).unwrap();
            assert!(name.exists());
            signal_hook::low_level::raise(SIGTERM).unwrap();
            thread::sleep(Duration::from_secs(60));
            panic!("the process outlived the signal");
        }
        let folder = tempfile::tempdir().unwrap();
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.arg("a_signal_removes_a_file").env(FOLDER, folder.path()).output().unwrap();
        assert_eq!(output.status.signal(), Some(SIGTERM));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}
