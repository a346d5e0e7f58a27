//! What a function does that its kernel, or the driver, must provide for.

use xebec_ir::{self as ir, Calling, Module, Query};
use xebec_isa::message::Operation;

use crate::machine::{Instruction, Op, Space};

bitflags::bitflags! {
    /// What a function does that its kernel must provide for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Needs: u16 {
        /// It uses the work-group's barrier.
        const BARRIER = 1 << 0;
        /// It has atomics on global memory.
        const GLOBAL_ATOMICS = 1 << 1;
        /// It writes global memory other than through the binding table.
        const FLAT_WRITES = 1 << 2;
        /// It has writes that must be fenced before the thread ends.
        const FENCE_BEFORE_END = 1 << 3;
        /// It calls through a pointer.
        const POINTER_CALLS = 1 << 4;
        /// It allocates on the stack as it runs.
        const ALLOCATES = 1 << 5;
        /// It reads the driver's record for stack functions.
        const IMPLICIT_ARGUMENTS = 1 << 6;
        /// It finds the `printf` buffer in that record.
        const PRINTF_BUFFER = 1 << 7;
        /// It fences accesses to images.
        const IMAGE_FENCE = 1 << 8;
        /// It uses the matrix engine.
        const MATRIX_ENGINE = 1 << 9;
    }
}

impl Needs {
    /// Those that show in the IR.
    pub(crate) fn of(function: &ir::Function, module: &Module) -> Self {
        let need = |value: ir::Value| match function[value].op {
            ir::Op::Call(id) if module.functions[id].attributes.calling == Calling::Prototype => Self::POINTER_CALLS,
            ir::Op::Allocate { .. } => Self::ALLOCATES,
            ir::Op::Query(Query::PrintfBufferLow) if function.kernel.is_none() => {
                Self::IMPLICIT_ARGUMENTS | Self::PRINTF_BUFFER
            }
            ir::Op::Query(query) if function.kernel.is_none() && !crate::payload::is_in_header(query) => {
                Self::IMPLICIT_ARGUMENTS
            }
            _ => Self::empty(),
        };
        function.instructions().map(need).collect()
    }

    /// Those that show in the selected code.
    pub(crate) fn of_code(code: &[Instruction]) -> Self {
        let mut needs = Self::empty();
        for instruction in code {
            match instruction.op {
                Op::Fence(fence) if fence.unit == xebec_isa::SharedFunction::TypedGlobal => needs |= Self::IMAGE_FENCE,
                Op::Barrier { .. } => needs |= Self::BARRIER,
                Op::MatrixProduct(_) => needs |= Self::MATRIX_ENGINE,
                Op::Tile(tile) if tile.store => needs |= Self::FLAT_WRITES,
                Op::Access(access) if access.operation != Operation::Load => {
                    let is_global = matches!(access.space, Space::Flat | Space::Binding(_));
                    if is_global && access.operation != Operation::Store {
                        needs |= Self::GLOBAL_ATOMICS;
                    }
                    if matches!(access.space, Space::Flat | Space::Private) {
                        needs |= Self::FLAT_WRITES;
                    }
                }
                _ => {}
            }
        }
        needs
    }
}
