//! The corpus: OpenCL programs that Debian ships, as SPIR-V, with a cache of IGC's binaries of them.
//!
//! The programs belong to their authors, so the folder lives outside the repository:
//!
//! | Path | Contents |
//! |---|---|
//! | `programs.json` | Each program's suite, name, source, build options and SPIR-V file; written last |
//! | `debs/PACKAGE/` | An unpacked package |
//! | `joined/NAME.cl` | A program that its application concatenates from several files, or that only a workload uses |
//! | `spv/SUITE/NAME.spv` | The SPIR-V, from ocloc's front end |
//! | `igc/[TARGET/]SUITE/NAME[.VARIANT].zebin` | IGC's binaries, made when first needed; DG2's have no target's folder |

mod filling;
mod suites;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use xebec_isa::{DG2, PVC, Target};
use xebec_witness::{Ocloc, Tool};

pub use self::suites::defines;
use crate::progress::Progress;

/// A build option that marks a program which cannot do without `double`.
pub const WITH_DOUBLE: &str = "-DWITH_DOUBLE";

/// The application that a program comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    Darktable,
    Hashcat,
    Pyfai,
    Piglit,
    /// Programs that only the workloads use, which are not in `programs.json`.
    #[value(skip)]
    Workloads,
}

impl Suite {
    pub const ALL: [Suite; 4] = [Suite::Darktable, Suite::Hashcat, Suite::Pyfai, Suite::Piglit];
}

