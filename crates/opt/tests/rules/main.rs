//! Checks the algebraic rules and the analyses of integers against the IR's own arithmetic.
//!
//! Each rule has a row in `tables.rs`. The tests try samples of each row, and the campaign tries all of it:
//! `docs/testing.md` has its command.

mod counters;
mod meaning;
mod pattern;
mod random;
mod tables;
mod values;

use std::collections::BTreeSet;

use fastrand::Rng;
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Function, Module, Op, Type, Value};
use xebec_opt::{Capabilities, Linear, Settings, known_bits, magnitude_bits};

use crate::meaning::{Choices, Run};
use crate::pattern::{Pattern, returned, shape};
use crate::tables::{TABLES, Table};
use crate::values::{combinations, count, every, sample};

/// The campaign tries all of a row if it has at most so many sets of constants, and so many cases with its inputs.
const MAX_CONSTANT_SETS: usize = 1 << 16;
const MAX_CASES: usize = 1 << 25;
/// A sample gets every input if there are no more than this, and otherwise a quarter as many.
const SAMPLE_INPUTS: usize = 256;
/// How many functions are optimised at once.
const BATCH: usize = 16;
/// Sampling goes on for at most so many batches, until each of the row's results has been seen.
const MAX_BATCHES: usize = 600;

#[test]
fn each_rule_fires_and_holds_on_samples() {
    let faults: Vec<String> = rows().filter_map(|row| row.check_samples(1).err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_counter_stays_within_what_is_known_of_it() {
    counters::check(3_000);
}

#[test]
#[ignore = "it takes minutes even in a release build"]
fn each_rule_holds_everywhere() {
    counters::check(1_000_000);
    let (mut total, mut count) = (0, 0);
    for row in rows() {
        row.check_samples(100).unwrap();
        let whole: Vec<(Type, usize)> =
            row.table.types.iter().filter_map(|&ty| Some((ty, row.check_all(ty)?))).collect();
        let types: Vec<String> = whole.iter().map(|(ty, _)| ty.to_string()).collect();
        println!("{:<20} {}", types.join(" "), row.pattern);
        (total, count) = (total + whole.iter().map(|(_, cases)| cases).sum::<usize>(), count + 1);
    }
    println!("{count} rows hold in {total} enumerated cases");
}

fn optimized(functions: &[Function], passes: &[&str]) -> Module {
    let capabilities = Capabilities {
        local_memory: 0,
        buffer_surfaces: 0,
        fused_calls: true,
        has_doubles: false,
        adds_floats_atomically: true,
    };
    let mut module = Module::default();
    module.functions = functions.iter().cloned().collect();
    xebec_opt::run_passes(module, passes, Settings::new(capabilities)).unwrap()
}

fn text(function: &Function) -> String {
    xebec_llvm::print_function(&Module::default(), function)
}

struct Row {
    table: &'static Table,
    pattern: &'static str,
    /// Each is the start of a [`shape`] that the pattern must take at least once.
    results: Vec<&'static str>,
}

fn rows() -> impl Iterator<Item = Row> {
    TABLES.iter().flat_map(|table| {
        table.rows.lines().map(str::trim).filter(|line| !line.is_empty()).map(move |line| {
            let (pattern, results) = line.split_once(" => ").map_or((line, None), |(left, right)| (left, Some(right)));
            assert_eq!(results.is_none(), table.passes.is_empty(), "`{line}`");
            Row { table, pattern, results: results.into_iter().flat_map(|all| all.split(", ")).collect() }
        })
    })
}

fn domains(holes: &[(String, Type)]) -> Option<Vec<Vec<u64>>> {
    holes.iter().map(|hole| every(hole.1)).collect()
}

fn samples(rng: &mut Rng, holes: &[(String, Type)], related: &[u64]) -> Vec<u64> {
    let mut all = related.to_vec();
    holes.iter().for_each(|hole| all.push(sample(rng, hole.1, &all)));
    all.split_off(related.len())
}

impl Row {
    /// Checks at least so many batches at each type. Fails if one of the results is never seen.
    fn check_samples(&self, batches: usize) -> Result<(), String> {
        let patterns: Vec<Pattern> = self.table.types.iter().map(|&ty| Pattern::new(self.pattern, ty)).collect();
        let (mut rng, mut seen, mut missing) = (Rng::with_seed(1), BTreeSet::new(), self.results.clone());
        for round in 0..MAX_BATCHES {
            if round >= batches * patterns.len() && missing.is_empty() {
                return Ok(());
            }
            let pattern = &patterns[round % patterns.len()];
            let constants: Vec<Vec<u64>> = (0..BATCH).map(|_| samples(&mut rng, &pattern.constants, &[])).collect();
            let function = |constants: &Vec<u64>| {
                let ops: Vec<Op> = pattern.operations.iter().map(|(_, ops)| *rng.choice(ops).unwrap()).collect();
                let choices = pattern.flag_choices(&ops, rng.bool());
                let flags: Vec<_> = choices.into_iter().map(|sets| rng.choice(sets).unwrap()).collect();
                pattern.function(&ops, &flags, constants)
            };
            let functions: Vec<Function> = constants.iter().map(function).collect();
            let few = domains(&pattern.inputs).filter(|domains| count(domains) <= SAMPLE_INPUTS);
            let few: Option<Vec<u64>> = few.map(|domains| combinations(&domains).flatten().collect());
            let module = optimized(&functions, self.table.passes);
            for ((before, after), constants) in functions.iter().zip(module.functions.values()).zip(&constants) {
                let random =
                    || (0..SAMPLE_INPUTS / 4).flat_map(|_| samples(&mut rng, &pattern.inputs, constants)).collect();
                let [old, new] = [before, after].map(|function| shape(function, returned(function)));
                let fires = old != new && seen.insert(new.clone());
                if fires || round < batches * patterns.len() {
                    self.check(before, after, &few.clone().unwrap_or_else(random))?;
                }
                missing.retain(|result| !(fires && new.starts_with(result)));
            }
        }
        Err(format!("{} never becomes {missing:?}, but {:?}", self.pattern, seen.iter().take(12).collect::<Vec<_>>()))
    }

    /// Checks each operation, starred flag, constant and input, and counts the cases, unless they are too many.
    fn check_all(&self, ty: Type) -> Option<usize> {
        let pattern = Pattern::new(self.pattern, ty);
        let (constants, inputs) = (domains(&pattern.constants)?, domains(&pattern.inputs)?);
        let cases = count(&constants).saturating_mul(count(&inputs));
        if count(&constants) > MAX_CONSTANT_SETS || cases > MAX_CASES {
            return None;
        }
        let constants: Vec<Vec<u64>> = combinations(&constants).collect();
        let inputs: Vec<u64> = combinations(&inputs).flatten().collect();
        let (operations, mut total) = (pattern.operations.iter().map(|entry| entry.1.clone()).collect::<Vec<_>>(), 0);
        for ops in combinations(&operations) {
            for flags in combinations(&pattern.flag_choices(&ops, true)) {
                for batch in constants.chunks(BATCH) {
                    let functions: Vec<Function> = batch.iter().map(|it| pattern.function(&ops, &flags, it)).collect();
                    let module = optimized(&functions, self.table.passes);
                    let pairs = functions.iter().zip(module.functions.values());
                    pairs.for_each(|(before, after)| self.check(before, after, &inputs).unwrap());
                }
                total += cases;
            }
        }
        Some(total)
    }

    fn check(&self, before: &Function, after: &Function, inputs: &[u64]) -> Result<(), String> {
        if self.table.passes.is_empty() { check_analyses(before, inputs) } else { check_rewrite(before, after, inputs) }
    }
}

/// `inputs` has the arguments of one call after another.
fn check_rewrite(before: &Function, after: &Function, inputs: &[u64]) -> Result<(), String> {
    let mut inputs = inputs.chunks(before.parameters.len());
    let wrong = if is_same(before, returned(before), after, returned(after)) {
        None
    } else if before.values.values().any(|value| value.ty.is_float()) {
        inputs.find(|&inputs| {
            let allowed = Choices { function: before, inputs, may_round_otherwise: true }.of(returned(before));
            let given = Choices { function: after, inputs, may_round_otherwise: false }.of(returned(after));
            !allowed.contains(&None) && !given.iter().all(|bits| allowed.contains(bits))
        })
    } else {
        let (mut old, mut new) = (Run::new(before), Run::new(after));
        inputs.find(|inputs| old.result(inputs, false).is_some_and(|bits| new.result(inputs, true) != Some(bits)))
    };
    wrong.map_or(Ok(()), |wrong| Err(format!("for {wrong:x?}\n{}\nbecame\n{}", text(before), text(after))))
}

fn is_same(before: &Function, x: Value, after: &Function, y: Value) -> bool {
    let (x, y) = (&before[x], &after[y]);
    (x.op, x.ty, x.flags) == (y.op, y.ty, y.flags)
        && x.operands.iter().zip(&y.operands).all(|(&x, &y)| is_same(before, x, after, y))
}

/// Checks the result's known bits, its magnitude, and its form as a sum at its own width and at 64 bits.
fn check_analyses(function: &Function, inputs: &[u64]) -> Result<(), String> {
    let (value, mut run) = (returned(function), Run::new(function));
    let (width, known, magnitude) =
        (function.result.bits(), known_bits(function)[value], magnitude_bits(function, value));
    let sums = [width, 64].map(|bits| (Linear::new(function, value, bits), u64::MAX >> (64 - bits)));
    for inputs in inputs.chunks(function.parameters.len()) {
        let Some(bits) = run.result(inputs, false) else { continue };
        let is_right = |(sum, mask): &(Linear, u64)| {
            let total = sum.terms.iter().fold(sum.constant, |total, term| {
                let bits = run.bits[term.value].unwrap();
                let factor = if term.signed { sign_extend(function.ty(term.value).bits(), bits) as u64 } else { bits };
                total.wrapping_add(factor.wrapping_mul(term.scale))
            });
            (total ^ sign_extend(width, bits) as u64) & mask == 0
        };
        let verdicts = [known.admits(bits), 64 - bits.leading_zeros() <= magnitude, sums.iter().all(is_right)];
        if verdicts != [true; 3] {
            return Err(format!("the analyses are right {verdicts:?} for {inputs:x?} in\n{}", text(function)));
        }
    }
    Ok(())
}
