//! The applications, which must be installed: `clinfo`, `python3-pyopencl`, `clblast-tests` and `hashcat`.

use md5::{Digest, Md5};
use sha2::Sha256;
use xebec_witness::Tool;

use super::{Check, Platform};

const ALGORITHMS: &str = include_str!("../../../opencl/tests/scripts/algorithms.py");
const ROUTINES: [&str; 6] = ["axpy", "dot", "nrm2", "gemv", "gemm", "trsm"];
const PASSWORD: &str = "xe7";
const MASK: &str = "?l?l?d";

pub fn clinfo() -> Vec<(String, Check)> {
    let check = |platform: &Platform| {
        let run = platform.run(Tool::Clinfo.path()?, |command| command)?;
        // It shows a failed query in angle brackets.
        run.verdict(run.succeeded && run.text.contains("Xebec simulator") && !run.text.contains('<'))
    };
    vec![("clinfo".into(), Box::new(check))]
}

pub fn pyopencl() -> Vec<(String, Check)> {
    let check = |platform: &Platform| {
        let run = platform.run(Tool::PyOpencl.path()?, |command| command.args(["-c", ALGORITHMS]))?;
        run.verdict(run.succeeded)
    };
    vec![("pyopencl".into(), Box::new(check))]
}

/// Each program tests every precision in turn, of which the two real ones are judged.
pub fn clblast() -> Vec<(String, Check)> {
    let test = |routine: &'static str| -> (String, Check) {
        let check = move |platform: &Platform| {
            let mut run = platform.run(format!("clblast_test_x{routine}"), |command| command)?;
            let parts = ['S', 'D'].map(|precision| {
                let name = format!("'{precision}{}'", routine.to_uppercase());
                run.text.split("* Running on").find(|part| part.contains(&name))
            });
            let [Some(single), Some(double)] = parts else { return run.verdict(false) };
            let is_right = all_pass(single) && all_pass(double);
            run.text = [single, double].concat();
            run.verdict(is_right)
        };
        (format!("clblast {routine}"), Box::new(check))
    };
    ROUTINES.map(test).into()
}

/// Judges what a program says of one precision.
fn all_pass(text: &str) -> bool {
    let count = |outcome: &str| {
        let line = text.lines().find_map(|line| line.split_once(outcome))?.0;
        line.rsplit(|character: char| !character.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    // A kernel that does not build counts as skipped, and is marked by a backslash, as is the legend's line.
    let all_built = text.matches('\\').count() == 1;
    count(" test(s) passed") > Some(0) && count(" test(s) failed") == Some(0) && all_built
}

pub fn hashcat() -> Vec<(String, Check)> {
    let test = |(name, mode, digest): (&str, &'static str, Vec<u8>)| -> (String, Check) {
        let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let check = move |platform: &Platform| {
            // It would tune its sizes by the clock, and takes ours only by force.
            let sizes = ["--force", "-n", "1", "-u", "32", "-T", "32"];
            let attack = ["--quiet", "--potfile-disable", "-O", "-m", mode, "-a", "3", &hash, MASK];
            let run = platform.run("hashcat", |command| command.args(sizes).args(attack))?;
            run.verdict(run.succeeded && run.text.lines().any(|line| line == format!("{hash}:{PASSWORD}")))
        };
        (format!("hashcat {name}"), Box::new(check))
    };
    [("md5", "0", Md5::digest(PASSWORD).to_vec()), ("sha256", "1400", Sha256::digest(PASSWORD).to_vec())]
        .map(test)
        .into()
}
