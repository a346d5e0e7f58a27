//! Keeps what is made of each lowered function, so that groups which share one also share the work.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use xebec_opt::LoweredFunction;

use super::mode::Mode;

/// The function is kept so that its address stays its own.
type Entry<T> = Arc<(Arc<LoweredFunction>, OnceLock<T>)>;

pub struct Cache<T>(Mutex<FxHashMap<(usize, Mode), Entry<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    /// What `make` gives for a function in a mode. It runs once, and other threads that ask wait for it.
    pub fn get(&self, function: &Arc<LoweredFunction>, mode: Mode, make: impl FnOnce() -> T) -> T {
        let mut entries = self.0.lock().expect("no thread panics while it looks up a function");
        let entry = entries.entry((Arc::as_ptr(function).addr(), mode));
        let entry = Arc::clone(entry.or_insert_with(|| Arc::new((Arc::clone(function), OnceLock::new()))));
        drop(entries);
        entry.1.get_or_init(make).clone()
    }
}
