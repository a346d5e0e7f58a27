//! Writes out the builtins, which the interpreter does not know, and leaves all else as it is.

use xebec_builtins::{LateExpander, Routine, expand_double};
use xebec_ir::{Builder, Builtin, Function, Instruction, Module, Op, Refusal, Rewrite, Type, Value};

/// Writes out every builtin in the module.
pub fn make_interpretable(module: &mut Module) -> Result<(), Refusal> {
    module.functions.values_mut().try_for_each(expand_builtins)
}

/// The same for one function.
pub fn expand_builtins(function: &mut Function) -> Result<(), Refusal> {
    let is_builtin = |value: Value| matches!(function[value].op, Op::Builtin(_)) || is_double_function(function, value);
    if !function.instructions().any(is_builtin) {
        return Ok(());
    }
    let mut expander = LateExpander::new(Default::default());
    function.rewrite(xebec_builtins::expand_early)?;
    while function.instructions().any(|value| is_composite(function, value)) {
        function.rewrite_all(take_apart);
    }
    function.rewrite(|builder, value| match builder.function[value].op {
        Op::Builtin(builtin) if builtin != Builtin::Printf => expander.expand(builder, value),
        _ => Ok(Rewrite::Keep),
    })
}

/// The code of a builtin may branch, so each element needs its own.
fn is_composite(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Builtin(_)) && function.ty(value).is_vector()
        || is_double_function(function, value)
}

/// Whether this is a math function of `double`. The basic operations are left to the interpreter, as a second opinion.
fn is_double_function(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    match instruction.op {
        Op::Builtin(Builtin::Ilogb) => function.ty(instruction.operands[0]).element() == Type::F64,
        op => Routine::of(instruction).is_some_and(|routine| !routine.is_basic || matches!(op, Op::Builtin(_))),
    }
}

/// Takes one step: from a vector to its elements, or from a function of `double` to those that it is made of.
fn take_apart(builder: &mut Builder, value: Value) -> Rewrite {
    if !is_composite(builder.function, value) {
        return Rewrite::Keep;
    }
    let Instruction { op, ty, operands, .. } = builder.function[value].clone();
    if !ty.is_vector() {
        return expand_double(builder, value);
    }
    Rewrite::Replace(builder.on_each_element(op, ty, &operands))
}
