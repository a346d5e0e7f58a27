//! The installed programs that convert between LLVM's text, its bitcode and SPIR-V, and that assemble instructions.

use std::io::ErrorKind;
use std::process::Command;

use xebec_isa::Target;

use crate::status::{Failure, Result, failure};

/// The releases of LLVM whose tools are looked for as `TOOL-N`.
const RELEASES: std::ops::RangeInclusive<u32> = 14..=22;

/// Those of our reader's extensions that OpenCL C can need. Every release of the translator knows them.
const EXTENSIONS: &str = "--spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,\
    +SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_function_pointers,+SPV_INTEL_subgroups,\
    +SPV_KHR_expect_assume,+SPV_KHR_no_integer_wrap_decoration";

/// Whether the bytes are LLVM's bitcode, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    matches!(bytes, [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..])
}

pub fn bitcode_to_text(bitcode: &[u8]) -> Result<Vec<u8>> {
    run_llvm("llvm-dis", "llvm", &[], &[bitcode])
}

pub fn text_to_bitcode(text: &[u8]) -> Result<Vec<u8>> {
    run_llvm("llvm-as", "llvm", &[], &[text])
}

pub fn link_bitcode(modules: &[&[u8]]) -> Result<Vec<u8>> {
    run_llvm("llvm-link", "llvm", &[], modules)
}

pub fn bitcode_to_spirv(bitcode: &[u8]) -> Result<Vec<u8>> {
    run_llvm("llvm-spirv", "llvm-spirv-15", &[EXTENSIONS], &[bitcode])
}

/// Instructions become calls of `__spirv_` functions, which lose nothing of their meaning.
pub fn spirv_to_bitcode(spirv: &[u8]) -> Result<Vec<u8>> {
    run_llvm("llvm-spirv", "llvm-spirv-15", &["-r", "--spirv-target-env=SPV-IR"], &[spirv])
}

/// Instructions are compacted where the listing says so.
pub fn assemble(listing: &str, target: &Target) -> Result<Vec<u8>> {
    let flags = ["-a", &format!("-p={}", target.iga_name)];
    run(&["iga64".into()], &flags, &[listing.as_bytes()]).unwrap_or_else(|| Err(missing("iga64", "libigc-tools")))
}

/// Debian installs releases side by side. The one that made the input suits it best, and after that the newest.
#[cold]
fn run_llvm(tool: &str, package: &str, flags: &[&str], inputs: &[&[u8]]) -> Result<Vec<u8>> {
    let maker = inputs.iter().filter_map(|input| release_of_clang(input)).max();
    let releases = maker.into_iter().chain(RELEASES.rev().filter(|&release| Some(release) != maker));
    let names: Vec<String> = releases.map(|release| format!("{tool}-{release}")).chain([tool.into()]).collect();
    run(&names, flags, inputs).unwrap_or_else(|| Err(missing(tool, package)))
}

/// Clang signs a module, and its words stand as they are in bitcode too.
fn release_of_clang(module: &[u8]) -> Option<u32> {
    String::from_utf8_lossy(module).split_once("clang version ")?.1.split_once('.')?.0.parse().ok()
}

/// The output of the first program that succeeds, or else the first failure. `None` if none is installed.
fn run(names: &[String], flags: &[&str], inputs: &[&[u8]]) -> Option<Result<Vec<u8>>> {
    let mut first_failure = None;
    for name in names {
        match attempt(name, flags, inputs) {
            Ok(Ok(output)) => return Some(Ok(output)),
            Ok(Err(failure)) => drop(first_failure.get_or_insert(failure)),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => drop(first_failure.get_or_insert(failure!(BUILD_FAILURE, "cannot run {name}: {error}"))),
        }
    }
    first_failure.map(Err)
}

fn attempt(name: &str, flags: &[&str], inputs: &[&[u8]]) -> std::io::Result<Result<Vec<u8>>> {
    let folder = tempfile::tempdir().map_err(std::io::Error::other)?;
    let mut command = Command::new(name);
    for (number, input) in (1..).zip(inputs) {
        let file = format!("input{number}");
        std::fs::write(folder.path().join(&file), input)?;
        command.arg(file);
    }
    let output = command.args(flags).args(["-o", "output"]).current_dir(&folder).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    // A crash goes on to list the tool's own stack.
    let said = said.split("PLEASE submit").next().unwrap_or_default().trim_end();
    let made = std::fs::read(folder.path().join("output")).ok().filter(|_| output.status.success());
    Ok(made.ok_or_else(|| failure!(BUILD_FAILURE, "{name} failed ({}):\n{said}", output.status)))
}

fn missing(tool: &str, package: &str) -> Failure {
    failure!(BUILD_FAILURE, "this needs {tool}, which is not installed (`apt install {package}` on Debian 12)")
}
