//! Blocks, edges, and where values are defined and used.

use rustc_hash::FxHashSet;

use super::{Check, PRIVATE, check_type, ensure, has_address, operands};
use crate::{Block, Dominators, Function, Module, Op, Table, Terminator, Type, Value};

/// A broken rule in a function's body.
pub(super) struct Fault {
    pub block: Block,
    pub value: Option<Value>,
    pub reason: String,
}

fn at(block: Block, value: Option<Value>) -> impl FnOnce(String) -> Fault {
    move |reason| Fault { block, value, reason }
}

/// The block of each instruction, and its index there.
type Places = Table<Value, Option<(Block, u32)>>;

pub(super) fn check_body(module: &Module, function: &Function) -> Result<(), Fault> {
    check_edges(function)?;
    let mut places: Places = Table::filled(function.values.len(), None);
    for &block in &function.layout {
        for (index, &value) in function[block].instructions.iter().enumerate() {
            check_place(module, function, &mut places, block, index).map_err(at(block, Some(value)))?;
        }
    }
    let body = Body { module, function, places, dominators: Dominators::new(function) };
    for &block in &function.layout {
        for (index, &value) in function[block].instructions.iter().enumerate() {
            body.check_instruction(block, index as u32, value).map_err(at(block, Some(value)))?;
        }
        body.check_terminator(block).map_err(at(block, None))?;
    }
    Ok(())
}

fn check_edges(function: &Function) -> Result<(), Fault> {
    let fail = |block, reason: String| Err(at(block, None)(reason));
    let mut sources: Table<Block, Option<Vec<Block>>> = Table::filled(function.blocks.len(), None);
    for &block in &function.layout {
        match sources.get(block) {
            None => return fail(block, "the layout has a block that does not exist".into()),
            Some(Some(_)) => return fail(block, "the block is in the layout twice".into()),
            Some(None) => sources[block] = Some(Vec::new()),
        }
    }
    for &block in &function.layout {
        for target in function.successors(block) {
            if target == function.entry() {
                return fail(block, "nothing may branch to the entry block".into());
            }
            match sources.get(target) {
                Some(Some(_)) => sources[target].get_or_insert_default().push(block),
                _ => return fail(block, format!("its target {target:?} is not in the layout")),
            }
        }
    }
    for &block in &function.layout {
        let (mut listed, mut actual) =
            (function[block].predecessors.clone(), sources[block].take().unwrap_or_default());
        listed.sort_unstable();
        actual.sort_unstable();
        if listed[..] != actual[..] {
            return fail(block, format!("its predecessors are listed as {listed:?}, but {actual:?} go to it"));
        }
    }
    Ok(())
}

fn check_place(module: &Module, function: &Function, places: &mut Places, block: Block, index: usize) -> Check {
    let instructions = &function[block].instructions;
    let value = instructions[index];
    let instruction = function.values.get(value).ok_or("the instruction does not exist")?;
    check_type(module, instruction.ty)?;
    ensure!(instruction.op.is_placed(), "{} cannot stand in a block", instruction.op);
    ensure!(places[value].replace((block, index as u32)).is_none(), "the instruction stands in two places");
    match instruction.op {
        Op::Phi => {
            let leads = index == 0 || function[instructions[index - 1]].op == Op::Phi;
            ensure!(leads, "a phi follows an instruction that is not one");
            ensure!(block != function.entry(), "the entry block cannot have a phi");
            let (operands, edges) = (instruction.operands.len(), function[block].predecessors.len());
            ensure!(operands == edges, "the phi has {operands} operands for {edges} predecessors");
        }
        Op::Alloca { .. } => {
            ensure!(block == function.entry(), "an alloca must stand in the entry block");
        }
        _ => {}
    }
    Ok(())
}

struct Body<'a> {
    module: &'a Module,
    function: &'a Function,
    places: Places,
    dominators: Dominators,
}

impl Body<'_> {
    fn check_instruction(&self, block: Block, index: u32, value: Value) -> Check {
        let instruction = &self.function[value];
        for (number, &operand) in instruction.operands.iter().enumerate() {
            let user = match instruction.op {
                Op::Phi => (self.function[block].predecessors[number], u32::MAX),
                _ => (block, index),
            };
            self.check_use(operand, user)
                .map_err(|reason| format!("operand {number} of {} {reason}", instruction.op))?;
        }
        operands::check(self.module, self.function, instruction)
    }

    fn check_terminator(&self, block: Block) -> Check {
        let terminator = &self.function[block].terminator;
        let mut ty = Type::Void;
        if let Some(operand) = terminator.operand() {
            self.check_use(operand, (block, u32::MAX))
                .map_err(|reason| format!("the terminator's operand {reason}"))?;
            ty = self.function.ty(operand);
        }
        match terminator {
            Terminator::Return(_) => {
                ensure!(ty == self.function.result, "it returns {ty} from a function of {}", self.function.result);
            }
            Terminator::Branch { .. } => {
                ensure!(ty == Type::BOOL, "a branch needs an i1, not {ty}");
            }
            Terminator::Switch { cases, .. } => {
                ensure!(ty.is_int() && !ty.is_vector(), "a switch needs an integer, not {ty}");
                let mut seen = FxHashSet::default();
                for &(case, _) in cases {
                    ensure!(case <= ty.mask(), "the case {case} does not fit in {ty}");
                    ensure!(seen.insert(case), "the switch has the case {case} twice");
                }
            }
            Terminator::Jump(_) | Terminator::Unreachable => {}
        }
        Ok(())
    }

    /// The reason continues a sentence whose subject is the operand.
    fn check_use(&self, operand: Value, (block, index): (Block, u32)) -> Check {
        let definition = self.function.values.get(operand).ok_or("does not exist")?;
        let ty = definition.ty;
        check_type(self.module, ty).map_err(|reason| format!("is malformed: {reason}"))?;
        ensure!(ty != Type::Void, "gives no value");
        match definition.op {
            Op::Alias(_) => return Err("is an alias that was not resolved".into()),
            Op::Undefined => {}
            Op::Constant(bits) => {
                ensure!(bits <= ty.mask(), "is a constant, {bits:#x}, that does not fit in {ty}");
            }
            Op::Parameter(number) => {
                let declared = self.function.parameters.get(number as usize).map(|parameter| parameter.ty);
                ensure!(declared == Some(ty), "is parameter {number} as {ty}, which the function does not take");
            }
            Op::Global(id) => {
                let global = self.module.globals.get(id).ok_or("is a variable that does not exist")?;
                ensure!(ty == Type::pointer(global.space), "is `{}` as {ty}, but it lives elsewhere", global.name);
            }
            Op::Function(id) => {
                ensure!(has_address(self.module, id), "is the address of a function that does not exist");
                ensure!(ty == PRIVATE, "is the address of a function as {ty}, not as a private pointer");
            }
            op => {
                let (home, place) = self.places[operand].ok_or_else(|| format!("is {op} that is in no block"))?;
                let available = if home == block { place < index } else { self.dominators.dominates(home, block) };
                ensure!(available || !self.dominators.is_reachable(block), "is not defined on every path to this use");
            }
        }
        Ok(())
    }
}
