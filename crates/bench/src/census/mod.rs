//! `census`: each form of instruction that we emit must be one that IGC emits too, or have a cited source.
//!
//! The validator knows only the rules that we have read of. This finds what we do that nothing vouches for.

mod forms;
mod sources;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::{Instruction, Target, decode_all};

use crate::compiler::Choice;
use crate::corpus::{Corpus, Program, Selection, Suite, Variant};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    compiler: Choice,
    /// List the forms that IGC emits too
    #[arg(long)]
    all: bool,
}

/// Each form, with a place where it occurs.
type Census = BTreeMap<String, String>;

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let (target, compiler) = (corpus.target, arguments.compiler.resolve(corpus.target)?);
    let programs = corpus.select(&arguments.selection, &Suite::ALL)?;
    let mut theirs = take(&programs, target, |program| corpus.igc_binary(program, Variant::Plain))?;
    let probes = corpus.add("census-probes", include_str!("probes.cl"), "")?;
    for &width in target.simd_widths {
        theirs.extend(take(&[&probes], target, |program| corpus.igc_binary(program, Variant::Simd(width.into())))?);
    }
    let ours = take(&programs, target, |program| compiler.binary(program))?;
    let (mut cited, mut unknown) = (0, 0);
    for (form, example) in &ours {
        if theirs.contains_key(form) {
            if arguments.all {
                println!("IGC      {form}");
            }
        } else if let Some(source) = sources::of(form, target) {
            cited += 1;
            println!("cited    {form}: {source}");
        } else {
            unknown += 1;
            println!("UNKNOWN  {form}: {example}");
        }
    }
    println!("Of our {} forms, IGC emits {} and {cited} have a source", ours.len(), ours.len() - cited - unknown);
    ensure!(unknown == 0, "{unknown} forms have neither");
    Ok(())
}

fn take(
    programs: &[&Program],
    target: &Target,
    build: impl Fn(&Program) -> Result<xebec_zebin::Program> + Sync,
) -> Result<Census> {
    let progress = Progress::new("counting", programs.len());
    let count = |program: &&Program| {
        let (mut census, mut seen) = (Census::new(), HashSet::<Instruction>::default());
        for kernel in progress.step(program, || build(program)).with_context(|| program.to_string())?.kernels {
            for (_, instruction) in decode_all(&kernel.code, target) {
                let instruction = instruction.with_context(|| format!("{program}, kernel `{}`", kernel.name))?;
                if !seen.insert(forms::anonymous(instruction)) {
                    continue;
                }
                for form in forms::of(&instruction) {
                    census.entry(form).or_insert_with(|| {
                        let text = instruction.text(target).to_string();
                        format!("`{}` in {program}", text.split_whitespace().collect::<Vec<_>>().join(" "))
                    });
                }
            }
        }
        Ok(census)
    };
    Ok(programs.par_iter().map(count).collect::<Result<Vec<Census>>>()?.into_iter().flatten().collect())
}
