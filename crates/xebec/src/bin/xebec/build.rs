//! `xebec build`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use xebec_pipeline::{Input, Options, is_same_destination, write_files};

use crate::files::{self, STANDARD_STREAM, Source};
use crate::flags::Flags;
use crate::{Usage, dependencies, inspect, opt};

#[derive(Args)]
pub struct Build {
    /// SPIR-V, LLVM IR or OpenCL C, linked if there are several; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to write; - is standard output [default: the first input's NAME.zebin here, or standard output for text]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "zebin")]
    emit: Emit,
    /// Also write the files that the output depends on, as a rule for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// The binary that the driver loads
    Zebin,
    /// Its instructions as text
    Asm,
    /// The optimised IR as LLVM text
    Ir,
}

impl Build {
    pub fn execute(self) -> Result<()> {
        let options = self.flags.options()?;
        let output = self.output_path(&self.inputs[0])?;
        self.check_depfile(&output)?;
        let sources = Source::read_all(&self.inputs)?;
        files::protect_sources(&sources, &options, &output)?;
        let contents = files::with_all(&sources, |inputs| self.compile(inputs, &options))?;
        let Some(depfile) = &self.depfile else { return files::write(&output, contents) };
        // The rules go first: after a crash, an old output is built again, but old rules could hide a new header.
        let rules = Self::rules(&sources, &options, &output, depfile)?;
        Ok(write_files(&[(depfile, rules), (&output, contents)])?)
    }

    fn check_depfile(&self, output: &Path) -> Result<()> {
        let Some(depfile) = &self.depfile else { return Ok(()) };
        if output == Path::new(STANDARD_STREAM) || depfile == Path::new(STANDARD_STREAM) {
            bail!(Usage("with --depfile, both it and -o must name files".into()));
        }
        if is_same_destination(output, depfile) {
            bail!(Usage(format!("{} cannot be both the output and its dependency file", output.display())));
        }
        self.inputs.iter().try_for_each(|input| files::protect_input(input, depfile))
    }

    fn rules(sources: &[Source], options: &Options, output: &Path, depfile: &Path) -> Result<Vec<u8>> {
        let mut headers = Vec::new();
        for source in sources {
            headers.extend(source.with(|input| input.headers(options))?);
        }
        headers.sort();
        headers.dedup();
        headers.iter().try_for_each(|header| files::protect_input(header, depfile))?;
        let inputs: Vec<&Path> = sources.iter().filter_map(|source| source.input().path).collect();
        dependencies::rules(output, &inputs, &headers)
    }

    fn output_path(&self, input: &Path) -> Result<PathBuf> {
        let path = match &self.output {
            Some(path) => path.clone(),
            None if self.emit != Emit::Zebin => STANDARD_STREAM.into(),
            None => files::default_output(input, "zebin"),
        };
        if self.emit == Emit::Zebin && path == Path::new(STANDARD_STREAM) && std::io::stdout().is_terminal() {
            bail!(Usage("a binary is not written to a terminal: name a file with -o".into()));
        }
        Ok(path)
    }

    fn compile(&self, inputs: &[Input], options: &Options) -> Result<Vec<u8>> {
        if self.emit == Emit::Ir {
            let mut log = options.warnings();
            let module = xebec_pipeline::read_linked(inputs, options, &mut log)?;
            files::report(&log);
            let module = opt::run_passes(module, options, &["default"])?;
            return Ok(xebec_llvm::print(&module).into());
        }
        let build = xebec_pipeline::build_linked(inputs, options)?;
        files::report(&build.log);
        if self.emit == Emit::Asm {
            return Ok(inspect::assembly(&build.program, options.target).into());
        }
        Ok(build.bytes()?)
    }
}
