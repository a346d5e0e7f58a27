//! Replaces a load from local memory with the constant that every store to its bytes writes.
//!
//! Local memory is undefined when a work-group starts. So a byte holds what some store of this kernel wrote, or it may
//! be taken to hold anything. If all stores that can reach it agree, it does not matter which ran last, in which
//! work-item, or whether any ran: no barrier and no order of the code need be looked at.
//!
//! Bytes are compared, not values, so types and widths may be mixed. Stores that no read can meet are then removed.

mod contents;
mod footprints;
mod places;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xebec_ir::{AddressSpace, Contents, Flags, Function, Module, Op, Rewrite, Surface, Type, Value};

use self::contents::{Byte, Bytes, bits_of, bytes_of, plain_element};
use self::footprints::{Accesses, Footprints};
use super::dead_code::remove_dead_code;
use super::simplify::simplify;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "propagate-local-constants",
    summary: "Replaces loads from local memory that only ever holds one constant, and removes the stores",
    run: |unit, optimizer| {
        propagate(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

/// Through how many loads and stores in a row a constant is followed.
const MAX_ROUNDS: usize = 4;

/// The bits of each element of a load, where they are constant.
type Elements = SmallVec<[Option<u64>; 4]>;

fn propagate(function: &mut Function, module: &Module) {
    if !function.may_have(Contents::LOCAL) {
        return;
    }
    if function.kernel.is_none() || !stores_a_constant(function) || !has_all_accesses(function, module) {
        return;
    }
    for round in 0..=MAX_ROUNDS {
        let Some(accesses) = Accesses::new(function, module) else { return };
        if round == MAX_ROUNDS || !replace_loads(function, &accesses) {
            return remove_unread_stores(function, &accesses);
        }
        simplify(function, module);
    }
}

/// Whether a load, store or fill is sure to be in local memory, and need not happen.
fn is_plain_and_local(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    let is_local = |pointer: Value| function.ty(pointer) == Type::pointer(AddressSpace::Local);
    !instruction.flags.contains(Flags::VOLATILE)
        && match instruction.op {
            Op::Load(access) | Op::Store(access) => {
                access.surface == Surface::Local || is_local(instruction.address()[0])
            }
            Op::SetMemory(_) => is_local(instruction.operands[0]),
            _ => false,
        }
}

fn has_constant(bytes: &[Byte]) -> bool {
    bytes.iter().any(|byte| matches!(byte, Byte::Constant(_)))
}

fn stores_a_constant(function: &Function) -> bool {
    function.instructions().any(|value| {
        let data = match function[value].op {
            Op::Store(_) => function[value].operands[0],
            Op::SetMemory(_) => function[value].operands[1],
            _ => return false,
        };
        is_plain_and_local(function, value) && has_constant(&bytes_of(function, data))
    })
}

/// Whether no other function runs in the same work-group. When a kernel is changed in place, its declaration stands
/// in the module, and other kernels may call that.
fn has_all_accesses(function: &Function, module: &Module) -> bool {
    let calls = |caller: &Function, is_wanted: &dyn Fn(Op) -> bool| {
        caller.instructions().any(|value| is_wanted(caller[value].op))
    };
    let mut stand_ins =
        module.functions.iter().filter(|(_, other)| other.layout.is_empty() && other.name == function.name);
    !calls(function, &|op| matches!(op, Op::Call(_)))
        && !stand_ins.any(|(id, _)| module.functions.values().any(|caller| calls(caller, &|op| op == Op::Call(id))))
}

/// The loads of which at least one element is a constant that was stored.
fn constant_loads(function: &Function, accesses: &Accesses) -> FxHashMap<Value, Elements> {
    let writes = Footprints::new(accesses.writes.iter().map(|(_, footprint, bytes)| (*footprint, bytes.clone())));
    let loads = accesses.reads.iter().filter(|&&(value, _)| is_plain_and_local(function, value));
    let constants = loads.filter_map(|&(load, footprint)| {
        let scalar = plain_element(function.ty(load))?;
        let bytes = writes.contents(footprint).filter(|bytes| has_constant(bytes))?;
        let elements: Elements = bytes.chunks(scalar.size() as usize).map(|bytes| bits_of(scalar, bytes)).collect();
        elements.iter().any(Option::is_some).then_some((load, elements))
    });
    constants.collect()
}

/// Replaces constant loads, and the constant elements that are taken from others. Says whether there were any.
#[inline(never)]
fn replace_loads(function: &mut Function, accesses: &Accesses) -> bool {
    let loads = constant_loads(function, accesses);
    let constant = |function: &Function, value: Value| -> Option<SmallVec<[u64; 4]>> {
        match (function[value].op, &function[value].operands[..]) {
            (Op::Load(_), _) => loads.get(&value)?.iter().copied().collect(),
            (Op::ExtractElement, &[vector, index]) => {
                let element = loads.get(&vector)?.get(usize::try_from(function.constant_bits(index)?).ok()?)?;
                Some([(*element)?].into_iter().collect())
            }
            _ => None,
        }
    };
    if loads.is_empty() || function.instructions().all(|value| constant(function, value).is_none()) {
        return false;
    }
    function.rewrite_all(|builder, value| {
        let Some(elements) = constant(builder.function, value) else { return Rewrite::Keep };
        let ty = builder.ty(value);
        if elements.iter().all(|&bits| bits == elements[0]) {
            return Rewrite::Replace(builder.constant(ty, elements[0]));
        }
        let elements: Vec<Value> = elements.iter().map(|&bits| builder.constant(ty.element(), bits)).collect();
        Rewrite::Replace(builder.push(Op::Build, ty, &elements))
    });
    true
}

fn remove_unread_stores(function: &mut Function, accesses: &Accesses) {
    let reads = Footprints::new(accesses.reads.iter().map(|&(_, footprint)| (footprint, Bytes::new())));
    let is_unread = |&(store, footprint, _): &(_, _, _)| {
        (is_plain_and_local(function, store) && !reads.may_meet(footprint)).then_some(store)
    };
    let unread: FxHashSet<Value> = accesses.writes.iter().filter_map(is_unread).collect();
    if !unread.is_empty() {
        function.blocks.values_mut().for_each(|block| block.instructions.retain(|value| !unread.contains(value)));
        remove_dead_code(function);
    }
}
