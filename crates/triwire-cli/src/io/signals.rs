//! Keeps signals from leaving a file half written, or a temporary one behind.

use std::sync::atomic::AtomicBool;
use std::sync::{Once, mpsc};
use std::thread;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::replacement::pending;
use crate::system::is_ignored;

/// From the first call on, a signal that ends the process discards the unfinished files first.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let (ready, wait) = mpsc::channel::<()>();
        // The thread registers the signals itself, so that none is caught with no thread to act on it.
        let _ = thread::Builder::new().stack_size(64 << 10).spawn(move || {
            let endings = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
            let mut signals = Signals::new(endings).ok()?;
            drop(ready);
            let signal = signals.forever().next()?;
            let mut pending = pending();
            pending.clear();
            emulate_default_handler(signal).ok()
        });
        let _ = wait.recv();
    });
}

/// Has a write past the limit on file sizes fail as one to a full disk does, and not end the process.
pub fn survive_size_limit() {
    static CAUGHT: AtomicBool = AtomicBool::new(false);
    let _ = signal_hook::flag::register(SIGXFSZ, &CAUGHT);
}
