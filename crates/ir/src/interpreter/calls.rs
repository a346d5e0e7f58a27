//! The addresses of functions, and calls through them.

use super::compute::Operand;
use crate::{Calling, Function, FunctionId, Id, Module};

/// Neither half is zero, and no object is near.
const FIRST_ADDRESS: u64 = 0x0000_6000_1000_0000;
const SPACING: u64 = 64;

pub(super) fn address_of(function: FunctionId) -> u64 {
    FIRST_ADDRESS + function.index() as u64 * SPACING
}

/// The function that a call reaches, and the arguments that it gets.
pub(super) fn resolve<'o>(
    module: &Module,
    callee: FunctionId,
    operands: &'o [Operand<'o>],
) -> Result<(FunctionId, &'o [Operand<'o>]), String> {
    let prototype = &module.functions[callee];
    let (Calling::Prototype, Some((&(ty, &[pointer]), arguments))) =
        (prototype.attributes.calling, operands.split_last())
    else {
        return Ok((callee, operands));
    };
    // A lowered call has only the low half.
    let offset = pointer.wrapping_sub(FIRST_ADDRESS) & ty.mask();
    if !offset.is_multiple_of(SPACING) || offset / SPACING >= module.functions.len() as u64 {
        return Err(format!("it calls the address {pointer:#x}, where there is no function"));
    }
    let target = FunctionId::new((offset / SPACING) as usize);
    let function = &module.functions[target];
    if !suits(function, prototype, arguments) {
        return Err(format!("it calls `{}` through a pointer of another signature", function.name));
    }
    Ok((target, arguments))
}

fn suits(function: &Function, prototype: &Function, arguments: &[Operand]) -> bool {
    function.result == prototype.result
        && function.attributes.convention == prototype.attributes.convention
        && function.parameters.iter().map(|parameter| parameter.ty).eq(arguments.iter().map(|argument| argument.0))
}
