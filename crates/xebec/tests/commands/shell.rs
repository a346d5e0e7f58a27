//! Completions and manual pages.

use std::process::Command;

use crate::folder::Folder;

#[test]
fn bash_completes_a_flag() {
    let folder = Folder::new();
    let script = folder.succeed("completions bash")
        + r#"COMP_WORDS=(xebec run --gp) COMP_CWORD=2; _xebec xebec --gp run; echo "${COMPREPLY[@]}""#;
    assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, b"--gpu\n");
}

#[test]
fn each_command_has_a_page() {
    let folder = Folder::new();
    folder.succeed("manual man/man1");
    for (page, words) in [("xebec", r"xebec\-run(1)"), ("xebec-run", r"\-\-global"), ("xebec-build", r"\-\-emit")] {
        assert!(String::from_utf8(folder.read(&format!("man/man1/{page}.1"))).unwrap().contains(words), "{page}");
    }
    folder.fail("manual saxpy.cl", 1, "cannot write to saxpy.cl");
}
