//! Refuses text that is lowered already, but not as lowering leaves it. Such text was edited or damaged, and the passes
//! take a lowered operation to be finished.

use xebec_ir::{
    AddressSpace, AtomicOp, Calling, Contents, Function, FunctionId, Instruction, Module, Op, Position, Refusal,
    Surface, Type, Value,
};

use super::calls::callees;
use super::calls::summaries::Summaries;
use super::check::is_allowed;

/// Checks each lowered operation, before any pass has made one, and after the kernels that are called were copied.
pub fn check_operations(module: &Module) -> Result<(), Refusal> {
    module
        .functions
        .values()
        .try_for_each(|function| refuse_first(function, |instruction| misuse(module, function, instruction)))
}

/// Checks a function of a group that keeps its private memory on the stack, before its addresses are lowered.
pub fn check_beside_stack(function: &Function) -> Result<(), Refusal> {
    refuse_first(function, |instruction| {
        let reason = "an offset into private memory cannot be used where private memory is on the stack";
        (surface(instruction.op) == Some(Surface::Private)).then(|| reason.into())
    })
}

/// A subroutine is passed the answers to its queries, and a signature that is lowered has no room for more.
pub fn check_queries(module: &Module, summaries: &Summaries) -> Result<(), Refusal> {
    for (id, function) in module.functions.iter().filter(|(_, function)| function.attributes.convention.is_some()) {
        if let Some(query) = summaries.passed_queries(module, id).first() {
            let reason =
                format!("a subroutine whose signature is lowered cannot ask for {query:?}, nor can its callees");
            return Err(Refusal::new(function, Position::default(), reason));
        }
    }
    Ok(())
}

fn refuse_first(function: &Function, reason: impl Fn(&Instruction) -> Option<String>) -> Result<(), Refusal> {
    if !function.may_have(Contents::LOWERED) {
        return Ok(());
    }
    let refusal = |value: Value| Some(Refusal::new(function, function[value].position, reason(&function[value])?));
    function.instructions().find_map(refusal).map_or(Ok(()), Err)
}

fn surface(op: Op) -> Option<Surface> {
    match op {
        Op::Load(access) | Op::Store(access) | Op::LoadRows(access) | Op::StoreRows(access) => Some(access.surface),
        Op::Atomic(atomic) => Some(atomic.surface),
        _ => None,
    }
}

#[cold]
fn misuse(module: &Module, function: &Function, instruction: &Instruction) -> Option<String> {
    let op = instruction.op;
    let names_parameter = matches!(op, Op::Argument { .. } | Op::BufferOffset(_) | Op::Pixel(..) | Op::Property(..))
        || matches!(surface(op), Some(Surface::Buffer(_)));
    let moved = || function.accessed_type(instruction);
    let is_prototype = |callee: FunctionId| module.functions[callee].attributes.calling == Calling::Prototype;
    Some(match op {
        _ if names_parameter && function.kernel.is_none() => {
            "only a kernel that nothing calls can name a parameter by its number".into()
        }
        _ if surface(op) == Some(Surface::Pointer) => return None,
        Op::Load(access) | Op::Store(access) if !is_allowed(function, instruction) => {
            format!("a lowered access to this memory cannot move {} at an alignment of {}", moved(), access.align())
        }
        Op::Atomic(atomic) if atomic.surface == Surface::Private => {
            "a lowered atomic operation cannot be in private memory".into()
        }
        Op::Atomic(atomic)
            if atomic.surface == Surface::Local
                && (atomic.op == AtomicOp::FAdd || !matches!(moved(), Type::I32 | Type::F32)) =>
        {
            format!("local memory has no such lowered atomic operation on {}", moved())
        }
        Op::Argument { .. } if !matches!(instruction.ty.bits(), 8 | 16 | 32 | 64) => {
            format!("an argument cannot be read as {}", instruction.ty)
        }
        Op::Argument { parameter, offset: 1.. }
            if function.parameters[usize::from(parameter)].ty == Type::pointer(AddressSpace::Local) =>
        {
            "a local pointer's argument is the `i32` at offset 0".into()
        }
        Op::FirstLane if !callees(function).any(is_prototype) => {
            "`first_lane` is only for a function that calls through a pointer".into()
        }
        _ => return None,
    })
}
