//! Turns each access that provably stays on one kernel parameter into a 32-bit offset into that parameter's surface.
//!
//! A pointer may only reach the object that it came from, and buffers are under 4 GB unless the user says otherwise.
//! So the true offset fits in 32 bits, and arithmetic modulo 2³² finds it whatever the signs on the way.
//!
//! The driver starts a surface at the pointer itself, unless the kernel asks for its buffer offset; then it starts at
//! the allocation, rounded down to a dword (NEO `Kernel::patchBufferOffset`). A pointer into shared virtual memory can
//! be unaligned, or have data before it, so we ask unless neither can matter. IGC's `StatelessToStateful` does the same.

use xebec_ir::{AddressSpace, Builder, Cast, Flags, Function, IntPredicate, Op, Rewrite, Surface, Table, Type, Value};

use super::address_spaces::pointer_sources;
use super::offsets::{Address, Addresses, accessed_pointer, readdress};
use crate::analysis::magnitude::magnitude_bits;
use crate::improve::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "promote-buffers",
    summary: "Addresses each access that stays on one kernel parameter by a 32-bit offset",
    run: |unit, optimizer| {
        if unit.function.kernel.is_some() && !optimizer.settings.options.large_buffers {
            promote(&mut unit.function, optimizer.settings.capabilities.buffer_surfaces as usize);
        }
        Ok(())
    },
};

/// What a pointer was derived from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Nothing so far.
    Undefined,
    Parameter {
        index: u16,
        /// Whether the pointer cannot lie before the parameter.
        forward: bool,
        /// Whether it is a whole number of dwords from it.
        by_dwords: bool,
    },
    Unknown,
}

impl Origin {
    fn parameter(self) -> Option<u16> {
        if let Self::Parameter { index, .. } = self { Some(index) } else { None }
    }

    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined, origin) | (origin, Self::Undefined) => origin,
            (Self::Parameter { index, forward, by_dwords }, Self::Parameter { forward: also, by_dwords: too, .. })
                if other.parameter() == Some(index) =>
            {
                Self::Parameter { index, forward: forward && also, by_dwords: by_dwords && too }
            }
            _ => Self::Unknown,
        }
    }
}

fn is_buffer_pointer(ty: Type) -> bool {
    ty == Type::pointer(AddressSpace::Global) || ty == Type::pointer(AddressSpace::Constant)
}

fn trace(function: &mut Function) -> Table<Value, Origin> {
    let parameters: Vec<Value> = (0..function.parameters.len()).map(|index| function.parameter(index)).collect();
    let undefined =
        [AddressSpace::Global, AddressSpace::Constant].map(|space| function.undefined(Type::pointer(space)));
    let mut origins = Table::filled(function.values.len(), Origin::Unknown);
    undefined.into_iter().for_each(|value| origins[value] = Origin::Undefined);
    for (index, parameter) in (0..=u16::MAX).zip(parameters).filter(|&(_, value)| is_buffer_pointer(function.ty(value)))
    {
        origins[parameter] = Origin::Parameter { index, forward: true, by_dwords: true };
    }
    // Each derived pointer, with its sources and what its own step keeps true.
    let mut steps: Vec<(Value, &[Value], bool, bool)> = Vec::new();
    for value in function.instructions().filter(|&value| is_buffer_pointer(function.ty(value))) {
        let instruction = &function[value];
        let cast = (instruction.op == Op::Cast(Cast::AddressSpace)).then_some(&instruction.operands[..]);
        let Some(sources) = pointer_sources(instruction).or(cast) else { continue };
        let (mut forward, mut by_dwords) = (true, true);
        if let Op::Offset(stride) = instruction.op {
            let (index, stride_bits) = (instruction.operands[1], u64::BITS - stride.leading_zeros());
            let bits = magnitude_bits(function, index);
            let cannot_wrap = instruction.flags.contains(Flags::IN_BOUNDS) || bits + stride_bits <= 48;
            forward = bits < function.ty(index).bits() && stride_bits < 64 && cannot_wrap;
            by_dwords = stride.wrapping_mul(function.constant_bits(index).unwrap_or(1)).is_multiple_of(4);
        }
        origins[value] = Origin::Undefined;
        steps.push((value, sources, forward, by_dwords));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(value, sources, forward, by_dwords) in &steps {
            let mut found = sources.iter().fold(origins[value], |origin, &source| origin.meet(origins[source]));
            if let Some(index) = found.parameter() {
                found = found.meet(Origin::Parameter { index, forward, by_dwords });
            }
            changed |= std::mem::replace(&mut origins[value], found) != found;
        }
    }
    origins
}

