//! Sub-group and work-group functions, in code that the whole group runs together.

use fastrand::Rng;
use xebec_ir::{Binary, Collective, Op, Query, Scalar, Scan, Team, Type, Value};

use super::{Generator, Variable};
use crate::case::Given;
use crate::choices::Choose;
use crate::kinds::Kind;

/// A group of a multiple of this size has only full sub-groups.
const MAX_WIDTH: u32 = 32;
const MIN_WIDTH: u64 = 8;

impl Generator<'_> {
    /// In a group of more dimensions, the driver decides who shares a sub-group.
    pub(super) fn has_sub_groups(&self) -> bool {
        self.features.collectives > 0 && self.launch.dimensions == 1
    }

    pub(super) fn sub_group_query(&mut self, rng: &mut Rng) -> Value {
        use Query::*;
        self.note(Kind::SubGroup, true);
        self.query(rng.pick(&[SubGroupLocalId, SubGroupId, SubGroupSize, SubGroupCount, MaxSubGroupSize]))
    }

    pub(super) fn collective(&mut self, rng: &mut Rng) {
        let team = if self.has_sub_groups() && !rng.one_in(4) { Team::SubGroup } else { Team::WorkGroup };
        self.note(if team == Team::SubGroup { Kind::SubGroup } else { Kind::WorkGroup }, true);
        let ty = Some(self.any_type(rng).element()).filter(|ty| matches!(ty.bits(), 8 | 16 | 32 | 64));
        let ty = ty.unwrap_or(Type::I32);
        let result = match team {
            _ if rng.bool() => self.combination(rng, team, ty),
            Team::SubGroup => self.shuffle(rng, ty),
            Team::WorkGroup => {
                let (x, any, size) =
                    (self.expression(rng, ty, false), self.expression(rng, Type::I32, true), self.group_size());
                let id = self.build().binary_constant(Binary::URem, any, size.into());
                self.build().push(Op::Collective(Collective::Broadcast), ty, &[x, id])
            }
        };
        if rng.bool() {
            return self.observe(result);
        }
        let ty = self.unit.function.ty(result);
        self.write(Variable { ty, uniform: false, index: rng.u32(..3) }, result);
    }

    fn combination(&mut self, rng: &mut Rng, team: Team, ty: Type) -> Value {
        use Binary::*;
        let (scan, uniform) = (rng.pick(&[Scan::Reduce, Scan::Inclusive, Scan::Exclusive]), rng.one_in(6));
        let (op, x) = if ty.is_float() {
            (rng.pick(&[FAdd, FMin, FMax]), self.small_float(rng, ty, uniform))
        } else {
            (rng.pick(&[Add, Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax]), self.expression(rng, ty, uniform))
        };
        self.build().push(Op::Collective(Collective::Combine(team, scan, op)), ty, &[x])
    }

    fn shuffle(&mut self, rng: &mut Rng, ty: Type) -> Value {
        let [x, y, any] = [(ty, rng.one_in(6)), (ty, false), (Type::I32, rng.bool())]
            .map(|(ty, uniform)| self.expression(rng, ty, uniform));
        let near = self.build().binary_constant(Binary::And, any, MIN_WIDTH - 1);
        let (collective, ty, operands) =
            match rng.u32(..if self.group_size().is_multiple_of(MAX_WIDTH) { 5 } else { 1 }) {
                1 => (Collective::ShuffleXor, ty, vec![x, near]),
                2 => (Collective::ShuffleUp, ty, vec![x, y, near]),
                3 => (Collective::ShuffleDown, ty, vec![x, y, near]),
                4 if self.is_kernel() => {
                    let ty = rng.pick(&[Type::I32, Type::I16, Type::I64, Type::Vector(Scalar::Int(32), 4)]);
                    (Collective::BlockRead, ty, vec![self.given(Given::Input)])
                }
                _ => {
                    let size = self.query(Query::SubGroupSize);
                    (Collective::Shuffle, ty, vec![x, self.build().binary(Binary::URem, any, size)])
                }
            };
        self.build().push(Op::Collective(collective), ty, &operands)
    }
}
