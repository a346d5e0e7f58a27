//! Keeps chosen uniforms in scratch memory: stored after every write, and loaded before every read.

use xebec_ir::Table;
use xebec_isa::message::Operation;
use xebec_isa::{Opcode, Type};

use crate::calls::convention::Pointer;
use crate::machine::{Access, Function, Instruction, Lanes, Op, Operand, Place, Shape, Step, Uniform};
use crate::payload::{SCRATCH_BYTE, SCRATCH_MASK};
use crate::registers::Geometry;

pub fn spill_uniforms(function: &mut Function, geometry: &Geometry, spilled: impl Iterator<Item = Uniform>) {
    let bytes_of = |shape| geometry.registers_of(shape).map_or(4, |count| count * geometry.target.register_bytes);
    let mut homes: Table<Uniform, Option<u32>> = Table::filled(function.uniforms.len(), None);
    for uniform in spilled {
        homes[uniform] = Some(function.scratch_bytes);
        function.scratch_bytes += bytes_of(function.uniforms[uniform]);
    }
    let mut code = Vec::new();
    for block in function.blocks.ids() {
        for mut instruction in std::mem::take(&mut function.blocks[block].instructions) {
            let mut store = None;
            for index in 0..instruction.operands.len() {
                let operand = instruction.operands[index];
                let Some((uniform, home)) = operand.uniform().and_then(|uniform| Some((uniform, homes[uniform]?)))
                else {
                    continue;
                };
                let shape = function.uniforms[uniform];
                if index < instruction.result_count.into() {
                    let register =
                        function.new_uniform(if shape == Shape::Dword { Shape::Registers(1) } else { shape });
                    instruction.operands[index].place = register.place;
                    store = Some((home, register, bytes_of(shape) / 4));
                } else {
                    let is_pair = instruction.lanes == Lanes::Two || operand.ty.bytes() == 8;
                    let (loaded, start, count) = match shape {
                        Shape::Qwords => (shape, 0, (bytes_of(shape) / 4) as u8),
                        _ => (Shape::Registers(1), operand.offset & !3, 1 + u8::from(is_pair)),
                    };
                    let register = function.new_uniform(loaded);
                    let address = address(function, geometry, &mut code, home + u32::from(start), &instruction);
                    let load = Op::Access(Access::scratch(Operation::Load, count));
                    code.push(Instruction::new(load, Lanes::One, &[register], &[address], instruction.position));
                    instruction.operands[index] =
                        Operand { place: register.place, offset: operand.offset - start, ..operand };
                }
            }
            let store = store.map(|(home, register, dwords)| {
                let address = address(function, geometry, &mut code, home, &instruction);
                let op = Op::Access(Access::scratch(Operation::Store, dwords as u8));
                let mut store = Instruction::new(op, Lanes::One, &[], &[address, register], instruction.position);
                // A copy that may not happen must leave the old value.
                if instruction.is(Opcode::Mov) {
                    (store.predicate, store.flag) = (instruction.predicate, instruction.flag);
                }
                store
            });
            code.push(instruction);
            code.extend(store);
        }
        function.blocks[block].set_instructions(&mut code);
    }
}

fn address(
    function: &mut Function,
    geometry: &Geometry,
    code: &mut Vec<Instruction>,
    offset: u32,
    user: &Instruction,
) -> Operand {
    let register = function.new_uniform(Shape::Registers(1));
    let source = Operand::immediate(offset);
    if !geometry.target.has_lsc && geometry.window.is_none() {
        let header = function.uniforms.ids().find(|&id| function.uniforms[id] == Shape::Header);
        let located = Operand::at(Place::Uniform(header.expect("r0 is received"))).part(SCRATCH_BYTE, Type::UD);
        for (opcode, sources) in
            [(Opcode::And, [located, Operand::immediate(SCRATCH_MASK)]), (Opcode::Add, [register, source])]
        {
            code.push(Instruction::new(Op::Alu(opcode), Lanes::One, &[register], &sources, user.position));
        }
        return register;
    }
    let op =
        if geometry.window.is_some() { Op::Linkage(Step::Read(Pointer::ScratchFrame)) } else { Op::Alu(Opcode::Mov) };
    code.push(Instruction::new(op, Lanes::One, &[register], &[source], user.position));
    register
}
