//! Checks that IR keeps the rules which every pass relies on.
//!
//! Nothing is indexed by an id before that id has been checked, so any module gives an answer and not a panic.

mod builtins;
mod operands;
mod structure;

use std::fmt;

use rustc_hash::FxHashSet;

use crate::{
    AddressSpace, Block, Calling, Convention, Function, FunctionId, Global, Module, Parameter, Position, Scalar, Type,
    Value,
};

const PRIVATE: Type = Type::pointer(AddressSpace::Private);

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Invalid {
    /// A whole clause that says what is wrong.
    pub reason: String,
    /// The function or variable at fault, as in ``function `f` ``.
    pub owner: String,
    /// The function, when a whole module was checked.
    pub function: Option<FunctionId>,
    /// The block at fault, or the one that holds the instruction.
    pub block: Option<Block>,
    /// The instruction at fault. A terminator has none.
    pub value: Option<Value>,
    /// Where that instruction or terminator came from.
    pub position: Position,
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "in {}", self.owner)?;
        if let Some(block) = self.block {
            write!(formatter, ", {block:?}")?;
        }
        if let Some(value) = self.value {
            write!(formatter, ", {value:?}")?;
        }
        write!(formatter, ": {}", self.reason)
    }
}

impl Invalid {
    fn new(owner: String, reason: String) -> Self {
        Self { reason, owner, function: None, block: None, value: None, position: Position::default() }
    }
}

/// The outcome of one check; the error is an [`Invalid::reason`].
type Check = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($reason)+));
        }
    };
}
use ensure;

/// Checks every variable and function.
pub fn verify(module: &Module) -> Result<(), Invalid> {
    for global in module.globals.values() {
        check_global(module, global).map_err(|reason| Invalid::new(format!("variable `{}`", global.name), reason))?;
    }
    let mut kernels = FxHashSet::default();
    for (id, function) in module.functions.iter() {
        let outcome = if function.kernel.is_some() && !kernels.insert(&function.name) {
            Err(in_function(function, "another kernel has this name".into()))
        } else {
            verify_function(module, function)
        };
        outcome.map_err(|invalid| Invalid { function: Some(id), ..invalid })?;
    }
    Ok(())
}

/// Checks one function, which need not be in the module that it refers to. As in LLVM, dominance is not asked of
/// blocks that the entry does not reach.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), Invalid> {
    check_signature(module, function).map_err(|reason| in_function(function, reason))?;
    if function.layout.is_empty() {
        return Ok(());
    }
    structure::check_body(module, function).map_err(|structure::Fault { block, value, reason }| {
        let of_value = value.and_then(|value| function.values.get(value)).map(|instruction| instruction.position);
        let position = of_value.or(function.blocks.get(block).map(|data| data.position)).unwrap_or_default();
        Invalid { block: Some(block), value, position, ..in_function(function, reason) }
    })
}

fn in_function(function: &Function, reason: String) -> Invalid {
    Invalid::new(format!("function `{}`", function.name), reason)
}

fn check_global(module: &Module, global: &Global) -> Check {
    ensure!(global.space != AddressSpace::Generic, "a variable cannot live in the generic address space");
    check_alignment(global.align)?;
    ensure!(global.bytes.len() as u64 <= global.size, "its initial value is larger than its {} bytes", global.size);
    let initialized = global.bytes.iter().any(|&byte| byte != 0)
        || !global.relocations.is_empty()
        || !global.function_pointers.is_empty();
    ensure!(global.space != AddressSpace::Local || !initialized, "a local variable cannot have an initial value");
    let mut offsets = Vec::with_capacity(global.relocations.len());
    for relocation in &global.relocations {
        let offset = relocation.offset;
        ensure!(module.globals.get(relocation.target).is_some(), "the pointer at offset {offset} is to no variable");
        offsets.push(offset);
    }
    for pointer in &global.function_pointers {
        ensure!(has_address(module, pointer.target), "the pointer at offset {} is to no function", pointer.offset);
        offsets.push(pointer.offset);
    }
    for offset in &offsets {
        ensure!(offset.checked_add(8).is_some_and(|end| end <= global.size), "no pointer fits at offset {offset}");
    }
    offsets.sort_unstable();
    ensure!(offsets.windows(2).all(|pair| pair[0] + 8 <= pair[1]), "two pointers in its initial value overlap");
    Ok(())
}

