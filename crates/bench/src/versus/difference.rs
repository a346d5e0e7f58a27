//! `difference`: what has changed in our figures between two saved runs of the benchmark.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::code::Code;
use super::report::Report;
use super::summary::COSTS;
use crate::figures::{Ratios, show};
use crate::workloads::report::{COUNTS, Figures};

#[derive(Args)]
pub struct Arguments {
    /// What `versus --json` wrote for one build
    before: PathBuf,
    /// The same for another
    after: PathBuf,
}

/// The figures of each kernel or workload, by name.
type Named<'a, T> = BTreeMap<String, &'a T>;

pub fn run(arguments: &Arguments) -> Result<()> {
    let reports = [Report::read(&arguments.before)?, Report::read(&arguments.after)?];
    compare(
        "kernels",
        reports.each_ref().map(kernels),
        ("instructions", |code| code.instructions as f64),
        |old, new| {
            vec![
                change("SIMD", &old.simd, &new.simd),
                change("instructions", &old.instructions, &new.instructions),
                change("sends", &old.sends, &new.sends),
                change("spill bytes", &old.spill_bytes, &new.spill_bytes),
            ]
        },
    );
    compare(
        "workloads",
        reports.each_ref().map(workloads),
        ("estimated cycles", |run| run.cycles as f64),
        |old, new| {
            let counts = COUNTS
                .map(|(label, count)| change(&(label[..1].to_lowercase() + &label[1..]), &count(old), &count(new)));
            [&[change("SIMD", &old.simd, &new.simd)][..], &counts, &[change("bound", &old.bound, &new.bound)]].concat()
        },
    );
    // Two runs' times compare only as ratios to ocloc's.
    for (label, figure) in COSTS {
        let [before, after] = reports.each_ref().map(|report| report.part(None).gains(figure));
        let before: BTreeMap<&str, f64> = before.iter().collect();
        let changes: Ratios = after.iter().filter_map(|(name, gain)| Some((name, before.get(name)? / gain))).collect();
        if let Some((mean, (name, worst))) = changes.mean().zip(changes.greatest()) {
            println!("{label} beside ocloc's, after over before: {}; at worst {} on {name}", show(mean), show(worst));
        }
    }
    Ok(())
}

fn kernels(report: &Report) -> Named<'_, Code> {
    let built = report.programs.iter().filter_map(|row| Some((&row.name, &row.ours.as_ref().ok()?.kernels)));
    built
        .flat_map(|(program, kernels)| kernels.iter().map(move |(name, code)| (format!("{program} {name}"), code)))
        .collect()
}

fn workloads(report: &Report) -> Named<'_, Figures> {
    report.workloads.iter().map(|row| (row.name.clone(), &row.ours)).collect()
}

fn change<T: PartialEq + Display>(label: &str, old: &T, new: &T) -> Option<String> {
    (old != new).then(|| format!("{label} {old} -> {new}"))
}

/// Lists those that differ, from the greatest gain in `size` to the greatest loss, and those that only one run has.
fn compare<T>(
    what: &str,
    [before, after]: [Named<T>; 2],
    (size_name, size): (&str, fn(&T) -> f64),
    changes: impl Fn(&T, &T) -> Vec<Option<String>>,
) {
    let (mut lines, mut ratios) = (Vec::new(), Vec::new());
    for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (Some(old), Some(new)) = (before.get(name), after.get(name)) else {
            println!("only {}: {name}", if before.contains_key(name) { "before" } else { "after" });
            continue;
        };
        let (ratio, changes) = (size(new) / size(old), changes(old, new).into_iter().flatten().collect::<Vec<_>>());
        ratios.push((name, ratio));
        if !changes.is_empty() {
            lines.push((ratio, format!("{name}: {}", changes.join(", "))));
        }
    }
    lines.sort_by(|left, right| left.0.total_cmp(&right.0));
    lines.iter().for_each(|(ratio, line)| println!("{ratio:6.3} {line}"));
    let count = ratios.len();
    if let Some(mean) = ratios.into_iter().collect::<Ratios>().mean() {
        println!("{} of {count} {what} differ; {size_name}, after over before: {}", lines.len(), show(mean));
    }
}
