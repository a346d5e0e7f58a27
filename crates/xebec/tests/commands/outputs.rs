//! Whatever stops a command leaves the old output whole, and no temporary file.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use xebec_witness::require;

use crate::folder::Folder;

const SAVE: &str = "run saxpy.spv --kernel saxpy --global 6 --arg zeros:f32:600 --arg zeros:f32:6 --arg f32:1 --save";

fn with_pipe() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("sub")).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("sub/pipe")).status().unwrap().success());
    folder
}

fn terminate(mut child: Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_full_disk() {
    let folder = Folder::new();
    ["old", "xebec.1", "xebec-build.1"].iter().for_each(|name| folder.write(name, "old"));
    let before = folder.contents();
    for line in
        ["build saxpy.spv -o old --depfile new", "report saxpy.spv -o old", "manual .", &format!("{SAVE} 0=old")]
    {
        let limited = format!("ulimit -f 1; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        // The limit would cut short the counts of `scripts/coverage`.
        shell.env("LLVM_PROFILE_FILE", "/dev/null");
        let output =
            shell.args(["-c", &limited, env!("CARGO_BIN_EXE_xebec")]).current_dir(folder.path("")).output().unwrap();
        assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: cannot write"), "{output:?}");
        assert!(folder.contents() == before, "{line}");
    }
    folder.fail(&format!("{SAVE} 0=old --save 1=/dev/full"), 1, "cannot write /dev/full");
    folder.fail(&format!("{SAVE} 0=old --save 1={}", "n".repeat(300)), 1, "too long");
    folder.fail(&format!("{SAVE} 0=old --save 1=new/"), 1, "a folder's name");
}

#[test]
fn an_interrupt_while_outputs_are_written() {
    let folder = with_pipe();
    folder.write("old", "old");
    let count = || fs::read_dir(folder.path("")).unwrap().count();
    let (before, files) = (folder.contents(), count());
    // Nobody reads the pipe, so the command waits with the first output beside its place.
    let mut child = folder.command(&format!("{SAVE} 0=old --save 1=sub/pipe")).spawn().unwrap();
    while count() == files {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    terminate(child);
    assert!(folder.contents() == before);
}

#[test]
fn an_interrupt_while_clang_runs() {
    require!(Clang);
    let folder = with_pipe();
    folder.write("waits.cl", "#include \"sub/pipe\"\n");
    let before = folder.contents();
    let child = folder.command("build waits.cl").env("TMPDIR", folder.path("")).spawn().unwrap();
    let _opened_by_clang = fs::File::create(folder.path("sub/pipe")).unwrap();
    assert!(folder.contents() != before);
    terminate(child);
    assert!(folder.contents() == before);
}

#[test]
fn closed_streams_change_no_status() {
    let folder = Folder::new();
    for (line, status) in [
        ("build saxpy.spv --options -cl-novel", 0),
        ("build saxpy.spv --emit asm", 0),
        ("build absent.spv", 1),
        ("inspect saxpy.zebin --asm", 0),
        ("opt saxpy.spv", 0),
        ("report saxpy.spv -o -", 0),
        ("completions bash", 0),
        (&format!("{SAVE} 0=y.npy --stats"), 0),
        ("--help", 0),
        ("frobnicate", 2),
    ] {
        let closed = || std::io::pipe().unwrap().1;
        assert_eq!(
            folder.command(line).stdout(closed()).stderr(closed()).status().unwrap().code(),
            Some(status),
            "{line}"
        );
    }
}

#[test]
fn no_header_or_source_is_overwritten() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("seven.h", "#define SEVEN 7\n");
    folder.write("k.cl", "#include \"seven.h\"\nkernel void k(global int *p) { *p = SEVEN; }");
    for line in ["build k.cl -o ", "report k.cl -o ", "run k.cl --kernel k --global 1 --arg zeros:i32:1 --save 0="] {
        folder.fail(&format!("{line}seven.h"), 2, "would be overwritten");
    }
    folder.write("k.ll", folder.succeed("opt k.cl"));
    folder.fail("report k.ll -o k.cl", 2, "would be overwritten");
    folder.succeed("build k.cl -o saxpy.cl");
}
