//! Runs each target on seeded mutants of its seeds.
//!
//! `XEBEC_SEEDS` sets their number. `XEBEC_REPLAY` names a saved input, or a folder of them, to run in their place.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use libtest_mimic::{Arguments, Failed, Trial};
use xebec_fuzz::{Outcome, Seeds, TARGETS, Target};

fn main() {
    let trial = |target: &'static Target| {
        Trial::test(target.name, move || match env::var_os("XEBEC_REPLAY") {
            Some(path) => replay(target, path.into()),
            None => run_mutants(target),
        })
    };
    libtest_mimic::run(&Arguments::from_args(), TARGETS.iter().map(trial).collect()).exit();
}

fn run_mutants(target: &Target) -> Result<(), Failed> {
    if !xebec_witness::available(target.tools) {
        return Ok(());
    }
    let seeds = (target.seeds)(Seeds::Few);
    let count = env::var("XEBEC_SEEDS").map_or(Ok(target.mutants), |count| count.parse())?;
    let mut accepted = 0;
    for number in 0..count {
        let mut random = Rng::with_seed(number);
        let mut input = seeds[number as usize % seeds.len()].clone();
        for _ in 0..random.u8(1..4) {
            (target.mutate)(&mut input, &seeds[random.usize(..seeds.len())], &mut random);
        }
        match target.check(&input) {
            Ok(outcome) => accepted += u64::from(outcome == Outcome::Accepted),
            Err(fault) => {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-mutant-{number}", target.name));
                fs::write(&path, input)?;
                return Err(format!("{fault}\nThe input is in {}", path.display()).into());
            }
        }
    }
    // Otherwise the mutants try only the parser, or only what lies behind it.
    assert!(accepted.min(count - accepted) >= count / 20, "{accepted} of {count} mutants were accepted");
    Ok(())
}

fn replay(target: &Target, path: PathBuf) -> Result<(), Failed> {
    let mut paths = match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![path],
    };
    paths.retain(|path| path.extension().is_none_or(|end| end != "txt"));
    paths.sort();
    let mut faults = String::new();
    for path in paths {
        if let Err(fault) = target.check(&fs::read(&path)?) {
            faults += &format!("\n{}\n{fault}\n", path.display());
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}
