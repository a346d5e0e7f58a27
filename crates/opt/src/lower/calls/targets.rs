//! Makes the target of each call through a pointer uniform, since a thread can jump to one place only.
//!
//! Where lanes may differ, a loop takes the first lane's target, calls it for all lanes that share it, and goes round
//! for the rest. This comes after all optimisation, which would move the call out of the loop.

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::{
    Builder, Calling, Contents, Dominators, Function, IntPredicate, Loops, Module, Op, Rewrite, Type, Value,
};

use crate::Uniformity;
use crate::lower::localize_vectors::localize;
use crate::lower::parts::{Pieces, Scheme};
use crate::lower::scalarize::Elements;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "serialize-call-targets",
    summary: "Turns a call through a pointer that differs between lanes into a loop over its targets",
    run: |unit, optimizer| {
        serialize(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

/// The lowered calls through pointers whose targets vary, by this analysis.
pub fn with_varying_target(
    function: &Function,
    module: &Module,
    analyse: fn(&Function, &Dominators, &Loops) -> Uniformity,
) -> Vec<Value> {
    if !function.may_have(Contents::CALL) {
        return Vec::new();
    }
    let is_through_pointer = |&value: &Value| {
        let Op::Call(callee) = function[value].op else { return false };
        let attributes = &module.functions[callee].attributes;
        attributes.calling == Calling::Prototype && attributes.convention.is_some()
    };
    let mut calls: Vec<Value> = function.instructions().filter(is_through_pointer).collect();
    if !calls.is_empty() {
        let (dominators, loops) = function.control_flow();
        let uniformity = analyse(function, &dominators, &loops);
        calls.retain(|&call| function[call].operands.last().is_some_and(|&target| !uniformity.is_uniform(target)));
    }
    calls
}

fn serialize(function: &mut Function, module: &Module) {
    let calls: FxHashSet<Value> = with_varying_target(function, module, Uniformity::new).into_iter().collect();
    if calls.is_empty() {
        return;
    }
    let mut results: FxHashMap<Value, Pieces> = FxHashMap::default();
    function.rewrite_all(|builder, value| match (builder.function[value].op, &builder.function[value].operands[..]) {
        (Op::ExtractElement, &[vector, index])
            if let (Some(dwords), Some(index)) = (results.get(&vector), builder.function.constant_bits(index)) =>
        {
            Rewrite::Replace(dwords[index as usize])
        }
        _ if calls.contains(&value) => {
            let dwords = loop_over_targets(builder, value);
            if let [only] = dwords[..] {
                return Rewrite::Replace(only);
            }
            results.insert(value, dwords);
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
    localize(function);
}

/// Gives the dwords of the result.
fn loop_over_targets(builder: &mut Builder, call: Value) -> Pieces {
    let mut call = builder.function[call].clone();
    let [header, chosen, latch, after] = [(); 4].map(|()| builder.function.add_block());
    builder.jump(header);

    builder.block = header;
    let target = call.operands.last_mut().expect("a prototype has a target");
    let first = builder.push(Op::FirstLane, Type::I32, &[*target]);
    let is_chosen = builder.compare(IntPredicate::Eq, std::mem::replace(target, first), first);
    builder.branch(is_chosen, chosen, latch);

    builder.block = chosen;
    let result = builder.push(call.op, call.ty, &call.operands);
    let dwords = if call.ty == Type::Void { Pieces::new() } else { Elements::take_apart(builder, result) };
    builder.jump(latch);

    builder.block = latch;
    let undefined = builder.function.undefined(Type::I32);
    let dwords = dwords.into_iter().map(|dword| builder.push(Op::Phi, Type::I32, &[undefined, dword])).collect();
    builder.branch(is_chosen, after, header);
    builder.block = after;
    dwords
}
