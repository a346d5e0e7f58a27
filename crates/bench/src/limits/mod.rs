//! `limits`: extreme inputs against the real command, under a cap on its address space. See `docs/limits.md`.

mod case;
mod code;
mod data;
mod spirv;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use xebec_witness::{DG2, spirv_tools};

use self::case::{Case, Input, Outcome};
use crate::compiler::{Choice, Compiler};
use crate::corpus::{self, Corpus, Suite};
use crate::versus::cost;

const ADDRESS_SPACE: u64 = 1 << 30;
/// The CPU seconds within which a refusal must come.
const REFUSAL_SECONDS: f64 = 1.0;
/// Those after which any build is ended. It is about ten times what a million instructions take.
const BUILD_SECONDS: u32 = 20;

/// The rows for ordinary builds, and their numbers of threads. The stacks of the last do not fit under the cap.
const ORDINARY: &str = "ordinary: hashcat";
const THREADS: [u32; 3] = [2, 128, 1024];

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    compiler: Choice,
    /// Only the cases with this text in their name; may be repeated
    #[arg(long = "case", value_name = "TEXT")]
    cases: Vec<String>,
    /// Keep the last input in this file
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, corpus: Option<&Path>) -> Result<()> {
    let is_chosen = |name| corpus::passes(&arguments.cases, name);
    let mut cases: Vec<&Case> = [data::CASES, code::CASES, spirv::CASES].into_iter().flatten().collect();
    cases.retain(|case| is_chosen(case.name));
    ensure!(!cases.is_empty() || is_chosen(ORDINARY), "no case matches");
    let (compiler, folder) = (arguments.compiler.resolve(&xebec_isa::DG2)?, tempfile::tempdir()?);
    let mut trials = Trials { compiler, folder: folder.path(), count: 0, missed: Vec::new() };
    println!("{:46}{:>7}{:>6}", "", "CPU s", "MiB");
    for case in cases {
        let file = save((case.input)(), arguments.keep.clone().unwrap_or_else(|| folder.path().join("input")))?;
        trials.try_one(case.name, &file, THREADS[0], case.outcome)?;
    }
    if is_chosen(ORDINARY) {
        let corpus = Corpus::open(corpus)?;
        let program = corpus.program(Suite::Hashcat, "m22000-pure")?;
        for threads in THREADS {
            trials.try_one(&format!("{ORDINARY}, {threads} threads"), &program.spirv, threads, Outcome::Builds)?;
        }
    }
    ensure!(trials.missed.is_empty(), "missed: {}", trials.missed.join("; "));
    println!("all {} cases pass", trials.count);
    Ok(())
}

fn save(input: Input, file: PathBuf) -> Result<PathBuf> {
    match input {
        Input::Text(text) => std::fs::write(&file, text)?,
        Input::Spirv(text) => std::fs::write(&file, spirv_tools::assemble(&text, "1.2")?)?,
        Input::Sparse(bytes) => File::create(&file)?.set_len(bytes)?,
        Input::Existing(path) => return Ok(path.into()),
    }
    Ok(file)
}

struct Trials<'a> {
    compiler: Compiler,
    folder: &'a Path,
    count: usize,
    missed: Vec<String>,
}

impl Trials<'_> {
    /// Builds a file under the cap, and prints its row.
    fn try_one(&mut self, name: &str, file: &Path, threads: u32, expected: Outcome) -> Result<()> {
        let caps =
            format!("prlimit --as={ADDRESS_SPACE} --cpu={BUILD_SECONDS} --core=0 env RAYON_NUM_THREADS={threads}");
        let mut line: Vec<OsString> = caps.split(' ').map(OsString::from).collect();
        line.extend(self.compiler.command_line_for(file, DG2, self.folder));
        let (cost, status, said) = cost::attempt(&[], &line)?;
        let fault = match (status.code(), expected) {
            (Some(0), Outcome::Refused(_)) => Some("not refused".into()),
            (Some(0), _) => None,
            (None, _) | (_, Outcome::Builds) => Some(status.to_string()),
            (_, Outcome::Refused(words)) if !said.contains(words) || said.contains("internal error") => {
                Some("wrong message".into())
            }
            _ => (cost.cpu_seconds > REFUSAL_SECONDS).then(|| "too late".into()),
        };
        let verdict = fault.as_ref().map_or_else(String::new, |fault| format!("MISSED, {fault}: "));
        let complaint = said.lines().rfind(|line| line.to_lowercase().contains("error: ")).unwrap_or(&said);
        let outcome =
            if status.success() { "builds".into() } else { complaint.replace(&*file.to_string_lossy(), "FILE") };
        println!("{name:46}{:7.2}{:6.0}  {verdict}{outcome:.160}", cost.cpu_seconds, cost.peak_mib);
        self.count += 1;
        self.missed.extend(fault.map(|_| name.to_owned()));
        Ok(())
    }
}
