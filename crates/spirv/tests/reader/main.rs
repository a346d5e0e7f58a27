//! The reader's tests. What it returns is verified and run by the IR's interpreter.

mod assembly;
mod calls;
mod front_ends;
mod meaning;
mod mutations;
mod refusals;
