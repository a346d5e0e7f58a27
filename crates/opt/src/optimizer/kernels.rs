//! Takes kernels through their passes, one at a time or several in step.

use xebec_ir::{Function, FunctionId, Refusal};

use super::groups::{Group, needs_group};
use crate::lower::calls::callees;
use crate::pass::{Pass, Unit};
use crate::{LoweredKernel, Optimizer, pipeline};

impl Optimizer {
    /// Optimises and lowers one of the module's kernels, and what it calls.
    pub fn lower(&self, kernel: FunctionId) -> Result<LoweredKernel, Refusal> {
        self.lower_watched(kernel, |_, _| ())
    }

    /// The same, showing `watch` the kernel after each pass, with the pass's name.
    pub fn lower_watched(
        &self,
        kernel: FunctionId,
        mut watch: impl FnMut(&'static str, &Function),
    ) -> Result<LoweredKernel, Refusal> {
        let mut kernel = Underway::new(self.module.functions[kernel].clone());
        for pass in pipeline::KERNEL.iter().copied().flatten() {
            kernel.run(pass, self)?;
            watch(pass.name, &kernel.unit.function);
        }
        Ok(kernel.finish())
    }

    /// Takes a kernel out of the module and leaves its declaration, so that it can be lowered without a copy.
    pub fn take(&mut self, kernel: FunctionId) -> Function {
        let declaration = self.module.functions[kernel].declaration();
        std::mem::replace(&mut self.module.functions[kernel], declaration)
    }

    /// About how many instructions a kernel will have, once it has inlined what it may.
    pub fn expanded_size(&self, kernel: &Function) -> usize {
        self.inliner.expanded_size(kernel)
    }

    /// Like [`lower`](Self::lower), for kernels that were taken. Each pass runs on all of them before the next starts.
    pub fn lower_together(&self, kernels: Vec<Function>) -> Vec<Result<LoweredKernel, Refusal>> {
        let mut all: Vec<_> = kernels.into_iter().map(|kernel| Ok(Underway::new(kernel))).collect();
        for pass in pipeline::KERNEL.iter().copied().flatten() {
            for entry in &mut all {
                if let Ok(kernel) = entry
                    && let Err(refusal) = kernel.run(pass, self)
                {
                    *entry = Err(refusal);
                }
            }
        }
        all.into_iter().map(|kernel| kernel.map(Underway::finish)).collect()
    }
}

/// A kernel between two passes.
struct Underway {
    unit: Unit,
    group: Group,
}

impl Underway {
    fn new(kernel: Function) -> Self {
        Self { unit: Unit::new(kernel), group: Group::default() }
    }

    fn run(&mut self, pass: &Pass, optimizer: &Optimizer) -> Result<(), Refusal> {
        if needs_group(pass) {
            self.group = optimizer.form_group(&mut self.unit)?;
        }
        optimizer.run([pass], &mut self.unit)
    }

    fn finish(mut self) -> LoweredKernel {
        self.unit.finish();
        let callees = self.group.reached(callees(&self.unit.function));
        let Unit { function, local_size, private_size, uses_stack, .. } = self.unit;
        LoweredKernel { function, local_size, private_size, uses_stack, callees }
    }
}
