//! Offers each instruction to OpenCL's library, for what the code generator lacks.

use xebec_builtins::{Denormals, LateExpander, is_native_double};
use xebec_ir::{Contents, Function, Module, Op, Rewrite};

use crate::pass::Pass;

pub const THIN: Pass = Pass {
    name: "expand-thin-builtins",
    summary: "Opens up the builtins and work-item functions that the optimiser should see through",
    run: |unit, _| {
        if super::has(&unit.function, Contents::BUILTIN | Contents::QUERY, |instruction| {
            matches!(instruction.op, Op::Builtin(_) | Op::Query(_))
        }) {
            unit.function.rewrite(xebec_builtins::expand_early)?;
        }
        Ok(())
    },
};

pub const PASS: Pass = Pass {
    name: "expand-builtins",
    summary: "Writes out the remaining builtins, divisions and conversions",
    run: |unit, optimizer| {
        let crate::Options { correctly_rounded_divide_sqrt, flush_denormals, .. } = optimizer.settings.options;
        let denormals = denormals(&unit.function, optimizer.shared.flush_demands, flush_denormals);
        let has_doubles = optimizer.settings.capabilities.has_doubles && unit.function.may_have(Contents::DOUBLE);
        xebec_builtins::expand_doubles(&mut unit.function, has_doubles);
        let mut expander = LateExpander::new(xebec_builtins::Options { correctly_rounded_divide_sqrt, denormals });
        unit.function.rewrite(|builder, value| {
            let stays = has_doubles && is_native_double(builder.function, value);
            if stays { Ok(Rewrite::Keep) } else { expander.expand(builder, value) }
        })
    },
};

/// A kernel sets the mode, and a called function is shared by all kernels.
fn denormals(function: &Function, flush_demands: [bool; 2], flush_by_default: bool) -> Denormals {
    if function.kernel.is_none() && flush_demands[usize::from(!flush_by_default)] {
        Denormals::Either
    } else if demand(function).unwrap_or(flush_by_default) {
        Denormals::Flushed
    } else {
        Denormals::Kept
    }
}

fn demand(function: &Function) -> Option<bool> {
    function.kernel.as_ref()?.flush_denormals
}

/// Whether some kernel demands that denormals be kept, and whether one demands that they be flushed.
pub fn flush_demands(module: &Module) -> [bool; 2] {
    [false, true].map(|flush| module.kernels().any(|(_, kernel)| demand(kernel) == Some(flush)))
}
