//! Reads a kernel's value parameters from the bytes that the host set. Pointers wait for `lower-addresses`.
//!
//! A struct passed by value is copied into a private variable, which `promote-private` then takes apart like any other.

use xebec_ir::{Access, AddressSpace, Builder, ByValue, Function, Op, Position, Refusal, Type, Value};

use super::bits::cover;
use super::parts::{Pieces, Scheme};
use super::scalarize::Elements;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-parameters",
    summary: "Reads a kernel's value parameters and by-value structs from its payload",
    run: |unit, _| {
        unit.is_compiled = super::calls::is_compiled(&unit.function);
        lower_parameters(&mut unit.function)
    },
};

/// Far more than any driver passes. It bounds the work here; the code generator knows the real limit.
const HOPELESS_BYTES: u64 = 1 << 15;

fn lower_parameters(function: &mut Function) -> Result<(), Refusal> {
    if function.kernel.is_none() {
        return Ok(());
    }
    let refuse = |function: &Function, reason: String| Err(Refusal::new(function, Position::default(), reason));
    let least_size =
        function.parameters.iter().map(|parameter| parameter.by_value.map_or(1, |bytes| bytes.size.max(1)));
    let total: u64 = least_size.map(u64::from).sum();
    if total > HOPELESS_BYTES {
        return refuse(function, format!("the parameters take at least {total} bytes, far more than a driver allows"));
    }
    let mut replacements = Vec::new();
    for index in 0..function.parameters.len() {
        let (ty, by_value) = (function.parameters[index].ty, function.parameters[index].by_value);
        let parameter = index as u16;
        let new = match (by_value, ty.address_space()) {
            (Some(by_value), _) => super::at_entry(function, |builder| copy(builder, parameter, by_value, ty)),
            (None, Some(AddressSpace::Private)) => {
                return refuse(function, format!("kernel parameter {index} points to private memory"));
            }
            (None, Some(_)) if !ty.is_vector() => continue,
            (None, None) if ty.scalar().is_some() => super::at_entry(function, |builder| read(builder, parameter, ty)),
            (None, _) => {
                let reason =
                    format!("kernel parameter {index} is a vector of pointers, or a struct that is not `byval`");
                return refuse(function, reason);
            }
        };
        replacements.push((function.parameter(index), new));
    }
    super::substitute(function, &replacements);
    Ok(())
}

fn read(builder: &mut Builder, parameter: u16, ty: Type) -> Value {
    let size = ty.scalar().map_or(0, |scalar| scalar.size());
    let stored = if ty.is_float() { ty.element() } else { Type::int(8 * size) };
    let element = |index: u32| {
        let whole = builder.push(Op::Argument { parameter, offset: index * size }, stored, &[]);
        builder.resize(whole, ty.element(), false)
    };
    let elements: Pieces = (0..ty.lanes() as u32).map(element).collect();
    Elements::put_together(builder, &elements, ty)
}

fn copy(builder: &mut Builder, parameter: u16, by_value: ByValue, ty: Type) -> Value {
    let (size, align) = (by_value.size, by_value.align.max(4));
    let variable = builder.push(Op::Alloca { size, align }, Type::pointer(AddressSpace::Private), &[]);
    for (piece, offset) in cover(size.into()) {
        let piece = builder.push(Op::Argument { parameter, offset: offset as u32 }, piece, &[]);
        let address = builder.offset_bytes(variable, offset);
        builder.store(piece, address, Access::aligned(align).at_offset(offset));
    }
    builder.cast(xebec_ir::Cast::AddressSpace, variable, ty)
}
