//! `xebec report`: one HTML page that explains each kernel. `docs/debugging.md` describes it.
//!
//! The page is `page.html` with its style, its script and the [`Page`] as JSON. The script draws only what is in view, and
//! only ever makes text of the data, so no source line or name can become markup.

mod findings;
mod function;
mod kernel;
mod tables;
mod widths;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use xebec_pipeline::{Input, Options};

use self::kernel::KernelView;
use self::tables::{FileView, Tables};
use crate::files::{self, Source};
use crate::flags::Flags;

#[derive(Args)]
pub struct Report {
    /// SPIR-V, LLVM IR or OpenCL C, linked if there are several; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to write; - is standard output [default: the first input's NAME.html here]
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

/// All that the page shows. `page.js` has the same types.
#[derive(Serialize)]
struct Page {
    title: String,
    /// The compiler and the target.
    subtitle: String,
    kernels: Vec<KernelView>,
    files: Vec<FileView>,
    /// The text of each distinct instruction.
    texts: Vec<String>,
}

impl Report {
    pub fn execute(self) -> Result<()> {
        let mut options = self.flags.options()?;
        options.codegen.explain = true;
        let output = self.output.unwrap_or_else(|| files::default_output(&self.inputs[0], "html"));
        let names: Vec<_> = self.inputs.iter().filter_map(|input| Some(input.file_name()?.to_string_lossy())).collect();
        let sources = Source::read_all(&self.inputs)?;
        files::protect_sources(&sources, &options, &output)?;
        let page = files::with_all(&sources, |inputs| Page::new(names.join(", "), inputs, &options))?;
        let mut shown = page.files.iter().filter_map(|file| file.path.as_deref());
        shown.try_for_each(|path| files::protect_input(Path::new(path), &output))?;
        files::write(&output, page.html()?)
    }
}

impl Page {
    fn new(title: String, inputs: &[Input], options: &Options) -> Result<Self> {
        let build = xebec_pipeline::build_linked(inputs, options)?;
        files::report(&build.log);
        let mut tables = Tables::new(&build.sources);
        let kernels = build.program.kernels.iter().zip(&build.explanations);
        let kernels = kernels.map(|(kernel, found)| KernelView::new(kernel, found, options.target, &mut tables));
        let kernels = kernels.collect();
        let mut subtitle = format!("Xebec {} for {}", env!("CARGO_PKG_VERSION"), options.target.name);
        subtitle.extend(options.codegen.register_limit.map(|limit| format!(", using only {limit} registers")));
        let (files, texts) = tables.finish(inputs);
        Ok(Self { title, subtitle, kernels, files, texts })
    }

    fn html(&self) -> Result<String> {
        // Only a `<` can end a script element or change how it is read (the HTML standard, 4.12.1.3).
        let data = serde_json::to_string(self)?.replace('<', "\\u003c");
        let script = concat!(include_str!("elements.js"), include_str!("plot.js"), include_str!("code.js"));
        Ok(format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            data = data,
            script = [script, include_str!("page.js")].concat(),
        ))
    }
}
