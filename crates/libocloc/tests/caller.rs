//! A C program, `caller.c`, drives our library and Intel's.

use std::path::{Path, PathBuf};
use std::process::Command;

use xebec_witness::require;

fn ours() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libocloc.so")
}

/// What the program prints. It must succeed, and nothing may reach standard error.
fn drive(library: &Path, part: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/caller.c"), folder.path().join("caller"));
    let built = Command::new("cc").arg(source).arg("-o").arg(&program).args(["-ldl", "-lm", "-pthread"]).status();
    assert!(built.unwrap().success());
    let output = Command::new(program).arg(library).arg(part).current_dir(&folder).output().unwrap();
    let [printed, complaints] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}: {printed}{complaints}", output.status);
    assert!(library != ours() || complaints.is_empty(), "{complaints}");
    printed
}

#[test]
fn both_libraries_give_the_same_statuses_and_outputs() {
    require!(Ocloc, Clang, LlvmSpirv);
    let printed = drive(&ours(), "calls");
    assert!(printed.contains("status 0, `Build succeeded` in the log: 1, main.ar stdout.log"), "{printed}");
    // Intel's repeats a failed command line on the caller's own output.
    let intels = drive(Path::new("libocloc.so"), "calls");
    assert_eq!(
        printed,
        String::from_iter(intels.split_inclusive('\n').filter(|line| !line.starts_with("Command was")))
    );
}

#[test]
fn threads_with_small_stacks_and_a_forked_child_get_the_same_binaries() {
    require!(Clang, LlvmSpirv);
    drive(&ours(), "threads");
}

#[test]
fn rounding_flushing_and_traps_change_nothing() {
    drive(&ours(), "floats");
}
