//! The benchmark's table: a column for each suite, over the programs that both compilers build.

use super::code::Code;
use super::cost::Cost;
use super::report::{Pair, Part, Report};
use crate::figures::{Ratios, show};

const LABEL_WIDTH: usize = 52;
const COLUMN_WIDTH: usize = 16;

type Figure = fn(&Cost) -> f64;

pub const COSTS: [(&str, Figure); 3] = [
    ("CPU time", |cost| cost.cpu_seconds),
    ("Wall time", |cost| cost.wall_seconds),
    ("Peak memory", |cost| cost.peak_mib),
];

pub fn print(report: &Report, worst: usize) {
    for row in &report.programs {
        if let Err(reason) = &row.ours {
            println!("not built: {}: {}", row.name, reason.lines().next().unwrap_or_default());
        }
    }
    print_kernels(&report.part(None), worst);
    crate::workloads::report::print(&report.workloads, |_| Vec::new());

    let parts = report.parts();
    let columns: Vec<_> = parts.iter().map(column).collect();
    println!();
    for (line, (label, _)) in columns[0].iter().enumerate() {
        if columns.iter().any(|column| column[line].1.is_some()) {
            let cells =
                columns.iter().map(|column| format!("{:>COLUMN_WIDTH$}", column[line].1.as_deref().unwrap_or("-")));
            println!("{label:<LABEL_WIDTH$}{}", cells.collect::<String>());
        }
    }
    for (label, figure) in COSTS {
        for part in &parts[..parts.len() - 1] {
            if let Some((name, gain)) = part.gains(figure).least() {
                println!("{label}, worst of its suite: {gain:.1} on {name}");
            }
        }
    }
}

/// Lists the kernels where our code is longest, and all that spill.
fn print_kernels(all: &Part, worst: usize) {
    let ratio = |pair: &Pair| pair.ours.instructions as f64 / pair.theirs.instructions as f64;
    let mut pairs = all.pairs();
    pairs.sort_by(|left, right| ratio(right).total_cmp(&ratio(left)));
    for pair @ Pair { name, theirs, ours } in pairs.iter().filter(|pair| pair.ours.simd == pair.theirs.simd).take(worst)
    {
        let (ratio, simd, ours, theirs) = (ratio(pair), ours.simd, ours.instructions, theirs.instructions);
        println!("{ratio:5.2} times the instructions ({ours} to {theirs}, SIMD{simd}): {name}");
    }
    for Pair { name, theirs, ours } in all.pairs().iter().filter(|pair| pair.theirs.spills() || pair.ours.spills()) {
        let [theirs, ours] = [theirs, ours].map(|code| format!("{} at SIMD{}", code.spill_bytes, code.simd));
        println!("spill bytes, IGC {theirs}, ours {ours}: {name}");
    }
}

/// Each line's label, and this part's cell if it has the figures for one.
fn column(part: &Part) -> Vec<(String, Option<String>)> {
    let mut lines = vec![(String::new(), Some(part.title.clone()))];
    let mut line = |label: &str, cell: Option<String>| lines.push((label.into(), cell));
    let built = part.programs.iter().filter(|row| row.ours.is_ok()).count();
    line("Programs built", Some(format!("{built} of {}", part.programs.len())));
    line("Kernels", Some(part.pairs().len().to_string()));

    let both_costs = |figure: Figure, combine: fn(f64, f64) -> f64| {
        let figures = part.costs().map(|(_, theirs, ours)| [figure(&theirs), figure(&ours)]);
        figures.reduce(|[theirs, ours], next| [combine(theirs, next[0]), combine(ours, next[1])])
    };
    let seconds = both_costs(|cost| cost.cpu_seconds, |sum, seconds| sum + seconds);
    line("CPU seconds in all: ocloc, ours", seconds.map(|[theirs, ours]| format!("{theirs:.1}, {ours:.2}")));
    let peaks = both_costs(|cost| cost.peak_mib, f64::max);
    line("Highest peak in MiB: ocloc, ours", peaks.map(|[theirs, ours]| format!("{theirs:.0}, {ours:.0}")));
    for (name, figure) in COSTS {
        let gains = part.gains(figure);
        let cell = gains.mean().zip(gains.least()).map(|(mean, (_, worst))| format!("{mean:.1}, {worst:.1}"));
        line(&format!("{name}, ocloc over ours: mean, worst"), cell);
    }

    let instructions = part.static_ratios(|code| code.instructions);
    line("Instructions, ours over IGC's, same width", instructions.mean().map(show));
    line("Sends, ours over IGC's, same width", part.static_ratios(|code| code.sends).mean().map(show));
    line("Kernels of the same width", Some(instructions.iter().count().to_string()));
    line("Kernels at a narrower width", part.narrower_share().map(|share| format!("{:.1}%", 100.0 * share)));
    let both = |count: &dyn Fn(&Code) -> u32| Some(part.totals(count).map(|total| total.to_string()).join(", "));
    for width in [8, 16, 32] {
        line(&format!("SIMD{width} kernels: IGC, ours"), both(&|code| (code.simd == width).into()));
    }
    line("Kernels that spill: IGC, ours", both(&|code| code.spills().into()));
    line("Spill bytes: IGC, ours", both(&|code| code.spill_bytes));

    let mean_and_worst = |ratios: Ratios| Some(format!("{:.2}, {:.2}", ratios.mean()?, ratios.greatest()?.1));
    line("Workloads", Some(part.workloads.len()).filter(|&count| count > 0).map(|count| count.to_string()));
    for (name, count) in crate::workloads::report::COUNTS {
        line(&format!("{name}, ours over IGC's: mean, worst"), mean_and_worst(part.executed_ratios(count)));
    }
    lines
}
