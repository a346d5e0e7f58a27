//! Decides how each parameter and the result of a function travel.
//!
//! Stack calls follow IGC's `LegalizeFunctionSignatures`, as of version 1.0.12504. Subroutines are ours alone, so they
//! take any small struct in registers, as plain dwords.

use xebec_ir::{
    AddressSpace, Aggregate, Aggregates, Calling, Convention, Function, Op, Parameter, Query, Scalar, Table, Type,
};

use super::dwords::{Peer, scalar_bytes};
use crate::lower::bits::cover;

/// The largest struct that a stack call passes or returns by its members.
const MAX_STACK_STRUCT_BYTES: u64 = 16;
/// The same for a subroutine.
const MAX_SUBROUTINE_STRUCT_BYTES: u64 = 64;
/// A larger vector travels like an array.
const MAX_VECTOR_BYTES: u64 = 256;

pub const PRIVATE_POINTER: Type = Type::pointer(AddressSpace::Private);

/// A struct, an array or a huge vector, on its way across a call.
#[derive(Clone)]
pub struct Bytes {
    pub size: u32,
    pub align: u32,
    /// The type and offset of each piece, if it travels in registers. If not, a private pointer to it does.
    pub members: Option<Vec<(Type, u64)>>,
}

/// How a parameter or a result travels.
#[derive(Clone)]
pub enum Manner {
    /// As it is. Void takes nothing.
    Plain(Type),
    /// The source has a value of this type, which goes through a variable on each side.
    Value(Type, Bytes),
    /// The source has a pointer of this type, which is `byval`, or for a result `sret`. The caller makes any copy.
    Pointee(Type, Bytes),
}

impl Manner {
    /// The scalars and vectors that travel.
    fn types(&self) -> Vec<Type> {
        match self {
            Self::Plain(ty) => vec![*ty],
            Self::Value(_, bytes) | Self::Pointee(_, bytes) => match &bytes.members {
                Some(members) => members.iter().map(|member| member.0).collect(),
                None => vec![PRIVATE_POINTER],
            },
        }
    }

    fn scalars(&self) -> Vec<u8> {
        self.types().into_iter().flat_map(scalar_bytes).collect()
    }
}

/// How one function is called.
pub struct Plan {
    pub peer: Peer,
    /// If this is a [`Manner::Pointee`], the source's first parameter is that pointer and has no entry in `parameters`.
    pub result: Manner,
    /// Without a prototype's target.
    pub parameters: Vec<Manner>,
    pub queries: Vec<Query>,
    /// Whether the first thing passed is the result's address, which is also returned. IGC's callers rely on that.
    pub returns_address: bool,
    pub has_target: bool,
}

impl Plan {
    pub fn new(function: &Function, aggregates: &Aggregates, queries: Vec<Query>) -> Self {
        let calling = function.attributes.calling;
        let rules = Rules { aggregates, is_subroutine: calling == Calling::Subroutine };
        let has_target = calling == Calling::Prototype;
        let mut parameters = &function.parameters[..function.parameters.len().saturating_sub(has_target.into())];
        let mut result = rules.of_value(function.result);
        let mut returns_address = matches!(result, Manner::Value(_, Bytes { members: None, .. }));
        if let ([first @ Parameter { returned: Some(ty), .. }, rest @ ..], Type::Void) = (parameters, function.result) {
            let bytes = rules.of_type(*ty);
            let can_be_variable =
                matches!(first.ty.address_space(), Some(AddressSpace::Private | AddressSpace::Generic));
            if bytes.members.is_some() && can_be_variable && !(rules.is_subroutine && shows_result_address(function)) {
                (result, parameters) = (Manner::Pointee(first.ty, bytes), rest);
            } else {
                returns_address = true;
            }
        }
        let is_private = rules.is_subroutine || calling == Calling::Stack && !function.layout.is_empty();
        Self {
            peer: if is_private { Peer::Own } else { Peer::Foreign },
            result,
            parameters: parameters.iter().map(|parameter| rules.of_parameter(parameter)).collect(),
            queries,
            returns_address: returns_address && !rules.is_subroutine,
            has_target,
        }
    }

