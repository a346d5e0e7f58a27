//! The quick run, and proof that it can fail.

mod written;

use xebec_generator::{Case, Cuts, Kind, Kinds, Stage, Variant, check, check_binary, generate, reference, shrink};
use xebec_ir::{Binary, Function, Op};

const KERNELS: u64 = 240;

fn agree(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        if let Err(failure) = check(&generate(seed, &Cuts::default()), Variant::random(seed, 0, None)) {
            panic!("{failure}\nto shrink it: xebec-generator --first {seed} --count 1 --shrink FOLDER");
        }
    }
}

#[test]
fn the_first_half_of_the_quick_run_agrees() {
    agree(0..KERNELS / 2);
}

#[test]
fn the_second_half_of_the_quick_run_agrees() {
    agree(KERNELS / 2..KERNELS);
}

#[test]
fn the_quick_run_has_every_kind_of_code_and_kernels_without_calls() {
    let kinds: Vec<Kinds> = (0..KERNELS).map(|seed| generate(seed, &Cuts::default()).kinds).collect();
    for (kind, description) in Kind::ALL {
        assert!(kinds.iter().any(|kinds| kinds.contains(kind)), "no kernel has {description}");
    }
    assert!(kinds.iter().filter(|kinds| !kinds.contains(&Kind::Call)).count() >= 60);
}

#[test]
fn the_quick_run_has_every_target_at_every_width_with_all_and_with_few_registers() {
    let variants: Vec<Variant> = (0..KERNELS).map(|seed| Variant::random(seed, 0, None)).collect();
    for target in xebec_isa::TARGETS {
        for simd in target.simd_widths.iter().map(|&width| Some(width.into())).chain([None]) {
            let alike = || variants.iter().filter(|it| (it.target.name, it.simd) == (target.name, simd));
            assert!(alike().any(|it| it.registers.is_some()) && alike().any(|it| it.registers.is_none()));
        }
    }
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
    let variant = Variant::plain(16);
    for seed in 0..40 {
        let mut case = generate(seed, &Cuts::default());
        let (expected, mut options) = (reference(&case, 16).unwrap(), xebec_pipeline::Options::default());
        options.add_build_options(case.build_options).unwrap();
        case.module =
            xebec_opt::run_passes(case.module, &["default"], xebec_pipeline::optimizer_settings(&options)).unwrap();
        assert_eq!(check_binary(&case, &variant.build(&case).unwrap(), &expected), Ok(()), "seed {seed}");
    }
}

/// Takes arithmetic shifts for logical ones.
fn forget_signs(function: &mut Function) {
    let shifts = function.values.values_mut().filter(|instruction| instruction.op == Op::Binary(Binary::AShr));
    shifts.for_each(|shift| shift.op = Op::Binary(Binary::LShr));
}

#[test]
fn a_fault_planted_in_a_pass_is_caught_named_and_shrunk() {
    for pass in ["promote-private", "lower-addresses"] {
        let variant = Variant { planted: Some((pass, forget_signs)), ..Variant::plain(16) };
        let fails = |case: &Case| check(case, variant).err();
        let failure = (0..150)
            .find_map(|seed| fails(&generate(seed, &Cuts::default())))
            .expect("some kernel shifts a negative number");
        assert_eq!(failure.stage, Stage::Pass(pass), "{failure}");
    }

    let variant = Variant { planted: Some(("simplify", forget_signs)), ..Variant::plain(16) };
    let fails = |case: &Case| check_binary(case, &variant.build(case).unwrap(), &reference(case, 16).unwrap()).err();
    let size = |case: &Case| case.module.functions.values().map(Function::instruction_count).sum::<usize>();
    let (seed, description) =
        (0..150).find_map(|seed| Some((seed, fails(&generate(seed, &Cuts::default()))?))).unwrap();
    let (small, _) = shrink(seed, description, fails);
    assert!(size(&small) < size(&generate(seed, &Cuts::default())) / 2, "{}", xebec_llvm::print(&small.module));
}
