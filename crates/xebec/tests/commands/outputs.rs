//! Whatever stops a command leaves the old output whole, and no temporary file.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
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

const TERMINATE: i32 = 15;

fn end(mut child: Child, signal: i32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
}

/// `xebec` and its arguments, as the last words of another command.
fn through(folder: &Folder, other: &str, line: &str) -> Command {
    let mut words = other.split(' ').chain([env!("CARGO_BIN_EXE_xebec")]).chain(line.split(' '));
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder.path(""));
    command
}

#[test]
fn an_unwritable_folder() {
    let folder = Folder::new();
    folder.write("sub/old", "old");
    let set_mode = |mode| fs::set_permissions(folder.path("sub"), fs::Permissions::from_mode(mode)).unwrap();
    let is_root = fs::metadata(folder.path("sub")).unwrap().uid() == 0;
    let as_user = if is_root { "setpriv --bounding-set=-dac_override --inh-caps=-dac_override" } else { "env" };
    set_mode(0o555);
    let output = through(&folder, as_user, "build saxpy.spv -o sub/old").output().unwrap();
    set_mode(0o755);
    assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: cannot write"), "{output:?}");
    assert_eq!((folder.read("sub/old"), fs::read_dir(folder.path("sub")).unwrap().count()), (b"old".into(), 1));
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
    // A hang-up and Ctrl-C too, which a shell may have switched off for the tests.
    for signal in [1, 2, TERMINATE] {
        // Nobody reads the pipe, so the command waits with the first output beside its place.
        let line = format!("{SAVE} 0=old --save 1=sub/pipe");
        let mut child = through(&folder, "env --default-signal", &line).spawn().unwrap();
        while count() == files {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        end(child, signal);
        assert!(folder.contents() == before);
    }
}

#[test]
fn an_interrupt_while_clang_runs() {
    require!(Clang);
    let folder = with_pipe();
    folder.write("waits.cl", "#include \"sub/pipe\"\n");
    let before = folder.contents();
    let child = folder.command("build waits.cl").env("TMPDIR", folder.path("")).spawn().unwrap();
    // Opening waits for clang, which a broken command never starts.
    let (pipe, (sender, opened)) = (folder.path("sub/pipe"), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(fs::File::create(pipe).unwrap()));
    let _opened_by_clang = opened.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    assert!(folder.contents() != before);
    end(child, TERMINATE);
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