    /// The memory that the caller provides for a result which the source returns as a value.
    pub fn hidden_result(&self) -> Option<&Bytes> {
        if let Manner::Value(_, bytes @ Bytes { members: None, .. }) = &self.result { Some(bytes) } else { None }
    }

    pub fn convention(&self) -> Convention {
        let hidden = self.hidden_result().map(|_| &self.result);
        let passed = hidden.into_iter().chain(&self.parameters).map(Manner::scalars);
        let mut parameters: Vec<Vec<u8>> = passed.filter(|scalars| !scalars.is_empty()).collect();
        parameters.extend(self.queries.iter().map(|_| vec![4]));
        let result = match hidden {
            _ if self.returns_address => parameters[0].clone(),
            Some(_) => Vec::new(),
            None => self.result.scalars(),
        };
        Convention { parameters, result }
    }
}

/// The type of a lowered result of so many dwords.
pub fn result_type(count: usize) -> Type {
    if count == 0 { Type::Void } else { Type::dwords(count) }
}

struct Rules<'a> {
    aggregates: &'a Aggregates,
    is_subroutine: bool,
}

impl Rules<'_> {
    fn of_parameter(&self, parameter: &Parameter) -> Manner {
        let Some(copy) = parameter.by_value else { return self.of_value(parameter.ty) };
        let members = self.members(copy.ty, copy.size.into());
        Manner::Pointee(parameter.ty, Bytes { size: copy.size, align: copy.align, members })
    }

    fn of_value(&self, ty: Type) -> Manner {
        let is_plain = !matches!(ty, Type::Aggregate(_)) && self.aggregates.layout(ty).size <= MAX_VECTOR_BYTES;
        if is_plain { Manner::Plain(ty) } else { Manner::Value(ty, self.of_type(ty)) }
    }

    /// A size that does not fit is refused when variables are placed.
    fn of_type(&self, ty: Type) -> Bytes {
        let layout = self.aggregates.layout(ty);
        let size = u32::try_from(layout.size).unwrap_or(u32::MAX);
        Bytes { size, align: layout.align, members: self.members(Some(ty), layout.size) }
    }

    fn members(&self, ty: Option<Type>, size: u64) -> Option<Vec<(Type, u64)>> {
        if self.is_subroutine {
            return (size <= MAX_SUBROUTINE_STRUCT_BYTES).then(|| cover(size));
        }
        let Type::Aggregate(id) = ty? else { return None };
        let Aggregate::Struct { fields, .. } = self.aggregates.get(id) else { return None };
        let is_simple = |field: &Type| matches!(field, Type::Scalar(scalar) if !matches!(scalar, Scalar::Int(64) | Scalar::Float(64)));
        if size > MAX_STACK_STRUCT_BYTES || !fields.iter().all(is_simple) {
            return None;
        }
        (0..fields.len() as u64).map(|index| self.aggregates.member(id, index)).collect()
    }
}

/// Whether the first parameter is used for more than accesses, as when the result holds a pointer into itself.
fn shows_result_address(function: &Function) -> bool {
    let mut is_derived = Table::filled(function.values.len(), false);
    function.values.iter().for_each(|(value, instruction)| is_derived[value] = instruction.op == Op::Parameter(0));
    let mut others = Vec::new();
    for block in if function.layout.is_empty() { Vec::new() } else { function.reverse_postorder() } {
        for &value in &function[block].instructions {
            let instruction = &function[value];
            match instruction.op {
                Op::Offset(_) | Op::Cast(xebec_ir::Cast::AddressSpace) => {
                    is_derived[value] = is_derived[instruction.operands[0]];
                }
                Op::CopyMemory { .. } | Op::SetMemory(_) => {}
                _ => others.extend(&instruction.operands[..instruction.operands.len() - instruction.address().len()]),
            }
        }
    }
    others.into_iter().any(|operand: xebec_ir::Value| is_derived[operand])
}
