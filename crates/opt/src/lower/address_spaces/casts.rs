//! Repairs two ways in which front ends lose a pointer's space.
//!
//! A trip through a 64-bit integer is a cast. And where the sides of a `?:` differ in their spaces, they may get cast
//! to private, LLVM's default, on their way to generic: that would cut an address short and give it the wrong tag.

use xebec_ir::{AddressSpace, Builder, Cast, Function, Op, Rewrite, Type, Value};

use super::{GENERIC, cast_source};
use crate::improve::dead_code::remove_dead_code;

pub fn fix_casts(function: &mut Function) {
    let is_faulty = |value| before_integer(function, value).is_some() || private_select(function, value).is_some();
    if !function.instructions().any(is_faulty) {
        return;
    }
    function.rewrite_all(|builder, value| {
        let ty = builder.ty(value);
        if let Some(pointer) = before_integer(builder.function, value) {
            return Rewrite::Replace(builder.cast(Cast::AddressSpace, pointer, ty));
        }
        let Some(select) = private_select(builder.function, value) else { return Rewrite::Keep };
        let [condition, x, y] = [0, 1, 2].map(|index| builder.function[select].operands[index]);
        let [x, y] = [x, y].map(|side| to_generic(builder, side, ty));
        builder.position = builder.function[select].position;
        Rewrite::Replace(builder.select(condition, x, y))
    });
    remove_dead_code(function);
}

/// The pointer that became the 64-bit integer that `value` is made from.
fn before_integer(function: &Function, value: Value) -> Option<Value> {
    let integer = cast_source(function, value, Cast::IntToPointer)?;
    cast_source(function, integer, Cast::PointerToInt).filter(|_| function.ty(integer).element() == Type::I64)
}

/// The select of pointers cast to private that `value` casts to generic.
fn private_select(function: &Function, value: Value) -> Option<Value> {
    let select =
        cast_source(function, value, Cast::AddressSpace).filter(|_| function.ty(value).element() == GENERIC)?;
    if function[select].op != Op::Select || function.ty(select).address_space() != Some(AddressSpace::Private) {
        return None;
    }
    let sources = [1, 2].map(|index| cast_source(function, function[select].operands[index], Cast::AddressSpace));
    // One cast from generic beside a private pointer is what `to_private` gives, and that is right as it stands.
    let is_named = |source: &Value| function.ty(*source).element() != GENERIC;
    (sources.iter().all(Option::is_some) || sources.iter().flatten().any(is_named)).then_some(select)
}

fn to_generic(builder: &mut Builder, side: Value, ty: Type) -> Value {
    if super::is_null_or_undefined(builder.function, side) {
        return builder.function.unplaced(builder.function[side].op, ty);
    }
    let source = cast_source(builder.function, side, Cast::AddressSpace).unwrap_or(side);
    builder.cast(Cast::AddressSpace, source, ty)
}
