//! Rules for building vectors and aggregates and taking them apart.

use xebec_ir::{Flags, Op, Operands, Type, Value};

use super::Folder;

impl Folder<'_> {
    pub(super) fn simplify_build(&mut self, ty: Type, elements: &[Value]) -> Option<Value> {
        let first = *elements.first().filter(|_| ty.is_vector())?;
        let op = self.function[first].op;
        let is_splat = matches!(op, Op::Constant(_) | Op::Undefined) && elements.iter().all(|&other| other == first);
        is_splat.then(|| self.function.unplaced(op, ty))
    }

    /// The element or member of a value that was built, or is the same throughout.
    pub(super) fn part(&mut self, ty: Type, whole: Value, index: u64) -> Option<Value> {
        match self.function[whole].op {
            Op::Build => self.function[whole].operands.get(usize::try_from(index).ok()?).copied(),
            op @ (Op::Constant(_) | Op::Undefined) => Some(self.function.unplaced(op, ty)),
            _ => None,
        }
    }

    pub(super) fn simplify_extract(&mut self, ty: Type, vector: Value, index: Value) -> Option<Value> {
        let lane = self.bits(index)?;
        self.part(ty, vector, lane).or_else(|| {
            let inner = &self.function[vector];
            let inserted_at = (inner.op == Op::InsertElement).then(|| self.bits(inner.operands[2]))??;
            let (rest, element) = (inner.operands[0], inner.operands[1]);
            Some(if inserted_at == lane {
                element
            } else {
                self.emit(Op::ExtractElement, ty, &[rest, index], Flags::empty())
            })
        })
    }

    pub(super) fn simplify_insert(&mut self, ty: Type, vector: Value, element: Value, index: Value) -> Option<Value> {
        let index = self.bits(index)?;
        let lane = |lane| if lane == index { Some(element) } else { self.part(ty.element(), vector, lane) };
        let elements: Operands = (0..ty.lanes() as u64).map(lane).collect::<Option<_>>()?;
        Some(self.emit(Op::Build, ty, &elements, Flags::empty()))
    }
}
