//! Turns address computations into integer arithmetic: 32 bits for local and private memory, 64 for the rest.
//! [`indices`](super::indices) says in which order.
//!
//! In a kernel or callee that `lower-parameters` has started on, no pointer is left: accesses take the integers themselves, and
//! [`pointer_bits`](super::pointer_bits) says what they look like from outside. In any other function each computation
//! starts from a `ptrtoint` and ends in an `inttoptr`.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use xebec_ir::{
    AddressSpace, Block, Builder, Cast, Contents, Flags, Function, IntPredicate, Op, Refusal, Rewrite, Surface, Type,
    Value,
};

use super::bits::{halves, join, join_inputs};
use super::indices::Indices;
use super::offsets::{Address, Addresses, accessed_pointer, readdress};
use super::pointer_bits::{BIAS, tag};
use super::segments::Places;
use crate::Optimizer;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: NAME,
    summary: "Turns address computations into integer arithmetic, with invariant terms first and constants last",
    run: |unit, optimizer| {
        if unit.is_compiled {
            return remove_pointers(&mut unit.function, optimizer);
        }
        lower_offsets(&mut unit.function, optimizer);
        Ok(())
    },
};

const NAME: &str = "lower-addresses";

/// How this pass, and those that do part of its work, lower indices.
pub(super) fn indices_for(function: &Function, optimizer: &Optimizer) -> Indices {
    match optimizer.is_off(NAME) {
        true => Indices::default(),
        false => Indices::improving(function, optimizer.settings.options),
    }
}

fn integer_for(space: AddressSpace) -> Type {
    if tag(space).is_some() { Type::I32 } else { Type::I64 }
}

fn bias_for(space: AddressSpace) -> u64 {
    tag(space).map_or(0, |_| BIAS.into())
}

fn space_of(function: &Function, pointer: Value) -> AddressSpace {
    function.ty(pointer).address_space().expect("the value is a pointer")
}

fn lower_offsets(function: &mut Function, optimizer: &Optimizer) {
    if !super::has(function, Contents::POINTER, |instruction| matches!(instruction.op, Op::Offset(_))) {
        return;
    }
    let (uses, mut uses_as_base) = (function.use_counts(), FxHashMap::<Value, u32>::default());
    for offset in function.instructions().filter(|&value| matches!(function[value].op, Op::Offset(_))) {
        *uses_as_base.entry(function[offset].operands[0]).or_default() += 1;
    }
    let mut indices = indices_for(function, optimizer);
    let mut lowered: FxHashMap<Value, Address> = FxHashMap::default();
    let mut bases: FxHashMap<(Value, Block), Address> = FxHashMap::default();
    function.rewrite_all(|builder, value| {
        let (Op::Offset(_), &[base, _]) = (builder.function[value].op, &builder.function[value].operands[..]) else {
            return Rewrite::Keep;
        };
        let base = lowered
            .get(&base)
            .copied()
            .unwrap_or_else(|| *bases.entry((base, builder.block)).or_insert_with(|| as_integer(builder, base)));
        let address = indices.step(builder, base, value);
        lowered.insert(value, address);
        if uses_as_base.get(&value) == Some(&uses[value]) {
            return Rewrite::Remove;
        }
        let bits = address.value(builder);
        let instruction = &mut builder.function[value];
        (instruction.op, instruction.flags) = (Op::Cast(Cast::IntToPointer), Flags::empty());
        instruction.operands = smallvec![bits];
        Rewrite::Keep
    });
    indices.finish(function);
}

/// A pointer's bits: the integer that it was cast from, if there is one.
fn as_integer(builder: &mut Builder, pointer: Value) -> Address {
    let function = &*builder.function;
    let source = |value: Value, cast: Cast| (function[value].op == Op::Cast(cast)).then(|| function[value].operands[0]);
    let ty = integer_for(space_of(function, pointer));
    // A cast between spaces with addresses keeps the bits. A round trip through an integer is for `simplify` to remove.
    let through_cast = || {
        let uncast = source(pointer, Cast::AddressSpace).filter(|&from| tag(space_of(function, from)).is_none())?;
        source(uncast, Cast::IntToPointer).filter(|&bits| source(bits, Cast::PointerToInt).is_none())
    };
    let bits = match source(pointer, Cast::IntToPointer).or_else(through_cast) {
        Some(bits) => builder.resize(bits, ty, false),
        None => builder.cast(Cast::PointerToInt, pointer, ty),
    };
    Address::of(builder.function, bits)
}

fn remove_pointers(function: &mut Function, optimizer: &Optimizer) -> Result<(), Refusal> {
    let places = &optimizer.places;
    let is_pointer = |function: &Function, value: Value| function.ty(value).address_space().is_some();
    let involves_pointers = |function: &Function, value: Value| {
        is_pointer(function, value) || function[value].operands.iter().any(|&operand| is_pointer(function, operand))
    };
    if !function.may_have(Contents::POINTER) || !function.instructions().any(|value| involves_pointers(function, value))
    {
        return Ok(());
    }
    let mut addresses = Addresses::new(function, indices_for(function, optimizer));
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
            Op::Function(_) => false,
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
            let start = join_inputs(builder, [false, true].map(|high| Op::SegmentAddress { segment, high }));
            // The variable's own offset goes first: that addition is the same for all lanes.
            Address { ty, variable: Some(start), constant: offset }.value(builder)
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
    if let Some(tag) = tag(from).filter(|_| to == AddressSpace::Generic) {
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
