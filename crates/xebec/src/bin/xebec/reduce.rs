//! `xebec reduce`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use xebec_pipeline::Reach;
use xebec_reduce::TestCommand;

use crate::Usage;
use crate::files::{self, Source};
use crate::flags::Flags;

#[derive(Args)]
pub struct Reduce {
    /// SPIR-V, LLVM IR or OpenCL C
    input: PathBuf,
    /// Where the LLVM text goes. It is written again after each step
    #[arg(short, long, value_name = "FILE", default_value = "reduced.ll")]
    output: PathBuf,
    /// A candidate still fails if the command fails and prints this [default: if the command succeeds]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    flags: Flags,
    /// Judges a candidate, whose path stands in for INPUT among the arguments, or else comes last
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

impl Reduce {
    pub fn execute(self) -> Result<()> {
        if self.output.as_os_str() == files::STANDARD_STREAM {
            bail!(Usage("-o needs a file's name: it is written after each step".into()));
        }
        let (options, source) = (self.flags.options()?, Source::read(&self.input)?);
        files::protect_sources(std::slice::from_ref(&source), &options, &self.output)?;
        let read = |reach| source.with(|input| xebec_pipeline::read(input, &options, reach, &mut String::new()));
        // A build does not mind what no kernel reaches.
        let module = read(Reach::Everything).or_else(|_| read(Reach::Kernels))?;

        let cannot_run = format!("cannot run {}", self.command[0].display());
        let mut command = TestCommand::new(self.command, &self.input, self.message).context(cannot_run.clone())?;
        let whole = xebec_llvm::print(&module);
        let fails = command.fails(&whole).context(cannot_run.clone())?;
        ensure!(
            fails,
            "the whole module, as LLVM text, does not show the failure. The command said:\n{}",
            command.said()
        );
        files::write(&self.output, &whole)?;

        let (whole_lines, mut tries) = (whole.lines().count(), 0);
        let mut shown_lines = whole_lines;
        let smallest = xebec_reduce::reduce(module, |text| {
            tries += 1;
            let fails = command.fails(text).context(cannot_run.clone())?;
            if fails {
                files::write(&self.output, text)?;
            }
            if fails && text.lines().count() <= shown_lines / 2 {
                shown_lines = text.lines().count();
                files::report(&format!("{shown_lines} lines after {tries} tries\n"));
            }
            anyhow::Ok(fails)
        })?;
        let (name, lines) = (self.output.display(), smallest.lines().count());
        files::print(format!("{name} has {lines} lines of {whole_lines}, after {tries} tries.\n"))
    }
}
