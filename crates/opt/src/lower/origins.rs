//! Which one object each global or constant pointer was derived from, and its place there in 32 bits.
//!
//! A pointer may only reach the object that it came from. If that is under 4 GB, arithmetic modulo 2³² finds the true
//! place, whatever the signs on the way.

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Builder, Cast, Flags, Function, IntPredicate, Op, Rewrite, Table, Type, Value};

use super::address_spaces::pointer_sources;
use super::offsets::{Address, Addresses, accessed_pointer};
use crate::analysis::magnitude::magnitude_bits;
use crate::improve::dead_code::remove_dead_code;

/// What a pointer was derived from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Nothing so far.
    Undefined,
    Object {
        /// The number that the caller gave it.
        index: u16,
        /// Whether the pointer cannot lie before the root that it came from.
        forward: bool,
        /// Whether it is a whole number of dwords from that.
        by_dwords: bool,
    },
    Unknown,
}

impl Origin {
    fn object(self) -> Option<u16> {
        if let Self::Object { index, .. } = self { Some(index) } else { None }
    }

    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined, origin) | (origin, Self::Undefined) => origin,
            (Self::Object { index, forward, by_dwords }, Self::Object { forward: also, by_dwords: too, .. })
                if other.object() == Some(index) =>
            {
                Self::Object { index, forward: forward && also, by_dwords: by_dwords && too }
            }
            _ => Self::Unknown,
        }
    }
}

/// Whether this is a global or a constant pointer.
pub fn is_flat_pointer(ty: Type) -> bool {
    ty == Type::pointer(AddressSpace::Global) || ty == Type::pointer(AddressSpace::Constant)
}

/// Follows the roots, each given with its object's number, through offsets, casts, phis and selects.
pub fn trace(function: &mut Function, roots: &[(Value, u16)]) -> Table<Value, Origin> {
    function.remove_unreachable_blocks();
    let undefined =
        [AddressSpace::Global, AddressSpace::Constant].map(|space| function.undefined(Type::pointer(space)));
    let mut origins = Table::filled(function.values.len(), Origin::Unknown);
    undefined.into_iter().for_each(|value| origins[value] = Origin::Undefined);
    roots.iter().for_each(|&(root, index)| origins[root] = Origin::Object { index, forward: true, by_dwords: true });
    // Each derived pointer, with its sources and what its own step keeps true.
    let mut steps: Vec<(Value, &[Value], bool, bool)> = Vec::new();
    for value in function.instructions().filter(|&value| is_flat_pointer(function.ty(value))) {
        let instruction = &function[value];
        let cast = (instruction.op == Op::Cast(Cast::AddressSpace)).then_some(&instruction.operands[..]);
        let Some(sources) = pointer_sources(instruction).or(cast) else { continue };
        let (mut forward, mut by_dwords) = (true, true);
        if let Op::Offset(stride) = instruction.op {
            forward = is_forward(function, value);
            by_dwords =
                stride.wrapping_mul(function.constant_bits(instruction.operands[1]).unwrap_or(1)).is_multiple_of(4);
        }
        origins[value] = Origin::Undefined;
        steps.push((value, sources, forward, by_dwords));
    }
    let update = |origins: &mut Table<Value, Origin>, step: usize| {
        let (value, sources, forward, by_dwords) = steps[step];
        let mut found = sources.iter().fold(origins[value], |origin, &source| origin.meet(origins[source]));
        if let Some(index) = found.object() {
            found = found.meet(Origin::Object { index, forward, by_dwords });
        }
        std::mem::replace(&mut origins[value], found) != found
    };
    (0..steps.len()).for_each(|step| _ = update(&mut origins, step));
    // What comes round a loop is passed on to the users. An origin changes at most four times.
    let mut changed: Vec<usize> = (0..steps.len()).filter(|&step| update(&mut origins, step)).collect();
    if !changed.is_empty() {
        let mut users: FxHashMap<Value, Vec<usize>> = FxHashMap::default();
        for (step, (_, sources, ..)) in steps.iter().enumerate() {
            sources.iter().for_each(|&source| users.entry(source).or_default().push(step));
        }
        while let Some(step) = changed.pop() {
            let users = users.get(&steps[step].0).into_iter().flatten();
            changed.extend(users.filter(|&&user| update(&mut origins, user)));
        }
    }
    origins
}

/// Whether this is an offset that cannot lie before its base.
pub fn is_forward(function: &Function, offset: Value) -> bool {
    let instruction = &function[offset];
    let Op::Offset(stride) = instruction.op else { return false };
    let (index, stride_bits) = (instruction.operands[1], u64::BITS - stride.leading_zeros());
    let bits = magnitude_bits(function, index);
    let cannot_wrap = instruction.flags.contains(Flags::IN_BOUNDS) || bits + stride_bits <= 48;
    bits < function.ty(index).bits() && stride_bits < 64 && cannot_wrap
}

/// Computes a 32-bit twin of each pointer into the chosen objects, from the roots' `addresses`, and gives each access
/// through one to `readdress`, with its object and the twin.
pub fn narrow(
    function: &mut Function,
    origins: &Table<Value, Origin>,
    is_chosen: impl Fn(u16) -> bool,
    mut addresses: Addresses,
    readdress: impl Fn(&mut Builder, Value, u16, Value),
) {
    let object_of = |pointer: Value| origins.get(pointer)?.object().filter(|&index| is_chosen(index));
    // A source that has no address is undefined.
    let of = |addresses: &Addresses, _: &mut Builder, pointer: Value| {
        addresses.get(pointer).unwrap_or(Address::zero(Type::I32))
    };
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        match (instruction.op, &instruction.operands[..]) {
            (Op::Cast(Cast::AddressSpace), &[source]) if object_of(value).is_some() => {
                addresses.set(value, of(&addresses, builder, source));
            }
            (Op::Offset(_) | Op::Select | Op::Phi, _) if object_of(value).is_some() => {
                addresses.follow(builder, value, Type::I32, of);
            }
            (Op::IntCompare(IntPredicate::Eq | IntPredicate::Ne), &[x, y])
                if object_of(x).is_some() && object_of(x) == object_of(y) =>
            {
                let offsets = [x, y].map(|pointer| of(&addresses, builder, pointer).value(builder));
                builder.function.values.operands_mut(value).copy_from_slice(&offsets);
            }
            _ => {
                if let Some(pointer) = accessed_pointer(builder.function, value)
                    && let Some(index) = object_of(pointer)
                {
                    let offset = of(&addresses, builder, pointer).value(builder);
                    readdress(builder, value, index, offset);
                }
            }
        }
        Rewrite::Keep
    });
    addresses.finish(function, of);
    remove_dead_code(function);
}