impl fmt::Display for Suite {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One entry of `programs.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub suite: Suite,
    pub name: String,
    pub source: PathBuf,
    pub options: String,
    pub spirv: PathBuf,
}

impl Program {
    pub fn source_text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&read(&self.source)?).into_owned())
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.suite, self.name)
    }
}

/// The command-line options that choose programs.
#[derive(Args, Clone, Debug, Default)]
pub struct Selection {
    /// Only this suite; may be repeated
    #[arg(long = "suite", value_name = "SUITE")]
    pub suites: Vec<Suite>,
    /// Only programs with this text in their name; may be repeated
    #[arg(long = "program", value_name = "TEXT")]
    pub programs: Vec<String>,
}

/// Whether `name` passes a repeatable filter option.
pub fn passes(filters: &[String], name: &str) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// A way to have IGC build a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    Simd(u32),
    Unoptimised,
    /// With these bits for the source's undefined values.
    Filled(u32),
}

impl Variant {
    pub fn build(self, spirv: &[u8], target: &Target) -> Result<Vec<u8>> {
        let ocloc = Ocloc::default().device(target.ocloc_name);
        Ok(match self {
            Variant::Plain => ocloc.compile_spirv(spirv),
            Variant::Simd(width) => ocloc.simd(width).compile_spirv(spirv),
            Variant::Unoptimised => ocloc.options("-cl-opt-disable").compile_spirv(spirv),
            Variant::Filled(fill) => ocloc.compile_spirv(&filling::fill_undefined(spirv, fill)),
        }?)
    }
}

/// The corpus's folder and its programs.
pub struct Corpus {
    root: PathBuf,
    programs: Vec<Program>,
    /// The GPU that the programs are built for.
    pub target: &'static Target,
}

impl Corpus {
    /// Opens the corpus, and makes what is missing of it.
    pub fn open(folder: Option<&Path>) -> Result<Corpus> {
        let root = root(folder)?;
        let manifest = root.join("programs.json");
        if !manifest.exists() {
            write_whole(&manifest, &serde_json::to_vec_pretty(&make(&root)?)?)?;
        }
        let programs = serde_json::from_slice(&read(&manifest)?)
            .with_context(|| format!("{} is damaged; delete it to have it made again", manifest.display()))?;
        Ok(Corpus { root, programs, target: &DG2 })
    }

    pub fn for_target(self, target: &'static Target) -> Corpus {
        Corpus { target, ..self }
    }

    /// The chosen programs, from `default_suites` unless the selection names its own. There is at least one.
    pub fn select(&self, selection: &Selection, default_suites: &[Suite]) -> Result<Vec<&Program>> {
        let suites = if selection.suites.is_empty() { default_suites } else { &selection.suites };
        let chosen = |program: &&Program| suites.contains(&program.suite) && passes(&selection.programs, &program.name);
        let programs: Vec<_> = self.programs.iter().filter(chosen).collect();
        ensure!(!programs.is_empty(), "no program matches; {} lists them", self.root.join("programs.json").display());
        Ok(programs)
    }

    pub fn program(&self, suite: Suite, name: &str) -> Result<&Program> {
        let found = self.programs.iter().find(|program| program.suite == suite && program.name == name);
        found.with_context(|| format!("the corpus has no {suite}/{name}"))
    }

    /// A program for a workload. Its name gets a digest, so that what is cached of another version is never used.
    pub fn add(&self, name: &str, source: &str, options: &str) -> Result<Program> {
        let digest = Sha256::new().chain_update(source).chain_update(options).finalize();
        let tag = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        let path = self.root.join(format!("joined/{name}-{tag:08x}.cl"));
        if !path.exists() {
            write_whole(&path, source.as_bytes())?;
        }
        let program = suites::program(&self.root, Suite::Workloads, path, options);
        translate(&program)?.with_context(|| format!("ocloc refuses {program}"))
    }

    /// A package of Debian's, unpacked.
    pub fn package(&self, name: &str) -> Result<PathBuf> {
        suites::unpack(&self.root, name)
    }

    /// IGC's binary of a program, from the cache if it is there.
    pub fn igc_binary(&self, program: &Program, variant: Variant) -> Result<xebec_zebin::Program> {
        let tag = match variant {
            Variant::Plain => String::new(),
            Variant::Simd(width) => format!(".simd{width}"),
            Variant::Unoptimised => ".unoptimised".into(),
            Variant::Filled(fill) => format!(".filled{fill:x}"),
        };
        let folder = if self.target.name == DG2.name { "" } else { self.target.name };
        let path = self.root.join("igc").join(folder).join(format!("{program}{tag}.zebin"));
        if !path.exists() {
            let binary =
                variant.build(&read(&program.spirv)?, self.target).with_context(|| format!("building {program}"))?;
            write_whole(&path, &binary)?;
        }
        xebec_zebin::Program::read(&read(&path)?).with_context(|| format!("reading {}", path.display()))
    }
}

impl fmt::Display for Corpus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} programs in {}", self.programs.len(), self.root.display())
    }
}

/// One of the corpus's packages, unpacked, without making the rest.
pub fn package(folder: Option<&Path>, name: &str) -> Result<PathBuf> {
    suites::unpack(&root(folder)?, name)
}

fn root(folder: Option<&Path>) -> Result<PathBuf> {
    Ok(std::path::absolute(folder.map_or_else(default_folder, |folder| Ok(folder.into()))?)?)
}

fn default_folder() -> Result<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("XEBEC_CORPUS").or_else(|| Some(cache?.join("xebec/corpus"))).context("name a folder with --corpus")
}

fn make(root: &Path) -> Result<Vec<Program>> {
    // hashcat pastes the path into its `#include` lines by macro, where it cannot be quoted.
    ensure!(
        root.to_str().is_some_and(|path| !path.contains(char::is_whitespace)),
        "the corpus's path goes into build options, so it must be text with no spaces: {}",
        root.display()
    );
    Tool::Ocloc.path()?;
    eprintln!("Making the corpus in {}. This takes a few minutes, once.", root.display());
    let programs = suites::gather(root)?;
    let progress = Progress::new("translating", programs.len());
    programs.par_iter().filter_map(|program| progress.step(program, || translate(program)).transpose()).collect()
}

/// Makes a program's SPIR-V. A program that ocloc refuses is left out.
fn translate(program: &Program) -> Result<Option<Program>> {
    if !program.spirv.exists() {
        let (source, ocloc) = (program.source_text()?, Ocloc::default().options(&program.options));
        // Intel's front end has `double` only for a GPU that has it.
        let needs_double = program.options.contains(WITH_DOUBLE);
        match if needs_double { ocloc.device(PVC.ocloc_name) } else { ocloc }.source_to_spirv(&source) {
            Ok(spirv) => write_whole(&program.spirv, &spirv)?,
            Err(refusal) => {
                eprintln!("{program} is left out, because {:.400}", refusal.0);
                return Ok(None);
            }
        }
    }
    Ok(Some(program.clone()))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("reading {}", path.display()))
}

/// Writes a file so that an interrupted run leaves all of it or none.
fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let partial = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&partial, contents)?;
        partial.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("writing {}", path.display()))
}
