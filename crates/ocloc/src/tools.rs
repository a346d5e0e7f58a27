//! The installed programs that convert between LLVM's text, its bitcode and SPIR-V, and that assemble instructions.

use xebec_isa::Target;
use xebec_pipeline::tools::{run, run_llvm};

use crate::status::Result;

/// Those of our reader's extensions that OpenCL C can need. Every release of the translator knows them.
const EXTENSIONS: &str = "--spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,\
    +SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_function_pointers,+SPV_INTEL_subgroups,\
    +SPV_KHR_expect_assume,+SPV_KHR_no_integer_wrap_decoration";

pub fn text_to_bitcode(text: &[u8]) -> Result<Vec<u8>> {
    Ok(run_llvm("llvm-as", "llvm", &[], &[text])?)
}

pub fn link_bitcode(modules: &[&[u8]]) -> Result<Vec<u8>> {
    Ok(run_llvm("llvm-link", "llvm", &[], modules)?)
}

pub fn bitcode_to_spirv(bitcode: &[u8]) -> Result<Vec<u8>> {
    Ok(run_llvm("llvm-spirv", "llvm-spirv-15", &[EXTENSIONS], &[bitcode])?)
}

/// Instructions become calls of `__spirv_` functions, which lose nothing of their meaning.
pub fn spirv_to_bitcode(spirv: &[u8]) -> Result<Vec<u8>> {
    Ok(run_llvm("llvm-spirv", "llvm-spirv-15", &["-r", "--spirv-target-env=SPV-IR"], &[spirv])?)
}

/// Instructions are compacted where the listing says so.
pub fn assemble(listing: &str, target: &Target) -> Result<Vec<u8>> {
    Ok(run("iga64", "libigc-tools", &["-a", &format!("-p={}", target.iga_name)], &[listing.as_bytes()])?)
}
