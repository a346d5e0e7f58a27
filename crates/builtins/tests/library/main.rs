//! Runs each expansion against a reference of higher precision.
//!
//! `XEBEC_BUILTINS_SAMPLES` sets the number of random inputs for each function. With `--nocapture`, the math tests print
//! each function's size and worst error.

mod accuracy;
mod conversions;
mod doubles;
mod exact;
mod inputs;
mod integers;
mod machine;
mod queries;
mod stages;
mod vectors;
