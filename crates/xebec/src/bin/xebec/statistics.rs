//! What `xebec run --stats` prints.

use xebec_sim::{Bound, Estimate, Statistics};
use xebec_zebin::Kernel;

/// What was executed.
pub fn counts(kernel: &Kernel, counts: Statistics) -> String {
    let rows = [
        ("simd", kernel.execution_env.simd_size.into()),
        ("threads", counts.threads),
        ("instructions", counts.instructions),
        ("messages", counts.messages()),
        ("  global", counts.global_messages),
        ("  local", counts.local_messages),
        ("  scratch", counts.scratch_messages),
        ("  fences", counts.fences),
        ("  barriers", counts.barriers),
    ];
    rows.map(|(name, count)| format!("{name:14}{count}\n")).concat()
}

/// The estimate, each of its bounds, and the instructions at which threads wait longest.
pub fn estimate(estimate: &Estimate) -> String {
    const STALLS_SHOWN: usize = 5;
    let mut text =
        format!("{:14}{} (an estimate for one subslice, bound by {})\n", "cycles", estimate.cycles, estimate.bound());
    text.extend(Bound::ALL.iter().zip(estimate.bounds).map(|(bound, cycles)| format!("  {bound:12}{cycles}\n")));
    text += &format!("{:14}{} threads\n", "resident", estimate.resident_threads);
    let mut lines: Vec<_> = estimate.profile.iter().filter(|line| line.usage.stalls > 0).collect();
    lines.sort_by_key(|line| std::cmp::Reverse(line.usage.stalls));
    let all: u64 = lines.iter().map(|line| line.usage.stalls).sum();
    text += &format!("{:14}{all} cycles, summed over threads\n", "stalls");
    for line in lines.iter().take(STALLS_SHOWN) {
        text += &format!("  {:<12}at {:#x}: {}\n", line.usage.stalls, line.offset, line.text);
    }
    text
}
