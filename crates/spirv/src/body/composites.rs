//! Making vectors, structs and arrays, and taking them apart.

use smallvec::SmallVec;
use xebec_ir::{Op, Type, Value};

use super::{Body, Definition};
use crate::error::{Result, bail, ensure};
use crate::types::{member, member_count};
use crate::words::{exactly, leading};

/// In a shuffle, an element that may have any value.
const UNDEFINED_LANE: u32 = u32::MAX;

impl Body<'_, '_> {
    pub(super) fn construct(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        let mut members = Vec::new();
        for id in operands.iter().copied().chain(self.declarations.continuation(self.site.instruction)) {
            let (wanted, _) = member(ty, members.len() as u64, &self.program.module.aggregates)?;
            let part = self.operand(id)?;
            if ty.is_vector() && part.ty.is_vector() && part.ty.element() == wanted {
                members.extend((0..part.ty.lanes()).map(|lane| self.builder().extract(part.value, lane)));
            } else {
                members.push(self.typed(id, wanted)?);
            }
        }
        let count = member_count(ty, &self.program.module.aggregates)?;
        ensure!(members.len() as u64 == count, "the result has {count} members, not {}", members.len());
        Ok(self.builder().push(Op::Build, ty, &members))
    }

    pub(super) fn extract(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let ([whole], path) = leading(operands)?;
        let whole = self.operand(whole)?.value;
        if let [index] = *path
            && self.dimensions.contains_key(&whole)
        {
            let index = self.builder().i32(index);
            return Ok(self.dimension(whole, index));
        }
        path.iter().try_fold(whole, |whole, &index| self.member(whole, index))
    }

    fn member(&mut self, whole: Value, index: u32) -> Result<Value> {
        let ty = self.function.ty(whole);
        let (part, _) = member(ty, index.into(), &self.program.module.aggregates)?;
        let mut builder = self.builder();
        Ok(match ty {
            Type::Vector(..) => builder.extract(whole, index as usize),
            _ => builder.push(Op::ExtractMember(index), part, &[whole]),
        })
    }

    pub(super) fn insert(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        let ([new, whole], path) = leading(operands)?;
        let Some((&last, outer)) = path.split_last() else { bail!("the instruction has no index") };
        let mut inner = self.typed(whole, ty)?;
        let mut wholes = SmallVec::<[Value; 4]>::from_slice(&[inner]);
        for &index in outer {
            inner = self.member(inner, index)?;
            wholes.push(inner);
        }
        let (part, _) = member(self.function.ty(inner), last.into(), &self.program.module.aggregates)?;
        let new = self.typed(new, part)?;
        let mut builder = self.builder();
        Ok(wholes.into_iter().zip(path).rfold(new, |new, (whole, &index)| match builder.ty(whole) {
            ty @ Type::Vector(..) => {
                let index = builder.i32(index);
                builder.push(Op::InsertElement, ty, &[whole, new, index])
            }
            ty => builder.push(Op::InsertMember(index), ty, &[whole, new]),
        }))
    }

    pub(super) fn extract_dynamic(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let [vector, index] = exactly(operands)?;
        let (vector, index) = (self.vector(vector)?, self.integer(index)?);
        if self.dimensions.contains_key(&vector.value) {
            return Ok(self.dimension(vector.value, index));
        }
        Ok(self.builder().push(Op::ExtractElement, vector.ty.element(), &[vector.value, index]))
    }

    pub(super) fn insert_dynamic(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let [vector, element, index] = exactly(operands)?;
        let vector = self.vector(vector)?;
        let (element, index) = (self.typed(element, vector.ty.element())?, self.integer(index)?);
        Ok(self.builder().push(Op::InsertElement, vector.ty, &[vector.value, element, index]))
    }

    pub(super) fn shuffle(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        let ([x, y], lanes) = leading(operands)?;
        let (x, y) = (self.vector(x)?, self.vector(y)?);
        let alike = x.ty.element() == ty.element() && y.ty.element() == ty.element();
        ensure!(alike, "a shuffle cannot make {} from {} and {}", ty, x.ty, y.ty);
        ensure!(ty.is_vector() && lanes.len() == ty.lanes(), "{} does not have {} elements", ty, lanes.len());
        let mut elements = SmallVec::<[Value; 16]>::new();
        for &lane in lanes {
            elements.push(match lane.checked_sub(x.ty.lanes() as u32) {
                _ if lane == UNDEFINED_LANE => self.function.undefined(ty.element()),
                Some(lane) => self.member(y.value, lane)?,
                None => self.member(x.value, lane)?,
            });
        }
        Ok(self.builder().push(Op::Build, ty, &elements))
    }
}
