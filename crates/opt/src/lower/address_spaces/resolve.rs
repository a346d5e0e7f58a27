//! Makes an access through a pointer of several spaces test the pointer's tag and branch.
//!
//! In a finished kernel, a pointer out of memory or an integer can only be global or from a space that is cast to
//! generic somewhere.

use smallvec::SmallVec;
use xebec_ir::{AddressSpace, Builder, Cast, Contents, Function, Instruction, IntPredicate, Op, Rewrite, Type, Value};

use super::GENERIC;
use super::infer::infer;
use super::trace::{Spaces, Trace};
use crate::lower::{bits, has, pointer_bits};

pub fn resolve(function: &mut Function, uses_stack: bool) {
    let is_generic_access = |function: &Function, instruction: &Instruction| {
        instruction.address().first().is_some_and(|&pointer| function.ty(pointer) == GENERIC)
    };
    if !has(function, Contents::GENERIC, |instruction| is_generic_access(function, instruction)) {
        return;
    }
    infer(function);
    let is_whole = function.kernel.is_some()
        && !has(function, Contents::CALL, |instruction| matches!(instruction.op, Op::Call(_)));
    let unknown = if is_whole {
        function.instructions().filter_map(|value| Spaces::of_cast(function, value)).fold(Spaces::GLOBAL, Spaces::union)
    } else {
        Spaces::all() - Spaces::UNKNOWN
    };
    let trace = Trace::new(function);
    function.rewrite_all(|builder, value| {
        if !is_generic_access(builder.function, &builder.function[value]) {
            return Rewrite::Keep;
        }
        let instruction = builder.function[value].clone();
        let spaces = trace.spaces(instruction.address()[0]);
        dispatch(builder, &instruction, if spaces.contains(Spaces::UNKNOWN) { unknown } else { spaces }, uses_stack)
    });
}

/// Repeats an access for each space, each copy under a test of the tag.
fn dispatch(builder: &mut Builder, access: &Instruction, spaces: Spaces, uses_stack: bool) -> Rewrite {
    let pointer = access.address()[0];
    let in_space = |builder: &mut Builder, space: AddressSpace| {
        let mut operands = access.operands.clone();
        operands[access.operands.len() - 1] = builder.cast(Cast::AddressSpace, pointer, Type::pointer(space));
        builder.push_with(access.op, access.ty, &operands, access.flags)
    };
    if let Some(space) = spaces.only() {
        return Rewrite::Replace(in_space(builder, space));
    }
    // On the stack, a pointer to private memory may have no tag, and is then a global one.
    let spaces = if uses_stack && spaces.contains(Spaces::PRIVATE) { spaces | Spaces::GLOBAL } else { spaces };
    let [_, high] = bits::halves(builder, pointer);
    let after = builder.function.add_block();
    let mut results: SmallVec<[Value; 3]> = SmallVec::new();
    let mut members = spaces.members().peekable();
    while let Some(space) = members.next() {
        let mut next = after;
        if let Some(tag) = pointer_bits::tag(space).filter(|_| members.peek().is_some()) {
            let here = builder.function.add_block();
            next = builder.function.add_block();
            let is_here = match uses_stack {
                true => builder.push(Op::InSpace(space), Type::BOOL, &[pointer]),
                false => builder.compare_constant(IntPredicate::Eq, high, tag.into()),
            };
            builder.branch(is_here, here, next);
            builder.block = here;
        }
        results.push(in_space(builder, space));
        builder.jump(after);
        builder.block = next;
    }
    if access.ty == Type::Void { Rewrite::Remove } else { Rewrite::Replace(builder.push(Op::Phi, access.ty, &results)) }
}
