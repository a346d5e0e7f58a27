//! What a workload cost on the simulator: its figures, the table of them, and the listings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use xebec_sim::{Bound, Estimate, Statistics, Usage};

use crate::corpus::Suite;
use crate::figures::Ratios;

/// The sum of one kernel's launches.
#[derive(Default)]
pub struct KernelRuns {
    pub simd: u32,
    pub statistics: Statistics,
    pub estimate: Estimate,
}

/// One binary's runs of a workload, by kernel.
pub type Runs = BTreeMap<String, KernelRuns>;

/// What one binary executed for a workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// The kernels' widths, as in `16,32`.
    pub simd: String,
    pub instructions: u64,
    pub messages: u64,
    /// Estimated.
    pub cycles: u64,
    /// The same if the shared units had no limit, since their rates are the least certain part of the model.
    pub eu_cycles: u64,
    /// What bounds the kernel that takes longest.
    pub bound: String,
}

impl Figures {
    pub fn of<'a>(kernels: impl Iterator<Item = &'a KernelRuns> + Clone) -> Figures {
        let widths: BTreeSet<u32> = kernels.clone().map(|kernel| kernel.simd).collect();
        let longest = kernels.clone().max_by_key(|kernel| kernel.estimate.cycles);
        let sum = |count: fn(&KernelRuns) -> u64| kernels.clone().map(count).sum();
        Figures {
            simd: widths.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
            instructions: sum(|kernel| kernel.statistics.instructions),
            messages: sum(|kernel| kernel.statistics.messages()),
            cycles: sum(|kernel| kernel.estimate.cycles),
            eu_cycles: sum(|kernel| {
                let in_eus = Bound::ALL.into_iter().filter(|bound| !matches!(bound, Bound::Memory | Bound::Sampler));
                in_eus.map(|bound| kernel.estimate.bounds[bound as usize]).max().unwrap_or_default()
            }),
            bound: longest.map(|kernel| kernel.estimate.bound().to_string()).unwrap_or_default(),
        }
    }
}

/// A workload with both compilers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub suite: Suite,
    pub igc: Figures,
    pub ours: Figures,
}

impl Row {
    /// Ours over IGC's.
    pub fn ratio(&self, count: fn(&Figures) -> u64) -> f64 {
        count(&self.ours) as f64 / count(&self.igc) as f64
    }

    fn print(&self) {
        let Row { name, igc, ours, .. } = self;
        let counts =
            COUNTS.map(|(_, count)| format!("{:>10}{:>10}{:>6.2}", count(igc), count(ours), self.ratio(count)));
        println!("{name:<24}{:>8}{:>8}{}  {:<9}{}", igc.simd, ours.simd, counts.concat(), igc.bound, ours.bound);
    }
}

type Count = fn(&Figures) -> u64;

pub const COUNTS: [(&str, Count); 4] = [
    ("Executed instructions", |run| run.instructions),
    ("Executed messages", |run| run.messages),
    ("Estimate for EUs alone", |run| run.eu_cycles),
    ("Estimated cycles", |run| run.cycles),
];

/// Prints the workloads, each followed by its `details`, and the mean and the worst of the ratios.
pub fn print(rows: &[Row], details: impl Fn(usize) -> Vec<Row>) {
    if rows.is_empty() {
        return;
    }
    let pair = |width: usize| format!("{:>width$}{:>width$}", "IGC", "ours");
    println!("{:>40}{}  Bound by", "SIMD", COUNTS.map(|(label, _)| format!("{label:>26}")).concat());
    println!("{:24}{}{}  {:<9}ours", "Workload", pair(8), format!("{} ratio", pair(10)).repeat(COUNTS.len()), "IGC");
    for (position, row) in rows.iter().enumerate() {
        row.print();
        details(position).iter().for_each(Row::print);
    }
    let ratios = COUNTS.map(|(_, count)| rows.iter().map(|row| (&row.name, row.ratio(count))).collect::<Ratios>());
    let worst = ratios.each_ref().map(|ratios| ratios.greatest().map(|worst| worst.1));
    for (label, figures) in [("Geometric mean", ratios.each_ref().map(Ratios::mean)), ("Worst", worst)] {
        println!("{label:<40}{}", figures.iter().flatten().map(|ratio| format!("{ratio:>26.3}")).collect::<String>());
    }
}

/// Each kernel's bounds, and the instructions that it executed with what they cost.
pub fn listing(runs: &Runs) -> String {
    let mut text = String::new();
    for (name, KernelRuns { simd, statistics, estimate }) in runs {
        let (threads, resident) = (statistics.threads, estimate.resident_threads);
        _ = writeln!(text, "{name}: SIMD{simd}, {threads} threads, {resident} at once on a subslice");
        let bounds = Bound::ALL.iter().zip(estimate.bounds).map(|(bound, cycles)| format!("{bound} {cycles}"));
        _ = writeln!(
            text,
            "an estimated {} cycles; bounds: {}",
            estimate.cycles,
            bounds.collect::<Vec<_>>().join(", ")
        );
        _ = writeln!(text, "{:>7}{:>10}{:>10}{:>10}{:>11}", "offset", "executed", "busy", "conflicts", "stalls");
        for line in &estimate.profile {
            let Usage { executions, busy, conflicts, stalls } = line.usage;
            _ = writeln!(
                text,
                "{:>7x}{executions:>10}{busy:>10}{conflicts:>10}{stalls:>11}  {}",
                line.offset, line.text
            );
        }
        text.push('\n');
    }
    text
}
