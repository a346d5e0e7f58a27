//! Turns operations on `double` into calls of shared routines, where writing each one out would bloat the code.
//!
//! A function of the library is always called, and itself calls the basic operations. Those are called by a kernel that
//! has many, and by all that it reaches. The rest stay instructions, which the optimiser can still fold and move, until
//! `expand-builtins` writes them out. What the machine does by itself is neither counted nor called.

use rustc_hash::FxHashMap;
use xebec_builtins::{Routine, expand_double, is_native_double};
use xebec_ir::{
    Builder, Contents, Function, FunctionId, Inlining, Module, Op, Parameter, Rewrite, Table, Terminator, Type, Value,
};

use super::Symbols;
use crate::analysis::calls::{CallGraph, calls, reached};
use crate::lower::has;

/// The most basic operations that are written out in one kernel, before unrolling.
const MAX_INLINE_OPERATIONS: usize = 24;

/// Whether a function has what may become a routine.
pub fn computes_doubles(function: &Function) -> bool {
    has(function, Contents::DOUBLE, |instruction| {
        Routine::of(instruction).is_some()
            || matches!(instruction.op, Op::Collective(_)) && instruction.ty.element() == Type::F64
    })
}

/// The thin builtins must have been expanded.
pub fn call_routines(module: &mut Module, has_doubles: bool) {
    let graph = CallGraph::new(module);
    let mut operations = Table::filled(module.functions.len(), 0_usize);
    for &id in &graph.order {
        let function = &module.functions[id];
        let is_basic = |&value: &Value| routine_for(function, value, has_doubles).is_some_and(|it| it.is_basic);
        let own = function.instructions().filter(is_basic).map(|value| function.ty(value).lanes()).sum();
        operations[id] = calls(function).map(|(_, callee)| operations[callee]).fold(own, usize::saturating_add);
    }
    let calls_all = reached(&graph.callees, operations.ids().filter(|&id| operations[id] > MAX_INLINE_OPERATIONS));

    let mut routines = Routines { symbols: Symbols::new(module), known: FxHashMap::default(), has_doubles };
    for id in operations.ids() {
        routines.call_from(module, id, calls_all[id]);
    }
}

fn routine_for(function: &Function, value: Value, has_doubles: bool) -> Option<Routine> {
    Routine::of(&function[value]).filter(|_| !(has_doubles && is_native_double(function, value)))
}

struct Routines {
    has_doubles: bool,
    symbols: Symbols,
    known: FxHashMap<&'static str, FunctionId>,
}

impl Routines {
    fn call_from(&mut self, module: &mut Module, id: FunctionId, calls_basic: bool) {
        if !computes_doubles(&module.functions[id]) {
            return;
        }
        let declaration = module.functions[id].declaration();
        let mut function = std::mem::replace(&mut module.functions[id], declaration);
        function.rewrite_all(|builder, value| {
            let instruction = builder.function[value].clone();
            let routine = routine_for(builder.function, value, self.has_doubles);
            let Some(routine) = routine.filter(|routine| calls_basic || !routine.is_basic) else {
                return Rewrite::Keep;
            };
            let types = instruction.operands.iter().map(|&operand| builder.ty(operand).element()).collect();
            let callee = self.provide(module, routine, instruction.op, types);
            Rewrite::Replace(builder.on_each_element(Op::Call(callee), instruction.ty, &instruction.operands))
        });
        module.functions[id] = function;
    }

    fn provide(&mut self, module: &mut Module, routine: Routine, op: Op, types: Vec<Type>) -> FunctionId {
        if let Some(&id) = self.known.get(routine.name) {
            return id;
        }
        let name = self.symbols.fresh(format!("xebec.double.{}", routine.name));
        let mut function = Function::new(name, types.into_iter().map(Parameter::new).collect(), Type::F64);
        function.inlining = Inlining::Never;
        let operands: Vec<Value> = (0..function.parameters.len()).map(|index| function.parameter(index)).collect();
        let block = function.add_block();
        let mut builder = Builder::new(&mut function, block);
        let result = builder.push(op, Type::F64, &operands);
        builder.terminate(Terminator::Return(Some(result)));
        function.rewrite_all(expand_double);
        let id = module.functions.push(function);
        self.known.insert(routine.name, id);
        self.call_from(module, id, true);
        id
    }
}
