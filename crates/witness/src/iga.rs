//! Intel's assembler and disassembler, `iga64`.

use crate::process::Workspace;
use crate::{Result, Tool};

/// iga64's name for Xe-HPG.
pub const XE_HPG: &str = "12p71";

/// The listing of raw code. `flags` are further arguments, such as `-n` (numeric labels) or `-Xprint-pc`.
pub fn disassemble(platform: &str, code: &[u8], flags: &[&str]) -> Result<String> {
    Workspace::with("code.bin", code)?
        .run(Tool::Iga.command()?.args(["-d", &format!("-p={platform}"), "code.bin"]).args(flags))
}

/// The raw code of a listing. `flags` are further arguments, such as `-Xautocompact` or `-Xauto-deps`.
pub fn assemble(platform: &str, listing: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let workspace = Workspace::with("code.asm", listing)?;
    let platform = format!("-p={platform}");
    workspace.run(Tool::Iga.command()?.args(["-a", &platform, "code.asm", "-o", "code.bin"]).args(flags))?;
    workspace.read("code.bin")
}
