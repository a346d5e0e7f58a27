//! What keeps a reader's work in proportion to its input.
//!
//! A part that is written once can be used any number of times, and is read again for each: a constant, a function
//! with several entry points, a name, a metadata node, a group of attributes. And a few bytes can put an initial value
//! at the far end of a huge variable. `docs/limits.md` states both limits.

use std::cell::Cell;

/// The most words or tokens that are read in shared parts, besides one for each byte of the input.
const MAX_SHARED_STEPS: usize = 1 << 22;
/// The most bytes that a module's variables may have together, each up to the last that is not zero.
const MAX_INITIALIZED_BYTES: u64 = 1 << 28;

/// The limit that a module has passed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum OverBudget {
    /// Of [`ReadingBudget::spend`].
    #[error("the module's shared parts are used so often that reading them passes the limit of {0} words")]
    Steps(usize),
    /// Of [`ReadingBudget::initialize`].
    #[error("the variables' initial values pass the limit of {MAX_INITIALIZED_BYTES} bytes")]
    InitialValues,
}

/// What one module has cost its reader so far.
#[derive(Debug)]
pub struct ReadingBudget {
    max_steps: usize,
    steps: Cell<usize>,
    initialized_bytes: Cell<u64>,
}

impl ReadingBudget {
    /// For an input of so many bytes.
    pub fn new(input_bytes: usize) -> Self {
        Self { max_steps: MAX_SHARED_STEPS + input_bytes, steps: Cell::new(0), initialized_bytes: Cell::new(0) }
    }

    /// Counts so many words or tokens of a part that may be shared.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), OverBudget> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.max_steps { Ok(()) } else { Err(OverBudget::Steps(self.max_steps)) }
    }

    /// Adds to the [first bytes](crate::Global::bytes) of a variable, at or after their end.
    pub fn initialize(&self, bytes: &mut Vec<u8>, offset: u64, value: &[u8]) -> Result<(), OverBudget> {
        let added = offset.saturating_add(value.len() as u64) - bytes.len() as u64;
        self.initialized_bytes.set(self.initialized_bytes.get().saturating_add(added));
        if self.initialized_bytes.get() > MAX_INITIALIZED_BYTES {
            return Err(OverBudget::InitialValues);
        }
        bytes.reserve(added as usize);
        bytes.resize(offset as usize, 0);
        bytes.extend_from_slice(value);
        Ok(())
    }
}
