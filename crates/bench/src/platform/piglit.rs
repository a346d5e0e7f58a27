//! piglit's own test programs. Each ends by printing its result.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xebec_witness::Tool;

use super::{Check, Platform, Run, Verdict};
use crate::corpus::package;

const PROGRAM_FOLDERS: [&str; 2] = ["tests/cl/program/execute", "generated_tests/cl"];
const LARGEST_SCALAR: u16 = 8;
/// What a test may skip itself for: the words in its header, and their meaning.
const EXCUSES: [(&str, &str); 2] = [
    ("require_device_extensions: cl_khr_fp64", "it needs double precision"),
    ("device_regex:", "it is for another vendor's GPU"),
];

fn root(corpus: Option<&Path>) -> Result<PathBuf> {
    Ok(package(corpus, "piglit")?.join("usr/lib/x86_64-linux-gnu/piglit"))
}

fn run(platform: &Platform, root: &Path, program: &str, file: Option<&Path>) -> Result<Run> {
    platform.run(root.join("bin").join(program), |command| command.args(file).env("LD_LIBRARY_PATH", root.join("lib")))
}

fn ends_in(run: &Run, result: &str) -> bool {
    run.text.lines().rfind(|line| line.starts_with("PIGLIT: {\"result\"")).is_some_and(|line| line.contains(result))
}

/// The names of the files under a folder, from `root`, in order.
fn files(root: &Path, folder: &str) -> Result<Vec<String>> {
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

pub fn programs(corpus: Option<&Path>) -> Result<Vec<(String, Check)>> {
    let root = root(corpus)?;
    let test = |name: String| -> (String, Check) {
        let (root, file) = (root.clone(), root.join(&name));
        // Their kernels for three elements copy 8 from a buffer of 7.
        let may_overread = name.contains("/vload/") && (name.ends_with("-local.cl") || name.ends_with("-private.cl"));
        let check = move |platform: &Platform| {
            let test = |platform: &Platform| run(platform, &root, "cl-program-tester", Some(&file));
            let run = test(platform)?;
            if may_overread && run.text.contains("access out of bounds: a load") {
                let padded =
                    test(&Platform { library: platform.library.clone(), padding: LARGEST_SCALAR, ..*platform })?;
                padded.verdict(ends_in(&padded, "pass"))?;
                return Ok(Verdict::Excused("it reads one element past its input, and passes with XEBEC_PADDING"));
            }
            let header = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
            match EXCUSES.iter().find(|(words, _)| header.contains(words)) {
                Some((_, reason)) if ends_in(&run, "skip") => Ok(Verdict::Excused(reason)),
                _ => run.verdict(run.succeeded && ends_in(&run, "pass")),
            }
        };
        (name, Box::new(check))
    };
    let names = PROGRAM_FOLDERS.iter().map(|folder| files(&root, folder)).collect::<Result<Vec<_>>>()?.concat();
    Ok(names.into_iter().filter(|name| name.ends_with(".cl") || name.ends_with(".program_test")).map(test).collect())
}
