//! What a thread is given: its header, its local ids and the cross-thread payload.
//!
//! The entry block starts by making all of it available. What is never read is removed with other dead code.

use xebec_ir::{self as ir, Axis, Query, Value};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::operands::integer_type;
use crate::Contents;
use crate::machine::{Function, Lanes, Op, Operand, Place, Shape, Uniform};
use crate::payload::{GROUP_ID_OFFSETS, THREAD_INDEX_BYTE, block_reads, is_in_header, is_relayed, place_of_query};

#[derive(Default)]
pub struct Inputs {
    header: Option<Operand>,
    local_ids: Vec<Operand>,
    /// The pieces of the cross-thread payload, each with the offset at which it starts.
    pieces: Vec<(u32, Operand)>,
    lane_numbers: Option<Operand>,
    /// Four times each lane's number.
    lane_offsets: Option<Operand>,
    /// The last uniform that is one of the above.
    last: Option<Uniform>,
}

impl Inputs {
    /// Whether this is whole registers that the kernel's own code has filled.
    pub fn is_result_register(&self, function: &Function, uniform: Uniform) -> bool {
        Some(uniform) > self.last && matches!(function.uniforms[uniform], Shape::Registers(_))
    }

    pub fn header(&self) -> Operand {
        self.header.expect("inputs are received first")
    }

    pub fn lane_numbers(&self) -> Operand {
        self.lane_numbers.expect("inputs are received first")
    }

    pub fn lane_offsets(&self) -> Operand {
        self.lane_offsets.expect("inputs are received first")
    }
}

impl Selector<'_> {
    pub(super) fn receive_inputs(&mut self) {
        self.inputs.header = Some(self.function.new_uniform(Shape::Header));
        for axis in Axis::ALL {
            self.inputs.local_ids.push(self.function.new_uniform(Shape::LocalIds(axis)).typed(Type::UW));
        }
        for index in 0..self.target.registers_for(self.payload.received_size(self.target)).max(1) {
            let piece = self.function.new_uniform(Shape::Inline(index as u8));
            self.inputs.pieces.push((index * self.target.register_bytes, piece));
        }
        let to_load = if self.target.loads_own_payload { self.payload.size - self.payload.inline_size } else { 0 };
        for (offset, bytes) in block_reads(to_load) {
            let piece = self.function.new_uniform(Shape::Registers(self.target.registers_for(bytes) as u8));
            self.push(Op::LoadPayload { offset: offset as u16, bytes: bytes as u16 }, Lanes::One, &[piece], &[]);
            self.inputs.pieces.push((self.payload.inline_size + offset, piece));
        }

        let numbers = self.function.new_uniform(Shape::Words).typed(Type::UW);
        self.push(Op::LaneNumbers, Lanes::One, &[numbers], &[]);
        self.lanes = Lanes::Active;
        self.inputs.lane_offsets = Some(self.binary(Opcode::Shl, Type::UD, numbers, Operand::immediate(2)));
        self.inputs.lane_numbers = Some(numbers);
        self.inputs.last = numbers.uniform();
    }

    /// The words that hold the local ids in a kernel, unless `value` is the same in every lane.
    pub(super) fn local_ids(&self, value: Value, axis: Axis) -> Option<Operand> {
        (self.source.kernel.is_some() && !self.uniformity.is_uniform(value))
            .then(|| self.inputs.local_ids[axis as usize])
    }

    pub(super) fn query(&mut self, query: Query) -> Operand {
        match query {
            // Only a work-group that is one work-item wide makes a local id uniform.
            Query::LocalId(_) if self.lanes == Lanes::One => Operand::immediate(0),
            _ if self.source.kernel.is_none() && is_relayed(query, self.target) => self.relayed_answer(query),
            Query::LocalId(_) if self.source.kernel.is_none() => {
                let word = self.implicit_argument(query);
                self.copy(word.typed(Type::UW))
            }
            _ if self.source.kernel.is_none() && !is_in_header(query) => self.implicit_argument(query),
            Query::LocalId(axis) => self.copy(self.inputs.local_ids[axis as usize]),
            Query::GroupId(axis) => self.inputs.header().part(GROUP_ID_OFFSETS[axis as usize], Type::UD),
            Query::SubGroupId if !self.target.has_thread_index => self.thread_index_from_ids(),
            Query::SubGroupId => self.copy(self.inputs.header().part(THREAD_INDEX_BYTE, Type::UB)),
            Query::MaxSubGroupSize => self.copy(Operand::times_width(1)),
            Query::SubGroupLocalId => self.copy(self.inputs.lane_numbers()),
            _ => {
                let (contents, offset) = place_of_query(query).expect("lowering computes the other queries");
                self.payload_at(self.payload.offset(contents) + offset, Type::UD)
            }
        }
    }

    /// The first lane's linear id over the width. The driver hands out work-items in that order.
    fn thread_index_from_ids(&mut self) -> Operand {
        let outer = std::mem::replace(&mut self.lanes, Lanes::One);
        let first = |ids: Operand| Operand { place: Place::Uniform(ids.uniform().expect("ids are uniforms")), ..ids };
        let sizes = self.payload.offset(Contents::Query(Query::LocalSize(Axis::X)));
        let mut linear = first(self.inputs.local_ids[2]);
        for axis in [1, 0] {
            let terms =
                [first(self.inputs.local_ids[axis as usize]), linear, self.payload_at(sizes + 4 * axis, Type::UW)];
            linear = self.compute(Op::Alu(Opcode::Mad), Type::UD, &terms);
        }
        let width = self.in_register(Operand::times_width(1));
        let shift = self.compute(Op::Alu(Opcode::Fbl), Type::UD, &[width]);
        let index = self.binary(Opcode::Shr, Type::UD, linear, shift);
        self.lanes = outer;
        index
    }

    pub(super) fn argument(&mut self, parameter: u16, offset: u32, ty: ir::Type) -> Operand {
        let start = self.payload.offset(Contents::Parameter(parameter)) + offset;
        let is_local = self.source.parameters[usize::from(parameter)].ty == ir::Type::pointer(ir::AddressSpace::Local);
        if is_local && self.payload.local_start != 0 {
            let (given, skipped) = (self.payload_at(start, Type::UD), Operand::immediate(self.payload.local_start));
            return self.binary(Opcode::Add, Type::UD, given, skipped);
        }
        if start.is_multiple_of(4) {
            return self.payload_at(start, Type::UD);
        }
        // A packed struct's field may be at any byte.
        let bytes = ty.bits() / 8;
        let step = if start.is_multiple_of(2) { bytes.min(2) } else { 1 };
        let mut result = self.copy(self.payload_at(start, integer_type(8 * step, false)));
        for at in (step..bytes).step_by(step as usize) {
            let part = self.payload_at(start + at, integer_type(8 * step, false));
            let part = self.binary(Opcode::Shl, Type::UD, part, Operand::immediate(8 * at));
            result = self.binary(Opcode::Or, Type::UD, result, part);
        }
        result
    }

    pub(super) fn buffer_offset(&self, parameter: u16) -> Operand {
        self.payload_at(self.payload.offset(Contents::BufferOffset(parameter)), Type::UD)
    }

    pub(super) fn payload_at(&self, offset: u32, ty: Type) -> Operand {
        let (start, piece) = self.inputs.pieces[self.inputs.pieces.partition_point(|piece| piece.0 <= offset) - 1];
        piece.part((offset - start) as u8, ty)
    }
}
