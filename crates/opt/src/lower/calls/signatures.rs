//! Rewrites each function that stays, and each call of one, to pass and return dwords as its [`Plan`] says.
//!
//! Structs go through a variable on both sides. Where they travel in registers, `promote-private` then removes it.

use rustc_hash::FxHashMap;
use xebec_ir::{
    Access, Builder, Calling, Cast, Convention, Function, FunctionId, Instruction, Module, Op, Parameter, Rewrite,
    Table, Terminator, Type, Value,
};

use super::convention::{Bytes, Manner, PRIVATE_POINTER, Plan, result_type};
use super::dwords::Peer;
use super::summaries::Summaries;
use crate::lower::parts::Scheme;
use crate::lower::scalarize::Elements;
use crate::lower::{at_entry, substitute};

/// Lowers the signatures that are not lowered yet.
pub fn lower(module: &mut Module, summaries: &Summaries) {
    let plan = |(id, function): (FunctionId, &Function)| {
        let stays = function.attributes.calling != Calling::Unspecified && !super::is_compiled(function);
        stays.then(|| Plan::new(function, &module.aggregates, summaries.passed_queries(module, id)))
    };
    let plans: Table<FunctionId, Option<Plan>> = module.functions.iter().map(plan).collect();
    for (function, plan) in module.functions.values_mut().zip(plans.values()) {
        if super::callees(function).any(|callee| plans[callee].is_some()) {
            lower_calls(function, &plans);
        }
        if let Some(plan) = plan {
            lower_signature(function, plan);
        }
    }
}

impl Bytes {
    fn variable(&self) -> Op {
        Op::Alloca { size: self.size, align: self.align }
    }

    fn access(&self) -> Access {
        Access::aligned(self.align)
    }

    /// Appends the members of what is at `pointer`, or else the pointer.
    fn send(&self, builder: &mut Builder, peer: Peer, pointer: Value, dwords: &mut Vec<Value>) {
        let Some(members) = &self.members else { return peer.send(builder, pointer, dwords) };
        for &(ty, offset) in members {
            let address = builder.offset_bytes(pointer, offset);
            let member = builder.load(ty, address, self.access().at_offset(offset));
            peer.send(builder, member, dwords);
        }
    }

    /// Stores the members, if they travel, at `pointer`.
    fn receive(&self, builder: &mut Builder, peer: Peer, pointer: Value, dwords: &mut impl Iterator<Item = Value>) {
        for &(ty, offset) in self.members.iter().flatten() {
            let member = peer.receive(builder, ty, dwords);
            let address = builder.offset_bytes(pointer, offset);
            builder.store(member, address, self.access().at_offset(offset));
        }
    }

    /// The callee's pointer to them.
    fn arrive(&self, builder: &mut Builder, peer: Peer, dwords: &mut impl Iterator<Item = Value>) -> Value {
        if self.members.is_none() {
            return peer.receive(builder, PRIVATE_POINTER, dwords);
        }
        let variable = builder.push(self.variable(), PRIVATE_POINTER, &[]);
        self.receive(builder, peer, variable, dwords);
        variable
    }
}

/// The variables that a caller's calls need. None is in use beyond one call, so the calls share them.
#[derive(Default)]
struct Temporaries {
    /// By the place in the call that they serve, and their `Alloca`.
    known: FxHashMap<(Option<usize>, Op), Value>,
    in_order: Vec<Value>,
}

impl Temporaries {
    fn get(&mut self, builder: &mut Builder, parameter: Option<usize>, bytes: &Bytes) -> Value {
        *self.known.entry((parameter, bytes.variable())).or_insert_with(|| {
            let variable = Instruction::new(bytes.variable(), PRIVATE_POINTER, &[]);
            let variable = builder.function.values.push(Instruction { position: builder.position, ..variable });
            self.in_order.push(variable);
            variable
        })
    }
}

fn lower_calls(function: &mut Function, plans: &Table<FunctionId, Option<Plan>>) {
    let mut temporaries = Temporaries::default();
    function.rewrite_all(|builder, call| match builder.function[call].op {
        Op::Call(callee) if let Some(plan) = &plans[callee] => lower_call(builder, call, plan, &mut temporaries),
        _ => Rewrite::Keep,
    });
    let entry = function.entry();
    function[entry].instructions.splice(..0, temporaries.in_order);
    function.compact();
}

