//! The warning about a spill.

use xebec_witness::{llvm, require};
use xebec_zebin::Program;

use crate::folder::Folder;

/// A function in which `count` sums, made at line 7, are live all through a loop.
pub fn crowded(head: &str, count: u32) -> String {
    format!(
        "{head}(global const float *in, global float *out, int n) {{
    float sums[{count}] = {{0}};
    for (int i = 0; i < n; i++) {{
        float x = in[i + get_global_id(0)];
        #pragma unroll
        for (int k = 0; k < {count}; k++)
            sums[k] = sums[k] * x + k;
    }}
    float all = 1;
    #pragma unroll
    for (int k = 0; k < {count}; k++)
        all *= sums[k];
    out[get_global_id(0)] = all;
}}
"
    )
}

fn warnings(folder: &Folder, line: &str) -> Vec<String> {
    let output = folder.command(line).output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8_lossy(&output.stderr).lines().map(str::to_owned).collect()
}

#[test]
fn each_kernel_that_spills_gets_one_line() {
    require!(Clang);
    let folder = Folder::new();
    let caller = "kernel void calls(global float *p, int n) { helper(p, p, n); helper(p + 1, p, n); }\n";
    let parts = [("kernel void heavy", 150), ("kernel void light", 40), ("__attribute__((noinline)) void helper", 130)];
    folder.write("k.cl", parts.map(|(head, count)| crowded(head, count)).concat() + caller);
    let [heavy, calls] = &warnings(&folder, "build k.cl")[..] else { panic!("two kernels spill") };

    let program = Program::read(&folder.read("k.zebin")).unwrap();
    let bytes = program.kernel("heavy").unwrap().per_thread_memory_buffers[0].size;
    let (place, rest) = heavy.split_once(": kernel ").unwrap();
    assert!(["warning: k.cl:4:", "warning: k.cl:7:"].iter().any(|start| place.starts_with(start)), "{heavy}");
    assert!(rest.starts_with(&format!("`heavy` spilled {bytes} bytes: 15")), "{heavy}");
    assert!(["k.cl:32:", "k.cl:35:"].iter().any(|place| calls.contains(place)), "{calls}");
    assert!(calls.contains("kernel `calls` spilled") && calls.contains("bytes in `helper`: "), "{calls}");

    assert_eq!(warnings(&folder, "build k.cl --options=-w"), [""; 0]);
    assert_eq!(
        warnings(&folder, "build k.cl --options=-cl-intel-256-GRF-per-thread").len(),
        1,
        "a callee gains no room"
    );
    folder.write("bare.ll", llvm::source_to_text(&crowded("kernel void bare", 40), &["-O1"]).unwrap());
    let [unplaced] = &warnings(&folder, "build bare.ll --simd 32")[..] else { panic!("it spills") };
    assert!(unplaced.starts_with("warning: kernel `bare` spilled "), "{unplaced}");
}

#[test]
fn saving_registers_for_a_call_is_no_spill() {
    require!(Clang);
    let folder = Folder::new();
    let source = "int f(int x) { return x < 2 ? x : f(x - 1) * f(x - 2); }
        kernel void k(global int *p) { p[get_global_id(0)] = f(p[get_global_id(0)]); }";
    folder.write("k.cl", source);
    assert_eq!(warnings(&folder, "build k.cl"), [""; 0]);
}

#[test]
fn spilled_uniforms_are_named_alike_by_a_build_and_a_report() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("k.cl", crowded("kernel void shared", 200).replace("get_global_id(0)", "1"));
    let said = warnings(&folder, "build k.cl --registers 32");
    assert!(said[0].starts_with("warning: k.cl:") && said[0].contains("uniform values do not fit"), "{said:?}");
    assert_eq!(warnings(&folder, "report k.cl --registers 32"), said);
}
