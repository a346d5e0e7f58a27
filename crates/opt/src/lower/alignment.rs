//! Raises the alignment of accesses to what their addresses show, up to a dword.
//!
//! The source promises only its type's alignment, and for `memcpy` or `vload4` on bytes that is 1. But every variable
//! is placed on a dword, so a constant offset or a stride often tells more.

use xebec_ir::{Access, Function, Op, Surface, Value};

use crate::analysis::symbolic::{Linear, Term, trailing_zeros};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "raise-alignment",
    summary: "Raises the alignment of accesses to what their addresses show",
    run: |unit, _| {
        raise_alignment(&mut unit.function);
        Ok(())
    },
};

/// Nothing gains from more than a dword.
const ENOUGH: u8 = 2;

fn raise_alignment(function: &mut Function) {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        for place in 0..function[block].instructions.len() {
            let value = function[block].instructions[place];
            let raised = |access: Access, operand: usize| raise(function, access, function[value].operands[operand]);
            let op = match function[value].op {
                Op::Alloca { size, align } => Op::Alloca { size, align: align.max(1 << ENOUGH) },
                Op::Load(access) => Op::Load(raised(access, 0)),
                Op::Store(access) => Op::Store(raised(access, 1)),
                Op::SetMemory(access) => Op::SetMemory(raised(access, 0)),
                Op::CopyMemory { target, source, overlapping } => {
                    Op::CopyMemory { target: raised(target, 0), source: raised(source, 1), overlapping }
                }
                _ => continue,
            };
            function.values.set_op(value, op);
        }
    }
}

fn raise(function: &Function, access: Access, pointer: Value) -> Access {
    if access.align_log2 >= ENOUGH || access.surface != Surface::Pointer {
        return access;
    }
    let address = Linear::new(function, pointer, ENOUGH.into());
    let zeros = |term: &Term| {
        let own = match function[term.value].op {
            Op::Alloca { .. } | Op::Global(_) => ENOUGH.into(),
            Op::Parameter(index) => function.parameters[index as usize].align.max(1).trailing_zeros(),
            _ => trailing_zeros(function, term.value),
        };
        own + term.scale.trailing_zeros()
    };
    let known = address.terms.iter().map(zeros).fold(address.constant.trailing_zeros(), u32::min);
    Access { align_log2: access.align_log2.max(known.min(ENOUGH.into()) as u8), ..access }
}