fn lower_call(builder: &mut Builder, call: Value, plan: &Plan, temporaries: &mut Temporaries) -> Rewrite {
    let (Instruction { op, operands, .. }, peer) = (builder.function[call].clone(), plan.peer);
    let (mut arguments, mut dwords) = (&operands[..], Vec::new());
    let mut result_address = None;
    match &plan.result {
        Manner::Plain(_) => {}
        Manner::Value(_, bytes) => result_address = Some(temporaries.get(builder, None, bytes)),
        Manner::Pointee(..) => (result_address, arguments) = (Some(arguments[0]), &arguments[1..]),
    }
    if let Some(address) = result_address.filter(|_| plan.hidden_result().is_some()) {
        peer.send(builder, address, &mut dwords);
    }
    for (index, (manner, &argument)) in plan.parameters.iter().zip(arguments).enumerate() {
        match manner {
            Manner::Plain(_) => peer.send(builder, argument, &mut dwords),
            Manner::Value(_, bytes) => {
                let copy = temporaries.get(builder, Some(index), bytes);
                builder.store(argument, copy, bytes.access());
                bytes.send(builder, peer, copy, &mut dwords);
            }
            Manner::Pointee(_, bytes) if bytes.members.is_some() => bytes.send(builder, peer, argument, &mut dwords),
            Manner::Pointee(_, bytes) => {
                let copy = temporaries.get(builder, Some(index), bytes);
                let (target, source, count) = (bytes.access(), bytes.access(), builder.i32(bytes.size));
                builder.push(
                    Op::CopyMemory { target, source, overlapping: false },
                    Type::Void,
                    &[copy, argument, count],
                );
                peer.send(builder, copy, &mut dwords);
            }
        }
    }
    dwords.extend(plan.queries.iter().map(|&query| builder.push(Op::Query(query), Type::I32, &[])));
    if let Some(&target) = arguments.last().filter(|_| plan.has_target) {
        dwords.push(builder.cast(Cast::PointerToInt, target, Type::I32));
    }
    let returned = builder.push(op, result_type(Convention::dwords(&plan.convention().result)), &dwords);
    let mut returned = Elements::take_apart(builder, returned).into_iter();
    match (&plan.result, result_address) {
        (&Manner::Plain(ty), _) if ty != Type::Void => Rewrite::Replace(peer.receive(builder, ty, &mut returned)),
        (&Manner::Value(ty, ref bytes), Some(address)) => {
            bytes.receive(builder, peer, address, &mut returned);
            Rewrite::Replace(builder.load(ty, address, bytes.access()))
        }
        (Manner::Pointee(_, bytes), Some(address)) => {
            bytes.receive(builder, peer, address, &mut returned);
            Rewrite::Remove
        }
        _ => Rewrite::Remove,
    }
}

fn lower_signature(function: &mut Function, plan: &Plan) {
    let old: Vec<Value> = (0..function.parameters.len()).map(|index| function.parameter(index)).collect();
    let convention = plan.convention();
    let count: usize = convention.parameters.iter().map(|scalars| Convention::dwords(scalars)).sum();
    function.parameters = vec![Parameter::new(Type::I32); count + usize::from(plan.has_target)];
    function.result = result_type(Convention::dwords(&convention.result));
    if !function.layout.is_empty() {
        let dwords: Vec<Value> = (0..count).map(|index| function.parameter(index)).collect();
        let (entry, length) = (function.entry(), function[function.entry()].instructions.len());
        let (new, result_address) = at_entry(function, |builder| receive_parameters(builder, plan, &dwords));
        // An old parameter and a new one can be the same value, so the new code stands aside meanwhile.
        let added = function[entry].instructions.len() - length;
        let prologue: Vec<Value> = function[entry].instructions.drain(..added).collect();
        substitute(function, &old.into_iter().zip(new).collect::<Vec<_>>());
        function[entry].instructions.splice(..0, prologue);
        let echoed = if plan.returns_address { &dwords[..Convention::dwords(&convention.result)] } else { &[] };
        lower_returns(function, plan, result_address, echoed);
    }
    function.attributes.convention = Some(convention);
    function.names.values.retain(|&value, _| function.values[value].op.is_placed());
    function.compact();
}

/// What stands for each of the source's parameters, and where a result that is not plain is put.
fn receive_parameters(builder: &mut Builder, plan: &Plan, dwords: &[Value]) -> (Vec<Value>, Option<Value>) {
    let (mut dwords, mut values) = (dwords.iter().copied(), Vec::new());
    let result_address = match &plan.result {
        Manner::Plain(_) => None,
        _ if plan.hidden_result().is_some() => Some(plan.peer.receive(builder, PRIVATE_POINTER, &mut dwords)),
        Manner::Value(_, bytes) | Manner::Pointee(_, bytes) => {
            Some(builder.push(bytes.variable(), PRIVATE_POINTER, &[]))
        }
    };
    if let (&Manner::Pointee(ty, _), Some(address)) = (&plan.result, result_address) {
        values.push(builder.cast(Cast::AddressSpace, address, ty));
    }
    for manner in &plan.parameters {
        values.push(match *manner {
            Manner::Plain(ty) => plan.peer.receive(builder, ty, &mut dwords),
            Manner::Value(ty, ref bytes) => {
                let address = bytes.arrive(builder, plan.peer, &mut dwords);
                builder.load(ty, address, bytes.access())
            }
            Manner::Pointee(ty, ref bytes) => {
                let address = bytes.arrive(builder, plan.peer, &mut dwords);
                builder.cast(Cast::AddressSpace, address, ty)
            }
        });
    }
    (values, result_address)
}

fn lower_returns(function: &mut Function, plan: &Plan, result_address: Option<Value>, echoed: &[Value]) {
    for block in function.layout.clone() {
        let Terminator::Return(value) = function[block].terminator else { continue };
        let (position, ty) = (function[block].position, function.result);
        let (builder, mut dwords) = (&mut Builder { function, block, position }, echoed.to_vec());
        match (&plan.result, result_address) {
            (Manner::Value(_, bytes) | Manner::Pointee(_, bytes), Some(address)) => {
                value.into_iter().for_each(|value| _ = builder.store(value, address, bytes.access()));
                if bytes.members.is_some() {
                    bytes.send(builder, plan.peer, address, &mut dwords);
                }
            }
            _ => value.into_iter().for_each(|value| plan.peer.send(builder, value, &mut dwords)),
        }
        let result = (ty != Type::Void).then(|| Elements::put_together(builder, &dwords, ty));
        function[block].terminator = Terminator::Return(result);
    }
}
