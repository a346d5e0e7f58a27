//! The instructions that feed an access's address or a select's condition, inside one block.
//!
//! An instruction joins the chain of its user if it is a marked copy, or if nothing else uses it. It joins one chain
//! only, that of the first target to reach it, so the walk visits it once however many paths lead there.

use std::fmt::Write;

use xebec_ir::{Flags, Function, Instruction, Op, Table, Value, define_id};

use super::labels::{block_label, instruction_label};
use crate::pass::Printer;

define_id! {
    /// A chain of a function.
    pub struct Chain;
}

/// One chain.
#[derive(Clone, Debug)]
pub struct ChainData {
    /// In the order of their block; at least one.
    pub instructions: Vec<Value>,
    /// The access or select that they feed.
    pub target: Value,
    /// Whether one of them is a marked copy.
    pub has_copy: bool,
}

/// The result of the analysis.
#[derive(Clone, Debug)]
pub struct Chains {
    /// In the order of their targets.
    pub chains: Table<Chain, ChainData>,
    /// Each instruction's chain. A target is not in its own.
    pub of: Table<Value, Option<Chain>>,
}

/// Whether an instruction of this kind can be in a chain.
pub fn is_link(op: Op) -> bool {
    matches!(op, Op::Cast(_) | Op::Offset(_) | Op::Unary(_) | Op::Binary(_) | Op::IntCompare(_) | Op::FloatCompare(_))
}

/// Whether this is a copy that must stay next to its use.
pub fn is_copy(instruction: &Instruction) -> bool {
    instruction.flags.contains(Flags::REMATERIALIZED) && is_link(instruction.op)
}

/// The operands that a chain can end in.
pub fn fed_operands(instruction: &Instruction) -> &[Value] {
    if instruction.op == Op::Select { &instruction.operands[..1] } else { instruction.address() }
}

impl Chains {
    /// Analyses a function.
    pub fn new(function: &Function) -> Self {
        let uses = function.use_counts();
        let mut result = Self { chains: Table::default(), of: Table::filled(function.values.len(), None) };
        // Among all instructions, from 1.
        let mut places = Table::filled(function.values.len(), 0_u32);
        let mut place = 0;
        for &block in &function.layout {
            let first = place + 1;
            for &target in &function[block].instructions {
                place += 1;
                places[target] = place;
                let id = xebec_ir::Id::new(result.chains.len());
                let mut instructions: Vec<Value> = Vec::new();
                let (mut operands, mut next) = (fed_operands(&function[target]), 0);
                loop {
                    for &operand in operands {
                        let reads = || operands.iter().filter(|&&other| other == operand).count();
                        if places[operand] >= first
                            && result.of[operand].is_none()
                            && is_link(function[operand].op)
                            && (is_copy(&function[operand]) || uses[operand] as usize == reads())
                        {
                            result.of[operand] = Some(id);
                            instructions.push(operand);
                        }
                    }
                    let Some(&member) = instructions.get(next) else { break };
                    (operands, next) = (&function[member].operands, next + 1);
                }
                if !instructions.is_empty() {
                    instructions.sort_unstable_by_key(|&member| places[member]);
                    let has_copy = instructions.iter().any(|&member| is_copy(&function[member]));
                    result.chains.push(ChainData { instructions, target, has_copy });
                }
            }
        }
        result
    }

    /// The same, or nothing after one look if the function has no marked copy.
    pub fn with_copies(function: &Function) -> Option<Self> {
        function.instructions().any(|value| is_copy(&function[value])).then(|| Self::new(function))
    }

    /// The target of an instruction's chain, if that holds a marked copy and so must stay in one piece.
    pub fn bound_target(&self, value: Value) -> Option<Value> {
        self.of[value].map(|id| &self.chains[id]).filter(|chain| chain.has_copy).map(|chain| chain.target)
    }
}

pub(crate) const PRINTER: Printer = Printer {
    name: "remat-chains",
    summary: "The chains that feed addresses and conditions, with their first and last instructions and targets",
    print: |function, _, _| print(function),
};

fn print(function: &Function) -> String {
    let mut places = Table::filled(function.values.len(), 0);
    for &block in &function.layout {
        function[block].instructions.iter().enumerate().for_each(|(place, &value)| places[value] = place);
    }
    let homes = function.defining_blocks();
    let label = |value: Value| instruction_label(function, value, places[value]);
    let mut text = String::new();
    for (number, ChainData { instructions, target, .. }) in Chains::new(function).chains.values().enumerate() {
        let block = block_label(function, homes[*target].expect("a target stands in a block"));
        let (first, last, target) =
            (label(instructions[0]), label(instructions[instructions.len() - 1]), label(*target));
        writeln!(text, "chain {number} in {block}: first {first}, last {last}, target {target}")
            .expect("a string takes any text");
        for &member in instructions {
            let mark = if is_copy(&function[member]) { ", marked" } else { "" };
            writeln!(text, "  {}{mark}", label(member)).expect("a string takes any text");
        }
    }
    text
}
