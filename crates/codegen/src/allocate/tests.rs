//! The checker accepts what assignment makes, and catches each way of corrupting it.

use xebec_ir::{
    self as ir, Access, AddressSpace, Axis, Binary, Builder, IntPredicate, Parameter, Query, Surface, Type,
};
use xebec_isa::DG2;
use xebec_opt::LoweredKernel;

use super::{Assignment, check_assignment};
use crate::Options;
use crate::machine::{Block, Function, Op, Shape};
use crate::stages::{Assigned, Stages};

/// Carries `count` values around a divergent loop, in which each takes the place of its neighbour.
fn rotating_loop(count: usize) -> LoweredKernel {
    let parameters = vec![Parameter::new(Type::pointer(AddressSpace::Global)), Parameter::new(Type::I32)];
    let mut function = ir::Function::new("rotate", parameters, Type::Void);
    function.kernel = Some(Default::default());
    let [entry, body, exit] = [(); 3].map(|()| function.add_block());
    let buffer = Access { surface: Surface::Buffer(0), align_log2: 2 };
    let mut builder = Builder::new(&mut function, entry);
    let id = builder.push(ir::Op::Query(Query::LocalId(Axis::X)), Type::I32, &[]);
    let argument = builder.push(ir::Op::Argument { parameter: 1, offset: 0 }, Type::I32, &[]);
    let (step, factor) =
        (builder.binary_constant(Binary::Or, argument, 1), builder.binary_constant(Binary::Xor, argument, 7));
    let mut starts: Vec<_> =
        (0..count).map(|index| builder.binary_constant(Binary::Xor, id, index as u64 + 1)).collect();
    starts.push(builder.i32(0));
    builder.jump(body);

    builder.block = body;
    let phis: Vec<_> = starts.iter().map(|&start| builder.function.add_phi(body, Type::I32, &[start])).collect();
    let (mixed, counter) = (builder.xor(phis[0], factor), builder.add(phis[count], step));
    let again = builder.compare(IntPredicate::Ult, counter, id);
    builder.branch(again, body, exit);
    for (&phi, &next) in phis.iter().zip(phis[1..count].iter().chain([&mixed, &counter])) {
        builder.function[phi].operands.push(next);
    }

    builder.block = exit;
    for (index, values) in phis[..count].chunks(4).enumerate() {
        let vector = builder.push(ir::Op::Build, Type::Vector(ir::Scalar::Int(32), 4), values);
        let address = builder.binary_constant(Binary::Shl, id, index as u64 + 4);
        builder.store(vector, address, buffer);
    }
    builder.terminate(ir::Terminator::Return(None));
    LoweredKernel { function, local_size: 0, private_size: 0, uses_stack: false, callees: Vec::new() }
}

fn assigned(mut kernel: LoweredKernel, register_limit: Option<u32>) -> (Function, Assignment) {
    let options = Options { simd: Some(8), register_limit, ..Options::default() };
    let (_, Assigned { function, assignment, .. }) =
        Stages { target: &DG2, options: &options, times: &Default::default() }.assign_alone(&mut kernel).unwrap();
    assert_eq!(check_assignment(&function, &assignment), Ok(()));
    (function, assignment)
}

#[test]
fn any_operand_in_another_slot_is_caught() {
    let (mut function, assignment) = assigned(rotating_loop(8), None);
    let mut corrupted = 0;
    for block in function.blocks.ids() {
        for index in 0..function.blocks[block].instructions.len() {
            for operand in 0..function.blocks[block].instructions[index].operands.len() {
                let right = function.blocks[block].instructions[index].operands[operand];
                if right.varying().is_some() {
                    function.blocks[block].instructions[index].operands[operand].slot =
                        assignment.partition.slots as u8 - 1;
                    assert!(check_assignment(&function, &assignment).is_err(), "{block:?} {index} {operand}");
                    function.blocks[block].instructions[index].operands[operand] = right;
                    corrupted += 1;
                }
            }
        }
    }
    assert!(corrupted > 20, "{corrupted}");
}

