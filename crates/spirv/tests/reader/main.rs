//! The reader's tests. What it returns is verified and run by the IR's interpreter.

mod assembly;
mod calls;
mod extensions;
mod front_ends;
mod meaning;
mod refusals;
