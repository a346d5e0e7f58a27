//! Work-item queries in a called function, where the payload is only in the kernel's registers.
//!
//! The kernel stores the answers that its callees ask for at the start of scratch memory, ahead of all frames.

use xebec_ir::Query;
use xebec_isa::message::Operation;
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::memory::Operands;
use crate::machine::{Access, Lanes, Op, Operand};
use crate::payload::{RELAY_BYTES, SCRATCH_BYTE, SCRATCH_MASK};

/// The room for one axis of local ids. The uniform answers share one more such row.
const ROW_BYTES: u32 = RELAY_BYTES / 4;

/// Where an answer is, and which lanes have one.
fn place(query: Query) -> (u32, Lanes) {
    let dword = match query {
        Query::LocalId(axis) => return (ROW_BYTES * (1 + axis as u32), Lanes::Active),
        Query::LocalSize(axis) => axis as u32,
        Query::EnqueuedLocalSize(axis) => 3 + axis as u32,
        Query::GlobalSize(axis) => 6 + axis as u32,
        Query::GlobalOffset(axis) => 9 + axis as u32,
        Query::GroupCount(axis) => 12 + axis as u32,
        Query::WorkDimensions => 15,
        Query::PrintfBufferLow => 16,
        Query::PrintfBufferHigh => 17,
        Query::SubGroupId => 18,
        _ => unreachable!("{query:?} is not relayed"),
    };
    (4 * dword, Lanes::One)
}

impl Selector<'_> {
    /// In a kernel.
    pub(super) fn relay_answers(&mut self) {
        let access = Access::scratch(Operation::Store, 1);
        for &query in &self.payload.relayed {
            let address = self.relay_address(query);
            let answer = self.query(query);
            if self.lanes == Lanes::Active {
                self.send_with_data(access, &[], Operands::from_slice(&[address]), &[answer]);
            } else {
                let data = self.gather_data(&[answer], access);
                self.push(Op::Access(access), Lanes::One, &[], &[address, data]);
            }
        }
    }

    /// In a callee.
    pub(super) fn relayed_answer(&mut self, query: Query) -> Operand {
        let outer = self.lanes;
        let address = self.relay_address(query);
        let answer = if self.lanes == Lanes::Active { self.fresh() } else { self.fresh_register() };
        self.push(Op::Access(Access::scratch(Operation::Load, 1)), self.lanes, &[answer], &[address]);
        self.lanes = outer;
        answer
    }

    /// Leaves the current lanes at those that have an answer.
    fn relay_address(&mut self, query: Query) -> Operand {
        let ((offset, lanes), start, address) = (place(query), self.scratch_start(), self.fresh_register());
        self.push(Op::Alu(Opcode::Add), Lanes::One, &[address], &[start, Operand::immediate(offset)]);
        self.lanes = lanes;
        if lanes == Lanes::One {
            address
        } else {
            self.binary(Opcode::Add, Type::UD, self.inputs.lane_offsets(), address)
        }
    }

    /// The address of the thread's scratch memory for the data port. Leaves the current lanes at one.
    pub(super) fn scratch_start(&mut self) -> Operand {
        self.lanes = Lanes::One;
        let located = self.inputs.header().part(SCRATCH_BYTE, Type::UD);
        self.binary(Opcode::And, Type::UD, located, Operand::immediate(SCRATCH_MASK))
    }
}
