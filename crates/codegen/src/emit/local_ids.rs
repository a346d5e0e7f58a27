//! The two ways in which a prologue puts the local ids in r1 and up: loading the driver's, or computing its own.

use xebec_ir::{Axis, Query};
use xebec_isa::{Instruction, MathFunction, Opcode, Region, Register, Source, Type};

use super::Emitter;
use crate::Contents;
use crate::payload::{Payload, THREAD_INDEX_BYTE, block_reads};

impl Emitter<'_> {
    pub(super) fn load_local_ids(&mut self, payload: &Payload) {
        let axis_bytes = self.geometry.id_registers * self.geometry.target.register_bytes;
        let address = self.start_payload_header();
        // r2 is free until the ids arrive. The driver always lays out three axes.
        let (index, offset) = (Register::general(0).at(THREAD_INDEX_BYTE), Register::general(2));
        // IGA's tables of types have no product of a byte and a word.
        self.set(offset, index.scalar(Type::UB));
        self.scalar(Opcode::Mul, offset, offset.scalar(Type::UW), Source::uw(3 * axis_bytes as u16));
        let (sum, before) = (address.destination(Type::UD), Source::uw((payload.size - payload.inline_size) as u16));
        let (start, offset) = (address.scalar(Type::UD), offset.scalar(Type::UD));
        self.push(Instruction::ternary(Opcode::Add3, 1, sum, start, offset, before).no_mask());
        if payload.inline_size > 0 {
            self.copy_register(
                Register::general(self.geometry.inline_register as u8),
                Register::general(1).vector(Type::UD),
            );
        }
        self.payload_header = Some(0);
        for (offset, bytes) in block_reads(payload.local_id_axes * axis_bytes) {
            self.load_payload(self.register_at(self.geometry.target.register_bytes + offset), offset, bytes);
        }
        // The second entry comes with no header.
        self.payload_header = None;
    }

    /// Takes the work-items in order, X first. Each axis's ids must fit in one register, with a dword for each lane.
    #[inline(never)]
    pub(super) fn compute_local_ids(&mut self, payload: &Payload) {
        let lanes = self.geometry.simd;
        // Nothing else is live yet.
        let [first, sizes, scalar, mut rest, mut quotient] = [1, 4, 5, 6, 7].map(Register::general);
        self.load_payload(sizes, payload.offset(Contents::Query(Query::LocalSize(Axis::X))), 8);
        self.lane_numbers(first, lanes);
        self.set(scalar, Register::general(0).at(THREAD_INDEX_BYTE).scalar(Type::UB));
        self.scalar(Opcode::Mul, scalar, scalar.scalar(Type::UW), Source::uw(lanes.into()));
        let place = rest.destination(Type::UD);
        self.push(
            Instruction::binary(Opcode::Add, lanes, place, first.vector(Type::UW), scalar.scalar(Type::UD)).no_mask(),
        );
        for axis in 0..payload.local_id_axes as u8 {
            if axis < 2 {
                self.divide_place(rest, quotient, sizes.at(4 * axis), scalar);
            }
            let ids = Register::general(1 + axis).destination(Type::UW);
            self.push(Instruction::mov(lanes, ids, rest.source(Region::strided(2), Type::UW)).no_mask());
            std::mem::swap(&mut rest, &mut quotient);
        }
    }

    /// Leaves the remainder in `rest`. A place is far below 2²⁰, so half a step outweighs the reciprocal's error.
    fn divide_place(&mut self, rest: Register, quotient: Register, size: Register, inverse: Register) {
        let (lanes, float, whole) = (self.geometry.simd, quotient.destination(Type::F), rest.vector(Type::D));
        let (as_float, product) = (quotient.vector(Type::F), quotient.vector(Type::D).negated());
        let steps = [
            Instruction::mov(1, inverse.destination(Type::F), size.scalar(Type::UD)),
            Instruction::math(MathFunction::Inverse, 1, inverse.destination(Type::F), inverse.scalar(Type::F)),
            Instruction::mov(lanes, float, whole),
            Instruction::binary(Opcode::Add, lanes, float, as_float, Source::f(0.5)),
            Instruction::binary(Opcode::Mul, lanes, float, as_float, inverse.scalar(Type::F)),
            Instruction::mov(lanes, quotient.destination(Type::D), as_float),
            Instruction::ternary(Opcode::Mad, lanes, rest.destination(Type::D), whole, product, size.scalar(Type::W)),
        ];
        steps.into_iter().for_each(|step| self.push(step.no_mask()));
    }
}
