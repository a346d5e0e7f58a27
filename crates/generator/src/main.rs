//! The long run. `docs/testing.md` says how to use it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use rayon::prelude::*;
use xebec_generator::{Case, Compiled, Cuts, Failure, Kind, Variant, check, generate, shrink};
use xebec_isa::Target;

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// Checks generated kernels: the interpreter before the optimiser against the simulator after the whole compiler.
#[derive(Parser)]
struct Command {
    /// The GPU. Without it, each seed chooses one.
    #[arg(long, value_parser = |name: &str| Target::named(name).ok_or("no such target"))]
    target: Option<&'static Target>,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many kernels to check.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// In how many random ways each kernel is compiled.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    ways: u32,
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
    let tally = Mutex::new(Tally::default());
    seeds.par_bridge().for_each(|seed| {
        let case = generate(seed, &Cuts::default());
        let builds = command.builds(seed, &case);
        let mut tally = tally.lock().expect("counting does not panic");
        tally.add(&case, builds);
        if tally.kernels.is_multiple_of(PROGRESS_STEP) {
            eprintln!("{} of {} checked", tally.kernels, command.count);
        }
    });
    let tally = tally.into_inner().expect("counting does not panic");
    tally.print();
    if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// What a run has met.
#[derive(Default)]
struct Tally {
    kernels: u64,
    failed: u64,
    kinds: BTreeMap<Kind, u64>,
    builds: BTreeMap<String, u64>,
}

impl Tally {
    fn add(&mut self, case: &Case, builds: Option<Vec<(Variant, Compiled)>>) {
        self.kernels += 1;
        self.failed += u64::from(builds.is_none());
        case.kinds.iter().for_each(|&kind| *self.kinds.entry(kind).or_default() += 1);
        for (variant, Compiled { width, spills }) in builds.into_iter().flatten() {
            let mut facts = vec![format!("for {} at SIMD{width}", variant.target.name)];
            facts.extend(variant.simd.is_none().then(|| "that choose their own width".into()));
            facts.extend(spills.then(|| "that spill".into()));
            facts.extend(variant.registers.map(|count| format!("with -xebec-registers={count}")));
            facts.extend(
                case.kinds.contains(&Kind::Call).then(|| format!("with calls, and -xebec-calls={}", variant.calls)),
            );
            let switches = variant.switches.iter().filter_map(|switch| switch.split('=').next());
            facts.extend(switches.filter(|switch| !switch.is_empty()).map(|switch| format!("with {switch}")));
            facts.into_iter().for_each(|fact| *self.builds.entry(fact).or_default() += 1);
        }
    }

    fn print(&self) {
        for (kind, description) in Kind::ALL {
            println!("{:>7} kernels with {description}", self.kinds.get(kind).unwrap_or(&0));
        }
        for (fact, count) in &self.builds {
            println!("{count:>7} builds {fact}");
        }
        println!("{} of {} kernels agree", self.kernels - self.failed, self.kernels);
    }
}

impl Command {
    /// Each way in which the kernel was built, unless one fails.
    fn builds(&self, seed: u64, case: &Case) -> Option<Vec<(Variant, Compiled)>> {
        let build = |way| {
            let variant = Variant::random(seed, way, self.target);
            let outcome = check(case, variant).map_err(|failure| self.complain(seed, case, variant, failure));
            Some((variant, outcome.ok()?))
        };
        (0..self.ways).map(build).collect()
    }

    fn complain(&self, seed: u64, case: &Case, variant: Variant, failure: Failure) {
        println!("seed {seed} ({}, {}): {failure}", variant.target.name, variant.build_options(case));
        let Some(folder) = &self.shrink else { return };
        let stage = failure.stage;
        let (case, failure) = shrink(seed, failure, |case| check(case, variant).err().filter(|it| it.stage == stage));
        let path = folder.join(format!("{seed}.ll"));
        if let Err(error) =
            std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, report(&case, variant, &failure)))
        {
            eprintln!("cannot write {}: {error}", path.display());
        }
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
