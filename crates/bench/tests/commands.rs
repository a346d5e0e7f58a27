//! The campaigns, end to end, on a corpus of one program of our own. ocloc stands in as the compiler under test.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;
use xebec_witness::opencl::{Argument, Call, Host};
use xebec_witness::{Ocloc, require};

const BENCH: &str = env!("CARGO_BIN_EXE_xebec-bench");
const SOURCE: &str = "/*!
    [test]
    name: triples
    kernel_name: scale
    global_size: 2 0 0
    arg_in: 0 buffer int[2] 5 -7
    arg_out: 0 buffer int[2] 15 -21
    !*/
    kernel void scale(global int *data) { data[get_global_id(0)] *= FACTOR; }";

/// A corpus, and beside it the command `wrong`, a compiler whose binary multiplies by another number.
fn corpus() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("scale.cl"), SOURCE).unwrap();
    fs::write(path("scale.spv"), Ocloc::default().options("-D FACTOR=3").source_to_spirv(SOURCE).unwrap()).unwrap();
    let program = serde_json::json!([
        {"suite": "piglit", "name": "scale", "source": path("scale.cl"), "options": "-D FACTOR=3", "spirv": path("scale.spv")}
    ]);
    fs::write(path("programs.json"), program.to_string()).unwrap();

    fs::write(path("wrong.zebin"), Ocloc::default().options("-D FACTOR=5").compile_source(SOURCE).unwrap()).unwrap();
    fs::write(path("wrong"), "#!/bin/sh\nwhile [ \"$1\" != -out_dir ]; do shift; done\ncp wrong.zebin \"$2/out\"\n")
        .unwrap();
    fs::set_permissions(path("wrong"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

/// Runs a command, and checks its exit status and that it prints `expected`, with any amount of space between words.
fn expect(corpus: &TempDir, arguments: &str, status: i32, expected: &str) {
    let mut command = Command::new(BENCH);
    let output = command.args(arguments.split(' ')).args(["--corpus", "."]).current_dir(corpus).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(output.status.code() == Some(status) && words.contains(expected), "`{arguments}` printed:\n{printed}");
}

#[test]
fn each_campaign_passes_a_right_compiler_and_fails_a_wrong_one() {
    require!(Ocloc, Iga);
    let corpus = corpus();
    expect(&corpus, "piglit --igc", 0, "1 tests pass");
    expect(&corpus, "piglit --compiler ./wrong", 1, "is 25, not 15");
    expect(&corpus, "compare --compiler ocloc", 0, "all 1 1 1 1 0 0");
    expect(&corpus, "compare --compiler ./wrong", 1, "`data` differs at [0]");
    expect(&corpus, "compare --compiler false", 1, "1 kernels of piglit/scale: the build failed");
    expect(&corpus, "compare --compiler ocloc --kernel absent", 1, "no kernel matches");
    expect(
        &corpus,
        "versus --suite piglit --compiler ocloc",
        0,
        "Instructions, ours over IGC's, same width 1.000 1.000",
    );
    expect(&corpus, "versus --suite piglit --quick --compiler false", 0, "Programs built 0 of 1");
    expect(&corpus, "encodings --compiler ocloc", 0, "1 of our 1 binaries pass");

    expect(
        &corpus,
        "passes --pass unroll,promote-buffers",
        0,
        "| `unroll` | 0 | 0 | +0 | +0 | +0 | 0 | 0 | | `promote-buffers` | 1 | 1 |",
    );

    let mut binary = xebec_zebin::Program::read(&fs::read(corpus.path().join("wrong.zebin")).unwrap()).unwrap();
    binary.kernels[0].code[..16].fill(0xff);
    fs::write(corpus.path().join("wrong.zebin"), binary.write().unwrap()).unwrap();
    expect(&corpus, "encodings --ours --compiler ./wrong", 1, "kernel `scale`: at byte 0");
}

#[test]
fn a_workload_is_measured_only_if_its_result_is_right() {
    require!(Ocloc);
    let corpus = corpus();
    expect(&corpus, "workloads --workload stencil --compiler ocloc --listings out", 0, "Worst 1.000 1.000 1.000 1.000");
    let listing = |compiler| fs::read_to_string(corpus.path().join(format!("out/stencil.{compiler}.txt"))).unwrap();
    assert!(listing("igc").contains("send.ugm") && listing("igc") == listing("ours"));

    let source = include_str!("../src/workloads/kernels.cl").replace("6.0f", "6.001f");
    fs::write(corpus.path().join("wrong.zebin"), Ocloc::default().compile_source(&source).unwrap()).unwrap();
    expect(&corpus, "workloads --workload stencil --compiler ./wrong", 1, "FAILS: stencil: our binary: the heat");
}

#[test]
fn saved_figures_are_checked_compared_and_drawn() {
    require!(Ocloc, Iga);
    let corpus = corpus();
    let path = |name: &str| corpus.path().join(name);
    let against_itself = "versus --suite piglit --compiler ocloc --check";
    let verdicts = "MISSED Instructions, ours over IGC's, same width 1.000 at most 0.95 met on piglit 1.000";
    expect(&corpus, &format!("{against_itself} --json before.json"), 1, verdicts);
    expect(&corpus, "difference before.json before.json", 0, "0 of 1 kernels differ");
    expect(&corpus, "difference before.json scale.cl", 1, "scale.cl is not what `versus --json` writes");

    let mut figures: serde_json::Value = serde_json::from_slice(&fs::read(path("before.json")).unwrap()).unwrap();
    let mut save = |name: &str, program: &str, sends: u32, cycles: u32| {
        let run = |cycles| serde_json::json!({"simd": "8", "instructions": 1, "messages": 1, "cycles": cycles, "eu_cycles": 1, "bound": "float"});
        figures["programs"][0]["name"] = program.into();
        figures["programs"][0]["ours"]["Ok"]["kernels"]["scale"]["sends"] = sends.into();
        figures["workloads"] =
            serde_json::json!([{"name": "work", "suite": "piglit", "igc": run(100), "ours": run(cycles)}]);
        fs::write(path(name), figures.to_string()).unwrap();
    };
    save("before.json", "one", 9, 100);
    save("after.json", "one", 7, 50);
    save("renamed.json", "<b>&c", 7, 50);
    expect(&corpus, "difference before.json after.json", 0, "1.000 one scale: sends 9 -> 7 1 of 1 kernels differ");
    expect(&corpus, "difference before.json after.json", 0, "0.500 work: estimated cycles 100 -> 50");
    expect(&corpus, "difference after.json renamed.json", 0, "only after: <b>&c scale only before: one scale");

    expect(&corpus, "chart renamed.json --output ./renamed.json", 1, "would replace the figures");
    expect(&corpus, "chart renamed.json --output chart.svg", 0, "");
    let chart = fs::read_to_string(path("chart.svg")).unwrap();
    assert!(chart.contains("&lt;b&gt;&amp;c</text>") && chart.contains(">0.50×<") && !chart.contains("<b>"), "{chart}");
}

#[test]
fn csmiths_programs_agree_with_the_host_unless_the_compiler_is_wrong() {
    require!(Csmith, CsmithArithmetic, Gcc, Clang, Opt, LlvmSpirv, Ocloc);
    let folder = tempfile::tempdir().unwrap();
    let ours = std::path::Path::new(BENCH).with_file_name("xebec-ocloc");
    assert!(ours.exists(), "`cargo test --workspace` builds {}", ours.display());
    std::os::unix::fs::symlink(&ours, folder.path().join("ours")).unwrap();
    expect(&folder, "csmith --compiler ./ours --count 4", 0, "3 programs agree with the host");

    // This one takes each input for uniform.
    let wrong =
        "#!/bin/sh\nfor word; do case $word in *.cl) sed -i 's/own_inputs.index/first_inputs[index/' $word; esac; done
        exec ./ours \"$@\"\n";
    fs::write(folder.path().join("wrong"), wrong).unwrap();
    fs::set_permissions(folder.path().join("wrong"), fs::Permissions::from_mode(0o755)).unwrap();
    expect(&folder, "csmith --compiler ./wrong --first 2 --count 1 --keep kept", 1, "has the checksum");
    assert!(folder.path().join("kept/2/inputs.npy").exists());
}

#[test]
fn pocl_runs_a_kernel_and_passes_on_build_errors() {
    require!(Pocl);
    let host = Host::new(BENCH, "opencl-host").unwrap();
    let call = Call::new("scale", &[2], &[1], vec![Argument::Buffer(vec![5, 0, 0, 0, 7, 0, 0, 0])]);
    assert_eq!(host.run_on_pocl(SOURCE, "-D FACTOR=3", &call).unwrap(), [[15, 0, 0, 0, 21, 0, 0, 0]]);
    assert!(host.run_on_pocl(SOURCE, "", &call).unwrap_err().0.contains("FACTOR"));
}
