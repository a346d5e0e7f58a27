//! `xebec build`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use xebec_witness::{Ocloc, require};

use crate::folder::Folder;

#[test]
fn intels_decoder_accepts_every_example() {
    require!(Ocloc);
    let folder = Folder::new();
    for name in ["collatz", "matmul", "reduce", "saxpy"] {
        folder.succeed(&format!("build {name}.spv"));
        Ocloc::validate(&folder.read(&format!("{name}.zebin"))).unwrap();
    }
}

#[test]
fn argument_info_is_what_intels_compiler_gives() {
    require!(Clang, Ocloc);
    let folder = Folder::new();
    let info = |binary: &[u8]| xebec_zebin::Program::read(binary).unwrap().kernels.remove(0).argument_info;
    let theirs = Ocloc::default().options("-cl-kernel-arg-info").compile_spirv(&folder.read("reduce.spv")).unwrap();
    for input in ["reduce.spv", "reduce.cl"] {
        folder.succeed(&format!("build {input} -o ours"));
        assert_eq!(info(&folder.read("ours")), info(&theirs));
    }
}

#[test]
fn input_is_known_by_its_contents() {
    let folder = Folder::new();
    folder.write("misnamed.cl", folder.read("saxpy.spv"));
    folder.succeed("build misnamed.cl -o first");
    let piped =
        folder.command("build - -o -").stdin(fs::File::open(folder.path("saxpy.spv")).unwrap()).output().unwrap();
    assert_eq!(piped.stdout, folder.read("first"));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let folder = Folder::new();
    folder.succeed("build saxpy.spv -o old");
    let spirv = folder.read("saxpy.spv");
    for (contents, words) in [
        (&spirv[..spirv.len() - 4], "cut short"),
        (b" \n", "empty"),
        (b"\x89PNG\0\0", "not SPIR-V, LLVM text or OpenCL C"),
        (b"\xff\xfek\0", "UTF-16"),
        (b"; SPIR-V\nOpCapability Kernel", "spirv-as"),
        (b"define spir_kernel void @f() {\n  frobnicate\n}", "frobnicate"),
        (&folder.read("old"), "compiled binary"),
    ] {
        folder.write("bad", contents);
        folder.fail("build bad -o old", 1, words);
    }
    folder.fail("build absent.spv", 1, "cannot read absent.spv");
    folder.fail("build saxpy.spv --target pvc --simd 8", 1, "pvc has no SIMD width 8");
    folder.fail("build saxpy.spv -o absent/out", 1, "cannot write absent/out");
    folder.fail("build saxpy.spv -o /dev/full", 1, "cannot write /dev/full");
}

#[test]
fn bad_command_lines() {
    let folder = Folder::new();
    folder.fail("build", 2, "INPUT");
    folder.fail("build saxpy.spv --simd 12", 2, "8, 16, 32");
    folder.fail("build saxpy.spv --target gfx900", 2, "gfx900");
    folder.fail("build saxpy.spv --options -create-library", 2, "`-create-library` is not supported");
    folder.fail("build saxpy.spv --options -D", 2, "needs an argument");
    folder.fail("build saxpy.spv -o ./saxpy.spv", 2, "would be overwritten");
    symlink("saxpy.spv", folder.path("link")).unwrap();
    folder.fail("build saxpy.spv -o link", 2, "would be overwritten");
}

#[test]
fn an_old_output_keeps_its_permissions_and_links() {
    let folder = Folder::new();
    folder.write("kept/real", "old");
    symlink("kept/real", folder.path("link")).unwrap();
    let set_mode = |mode| fs::set_permissions(folder.path("kept/real"), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o440);
    folder.fail("build saxpy.spv -o link", 1, "read-only");
    set_mode(0o640);
    folder.succeed("build saxpy.spv -o link");
    assert!(folder.path("link").is_symlink() && folder.read("kept/real").starts_with(b"\x7fELF"));
    assert_eq!(fs::metadata(folder.path("kept/real")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn standard_output_is_written_in_place() {
    let folder = Folder::new();
    folder.write("log", "earlier\n");
    let log = fs::OpenOptions::new().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command("build saxpy.spv --emit asm -o /dev/stdout").stdout(log).status().unwrap().success());
    assert!(folder.read("log").starts_with(b"earlier\n// kernel saxpy("));
}

/// Enough code for threads to be used.
fn many_kernels(count: u32) -> String {
    let kernel =
        |n| format!("kernel void k{n}(global float *x) {{ {} }}\n", format!("x[{n}] = x[0] * x[1] + 2;").repeat(20));
    (0..count).map(kernel).collect()
}

#[test]
fn the_bytes_do_not_depend_on_threads() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("many.cl", many_kernels(40));
    let build =
        |threads| folder.command("build many.cl -o -").env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
    let binary = build("1");
    assert_eq!(xebec_zebin::Program::read(&binary).unwrap().kernels.len(), 40);
    assert!(binary == build("5"));
}

#[test]
fn one_refused_kernel_fails_the_build() {
    require!(Clang);
    let folder = Folder::new();
    let greedy = "kernel void greedy(global int *x) { local int all[99999]; all[*x] = *x; x[1] = all[x[2]]; }";
    folder.write("many.cl", many_kernels(12) + greedy);
    folder.fail("build many.cl", 1, "greedy");
}

#[test]
fn opencl_c_gets_its_macros_and_headers() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("beside.h", "#error this is not the header beside the source");
    folder.write("source/beside.h", "#define A 1");
    folder.write("my headers/far.h", "#define B 2");
    let source =
        "#include \"beside.h\"\n#include <far.h>\nkernel void k(global int4 *x) {\n  *x = (int4)(A, B, C, D);\n}\n";
    folder.write("source/k \"1\".txt", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    let mut command = folder.command("run --kernel k --global 1 --arg zeros:i32:4 -DC=3");
    let output =
        command.args(["source/k \"1\".txt", "-I", "my headers", "--options", "-w -D 'D=2 + 2'"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "argument 0 (global int4* x): i32[4] = 1 2 3 4\n");

    folder.write("wrong.cl", "kernel void k() {\n  oops;\n}");
    folder.fail("build wrong.cl", 1, "wrong.cl:2:3: error");
    let without_clang = folder.command("build saxpy.cl").env("PATH", "").env_remove("XEBEC_CLANG").output().unwrap();
    assert!(String::from_utf8_lossy(&without_clang.stderr).contains("needs clang"));
}

#[test]
fn developer_switches() {
    let folder = Folder::new();
    let timed = folder.command("build matmul.spv --verify --time-passes --options -cl-novel").output().unwrap();
    let said = String::from_utf8_lossy(&timed.stderr);
    assert!(
        ["%  read\n", "100.0%  total\n", "`-cl-novel` is not known"].iter().all(|words| said.contains(words)),
        "{said}"
    );
    let usual = folder.succeed("build matmul.spv --emit asm --simd 16");
    assert_ne!(folder.succeed("build matmul.spv --emit asm --simd 16 --plain-scoreboard"), usual);
    assert!(
        !folder.succeed("build -h").contains("--registers") && folder.succeed("build --help").contains("--registers")
    );
}
