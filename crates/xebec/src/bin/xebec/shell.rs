//! `xebec completions` and `xebec manual`, which are made from the command line's own description.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{CommandLine, files};

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "xebec", &mut script);
        files::print(script)
    }
}

#[derive(Args)]
pub struct Manual {
    /// The folder for xebec.1 and a page for each command, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Manual {
    pub fn execute(self) -> Result<()> {
        let mut command = CommandLine::command().disable_help_subcommand(true);
        command.build();
        let mut pages = Vec::new();
        for manual in command.get_subcommands().chain([&command]).cloned().map(clap_mangen::Man::new) {
            let mut page = Vec::new();
            manual.render(&mut page)?;
            pages.push((self.folder.join(manual.get_filename()), page));
        }
        std::fs::create_dir_all(&self.folder).with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(xebec_pipeline::write_files(&pages)?)
    }
}
