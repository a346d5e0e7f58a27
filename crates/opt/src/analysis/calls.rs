//! The call graph: who calls whom, its cycles, and the order that bottom-up work needs.

use xebec_ir::{Contents, Function, FunctionId, Module, Op, Table, Value};

/// The direct calls of a module. Calls of declarations and of prototypes count too.
#[derive(Debug)]
pub struct CallGraph {
    /// What each function calls, once for each call.
    pub callees: Table<FunctionId, Vec<FunctionId>>,
    /// Every function, after all that it calls outside its own cycle. The members of a cycle are neighbours.
    pub order: Vec<FunctionId>,
    /// Whether each function can reach itself. One that calls only itself does.
    pub in_cycle: Table<FunctionId, bool>,
}

impl CallGraph {
    /// Finds the strongly connected parts as Tarjan does, with a stack of its own.
    pub fn new(module: &Module) -> Self {
        const UNSEEN: usize = usize::MAX;
        const DONE: usize = usize::MAX - 1;
        let count = module.functions.len();
        let callees: Table<FunctionId, Vec<FunctionId>> =
            module.functions.values().map(|function| calls(function).map(|call| call.1).collect()).collect();
        let (mut order, mut in_cycle) = (Vec::with_capacity(count), Table::filled(count, false));
        // For an open function, the lowest place in `open` that it is known to reach.
        let mut lowest = Table::filled(count, UNSEEN);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in module.functions.ids() {
            let mut next = Some(root).filter(|&root| lowest[root] == UNSEEN);
            loop {
                if let Some(id) = next.take() {
                    lowest[id] = open.len();
                    path.push((id, open.len(), 0));
                    open.push(id);
                }
                let Some(&mut (id, place, ref mut done)) = path.last_mut() else { break };
                match callees[id].get(*done) {
                    Some(&callee) if lowest[callee] == UNSEEN => next = Some(callee),
                    Some(&callee) => {
                        lowest[id] = lowest[id].min(lowest[callee]);
                        *done += 1;
                    }
                    None => {
                        path.pop();
                        if lowest[id] == place {
                            let is_cycle = open.len() > place + 1 || callees[id].contains(&id);
                            for member in open.drain(place..).rev() {
                                (lowest[member], in_cycle[member]) = (DONE, is_cycle);
                                order.push(member);
                            }
                        }
                    }
                }
            }
        }
        Self { callees, order, in_cycle }
    }

    /// Who calls each function, once for each call.
    pub fn callers(&self) -> Table<FunctionId, Vec<FunctionId>> {
        let mut callers = Table::filled(self.callees.len(), Vec::new());
        for (caller, callees) in self.callees.iter() {
            callees.iter().for_each(|&callee| callers[callee].push(caller));
        }
        callers
    }
}

/// Whether each function is one of `roots`, or is reached from one along `edges`.
pub fn reached(
    edges: &Table<FunctionId, Vec<FunctionId>>,
    roots: impl IntoIterator<Item = FunctionId>,
) -> Table<FunctionId, bool> {
    let mut is_reached = Table::filled(edges.len(), false);
    let mut pending: Vec<FunctionId> = roots.into_iter().collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id], true) {
            pending.extend(&edges[id]);
        }
    }
    is_reached
}

/// Each call in a function, with its callee.
pub fn calls(function: &Function) -> impl Iterator<Item = (Value, FunctionId)> {
    let instructions = function.may_have(Contents::CALL).then(|| function.instructions());
    instructions.into_iter().flatten().filter_map(|value| match function[value].op {
        Op::Call(callee) => Some((value, callee)),
        _ => None,
    })
}

/// The functions whose addresses a function uses.
pub fn addresses(function: &Function) -> Vec<FunctionId> {
    let address = |op: Op| match op {
        Op::Function(id) | Op::FunctionAddress { function: id, .. } => Some(id),
        _ => None,
    };
    if !function.may_have(Contents::FUNCTION) {
        return Vec::new();
    }
    let uses = function.use_counts();
    let used = function.values.iter().filter(|&(value, _)| uses[value] > 0);
    used.filter_map(|(_, instruction)| address(instruction.op)).collect()
}
