//! Builds a wrapped program with the host's C compiler, and runs it.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use xebec_witness::Tool;

use super::wrap::{Kernel, LANES};
use super::{LeftOut, output_of};

/// The most basic blocks that all lanes together may run.
const BLOCK_LIMIT: u32 = 2_000_000;
/// Undefined behaviour traps. The checks that are left out cost much time, and csmith has no arithmetic on pointers.
const CHECKS: [&str; 4] = [
    "-fsanitize=undefined",
    "-fno-sanitize=null,object-size,pointer-overflow",
    "-fsanitize-undefined-trap-on-error",
    "-fsanitize-coverage=trace-pc",
];

/// A folder with `host.c`, compiled.
pub struct Host(TempDir);

/// What a program does on the host.
pub struct Answer {
    pub checksums: Vec<u64>,
    /// Whether the lanes take different paths.
    pub diverges: bool,
    /// The bytes of all lanes' variables in global memory.
    pub far_bytes: usize,
}

impl Host {
    pub fn new() -> Result<Host> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("host.c"), include_str!("host.c"))?;
        let macros = [format!("-DLANES={LANES}"), format!("-DBLOCK_LIMIT={BLOCK_LIMIT}")];
        output_of(Tool::Gcc.command()?.args(["-O2", "-c", "host.c"]).args(macros).current_dir(&folder))?;
        Ok(Host(folder))
    }

    pub fn run(&self, kernel: &Kernel) -> Result<Result<Answer, LeftOut>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("program.c"), &kernel.source)?;
        fs::write(folder.path().join("inputs"), kernel.input_bytes())?;
        let mut build = Tool::Gcc.command()?;
        build.args(["-w", "-pipe", "program.c", "-o", "program"]).args(CHECKS).arg(self.0.path().join("host.o"));
        output_of(build.current_dir(&folder))?;

        let output = Command::new(folder.path().join("program")).current_dir(&folder).output()?;
        let Some(code) = output.status.code() else { return Ok(Err(LeftOut::Undefined)) };
        ensure!(code == 0, "the host's program cannot read its inputs");
        let printed = String::from_utf8(output.stdout)?;
        let numbers = printed.split_whitespace().map(str::parse).collect::<Result<Vec<u64>, _>>()?;
        let Some((&far_size, lanes)) = numbers.split_first() else { return Ok(Err(LeftOut::Long)) };
        let (checksums, paths): (_, HashSet<u64>) = lanes.chunks(2).map(|lane| (lane[0], lane[1])).unzip();
        Ok(Ok(Answer { checksums, diverges: paths.len() > 1, far_bytes: far_size as usize * LANES }))
    }
}
