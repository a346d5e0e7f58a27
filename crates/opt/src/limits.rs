//! The limits on a program as a whole, and on how much the passes may add to it. `docs/limits.md` states them.
//!
//! What must grow is measured before any of it is made, so a refusal comes at once. What need not grow stops when it
//! has used its room. Both depend on the program alone, and not on the order in which threads take its kernels.

use xebec_ir::{
    AddressSpace, Aggregates, Contents, Function, FunctionId, Module, Op, Position, Refusal, Table, Terminator, Value,
};

use crate::analysis::bulk::total_bulk;
use crate::analysis::calls::CallGraph;
use crate::improve::split_aggregates::MAX_MEMBERS;

/// The most instructions in a program, where a function counts once for each kernel that reaches it.
const MAX_PROGRAM_SIZE: usize = 1 << 26;
/// The most parameters of a function.
const MAX_PARAMETERS: usize = 4096;
/// The most cases of a switch, and the most blocks that lead to one. Time grows with the square of either.
const MAX_EDGES: usize = 1 << 16;

/// Each kind of optional growth may add so many instructions to any program,
const BASE_GROWTH: usize = 1 << 19;
/// and so many more for each that the program has.
pub const GROWTH_FACTOR: usize = 16;
/// A kernel's code should not depend on its neighbours, so each may unroll so many instructions,
const OWN_GROWTH: usize = 1 << 17;
/// unless they would then come to more than this together.
const ALL_OWN_GROWTH: usize = 1 << 25;

/// The bytes of a name that take as much of a binary as an instruction does.
const INSTRUCTION_BYTES: usize = 16;

/// How many instructions a program of this size may gain in one way.
pub fn allowed_growth(size: usize) -> usize {
    BASE_GROWTH + GROWTH_FACTOR * size
}

/// The room for unrolling and early inlining.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// What the function at hand may take besides its own part.
    spare: usize,
    /// No function counts as larger than the program was, so that growth does not earn room for more.
    program_size: usize,
}

impl Room {
    /// For functions that are improved one after another, and [take](Self::take) from it.
    pub fn for_program(size: usize) -> Self {
        Self { spare: allowed_growth(size), program_size: size }
    }

    /// What is left, for each of so many functions that may be improved at once.
    pub fn shared_by(self, functions: usize) -> Self {
        let share = |room: usize| room / functions.max(1);
        Self { spare: share(self.spare.min(BASE_GROWTH)).max(share(ALL_OWN_GROWTH).min(OWN_GROWTH)), ..self }
    }

    pub fn take(&mut self, instructions: usize) {
        self.spare = self.spare.saturating_sub(instructions);
    }

    /// How many instructions a pass may add to a function.
    pub fn of(self, function: &Function) -> usize {
        self.spare + GROWTH_FACTOR * function.instruction_count().min(self.program_size)
    }
}

/// Refuses a module that is past a limit. Gives its number of instructions.
pub fn check(module: &Module) -> Result<usize, Refusal> {
    module.functions.values().try_for_each(check_function)?;
    check_size(module)?;
    Ok(module.functions.values().map(Function::instruction_count).sum())
}

/// Refuses a program that is too large.
pub fn check_size(module: &Module) -> Result<(), Refusal> {
    let has_private_data = module.globals.values().any(|global| global.space == AddressSpace::Private);
    let size = |function| lowered_size(function, module, has_private_data);
    let sizes: Table<FunctionId, usize> = module.functions.values().map(size).collect();
    if sizes.values().sum::<usize>().saturating_mul(module.kernels().count()) > MAX_PROGRAM_SIZE {
        check_copies(module, &sizes)?;
    }
    Ok(())
}

