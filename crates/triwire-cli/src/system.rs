//! All of the command's `unsafe`: two things that the standard library has no safe way to do.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use crate::memory::exhausted;

/// The system's allocator, except that a failure ends the run with an error, where Rust would abort.
///
/// It cannot tell `try_reserve` from any other request, so that never fails in this program. No caller
/// here has a use for such a failure but to end the run with the same error.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each method hands its arguments to `System` and returns what that gives, so it keeps the
// same contract. `exhausted` does not unwind, and does not allocate.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and every block has come from `System`.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { exhausted() } else { block }
}

/// Whether the process was told to ignore `signal`, as by `nohup` or a script's `&`.
#[cfg(unix)]
pub fn is_ignored(signal: std::ffi::c_int) -> bool {
    use nix::libc::{SIG_IGN, sigaction};
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: sigaction = std::mem::zeroed();
        sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == SIG_IGN
    }
}
