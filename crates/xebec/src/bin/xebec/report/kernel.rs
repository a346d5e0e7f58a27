//! One kernel on the page, with the functions in its code.

use serde::Serialize;
use xebec_codegen::explain::Explanation;
use xebec_isa::Target;
use xebec_zebin::{Kernel, SHARED_FUNCTIONS_KERNEL};

use super::findings::{Finding, Subject};
use super::function::FunctionView;
use super::tables::Tables;
use super::widths::TrialView;
use crate::inspect;

#[derive(Serialize)]
pub struct KernelView {
    name: String,
    parameters: Vec<String>,
    simd: u32,
    registers: u32,
    findings: Vec<Finding>,
    trials: Vec<TrialView>,
    /// The kernel's own code, and then each callee's.
    functions: Vec<FunctionView>,
}

impl KernelView {
    pub fn new(kernel: &Kernel, found: &[(u32, Explanation)], target: &Target, tables: &mut Tables) -> Self {
        // The section of the functions that have addresses starts with a kernel that never runs.
        let is_shared = kernel.name == SHARED_FUNCTIONS_KERNEL;
        let own = Some(&found[0].1).filter(|_| !is_shared);
        let instructions: Vec<_> = xebec_isa::instruction_texts(&kernel.code, target).collect();
        let view = |(start, found): &(u32, Explanation)| FunctionView::new(*start, found, &instructions, tables);
        let functions: Vec<_> = found[usize::from(is_shared)..].iter().map(view).collect();
        Self {
            name: if is_shared { "(functions with addresses)".into() } else { kernel.name.clone() },
            parameters: kernel.argument_info.iter().map(inspect::declaration).collect(),
            simd: kernel.execution_env.simd_size,
            registers: kernel.execution_env.grf_count,
            findings: Subject { kernel, own, functions: &functions, target }.findings(),
            trials: own.map_or(Vec::new(), |own| own.trials.iter().map(|it| TrialView::new(it, own, target)).collect()),
            functions,
        }
    }
}
