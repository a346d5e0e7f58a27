//! `xebec opt`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use xebec_ir::Module;
use xebec_opt::drop_blocks::{self, drop_blocks};
use xebec_pipeline::{Input, Options, Reach};

use crate::Usage;
use crate::files::{self, Source};
use crate::flags::Flags;

#[derive(Args)]
pub struct Opt {
    /// LLVM IR, SPIR-V or OpenCL C; - is standard input
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,
    /// The passes to run, in order; `default` is the whole pipeline [default: none]
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',')]
    passes: Vec<String>,
    /// The blocks for the pass `drop-blocks`, by their labels in the input: LABEL or FUNCTION:LABEL
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    blocks: Vec<String>,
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
        let mut known = xebec_opt::passes();
        known.push((drop_blocks::NAME, drop_blocks::SUMMARY));
        let Some(file) = self.file.filter(|_| !self.list) else {
            return files::print(list("Passes", &known) + "\n" + &list("Analyses", &xebec_opt::analyses()));
        };
        check_names("pass", &self.passes, &known)?;
        check_names("analysis", self.print.as_slice(), &xebec_opt::analyses())?;
        let options = self.flags.options()?;
        let stages: Vec<&[String]> = self.passes.split(|name| name == drop_blocks::NAME).collect();
        let (before, after) = match (&stages[..], self.blocks.is_empty()) {
            (&[all], true) => (all, None),
            (&[before, after], false) => (before, Some(after)),
            ([_], false) => bail!(Usage("`--blocks` needs `--pass drop-blocks`".into())),
            ([_, _], true) => bail!(Usage("`drop-blocks` needs `--blocks` to name the blocks".into())),
            _ => bail!(Usage("`drop-blocks` can run only once: name all the blocks in `--blocks`".into())),
        };
        let mut module = Source::read(&file)?.with(|input| {
            let mut module = optimize(input, &options, before)?;
            let Some(after) = after else { return Ok(module) };
            drop_blocks(&mut module, &self.blocks)?;
            run_passes(module, &options, after)
        })?;
        let Some(analysis) = &self.print else { return files::print(xebec_llvm::print(&module)) };
        module.functions.values_mut().for_each(xebec_llvm::name_as_printed);
        files::print(xebec_opt::print_analysis(&module, analysis, &xebec_pipeline::optimizer_settings(&options))?)
    }
}

fn optimize(input: Input, options: &Options, passes: &[impl AsRef<str>]) -> Result<Module> {
    let mut log = options.warnings();
    let module = xebec_pipeline::read(input, options, Reach::Everything, &mut log)?;
    files::report(&log);
    run_passes(module, options, passes)
}

pub fn run_passes(module: Module, options: &Options, passes: &[impl AsRef<str>]) -> Result<Module> {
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
