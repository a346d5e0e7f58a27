//! `passes`: how often each of the optimiser's passes fires on the corpus, and what switching it off costs.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::Target;
use xebec_pipeline::{Build, Input, Options};

use crate::corpus::{Corpus, Program, Selection, Suite};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Only this pass; may be repeated
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',')]
    passes: Vec<String>,
}

/// One pass's effect on some programs.
#[derive(Clone, Copy, Default)]
struct Effect {
    programs: usize,
    kernels: usize,
    /// Programs that cannot be built without it.
    refused: usize,
    /// Kernels that lose SIMD width without it, less those that gain.
    narrower: i64,
    /// These are what is added without it, in the kernels that keep their width.
    instructions: i64,
    messages: i64,
    scratch_bytes: i64,
}

#[derive(Clone, Copy)]
struct Code {
    simd: u32,
    instructions: i64,
    messages: i64,
    scratch_bytes: i64,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let all: Vec<String> = xebec_opt::passes()[1..].iter().map(|pass| pass.0.to_owned()).collect();
    let passes = if arguments.passes.is_empty() { &all } else { &arguments.passes };
    passes.iter().try_for_each(|pass| Options::default().skip_pass(pass))?;
    let programs = corpus.select(&arguments.selection, &Suite::ALL)?;
    let progress = Progress::new("building", programs.len());
    let rows: Vec<_> = programs.par_iter().map(|program| progress.step(program, || measure(program, passes))).collect();
    drop(progress);

    let mut measured = Vec::new();
    for (program, row) in programs.iter().zip(rows) {
        match row {
            Ok(row) => measured.push(row),
            Err(error) => eprintln!("{program} is left out: {error:#}"),
        }
    }
    let kernels: Vec<Code> = measured.iter().flat_map(|row| row.0.iter().copied()).collect();
    let (instructions, messages): (i64, i64) =
        (kernels.iter().map(|code| code.instructions).sum(), kernels.iter().map(|code| code.messages).sum());
    println!(
        "{} programs, {} kernels, {instructions} instructions, {messages} messages.\n",
        measured.len(),
        kernels.len()
    );
    println!(
        "| Pass | Programs | Kernels | Off: instructions | Messages | Scratch bytes | Narrower kernels | Refused programs |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (index, pass) in passes.iter().enumerate() {
        let sum = |figure: fn(&Effect) -> i64| measured.iter().map(|row| figure(&row.1[index])).sum::<i64>();
        println!(
            "| `{pass}` | {} | {} | {:+} | {:+} | {:+} | {} | {} |",
            sum(|effect| effect.programs as i64),
            sum(|effect| effect.kernels as i64),
            sum(|effect| effect.instructions),
            sum(|effect| effect.messages),
            sum(|effect| effect.scratch_bytes),
            sum(|effect| effect.narrower),
            sum(|effect| effect.refused as i64),
        );
    }
    Ok(())
}

/// The program's kernels as they are usually built, and each pass's effect on them.
fn measure(program: &Program, passes: &[String]) -> Result<(Vec<Code>, Vec<Effect>)> {
    let bytes = std::fs::read(&program.spirv).with_context(|| format!("reading {}", program.spirv.display()))?;
    let input = Input { bytes: &bytes, path: None };
    let mut options = Options::default();
    options.optimizer.list_changes = true;
    let usual = xebec_pipeline::build(input, &options)?;
    let usual_code = count(&usual, options.target);
    let kernels: BTreeSet<&str> = usual.program.entry_points().map(|kernel| kernel.name.as_str()).collect();

    let effect = |pass: &String| {
        let changed: Vec<&String> =
            usual.changes.iter().filter(|(_, passes)| passes.contains(&pass.as_str())).map(|entry| entry.0).collect();
        if changed.is_empty() {
            return Ok(Effect::default());
        }
        let kernels = changed.iter().filter(|name| kernels.contains(name.as_str())).count();
        let mut effect = Effect { programs: 1, kernels, ..Effect::default() };
        let mut options = Options::default();
        options.skip_pass(pass)?;
        let Ok(without) = xebec_pipeline::build(input, &options) else { return Ok(Effect { refused: 1, ..effect }) };
        for (with, without) in usual_code.iter().zip(count(&without, options.target)) {
            effect.narrower += with.simd.cmp(&without.simd) as i64;
            if with.simd == without.simd {
                effect.instructions += without.instructions - with.instructions;
                effect.messages += without.messages - with.messages;
                effect.scratch_bytes += without.scratch_bytes - with.scratch_bytes;
            }
        }
        Ok(effect)
    };
    let effects = passes.iter().map(effect).collect::<Result<_>>()?;
    Ok((usual_code, effects))
}

fn count(build: &Build, target: &'static Target) -> Vec<Code> {
    let code = |kernel: &xebec_zebin::Kernel| {
        let instructions = || xebec_isa::decode_all(&kernel.code, target).filter_map(|(_, decoded)| decoded.ok());
        Code {
            simd: kernel.execution_env.simd_size,
            instructions: instructions().count() as i64,
            messages: instructions().filter(|instruction| instruction.as_send().is_some()).count() as i64,
            scratch_bytes: kernel.scratch_size().into(),
        }
    };
    build.program.entry_points().map(code).collect()
}
