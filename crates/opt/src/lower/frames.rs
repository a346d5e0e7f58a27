//! Gives each local and each private variable its offset, and replaces its address with that constant.
//!
//! The most aligned come first, so there is no padding to speak of. Every variable starts on a dword.

use std::cmp::Reverse;

use xebec_ir::{AddressSpace, Function, Op, Position, Refusal, Value};

use super::pointer_bits::BIAS;
use crate::Optimizer;
use crate::pass::{Pass, Unit};

pub const LOCAL: Pass = Pass {
    name: "place-local-memory",
    summary: "Gives each local variable its offset in this kernel",
    run: place_local,
};

pub const PRIVATE: Pass = Pass {
    name: "place-private-memory",
    summary: "Gives each private variable that stays in memory its offset",
    run: |unit, _| place_private(unit),
};

struct Variable {
    address: Value,
    size: u64,
    align: u32,
}

fn place_local(unit: &mut Unit, optimizer: &Optimizer) -> Result<(), Refusal> {
    let (function, globals) = (&mut unit.function, &optimizer.module.globals);
    if function.kernel.is_none() || globals.values().all(|global| global.space != AddressSpace::Local) {
        return Ok(());
    }
    let used = super::used_globals(function).into_iter().filter(|&(_, id)| globals[id].space == AddressSpace::Local);
    let variables = used.map(|(address, id)| Variable { address, size: globals[id].size, align: globals[id].align });
    let (end, limit) =
        (place(function, variables.collect(), unit.local_size), optimizer.settings.capabilities.local_memory);
    if end > limit.into() {
        let reason = format!("its local variables take {end} bytes; the device has {limit} bytes of local memory");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    unit.local_size = end as u32;
    Ok(())
}

fn place_private(unit: &mut Unit) -> Result<(), Refusal> {
    let function = &mut unit.function;
    if function.kernel.is_none() {
        return Ok(());
    }
    let (entry, mut variables) = (function.entry(), Vec::new());
    function.blocks[entry].instructions.retain(|&address| {
        let Op::Alloca { size, align } = function.values[address].op else { return true };
        variables.push(Variable { address, size: size.into(), align });
        false
    });
    let end = place(function, variables, unit.private_size);
    if end >= BIAS.into() {
        let reason = format!("its private variables take {end} bytes, which no device has for a work-item");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    unit.private_size = end as u32;
    Ok(())
}

/// Places the variables from `start` on, and gives the end of the last.
fn place(function: &mut Function, mut variables: Vec<Variable>, start: u32) -> u64 {
    variables.sort_by_key(|variable| Reverse(variable.align));
    let round_up = |offset: u64, align: u32| offset.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
    let mut end = u64::from(start);
    let mut replacements = Vec::new();
    for variable in variables {
        let offset = round_up(end, variable.align.max(4));
        end = round_up(offset.saturating_add(variable.size), 4);
        let pointer = function.constant(function.ty(variable.address), offset.wrapping_add(BIAS.into()));
        replacements.push((variable.address, pointer));
    }
    super::substitute(function, &replacements);
    end
}
