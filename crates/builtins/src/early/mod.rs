//! The early stage: builtins that are a few instructions, or that are not pure functions of single elements.

mod convert;
mod float;
mod geometry;
mod integer;
mod memory;
mod query;

use xebec_ir::{Builder, Builtin, Instruction, Op, Refusal, Rewrite, Type, Value};

use crate::expr::{Expr, with_operands};

/// Expands a thin builtin or a derived query, on scalars or vectors, without adding blocks.
///
/// Each builtin that stays, but for `printf`, is pure and works element by element, on operands as long as its result.
pub fn expand_early(builder: &mut Builder, value: Value) -> Result<Rewrite, Refusal> {
    let Instruction { op, ty, flags, .. } = builder.function[value];
    let builtin = match op {
        Op::Query(query) => return Ok(query::expand(builder, query).map_or(Rewrite::Keep, Rewrite::Replace)),
        // It needs the layout of the program's constants, so the optimiser lowers it.
        Op::Builtin(Builtin::Printf) => return Ok(Rewrite::Keep),
        Op::Builtin(builtin) => builtin,
        _ => return Ok(Rewrite::Keep),
    };
    let result = with_operands(builder, value, |operands| {
        let any_width = choose(builtin, operands)
            .or_else(|| memory::transfer(builtin, ty, operands))
            .or_else(|| integer::expand(builtin, operands))
            .or_else(|| float::any_width(builtin, ty, flags, operands));
        match builtin {
            _ if any_width.is_some() => any_width,
            Builtin::Convert(conversion) => Some(convert::expand(conversion, operands[0], ty)),
            _ => memory::second_result(builtin, flags, operands)
                .or_else(|| geometry::expand(builtin, flags, operands))
                .or_else(|| float::native(builtin, flags, operands)),
        }
    });
    match result {
        Some(_) if ty == Type::Void => Ok(Rewrite::Remove),
        Some(result) => Ok(Rewrite::Replace(result)),
        None => Ok(Rewrite::Keep),
    }
}

/// The builtins that only pick bits or elements.
fn choose<'a>(builtin: Builtin, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    let pick = |source: Expr<'a>, index: Expr<'a>| {
        let index = index & (source.ty.lanes() as i64 - 1);
        source.emit(Op::ExtractElement, source.ty.element(), &[source.value, index.value])
    };
    Some(match (builtin, operands) {
        (Builtin::Select, &[x, y, mask]) => x.unless(if mask.ty.is_vector() { mask.lt(0) } else { mask.ne(0) }, y),
        (Builtin::Bitselect, &[x, y, mask]) => {
            let bits = ((x.bits() ^ y.bits()) & mask.bits()) ^ x.bits();
            if x.ty.is_float() { bits.as_float() } else { bits }
        }
        (Builtin::Any, &[x]) => x.elements().into_iter().reduce(|any, element| any | element)?,
        (Builtin::All, &[x]) => x.elements().into_iter().reduce(|all, element| all & element)?,
        (Builtin::Shuffle, &[x, mask]) => mask.with_elements(mask.elements().into_iter().map(|index| pick(x, index))),
        (Builtin::Shuffle2, &[x, y, mask]) => mask.with_elements(
            (mask.elements().into_iter())
                .map(|index| pick(x, index).unless((index & x.ty.lanes() as i64).ne(0), pick(y, index))),
        ),
        _ => return None,
    })
}