fn check_function(function: &Function) -> Result<(), Refusal> {
    let refuse = |position, subject: &str, count: usize, parts: &str, limit: usize| {
        Err(Refusal::new(function, position, format!("{subject} has {count} {parts}; the limit is {limit}")))
    };
    if function.parameters.len() > MAX_PARAMETERS {
        return refuse(Position::default(), "it", function.parameters.len(), "parameters", MAX_PARAMETERS);
    }
    for block in function.layout.iter().map(|&block| &function[block]) {
        if case_count(&block.terminator) > MAX_EDGES {
            return refuse(block.position, "a switch", case_count(&block.terminator), "cases", MAX_EDGES);
        }
        if block.predecessors.len() > MAX_EDGES {
            return refuse(block.position, "a block", block.predecessors.len(), "predecessors", MAX_EDGES);
        }
    }
    Ok(())
}

pub fn case_count(terminator: &Terminator) -> usize {
    if let Terminator::Switch { cases, .. } = terminator { cases.len() } else { 0 }
}

/// About how many instructions one copy of a function comes to, with the few things counted that lower to very many.
fn lowered_size(function: &Function, module: &Module, has_private_data: bool) -> usize {
    let blocks = function.layout.iter().map(|&block| &function[block]);
    let mut size = blocks.map(|block| block.instructions.len() + 1 + case_count(&block.terminator)).sum();
    size += function.name.len() / INSTRUCTION_BYTES;
    if function.may_have(Contents::AGGREGATE) {
        size += function.instructions().map(|value| moved_members(function, value, &module.aggregates)).sum::<usize>();
    }
    if has_private_data && function.may_have(Contents::GLOBAL) {
        let copied_dwords = |op: Op| match op {
            Op::Global(id) if module.globals[id].space == AddressSpace::Private => module.globals[id].size / 4,
            _ => 0,
        };
        size += function.values.values().map(|it| copied_dwords(it.op).min(MAX_MEMBERS) as usize).sum::<usize>();
    }
    size
}

/// How many members a load, a store, a select or a phi moves. A value that has too many is refused by itself.
pub fn moved_members(function: &Function, value: Value, aggregates: &Aggregates) -> usize {
    let instruction = &function[value];
    let members = |ty| aggregates.total_members(ty).min(MAX_MEMBERS) as usize;
    match instruction.op {
        Op::Load(_) | Op::Select => members(instruction.ty),
        Op::Store(_) => members(function.ty(instruction.operands[0])),
        Op::Phi => members(instruction.ty) * instruction.operands.len(),
        _ => 0,
    }
}

#[cold]
fn check_copies(module: &Module, sizes: &Table<FunctionId, usize>) -> Result<(), Refusal> {
    let (_, Some(kernel)) = size_with_copies(module, &CallGraph::new(module), sizes) else { return Ok(()) };
    let reason = format!(
        "the kernels up to this one, each with a copy of all that it calls, pass the limit of {MAX_PROGRAM_SIZE} \
         instructions in one program"
    );
    Err(Refusal::new(kernel, Position::default(), reason))
}

/// The room for inlining. A kernel's first copy of a callee costs the same whether it is inlined or not.
#[cold]
pub fn growth_with_copies(module: &Module, graph: &CallGraph) -> usize {
    let copies = |size: fn(&Function) -> usize| {
        size_with_copies(module, graph, &module.functions.values().map(size).collect()).0
    };
    (allowed_growth(copies(Function::instruction_count)) + copies(total_bulk)).min(MAX_PROGRAM_SIZE)
}

/// Each kernel gets its own copy of all that it calls. Gives the sum, and the kernel at which it passes the limit.
fn size_with_copies<'a>(
    module: &'a Module,
    graph: &CallGraph,
    sizes: &Table<FunctionId, usize>,
) -> (usize, Option<&'a Function>) {
    let (mut total, mut last_kernel) = (0, Table::filled(sizes.len(), None));
    for (id, kernel) in module.kernels() {
        let mut pending = vec![id];
        while let Some(reached) = pending.pop() {
            if last_kernel[reached].replace(id) != Some(id) {
                total += sizes[reached];
                pending.extend(&graph.callees[reached]);
            }
        }
        if total > MAX_PROGRAM_SIZE {
            return (total, Some(kernel));
        }
    }
    (total, None)
}
