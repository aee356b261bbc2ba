//! Keeps signals from leaving a temporary file behind.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

static TEMPORARY: Mutex<Option<PathBuf>> = Mutex::new(None);

/// The file that Ctrl-C and SIGTERM remove before they end the process. They wait while this is held.
pub fn temporary() -> MutexGuard<'static, Option<PathBuf>> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts to watch for Ctrl-C and SIGTERM. Should that fail, they act as they always do.
#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    let (ready, wait) = std::sync::mpsc::channel::<()>();
    // The thread registers the signals itself, so that none is caught with no thread to act on it.
    let _ = std::thread::Builder::new().spawn(move || {
        let mut signals = Signals::new([SIGINT, SIGTERM]).ok()?;
        drop(ready);
        let signal = signals.forever().next()?;
        let temporary = temporary();
        let _ = temporary.as_ref().map(std::fs::remove_file);
        emulate_default_handler(signal).ok()
    });
    let _ = wait.recv();
}

/// Has a write past the limit on file sizes fail as one to a full disk does, and not end the process.
#[cfg(unix)]
pub fn survive_size_limit() {
    static CAUGHT: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, &CAUGHT);
}

#[cfg(not(unix))]
pub fn watch() {}

#[cfg(not(unix))]
pub fn survive_size_limit() {}
