//! Selects, branches and loops.

use xebec_ir::{Op, Unrolling};

use super::{Expr, Operand};

impl<'a> Expr<'a> {
    /// Chooses by this condition.
    pub fn select(self, if_true: Self, if_false: impl Operand<'a>) -> Self {
        self.emit(Op::Select, if_true.ty, &[self.value, if_true.value, if_false.beside(if_true).value])
    }

    /// This value, or `other` where the condition holds.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        condition.select(other.beside(self), self)
    }

    /// Branches on this condition: gives what `rare` computes where it holds, and `usual` elsewhere.
    pub fn branch<const N: usize>(self, usual: [Self; N], rare: impl FnOnce() -> [Self; N]) -> [Self; N] {
        let cell = &self.emitter.builder;
        let [side, join] = [(); 2].map(|()| cell.borrow_mut().function.add_block());
        cell.borrow_mut().branch(self.value, side, join);
        cell.borrow_mut().block = side;
        let rare = rare();
        cell.borrow_mut().jump(join);
        cell.borrow_mut().block = join;
        std::array::from_fn(|index| self.emit(Op::Phi, usual[index].ty, &[usual[index].value, rare[index].value]))
    }
}

/// A loop that runs at least once. `step` gives the next state, and whether to go round again.
pub fn repeat<'a, const N: usize>(
    first: [Expr<'a>; N],
    step: impl FnOnce([Expr<'a>; N]) -> ([Expr<'a>; N], Expr<'a>),
) -> [Expr<'a>; N] {
    let cell = &first[0].emitter.builder;
    let [body, exit] = [(); 2].map(|()| cell.borrow_mut().function.add_block());
    cell.borrow_mut().jump(body);
    cell.borrow_mut().block = body;
    let phis = first.map(|start| start.emit(Op::Phi, start.ty, &[start.value]));
    let (next, again) = step(phis);
    let mut builder = cell.borrow_mut();
    builder.branch(again.value, body, exit);
    for (phi, next) in phis.iter().zip(next) {
        builder.function[phi.value].operands.push(next.value);
    }
    builder.function[body].unrolling = Unrolling::Never;
    builder.block = exit;
    next
}
