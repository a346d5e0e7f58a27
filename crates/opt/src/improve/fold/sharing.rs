//! Value numbering: an instruction is replaced by an equal one that dominates it, which keeps the flags that both have.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHasher;
use xebec_ir::{Flags, Instruction, Op, Type, Value};

use super::Folder;
use crate::analysis::known_bits::KnownBits;

impl Folder<'_> {
    pub(super) fn share_or_append(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        flags: Flags,
        known: KnownBits,
    ) -> Value {
        let is_equal = |other: &Instruction| {
            discriminant(&other.op) == discriminant(&op)
                && other.operands.iter().eq(operands)
                && (other.op, other.ty) == (op, ty)
        };
        let slot = operands.iter().max().and_then(|&newest| {
            let users = self.facts.get(newest).map_or([None; 2], |facts| facts.users);
            let index = users.iter().position(|user| user.is_none_or(|user| is_equal(&self.function[user])))?;
            Some((newest, index, users[index]))
        });
        let hash = || {
            let mut hasher = FxHasher::default();
            (op, ty).hash(&mut hasher);
            operands.iter().for_each(|operand| operand.hash(&mut hasher));
            hasher.finish()
        };
        let earlier = match slot {
            Some((_, _, user)) => user,
            None => self.numbers.get(&hash()).copied().filter(|&other| is_equal(&self.function[other])),
        };
        let is_in_reach = |&earlier: &Value| match op {
            Op::Phi => self.block_of(earlier) == Some(self.block),
            _ => self.is_available(earlier),
        };
        if let Some(earlier) = earlier.filter(is_in_reach) {
            *self.function.values.flags_mut(earlier) &= flags;
            return earlier;
        }
        let value = self.append(op, ty, operands, flags, known);
        match slot {
            Some((newest, index, _)) => self.facts[newest].users[index] = Some(value),
            None => _ = self.numbers.insert(hash(), value),
        }
        value
    }
}
