//! `xebec run`, and through it the examples.

use npyz::WriterBuilder;
use xebec_witness::{Ocloc, require};

use crate::folder::Folder;

const SAXPY: &str = "--kernel saxpy --global 6";

/// Checks the examples' results, from the files with this extension.
fn check_examples(folder: &Folder, extension: &str) {
    let steps = folder.succeed(&format!("run collatz.{extension} --kernel collatz --global 27 --arg zeros:u32:27"));
    assert_eq!(steps, "argument 0 (global uint* steps): u32[27] = 0 1 7 2 5 8 16 3 19 6 14 9 9 17 17 4 ...\n");

    folder.write_array("x.npy", &[6], &[1_f32, 2., 3., 4., 5., 6.]);
    folder.write_array("y.npy", &[2, 3], &[10_f32; 6]);
    folder.succeed(&format!("run saxpy.{extension} {SAXPY} --arg y.npy --arg x.npy --arg f32:-0.5 --save 0=out.npy"));
    assert_eq!(folder.read_array("out.npy"), (vec![2, 3], vec![9.5_f32, 9., 8.5, 8., 7.5, 7.]));
    assert_eq!(folder.read_array::<f32>("y.npy").1, [10.; 6]);

    folder.write_array("values.npy", &[256], &Vec::from_iter(-50..206_i32));
    let arguments = "--arg zeros:i32:1 --arg values.npy --arg local:256";
    let total = folder.succeed(&format!("run reduce.{extension} --kernel reduce --global 256 --local 64 {arguments}"));
    assert_eq!(total, format!("argument 0 (global int* total): i32[1] = {}\n", (-50..206).sum::<i32>()));

    let [a, b] = [7, 11].map(|modulus| Vec::from_iter((0..256).map(|index| (index % modulus) as f32)));
    folder.write_array("a.npy", &[16, 16], &a);
    folder.write_array("b.npy", &[16, 16], &b);
    let arguments = "--arg zeros:f32:256 --arg a.npy --arg b.npy --arg i32:16 --save 0=c.npy";
    folder.succeed(&format!("run matmul.{extension} --kernel matmul --global 16,16 {arguments}"));
    let product = |index: usize| (0..16).map(|k| a[index / 16 * 16 + k] * b[k * 16 + index % 16]).sum::<f32>();
    assert_eq!(folder.read_array("c.npy"), (vec![256], Vec::from_iter((0..256).map(product))));
}

#[test]
fn the_examples_from_spirv() {
    check_examples(&Folder::new(), "spv");
}

#[test]
fn the_examples_from_source_agree() {
    require!(Clang);
    check_examples(&Folder::new(), "cl");
}

#[test]
fn the_examples_from_either_compilers_binary() {
    require!(Ocloc);
    let folder = Folder::new();
    for name in ["collatz", "matmul", "reduce", "saxpy"] {
        folder.succeed(&format!("build {name}.spv"));
        let spirv = folder.read(&format!("{name}.spv"));
        folder.write(
            &format!("{name}.igc"),
            Ocloc::default().options("-cl-kernel-arg-info").compile_spirv(&spirv).unwrap(),
        );
    }
    check_examples(&folder, "zebin");
    check_examples(&folder, "igc");
}

#[test]
fn a_big_endian_array_in_fortran_order_is_the_same_array() {
    let folder = Folder::new();
    let dtype = npyz::DType::Plain(">f4".parse().unwrap());
    let options = npyz::WriteOptions::new().dtype(dtype.clone()).shape(&[2, 3]).order(npyz::Order::Fortran);
    let mut writer = options.writer(std::fs::File::create(folder.path("x.npy")).unwrap()).begin_nd().unwrap();
    writer.extend([1_f32, 4., 2., 5., 3., 6.]).unwrap();
    writer.finish().unwrap();
    folder.succeed(&format!(
        "run saxpy.spv {SAXPY} --arg zeros:f32:6 --arg x.npy --arg f32:1 --save 0=y.npy --save 1=z.npy"
    ));
    let values = vec![1_f32, 2., 3., 4., 5., 6.];
    assert_eq!(folder.read_array("y.npy"), (vec![6], values.clone()));
    assert_eq!(folder.read_array("z.npy"), (vec![2, 3], values));
    assert_eq!(npyz::NpyFile::new(&folder.read("z.npy")[..]).unwrap().dtype(), dtype);
}

