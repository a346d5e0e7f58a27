//! Gets rid of generic pointers, which the hardware does not have.
//!
//! From the cheapest way to the dearest: [`casts`] uncovers where pointers came from, [`infer`] accesses one that has a
//! single space in that space, [`choices`] moves an access to where a choice between spaces is made, and [`resolve`]
//! tests the tag of what is left at run time.

mod casts;
mod choices;
mod infer;
mod resolve;
mod trace;

use xebec_ir::{AddressSpace, Cast, Contents, Function, Instruction, Op, Type, Value};

use super::has;
use crate::pass::Pass;

pub const FIX: Pass = Pass {
    name: "fix-address-space-casts",
    summary: "Turns trips through integers and private memory into casts, then infers address spaces",
    run: |unit, _| {
        if has(&unit.function, Contents::GENERIC | Contents::POINTER_BITS, |it| {
            it.ty.element() == GENERIC || it.op == Op::Cast(Cast::IntToPointer)
        }) {
            casts::fix_casts(&mut unit.function);
            infer::infer(&mut unit.function);
        }
        Ok(())
    },
};

pub const INFER: Pass = Pass {
    name: "infer-address-spaces",
    summary: "Accesses a generic pointer in its own space, where it has only one",
    run: |unit, _| {
        infer::infer(&mut unit.function);
        Ok(())
    },
};

pub const PHI_LOADS: Pass = Pass {
    name: "lower-phi-loads",
    summary: "Loads and stores through a phi or select of generic pointers on each side, in that side's space",
    run: |unit, _| {
        choices::split_accesses(&mut unit.function);
        Ok(())
    },
};

pub const RESOLVE: Pass = Pass {
    name: "resolve-generic-accesses",
    summary: "Branches on the tag of each generic pointer whose space is not known",
    run: |unit, _| {
        resolve::resolve(&mut unit.function, unit.uses_stack);
        Ok(())
    },
};

const GENERIC: Type = Type::pointer(AddressSpace::Generic);

/// The operands that the result is a copy or an offset of.
pub fn pointer_sources(instruction: &Instruction) -> Option<&[Value]> {
    match instruction.op {
        Op::Phi => Some(&instruction.operands),
        Op::Select => Some(&instruction.operands[1..]),
        Op::Offset(_) => Some(&instruction.operands[..1]),
        _ => None,
    }
}

/// What a value is a cast of, if it is that kind of cast.
fn cast_source(function: &Function, value: Value, cast: Cast) -> Option<Value> {
    (function[value].op == Op::Cast(cast)).then(|| function[value].operands[0])
}

fn is_null_or_undefined(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Constant(0) | Op::Undefined)
}
