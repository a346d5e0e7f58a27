//! What large builds need: dependency files, and the same bytes from any folder.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use xebec_witness::{Tool, require};

use crate::folder::{Folder, examples};

const XEBEC: &str = env!("CARGO_BIN_EXE_xebec");

#[track_caller]
fn said(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {text}");
    text
}

/// Writes a file so that it is newer than what has been built, on a file system with a coarse clock too.
fn edit(folder: &Folder, name: &str, contents: &str) {
    let start = SystemTime::now();
    while fs::metadata(folder.path(name)).unwrap().modified().unwrap() <= start {
        std::thread::sleep(Duration::from_millis(5));
        folder.write(name, contents);
    }
}

#[test]
fn the_cmake_example_is_built_again_only_when_a_header_changes() {
    require!(Clang, Cmake, Make, Ninja);
    for generator in ["Ninja", "Unix Makefiles"] {
        let folder = Folder::new();
        folder.copy_files(&examples().join("cmake"), "my source");
        let cmake = |words: &[&str]| said(Tool::Cmake.command().unwrap().args(words).current_dir(folder.path("")));
        cmake(&["-S", "my source", "-B", "out", "-G", generator, &format!("-DXEBEC={XEBEC}")]);
        let builds = || cmake(&["--build", "out"]).matches("Building scale for").count();
        let run =
            |gpu| folder.succeed(&format!("run out/scale.{gpu}.zebin --kernel scale --global 3 --arg zeros:i32:3"));
        assert_eq!([builds(), builds()], [3, 0], "{generator}");
        assert!(run("dg2").ends_with("0 3 6\n"));
        edit(&folder, "my source/factor.h", "#define FACTOR 5\n");
        assert_eq!([builds(), builds()], [3, 0], "{generator}");
        assert!(run("pvc").ends_with("0 5 10\n"));
    }
}

#[test]
fn make_and_ninja_read_awkward_names_and_survive_a_deleted_header() {
    require!(Clang, Make, Ninja);
    let header = "é $1 #2: (x)/b.h";
    let line = format!("{XEBEC} build k.cl saxpy.spv -o k.bin --depfile k.d");
    for tool in [Tool::Make, Tool::Ninja] {
        let folder = Folder::new();
        folder.write("Makefile", format!("k.bin:\n\t{line}\n-include k.d\n"));
        folder.write(
            "build.ninja",
            format!("rule x\n  command = {line}\n  depfile = k.d\n  deps = gcc\nbuild k.bin: x\n"),
        );
        folder.write("k.cl", "#include \"a.h\"\nkernel void k(global int *x) { *x = B; }");
        folder.write("a.h", format!("#include \"{header}\"\n"));
        folder.write(header, "#define B 1\n");
        let builds = || said(tool.command().unwrap().current_dir(folder.path(""))).contains("--depfile");
        assert_eq!([builds(), builds()], [true, false], "{tool:?}");
        edit(&folder, header, "#define B 2\n");
        assert_eq!([builds(), builds()], [true, false], "{tool:?}");
        fs::remove_file(folder.path(header)).unwrap();
        edit(&folder, "a.h", "#define B 3\n");
        assert_eq!([builds(), builds()], [true, false], "{tool:?}");
        folder.succeed("build k.cl saxpy.spv -o k.bin --depfile k.d");
        assert_eq!(folder.read("k.d"), b"k.bin: \\\n  k.cl \\\n  saxpy.spv \\\n  ./a.h\n./a.h:\n");
    }
}

#[test]
fn a_dependency_file_that_cannot_be_written_leaves_everything_as_it_was() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("k.cl", "#include \"a.h\"\n");
    folder.write("a.h", "kernel void k() {}");
    folder.write("k.bin", "old");
    folder.fail("build k.cl -o - --depfile k.d", 2, "must name files");
    folder.fail("build k.cl -o k.bin --depfile ./k.bin", 2, "both the output and");
    folder.fail("build k.cl -o k.bin --depfile k.cl", 2, "would be overwritten");
    folder.fail("build k.cl -o k.bin --depfile a.h", 2, "would be overwritten");
    folder.fail("build k.cl -o k.bin --depfile missing/k.d", 1, "cannot write missing/k.d");
    folder.fail("build k.cl -o k=1.bin --depfile k.d", 1, "which has '=' in it");
}

#[test]
fn the_bytes_do_not_depend_on_the_folder() {
    require!(Clang);
    let source = "#include \"a.h\"\nkernel void k(global struct { int a; } *x) { printf(\"%d\", twice(x->a)); }";
    let build = |place: &str, flags: &str, threads: &str| {
        let folder = Folder::new();
        folder.write(&format!("{place}/source/k.cl"), source);
        folder.write(
            &format!("{place}/source/a.h"),
            "__attribute__((noinline)) static int twice(int x) { return 2 * x; }",
        );
        let mut command = folder.command(&format!("build source/k.cl -o k.bin {flags}"));
        said(
            command.current_dir(folder.path(place)).env("TMPDIR", folder.path(place)).env("RAYON_NUM_THREADS", threads),
        );
        folder.read(&format!("{place}/k.bin"))
    };
    for flags in ["", "-g", "--target pvc"] {
        assert!(build("one", flags, "1") == build("another/deeper one", flags, "3"), "{flags}");
    }
}

#[test]
fn a_binary_records_the_options_that_the_driver_reads_and_no_path() {
    let folder = Folder::new();
    let options = "-I /somewhere -cl-std=CL2.0 -DA=1 -ze-opt-large-grf-kernel saxpy -w -cl-uniform-work-group-size";
    said(folder.command("build saxpy.spv --options").arg(options));
    let recorded = xebec_zebin::Program::read(&folder.read("saxpy.zebin")).unwrap().build_options;
    assert_eq!(recorded, "-cl-std=CL2.0 -ze-opt-large-grf-kernel saxpy -cl-uniform-work-group-size");
}
