//! The quick run, and proof that it can fail.

use xebec_generator::{Case, Cuts, Stage, Variant, check, check_binary, generate, reference, shrink};
use xebec_ir::{Binary, Op};

fn agrees(seed: u64, variant: Variant) {
    let case = generate(seed, &Cuts::default());
    if let Err(failure) = reference(&case).and_then(|expected| check(&case, variant, &expected)) {
        panic!("{failure}\nto shrink it: xebec-generator --first {seed} --count 1 --shrink FOLDER");
    }
}

#[test]
fn generated_kernels_agree_at_each_width() {
    (0..150).for_each(|seed| agrees(seed, Variant::all(seed)[seed as usize % 3]));
}

#[test]
fn generated_kernels_agree_with_few_registers() {
    (150..200).for_each(|seed| agrees(seed, Variant::all(seed)[3]));
}

#[test]
fn generated_kernels_parse_back_to_the_same_text() {
    for seed in 0..50 {
        let text = xebec_llvm::print(&generate(seed, &Cuts::default()).module);
        assert_eq!(xebec_llvm::print(&xebec_llvm::parse(&text).unwrap()), text);
    }
}

#[test]
fn the_text_of_a_lowered_kernel_builds_to_the_same_result() {
    let variant = Variant { simd: 16, registers: None, large_buffers: false };
    for seed in 0..40 {
        let mut case = generate(seed, &Cuts::default());
        let (expected, mut options) = (reference(&case).unwrap(), xebec_pipeline::Options::default());
        options.add_build_options(case.build_options).unwrap();
        case.module =
            xebec_opt::run_passes(case.module, &["default"], xebec_pipeline::optimizer_settings(&options)).unwrap();
        assert_eq!(check_binary(&case, &variant.build(&case).unwrap(), &expected), Ok(()), "seed {seed}");
    }
}

/// The scheduler once counted registers that are kept for varyings as room for early messages.
#[test]
fn uniform_messages_fit_in_a_small_register_file() {
    let mut case = generate(0, &Cuts::default());
    case.module = xebec_llvm::parse(include_str!("uniform_messages.ll")).unwrap();
    case.launch = xebec_ir::interpreter::Launch::new(&[1], &[1]);
    let variant = Variant { simd: 32, registers: Some(64), large_buffers: false };
    check(&case, variant, &reference(&case).unwrap()).unwrap();
}

/// What a pass would do that took arithmetic shifts for logical ones.
fn miscompiled(case: &Case) -> Case {
    let mut case = case.clone();
    for instruction in case.module.functions.values_mut().flat_map(|function| function.values.values_mut()) {
        if instruction.op == Op::Binary(Binary::AShr) {
            instruction.op = Op::Binary(Binary::LShr);
        }
    }
    case
}

#[test]
fn a_planted_fault_is_caught_and_shrunk() {
    let variant = Variant { simd: 16, registers: None, large_buffers: false };
    let fails =
        |case: &Case| check_binary(case, &variant.build(&miscompiled(case)).unwrap(), &reference(case).unwrap()).err();
    let size = |case: &Case| case.module.functions.values().map(|function| function.instruction_count()).sum::<usize>();
    let found = |seed| Some((seed, fails(&generate(seed, &Cuts::default()))?));
    let (seed, description) = (0..50).find_map(found).expect("some kernel shifts a negative number");

    let (small, _) = shrink(seed, description, fails);
    assert!(size(&small) < size(&generate(seed, &Cuts::default())) / 2, "{}", xebec_llvm::print(&small.module));

    // The lowered IR has the fault too, so the back end is not blamed.
    let failure = check(&miscompiled(&small), variant, &reference(&small).unwrap()).unwrap_err();
    assert!(matches!(failure.stage, Stage::Pass(_)), "{failure}");
}
