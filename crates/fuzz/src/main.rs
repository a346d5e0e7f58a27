//! Runs a target under libFuzzer. `scripts/fuzz` builds and starts this, in the target's own folder.
#![no_main]

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
use xebec_fuzz::{Fault, Outcome, Seeds, TARGETS, Target};

/// One mutation in so many is libFuzzer's own.
const PLAIN_MUTATIONS: u8 = 8;

/// One refused input in so many may join the corpus. Otherwise they crowd out those that get further.
const REFUSALS: u8 = 32;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("XEBEC_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("`{name}` is not a target: choose one of {}", names.join(", "));
        std::process::exit(2)
    })
});

/// Holds the input that is running, since libFuzzer cannot save one that overflows the stack.
static RUNNING: LazyLock<File> = LazyLock::new(|| File::create("running").expect("the folder is writable"));

fuzz_target!(init: write_seeds(), |input: &[u8]| -> Corpus {
    RUNNING.write_all_at(input, 0).and_then(|()| RUNNING.set_len(input.len() as u64)).expect("the disk has room");
    match TARGET.check(input) {
        Ok(Outcome::Refused) if fastrand::u8(..REFUSALS) > 0 => Corpus::Reject,
        Ok(_) => Corpus::Keep,
        Err(fault) => {
            keep_smallest(&fault, input);
            Corpus::Reject
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    match random.u8(..PLAIN_MUTATIONS) {
        0 => fuzzer_mutate(data, size, most),
        _ => {
            let input = data[..size].to_vec();
            write_mutant(&input, &input, &mut data[..most], &mut random)
        }
    }
});

fuzz_crossover!(|input: &[u8], donor: &[u8], mutant: &mut [u8], seed: u32| {
    write_mutant(input, donor, mutant, &mut Rng::with_seed(seed.into()))
});

/// Returns its size.
fn write_mutant(input: &[u8], donor: &[u8], room: &mut [u8], random: &mut Rng) -> usize {
    let mut mutant = input.to_vec();
    (TARGET.mutate)(&mut mutant, donor, random);
    let size = mutant.len().min(room.len());
    room[..size].copy_from_slice(&mutant[..size]);
    size
}

/// Fills the folder `seeds`, if it is empty.
fn write_seeds() {
    let target = *TARGET;
    if fs::read_dir("seeds").expect("the script makes the folder").next().is_none() {
        for (index, seed) in (target.seeds)(Seeds::All).iter().enumerate() {
            fs::write(format!("seeds/{index}"), seed).expect("the disk has room");
        }
    }
}

/// Keeps one input for each kind of fault, with its message beside it.
fn keep_smallest(fault: &Fault, input: &[u8]) {
    let path = format!("faults/{}", fault.name());
    let kept = fs::metadata(&path).map(|file| file.len());
    if kept.is_err() {
        eprintln!("FAULT {fault}");
    }
    if kept.is_ok_and(|size| size <= input.len() as u64) {
        return;
    }
    fs::write(&path, input).and_then(|()| fs::write(path + ".txt", format!("{fault}\n"))).expect("the disk has room");
}
