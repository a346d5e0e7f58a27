//! Khronos's SPIR-V assembler and validator.

use crate::process::Workspace;
use crate::{Result, Tool};

/// Assembles a module of the given SPIR-V version, such as `"1.2"`. Numeric ids keep their numbers.
pub fn assemble(text: &str, version: &str) -> Result<Vec<u8>> {
    let workspace = Workspace::with("module.spvasm", text)?;
    let environment = format!("spv{version}");
    let arguments = ["--target-env", &environment, "--preserve-numeric-ids", "module.spvasm", "-o", "module.spv"];
    workspace.run(Tool::SpirvAs.command()?.args(arguments))?;
    workspace.read("module.spv")
}

/// Checks a module against the specification.
pub fn validate(module: &[u8]) -> Result<()> {
    Workspace::with("module.spv", module)?.run(Tool::SpirvVal.command()?.arg("module.spv")).map(drop)
}
