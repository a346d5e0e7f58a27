//! The `xebec` command. `docs/commands.md` is its manual.

mod argument;
mod array;
mod build;
mod dependencies;
mod element;
mod files;
mod flags;
mod functions;
mod gpu;
mod image;
mod inspect;
mod interleave;
mod interpreted;
mod opt;
mod reduce;
mod report;
mod run;
mod shell;
mod source_files;
mod statistics;

use std::fmt;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// Compiles SPIR-V, OpenCL C and LLVM IR for Intel GPUs, and runs the result on a simulator
#[derive(Parser)]
#[command(name = "xebec", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a program to a binary that Intel's driver loads
    Build(build::Build),
    /// Run a kernel on the simulator, or on a real GPU
    Run(run::Run),
    /// Run passes or analyses, and print LLVM text
    Opt(opt::Opt),
    /// Describe the kernels of a binary
    Inspect(inspect::Inspect),
    /// Explain each kernel's width, registers and spills on an HTML page
    Report(report::Report),
    /// Shrink a program on which a command fails to a few lines of LLVM text
    Reduce(reduce::Reduce),
    /// Print a script that completes these commands in a shell
    Completions(shell::Completions),
    /// Write the manual pages
    Manual(shell::Manual),
}

/// A fault in the command line that the parser cannot see.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn main() -> ExitCode {
    xebec_pipeline::clean_up_on_signals();
    xebec_pipeline::shorten_panic_reports();
    let command = CommandLine::parse().command;
    let result = xebec_pipeline::guard(|| match command {
        Command::Build(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Opt(command) => command.execute(),
        Command::Inspect(command) => command.execute(),
        Command::Report(command) => command.execute(),
        Command::Reduce(command) => command.execute(),
        Command::Completions(command) => command.execute(),
        Command::Manual(command) => command.execute(),
    });
    let Err(error) = result else { return ExitCode::SUCCESS };
    files::report(&format!("error: {error:#}\n"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
