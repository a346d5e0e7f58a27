//! Counts a binary's code from iga64's listing, so that neither compiler reports on itself.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xebec_witness::iga;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Code {
    pub simd: u32,
    pub instructions: usize,
    pub sends: usize,
    /// A thread's scratch for spills. IGC states it rounded up to a power of two (`SProgramOutput::roundSize`), so ours is
    /// rounded too.
    pub spill_bytes: u32,
}

impl Code {
    pub fn spills(&self) -> bool {
        self.spill_bytes > 0
    }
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
            spill_bytes: Some(kernel.spill_size()).filter(|&bytes| bytes > 0).map_or(0, u32::next_power_of_two),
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
