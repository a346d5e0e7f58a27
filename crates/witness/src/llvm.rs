//! clang, the LLVM-to-SPIR-V translator, and LLVM's verifiers.
//!
//! `flags` are clang's. The language is OpenCL C 1.2 and the level `-O2` unless they say otherwise.

use std::process::Command;

use crate::process::Workspace;
use crate::{Result, Tool};

/// OpenCL C to LLVM text. Needs [`Tool::Clang`].
pub fn source_to_text(source: &str, flags: &[&str]) -> Result<String> {
    Workspace::with("kernel.cl", source)?.run(clang(flags)?.args(["-S", "-o", "-"]))
}

/// OpenCL C to SPIR-V. Needs [`Tool::Clang`], [`Tool::Opt`] and [`Tool::LlvmSpirv`].
///
/// Flags that start with `--spirv-`, such as `--spirv-max-version=1.0`, go to the translator.
pub fn source_to_spirv(source: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let (translator_flags, clang_flags): (Vec<&str>, Vec<&str>) =
        flags.iter().partition(|flag| flag.starts_with("--spirv-"));
    let workspace = Workspace::with("kernel.cl", source)?;
    let text = workspace.run(clang(&clang_flags)?.args(["-S", "-o", "-"]))?;
    text_to_spirv(&text, &translator_flags)
}

/// LLVM text to SPIR-V, with the translator's flags. Needs [`Tool::Opt`] and [`Tool::LlvmSpirv`].
pub fn text_to_spirv(text: &str, translator_flags: &[&str]) -> Result<Vec<u8>> {
    let workspace = Workspace::with("kernel.ll", text.lines().map(without_freeze).collect::<String>())?;
    workspace.run(Tool::Opt.command()?.args(["kernel.ll", "-o", "kernel.bc"]))?;
    workspace.run(Tool::LlvmSpirv.command()?.args(translator_flags).args(["kernel.bc", "-o", "kernel.spv"]))?;
    workspace.read("kernel.spv")
}

/// SPIR-V to LLVM text in which instructions are calls of `__spirv_` functions. Needs [`Tool::Opt`] and
/// [`Tool::LlvmSpirv`].
pub fn spirv_to_text(spirv: &[u8]) -> Result<String> {
    let workspace = Workspace::with("kernel.spv", spirv)?;
    workspace.run(Tool::LlvmSpirv.command()?.args([
        "-r",
        "--spirv-target-env=SPV-IR",
        "kernel.spv",
        "-o",
        "kernel.bc",
    ]))?;
    workspace.run(Tool::Opt.command()?.args(["-S", "kernel.bc", "-o", "kernel.ll"]))?;
    Ok(String::from_utf8_lossy(&workspace.read("kernel.ll")?).into())
}

/// Has LLVM parse and verify text with opaque pointers. Needs [`Tool::Opt`].
pub fn verify(text: &str) -> Result<()> {
    let arguments = ["-passes=verify", "-disable-output", "module.ll"];
    Workspace::with("module.ll", text)?.run(Tool::Opt.command()?.args(arguments)).map(drop)
}

/// What `llvm-dwarfdump` prints of a binary, given these flags. Needs [`Tool::Dwarfdump`].
pub fn dwarfdump(binary: &[u8], flags: &[&str]) -> Result<String> {
    Workspace::with("binary", binary)?.run(Tool::Dwarfdump.command()?.args(flags).arg("binary"))
}

/// LLVM's optimiser makes `freeze`, which release 15 of the translator refuses. A cast to the same type stands in.
fn without_freeze(line: &str) -> String {
    let replaced = line.split_once(" = freeze ").and_then(|(result, rest)| {
        let operand = rest.split(", !").next()?;
        Some(format!("{result} = bitcast {operand} to {}\n", operand.rsplit_once(' ')?.0))
    });
    replaced.unwrap_or_else(|| format!("{line}\n"))
}

fn clang(flags: &[&str]) -> Result<Command> {
    let mut command = Tool::Clang.command()?;
    command.args(["-target", "spir64", "-cl-std=CL1.2", "-O2", "-emit-llvm", "kernel.cl"]).args(flags);
    Ok(command)
}
