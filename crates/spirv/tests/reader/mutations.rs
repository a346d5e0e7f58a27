//! Damaged modules are refused or read as valid IR, and never cause a panic.

use fastrand::Rng;
use xebec_spirv::Options;
use xebec_witness::require;

use crate::{front_ends, meaning};

const MUTANTS_OF_EACH: u64 = 2000;

fn mutate(words: &mut Vec<u32>, random: &mut Rng) {
    let length = |start: &usize| words.get(*start).map(|word| (*word as usize >> 16).max(1));
    let starts = std::iter::successors(Some(5), |start| Some(start + length(start)?));
    let instructions: Vec<_> =
        starts.filter_map(|start| Some(start..words.len().min(start + length(&start)?))).collect();
    let [first, second] = [(); 2].map(|()| instructions[random.usize(..instructions.len())].clone());
    let place = random.usize(first.clone());
    match random.u8(..9) {
        0 => words[place] ^= 1 << random.u8(..32),
        1 => words[place] = [0, 1, u32::MAX, 1 << 31][random.usize(..4)],
        2 => words[place] = random.u32(..=words[3]),
        3 => words[place] = words[place].wrapping_add_signed(random.i32(-3..4)),
        4 => words[first.start] = words[first.start] & !0xffff | random.u32(..404),
        5 => words[first.start] = words[first.start] & !0xffff | words[second.start] & 0xffff,
        6 => drop(words.drain(first)),
        7 => {
            words[first.start] = words[first.start].wrapping_sub(1 << 16);
            words.remove(first.end - 1);
        }
        _ => {
            let moved: Vec<u32> = words.drain(first).collect();
            let place = second.start.min(words.len());
            words.splice(place..place, moved);
        }
    }
}

#[test]
fn no_damage_gets_past_the_reader() {
    require!(Clang, LlvmSpirv, Ocloc, Opt, SpirvAs);
    use meaning::*;
    let mut modules = front_ends::modules();
    modules.extend([ARITHMETIC, SPECIALIZED, LINKED, TANGLED, BUILT_INS, AGGREGATES].map(|text| text.bytes()));
    for (index, module) in modules.iter().enumerate() {
        let original: Vec<u32> = module.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let mut accepted = 0;
        for seed in 0..MUTANTS_OF_EACH {
            let (mut words, mut random) = (original.clone(), Rng::with_seed(seed));
            for _ in 0..random.u8(1..4) {
                mutate(&mut words, &mut random);
            }
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            if let Ok(module) = xebec_spirv::read(&bytes, &Options::default()) {
                xebec_ir::verify(&module).unwrap_or_else(|error| panic!("module {index}, seed {seed}: {error}"));
                accepted += 1;
            }
        }
        assert!((100..MUTANTS_OF_EACH - 100).contains(&accepted), "module {index}: {accepted} were accepted");
    }
}
