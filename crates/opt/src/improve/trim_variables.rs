//! Leaves in private memory only the bytes that must be there.
//!
//! The part of a variable that its variable indices can reach, by their known bits, becomes a variable of its own, and
//! the rest can then be promoted. A variable that nothing reads loses its stores.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xebec_ir::{Cast, Flags, Function, Op, Rewrite, Table, Value};

use super::dead_code::remove_dead_code;
use crate::analysis::known_bits;
use crate::lower::has_variables;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "trim-private",
    summary: "Cuts private variables down to the part that variable indices reach, and drops those that nothing reads",
    run: |unit, _| {
        trim_variables(&mut unit.function);
        Ok(())
    },
};

/// An offset beyond this may have wrapped around.
const MAX_OFFSET: i128 = 1 << 48;

/// An address in a variable.
#[derive(Clone, Copy)]
struct Place {
    variable: Value,
    /// The least and the greatest offset.
    bounds: (i64, i64),
}

/// The uses of a variable that is only loaded from and stored to.
#[derive(Default)]
struct Uses {
    is_read: bool,
    /// The bytes of each access at a constant offset.
    fixed: Vec<Range<i64>>,
    /// All that the other accesses can reach.
    indexed: Option<Range<i64>>,
}

enum Fate {
    Unread,
    /// These bytes become a variable of their own.
    Split(Range<i64>),
}

fn trim_variables(function: &mut Function) {
    if !has_variables(function) {
        return;
    }
    function.remove_unreachable_blocks();
    let (places, uses) = survey(function);
    let fates: FxHashMap<Value, Fate> =
        uses.into_iter().filter_map(|(variable, uses)| Some((variable, fate(function[variable].op, &uses)?))).collect();
    if fates.is_empty() {
        return;
    }
    // Each address in a variable that is split, as an address in the new one.
    let mut twins: FxHashMap<Value, Value> = FxHashMap::default();
    function.rewrite_all(|builder, value| {
        let instruction = builder.function[value].clone();
        let pointer = instruction.address().first().copied().unwrap_or(value);
        let Some(place) = places.get(pointer).copied().flatten() else { return Rewrite::Keep };
        match (fates.get(&place.variable), instruction.op) {
            (Some(Fate::Unread), Op::Store(_)) => return Rewrite::Remove,
            (None | Some(Fate::Unread), _) => {}
            (Some(Fate::Split(part)), Op::Alloca { align, .. }) => {
                let variable =
                    builder.push(Op::Alloca { size: (part.end - part.start) as u32, align }, instruction.ty, &[]);
                twins.insert(value, builder.offset_bytes(variable, -part.start as u64));
            }
            (Some(Fate::Split(part)), Op::Load(_) | Op::Store(_)) => {
                if place.bounds.0 != place.bounds.1 || part.contains(&place.bounds.0) {
                    builder.function[value].operands[instruction.operands.len() - 1] = twins[&pointer];
                }
            }
            (Some(Fate::Split(_)), op) => {
                let mut operands = instruction.operands;
                operands[0] = twins[&operands[0]];
                twins.insert(value, builder.push(op, instruction.ty, &operands));
            }
        }
        Rewrite::Keep
    });
    remove_dead_code(function);
}

fn survey(function: &Function) -> (Table<Value, Option<Place>>, FxHashMap<Value, Uses>) {
    let known = known_bits(function);
    let mut places: Table<Value, Option<Place>> = Table::filled(function.values.len(), None);
    let mut uses: FxHashMap<Value, Uses> = FxHashMap::default();
    for value in function.instructions().filter(|&value| !function.ty(value).is_vector()) {
        let operands = &function[value].operands;
        places[value] = match function[value].op {
            Op::Alloca { .. } => {
                uses.insert(value, Uses::default());
                Some(Place { variable: value, bounds: (0, 0) })
            }
            Op::Offset(stride) => places[operands[0]].map(|Place { variable, bounds }| {
                let (least, most) = known[operands[1]].range(function.ty(operands[1]).bits(), true);
                let [least, most] = [(bounds.0, least), (bounds.1, most)]
                    .map(|(offset, index)| index.saturating_mul(stride.into()).saturating_add(offset.into()));
                let (least, most) =
                    if -MAX_OFFSET < least && most < MAX_OFFSET { (least, most) } else { (-MAX_OFFSET, MAX_OFFSET) };
                Place { variable, bounds: (least as i64, most as i64) }
            }),
            Op::Cast(Cast::AddressSpace) => places[operands[0]],
            _ => None,
        };
    }
    for value in function.instructions().filter(|&value| places[value].is_none()) {
        let instruction = &function[value];
        for (side, &operand) in instruction.operands.iter().enumerate() {
            let Some(Place { variable, bounds: (least, most) }) = places[operand] else { continue };
            let accessed = match (instruction.op, side) {
                _ if instruction.flags.contains(Flags::VOLATILE) => None,
                (Op::Load(_), _) => Some(instruction.ty),
                (Op::Store(_), 1) => Some(function.ty(instruction.operands[0])),
                _ => None,
            };
            let size = accessed.and_then(|ty| Some(i64::from(ty.scalar()?.size()) * ty.lanes() as i64));
            let (Some(size), Some(found)) = (size, uses.get_mut(&variable)) else {
                uses.remove(&variable);
                continue;
            };
            found.is_read |= side == 0;
            let reach = least..most + size;
            match &mut found.indexed {
                _ if least == most => found.fixed.push(reach),
                Some(all) => *all = all.start.min(reach.start)..all.end.max(reach.end),
                None => found.indexed = Some(reach),
            }
        }
    }
    let leaving = function.layout.iter().filter_map(|&block| function[block].terminator.operand());
    leaving.filter_map(|value| places[value]).for_each(|place| _ = uses.remove(&place.variable));
    (places, uses)
}

fn fate(variable: Op, uses: &Uses) -> Option<Fate> {
    let Op::Alloca { size, align } = variable else { return None };
    if !uses.is_read {
        return Some(Fate::Unread);
    }
    // The part starts as the whole is aligned, so that every access keeps its alignment.
    let (size, align, reach) = (i64::from(size), i64::from(align.max(4)), uses.indexed.clone()?);
    let part = reach.start.max(0) / align * align..((reach.end + 3) / 4 * 4).min(size);
    let is_cut = |bytes: &Range<i64>| [part.start, part.end].iter().any(|&edge| bytes.start < edge && edge < bytes.end);
    (!part.is_empty() && part != (0..size) && !uses.fixed.iter().any(is_cut)).then_some(Fate::Split(part))
}
