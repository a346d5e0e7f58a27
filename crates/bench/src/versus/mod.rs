//! `versus`: the benchmark. Builds the corpus with ocloc and with our compiler, in turn, and compares cost and code.

pub mod chart;
mod code;
pub mod cost;
pub mod difference;
mod goals;
mod report;
mod summary;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;

use self::report::{Build, Report, Row};
use crate::compiler::{Choice, Compiler, OUTPUT};
use crate::container::validated;
use crate::corpus::{Corpus, Program, Selection, Suite, Variant};
use crate::progress::Progress;
use crate::workloads::{self, Measured};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    compiler: Choice,
    /// Compare only the code, with IGC's cached binaries
    #[arg(long)]
    quick: bool,
    /// List this many kernels where our code is longest beside IGC's
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    worst: usize,
    /// Fail if a goal is missed
    #[arg(long)]
    check: bool,
    /// Save the figures here, for `difference` and `chart`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let compiler = arguments.compiler.resolve(corpus.target)?;
    let programs = compiler.without_images(corpus.select(&arguments.selection, &Suite::ALL)?);
    let progress = Progress::new("building", programs.len());
    let row = |program: &&Program| progress.step(program, || build_both(corpus, &compiler, program, arguments.quick));
    // Timed builds have the machine to themselves.
    let rows: Result<Vec<Row>> =
        if arguments.quick { programs.par_iter().map(row).collect() } else { programs.iter().map(row).collect() };
    drop(progress);

    let rows = rows?;
    let is_whole = arguments.selection.suites.is_empty() && arguments.selection.programs.is_empty();
    let (measured, failed_workloads) = workloads::measure(corpus, &compiler, &workloads::of(&programs, is_whole));
    let report = Report { programs: rows, workloads: measured.iter().map(Measured::row).collect(), failed_workloads };
    summary::print(&report, arguments.worst);
    let missed = goals::check(&report);
    if let Some(path) = &arguments.json {
        report.write(path)?;
    }
    ensure!(report.failed_workloads.is_empty(), "workloads fail:\n{}", report.failed_workloads.join("\n"));
    ensure!(missed == 0 || !arguments.check, "{missed} of the goals are missed");
    Ok(())
}

fn build_both(corpus: &Corpus, compiler: &Compiler, program: &Program, quick: bool) -> Result<Row> {
    let untimed =
        |binary: Result<_>| Ok(Build { cost: None, kernels: code::count(&binary?, compiler.target.iga_name)? });
    let (ocloc, ours) = if quick {
        (untimed(corpus.igc_binary(program, Variant::Plain)), untimed(compiler.binary(program)))
    } else {
        (timed(&Compiler::ocloc(compiler.target)?, program), timed(compiler, program))
    };
    let ocloc = ocloc.with_context(|| format!("ocloc on {program}"))?;
    let ours = ours.and_then(|ours| {
        let missing: Vec<_> = ocloc.kernels.keys().filter(|name| !ours.kernels.contains_key(*name)).collect();
        ensure!(missing.is_empty(), "the binary lacks {missing:?}");
        Ok(ours)
    });
    Ok(Row { suite: program.suite, name: program.to_string(), ocloc, ours: ours.map_err(|error| format!("{error:#}")) })
}

/// A build counts only if Intel's tools accept its result.
fn timed(compiler: &Compiler, program: &Program) -> Result<Build> {
    let folder = tempfile::tempdir()?;
    let cost = cost::measure(&compiler.command_line(program, compiler.target.ocloc_name, folder.path()))?;
    let binary = std::fs::read(folder.path().join(OUTPUT)).context("the build left no binary")?;
    let kernels = code::count(&validated(&binary, compiler.target)?, compiler.target.iga_name)?;
    Ok(Build { cost: Some(cost), kernels })
}
