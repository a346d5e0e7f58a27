//! When each private variable may hold something that is read later, as a range of places in reverse postorder.
//!
//! That is from its first access to its last, widened over the backward edges around either. A variable whose address
//! is used for anything but offsets and accesses lasts throughout.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use xebec_ir::{Function, Op, Table, Value};

/// From the start of a function to its end.
pub const THROUGHOUT: RangeInclusive<u32> = 0..=u32::MAX;

/// The lifetime of each `Alloca` that has a use. The layout is a reverse postorder.
pub fn lifetimes(function: &Function) -> FxHashMap<Value, RangeInclusive<u32>> {
    let mut owners: Table<Value, Option<Value>> = Table::filled(function.values.len(), None);
    for value in function.instructions() {
        owners[value] = match function[value].op {
            Op::Alloca { .. } => Some(value),
            Op::Offset(_) => owners[function[value].operands[0]],
            _ => None,
        };
    }
    let mut lifetimes: FxHashMap<Value, RangeInclusive<u32>> = FxHashMap::default();
    let mut starts = Table::filled(function.blocks.len(), None);
    // Disjoint and in order. Execution can get from anywhere in one back to its start.
    let mut cycles: Vec<RangeInclusive<u32>> = Vec::new();
    let mut now = 0;
    for &block in &function.layout {
        starts[block] = Some(now);
        for &value in &function[block].instructions {
            let instruction = &function[value];
            let first_address = instruction.operands.len() - instruction.address().len();
            for (index, &operand) in instruction.operands.iter().enumerate() {
                let Some(owner) = owners[operand].filter(|_| owners[value].is_none()) else { continue };
                let lifetime = lifetimes.entry(owner).or_insert(now..=now);
                *lifetime =
                    if index < first_address { THROUGHOUT } else { *lifetime.start()..=now.max(*lifetime.end()) };
            }
            now += 1;
        }
        if let Some(mut start) = function.successors(block).into_iter().filter_map(|target| starts[target]).min() {
            while let Some(overlapped) = cycles.pop_if(|cycle| *cycle.end() >= start) {
                start = start.min(*overlapped.start());
            }
            cycles.push(start..=now);
        }
        now += 1;
    }
    let around = |place: u32| {
        let cycle = cycles.get(cycles.partition_point(|cycle| *cycle.end() < place));
        cycle.filter(|cycle| cycle.contains(&place)).cloned().unwrap_or(place..=place)
    };
    lifetimes.values_mut().for_each(|life| *life = *around(*life.start()).start()..=*around(*life.end()).end());
    lifetimes
}
