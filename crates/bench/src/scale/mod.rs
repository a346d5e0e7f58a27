//! `scale`: how compile time grows with the input, as ratios within one run.

mod addresses;
mod calls;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use xebec_witness::DG2;

use crate::compiler::{Choice, Compiler};
use crate::versus::cost;

/// Each size is measured so often, and the least time counts.
const RUNS: usize = 5;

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
    /// Builds a file in a fresh process, and gives the milliseconds that count.
    time: fn(&Compiler, &Path) -> Result<f64>,
    limit: Limit,
}

/// The most that the larger program may take.
#[derive(Clone, Copy)]
enum Limit {
    /// In multiples of the smaller's time.
    Ratio(f64),
    Milliseconds(f64),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let shapes: Vec<&Shape> = addresses::SHAPES
        .iter()
        .chain(calls::SHAPES)
        .filter(|shape| crate::corpus::passes(&arguments.shapes, shape.name))
        .collect();
    ensure!(!shapes.is_empty(), "no shape matches");
    if let Some(size) = arguments.print {
        shapes.iter().for_each(|shape| print!("{}", (shape.text)(size)));
        return Ok(());
    }
    let (compiler, folder) = (arguments.compiler.resolve()?, tempfile::tempdir()?);
    let files = ["small.ll", "large.ll"].map(|name| folder.path().join(name));
    let mut too_slow = Vec::new();
    println!("{:36}{:>9}{:>11}{:>9}{:>11}{:>8}{:>8}", "", "size", "ms", "size", "ms", "ratio", "limit");
    for Shape { name, text, sizes, time, limit } in shapes {
        files.iter().zip(sizes).try_for_each(|(file, &size)| std::fs::write(file, text(size)))?;
        let mut least = [f64::MAX; 2];
        for _ in 0..RUNS {
            for (file, least) in files.iter().zip(&mut least) {
                *least = least.min(time(&compiler, file)?);
            }
        }
        let ([small, large], [short, long]) = (sizes, least);
        let (limit, is_over) = match *limit {
            Limit::Ratio(most) => (format!("{most:.1}"), long / short > most),
            Limit::Milliseconds(most) => (format!("{most} ms"), long > most),
        };
        println!("{name:36}{small:9}{short:11.2}{large:9}{long:11.2}{:8.1}{limit:>8}", long / short);
        too_slow.extend(is_over.then_some(*name));
    }
    ensure!(too_slow.is_empty(), "time grows too fast on: {}", too_slow.join(", "));
    Ok(())
}

/// The CPU time of the whole compiler, over all its threads.
fn process_time(compiler: &Compiler, file: &Path) -> Result<f64> {
    let line = compiler.command_line_for(file, DG2, file.parent().context("the file has no folder")?);
    Ok(cost::measure(&line)?.cpu_seconds * 1e3)
}

/// The optimiser's passes alone, without the reader and the back end, as the compiler itself times them.
fn optimizer_time(compiler: &Compiler, file: &Path) -> Result<f64> {
    let line = compiler.command_line_for(file, DG2, file.parent().context("the file has no folder")?);
    let output = Command::new(&line[0]).args(&line[1..]).args(["-options", "-xebec-time-passes"]).output()?;
    let table = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the build failed: {table:.600}");
    let passes = xebec_opt::passes();
    let rows = table.lines().filter(|row| passes.iter().any(|pass| row.split(' ').next_back() == Some(pass.0)));
    let milliseconds = rows.filter_map(|row| row.split_whitespace().next()?.parse::<f64>().ok()).sum();
    ensure!(milliseconds > 0.0, "the compiler reports no time for its passes");
    Ok(milliseconds)
}
