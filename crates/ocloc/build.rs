//! Links the release command statically, because loading shared libraries takes a third of a small program's build.
//!
//! Cargo can only ask that of a whole workspace, which would cost it its shared libraries. So the linker is given
//! scripts under the names of the libraries that Rust asks for, and each script names the static one.
//!
//! One more script puts the code that most builds run side by side with the constants, so that the system maps fewer
//! pages. A name in `tuning/common-functions.txt` that is out of date matches nothing.

use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARIES: [(&str, &str); 7] = [
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

/// Lets Linux map the code with a few entries: see `common_code.rs`.
const HUGE_PAGE_ALIGNMENT: &str = "-Wl,-z,max-page-size=0x200000,-z,separate-code";

/// The C library's routines for newer processors, the constants, the rest of the compiler, and then all else.
const AFTER_COMMON: &str = "*(.iplt) *libc.a:*-evex*.o(.text*) *libc.a:*-avx512*.o(.text*) *(.rodata .rodata.*) \
    *(.text.*xebec_opt*) *(.text.*xebec_codegen*) *(.text.*xebec_spirv*) *(.text .text.*)";

/// Some distributions keep it in a package of its own. The command is then linked as usual.
fn has_static_c_library() -> bool {
    let answer = Command::new("cc").arg("-print-file-name=libc.a").output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_common_code)");
    let setting = |name: &str| std::env::var(name).unwrap_or_default();
    let is_native_linux = setting("TARGET") == setting("HOST") && setting("TARGET").ends_with("-linux-gnu");
    let is_static_already = setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if setting("PROFILE") != "release" || !is_native_linux || is_static_already || !has_static_c_library() {
        return Ok(());
    }
    let folder = PathBuf::from(setting("OUT_DIR"));
    for (name, archives) in LIBRARIES {
        std::fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})\n"))?;
    }
    let (order, common) = (folder.join("order.ld"), include_str!("../../tuning/common-functions.txt"));
    let section = format!(".text.all : {{\nXEBEC_COMMON_CODE = .;\n{common}{AFTER_COMMON} XEBEC_CODE_END = .; }}");
    std::fs::write(&order, format!("SECTIONS {{ {section} }} INSERT AFTER .fini;\n"))?;
    println!("cargo::rustc-cfg=has_common_code");
    let (search, script) = (format!("-L{}", folder.display()), format!("-T{}", order.display()));
    for argument in [&search, &script, "-static", "-no-pie", HUGE_PAGE_ALIGNMENT] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
