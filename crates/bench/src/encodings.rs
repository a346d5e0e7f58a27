//! `encodings`: holds our instruction set to Intel's compiler and to Intel's disassembler.
//!
//! Each instruction must decode, pass our validator, encode to the same bytes, and print as iga64 prints it. On IGC's
//! binaries that checks our reading of the hardware's rules; on ours it checks what the compiler emits.

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::{Target, audit};
use xebec_witness::iga;

use crate::compiler::{Choice, Compiler};
use crate::container::validated;
use crate::corpus::{Corpus, Program, Selection, Suite, Variant};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    compiler: Choice,
    /// Check only IGC's binaries
    #[arg(long, conflicts_with = "Choice")]
    igc: bool,
    /// Check only ours
    #[arg(long, conflicts_with = "igc")]
    ours: bool,
    /// Build ours from each program's OpenCL C, and not from its SPIR-V
    #[arg(long, conflicts_with = "igc")]
    from_source: bool,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let mut programs = corpus.select(&arguments.selection, &Suite::ALL)?;
    if !corpus.target.has_sampler {
        // IGC builds those with messages to a sampler that is not there.
        programs = arguments.compiler.resolve(corpus.target)?.without_images(programs);
    }
    let mut failures = 0;
    if !arguments.ours {
        failures += check_all("IGC's", corpus.target, &programs, |program| corpus.igc_binary(program, Variant::Plain));
    }
    if !arguments.igc {
        let compiler = arguments.compiler.resolve(corpus.target)?;
        let build = if arguments.from_source { Compiler::build_source } else { Compiler::build };
        failures +=
            check_all("our", corpus.target, &programs, |program| validated(&build(&compiler, program)?, corpus.target));
    }
    ensure!(failures == 0, "{failures} programs fail");
    Ok(())
}

/// Returns the number of programs that fail.
fn check_all(
    whose: &str,
    target: &Target,
    programs: &[&Program],
    build: impl Fn(&Program) -> Result<xebec_zebin::Program> + Sync,
) -> usize {
    let progress = Progress::new("checking", programs.len());
    let check_one = |program: &&Program| progress.step(program, || check(&build(program)?, target));
    let results: Vec<Result<u32>> = programs.par_iter().map(check_one).collect();
    drop(progress);
    for (program, result) in programs.iter().zip(&results) {
        if let Err(error) = result {
            println!("FAILS    {whose} {program}: {error:#}");
        }
    }
    let (passed, instructions) = (results.iter().flatten().count(), results.iter().flatten().sum::<u32>());
    println!("{passed} of {whose} {} binaries pass, with {instructions} instructions", programs.len());
    programs.len() - passed
}

/// Returns the number of instructions.
fn check(binary: &xebec_zebin::Program, target: &Target) -> Result<u32> {
    let check_code = |code: &[u8]| -> Result<u32> {
        audit::round_trip(code, target)?;
        Ok(audit::compare_listing(code, &iga::disassemble(target.iga_name, code, audit::IGA_FLAGS)?, target)?)
    };
    let kernels = binary.kernels.par_iter();
    let counts: Vec<_> =
        kernels.map(|kernel| check_code(&kernel.code).with_context(|| format!("kernel `{}`", kernel.name))).collect();
    counts.into_iter().sum()
}
