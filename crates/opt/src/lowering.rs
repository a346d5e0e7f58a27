//! Takes a kernel, or the functions that are reached by their addresses, to the code generator's subset.

use xebec_ir::{Calling, Function, FunctionId, Position, Refusal};

use crate::pass::Unit;
use crate::{LoweredIndirect, LoweredKernel, Optimizer, pipeline};

impl Optimizer {
    /// Optimises and lowers one of the module's kernels.
    pub fn lower(&self, kernel: FunctionId) -> Result<LoweredKernel, Refusal> {
        self.lower_watched(kernel, |_, _| ())
    }

    /// The same, showing `watch` the kernel after each pass, with the pass's name.
    pub fn lower_watched(
        &self,
        kernel: FunctionId,
        mut watch: impl FnMut(&'static str, &Function),
    ) -> Result<LoweredKernel, Refusal> {
        let mut unit = Unit::new(self.module.functions[kernel].clone());
        for pass in pipeline::KERNEL.iter().copied().flatten() {
            self.run([pass], &mut unit)?;
            watch(pass.name, &unit.function);
        }
        unit.finish();
        let Unit { function, local_size, private_size, .. } = unit;
        Ok(LoweredKernel { function, local_size, private_size, uses_stack: false, callees: Vec::new() })
    }

    /// Optimises and lowers the functions that are reached by their addresses.
    pub fn lower_indirect(&self) -> Result<LoweredIndirect, Refusal> {
        match self.module.functions.values().find(|function| function.attributes.calling == Calling::Indirect) {
            Some(function) => Err(Refusal::new(function, Position::default(), "function pointers are not supported")),
            None => Ok(LoweredIndirect::default()),
        }
    }
}
