//! `scale`: how compile time grows with the input, as ratios within one run.

mod addresses;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use xebec_opt::Optimizer;
use xebec_pipeline::Options;

/// Each size is measured so often, and the least time counts.
const RUNS: usize = 5;

#[derive(Args)]
pub struct Arguments {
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
    time: fn(&str) -> Result<Duration>,
    /// The most that the larger may take, in multiples of the smaller's time.
    limit: f64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let shapes: Vec<&Shape> =
        addresses::SHAPES.iter().filter(|shape| crate::corpus::passes(&arguments.shapes, shape.name)).collect();
    ensure!(!shapes.is_empty(), "no shape matches");
    if let Some(size) = arguments.print {
        shapes.iter().for_each(|shape| print!("{}", (shape.text)(size)));
        return Ok(());
    }
    let mut too_slow = Vec::new();
    println!("{:36}{:>9}{:>11}{:>9}{:>11}{:>8}{:>8}", "", "size", "ms", "size", "ms", "ratio", "limit");
    for Shape { name, text, sizes, time, limit } in shapes {
        let (texts, mut least) = (sizes.map(text), [f64::MAX; 2]);
        for _ in 0..RUNS {
            for (text, least) in texts.iter().zip(&mut least) {
                *least = least.min(time(text)?.as_secs_f64() * 1e3);
            }
        }
        let ([small, large], [short, long]) = (sizes, least);
        println!("{name:36}{small:9}{short:11.2}{large:9}{long:11.2}{:8.1}{limit:8.1}", long / short);
        too_slow.extend((long / short > *limit).then_some(*name));
    }
    ensure!(too_slow.is_empty(), "time grows too fast on: {}", too_slow.join(", "));
    Ok(())
}

/// The optimiser alone, without the reader and the back end.
fn optimizer_time(text: &str) -> Result<Duration> {
    let (module, settings) = (xebec_llvm::parse(text)?, xebec_pipeline::optimizer_settings(&Options::default()));
    let start = Instant::now();
    let optimizer = Optimizer::new(module, settings)?;
    optimizer.module().kernels().try_for_each(|(id, _)| optimizer.lower(id).map(drop))?;
    Ok(start.elapsed())
}
