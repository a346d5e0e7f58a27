//! The order of the passes. `docs/passes.md` describes each.

use crate::analysis::uniformity;
use crate::improve::dead_code;
use crate::pass::{Pass, Printer};

/// For each function that a kernel calls, once, after all that it calls itself.
pub const CALLEE: &[Pass] = &[dead_code::PASS];

/// For each kernel.
pub const KERNEL: &[&[Pass]] = &[IMPROVE, LOWER, CLEAN_UP, CONTROL_FLOW];

/// Makes the kernel one function, and improves it while it still has the source's types.
const IMPROVE: &[Pass] = &[dead_code::PASS];

/// Takes values and memory to the code generator's subset.
const LOWER: &[Pass] = &[];

/// Improves what lowering made, within that subset.
const CLEAN_UP: &[Pass] = &[dead_code::PASS];

/// Takes control flow to the code generator's subset.
const CONTROL_FLOW: &[Pass] = &[];

/// The analyses that can be printed.
pub const PRINTERS: &[Printer] = &[uniformity::PRINTER];
