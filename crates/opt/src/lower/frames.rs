//! Gives each local and each private variable its offset, and replaces its address with that constant.
//!
//! The most aligned come first, so there is no padding to speak of. Every variable starts on a dword.
//! Private variables that are never in use together, such as those of successive inlined calls, share their bytes.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use xebec_ir::{AddressSpace, Function, Op, Position, Refusal, Value};

use super::pointer_bits::BIAS;
use crate::Optimizer;
use crate::analysis::lifetimes::{THROUGHOUT, lifetimes};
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

/// How many variables are compared with each other. Any further ones get bytes of their own.
const MAX_SHARING: usize = 512;

struct Variable {
    address: Value,
    size: u64,
    align: u32,
    lifetime: RangeInclusive<u32>,
}

fn place_local(unit: &mut Unit, optimizer: &Optimizer) -> Result<(), Refusal> {
    let (function, globals) = (&mut unit.function, &optimizer.module.globals);
    if function.kernel.is_none() || globals.values().all(|global| global.space != AddressSpace::Local) {
        return Ok(());
    }
    let used = super::used_globals(function).into_iter().filter(|&(_, id)| globals[id].space == AddressSpace::Local);
    let variables = used.map(|(address, id)| Variable {
        address,
        size: globals[id].size,
        align: globals[id].align,
        lifetime: THROUGHOUT,
    });
    let end = place(function, variables.collect(), unit.local_size);
    let limit = optimizer.settings.capabilities.local_memory;
    if end > limit.into() {
        let reason = format!("its local variables take {end} bytes; the device has {limit} bytes of local memory");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    unit.local_size = end as u32;
    Ok(())
}

fn place_private(unit: &mut Unit) -> Result<(), Refusal> {
    let function = &mut unit.function;
    let is_variable = |&value: &Value| matches!(function[value].op, Op::Alloca { .. });
    if function.kernel.is_none() || !function[function.entry()].instructions.iter().any(is_variable) {
        return Ok(());
    }
    function.remove_unreachable_blocks();
    let (entry, mut lifetimes, mut variables) = (function.entry(), lifetimes(function), Vec::new());
    function.blocks[entry].instructions.retain(|&address| {
        let Op::Alloca { size, align } = function.values[address].op else { return true };
        let lifetime = lifetimes.remove(&address).unwrap_or(0..=0);
        variables.push(Variable { address, size: size.into(), align, lifetime });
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

/// Places the variables from `start` on, and gives the end of them all.
fn place(function: &mut Function, mut variables: Vec<Variable>, start: u32) -> u64 {
    variables.sort_by_key(|variable| Reverse(variable.align));
    let round_up = |offset: u64, align: u32| offset.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
    let mut end = u64::from(start);
    let mut replacements = Vec::new();
    let mut placed: Vec<(RangeInclusive<u32>, u64)> = Vec::new();
    for variable in variables {
        let lifetime = variable.lifetime;
        let rivals =
            placed.iter().filter(|(other, _)| other.start() <= lifetime.end() && lifetime.start() <= other.end());
        let free =
            if placed.len() < MAX_SHARING { rivals.map(|rival| rival.1).fold(start.into(), u64::max) } else { end };
        let offset = round_up(free, variable.align.max(4));
        let own_end = round_up(offset.saturating_add(variable.size), 4);
        end = end.max(own_end);
        placed.push((lifetime, own_end));
        let pointer = function.constant(function.ty(variable.address), offset.wrapping_add(BIAS.into()));
        replacements.push((variable.address, pointer));
    }
    super::substitute(function, &replacements);
    end
}
