//! What OpenCL C cannot say: function pointers and variable-length arrays. And the size of the stack.

use xebec_witness::{llvm, require};

use crate::folder::Folder;

const POINTERS: &str = include_str!("calls/pointers.ll");
const ARRAYS: &str = include_str!("calls/arrays.ll");
const DEEP: &str = include_str!("calls/deep.ll");

/// Leaves the last thread part empty at every width.
const ITEMS: u32 = 20;

fn from_text(text: &str) -> (Folder, &'static str) {
    let folder = Folder::new();
    folder.write("test.ll", text);
    (folder, "test.ll")
}

fn from_spirv(text: &str) -> (Folder, &'static str) {
    let folder = Folder::new();
    let extensions = "--spirv-ext=+SPV_INTEL_function_pointers,+SPV_INTEL_variable_length_array";
    folder.write("test.spv", llvm::text_to_spirv(text, &[extensions]).unwrap());
    (folder, "test.spv")
}

fn run_line(n: u32) -> String {
    format!("run test.zebin --kernel test --global {ITEMS} --local {ITEMS} --arg zeros:u32:{ITEMS} --arg u32:{n}")
}

/// Builds with `flags`, and checks each work-item's result.
#[track_caller]
fn check((folder, input): &(Folder, &str), flags: &str, n: u32, expected: impl Fn(u32) -> u32) {
    folder.succeed(&format!("build {input} {flags}"));
    folder.succeed(&format!("{} --save 0=out.npy", run_line(n)));
    assert_eq!(folder.read_array::<u32>("out.npy").1, Vec::from_iter((0..ITEMS).map(expected)), "{flags}");
}

fn check_pointers(program: &(Folder, &str)) {
    let expected = |id: u32| match [2 * 7, 7 * 7, 7 + id][id as usize % 3] {
        first if id % 3 == 1 => first,
        first if id % 2 == 1 => first.pow(4),
        first => first + 2 * id,
    };
    for flags in ["", "--simd 8 --calls stack", "--simd 16 --calls subroutine", "--calls inline --check-stack"] {
        check(program, flags, 7, expected);
    }
}

#[test]
fn lanes_call_different_functions_from_text() {
    check_pointers(&from_text(POINTERS));
}

#[test]
fn lanes_call_different_functions_from_spirv() {
    require!(Opt, LlvmSpirv);
    check_pointers(&from_spirv(POINTERS));
}

#[test]
fn a_call_through_a_pointer_cannot_be_simd32() {
    from_text(POINTERS).0.fail("build test.ll --simd 32", 1, "SIMD32");
}

/// The rounds would fill the stack if each did not free its array.
fn check_arrays(program: &(Folder, &str)) {
    let expected = |id: u32| 1000 + id + (0..100).map(|round| round + (id + round) % 5).sum::<u32>();
    for flags in ["--simd 8 --calls stack", "--simd 16 --calls subroutine --check-stack", "--simd 32 --calls inline"] {
        check(program, &format!("{flags} --stack-size 1024"), 100, expected);
    }
}

#[test]
fn arrays_have_a_length_for_each_lane_from_text() {
    check_arrays(&from_text(ARRAYS));
}

#[test]
fn arrays_have_a_length_for_each_lane_from_spirv() {
    require!(Opt, LlvmSpirv);
    check_arrays(&from_spirv(ARRAYS));
}

#[test]
fn an_array_that_outgrows_the_stack_is_reported() {
    let (folder, _) = from_text(&ARRAYS.replace("%length = add i32 %id, 1", "%length = add i32 %id, 1000"));
    for flags in ["", "--check-stack"] {
        folder.succeed(&format!("build test.ll --stack-size 1024 {flags}"));
        folder.fail(&run_line(1), 1, "stack overflow");
    }
}

#[test]
fn recursion_needs_a_stack_that_is_large_enough() {
    let program = from_text(DEEP);
    let triangle = |n: u32| move |id: u32| (n + id) * (n + id + 1) / 2;
    check(&program, "", 1, triangle(1));
    // Only checked code stops by itself. The simulator reports the other overflow.
    for (flags, words) in [("", "stack overflow"), ("--check-stack", "the code's check")] {
        check(&program, &format!("--stack-size 65536 {flags}"), 200, triangle(200));
        check(&program, &format!("--stack-size 8192 {flags}"), 2, triangle(2));
        program.0.fail(&run_line(200), 1, words);
    }
}
