//! An explanation changes no code, and says what the compiler really did.

use xebec_codegen::explain::{Basis, Explanation, Trial, Work};
use xebec_generator::{Cuts, generate};
use xebec_pipeline::{Input, Options, build};

/// The widest open width that fits in the smallest file that has one; or else the narrowest in the largest.
fn expected_choice(trials: &[Trial]) -> &Trial {
    let open = || trials.iter().filter(|trial| trial.obstacle.is_none());
    let fitting = open().filter(|trial| trial.demand <= trial.budget);
    let best = fitting.min_by_key(|trial| (trial.register_count, -i32::from(trial.simd)));
    best.or_else(|| open().min_by_key(|trial| (-i64::from(trial.register_count), trial.simd))).unwrap()
}

fn check(function: &Explanation, case: &str) {
    let Trial { demand, budget, .. } = function.chosen;
    assert_eq!(function.peak.values.len() as u32, demand, "{case}");
    assert!(function.runs.iter().all(|run| run.demand <= demand), "{case}");
    assert!(function.runs[0].offset == 0 && function.runs.is_sorted_by_key(|run| run.offset), "{case}");
    let stores = function.runs.iter().any(|run| run.work == Work::Spill);
    let loads = function.runs.iter().any(|run| run.work == Work::Fill);
    assert_eq!(stores || loads, function.spill_bytes > 0, "{case}");
    assert!(demand > budget || function.peak.values.iter().all(|value| !value.is_spilled), "{case}");
    assert!(function.loops.iter().all(|each| !each.code.is_empty() && each.code.end <= function.size), "{case}");
    assert!(function.peak.offset < function.size, "{case}");
}

#[test]
fn an_explanation_is_true_and_changes_nothing() {
    let (mut spills, mut groups) = (0, 0);
    for seed in 0..36 {
        let case = generate(seed, &Cuts::default());
        let text = xebec_llvm::print(&case.module);
        let input = Input { bytes: text.as_bytes(), path: None };
        let mut options = Options::default();
        options.set_target(["dg2", "tgl", "pvc"][seed as usize % 3]).unwrap();
        options.add_build_options(case.build_options).unwrap();
        options.codegen.register_limit = [None, Some(64), None, Some(40)][seed as usize % 4];
        let Ok(plain) = build(input, &options) else { continue };
        options.codegen.explain = true;
        let explained = build(input, &options).unwrap();
        assert!(explained.program == plain.program && explained.log == plain.log, "seed {seed}");

        let case = format!("seed {seed}");
        explained.explanations.iter().flatten().for_each(|(_, function)| check(function, &case));
        let (kernel, environment) = (&explained.explanations[0][0].1, &plain.program.kernels[0].execution_env);
        let expected = expected_choice(&kernel.trials);
        assert_eq!(
            (expected.register_count, expected.simd.into()),
            (environment.grf_count, environment.simd_size),
            "{case}"
        );
        spills += u32::from(kernel.spill_bytes > 0);
        groups += u32::from(matches!(expected.basis, Basis::Estimate(_)));
    }
    assert!(spills >= 3 && groups >= 3, "{spills} kernels spill, and {groups} have calls");
}
