//! Loops whose remaining iterations can be told from a counter, and their loads that walk through memory.
//!
//! All arithmetic here wraps at 32 bits, as that of lowered addresses does.

use xebec_ir::{
    Access, Binary, Block, Builder, Dominators, Function, Instruction, IntPredicate, Loop, Loops, Op, Surface, Table,
    Terminator, Type, Value,
};

use crate::analysis::alias::{Location, Spaces};
use crate::improve::hoist::only_entry;

/// The most operations between a counter and an address.
const MAX_DEPTH: u32 = 5;
/// The most loads of one loop that are looked at.
const MAX_LOADS: usize = 16;
/// The most writes in a loop that they are compared with.
const MAX_WRITES: usize = 16;

/// An innermost loop that is left only at its latch, where it goes on while `counter predicate bound`.
pub struct Counted<'a> {
    loops: &'a Loops,
    homes: &'a Table<Value, Option<Block>>,
    id: Loop,
    pub header: Block,
    pub latch: Block,
    /// Which of the header's two edges comes from outside.
    pub entry_edge: usize,
    /// A phi. The test takes it after its step.
    pub counter: Value,
    step: i16,
    predicate: IntPredicate,
    /// The latch's comparison, and which of its operands is the bound.
    bound: (Value, usize),
}

/// A load whose address grows by its size on each iteration, and whose bytes the loop does not change.
#[derive(Clone, Copy)]
pub struct Stream {
    pub load: Value,
    pub access: Access,
    pub bytes: u32,
    /// The invariant condition that the load runs under, and the value that it must have.
    pub guard: Option<(Value, bool)>,
}

/// What a sum adds to a phi, if it is a short constant.
fn stepped(function: &Function, next: Value) -> Option<(Value, i16)> {
    let (Op::Binary(Binary::Add), &[phi, step]) = (function[next].op, &function[next].operands[..]) else {
        return None;
    };
    let step = i16::try_from(function.constant_bits(step)? as i32).ok()?;
    (function[phi].op.is_phi() && function.ty(phi) == Type::I32 && function[phi].operands.contains(&next))
        .then_some((phi, step))
}

/// The comparison that a block branches on, and which of its operands is a counter's next value.
pub fn exit_test(function: &Function, block: Block) -> Option<(Value, usize)> {
    let Terminator::Branch { condition, .. } = function[block].terminator else { return None };
    let Op::IntCompare(_) = function[condition].op else { return None };
    Some((condition, function[condition].operands.iter().position(|&next| stepped(function, next).is_some())?))
}

impl<'a> Counted<'a> {
    pub fn new(
        function: &Function,
        loops: &'a Loops,
        homes: &'a Table<Value, Option<Block>>,
        id: Loop,
    ) -> Option<Self> {
        use IntPredicate::*;
        let (header, &[latch]) = (loops[id].header, &loops[id].latches[..]) else { return None };
        let (test, side) = exit_test(function, latch)?;
        let entry_edge = function.predecessor_index(only_entry(function, loops, id)?, header);
        let (Op::IntCompare(predicate), Terminator::Branch { if_true, if_false, .. }) =
            (function[test].op, &function[latch].terminator)
        else {
            return None;
        };
        let predicate = if side == 0 { predicate } else { predicate.swapped() };
        let predicate = if *if_true == header { predicate } else { predicate.inverse() };
        let (next, bound) = (function[test].operands[side], function[test].operands[1 - side]);
        let (counter, step) = stepped(function, next)?;
        let this =
            Self { loops, homes, id, header, latch, entry_edge, counter, step, predicate, bound: (test, 1 - side) };
        let stays = |&block: &Block| {
            loops.innermost(block) == Some(id)
                && (block == latch || function.successors(block).iter().all(|&next| loops.contains(id, next)))
        };
        let approaches =
            matches!((predicate, step), (Ne | Slt | Sle | Ult | Ule, 1..) | (Ne | Sgt | Sge | Ugt | Uge, ..=-1));
        let is_counted = approaches
            && homes[counter] == Some(header)
            && function[counter].operands[1 - entry_edge] == next
            && !this.holds(bound)
            && loops.contains(id, *if_true) != loops.contains(id, *if_false)
            && loops.blocks(id).iter().all(stays);
        is_counted.then_some(this)
    }

    /// Whether the value was defined in the loop when it was analysed.
    pub fn holds(&self, value: Value) -> bool {
        self.homes.get(value).is_some_and(|home| home.is_some_and(|home| self.loops.contains(self.id, home)))
    }

    /// Builds a test that implies so many more iterations after the one in which the counter has this value.
    pub fn has_more(&self, builder: &mut Builder, counter: Value, iterations: usize) -> Value {
        let is_far = self.is_far(builder, counter, iterations);
        if self.predicate == IntPredicate::Ne {
            return is_far;
        }
        let bound = self.bound(builder.function);
        let is_before = builder.compare(self.predicate, counter, bound);
        builder.binary(Binary::And, is_before, is_far)
    }

