//! Calls: whom they reach, what they pass, and what they make of the result.

use fastrand::Rng;
use xebec_ir::{Access, AddressSpace, Binary, Cast, FunctionPointer, Global, IntPredicate, Op, Type, Value};

use super::callees::{Callee, Family, MEMBERS};
use super::expressions::Tree;
use super::memory::Area;
use super::signatures::{Role, Signature};
use super::{CHECKSUM, Generator, Scope};
use crate::case::variable;
use crate::choices::Choose;
use crate::kinds::Kind;

const POINTER: Type = Type::pointer(AddressSpace::Private);

/// The registers for arguments and for a result in a stack call, which at SIMD8 hold a dword each.
const ARGUMENT_DWORDS: usize = 12;
const RESULT_DWORDS: usize = 8;

impl Generator<'_> {
    fn level(&self) -> u32 {
        self.unit.callee.map_or(0, |callee| callee.family.level)
    }

    /// The weight of a call here.
    pub(super) fn calls(&self) -> u32 {
        if self.level() < self.features.call_levels { self.features.calls } else { 0 }
    }

    pub(super) fn call_statement(&mut self, rng: &mut Rng, scope: Scope) {
        let (mut tree, convergent) = (self.root(rng), scope.convergent && self.features.barriers > 0);
        self.note(Kind::ConditionalCall, !scope.convergent && self.is_kernel());
        let result = self.any_call(&mut tree, convergent);
        if !rng.one_in(8) {
            self.observe(result);
        }
    }

    /// A call of some function, as a number or vector that depends on its result.
    pub(super) fn any_call(&mut self, tree: &mut Tree, convergent: bool) -> Value {
        let rng = &mut tree.rng;
        let level = (self.level() + rng.pick(&[1, 1, 1, 2])).min(self.features.call_levels);
        let wants_pointer = self.features.function_pointers && self.level() == 0 && !convergent && rng.bool();
        let addressed = wants_pointer || self.unit.callee.is_some_and(|callee| callee.family.addressed);
        let family = Family { level, index: rng.u32(..2), convergent, addressed };
        self.note(Kind::NestedCall, !self.is_kernel());
        self.call(tree, Callee { family, member: 0 }, None)
    }

    /// A pointer may lead to another member of the callee's family. `fuel` is given within a recursion.
    pub(super) fn call(&mut self, tree: &mut Tree, callee: Callee, fuel: Option<Value>) -> Value {
        let (family, signature) = (callee.family, self.signature_of(callee.family));
        self.note_call(&signature);
        let mut operands: Vec<Value> = Vec::new();
        for &role in &signature.roles {
            operands.push(match (role, fuel) {
                (Role::Fuel, Some(fuel)) => fuel,
                _ => self.argument(tree, role, family, operands.len()),
            });
        }
        let target = if family.addressed && tree.rng.u32(..4) < if self.is_kernel() { 3 } else { 1 } {
            operands.push(self.function_pointer(tree, family));
            self.prototype(family)
        } else {
            self.callee(callee)
        };
        let mut result = self.build().push(Op::Call(target), signature.result, &operands);
        for (&role, &operand) in signature.roles.iter().zip(&operands) {
            match role {
                Role::Returned(ty) => {
                    let access = self.natural(ty);
                    result = self.build().load(ty, operand, access);
                }
                // The callee may have changed its copy, but not this one.
                Role::Copy(ty) if tree.rng.bool() => self.touch(&mut tree.rng, operand, ty),
                Role::Pointer(_) if self.unit.function.ty(result) == Type::Void => result = operand,
                _ => {}
            }
        }
        match self.unit.function.ty(result) {
            ty if ty.address_space().is_some() => self.build().load(Type::I32, result, Access::aligned(4)),
            Type::Scalar(_) => result,
            _ => self.digest(result),
        }
    }

    fn argument(&mut self, tree: &mut Tree, role: Role, family: Family, index: usize) -> Value {
        match role {
            Role::Value(ty) if index < 3 && self.features.types.contains(&ty) => self.operand(tree, ty),
            Role::Value(ty) => self.cheap_value(&mut tree.rng, ty),
            Role::Uniform => self.input(&mut tree.rng, Type::I32, true),
            Role::Fuel => {
                let any = self.input(&mut tree.rng, Type::I32, family.convergent);
                self.build().binary_constant(Binary::And, any, 3)
            }
            Role::Pointer(space @ (AddressSpace::Private | AddressSpace::Generic))
                if !self.unit.arrays.is_empty() && tree.rng.bool() =>
            {
                let array = tree.rng.pick(&self.unit.arrays);
                self.build().cast(Cast::AddressSpace, array, Type::pointer(space))
            }
            Role::Pointer(space) => self.own_pointer(tree, space),
            Role::Record => self.area(Area::Private(0)),
            Role::Copy(ty) | Role::Returned(ty) => {
                let layout = self.module.aggregates.layout(ty);
                let slot = self.alloca(layout.size as u32, layout.align);
                if role == Role::Copy(ty) {
                    let value = self.cheap_value(&mut tree.rng, ty);
                    self.build().store(value, slot, Access::aligned(layout.align));
                }
                slot
            }
        }
    }

    /// Constant, uniform or varying.
    fn cheap_value(&mut self, rng: &mut Rng, ty: Type) -> Value {
        let word = match rng.u32(..6) {
            0 => self.literal(rng, Type::I32),
            1 => self.read(CHECKSUM),
            choice => self.input(rng, Type::I32, choice == 2),
        };
        self.spread(rng, word, ty)
    }

    fn function_pointer(&mut self, tree: &mut Tree, family: Family) -> Value {
        self.note(Kind::ThroughPointer, true);
        let (uniform, form) = (tree.rng.one_in(4), tree.rng.u32(..5));
        let any = self.input(&mut tree.rng, Type::I32, uniform);
        let index = self.build().binary_constant(Binary::URem, any, MEMBERS.into());
        if form < 2 {
            let table = self.function_table(family);
            let entry = self.element(table, index, 8);
            return self.build().load(POINTER, entry, Access::aligned(8));
        }
        let mut pointer = None;
        for member in 0..tree.rng.u32(1..=MEMBERS) {
            let id = self.callee(Callee { family, member });
            let mut builder = self.build();
            let (address, is_chosen) =
                (builder.function.address_of(id), builder.compare_constant(IntPredicate::Eq, index, member.into()));
            pointer = Some(pointer.map_or(address, |other| builder.select(is_chosen, address, other)));
        }
        let pointer = pointer.expect("there is a member");
        if form == 2 { self.through_memory(pointer) } else { pointer }
    }

    fn function_table(&mut self, family: Family) -> Value {
        self.note(Kind::ThroughTable, true);
        let entry =
            |member| FunctionPointer { offset: u64::from(member) * 8, target: self.callee(Callee { family, member }) };
        let (function_pointers, space) = ((0..MEMBERS).map(entry).collect::<Vec<_>>(), AddressSpace::Constant);
        let known = self.module.globals.iter().find(|entry| entry.1.function_pointers == function_pointers);
        let id = known.map(|entry| entry.0).unwrap_or_else(|| {
            let table = variable(&format!("functions{}", self.module.globals.len()), space, MEMBERS * 8, Vec::new());
            self.module.globals.push(Global { function_pointers, ..table })
        });
        self.unit.function.global(id, space)
    }

    fn note_call(&mut self, Signature { roles, result }: &Signature) {
        let passed: usize = roles.iter().map(|&role| self.dwords(self.parameter_for(role).ty)).sum();
        self.note(Kind::Call, true);
        self.note(Kind::CallInLoop, !self.unit.counters.is_empty());
        self.note(Kind::CallUnderPressure, self.unit.is_pressed);
        self.note(Kind::ManyArguments, passed > ARGUMENT_DWORDS);
        self.note(Kind::LargeResult, self.dwords(*result) > RESULT_DWORDS);
        self.note(Kind::StructResult, matches!(result, Type::Aggregate(_)));
        self.kinds.extend(roles.iter().filter_map(|role| match role {
            Role::Value(Type::Aggregate(_)) | Role::Copy(_) | Role::Record => Some(Kind::StructArgument),
            Role::Returned(_) => Some(Kind::StructResult),
            Role::Pointer(AddressSpace::Generic) => Some(Kind::GenericPointer),
            Role::Pointer(_) => Some(Kind::NamedPointer),
            _ => None,
        }));
    }
}