fn check_signature(module: &Module, function: &Function) -> Check {
    check_type(module, function.result)?;
    for (index, parameter) in function.parameters.iter().enumerate() {
        check_parameter(module, function, parameter).map_err(|reason| format!("parameter {index}: {reason}"))?;
    }
    if let Some(kernel) = &function.kernel {
        ensure!(!function.name.is_empty(), "a kernel needs a name");
        ensure!(function.result == Type::Void, "a kernel cannot return a value");
        ensure!(!kernel.required_group_size.is_some_and(|size| size.contains(&0)), "its required group size is zero");
        ensure!(function.attributes.convention.is_none(), "a kernel's signature cannot be lowered to dwords");
    }
    if function.attributes.calling == Calling::Prototype {
        ensure!(
            function.layout.is_empty() && function.kernel.is_none(),
            "a prototype cannot have a body or be a kernel"
        );
        let target = if function.attributes.convention.is_some() { Type::I32 } else { PRIVATE };
        let last = function.parameters.last().map(|parameter| parameter.ty);
        ensure!(last == Some(target), "a prototype's last parameter must be its target, as {target}");
    }
    function.attributes.convention.as_ref().map_or(Ok(()), |convention| check_convention(function, convention))
}

fn check_convention(function: &Function, Convention { parameters, result }: &Convention) -> Check {
    let are_sizes = parameters.iter().flatten().chain(result).all(|bytes| matches!(bytes, 1 | 2 | 4 | 8));
    ensure!(are_sizes, "a scalar of a lowered signature must have 1, 2, 4 or 8 bytes");
    let are_dwords = function.parameters.iter().all(|parameter| parameter.ty == Type::I32);
    ensure!(are_dwords, "a parameter of a lowered signature must be an i32");
    let passed: usize = parameters.iter().map(|scalars| Convention::dwords(scalars)).sum();
    let count = function.parameters.len();
    let agrees = match function.attributes.calling {
        Calling::Prototype => count == passed + 1,
        // It may also be passed the answers to queries.
        Calling::Subroutine => count >= passed,
        _ => count == passed,
    };
    ensure!(agrees, "it has {count} parameters, but its convention passes {passed} dwords");
    let (ty, returned) = (function.result, Convention::dwords(result));
    let agrees = if returned == 0 { ty == Type::Void } else { ty.element() == Type::I32 && ty.lanes() == returned };
    ensure!(agrees, "it returns {ty}, but its convention returns {returned} dwords");
    Ok(())
}

fn has_address(module: &Module, function: FunctionId) -> bool {
    module.functions.get(function).is_some_and(|function| function.attributes.calling != Calling::Prototype)
}

fn check_parameter(module: &Module, function: &Function, parameter: &Parameter) -> Check {
    check_type(module, parameter.ty)?;
    ensure!(parameter.ty != Type::Void, "it has no type");
    check_alignment(parameter.align)?;
    if let Some(handle) = parameter.handle {
        let fits = parameter.ty == handle.ty() && parameter.by_value.is_none();
        ensure!(fits, "`{}` must be {}, not {}", handle.type_name(), handle.ty(), parameter.ty);
    }
    ensure!(parameter.returned.is_none() || operands::is_pointer(parameter.ty), "only a pointer can be `sret`");
    if let Some(by_value) = parameter.by_value {
        ensure!(operands::is_pointer(parameter.ty), "only a pointer can be `byval`");
        ensure!(
            function.kernel.is_none() || parameter.ty == PRIVATE,
            "only a private pointer can be `byval` in a kernel"
        );
        check_alignment(by_value.align)?;
    }
    Ok(())
}

fn check_alignment(align: u32) -> Check {
    ensure!(align.is_power_of_two(), "the alignment {align} is not a power of two");
    Ok(())
}

fn check_type(module: &Module, ty: Type) -> Check {
    let exists = match ty {
        Type::Void => true,
        Type::Aggregate(id) => module.aggregates.contains(id),
        Type::Vector(_, 0) => false,
        Type::Scalar(scalar) | Type::Vector(scalar, _) => {
            matches!(scalar, Scalar::Int(1..=64) | Scalar::Float(16 | 32 | 64) | Scalar::Pointer(_))
        }
    };
    ensure!(exists, "there is no type {ty:?}");
    Ok(())
}
