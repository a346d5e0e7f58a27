//! `scale`: how compile time and memory grow with the input, and how time falls with cores, as ratios within one run.

mod addresses;
mod calls;
mod programs;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use xebec_witness::DG2;

use crate::compiler::{Choice, Compiler};
use crate::corpus::{self, Corpus, Suite};
use crate::versus::cost;

/// Each size is measured so often, and the least time counts.
const RUNS: usize = 5;
/// The same for [`CORES`], whose builds are so short that a moment's other work spoils several.
const RUNS_ON_CORES: usize = 50;

/// Ten times the input may take 1.3 times ten times as much.
const LINEAR: Limit = Limit::Ratio(13.0);

/// The row that is no shape, and how many times sooner it must be done.
const CORES: &str = "two cores over one";
const LEAST_GAIN_OF_CORES: f64 = 1.6;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    compiler: Choice,
    /// Only the shapes with this text in their name; may be repeated
    #[arg(long = "shape", value_name = "TEXT")]
    shapes: Vec<String>,
    /// Print the LLVM text of the chosen shapes at this size, and measure nothing
    #[arg(long, value_name = "SIZE")]
    print: Option<usize>,
}

/// A family of programs.
struct Shape {
    name: &'static str,
    /// The LLVM text of the program of a size.
    text: fn(usize) -> String,
    sizes: [usize; 2],
    /// Builds a file in a fresh process.
    measure: fn(&Compiler, &Path) -> Result<Measured>,
    limit: Limit,
}

/// The milliseconds that count, and the peak MiB if those do.
type Measured = (f64, Option<f64>);

/// The most that the larger program may take.
#[derive(Clone, Copy)]
enum Limit {
    /// In multiples of the smaller's time, and of its memory.
    Ratio(f64),
    Milliseconds(f64),
}

pub fn run(arguments: &Arguments, corpus: Option<&Path>) -> Result<()> {
    let is_chosen = |name| corpus::passes(&arguments.shapes, name);
    let mut shapes: Vec<&Shape> = [addresses::SHAPES, calls::SHAPES, programs::SHAPES].into_iter().flatten().collect();
    shapes.retain(|shape| is_chosen(shape.name));
    ensure!(!shapes.is_empty() || is_chosen(CORES), "no shape matches");
    if let Some(size) = arguments.print {
        shapes.iter().for_each(|shape| print!("{}", (shape.text)(size)));
        return Ok(());
    }
    let (compiler, folder) = (arguments.compiler.resolve(&xebec_isa::DG2)?, tempfile::tempdir()?);
    let mut over = Vec::new();
    println!(
        "{:36}{:>9}{:>10}{:>9}{:>10}{:>7}{:>8}{:>7}{:>7}{:>7}",
        "", "size", "ms", "size", "ms", "ratio", "limit", "MiB", "MiB", "ratio"
    );
    for shape in shapes {
        over.extend(is_over_limit(shape, &compiler, folder.path())?.then_some(shape.name));
    }
    if is_chosen(CORES) {
        over.extend(
            (gain_of_cores(&compiler, &Corpus::open(corpus)?, folder.path())? < LEAST_GAIN_OF_CORES).then_some(CORES),
        );
    }
    ensure!(over.is_empty(), "beyond the limit: {}", over.join(", "));
    Ok(())
}

/// Measures two things in turn, and gives each one's quickest run.
fn quickest(runs: usize, mut measure: impl FnMut(usize) -> Result<Measured>) -> Result<[Measured; 2]> {
    let mut best = [(f64::MAX, None); 2];
    for which in (0..2).cycle().take(2 * runs) {
        best[which] = std::cmp::min_by(best[which], measure(which)?, |a, b| a.0.total_cmp(&b.0));
    }
    Ok(best)
}

/// Measures a shape, and prints its row.
fn is_over_limit(shape: &Shape, compiler: &Compiler, folder: &Path) -> Result<bool> {
    let Shape { name, text, sizes: [small, large], measure, limit } = *shape;
    let files = ["small.ll", "large.ll"].map(|name| folder.join(name));
    files.iter().zip([small, large]).try_for_each(|(file, size)| std::fs::write(file, text(size)))?;
    let [(short, less), (long, more)] = quickest(RUNS, |which| measure(compiler, &files[which]))?;
    let memory = less.zip(more);
    let (limit, is_over) = match limit {
        Limit::Ratio(most) => {
            (format!("{most:.1}"), long / short > most || memory.is_some_and(|(less, more)| more / less > most))
        }
        Limit::Milliseconds(most) => (format!("{most} ms"), long > most),
    };
    let memory = memory.map(|(less, more)| format!("{less:7.0}{more:7.0}{:7.1}", more / less)).unwrap_or_default();
    println!("{name:36}{small:9}{short:10.2}{large:9}{long:10.2}{:7.1}{limit:>8}{memory}", long / short);
    Ok(is_over)
}

/// By the wall clock, on darktable's largest program.
fn gain_of_cores(compiler: &Compiler, corpus: &Corpus, folder: &Path) -> Result<f64> {
    let line = compiler.command_line(corpus.program(Suite::Darktable, "basic")?, DG2, folder);
    let [(one, _), (two, _)] = quickest(RUNS_ON_CORES, |which| {
        let threads = [("RAYON_NUM_THREADS", ["1", "2"][which])];
        Ok((cost::measure_with(&threads, &line)?.wall_seconds * 1e3, None))
    })?;
    println!("{CORES:36}{:9}{one:10.2}{:9}{two:10.2}{:7.2}{LEAST_GAIN_OF_CORES:8.1}", 1, 2, one / two);
    Ok(one / two)
}

/// The CPU time of the whole compiler, over all its threads, and its memory.
fn process_cost(compiler: &Compiler, file: &Path) -> Result<Measured> {
    let line = compiler.command_line_for(file, DG2, file.parent().context("the file has no folder")?);
    let cost = cost::measure(&line)?;
    Ok((cost.cpu_seconds * 1e3, Some(cost.peak_mib)))
}

/// The optimiser's passes alone, without the reader and the back end, as the compiler itself times them.
fn optimizer_cost(compiler: &Compiler, file: &Path) -> Result<Measured> {
    let line = compiler.command_line_for(file, DG2, file.parent().context("the file has no folder")?);
    let output = Command::new(&line[0]).args(&line[1..]).args(["-options", "-xebec-time-passes"]).output()?;
    let table = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the build failed: {table:.600}");
    let passes = xebec_opt::passes();
    let rows = table.lines().filter(|row| passes.iter().any(|pass| row.split(' ').next_back() == Some(pass.0)));
    let milliseconds = rows.filter_map(|row| row.split_whitespace().next()?.parse::<f64>().ok()).sum();
    ensure!(milliseconds > 0.0, "the compiler reports no time for its passes");
    Ok((milliseconds, None))
}