#[test]
fn values_of_each_kind() {
    require!(Clang);
    let folder = Folder::new();
    let source = "typedef struct { short a, b; } pair;
        kernel void k(global long *out, char small, uint3 three, long wide, pair both) {
            out[0] = small; out[1] = three.z; out[2] = wide; out[3] = both.b; }";
    folder.write("k.cl", source);
    folder.write_array("pair.npy", &[2], &[1_i16, -2]);
    let arguments = "--arg zeros:i64:4 --arg i8:-128 --arg u32:1,2,0xff --arg i64:-5000000000 --arg pair.npy";
    let output = folder.succeed(&format!("run k.cl --kernel k --global 1 {arguments} --stats"));
    assert!(output.contains("= -128 255 -5000000000 -2\n") && output.contains("\nthreads       1\n"), "{output}");
    assert!(output.contains("(an estimate for one subslice, bound by ") && output.contains("\n  latency "), "{output}");
}

#[test]
fn a_fault_names_the_work_item_and_the_line() {
    require!(Clang);
    let line = "run collatz.cl --kernel collatz --global 8 --arg zeros:u32:7 --save 0=out.npy";
    let folder = Folder::new();
    for words in ["out of bounds", "work-item [7, 0, 0]", "from collatz.cl:7:"] {
        folder.fail(line, 1, words);
    }
}

#[test]
fn wrong_arguments() {
    let folder = Folder::new();
    folder.write_array("x.npy", &[6], &[0_f32; 6]);
    folder.write("short.npy", folder.read("x.npy").split_last().unwrap().1);
    folder.write("text.npy", "1,2,3");
    for (rest, status, words) in [
        ("", 1, "saxpy(global float* y, global float* x, float a) takes 3 arguments, not 2"),
        ("--arg 2.5", 2, "f32:2.5"),
        ("--arg f32:2,5", 1, "a value of 4 bytes"),
        ("--arg u8:256", 2, "`256` is not a value of type u8"),
        ("--arg f32:1e99", 2, "`1e99` is not a value of type f32"),
        ("--arg float:1", 2, "not one of the types"),
        ("--arg local:4", 1, "must be a value"),
        ("--arg short.npy", 1, "23 bytes of data do not make f32[6]"),
        ("--arg text.npy", 1, "not a NumPy"),
        ("--arg zeros:f32:4611686018427387904", 1, "too large"),
        ("--arg f32:1 --local 2,3", 2, "as many dimensions"),
        ("--arg f32:1 --local 0", 2, "above zero"),
        ("--arg f32:1 --save 2=out.npy", 2, "names no buffer"),
        ("--arg f32:1 --save 0=x.npy", 2, "would be overwritten"),
        ("--arg f32:1 --save 0=out.npy --save 1=./out.npy", 2, "twice"),
        ("--arg f32:1 --save 0=-", 2, "needs a file"),
        ("--arg f32:1 --save 0=out.npy --save 1=absent/out.npy", 1, "cannot write"),
        ("--arg f32:1 --step-limit 3", 1, "step limit"),
    ] {
        folder.fail(&format!("run saxpy.spv {SAXPY} --arg zeros:f32:6 --arg x.npy {rest}"), status, words);
    }
    folder.fail("run saxpy.spv --kernel daxpy --global 1", 1, "the program has saxpy");
    let output =
        folder.command(&format!("run saxpy.spv {SAXPY} --arg x.npy --arg x.npy --arg i32:2")).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("the bits of i32"));
}

#[test]
fn checking_the_passes_names_the_one_that_changes_the_result() {
    let folder = Folder::new();
    let output =
        folder.command("run collatz.spv --kernel collatz --global 8 --arg zeros:u32:8 --check-passes").output();
    let output = output.unwrap();
    assert!(output.status.success() && output.stderr.starts_with(b"No pass changes the result"), "{output:?}");

    // Fusing is allowed here, and rounds once where the source rounds twice.
    let text = "define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
        %square = fmul contract float %x, %x
        %sum = fadd contract float %square, -1.0
        store float %sum, ptr addrspace(1) %out
        ret void
    }";
    folder.write("fused.ll", text);
    let line = "run fused.ll --kernel k --global 1 --arg zeros:f32:1 --arg f32:1.0001 --check-passes";
    folder.fail(line, 1, "the pass `fuse-multiply-add` on `k` changes the result: word 0 of `out`");
    assert!(folder.command(&format!("{line} --skip-pass fuse-multiply-add")).status().unwrap().success());
    folder.fail(&format!("{line} --skip-pass fuse"), 2, "there is no pass called `fuse`");
}

/// The division's loop runs once for the first element, and several times for the second.
#[test]
fn the_interpreter_takes_a_vector_remainder_element_by_element() {
    xebec_witness::require!(Clang);
    let folder = Folder::new();
    let source = "kernel void k(global float2 *p) { *p = fmod(*p + (float2)(8.0f, 0x1p70f), (float2)(7.0f)); }";
    folder.write("k.cl", source);
    let output = folder.command("run k.cl --kernel k --global 1 --arg zeros:f32:2 --check-result").output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"= 1.0 2.0\n"), "{output:?}");
}
