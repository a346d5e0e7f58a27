//! The figures of one run of the benchmark, as `--json` saves them, and the ratios that are taken of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::code::Code;
use super::cost::Cost;
use crate::corpus::Suite;
use crate::figures::Ratios;
use crate::workloads::report::{Figures, Row as WorkloadRow};

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub programs: Vec<Row>,
    /// Those that both compilers get right.
    pub workloads: Vec<WorkloadRow>,
    /// What is wrong with the others.
    pub failed_workloads: Vec<String>,
}

/// A program with both compilers.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub suite: Suite,
    pub name: String,
    pub ocloc: Build,
    /// The build, or why there is none.
    pub ours: Result<Build, String>,
}

/// One compiler's build of one program.
#[derive(Serialize, Deserialize)]
pub struct Build {
    /// Not measured in a quick run.
    pub cost: Option<Cost>,
    pub kernels: BTreeMap<String, Code>,
}

/// One kernel from both compilers.
pub struct Pair {
    /// The program's and the kernel's.
    pub name: String,
    pub theirs: Code,
    pub ours: Code,
}

/// The part of a report that belongs to one suite, or all of it.
pub struct Part<'a> {
    pub title: String,
    pub programs: Vec<&'a Row>,
    pub workloads: Vec<&'a WorkloadRow>,
}

impl Report {
    pub fn read(path: &Path) -> Result<Report> {
        let bytes = std::fs::read(path).with_context(|| format!("reading {}", path.display()))?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} is not what `versus --json` writes", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, serde_json::to_vec_pretty(self)?).with_context(|| format!("writing {}", path.display()))
    }

    pub fn part(&self, suite: Option<Suite>) -> Part<'_> {
        let belongs = |own: Suite| suite.is_none_or(|suite| suite == own);
        Part {
            title: suite.map_or("all".into(), |suite| suite.to_string()),
            programs: self.programs.iter().filter(|row| belongs(row.suite)).collect(),
            workloads: self.workloads.iter().filter(|row| belongs(row.suite)).collect(),
        }
    }

    /// Each suite that has programs here, and then all.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let suites = Suite::ALL.map(|suite| self.part(Some(suite))).into_iter();
        suites.filter(|part| !part.programs.is_empty()).chain([self.part(None)]).collect()
    }
}

impl Part<'_> {
    /// ocloc's cost and ours, for each program that both were timed on.
    pub fn costs(&self) -> impl Iterator<Item = (&str, Cost, Cost)> {
        self.programs.iter().filter_map(|row| Some((row.name.as_str(), row.ocloc.cost?, row.ours.as_ref().ok()?.cost?)))
    }

    /// ocloc's over ours, for each program.
    pub fn gains(&self, figure: fn(&Cost) -> f64) -> Ratios {
        self.costs().map(|(name, theirs, ours)| (name, figure(&theirs) / figure(&ours))).collect()
    }

    pub fn pairs(&self) -> Vec<Pair> {
        let built = self.programs.iter().filter_map(|row| Some((row, row.ours.as_ref().ok()?)));
        let pairs = built.flat_map(|(row, ours)| {
            row.ocloc.kernels.iter().filter_map(move |(kernel, &theirs)| {
                Some(Pair { name: format!("{} {kernel}", row.name), theirs, ours: *ours.kernels.get(kernel)? })
            })
        });
        pairs.collect()
    }

    /// Ours over IGC's, for each kernel that has the same width in both.
    pub fn static_ratios(&self, count: fn(&Code) -> usize) -> Ratios {
        let pairs = self.pairs().into_iter().filter(|pair| pair.ours.simd == pair.theirs.simd);
        pairs.map(|pair| (pair.name, count(&pair.ours) as f64 / count(&pair.theirs) as f64)).collect()
    }

    /// Ours over IGC's, for each workload.
    pub fn executed_ratios(&self, count: fn(&Figures) -> u64) -> Ratios {
        self.workloads.iter().map(|row| (row.name.as_str(), row.ratio(count))).collect()
    }

    /// The share of kernels for which we choose a narrower width, if there are kernels.
    pub fn narrower_share(&self) -> Option<f64> {
        let pairs = self.pairs();
        let narrower = pairs.iter().filter(|pair| pair.ours.simd < pair.theirs.simd).count();
        (!pairs.is_empty()).then(|| narrower as f64 / pairs.len() as f64)
    }

    /// A sum over the kernels: IGC's, and ours.
    pub fn totals(&self, count: impl Fn(&Code) -> u32) -> [u32; 2] {
        self.pairs()
            .iter()
            .fold([0, 0], |[theirs, ours], pair| [theirs + count(&pair.theirs), ours + count(&pair.ours)])
    }
}
