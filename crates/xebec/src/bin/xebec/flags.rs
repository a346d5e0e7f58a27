//! The flags that the compiling commands share.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use xebec_pipeline::Options;

use crate::Usage;

const TARGET_NAMES: [&str; 3] = ["dg2", "tgl", "pvc"];

pub const DEVELOPERS: &str = "Options for working on Xebec";

#[derive(Args)]
pub struct Flags {
    /// The GPU: dg2 is Arc A-series, tgl is Tiger Lake, pvc is Data Center GPU Max [default: dg2]
    #[arg(long, value_name = "T", value_parser = TARGET_NAMES, hide_possible_values = true)]
    pub target: Option<String>,
    /// The SIMD width of kernels that do not require one [default: chosen for each kernel]
    #[arg(long, value_name = "N", value_parser = PossibleValuesParser::new(["8", "16", "32"]).try_map(|width| width.parse::<u32>()))]
    simd: Option<u32>,
    /// What becomes of calls [default: auto]
    #[arg(long, value_name = "HOW", value_parser = ["auto", "inline", "subroutine", "stack"])]
    calls: Option<String>,
    /// The stack of each work-item, for recursion, function pointers and variable-length arrays
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(1..))]
    stack_size: Option<u32>,
    /// Have the code check for stack overflow
    #[arg(long)]
    check_stack: bool,
    /// Define a macro for OpenCL C
    #[arg(short = 'D', value_name = "NAME[=V]")]
    defines: Vec<OsString>,
    /// Look in this folder for OpenCL C's headers
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// Write line tables into the binary
    #[arg(short = 'g')]
    debug_info: bool,
    /// OpenCL build options, such as "-cl-std=CL3.0 -cl-fast-relaxed-math"
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    options: Vec<OsString>,

    /// Use only this many registers, to force spills
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = DEVELOPERS)]
    registers: Option<u32>,
    /// Verify the IR after each pass, and check the register assignment and every instruction
    #[arg(long, hide_short_help = true, help_heading = DEVELOPERS)]
    verify: bool,
    /// Wait for everything after every instruction
    #[arg(long, hide_short_help = true, help_heading = DEVELOPERS)]
    plain_scoreboard: bool,
    /// Print the time of each stage and pass on standard error
    #[arg(long, hide_short_help = true, help_heading = DEVELOPERS)]
    time_passes: bool,
    /// Print which passes changed each function on standard error
    #[arg(long, hide_short_help = true, help_heading = DEVELOPERS)]
    list_changes: bool,
    /// Switch these passes off
    #[arg(long, value_name = "NAME", value_delimiter = ',', hide_short_help = true, help_heading = DEVELOPERS)]
    skip_pass: Vec<String>,
}

impl Flags {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options { debug_info: self.debug_info, time_passes: self.time_passes, ..Options::default() };
        self.target.as_deref().map_or(Ok(()), |name| options.set_target(name))?;
        self.simd.map_or(Ok(()), |width| options.set_simd(width))?;
        self.calls.as_deref().map_or(Ok(()), |word| options.set_calls(word))?;
        options.codegen.stack_size = self.stack_size;
        options.codegen.check_stack = self.check_stack;
        options.codegen.register_limit = self.registers;
        options.codegen.check = self.verify;
        options.codegen.plain_scoreboard = self.plain_scoreboard;
        options.optimizer.list_changes = self.list_changes;
        for name in &self.skip_pass {
            options.skip_pass(name).map_err(|error| Usage(format!("{error}: `xebec opt --list` names them")))?;
        }
        options.clang.extend(self.defines.iter().flat_map(|define| ["-D".into(), define.into()]));
        options.clang.extend(self.includes.iter().flat_map(|folder| ["-I".into(), folder.into()]));
        for text in &self.options {
            options.add_build_options(text).map_err(|error| Usage(error.message))?;
        }
        Ok(options)
    }
}
