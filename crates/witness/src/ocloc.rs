//! Intel's compiler, through its `ocloc` command.

use crate::process::Workspace;
use crate::{Failure, Result, Tool};

/// ocloc's name for a production Arc A770. Plain `dg2` is an early stepping, with different code.
pub const DG2: &str = "12.55.8";

/// The settings of one call to ocloc. The default compiles for [`DG2`].
#[derive(Clone, Debug)]
pub struct Ocloc {
    device: String,
    options: String,
    variables: Vec<(String, String)>,
}

impl Default for Ocloc {
    fn default() -> Self {
        Ocloc { device: DG2.into(), options: String::new(), variables: Vec::new() }
    }
}

impl Ocloc {
    /// Compiles for another GPU, named as `-device` takes it.
    pub fn device(mut self, device: &str) -> Self {
        self.device = device.into();
        self
    }

    /// Adds OpenCL build options.
    pub fn options(mut self, options: &str) -> Self {
        self.options = format!("{} {options}", self.options).trim().into();
        self
    }

    /// Sets an environment variable, such as `IGC_FunctionControl`.
    pub fn variable(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((name.into(), value.to_string()));
        self
    }

    /// Forces the SIMD width.
    pub fn simd(self, width: u32) -> Self {
        self.variable("IGC_ForceOCLSIMDWidth", width)
    }

    /// OpenCL C to a zebin.
    pub fn compile_source(&self, source: &str) -> Result<Vec<u8>> {
        self.compile("kernel.cl", source.as_bytes(), &["--format", "zebin", "-exclude_ir"], "out")
    }

    /// SPIR-V to a zebin.
    pub fn compile_spirv(&self, spirv: &[u8]) -> Result<Vec<u8>> {
        self.compile("kernel.spv", spirv, &["-spirv_input", "--format", "zebin", "-exclude_ir"], "out")
    }

    /// OpenCL C to SPIR-V, by Intel's front end.
    pub fn source_to_spirv(&self, source: &str) -> Result<Vec<u8>> {
        self.compile("kernel.cl", source.as_bytes(), &["-spv_only"], "out.spv")
    }

    /// Has the driver's decoder read a zebin, and returns its report. It checks the container and not the code.
    pub fn validate(zebin: &[u8]) -> Result<String> {
        let workspace = Workspace::with("binary", zebin)?;
        let report = workspace.run(Tool::Ocloc.command()?.args(["validate", "-file", "binary"]))?;
        if report.contains("is VALID") { Ok(report) } else { Err(Failure(report)) }
    }

    fn compile(&self, input: &str, contents: &[u8], flags: &[&str], output: &str) -> Result<Vec<u8>> {
        let workspace = Workspace::with(input, contents)?;
        let mut command = Tool::Ocloc.command()?;
        command.args(["compile", "-file", input, "-device", &self.device, "-output", "out", "-output_no_suffix"]);
        if !self.options.is_empty() {
            command.args(["-options", &self.options]);
        }
        workspace.run(command.args(flags).envs(self.variables.iter().cloned()))?;
        workspace.read(output)
    }
}
