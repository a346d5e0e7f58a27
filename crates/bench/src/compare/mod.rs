//! `compare`: runs IGC's binary and ours on the simulator with the same inputs, and compares all memory.
//!
//! `ladder`, `images`, `hashcat` and `handshake` make the inputs, `judge` decides about one kernel with the help of
//! `reference` and `texels`, and `memory` says what counts as equal.

mod handshake;
pub mod hashcat;
mod images;
mod judge;
mod ladder;
mod memory;
mod reference;
mod texels;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_witness::opencl::Host;

use self::judge::{Agreement, Verdict};
use self::reference::Reference;
use crate::compiler::{Choice, Compiler};
use crate::corpus::{Corpus, Program, Selection, Suite, passes};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Only kernels with this text in their name; may be repeated
    #[arg(long = "kernel", value_name = "TEXT")]
    kernels: Vec<String>,
    #[command(flatten)]
    compiler: Choice,
    /// Chooses the inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also list the kernels that agree
    #[arg(long)]
    verbose: bool,
}

struct Row {
    suite: Suite,
    name: String,
    /// The size of IGC's code: the smallest failure is the one to debug first.
    size: usize,
    verdict: Verdict,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let compiler = arguments.compiler.resolve(corpus.target)?;
    let programs = compiler.without_images(corpus.select(&arguments.selection, &Suite::ALL)?);
    let host = crate::opencl_host()?;
    let progress = Progress::new("comparing", programs.len());
    let compare =
        |program: &&Program| progress.step(program, || compare_program(corpus, &compiler, &host, program, arguments));
    let mut rows: Vec<Row> =
        programs.par_iter().map(compare).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    drop(progress);
    ensure!(!rows.is_empty(), "no kernel matches");

    rows.sort_by_key(|row| row.size);
    print_kernels(&rows, arguments.verbose);
    print_totals(&rows);
    let failures = rows.iter().filter(|row| matches!(row.verdict, Verdict::Fails(_) | Verdict::NotBuilt(_))).count();
    ensure!(failures == 0, "{failures} kernels fail");
    Ok(())
}

fn compare_program(
    corpus: &Corpus,
    compiler: &Compiler,
    host: &Host,
    program: &Program,
    arguments: &Arguments,
) -> Result<Vec<Row>> {
    let reference = Reference::new(corpus, program, host)?;
    let kernels = reference.binary.entry_points().filter(|kernel| passes(&arguments.kernels, &kernel.name));
    let kernels: Vec<_> = kernels.collect();
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    let ours = compiler.binary(program);
    let row = |kernel: &&xebec_zebin::Kernel| {
        let verdict = match &ours {
            Ok(ours) => judge::judge(&reference, ours, kernel, arguments.seed),
            Err(error) => Verdict::NotBuilt(format!("{program}: {error:#}")),
        };
        Row { suite: program.suite, name: format!("{program} {}", kernel.name), size: kernel.code.len(), verdict }
    };
    Ok(kernels.par_iter().map(row).collect())
}

fn print_kernels(rows: &[Row], verbose: bool) {
    let mut not_built = BTreeMap::new();
    for Row { name, size, verdict, .. } in rows {
        match verdict {
            Verdict::Agrees(agreement) if verbose || agreement.overruled + agreement.in_part > 0 => {
                println!("agrees   {name}: {agreement}")
            }
            Verdict::Agrees(_) => {}
            Verdict::LeftOut(reason) => println!("left out {name}: {reason}"),
            Verdict::NotBuilt(message) => *not_built.entry(message).or_insert(0) += 1,
            Verdict::Fails(how) => println!("FAILS    {name} ({size} bytes from IGC): {how}"),
        }
    }
    for (message, kernels) in not_built {
        println!("FAILS    {kernels} kernels of {message}");
    }
}

fn print_totals(rows: &[Row]) {
    println!(
        "\nsuite      kernels  agree  wrote memory  bit for bit  left out  fail  inputs  in part  undefined  overruled"
    );
    for suite in Suite::ALL.map(Some).into_iter().chain([None]) {
        let verdicts: Vec<_> =
            rows.iter().filter(|row| suite.is_none_or(|suite| row.suite == suite)).map(|row| &row.verdict).collect();
        if verdicts.is_empty() {
            continue;
        }
        let total = |count: fn(&Agreement) -> usize| -> usize {
            verdicts
                .iter()
                .map(|verdict| if let Verdict::Agrees(agreement) = verdict { count(agreement) } else { 0 })
                .sum()
        };
        let (agree, left_out) = (total(|_| 1), verdicts.iter().filter(|v| matches!(v, Verdict::LeftOut(_))).count());
        println!(
            "{:<10} {:>7} {agree:>6} {:>13} {:>12} {left_out:>9} {:>5} {:>7} {:>8} {:>10} {:>10}",
            suite.map_or("all".into(), |suite| suite.to_string()),
            verdicts.len(),
            total(|agreement| usize::from(agreement.wrote > 0)),
            total(|agreement| usize::from(agreement.inexact == 0)),
            verdicts.len() - agree - left_out,
            total(|agreement| agreement.inputs),
            total(|agreement| agreement.in_part),
            total(|agreement| agreement.undefined),
            total(|agreement| agreement.overruled),
        );
    }
}
