//! `census`: each form of instruction that we emit must be one that IGC emits too, or have a cited source.
//!
//! The validator knows only the rules that we have read of. This finds what we do that nothing vouches for.

mod cases;
mod forms;
mod messages;
mod sources;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::{Instruction, Target, decode_all};

use crate::compiler::{Choice, Compiler};
use crate::corpus::{Corpus, Program, Selection, Suite, Variant};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    compiler: Choice,
    /// Of the execution tests' kernels, only those with this text in their name; may be repeated
    #[arg(long = "case", value_name = "TEXT")]
    cases: Vec<String>,
    /// List the forms that IGC emits too
    #[arg(long)]
    all: bool,
}

/// Each form, with an instruction that has it and where that is.
type Census = BTreeMap<String, (Instruction, String)>;

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let (target, compiler) = (corpus.target, arguments.compiler.resolve(corpus.target)?);
    let programs = compiler.without_images(corpus.select(&arguments.selection, &Suite::ALL)?);
    let of_igc = |program: &Program, variant| count(&corpus.igc_binary(program, variant)?, program, target);
    let mut theirs = take(&programs, |program| of_igc(program, Variant::Plain))?;
    let mut ours = take(&programs, |program| count(&compiler.binary(program)?, program, target))?;
    let probes = corpus.add("census-probes", include_str!("probes.cl"), "")?;
    for &width in target.simd_widths {
        theirs.extend(of_igc(&probes, Variant::Simd(width.into()))?);
    }
    let cases = cases::chosen(corpus, &arguments.cases)?;
    let progress = Progress::new("counting", cases.len());
    let count_one = |case| count_case(case, &compiler);
    let counted = cases.par_iter().map(|case| progress.step(&case.program, || count_one(case)));
    let counted = counted.collect::<Result<Vec<_>>>()?;
    drop(progress);
    for (case, builds) in cases.iter().zip(counted) {
        for (width, census) in builds {
            // IGC is slow, so it builds only the cases that have a new form. It cannot build them all.
            let is_new = |form: &String| !theirs.contains_key(form);
            if census.iter().any(|(form, (example, _))| is_new(form) && sources::of(form, example, target).is_none()) {
                theirs.extend(of_igc(&case.program, Variant::Simd(width.into())).unwrap_or_default());
            }
            ours.extend(census);
        }
    }
    report(&ours, &theirs, target, arguments.all)
}

fn report(ours: &Census, theirs: &Census, target: &Target, all: bool) -> Result<()> {
    let (mut cited, mut unknown) = (0, 0);
    for (form, (example, program)) in ours {
        if theirs.contains_key(form) {
            if all {
                println!("IGC      {form}");
            }
        } else if let Some(source) = sources::of(form, example, target) {
            cited += 1;
            println!("cited    {form}: {source}");
        } else {
            unknown += 1;
            let text = example.text(target).to_string();
            println!("UNKNOWN  {form}: `{}` in {program}", text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    println!("Of our {} forms, IGC emits {} and {cited} have a source", ours.len(), ours.len() - cited - unknown);
    ensure!(unknown == 0, "{unknown} forms have neither");
    Ok(())
}

fn take(programs: &[&Program], count: impl Fn(&Program) -> Result<Census> + Sync) -> Result<Census> {
    let progress = Progress::new("counting", programs.len());
    let count = |program: &&Program| progress.step(program, || count(program)).with_context(|| program.to_string());
    Ok(programs.par_iter().map(count).collect::<Result<Vec<Census>>>()?.into_iter().flatten().collect())
}

/// The forms of each build of a case, with its width.
fn count_case(case: &cases::Case, compiler: &Compiler) -> Result<Vec<(u8, Census)>> {
    let mut builds = Vec::new();
    for (width, options) in case.builds(compiler.target) {
        match compiler.with_options(&options).binary(&case.program) {
            Ok(binary) => builds.push((width, count(&binary, &case.program, compiler.target)?)),
            Err(error) if case.refusals.iter().any(|words| error.to_string().contains(words)) => {}
            Err(error) => return Err(error.context(format!("{} with `{options}`", case.program))),
        }
    }
    Ok(builds)
}

fn count(binary: &xebec_zebin::Program, program: &Program, target: &Target) -> Result<Census> {
    let (mut census, mut seen) = (Census::new(), HashSet::<Instruction>::default());
    for kernel in &binary.kernels {
        for (_, instruction) in decode_all(&kernel.code, target) {
            let instruction = instruction.with_context(|| format!("{program}, kernel `{}`", kernel.name))?;
            if !seen.insert(forms::anonymous(instruction)) {
                continue;
            }
            for form in forms::of(&instruction) {
                census.entry(form).or_insert_with(|| (instruction, program.to_string()));
            }
        }
    }
    Ok(census)
}
