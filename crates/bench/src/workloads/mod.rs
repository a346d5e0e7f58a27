//! `workloads`: real work, driven as its application drives it, against answers worked out on the host.
//!
//! Each runs on the simulator with IGC's binary and with ours, and both must give the answer before their costs are
//! compared. PoCL can run them too, to show that the answer is right.

mod answers;
mod byte_offset;
mod clblast;
mod darktable;
mod hashcat;
mod inputs;
mod integration;
mod matrices;
mod median;
mod pyrit;
pub mod report;
mod staples;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_sim::Options;
use xebec_witness::opencl::{Argument, Buffers, Call};

use self::answers::*;
use self::inputs::*;
use self::report::{Figures, Row, Runs};
use crate::compiler::{Choice, Compiler};
use crate::corpus::{Corpus, Program, Suite, Variant, passes};
use crate::device::Simulator;

use crate::progress::Progress;

/// Makes a call on some device.
type Device<'a> = dyn FnMut(&Call) -> Result<Buffers> + 'a;
/// Makes a workload's calls, and checks their results.
type Driver = fn(&Program, &mut Device) -> Result<()>;

/// Where a workload's program comes from.
#[derive(Clone, Copy)]
enum Origin {
    Listed(Suite, &'static str),
    Made(fn(&Corpus) -> Result<Program>),
    /// The example for the matrix engine, which PoCL and some targets lack. It is no part of `versus`.
    Matrices,
}

pub struct Workload(&'static str, Origin, Driver);

static WORKLOADS: [Workload; 18] = [
    Workload("clblast-gemm", Origin::Made(clblast::gemm_program), clblast::gemm),
    Workload("clblast-gemv", Origin::Made(clblast::gemv_program), clblast::gemv),
    Workload("hashcat-md5", Origin::Listed(Suite::Hashcat, "m00000_a3-optimized"), hashcat::md5),
    Workload("hashcat-sha256", Origin::Listed(Suite::Hashcat, "m01400_a3-pure"), hashcat::sha256),
    Workload("hashcat-wpa", Origin::Listed(Suite::Hashcat, "m22000-pure"), hashcat::wpa),
    Workload("darktable-sharpen", Origin::Listed(Suite::Darktable, "sharpen"), darktable::sharpen),
    Workload("darktable-equaliser", Origin::Listed(Suite::Darktable, "atrous"), darktable::equalise),
    Workload("darktable-blur", Origin::Listed(Suite::Darktable, "gaussian"), darktable::blur),
    Workload("darktable-vignette", Origin::Listed(Suite::Darktable, "extended"), darktable::vignette),
    Workload("pyfai-integration", Origin::Listed(Suite::Pyfai, "azim_csr"), integration::integrate),
    Workload("silx-median", Origin::Listed(Suite::Pyfai, "medfilt"), median::filter),
    Workload("silx-byte-offset", Origin::Listed(Suite::Pyfai, "byte_offset"), byte_offset::decode),
    Workload("pyrit-wpa", Origin::Listed(Suite::Piglit, "pyrit-wpa-psk"), pyrit::derive_wpa_keys),
    Workload("reduction", Origin::Made(staples::program), staples::reduce),
    Workload("stencil", Origin::Made(staples::program), staples::stencil),
    Workload("n-body", Origin::Made(staples::program), staples::nbody),
    Workload("matrix-bf16", Origin::Matrices, matrices::bfloats),
    Workload("matrix-int8", Origin::Matrices, matrices::bytes),
];

#[derive(Args)]
pub struct Arguments {
    /// Only workloads with this text in their name; may be repeated
    #[arg(long = "workload", value_name = "TEXT")]
    workloads: Vec<String>,
    #[command(flatten)]
    compiler: Choice,
    /// Add a line for each kernel
    #[arg(long)]
    kernels: bool,
    /// Write NAME.igc.txt and NAME.ours.txt here: the executed instructions, with their counts and stalls
    #[arg(long, value_name = "DIR")]
    listings: Option<PathBuf>,
    /// Check the answers on PoCL too
    #[arg(long)]
    pocl: bool,
}

/// A workload's runs with IGC's binary and with ours.
pub struct Measured {
    name: &'static str,
    suite: Suite,
    runs: [Runs; 2],
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let compiler = arguments.compiler.resolve(corpus.target)?;
    let offered = || WORKLOADS.iter().filter(|workload| corpus.target.has_systolic || !workload.needs_matrix_engine());
    let mut chosen: Vec<&Workload> = offered().filter(|workload| passes(&arguments.workloads, workload.0)).collect();
    let names: Vec<&str> = offered().map(|workload| workload.0).collect();
    ensure!(!chosen.is_empty(), "no workload matches; they are {}", names.join(", "));
    chosen.retain(|workload| {
        let is_refused = workload.program(corpus).is_ok_and(|program| compiler.lacks_images_for(&program));
        if is_refused {
            println!("{} is left out: it takes images, and the GPU has none", workload.0);
        }
        !is_refused
    });
    let (measured, mut failures) = measure(corpus, &compiler, &chosen);
    if arguments.pocl {
        let portable = chosen.iter().filter(|workload| !workload.needs_matrix_engine());
        failures.extend(
            portable.filter_map(|workload| workload.run_on_pocl(corpus).err()).map(|error| format!("{error:#}")),
        );
    }
    let rows: Vec<Row> = measured.iter().map(Measured::row).collect();
    report::print(&rows, |position| if arguments.kernels { measured[position].kernel_rows() } else { Vec::new() });
    if let Some(folder) = &arguments.listings {
        let written = measured.iter().try_for_each(|measured| measured.write_listings(folder));
        written.with_context(|| format!("writing the listings to {}", folder.display()))?;
    }
    failures.iter().for_each(|failure| println!("FAILS: {failure}"));
    ensure!(failures.is_empty(), "{} runs fail", failures.len());
    Ok(())
}

/// The workloads that use these programs of the corpus, and on request those that have programs of their own.
pub fn of(programs: &[&Program], with_others: bool) -> Vec<&'static Workload> {
    let is_chosen = |workload: &&Workload| match workload.1 {
        Origin::Listed(suite, name) => programs.iter().any(|program| program.suite == suite && program.name == name),
        Origin::Made(_) => with_others,
        Origin::Matrices => false,
    };
    WORKLOADS.iter().filter(is_chosen).collect()
}

/// Runs workloads with both compilers. Returns those that both get right, and what is wrong with the others.
pub fn measure(corpus: &Corpus, compiler: &Compiler, chosen: &[&Workload]) -> (Vec<Measured>, Vec<String>) {
    // One at a time, since several may share a program that is still to be made.
    let programs: Vec<Result<Program>> = chosen.iter().map(|workload| workload.program(corpus)).collect();
    let progress = Progress::new("running", chosen.len());
    let measure = |(&&Workload(name, _, driver), program): (&&Workload, Result<Program>)| {
        let measured = progress.step(name, || -> Result<Measured> {
            let program = program?;
            let run = |binary: Result<xebec_zebin::Program>| simulate(driver, &program, &binary?);
            let igc = run(corpus.igc_binary(&program, Variant::Plain)).context("IGC's binary")?;
            let ours = run(compiler.binary(&program)).context("our binary")?;
            Ok(Measured { name, suite: program.suite, runs: [igc, ours] })
        });
        measured.map_err(|error| format!("{name}: {error:#}"))
    };
    chosen.par_iter().zip(programs).map(measure).partition_map(|result| match result {
        Ok(measured) => rayon::iter::Either::Left(measured),
        Err(failure) => rayon::iter::Either::Right(failure),
    })
}

impl Workload {
    fn program(&self, corpus: &Corpus) -> Result<Program> {
        match self.1 {
            Origin::Listed(suite, name) => corpus.program(suite, name).cloned(),
            Origin::Made(make) => make(corpus),
            Origin::Matrices => matrices::program(corpus),
        }
    }

