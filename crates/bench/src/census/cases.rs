//! The execution tests' kernels, which reach what the corpus does not: doubles, calls, atomics, spills and so on.
//! With them go those of the tests of images and `printf`, and the example of matrix products.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use xebec_isa::Target;

use crate::corpus::{Corpus, Program, WITH_DOUBLE, passes};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../xebec/tests");

/// What each case is built with at each width, one at a time.
const WAYS: [&str; 6] = [
    "",
    "-xebec-registers=1",
    "-cl-intel-greater-than-4GB-buffer-required",
    "-xebec-calls=subroutine",
    "-xebec-calls=stack",
    "-cl-intel-256-GRF-per-thread",
];

pub struct Case {
    pub program: Program,
    /// Build options for Xebec alone.
    options: String,
    /// The words with which a target may refuse it.
    pub refusals: Vec<String>,
}

impl Case {
    /// Each width and options to build it with.
    pub fn builds(&self, target: &Target) -> Vec<(u8, String)> {
        let ways = &WAYS[..WAYS.len() - usize::from(target.large_register_count.is_none())];
        let at = |&width| ways.iter().map(move |way| (width, format!("{} -xebec-simd={width} {way}", self.options)));
        target.simd_widths.iter().flat_map(at).collect()
    }
}

/// The cases for the corpus's target, in the format that `execution/prelude.h` describes.
pub fn chosen(corpus: &Corpus, filters: &[String]) -> Result<Vec<Case>> {
    let read = |path: &Path| fs::read_to_string(path).with_context(|| format!("reading {}", path.display()));
    let (tests, target) = (Path::new(TESTS), corpus.target);
    let prelude = read(&tests.join("execution/prelude.h"))?;
    let mut paths = vec![tests.join("commands/printf.cl")];
    paths.extend(target.has_sampler.then(|| tests.join("commands/images.cl")));
    for entry in fs::read_dir(tests.join("execution/cases"))? {
        paths.push(entry?.path());
    }
    paths.extend(target.has_systolic.then(|| tests.join("../../../examples/tiled_matmul.cl")));
    paths.retain(|path| passes(filters, &path.file_stem().unwrap_or_default().to_string_lossy()));
    paths.sort();
    let case = |path: &std::path::PathBuf| -> Result<Option<Case>> {
        let (name, text) = (path.file_stem().unwrap_or_default().display(), read(path)?);
        let settings = |key: &str| -> Vec<String> {
            text.lines().filter_map(|line| line.strip_prefix(&format!("// {key}: "))).map(String::from).collect()
        };
        if settings("target").iter().any(|names| !names.contains(target.name)) {
            return Ok(None);
        }
        let standard = settings("standard").pop().unwrap_or("CL2.0".into());
        let double = if text.contains("cl_khr_fp64") { WITH_DOUBLE } else { "" };
        let lanes =
            if text.contains("-DLANES=") { format!(" -DLANES={}", target.register_bytes / 4) } else { "".into() };
        let options = format!("-cl-std={standard} -DOCLOC {double}{lanes}");
        let program = corpus.add(&format!("case-{name}"), &format!("{prelude}{text}"), &options)?;
        Ok(Some(Case { program, options: settings("options").concat(), refusals: settings("refused") }))
    };
    paths.par_iter().map(case).filter_map(Result::transpose).collect()
}
