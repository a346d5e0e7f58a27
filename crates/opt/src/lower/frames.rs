//! Gives each local and each private variable its offset, and replaces its address with that constant.
//!
//! The most aligned come first, so there is no padding to speak of. Every variable starts on a dword.
//! Private variables that are never in use together, such as those of successive inlined calls, share their bytes.
//! A function's lie above those of its callees, or else in its own frame on the [stack](super::stack).

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Function, Global, GlobalId, Op, Position, Refusal, Table, Value};

use super::calls::is_compiled;
use super::pointer_bits::BIAS;
use super::stack::{FRAME_ALIGN, flatten};
use crate::analysis::lifetimes::{THROUGHOUT, lifetimes};
use crate::pass::{Pass, Unit};
use crate::{Capabilities, Optimizer};

pub const LOCAL: Pass = Pass {
    name: "place-local-memory",
    summary: "Gives each local variable its offset in this kernel",
    run: |unit, optimizer| {
        let globals = &optimizer.module.globals;
        if is_compiled(&unit.function) && globals.values().any(|global| global.space == AddressSpace::Local) {
            let function = std::slice::from_mut(&mut unit.function);
            unit.locals.reserve(unit.local_size);
            unit.local_size = place_local(function, globals, &mut unit.locals, optimizer.settings.capabilities)?;
        }
        Ok(())
    },
};

pub const PRIVATE: Pass = Pass {
    name: "place-private-memory",
    summary: "Gives each private variable that stays in memory its offset",
    run: |unit, optimizer| if unit.uses_stack { Ok(()) } else { place_private(unit, optimizer) },
};

/// It comes earlier than the other, so that the passes for global memory serve the stack too.
pub const STACK: Pass = Pass {
    name: "place-on-stack",
    summary: "Gives each private variable its place in the stack frame, where the group has a stack",
    run: |unit, optimizer| if unit.uses_stack { place_private(unit, optimizer) } else { Ok(()) },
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

/// Where local variables lie, for all functions of a group.
#[derive(Clone, Debug, Default)]
pub struct LocalLayout {
    offsets: FxHashMap<GlobalId, u64>,
    end: u64,
}

impl LocalLayout {
    /// Keeps further variables out of so many bytes at the start.
    pub fn reserve(&mut self, bytes: u32) {
        self.end = self.end.max(bytes.into());
    }

    /// Places those that have no offset yet.
    pub fn add(&mut self, mut ids: Vec<GlobalId>, globals: &Table<GlobalId, Global>) {
        ids.retain(|&id| !self.offsets.contains_key(&id) && self.offsets.insert(id, 0).is_none());
        let variable =
            |&id: &GlobalId| Variable { size: globals[id].size, align: globals[id].align, lifetime: THROUGHOUT };
        let (offsets, end) = place(&ids.iter().map(variable).collect::<Vec<_>>(), self.end);
        self.offsets.extend(ids.into_iter().zip(offsets));
        self.end = end;
    }

    pub fn offset(&self, id: GlobalId) -> Option<u64> {
        self.offsets.get(&id).copied()
    }

    /// The same layout, for a function that needs only these of it.
    pub fn only(&self, ids: &[GlobalId]) -> Self {
        Self { offsets: ids.iter().filter_map(|&id| Some((id, self.offset(id)?))).collect(), end: self.end }
    }

    /// The bytes taken. More than the device has are refused in the name of `owner`.
    pub fn size(&self, owner: &Function, capabilities: Capabilities) -> Result<u32, Refusal> {
        let (end, limit) = (self.end, capabilities.local_memory);
        if end > limit.into() {
            let reason = format!("its local variables take {end} bytes; the device has {limit} bytes of local memory");
            return Err(Refusal::new(owner, Position::default(), reason));
        }
        Ok(end as u32)
    }
}

/// Adds to `layout` the variables of some functions, of which the first calls the others. Gives their end.
pub fn place_local(
    functions: &mut [Function],
    globals: &Table<GlobalId, Global>,
    layout: &mut LocalLayout,
    capabilities: Capabilities,
) -> Result<u32, Refusal> {
    let used: Vec<Vec<_>> = functions.iter().map(|function| local_variables(function, globals).collect()).collect();
    layout.add(used.iter().flatten().map(|&(_, id)| id).collect(), globals);
    let size = layout.size(&functions[0], capabilities)?;
    for (function, used) in functions.iter_mut().zip(used) {
        replace_addresses(function, used.into_iter().map(|(address, id)| (address, layout.offsets[&id])));
    }
    Ok(size)
}

fn place_private(unit: &mut Unit, optimizer: &Optimizer) -> Result<(), Refusal> {
    let function = &mut unit.function;
    if !is_compiled(function) || !unit.uses_stack && !super::has_variables(function) {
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
    let (offsets, mut end) = place(&variables, if unit.uses_stack { 0 } else { unit.private_size.into() });
    let placed: Vec<(Value, u64)> = addresses.into_iter().zip(offsets).collect();
    if unit.uses_stack {
        let start = unit.private_size.next_multiple_of(FRAME_ALIGN);
        let align = variables.iter().map(|variable| variable.align).fold(FRAME_ALIGN, u32::max);
        end = end.saturating_add(u64::from(start) + u64::from(align - FRAME_ALIGN));
        flatten(function, &placed, start, align, optimizer);
    } else {
        replace_addresses(function, placed.into_iter());
    }
    if end >= BIAS.into() {
        let reason = format!("its private variables take {end} bytes, which no device has for a work-item");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    unit.private_size = end as u32;
    Ok(())
}

/// Places the variables from `start` on, and gives the offset of each and the end of them all.
fn place(variables: &[Variable], start: u64) -> (Vec<u64>, u64) {
    let mut order: Vec<_> = variables.iter().enumerate().collect();
    order.sort_by_key(|(_, variable)| Reverse(variable.align));
    let round_up = |offset: u64, align: u32| offset.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
    let mut end = start;
    let mut offsets = vec![0; variables.len()];
    let mut placed: Vec<(RangeInclusive<u32>, u64)> = Vec::new();
    for (index, variable) in order {
        let lifetime = variable.lifetime.clone();
        let rivals =
            placed.iter().filter(|(other, _)| other.start() <= lifetime.end() && lifetime.start() <= other.end());
        let free = if placed.len() < MAX_SHARING { rivals.map(|rival| rival.1).fold(start, u64::max) } else { end };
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
