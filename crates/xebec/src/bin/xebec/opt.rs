//! `xebec opt`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use xebec_ir::Module;
use xebec_pipeline::{Input, Options, Reach};

use crate::Usage;
use crate::files::{self, Source};
use crate::flags::Flags;

#[derive(Args)]
pub struct Opt {
    /// LLVM text, SPIR-V or OpenCL C; - is standard input
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,
    /// The passes to run, in order; `default` is the whole pipeline [default: none]
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',')]
    passes: Vec<String>,
    /// Print this analysis of the result in place of the IR
    #[arg(long, value_name = "ANALYSIS")]
    print: Option<String>,
    /// List the passes and the analyses
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Opt {
    pub fn execute(self) -> Result<()> {
        let Some(file) = self.file.filter(|_| !self.list) else {
            return files::print(
                list("Passes", &xebec_opt::passes()) + "\n" + &list("Analyses", &xebec_opt::analyses()),
            );
        };
        check_names("pass", &self.passes, &xebec_opt::passes())?;
        check_names("analysis", self.print.as_slice(), &xebec_opt::analyses())?;
        let options = self.flags.options()?;
        let module = Source::read(&file)?.with(|input| optimize(input, &options, Reach::Everything, &self.passes))?;
        match &self.print {
            Some(analysis) => files::print(xebec_opt::print_analysis(
                &module,
                analysis,
                &xebec_pipeline::optimizer_settings(&options),
            )?),
            None => files::print(xebec_llvm::print(&module)),
        }
    }
}

pub fn optimize(input: Input, options: &Options, reach: Reach, passes: &[impl AsRef<str>]) -> Result<Module> {
    let mut log = String::new();
    let module = xebec_pipeline::read(input, options, reach, &mut log)?;
    files::report(&log);
    if passes.is_empty() {
        return Ok(module);
    }
    let sources = module.positions_only();
    xebec_opt::run_passes(module, passes, xebec_pipeline::optimizer_settings(options)).map_err(|error| match error {
        xebec_opt::Error::Refused(refusal) => xebec_pipeline::Error::refused(&refusal, &sources).into(),
        other => anyhow!(other),
    })
}

fn check_names(kind: &str, names: &[String], known: &[(&str, &str)]) -> Result<()> {
    match names.iter().find(|name| known.iter().all(|(known, _)| known != name)) {
        Some(name) => bail!(Usage(format!("there is no {kind} called `{name}`: `xebec opt --list` names them"))),
        None => Ok(()),
    }
}

fn list(title: &str, entries: &[(&str, &str)]) -> String {
    let width = entries.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines: String = entries.iter().map(|(name, summary)| format!("  {name:width$}  {summary}\n")).collect();
    format!("{title}:\n{lines}")
}
