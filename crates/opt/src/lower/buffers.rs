//! Turns each access that provably stays on one kernel parameter into a 32-bit offset into that parameter's surface.
//!
//! Buffers are under 4 GB unless the user says otherwise, so [`origins`](super::origins) can find the offset.
//!
//! The driver starts a surface at the pointer itself, unless the kernel asks for its buffer offset; then it starts at
//! the allocation, rounded down to a dword (NEO `Kernel::patchBufferOffset`). A pointer into shared virtual memory can
//! be unaligned, or have data before it, so we ask unless neither can matter. IGC's `StatelessToStateful` does the same.

use xebec_ir::{Function, Op, Surface, Table, Type, Value};

use super::addresses::indices_for;
use super::offsets::{Address, Addresses, accessed_pointer, readdress};
use super::origins::{Origin, is_flat_pointer, narrow, trace};
use crate::Optimizer;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "promote-buffers",
    summary: "Addresses each access that stays on one kernel parameter by a 32-bit offset",
    run: |unit, optimizer| {
        if unit.function.kernel.is_some() && !optimizer.settings.options.large_buffers {
            promote(&mut unit.function, optimizer);
        }
        Ok(())
    },
};

/// For each parameter that gets a surface, whether its buffer offset is needed.
fn choose_surfaces(function: &Function, origins: &Table<Value, Origin>, limit: usize) -> Vec<Option<bool>> {
    let mut surfaces = vec![None; function.parameters.len()];
    let mut count = 0;
    for value in function.instructions() {
        let origin = accessed_pointer(function, value).map(|pointer| origins[pointer]);
        let Some(Origin::Object { index, forward, by_dwords }) = origin else { continue };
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

fn promote(function: &mut Function, optimizer: &Optimizer) {
    let indices = (0..=u16::MAX).take(function.parameters.len());
    let mut roots: Vec<(Value, u16)> = indices.map(|index| (function.parameter(index.into()), index)).collect();
    roots.retain(|root| is_flat_pointer(function.ty(root.0)));
    let origins = trace(function, &roots);
    let limit = optimizer.settings.capabilities.buffer_surfaces as usize;
    let surfaces = choose_surfaces(function, &origins, limit.saturating_sub(super::images::image_count(function)));
    if surfaces.iter().all(Option::is_none) {
        return;
    }
    let mut addresses = Addresses::new(function, indices_for(function, optimizer));
    super::at_entry(function, |builder| {
        for (index, &surface) in surfaces.iter().enumerate() {
            let Some(needs_offset) = surface else { continue };
            let variable = needs_offset.then(|| builder.push(Op::BufferOffset(index as u16), Type::I32, &[]));
            addresses.set(builder.function.parameter(index), Address { ty: Type::I32, variable, constant: 0 });
        }
    });
    narrow(
        function,
        &origins,
        |index| surfaces[usize::from(index)].is_some(),
        addresses,
        |builder, access, index, offset| {
            readdress(builder.function, access, Surface::Buffer(index), &[offset]);
        },
    );
}
