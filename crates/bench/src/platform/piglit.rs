//! piglit's own executables, and its tests of the interface. Each ends by printing its result.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xebec_witness::Tool;

use super::{Check, Platform, Run, Verdict};
use crate::corpus::package;

pub(super) fn root(corpus: Option<&Path>) -> Result<PathBuf> {
    Ok(package(corpus, "piglit")?.join("usr/lib/x86_64-linux-gnu/piglit"))
}

pub(super) fn run(platform: &Platform, root: &Path, program: &str, file: Option<&Path>) -> Result<Run> {
    platform.run(root.join("bin").join(program), |command| command.args(file).env("LD_LIBRARY_PATH", root.join("lib")))
}

pub(super) fn ends_in(run: &Run, result: &str) -> bool {
    run.text.lines().rfind(|line| line.starts_with("PIGLIT: {\"result\"")).is_some_and(|line| line.contains(result))
}

/// The names of the files under a folder, from `root`, in order.
pub(super) fn files(root: &Path, folder: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root.join(folder)).with_context(|| format!("listing {folder} in {}", root.display()))? {
        let entry = entry?;
        let name = format!("{folder}/{}", entry.file_name().display());
        names.extend(if entry.file_type()?.is_dir() { files(root, &name)? } else { vec![name] });
    }
    names.sort();
    Ok(names)
}

/// Some of these expect what OpenCL 3.0 forbids, so one must pass only if PoCL passes it.
pub fn interface(corpus: Option<&Path>) -> Result<Vec<(String, Check)>> {
    let root = root(corpus)?;
    let test = |name: &str| -> (String, Check) {
        let (root, program) = (root.clone(), name.to_owned());
        let check = move |platform: &Platform| {
            let ours = run(platform, &root, &program, None)?;
            let pocl = || run(&Platform { library: Tool::Pocl.path()?, ..*platform }, &root, &program, None);
            if !ends_in(&ours, "pass") && !ends_in(&pocl()?, "pass") {
                return Ok(Verdict::Excused("PoCL does not pass it either"));
            }
            ours.verdict(ends_in(&ours, "pass"))
        };
        (name.into(), Box::new(check))
    };
    let all = files(&root, "bin")?;
    let names = all.iter().filter_map(|name| name.strip_prefix("bin/"));
    Ok(names.filter(|name| name.starts_with("cl-api-") || name.starts_with("cl-custom-")).map(test).collect())
}
