//! Xebec's benchmark and long campaigns. `docs/testing.md` says what each checks.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod accuracy;
mod census;
mod compare;
mod compiler;
mod container;
mod corpus;
mod csmith;
mod device;
mod element;
mod encodings;
mod figures;
mod layer;
mod limits;
mod passes;
mod piglit;
mod platform;
mod progress;
mod scale;
mod simulator;
mod versus;
mod workloads;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use xebec_isa::{DG2, Target};

use crate::corpus::Corpus;

/// Measures Xebec against Intel's compiler, and checks it on other people's kernels.
#[derive(Parser)]
#[command(after_help = "Exit status: 0 if every check passed, 1 if not, 2 for a bad command line.")]
struct Arguments {
    /// The corpus's folder [default: $XEBEC_CORPUS, or xebec/corpus in your cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// The GPU, for versus, encodings, census, compare, piglit, platform, layer, workloads, accuracy and csmith: dg2 (the default), tgl or pvc
    #[arg(long, global = true, value_name = "NAME", value_parser = target_named)]
    target: Option<&'static Target>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Makes the corpus from Debian's packages. The other commands do so when it is missing.
    Corpus,
    /// Measures compile time, memory and the code's size and speed beside ocloc.
    Versus(versus::Arguments),
    /// Shows what has changed between two saved runs of `versus`.
    Difference(versus::difference::Arguments),
    /// Draws the README's chart from a saved run of `versus`.
    Chart(versus::chart::Arguments),
    /// Checks every instruction of IGC's binaries and ours against our decoder, our validator and iga64.
    Encodings(encodings::Arguments),
    /// Checks that IGC emits each form of instruction that we do, or that it has a cited source.
    Census(census::Arguments),
    /// Runs IGC's binary and ours on the simulator with generated inputs, and compares all memory.
    Compare(compare::Arguments),
    /// Runs piglit's programs against the results that they state.
    Piglit(piglit::Arguments),
    /// Runs csmith's random programs as kernels, and compares each lane with the host.
    Csmith(csmith::Arguments),
    /// Runs Debian's OpenCL applications and piglit's test programs on our OpenCL platform.
    Platform(platform::Arguments),
    /// Measures how long Intel's driver takes to build programs, with our layer and without.
    Layer(layer::Arguments),
    /// Runs real work against known answers, with both compilers, and estimates its cycles.
    Workloads(workloads::Arguments),
    /// Counts how often each pass fires on the corpus, and what switching it off costs.
    Passes(passes::Arguments),
    /// Measures how compile time grows with the input.
    Scale(scale::Arguments),
    /// Checks that extreme inputs build or are refused at once, under a cap on memory.
    Limits(limits::Arguments),
    /// Measures each math function's worst error against MPFR, on the simulator.
    Accuracy(accuracy::Arguments),
    /// Measures the simulator's speed beside Oclgrind's.
    Simulator(simulator::Arguments),
    /// The small parent of a command whose cost is measured.
    #[command(hide = true)]
    Measure {
        #[arg(required = true, last = true)]
        command: Vec<OsString>,
    },
    /// The child process that talks to an OpenCL platform.
    #[command(hide = true)]
    OpenclHost,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn target_named(name: &str) -> Result<&'static Target> {
    Target::named(name).context("choose dg2, tgl or pvc")
}

fn run(arguments: Arguments) -> Result<()> {
    let takes_target = matches!(
        arguments.command,
        Command::Versus(_)
            | Command::Encodings(_)
            | Command::Census(_)
            | Command::Compare(_)
            | Command::Piglit(_)
            | Command::Csmith(_)
            | Command::Platform(_)
            | Command::Layer(_)
            | Command::Workloads(_)
            | Command::Accuracy(_)
    );
    ensure!(takes_target || arguments.target.is_none(), "this command has no choice of target");
    let target = arguments.target.unwrap_or(&DG2);
    let corpus = || Ok::<_, anyhow::Error>(Corpus::open(arguments.corpus.as_deref())?.for_target(target));
    match &arguments.command {
        Command::Corpus => corpus().map(|corpus| println!("{corpus}")),
        Command::Versus(arguments) => versus::run(&corpus()?, arguments),
        Command::Difference(arguments) => versus::difference::run(arguments),
        Command::Chart(arguments) => versus::chart::run(arguments),
        Command::Encodings(arguments) => encodings::run(&corpus()?, arguments),
        Command::Census(arguments) => census::run(&corpus()?, arguments),
        Command::Compare(arguments) => compare::run(&corpus()?, arguments),
        Command::Piglit(arguments) => piglit::run(&corpus()?, arguments),
        Command::Csmith(own) => csmith::run(own, arguments.target),
        Command::Platform(own) => platform::run(arguments.corpus.as_deref(), own, target),
        Command::Layer(arguments) => layer::run(&corpus()?, arguments),
        Command::Workloads(arguments) => workloads::run(&corpus()?, arguments),
        Command::Passes(arguments) => passes::run(&corpus()?, arguments),
        Command::Scale(own) => scale::run(own, arguments.corpus.as_deref()),
        Command::Limits(own) => limits::run(own, arguments.corpus.as_deref()),
        Command::Accuracy(arguments) => accuracy::run(arguments, target),
        Command::Simulator(arguments) => simulator::run(arguments),
        Command::Measure { command } => versus::cost::report(command),
        Command::OpenclHost => Ok(xebec_witness::opencl::serve()?),
    }
}

/// Makes OpenCL calls through [`Command::OpenclHost`].
fn opencl_host() -> Result<xebec_witness::opencl::Host> {
    Ok(xebec_witness::opencl::Host::new(std::env::current_exe()?, "opencl-host")?)
}
