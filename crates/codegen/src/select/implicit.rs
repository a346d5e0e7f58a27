//! Work-item queries in a stack function, which cannot know how its kernel's payload is laid out.
//!
//! If a kernel asks, the driver puts a fixed record in front of the payload (`ImplicitArgs` in NEO's
//! `shared/source/kernel/implicit_args.h`). IGC's functions read the same.

use xebec_ir::{Axis, Query};
use xebec_isa::message::{DataSize, Operation};
use xebec_isa::{Opcode, Type};

use super::Selector;
use crate::machine::{Access, Lanes, Op, Operand, Space};
use crate::payload::{PAYLOAD_OFFSET_MASK, THREAD_INDEX_BYTE};

// Offsets in the record. The global sizes and offsets have 64 bits.
const WORK_DIMENSIONS: u8 = 2;
const LOCAL_SIZE: u32 = 4;
const GLOBAL_SIZE: u32 = 16;
const PRINTF_BUFFER: u32 = 40;
const GLOBAL_OFFSET: u32 = 48;
const LOCAL_ID_TABLE: u32 = 72;
const GROUP_COUNT: u32 = 80;

impl Selector<'_> {
    /// The answer to a query that the thread's header does not hold.
    pub(super) fn implicit_argument(&mut self, query: Query) -> Operand {
        let offset = match query {
            Query::LocalId(axis) => return self.local_id_from_table(axis),
            Query::WorkDimensions => {
                let first = self.read_record(0, 1);
                return self.copy(first.part(WORK_DIMENSIONS, Type::UB));
            }
            Query::LocalSize(axis) | Query::EnqueuedLocalSize(axis) => LOCAL_SIZE + 4 * axis as u32,
            Query::GlobalSize(axis) => GLOBAL_SIZE + 8 * axis as u32,
            Query::GlobalOffset(axis) => GLOBAL_OFFSET + 8 * axis as u32,
            Query::GroupCount(axis) => GROUP_COUNT + 4 * axis as u32,
            Query::PrintfBufferLow => PRINTF_BUFFER,
            Query::PrintfBufferHigh => PRINTF_BUFFER + 4,
            _ => unreachable!("lowering computes {query:?}"),
        };
        self.read_record(offset, 1)
    }

    /// The table has a row of words for each axis of each thread, and a row is at least a register.
    fn local_id_from_table(&mut self, axis: Axis) -> Operand {
        let table = self.read_record(LOCAL_ID_TABLE, 2);
        let row = (2 * u32::from(self.linkage().simd)).max(self.target.register_bytes);
        let thread = self.copy(self.inputs.header().part(THREAD_INDEX_BYTE, Type::UB));
        let start = self.binary(Opcode::Mul, Type::UD, thread, Operand::immediate(3 * row).typed(Type::UW));
        let offset = self.lane_times(2, axis as u32 * row);
        let offset = self.binary(Opcode::Add, Type::UD, offset, start);
        let address = self.add_to_wide([table, table.part(4, Type::UD)], offset);
        let access = Access { space: Space::Flat, size: DataSize::D16U32, ..Access::scratch(Operation::Load, 1) };
        self.compute(Op::Access(access), Type::UD, &address)
    }

    fn read_record(&mut self, offset: u32, dwords: u8) -> Operand {
        self.lanes = Lanes::One;
        let start = self.binary(Opcode::And, Type::UD, self.inputs.header(), Operand::immediate(PAYLOAD_OFFSET_MASK));
        let [address, result] = [(); 2].map(|()| self.fresh_register());
        self.push(Op::Alu(Opcode::Add), Lanes::One, &[address], &[start, Operand::immediate(offset)]);
        let access = Access { space: Space::GENERAL_STATE, ..Access::scratch(Operation::Load, dwords) };
        self.push(Op::Access(access), Lanes::One, &[result], &[address]);
        result
    }
}
