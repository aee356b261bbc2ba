//! A library for `LD_PRELOAD`, which stands in for file systems with the faults that `FAULTS` lists.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, mem, ptr};

const EIO: c_int = 5;
const EBUSY: c_int = 16;
const ENOSPC: c_int = 28;
const ENOTSUP: c_int = 95;
const O_TMPFILE: c_int = 0o20000000;

unsafe extern "C" {
    fn dlsym(handle: *const c_void, name: *const c_char) -> *const c_void;
    fn __errno_location() -> *mut c_int;
}

fn has(fault: &str) -> bool {
    env::var("FAULTS").is_ok_and(|faults| faults.split(',').any(|it| it == fault))
}

fn fail(errno: c_int) -> c_int {
    unsafe { *__errno_location() = errno };
    -1
}

/// The function that this library hides.
fn real<F>(name: &CStr) -> F {
    unsafe { mem::transmute_copy(&dlsym(ptr::without_provenance(usize::MAX), name.as_ptr())) }
}

fn is_written_file(fd: c_int) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let link = format!("/proc/self/fd/{fd}");
    fs::metadata(&link).is_ok_and(|it| it.is_file())
        && fs::symlink_metadata(&link).is_ok_and(|it| it.permissions().mode() & 0o200 != 0)
}

#[unsafe(no_mangle)]
extern "C" fn fsync(fd: c_int) -> c_int {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let is_target = || fs::read_link(format!("/proc/self/fd/{fd}")).is_ok_and(|path| path.ends_with("data"));
    if has("sync") || has("target-full") && is_target() && !HAS_FAILED.swap(true, Ordering::Relaxed) {
        return fail(ENOSPC);
    }
    real::<extern "C" fn(c_int) -> c_int>(c"fsync")(fd)
}

#[unsafe(no_mangle)]
extern "C" fn close(fd: c_int) -> c_int {
    let fails = has("close") && is_written_file(fd);
    let outcome = real::<extern "C" fn(c_int) -> c_int>(c"close")(fd);
    if fails { fail(ENOSPC) } else { outcome }
}

#[unsafe(no_mangle)]
extern "C" fn openat(folder: c_int, path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    if has("no-tmpfile") && flags & O_TMPFILE != 0 {
        return fail(ENOTSUP);
    }
    real::<extern "C" fn(c_int, *const c_char, c_int, ...) -> c_int>(c"openat")(folder, path, flags, mode)
}

#[unsafe(no_mangle)]
extern "C" fn renameat(a: c_int, from: *const c_char, b: c_int, to: *const c_char) -> c_int {
    match () {
        _ if has("mounted") => fail(EBUSY),
        _ if has("rename") => fail(EIO),
        _ => real::<extern "C" fn(c_int, *const c_char, c_int, *const c_char) -> c_int>(c"renameat")(
            a, from, b, to,
        ),
    }
}
