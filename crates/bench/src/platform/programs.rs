//! piglit's program tests, and the evidence on which a few are counted apart.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::piglit::{ends_in, files, root, run};
use super::{Check, Platform, Run, Verdict};

const FOLDERS: [&str; 2] = ["tests/cl/program/execute", "generated_tests/cl"];
/// What a test may skip itself for: the words in its file, and their meaning.
const SKIPS: [(&str, &str); 2] = [
    ("device_regex:", "it is for another vendor's GPU"),
    ("name: This test should skip", "it checks that piglit skips an impossible work-group"),
];
/// The tests whose own source writes past the memory that they give it.
const OVERRUNS: [(&str, &str); 5] = [
    ("/bswap.cl", "it runs 24 work-items on 8 elements, and passes with XEBEC_PADDING"),
    ("/clz-optimizations.cl", "it runs 34 work-items on 18 elements, and passes with XEBEC_PADDING"),
    ("/constant-load.cl", "it stores an int2 in a buffer of one int, and passes with XEBEC_PADDING"),
    ("/pyrit-wpa-psk.cl", "it stores 40 bytes in a buffer of 32, and passes with XEBEC_PADDING"),
    ("/atomic_int64_cmpxchg-local.cl", "it stores 16 bytes in local memory of 8, and passes with XEBEC_PADDING"),
];
/// The furthest that one of them reaches: 16 elements of four bytes.
const LONGEST_OVERRUN: u16 = 64;

/// The tests that IGC 1.0.12504 miscompiles, the one subtest that each then fails, and why.
const MISCOMPILED: [(&str, &str, &str); 3] = [
    ("/amdgcn-f16-inline-immediates.cl", "add integer 64", "IGC flushes half denormals under -cl-denorms-are-zero"),
    ("/calls-struct.cl", "small struct in regs", "IGC lets a callee change the struct that it was passed by value"),
    ("/global-offset.cl", "3d, input dependent", "IGC indexes registers by the dimension without checking its range"),
];
/// The tests in which it widens a load from constant memory past the end.
const WIDENED: [&str; 4] =
    ["/vload-float-constant.cl", "/vload-int-constant.cl", "/vload-uint-constant.cl", "/vloada_half-float-constant.cl"];

struct Test {
    root: PathBuf,
    name: String,
}

pub fn all(corpus: Option<&Path>) -> Result<Vec<(String, Check)>> {
    let root = root(corpus)?;
    let entry = |name: String| -> (String, Check) {
        let test = Test { root: root.clone(), name: name.clone() };
        (name, Box::new(move |platform| test.judge(platform)))
    };
    let names = FOLDERS.iter().map(|folder| files(&root, folder)).collect::<Result<Vec<_>>>()?.concat();
    Ok(names.into_iter().filter(|name| name.ends_with(".cl") || name.ends_with(".program_test")).map(entry).collect())
}

impl Test {
    /// It runs with the platform's defaults first, as a user's would.
    fn judge(&self, platform: &Platform) -> Result<Verdict> {
        let file = self.root.join(&self.name);
        let test =
            |padding| run(&Platform { padding, ..platform.clone() }, &self.root, "cl-program-tester", Some(&file));
        let (first, source) = (test(None)?, String::from_utf8_lossy(&fs::read(&file)?).into_owned());
        if let Some((_, reason)) = SKIPS.iter().find(|(words, _)| source.contains(words) && ends_in(&first, "skip")) {
            return Ok(Verdict::Excused(reason));
        }
        if !platform.target.has_sampler && ends_in(&first, "skip") && first.text.contains("need image support") {
            return Ok(Verdict::Excused("it needs images, and the GPU has none"));
        }
        if let Some((_, reason)) = OVERRUNS.iter().find(|(end, _)| self.name.ends_with(end)) {
            ensure!(ends_in(&first, "fail") && first.text.contains("out of bounds"), "its overrun is not stopped");
            passes_silently(&test(Some(LONGEST_OVERRUN))?)?;
            return Ok(Verdict::Excused(reason));
        }
        let is_igc = platform.compiler == "ocloc";
        if let Some((_, subtest, reason)) = MISCOMPILED.iter().find(|(end, ..)| is_igc && self.name.ends_with(end)) {
            let failed = first.text.lines().filter(|line| line.contains("\"subtest\"") && line.contains("\"fail\""));
            let fails_there_alone = failed.map(|line| line.contains(subtest)).eq([true]);
            if fails_there_alone && ends_in(&first, "fail") && reports(&first).next().is_none() {
                return Ok(Verdict::Excused(reason));
            }
        }
        match self.overread(is_igc) {
            Some((kernels, reason)) if reports(&first).next().is_some() => {
                let is_expected = |line: &str| line.starts_with("xebec: warning: ") && line.contains(kernels);
                first.verdict(first.succeeded && ends_in(&first, "pass") && reports(&first).all(is_expected))?;
                Ok(Verdict::Warned(reason))
            }
            _ => passes_silently(&first),
        }
    }

    /// Part of the names of the kernels that may read past their input, and why they do.
    fn overread(&self, is_igc: bool) -> Option<(&'static str, &'static str)> {
        let is_any = |ends: &[&str]| ends.iter().any(|end| self.name.ends_with(end));
        if self.name.contains("/vload/") && is_any(&["-local.cl", "-private.cl"]) {
            return Some(("3_", "its kernels for three elements copy more than their input holds"));
        }
        (is_igc && is_any(&WIDENED)).then_some(("_constant", "IGC widens a load of three elements to four"))
    }
}

/// The first line of each fault and warning.
fn reports(run: &Run) -> impl Iterator<Item = &str> {
    run.text.lines().filter(|line| line.starts_with("xebec: "))
}

fn passes_silently(run: &Run) -> Result<Verdict> {
    run.verdict(run.succeeded && ends_in(run, "pass") && reports(run).next().is_none())
}
