//! `xebec-ocloc`: the start of the process. `docs/ocloc.md` is its manual.

#![no_main]

#[cfg(has_common_code)]
mod common_code;

use std::ffi::c_int;

use xebec_ocloc::Session;

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// Called by the C library. Rust's own start reads `/proc` to guard the stack, which is a twentieth of a small build.
#[expect(unsafe_code, reason = "the C boundary")]
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: this installs no handler. A closed pipe is then an error, as in any Rust program.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    #[cfg(has_common_code)]
    common_code::gather_first();
    xebec_pipeline::clean_up_on_signals();
    xebec_pipeline::shorten_panic_reports();
    let mut session = Session::default();
    let status = xebec_ocloc::run(std::env::args_os().skip(1).collect(), &mut session);
    session.print();
    #[cfg(has_common_code)]
    common_code::gather_second();
    status.0
}
