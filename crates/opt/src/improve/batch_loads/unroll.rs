//! Puts a loop that runs a batch of iterations at a time in front of a loop of one block, which then runs the rest.

use rustc_hash::FxHashMap;
use xebec_ir::{Binary, Block, Builder, Cast, Function, Instruction, Op, Table, Terminator, Type, Value};

use super::BATCH;
use super::streams::{Counted, Stream};
use crate::lower::accesses::MAX_DWORDS;

/// The phi that stands for a loop's value behind it, with the two blocks that keep the value itself.
type Results = FxHashMap<Value, (Value, [Block; 2])>;

/// Whether anything changed.
#[inline(never)]
pub fn unroll_all(function: &mut Function, loops: &[(Counted, Vec<Stream>)]) -> bool {
    let uses = function.use_counts();
    let (mut results, mut is_changed) = (Results::default(), false);
    for (counted, streams) in loops {
        let escaping = escaping(function, counted.header, &uses);
        // No phi can take a vector.
        if escaping.iter().all(|&value| !function.ty(value).is_vector()) {
            unroll(function, counted, streams, &escaping, &mut results);
            is_changed = true;
        }
    }
    for block in function.layout.clone() {
        let behind = |value: Value| results.get(&value).filter(|result| !result.1.contains(&block)).map(|it| it.0);
        for place in 0..function[block].instructions.len() {
            let value = function[block].instructions[place];
            for operand in function.values.operands_mut(value).iter_mut() {
                *operand = behind(*operand).unwrap_or(*operand);
            }
        }
        if let Some(operand) = function[block].terminator.operand_mut() {
            *operand = behind(*operand).unwrap_or(*operand);
        }
    }
    is_changed
}

/// The block's values that other blocks use.
fn escaping(function: &Function, block: Block, uses: &Table<Value, u32>) -> Vec<Value> {
    let body = &function[block];
    let mut inside: FxHashMap<Value, u32> = FxHashMap::default();
    let operands = body.instructions.iter().flat_map(|&value| function[value].operands.iter().copied());
    operands.chain(body.terminator.operand()).for_each(|operand| *inside.entry(operand).or_default() += 1);
    body.instructions.iter().copied().filter(|&value| uses[value] > inside.get(&value).copied().unwrap_or(0)).collect()
}

fn unroll(function: &mut Function, counted: &Counted, streams: &[Stream], escaping: &[Value], results: &mut Results) {
    let (header, entry_edge) = (counted.header, counted.entry_edge);
    let Terminator::Branch { condition, if_true, if_false } = function[header].terminator else {
        unreachable!("a counted loop ends in a branch")
    };
    let body = function[header].instructions.clone();
    let (phis, computed) = body.split_at(function.phis(header).count());
    let exit = function.split_edge(header, if if_true == header { if_false } else { if_true });
    let choice = function.split_edge(function[header].predecessors[entry_edge], header);
    let [batches, tail, rest] = [(); 3].map(|()| function.add_block());
    function.move_terminator(choice, rest);
    let mut builder = Builder { position: function[condition].position, function, block: choice };
    let start = builder.function[counted.counter].operands[entry_edge];
    let has_batch = counted.has_more(&mut builder, start, BATCH - 1);
    builder.branch(has_batch, batches, rest);

    builder.block = batches;
    let incoming = |function: &Function, edge: usize| phis.iter().map(|&phi| function[phi].operands[edge]).collect();
    let (starts, nexts): (Vec<Value>, Vec<Value>) =
        (incoming(builder.function, entry_edge), incoming(builder.function, 1 - entry_edge));
    let new_phis: Vec<Value> = starts.iter().map(|&start| builder.push(Op::Phi, builder.ty(start), &[start])).collect();
    let (mut copies, mut carried) = (FxHashMap::default(), new_phis.clone());
    let mut loaded = vec![None; streams.len()];
    for round in 0..BATCH {
        copies.extend(phis.iter().copied().zip(carried));
        for &value in computed {
            let Instruction { op, ty, mut operands, flags, position, .. } = builder.function[value].clone();
            operands.iter_mut().for_each(|operand| *operand = copies.get(operand).copied().unwrap_or(*operand));
            builder.position = position;
            let copy = match streams.iter().position(|stream| stream.load == value) {
                Some(index) => element(&mut builder, &streams[index], operands[0], round, &mut loaded[index]),
                None => builder.push_with(op, ty, &operands, flags),
            };
            copies.insert(value, copy);
        }
        carried = nexts.iter().map(|next| copies.get(next).copied().unwrap_or(*next)).collect();
    }
    let counter = phis.iter().position(|&phi| phi == counted.counter).expect("the counter is one of the phis");
    let has_another = counted.is_far(&mut builder, new_phis[counter], 2 * BATCH - 1);
    builder.branch(has_another, batches, tail);

    builder.block = tail;
    let targets = [if_true, if_false].map(|target| if target == header { rest } else { exit });
    builder.branch(copies[&condition], targets[0], targets[1]);
    for (index, &phi) in phis.iter().enumerate() {
        function.values.operands_mut(new_phis[index]).push(carried[index]);
        let resumed = function.add_phi(rest, function.ty(phi), &[starts[index], carried[index]]);
        function.values.operands_mut(phi)[entry_edge] = resumed;
    }
    for &value in escaping {
        results.insert(value, (function.add_phi(exit, function.ty(value), &[value, copies[&value]]), [header, exit]));
    }
}

/// What a stream reads in one round of a batch. `loaded` is its last wide load, which is renewed when it is used up.
fn element(builder: &mut Builder, stream: &Stream, address: Value, round: usize, loaded: &mut Option<Value>) -> Value {
    // Only a single dword may be unaligned.
    let count = if stream.bytes < 4 { 1 } else { MAX_DWORDS };
    let offset = round as u32 * stream.bytes % (4 * count);
    let wide = loaded
        .filter(|_| offset > 0)
        .unwrap_or_else(|| builder.load(Type::dwords(count as usize), address, stream.access));
    *loaded = Some(wide);
    let (ty, first) = (builder.ty(stream.load), offset as usize / 4);
    let bits = match stream.bytes {
        bytes @ (1 | 2) => {
            let shifted = builder.binary_constant(Binary::LShr, wide, (8 * offset).into());
            builder.cast(Cast::Truncate, shifted, if bytes == 1 { Type::I8 } else { Type::I16 })
        }
        4 => builder.extract(wide, first),
        _ => {
            let pair = [first, first + 1].map(|index| builder.extract(wide, index));
            builder.push(Op::Build, ty, &pair)
        }
    };
    builder.cast(Cast::Bits, bits, ty)
}
