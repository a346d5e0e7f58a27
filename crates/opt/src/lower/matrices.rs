//! Prepares a function for the matrix engine, which reads and writes runs of whole registers.
//!
//! A sub-group's block reads and writes are usually written out lane by lane, so that they suit any width and any number
//! of lanes. A kernel with a matrix product has one width and full sub-groups, so there they move whole registers. Only
//! inlining shows which kernels those are, so in a module with a product they wait until then.

use rustc_hash::FxHashMap;
use xebec_builtins::expand_collective;
use xebec_ir::{
    Access, AddressSpace, Builder, Cast, Collective, Contents, Function, Instruction, MatrixProduct, Op, Operands,
    Refusal, Rewrite, Type, Value,
};

use super::has;
use super::parts::Scheme;
use super::scalarize::Elements;
use crate::pass::Pass;

/// The most that a message moves from one address: 64 dwords.
const MAX_MESSAGE_BYTES: usize = 256;
/// `cl_intel_subgroups` and its forms for other types align every block to at least a dword.
const BLOCK: Access = Access::aligned(4);

pub const BLOCKS: Pass = Pass {
    name: "lower-blocks",
    summary: "Makes the block reads and writes of a kernel with matrix products move whole registers",
    run: |unit, optimizer| match optimizer.shared.has_matrices {
        true => lower_blocks(&mut unit.function),
        false => Ok(()),
    },
};

pub const EDGES: Pass = Pass {
    name: "split-tile-edges",
    summary: "Gives each branch that brings a matrix to a phi a block of its own",
    run: |unit, _| {
        if unit.function.may_have(Contents::MATRIX) {
            split_edges(&mut unit.function);
        }
        Ok(())
    },
};

/// Whether this is a block read or write that could move whole registers.
pub fn is_global_block(function: &Function, instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Collective(Collective::BlockRead | Collective::BlockWrite))
        && function.ty(instruction.operands[0]).address_space() == Some(AddressSpace::Global)
}

#[cold]
fn lower_blocks(function: &mut Function) -> Result<(), Refusal> {
    let required = function.kernel.as_ref().and_then(|kernel| kernel.required_sub_group_size);
    let is_product =
        |it: &Instruction| matches!(it.op, Op::MatrixProduct(product) if required == Some(product.lanes.into()));
    let lanes = required.filter(|_| has(function, Contents::MATRIX, is_product)).map(|lanes| lanes as usize);
    // For each block of words, the same bytes as rows of dwords.
    let mut paired: FxHashMap<Value, Operands> = FxHashMap::default();
    let factors: FxHashMap<Value, Value> =
        function.instructions().filter_map(|value| Some((value, block_of_words(function, value)?))).collect();
    factors.values().for_each(|&block| _ = paired.insert(block, Operands::new()));
    function.rewrite(|builder, value| {
        let instruction = builder.function[value].clone();
        if let Some(rows) = factors.get(&value).map(|block| &paired[block]).filter(|rows| !rows.is_empty()) {
            let rest = &instruction.operands[instruction.ty.lanes()..];
            return Ok(Rewrite::Replace(builder.push(instruction.op, instruction.ty, &[rows, rest].concat())));
        }
        if !is_global_block(builder.function, &instruction) {
            return Ok(Rewrite::Keep);
        }
        let Some(lanes) = lanes else { return expand_collective(builder, value, None) };
        let ty = instruction.ty;
        match instruction.operands[..] {
            [pointer] if is_dwords(ty) => {
                let rows = load_rows(builder, pointer, ty.lanes(), lanes);
                let whole = Elements::put_together(builder, &rows, Type::dwords(ty.lanes()));
                return Ok(Rewrite::Replace(builder.cast(Cast::Bits, whole, ty)));
            }
            [pointer] if let Some(rows) = paired.get_mut(&value) => {
                *rows = load_rows(builder, pointer, ty.lanes() / 2, lanes)
            }
            [pointer, data] if is_dwords(builder.ty(data)) => {
                store_rows(builder, pointer, data, lanes);
                return Ok(Rewrite::Remove);
            }
            _ => {}
        }
        expand_collective(builder, value, None)
    })
}

fn is_dwords(ty: Type) -> bool {
    ty.bits() == 32 && matches!(ty.lanes(), 1 | 2 | 4 | 8)
}

/// If this is a product whose left factor is all the words of one block read, in their order: that read.
fn block_of_words(function: &Function, product: Value) -> Option<Value> {
    let Instruction { op: Op::MatrixProduct(_), ty, ref operands, .. } = function[product] else { return None };
    let [left, ..] = MatrixProduct::split(operands, ty.lanes());
    let block = *function[left[0]].operands.first()?;
    let is_element = |(index, &word): (u64, &Value)| {
        let Instruction { op, ref operands, .. } = function[word];
        op == Op::ExtractElement && operands[0] == block && function.constant_bits(operands[1]) == Some(index)
    };
    let is_words = function.ty(block) == ty.with_element(Type::I16) && left.len() == ty.lanes();
    (is_words && (0..).zip(left).all(is_element) && is_global_block(function, &function[block])).then_some(block)
}

fn load_rows(builder: &mut Builder, pointer: Value, count: usize, lanes: usize) -> Operands {
    let step = count.min(MAX_MESSAGE_BYTES / (4 * lanes));
    let mut rows = Operands::new();
    for first in (0..count).step_by(step) {
        let address = builder.offset_bytes(pointer, (4 * lanes * first) as u64);
        let loaded = builder.push(Op::LoadRows(BLOCK), Type::dwords(step), &[address]);
        rows.extend(Elements::take_apart(builder, loaded));
    }
    rows
}

fn store_rows(builder: &mut Builder, pointer: Value, data: Value, lanes: usize) {
    let bits = builder.cast(Cast::Bits, data, Type::dwords(builder.ty(data).lanes()));
    let rows = Elements::take_apart(builder, bits);
    for (index, rows) in (0..).zip(rows.chunks(MAX_MESSAGE_BYTES / (4 * lanes))) {
        let address = builder.offset_bytes(pointer, index * MAX_MESSAGE_BYTES as u64);
        builder.push(Op::StoreRows(BLOCK), Type::Void, &[rows, &[address]].concat());
    }
}

/// A phi's constant is put in a register at the end of the block before it. The test in front of a loop would so hold
/// every tile twice: once for the loop, and once for the way around it.
#[cold]
fn split_edges(function: &mut Function) {
    let dominators = function.control_flow().0;
    let mut edges = Vec::new();
    for &block in function.layout.iter().filter(|&&block| function.phis(block).count() >= MatrixProduct::DEPTH) {
        let is_critical = |&&from: &&_| function.successors(from).len() > 1 && !dominators.dominates(block, from);
        edges.extend(function[block].predecessors.iter().filter(is_critical).map(|&from| (from, block)));
    }
    edges.into_iter().for_each(|(from, to)| _ = function.split_edge(from, to));
}
