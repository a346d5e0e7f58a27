//! When each private variable may hold something that is read later, as a range of places in reverse postorder.
//!
//! That is from its first access to its last, widened over the backward edges around either. A variable whose address
//! is used for anything but offsets and accesses lasts throughout. One that is *fresh*, because a block overwrites all of
//! it on the way to every other access, carries nothing round the loops that hold that block.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Dominators, Function, Instruction, Op, Table, Value};

use super::alias::fills_its_size;

/// From the start of a function to its end.
pub const THROUGHOUT: RangeInclusive<u32> = 0..=u32::MAX;

/// The most backward edges that are followed for a fresh variable.
const MAX_EDGES: usize = 256;

/// An address in a variable, with its offset if that is constant.
type Place = (Value, Option<u64>);

/// A variable that may be fresh.
struct Fresh {
    /// That of its first access.
    block: Block,
    /// The bytes that this has not yet written, a bit each.
    unwritten: u128,
}

impl Fresh {
    fn new(variable: Op, block: Block) -> Option<Self> {
        let Op::Alloca { size: size @ 1..=u128::BITS, .. } = variable else { return None };
        Some(Self { block, unwritten: u128::MAX >> (u128::BITS - size) })
    }

    /// Whether it may still be, after an access in `block` that writes these bytes and reads none.
    fn survives(&mut self, dominators: &Dominators, block: Block, written: Option<u128>) -> bool {
        let is_complete = self.unwritten == 0;
        self.unwritten &= !written.unwrap_or(0);
        if is_complete { dominators.dominates(self.block, block) } else { block == self.block && written.is_some() }
    }
}

/// The bytes that a store at a constant offset writes, a bit each.
fn written_bytes(function: &Function, instruction: &Instruction, offset: Option<u64>) -> Option<u128> {
    let ty = matches!(instruction.op, Op::Store(_)).then(|| function.ty(instruction.operands[0]))?;
    let size = Some(ty).filter(|&ty| fills_its_size(ty))?.bits() / 8 * ty.lanes() as u32;
    (1_u128.checked_shl(size)? - 1).checked_shl(offset?.try_into().ok()?)
}

/// The lifetime of each `Alloca` that has a use. The layout is a reverse postorder.
#[inline(never)]
pub fn lifetimes(function: &Function) -> FxHashMap<Value, RangeInclusive<u32>> {
    let mut places: Table<Value, Option<Place>> = Table::filled(function.values.len(), None);
    for value in function.instructions() {
        let operands = &function[value].operands;
        places[value] = match function[value].op {
            Op::Alloca { .. } => Some((value, Some(0))),
            Op::Offset(stride) => places[operands[0]].map(|(owner, offset)| {
                let sign = 1 << (function.ty(operands[1]).bits() - 1);
                let index = function.constant_bits(operands[1]).filter(|&index| index < sign);
                (owner, offset.zip(index).and_then(|(offset, index)| index.checked_mul(stride)?.checked_add(offset)))
            }),
            _ => None,
        };
    }
    let (dominators, _) = function.control_flow();
    let mut lifetimes: FxHashMap<Value, RangeInclusive<u32>> = FxHashMap::default();
    let mut fresh: FxHashMap<Value, Option<Fresh>> = FxHashMap::default();
    let mut starts = Table::filled(function.blocks.len(), None);
    // Where each backward edge goes to, and where it comes from.
    let mut edges: Vec<(u32, u32)> = Vec::new();
    let mut now = 0;
    for &block in &function.layout {
        starts[block] = Some(now);
        for &value in &function[block].instructions {
            let instruction = &function[value];
            let first_address = instruction.operands.len() - instruction.address().len();
            for (index, &operand) in instruction.operands.iter().enumerate() {
                let Some((owner, offset)) = places[operand].filter(|_| places[value].is_none()) else { continue };
                let lifetime = lifetimes.entry(owner).or_insert(now..=now);
                *lifetime =
                    if index < first_address { THROUGHOUT } else { *lifetime.start()..=now.max(*lifetime.end()) };
                let written = written_bytes(function, instruction, offset);
                let entry = fresh.entry(owner).or_insert_with(|| Fresh::new(function[owner].op, block));
                entry.take_if(|fresh| !fresh.survives(&dominators, block, written));
            }
            now += 1;
        }
        edges.extend(function.successors(block).into_iter().filter_map(|target| Some((starts[target]?, now))));
        now += 1;
    }
    edges.sort_unstable();
    // Disjoint and in order. Execution can get from anywhere in one back to its start.
    let mut cycles: Vec<RangeInclusive<u32>> = Vec::new();
    for &(to, from) in &edges {
        let overlapped = cycles.pop_if(|cycle| *cycle.end() >= to);
        cycles.push(overlapped.map_or(to..=from, |cycle| *cycle.start()..=from.max(*cycle.end())));
    }
    let around = |place: u32| {
        let cycle = cycles.get(cycles.partition_point(|cycle| *cycle.end() < place));
        cycle.filter(|cycle| cycle.contains(&place)).cloned().unwrap_or(place..=place)
    };
    for (owner, life) in &mut lifetimes {
        let (start, end) = (*life.start(), *life.end());
        let later = &edges[edges.partition_point(|edge| edge.0 <= start)..];
        *life = match fresh[owner] {
            Some(_) if later.len() <= MAX_EDGES => {
                start..=later.iter().fold(end, |end, &(to, from)| if to <= end { end.max(from) } else { end })
            }
            _ => *around(start).start()..=*around(end).end(),
        };
    }
    lifetimes
}
