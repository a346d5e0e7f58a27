//! The compiler under test: any command that takes ocloc's flags.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::Target;

use crate::corpus::Program;

const DEFAULT_COMMAND: &str = "xebec-ocloc";
/// The name of the binary that a build leaves in its folder.
pub const OUTPUT: &str = "out";
/// Ends a compiler that hangs. ocloc needs a minute or two for the largest program.
const TIME_LIMIT: &str = "900s";

/// The command-line options that choose the compiler.
#[derive(Args, Clone, Debug, Default)]
pub struct Choice {
    /// A command that takes ocloc's flags [default: the xebec-ocloc beside this program]
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<PathBuf>,
    /// Passed to it as -options
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    options: Option<String>,
    /// Passed to it as -internal_options
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    internal_options: Option<String>,
}

impl Choice {
    pub fn resolve(&self, target: &'static Target) -> Result<Compiler> {
        let ours = || built(&["--bin", DEFAULT_COMMAND], DEFAULT_COMMAND, "--compiler");
        let command = self.compiler.clone().map_or_else(ours, Ok)?;
        let flags = [("-options", &self.options), ("-internal_options", &self.internal_options)];
        let flags = flags.into_iter().filter_map(|(flag, text)| Some([flag.into(), text.clone()?])).flatten().collect();
        Ok(Compiler { command, flags, target })
    }
}

/// Finds a product of ours beside this program. Under `cargo run` its `targets` are built first, so that a stale one
/// is never measured. `option` names another.
fn built(targets: &[&str], file: &str, option: &str) -> Result<PathBuf> {
    if let (Some(cargo), Some(package)) = (std::env::var_os("CARGO"), std::env::var_os("CARGO_MANIFEST_DIR")) {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let arguments = ["build", "--workspace", "--profile", profile];
        let status = Command::new(cargo).args(arguments).args(targets).current_dir(package).status()?;
        ensure!(status.success(), "cargo could not build {file}");
    }
    let path = std::env::current_exe()?.with_file_name(file);
    ensure!(path.exists(), "{} is missing: build it, or name another with {option}", path.display());
    Ok(path)
}

/// The full path of the shared library that `--library` has `given`, or else of ours that is called `name`.
pub fn library(given: Option<&Path>, name: &str) -> Result<PathBuf> {
    let ours = || built(&["--lib"], &format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"), "--library");
    let path = given.map_or_else(ours, |path| Ok(path.into()))?;
    path.canonicalize().with_context(|| format!("finding {}", path.display()))
}

/// A compiler's command, and the flags to add to each build.
pub struct Compiler {
    command: PathBuf,
    flags: Vec<String>,
    pub target: &'static Target,
}

impl Compiler {
    /// Intel's compiler, with no flags.
    pub fn ocloc(target: &'static Target) -> Result<Compiler> {
        Ok(Compiler { command: xebec_witness::Tool::Ocloc.path()?, flags: Vec::new(), target })
    }

    /// The command line that builds a program's SPIR-V into [`OUTPUT`] in `folder`.
    pub fn command_line(&self, program: &Program, device: &str, folder: &Path) -> Vec<OsString> {
        let mut line = self.command_line_for(&program.spirv, device, folder);
        line.push("-spirv_input".into());
        line
    }

    /// The same for a file of any kind that the compiler recognises by itself.
    pub fn command_line_for(&self, file: &Path, device: &str, folder: &Path) -> Vec<OsString> {
        let mut line = vec![self.command.clone().into()];
        line.extend(["compile", "-q", "--format", "zebin", "-exclude_ir"].map(OsString::from));
        line.extend(["-device", device, "-output", OUTPUT, "-output_no_suffix"].map(OsString::from));
        line.extend(["-file".into(), file.into(), "-out_dir".into(), folder.into()]);
        line.extend(self.flags.iter().map(OsString::from));
        line
    }

    /// Builds a program's SPIR-V. The error is what the compiler said.
    pub fn build(&self, program: &Program) -> Result<Vec<u8>> {
        Compiler::run(|folder| self.command_line(program, self.target.ocloc_name, folder))
    }

    /// The same from its OpenCL C, with its application's options before any of the user's.
    pub fn build_source(&self, program: &Program) -> Result<Vec<u8>> {
        self.with_options(&program.options).build_file(&program.source)
    }

    /// The same from a file of any kind that the compiler recognises by itself.
    pub fn build_file(&self, file: &Path) -> Result<Vec<u8>> {
        Compiler::run(|folder| self.command_line_for(file, self.target.ocloc_name, folder))
    }

    /// The same compiler, for another GPU.
    pub fn for_target(self, target: &'static Target) -> Compiler {
        Compiler { target, ..self }
    }

    /// The same compiler, with these build options before any of the user's.
    pub fn with_options(&self, first: &str) -> Compiler {
        let mut flags = self.flags.clone();
        match flags.as_mut_slice() {
            [flag, options, ..] if flag == "-options" => *options = format!("{first} {options}"),
            _ => drop(flags.splice(..0, ["-options".into(), first.into()])),
        }
        Compiler { command: self.command.clone(), flags, target: self.target }
    }

    fn run(command_line: impl FnOnce(&Path) -> Vec<OsString>) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let output = Command::new("timeout")
            .args(["--verbose", "--foreground", TIME_LIMIT])
            .args(command_line(folder.path()))
            .env("RUST_BACKTRACE", "0")
            .output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "the build failed ({}): {:.600}", output.status, said.trim());
        std::fs::read(folder.path().join(OUTPUT)).context("the build left no binary")
    }

    /// The programs but for those that are refused for their images. It prints how many those are.
    pub fn without_images<'a>(&self, programs: Vec<&'a Program>) -> Vec<&'a Program> {
        let all = programs.len();
        let rest: Vec<_> = programs.into_par_iter().filter(|program| !self.lacks_images_for(program)).collect();
        if rest.len() < all {
            println!("{} of {all} programs are left out: they take images, and the GPU has none", all - rest.len());
        }
        rest
    }

    /// Whether the GPU has no sampler, and the compiler refuses the program for that reason.
    pub fn lacks_images_for(&self, program: &Program) -> bool {
        let words = format!("{} has no images or samplers", self.target.name);
        !self.target.has_sampler && self.build(program).is_err_and(|error| error.to_string().contains(&words))
    }

    /// Builds a program, and reads the binary.
    pub fn binary(&self, program: &Program) -> Result<xebec_zebin::Program> {
        Ok(xebec_zebin::Program::read(&self.build(program)?)?)
    }
}
