//! Gives each local and each private variable its offset, and replaces its address with that constant.
//!
//! The most aligned come first, so there is no padding to speak of. Every variable starts on a dword.
//! Private variables that are never in use together, such as those of successive inlined calls, share their bytes.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Function, Global, GlobalId, Op, Position, Refusal, Table, Value};

use super::pointer_bits::BIAS;
use crate::Capabilities;
use crate::analysis::lifetimes::{THROUGHOUT, lifetimes};
use crate::pass::{Pass, Unit};

pub const LOCAL: Pass = Pass {
    name: "place-local-memory",
    summary: "Gives each local variable its offset in this kernel",
    run: |unit, optimizer| {
        let globals = &optimizer.module.globals;
        if unit.function.kernel.is_some() && globals.values().any(|global| global.space == AddressSpace::Local) {
            let kernel = std::slice::from_mut(&mut unit.function);
            unit.local_size = place_local(kernel, globals, unit.local_size, optimizer.settings.capabilities)?;
        }
        Ok(())
    },
};

pub const PRIVATE: Pass = Pass {
    name: "place-private-memory",
    summary: "Gives each private variable that stays in memory its offset",
    run: |unit, _| place_private(unit),
};

/// How many variables are compared with each other. Any further ones get bytes of their own.
const MAX_SHARING: usize = 512;

struct Variable {
    size: u64,
    align: u32,
    lifetime: RangeInclusive<u32>,
}

/// The local variables that a function names, each once, with their addresses there.
pub fn local_variables(
    function: &Function,
    globals: &Table<GlobalId, Global>,
) -> impl Iterator<Item = (Value, GlobalId)> {
    super::used_globals(function).into_iter().filter(|&(_, id)| globals[id].space == AddressSpace::Local)
}

/// Places from `start` on the variables of a kernel, which is the first function, and of its callees. Gives their end.
pub fn place_local(
    functions: &mut [Function],
    globals: &Table<GlobalId, Global>,
    start: u32,
    capabilities: Capabilities,
) -> Result<u32, Refusal> {
    let used: Vec<Vec<_>> = functions.iter().map(|function| local_variables(function, globals).collect()).collect();
    let (mut variables, mut indices) = (Vec::new(), FxHashMap::default());
    for &(_, id) in used.iter().flatten() {
        indices.entry(id).or_insert_with(|| {
            variables.push(Variable { size: globals[id].size, align: globals[id].align, lifetime: THROUGHOUT });
            variables.len() - 1
        });
    }
    let ((offsets, end), limit) = (place(&variables, start), capabilities.local_memory);
    if end > limit.into() {
        let reason = format!("its local variables take {end} bytes; the device has {limit} bytes of local memory");
        return Err(Refusal::new(&functions[0], Position::default(), reason));
    }
    for (function, used) in functions.iter_mut().zip(used) {
        replace_addresses(function, used.into_iter().map(|(address, id)| (address, offsets[indices[&id]])));
    }
    Ok(end as u32)
}

fn place_private(unit: &mut Unit) -> Result<(), Refusal> {
    let function = &mut unit.function;
    let is_variable = |&value: &Value| matches!(function[value].op, Op::Alloca { .. });
    if function.kernel.is_none() || !function[function.entry()].instructions.iter().any(is_variable) {
        return Ok(());
    }
    function.remove_unreachable_blocks();
    let (entry, mut lifetimes) = (function.entry(), lifetimes(function));
    let (mut addresses, mut variables) = (Vec::new(), Vec::new());
    function.blocks[entry].instructions.retain(|&address| {
        let Op::Alloca { size, align } = function.values[address].op else { return true };
        let lifetime = lifetimes.remove(&address).unwrap_or(0..=0);
        addresses.push(address);
        variables.push(Variable { size: size.into(), align, lifetime });
        false
    });
    let (offsets, end) = place(&variables, unit.private_size);
    if end >= BIAS.into() {
        let reason = format!("its private variables take {end} bytes, which no device has for a work-item");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    replace_addresses(function, addresses.into_iter().zip(offsets));
    unit.private_size = end as u32;
    Ok(())
}

/// Places the variables from `start` on, and gives the offset of each and the end of them all.
fn place(variables: &[Variable], start: u32) -> (Vec<u64>, u64) {
    let mut order: Vec<_> = variables.iter().enumerate().collect();
    order.sort_by_key(|(_, variable)| Reverse(variable.align));
    let round_up = |offset: u64, align: u32| offset.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
    let mut end = u64::from(start);
    let mut offsets = vec![0; variables.len()];
    let mut placed: Vec<(RangeInclusive<u32>, u64)> = Vec::new();
    for (index, variable) in order {
        let lifetime = variable.lifetime.clone();
        let rivals =
            placed.iter().filter(|(other, _)| other.start() <= lifetime.end() && lifetime.start() <= other.end());
        let free =
            if placed.len() < MAX_SHARING { rivals.map(|rival| rival.1).fold(start.into(), u64::max) } else { end };
        let offset = round_up(free, variable.align.max(4));
        let own_end = round_up(offset.saturating_add(variable.size), 4);
        end = end.max(own_end);
        placed.push((lifetime, own_end));
        offsets[index] = offset;
    }
    (offsets, end)
}

fn replace_addresses(function: &mut Function, offsets: impl Iterator<Item = (Value, u64)>) {
    let constant = |(address, offset)| (address, function.constant(function.ty(address), offset + u64::from(BIAS)));
    let replacements: Vec<_> = offsets.map(constant).collect();
    super::substitute(function, &replacements);
}
