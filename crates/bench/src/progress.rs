//! Shows how far a long job has come, on standard error.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A log that is not a terminal gets about this many lines for a job.
const LINES_IN_A_LOG: usize = 10;

/// Counts finished items, from any thread.
pub struct Progress {
    job: &'static str,
    total: usize,
    done: AtomicUsize,
}

impl Progress {
    pub fn new(job: &'static str, total: usize) -> Progress {
        Progress { job, total, done: AtomicUsize::new(0) }
    }

    /// Does one item of the job.
    pub fn step<T>(&self, item: impl std::fmt::Display, work: impl FnOnce() -> T) -> T {
        let line = |done: usize| format!("{} [{done}/{}] {item}", self.job, self.total);
        let on_terminal = std::io::stderr().is_terminal();
        if on_terminal {
            eprint!("\r\x1b[K{:.79}", line(self.done.load(Ordering::Relaxed)));
        }
        let result = work();
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if !on_terminal && done.is_multiple_of(self.total.div_ceil(LINES_IN_A_LOG)) {
            eprintln!("{}", line(done));
        }
        result
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if std::io::stderr().is_terminal() {
            eprint!("\r\x1b[K");
        }
    }
}
