//! Turns a target's panic into a value, so that a run goes on past it and faults can be grouped by their place.

use std::cell::RefCell;
use std::fmt;
use std::panic::{self, PanicHookInfo, UnwindSafe};
use std::sync::Once;

use crate::{Outcome, Target};

/// How many words of its message tell a fault from others at the same line.
const NAMING_WORDS: usize = 8;

/// The first panic that an input caused.
#[derive(Debug)]
pub struct Fault {
    /// The file and line.
    place: String,
    message: String,
}

thread_local! {
    /// The panics on this thread, if a target is running on it. The pipeline catches its own, which count too.
    static PANICS: RefCell<Option<Vec<Fault>>> = const { RefCell::new(None) };
}

impl Target {
    /// Runs an input.
    pub fn check(&self, input: &[u8]) -> Result<Outcome, Fault> {
        catch(|| (self.run)(input))
    }
}

/// Does some work, and gives its first panic without reporting it.
pub fn catch<T>(work: impl FnOnce() -> T + UnwindSafe) -> Result<T, Fault> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PANICS.with_borrow_mut(|panics| match panics {
                Some(panics) => panics.push(Fault::new(panic)),
                None => usual(panic),
            });
        }));
    });
    PANICS.set(Some(Vec::new()));
    let outcome = panic::catch_unwind(work);
    match PANICS.take().into_iter().flatten().next() {
        Some(fault) => Err(fault),
        None => outcome.map_err(|_| Fault { place: "another thread".into(), message: "it panicked".into() }),
    }
}

impl Fault {
    fn new(panic: &PanicHookInfo) -> Self {
        let place = panic.location().map(|place| format!("{}:{}", place.file(), place.line()));
        Self { place: place.unwrap_or_default(), message: panic.payload_as_str().unwrap_or_default().to_owned() }
    }

    /// A name for a file, the same for faults of one kind: the place, and the message's first longer words.
    pub fn name(&self) -> String {
        let file = self.place.rsplit_once("crates/").map_or(self.place.as_str(), |(_, file)| file);
        let words = self.message.lines().take(1).flat_map(|line| line.split(|c: char| !c.is_ascii_alphabetic()));
        let long = words.filter(|word| (4..20).contains(&word.len()));
        let parts = file.split(['/', ':']).filter(|part| !matches!(*part, "" | "src"));
        parts.chain(long.take(NAMING_WORDS)).collect::<Vec<_>>().join("-")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.message)
    }
}
