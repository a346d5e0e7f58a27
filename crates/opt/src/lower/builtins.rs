//! Offers each instruction to OpenCL's library, for what the code generator lacks.

use xebec_builtins::LateExpander;
use xebec_ir::{Contents, Op};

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
        let mut expander =
            LateExpander::new(xebec_builtins::Options { correctly_rounded_divide_sqrt, flush_denormals });
        unit.function.rewrite(|builder, value| expander.expand(builder, value))
    },
};
