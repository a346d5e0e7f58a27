//! What generated functions take and give, and values of any such type.

use fastrand::Rng;
use xebec_ir::{AddressSpace, Aggregate, Binary, ByValue, Op, Parameter, Scalar, Type, Value};

use super::Generator;
use crate::case::AREA;
use crate::choices::Choose;

/// What a parameter is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A number, a vector or a struct.
    Value(Type),
    /// An `i32` that is the same for all work-items of a group.
    Uniform,
    /// An `i32`: how much deeper the recursion goes.
    Fuel,
    /// The start of one of the caller's areas.
    Pointer(AddressSpace),
    /// An area, `byval`.
    Record,
    /// A struct, `byval`.
    Copy(Type),
    /// Where to leave a struct, `sret`.
    Returned(Type),
}

#[derive(Clone)]
pub(super) struct Signature {
    pub roles: Vec<Role>,
    /// If it is a pointer, it is the parameter of that space.
    pub result: Type,
}

impl Generator<'_> {
    pub(super) fn signature(&mut self, rng: &mut Rng, is_recursive: bool, is_addressed: bool) -> Signature {
        let is_wide = self.features.wide_signatures && rng.bool();
        let mut roles = vec![Role::Value(self.any_type(rng)), Role::Uniform];
        for _ in 0..if is_wide { rng.u32(3..16) } else { rng.u32(..3) } {
            roles.push(match rng.u32(..12) {
                0 => Role::Value(self.struct_type(rng, is_wide)),
                1 => Role::Copy(self.struct_type(rng, is_wide)),
                _ => Role::Value(self.passed_type(rng, is_wide)),
            });
        }
        let spaces = [AddressSpace::Private, AddressSpace::Global, AddressSpace::Local, AddressSpace::Generic];
        // Functions that are reached by address have no local memory but what they pass on to each other.
        let is_passed = |&space: &AddressSpace| match space {
            AddressSpace::Local if is_addressed => self.seed.is_multiple_of(2),
            _ => rng.one_in(3),
        };
        let spaces: Vec<AddressSpace> = spaces.into_iter().filter(is_passed).collect();
        roles.extend(spaces.iter().copied().map(Role::Pointer));
        roles.extend(rng.one_in(4).then_some(Role::Record));
        roles.extend(is_recursive.then_some(Role::Fuel));
        rng.shuffle(&mut roles);
        let result = match rng.u32(..10) {
            0 => self.struct_type(rng, is_wide),
            1 => {
                roles.insert(0, Role::Returned(self.struct_type(rng, is_wide)));
                Type::Void
            }
            2 if !spaces.is_empty() => Type::pointer(rng.pick(&spaces)),
            3 if !spaces.is_empty() => Type::Void,
            _ => self.passed_type(rng, is_wide),
        };
        Signature { roles, result }
    }

    fn passed_type(&self, rng: &mut Rng, is_wide: bool) -> Type {
        let scalars =
            [Scalar::Int(8), Scalar::Int(16), Scalar::Int(32), Scalar::Int(64), Scalar::Float(16), Scalar::Float(32)];
        match rng.u32(..8) {
            0..3 => Type::Scalar(rng.pick(&scalars)),
            3 => Type::BOOL,
            4 | 5 if is_wide => Type::Vector(rng.pick(&scalars), rng.pick(&[2, 3, 4, 8, 16])),
            _ => self.any_type(rng),
        }
    }

    fn struct_type(&mut self, rng: &mut Rng, is_wide: bool) -> Type {
        let mut intern = |aggregate| self.module.aggregates.intern(aggregate).expect("it is small");
        let array = intern(Aggregate::Array { element: rng.pick(&[Type::I8, Type::I32]), length: rng.u64(1..6) });
        let pair = intern(Aggregate::Struct { fields: vec![Type::I16, Type::I64], packed: false });
        let vector = Type::Vector(Scalar::Int(16), rng.pick(&[2, 3, 4]));
        let types = [Type::I8, Type::I16, Type::I32, Type::I32, Type::I64, Type::F32, vector, array, pair];
        let fields = (0..rng.u32(1..if is_wide { 9 } else { 4 })).map(|_| rng.pick(&types)).collect();
        intern(Aggregate::Struct { fields, packed: rng.one_in(8) })
    }

    pub(super) fn parameter_for(&self, role: Role) -> Parameter {
        let private = Parameter::new(Type::pointer(AddressSpace::Private));
        match role {
            Role::Value(ty) => Parameter::new(ty),
            Role::Uniform | Role::Fuel => Parameter::new(Type::I32),
            Role::Pointer(space) => Parameter::new(Type::pointer(space)),
            Role::Record => Parameter { by_value: Some(ByValue { size: AREA, align: 16, ty: None }), ..private },
            Role::Copy(ty) => {
                let layout = self.module.aggregates.layout(ty);
                let by_value = Some(ByValue { size: layout.size as u32, align: layout.align, ty: Some(ty) });
                Parameter { by_value, ..private }
            }
            Role::Returned(ty) => Parameter { returned: Some(ty), no_alias: true, ..private },
        }
    }

    pub(super) fn member_types(&self, ty: Type) -> Vec<Type> {
        let Type::Aggregate(id) = ty else { return Vec::new() };
        (0..).map_while(|index| self.module.aggregates.member(id, index)).map(|member| member.0).collect()
    }

    /// How many dwords carry a value.
    pub(super) fn dwords(&self, ty: Type) -> usize {
        let of_members: usize = self.member_types(ty).into_iter().map(|member| self.dwords(member)).sum();
        of_members + ty.lanes() * ty.bits().div_ceil(32) as usize
    }

    /// A value of any type but a pointer, made from an `i32`. Its scalars all differ, so that two cannot swap unseen.
    pub(super) fn spread(&mut self, rng: &mut Rng, word: Value, ty: Type) -> Value {
        let parts = match ty {
            Type::Aggregate(_) => self.member_types(ty),
            Type::Vector(..) => vec![ty.element(); ty.lanes()],
            _ => {
                let integer = if ty.is_float() { Type::I8 } else { ty };
                let mut builder = self.build();
                let resized = builder.resize(word, integer, true);
                let mixed = builder.binary_constant(rng.pick(&[Binary::Add, Binary::Xor]), resized, rng.u64(..));
                return self.convert(rng, mixed, ty);
            }
        };
        let parts: Vec<Value> = parts.into_iter().map(|part| self.spread(rng, word, part)).collect();
        self.build().push(Op::Build, ty, &parts)
    }
}