    fn needs_matrix_engine(&self) -> bool {
        matches!(self.1, Origin::Matrices)
    }

    fn run_on_pocl(&self, corpus: &Corpus) -> Result<()> {
        let (Workload(name, _, driver), host, program) = (self, crate::opencl_host()?, self.program(corpus)?);
        let source = program.source_text()?;
        driver(&program, &mut |call| Ok(host.run_on_pocl(&source, &program.options, call)?))
            .with_context(|| format!("{name}: PoCL"))
    }
}

impl Measured {
    pub fn row(&self) -> Row {
        let [igc, ours] = self.runs.each_ref().map(|runs| Figures::of(runs.values()));
        Row { name: self.name.into(), suite: self.suite, igc, ours }
    }

    fn kernel_rows(&self) -> Vec<Row> {
        let row = |kernel: &String| {
            let [igc, ours] = self.runs.each_ref().map(|runs| Figures::of(runs.get(kernel).into_iter()));
            Row { name: format!("  {kernel}"), suite: self.suite, igc, ours }
        };
        self.runs[0].keys().map(row).collect()
    }

    fn write_listings(&self, folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let path = |compiler: &str| folder.join(format!("{}.{compiler}.txt", self.name));
        ["igc", "ours"]
            .into_iter()
            .zip(&self.runs)
            .try_for_each(|(name, runs)| std::fs::write(path(name), report::listing(runs)))
    }
}

fn simulate(driver: Driver, program: &Program, binary: &xebec_zebin::Program) -> Result<Runs> {
    let mut simulator = Simulator::load(binary)?;
    let mut runs = Runs::new();
    driver(program, &mut |call| {
        // In order, so that what atomics decide, and with it the count of instructions, repeats.
        let run = simulator.run(call, Options { estimate: true, serial: true, ..Options::default() })?;
        let sum = runs.entry(call.kernel.clone()).or_default();
        let kernel = binary.entry_points().find(|kernel| kernel.name == call.kernel);
        sum.simd = kernel.map_or(0, |kernel| kernel.execution_env.simd_size);
        sum.statistics += run.statistics;
        sum.estimate.add(run.estimate.unwrap_or_default());
        Ok(run.buffers)
    })?;
    Ok(runs)
}
