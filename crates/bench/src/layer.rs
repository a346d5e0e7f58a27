//! `layer`: how long an application waits for a program on Intel's driver, with our layer and without.
//!
//! The driver is in its capture-file mode. The time is the clock's, from making the program to the end of its build,
//! so ours includes clang and the driver's loading of our binary.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use xebec_witness::opencl::Code;

use crate::compiler::library;
use crate::corpus::{Corpus, Program, Selection, Suite};
use crate::figures::{Ratios, show};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Builds of each program on each side, of which the fastest counts
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The layer [default: the libxebec_layer.so beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

struct Measurement<'a> {
    program: &'a Program,
    driver: Duration,
    layer: Duration,
    /// If not, the layer's time includes the driver's build.
    is_ours: bool,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let library = library(arguments.library.as_deref(), "xebec_layer")?;
    let (host, target) = (crate::opencl_host()?, corpus.target.name);
    let measure = |program, code: Code| -> Result<Option<Measurement>> {
        let mut best = Measurement { program, driver: Duration::MAX, layer: Duration::MAX, is_ours: false };
        for _ in 0..arguments.runs {
            let Ok((_, driver)) = host.time_build(target, None, code.clone()) else { return Ok(None) };
            let (binary, layer) = host.time_build(target, Some(&library), code.clone()).context(program.to_string())?;

            best.is_ours = xebec_zebin::Program::read(&binary).is_ok_and(|binary| !binary.target.names_generator());
            (best.driver, best.layer) = (best.driver.min(driver), best.layer.min(layer));
        }
        Ok(Some(best))
    };

    let programs = corpus.select(&arguments.selection, &Suite::ALL)?;
    let (mut tables, progress) =
        ([("OpenCL C", Vec::new()), ("SPIR-V", Vec::new())], Progress::new("layer", programs.len()));
    for &program in &programs {
        let source = Code::Source { text: program.source_text()?, options: program.options.clone() };
        for ((_, table), code) in tables.iter_mut().zip([source, Code::Il(std::fs::read(&program.spirv)?)]) {
            table.extend(measure(program, code)?);
        }
        progress.step(program, || ());
    }
    drop(progress);
    report(&tables, programs.len());
    Ok(())
}

fn report(tables: &[(&str, Vec<Measurement>)], programs: usize) {
    println!("| From | Suite | Programs | Driver, s | With the layer, s | Ratio: geometric mean | Least | Greatest |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for (form, table) in tables {
        for suite in Suite::ALL.map(Some).into_iter().chain([None]) {
            let rows: Vec<_> =
                table.iter().filter(|row| suite.is_none_or(|suite| row.program.suite == suite)).collect();
            let ratios: Ratios = rows.iter().map(|row| ("", row.driver.div_duration_f64(row.layer))).collect();
            let (Some(mean), Some((_, least)), Some((_, greatest))) =
                (ratios.mean(), ratios.least(), ratios.greatest())
            else {
                continue;
            };
            let total = |time: fn(&Measurement) -> Duration| rows.iter().map(|row| time(row).as_secs_f64()).sum();
            let figures = [total(|row| row.driver), total(|row| row.layer), mean, least, greatest].map(show);
            let suite = suite.map_or("all".into(), |suite| suite.to_string());
            println!("| {form} | {suite} | {} | {} |", rows.len(), figures.join(" | "));
        }
    }
    for (form, table) in tables {
        let left: Vec<String> =
            table.iter().filter(|row| !row.is_ours).map(|row| format!(" {}", row.program)).collect();
        let refused = programs - table.len();
        println!("\nFrom {form}, the driver refuses {refused} programs even without the layer. They are left out.");
        println!("The layer leaves {} to the driver. They count with the time of both.{}", left.len(), left.concat());
    }
}
