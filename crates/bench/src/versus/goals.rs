//! The figures that the project holds itself to. `scale` checks those for growth and for cores.

use super::report::Report;
use crate::corpus::Suite;
use crate::figures::show;

enum Limit {
    AtLeast(f64),
    AtMost(f64),
}

/// Prints each goal beside its figure, and returns how many are missed. One with no figure in this run is left out.
pub fn check(report: &Report) -> usize {
    let mut missed = 0;
    println!(
        "\nGoals, on the {} programs and {} workloads of this run:",
        report.programs.len(),
        report.workloads.len()
    );
    for (label, figure, limit) in goals(report) {
        let Some(figure) = figure else { continue };
        let (is_met, wanted) = match limit {
            Limit::AtLeast(least) => (figure >= least, format!("at least {least}")),
            Limit::AtMost(most) => (figure <= most, format!("at most {most}")),
        };
        missed += usize::from(!is_met);
        println!("{:<8}{label:<52}{:>10}  {wanted}", if is_met { "met" } else { "MISSED" }, show(figure));
    }
    missed
}

fn goals(report: &Report) -> Vec<(String, Option<f64>, Limit)> {
    use Limit::{AtLeast, AtMost};
    let mut goals = Vec::new();
    let mut goal = |label: &str, figure: Option<f64>, limit: Limit| goals.push((label.to_owned(), figure, limit));
    let all = report.part(None);
    let unbuilt = report.programs.iter().filter(|row| row.ours.is_err()).count();
    goal("Programs not built", Some(unbuilt as f64), AtMost(0.0));

    let time = all.gains(|cost| cost.cpu_seconds);
    goal("CPU time, ocloc over ours", time.mean(), AtLeast(75.0));
    for suite in [Suite::Darktable, Suite::Hashcat, Suite::Pyfai] {
        goal(&format!("  on {suite}"), report.part(Some(suite)).gains(|cost| cost.cpu_seconds).mean(), AtLeast(40.0));
    }
    goal("  on the worst program", time.least().map(|worst| worst.1), AtLeast(20.0));
    let memory = all.gains(|cost| cost.peak_mib);
    goal("Peak memory, ocloc over ours", memory.mean(), AtLeast(10.0));
    goal("  on the worst program", memory.least().map(|worst| worst.1), AtLeast(3.0));

    let instructions = |suite| report.part(suite).static_ratios(|code| code.instructions).mean();
    goal("Instructions, ours over IGC's, same width", instructions(None), AtMost(0.95));
    for suite in Suite::ALL {
        goal(&format!("  on {suite}"), instructions(Some(suite)), AtMost(1.0));
    }
    goal("Share of kernels at a narrower width", all.narrower_share(), AtMost(0.1));
    for (label, [theirs, ours]) in [
        ("Kernels that spill", all.totals(|code| code.spills().into())),
        ("Spill bytes", all.totals(|code| code.spill_bytes)),
    ] {
        goal(label, Some(ours.into()), AtMost(theirs.into()));
    }

    let cycles = all.executed_ratios(|run| run.cycles);
    goal("Estimated cycles, ours over IGC's", cycles.mean(), AtMost(0.95));
    goal("  on the worst workload", cycles.greatest().map(|worst| worst.1), AtMost(1.15));
    goals
}
