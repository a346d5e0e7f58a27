//! Regroups a sum, or a chain of one logical operation, so that its constants fold and its invariant terms combine
//! outside the loop.
//!
//! A chain is a tree of one operation whose inner results have no other user. Its constants and invariant terms are
//! taken out where they stand and applied once at the root. The rest keeps its shape, so no other value lives longer.

use smallvec::SmallVec;
use xebec_ir::{Binary, Block, Builder, Flags, Function, Loops, Op, Rewrite, Table, Value};

use super::simplify::simplify;
use crate::analysis::known_bits::is_integer;
use crate::analysis::remat_chains::is_copy;
use crate::pass::Pass;

/// The most operations of one chain that are regrouped together.
const MAX_CHAIN: usize = 16;

pub const PASS: Pass = Pass {
    name: "reassociate",
    summary: "Gathers the constants and the loop-invariant terms of sums and logical chains",
    run: |unit, optimizer| {
        if reassociate(&mut unit.function) {
            simplify(&mut unit.function, &optimizer.module);
        }
        Ok(())
    },
};

fn chain_op(function: &Function, value: Value) -> Option<Binary> {
    match function[value].op {
        _ if is_copy(&function[value]) => None,
        Op::Binary(op @ (Binary::Add | Binary::Xor | Binary::And | Binary::Or)) if is_integer(function.ty(value)) => {
            Some(op)
        }
        _ => None,
    }
}

/// Whether anything changed.
fn reassociate(function: &mut Function) -> bool {
    function.remove_unreachable_blocks();
    let loops = function.control_flow().1;
    let (uses, homes) = (function.use_counts(), function.defining_blocks());
    // How many loops around a value can change it, and how many operations the chain under it has.
    let mut depths = Table::filled(function.values.len(), 0);
    let mut lengths = Table::filled(function.values.len(), 0);
    let mut is_inner = Table::filled(function.values.len(), false);
    for value in function.instructions() {
        let (instruction, home) = (&function[value], homes[value].expect("it is in a block"));
        let inherited =
            || instruction.operands.iter().map(|&x| depth_seen_from(&loops, home, homes[x], depths[x])).max();
        let depth = loops.depth(home);
        depths[value] = if depth > 0 && instruction.op.is_pure() { inherited().unwrap_or(0) } else { depth };
        let Some(op) = chain_op(function, value) else { continue };
        lengths[value] = 1;
        for &operand in &instruction.operands {
            let joins = uses[operand] == 1 && homes[operand] == Some(home) && chain_op(function, operand) == Some(op);
            if joins && depths[operand] == depths[value] && lengths[value] + lengths[operand] <= MAX_CHAIN {
                (lengths[value], is_inner[operand]) = (lengths[value] + lengths[operand], true);
            }
        }
    }
    let mut changed = false;
    function.rewrite_all(|builder, root| {
        if is_inner[root] || lengths[root] < 2 {
            return Rewrite::Keep;
        }
        let depth = |value: Value| depth_seen_from(&loops, builder.block, homes[value], depths[value]);
        let mut chain: SmallVec<[Value; MAX_CHAIN]> = SmallVec::from_elem(root, 1);
        let mut movable: SmallVec<[Term; MAX_CHAIN]> = SmallVec::new();
        for index in 0..lengths[root] {
            for (side, &value) in builder.function[chain[index]].operands.iter().enumerate() {
                let is_constant = builder.function.constant_bits(value).is_some();
                if is_inner[value] {
                    chain.push(value);
                } else if is_constant || depth(value) < depths[root] {
                    movable.push(Term {
                        value,
                        user: chain[index],
                        side,
                        rank: if is_constant { 0 } else { 1 + depth(value) },
                    });
                }
            }
        }
        if movable.len() >= 2 {
            regroup(builder, &chain, &mut movable);
            changed = true;
        }
        Rewrite::Keep
    });
    changed
}

/// A value that was left by a loop is fixed from there on.
fn depth_seen_from(loops: &Loops, user: Block, home: Option<Block>, depth: u32) -> u32 {
    let Some(home) = home.filter(|&home| depth > 0 && home != user) else { return depth };
    loops.around(home).find(|&id| loops.contains(id, user)).map_or(0, |id| loops[id].depth.min(depth))
}

/// An operand that leaves its place in a chain.
struct Term {
    value: Value,
    user: Value,
    side: usize,
    /// Constants combine first, then terms from the outermost loop in.
    rank: u32,
}

/// Leaves the operation's identity in each term's place, for the simplifier to remove, and applies the terms last.
fn regroup(builder: &mut Builder, chain: &[Value], terms: &mut [Term]) {
    let root = chain[0];
    let op = chain_op(builder.function, root).expect("the root is part of the chain");
    let identity = builder.constant(builder.ty(root), if op == Binary::And { u64::MAX } else { 0 });
    terms.iter().for_each(|term| builder.function.values.operands_mut(term.user)[term.side] = identity);
    chain.iter().for_each(|&value| builder.function[value].flags = Flags::empty());
    terms.sort_by_key(|term| term.rank);
    let gathered = terms[1..].iter().fold(terms[0].value, |gathered, term| builder.binary(op, gathered, term.value));
    let rest = builder.binary(op, builder.function[root].operands[0], builder.function[root].operands[1]);
    builder.function.values.operands_mut(root).copy_from_slice(&[rest, gathered]);
}
