//! Which files the commands read and write, and what becomes of old ones.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use xebec_witness::require;

use crate::folder::{Folder, OURS};

/// The status of a shell's line, in which `$0` is our program.
fn in_shell(folder: &Folder, line: &str) -> Option<i32> {
    // A limit on the size of files would cut short the counts of `scripts/coverage`.
    Command::new("sh")
        .env("LLVM_PROFILE_FILE", "/dev/null")
        .args(["-c", line, OURS])
        .current_dir(folder.path(""))
        .output()
        .unwrap()
        .status
        .code()
}

#[test]
fn a_full_disk_leaves_every_old_output() {
    let folder = Folder::new();
    folder.succeed("-file a.b.spv -device dg2 -o z");
    folder.write("dump/.text.saxpy", "old");
    folder.write("old", "old");
    let before = folder.outputs();
    for line in [
        "-file a.b.spv -device dg2 -o old",
        "concat z -out old",
        "link -file a.b.spv -out_format ELF -out old",
        "disasm -file z",
    ] {
        assert_eq!(in_shell(&folder, &format!("ulimit -f 1; exec \"$0\" {line}")), Some(225), "{line}");
        assert_eq!(
            (folder.outputs(), folder.text("old") + &folder.text("dump/.text.saxpy")),
            (before.clone(), "oldold".into())
        );
    }
}

#[test]
fn closed_streams_change_nothing() {
    require!(Clang);
    let folder = Folder::new();
    folder.succeed("-file k.cl -device dg2 -exclude_ir -o wanted");
    assert_eq!(in_shell(&folder, "\"$0\" -file k.cl -device dg2 -exclude_ir -o made <&- >&- 2>&-"), Some(0));
    assert_eq!(folder.read("made"), folder.read("wanted"));
    for (word, status) in [("--help", 0), ("-foo", 226)] {
        let closed = || std::io::pipe().unwrap().1;
        assert_eq!(
            Command::new(OURS).arg(word).stdout(closed()).stderr(closed()).status().unwrap().code(),
            Some(status)
        );
    }
}

#[test]
fn paths_in_files_keep_their_bytes() {
    require!(Clang);
    let folder = Folder::new();
    let place = folder.path(OsStr::from_bytes(b"\xe9t\xe9"));
    fs::create_dir(&place).unwrap();
    fs::write(place.join("name.h"), "#define NAME found").unwrap();
    fs::write(place.join("s.cl"), "#include <name.h>\nkernel void NAME() {}").unwrap();
    fs::write(place.join("s_options.txt"), b"/* \xe9 */\r\n-I \xe9t\xe9\r\n").unwrap();
    folder.write("m.txt", b"# \xe9\r\n-file \xe9t\xe9/s.cl -device dg2 -exclude_ir -o \xe9\r\n");
    folder.succeed("multi m.txt -output_file_list list");
    let binary = fs::read(OsStr::from_bytes(folder.read("list").trim_ascii_end())).unwrap();
    assert_eq!(xebec_zebin::Program::read(&binary).unwrap().kernels[0].name, "found");
}

#[test]
fn odd_names_for_outputs() {
    let folder = Folder::new();
    folder.fail("-file a.b.spv -device dg2 -o ''", -5150, "the file's name after -o is empty");
    folder.succeed("-file a.b.spv -device dg2 -out_dir /dev/null");
    assert!(folder.outputs().is_empty());
    folder.succeed("-file a.b.spv -device dg2 -output '' -output_no_suffix");
    folder.write("bare", "-file a.b.spv -device dg2 -output_no_suffix");
    folder.succeed("multi bare");
    assert_eq!(folder.read("bare.out/build_no_1"), folder.read("a.b"));
}

#[test]
fn concat_may_add_to_an_input() {
    let folder = Folder::new();
    folder.succeed("-file a.b.spv -device rkl, -exclude_ir -o a.ar");
    folder.succeed("-file a.b.spv -device pvc, -exclude_ir -o b.ar");
    folder.succeed("concat -out a.ar a.ar b.ar");
    assert_eq!(folder.members("a.ar"), ["64.12.1.0", "64.12.60.7"]);
}

#[test]
fn no_header_is_overwritten() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("all.h", "kernel void k() {}");
    folder.write("uses.cl", "#include \"all.h\"");
    folder.fail("-file uses.cl -device dg2 -exclude_ir -o all.h", -5150, "would be overwritten");
}
