//! Makes every `byval` parameter a private pointer, whatever space it was declared in.
//!
//! The callee's copy is private, so each pointer that is derived from the parameter changes its space too. They become
//! generic, which lets them meet other pointers in phis, selects and comparisons, and inference takes that back.

use xebec_ir::{
    Access, AddressSpace, Builder, Cast, Function, Module, Op, Parameter, Refusal, Rewrite, Table, Type, Value,
};

use crate::analysis::calls::calls;
use crate::lower::address_spaces::pointer_sources;

const PRIVATE: Type = Type::pointer(AddressSpace::Private);
const GENERIC: Type = Type::pointer(AddressSpace::Generic);

fn is_foreign(parameter: &Parameter) -> bool {
    parameter.by_value.is_some() && parameter.ty != PRIVATE
}

/// Changes such parameters, and gives each of their calls a private copy to pass.
pub fn make_private(module: &mut Module) -> Result<(), Refusal> {
    if !module.functions.values().any(|function| function.parameters.iter().any(is_foreign)) {
        return Ok(());
    }
    let signatures: Table<_, Vec<Parameter>> = module.functions.values().map(|it| it.parameters.clone()).collect();
    for function in module.functions.values_mut() {
        if calls(function).any(|(_, callee)| signatures[callee].iter().any(is_foreign)) {
            function.rewrite_all(|builder, value| {
                if let Op::Call(callee) = builder.function[value].op {
                    copy_arguments(builder, value, &signatures[callee]);
                }
                Rewrite::Keep
            });
            // Variables stand in the entry block, and these have no operands.
            let is_variable = |function: &Function, value: Value| matches!(function[value].op, Op::Alloca { .. });
            let mut variables = Vec::new();
            for block in function.layout.clone() {
                let (own, others) = function[block].instructions.iter().partition(|&&it| is_variable(function, it));
                variables.extend::<Vec<Value>>(own);
                function[block].instructions = others;
            }
            let entry = function.entry();
            function[entry].instructions.splice(..0, variables);
        }
        change_parameters(function)?;
    }
    Ok(())
}

fn copy_arguments(builder: &mut Builder, call: Value, parameters: &[Parameter]) {
    for (index, parameter) in parameters.iter().enumerate() {
        let Some(bytes) = parameter.by_value.filter(|_| is_foreign(parameter)) else { continue };
        let copy = builder.push(Op::Alloca { size: bytes.size, align: bytes.align }, PRIVATE, &[]);
        let (source, count) = (builder.function[call].operands[index], builder.constant(Type::I64, bytes.size.into()));
        let access = Access::aligned(bytes.align);
        let op = Op::CopyMemory { target: access, source: access, overlapping: false };
        builder.push(op, Type::Void, &[copy, source, count]);
        builder.function.values.operands_mut(call)[index] = copy;
    }
}

#[inline(never)]
fn change_parameters(function: &mut Function) -> Result<(), Refusal> {
    for index in 0..function.parameters.len() {
        if !is_foreign(&function.parameters[index]) {
            continue;
        }
        let (old, ty) = (function.parameter(index), function.parameters[index].ty);
        function.parameters[index].ty = PRIVATE;
        if !function.layout.is_empty() {
            let private = function.parameter(index);
            let new = crate::lower::at_entry(function, |builder| builder.cast(Cast::AddressSpace, private, GENERIC));
            crate::lower::substitute(function, &[(old, new)]);
            if ty != GENERIC {
                make_derived_generic(function, new, ty)?;
            }
            function.compact();
        }
    }
    Ok(())
}

/// Follows a generic pointer that has taken the place of one of type `old`.
fn make_derived_generic(function: &mut Function, root: Value, old: Type) -> Result<(), Refusal> {
    let mut users = Table::filled(function.values.len(), Vec::new());
    for value in function.instructions() {
        function[value].operands.iter().for_each(|&operand| users[operand].push(value));
    }
    let blocks = function.defining_blocks();
    let (mut pending, mut mixed) = (vec![root], Vec::new());
    while let Some(pointer) = pending.pop() {
        let returning = function.layout.iter().find(|&&block| function[block].terminator.operand() == Some(pointer));
        let mut escape = returning.map(|&block| function[block].position);
        for user in std::mem::take(&mut users[pointer]) {
            let instruction = &mut function[user];
            match instruction.op {
                _ if pointer_sources(instruction).is_some() && !instruction.ty.is_vector() => {
                    if std::mem::replace(&mut instruction.ty, GENERIC) == old {
                        pending.push(user);
                        mixed.push(user);
                    }
                }
                Op::IntCompare(_) => mixed.push(user),
                // The cast now changes nothing, and `simplify` removes a select that does the same.
                Op::Cast(Cast::AddressSpace) if instruction.ty == GENERIC => {
                    instruction.op = Op::Select;
                    let always = function.constant(Type::BOOL, 1);
                    function[user].operands = [always, pointer, pointer].into_iter().collect();
                }
                Op::Store(_) if instruction.operands[0] != pointer => {}
                Op::Load(_) | Op::Atomic(_) | Op::CopyMemory { .. } | Op::SetMemory(_) => {}
                _ => escape = Some(instruction.position),
            }
        }
        if let Some(position) = escape {
            let reason = "a `byval` parameter is a private copy, so its address cannot be passed on in another space";
            return Err(Refusal::new(function, position, reason));
        }
    }
    for user in mixed {
        let home = blocks[user].expect("users stand in blocks");
        for index in 0..function[user].operands.len() {
            let (operand, position) = (function[user].operands[index], function[user].position);
            if function.ty(operand) != old {
                continue;
            }
            let is_phi = function[user].op.is_phi();
            let block = if is_phi { function[home].predecessors[index] } else { home };
            let cast = Builder { function, block, position }.push(Op::Cast(Cast::AddressSpace), GENERIC, &[operand]);
            function.values.operands_mut(user)[index] = cast;
            if !is_phi {
                let instructions = &mut function[home].instructions;
                let place = instructions.iter().position(|&other| other == user).expect("it stands in its block");
                instructions[place..].rotate_right(1);
            }
        }
    }
    Ok(())
}
