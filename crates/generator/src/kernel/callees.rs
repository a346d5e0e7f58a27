//! The functions that a kernel calls. Each follows from its name alone, so cutting one call changes no other.

use fastrand::Rng;
use xebec_ir::{
    Access, AddressSpace, Binary, Calling, Function, FunctionId, Inlining, IntPredicate, Parameter, Terminator, Type,
    Value,
};

use super::signatures::{Role, Signature};
use super::{CHECKSUM, Generator, Scope, Unit};
use crate::choices::{Choose, Cut, keyed};
use crate::kinds::Kind;

/// How many functions share a signature, for pointers and for mutual recursion.
pub(super) const MEMBERS: u32 = 3;

/// Functions with one signature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Family {
    /// From 1. A function calls only those of greater levels, or its own family with less fuel.
    pub level: u32,
    pub index: u32,
    /// Whether all work-items of a group call it together, so that it may have barriers.
    pub convergent: bool,
    /// Whether it may be reached through a pointer, and so has no kernel whose local variables it could name.
    pub addressed: bool,
}

/// One function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Callee {
    pub family: Family,
    pub member: u32,
}

impl Generator<'_> {
    /// How many members call each other in a ring, if the family is recursive.
    fn ring(&self, family: Family) -> Option<u32> {
        let is_recursive = self.features.recursive_level == Some(family.level) && family.index == 0;
        is_recursive.then(|| keyed(self.seed, ("ring", family)).pick(&[1, 1, 2, MEMBERS]))
    }

    pub(super) fn signature_of(&mut self, family: Family) -> Signature {
        self.signature(&mut keyed(self.seed, ("signature", family)), self.ring(family).is_some(), family.addressed)
    }

    fn declaration(&self, name: String, signature: &Signature) -> Function {
        Function::new(name, signature.roles.iter().map(|&role| self.parameter_for(role)).collect(), signature.result)
    }

    pub(super) fn prototype(&mut self, family: Family) -> FunctionId {
        if let Some(&id) = self.prototypes.get(&family) {
            return id;
        }
        let signature = self.signature_of(family);
        let mut function = self.declaration(format!("prototype{}", self.prototypes.len()), &signature);
        function.parameters.push(Parameter::new(Type::pointer(AddressSpace::Private)));
        function.attributes.calling = Calling::Prototype;
        *self.prototypes.entry(family).or_insert(self.module.functions.push(function))
    }

    pub(super) fn callee(&mut self, callee: Callee) -> FunctionId {
        if let Some(&(id, first_caller)) = self.callees.get(&callee) {
            let is_other = |caller: Option<Callee>| caller.is_none_or(|caller| caller.family != callee.family);
            self.note(Kind::SharedCallee, first_caller != self.unit.callee && is_other(self.unit.callee));
            return id;
        }
        let (mut rng, signature) = (keyed(self.seed, ("callee", callee)), self.signature_of(callee.family));
        let mut function = self.declaration(format!("callee{}", self.callees.len()), &signature);
        (function.inlining, function.attributes.calling) = rng.weighted(&[
            (3, (Inlining::Unspecified, Calling::Unspecified)),
            (1, (Inlining::Always, Calling::Unspecified)),
            (4, (Inlining::Never, Calling::Unspecified)),
            (1, (Inlining::Unspecified, Calling::Stack)),
        ]);
        let id = self.module.functions.push(function.clone());
        self.callees.insert(callee, (id, self.unit.callee));
        let unit = Unit { callee: Some(callee), roles: signature.roles, ..Unit::new(function, rng.u64(..)) };
        let caller = std::mem::replace(&mut self.unit, unit);
        self.callee_body(&mut rng, callee);
        self.module.functions[id] = std::mem::replace(&mut self.unit, caller).finish();
        id
    }

    /// The parameter that has a role. A kernel has none.
    pub(super) fn in_role(&mut self, role: Role) -> Option<Value> {
        let index = self.unit.roles.iter().position(|&other| other == role)?;
        Some(self.unit.function.parameter(index))
    }

    fn callee_body(&mut self, rng: &mut Rng, callee: Callee) {
        let (scope, [end]) = (Scope { convergent: callee.family.convergent, depth: 2 }, self.blocks());
        // Some parameters are never used, and some only after everything else.
        let turns: Vec<u32> = self.unit.roles.iter().map(|_| rng.weighted(&[(4, 0), (3, 1), (1, 2)])).collect();
        self.use_parameters(&turns, 0);
        self.unit.exits.push(self.exit(end, scope));
        if let (mut rng, None) = self.node(rng, &[Cut::Drop])
            && scope.convergent
        {
            self.exchange(&mut rng);
        }
        for step in 0..rng.u32(1..4) {
            self.statement(rng, scope);
            if let Some(ring) = self.ring(callee.family).filter(|_| step == 0 || rng.one_in(6)) {
                self.recurse(rng, callee, ring);
            }
        }
        self.continue_in(end);
        self.use_parameters(&turns, 1);
        let mut total = self.read(CHECKSUM);
        for (digest, _) in self.results().into_iter().filter(|result| result.1 != CHECKSUM) {
            total = self.build().xor(total, digest);
        }
        self.give_back(rng, total);
    }

    fn use_parameters(&mut self, turns: &[u32], turn: u32) {
        for index in (0..turns.len()).filter(|&index| turns[index] == turn) {
            let (mut rng, None) = self.node(&mut keyed(self.unit.seed, index), &[Cut::Drop]) else { continue };
            let parameter = self.unit.function.parameter(index);
            match self.unit.roles[index] {
                Role::Value(_) | Role::Uniform | Role::Fuel => self.observe(parameter),
                Role::Pointer(_) | Role::Record => self.touch(&mut rng, parameter, Type::I32),
                Role::Copy(ty) => self.touch(&mut rng, parameter, ty),
                Role::Returned(_) => {}
            }
        }
    }

    /// Observes what is behind a pointer, and may change it.
    pub(super) fn touch(&mut self, rng: &mut Rng, pointer: Value, ty: Type) {
        let access = self.natural(ty);
        let old = self.build().load(ty, pointer, access);
        self.observe(old);
        if rng.bool() {
            let word = self.read(CHECKSUM);
            let new = self.spread(rng, word, ty);
            self.build().store(new, pointer, access);
        }
    }

    pub(super) fn natural(&self, ty: Type) -> Access {
        Access::aligned(self.module.aggregates.layout(ty).align)
    }

    fn recurse(&mut self, rng: &mut Rng, Callee { family, member }: Callee, ring: u32) {
        let (mut rng, None) = self.node(rng, &[Cut::Drop]) else { return };
        let fuel = self.in_role(Role::Fuel).expect("a recursive function takes fuel");
        let has_fuel = self.build().compare_constant(IntPredicate::Ne, fuel, 0);
        self.note(if ring == 1 { Kind::DirectRecursion } else { Kind::MutualRecursion }, true);
        self.only_if(has_fuel, |this| {
            let (less, mut tree) = (this.build().binary_constant(Binary::Sub, fuel, 1), this.root(&mut rng));
            tree.depth = 1;
            let next = Callee { family, member: if ring == 1 { member } else { (member + 1) % ring } };
            let result = this.call(&mut tree, next, Some(less));
            this.observe(result);
        });
    }

    /// Whether some work-items may return from here, with no barrier left for the others to wait at.
    pub(super) fn may_return(&self) -> bool {
        self.unit.callee.is_some_and(|callee| !callee.family.convergent)
    }

    pub(super) fn return_early(&mut self, rng: &mut Rng) {
        self.note(Kind::EarlyReturn, true);
        let (uniform, [leave, stay]) = (rng.one_in(3), self.blocks());
        let condition = self.expression(rng, Type::BOOL, uniform);
        self.build().branch(condition, leave, stay);
        self.unit.block = leave;
        let total = self.read(CHECKSUM);
        self.give_back(rng, total);
        self.unit.block = stay;
    }

    /// Returns, with a result that depends on `total`.
    fn give_back(&mut self, rng: &mut Rng, total: Value) {
        let ty = self.unit.function.result;
        if let Role::Returned(ty) = self.unit.roles[0] {
            let (value, place) = (self.spread(rng, total, ty), self.unit.function.parameter(0));
            let access = self.natural(ty);
            self.build().store(value, place, access);
        } else if ty == Type::Void || ty.address_space().is_some() {
            let index = self.unit.roles.iter().position(|role| matches!(role, Role::Pointer(_)));
            let place = self.unit.function.parameter(index.expect("a function has some way to give a result"));
            self.build().store(total, place, Access::aligned(4));
        }
        let returned = match ty.address_space() {
            _ if ty == Type::Void => None,
            Some(space) => self.in_role(Role::Pointer(space)),
            None => Some(self.spread(rng, total, ty)),
        };
        self.build().terminate(Terminator::Return(returned));
    }

    /// A callee's [`input`](Self::input), of any type.
    pub(super) fn passed_input(&mut self, rng: &mut Rng, uniform: bool) -> Value {
        let suits = |role: Role| role == Role::Uniform || !uniform && matches!(role, Role::Value(ty) if ty.bits() > 0);
        let indices: Vec<usize> = (0..self.unit.roles.len()).filter(|&index| suits(self.unit.roles[index])).collect();
        let parameter = self.unit.function.parameter(rng.pick(&indices));
        if !rng.one_in(3) {
            return parameter;
        }
        let (table, word) = (self.table(), self.convert(rng, parameter, Type::I32));
        let (row, index) =
            (self.build().offset_bytes(table, rng.u64(..32) * 4), self.build().binary_constant(Binary::And, word, 31));
        let address = self.element(row, index, 4);
        self.build().load(Type::I32, address, Access::aligned(4))
    }
}
