//! The long run. `docs/testing.md` says how to use it.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Parser;
use rayon::prelude::*;
use xebec_generator::{CallKind, Case, Cuts, Failure, Variant, check, generate, reference, shrink};
use xebec_isa::Target;

/// Checks generated kernels: the interpreter before the optimiser against the simulator after the whole compiler.
#[derive(Parser)]
struct Command {
    /// The GPU.
    #[arg(long, default_value = "dg2", value_parser = |name: &str| Target::named(name).ok_or("no such target"))]
    target: &'static Target,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many kernels to check.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Compiles each kernel in one of its four ways, not in all.
    #[arg(long)]
    once: bool,
    /// Shrinks each failing kernel, and writes it into this folder as SEED.ll.
    #[arg(long, value_name = "FOLDER")]
    shrink: Option<PathBuf>,
    /// Prints the kernels instead of checking them.
    #[arg(long)]
    print: bool,
}

/// How often progress is shown, in kernels.
const PROGRESS_STEP: u64 = 500;

fn main() -> ExitCode {
    let command = Command::parse();
    let seeds = command.first..command.first.saturating_add(command.count);
    if command.print {
        seeds.for_each(|seed| print!("{}", xebec_llvm::print(&generate(seed, &Cuts::default()).module)));
        return ExitCode::SUCCESS;
    }
    xebec_pipeline::shorten_panic_reports();
    let [done, failed] = [0; 2].map(AtomicU64::new);
    let counts: Vec<AtomicU64> = CallKind::ALL.iter().map(|_| AtomicU64::new(0)).collect();
    seeds.par_bridge().for_each(|seed| {
        let case = generate(seed, &Cuts::default());
        for &kind in &case.kinds {
            counts[kind as usize].fetch_add(1, Ordering::Relaxed);
        }
        failed.fetch_add((!command.passes(seed, &case)).into(), Ordering::Relaxed);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(PROGRESS_STEP) {
            eprintln!("{done} of {} checked", command.count);
        }
    });
    let (done, failed) = (done.into_inner(), failed.into_inner());
    for (count, (_, description)) in counts.into_iter().zip(CallKind::ALL) {
        println!("{:>7} with {description}", count.into_inner());
    }
    println!("{} of {done} kernels agree", done - failed);
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Command {
    fn passes(&self, seed: u64, case: &Case) -> bool {
        let variants = Variant::all(seed).map(|variant| variant.on(self.target));
        let variants = if self.once { &variants[seed as usize % variants.len()..][..1] } else { &variants };
        let found = match reference(case) {
            Ok(expected) => {
                variants.iter().find_map(|&variant| Some((variant, check(case, variant, &expected).err()?)))
            }
            Err(failure) => Some((variants[0], failure)),
        };
        let Some((variant, failure)) = found else { return true };
        println!("seed {seed} ({}): {failure}", variant.build_options(case));
        if let Some(folder) = &self.shrink {
            let stage = failure.stage;
            let fails = |case: &Case| {
                let outcome = reference(case).and_then(|expected| check(case, variant, &expected));
                outcome.err().filter(|failure| failure.stage == stage)
            };
            let (case, failure) = shrink(seed, failure, fails);
            let path = folder.join(format!("{seed}.ll"));
            if let Err(error) =
                std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, report(&case, variant, &failure)))
            {
                eprintln!("cannot write {}: {error}", path.display());
            }
        }
        false
    }
}

/// Text that `xebec build` takes, with all else as comments.
fn report(case: &Case, variant: Variant, failure: &Failure) -> String {
    let comment = |text: &str| text.lines().map(|line| format!("; {line}\n")).collect::<String>();
    let launch = &case.launch;
    let heading = format!(
        "{failure}\ntarget: {}\noptions: {}\nglobal size {:?}, local size {:?}, offset {:?}",
        variant.target.name,
        variant.build_options(case),
        launch.global_size,
        launch.local_size,
        launch.global_offset
    );
    format!("{}\n{}\n{}", comment(&heading), xebec_llvm::print(&case.module), comment(&failure.evidence))
}
