//! Makes running out of memory an ordinary failure of the command.
//!
//! Rust answers a failed allocation with `abort`, and has no stable way to change that. The allocator cannot simply end
//! the process either, since a caller of `try_reserve` has a better message of its own. So it catches the abort.

use std::ffi::c_int;

const MESSAGE: &str = "error: out of memory: this needs more than the system, or a limit such as `ulimit -v`, allows\n";

/// Passes on what the system gave. If that is nothing, an abort from now on is taken to be for lack of memory.
#[inline]
pub fn watch(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // SAFETY: the handler makes only calls that a handler may.
        unsafe { libc::signal(libc::SIGABRT, report as extern "C" fn(c_int) as libc::sighandler_t) };
    }
    block
}

extern "C" fn report(_: c_int) {
    // SAFETY: the message is that long.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(1)
    }
}