#[test]
fn any_missing_move_on_the_back_edge_is_caught() {
    for register_limit in [None, Some(1)] {
        let (mut function, assignment) = assigned(rotating_loop(24), register_limit);
        let body = function.blocks.ids().nth(1).unwrap();
        let moves = function.blocks[body].edge_moves[0].clone();
        assert!(moves.len() >= 23);
        assert_eq!(moves.iter().any(|added| matches!(added.op, Op::Fill { .. })), register_limit.is_some());
        for index in 0..moves.len() {
            function.blocks[body].edge_moves[0] = [&moves[..index], &moves[index + 1..]].concat().into();
            assert!(check_assignment(&function, &assignment).is_err(), "{:?}", moves[index].op);
        }
    }
}

#[test]
fn missing_spills_and_shared_memory_are_caught() {
    let (mut function, assignment) = assigned(rotating_loop(24), Some(1));
    let entry: Block = function.blocks.ids().next().unwrap();
    function.blocks[entry].instructions.retain(|instruction| !matches!(instruction.op, Op::Spill { .. }));
    assert!(check_assignment(&function, &assignment).is_err());

    let (function, mut assignment) = assigned(rotating_loop(24), Some(1));
    assignment.memory.values_mut().flatten().for_each(|offset| *offset = 0);
    assert!(check_assignment(&function, &assignment).is_err());
}

#[test]
fn uniforms_that_share_a_dword_in_a_loop_are_caught() {
    let (function, mut assignment) = assigned(rotating_loop(8), None);
    let body = function.blocks.values().nth(1).unwrap();
    let mut read: Vec<_> = body
        .instructions
        .iter()
        .flat_map(|instruction| instruction.sources())
        .filter_map(|source| source.uniform())
        .collect();
    read.retain(|&uniform| function.uniforms[uniform] == Shape::Dword);
    read.sort();
    read.dedup();
    assert!(read.len() >= 3);
    for &moved in &read {
        for &other in read.iter().filter(|&&other| other != moved) {
            let (right, wrong) = (assignment.uniforms[moved], assignment.uniforms[other]);
            assignment.uniforms[moved] = wrong;
            assert!(check_assignment(&function, &assignment).unwrap_err().contains("overwritten"));
            assignment.uniforms[moved] = right;
        }
    }
}

/// Twelve values fill the fewest slots, and those with a bit in `chosen` are the operands of a 64-bit exchange.
fn exchange_among_twelve(chosen: u32) -> LoweredKernel {
    let mut function =
        ir::Function::new("exchange", vec![Parameter::new(Type::pointer(AddressSpace::Global))], Type::Void);
    function.kernel = Some(Default::default());
    let entry = function.add_block();
    let (buffer, pair) = (Access { surface: Surface::Buffer(0), align_log2: 2 }, Type::dwords(2));
    let mut builder = Builder::new(&mut function, entry);
    let id = builder.push(ir::Op::Query(Query::LocalId(Axis::X)), Type::I32, &[]);
    let mut values = vec![builder.load(Type::I32, id, buffer)];
    (0..11).for_each(|index| values.push(builder.load(Type::I32, values[index], buffer)));
    let given: Vec<_> = (0..12).filter(|index| chosen >> index & 1 == 1).map(|index| values[index]).collect();
    let [expected, new] = [0, 2].map(|first| builder.push(ir::Op::Build, pair, &given[first..first + 2]));
    let (op, scope, ordering) = (ir::AtomicOp::CompareExchange, ir::Scope::Device, ir::Ordering::Relaxed);
    let exchange = ir::Op::Atomic(ir::Atomic { op, surface: Surface::Flat, scope, ordering });
    let old = builder.push(exchange, pair, &[expected, new, given[4], given[5]]);
    values.extend([0, 1].map(|index| builder.extract(old, index)));
    values.iter().for_each(|&value| _ = builder.store(value, value, buffer));
    builder.terminate(ir::Terminator::Return(None));
    LoweredKernel { function, local_size: 0, private_size: 0, uses_stack: false, callees: Vec::new() }
}

#[test]
fn results_find_adjacent_slots_however_the_sources_lie() {
    for chosen in (0..1 << 12).filter(|chosen: &u32| chosen.count_ones() == 6) {
        assigned(exchange_among_twelve(chosen), Some(1));
    }
}
