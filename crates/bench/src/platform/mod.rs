//! `platform`: runs Debian's OpenCL applications and test suites, unmodified, on `libxebec_opencl.so`.

mod applications;
mod piglit;
mod programs;

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use xebec_isa::Target;

use crate::compiler::library;
use crate::corpus::passes;
use crate::progress::Progress;

/// Ends a program that hangs. The slowest, CLBlast's, try thousands of shapes.
const TIME_LIMIT: &str = "3600s";

#[derive(Args)]
pub struct Arguments {
    /// Only this judge; may be repeated
    #[arg(long, value_name = "JUDGE")]
    only: Vec<Judge>,
    /// Only tests with this text in their name; may be repeated
    #[arg(long = "test", value_name = "TEXT")]
    tests: Vec<String>,
    /// Only every Nth of piglit's programs
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Have the platform build with Intel's compiler, which checks the simulator
    #[arg(long)]
    ocloc: bool,
    /// The platform [default: the libxebec_opencl.so beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Judge {
    Clinfo,
    /// piglit's cl-api and cl-custom tests
    Api,
    /// piglit's program tests
    Programs,
    Pyopencl,
    Clblast,
    Hashcat,
}

/// A test that has not failed.
enum Verdict {
    Passed,
    /// As it is, and the platform has rightly warned of this.
    Warned(&'static str),
    /// For this reason.
    Excused(&'static str),
}

type Check = Box<dyn Fn(&Platform) -> Result<Verdict> + Send + Sync>;

/// The one platform that a program's loader sees.
#[derive(Clone)]
struct Platform {
    library: PathBuf,
    target: &'static Target,
    compiler: &'static str,
    /// `XEBEC_PADDING`, if it is set.
    padding: Option<u16>,
}

/// What a program printed, on both streams.
struct Run {
    succeeded: bool,
    text: String,
}

impl Platform {
    /// Runs a program with a home of its own, so that it finds no binary that it has cached from another build.
    fn run(&self, program: impl AsRef<OsStr>, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Run> {
        let home = tempfile::tempdir()?;
        let mut command = Command::new("timeout");
        command.args(["--verbose", "--foreground", TIME_LIMIT]).arg(program).stdin(Stdio::null()).current_dir(&home);
        command.envs(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, home.path())));
        command.env("OCL_ICD_VENDORS", &self.library).env("XEBEC_COMPILER", self.compiler);
        command.env("XEBEC_TARGET", self.target.name);
        command.env("XEBEC_PADDING", self.padding.map(|bytes| bytes.to_string()).unwrap_or_default());
        let output = prepare(&mut command).output().context("starting timeout")?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok(Run { succeeded: output.status.success(), text })
    }
}

impl Run {
    fn verdict(&self, is_right: bool) -> Result<Verdict> {
        let lines: Vec<&str> = self.text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        ensure!(is_right, "{:.1500}", lines[lines.len().saturating_sub(8)..].join("\n        "));
        Ok(Verdict::Passed)
    }
}

pub fn run(corpus: Option<&Path>, arguments: &Arguments, target: &'static Target) -> Result<()> {
    let library = library(arguments.library.as_deref(), "xebec_opencl")?;
    let compiler = if arguments.ocloc { "ocloc" } else { "xebec" };
    let platform = Platform { library, target, compiler, padding: Some(0) };
    let (mut total, mut failed) = (0, 0);
    for &judge in if arguments.only.is_empty() { Judge::value_variants() } else { &arguments.only } {
        let mut tests = match judge {
            Judge::Clinfo => applications::clinfo(),
            Judge::Api => piglit::interface(corpus)?,
            Judge::Programs => programs::all(corpus)?.into_iter().step_by(arguments.every.get()).collect(),
            Judge::Pyopencl => applications::pyopencl(),
            Judge::Clblast => applications::clblast(),
            Judge::Hashcat => applications::hashcat(),
        };
        tests.retain(|(name, _)| passes(&arguments.tests, name));
        total += tests.len();
        failed += report(judge, &platform, &tests);
    }
    ensure!(total > 0, "no test matches");
    ensure!(failed == 0, "{failed} of {total} fail");
    Ok(())
}

/// Runs one judge's tests, and returns how many fail.
fn report(judge: Judge, platform: &Platform, tests: &[(String, Check)]) -> usize {
    let progress = Progress::new("running", tests.len());
    let verdicts: Vec<_> = tests.par_iter().map(|(name, check)| progress.step(name, || check(platform))).collect();
    drop(progress);
    let (mut warned, mut excused, mut failed) = (0, 0, 0);
    for ((name, _), verdict) in tests.iter().zip(verdicts) {
        match verdict {
            Ok(Verdict::Passed) => {}
            Ok(Verdict::Warned(reason)) => {
                println!("warned  {name}: {reason}");
                warned += 1;
            }
            Ok(Verdict::Excused(reason)) => {
                println!("excused {name}: {reason}");
                excused += 1;
            }
            Err(error) => {
                println!("FAILS   {name}:\n        {error:#}");
                failed += 1;
            }
        }
    }
    let passed = tests.len() - excused - failed;
    println!("{judge:?}: {passed} pass ({warned} of them with a warning), {excused} are excused, {failed} fail");
    failed
}