/// For each parameter that gets a surface, whether its buffer offset is needed.
fn choose_surfaces(function: &Function, origins: &Table<Value, Origin>, limit: usize) -> Vec<Option<bool>> {
    let mut surfaces = vec![None; function.parameters.len()];
    let mut count = 0;
    for value in function.instructions() {
        let origin = accessed_pointer(function, value).map(|pointer| origins[pointer]);
        let Some(Origin::Parameter { index, forward, by_dwords }) = origin else { continue };
        let index = usize::from(index);
        let is_aligned = match function[value].op {
            Op::Load(access) | Op::Store(access) => access.align() >= 4,
            _ => true,
        };
        let is_safe = forward && (function.parameters[index].align >= 4 || is_aligned && by_dwords);
        if surfaces[index].is_some() || count < limit {
            count += usize::from(surfaces[index].is_none());
            *surfaces[index].get_or_insert(false) |= !is_safe;
        }
    }
    surfaces
}

fn promote(function: &mut Function, limit: usize) {
    function.remove_unreachable_blocks();
    let origins = trace(function);
    let surfaces = choose_surfaces(function, &origins, limit);
    if surfaces.iter().all(Option::is_none) {
        return;
    }
    let mut addresses = Addresses::new(function);
    super::at_entry(function, |builder| {
        for (index, &surface) in surfaces.iter().enumerate() {
            let Some(needs_offset) = surface else { continue };
            let variable = needs_offset.then(|| builder.push(Op::BufferOffset(index as u16), Type::I32, &[]));
            addresses.set(builder.function.parameter(index), Address { ty: Type::I32, variable, constant: 0 });
        }
    });
    let surface_of =
        |pointer: Value| origins.get(pointer)?.parameter().filter(|&index| surfaces[usize::from(index)].is_some());
    // A source that has no address is undefined.
    let of = |addresses: &Addresses, _: &mut Builder, pointer: Value| {
        addresses.get(pointer).unwrap_or(Address { ty: Type::I32, variable: None, constant: 0 })
    };
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        match (instruction.op, &instruction.operands[..]) {
            (Op::Cast(Cast::AddressSpace), &[source]) if surface_of(value).is_some() => {
                addresses.set(value, of(&addresses, builder, source));
            }
            (Op::Offset(_) | Op::Select | Op::Phi, _) if surface_of(value).is_some() => {
                addresses.follow(builder, value, Type::I32, of);
            }
            (Op::IntCompare(IntPredicate::Eq | IntPredicate::Ne), &[x, y])
                if surface_of(x).is_some() && surface_of(x) == surface_of(y) =>
            {
                let offsets = [x, y].map(|pointer| of(&addresses, builder, pointer).value(builder));
                builder.function[value].operands.copy_from_slice(&offsets);
            }
            _ => {
                if let Some(pointer) = accessed_pointer(builder.function, value)
                    && let Some(index) = surface_of(pointer)
                {
                    let offset = of(&addresses, builder, pointer).value(builder);
                    readdress(builder.function, value, Surface::Buffer(index), &[offset]);
                }
            }
        }
        Rewrite::Keep
    });
    addresses.finish(function, of);
    remove_dead_code(function);
}
