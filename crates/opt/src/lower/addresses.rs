//! Turns every pointer that is left into an integer: an `i32` offset for local and private memory, an `i64` address
//! for the rest. [`pointer_bits`](super::pointer_bits) says what they look like from outside.

use xebec_ir::{AddressSpace, Builder, Cast, Function, IntPredicate, Op, Refusal, Rewrite, Surface, Type, Value};

use super::bits::{halves, join};
use super::offsets::{Address, Addresses, accessed_pointer, readdress};
use super::pointer_bits::{BIAS, tag};
use super::segments::Places;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-addresses",
    summary: "Turns pointers into integers, with constant offsets added last",
    run: |unit, optimizer| lower_addresses(&mut unit.function, &optimizer.places),
};

fn integer_for(space: AddressSpace) -> Type {
    if tag(space).is_some() { Type::I32 } else { Type::I64 }
}

fn bias_for(space: AddressSpace) -> u64 {
    tag(space).map_or(0, |_| BIAS.into())
}

fn space_of(function: &Function, pointer: Value) -> AddressSpace {
    function.ty(pointer).address_space().expect("the value is a pointer")
}

fn lower_addresses(function: &mut Function, places: &Places) -> Result<(), Refusal> {
    let is_pointer = |function: &Function, value: Value| function.ty(value).address_space().is_some();
    let involves_pointers = |function: &Function, value: Value| {
        is_pointer(function, value) || function[value].operands.iter().any(|&operand| is_pointer(function, operand))
    };
    if function.kernel.is_none() || !function.instructions().any(|value| involves_pointers(function, value)) {
        return Ok(());
    }
    let mut addresses = Addresses::new(function);
    let of = |addresses: &Addresses, builder: &mut Builder, pointer: Value| {
        addresses.get(pointer).unwrap_or_else(|| root(builder, pointer, places))
    };
    function.rewrite(|builder, value| {
        if !involves_pointers(builder.function, value) {
            return Ok(Rewrite::Keep);
        }
        let instruction = builder.function[value].clone();
        let (op, ty, operands) = (instruction.op, instruction.ty, &instruction.operands[..]);
        let is_ready = |&operand: &Value| match builder.function[operand].op {
            Op::Global(id) => places[id].is_some(),
            _ => !is_pointer(builder.function, operand) || !builder.ty(operand).is_vector(),
        };
        let unexpected = |builder: &Builder| {
            let reason = "`lower-addresses` needs scalar pointers that are only computed with and accessed through";
            Err(Refusal::new(builder.function, builder.position, reason))
        };
        if !operands.iter().all(is_ready) || ty.is_vector() && is_pointer(builder.function, value) {
            return unexpected(builder);
        }
        match (op, ty.address_space(), operands) {
            (Op::Offset(_) | Op::Select | Op::Phi, Some(space), _) => {
                addresses.follow(builder, value, integer_for(space), of);
            }
            (Op::Cast(Cast::IntToPointer), Some(space), &[bits]) => {
                addresses.set(value, from_bits(builder, bits, space))
            }
            (Op::Cast(Cast::AddressSpace), Some(to), &[source]) => {
                let (address, from) = (of(&addresses, builder, source), space_of(builder.function, source));
                addresses.set(value, convert(builder, address, from, to));
            }
            (Op::Cast(Cast::PointerToInt), None, &[pointer]) => {
                let bias = bias_for(space_of(builder.function, pointer));
                let bits = of(&addresses, builder, pointer).plus(bias).value(builder);
                return Ok(Rewrite::Replace(builder.resize(bits, ty, false)));
            }
            (Op::InSpace(space), None, &[pointer]) => {
                let address = of(&addresses, builder, pointer).value(builder);
                return Ok(Rewrite::Replace(is_in_space(builder, address, space)));
            }
            (Op::IntCompare(predicate), None, &[x, y]) => {
                let [x, y] = [x, y].map(|pointer| of(&addresses, builder, pointer).value(builder));
                let predicate = if builder.ty(x) == Type::I32 { on_offsets(predicate) } else { predicate };
                return Ok(Rewrite::Replace(builder.compare(predicate, x, y)));
            }
            (_, None, [data @ .., _]) if !data.iter().any(|&operand| is_pointer(builder.function, operand)) => {
                let Some(pointer) = accessed_pointer(builder.function, value) else { return unexpected(builder) };
                let address = of(&addresses, builder, pointer).value(builder);
                match space_of(builder.function, pointer) {
                    AddressSpace::Private => readdress(builder.function, value, Surface::Private, &[address]),
                    AddressSpace::Local => readdress(builder.function, value, Surface::Local, &[address]),
                    AddressSpace::Generic => return unexpected(builder),
                    AddressSpace::Global | AddressSpace::Constant => {
                        let halves = halves(builder, address);
                        readdress(builder.function, value, Surface::Flat, &halves);
                    }
                }
                return Ok(Rewrite::Keep);
            }
            _ => return unexpected(builder),
        }
        Ok(Rewrite::Remove)
    })?;
    addresses.finish(function, of);
    Ok(())
}

/// The address of a pointer that stands in no block.
fn root(builder: &mut Builder, pointer: Value, places: &Places) -> Address {
    let space = space_of(builder.function, pointer);
    let ty = integer_for(space);
    let variable = match builder.function[pointer].op {
        Op::Constant(bits) => return Address { ty, variable: None, constant: bits.wrapping_sub(bias_for(space)) },
        Op::Parameter(index) => builder.push(Op::Argument { parameter: index as u16, offset: 0 }, ty, &[]),
        Op::Global(id) if let Some((segment, offset)) = places[id] => {
            let halves = [false, true].map(|high| builder.push(Op::SegmentAddress { segment, high }, Type::I32, &[]));
            // The variable's own offset goes first: that addition is the same for all lanes.
            Address { ty, variable: Some(join(builder, halves)), constant: offset }.value(builder)
        }
        _ => builder.function.undefined(ty),
    };
    Address::of(builder.function, variable)
}

fn from_bits(builder: &mut Builder, bits: Value, space: AddressSpace) -> Address {
    let resized = builder.resize(bits, integer_for(space), false);
    Address::of(builder.function, resized).plus(bias_for(space).wrapping_neg())
}

fn convert(builder: &mut Builder, address: Address, from: AddressSpace, to: AddressSpace) -> Address {
    if tag(from).is_none() && tag(to).is_none() {
        return address;
    }
    let mut bits = address.plus(bias_for(from)).value(builder);
    if let Some(tag) = tag(from) {
        let (tag, zero) = (builder.i32(tag), builder.i32(0));
        let is_null = builder.compare(IntPredicate::Eq, bits, zero);
        let high = builder.select(is_null, zero, tag);
        bits = join(builder, [bits, high]);
    }
    from_bits(builder, bits, to)
}

fn is_in_space(builder: &mut Builder, generic: Value, space: AddressSpace) -> Value {
    let [_, high] = halves(builder, generic);
    if let Some(tag) = tag(space) {
        return builder.compare_constant(IntPredicate::Eq, high, tag.into());
    }
    let [private, local] =
        [AddressSpace::Private, AddressSpace::Local].map(|other| is_in_space(builder, generic, other));
    let is_tagged = builder.or(private, local);
    builder.not(is_tagged)
}

/// Null, and a pointer just before the first variable, are negative offsets.
fn on_offsets(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        IntPredicate::Ult => IntPredicate::Slt,
        IntPredicate::Ule => IntPredicate::Sle,
        IntPredicate::Ugt => IntPredicate::Sgt,
        IntPredicate::Uge => IntPredicate::Sge,
        other => other,
    }
}