    /// The same for a counter that is known not to have passed its bound.
    pub fn is_far(&self, builder: &mut Builder, counter: Value, iterations: usize) -> Value {
        use IntPredicate::*;
        let bound = self.bound(builder.function);
        let (high, low) = if self.step > 0 { (bound, counter) } else { (counter, bound) };
        let distance = builder.binary(Binary::Sub, high, low);
        let predicate = if matches!(self.predicate, Sle | Ule | Sge | Uge) { Uge } else { Ugt };
        builder.compare_constant(predicate, distance, u64::from(self.step.unsigned_abs()) * iterations as u64)
    }

    /// It is read afresh, since it may be a load of an earlier loop that has been replaced.
    fn bound(&self, function: &Function) -> Value {
        function[self.bound.0].operands[self.bound.1]
    }

    pub fn body(&self, function: &Function) -> impl Iterator<Item = Value> {
        self.loops.blocks(self.id).iter().flat_map(|&block| function[block].instructions.iter().copied())
    }

    pub fn streams(&self, function: &Function, dominators: &Dominators) -> Vec<Stream> {
        let loads = self.body(function).filter(|&value| matches!(function[value].op, Op::Load(_))).take(MAX_LOADS);
        let mut streams: Vec<Stream> = loads.filter_map(|load| self.stream(function, dominators, load)).collect();
        if streams.is_empty() {
            return streams;
        }
        let writes = self.body(function).filter(|&value| !Spaces::written_by(function, value).is_empty());
        for (count, write) in writes.enumerate() {
            let store = Location::of(function, write);
            streams.retain(|stream| {
                Location::of(function, stream.load).is_some_and(|load| match store {
                    _ if count >= MAX_WRITES => false,
                    Some(store) => !store.may_share_object(&load),
                    None => !Spaces::written_by(function, write).intersects(load.spaces),
                })
            });
        }
        streams
    }

    fn stream(&self, function: &Function, dominators: &Dominators, load: Value) -> Option<Stream> {
        let Instruction { op: Op::Load(access), ty, ref operands, .. } = function[load] else { return None };
        let bytes = ty.bits() / 8 * ty.lanes() as u32;
        let can_widen = matches!(bytes, 1 | 2) || matches!(bytes, 4 | 8) && access.align() >= 4;
        let is_plain =
            matches!(access.surface, Surface::Buffer(_) | Surface::Local) && Location::of(function, load).is_some();
        if !can_widen || !is_plain || self.stride(function, operands[0], MAX_DEPTH)? != bytes {
            return None;
        }
        let block = self.homes[load]?;
        if dominators.dominates(block, self.latch) {
            return Some(Stream { load, access, bytes, guard: None });
        }
        let [above] = function[block].predecessors[..] else { return None };
        let Terminator::Branch { condition, if_true, .. } = function[above].terminator else { return None };
        let is_steady = dominators.dominates(above, self.latch) && self.stride(function, condition, MAX_DEPTH)? == 0;
        is_steady.then_some(Stream { load, access, bytes, guard: Some((condition, if_true == block)) })
    }

    /// What each iteration adds to a value that is computed from counters and invariants.
    fn stride(&self, function: &Function, value: Value, depth: u32) -> Option<u32> {
        if !self.holds(value) {
            return Some(0);
        }
        let Instruction { op, ty, ref operands, .. } = function[value];
        let of = |index: usize| self.stride(function, operands[index], depth.checked_sub(1)?);
        let constant = operands.last().and_then(|&last| function.constant_bits(last)).map(|bits| bits as u32);
        match (op, ty, constant) {
            (Op::Phi, ..) if self.homes[value] == Some(self.header) => {
                let (phi, step) = stepped(function, operands[1 - self.entry_edge])?;
                (phi == value).then_some(step as u32)
            }
            (Op::Binary(Binary::Add), Type::I32, _) => Some(of(0)?.wrapping_add(of(1)?)),
            (Op::Binary(Binary::Sub), Type::I32, _) => Some(of(0)?.wrapping_sub(of(1)?)),
            (Op::Binary(Binary::Mul), Type::I32, Some(factor)) => Some(of(0)?.wrapping_mul(factor)),
            (Op::Binary(Binary::Shl), Type::I32, Some(count)) => of(0)?.checked_shl(count),
            (Op::Binary(_) | Op::IntCompare(_) | Op::FloatCompare(_) | Op::Select, ..) => {
                (0..operands.len()).all(|index| of(index) == Some(0)).then_some(0)
            }
            _ => None,
        }
    }

    /// Computes a stream's address or guard again, from the header's phis. It goes no deeper than the analysis did.
    pub fn recompute(&self, builder: &mut Builder, value: Value) -> Value {
        let Instruction { op, ty, mut operands, .. } = builder.function[value].clone();
        if !self.holds(value) || op == Op::Phi {
            return value;
        }
        operands.iter_mut().for_each(|operand| *operand = self.recompute(builder, *operand));
        builder.push(op, ty, &operands)
    }
}
