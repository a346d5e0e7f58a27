//! Runs a build inside someone else's process.
//!
//! The caller's thread may have a small stack, another rounding mode, flush-to-zero or traps. So the work is done on
//! threads of our own, in the default floating-point environment. They all end with the call, which leaves the caller
//! free to fork.

use std::ffi::{c_int, c_void};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rayon::ThreadPoolBuilder;

/// What a command's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Work that is done this soon has no use for a second thread, and should not pay for starting one on every core.
const TIME_ALONE: Duration = Duration::from_millis(2);

/// Does the work on a thread pool of its own, and waits for it. A panic in it is passed on, and so is a failure to
/// start any thread: call this inside [`guard`](crate::guard).
pub fn hosted<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut workers = Vec::new();
    let hold_back = |worker| {
        workers.push(worker);
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().spawn_handler(hold_back).build().expect("holding a thread back cannot fail");
    let mut workers = workers.into_iter().map(|worker| start_thread("xebec", || worker.run()));
    let mut threads = vec![workers.next().and_then(Result::ok).expect("the system should allow one more thread")];
    let mut result = None;
    pool.in_place_scope(|scope| {
        let (working, finished) = mpsc::channel::<()>();
        scope.spawn(|_| {
            let _working = working;
            result = Some(work());
        });
        if finished.recv_timeout(TIME_ALONE) == Err(RecvTimeoutError::Timeout) {
            threads.extend(workers.map_while(Result::ok));
        }
    });
    drop(pool);
    threads.into_iter().for_each(|thread| drop(thread.join()));
    result.expect("the scope has waited for the work")
}

/// Starts a thread with a full stack, in the default floating-point environment.
pub fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(|| {
        reset_floating_point_environment();
        work();
    })
}

/// A new thread inherits its creator's.
#[expect(unsafe_code, reason = "Rust assumes the default environment, and has no way to ask for it")]
fn reset_floating_point_environment() {
    unsafe extern "C" {
        fn fesetenv(environment: *const c_void) -> c_int;
    }
    /// As the C libraries of Linux define it.
    const FE_DFL_ENV: *const c_void = std::ptr::without_provenance(usize::MAX);
    // SAFETY: the constant is a valid argument, and only this thread is changed.
    unsafe { fesetenv(FE_DFL_ENV) };
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::hosted;
    use crate::{Error, guard};

    #[test]
    fn parallel_work_and_panics_come_back() {
        assert_eq!(hosted(|| (0..2_000_000u64).into_par_iter().sum::<u64>()), 1_999_999_000_000);
        let error = guard::<(), Error>(|| hosted(|| panic!("register 7 is lost"))).unwrap_err();
        assert!(error.message.contains("register 7 is lost"));
    }
}
