//! The benchmark's table: a column for each suite, over the programs that both compilers build.

use super::code::Code;
use super::cost::Cost;
use super::{Build, Row};
use crate::corpus::Suite;
use crate::figures::geometric_mean;

const LABEL_WIDTH: usize = 44;
const COLUMN_WIDTH: usize = 16;

/// One kernel from both compilers.
struct Pair<'a> {
    program: &'a str,
    kernel: &'a str,
    theirs: Code,
    ours: Code,
}

impl Pair<'_> {
    fn ratio(&self, count: fn(&Code) -> usize) -> f64 {
        count(&self.ours) as f64 / count(&self.theirs) as f64
    }
}

pub fn print(rows: &[Row], worst: usize) {
    for row in rows {
        if let Err(reason) = &row.ours {
            println!("not built: {}: {}", row.name, reason.lines().next().unwrap_or_default());
        }
    }
    print_worst(rows, worst);

    let mut columns = Vec::new();
    for suite in Suite::ALL.map(Some).into_iter().chain([None]) {
        let rows: Vec<&Row> = rows.iter().filter(|row| suite.is_none_or(|suite| row.suite == suite)).collect();
        if !rows.is_empty() {
            columns.push(column(suite.map_or("all".into(), |suite| suite.to_string()), &rows));
        }
    }
    println!();
    for (line, (label, _)) in columns[0].iter().enumerate() {
        let cells: String = columns.iter().map(|column| format!("{:>COLUMN_WIDTH$}", column[line].1)).collect();
        println!("{label:<LABEL_WIDTH$}{cells}");
    }
}

fn print_worst(rows: &[Row], count: usize) {
    let mut pairs: Vec<Pair> = rows.iter().flat_map(pairs).filter(|pair| pair.ours.simd == pair.theirs.simd).collect();
    let ratio = |pair: &Pair| pair.ratio(|code| code.instructions);
    pairs.sort_by(|left, right| ratio(right).total_cmp(&ratio(left)));
    for pair @ Pair { program, kernel, theirs, ours } in pairs.iter().take(count) {
        let (ratio, simd, ours, theirs) = (ratio(pair), ours.simd, ours.instructions, theirs.instructions);
        println!("{ratio:5.2} times the instructions ({ours} to {theirs}, SIMD{simd}): {program} {kernel}");
    }
}

fn pairs(row: &Row) -> impl Iterator<Item = Pair<'_>> {
    row.ocloc.kernels.iter().filter_map(|(kernel, &theirs)| {
        Some(Pair { program: &row.name, kernel, theirs, ours: *row.ours.as_ref().ok()?.kernels.get(kernel)? })
    })
}

/// Each line's label, and this suite's cell.
fn column(title: String, rows: &[&Row]) -> Vec<(String, String)> {
    let builds: Vec<(&Build, &Build)> =
        rows.iter().filter_map(|row| Some((&row.ocloc, row.ours.as_ref().ok()?))).collect();
    let pairs: Vec<Pair> = rows.iter().flat_map(|row| pairs(row)).collect();
    let mut lines = vec![(String::new(), title)];
    let mut line = |label: &str, cell: String| lines.push((label.into(), cell));
    line("Programs built", format!("{} of {}", builds.len(), rows.len()));
    line("Kernels", pairs.len().to_string());

    if rows[0].ocloc.cost.is_some() {
        let costs: Vec<(Cost, Cost)> = builds.iter().filter_map(|(theirs, ours)| theirs.cost.zip(ours.cost)).collect();
        let side = |part: fn(&(Cost, Cost)) -> f64| costs.iter().map(part);
        let (theirs, ours) =
            (side(|cost| cost.0.cpu_seconds).sum::<f64>(), side(|cost| cost.1.cpu_seconds).sum::<f64>());
        line("CPU seconds in all: ocloc, ours", format!("{theirs:.1}, {ours:.2}"));
        let [theirs, ours] =
            [side(|cost| cost.0.peak_mib), side(|cost| cost.1.peak_mib)].map(|all| all.fold(0.0, f64::max));
        line("Highest peak in MiB: ocloc, ours", format!("{theirs:.0}, {ours:.0}"));
        for (name, gains) in [
            ("CPU time", side(|(theirs, ours)| theirs.cpu_seconds / ours.cpu_seconds)),
            ("Wall time", side(|(theirs, ours)| theirs.wall_seconds / ours.wall_seconds)),
            ("Peak memory", side(|(theirs, ours)| theirs.peak_mib / ours.peak_mib)),
        ] {
            let (mean, worst) = (geometric_mean(gains.clone()), gains.fold(f64::NAN, f64::min));
            line(&format!("{name}, ocloc over ours: mean, worst"), format!("{mean:.1}, {worst:.1}"));
        }
    }

    let same_width = || pairs.iter().filter(|pair| pair.ours.simd == pair.theirs.simd);
    let mean_ratio = |count| format!("{:.3}", geometric_mean(same_width().map(|pair| pair.ratio(count))));
    line("Instructions, ours over IGC's, same width", mean_ratio(|code| code.instructions));
    line("Sends, ours over IGC's, same width", mean_ratio(|code| code.sends));
    let count = |test: &dyn Fn(&Pair) -> bool| pairs.iter().filter(|pair| test(pair)).count();
    let narrower = count(&|pair| pair.ours.simd < pair.theirs.simd);
    line("Kernels of the same width, narrower", format!("{}, {narrower}", same_width().count()));
    let both = |test: &dyn Fn(&Code) -> bool| {
        format!("{}, {}", count(&|pair| test(&pair.theirs)), count(&|pair| test(&pair.ours)))
    };
    for width in [8, 16, 32] {
        line(&format!("SIMD{width} kernels: IGC, ours"), both(&|code| code.simd == width));
    }
    line("Kernels with scratch: IGC, ours", both(&|code| code.scratch_bytes > 0));
    lines
}
