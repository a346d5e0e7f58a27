//! Binaries with calls: what the commands say of them, and what Intel's tools do.

use serde_json::{Value, json};
use xebec_isa::{DG2, PVC, TARGETS, TGL};
use xebec_witness::{Ocloc, iga, require};
use xebec_zebin::Program;

use crate::folder::Folder;

const SOURCE: &str = "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define CALLED __attribute__((noinline))
CALLED int fetch(global int *p, int at) {
    return p[at];
}
CALLED int depth(int n) { return n == 0 ? 1 : depth(n - 1) * 3 ^ n; }
CALLED int far(global int *p, int at) {
    return p[2 * at] + 1;
}
CALLED int near(global int *p, int at) { return depth(at) + 2; }
kernel void plain(global int *p, int at) { p[0] = fetch(p, at); }
kernel void recursive(global int *p, int at) { p[0] = depth(at); }
kernel void indirect(global int *p, int at) {
    int (*volatile chosen)(global int *, int) = at & 1 ? far : near;
    p[0] = chosen(p, at);
}";

const FLAGS: &str = "calls.cl --options=-cl-std=CL2.0";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("calls.cl", SOURCE);
    folder.write_array("p.npy", &[4], &[0i32; 4]);
    folder
}

/// For each kernel, its stack size and its functions as `name call`.
fn described(folder: &Folder, file: &str) -> Value {
    let whole: Value = serde_json::from_str(&folder.succeed(&format!("inspect {file} --json"))).unwrap();
    let describe = |kernel: &Value| {
        let function = |each: &Value| format!("{} {}", each["name"].as_str().unwrap(), each["call"].as_str().unwrap());
        let mut functions: Vec<_> = kernel["functions"].as_array().unwrap().iter().map(function).collect();
        functions.sort();
        (kernel["name"].as_str().unwrap().to_owned(), json!({ "stack": kernel["stack_bytes"], "calls": functions }))
    };
    whole["kernels"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn inspect_shows_functions_and_stacks() {
    require!(Clang);
    let folder = folder();
    for target in TARGETS {
        folder.succeed(&format!("build {FLAGS} --stack-size 2000 --target {}", target.name));
        let kernels = described(&folder, "calls.zebin");
        assert_eq!(kernels["plain"], json!({ "stack": 0, "calls": ["fetch subroutine"] }));
        assert_eq!(kernels["recursive"]["calls"], json!(["depth stack"]));
        assert!((2000..2100).contains(&kernels["recursive"]["stack"].as_u64().unwrap()), "{kernels}");
        assert_eq!(kernels["indirect"]["calls"], json!(["far pointer", "near pointer"]));
        let shared = &kernels[xebec_zebin::SHARED_FUNCTIONS_KERNEL];
        assert_eq!(shared["calls"], json!(["depth stack", "far pointer", "near pointer"]));

        let text = folder.succeed("inspect calls.zebin --asm");
        for part in
            ["  function      fetch (subroutine, ", "\n// function depth (stack)\nL", "\n// function far (pointer)\n"]
        {
            assert!(text.contains(part), "{part}: {text}");
        }
    }
}

#[test]
fn inspect_shows_igcs_functions() {
    require!(Ocloc);
    let source = "
        __attribute__((noinline)) int depth(int n) { return n == 0 ? 1 : depth(n - 1) * 3 ^ n; }
        kernel void recursive(global int *p) { p[0] = depth(p[1]); }";
    let folder = Folder::new();
    folder.write("igc.zebin", Ocloc::default().compile_source(source).unwrap());
    let kernel = &described(&folder, "igc.zebin")["recursive"];
    assert!(kernel["calls"] == json!(["depth stack"]) && kernel["stack"].as_u64() > Some(0), "{kernel}");
}

#[test]
fn a_fault_in_a_callee_names_it_and_its_line() {
    require!(Clang);
    let folder = folder();
    let run = |kernel: &str, at: u32| format!("run {FLAGS} --kernel {kernel} --global 1 --arg p.npy --arg i32:{at}");
    folder.fail(&run("plain", 5), 1, "in function `fetch`\n  from calls.cl:4:");
    folder.fail(&run("indirect", 5), 1, "in function `far`\n  from calls.cl:8:");
    folder.succeed(&run("recursive", 5));
    for flag in ["", "--check-stack"] {
        for words in ["stack overflow", "in function `depth`", "--stack-size"] {
            folder.fail(&format!("{} {flag}", run("recursive", 100_000)), 1, words);
        }
    }
}

#[test]
fn intels_tools_accept_our_calls() {
    require!(Clang, Ocloc, Iga);
    let folder = folder();
    let checked = TARGETS.iter().map(|&target| (target, "--simd 16 --check-stack"));
    for (target, flags) in checked.chain([(&DG2, "--simd 8"), (&TGL, "--simd 8"), (&PVC, "--simd 32")]) {
        folder.succeed(&format!("build {FLAGS} {flags} --target {}", target.name));
        let bytes = folder.read("calls.zebin");
        let report = Ocloc::validate(&bytes).unwrap();
        assert!(!report.to_lowercase().contains("warning"), "{report}");
        let program = Program::read(&bytes).unwrap();
        assert_eq!(program.functions.len(), 2);
        let whole: Value = serde_json::from_str(&folder.succeed("inspect calls.zebin --json --asm")).unwrap();
        for (kernel, shown) in program.kernels.iter().zip(whole["kernels"].as_array().unwrap()) {
            let assembled = iga::assemble(target.iga_name, shown["asm"].as_str().unwrap(), &[]).unwrap();
            let (code, padding) = kernel.code.split_at(assembled.len());
            assert!(code == assembled && padding.iter().all(|&byte| byte == 0), "{}", kernel.name);
        }
    }
}

/// The atomic's staging area, the spills' slots and the arguments must all fit in the file, in two banks.
#[test]
fn many_arguments_leave_room_for_a_wide_atomic_at_simd32() {
    require!(Clang);
    let source = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        __attribute__((noinline)) int sum(int8 v) { return v.s0 + v.s1 + v.s2 + v.s3 + v.s4 + v.s5 + v.s6 + v.s7; }
        __attribute__((noinline)) int depth(int n) { return n == 0 ? 1 : depth(n - 1) * 3 ^ n; }
        kernel void k(global long *total, volatile global int8 *zeros) {
            int id = get_local_id(0) + get_local_id(1) + get_local_id(2);
            int8 a = zeros[id], b = zeros[id + 1], c = zeros[id + 2];
            int first = sum(a + id) + STACK;
            atom_add(total, first + sum(a + b + c + 1));
        }";
    let folder = Folder::new();
    folder.write("k.cl", source);
    for (target, stack) in [("dg2", "1"), ("dg2", "depth(a.x)"), ("tgl", "1"), ("tgl", "depth(a.x)")] {
        let line = format!("run k.cl --target {target} --simd 32 -D STACK={stack} --kernel k --global 32 --local 32");
        let said = folder.succeed(&format!("{line} --arg zeros:i64:1 --arg zeros:i32:512"));
        // 8 times the sum of the ids, and 9 for each.
        assert!(said.contains("= 4256\n"), "{said}");
    }
}
