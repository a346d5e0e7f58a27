//! What unrolling would make constant. It is an estimate, which decides only what is worth unrolling.

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Binary, Block, Cast, Function, Id, Loop, Loops, Op, Table, Value};

/// The largest array that is worth having in registers, in bytes.
const MAX_ARRAY_SIZE: u32 = 1024;
/// The largest that is likely to be in registers even with a variable index.
const MAX_SHORT_ARRAY_SIZE: u32 = 128;

/// The loops whose counters a value depends on, a bit each; `None` if it also depends on something else that is not
/// constant. The addresses of variables count as constants.
type Sources = Option<u64>;

/// Loops that share a bit are at worst given the wrong budget.
fn bit(id: Loop) -> u64 {
    1 << (id.index() % 64)
}

fn union(first: Sources, second: Sources) -> Sources {
    Some(first? | second?)
}

/// The result of the analysis.
pub struct Counters {
    sources: Table<Value, Sources>,
    /// The loops that index arrays whose every index unrolling can make constant.
    index_arrays: u64,
    /// Those among them that index a long one.
    index_long_arrays: u64,
}

impl Counters {
    /// Analyses a function whose layout is a reverse postorder.
    pub fn new(function: &Function, loops: &Loops) -> Self {
        let is_fixed = |op| matches!(op, Op::Constant(_) | Op::Global(_) | Op::Alloca { .. });
        let sources = function.values.values().map(|value| is_fixed(value.op).then_some(0)).collect();
        let mut counters = Self { sources, index_arrays: 0, index_long_arrays: 0 };
        let mut exits: [Sources; 64] = [None; 64];
        for &block in &function.layout {
            let around = loops.innermost(block);
            let headed = around.filter(|&id| loops[id].header == block);
            for &value in &function[block].instructions {
                counters.sources[value] = counters.sources_of(function, value, headed);
            }
            if let Some(id) = around {
                let exit = &mut exits[id.index() % 64];
                *exit = exit.or_else(|| counters.sources_of_exit(function, loops, id, block));
            }
        }
        // A loop can be unrolled only after those that its trip count depends on.
        let with_exits = |sources: u64| {
            (0..64).try_fold(sources, |all, index| Some(if all >> index & 1 == 0 { all } else { all | exits[index]? }))
        };
        for (array, sources) in counters.sources_of_arrays(function) {
            let sources = sources.and_then(with_exits).unwrap_or(0);
            counters.index_arrays |= sources;
            if !matches!(function[array].op, Op::Alloca { size: ..=MAX_SHORT_ARRAY_SIZE, .. }) {
                counters.index_long_arrays |= sources;
            }
        }
        counters
    }

    /// Whether unrolling this loop alone makes the value constant.
    pub fn folds(&self, id: Loop, value: Value) -> bool {
        self.sources[value].is_some_and(|sources| sources & !bit(id) == 0)
    }

    /// Whether the loop is one of those that, once unrolled, let a private array become values.
    pub fn indexes_array(&self, id: Loop) -> bool {
        self.index_arrays & bit(id) != 0
    }

    /// Whether one of those arrays would otherwise be in memory.
    pub fn indexes_long_array(&self, id: Loop) -> bool {
        self.index_long_arrays & bit(id) != 0
    }

    /// Whether the instruction accesses private memory at an address that depends on the loop's counter.
    pub fn is_indexed_access(&self, function: &Function, id: Loop, value: Value) -> bool {
        function[value].address().iter().any(|&pointer| {
            matches!(function.ty(pointer).address_space(), Some(AddressSpace::Private | AddressSpace::Generic))
                && self.sources[pointer].is_some_and(|sources| sources & bit(id) != 0)
        })
    }

    /// `headed` is the loop in whose header the value stands.
    fn sources_of(&self, function: &Function, value: Value, headed: Option<Loop>) -> Sources {
        let operands = function[value].operands.iter().copied();
        let is_step =
            |next: Value| matches!(function[next].operands[..], [x, y] if x == value && self.sources[y].is_some());
        let is_constant_memory = |pointer| function.ty(pointer).address_space() == Some(AddressSpace::Constant);
        match function[value].op {
            Op::Alloca { .. } => Some(0),
            Op::Phi => {
                operands.filter(|&next| !is_step(next)).map(|start| self.sources[start]).fold(headed.map(bit), union)
            }
            Op::Load(_) if is_constant_memory(function[value].operands[0]) => self.sources[function[value].operands[0]],
            op if op.is_pure() => operands.map(|operand| self.sources[operand]).reduce(union)?,
            _ => None,
        }
    }

    /// The sources of a condition on which the block leaves the loop.
    fn sources_of_exit(&self, function: &Function, loops: &Loops, id: Loop, block: Block) -> Sources {
        let leaves = function.successors(block).iter().any(|&next| !loops.contains(id, next));
        let condition = function[block].terminator.operand().filter(|_| leaves)?;
        let parts = match function[condition].op {
            Op::Binary(Binary::And | Binary::Or) => &function[condition].operands[..],
            _ => &[condition],
        };
        parts.iter().find_map(|&part| self.sources[part])
    }

    /// For each small private array, the sources of all the addresses in it.
    fn sources_of_arrays(&self, function: &Function) -> FxHashMap<Value, Sources> {
        let mut arrays: Table<Value, Option<Value>> = Table::filled(function.values.len(), None);
        let mut all_sources = FxHashMap::default();
        for value in function.instructions() {
            let operands = &function[value].operands;
            arrays[value] = match function[value].op {
                Op::Alloca { size: ..=MAX_ARRAY_SIZE, .. } => Some(value),
                Op::Offset(_) | Op::Cast(Cast::AddressSpace) => arrays[operands[0]],
                Op::Phi => operands.iter().find_map(|&operand| arrays[operand]),
                _ => None,
            };
            if let Some(array) = arrays[value] {
                let sources = all_sources.entry(array).or_insert(Some(0));
                *sources = union(*sources, self.sources[value]);
            }
        }
        all_sources
    }
}
