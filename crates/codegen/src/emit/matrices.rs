//! `dpas`, the moves that pack its left factor, and the conversion to bfloat16.

use xebec_ir::{MatrixElement, MatrixProduct};
use xebec_isa::{self as isa, Detail, Opcode, Register, Systolic, Type};

use super::{Emitter, Group};
use crate::machine::{Function, Instruction, Op};

/// The type that names an element, and how often its width is halved.
fn precision(element: MatrixElement) -> (Type, u8) {
    match element {
        MatrixElement::I4 => (Type::B, 1),
        MatrixElement::U4 => (Type::UB, 1),
        MatrixElement::I8 => (Type::B, 0),
        MatrixElement::U8 => (Type::UB, 0),
        MatrixElement::F16 => (Type::HF, 0),
        MatrixElement::BF16 => (Type::BF, 0),
    }
}

impl Emitter<'_> {
    #[cold]
    pub(super) fn matrix_product(&mut self, instruction: &Instruction, product: MatrixProduct) {
        let first = |run: &[_]| run.first().map_or(Register::NULL, |&first| self.register(first, Group::ONE));
        let ([left, right, sums], result) = (instruction.matrices().map(first), first(instruction.results()));
        let [(left_type, left_halvings), (right_type, right_halvings)] = [product.left, product.right].map(precision);
        let ty = if product.left.is_float() { Type::F } else { Type::D };
        let dpas = |result: Register, sums: Register, right: Register, repeat: u8| {
            let (sums, right, left) = (sums.vector(ty), right.vector(right_type), left.vector(left_type));
            let shape =
                Systolic { depth: MatrixProduct::DEPTH as u8, repeat, halvings: [right_halvings, left_halvings] };
            let dpas =
                isa::Instruction::ternary(Opcode::Dpas, product.lanes, result.destination(ty), sums, right, left);
            isa::Instruction { detail: Detail::Systolic(shape), ..dpas }
        };
        if self.geometry.target.has_fused_eus && self.may_read_stale_factor() {
            // It reads the left factor's registers in place of the right one's, and nothing may come between the two.
            let spare = self.slot(self.partition.spare_slot(), Group::ONE);
            self.push(isa::Instruction { atomic: true, ..dpas(spare, Register::NULL, left, 1) });
        }
        self.push(dpas(result, sums, right, instruction.result_count));
    }

    /// Must be asked once for each product, in their order.
    fn may_read_stale_factor(&mut self) -> bool {
        let (function, has_calls) = (self.function, self.geometry.window.is_some());
        let answers = self.stale_factors.get_or_insert_with(|| stale_factors(function, has_calls).into_iter());
        answers.next().expect("each product is emitted once")
    }

    /// It takes one register of `float`s at a time, and its result may step by a dword (IGC `fixBFMixedMode`).
    #[cold]
    pub(super) fn convert_to_bfloat(&mut self, instruction: &Instruction) {
        let &[result, x] = &instruction.operands[..] else { unreachable!("a conversion has one source") };
        for group in self.groups(instruction.lanes, (self.geometry.target.register_bytes / 4) as u8) {
            let conversion = isa::Instruction::mov(group.count, self.destination(result, group), self.source(x, group));
            self.push_like(conversion, instruction, group);
        }
    }

    /// Puts the words of one or two varyings side by side.
    #[cold]
    pub(super) fn pair_rows(&mut self, instruction: &Instruction) {
        let group = Group { first: 0, count: self.geometry.simd, no_mask: false };
        let result = self.register(instruction.results()[0], group);
        for (index, &row) in (0..).zip(instruction.sources()) {
            let to = result.at(index * 2 * group.count).destination(Type::UW);
            self.push(isa::Instruction::mov(group.count, to, self.source(row, group)));
        }
    }
}

/// Workaround 18023229625 (IGC `prepareDPASFuseRSWA`): the engine of fused EUs keeps the right factor of one product of
/// eight rows for the next, and what it keeps can be stale unless only messages write those registers. A dummy product
/// replaces it. This tells, for each product, whether it needs one.
fn stale_factors(function: &Function, has_calls: bool) -> Vec<bool> {
    const SLOTS: usize = 1 << u8::BITS;
    let written = |instruction: &Instruction| -> Vec<usize> {
        let results = instruction.results().iter().filter(|result| result.varying().is_some());
        let moved = if let Op::Move { to, .. } = instruction.op { Some(to) } else { None };
        results.map(|result| result.slot).chain(moved).map(usize::from).collect()
    };
    // Other functions compute in the same registers.
    let mut computed = [has_calls; SLOTS];
    let on_edges = function.blocks.values().flat_map(|block| block.edge_moves.iter().flatten());
    let arithmetic =
        function.instructions().chain(on_edges).filter(|it| it.access().is_none_or(|access| access.is_wide()));
    arithmetic.flat_map(written).for_each(|slot| computed[slot] = true);
    let mut answers = Vec::new();
    for block in function.blocks.values() {
        let (mut loaded, mut kept) = ([false; SLOTS], None);
        for instruction in &block.instructions {
            if let Op::MatrixProduct(_) = instruction.op {
                let [_, right, _] = instruction.matrices();
                let is_safe = right.iter().map(|row| usize::from(row.slot)).all(|slot| loaded[slot] && !computed[slot]);
                let may_be_kept = kept.replace(right[0].slot).is_none_or(|slot| slot == right[0].slot);
                answers.push(instruction.result_count == 8 && may_be_kept && !is_safe);
            } else if instruction.access().is_some() {
                written(instruction).into_iter().for_each(|slot| loaded[slot] = true);
            }
        }
    }
    answers
}
