//! Counts a binary's code from iga64's listing, so that neither compiler reports on itself.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Serialize;
use xebec_witness::iga;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Code {
    pub simd: u32,
    pub instructions: usize,
    pub sends: usize,
    pub scratch_bytes: u32,
}

/// Each kernel's counts, by name.
pub fn count(binary: &xebec_zebin::Program, platform: &str) -> Result<BTreeMap<String, Code>> {
    let count_kernel = |kernel: &xebec_zebin::Kernel| {
        let listing =
            iga::disassemble(platform, &kernel.code, &[]).with_context(|| format!("kernel {}", kernel.name))?;
        let lines = || listing.lines().filter(|line| is_instruction(line));
        let code = Code {
            simd: kernel.execution_env.simd_size,
            instructions: lines().count(),
            sends: lines().filter(|line| line.contains(" send")).count(),
            scratch_bytes: kernel.scratch_size(),
        };
        Ok((kernel.name.clone(), code))
    };
    binary.entry_points().map(count_kernel).collect()
}

/// Labels, comments and padding do not count.
fn is_instruction(line: &str) -> bool {
    line.split_whitespace()
        .next()
        .is_some_and(|word| !word.ends_with(':') && !word.starts_with("//") && word != "illegal" && word != "nop")
}
