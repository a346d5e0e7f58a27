//! What the search makes smaller.

use xebec_ir::{Function, Linkage, Module, Op, Position, Terminator, Type, Value};

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// Functions, variables, blocks and instructions.
    lines: usize,
    edges: usize,
    /// Parameters, results, and operands that are no constants.
    values: usize,
    /// Flags, positions, exports, and the initial values of variables.
    details: usize,
}

impl Size {
    pub fn of(module: &Module) -> Self {
        let mut size = Self { lines: module.functions.len() + module.globals.len(), ..Self::default() };
        module.functions.values().for_each(|function| size.add(function));
        for global in module.globals.values() {
            size.details += global.bytes.len() + global.relocations.len() + global.function_pointers.len();
            size.details += usize::from(global.linkage != Linkage::Internal);
        }
        size
    }

    fn add(&mut self, function: &Function) {
        let is_variable = |&value: &Value| !matches!(function[value].op, Op::Constant(_));
        self.lines += function.layout.len() + function.instruction_count();
        self.values += function.parameters.len() + usize::from(function.result != Type::Void);
        self.details += usize::from(crate::sweep::is_root(function));
        for &block in &function.layout {
            self.edges += match &function[block].terminator {
                Terminator::Switch { cases, .. } => cases.len() + 2,
                other => other.successors().len(),
            };
            self.values += function[block].terminator.operand().iter().copied().filter(is_variable).count();
            self.details += usize::from(function[block].position != Position::default());
        }
        for instruction in function.instructions().map(|value| &function[value]) {
            self.values += instruction.operands.iter().copied().filter(is_variable).count();
            self.details += usize::from(!instruction.flags.is_empty());
            self.details += usize::from(instruction.position != Position::default());
        }
    }
}
